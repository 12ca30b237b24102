"""A day or a moment as people type it. One that could be read in two ways is refused, never guessed."""

import re
import unicodedata
from datetime import UTC, date, datetime, time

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
    """Any day that `parse_day` takes, at the time of day that follows it or else at its end."""
    if moment := iso_moment(typed):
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
