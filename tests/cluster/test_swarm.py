"""deploy/stack.yml on a Swarm of one node, which the test makes and dissolves."""

import subprocess

import pytest
from containers import PROJECT, free_port
from processes import ENDLESS, wait_for


@pytest.fixture
def swarm(docker):
    if docker("info", "--format={{.Swarm.LocalNodeState}}").strip() != "inactive":
        pytest.skip("NOT TESTED: this engine is in a Swarm that is not the test's to change")
    here = f"127.0.0.1:{free_port()}"
    docker("swarm", "init", f"--listen-addr={here}", f"--advertise-addr={here}")
    yield docker("node", "ls", "--quiet").strip()
    print(docker("stack", "ps", "--no-trunc", "troupe-swarm", check=False))
    docker("swarm", "leave", "--force")
    for volume in docker("volume", "ls", "--quiet", "--filter=name=troupe-swarm_").split():
        wait_for(lambda volume=volume: docker("volume", "rm", "--force", volume, check=False))


def test_the_stack_trains(docker, swarm, programs, tmp_path):
    subprocess.run([programs / "troupe", "credentials", tmp_path], check=True)
    (tmp_path / "grafana-password").write_text("only for this test")
    docker("node", "update", "--label-add=troupe=home", swarm)
    docker(
        *("stack", "deploy", "--resolve-image=never", "-c", "deploy/stack.yml", "troupe-swarm"),
        TROUPE_IMAGES=PROJECT,
        TROUPE_KEYS=str(tmp_path),
        TROUPE_SET=ENDLESS,
        GRAFANA_PORT=free_port(),
    )

    def running(service):
        return docker("ps", "--quiet", f"--filter=name=troupe-swarm_{service}").split()

    def is_training():
        status = docker.status(wait_for(lambda: running("learner"))[0])
        return len(status.get("actors", ())) == 4 and status["env_steps"] > 0

    wait_for(is_training)
    for service in ("league", "monitor", "prometheus", "grafana"):
        wait_for(lambda service=service: running(service))
