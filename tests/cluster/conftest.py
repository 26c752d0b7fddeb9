import pytest
from containers import Cluster, Docker


def pytest_addoption(parser):
    parser.addoption("--faults", type=int, default=14, help="for the chaos run to inject")
    parser.addoption("--seed", type=int, default=1, help="of the chaos run")


@pytest.fixture(scope="session")
def docker(tmp_path_factory):
    """The real Dockerfile's images, built on the stand-ins."""
    client = Docker(tmp_path_factory.mktemp("docker"))
    Cluster(client).compose("build")
    return client


@pytest.fixture
def cluster(docker):
    started = Cluster(docker)
    yield started
    print(started.compose("logs", "--tail=30"))  # shown if the test failed
    started.remove()
