"""One home with real servers serves most tests. Each test takes a seller of its own, so none sees another's data."""

import pytest
from hypothesis import settings as hypothesis_settings
from hypothesis.internal.conjecture import providers

from agent.embedded.home import make_missing_keys
from agent.embedded.server import free_port
from agent.embedded.services import services
from clerkwell.settings import override, settings
from tests.companies import Company
from tests.homes import Service, write_settings
from tests.mocks.issuer import AUDIENCE, MockIssuer
from tests.mocks.vies import MockVies
from tests.sellers import SELLERS

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
# Hypothesis also draws on the literals of whichever modules are loaded, so its examples would vary with test order.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture(scope="session")
def vies():
    with MockVies() as mock:
        yield mock


@pytest.fixture(scope="session")
def issuer():
    with MockIssuer() as mock:
        yield mock


@pytest.fixture(scope="session")
def home(tmp_path_factory, vies, issuer):
    """The shared home, with Postgres and Valkey running and this process set up to use them."""
    folder = write_settings(
        tmp_path_factory.mktemp("home"),
        vies_url=vies.url,
        oidc={"issuer": issuer.url, "audience": AUDIENCE, "token_url": f"{issuer.url}/token"},
        webhooks={"allow_hosts": ["127.0.0.1"], "retry_seconds": [0.05, 0.05, 0.05]},
        seller=SELLERS,
    )
    override(home=folder)
    make_missing_keys()
    with services():
        yield folder


@pytest.fixture(scope="session")
def up(home):
    """`clerkwell up` in the shared home."""
    with Service(home, "up", "--workers", 2, port=free_port()) as service:
        yield service
    assert "Traceback" not in service.log, service.log


@pytest.fixture(scope="session")
def take_seller(home):
    unused = list(settings().seller)

    def take(profile="plain"):
        unused.remove(seller := next(each for each in unused if each.id.rpartition("-")[0] == profile))
        return seller

    return take


@pytest.fixture
def seller(take_seller):
    """A German seller with no data yet."""
    return take_seller()


@pytest.fixture
def company_of(take_seller, up):
    """Makes a running company whose seller has one of the profiles in tests/sellers.py."""
    return lambda profile="plain": Company(take_seller(profile), up.url)


@pytest.fixture
def company(company_of):
    return company_of()
