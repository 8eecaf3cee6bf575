"""A typed request in a line of the sender's language, so that they can check how they were understood."""

from collections.abc import Iterator
from datetime import date

from babel.dates import format_date

from agent.planner.reading.message import Message
from clerkwell.billing.periods import Period
from clerkwell.tasks.request import Request, RequestLine

_MOST_LINES = 20


def describe(message: Message, request: Request) -> str:
    say = message.language.say
    if request.is_bill_run:
        whom = say("every_account")
    else:
        whom = request.buyer.name if request.buyer else message.name_of("account", request.account or "")
    heading = say("heading", kind=say(request.kind), name=whom) if whom else say(request.kind)
    details = "; ".join(_details(message, request))
    return say("detailed", heading=heading, details=details) if details else heading


def _details(message: Message, request: Request) -> Iterator[str]:
    say = message.language.say
    for name in request.stated():
        value = getattr(request, name)
        if name == "lines":
            yield from (_line(message, line) for line in value[:_MOST_LINES])
            if len(value) > _MOST_LINES:
                yield "…"
        elif f"field_{name}" in message.language.sentences:
            yield say(f"field_{name}", value=_value(message, value))


def _value(message: Message, value: object) -> str:
    code = message.language.code
    if isinstance(value, Period):
        if value == Period.month(value.start.year, value.start.month):
            return format_date(value.start, "LLLL y", code)
        return " – ".join(dict.fromkeys(_value(message, day) for day in (value.start, value.end)))
    if isinstance(value, list):
        return ", ".join(message.name_of("product", each) for each in value)
    return format_date(value, "long", code) if isinstance(value, date) else str(value)


def _line(message: Message, line: RequestLine) -> str:
    words = [f"{line.quantity:f} × {line.description or message.name_of('product', line.sku or '')}"]
    if line.unit_price is not None:
        words.append(message.language.say("line_price", value=f"{line.unit_price:f}"))
    if line.discount_percent:
        words.append(message.language.say("field_discount_percent", value=line.discount_percent))
    if line.service:
        words.append(f"({_value(message, line.service)})")
    return " ".join(words)
