import pytest

from tests.reading.company import open_shop


@pytest.fixture(scope="session")
def shop(take_seller):
    """The roaster's sales agent. Reading writes nothing, so all tests can share it."""
    return open_shop(take_seller())
