"""Reports for the accountant. Each is one query, whose columns are the report's."""

from collections.abc import Callable
from datetime import date
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Date, Numeric, Select, case, column, func, literal, select, true, union_all
from sqlalchemy.dialects.postgresql import JSONB

from clerkwell.settings import SellerSettings
from clerkwell.store.documents import open_invoices
from clerkwell.store.tables import accounts, charges, documents, products

Query = Select[*tuple[Any, ...]]

_snapshot = documents.c.snapshot
_sign = case((documents.c.kind == "credit_note", -1), else_=1)
_local_currency = _snapshot["local_tax"]["exchange"]["local_currency"].astext
_local_tax = _snapshot["local_tax"]["amount"].astext.cast(Numeric)


class Span(NamedTuple):
    """Both ends count, and either may be open."""

    start: date | None = None
    end: date | None = None

    def holds(self, day: ColumnElement[Any]) -> ColumnElement[bool]:
        return day.between(self.start or date.min, self.end or date.max)


def _issued(seller: SellerSettings, span: Span) -> ColumnElement[bool]:
    """Invoices and credit notes from Clerkwell itself. A preview has no number."""
    return (
        (documents.c.seller == seller.id)
        & documents.c.kind.in_(["invoice", "credit_note"])
        & documents.c.number.is_not(None)
        & documents.c.task_id.is_not(None)
        & span.holds(documents.c.issue_date)
    )


def _each(array: ColumnElement[Any]) -> Any:
    """A row for each `item` of a list in the snapshot, with its `place`."""
    items = func.jsonb_array_elements(array)
    return items.table_valued(column("item", JSONB), with_ordinality="place").render_derived().lateral()


def _number(value: ColumnElement[Any]) -> ColumnElement[Any]:
    number: ColumnElement[Any] = value.astext.cast(Numeric)
    return number


def _labelled(**columns: Any) -> list[ColumnElement[Any]]:
    return [value.label(name) for name, value in columns.items()]


def _documents(seller: SellerSettings, span: Span) -> Query:
    buyer = {name: _snapshot["buyer"][name].astext for name in ("name", "country", "vat_id")}
    columns = (
        *documents.c["number", "kind", "issue_date", "due_date", "account"],
        *_labelled(**buyer),
        *documents.c["corrects", "currency"],
        *_labelled(**{name: _sign * documents.c[name] for name in ("net", "tax", "total")}),
        *_labelled(local_currency=_local_currency, local_tax=_sign * _local_tax),
    )
    return select(*columns).where(_issued(seller, span)).order_by(documents.c.issue_date, documents.c.number)


def _lines(seller: SellerSettings, span: Span) -> Query:
    def rows(kind: str, each: Any, description: str, net: ColumnElement[Any]) -> Query:
        item = each.c.item
        columns = _labelled(
            type=literal(kind),
            position=each.c.place,
            sku=item["sku"].astext,
            description=item[description].astext,
            supplied_from=item["supplied"]["start"].astext.cast(Date),
            supplied_to=item["supplied"]["end"].astext.cast(Date),
            quantity=_sign * _number(item["quantity"]),
            unit=item["unit"].astext,
            unit_price=_number(item["unit_price"]),
            discount=_sign * _number(item["discount"]),
            net=_sign * net,
            vat_category=item["vat_category"].astext,
            vat_rate=func.trim_scale(_number(item["vat_rate"])),
        )
        heading = documents.c["number", "kind", "issue_date", "account", "currency"]
        return select(*heading, *columns).join_from(documents, each, true()).where(_issued(seller, span))

    line, allowance = _each(_snapshot["lines"]), _each(_snapshot["allowances"])
    both = union_all(
        rows("line", line, "description", _number(line.c.item["net"])),
        rows("allowance", allowance, "reason", -_number(allowance.c.item["amount"])),
    ).subquery()
    return select(both).order_by(both.c.issue_date, both.c.number, both.c.type.desc(), both.c.position)


def _vat(seller: SellerSettings, span: Span) -> Query:
    group = _each(_snapshot["totals"]["vat_breakdown"])
    tax = _number(group.c.item["tax"])
    # A document states its local VAT as one sum. Rounding the running share makes its rates add up to that sum.
    so_far = func.sum(tax).over(partition_by=documents.c.id, order_by=group.c.place)
    local = [
        func.round(_local_tax * share / func.nullif(documents.c.tax, 0), func.scale(_local_tax))
        for share in (so_far, so_far - tax)
    ]
    columns = _labelled(
        currency=documents.c.currency,
        vat_category=group.c.item["category"].astext,
        vat_rate=func.trim_scale(_number(group.c.item["rate"])),
        local_currency=_local_currency,
        net=_sign * _number(group.c.item["base"]),
        tax=_sign * tax,
        local_tax=_sign * func.coalesce(local[0] - local[1], _local_tax * 0),
    )
    each = select(*columns).join_from(documents, group, true()).where(_issued(seller, span)).subquery()
    by = each.c["currency", "vat_category", "vat_rate"]
    sums = _labelled(
        documents=func.count(),
        net=func.sum(each.c.net),
        tax=func.sum(each.c.tax),
        local_currency=each.c.local_currency,
        local_tax=func.sum(each.c.local_tax),
    )
    return select(*by, *sums).group_by(*by, each.c.local_currency).order_by(*by, each.c.local_currency)


def _unbilled(seller: SellerSettings, span: Span) -> Query:
    columns = (
        *charges.c["id", "account"],
        accounts.c.name.label("account_name"),
        *charges.c["date", "sku"],
        products.c.name.label("product_name"),
        *charges.c["quantity", "unit_price"],
        func.coalesce(accounts.c.currency, seller.currency).label("currency"),
        *charges.c["discount_percent", "description", "service_start", "service_end"],
    )
    billable = Span(start=seller.billing_starts).holds(charges.c.date)
    return (
        select(*columns)
        .join_from(charges, accounts)
        .join_from(charges, products)
        .where(charges.c.seller == seller.id, charges.c.billed_in.is_(None), billable, span.holds(charges.c.date))
        .order_by(charges.c.account, charges.c.date, charges.c.id)
    )


def _unpaid(seller: SellerSettings, span: Span) -> Query:
    owed = open_invoices(seller.id).order_by(None).subquery()
    columns = (
        *owed.c["number", "account"],
        accounts.c.name.label("account_name"),
        *owed.c["issue_date", "due_date", "currency", "total"],
        *_labelled(
            **{name: func.round(owed.c[name], func.scale(owed.c.total)) for name in ("credited", "paid", "open")}
        ),
        func.greatest(literal(seller.today()) - owed.c.due_date, 0).label("days_overdue"),
    )
    return (
        select(*columns)
        .outerjoin_from(owed, accounts, (accounts.c.seller == seller.id) & (accounts.c.id == owed.c.account))
        .where(span.holds(owed.c.issue_date))
        .order_by(owed.c.due_date, owed.c.number)
    )


REPORTS: dict[str, Callable[[SellerSettings, Span], Query]] = {
    "documents": _documents,
    "lines": _lines,
    "vat": _vat,
    "unbilled": _unbilled,
    "unpaid": _unpaid,
}
