"""Random sales, and the documents that they make."""

from decimal import Decimal

from hypothesis import strategies as st

from clerkwell.billing.allowances import allowances_for, bases
from clerkwell.billing.gross import keeping_gross, to_net
from clerkwell.billing.money import percent_of
from clerkwell.billing.pricing import priced_line
from tests.samples import document

currencies = st.sampled_from(["EUR", "JPY", "KWD"])
percents = st.sampled_from(["0", "3", "12.5", "33.33"]).map(Decimal)
_figures = st.tuples(
    st.integers(1, 7).map(Decimal),
    st.decimals("1", "500", places=3),
    percents,
    st.sampled_from(["0", "5.5", "19", "21"]).map(Decimal),
)


def sold(quantity, price, discount=None, rate=19, currency="EUR", description="Thing"):
    taxed = {"vat_category": "S" if rate else "Z", "vat_rate": Decimal(rate)}
    return priced_line(Decimal(quantity), Decimal(price), discount, currency, description=description, **taxed)


def totalled(lines, allowances, currency, **fields):
    plain = document(lines, allowances, currency, **fields)
    return plain.but(totals=keeping_gross(plain.totals, lines, allowances, currency))


@st.composite
def sales(draw):
    """Lines, the order discount on them, and their currency."""
    currency = draw(currencies)
    figures = draw(st.lists(_figures, min_size=1, max_size=6))
    lines = [sold(*each, currency, f"Thing {place}") for place, each in enumerate(figures)]
    discount = percent_of(sum(line.net for line in lines), draw(percents), currency)
    return lines, allowances_for(discount, "Discount", "discount", bases(lines), currency), currency


@st.composite
def invoices(draw):
    lines, allowances, currency = draw(sales())
    if draw(st.booleans()):
        lines, allowances = to_net(lines, allowances, currency)
    return totalled(lines, allowances, currency)
