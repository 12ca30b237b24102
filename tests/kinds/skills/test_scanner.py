import gzip
import json
import random

import pytest

from gitledger.formats.shapes import departures
from gitledger.kinds.skills.content import SUBMODULE, SYMLINK, File
from gitledger.kinds.skills.diff import compare, markdown_table
from gitledger.kinds.skills.manifest import items_of, manifest_of
from gitledger.kinds.skills.shapes import MANIFEST
from tests.kinds.skills.samples import items, page, scanned
from tests.kinds.skills.test_readers import CASES


def codes(texts):
    return {finding.code for finding in scanned(texts).findings}


def added(before, after):
    return {item.value for item in compare(scanned(before).evidence, scanned(after).evidence).added}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (page(fields="license: MIT\nmetadata:\n  a: b\nallowed-tools: Read Bash(git:*)\n"), set()),
        ("No frontmatter.", {"broken-frontmatter"}),
        ("---\nname: notes\n", {"broken-frontmatter"}),
        ("---\nname: [\n---\n", {"broken-frontmatter"}),
        ("---\n- a\n---\n", {"broken-frontmatter"}),
        ("---\nname: !!python/object/apply:os.getcwd []\n---\n", {"broken-frontmatter"}),
        ("---\nname: notes\n---\n", {"spec-description"}),
        (page(name="No--tes"), {"spec-name", "spec-folder"}),
        (page(name="other"), {"spec-folder"}),
        (page(fields=f"compatibility: {'x' * 501}\n"), {"spec-compatibility"}),
        (page(fields="metadata:\n  version: 1\n"), {"spec-metadata"}),
        (page(fields="colour: red\n"), {"spec-unknown-field"}),
        (b"\0\1\2", {"unreadable-skill", "binary-file"}),
    ],
)
def test_specification(text, expected):
    assert codes({"SKILL.md": text}) == expected


def test_broken_frontmatter_does_not_hide_a_grant():
    assert "allowed=Bash" in items(
        {"SKILL.md": "---\ndescription: Use when: asked\nallowed-tools: Bash\n---\n"}
    )
    twice = {"SKILL.md": page(fields="allowed-tools: Read\nallowed-tools: Bash\n")}
    assert added({}, twice)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_skill_saved_on_windows_reads_the_same(encoding):
    texts = {
        "SKILL.md": page("```sh\ncurl a.example\n```\n", fields="allowed-tools: Read\n"),
        "a.py": "import requests\n",
        "b.sh": "rm x\n",
    }
    saved = {path: text.replace("\n", "\r\n").encode(encoding) for path, text in texts.items()}
    assert scanned(saved).evidence == scanned(texts).evidence
    assert not codes(saved)


@pytest.mark.parametrize(
    ("path", "data", "code"),
    [
        ("bin/tool", b"\x7fELF\0", "binary-file"),
        ("logo.png", b"\x7fELF\0", "binary-file"),
        ("big.sh", b"#" * 1_100_000, "huge-file"),
        ("run.rb", b"puts 1", "unparsed-file"),
        ("run.py", b"def (", "unparsed-file"),
        ("run.sh", b"if (( '", "unparsed-file"),
        ("run.js", b"f(" * 3000 + b"1" + b")" * 3000 + b".a" * 3000 + b"()", "unparsed-file"),
        ("nest.sh", b"eval " * 20 + b"id", "unparsed-file"),
        ("pipes.sh", b"a|" * 100_000, "unparsed-file"),
        (".mcp.json", b"{", "unparsed-file"),
        ("node_modules/a/index.js", b"1", "vendored-code"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_any_change_to_what_cannot_be_read_is_an_addition(path, data, code):
    assert codes({path: data}) == {code}
    assert added({path: data}, {path: data + b" "})
    assert not added({path: data}, {path: data, "SKILL.md": page("Reworded.")})


def test_a_submodule_is_unreadable_code():
    assert codes({"lib": File(SUBMODULE, b"a" * 40)}) == {"submodule"}


@pytest.mark.parametrize(
    ("links", "escapes"),
    [
        ({"a": "SKILL.md"}, False),
        ({"d/a": "../SKILL.md"}, False),
        ({"a": "../other"}, True),
        ({"a": "/nowhere"}, True),
        ({"a": "a"}, True),
        ({"d/up": "..", "a": "d/up/../x"}, True),
    ],
)
def test_links(links, escapes):
    found = codes({path: File(SYMLINK, target.encode()) for path, target in links.items()})
    assert found == ({"symlink-escapes"} if escapes else set())


def test_a_link_gives_its_target_a_new_name_and_so_a_language():
    texts = {"data.bin": "import requests", "run.py": File(SYMLINK, b"data.bin")}
    assert "via=requests" in items(texts)


@pytest.mark.parametrize("command", ["bash notes.txt", ". ./notes.txt", "./notes.txt now"])
def test_a_file_that_is_run_is_a_script_whatever_its_name(command):
    assert "deletes=x" not in items({"notes.txt": "rm x"})
    assert "deletes=x" in items({"notes.txt": "rm x", "run.sh": command})


def test_undeclared():
    body = '```bash\ngit status\ncurl https://a.example -o out -H "X: $API_KEY"\n```\n'

    def undeclared(fields):
        return {item.value for item in scanned({"SKILL.md": page(body, fields=fields)}).undeclared}

    assert undeclared("") == {"", "git status", "curl", "a.example", "out", "API_KEY"}
    assert undeclared("allowed-tools: Bash(git:*), Write\n") == {"curl", "a.example", "API_KEY"}
    assert undeclared("allowed-tools: Bash\n") == {"curl", "a.example", "API_KEY"}
    assert undeclared("allowed-tools: [Bash]\ncompatibility: Needs internet access and API_KEY.\n") == set()


@pytest.mark.parametrize(
    ("before", "after", "is_addition"),
    [
        ("Bash", "Bash(git:*)", False),
        ("Bash(git:*)", "Bash(git diff *)", False),
        ("Read Write", "Read", False),
        ("Read(./**)", "Read(./docs/**)", False),
        ("mcp__chat", "mcp__chat__read", False),
        ("Bash(git:*)", "Bash", True),
        ("Bash(git:*)", "Bash(gitk:*)", True),
        ("Bash(git:*)", "Bash(git status; id)", True),
        ("Read(./**)", "Read(./../x)", True),
        ("Read(./**)", "Read(~/x)", True),
        ("Read(docs/*)", "Read", True),
        ("mcp__chat__read", "mcp__chat__read__all", True),
    ],
)
def test_a_shrunken_grant_is_no_addition(before, after, is_addition):
    skills = [{"SKILL.md": page(fields=f"allowed-tools: {tools}\n")} for tools in (before, after)]
    assert bool(added(*skills)) == is_addition


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("curl a.example b.example", "\n\ncurl b.example", set()),
        ("curl a.example", "curl b.example", {"b.example"}),
        ("cat docs/*", "cat docs/a.md", set()),
        ("cat *", "cat .env", {".env"}),
        ('cat "$1"', 'cat "$1" secret', {"secret"}),
        ('curl "$1"', 'curl "$1" b.example', {"b.example"}),
    ],
)
def test_difference_is_item_by_item(before, after, expected):
    assert added({"a.sh": before}, {"a.sh": after}) == expected


def test_markdown_keeps_a_skills_text_as_text():
    after = scanned({"a.py": "open('`|<img src=x>\\n@team\\x1b')"})
    row = markdown_table(compare({}, after.evidence))[-1]
    assert row.count("|") == 5 and row.count("`") == 4 and row.isprintable()


def test_manifest_holds_no_code_or_secret_and_gives_its_items_back():
    token = "ghp_" + "q7Zr2LmX9vKd4TbN8sWc1HyF5gJp3AeU6oRi"
    hook = "hooks:\n  Stop:\n    - command: echo some-code\n"
    fields = f"{hook}allowed-tools: Bash(curl -u {token} *)\n"
    scan = scanned({"SKILL.md": page(f"See https://a.example/?t={token}", fields=fields)})
    manifest = manifest_of(scan)
    assert not list(departures(manifest, MANIFEST))
    assert items_of(manifest) == scan.evidence.keys()
    assert token not in json.dumps(manifest) and "some-code" not in json.dumps(manifest)


@pytest.mark.slow
def test_mangled_files_never_crash_the_scan():
    chance = random.Random(5)
    texts = [(path, text) for path, text, _ in CASES if isinstance(text, str)]
    for _ in range(1500):
        path, text = chance.choice(texts)
        other = chance.choice(texts)[1]
        cut, start = chance.randrange(len(text)), chance.randrange(len(other))
        mangled = text[:cut] + other[start : start + chance.randrange(12)] + text[cut + chance.randrange(4) :]
        assert not list(departures(manifest_of(scanned({path: mangled})), MANIFEST)), mangled


def test_every_real_skill_file_is_scanned(shared_data):
    lines = gzip.decompress((shared_data / "edits/real.jsonl.gz").read_bytes()).splitlines()
    for name in ("labelled", "real-config"):
        lines += (shared_data / f"edits/{name}.jsonl").read_bytes().splitlines()
    edits = [edit for edit in map(json.loads, lines) if edit["path"].endswith("SKILL.md")]
    texts = {text for edit in edits for text in (edit["before"], edit["after"]) if text}
    assert len(texts) > 200
    for text in texts:
        scan = scanned({"SKILL.md": text})
        assert not list(departures(manifest_of(scan), MANIFEST))
        assert "unparsed-file" not in {finding.code for finding in scan.findings}
        assert all(1 <= use.line <= text.count("\n") + 1 for uses in scan.evidence.values() for use in uses)
