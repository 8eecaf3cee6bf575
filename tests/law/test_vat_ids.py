import time
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clerkwell.billing.vat_ids import checked_vat_id, find_vat_ids
from clerkwell.errors import InvalidInput
from tests.law.cases import VAT_IDS, XI


@pytest.mark.parametrize(
    ("typed", "country", "compact"),
    [
        (" de 136.695.976 ", "DE", "DE136695976"),
        ("136695976", "DE", "DE136695976"),
        ("FR\u00a096 684 482 565", None, "FR96684482565"),
        ("FR96684482565", "MC", "FR96684482565"),
        ("B-78198595", "ES", "ESB78198595"),
        ("U42797407", "AT", "ATU42797407"),
        ("BE 123.456.749", "BE", "BE0123456749"),
        ("GR123456783", "GR", "EL123456783"),
        ("123456783", "GR", "EL123456783"),
        ("xi 123 4567 82", "GB", XI),
        ("123 4567 82", "IM", "GB123456782"),
        ("CHE-123.456.788 MWST", "CH", "CHE123456788"),
        ("CHE-123.456.788", None, "CHE123456788"),
        ("123 456 785", "NO", "NO123456785MVA"),
        ("54321", "LI", "54321"),
        ("12-3456789", "US", "12-3456789"),
        ("83 914 571 673", "AU", "83 914 571 673"),
        ("T1234567890123", "JP", "T1234567890123"),
    ],
)
def test_an_id_takes_its_one_form(typed, country, compact):
    assert checked_vat_id(typed, country) == compact
    assert checked_vat_id(compact, country) == compact


@pytest.mark.parametrize(
    ("typed", "country", "cause"),
    [
        ("DE136695977", "DE", "checksum"),
        ("DE13669597", "DE", "length"),
        ("DEABCDEFGHI", "DE", "format"),
        ("DE", "DE", "format"),
        ("n/a", "FR", "format"),
        ("DE136695976", "AT", "of DE, but the address is in AT"),
        ("EL123456783", "US", "of GR, but the address is in US"),
        (XI, "IE", "of GB, but the address is in IE"),
        ("136695976", None, "prefix"),
        ("83 914 571 674", "AU", "checksum"),
    ],
)
def test_a_bad_id_is_refused_with_its_cause(typed, country, cause):
    with pytest.raises(InvalidInput, match=cause):
        checked_vat_id(typed, country)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("their VAT number is IE 6388047V, thanks", ["IE 6388047V"]),
        ("FR 96 684 482 565", ["FR 96 684 482 565"]),
        ("c'est FR 96 684 482 566.", ["FR 96 684 482 566"]),
        ("use de136695976 or ATU 42797407", ["de136695976", "ATU 42797407"]),
        ("it is IE6388047X a new one", ["IE6388047X"]),
        ("DE136695977 30 days", ["DE136695977"]),
        ("DE 136 695 976 30 days", ["DE 136 695 976"]),
        ("DE13669597", ["DE13669597"]),
        ("NL 1810.79.525 B01 and CHE-123.456.788 MWST", ["NL 1810.79.525 B01", "CHE-123.456.788 MWST"]),
        ("un rabais de 1000000 at 12345678 from 20260901", []),
        ("INV-2026-0007, DE-2026-0001, PO 12345678", []),
        ("pay to DE89 3704 0044 0532 0130 00 or DE89370400440532013000", []),
    ],
)
def test_ids_are_found_in_a_sentence(text, found):
    assert find_vat_ids(text) == found


def test_a_long_text_of_near_misses_is_read_quickly():
    started = time.process_time()
    assert find_vat_ids("DE " * 10_000 + "DE" + "1" * 100_000) == []
    assert time.process_time() - started < 2


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(sorted(VAT_IDS.items())), st.data())
def test_any_grouping_is_found_and_read_as_the_same_id(holder, data):
    country, vat_id = holder
    typed = vat_id[:2] + "".join(data.draw(st.sampled_from(["", "", " ", "."])) + each for each in vat_id[2:])
    assert [checked_vat_id(each, country) for each in find_vat_ids(f"Here it is: {typed}, thanks")] == [vat_id]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("ABEFHRU0123456789 .-+²٣é", max_size=16), st.sampled_from([*sorted(VAT_IDS), "NO", "AU", "MX", None]))
def test_any_text_is_refused_or_takes_a_stable_form(typed, country):
    compact = None
    with suppress(InvalidInput):
        compact = checked_vat_id(typed, country)
    assert compact is None or checked_vat_id(compact, country) == compact
