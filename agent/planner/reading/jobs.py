"""Shares out a text's spans among the documents that it asks for."""

from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise, takewhile

from agent.planner.reading.kinds import pieces
from agent.planner.reading.mentions import Mention
from agent.planner.reading.message import Message
from agent.planner.reading.spans import Span, having, unused, use
from clerkwell.billing.fields import Kind

MOST_DOCUMENTS = 50
CONTENT = ("period", "item", "money", "product", "day")
TERMS = ("reduction", "percent", "payment_days", "due_date", "issue_date", "buyer_reference", "written_in")
_LINKS = ("comma", "and", "newline", "filler", "pause", "also")


@dataclass(eq=False)
class Job:
    """The spans that are about one document."""

    spans: list[Span] = field(default_factory=list)
    kind: Kind | None = None
    accounts: list[Span] = field(default_factory=list)  # Several, when it is for each of a list.
    neighbour: Span | None = None  # The account of the job before, for one that names none.
    tags: set[str] = field(default_factory=set)
    periods: set[object] = field(default_factory=set)
    document: object = None

    def add(self, spans: list[Span]) -> None:
        self.spans += spans
        self.tags.update(tag for span in spans for tag in span.tags)
        self.periods.update(span["period"] for span in having(spans, "period"))
        self.kind = self.kind or next((span["kind"] for span in having(spans, "kind")), None)
        self.document = self.document or next((span["document"] for span in having(spans, "document")), None)
        self.accounts = self.accounts or having(spans, "listed") or having(spans, "account")[:1]

    def names(self, mention: Mention) -> bool:
        return any(mention.ids & span["account"].ids for span in self.accounts)

    def copy(self, *dropped: Span) -> "Job":
        job = Job(kind=self.kind, neighbour=self.neighbour)
        job.add([replace(span, tags=dict(span.tags)) for span in self.spans if span not in dropped])
        return job


def find_jobs(message: Message) -> list[Job]:
    _name_both(message)
    jobs = _segment(message)
    if sum(len(job.accounts) or 1 for job in jobs) > MOST_DOCUMENTS:
        message.problem("too_many", most=MOST_DOCUMENTS)
        return jobs[:1]
    _share_terms(message, jobs)
    if len(jobs) > 1:
        use(span for span in having(message.spans, "separate", "both", "other") if not span.has("kind", "account"))
    jobs = [each for job in jobs for each in _for_each_account(message, job)]
    return [each for job in _completed(jobs) for each in _for_each_period(job)]


def _name_both(message: Message) -> None:
    """ "Both Starks" is a list of the two accounts of that name."""
    spans = [span for span in message.spans if "filler" not in span]
    for at, (marker, span) in enumerate(pairwise(spans)):
        if "both" in marker and "account" in span and len(span["account"].ids) == 2:
            first, second = (replace(span["account"], candidates=(each,)) for each in span["account"].candidates)
            for named in takewhile(partial(_spells_out, span["account"]), spans[at + 2 : at + 10]):
                named.tags = {"filler": True}
            marker.tags |= {"account": first, "listed": True}
            span.tags = {"account": second, "listed": True}


def _spells_out(both: Mention, span: Span) -> bool:
    """ "Both Stark companies, Robotics and Foods"."""
    if mention := span.tags.get("account") or span.tags.get("maybe_account"):
        return bool(mention.ids < both.ids)
    return span.has("noun", "comma", "and", "open", "close") and not span.has("product", "kind")


def _segment(message: Message) -> list[Job]:
    jobs, loose = [Job()], list[Span]()
    for piece in _with_lists(message):
        is_another = having(piece, "another") and "plural" in jobs[-1].tags and not having(piece, "account")
        if is_another and jobs[-1].tags.intersection(CONTENT):
            jobs[-1].add(loose)
            jobs.append(Job(kind=jobs[-1].kind))
            loose = []
        elif not is_another and not having(piece, "kind", "account", "document"):
            loose += piece
            continue
        elif _opens(jobs[-1], piece):
            # What began this sentence goes with its document. What lies between two in one sentence may be either's.
            own = [span for span in loose if span.sentence == piece[-1].sentence]
            is_shared = jobs[-1].spans[-1].sentence == piece[-1].sentence
            if is_shared and having(own, *CONTENT) and _leads_with_content(piece):
                message.doubt("whose", *having(own, *CONTENT))
            elif is_shared:
                own = []
            jobs[-1].add(loose[: len(loose) - len(own)])
            jobs.append(Job())
            loose = own
        jobs[-1].add(loose + piece)
        loose = []
    jobs[-1].add(loose)
    return jobs


def _leads_with_content(piece: list[Span]) -> bool:
    return having(piece, "kind", "account", "document", *CONTENT)[0].has(*CONTENT)


def _with_lists(message: Message) -> list[list[Span]]:
    """The pieces, with "Acme, Globex and Initech" as one."""
    result: list[list[Span]] = []
    first: list[Span] = []  # The piece in which the current list began.
    for piece in pieces(message.spans):
        words = [span for span in piece if "account" in span or not span.has(*_LINKS)]
        last = next((span for span in reversed(result[-1]) if not span.has(*_LINKS)), None) if result else None
        if result and not words and last and "account" in last and not having(piece, "stop"):
            result[-1] += piece
        elif (
            last and words and "account" in last and "account" in words[0] and _continues(first, last, piece, words[0])
        ):
            last.tags["listed"] = words[0].tags["listed"] = True
            if having(first, *CONTENT) and (terms := having(piece, *TERMS)) and not having(piece, "both", "each"):
                message.doubt("whose", *terms)
            result[-1] += piece
        else:
            result.append(piece)
            first = list(piece)
    return result


def _continues(first: list[Span], last: Span, piece: list[Span], account: Span) -> bool:
    is_own = any(having(first, *tags) and having(piece, *tags) for tags in (CONTENT, ("kind",)))
    return not is_own and not last["account"].ids & account["account"].ids


def _opens(job: Job, piece: list[Span]) -> bool:
    kinds, accounts, documents = (having(piece, tag) for tag in ("kind", "account", "document"))
    if (job.kind and kinds and kinds[0]["kind"] != job.kind) or (
        job.accounts and accounts and not job.names(accounts[0]["account"])
    ):
        return True
    if len(job.accounts) > 1 and accounts:
        return True  # It singles out one of a list.
    if job.document and documents and documents[0]["document"] != job.document:
        return job.kind != "reminder"
    if not (job.kind and kinds) or having(piece, "not", "done"):
        return False
    periods = {span["period"] for span in having(piece, "period")}
    is_another = having(piece, "separate", "bullet") or (
        having(piece[:2], "and") and having(piece, "one") and not having(piece, "as")
    )
    return bool(
        (periods and job.periods and not periods & job.periods)
        or (is_another and having(piece, *CONTENT) and job.tags.intersection(CONTENT))
    )


def _share_terms(message: Message, jobs: list[Job]) -> None:
    """Terms "for both" go to every document. Others must stand with their own, or it is open whose they are."""
    if len(jobs) < 2:
        return
    anchored = [{span.sentence for span in having(job.spans, "kind", "account", "document")} for job in jobs]
    shared = []
    for job, mine in zip(jobs, anchored, strict=True):
        others = set().union(*(each for each in anchored if each is not mine))
        named, for_all = (
            {span.clause for span in having(job.spans, *tags)} for tags in (("account", "document"), ("both",))
        )
        for span in having(job.spans, *TERMS):
            if span.clause in for_all and len(job.accounts) < 2:
                shared.append((job, span))
            elif span.clause not in named and (span.sentence in others or span.sentence not in mine):
                is_only_taker = all(each.kind in ("statement", "reminder") for each in jobs if each is not job)
                is_enclosed = job is not jobs[-1] and job.accounts and job.accounts[0].start < span.start
                if not is_only_taker and not is_enclosed:
                    message.doubt("whose", span)
    for owner, span in shared:
        for job in jobs:
            if job is not owner:
                job.add([replace(span, tags=span.tags | {"for_all": True})])


def _for_each_account(message: Message, job: Job) -> list[Job]:
    if len(job.accounts) < 2:
        return [job]
    if (items := having(job.spans, "item", "money", "buyer_reference")) and not job.tags & {"each", "both", "separate"}:
        message.doubt("for_each", *items)
    if together := having(job.spans, "together"):
        message.doubt("for_each", *together)
    use(span for span in having(job.spans, "separate", "both", "each") if "account" not in span)
    copies = [job.copy(*(other for other in job.accounts if other is not own)) for own in job.accounts]
    for copy in copies:
        copy.tags.discard("plural")
    return copies


def _completed(jobs: list[Job]) -> list[Job]:
    """A job takes the kind, and when it says "the same" all else, from the one before."""
    result: list[Job] = []
    for at, job in enumerate(jobs):
        if job.kind or len(jobs) == 1:
            result.append(job)
        elif job.accounts and (
            owner := next((each for each in result if each.names(job.accounts[0]["account"])), None)
        ):
            if job.tags.intersection(CONTENT) and job.tags & {"bullet"}:
                job.kind = owner.kind
                result.append(job)
            else:
                owner.add(job.spans)
        elif model := (result[-1] if result else next((each for each in jobs[at:] if each.kind), None)):
            has_content = job.tags.intersection((*CONTENT, "document"))
            # "And Globex's foreman phoned" goes on with a story, not with the list.
            is_next = having(job.spans[:2], "and") or job.tags & {"also", "other"}
            is_repeat = "same" in job.tags or (is_next and not has_content and "unknown" not in job.tags)
            if is_repeat:
                own = job.tags.intersection((*CONTENT, *TERMS))
                job.add(model.copy(*having(model.spans, "account", "buyer_reference", "document", *own)).spans)
                use(unused(job.spans, "same"))
                _recount(job)
            job.kind = model.kind if has_content or is_repeat else None
            result.append(job)
        else:
            result.append(job)
    for before, after in [*pairwise(result), *pairwise(reversed(result))]:
        after.neighbour = after.neighbour or (before.accounts[0] if before.accounts else before.neighbour)
    return result


def _recount(job: Job) -> None:
    """ "10 gateways for Acme and 15 for Globex"."""
    items, counts = having(job.spans, "item"), having(job.spans, "number", "count")
    if len(items) == len(counts) == 1 and job.accounts and counts[0].clause == job.accounts[0].clause:
        mention, count = items[0]["item"]
        stated = use(counts)[0].tags.get("count") or replace(count, quantity=counts[0]["number"])
        items[0].tags["item"] = mention, stated


def _for_each_period(job: Job) -> list[Job]:
    periods = having(job.spans, "period")
    is_counted = any(span["how_many"] == len(periods) for span in having(job.spans, "how_many"))
    is_apart = is_counted or (job.tags & {"separate", "plural"} and "together" not in job.tags)
    if not is_apart or not 1 < len(periods) == len(job.periods) <= 12 or job.tags & {"item", "money", "done"}:
        return [job]
    use(having(job.spans, "separate"))
    return [job.copy(*(other for other in periods if other is not own)) for own in periods]
