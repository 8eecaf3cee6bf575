"""The step that looks up, decides and checks, and asks an approver if it must."""

from collections.abc import Iterator
from contextlib import contextmanager

from agent.planner.drafting import draft_all
from clerkwell.billing.approval import digest_of
from clerkwell.billing.document import Decision
from clerkwell.billing.fields import Model
from clerkwell.billing.summary import headline, summary_of
from clerkwell.tasks import questions
from clerkwell.tasks.drafts import Draft, Drafts
from clerkwell.tasks.lifecycle import pause
from clerkwell.tasks.plan import Approval, Plan
from clerkwell.tasks.questions import Pause
from tools_mcp.documents import render_document
from workers.steps.publish import keep_files
from workers.work import Work

_PATIENT_ATTEMPTS = 3


class Redraft(Model):
    problem: str | None = None  # With the last answer, should its question come up again.
    round: int = 0


def draft(work: Work) -> None:
    given = Redraft.model_validate(work.job.input or {})
    patient = work.job.attempt <= _PATIENT_ATTEMPTS
    with mentioning(given.problem):
        results = draft_all(work.situation(), work.plan, work.task.id, preview=work.task.preview, patient=patient)
    drafts = [each for each in results if isinstance(each, Draft)]
    why = list(dict.fromkeys(reason for each in drafts for reason in each.approvals))
    if why and not work.task.preview:
        digest, approval = _digest(work.plan, drafts), work.plan.approval
        if approval is None or approval.digest != digest or not set(why) <= set(approval.why):
            _ask_approver(work, drafts, why, digest)
            return
    results = [_noting(each, work.plan.approval) if isinstance(each, Draft) else each for each in results]
    with work.finishing() as task:
        work.go_on(task, Drafts(results=results, round=given.round))


@contextmanager
def mentioning(problem: str | None) -> Iterator[None]:
    """If a question comes up, say first what was wrong with the last answer."""
    try:
        yield
    except Pause as stop:
        raise Pause(stop.question.again(problem) if problem else stop.question) from None


def _digest(plan: Plan, drafts: list[Draft]) -> str:
    """A date counts if it was asked for. Otherwise it is the days to pay that do."""
    terms = []
    for each in drafts:
        request, document = plan.items[each.item].request, each.document
        days = document.due_date - document.issue_date if document.due_date else None
        terms.append((request.issue_date, request.due_date or days))
    return digest_of((each.document for each in drafts), terms)


def _ask_approver(work: Work, drafts: list[Draft], why: list[str], digest: str) -> None:
    previews = [each.document.but(preview=True) for each in drafts]
    rendered = [work.toolbox(render_document, work.seller.id, each) for each in previews]
    changed = "The figures changed after they were approved. " if work.plan.approval else ""
    what = " ".join(headline(summary_of(each.document)) for each in drafts)
    question = questions.approval(f"{changed}An approver must decide. {what} {' '.join(why)}", why, digest=digest)
    with work.finishing() as task:
        task.set(fingerprints=[each.fingerprint for each in drafts if each.fingerprint] or None)
        shown = [keep_files(task, document, files) for document, files in zip(previews, rendered, strict=True)]
        pause(task, work.plan.but(approval=None), question, shown)


def _noting(draft: Draft, approval: Approval | None) -> Draft:
    if not draft.approvals:
        outcome = "It needs no approval."
    elif approval is None:
        outcome = "To issue it, an approver would have to agree."
    else:
        outcome = f"Approved by {approval.approver}." + (f" Comment: {approval.comment}" if approval.comment else "")
    decision = Decision(topic="approval", text=" ".join([*draft.approvals, outcome]))
    return draft.but(document=draft.document.but(decisions=[*draft.document.decisions, decision]))
