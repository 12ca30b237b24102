"""A line (or word) diff whose time is bounded on any input.

Patience diff: lines that occur once on each side anchor the alignment, and Myers's algorithm aligns what
lies between. When the work allowed runs out, a stretch is reported as replaced whole. That is coarser but
still true, so no added line is ever missed.
"""

from bisect import bisect_left
from collections import Counter

Opcode = tuple[str, int, int, int, int]
_Run = tuple[int, int, int]  # Start in before, start in after, length.
_MAX_MYERS_DISTANCE = 400


def split_lines(text: str) -> list[str]:
    """The lines, without their newlines. Only `\\n` ends a line, as in git."""
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def diff_lines(before: list[str], after: list[str]) -> list[Opcode]:
    """Opcodes as `difflib.SequenceMatcher.get_opcodes` gives them."""
    opcodes: list[Opcode] = []
    old = new = 0
    for old_start, new_start, length in [*_Aligner(before, after).runs(), (len(before), len(after), 0)]:
        if old < old_start or new < new_start:
            tag = "insert" if old == old_start else "delete" if new == new_start else "replace"
            opcodes.append((tag, old, old_start, new, new_start))
        old, new = old_start + length, new_start + length
        if length and opcodes and opcodes[-1][0] == "equal":
            opcodes[-1] = ("equal", opcodes[-1][1], old, opcodes[-1][3], new)
        elif length:
            opcodes.append(("equal", old_start, old, new_start, new))
    return opcodes


class _Aligner:
    def __init__(self, before: list[str], after: list[str]) -> None:
        self._before, self._after = before, after
        self._work_left = 100_000 + 3 * (len(before) + len(after))
        self._runs: list[_Run] = []

    def runs(self) -> list[_Run]:
        pending = [(0, len(self._before), 0, len(self._after))]
        while pending:
            old, old_end, new, new_end = self._trim(*pending.pop())
            if old == old_end or new == new_end or self._work_left <= 0:
                continue
            left, right = self._before[old:old_end], self._after[new:new_end]
            self._work_left -= len(left) + len(right)
            shared = set(left).intersection(right)
            if not shared:
                continue
            anchors = _unique_anchors(left, right)
            if not anchors:
                self._runs += [(old + x, new + y, 1) for x, y in self._align_shared(left, right, shared)]
                continue
            x_done = y_done = 0
            for x, y in [*anchors, (len(left), len(right))]:
                if x > x_done and y > y_done:
                    pending.append((old + x_done, old + x, new + y_done, new + y))
                x_done, y_done = x + 1, y + 1
            self._runs += [(old + x, new + y, 1) for x, y in anchors]
        return sorted(self._runs)

    def _trim(self, old: int, old_end: int, new: int, new_end: int) -> tuple[int, int, int, int]:
        before, after = self._before, self._after
        room = min(old_end - old, new_end - new)
        head = tail = 0
        while head < room and before[old + head] == after[new + head]:
            head += 1
        while tail < room - head and before[old_end - tail - 1] == after[new_end - tail - 1]:
            tail += 1
        if head:
            self._runs.append((old, new, head))
        if tail:
            self._runs.append((old_end - tail, new_end - tail, tail))
        return old + head, old_end - tail, new + head, new_end - tail

    def _align_shared(self, left: list[str], right: list[str], shared: set[str]) -> list[tuple[int, int]]:
        """Lines that the other side lacks can match nothing, and would only slow Myers down."""
        xs, ys = ([at for at, line in enumerate(side) if line in shared] for side in (left, right))
        if len(shared) == 1:
            return list(zip(xs, ys, strict=False))
        runs = self._myers([left[x] for x in xs], [right[y] for y in ys])
        return [(xs[x + step], ys[y + step]) for x, y, length in runs for step in range(length)]

    def _myers(self, left: list[str], right: list[str]) -> list[_Run]:
        # Each diagonal keeps how far it reached, and the runs on the way as a linked list.
        reach: dict[int, tuple[int, _Trail]] = {1: (0, None)}
        left_end, right_end = len(left), len(right)
        for distance in range(_MAX_MYERS_DISTANCE):
            for diagonal in range(-distance, distance + 1, 2):
                below, above = reach.get(diagonal - 1), reach.get(diagonal + 1)
                if (
                    below
                    and diagonal != -distance
                    and (diagonal == distance or not above or below[0] >= above[0])
                ):
                    start, trail = below[0] + 1, below[1]
                else:
                    start, trail = above or (0, None)
                x, y = start, start - diagonal
                while x < left_end and y < right_end and left[x] == right[y]:
                    x, y = x + 1, y + 1
                if x > start:
                    trail = ((start, start - diagonal, x - start), trail)
                if x >= left_end and y >= right_end:
                    return _unwind(trail)
                reach[diagonal] = (x, trail)
                self._work_left -= 1 + x - start
            if self._work_left <= 0:
                break
        return []


_Trail = tuple[_Run, "_Trail"] | None


def _unwind(trail: _Trail) -> list[_Run]:
    runs = []
    while trail:
        run, trail = trail
        runs.append(run)
    return runs


def _unique_anchors(left: list[str], right: list[str]) -> list[tuple[int, int]]:
    """The longest chain of lines that occur once on each side and in the same order."""
    in_left, in_right = Counter(left), Counter(right)
    places = {line: y for y, line in enumerate(right) if in_right[line] == 1}
    pairs = [(x, places[line]) for x, line in enumerate(left) if line in places and in_left[line] == 1]
    tops: list[int] = []
    top_pairs: list[int] = []
    previous: list[int] = []
    for number, (_, y) in enumerate(pairs):
        pile = bisect_left(tops, y)
        previous.append(top_pairs[pile - 1] if pile else -1)
        if pile == len(tops):
            tops.append(y)
            top_pairs.append(number)
        else:
            tops[pile], top_pairs[pile] = y, number
    chain = []
    number = top_pairs[-1] if top_pairs else -1
    while number >= 0:
        chain.append(pairs[number])
        number = previous[number]
    return chain[::-1]
