import logging

import pytest

from tests.mocks.models import MockModel
from tests.model.desk import Desk, configure
from tests.reading.company import open_shop


@pytest.fixture(scope="session")
def roaster(take_seller):
    return open_shop(take_seller())


@pytest.fixture
def model(roaster, monkeypatch, caplog):
    with MockModel() as mock:
        configure(monkeypatch, **mock.settings("openai"))
        yield mock
    assert not [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]


@pytest.fixture
def desk(roaster, model):
    return Desk(roaster, model)
