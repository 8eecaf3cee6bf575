"""The step that takes the numbers."""

import logging

from clerkwell.errors import Fault
from clerkwell.tasks.drafts import Drafts, Existing
from clerkwell.tasks.issuing import Stale, issue_all
from workers.steps.draft import Redraft
from workers.steps.publish import Publication
from workers.work import Work

_MOST_ROUNDS = 100

log = logging.getLogger(__name__)


def issue(work: Work) -> None:
    drafts = Drafts.model_validate(work.job.input)
    try:
        with work.finishing() as task:
            ids = issue_all(task, work.seller, drafts.results)
            reasons = [each.why if isinstance(each, Existing) else None for each in drafts.results]
            publications = {
                id: Publication(document_id=id, position=position, existing=why)
                for position, (id, why) in enumerate(zip(ids, reasons, strict=True))
            }
            work.go_on(task, *publications.values())
    except Stale as change:
        log.info("Task %s drafts again, because of %s.", work.task.id, change)
        if drafts.round >= _MOST_ROUNDS:
            raise Fault(
                "The account's data kept changing, and nothing was issued. Ask again.", code="contended"
            ) from None
        with work.finishing() as task:
            work.go_on(task, Redraft(round=drafts.round + 1), step="draft")
