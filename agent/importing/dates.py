"""Dates as people write them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache

from babel import Locale

from clerkwell.billing.fields import LANGUAGES
from clerkwell.billing.names import fold

ORDERS = ("dmy", "mdy", "ymd")

_TIME = re.compile(
    r"(?:T|,?\s+(?:at\s+)?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d(?:[.,]\d+)?)?\s*(?P<half>[ap])?(?:\.?m\.?)?\s*"
    r"(?P<utc>Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?: UTC)?)?$",
    re.IGNORECASE,
)
_FILLERS = {"de", "del", "of", "the", "st", "nd", "rd", "th", "er", "o"}
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def parse_date(text: str, written_in: tzinfo, zone: tzinfo) -> dict[str, date]:
    """The day in `zone`, under each order of day, month and year that the text allows.

    A time without an offset is one in `written_in`.
    """
    if re.fullmatch(r"1\d{9}(\d{3})?", text):  # Seconds or milliseconds since 1970, as Stripe's API has them.
        return dict.fromkeys(ORDERS, datetime.fromtimestamp(int(text[:10]), zone).date())
    clock = _TIME.search(text)
    readings = {}
    for order, (year, month, day) in _parts(text[: clock.start()] if clock else text).items():
        with suppress(ValueError, OverflowError):
            found = date(year, month, day)
            readings[order] = (
                datetime.combine(found, _time(clock, written_in)).astimezone(zone).date() if clock else found
            )
    return readings


def _time(clock: re.Match[str], written_in: tzinfo) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] in "pP")
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        written_in = timezone(-offset if clock["sign"] == "-" else offset)
    elif clock["utc"]:
        written_in = UTC
    return time(hour, int(clock["minute"]), tzinfo=written_in)


def _parts(text: str) -> dict[str, tuple[int, int, int]]:
    if re.fullmatch(r"[3-6]\d{4}([.,]\d+)?", text):  # A date cell that lost its format.
        return dict.fromkeys(ORDERS, (_SPREADSHEET_EPOCH + timedelta(int(text[:5]))).timetuple()[:3])
    text = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3", text)
    words = [word for word in re.findall(r"[0-9]+|[^\W0-9]+", fold(text[:60])) if word not in _FILLERS]
    if len(words) == 4 and words[0].isalpha():  # The day of the week.
        del words[0]
    numbers = [word for word in words if word.isascii() and word.isdigit()]
    if len(words) != 3 or len(numbers) < 2:
        return {}
    if len(numbers) == 2:
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        month = next((_months()[word] for word in words if word in _months()), 0)
        return dict.fromkeys(ORDERS, (_year(year), month, int(day)))
    first, second, third = map(int, numbers)
    if len(numbers[0]) == 4:
        return dict.fromkeys(ORDERS, (first, second, third))
    orders = {"dmy": (_year(numbers[2]), second, first), "mdy": (_year(numbers[2]), first, second)}
    if "-" in text and len(numbers[2]) <= 2:  # 26-09-14 is the 14th in Sweden, and the 26th in the Netherlands.
        orders["ymd"] = (_year(numbers[0]), second, third)
    return orders


def _year(digits: str) -> int:
    """Zero, which no date has, for a year of another length."""
    return {2: int(digits) + (2000 if digits < "70" else 1900), 4: int(digits)}.get(len(digits), 0)


@cache
def _months() -> dict[str, int]:
    names = {
        fold(name): month
        for tag in (*LANGUAGES, "de_AT")
        for context in Locale.parse(tag).months.values()
        for width in ("wide", "abbreviated")
        for month, name in context[width].items()
    }
    return names | {"mrz": 3, "maerz": 3}
