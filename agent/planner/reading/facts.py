"""Picks the facts that drafting lacks out of an answer: ids, addresses, dates and prices."""

import re
from collections.abc import Iterator
from decimal import Decimal

from pydantic import TypeAdapter, ValidationError

from agent.planner.reading.dates import Point
from agent.planner.reading.message import Message
from agent.planner.reading.spans import Span, clauses, having
from clerkwell.billing.fields import Country
from clerkwell.billing.names import fold
from clerkwell.billing.vat_ids import find_vat_ids
from clerkwell.tasks.questions import Json
from clerkwell.tasks.request import Request

_ADDRESS = ("street", "postal_code", "city", "region", "country")
_POSTAL_CODE = re.compile(
    r"\b(?:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[\dW] ?[A-Z][A-Z\d]{3}|[A-Z]\d[A-Z] ?\d[A-Z]\d"
    r"|\d{4} ?[A-Z]{2}|\d{2}-\d{3}|\d{3} \d\d|\d{4,6}(?:-\d{3,4})?)\b"
)
_SHAPES = {
    "email": re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"),
    "electronic_address": re.compile(r"\b\d{4}:[\w-]{1,80}"),
}
_CODE = re.compile(r"(?:\b[A-Z]{1,4} )?\b[\w/.-]{0,40}\d(?:[\w/.-]| (?=\d)){0,40}(?<![./-])")
_HEDGES = ("not", "condition", "vague", "or", "instead_of", "outdated")
_COUNTRY = TypeAdapter[str](Country)


def read_facts(answer: Message, fields: list[str], request: Request) -> Json:
    """A fact counts only if it is given once, in a clause that neither denies nor doubts it."""
    text = _without_hedges(answer)
    found: dict[str, list[str]] = {}
    for name, value in _labelled(answer, text):
        found.setdefault(name, []).append(value)
    ids = find_vat_ids(text)
    if ids or "vat_id" in fields:
        found["vat_id"] = ids or found.get("vat_id", []) or (_CODE.findall(text) if fields == ["vat_id"] else [])
    for name, shape in _SHAPES.items():
        found[name] = shape.findall(text)
    for value in (*ids, *found["email"], *found["electronic_address"]):
        text = text.replace(value, " " * len(value))
    spans = [span for span in answer.spans if text[span.start : span.end].strip() or span.has("newline")]
    if codes := [name for name in ("company_id", "buyer_reference") if name in fields and name not in found]:
        stated = [span["buyer_reference"] for span in having(spans, "buyer_reference")]
        if stated or len(set(fields) - {"vat_id", *_SHAPES}) == 1:
            found[codes[-1]] = stated or _CODE.findall(text)
    if set(fields) & set(_ADDRESS):
        labelled = {name: found[name] for name in _ADDRESS if name in found}
        found |= labelled or {name: [value] for name, value in _address(answer, text, fields).items()}
    found |= _dates(answer, spans, fields) | _figures(answer, spans, fields, request)
    distinct = {name: {fold(value).replace(" ", ""): value for value in found.get(name, [])} for name in fields}
    return {name: next(iter(values.values())) for name, values in distinct.items() if len(values) == 1}


def _without_hedges(answer: Message) -> str:
    """The text with those clauses blanked. A condition or a doubt casts itself over all of it."""
    text = answer.text
    if having(answer.spans, "condition", "vague"):
        return " " * len(text)
    for clause in clauses(answer.spans):
        hedges = [
            span for span in having(clause, *_HEDGES) if not answer.quote([span]).isupper() or span.end - span.start > 2
        ]
        if hedges:
            start, end = clause[0].end if clause[0].has("comma", "stop", "newline") else clause[0].start, clause[-1].end
            text = text[:start] + " " * (end - start) + text[end:]
    return text


def _labelled(answer: Message, text: str) -> Iterator[tuple[str, str]]:
    """ "City: Dublin", and "the postcode is D02 X285"."""
    spans = answer.spans
    for at, span in enumerate(spans):
        if "fact" in span and having(spans[at + 1 : at + 2], "colon", "is"):
            ahead = spans[at + 2 : at + 30]
            end = next((each.start for each in ahead if each.has("comma", "newline", "and")), len(text))
            if value := text[spans[at + 1].end : end].strip(" ."):
                yield span["fact"], value


def _address(answer: Message, text: str, fields: list[str]) -> dict[str, str]:
    """An address in the order of an envelope: street, postal code and city, region, country."""
    spans = [span for span in answer.spans if text[span.start : span.end].strip()]
    opening = next(
        (
            span
            for span in spans
            if not span.has(
                "filler",
                "greeting",
                "comma",
                "colon",
                "stop",
                "yes",
                "account",
                "address",
                "is",
                "customer",
                "narration",
            )
        ),
        None,
    )
    parts = [part.strip(" .") for part in re.split(r"[,;\n]", text[opening.start :] if opening else "")]
    chat = {
        answer.quote(clause).strip(" .,;")
        for clause in clauses(spans)
        if all(
            span.has("filler", "fact", "comma", "stop", "closing", "is", "colon", "and", "please") for span in clause
        )
    }
    parts = [part for part in parts if part and part not in chat]
    wanted = [name for name in _ADDRESS if name in fields]
    address = {}
    if (
        parts
        and (len(parts) > 1 or "country" in wanted)
        and not (
            wanted == ["region"]
            or re.fullmatch("[A-Z]{2}", parts[-1])
            and "region" in wanted
            and "country" not in wanted
        )
    ):
        try:
            address["country"] = _COUNTRY.validate_python(parts[-1])
            parts.pop()
        except ValidationError:
            pass
    if len(parts) == 1 and len(rest := [name for name in wanted if name not in address]) == 1 and rest != ["country"]:
        is_sentence = len(parts[0].split()) > 5 or having(spans, "wish", "asking", "later")
        return address | ({} if is_sentence else {rest[0]: parts[0]})
    for at in reversed(range(len(parts))):
        code = next(reversed(list(_POSTAL_CODE.finditer(parts[at]))), None)
        if code and (at or "street" not in wanted or code.start()):
            before, after = parts[at][: code.start()].strip(" -"), parts[at][code.end() :].strip()
            earlier = parts[:at] + [before] * bool(before)
            if len(earlier) > 1 and re.fullmatch("[A-Z]{2,3}", earlier[-1]):
                address["region"] = earlier.pop()
            city = after or (earlier.pop() if len(earlier) > ("street" in wanted) else "".join(parts[at + 1 : at + 2]))
            found = {"postal_code": code[0], "city": city, "street": ", ".join(earlier)}
            return address | {name: value for name, value in found.items() if value}
    if len(parts) == 2 and re.search(r"\d", parts[0]):
        address |= {"street": parts[0], "city": parts[1]}
    return address


def _dates(answer: Message, spans: list[Span], fields: list[str]) -> dict[str, list[str]]:
    today = answer.situation.today
    wanted = [name for name in ("issue_date", "due_date") if name in fields]
    found = {name: [span[name].isoformat() for span in having(spans, name)] for name in wanted}
    if len(wanted) == 1:
        days = [span["day"].start for span in having(spans, "day")] + [today] * bool(having(spans, "today"))
        if wanted == ["due_date"]:
            days = [
                day if str(day.year) in answer.text else Point(day.day, day.month).coming(today).end for day in days
            ]
            counts = [span["payment_days"] for span in having(spans, "payment_days")]
            days += [today.fromordinal(today.toordinal() + count) for count in counts]
        found[wanted[0]] += [day.isoformat() for day in days]
    return found


def _figures(answer: Message, spans: list[Span], fields: list[str], request: Request) -> dict[str, list[str]]:
    """Prices and an exchange rate. Among several, a price is that of the product in its clause, or goes by order."""
    wanted = [name for name in fields if name.startswith("unit_price_") or name == "exchange_rate"]
    figures = [
        (span, amount) for span in spans if (amount := _amount(span, is_rate="exchange_rate" in wanted)) is not None
    ]
    if (
        not wanted
        or having(spans, "gross", "minus", "percent", "reduction")
        or (having(spans, "unsure") and "exchange_rate" not in wanted)
    ):
        return {}
    if wanted == ["exchange_rate"]:
        figures = [each for each in figures if each[1] != 1] or figures
    elif any(span["money"].basis == "total" for span in having(spans, "money")) and any(
        line.quantity != 1 for line in request.lines
    ):
        return {}
    if len(wanted) == 1:
        return {wanted[0]: [f"{amount:f}" for _, amount in figures]}
    found: dict[str, list[str]] = {}
    for at, (span, amount) in enumerate(figures):
        start = figures[at - 1][0].end if at else 0
        words = [each for each in spans if start <= each.start <= span.start]
        if len(names := [name for name in wanted if _is_named(answer, words, name, request)]) == 1:
            found.setdefault(names[0], []).append(f"{amount:f}")
    if not found and len(figures) == len(wanted) and not having(spans, "unknown", "product", "noun", "trade"):
        return {name: [f"{amount:f}"] for name, (_, amount) in zip(wanted, figures, strict=True)}
    return (
        found if sum(map(len, found.values())) == len(figures) and not having(spans[-2:], "product", "unknown") else {}
    )


def _amount(span: Span, *, is_rate: bool) -> Decimal | None:
    if "item" in span:  # "Travel 312.40" reads as a quantity where nobody has asked for a price.
        count = span["item"][1]
        return None if count.unit or count.is_article else Decimal(count.quantity)
    amount: Decimal | None = span["money"].amount if "money" in span else span.tags.get("number")
    return amount


def _is_named(answer: Message, spans: list[Span], field: str, request: Request) -> bool:
    key = field.removeprefix("unit_price_")
    line = request.lines[int(key) - 1] if key.isdigit() and 0 < int(key) <= len(request.lines) else None
    mentions = [span["product"] if "product" in span else span["item"][0] for span in having(spans, "product", "item")]
    skus = {each.id for mention in mentions for each in mention.candidates}
    said = set(fold(answer.quote(spans)).split())
    described = {word for word in fold((line.description or "") if line else key).split() if len(word) > 3}
    return bool(skus & {key, line and line.sku} or said & described)
