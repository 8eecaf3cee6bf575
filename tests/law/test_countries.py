import re
import tomllib
from pathlib import Path

import pytest

from clerkwell.billing.law.content import check_seller
from clerkwell.billing.law.countries import FIRST_DAY, load_law
from clerkwell.billing.vat_ids import VIES_PREFIXES
from clerkwell.errors import InvalidInput
from tests.law.cases import LAW, SELLER_COUNTRIES, brief, business, seller_in, treated

MANUAL = Path(__file__).parents[2] / "docs" / "tax.md"


def overridden(name, text):
    return load_law({name: tomllib.loads(text)})


def test_every_vat_country_has_rates_from_the_first_day():
    members = {code for code, country in LAW.countries.items() if country.in_eu()}
    assert members == VIES_PREFIXES - {"EL", "XI"} | {"GR"}
    assert {min(LAW.countries[code].rates) for code in members | {"GB", "CH", "NO"}} == {FIRST_DAY}
    assert {code for code, country in LAW.countries.items() if country.invoicing} == set(SELLER_COUNTRIES)


def test_the_manuals_example_adds_a_rate_and_keeps_the_rest():
    (example,) = re.findall(r"```toml\n(# countries/de.toml.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    law = overridden("de", example)
    sale = seller_in("DE"), business("DE")

    assert brief(treated(*sale, on="2030-01-01", law=law)) == "S 21 DE"
    assert brief(treated(*sale, on="2029-12-31", law=law)) == "S 19 DE"
    assert brief(treated(*sale, on="2030-01-01", law=load_law())) == "S 19 DE"


def test_one_key_can_be_overridden_alone():
    law = overridden("UK", "rates.2022-04-01.standard = 22.5")
    assert brief(treated(seller_in("GB"), business("GB"), law=law)) == "S 22.5 GB"


def test_an_operator_can_add_a_sellers_country():
    law = overridden("pt", 'invoicing = { footer = ["vat_id"], source = "CIVA art. 36" }')
    check_seller(law, seller_in("PT"))
    assert brief(treated(seller_in("PT"), business("PT"), law=law)) == "S 23 PT"


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("de", "ratez = 1", "DE .*ratez: unknown key"),
        ("de", "rates.2020-01-01.standard = 190", "DE .*rates.2020-01-01.standard: .* 100"),
        ("de", "rates.2030-01-01.standard = 21", "rates.2030-01-01.reduced: is required"),
        ("de", "rates.soon = {}", "rates.soon"),
        ("de", 'notes.mine = { phrase = "nonsense", source = "x" }', "notes.mine: needs a text"),
        ("de", 'notes.mine = { text.de = "{total}", source = "x" }', "notes.mine: only"),
        ("jp", 'name = "Japan"\ncurrency = "JPY"\nas_of = 2027-01-01', "JP .*rates"),
        ("germany", "", "two-letter"),
    ],
)
def test_a_bad_override_names_country_key_and_cause(name, text, words):
    with pytest.raises(InvalidInput, match=words):
        overridden(name, text)
