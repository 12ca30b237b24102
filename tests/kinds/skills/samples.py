"""Small skills and eval results for the tests."""

from gitledger.kinds.skills.content import REGULAR, File
from gitledger.kinds.skills.scanner import scan_skill


def page(body="Be helpful.\n", name="notes", fields=""):
    return f"---\nname: {name}\ndescription: Keeps notes.\n{fields}---\n{body}"


def files_of(texts):
    def as_file(value):
        if isinstance(value, File):
            return value
        return File(REGULAR, value if isinstance(value, bytes) else value.encode())

    return {path: as_file(value) for path, value in ({"SKILL.md": page()} | texts).items()}


def scanned(texts):
    return scan_skill(files_of(texts), "notes")


def items(texts):
    """As `key=value`, such as `writes=out.txt`."""
    return {f"{kind.partition('.')[2]}={value}".rstrip("=") for kind, value in scanned(texts).evidence}


def write_skill(folder, texts=()):
    for path, file in files_of({"SKILL.md": page(name=folder.name)} | dict(texts)).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(file.data)
    return folder


def eval_result(skill_hash, scores=(("sonnet-4.5", 0.4, 0.88),), verdict="OK"):
    def run(score):
        return {"output": str(score), "cost": 0.02, "time": 3.5}

    return {
        "schema": "skillproof-eval/1",
        "skill_hash": skill_hash,
        "skill_version": "1.0.0",
        "matrix": [
            {
                "model": model,
                "baseline": run(base),
                "with_skill": run(score),
                "uplift": round(score - base, 2),
            }
            for model, base, score in scores
        ],
        "verdict": verdict,
        "cost_usd": 1.0,
        "runs": 3,
        "tasks": 5,
        "cache_key": {"hash": skill_hash, "task": "notes", "model": scores[0][0], "judge": "judge-1", "n": 3},
        "task_provenance": "author",
        "judge_agreement_rate": 0.9,
        "trace_ref": "runs/1",
    }
