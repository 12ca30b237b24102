"""Has the model read a change. Whatever goes wrong with that becomes a gap in the reading."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from gitledger.git import progress
from gitledger.reader import cache, prompt
from gitledger.reader.client import Client, NoAnswer, ServerDown
from gitledger.reader.endpoint import Endpoint
from gitledger.reader.excerpts import Excerpt, Line, file_diff, masker, packed
from gitledger.reader.quotes import evidence, quoted_line
from gitledger.reader.reading import MAX_GAPS, MAX_REASON, MAX_SUMMARY, Reading, finding
from gitledger.scan.model import RANK, Edit, Flag, ScanResult
from gitledger.text import plural, shortened

MAX_REQUESTS = 25
_MOST_FINDINGS = 50  # Of one answer.
_TITLE = "Asking the second reader"
_LARGER = "raise CHG_MODEL_CHARS if the model can take more, or give it fewer files at a time"


def read_changes(endpoint: Endpoint, changes: Sequence[Iterable[Edit]]) -> list[Reading | None]:
    """Each apart from the others. None is for one in which no text changed."""
    works, client = [_Work(endpoint, list(edits)) for edits in changes], Client(endpoint)
    requests = [(work, excerpt) for work in works for excerpt in work.excerpts]
    down: ServerDown | None = None

    def ask(done: int, diff: str) -> str:
        if down:
            raise down
        return client.ask(diff, lambda: progress.report(_TITLE, done, len(requests)))

    for done, (work, excerpt) in enumerate(progress.counted(_TITLE, requests, len(requests))):
        try:
            work.read(excerpt, partial(ask, done))
        except NoAnswer as failure:
            work.add_gap(failure.gap, failure.advice)
            down = failure if isinstance(failure, ServerDown) else down
    return [work.reading() for work in works]


class _Work:
    """One change, while it is being read."""

    def __init__(self, endpoint: Endpoint, edits: list[Edit]) -> None:
        edits = [edit for edit in edits if edit.before != edit.after]
        self._endpoint, self._mask = endpoint, masker(edits, endpoint.key)
        self._summaries: list[tuple[str, str]] = []
        self._findings: list[Flag] = []
        self._gaps: dict[str, str] = {}
        self._dropped = 0
        excerpts = packed(self._excerpts_of(edits), endpoint.characters)
        self.excerpts = excerpts[:MAX_REQUESTS]
        if unread := sorted({line.path for one in excerpts[MAX_REQUESTS:] for line in one.lines}):
            files = f"{plural(len(unread), 'file')}, such as {unread[0]}"
            self._gaps = {f"the diff is too long, and this was not read: {files}": _LARGER, **self._gaps}

    def _excerpts_of(self, edits: list[Edit]) -> Iterator[Excerpt]:
        for diff in (file_diff(edit, self._mask) for edit in edits):
            excerpts = diff.excerpts(self._endpoint.characters)
            if diff.unread:
                self.add_gap(f"{diff.path} was not read whole: {diff.unread}")
            if len(excerpts) > 1:
                self.add_gap(f"the diff of {diff.path} is too long to read whole, and was cut up", _LARGER)
            yield from excerpts

    def add_gap(self, gap: str, advice: str = "") -> None:
        self._gaps[gap] = advice

    def read(self, excerpt: Excerpt, ask: Callable[[str], str]) -> None:
        remembered = prompt.parse_answer(cache.recall(self._endpoint, excerpt.text))
        text = "" if remembered else ask(excerpt.text)
        if not (answer := remembered or prompt.parse_answer(text)):
            raise NoAnswer("the model's answer is not of the form asked for", "try a more capable model")
        found = [
            self._finding(claim, line)
            for claim in answer.claims[:_MOST_FINDINGS]
            if claim and (line := quoted_line(claim.quote, claim.file, excerpt.lines))
        ]
        self._findings += found
        self._dropped += len(answer.claims) - len(found)
        self._summaries.append((ScanResult.of(found).risk_level, answer.summary))
        if text and len(found) == len(answer.claims):  # Any other answer deserves a second try.
            cache.remember(self._endpoint, excerpt.text, text)

    def _finding(self, claim: prompt.Claim, line: Line) -> Flag:
        why, text = self._words(claim.why, MAX_REASON), evidence(line, claim.quote)
        return finding(claim.level, why, text, line.path, line.number, line.added_line)

    def reading(self) -> Reading | None:
        if not (self.excerpts or self._gaps):
            return None
        gaps = list(self._gaps)
        if self._dropped:
            gaps.append(
                f"dropped {plural(self._dropped, 'finding')} of the wrong form, or with no changed line"
            )
        if len(gaps) > MAX_GAPS:
            gaps[MAX_GAPS - 1 :] = [f"and {len(gaps) - MAX_GAPS + 1:,} more"]
        worst_first = sorted(self._summaries, key=lambda one: -RANK[one[0]])
        return Reading(
            self._words(self._endpoint.model, MAX_REASON),
            prompt.VERSION,
            self._words(" ".join(dict.fromkeys(summary for _, summary in worst_first)), MAX_SUMMARY),
            tuple(ScanResult.of(self._findings).risk_flags),
            tuple(self._words(gap, MAX_REASON) for gap in gaps),
            tuple(self._words(one, MAX_SUMMARY) for one in dict.fromkeys(self._gaps.values()) if one),
        )

    def _words(self, text: str, limit: int) -> str:
        """One line that is fit to be kept for ever."""
        return shortened(" ".join(self._mask(text).split()), limit)
