"""When a second person must agree, and what exactly they agree to."""

import hashlib
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction

from clerkwell.billing.document import Allowance, Document, Line
from clerkwell.billing.fields import Model, Percent, Price
from clerkwell.billing.money import to_places

_AGREED = {"kind", "seller", "buyer", "delivery", "corrects", "replaces"}
_AGREED |= {"currency", "lines", "allowances", "totals", "notes"}


class ApprovalPolicy(Model):
    net_above: Price = Decimal(10_000)
    discount_percent_above: Percent = Decimal(15)
    credit_notes: bool = True


def deepest_discount(lines: Sequence[tuple[Decimal, Line]], allowances: Sequence[Allowance]) -> Decimal:
    """In percent: the most that any line lies below its usual net, counting what is taken off the whole.

    Each line comes with what it would have cost had the requester set nothing. A negative line that the requester
    added is an amount off like any other, and has a usual net of 0.
    """
    sold = [(usual, line.net) for usual, line in lines if usual > 0]
    charged = sum(net for _, net in sold)
    if not charged:
        return Decimal(100 if sold else 0)
    off = sum(each.amount for each in allowances) - sum(line.net for usual, line in lines if not usual and line.net < 0)
    kept = min(Fraction(net) / Fraction(usual) for usual, net in sold) * (1 - Fraction(off) / Fraction(charged))
    return to_places(100 * (1 - kept), 1)  # To a tenth, so that a rounded cent does not tip 15 % over 15.


def digest_of(documents: Iterable[Document], terms: object) -> str:
    """Of the parties, lines, amounts and terms, but not of the number or the dates that default to today."""
    content = [document.model_dump_json(include=_AGREED) for document in documents]
    return hashlib.sha256(repr((content, terms)).encode()).hexdigest()
