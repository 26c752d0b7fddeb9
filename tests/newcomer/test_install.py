"""Troupe away from its source tree, installed in each way that the manual has."""

import json
import os
import subprocess
import sys

import pytest
from pages import shell

TRAIN = "troupe train spread_mappo total_steps=1e6 --json"


def assert_trains(prefix, folder):
    """With nothing on the PATH but the installed programs, and the system's."""
    bare = {"PATH": f"{prefix}/bin:/usr/bin:/bin"}
    assert json.loads(shell(TRAIN, folder, bare))["evaluation"]["return_mean"] > -18
    shell("troupe render runs/spread_mappo; troupe report runs", folder, bare)
    assert (prefix / "include/troupe/plugin.h").exists()


@pytest.fixture(scope="module")
def packages(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    shell(f"scripts/package {folder}", clone)
    return folder


def test_the_conda_package_trains(packages, tmp_path):
    channels = f"--override-channels --channel {packages} --channel conda-forge"
    shell(f"micromamba create --yes --quiet --prefix ./env {channels} troupe", tmp_path)
    assert_trains(tmp_path / "env", tmp_path)
    libraries = subprocess.check_output(("ldd", tmp_path / "env/bin/troupe-learner"), text=True)
    assert ".cache" not in libraries


def test_what_cmake_installs_trains(clone, tmp_path):
    shell("scripts/build release troupe troupe-learner", clone)
    shell(f'"$(scripts/toolchain)/bin/cmake" --install build/release --prefix {tmp_path}', clone)
    os.rename(clone / "configs", clone / "away")
    try:
        assert_trains(tmp_path, tmp_path)
    finally:
        os.rename(clone / "away", clone / "configs")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_python_package_plays_an_export(clone, git_url, packages, tmp_path, source):
    wanted = next(packages.glob("*.whl")) if source == "wheel" else f"git+{git_url}"
    play = "import troupe_policy; print(troupe_policy.Policy('out').act({'agent_0': [0.0] * 18}))"
    script = f"""
        {clone}/scripts/troupe train spread_mappo total_steps=1
        {clone}/scripts/troupe export runs/spread_mappo --output out
        {sys.executable} -m venv venv
        venv/bin/pip install --quiet {wanted}
        venv/bin/python -c "{play}"
    """
    assert "{'agent_0': " in shell(script, tmp_path)
