"""A postal address in an answer, written as on an envelope: street, postal code and city, region, country."""

import re
from contextlib import suppress
from itertools import takewhile

from pydantic import TypeAdapter, ValidationError

from agent.planner.reading.message import Message
from agent.planner.reading.spans import Span, clauses, having, tag_set
from clerkwell.billing.fields import Country

FIELDS = ("street", "postal_code", "city", "region", "country")

# British, Irish, Canadian, Dutch, Polish, and those with a space; then plain digits.
_POSTAL_CODE = re.compile(
    r"\b(?:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[\dW] ?[A-Z][A-Z\d]{3}|[A-Z]\d[A-Z] ?\d[A-Z]\d"
    r"|\d{4} ?[A-Z]{2}|\d{2}-\d{3}|\d{3} \d\d|\d{4,6}(?:-\d{3,4})?)\b"
)
_REGION = re.compile("[A-Z]{2,3}")
_COUNTRY = TypeAdapter[str](Country)
_TALK = tag_set("filler greeting closing please yes narration account address fact is comma colon stop newline and")
_MOST_WORDS = 5


def read_address(answer: Message, text: str, spans: list[Span], wanted: list[str]) -> dict[str, str]:
    parts, address = _parts(answer, text, spans), {}
    # "DE" and "CA" are also regions.
    if parts and ("country" in wanted or (len(parts) > 1 and not _REGION.fullmatch(parts[-1]))):
        with suppress(ValidationError):
            address["country"] = _COUNTRY.validate_python(parts[-1])
            parts.pop()
    rest = [name for name in wanted if name != "country"]
    if len(parts) == len(rest) == 1:
        is_sentence = len(parts[0].split()) > _MOST_WORDS or having(spans, "wish", "asking", "later")
        return address | ({} if is_sentence else {rest[0]: parts[0]})
    return address | {name: value for name, value in _split(parts, "street" in wanted).items() if value}


def _parts(answer: Message, text: str, spans: list[Span]) -> list[str]:
    """The lines of the address, without the talk around them."""
    talk = list(takewhile(lambda span: span.has(*_TALK), spans))
    # In "is Am Markt 4", the capital shows where the street begins.
    while talk and "filler" in talk[-1] and answer.is_capital(talk[-1]) and not talk[-1].has("yes", "narration"):
        talk.pop()
    if len(talk) == len(spans):
        return []
    empty = [clause for clause in clauses(spans) if all(span.has(*_TALK) for span in clause)]
    chat = {answer.quote(clause).strip(" .,;!") for clause in empty}
    parts = (part.strip(" .!") for part in re.split(r"[,;\n]", text[spans[len(talk)].start :]))
    return [part for part in parts if part and (part not in chat or _REGION.fullmatch(part))]


def _split(parts: list[str], has_street: bool) -> dict[str, str]:
    """The postal code is the anchor: the city stands beside it, and the street before."""
    for at, part in reversed(list(enumerate(parts))):
        codes = list(_POSTAL_CODE.finditer(part))
        if not codes or (has_street and at == codes[-1].start() == 0):  # "1200 Main Street"
            continue
        before, after = part[: codes[-1].start()].strip(" -"), part[codes[-1].end() :].strip()
        earlier = parts[:at] + [before] * bool(before)
        region = earlier.pop() if len(earlier) > 1 and _REGION.fullmatch(earlier[-1]) else ""
        city = after or (earlier.pop() if len(earlier) > has_street else "".join(parts[at + 1 : at + 2]))
        return {"street": ", ".join(earlier), "postal_code": codes[-1][0], "city": city, "region": region}
    return {"street": parts[0], "city": parts[1]} if len(parts) == 2 and re.search(r"\d", parts[0]) else {}
