"""The review package as one HTML file that asks for nothing else, and as Markdown."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files

from gitledger.kinds.journal.review import MARK_ORDER, Chapter, Shown
from gitledger.text import markdown_text, visible

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_TAGS = {"-": "del", "+": "ins"}
# Spelling these out would deface ordinary French, Persian or Japanese text, and they can hide nothing.
_TYPOGRAPHY = re.compile("([\n\u00a0\u2009\u202f\u3000\u200c\u200d\ufe0f])")
_OPENS_A_BLOCK = re.compile(r"^(?=[-+=])|^\d+(?=[.)](?!\S))")
_FILTER = '<input type="checkbox" id="only"> <label for="only">Hide what has no mark or note</label>'


def package_html(name: str, chapters: Sequence[Chapter]) -> str:
    style = files("gitledger.kinds.journal").joinpath("package.css").read_text(encoding="utf-8")
    body = "\n".join(line for number, one in enumerate(chapters, 1) for line in _chapter_html(number, one))
    return (
        '<!doctype html>\n<html>\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>Review package {_html(name)}</title>\n<style>\n{style}</style>\n</head>\n<body>\n"
        f'<p class="name">Review package {_html(name)}</p>\n{_FILTER}\n'
        f"<main>\n{body}\n</main>\n</body>\n</html>\n"
    )


def package_markdown(name: str, chapters: Sequence[Chapter]) -> str:
    paragraphs = [
        f"Review package {markdown_line(name)}. Words are shown as <del>removed</del> or <ins>added</ins>."
    ]
    for chapter in chapters:
        paragraphs += [f"# {markdown_line(chapter.title)}", chapter.summary]
        paragraphs += [text for shown in chapter.shown for text in _shown_markdown(shown)]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def markdown_line(text: str) -> str:
    """Text that can open no list, heading or table, wherever on a line it stands."""
    return _OPENS_A_BLOCK.sub(r"\g<0>\\", _markdown(" ".join(text.split())))


def _chapter_html(number: int, chapter: Chapter) -> Iterator[str]:
    yield f'<section>\n<h1 dir="auto">{_html(chapter.title)}</h1>\n<nav><p>{chapter.summary}</p>'
    for mark in MARK_ORDER if chapter.since else ():
        items = [_html(shown.item) for shown in chapter.shown if shown.mark == mark]
        if links := " ".join(f'<a href="#d{number}-{item}">{item}</a>' for item in items):
            yield f"<p>{_badge(mark)} {links}</p>"
    yield "</nav>"
    for shown in chapter.shown:
        text = "".join(_tagged(sign, _html(run)) for sign, run in shown.runs)
        if not shown.item:
            tag = f"h{max(shown.level, 2)}" if shown.level else "p"
            yield f'<{tag} class="text" dir="auto">{text}</{tag}>'
            continue
        item = _html(shown.item)
        classes = [
            shown.mark or "unchanged",
            "sub" * ("." in item),
            "quiet" * (not shown.mark and not shown.notes),
        ]
        yield f'<article id="d{number}-{item}" class="{" ".join(filter(None, classes))}">'
        yield f'<header><b>{item}</b> {_badge(shown.mark)}</header>\n<p class="text" dir="auto">{text}</p>'
        for note in shown.notes:
            yield f'<aside class="{note.kind}"><b>{_html(note.label)}</b> <time>{note.day}</time>'
            yield f'<p class="text" dir="auto">{_html(note.text)}</p></aside>'
        yield "</article>"
    yield "</section>"


def _shown_markdown(shown: Shown) -> Iterator[str]:
    if not shown.item:
        yield ("#" * max(shown.level, 2) + " " if shown.level else "") + markdown_line(shown.runs[0][1])
        return
    label = f"**{_markdown(shown.item)}**" + (f" `{shown.mark.upper()}`" if shown.mark else "")
    yield label + "<br>" + "".join(_tagged(sign, _markdown(run)) for sign, run in shown.runs)
    for note in shown.notes:
        yield f"> **{_markdown(note.label)}**, {note.day}: {_markdown(note.text)}"


def _badge(mark: str) -> str:
    return f'<span class="mark {mark}">{mark.capitalize()}</span>' if mark else ""


def _tagged(sign: str, text: str) -> str:
    return f"<{_TAGS[sign]}>{text}</{_TAGS[sign]}>" if sign in _TAGS else text


def _html(text: str) -> str:
    return "".join(
        piece if odd % 2 else escape(visible(piece)) for odd, piece in enumerate(_TYPOGRAPHY.split(text))
    )


def _markdown(text: str) -> str:
    pieces = enumerate(_TYPOGRAPHY.split(text))
    return "".join(piece.replace("\n", "<br>") if odd % 2 else markdown_text(piece) for odd, piece in pieces)
