import pytest

from gitledger.kinds.journal.lint import lint_document

LOG = "history/CHANGELOG.md"


@pytest.fixture
def released(diary):
    diary.add(
        ("2026-08-01", "project", "work", {"now": "Booking works"}),
        ("2026-08-02", "project", "release", {"id": "1.0"}),
        ("2026-08-03", "project", "work", {"now": "Tidied tables", "internal": True}),
        (
            "2026-08-04",
            "project",
            "work",
            {"now": "Mail failed", "internal": True, "client_saw_failure": True},
        ),
        ("2026-08-05", "project", "release", {"id": "1.0.1", "internal": True}),
        ("2026-08-06", "project", "release", {"now": "Оплата\n## 9.9 — 2026-09-09"}),
        ("2026-08-07", "project", "work", {"now": "Written late", "release": "1.0"}),
        ("2026-08-08", "project", "work", {"now": "Not out yet"}),
    )
    return diary


def test_a_draft_drops_internal_rows_but_never_a_failure(released):
    newer, older = released.json("changelog", "draft")
    assert (newer["id"], older["id"]) == ("R-2026-08-06", "1.0")
    assert "Mail failed" in newer["markdown"] and "Tidied" not in newer["markdown"]
    assert older["markdown"] == "## 1.0 — 2026-08-02\n\n- Booking works\n- Written late\n"
    assert released.lint() == ["release-without-entry"] * 2
    released.run("changelog", "draft", "--write")
    assert released.lint() == []
    assert "Not out yet" in released.run("changelog", "draft").out
    assert released.run("changelog", "draft", "1.0", "--write", code=1).codes == {"entry-exists"}
    assert released.run("changelog", "draft", "7", code=2).codes == {"unknown-release"}


@pytest.mark.parametrize("first", ["1.0", "R-2026-08-06"])
def test_a_draft_goes_to_its_place_and_keeps_edits(released, first):
    released.run("changelog", "draft", first, "--write")
    released.clone.append(LOG, "- My own words\n")
    released.run("changelog", "draft", "--write")
    assert released.lint() == [] and "- My own words\n" in released.clone.read(LOG)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_draft_keeps_the_files_encoding_line_ends_and_link(released, encoding):
    heading, file = "# Änderungen\r\n", released.clone.path / "NEWS.md"
    file.write_bytes(heading.encode(encoding))
    (released.clone.path / "link.md").symlink_to("NEWS.md")
    released.run("changelog", "draft", "--write", "--changelog", "link.md")
    assert file.read_bytes().startswith(f"{heading}\r\n## R-2026-08-06".encode(encoding))


def test_lint_names_the_file_that_it_cannot_read(released):
    released.clone.write("spec.md", "Text <!-- begun\n\nand ended -->\n")
    for arguments in (["spec.md"], ["--changelog", "spec.md"]):
        refused = released.run("lint", *arguments, code=2)
        assert refused.codes == {"open-comment"} and "spec.md" in refused.err


def test_lint_pairs_orders_and_misses_no_failure(released):
    marker = released.run("changelog", "draft").out.split("Mail failed ")[1].split("\n")[0]
    new, old = "## R-2026-08-06 - 2026-08-06\n\n", "## [1.0] – 2026-08-02\n\nBooking.\n\n"
    told = f"{new}We lost some mail. {marker}\n\n"
    for text, problems in [
        ("## Unreleased\n" + told + old, []),
        (f"{new}Sorry: *mail*\nfailed.\n\n{old}", []),
        (old + told, ["entry-order"]),
        (told, ["release-without-entry"]),
        (f"## 2.0\n{told}{old}", ["entry-without-release"]),
        (f"{told}## 1.0.1\n{old}", ["entry-for-internal-release"]),
        (told + old + old, ["duplicate-entry"]),
        (told + old.replace("08-02", "08-03"), ["entry-date"]),
        (
            f"{new}Fine.\n\n- {marker}\n\n<!-- Mail failed -->\n{old}Mail failed {marker}",
            ["failure-left-out"],
        ),
    ]:
        released.clone.write(LOG, text.replace("\n", "\r\n").encode("utf-8-sig"))
        assert released.lint() == problems, text


def test_lint_finds_a_journal_in_a_document_that_the_rows_name(diary):
    diary.clone.write("spec.md", "C-1: Book.\n")
    diary.clone.write("notes.md", "## Changelog\n")
    diary.run("record", "spec.md")
    diary.run("changelog", "lint")
    diary.clone.append("spec.md", "\n## Журнал изменений\n")
    assert diary.lint() == diary.lint("notes.md") == ["journal-in-document"]


@pytest.mark.parametrize(
    ("text", "is_journal"),
    [
        ("## 9. Revision history", True),
        ("**Journal:**", True),
        ("## 変更履歴", True),
        ("## History\n\n- 2026-08-01: edited", True),
        ("| Date | Was | Now |\n|-|-|-|", True),
        ('```\n{"date": 1, "doc": 1, "item": 1, "kind": 1}\n```', True),
        ("## History\n\nShows past bookings.", False),
        ("## C-4 Journal", False),
        ("## Order history\n\nFrom 2026-08-01.", False),
    ],
)
def test_what_counts_as_a_journal(text, is_journal):
    assert bool(list(lint_document(text, "spec.md"))) == is_journal
