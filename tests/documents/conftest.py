import pytest


@pytest.fixture
def trusting(company_of):
    """A company that asks no approver."""
    return company_of("trusting")
