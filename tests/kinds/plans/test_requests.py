import json
import re

import pytest
import yaml
from markdown_it import MarkdownIt

from gitledger.formats.yaml import as_yaml
from gitledger.kinds.plans.documents import parse_document
from gitledger.kinds.plans.generate import generate
from gitledger.kinds.plans.render import mermaid, plan_markdown
from gitledger.kinds.plans.request import MAX_CHANGES, read_request
from gitledger.kinds.plans.specs import Specs
from tests.kinds.plans.support import NOW, SHOP, change, failure, plan_of, specs

HEAD = "title: Café\ndescription: Why\ncapabilityChanges:\n"
CLEAN = HEAD + "  - capability: ping\n    action: remove\n    breakingChange: true\n"


def read(text, name="request.yaml"):
    return read_request(parse_document(name, text if isinstance(text, bytes) else text.encode()))


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("r.yaml", CLEAN.replace("\n", "\r\n\r\n").encode("utf-8-sig")),
        ("r.yaml", CLEAN.encode("utf-16")),
        ("r.yaml", CLEAN.replace("remove", "Remove ").replace("true", '"Yes"')),
        ("r.yaml", CLEAN.replace("breakingChange", "breaking_change").replace("title", "Title")),
        ("r.json", json.dumps(yaml.safe_load(CLEAN), indent="\t")),
        ("-", json.dumps(yaml.safe_load(CLEAN), indent="\t")),
    ],
)
def test_a_request_reads_the_same_however_it_was_saved(name, saved):
    assert read(saved, name) == read(CLEAN)
    assert read(CLEAN).author == "ai-agent"


def test_text_that_yaml_takes_for_a_number_or_a_truth_stays_as_written():
    request = read("title: 1.10\ndescription: no\ncapabilityChanges: {capability: on, action: add}")
    assert (request.title, request.description, request.changes[0].capability) == ("1.10", "no", "on")


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        (CLEAN.replace("remove", "destroy"), "unknown-action", 5),
        (CLEAN.replace("true", "perhaps"), "bad-field", 6),
        (CLEAN.replace("breakingChange", "breaking"), "unknown-key", 6),
        (CLEAN.replace("Café", "''"), "missing-field", 1),
        (CLEAN + "  - {capability: ping, action: modify}\n", "duplicate-name", 7),
        (CLEAN + "    newName: pong\n", "bad-field", 7),
        (CLEAN + "risk: tiny\n", "unknown-risk", 7),
        (CLEAN + "title: Again\n", "duplicate-key", 7),
        (CLEAN + "\tauthor: me\n", "bad-config", 7),
        (HEAD, "no-changes", 3),
        (HEAD + "  - {}\n" * (MAX_CHANGES + 1), "too-many-changes", 3),
        ("- a list\n", "bad-field", 1),
    ],
    ids=lambda value: value if len(str(value)) < 20 else "",
)
def test_a_bad_request_is_refused_with_file_and_line(text, code, line):
    error = failure(read, text)
    assert (error.code, error.exit_code) == (code, 2)
    assert error.message.startswith(f"request.yaml:{line}: ")


def test_bytes_that_are_no_text_are_refused():
    assert failure(read, b"\xff\x00\xfe").code == "not-text"
    assert failure(read, '{"title": "\\ud800"}', "r.json").code == "not-text"


def test_an_unknown_key_or_a_claimed_status_is_a_question():
    plan = plan_of(SHOP, change("ping"), ticket="X-1", status="approved")
    assert plan["status"] == "draft"
    assert ["ticket" in plan["openQuestions"][0], "approved" in plan["openQuestions"][1]] == [True, True]


def test_a_shown_plan_reads_back_as_the_same_plan():
    plan = plan_of(SHOP, change("cancel_order", "rename", newName="void"), change("é", "add"))
    again = generate(read(as_yaml(plan)), Specs(SHOP), "later")
    assert again == plan | {"statedRisk": plan["risk"]}
    assert again["createdAt"] == NOW


def test_users_text_stays_text_in_markdown_mermaid_and_yaml():
    odd = '"]``` | <b>x</b> [a](b) \x1b[31m \u202e end --> %%{init}'
    files = specs(capabilities=[{"name": odd}], policies=[{"name": f"p{odd}", "capabilities": [odd]}])
    plan = plan_of(
        files, change(odd), title=odd, description=f"1. {odd}\n\n# No\n\n---", rolloutNotes=["- x"]
    )
    html = MarkdownIt().enable("table").render(plan_markdown(plan))
    assert not re.search(r"<(b|a|ol|hr)\b|\x1b|\u202e", html)
    assert (html.count("<h1>"), html.count("<pre>"), html.count("<td>")) == (1, 1, 12)
    drawn = mermaid(plan).split("\n    ")
    assert all(re.fullmatch(r'n\d\["[\w ./:#;-]+"\]', line) for line in drawn[1:3])
    assert drawn[3] == "n0 --> n1"
    assert as_yaml(plan).isascii()
    assert yaml.safe_load(as_yaml(plan)) == plan


def test_a_large_impact_is_drawn_in_part():
    policies = [{"name": f"p{n}", "capabilities": ["pay"]} for n in range(60)]
    drawing = mermaid(plan_of(specs(capabilities=[{"name": "pay"}], policies=policies), change("pay")))
    assert drawing.count("-->") == 39
    assert "and 21 more" in drawing
