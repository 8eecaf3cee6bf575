"""Accounts, prices, charges and credits."""

from datetime import date, timedelta
from uuid import UUID

from sqlalchemy import ColumnElement, func, or_, select

from clerkwell.billing.fields import Number
from clerkwell.billing.names import fold
from clerkwell.billing.parties import Account
from clerkwell.billing.periods import Period
from clerkwell.billing.pricing import PriceList
from clerkwell.billing.records import AccountPrice, Charge, Credit, ExchangeRate, Product
from clerkwell.billing.totals import MAX_LINES
from clerkwell.errors import Refusal
from clerkwell.store.database import reading
from clerkwell.store.names import find_names
from clerkwell.store.rows import fetch, fetch_one, of_seller
from clerkwell.store.tables import accounts, charges, credits, exchange_rates, prices, products

_RATE_LASTS = timedelta(days=6)  # Banks publish none on weekends and holidays.


class StoredCharge(Charge):
    revision: int


class OpenCredit(Credit):
    revision: int
    used: Number


def get_account(seller: str, account: str) -> Account | None:
    """The account with exactly this id."""
    with reading() as connection:
        return fetch_one(connection, Account, of_seller(accounts, Account, seller).where(accounts.c.id == account))


def list_similar_accounts(seller: str, name: str, vat_id: str | None, email: str | None) -> list[Account]:
    """Accounts that might be a certain customer: by the first words of its name, its VAT id or its e-mail address."""
    words = fold(name).split()
    phrases = [" ".join(words[:count]) for count in range(1, len(words) + 1)]
    with reading() as connection:
        named = {match.id for match in find_names(connection, seller, phrases) if match.kind == "account"}
        keys = [accounts.c[key] == value for key, value in (("vat_id", vat_id), ("email", email)) if value]
        query = of_seller(accounts, Account, seller).where(or_(accounts.c.id.in_(named), *keys))
        return fetch(connection, Account, query.order_by(accounts.c.id).limit(50))


def get_prices(seller: str, account: str, skus: list[str]) -> PriceList:
    """These products, and the account's own prices for them. Unknown skus are left out."""
    listed = of_seller(products, Product, seller).where(products.c.sku.in_(skus))
    agreed = of_seller(prices, AccountPrice, seller).where(prices.c.account == account, prices.c.sku.in_(skus))
    with reading() as connection:
        found = {product.sku: product for product in fetch(connection, Product, listed)}
        return PriceList(products=found, prices=fetch(connection, AccountPrice, agreed))


def list_charges(
    seller: str, account: str, period: Period, only: list[str], exclude: list[str], released: UUID | None = None
) -> list[StoredCharge]:
    """The account's unbilled charges in a period, counting as unbilled those of the invoice `released`."""
    unbilled = charges.c.billed_in.is_(None) | (charges.c.billed_in == released)
    query = of_seller(charges, StoredCharge, seller).where(*chosen_charges(account, period, only, exclude), unbilled)
    with reading() as connection:
        found = fetch(connection, StoredCharge, query.order_by(charges.c.date, charges.c.id).limit(MAX_LINES + 1))
    if len(found) > MAX_LINES:
        raise Refusal(f"An invoice holds up to {MAX_LINES:,} lines. Ask for a shorter period.", code="too_many_lines")
    return found


def list_unbilled_months(seller: str, account: str, since: date | None = None) -> list[str]:
    """The latest months in which the account has unbilled charges."""
    month = func.to_char(charges.c.date, "YYYY-MM").label("month")
    unbilled = (charges.c.account == account, charges.c.billed_in.is_(None), charges.c.date >= (since or date.min))
    query = select(month).distinct().where(charges.c.seller == seller, *unbilled).order_by(month.desc()).limit(6)
    with reading() as connection:
        return sorted(connection.scalars(query))


def list_charged_accounts(seller: str, period: Period) -> dict[str, bool]:
    """Every account's id, and whether it has any charge in the period."""
    charged = select(charges).where(charges.c.seller == seller, *chosen_charges(accounts.c.id, period, [], [])).exists()
    query = select(accounts.c.id, charged).where(accounts.c.seller == seller).order_by(accounts.c.id)
    with reading() as connection:
        return dict(connection.execute(query).tuples().all())


def list_credits(seller: str, account: str, until: date, also: list[str]) -> list[OpenCredit]:
    """The account's credits up to a day that are not used up, and those named in `also`; oldest first."""
    query = of_seller(credits, OpenCredit, seller).where(
        credits.c.account == account,
        credits.c.date <= until,
        (credits.c.used < credits.c.amount) | credits.c.id.in_(also),
    )
    with reading() as connection:
        return fetch(connection, OpenCredit, query.order_by(credits.c.date, credits.c.id))


def get_exchange_rate(seller: str, currency: str, local_currency: str, day: date) -> ExchangeRate | None:
    """The imported rate of that day, or the latest of the week before."""
    query = of_seller(exchange_rates, ExchangeRate, seller).where(
        exchange_rates.c.currency == currency,
        exchange_rates.c.local_currency == local_currency,
        exchange_rates.c.date.between(day - _RATE_LASTS, day),
    )
    with reading() as connection:
        return fetch_one(connection, ExchangeRate, query.order_by(exchange_rates.c.date.desc()).limit(1))


def chosen_charges(
    account: str | ColumnElement[str], period: Period, only: list[str], exclude: list[str]
) -> list[ColumnElement[bool]]:
    chosen = [charges.c.account == account, charges.c.date.between(period.start, period.end)]
    if only or exclude:
        chosen.append(charges.c.sku.in_(only) if only else charges.c.sku.not_in(exclude))
    return chosen


TOOLS = (
    get_account,
    list_similar_accounts,
    get_prices,
    list_charges,
    list_unbilled_months,
    list_charged_accounts,
    list_credits,
    get_exchange_rate,
)
