"""Turns one job's spans into the fields of a typed request."""

from collections.abc import Callable
from itertools import dropwhile, pairwise

from agent.planner.reading.amounts import Money
from agent.planner.reading.credits import check_whole, read_credit
from agent.planner.reading.discounts import read_discounts
from agent.planner.reading.guesses import guess_lines, recount
from agent.planner.reading.jobs import Job
from agent.planner.reading.kinds import pieces
from agent.planner.reading.lines import Line, read_lines
from agent.planner.reading.message import Message
from agent.planner.reading.neighbours import THINGS
from agent.planner.reading.parties import read_account, read_stranger
from agent.planner.reading.references import find_document, issued_lines, numbers
from agent.planner.reading.selection import read_period, read_selection
from agent.planner.reading.spans import having, unused, use
from agent.planner.reading.terms import read_terms
from clerkwell.billing.fields import Kind
from clerkwell.billing.periods import Period
from clerkwell.tasks.questions import Json
from clerkwell.tasks.request import EVERY_ACCOUNT
from tools_mcp.lookups.books import get_prices

_USUAL_TERMS = (7, 10, 14, 15, 20, 21, 28, 30, 45, 60, 90)


class Order:
    """Reads one job. With `earlier`, the words only change that request, so they may leave anything out."""

    def __init__(self, message: Message, job: Job, kind: Kind, earlier: Json | None = None) -> None:
        self.message, self.job, self.spans, self.kind, self.earlier = message, job, job.spans, kind, earlier
        self.fields: Json = {}
        self.currency = message.situation.seller.currency

    def read(self) -> Json:
        use(span for span in having(self.spans, "kind") if span["kind"] == self.kind)
        self._party()
        readers: dict[Kind, Callable[[], None]] = {
            "invoice": self._invoice,
            "quote": self._quote,
            "credit_note": self._credit_note,
            "statement": self._statement,
            "reminder": self._reminder,
        }
        readers[self.kind]()
        self.fields |= read_terms(self.message, self.spans, self.kind)
        for span in having(self.spans, "unsure"):
            if span.used:
                self.message.doubt("unsure", span)
        for span in use(having(self.spans, "either_date")):
            self.message.lack("date", "calendar", (span.start, span.end), words=self.message.quote([span]))
        named = self.fields.keys() & {"account", "buyer", "corrects", "replaces", "from_quote", "invoices"}
        if not named and self.earlier is None and not any(gap.tag == "document" for gap in self.message.gaps):
            self.message.lack("account", "account")
        return self.fields

    def _party(self) -> None:
        message, job, situation = self.message, self.job, self.message.situation
        account = read_account(message, job)
        if (
            account is None
            and self.kind == "invoice"
            and not situation.caller.account
            and use(having(self.spans, "every"))
        ):
            use(having(self.spans, "separate"))
            self.fields["account"] = EVERY_ACCOUNT
        elif account is None and "document" not in job.tags:
            if (
                name := read_stranger(message, job)
                if self.kind in ("invoice", "quote") or situation.caller.account
                else None
            ):
                self.fields["buyer"] = {"name": name}
            elif job.neighbour:
                account = message.resolve(job.neighbour["account"], job.neighbour)
            elif self.earlier is None and (implied := self._implied_account()):
                self.fields["account"] = implied
        if account:
            self.fields["account"] = account.id
            self.currency = account.currency or self.currency

    def _implied_account(self) -> str | None:
        """A customer's own agent means its own account, and "them" the one that the conversation was about."""
        situation = self.message.situation
        earlier = {each.request.account for each in situation.precedents} - {None, EVERY_ACCOUNT}
        if situation.caller.account or len(earlier) != 1:
            return situation.caller.account
        self.message.build_on(situation.precedents)
        if not self.job.tags & {"them", "about", "also"}:
            self.message.doubt("same_account", name=min(map(str, earlier)))
        return earlier.pop()

    def _invoice(self) -> None:
        message, spans = self.message, self.spans
        is_quoted = any(
            span.tags.get("about") == "quote" or span.tags.get("document", "  ")[0] == "quote" for span in spans
        )
        follows_quote = {each.request.kind for each in message.situation.precedents} == {
            "quote"
        } and self.earlier is None
        if is_quoted or (follows_quote and not self.job.tags & {"period", "item", "money", "product", "document"}):
            self._from_quote()
            return
        naming = {span.clause for span in having(spans, "kind", "document", "about", "them", "wish")}
        if use(span for span in having(spans, "replace") if span.clause in naming):
            use(having(spans, "alter"))
            self._refer("replaces", "invoice")
        period = read_period(message, spans)
        days = unused(spans, "day")
        if not period and len(days) == 1 and "charges" in self.job.tags and not self.job.tags & {"item", "money", "to"}:
            period = use(days)[0]["day"]
        elif not period and len(days) == 2 and not self.job.tags & {"item", "money"}:
            period = Period.covering(span["day"] for span in use(days))
            message.doubt("story_period", *days)
        has_charges = bool(period or self.fields.get("replaces") or (self.earlier or {}).get("period"))
        lines = self._sale(has_charges=has_charges)
        if period and lines and not self.job.tags & {"plus", "also"} and not self._lists_both():
            # "3 days of consulting in September" may be those very charges, so billing both would bill them twice.
            message.doubt("lines_only", *having(spans, "period"))
            for line in self.fields["lines"]:
                line |= {"service_start": period.start, "service_end": period.end}
        elif period:
            self.fields["period"] = period
        if lines and "replaces" in self.fields:
            message.doubt("replacing_lines", number=self.fields["replaces"])
        if has_charges:
            self.fields |= read_selection(message, spans)
        elif lines and len(days) == 1 and days[0]["day"].end <= message.situation.today and "supplied" in self.job.tags:
            for line in self.fields["lines"]:
                line |= {"service_start": use(days)[0]["day"].start, "service_end": days[0]["day"].end}
        self._likely_terms()
        if not has_charges:
            self._need_content("period", lines)

    def _likely_terms(self) -> None:
        """Days that count nothing else are most likely days to pay."""
        days = [span for span in unused(self.spans, "count") if span["count"].unit == "day" and "passing" not in span]
        is_open = self.job.tags.isdisjoint(("due", "payment", "payment_days", "due_date", "product"))
        if len(days) == 1 and is_open and days[0]["count"].quantity in _USUAL_TERMS:
            # "Instead of 30 days they get 90."
            others = [span for span in unused(self.spans, "number") if span["number"] in _USUAL_TERMS]
            meant = others[0] if others and "instead_of" in self.job.tags else days[0]
            meant.tags = {"payment_days": int(meant.tags.get("number") or meant["count"].quantity), "unsure": True}

    def _lists_both(self) -> bool:
        """ "The September charges and 2 gateways"."""
        order = [span for span in self.spans if span.has("period", "item", "money", "and", "with")]
        first = next(at for at, span in enumerate(order) if "period" in span)
        return bool(having(order[first + 1 : first + 2], "and")) or (
            "charges" in self.job.tags and bool(having(order, "and", "with"))
        )

    def _quote(self) -> None:
        use(having(self.spans, "asking"))  # "What would ten cost?" is what a quote answers.
        for first, span, link, item in zip(*(self.spans[at:] for at in range(4)), strict=False):
            if first.has("one", "the") and "price_word" in span and link.has("for", "of", "on") and "item" in item:
                span.used = True  # "A price for ten" asks for no special one.
        self._need_content("item", self._sale(has_charges=False))

    def _from_quote(self) -> None:
        message, spans = self.message, self.spans
        use(having(spans, "accepted", "convert", "done", "past"))
        self._refer("from_quote", "quote")
        use(span for span in having(spans, "about", "told") if "quote" in span.tags.values())
        if having(spans, "item") and "plus" not in self.job.tags:
            quoted = {(line.sku, line.quantity) for line in issued_lines(message, self.fields.get("from_quote"))}
            described = [
                span
                for span in having(spans, "item")
                if (span["item"][0].candidates[0].id, span["item"][1].quantity) in quoted
            ]
            if len(described) == len(quoted):
                use(described)
        if not self.job.tags & {"only", "without", "omit", "not", "rest", "plus"}:
            # "Both grinders have arrived, so bill the quote."
            asking = {span.clause for span in having(spans, "kind")}
            use(span for span in having(spans, "product", "both") if span.clause not in asking)
        if self._sale(has_charges=True):
            message.doubt("beside_quote", *having(spans, "item", "money"))

    def _sale(self, *, has_charges: bool) -> list[Line]:
        message, spans = self.message, self.spans
        is_all = not has_charges and self.earlier is None
        lines = read_lines(message, spans, is_all=is_all)
        if len(lines) == 1:
            recount(message, lines[0], spans)
        elif is_all and not lines:
            lines = guess_lines(message, spans)
        self._check_wanted(lines)
        self.fields |= read_discounts(message, spans, lines, has_charges=has_charges)
        if lines and having(spans, "list_price"):
            self._at_list_price(lines)
        self._state(lines)
        return lines

    def _check_wanted(self, lines: list[Line]) -> None:
        """What a customer only thinks about is not sold, and what they have bought needs no quote."""
        asking = {span.clause for span in having(self.spans, "kind")}
        first = min(asking, default=0)
        unsure = {span.clause for span in having(self.spans, "wondering") if self.kind == "invoice"}
        for before, span in pairwise(self.spans):
            is_theirs = "auxiliary" in before or (self.kind == "quote" and "taken" in before and "past" in before)
            if "item" in span and is_theirs and span.clause > first and self.job.tags & {"also"}:
                unsure.add(span.clause)
        if doubtful := [line.span for line in lines if line.span.clause in unsure - asking]:
            self.message.doubt("may_not_hold", *doubtful)

    def _at_list_price(self, lines: list[Line]) -> None:
        """Left unsaid, an account's own price would come first."""
        situation = self.message.situation
        skus = [line.product.id for line in lines if line.product and not line.price]
        agreed = situation.toolbox(get_prices, situation.seller.id, self.fields.get("account", ""), skus).prices
        for line in lines:
            if line.product and not line.price and any(each.sku == line.product.id for each in agreed):
                self.message.doubt("list_price", name=line.product.name)
                if line.product.price is not None:
                    line.price = Money(line.product.price, line.product.currency, "each")

    def _state(self, lines: list[Line]) -> None:
        message, spans = self.message, self.spans
        if lines:
            self.fields["lines"] = [line.stated(message) for line in lines]
            use(having(spans, "both") if len(lines) == 2 else [])
        stated = [
            (span, span.tags.get("money") or span["reduction"].money) for span in having(spans, "money", "reduction")
        ]
        amounts = [(span, money) for span, money in stated if money and span.used]
        for span, money in amounts:
            if money.currency and self.currency not in money.currency.split():
                message.doubt("other_currency", span, currency=self.currency)
        use(span for span in having(spans, "currency") if span["currency"] == self.currency)
        if amounts and (gross := having(spans, "gross")):
            self.fields["prices_include_tax"] = True
            if having(spans, "net") or len(use(gross)) < len(amounts):
                message.doubt("all_gross", *gross)
            use(gross)

    def _need_content(self, tag: str, lines: list[Line]) -> None:
        """Ask for the quantity of each product that has none or, when there is nothing at all, what to bill."""
        self._use_repetitions(lines)
        vague = unused(self.spans, "vague")
        words = [span for span in self.spans if not span.has("the", "adjective")]
        listed = {span for before, span in pairwise(words) if before.has("and", "with", "plus", "vague", "kind", "for")}
        bare = [
            span for span in unused(self.spans, "product") if (span in listed or not lines) and "unknown" not in span
        ]
        if self.earlier is not None or (lines and having(self.spans, "not", "without", "instead_of")):
            return
        for span in use(bare):
            product = self.message.resolve(span["product"], span)
            start = next((each.start for each in vague if 0 <= span.start - each.end < 5), span.start)
            self.message.lack(f"quantity_{product.id}", "number", (start, span.start), name=product.name)
        if not lines and not bare:
            self.message.lack("period" if tag == "period" else "lines", tag)

    def _use_repetitions(self, lines: list[Line]) -> None:
        """ "We laid 85 m² of turf. Bill the turf"."""
        sold = {line.product.id for line in lines if line.product}
        units = {line.count.unit for line in lines if line.count}
        for link, before, span in zip(self.spans, self.spans[1:], self.spans[2:], strict=False):
            is_sold = span["product"].ids <= sold if "product" in span else span.tags.get("unit", "") in units
            is_same = is_sold and "the" in before and not link.has("and", "plus", "with")
            if is_same and len(lines) == 1 and self.job.tags.isdisjoint(("not", "without", "omit")):
                span.used = True

    def _credit_note(self) -> None:
        if self.earlier is None or having(self.spans, "document"):
            self._refer("corrects", "invoice")
        lines = read_credit(self.message, self.spans, self.fields.get("corrects"))
        self._state(lines)
        if not lines and self.earlier is None:
            check_whole(self.message, self.spans)

    def _statement(self) -> None:
        use(having(self.spans, "about", "told", "asking", "past", "unpaid", "disputed"))
        if period := read_period(self.message, self.spans):
            self.fields["period"] = period

    def _reminder(self) -> None:
        spans = self.spans
        told = having(spans, "about", "told", "past", "done", "unpaid", "payment")
        use(span for span in told if span.tags.get("told") != "credit_note")
        # "Due since August" tells why, and names no invoice.
        overdue = {span.clause for span in having(spans, "due", "since")} - {
            span.clause for span in having(spans, "kind")
        }
        use(
            span
            for span in having(spans, "due", "period", "day")
            if span.clause in overdue and "about" not in self.job.tags
        )
        use(having(spans, "due") if having(spans, "past", "unpaid") else [])
        self._check_subject()
        if named := numbers(spans, "invoice"):
            self.fields["invoices"] = named
            use(having(spans, "period"))
        elif any("passing" not in span for span in unused(spans, "period", "day")) and "account" in self.fields:
            number = find_document(self.message, spans, "invoice", self.fields["account"])
            self.fields["invoices"] = [number] if number else []

    def _check_subject(self) -> None:
        """ "Remind them of the meeting" is about no payment."""
        if self.job.tags & {"about", "told", "unpaid", "payment", "due", "document", "charges"}:
            return
        for piece in pieces(self.spans):
            after = dropwhile(lambda span: "kind" not in span, piece)
            if subject := [span for span in having(after, *THINGS, "unknown") if "filler" not in span]:
                self.message.doubt("not_about_payment", *subject)

    def _refer(self, field: str, kind: Kind) -> None:
        if number := find_document(self.message, self.spans, kind, self.fields.get("account")):
            self.fields[field] = number
        use(span for span in self.spans if kind in (span.tags.get("about"), span.tags.get("told")))
