"""Builds days and periods from what patterns matched."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal

from agent.planner.reading.patterns import Found
from agent.planner.reading.spans import Tags
from clerkwell.billing.periods import Period

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
_STEPS = {"so_far": 0, "previous": -1, "two_before": -2}
_LONGEST_TERMS = 365


@dataclass(frozen=True)
class Point:
    """A day or month as it was written. Its role says which year is meant, and what a range leaves out."""

    day: int | None = None
    month: int | None = None
    year: int | None = None

    def within(self, year: int) -> Period:
        if self.month is None:
            raise ValueError("no month")
        return Period.day(date(year, self.month, self.day)) if self.day else Period.month(year, self.month)

    def latest(self, today: date) -> Period:
        """The latest one whose month has begun."""
        return self.within(self.year or today.year - ((self.month or 0) > today.month))

    def coming(self, today: date) -> Period:
        """The next one. A day just gone is more likely a mistake than meant for next year."""
        this_year = self.within(self.year or today.year)
        return this_year if self.year or this_year.end > today - timedelta(days=120) else self.within(today.year + 1)


@dataclass(frozen=True)
class Calendar:
    """Each method builds the rule of its name. A ValueError means that the words name no real day."""

    today: date
    day_first: bool

    def figures(self, found: Found) -> Tags | None:
        written = found.get("calendar")
        parts = [int(part) for part in written.replace("/", ".").replace("-", ".").split(".") if part]
        if parts[0] > 31:
            year, month, *day = parts
        elif parts[1] > 31:
            (month, year), day = parts, []
        else:
            first, month, year = [*parts, 0][:3]
            if "/" in written and not self.day_first and first != month and max(first, month) <= 12:
                return {"either_date": True}
            day, month = ([month], first) if month > 12 else ([first], month)
        return self._point(day[0] if day else None, month, year + 2000 if 0 < year < 100 else year or None)

    def date(self, found: Found) -> Tags | None:
        day = _whole(found.get("number", "ordinal"))
        return self._point(day, int(found.get("month")), found.get("year")) if day else None

    def year(self, found: Found) -> Tags | None:
        written = found.span("digits")
        is_year = written.key.isdigit() and len(written.key) == 4 and abs(int(written.key) - self.today.year) <= 40
        return written.tags | {"year": int(written.key)} if is_year else None

    def month(self, found: Found) -> Tags | None:
        year = found.get("year") or (found.get("unit") == "year" and self.today.year + int(found.get("relative")))
        if found.get("unit") not in (None, "year", "month"):
            return None
        return self._point(None, int(found.get("month")), year or None)

    def quarter(self, found: Found) -> Tags | None:
        months = 6 if found.get("half_year") else 3
        count = _whole(found.get("number", "ordinal"))
        if not 1 <= count <= 12 // months or found.get("unit") not in (None, "quarter"):
            return None
        first = Point(None, (count - 1) * months + 1, found.get("year")).latest(self.today).start
        return {"period": _months(first, 0, months)}

    def relative(self, found: Found) -> Tags | None:
        unit, count = found.get("unit", *_STEPS), _whole(found.get("number") or 1)
        step = _STEPS.get(found[0][0]) or int(found.get("relative") or 0)
        if unit == "week" and count == 1:
            monday = self.today + timedelta(days=7 * step - self.today.weekday())
            # People tell of last week far more often than they bill it.
            week = {"period": Period(start=monday, end=monday + timedelta(days=6)), "passing": True}
            return week | ({"later": True} if step > 0 else {})
        if unit not in _MONTHS_IN or not 0 < count < 37 or (count > 1 and step != -1):
            return None
        length = _MONTHS_IN[unit]
        begun = self.today.replace(month=(self.today.month - 1) // length * length + 1, day=1)
        period = _months(begun, step * length * count, length * count)
        return (
            {"period": period}
            | ({"passing": True} if unit != "month" else {})
            | ({"unsure": True} if count > 1 else {})
        )

    def weeks(self, found: Found) -> Tags:
        """By their ISO numbers."""
        year, current, _ = self.today.isocalendar()
        weeks = [_whole(each) for each in found.all("number")]
        start, end = (
            date.fromisocalendar(year - (weeks[at] > current), weeks[at], day) for at, day in ((0, 1), (-1, 7))
        )
        return {"period": Period(start=start, end=end)}

    def whole_year(self, found: Found) -> Tags:
        return {"period": _months(date(found.get("year"), 1, 1), 0, 12)}

    def edge(self, found: Found) -> Tags | None:
        """The start, middle or end of a month."""
        point, period = found.get("point"), found.get("period")
        if found.get("unit") not in (None, "month") or (point and point.day):
            return None
        if period:
            point = Point(None, period.end.month, period.end.year)
        return {"point": replace(point or Point(), day=int(found.get("edge", "month_edge")))}

    def part(self, found: Found) -> Tags | None:
        """A half of a month, or its first or last weeks or days."""
        month = found.get("period") or found.get("point").latest(self.today)
        is_first = found.get("ordinal") == "1"
        if month != Period.month(month.start.year, month.start.month):
            return None
        if found.get("half"):
            days = 15 if is_first else month.end.day - 15
        elif found.get("unit") in _DAYS_IN and (is_first or found.get("relative") == "-1"):
            days = _DAYS_IN[found.get("unit")] * _whole(found.get("number") or 1)
        else:
            return None
        length = timedelta(days=min(days, month.end.day) - 1)
        start = month.start if is_first else month.end - length
        return {"period": Period(start=start, end=start + length)}

    def range(self, found: Found) -> Tags | None:
        ends = [
            span[tag] if tag == "point" else Point(_whole(span[tag]))
            for tag, span in found
            if tag in ("point", "number", "ordinal")
        ]
        if found.get("today"):
            ends.append(Point(self.today.day, self.today.month, self.today.year))
        first, last = ends
        if (
            0 in (first.day, last.day)
            or (first.month is None and last.day is None)
            or (first.day is None and not last.month)
        ):
            return None
        last = replace(last, month=last.month or first.month)
        first = replace(first, month=first.month or last.month)
        if first.year and not last.year:
            last = replace(last, year=first.year + ((last.month or 0) < (first.month or 0)))
        end = self._settled(last).latest(self.today).end
        start = self._settled(first).within(first.year or end.year - ((first.month or 0) > end.month)).start
        return {"period": Period(start=start, end=end)}

    def since(self, found: Found) -> Tags:
        return {"period": Period(start=self._settled(found.get("point")).latest(self.today).start, end=self.today)}

    def due(self, found: Found) -> Tags | None:
        if not (weekday := found.get("weekday")):
            return self.due_on(found.get("point"))
        day = self.today + timedelta(days=(int(weekday) - self.today.isoweekday() - 1) % 7 + 1)
        # People disagree on which Friday "next Friday" is.
        return {"due_date": day} | ({"unsure": True} if found.get("relative") not in (None, "0") else {})

    def due_on(self, point: Point) -> Tags | None:
        if point.day is None:
            return None
        day = self._settled(replace(point, month=point.month or self.today.month), coming=True).coming(self.today).end
        return {"due_date": day} | ({"unsure": True} if day < self.today else {})

    def terms(self, found: Found) -> Tags | None:
        count = 0 if found.get("at_once") else found.get("number") if found.all("number") else 1
        return days_of(count, found.get("unit") or "day")

    def dated(self, found: Found) -> Tags | None:
        if point := found.get("point"):
            return {"issue_date": self._settled(point).latest(self.today).end} if point.day else None
        return {"issue_date": self.today - timedelta(days=bool(found.get("yesterday")))}

    def period(self, found: Found) -> Tags:
        point = self._settled(found.get("point"))
        return (
            {"day": point.latest(self.today), "written": point} if point.day else {"period": point.latest(self.today)}
        )

    def _point(self, day: int | None, month: int, year: int | None) -> Tags:
        point = Point(day, month, year)
        point.within(year or 2000)  # A leap year: this only checks that there is such a day.
        return {"point": point}

    def _settled(self, point: Point, *, coming: bool = False) -> Point:
        """With the day -1 as the month's last."""
        if point.day != -1:
            return point
        whole = replace(point, day=None)
        last = (whole.coming(self.today) if coming else whole.latest(self.today)).end
        return Point(last.day, last.month, last.year)


def days_of(count: Decimal | int, unit: str) -> Tags | None:
    days = count * _DAYS_IN.get(unit, -1)
    return {"payment_days": int(days)} if 0 <= days <= _LONGEST_TERMS and days == int(days) else None


def _whole(number: object) -> int:
    """0 for anything but a small whole number."""
    return int(str(number)) if str(number).isdigit() and len(str(number)) < 4 else 0


def _months(first: date, skip: int, count: int) -> Period:
    indexes = (first.year * 12 + first.month - 1 + skip + each for each in (0, count - 1))
    return Period.covering(Period.month(index // 12, index % 12 + 1) for index in indexes)
