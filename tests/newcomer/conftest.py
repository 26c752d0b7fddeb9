"""A newcomer's machine: a fresh clone, and none of this checkout's builds."""

import shutil
import subprocess

import pytest
from processes import ROOT


@pytest.fixture(scope="session")
def git_url(tmp_path_factory):
    """Of a repository that holds this working tree."""
    origin = tmp_path_factory.mktemp("origin")
    listing = ("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (origin / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, origin / name)
    commit = "git init -q && git add . && git -c user.name=Troupe -c user.email= commit -qm Troupe"
    subprocess.run(commit, shell=True, cwd=origin, check=True)
    return origin.as_uri()


@pytest.fixture(scope="session")
def clone(git_url, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    subprocess.run(("git", "clone", "--quiet", git_url, folder), check=True)
    return folder
