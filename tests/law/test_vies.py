import httpx
import pytest

from tests.law.cases import VAT_IDS
from tests.mocks.vies import ERRORS, MockVies
from tools_mcp.vies import ask_vies

BUYER, SELLER = VAT_IDS["IE"], VAT_IDS["DE"]


@pytest.fixture(scope="module")
def client():
    with httpx.Client(trust_env=False) as client:
        yield client


@pytest.fixture
def vies():
    with MockVies() as mock:
        yield mock


def test_a_valid_id_comes_with_its_evidence(client, vies):
    check = ask_vies(client, vies.url, BUYER, SELLER)

    assert (check.vat_id, check.result, check.error) == (BUYER, "valid", None)
    assert (check.name, check.address) == ("EXAMPLE TRADER", "1 EXAMPLE STREET EXAMPLETOWN")
    assert check.request_id.startswith("WAPI")
    assert vies.calls == [
        {"countryCode": "IE", "vatNumber": "6388047V", "requesterMemberStateCode": "DE", "requesterNumber": "136695976"}
    ]


def test_an_unregistered_id_is_invalid(client, vies):
    vies.answers[BUYER] = "invalid"
    check = ask_vies(client, vies.url, BUYER, None)
    assert (check.result, check.name, check.request_id) == ("invalid", None, None)


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        *((code, code) for code in ERRORS),
        ((500, '{"actionSucceed": false, "errorWrappers": [{"error": "MS_UNAVAILABLE"}]}'), "MS_UNAVAILABLE"),
        ((502, "<html>Bad gateway</html>"), "HTTP_502"),
        ((200, '{"countryCode": "IE", "vatNumber": "6388047V", "valid": false, "userError": "TIMEOUT"}'), "TIMEOUT"),
        ((200, '{"countryCode": "IE", "vatNumber": "6388047V", "valid": "no"}'), "UNREADABLE_REPLY"),
        ((200, '{"countryCode": "IE", "vatNumber": "0000000W", "valid": true}'), "UNREADABLE_REPLY"),
        ((200, "[]"), "UNREADABLE_REPLY"),
    ],
)
def test_an_outage_is_never_taken_for_invalid(client, vies, answer, error):
    vies.answers[BUYER] = answer
    check = ask_vies(client, vies.url, BUYER, SELLER)
    assert (check.result, check.error) == ("unavailable", error)


@pytest.mark.parametrize(("failure", "error"), [(httpx.ReadTimeout, "TIMEOUT"), (httpx.ConnectError, "UNREACHABLE")])
def test_no_reply_is_unavailable(vies, failure, error):
    def fail(request):
        raise failure("no reply")

    check = ask_vies(httpx.Client(transport=httpx.MockTransport(fail)), vies.url, BUYER, SELLER)
    assert (check.result, check.error) == ("unavailable", error)


@pytest.mark.parametrize(("requester", "calls"), [(SELLER, 2), (VAT_IDS["CH"], 1)])
def test_a_requester_unknown_to_vies_still_gets_an_answer(client, vies, requester, calls):
    vies.answers[SELLER] = "invalid"
    check = ask_vies(client, vies.url, BUYER, requester)
    assert (check.result, check.request_id, len(vies.calls)) == ("valid", None, calls)


def test_an_id_from_outside_the_eu_is_not_sent(client, vies):
    assert ask_vies(client, vies.url, VAT_IDS["GB"], SELLER).result == "unavailable"
    assert vies.calls == []
