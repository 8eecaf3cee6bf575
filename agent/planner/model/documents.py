"""Turns one document of a model's form into a typed request."""

from pydantic import ValidationError

from agent.planner.model.form import DocumentForm, Unusable
from agent.planner.model.naming import customer, selection
from agent.planner.model.selling import Sale
from agent.planner.model.tracing import Tracer
from agent.planner.reading.dates import Calendar, days_of
from agent.planner.reading.selection import read_period
from agent.planner.reading.spans import Span, having, tag_set, unused, use
from clerkwell.billing.fields import Kind
from clerkwell.tasks.questions import Json
from clerkwell.tasks.request import Request

# A word with any other tag says more than its kind, as "reissue" and "10 % off the invoice" do.
_MERELY_KIND = tag_set("kind billed letters plural wish filler noun charges customer together")


def trace_request(tracer: Tracer, form: DocumentForm) -> Request:
    """Raises Unusable unless the message bears out every field."""
    message = tracer.message
    fields: Json = {"kind": form.kind} | customer(tracer, form.customer)
    accounts = (each for each in message.known.found if (each.kind, each.id) == ("account", fields.get("account")))
    currency = next((each.currency for each in accounts), None) or message.situation.seller.currency
    fields |= Sale(tracer, currency).read(form.lines, form.discount, is_credit=form.kind == "credit_note")
    fields |= _charges(tracer, form) | _references(tracer, form) | _dates(tracer, form) | _wording(tracer, form)
    _check_kind(tracer, form)
    if form.kind == "credit_note" and not form.lines:
        message.doubt("whole_invoice")
    try:
        return Request.model_validate({name: value for name, value in fields.items() if value != ""})
    except ValidationError:
        raise Unusable("it makes no valid request") from None


def _check_kind(tracer: Tracer, form: DocumentForm) -> None:
    def kind_of(span: Span) -> object:
        return span.tags.get("kind") or span.tags.get("billed")

    spans = next(tracer.places(form.asked_with), [])
    named = {kind_of(span) for span in spans} - {None}
    if not spans or having(spans, "elsewhere") or (named and form.kind not in named):
        raise Unusable("the message does not bear out its kind")
    if not named and not tracer.gloss(spans):
        tracer.message.doubt("no_kind")
    # "Credit the invoice" names two kinds and asks for one.
    meant = {form.kind} | ({"quote"} if form.from_quote else {"invoice"} if form.corrects or form.invoices else set())
    use(span for span in tracer.message.spans if kind_of(span) in meant and span.tags.keys() <= _MERELY_KIND)


def _charges(tracer: Tracer, form: DocumentForm) -> Json:
    fields: Json = {
        "exclude": selection(tracer, "exclude", form.exclude, "without", "omit", "not", "leave"),
        "only": selection(tracer, "only", form.only, "only"),
    }
    if form.period:
        spans = tracer.find("period", form.period, "period", "day")
        # "Last quarter" may be said in passing, but here it is pointed at.
        for span in having(spans, "period"):
            span.tags.pop("passing", None)
        fields["period"] = read_period(tracer.message, spans) or tracer.take("period", form.period, "day")[0]["day"]
    return fields


def _references(tracer: Tracer, form: DocumentForm) -> Json:
    def number(field: str, quote: str, kind: Kind) -> str:
        span, around = tracer.take(field, quote, "document")
        if span["document"][0] != kind:
            raise Unusable(f"its {field} is no {kind}")
        if field == "replaces":
            tracer.cue(field, around, "replace")
        return str(span["document"][1])

    return {
        "corrects": form.corrects and number("corrects", form.corrects, "invoice"),
        "replaces": form.replaces and number("replaces", form.replaces, "invoice"),
        "from_quote": form.from_quote and number("from_quote", form.from_quote, "quote"),
        "invoices": [number("invoices", each, "invoice") for each in form.invoices],
    }


def _dates(tracer: Tracer, form: DocumentForm) -> Json:
    fields: Json = {}
    if form.issue_date:
        span, around = tracer.take("issue_date", form.issue_date, "issue_date", "day")
        if "day" in span:
            tracer.cue("issue_date", around, "dated")
        fields["issue_date"] = span.tags.get("issue_date") or span["day"].end
    if form.due:
        span, around = tracer.take("due", form.due, "due_date", "payment_days", "day", "count")
        terms: Json | None = span.tags
        if "day" in span:
            terms = Calendar(tracer.message.situation.today, day_first=True).due_on(span["written"])
        elif "count" in span:
            terms = days_of(span["count"].quantity, span["count"].unit or "")
        if not terms:
            raise Unusable("its due is neither a date nor a number of days")
        if span.has("day", "count"):
            tracer.cue("due", around, "due", "payment", "within")
        fields |= {name: terms[name] for name in ("due_date", "payment_days") if name in terms}
    return fields


def _wording(tracer: Tracer, form: DocumentForm) -> Json:
    fields: Json = {}
    if form.language:
        span, _ = tracer.take("language", form.language, "written_in", "language")
        fields["language"] = span.tags.get("written_in") or span["language"]
    if form.e_invoice:
        fields["e_invoice"] = tracer.take("e_invoice", form.e_invoice, "e_invoice")[0]["e_invoice"]
    if form.note:
        span, around = tracer.take("note", form.note, "note", "quoted")
        if "quoted" in span:
            tracer.cue("note", around, "note_word")
        fields["note"] = span.tags.get("note") or span["quoted"]
    if form.buyer_reference:
        fields["buyer_reference"] = _order_number(tracer, form.buyer_reference)
    return fields


def _order_number(tracer: Tracer, quote: str) -> str:
    """After a label that the grammar does not know, it is all that is written in one piece with the last figure."""
    spans = tracer.find("buyer_reference", quote, "buyer_reference", "digits")
    if known := use(unused(spans, "buyer_reference")[:1]):
        return str(known[0]["buyer_reference"])
    every = tracer.message.spans
    first = last = every.index(unused(spans, "digits")[-1])

    def is_glued(left: Span, right: Span) -> bool:
        are_parts = all(span.has("digits", "unknown", "pause") for span in (left, right))
        return are_parts and not any(map(str.isspace, tracer.message.text[left.end : right.start]))

    while is_glued(every[first - 1], every[first]):
        first -= 1
    while is_glued(every[last], every[last + 1]):
        last += 1
    code = use(every[first : last + 1])
    tracer.cue("buyer_reference", [span for span in spans if span not in code], "reference", "order")
    return tracer.message.quote(code)
