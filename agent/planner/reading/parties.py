"""Whom a document is for: an account on file, every account, or a customer who is new."""

from itertools import pairwise

from agent.planner.reading.jobs import Job
from agent.planner.reading.mentions import Fit, Mention
from agent.planner.reading.message import Message
from agent.planner.reading.spans import Span, having, unused, use
from clerkwell.billing.names import LEGAL_FORMS
from clerkwell.errors import Refusal
from tools_mcp.lookups.names import Candidate

_NAME_WORDS = ("unknown", "trade", "noun", "maybe_account", "country", "town")


def read_account(message: Message, job: Job) -> Candidate | None:
    """The account on file that the job's own words name."""
    named = having(job.spans, "account")
    tag = "account"
    if not named and "document" not in job.tags:
        # A name that is also an everyday word, or is misspelt, counts only where no other is given.
        tag = "maybe_account"
        named = sorted(unused(job.spans, tag), key=lambda span: (-span[tag].fit, span.start - span.end))[:1]
        if named and named[0][tag].fit < Fit.WHOLE and (_stranger(message, job.spans) or named) != named:
            return None
        if named and "unknown" not in named[0]:
            if job.neighbour or message.situation.caller.account or message.situation.precedents:
                return None
            message.doubt("near_name", named[0], name=named[0][tag].candidates[0].name)
    if not named:
        return None
    candidates = [each for each in named[0][tag].candidates if all(each in span[tag].candidates for span in named)]
    if not candidates:
        message.problem("two_accounts", *named)
        candidates = list(named[0][tag].candidates)
    elif any(
        before[tag].ids < after[tag].ids and having(_between(job.spans, before, after), "and", "other")
        for before, after in pairwise(named[:9])
    ):
        message.problem("two_accounts", *named)
    use(named)
    for span in unused(job.spans, "maybe_account"):  # "Stark, the robotics one"
        mention = span["maybe_account"]
        if (
            "trade" in span
            and mention.fit == Fit.VAGUE
            and (meant := [each for each in candidates if each.id in mention.ids])
        ):
            candidates, span.used = meant, True
    return message.resolve(Mention(_narrowed(candidates, job.spans), named[0][tag].fit), named[0])


def _between(spans: list[Span], before: Span, after: Span) -> list[Span]:
    return [span for span in spans if before.end <= span.start < after.start and span.clause == after.clause][-3:]


def _narrowed(candidates: list[Candidate], spans: list[Span]) -> tuple[Candidate, ...]:
    """By a town or country: "the Stark in Graz"."""
    for span in having(spans, "town", "country"):
        if "language" in span and len(candidates) == 1 and not _is_beside_name(spans, span):
            continue  # "They read only Italian."
        if there := [
            each
            for each in candidates
            if span.tags.get("town", "") == each.city or span.tags.get("country", "") == each.country
        ]:
            candidates = there
            span.used = True
    return tuple(candidates)


def _is_beside_name(spans: list[Span], span: Span) -> bool:
    return any(each.clause == span.clause for each in having(spans, "account"))


def read_stranger(message: Message, job: Job) -> str | None:
    """The name of a customer who is not on file."""
    if not (run := _stranger(message, job.spans)):
        return None
    if message.situation.caller.account:
        raise Refusal(message.language.say("own_account_only"), code="forbidden")
    name = message.quote(use(run))
    if any(span.key in message.known.crowded for span in run) and len(run) == 1:
        message.lack("account", "account", (run[0].start, run[-1].end))
    else:
        use(having(job.spans, "new_customer"))
        message.doubt("new_customer", *run)
    return name


def _stranger(message: Message, spans: list[Span]) -> list[Span]:
    """The first run of words that stands where a name would, or is written like one."""
    runs: list[tuple[int, list[Span]]] = []
    for at, span in enumerate(spans):
        is_word = not span.used and (span.has(*_NAME_WORDS) or span.key in LEGAL_FORMS) and "product" not in span
        follows = bool(runs) and runs[-1][0] + len(runs[-1][1]) == at
        is_link = (
            follows
            and (span.has("of") or "&" in message.quote([span]))
            and _is_capital(message, spans[at + 1 : at + 2])
        )
        if follows and (
            is_link or (is_word and (_is_capital(message, [span]) or not _is_capital(message, runs[-1][1])))
        ):
            runs[-1][1].append(span)
        elif is_word and ("noun" not in span or _is_capital(message, [span])):
            runs.append((at, [span]))

    def likeness(at: int, run: list[Span]) -> int:
        before = [span for span in spans[max(0, at - 3) : at] if not span.has("the", "colon")][-1:]
        after = spans[at + len(run) : at + len(run) + 1]
        if not having(run, "unknown") or having(before, "number", "count", "one", "greeting", "closing"):
            return 0
        is_placed = having(before, "kind", "for", "to", "customer", "new_customer") or having(
            after, "owns", "wish", "kind"
        )
        is_capital = _is_capital(message, run) and (len(run) > 1 or not message.language.compounds)
        return (
            2 * any(span.key in LEGAL_FORMS for span in run)
            + 2 * bool(is_placed)
            + is_capital
            + (is_capital and len(run) > 1)
        )

    best = max(runs, key=lambda each: likeness(*each), default=None)
    return best[1] if best and likeness(*best) > 1 else []


def _is_capital(message: Message, spans: list[Span]) -> bool:
    return bool(spans) and message.is_capital(spans[0])
