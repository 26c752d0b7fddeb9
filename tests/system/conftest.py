import pytest
from processes import Troupe


@pytest.fixture
def troupe(programs, tmp_path):
    command = Troupe(programs / "troupe", tmp_path)
    yield command
    command.close()
