"""What is left to credit of an invoice. A credit note uses its invoice's prices and rates, and never exceeds it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

from clerkwell.billing.allowances import bases, spread
from clerkwell.billing.document import Allowance, Document, Line
from clerkwell.billing.gross import without_vat
from clerkwell.billing.money import minor_unit, rounded, total
from clerkwell.billing.periods import Period
from clerkwell.billing.pricing import coming_to, priced_line
from clerkwell.billing.totals import Group, Totals, by_group, with_taxes
from clerkwell.errors import Refusal

Item = tuple[str, Group]  # One thing that was sold, however many lines it fills.


@dataclass(frozen=True)
class Creditable:
    invoice: Document
    credit_notes: Sequence[Document]

    @property
    def currency(self) -> str:
        return self.invoice.currency

    @cached_property
    def bases(self) -> dict[Group, Decimal]:
        return self._left("base")

    @cached_property
    def taxes(self) -> dict[Group, Decimal]:
        return self._left("tax")

    @cached_property
    def lines(self) -> list[Line]:
        """The invoice's lines, dated, since "on the issue date" would mean another day on a credit note."""
        return [line.but(supplied=line.supplied or Period.day(self.invoice.issue_date)) for line in self.invoice.lines]

    @property
    def net(self) -> Decimal:
        return total(self.bases.values(), self.currency)

    def everything(self, description: str) -> tuple[list[Line], list[Allowance]]:
        """The invoice's own lines if it is untouched, and else what is left at each rate."""
        if not self.credit_notes:
            return self.lines, list(self.invoice.allowances)
        return self._flat_lines({group: base for group, base in self.bases.items() if base}, description), []

    def lump_sum(self, amount: Decimal, description: str, *, gross: bool = False) -> list[Line]:
        """An amount that belongs to no one line is shared among the invoice's VAT rates."""
        if not gross:
            return self._flat_lines(spread(amount, self.bases, self.currency), description)
        left = {group: base + self.taxes[group] for group, base in self.bases.items()}
        shares = spread(amount, left, self.currency)
        nets = {
            group: self.bases[group] if share == left[group] else rounded(without_vat(share, group[1]), self.currency)
            for group, share in shares.items()
        }
        return [line.but(gross_price=shares[line.group]) for line in self._flat_lines(nets, description)]

    def taking_back(self, lines: Sequence[Line]) -> tuple[list[Line], list[Allowance]]:
        """Lines for things that were billed, and their share of the invoice's discounts, which nobody ever paid.

        A line at another price than the invoice's states just what it gives back, so it bears no such share.
        """
        billed = _by_item(self.invoice.lines)
        credited = _by_item(line for note in self.credit_notes for line in note.lines if _item(line) in billed)
        in_full = [line for line in lines if any(each.unit_price == line.unit_price for each in billed[_item(line)])]
        fitted = []
        for line in lines:
            fitted.append(self._fitted(line, billed[_item(line)], credited[_item(line)]))
            credited[_item(line)].append(fitted[-1])
        whole, so_far = bases(self.invoice.lines), bases([line for each in credited.values() for line in each])
        now, shares = bases(in_full), []
        for each in self.invoice.allowances:
            if each.source == "discount" and each.group in now:
                part = Fraction(now[each.group]) / Fraction(whole[each.group])
                shares.append(self._share(each, part, last=so_far[each.group] == whole[each.group]))
        return fitted, [each for each in shares if each.amount]

    def capped(self, totals: Totals) -> Totals:
        """The parts' rounded VAT can exceed the whole's, so the last credit at a rate takes just what is left."""
        taxes = {}
        for each in totals.vat_breakdown:
            base, tax = self.bases[each.group], self.taxes[each.group]
            if each.base > base:
                raise self._too_much(base, f"net at {each.rate} %", each.base)
            taxes[each.group] = tax if each.base == base else min(each.tax, tax)
        totals = with_taxes(totals, taxes, self.currency)
        # A rate at which the invoice deducted more than it billed leaves less in all than the others hold.
        if totals.tax_inclusive > (gross := self.net + total(self.taxes.values(), self.currency)):
            raise self._too_much(gross, "including VAT", totals.tax_inclusive)
        return totals

    def _fitted(self, line: Line, billed: Sequence[Line], credited: Sequence[Line]) -> Line:
        """Each part was rounded on its own, so the last units take just what is left of their item."""
        quantity = sum(each.quantity for each in billed)
        left = total((each.net for each in billed), self.currency) - sum(each.net for each in credited)
        last = line.quantity + sum(each.quantity for each in credited) == quantity
        if last and 0 < abs(line.net - left) <= minor_unit(self.currency) * (len(billed) + len(credited)) and left > 0:
            return coming_to(line, left, self.currency)
        if line.quantity > quantity:
            text = f"{self.invoice.number} billed {quantity} of {billed[0].description}, not {line.quantity}."
            raise Refusal(text, code="exceeds_invoice")
        if line.net > left:
            raise self._too_much(left, f"of {billed[0].description}", line.net)
        return line

    def _share(self, discount: Allowance, part: Fraction, *, last: bool) -> Allowance:
        given = [each for note in self.credit_notes for each in note.allowances if each.group == discount.group]

        def share_of(figure: str) -> Decimal | None:
            if (whole := getattr(discount, figure)) is None:
                return None
            left: Decimal = whole - sum(getattr(each, figure) for each in given)
            return left if last else min(left, rounded(Fraction(whole) * part, self.currency))

        return discount.but(amount=share_of("amount"), gross_amount=share_of("gross_amount"))

    def _left(self, figure: str) -> dict[Group, Decimal]:
        documents = ((1, self.invoice), *((-1, note) for note in self.credit_notes))
        return by_group(
            (each.group, sign * getattr(each, figure))
            for sign, document in documents
            for each in document.totals.vat_breakdown
        )

    def _flat_lines(self, amounts: Mapping[Group, Decimal], description: str) -> list[Line]:
        supplies = {line.group: line.supply for line in self.invoice.lines}
        return [
            priced_line(
                Decimal(1).copy_sign(amount),
                abs(amount),
                None,
                self.currency,
                description=description,
                vat_category=group[0],
                vat_rate=group[1],
                supply=supplies[group],
                supplied=self.invoice.supplied,
            )
            for group, amount in amounts.items()
        ]

    def _too_much(self, left: Decimal, what: str, asked: Decimal) -> Refusal:
        return Refusal(
            f"Only {left} {self.currency} {what} is left to credit on {self.invoice.number}, less than the {asked} "
            "asked for. Ask for less, or with no lines for all that is left.",
            code="exceeds_invoice",
        )


def _item(line: Line) -> Item:
    return line.sku or line.description.casefold(), line.group


def _by_item(lines: Iterable[Line]) -> defaultdict[Item, list[Line]]:
    items = defaultdict(list)
    for line in lines:
        items[_item(line)].append(line)
    return items
