"""Answers that hold for one task alone: prices, an exchange rate, and tax that the seller's settings leave open."""

import re
from decimal import Decimal

from pydantic import TypeAdapter, ValidationError

from clerkwell.billing.fields import Price
from clerkwell.billing.law.rates import REDUCED_RATE, ever_had
from clerkwell.callers import Caller
from clerkwell.errors import InvalidInput, explain
from clerkwell.settings import settings
from clerkwell.tasks.questions import Json, Question

UNIT_PRICE = "unit_price_"
_SERVICES = "consumer_services_abroad"
_PRICE: TypeAdapter[Price] = TypeAdapter(Price)


def checked_figures(answer: Json, sender: Caller) -> dict[str, str]:
    """Those of the answer's fields that are such figures, in their normal form."""
    names = [name for name in answer if name.startswith((UNIT_PRICE, REDUCED_RATE, "exchange_rate", _SERVICES))]
    if names and sender.account:
        raise InvalidInput("A customer's own agent may not give prices or rates. The seller's staff must answer this.")
    return {name: _services(answer[name]) if name == _SERVICES else _number(name, answer[name]) for name in names}


def bare_figure(question: Question, text: str) -> Json:
    """A tax question that is answered with just one of the values that it offers, such as "5,5 %" or "taxed"."""
    if len(question.fields) == 1 and (
        found := re.fullmatch(r"(\d\d?(?:[.,]\d)?) ?%?|taxed|outside.scope", text.lower())
    ):
        [name] = question.fields
        if name.startswith(REDUCED_RATE) if found[1] else name == _SERVICES:
            return {name: found[1].replace(",", ".") if found[1] else found[0].replace(" ", "_")}
    return {}


def _services(value: object) -> str:
    if value not in ("outside_scope", "taxed"):
        raise InvalidInput(f'{_SERVICES} is "outside_scope" or "taxed".')
    return str(value)


def _number(name: str, value: object) -> str:
    try:
        number: Decimal = _PRICE.validate_python(value)
    except ValidationError as error:
        raise InvalidInput(f"{name} will not do: {explain(error)}.") from None
    if name == "exchange_rate" and not number:
        raise InvalidInput("An exchange rate cannot be 0.")
    if name.startswith(REDUCED_RATE) and not ever_had(country := settings().law.countries[name[-2:]], number):
        raise InvalidInput(f"{country.name} has no VAT rate of {number:f} %.")
    return format(number, "f")
