"""Gapless numbers. The counter's row stays locked until the document that took the number is committed."""

from datetime import date

from sqlalchemy import BigInteger, Connection, cast, exists, func, select, update
from sqlalchemy.dialects.postgresql import insert

from clerkwell.billing.seller import Seller
from clerkwell.store.tables import counters, documents


class Backdated(Exception):
    """Numbers must follow dates."""


def take_number(connection: Connection, seller: Seller, name: str, day: date) -> str:
    series = seller.numbering[name]
    key = {"seller": seller.id, "series": name, "year": series.year(day)}
    advance = update(counters).filter_by(**key).where(counters.c.last_date <= day)
    advance = advance.values(last_number=counters.c.last_number + 1, last_date=day)
    while True:
        if count := connection.scalar(advance.returning(counters.c.last_number)):
            number = series.number(count, day)
            # An earlier tool's invoice may have been imported under this number since the counter began.
            if not connection.scalar(
                select(exists().where(documents.c.seller == seller.id, documents.c.number == number))
            ):
                return number
        elif (last_date := connection.scalar(select(counters.c.last_date).filter_by(**key))) is None:
            connection.execute(insert(counters).on_conflict_do_nothing(), key | _start(connection, seller, name, day))
        elif last_date > day:
            raise Backdated(f"This cannot be dated {day}, before the last document of its series on {last_date}.")


def _start(connection: Connection, seller: Seller, name: str, day: date) -> dict[str, object]:
    """After the highest number that an earlier tool used, and for a series' very first counter at `first_number`."""
    series = seller.numbering[name]
    count = cast(func.substring(documents.c.number, series.regex(day)), BigInteger)
    earlier = select(func.max(count), func.max(documents.c.issue_date))
    highest, latest = connection.execute(earlier.where(documents.c.seller == seller.id, count.is_not(None))).one()
    begun = connection.scalar(select(exists().where(counters.c.seller == seller.id, counters.c.series == name)))
    return {"last_number": max(highest or 0, 0 if begun else series.first_number - 1), "last_date": latest or day}
