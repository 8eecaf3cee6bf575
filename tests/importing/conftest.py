import pytest

from tests.importing.books import Books


@pytest.fixture
def books(seller, tmp_path):
    """A seller with the accounts acme (EUR) and globex (USD), and the products pro and basic."""
    return Books(seller, tmp_path).stocked()


@pytest.fixture(scope="module")
def shared_books(take_seller, tmp_path_factory):
    """The same, for tests that store nothing."""
    return Books(take_seller(), tmp_path_factory.mktemp("files")).stocked()
