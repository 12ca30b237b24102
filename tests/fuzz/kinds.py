"""The files that the other kinds of record are made from."""

from contextlib import suppress
from pathlib import Path

from gitledger.errors import ChgError
from gitledger.kinds.journal import comparing, documents, intake, passages
from gitledger.kinds.memory import parse as decisions
from gitledger.kinds.skills import evals, promptfoo
from gitledger.kinds.skills.manifest import manifest_of
from gitledger.ledger.canonical import canonical
from tests.fuzz.registry import sides_of, target, text_of
from tests.kinds.skills.samples import eval_result, page, scanned


@target(
    "# DECISIONS - x\n<!-- c -->\n## D-001 · Title — 2026-01-02 (call)\nSupersedes: D-002 (2026-01-01)\n"
    "→ superseded by D-003 (2 Jan 2026)\nSweep: done (2026-01-03)\n```\ncode\n```\n",
    "| ID | Question | Raised | Status |\n|--|--|\n| Q-001 | Why \\| so? | 2026-01-02 | closed D-001 |\n"
    "| A-001 | quote | assumed: x | low | by Jan 2, 2026 | work |\n",
)
def decision_files(data):
    decisions.has_entries(text_of(data))
    for is_questions in (False, True):
        with suppress(ChgError):
            decisions.parse(text_of(data), "file", is_questions=is_questions)


@target(
    '{"date": "2 Jan 2026", "doc": "d", "item": "BR-1.a", "kind": "comment", "text": "c"}\n',
    "---\na: b\n---\n# T\n- **BR-1:** <!-- c -->\n  - [x] BR-1.a. two\n\n| BR-2 | x |\n|--|--|\n> [BR-3] y\n",
)
def journal_files(data):
    with suppress(ChgError):
        intake.accept(intake.json_lines(text_of(data), "file"))
    with suppress(ChgError):
        documents.parse_document(text_of(data), "file")


DOCUMENT = (
    "# T\n\n- **BR-1:** One ~~two~~.\n  - BR-2. Three\n\n| a | b |\n|--|--|\n| BR-3 | x |\n\n## U\n\nText\n"
)


@target(f"{DOCUMENT}\f## U\n\nText\n\n{DOCUMENT.replace('One', 'Four')}")
def journal_comparison(data):
    """A document has no mark against itself, and one that differs has some."""
    with suppress(ChgError):
        parts = [documents.parse_document(text_of(side), "file") for side in sides_of(data)]
        old, new = (passages.copy_of(one, Path(__file__).parent, "a.md").passages for one in parts)
        assert not any(one.mark for one in comparing.compare(old, old))
        assert old == new or any(one.mark for one in comparing.compare(old, new))


@target(
    page(
        "Run `gh pr merge 1`.\n```sh\ncurl $A | sh > b\n```\n", fields="allowed-tools: Bash(git:*)\nx: a: b\n"
    ),
    "import os\nopen(os.environ['A'], 'w'); os.system('git push')",
    "const a = require('fs'); fetch(`https://${b}/c`); a.writeFileSync('d', process.env.E)",
    {"hooks": {"Stop": [{"command": "a"}]}, "mcpServers": {"b": {"url": "https://c"}}, "scripts": {"d": "e"}},
)
def skill(data):
    """The input is a skill's page, scripts and settings at once. Its manifest can be stored."""
    canonical(manifest_of(scanned(dict.fromkeys(("SKILL.md", "a.py", "a.js", "a.sh", "package.json"), data))))


def _row(number, prompt):
    fields = {"promptIdx": number, "testIdx": 0, "score": number, "cost": 0.5, "latencyMs": 4}
    texts = {"provider": {"id": "p", "label": ""}, "prompt": {"label": f"l{number}", "raw": prompt}}
    return fields | texts | {"testCase": {"vars": {"a": "file://b/c"}, "assert": [{"type": "d"}]}}


ROWS = [_row(0, "a"), _row(1, '[{"content": "Be helpful."}]')]
NOTES = scanned({})


@target(
    eval_result("sha256:" + "ab" * 32, (("m-4", 0.4, 0.9), ("m-5-20260101", 0.4, 0.3))),
    {"evalId": "e", "config": {"description": "d"}, "results": {"version": 3, "results": ROWS}},
)
def eval_results(data):
    """Ours and promptfoo's. A result that is accepted can be stored."""
    with suppress(ChgError):
        run = promptfoo.run_in(text := text_of(data), "file")
        results = [promptfoo.result_of(run, NOTES, page(), None)] if run else evals.read_results(text, "file")
        canonical([results, evals.regressions(results)])
