"""Picks the facts that drafting lacks out of an answer: ids, addresses, dates and prices."""

import re
from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from itertools import accumulate

from agent.planner.reading import addresses
from agent.planner.reading.kinds import pieces
from agent.planner.reading.message import Message
from agent.planner.reading.spans import EMAIL, Span, clauses, having, use
from clerkwell.billing.names import fold
from clerkwell.billing.vat_ids import find_vat_ids
from clerkwell.tasks.questions import Json
from clerkwell.tasks.request import Request
from tools_mcp.lookups.books import get_account

_SHAPES = {"email": re.compile(EMAIL), "electronic_address": re.compile(r"\b\d{4}:[\w-]{1,80}")}
_CODE = re.compile(r"(?:\b[A-Z]{1,4} )?\b(?=[\w/.-]{0,40}\d{3})(?:[\w/.-]|(?<=\d) (?=\d)){3,60}(?<![./-])")
_CODED = ("vat_id", "company_id", "buyer_reference")
_HEDGES = ("not", "or", "instead_of", "outdated", "puzzled")
_MOST_WORDS = 30

Facts = dict[str, list[str]]


def read_facts(answer: Message, fields: list[str], request: Request) -> Json:
    """A fact counts only if it is given once, in a clause that neither denies nor doubts it."""
    if having(answer.spans, "condition", "vague"):
        return {}
    text = _without_hedges(answer)
    shaped = {"vat_id": find_vat_ids(text)} | {name: shape.findall(text) for name, shape in _SHAPES.items()}
    found: Facts = {}
    for name, value in _labelled(answer, text):
        found.setdefault(name, []).append(value)
    found |= {name: values for name, values in shaped.items() if values}
    for value in (value for values in shaped.values() for value in values):
        text = text.replace(value, " " * len(value))
    spans = [span for span in answer.spans if text[span.start : span.end].strip()]

    if stated := having(spans, "buyer_reference"):
        found["buyer_reference"] = [span["buyer_reference"] for span in stated]
    if len(rest := [name for name in fields if name not in found]) == 1 and rest[0] in _CODED:
        found[rest[0]] = _CODE.findall(text)
    if (wanted := [name for name in addresses.FIELDS if name in fields]) and found.keys().isdisjoint(addresses.FIELDS):
        found |= {name: [value] for name, value in addresses.read_address(answer, text, spans, wanted).items()}
    found |= _dates(answer, spans, fields) | _figures(answer, spans, fields, request)
    distinct = {name: {re.sub(r"\s", "", value).upper(): value for value in found.get(name, [])} for name in fields}
    return {name: values.popitem()[1] for name, values in distinct.items() if len(values) == 1}


def use_facts(answer: Message, facts: Json, request: Request) -> None:
    """Account for the words that state these facts."""
    spans = answer.spans
    stated = [_compact(str(value)) for value in facts.values()]
    for clause in clauses(spans):
        denied = [code for code in _CODE.findall(answer.quote(clause)) if _compact(code) not in "".join(stated)]
        if denied and facts.keys() & set(_CODED) and use(having(clause, "not", "outdated", "instead_of")):
            _use_spelling(answer, clause, list(map(_compact, denied)))  # "Not IE8473625E, it is …"
    _use_spelling(answer, spans, stated)
    use(having(spans, "fact", "address", "reference"))
    # In "VAT: IE6388047V", the word before a value is its label.
    use(label for label, *after in zip(spans, spans[1:], spans[2:], strict=False) if _labels(label, after, facts))
    values = {"country": facts.get("country"), "buyer_reference": facts.get("buyer_reference"), "kind": request.kind}
    use(span for span in spans if any(tag in span and span[tag] == value for tag, value in values.items()))
    use(span for span in having(spans, "account") if request.account in span["account"].ids)
    if facts.keys() & {"issue_date", "due_date"}:
        use(having(spans, "day", "due", *facts, *(["payment_days"] if "due_date" in facts else [])))
    for name in filter(_is_figure, facts):
        amounts = {str(facts[name]), "1" if name == "exchange_rate" else ""}
        use(span for span in spans if (amount := _amount(span)) is not None and _is_among(amount, amounts))
        use(having(spans, "price_word", "each_price", "per", "currency"))
        use(span for span in having(spans, "product", "unknown", "trade") if _is_named(answer, [span], name, request))


def _labels(label: Span, after: list[Span], facts: Json) -> bool:
    value = after[1] if after[0].has("colon", "is") else after[0]
    return "vat_id" in facts and "risk" in label and value.used


def _use_spelling(answer: Message, spans: list[Span], values: list[str]) -> None:
    """Account for each run of spans that spells one of the values, however it is spaced."""
    words = [_compact(answer.text[span.start : span.end]) for span in spans]
    for start in (at for at, word in enumerate(words) if word):
        for end, spelt in enumerate(accumulate(words[start : start + _MOST_WORDS]), start + 1):
            if spelt in values:
                use(spans[start:end])


def _is_among(amount: Decimal, written: set[str]) -> bool:
    return any(re.fullmatch(r"\d+(\.\d+)?", each) and Decimal(each) == amount for each in written)


def _compact(words: str) -> str:
    return fold(words).replace(" ", "")


def _is_figure(field: str) -> bool:
    return field.startswith("unit_price_") or field == "exchange_rate"


def _without_hedges(answer: Message) -> str:
    """The text with those clauses blanked."""
    text = answer.text
    for clause in clauses(answer.spans):
        # "NO" and "OR" are a country and a state.
        if any(not re.fullmatch("[A-Z]{2}", answer.quote([span])) for span in having(clause, *_HEDGES)):
            start, end = clause[0].end if clause[0].has("comma", "newline") else clause[0].start, clause[-1].end
            text = text[:start] + " " * (end - start) + text[end:]
    return text


def _labelled(answer: Message, text: str) -> Iterator[tuple[str, str]]:
    """ "City: Dublin", and "the postcode is D02 X285"."""
    spans = answer.spans
    for at, span in enumerate(spans):
        if "fact" in span and having(spans[at + 1 : at + 2], "colon", "is"):
            ends = (each.start for each in spans[at + 2 : at + 30] if each.has("comma", "newline", "and", "closing"))
            if value := text[spans[at + 1].end : next(ends, len(text))].strip(" .!"):
                yield span["fact"], value


def _dates(answer: Message, spans: list[Span], fields: list[str]) -> Facts:
    """A date without a role is the one that was asked for."""
    today = answer.situation.today
    days = {name: [span[name] for span in having(spans, name)] for name in ("issue_date", "due_date")}
    if "due_date" not in fields:
        days["issue_date"] += [span["day"].end for span in having(spans, "day")] + [today] * len(having(spans, "today"))
    elif "issue_date" not in fields:
        days["due_date"] += [
            span["written"].coming(today).end for span in having(spans, "day") if span["written"].month
        ]
        days["due_date"] += [today + timedelta(days=span["payment_days"]) for span in having(spans, "payment_days")]
    return {name: [day.isoformat() for day in each] for name, each in days.items()}


def _figures(answer: Message, spans: list[Span], fields: list[str], request: Request) -> Facts:
    """Prices and an exchange rate. Among several prices, each is that of the product beside it, or they go by order."""
    wanted = [name for name in fields if _is_figure(name)]
    figures = [span for span in spans if _amount(span) is not None]
    if not wanted or having(spans, "gross", "minus", "percent", "reduction"):
        return {}
    if wanted == ["exchange_rate"]:
        return {"exchange_rate": [f"{_amount(span):f}" for span in figures if _amount(span) != 1 or len(figures) == 1]}
    if having(spans, "unsure") or not _are_unit_prices(answer, figures, request):
        return {}
    if len(wanted) == 1:
        return {wanted[0]: [f"{_amount(span):f}" for span in figures]}
    if len(figures) == len(wanted) and not having(spans, "unknown", "product", "item", "noun", "trade"):
        return {name: [f"{_amount(span):f}"] for name, span in zip(wanted, figures, strict=True)}
    found: Facts = {}
    for piece in pieces(answer.spans):
        if len(names := [name for name in wanted if _is_named(answer, piece, name, request)]) == 1:
            found.setdefault(names[0], []).extend(f"{_amount(span):f}" for span in piece if span in figures)
    return found


def _amount(span: Span) -> Decimal | None:
    if "item" in span:  # "Support 120" reads as a quantity where nobody has asked for a price.
        count = span["item"][1]
        return Decimal(count.quantity) if count.is_trailing else None
    amount: Decimal | None = span["money"].amount if "money" in span else span.tags.get("number")
    return amount


def _are_unit_prices(answer: Message, figures: list[Span], request: Request) -> bool:
    """Whether the amounts are for one unit, and in the document's currency."""
    stated = [span["money"] for span in having(figures, "money")]
    if any(each.basis == "total" for each in stated) and any(line.quantity != 1 for line in request.lines):
        return False
    if not (signs := [each.currency.split() for each in stated if each.currency]):
        return True
    seller = answer.situation.seller
    buyer = answer.situation.toolbox(get_account, seller.id, request.account) if request.account else request.buyer
    return all(((buyer and buyer.currency) or seller.currency) in codes for codes in signs)


def _is_named(answer: Message, spans: list[Span], field: str, request: Request) -> bool:
    key = field.removeprefix("unit_price_")
    line = request.lines[int(key) - 1] if key.isdecimal() and 0 < int(key) <= len(request.lines) else None
    mentions = [span["product"] if "product" in span else span["item"][0] for span in having(spans, "product", "item")]
    described = {word for word in fold((line.description or "") if line else key).split() if len(word) > 3}
    is_listed = any(each.ids & {key, line and line.sku} for each in mentions)
    return is_listed or not described.isdisjoint(fold(answer.quote(spans)).split())
