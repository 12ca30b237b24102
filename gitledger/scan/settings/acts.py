"""Which shell commands are worth a person's attention, as a permission or a skill names them."""

import re

# They act with raised rights, or on what other people rely on, and are hard to undo.
_LASTING = (
    r"sudo|doas|su|dd|crontab|git push|git reset|(?:npm|pnpm|yarn|cargo|uv|poetry) publish|twine|gem push"
    r"|(?:gh|glab) (?:[pm]r (?:merge|approve)|secret(?! list)|auth token|release (?:create|upload)"
    r"|workflow (?:run|disable)|repo (?:edit|archive|rename)|[\w-]+ delete|api (?:DELETE|PUT|PATCH))"
    r"|terraform (?:apply|destroy|state (?:rm|push))|kubectl (?:delete|apply|exec|drain)"
    r"|helm (?:install|upgrade|uninstall)|(?:docker|podman) (?:push|\w+ prune)"
    r"|(?:aws|az|gcloud)(?: [\w-]+){1,3} (?:delete|terminate|purge|rm|rb|deploy)(?:-[\w-]+)?"
)
# What they do depends on arguments that a permission does not hold them to.
_OPEN_ENDED = r"rm|curl|wget|nc|ssh|scp|rsync|chmod|chown"
_HOLDS_LASTING = (
    r"git|gh(?: (?:pr|repo|release|workflow|auth|api))?|glab(?: (?:mr|repo|api))?"
    r"|aws|gcloud|az|kubectl|helm|terraform|psql|mysql"
)
_LOOKING = (
    r"git (?:status|diff|log|show|blame|grep|describe|shortlog|rev-parse|rev-list|ls-files"
    r"|show-ref|merge-base)"
    r"|(?:gh|glab) (?:[\w-]+ (?:view|list|status|diff|checks|watch)|search \w+)"
    r"|(?:npm|pnpm|pip) (?:ls|list|show|outdated)"
)


def is_lasting(command: str) -> bool:
    return bool(re.match(rf"(?:{_LASTING})(?: |$)", command))


def may_be_lasting(start: str) -> bool:
    """For a permission, which names only how a command starts."""
    return is_lasting(start) or bool(re.match(rf"(?:{_OPEN_ENDED})(?: |$)|(?:{_HOLDS_LASTING})$", start))


def only_looks(command: str) -> bool:
    return bool(re.fullmatch(_LOOKING, command))
