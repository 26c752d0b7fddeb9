"""The example plug-in, built outside the tree against the installed header."""

import os
import shutil
import subprocess

import pytest
from processes import ROOT


@pytest.fixture
def build(programs, tmp_path):
    tools = subprocess.check_output([ROOT / "scripts" / "toolchain"], text=True).strip()
    environment = {**os.environ, "PATH": f"{tools}/bin:{os.environ['PATH']}"}

    def cmake(*arguments):
        subprocess.run(["cmake", *arguments], cwd=tmp_path, env=environment, check=True)

    def build_with(old="", new=""):
        source = shutil.copytree(ROOT / "examples" / "plugin", tmp_path / "mine") / "rendezvous.cc"
        source.write_text(source.read_text().replace(old, new))
        cmake("--install", programs.parent, "--prefix", "prefix")
        cmake("-S", "mine", "-B", "out", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix")
        cmake("--build", "out")
        return ("train", ROOT / "configs" / "mappo.yaml", "env.name=plugin:out/librendezvous.so")

    return build_with


def test_the_example_learns_and_checks_its_parameters(troupe, build):
    train = build()
    result = troupe.json(*train, "total_steps=200000", "env.params.side=5")
    assert result["metrics"]["met"] > 0.95
    assert troupe.json("eval", "runs/mappo", "--seat=*=random")["metrics"]["met"] < 0.3
    assert "max_steps: 30" in (troupe.folder / "runs/mappo/config.yaml").read_text()
    assert 'did you mean "side"?' in troupe.run(*train, "env.params.sidee=5", status=2)[1]
    assert "from 2 to 64, not 1" in troupe.run(*train, "env.params.walkers=1", status=2)[1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("TROUPE_PLUGIN_VERSION", "99", "is for version 99 of troupe/plugin.h"),
        ("* troupe_plugin()", "* misnamed()", "has no troupe_plugin()"),
        ("game.Show(*next);", 'return "out of petrol";', "librendezvous.so: out of petrol"),
        ("= 2 * (walkers - 1)", "= 0", "the observation of walker_0 has 0 numbers"),
    ],
)
def test_a_broken_plug_in_is_refused_with_the_reason(troupe, build, old, new, message):
    assert message in troupe.run(*build(old, new), status=2)[1]
