"""The step that looks up, decides and checks, and asks an approver if it must."""

from agent.planner.drafting import Drafted, draft_all
from clerkwell.billing.approval import digest_of
from clerkwell.billing.document import Decision
from clerkwell.billing.fields import Model
from clerkwell.billing.summary import headline, summary_of
from clerkwell.tasks import questions
from clerkwell.tasks.drafts import Draft, Drafts
from clerkwell.tasks.lifecycle import pause
from clerkwell.tasks.plan import Plan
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
    try:
        drafted = draft_all(work.situation(), work.plan, work.task.id, preview=work.task.preview, patient=patient)
    except Pause as stop:
        raise Pause(stop.question.again(given.problem) if given.problem else stop.question) from None
    results = drafted.results
    if drafted.approvals:
        digest, approval = _digest(work.plan, drafted), work.plan.approval
        if approval is None or approval.digest != digest or not set(drafted.approvals) <= set(approval.why):
            _ask_approver(work, drafted, digest)
            return
        comment = f" Comment: {approval.comment}" if approval.comment else ""
        text = f"{' '.join(drafted.approvals)} Approved by {approval.approver}.{comment}"
        results = [_noting(each, text) if isinstance(each, Draft) else each for each in results]
    with work.finishing() as task:
        work.go_on(task, Drafts(results=results, round=given.round))


def _digest(plan: Plan, drafted: Drafted) -> str:
    """A date counts if it was asked for. Otherwise it is the days to pay that do."""
    terms = []
    for each in drafted.drafts:
        request, document = plan.items[each.item].request, each.document
        days = document.due_date - document.issue_date if document.due_date else None
        terms.append((request.issue_date, request.due_date or days))
    return digest_of((each.document for each in drafted.drafts), terms)


def _ask_approver(work: Work, drafted: Drafted, digest: str) -> None:
    previews = [each.document.but(preview=True) for each in drafted.drafts]
    rendered = [work.toolbox(render_document, work.seller.id, each) for each in previews]
    changed = "The figures changed after they were approved. " if work.plan.approval else ""
    what = " ".join(headline(summary_of(each.document)) for each in drafted.drafts)
    question = questions.approval(
        f"{changed}An approver must decide. {what} {' '.join(drafted.approvals)}", drafted.approvals, digest=digest
    )
    with work.finishing() as task:
        task.set(fingerprints=[each.fingerprint for each in drafted.drafts if each.fingerprint] or None)
        shown = [keep_files(task, document, files) for document, files in zip(previews, rendered, strict=True)]
        pause(task, work.plan.but(approval=None), question, shown)


def _noting(each: Draft, text: str) -> Draft:
    decisions = [*each.document.decisions, Decision(topic="approval", text=text)]
    return each.but(document=each.document.but(decisions=decisions))
