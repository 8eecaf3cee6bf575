"""Reads a message, and decides whether to act on it, ask about it or refuse it."""

from collections.abc import Sequence

from pydantic import ValidationError

from agent.planner.reading.changes import read_changes
from agent.planner.reading.describing import describe
from agent.planner.reading.jobs import CONTENT, TERMS, Job, find_jobs
from agent.planner.reading.kinds import settle_kinds
from agent.planner.reading.leftovers import leftovers
from agent.planner.reading.message import Message, scan
from agent.planner.reading.orders import Order
from agent.planner.reading.spans import having, use
from agent.planner.situation import Situation
from clerkwell.billing.document import Decision
from clerkwell.billing.fields import Kind, Model
from clerkwell.billing.names import fold
from clerkwell.errors import Refusal, explain
from clerkwell.tasks import questions
from clerkwell.tasks.questions import Json, Pause, Question
from clerkwell.tasks.request import Request

_MOST_REMARKS = 8


class Understood(Model):
    requests: list[Request]
    preview: bool = False  # A draft was asked for in words.
    decisions: list[Decision] = []


def read(text: str, typed: Sequence[Request], situation: Situation) -> Understood:
    """Raises Pause with a question, or Refusal. Typed requests rule: words beside them may only agree or be chat."""
    if typed and not text.strip():
        return Understood(requests=list(typed))
    message = scan(text, situation)
    return _read_beside(message, typed) if typed else read_message(message, preview=False)


def asks_for_draft(text: str, situation: Situation) -> bool:
    """False for words that only speak of one, such as "as in the draft"."""
    return bool(text.strip()) and scan(text, situation).wants_draft


def read_message(message: Message, *, preview: bool) -> Understood:
    settle_kinds(message)
    preview |= message.wants_draft
    if _is_follow_up(message):
        return _read_follow_up(message, preview)
    jobs = find_jobs(message)
    if not any(job.kind for job in jobs):
        kind = _likely_kind(message)
        for job in jobs:
            job.kind = kind
    drafts = [(job.kind, Order(message, job, job.kind).read()) for job in jobs if job.kind]
    if (
        message.gaps
        and having(message.spans, "never_mind", "nothing_else")
        and not having(message.spans, "wish", *CONTENT)
    ):
        raise Refusal(message.language.say("nothing_asked"), code="nothing_to_do")
    for span in having(message.spans, "how_many"):
        made = [kind for kind, _ in drafts]
        if span["how_many"] != made.count(span.tags.get("kind", "invoice")) and (
            "kind" in span or "credit_note" in made
        ):
            message.doubt("two_values", span)
    if preview and len(jobs) > 1 and not all(job.tags & {"draft"} for job in jobs) and message.wants_draft:
        message.doubt("all_drafts")
    requests = (
        [] if message.gaps or message.problems else _validated(message, [{"kind": k} | each for k, each in drafts])
    )
    return judge(message, requests, [quote for job in jobs for quote in leftovers(message, job.spans)], preview)


def _likely_kind(message: Message) -> Kind:
    """With no document asked for, an account and something to bill are worth a question. All else is no job for us."""
    spans = message.spans
    numbered = {span["document"][0] for span in having(spans, "document")}
    is_billable = having(spans, "account", "every") and any(
        "passing" not in span for span in having(spans, "period", "item", "money")
    )
    kind: Kind = "reminder" if having(spans, "unpaid") else "credit_note" if having(spans, "excess") else "invoice"
    if having(spans, "price_word") and having(spans, "item") and not having(spans, "money"):
        kind = "quote"
    if having(spans, "replace") and numbered:
        return "invoice"
    is_implied = numbered == {"quote"} or (kind != "invoice" and having(spans, "account", "document"))
    if having(spans, "elsewhere", "asking", "never_mind", *(() if having(spans, "wish") else ("told",))) or not (
        is_billable or is_implied or having(spans, "draft")
    ):
        raise Refusal(message.language.say("no_job"), code="out_of_scope")
    message.doubt("no_kind")
    return kind


def _is_follow_up(message: Message) -> bool:
    spans, earlier = message.spans, message.situation.precedents
    kinds = {span["kind"] for span in having(spans, "kind")}
    is_elliptic = not kinds and having(spans[:3], "and", "also") and having(spans, "account", *CONTENT, *TERMS)
    return len(earlier) == 1 and len(kinds) < 2 and bool(having(spans, "same") or is_elliptic)


def _read_follow_up(message: Message, preview: bool) -> Understood:
    """The request before, for another account, period or kind. What belonged to that one document stays behind."""
    message.build_on(message.situation.precedents)
    earlier = message.situation.precedents[0].request.stated()
    kept = {
        name: value for name, value in earlier.items() if name not in ("external_id", "issue_date", "buyer_reference")
    }
    jobs = find_jobs(message)
    requests = []
    for job in jobs:
        for request in _validated(message, [kept | {"kind": job.kind or kept["kind"]}]):
            changes = read_changes(message, job.spans, request)
            if not changes and not job.kind:
                message.doubt("repeated")
            if "account" in changes and kept.keys() & {"corrects", "replaces", "from_quote", "invoices", "delivery"}:
                message.problem("not_repeatable")
            requests += amended(message, request, changes)
    return judge(message, requests, [quote for job in jobs for quote in leftovers(message, job.spans)], preview)


def _read_beside(message: Message, typed: Sequence[Request]) -> Understood:
    spans = message.spans
    use(having(spans, "told", "billed"))
    job = Job()
    job.add(spans)
    differing = []
    for part in [job] if len(typed) == 1 else find_jobs(message):
        agreeing = None
        for request in typed:
            trial = part.copy()
            stated = amended(message, request, read_changes(message, trial.spans, request))
            if stated == [request] and not (quotes := leftovers(message, trial.spans)):
                agreeing = request
                break
            quotes = leftovers(message, trial.spans) if stated == [request] else [message.quote(part.spans)]
        differing += [] if agreeing else quotes
    if message.gaps or message.problems:
        differing.append(message.quote(spans))
    message.doubts, message.gaps, message.choices, message.problems = [], [], [], []
    return judge(message, list(typed), differing, message.wants_draft)


def amended(message: Message, request: Request, changes: Json) -> list[Request]:
    try:
        return [request.amended(changes)]
    except ValidationError as error:
        message.problem("invalid", why=explain(error))
        return []


def _validated(message: Message, drafts: list[Json]) -> list[Request]:
    try:
        return [Request.model_validate(fields) for fields in drafts]
    except ValidationError as error:
        message.problem("invalid", why=explain(error))
        return []


def judge(message: Message, requests: list[Request], unused: list[str], preview: bool) -> Understood:
    """Act only on a reading that leaves nothing open and nothing over."""
    if message.is_in_question or unused:
        raise Pause(_question(message, requests, list(dict.fromkeys(unused))[:_MOST_REMARKS], preview))
    return understood(message, requests, preview, "read_as")


def understood(message: Message, requests: list[Request], preview: bool, sentence: str) -> Understood:
    remarks = [message.language.say(sentence, request=describe(message, each)) for each in requests] + message.notes
    decisions = [Decision(topic="reading", text=each) for each in dict.fromkeys(remarks)]
    return Understood(requests=requests, preview=preview, decisions=decisions)


def _question(message: Message, requests: list[Request], unused: list[str], preview: bool) -> Question:
    say = message.language.say
    memo: Json = {"said": message.text, "language": message.language.code, "chosen": message.chosen, "preview": preview}
    remarks = [say("unused", words=words) for words in unused]
    if message.problems:
        return questions.unclear(
            _told([*message.problems, *(gap.why for gap in message.gaps), *remarks], say("reword")), **memo
        )
    if message.choices:
        choice = message.choices[0]
        return questions.ambiguous(say("which", words=choice.words), choice.options, words=fold(choice.words), **memo)
    if message.gaps:
        gaps = list({gap.field: gap for gap in message.gaps}.values())
        fields = {gap.field: gap.why for gap in gaps}
        return questions.missing(
            _told([*fields.values(), *remarks]), fields, gaps=[gap.model_dump() for gap in gaps], **memo
        )
    proposal = "".join(f"\n- {describe(message, each)}" for each in requests)
    text = _told(
        [*message.doubts, *remarks], say("propose_draft" if preview else "propose") + proposal, say("yes_or_no")
    )
    return questions.confirm(text, requests, " … ".join(unused), **memo)


def _told(remarks: list[str], *closing: str) -> str:
    return "\n".join([" ".join(list(dict.fromkeys(remarks))[:_MOST_REMARKS]), *closing])
