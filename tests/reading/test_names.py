import pytest

from clerkwell.store.database import transaction
from clerkwell.store.names import index_names
from clerkwell.store.writing import write_records
from clerkwell.store.writing.patches import Patch
from tests.reading.company import heard, situation_of
from tools_mcp.lookups.names import find_names


def customers(seller, **names):
    patches = [Patch(row, {"id": id, "name": name}) for row, (id, name) in enumerate(names.items())]
    with transaction() as connection:
        write_records(connection, seller, "accounts", patches)
    return situation_of(seller)


@pytest.mark.parametrize(
    "name",
    [
        "Bon vin'",
        "Around the Bend",
        "Let's Stop N Go",
        "East/West",
        "Du monde à part",
        "Die Zwölf Monate",
        "Not Just Tea",
    ],
)
def test_name_of_everyday_words_is_a_name(seller, name):
    assert heard(f"Invoice {name} for May", customers(seller, c1=name)) == "invoice c1 2026-05"


@pytest.mark.parametrize("name", ["Meyers", "Meier", "Meyer AG", "Meyer Bau", "Hotel Meyer"])
def test_neighbour_of_a_name_is_never_taken_for_it(seller, name):
    assert heard(f"Invoice {name} for May", customers(seller, c1="Meyer GmbH")).startswith("confirm")


def test_word_that_begins_many_names_finds_one_only_with_more_words(seller):
    situation = customers(seller, **{f"c{count}": f"Stadtbad Werk{chr(97 + count)}x GmbH" for count in range(26)})
    assert heard("Invoice Stadtbad Werkzx for May", situation) == "invoice c25 2026-05"
    assert heard("Invoice Stadtbad for May", situation) == "missing"


def test_renamed_account_loses_its_old_name(seller):
    customers(seller, c1="Alder Works")
    assert heard("Invoice Alder for May", customers(seller, c1="Rowan Works")) == "confirm: invoice buyer=Alder 2026-05"


def test_find_names_tells_whole_names_from_first_words_and_ignores_later_ones(seller):
    with transaction() as connection:
        index_names(connection, seller.id, "account", {"c1": ["Müller Bau"]})
    found = find_names(seller.id, ["mueller", "muller bau", "bau", "mull"])
    assert {(each.phrase, each.whole) for each in found} == {("mueller", False), ("muller bau", True)}
