"""One request while it is being drafted."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from uuid import UUID

from agent.planner.situation import Situation
from clerkwell.billing.document import Decision, Topic
from clerkwell.billing.fields import Kind, Language
from clerkwell.billing.formats import Formats, formats_for
from clerkwell.billing.parties import Account
from clerkwell.errors import Lacking
from clerkwell.tasks.drafts import Draft
from clerkwell.tasks.plan import Item
from clerkwell.tasks.questions import Pause, confirm, missing, unclear
from tools_mcp.lookups.ledger import Issued, get_document


@dataclass
class Case:
    situation: Situation
    task_id: UUID
    index: int
    item: Item
    preview: bool
    patient: bool
    earlier: list[Draft]  # Of the same task. What they use is spoken for.
    decisions: list[Decision]
    approvals: list[str] = field(default_factory=list)
    lacking: dict[str, str] = field(default_factory=dict)
    account_id: str | None = None  # Of the stored account, once it is known.

    def __post_init__(self) -> None:
        self.request = self.item.request
        self.seller = self.situation.seller
        self.toolbox = self.situation.toolbox

    @property
    def issue_date(self) -> date:
        return self.request.issue_date or self.situation.today

    def currency(self, buyer: Account) -> str:
        return buyer.currency or self.seller.currency

    def language(self, buyer: Account) -> Language:
        return self.request.language or buyer.language or self.seller.language

    def formats(self, buyer: Account) -> Formats:
        return formats_for(self.language(buyer), buyer, self.seller, self.currency(buyer))

    def due_date(self, usual_days: int) -> date:
        days = usual_days if self.request.payment_days is None else self.request.payment_days
        return self.request.due_date or self.issue_date + timedelta(days=days)

    def decide(self, topic: Topic, text: str) -> None:
        if (decision := Decision(topic=topic, text=text)) not in self.decisions:
            self.decisions.append(decision)

    def need_approval(self, why: str) -> None:
        if why not in self.approvals:
            self.approvals.append(why)

    @contextmanager
    def asking(self) -> Iterator["Case"]:
        """Turn missing facts into a question, and tie each question to this request and account."""
        try:
            yield self
        except Lacking as lacking:
            raise Pause(missing(str(lacking), lacking.fields, account=self.account_id).but(item=self.index)) from None
        except Pause as pause:
            raise Pause(pause.question.but(item=self.index)) from None

    def beside(self) -> AbstractContextManager["Case"]:
        """For a credit note that comes with this document. It has its own buyer, decisions and approvals."""
        read = [each for each in self.decisions if each.topic == "reading"]
        return replace(self, decisions=read, approvals=[], lacking={}, account_id=None).asking()

    @contextmanager
    def noting_gaps(self) -> Iterator[None]:
        """Go on after a missing fact, so that one question can ask for all of them."""
        try:
            yield
        except Lacking as lacking:
            self.lacking = lacking.fields | self.lacking

    def ask_for_gaps(self) -> None:
        today, request = self.situation.today, self.request
        if self.issue_date > today:
            self.lacking["issue_date"] = f"The issue date {self.issue_date} lies in the future; today is {today}."
        if request.due_date and request.due_date < self.issue_date:
            self.lacking["due_date"] = f"The due date {request.due_date} lies before the issue date {self.issue_date}."
        if self.lacking:
            raise Lacking(**self.lacking)

    def confirm(self, doubt: str, text: str) -> None:
        """Pause until someone has waved this doubt through. A preview changes nothing, so it only says so."""
        if self.preview or doubt in self.item.confirmed:
            self.decide("billing", text)
        else:
            raise Pause(confirm(f"{text} Go on all the same?", [self.item.request], doubt=doubt))

    def referenced(self, number: str, kind: Kind) -> Issued:
        issued = self.toolbox(get_document, self.seller.id, number)
        own = self.situation.caller.account
        if issued is None or issued.document.kind != kind or own not in (None, issued.document.buyer.id):
            raise Pause(unclear(f"There is no {kind} {number}. Check the number, and send the request again."))
        return issued
