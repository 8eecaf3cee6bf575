"""Builds numbers, prices, discounts and items from what patterns matched."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from agent.planner.reading.mentions import Mention
from agent.planner.reading.patterns import Found
from agent.planner.reading.spans import Tags

HALF = Decimal("0.5")
_LOWEST_BARE_SUM = 100


@dataclass(frozen=True)
class Money:
    amount: Decimal
    currency: str | None = None  # Every code that the sign can stand for, as "$" can for several.
    basis: Literal["each", "total", None] = None
    unit: str | None = None


@dataclass(frozen=True)
class Count:
    quantity: Decimal
    unit: str | None = None
    is_article: bool = False
    is_trailing: bool = False  # A bare number after the product, which could also be its price.


@dataclass(frozen=True)
class Discount:
    percent: Decimal | None
    money: Money | None
    on_total: bool
    product: Mention | None


def plain_number(found: Found) -> Tags:
    """A word that has other meanings too: "sept" is seven, and September."""
    return {"number": found[0][1]["number"]}


def thousands(found: Found) -> Tags | None:
    """ "2 450,00", where a language groups digits with spaces."""
    first, *groups = found.all("digits")
    if not first.isdigit() or len(first) > 3 or any(len(each.split(",")[0]) != 3 or "." in each for each in groups):
        return None
    return (
        {"number": Decimal("".join([first, *groups]).replace(",", "."))} if all(map(str.isdigit, groups[:-1])) else None
    )


def ordinal(found: Found) -> Tags | None:
    return {"ordinal": found.get("digits"), "numeral": True} if found.get("digits").isdigit() else None


def multiple(found: Found) -> Tags:
    count = HALF if found.get("half") else found.get("number") or 1
    value = Decimal(format((count * Decimal(found.get("multiplier", "thousand"))).normalize(), "f"))
    return {"number": value} | ({"sum": True} if found.get("thousand") else {})


def fraction(found: Found) -> Tags | None:
    if minutes := found.get("digits"):  # "7 h 30"
        return _counted(found.get("number") + Decimal(minutes) / 60, "hour") if minutes in ("15", "30", "45") else None
    if hours := found.get("hours"):
        return _counted(Decimal(hours), "hour")
    whole = found.get("number") or Decimal(found[0][0] == "one" and bool(found.get("and")))
    return _counted(whole + HALF, found.get("unit"))


def share(found: Found) -> Tags | None:
    """ "4 of the 6"."""
    numbers = found.all("number")
    part = numbers[0] if len(numbers) == 2 else Decimal(1)
    return {"number": part, "share": True} if part <= numbers[-1] else None


def percent(found: Found) -> Tags:
    return {"percent": found.get("number") if found.all("number") else Decimal(1)}


def money(found: Found) -> Tags | None:
    if found.get("cent"):
        return {"money": Money(found.get("number") / 100)}
    if found.get("for") and found.get("number") < _LOWEST_BARE_SUM:
        return None
    return {
        "money": Money(found.span("sum")["number"] if found.get("sum") else found.get("number"), found.get("currency"))
    }


def measure(found: Found) -> Tags:
    if found.all("number"):
        return {"count": Count(found.get("number"), found.get("unit"))} | _hint(found)
    return {"count": Count(Decimal(1), found.get("unit")), "passing": True} | _hint(found)


def _counted(quantity: Decimal, unit: str | None) -> Tags:
    return {"count": Count(quantity, unit)} if unit else {"number": quantity}


def _hint(found: Found) -> Tags:
    """ "15 seats" may be all that is said of a product."""
    unit = found.span("unit").tags if found.get("unit") else {}
    return {"hint": unit["maybe_product"]} if "maybe_product" in unit else {}


def price(found: Found) -> Tags:
    stated = found.get("money") or Money(found.get("number"))
    unit = found.get("unit") or found.get("rate")
    basis: Literal["each", "total", None] = None
    if found.get("flat", "total"):
        basis = "total"
    elif unit or found.get("each", "at", "per", "each_price"):
        basis = "each"
    tags = {"money": Money(stated.amount, stated.currency, basis, unit), "priced": True}
    return tags | {tag: True for tag in ("net", "gross", "flat") if found.get(tag)}


def discount(found: Found) -> Tags:
    stated = found.get("money") or (Money(found.get("number")) if found.all("number") else None)
    tags: Tags = {"reduction": Discount(found.get("percent"), stated, on_total=False, product=None)}
    tags |= {tag: True for tag in ("net", "gross", "at") if found.get(tag)}
    # "10 off" may be ten percent.
    return tags | ({"unsure": True} if found.all("number") else {})


def fixed_cut(found: Found) -> Tags:
    """ "At half price" and "free of charge"."""
    return {
        "reduction": Discount(Decimal(found.get("cut")), None, on_total=False, product=None),
        "at": True,
        "cut": True,
    }


def scope(found: Found) -> Tags:
    stated = found.get("reduction") or Discount(found.get("percent"), None, on_total=False, product=None)
    product = found.get("product")
    kept = {
        tag: value for _, span in found for tag, value in span.tags.items() if tag in ("net", "gross", "kind", "cut")
    }
    return kept | {"reduction": Discount(stated.percent, stated.money, on_total=not product, product=product)}


def item(found: Found) -> Tags | None:
    stated = found.get("count") or Count(Decimal(1), None, is_article=not found.get("single", "one_of"))
    if found.all("number"):
        stated = Count(found.get("number"))
    units = {unit for unit in (stated.unit, *found.all("unit")) if unit}
    if len(units - {"piece"}) > 1:
        return None
    unit = min(units - {"piece"} or units, default=None)
    mention = found.get("product", "maybe_product", "hint")
    is_trailing = found[0][0] == "product" and bool(found.all("number")) and not found.get("times")
    tags: Tags = {"item": (mention, Count(stated.quantity, unit, stated.is_article and not unit, is_trailing))}
    if found.get("unknown"):  # Perhaps a unit that the language does not list.
        tags["unsure"] = True
    return tags | {tag: True for _, span in found for tag in ("share", "plus") if tag in span}


def hinted_item(found: Found) -> Tags:
    return {"item": (found.get("hint"), found.span("hint")["count"]), "passing": True}


def numbered(found: Found) -> Tags:
    tag, span = found[-1]
    return {tag.removeprefix("numbered_"): span[tag]}
