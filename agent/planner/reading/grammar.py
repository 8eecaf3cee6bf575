"""The rules that turn tagged words into typed values, in the order in which they apply."""

from collections.abc import Callable
from datetime import date
from functools import partial

from agent.planner.reading import amounts
from agent.planner.reading.dates import Calendar
from agent.planner.reading.language import Language
from agent.planner.reading.mentions import Fit, Mention
from agent.planner.reading.patterns import Found, rewrite, signs
from agent.planner.reading.revisions import apply_corrections
from agent.planner.reading.spans import Span, Tags
from clerkwell.billing.names import fold

Builder = Callable[[Found], Tags | None]


def parse(spans: list[Span], language: Language, today: date) -> list[Span]:
    """A rule is a list of patterns in the language files, and the function of the same name that builds its value."""
    days = Calendar(today, language.day_first)
    values: list[Builder] = [amounts.plain_number, amounts.thousands, amounts.ordinal, amounts.multiple]
    values += [amounts.numbered, titled, days.figures, days.year, days.date, bullet, days.month, days.quarter]
    values += [days.relative, days.edge, days.part, days.range, days.since, days.weeks, days.whole_year]
    values += [amounts.fraction, amounts.percent, amounts.money]
    roles: list[Builder] = [headcount, how_often, aside, earlier_draft, no_draft, estimate, note, not_all]
    roles += [no_discount, pending, written_in, days.due, days.dated, days.terms, days.period, several, another]
    roles += [amounts.share, amounts.discount, amounts.fixed_cut, amounts.scope]
    roles += [amounts.price, amounts.measure, amounts.item, amounts.hinted_item, warning]
    return _apply(roles, apply_corrections(_apply(values, spans, language)), language)


def titled(found: Found) -> Tags | None:
    """ "Herr Mai" is a customer, and no month."""
    mention, surname = found.get("maybe_account"), found.span("maybe_account").key
    people = tuple(each for each in mention.candidates if fold(each.name).split()[-1:] == [surname])
    return {"account": Mention(people, Fit.PART)} if people else None


def bullet(found: Found) -> Tags:
    return {"newline": True, "bullet": True}


def aside(found: Found) -> Tags:
    """A number or negation that is plainly about something else: "a 45 minute call"."""
    return {"filler": True, "narration": True} | ({"newline": True} if found.get("newline") else {})


def earlier_draft(found: Found) -> Tags:
    """ "As in the draft" asks for none."""
    return {"earlier_draft": True} | ({"yes": True} if found.get("yes") else {})


def no_draft(found: Found) -> Tags:
    return {"filler": True}


def headcount(found: Found) -> Tags:
    """A number of what nobody sells: "40 employees"."""
    return {"headcount": True}


def how_often(found: Found) -> Tags:
    return {"touchy": True}


def warning(found: Found) -> Tags:
    """Words that are harmless elsewhere, but not in this pattern."""
    return {"risk": True}


def estimate(found: Found) -> Tags:
    return {"vague": True}


def note(found: Found) -> Tags:
    return {"note": found.get("quoted")}


def several(found: Found) -> Tags | None:
    kinds = [span["kind"] for _, span in found if "kind" in span]
    return {"kind": kinds[0], "plural": True, "how_many": found.get("number")} if kinds else None


def another(found: Found) -> Tags:
    """ "Two invoices: one for July, one for …"."""
    return {"another": True, "for": True}


def not_all(found: Found) -> Tags | None:
    """ "Do not credit all of it" asks for a credit."""
    return {"kind": "credit_note", "partial": True} if found.get("kind") == "credit_note" else None


def no_discount(found: Found) -> Tags:
    return {"no_discount": True}


def pending(found: Found) -> Tags | None:
    """ "Has not been billed yet" may ask for an invoice, unlike "is not yet to be billed"."""
    return None if any(span.has("be", "wish") for _, span in found) else {"pending": found.get("billed")}


def written_in(found: Found) -> Tags:
    return {"written_in": found.get("language", "language_code")}


def _apply(builders: list[Builder], spans: list[Span], language: Language) -> list[Span]:
    present = signs(spans)
    for build in builders:
        possible = [
            pattern
            for pattern in language.patterns.get(build.__name__, ())
            if not any(map(present.isdisjoint, pattern.needs))
        ]
        if possible:
            spans = rewrite(spans, possible, partial(_built, build))
            present.update(tag for span in spans for tag in span.tags)
    return spans


def _built(build: Builder, found: Found) -> Tags | None:
    try:
        tags = build(found)
    except ValueError:  # No such day. The words stay as they are, and so are asked about.
        return None
    return tags | {"unsure": True} if tags and any("unsure" in span for _, span in found) else tags
