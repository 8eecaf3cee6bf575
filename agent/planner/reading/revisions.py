"""What a writer takes back: "August. Sorry, September", and "in English rather than French"."""

from collections import defaultdict
from dataclasses import replace

from agent.planner.reading.spans import Span, having

_VALUES = ("percent", "money", "point", "period", "number", "language", "buyer_reference")
_CORRECTED = (*_VALUES, "account", "product", "document", "kind")
_CONTRASTED = ("kind", "written_in", "period", "account", "money", "reduction", "percent", "payment_days", "due_date")
_BETWEEN = ("filler", "comma", "stop", "pause", "newline", "colon", "correction", "no", "noun")
_BEFORE_CONTRAST = ("comma", "pause", "but", "and", "open", "stop", "newline", "kind", "period", "written_in")
_REACH = 12


def apply_corrections(spans: list[Span]) -> list[Span]:
    """Put each value that follows a correction in the place of the one that it corrects."""
    result: list[Span] = []
    earlier: dict[str, list[int]] = defaultdict(list)
    at = 0
    while at < len(spans):
        if spans[at].has("correction", "no") and (length := _correct(result, earlier, spans[at : at + _REACH])):
            at += length
            continue
        if sort := _sort(spans[at]):
            earlier[sort].append(len(result))
        result.append(spans[at])
        at += 1
    return result


def _sort(span: Span) -> str | None:
    sort = next((tag for tag in _CORRECTED if tag in span), None)
    return "period" if sort == "point" else sort


def _first_word(spans: list[Span], start: int) -> int:
    return next((at for at, span in enumerate(spans[start:], start) if _sort(span) or not span.has(*_BETWEEN)), 0)


def _correct(before: list[Span], earlier: dict[str, list[int]], ahead: list[Span]) -> int:
    """How many spans ahead the correction takes up, or 0 if it is none."""
    start = _first_word(ahead, 0)
    if having(ahead[start : start + 1], "not") and start + 1 < len(ahead):
        denied = ahead[start + 1]  # "Oops, not August, September."
        if any(before[place].tags == denied.tags for place in earlier.get(_sort(denied) or "", [])[-1:]):
            start = _first_word(ahead, start + 2)
    end = next((at for at in range(start, len(ahead)) if ahead[at].has("comma", "stop", "newline")), len(ahead))
    lead, rest = ahead[:start], ahead[start:end]
    # "No gateways" is a negation, and "Sorry, Globex too" an addition.
    is_marked = having(lead, "correction") or (len(lead) > 1 and "comma" in lead[1])
    if not is_marked or having(ahead[:end], "also", "plus") or having(lead, "at"):
        return 0

    changes: dict[int, Span] = {}
    length = 0
    for offset, span in enumerate(rest):
        places = earlier.get(sort, []) if (sort := _sort(span)) else []
        if not places and not (length and span.has("unit", "of", "times")):
            break
        if places:
            is_near = all(each.has("product", "unit", "of", *_BETWEEN) for each in before[places[-1] + 1 :][:_REACH])
            if (len(places) > 1 and not is_near) or places[-1] in changes:
                return 0
            is_plain = having(lead, "make_that") or (is_near and not having(lead, "narration"))
            changes[places[-1]] = (
                span if sort != "number" or is_plain else replace(span, tags=span.tags | {"unsure": 1})
            )
        elif "unit" in span and not any(each.tags.get("unit") == span["unit"] for each in before[-_REACH:]):
            return 0
        length = offset + 1
    if all(before[place].tags == span.tags for place, span in changes.items()):
        return 0
    for place, span in changes.items():
        before[place] = span
    while before[-1].has("comma", "stop", "pause") and not _sort(before[-1]):
        before.pop()
    return start + length


def drop_contrasts(spans: list[Span]) -> list[Span]:
    """Drop "not X" and "instead of X" where the text gives another value of that sort, which X is no part of."""
    denied = {}
    for at, marker in enumerate(spans):
        if "instead_of" in marker or ("not" in marker and spans[at - 1].has(*_BEFORE_CONTRAST)):
            ahead = enumerate(spans[at + 1 : at + 5], at + 1)
            end = next((index for index, span in ahead if not span.has("filler", "one", "adjective")), None)
            if end is not None and spans[end].has(*_CONTRASTED, "language", "list_price", "number"):
                denied[at] = end
    if not denied:
        return spans
    affirmed = [span for at, span in enumerate(spans) if at not in denied.values() and span.has(*_CONTRASTED, "item")][
        :50
    ]
    dropped = {
        index
        for at, end in denied.items()
        if _has_rival(spans[at], spans[end], spans[end + 1 : end + 2], affirmed)
        for index in range(at, end + 1)
    }
    return [span for at, span in enumerate(spans) if at not in dropped]


def _has_rival(marker: Span, denied: Span, after: list[Span], affirmed: list[Span]) -> bool:
    # "Not Acme's usual price" and "do not invoice September" deny more than the one word.
    is_whole = all(span.has("stop", "comma", "newline", "close", "pause", "please") for span in after)
    if "number" in denied:
        return "instead_of" in marker and bool(having(affirmed, "money", "item")) and is_whole
    if "list_price" in denied:
        return bool(having(affirmed, "money"))
    sort = next((tag for tag in _CONTRASTED if tag in denied), "written_in")
    value = denied[sort] if sort in denied else denied["language"]
    rivals = [span[sort] for span in having(affirmed, sort)]
    if sort == "account":
        return bool(rivals) and all(each.ids.isdisjoint(value.ids) for each in rivals)
    if sort == "period":
        return bool(rivals) and all(each.end < value.start or value.end < each.start for each in rivals)
    if sort in ("account", "kind") and not is_whole and (sort == "account" or "not" in marker):
        return False
    return bool(rivals) and value not in rivals
