import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def programs():
    """The folder of built programs."""
    return Path(os.environ.get("TROUPE_BIN", Path(__file__).parent.parent / "build/release/bin"))
