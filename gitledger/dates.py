"""A day or a moment as people type it. One that could be read in two ways is refused, never guessed."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from gitledger.errors import BadInput

_MONTHS = "january february march april may june july august september october november december"
_TIME = r"(?:(?:T|,? )(?P<hour>\d{1,2})(?P<rest>:\d\d[\d:.,]*) ?(?P<zone>[AP]M|Z|UTC|[+-][\d:]+)?)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)[日일]?{_TIME}", re.I)
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}){_TIME}", re.I)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH = r"(?P<month>[a-z]{3,9})\.?"
_NAMED = [
    re.compile(rf"(?:[a-z]{{3,9}},? )?{first}[ -]{second},?[ -](?P<year>\d{{4}}){_TIME}", re.I)
    for first, second in ((_DAY, _MONTH), (_MONTH, _DAY))
]
_HYPHENS = str.maketrans(dict.fromkeys("‐‑‒–—−", "-"))
_AGO = re.compile(r"(\d{1,4})[ .]?(minute|hour|day|week)s?[ .]ago", re.I)
_SPANS = {"now": "0 minutes ago", "last week": "1 week ago"}
_DAYS_BACK = {"today": 0, "yesterday": 1}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SECONDS = (-62135596800, 253402300799)  # From the year 1 to 9999. A commit may claim any time.


class Period(NamedTuple):
    """Each end is a day or a second in UTC, and is included. None is open."""

    since: str | None = None
    until: str | None = None

    @classmethod
    def of(cls, since: str | None, until: str | None, *, whole_days: bool = False) -> "Period":
        first, last = (None if typed is None else _bound(typed, whole_days) for typed in (since, until))
        if first and last and first[: len(last)] > last:
            raise BadInput("bad-period", f"--since {first} is after --until {last}", "swap them")
        return cls(first, last)

    def meets(self, start: str, end: str | None) -> bool:
        """Whether any of the stretch between two times is in the period. With no end, it still lasts."""
        return (not self.until or start[: len(self.until)] <= self.until) and (
            not self.since or end is None or end >= self.since
        )

    def holds(self, *times: str | None) -> bool:
        """Whether any of these is in the period."""
        return not any(self) or any(one and self.meets(one, one) for one in times)


def utc_time(seconds: float) -> str:
    """As entries spell a time."""
    # On Windows, `fromtimestamp` ends with the year 3000.
    moment = _EPOCH + timedelta(seconds=max(_SECONDS[0], min(seconds, _SECONDS[1])))
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")


def with_plain_hyphens(text: str) -> str:
    return text if text.isascii() else text.translate(_HYPHENS)


def parse_day(typed: str) -> str:
    """The day as YYYY-MM-DD."""
    try:
        return date(*_year_month_day(_tidied(typed))).isoformat()
    except ValueError:
        raise BadInput(
            "bad-date", f"'{typed[:80]}' is not a date", "write a real day as YYYY-MM-DD"
        ) from None


def parse_moment(typed: str) -> datetime:
    """Any day that `parse_day` takes, at the time of day that follows it or else at its end.

    Also `today`, `yesterday` and the likes of `3 hours ago`, which no record could hold.
    """
    if moment := iso_moment(_tidied(typed)) or _relative_moment(_tidied(typed).lower()):
        return moment
    day = date.fromisoformat(parse_day(typed))
    try:
        clock = _time_of_day(_tidied(typed))
    except ValueError:
        raise BadInput("bad-date", f"'{typed[:80]}' has no real time of day", "write it as 15:00") from None
    return datetime.combine(day, clock, clock.tzinfo or UTC)


def iso_moment(typed: str) -> datetime | None:
    """Only ISO 8601, with hyphens or slashes. A day means its end, and the zone is UTC unless it is given."""
    try:
        moment = datetime.fromisoformat(typed.strip().replace("/", "-"))
    except ValueError:
        return None
    if not re.search("[:T]", typed):
        moment = datetime.combine(moment, time.max)
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def today() -> str:
    return date.today().isoformat()


def _bound(typed: str, whole_days: bool) -> str:
    moment = parse_moment(typed)
    is_day = whole_days or moment.time() == time.max
    return moment.date().isoformat() if is_day else utc_time(moment.timestamp())


def _relative_moment(text: str) -> datetime | None:
    now = datetime.now(UTC)
    if text in _DAYS_BACK:
        return datetime.combine(now - timedelta(_DAYS_BACK[text]), time.max, UTC)
    found = _AGO.fullmatch(_SPANS.get(text, text))
    return now - timedelta(**{f"{found[2]}s": int(found[1])}) if found else None


def _tidied(typed: str) -> str:
    return with_plain_hyphens(unicodedata.normalize("NFKC", typed[:80])).strip()


def _time_of_day(text: str) -> time:
    found = re.search(f"{_TIME}$", text, re.I)
    if not found or not found["hour"]:
        return time.max
    hour, zone = int(found["hour"]), (found["zone"] or "").upper()
    if zone in ("AM", "PM"):
        if not 1 <= hour <= 12:
            raise ValueError(text)
        hour, zone = hour % 12 + (12 if zone == "PM" else 0), ""
    return time.fromisoformat(f"{hour:02}{found['rest']}{zone.replace('UTC', 'Z')}")


def _year_month_day(text: str) -> tuple[int, int, int]:
    if found := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        return int(found[1]), int(found[2]), int(found[3])
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, found.group(1, 2, 3))
        if first != second and 1 <= first <= 12 and 1 <= second <= 12:
            readings = f"{year}-{second:02}-{first:02} or {year}-{first:02}-{second:02}"
            raise BadInput("ambiguous-date", f"'{text}' could be {readings}", "write it as YYYY-MM-DD")
        return year, min(first, second), max(first, second)
    for pattern in _NAMED:
        if found := pattern.fullmatch(text):
            for month, name in enumerate(_MONTHS.split(), 1):
                if name.startswith(found["month"].lower()):
                    return int(found["year"]), month, int(found["day"])
    raise ValueError(text)
