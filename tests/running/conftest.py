import tempfile
from pathlib import Path

import pytest


@pytest.fixture
def own_home():
    """Private, as root's own home is."""
    with tempfile.TemporaryDirectory(prefix="clerkwell-") as folder:
        yield Path(folder)
