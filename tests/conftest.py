"""One home with real servers serves most tests. Each test takes a seller of its own, so none sees another's data."""

import pytest
from hypothesis import settings as hypothesis_settings

from agent.embedded.services import services
from clerkwell.settings import override, settings
from tests.homes import write_settings
from tests.samples import SELLER

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

SELLERS = [SELLER | {"id": f"seller-{count}"} for count in range(400)]


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """The shared home, with Postgres and Valkey running and this process set up to use them."""
    folder = write_settings(tmp_path_factory.mktemp("home"), seller=SELLERS)
    override(home=folder)
    with services():
        yield folder


@pytest.fixture(scope="session")
def unused_sellers(home):
    return list(settings().seller)


@pytest.fixture
def seller(unused_sellers):
    """A German seller with no data yet."""
    return unused_sellers.pop(0)
