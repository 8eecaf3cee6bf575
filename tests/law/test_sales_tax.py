import pytest

from clerkwell.errors import Fault, Lacking
from tests.law.cases import brief, business, parts, seller_in, treated

RATES = [
    {"region": "NY", "rate": "8"},
    {"region": "New York", "postal_code": "100", "rate": "8.5"},
    {"region": "NY", "postal_code": "100", "rate": "8.875", "since": "2026-07-01"},
    {"region": "CA", "rate": "7.25", "supplies": ["goods"]},
    {"region": "OR", "rate": "0"},
]
SELLER = seller_in("US", sales_tax=RATES)


def buyer(region, postal_code="99999"):
    return business("US", region=region, postal_code=postal_code)


@pytest.mark.parametrize(
    ("buyer", "options", "expected"),
    [
        (buyer("NY"), {}, "S 8 US"),
        (buyer("new york", "10001-1234"), {}, "S 8.875 US"),
        (buyer("N.Y.", "10001"), {"on": "2026-06-30"}, "S 8.5 US"),
        (buyer("CA"), {"supply": "goods"}, "S 7.25 US"),
        (buyer("CA"), {"supply": "service"}, "O"),
        (buyer("OR"), {}, "O"),
        (buyer("OR"), {"supply": "goods", "to": {"country": "US", "region": "CA"}}, "S 7.25 US"),
        (buyer("NY"), {"tax_class": "exempt"}, "O"),
        (buyer("NY"), {"tax_class": "reduced", "reduced_rate": 4}, "S 4 US"),
        (business("DE"), {}, "O"),
    ],
)
def test_the_closest_rate_in_force_applies(buyer, options, expected):
    assert brief(treated(SELLER, buyer, **options)) == expected


def test_a_new_rate_splits_a_period():
    split = parts(SELLER, buyer("NY", "10001"), on="2026-06-01", until="2026-07-31")
    assert [brief(each) for each in split.values()] == ["S 8.5 US", "S 8.875 US"]


def test_a_state_without_a_rate_is_the_operators_to_set():
    with pytest.raises(Fault, match='region = "TX"'):
        parts(SELLER, buyer("Texas"))
    assert brief(treated(seller_in("US", sales_tax=[*RATES, {"region": "*", "rate": 0}]), buyer("Texas"))) == "O"


@pytest.mark.parametrize(
    ("buyer", "field"), [(buyer(None), "region"), (buyer("Narnia"), "region"), (buyer("NY", None), "postal_code")]
)
def test_the_address_is_asked_for_where_it_decides(buyer, field):
    with pytest.raises(Lacking) as raised:
        parts(SELLER, buyer)
    assert list(raised.value.fields) == [field]


def test_an_exemption_certificate_lifts_the_tax():
    treatment = treated(seller_in("US", sales_tax=RATES, tax_exempt_accounts=["acme"]), buyer("NY"))
    assert (brief(treatment), treatment.exemption.text) == ("O", "Exempt from sales tax.")


def test_a_seller_with_no_rates_at_all_collects_none_and_is_told_so():
    treatment = treated(seller_in("US"), buyer(None))
    assert brief(treatment) == "O"
    assert "no sales_tax rates" in treatment.why
