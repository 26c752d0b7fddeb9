"""The README and the tutorial, from top to bottom, at full size."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from containers import HERE, PROJECT, Cluster, Docker
from pages import commands, shell


@pytest.fixture
def cluster(tmp_path):
    prepared = Cluster(Docker(tmp_path))
    yield prepared
    prepared.remove()


def environment(cluster, **more):
    """Keeps the manual's commands to the tests' own project, ports and base images."""
    python = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    own = {"COMPOSE_PROJECT_NAME": PROJECT} | cluster.variables
    return cluster.docker.environment | python | own | more


def test_the_readme(clone, cluster):
    lines = commands(clone / "README.md")
    lines.remove("scripts/test")  # CI runs it itself
    up = lines.pop()
    # What the README takes its reader to have.
    shutil.copy(clone / "examples/python/doors.py", clone / "my_env.py")
    (clone / ".venv").symlink_to(sys.prefix)
    try:
        shell("\n".join(lines), clone)
    finally:
        (clone / ".venv").unlink()
    summary = json.loads((clone / "runs/spread_mappo/summary.json").read_text())
    assert summary["return_mean"] > -10
    for made in ("runs/spread_mappo/render.gif", "report.html", "runs/mappo/export/policies.json"):
        assert (clone / made).exists()

    files = f"docker-compose.yml:{HERE / 'compose.test.yml'}"
    shell("docker compose build", clone, environment(cluster))
    with subprocess.Popen(
        up.split(), cwd=clone, env=environment(cluster, COMPOSE_FILE=files)
    ) as run:
        try:
            cluster.wait_for_training(actors=4)
        finally:
            run.terminate()


def test_the_tutorial(clone, cluster, tmp_path):
    # The example's pip must trust what this machine does.
    shutil.copy("/etc/ssl/certs/ca-certificates.crt", tmp_path / "ca.crt")
    (tmp_path / "Dockerfile").write_text(
        f"FROM {PROJECT}-actor\nCOPY ca.crt /\nENV PIP_CERT=/ca.crt\n"
    )
    cluster.compose("build", "actor")
    cluster.docker("build", f"--tag={PROJECT}-trusting", tmp_path, DOCKER_BUILDKIT="0")

    script = "\n".join(commands(clone / "docs/tutorial.md"))
    out = shell(script, clone, environment(cluster, ACTOR_IMAGE=f"{PROJECT}-trusting"))
    scores = re.findall(r"^ +3 +(\S+) .* model.recurrent=(\w+)", out, re.M)
    assert {(recurrent, float(score) > 0.9) for score, recurrent in scores} == {
        ("true", True),
        ("false", False),
    }
    assert float(re.search(r"mean return (\S+)", out)[1]) > 0.9
