"""The lines and discounts in a model's form. Units, prices and sums are the grammar's work."""

from dataclasses import replace
from typing import Literal

from agent.planner.model.form import LineForm, Unusable
from agent.planner.model.naming import product
from agent.planner.model.tracing import Tracer
from agent.planner.reading.amounts import Count, Discount, Money
from agent.planner.reading.lines import Line, read_lines
from agent.planner.reading.spans import Span, having, joined, use
from clerkwell.tasks.questions import Json

_DESCRIBING = ("unknown", "noun", "trade", "quoted")


class Sale:
    """Reads the lines and the discount of one document."""

    def __init__(self, tracer: Tracer, currency: str) -> None:
        self.tracer, self.message, self.currency = tracer, tracer.message, currency
        self._are_gross: set[bool] = set()

    def read(self, lines: list[LineForm], discount: str | None, *, is_credit: bool) -> Json:
        fields: Json = {"lines": [self._line(each, is_credit) for each in lines]}
        if discount:
            stated = self._discount(discount)
            if stated.product:
                raise Unusable("its discount is for one product only")
            fields |= {"discount_percent": stated.percent, "discount_amount": stated.money and stated.money.amount}
        if len(self._are_gross) > 1:
            raise Unusable("it mixes net and gross amounts")
        return fields | {"prices_include_tax": any(self._are_gross)}

    def _line(self, form: LineForm, is_credit: bool) -> Json:
        price = self._price(form)
        if form.what:
            line = self._named(form.what, form.quantity, price)
        elif price and is_credit and not form.quantity:
            line = Line(price, description=self.message.language.say("credit_line"), price=price["money"])
        else:
            raise Unusable("one of its lines names nothing")
        if form.discount:
            stated = self._discount(form.discount)
            is_for_another = stated.product and line.product not in stated.product.candidates
            if stated.percent is None or stated.on_total or is_for_another:
                raise Unusable("a line's discount is no percentage off that line")
            line.discount = stated.percent
        fields = line.stated(self.message)
        if form.supplied:
            span, _ = self.tracer.take("supplied", form.supplied, "period", "day")
            period = span.tags.get("period") or span["day"]
            fields |= {"service_start": period.start, "service_end": period.end}
        return fields

    def _named(self, what: str, quantity: str | None, price: Span | None) -> Line:
        spans = self.tracer.find("line", what, "item", "product", *_DESCRIBING)
        named = having(spans, "item", "product")
        words = [span for span in having(spans, *_DESCRIBING) if span not in named]
        if len(named) > 1 or (not named and len(having(words, "maybe_product")) == len(words)):
            raise Unusable("one of its lines names several products, or one that is not on file")
        count = self._count(quantity, named[0] if named else None)
        if words:  # "Grinder brushes" are no grinders.
            use([*words, *having(named, "product")])
            if not count and (not price or price["money"].unit):
                raise Unusable("one of its lines has no quantity")
            description = self._as_written(what, spans)
            return Line(spans[0], description=description, count=count, price=price["money"] if price else None)
        use(having(named, "product"))
        mention = product(named[0])
        ordered = joined(named, {"item": (mention, count)} if count else {"product": mention})
        # Side by side, the two are a line that the grammar reads with all its checks.
        pair = [ordered, *([replace(price, used=False, sentence=ordered.sentence)] if price else [])]
        if len(lines := read_lines(self.message, pair, is_all=False)) != 1 or not all(span.used for span in pair):
            raise Unusable("one of its lines has no quantity, or two prices")
        return lines[0]

    def _as_written(self, what: str, spans: list[Span]) -> str:
        words = spans[0]["quoted"] if len(spans) == 1 and "quoted" in spans[0] else " ".join(what.split())
        return str(words[0].upper() + words[1:])

    def _count(self, quote: str | None, named: Span | None) -> Count | None:
        """An item's own number that another displaces stays unused, and so is quoted back."""
        own: Count | None = named["item"][1] if named and "item" in named else None
        is_own = not quote or any(named in spans for spans in self.tracer.places(quote))
        if named and own and (is_own or own.is_article):
            if named.used:
                raise Unusable("it has one item in two lines")
            if "unsure" in use([named])[0]:
                self.message.doubt("unsure", named)
            if is_own:
                return own
        if not quote:
            return None
        span, _ = self.tracer.take("quantity", quote, "count", "number")
        count: Count = span.tags.get("count") or Count(span["number"])
        return count

    def _price(self, form: LineForm) -> Span | None:
        if not (quote := form.unit_price or form.total_price):
            return None
        basis: Literal["each", "total"] = "each" if form.unit_price else "total"
        span, _ = self.tracer.take("price", quote, "money", "number")
        stated = self._amount(span, span.tags.get("money") or Money(span["number"]))
        if stated.basis not in (None, basis):
            raise Unusable("it mistakes a unit price for a total, or a total for a unit price")
        # Where the words do not say which it is, the grammar says that it took the price of one.
        return joined([span], {"money": replace(stated, basis=basis) if basis == "total" else stated})

    def _discount(self, quote: str) -> Discount:
        span, around = self.tracer.take("discount", quote, "reduction", "percent", "money")
        if "reduction" not in span:
            self.tracer.cue("discount", around, "discount", "less", "off")
        stated = span.tags.get("reduction") or Discount(span.tags.get("percent"), span.tags.get("money"), False, None)
        if stated.money:
            self._amount(span, stated.money)
        return stated

    def _amount(self, span: Span, money: Money) -> Money:
        if money.currency and self.currency not in money.currency.split():
            self.message.doubt("other_currency", span, currency=self.currency)
        self._are_gross.add("gross" in span)
        return money
