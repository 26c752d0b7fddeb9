import os
from pathlib import Path

import pytest
from processes import Troupe


@pytest.fixture(scope="session")
def programs():
    """The folder of built programs."""
    return Path(os.environ.get("TROUPE_BIN", Path(__file__).parent.parent / "build/release/bin"))


@pytest.fixture
def troupe(programs, tmp_path):
    command = Troupe(programs / "troupe", tmp_path)
    yield command
    command.close()
