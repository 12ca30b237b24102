import json

import pytest


class Diary:
    """A clone, with short ways to write and read its journal."""

    def __init__(self, clone):
        self.clone = clone

    def run(self, *arguments, **options):
        return self.clone.chg("journal", *arguments, **options)

    def json(self, *arguments, **options):
        return self.run(*arguments, "--json", **options).json

    def add(self, *rows, code=0):
        """Each row is (date, item, kind) and optionally more fields."""
        lines = [
            json.dumps({"date": day, "doc": "spec.md", "item": item, "kind": kind, **dict(*more)})
            for day, item, kind, *more in rows
        ]
        return self.run("add", stdin="\n".join(lines), code=code)

    def marks(self, *arguments):
        return {one["item"]: one["mark"] for one in self.json("changed", *arguments)}

    def package(self, *arguments):
        made = self.json("package", *(arguments or ["spec.md"]))
        return made | {form: self.clone.read(made[form]) for form in ("html", "markdown")}

    def lint(self, *arguments):
        result = self.run("lint", *arguments, "--json", code=None)
        assert result.code == (1 if result.json["problems"] else 0)
        return [problem["code"] for problem in result.json["problems"]]


@pytest.fixture
def diary(solo):
    return Diary(solo)
