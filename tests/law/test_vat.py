from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clerkwell.billing.fields import LANGUAGES
from clerkwell.billing.law.vat import reconciled
from clerkwell.billing.money import percent_of
from clerkwell.errors import Fault, Lacking, Refusal
from tests.law.cases import LAW, SELLER_COUNTRIES, VAT_IDS, XI, brief, business, consumer, parts, seller_in, treated

DE, FR, ES, GB, CH = (seller_in(country) for country in ("DE", "FR", "ES", "GB", "CH"))
OSS = seller_in("DE", oss=True)
SMALL = seller_in("DE", small_business=True)
BELFAST = {"postal_code": "BT1 1AA"}


@pytest.mark.parametrize(
    ("seller", "buyer", "supply", "expected"),
    [
        (DE, business("DE", vat_id=None), "service", "S 19 DE"),
        (DE, business("FR"), "service", "AE"),
        (DE, business("FR"), "digital", "AE"),
        (DE, business("GR"), "goods", "K"),
        (DE, business("US"), "service", "O"),
        (DE, business("US"), "goods", "G"),
        (seller_in("DE", reverse_charge_accounts=["acme"]), business("DE"), "service", "AE"),
        # Consumers
        (DE, consumer("FR"), "goods", "S 19 DE"),
        (DE, consumer("FR"), "digital", "S 19 DE"),
        (OSS, consumer("FR"), "goods", "S 20 FR"),
        (OSS, consumer("FI"), "digital", "S 25.5 FI"),
        (OSS, consumer("FR"), "service", "S 19 DE"),
        (DE, consumer("US"), "goods", "G"),
        (DE, consumer("NO"), "digital", "O"),
        (seller_in("DE", consumer_services_abroad="taxed"), consumer("US"), "service", "S 19 DE"),
        (seller_in("DE", consumer_services_abroad="outside_scope"), consumer("US"), "service", "O"),
        # Registered abroad
        (seller_in("DE", vat_registrations={"GB": VAT_IDS["GB"]}), consumer("GB"), "digital", "S 20 GB"),
        (seller_in("DE", vat_registrations={"GB": VAT_IDS["GB"]}), business("GB"), "digital", "O"),
        (seller_in("DE", vat_registrations={"CH": VAT_IDS["CH"]}), business("CH"), "service", "S 8.1 CH"),
        # Small businesses
        (SMALL, business("DE"), "service", "E"),
        (SMALL, business("FR", vat_id=None), "goods", "E"),
        (SMALL, business("FR"), "service", "AE"),
        (SMALL, business("US"), "goods", "E"),
        (SMALL, consumer("US"), "service", "E"),
        (seller_in("DE", small_business=True, oss=True), consumer("FR"), "digital", "S 20 FR"),
        (seller_in("GB", small_business=True, vat_id=None), business("GB"), "service", "O"),
        # Sellers outside the EU
        (GB, business("GB"), "service", "S 20 GB"),
        (GB, business("DE", vat_id=None), "service", "O"),
        (GB, business("DE"), "goods", "G"),
        (CH, business("CH"), "goods", "S 8.1 CH"),
        (CH, consumer("DE"), "service", "O"),
        (seller_in("CH", oss=True), consumer("DE"), "digital", "S 19 DE"),
        (seller_in("US", oss=True), consumer("DE"), "digital", "S 19 DE"),
        # Territories
        (DE, business("MC", vat_id=VAT_IDS["FR"]), "service", "AE"),
        (OSS, consumer("MC"), "goods", "S 20 FR"),
        (DE, business("ES", postal_code="35001"), "goods", "G"),
        (DE, business("ES", postal_code="E-38001"), "service", "O"),
        (DE, business("ES", postal_code=None, region="Canarias"), "service", "O"),
        (ES, business("ES", postal_code="51001"), "goods", "G"),
        (ES, consumer("ES", postal_code="35001"), "service", "S 21 ES"),
        (ES, business("ES", postal_code="3501"), "goods", "S 21 ES"),
        (DE, consumer("FI", postal_code="2200"), "goods", "S 19 DE"),
        (DE, consumer("FI", postal_code="22100"), "goods", "G"),
        (DE, business("AX"), "service", "O"),
        (DE, business("DE", postal_code="27498"), "goods", "G"),
        (DE, business("DE", postal_code="78266"), "goods", "G"),
        (CH, business("DE", postal_code="78266"), "goods", "S 8.1 CH"),
        (CH, business("LI"), "service", "S 8.1 CH"),
        (FR, business("RE"), "goods", "G"),
        (FR, business("FR", postal_code="97300"), "service", "O"),
        (FR, business("FR", postal_code="97150"), "service", "O"),
        (DE, business("PT", postal_code="9000-001"), "service", "AE"),
        (GB, business("IM"), "goods", "S 20 GB"),
        (GB, business("GB", postal_code="JE2 3AA"), "goods", "G"),
        (DE, business("GB", vat_id=XI, **BELFAST), "goods", "K"),
        (DE, business("GB", vat_id=XI, **BELFAST), "service", "O"),
        (OSS, consumer("GB", **BELFAST), "goods", "S 20 GB"),
        (GB, business("GB", **BELFAST), "goods", "S 20 GB"),
        (GB, business("GB", postal_code=None), "goods", "S 20 GB"),
        (seller_in("GB", vat_id=XI, **BELFAST), business("IE"), "goods", "K"),
        (seller_in("GB", vat_id=XI, **BELFAST), business("IE"), "service", "O"),
    ],
)
def test_category_follows_seller_buyer_and_supply(seller, buyer, supply, expected):
    assert brief(treated(seller, buyer, supply)) == expected


@pytest.mark.parametrize(
    ("buyer", "supply", "country", "expected"),
    [
        (business("FR"), "goods", "CH", "G"),
        (business("DE"), "goods", "FR", "S 20 FR"),
        (business("DE"), "goods", "IT", "K"),
        (business("FR"), "goods", "IT", "S 20 FR"),
        (business("CH"), "goods", "IT", "S 20 FR"),
        (business("CH"), "service", "FR", "O"),
    ],
)
def test_only_goods_follow_the_delivery_address(buyer, supply, country, expected):
    assert brief(treated(FR, buyer, supply, to={"country": country})) == expected


@pytest.mark.parametrize(
    ("buyer", "supply", "to"),
    [
        pytest.param(business("MC"), "service", None, id="a territory taken for a foreign country"),
        pytest.param(business("CH"), "goods", {"country": "FR"}, id="the billing address deciding VAT on goods"),
    ],
)
def test_french_vat_where_other_products_have_missed_it(buyer, supply, to):
    treatment = treated(FR, buyer, supply, to=to)
    assert (treatment.taxed_in, percent_of(Decimal(100), treatment.vat_rate, "EUR")) == ("FR", Decimal("20.00"))


@pytest.mark.parametrize(
    ("seller", "buyer", "on", "product", "expected"),
    [
        (DE, business("DE"), "2020-06-30", {}, "S 19 DE"),
        (DE, business("DE"), "2020-07-01", {}, "S 16 DE"),
        (DE, business("DE"), "2099-01-01", {}, "S 19 DE"),
        (DE, business("DE"), "2026-09-14", {"tax_class": "reduced"}, "S 7 DE"),
        (DE, business("DE"), "2020-12-31", {"tax_class": "reduced", "reduced_rate": 7}, "S 5 DE"),
        (DE, business("DE"), "2026-09-14", {"tax_class": "zero"}, "Z 0 DE"),
        (DE, business("FR", vat_id=None), "2026-09-14", {"tax_class": "exempt"}, "E"),
        (CH, business("CH"), "2023-12-31", {"tax_class": "reduced", "reduced_rate": "3.8"}, "S 3.7 CH"),
        (FR, business("FR"), "2026-09-14", {"tax_class": "reduced", "reduced_rate": "5.5"}, "S 5.5 FR"),
        (seller_in("FR", reduced_rates={"FR": 10}), business("FR"), "2026-09-14", {"tax_class": "reduced"}, "S 10 FR"),
        (seller_in("IE"), business("IE"), "2021-02-28", {}, "S 21 IE"),
        (OSS, consumer("LU"), "2023-06-01", {}, "S 16 LU"),
        (OSS, consumer("EE"), "2025-07-01", {}, "S 24 EE"),
        (OSS, consumer("RO"), "2025-07-31", {}, "S 19 RO"),
        (OSS, consumer("SK"), "2025-01-01", {}, "S 23 SK"),
        (
            seller_in("DE", oss=True, reduced_rates={"FI": 14}),
            consumer("FI"),
            "2026-01-01",
            {"tax_class": "reduced", "reduced_rate": 7},
            "S 13.5 FI",
        ),
    ],
)
def test_rate_follows_the_class_and_the_day_of_supply(seller, buyer, on, product, expected):
    assert brief(treated(seller, buyer, "goods", on=on, **product)) == expected


@pytest.mark.parametrize(
    ("seller", "buyer", "on", "until", "expected"),
    [
        (
            DE,
            business("DE"),
            "2020-06-01",
            "2021-05-31",
            {"June 2020": "S 19 DE", "2020-07-01 to 2020-12-31": "S 16 DE", "2021-01-01 to 2021-05-31": "S 19 DE"},
        ),
        (DE, business("FR"), "2020-06-01", "2021-05-31", {"2020-06-01 to 2021-05-31": "AE"}),
        (DE, business("GB"), "2020-12-01", "2021-01-31", {"December 2020": "AE", "January 2021": "O"}),
        (
            seller_in("DE", small_business=True, small_business_until="2026-09-30"),
            business("DE"),
            "2026-09-01",
            "2026-10-31",
            {"September 2026": "E", "October 2026": "S 19 DE"},
        ),
        (
            seller_in("DE", oss=True, oss_since="2026-10-01"),
            consumer("FR"),
            "2026-09-01",
            "2026-10-31",
            {"September 2026": "S 19 DE", "October 2026": "S 20 FR"},
        ),
        (
            seller_in("FR", small_business=True),
            business("FR"),
            "2026-12-01",
            "2027-01-31",
            {"2026-12-01 to 2027-01-31": "E"},
        ),
    ],
)
def test_a_period_splits_only_where_the_tax_changes(seller, buyer, on, until, expected):
    split = parts(seller, buyer, "digital", on=on, until=until)
    assert {str(period): brief(treatment) for period, treatment in split.items()} == expected


@pytest.mark.parametrize(
    ("buyer", "supply", "field", "words"),
    [
        (business("IE", vat_id=None), "service", "vat_id", "another EU state"),
        (business("IE", vat_id=None), "goods", "vat_id", "another EU state"),
        (business("DE", vat_id="DE136695977"), "service", "vat_id", "checksum"),
        (business("FR", vat_id=VAT_IDS["DE"]), "service", "vat_id", "the address is in FR"),
        (business("GB", **BELFAST), "goods", "vat_id", "XI"),
        (business(None), "service", "country", "depends on it"),
        (business("ES", postal_code=None), "service", "postal_code", "Canary Islands"),
        (business("GB", postal_code=None), "goods", "postal_code", "Northern Ireland"),
    ],
)
def test_a_missing_fact_is_asked_for(buyer, supply, field, words):
    with pytest.raises(Lacking) as raised:
        parts(DE, buyer, supply)
    assert list(raised.value.fields) == [field]
    assert words in raised.value.fields[field]


@pytest.mark.parametrize(
    ("seller", "buyer", "options", "error", "code"),
    [
        (DE, business("DE"), {"on": "2019-12-31", "until": "2020-01-31"}, Refusal, "supply_too_early"),
        (FR, business("GP"), {}, Refusal, "regional_rate"),
        (OSS, consumer("PT", postal_code="9500-001"), {"supply": "digital"}, Refusal, "regional_rate"),
        (DE, business("DE"), {"supply": "goods", "to": {"city": "Lyon"}}, Refusal, "incomplete_delivery"),
        (FR, business("FR"), {"tax_class": "reduced"}, Lacking, "missing"),
        (OSS, consumer("NL"), {"supply": "goods", "tax_class": "reduced"}, Lacking, "missing"),
        (DE, business("DE"), {"tax_class": "reduced", "reduced_rate": 9}, Fault, "unknown_reduced_rate"),
        (DE, consumer("US"), {}, Lacking, "missing"),
        (GB, consumer("DE"), {"supply": "digital"}, Fault, "oss_required"),
        (seller_in("DE", vat_id=None, tax_number="1"), business("FR"), {}, Fault, "seller_vat_id_not_set"),
        (seller_in("GB", **BELFAST), business("IE"), {"supply": "goods"}, Fault, "seller_vat_id_not_set"),
        (seller_in("PL"), business("PL"), {}, Fault, "unknown_seller_country"),
    ],
)
def test_nothing_is_guessed(seller, buyer, options, error, code):
    with pytest.raises(error) as raised:
        parts(seller, buyer, **options)
    assert raised.value.code == code


def test_only_ids_that_vies_knows_are_relied_on():
    assert treated(DE, business("FR", vat_id="96 684 482 565")).relies_on_vat_id
    assert not treated(DE, business("DE")).relies_on_vat_id
    assert not treated(DE, business("GB"), on="2020-06-01").relies_on_vat_id


def test_the_reason_is_one_plain_sentence():
    assert treated(DE, business("DE")).why == "Domestic supply in Germany: 19 %."


def test_the_buyer_and_the_sellers_tax_office_can_both_read_the_ground():
    exemption = treated(DE, business("FR"), language="fr").exemption
    assert exemption.code == "VATEX-EU-AE"
    assert exemption.text.startswith("Autoliquidation")
    assert exemption.text.endswith("Steuerschuldnerschaft des Leistungsempfängers.")
    assert treated(DE, business("AT"), language="de").exemption.text == "Steuerschuldnerschaft des Leistungsempfängers."


def test_the_french_franchise_is_cited_as_of_the_supply():
    before, after = (
        treated(seller_in("FR", small_business=True), business("FR"), on=day, language="fr").exemption
        for day in ("2026-12-31", "2027-01-01")
    )
    assert (before.code, before.text) == ("VATEX-FR-FRANCHISE", "TVA non applicable, art. 293 B du CGI.")
    assert "CIBS" in after.text


def test_an_exempt_product_cites_its_ground():
    treatment = treated(DE, business("DE"), tax_class="exempt", exemption_reason="§ 4 Nr. 21 UStG")
    assert treatment.exemption.text == "Exempt from VAT: § 4 Nr. 21 UStG"


def test_outside_scope_becomes_exempt_only_beside_another_category():
    service, goods = (treated(DE, business("US"), supply) for supply in ("service", "goods"))
    assert reconciled([service], "en") == {service: service}

    mixed = reconciled([service, goods], "en")
    assert mixed[goods] == goods
    assert mixed[service].vat_category == "E"
    assert mixed[service].exemption.model_dump() == {"category": "E", "code": None, "text": service.exemption.text}


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    home=st.sampled_from(SELLER_COUNTRIES),
    there=st.sampled_from([*sorted(VAT_IDS), "US", "JP", "LI"]),
    buyer=st.sampled_from([business, consumer]),
    supply=st.sampled_from(["goods", "service", "digital"]),
    start=st.dates(date(2020, 1, 1), date(2028, 1, 1)),
    days=st.integers(0, 900),
    language=st.sampled_from(LANGUAGES),
)
def test_parts_tile_the_period_and_agree_with_their_days(home, there, buyer, supply, start, days, language):
    sale = seller_in(home, oss=True, consumer_services_abroad="taxed"), buyer(there), supply
    end = start + timedelta(days)
    split = parts(*sale, on=str(start), until=str(end), language=language)

    assert [period.start for period in split] + [end + timedelta(1)] == [start] + [
        period.end + timedelta(1) for period in split
    ]
    for period, treatment in split.items():
        assert {brief(treated(*sale, on=str(day))) for day in (period.start, period.end)} == {brief(treatment)}
        taxed = treatment.vat_category == "S"
        assert (treatment.vat_rate > 0, treatment.exemption is None, treatment.taxed_in in LAW.countries) == (
            taxed,
        ) * 3
