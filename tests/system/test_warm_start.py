"""Starting a run from another's weights."""

import shutil

import numpy as np
import pytest
from processes import ROUND
from safetensors.numpy import load_file

EVALUATED = ("evaluation.interval_steps=1e9", "model.normalize_observations=true")
ONE_ROUND = f"total_steps={ROUND}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ((), ()),
        ((), ("algorithm={name: ippo}",)),
        ((), ("policies={a: {agents: agent_0}, b: {agents: [agent_1, agent_2]}}",)),
        (("algorithm={name: vdn}",), ("algorithm={name: qmix}",)),
        (("algorithm={name: maddpg}",), ("algorithm={name: maddpg}",)),
    ],
    ids=["same", "other_critic", "split_policy", "other_mixer", "maddpg"],
)
def test_a_new_run_begins_by_playing_as_its_source_ended(troupe, before, after):
    source = troupe.json("train", "small.yaml", *EVALUATED, *before)
    new = ("train", "small.yaml", *EVALUATED, *after, "initial_weights=runs/small", "--run-dir=new")
    assert troupe.json(*new, ONE_ROUND)["env_steps"] == ROUND
    troupe.run_dir = troupe.folder / "new"
    start = float(troupe.rows("evaluations.csv")[0]["return_mean"])
    assert start == pytest.approx(source["evaluation"]["return_mean"])

    shutil.rmtree(troupe.folder / "runs")
    assert troupe.json(*new, f"total_steps={2 * ROUND}")["finished"]


def test_critics_come_too_if_they_fit_and_optimisers_never_do(troupe):
    troupe.json("train", "small.yaml", *EVALUATED)
    source = load_file(max(troupe.run_dir.glob("checkpoints/*")))
    new = ("train", "small.yaml", *EVALUATED, ONE_ROUND, "initial_weights=runs/small")
    log = troupe.run(*new, "algorithm.learning_rate=1e-12", "--run-dir=new")[1]
    assert "policies and critics of runs/small" in log
    state = load_file(max(troupe.folder.glob("new/checkpoints/*")))
    (critic,) = (name for name in state if name.startswith("critic/") and "parameters" in name)
    np.testing.assert_allclose(state[critic][-100:], source[critic][-100:], atol=1e-6)
    assert state["policy/agent/adam.steps"] == 2
    assert "with new critics" in troupe.run(*new, "algorithm={name: ippo}")[1]
    assert "with new critics" in troupe.run(*new, "algorithm.reward=summed")[1]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("model.hidden=32", "hidden was [16] and is now [32]"),
        ("env.params.N=4", "it has 18 inputs and 5 outputs, and this run needs 24 and 5"),
        ("algorithm={name: iql}", 'trained with "mappo"'),
        ("env.name=mpe/simple_speaker_listener", "none of its policies plays speaker_0"),
    ],
)
def test_weights_that_do_not_fit_are_refused_before_anything_is_written(troupe, setting, message):
    troupe.json("train", "small.yaml", ONE_ROUND)
    new = ("train", "small.yaml", "initial_weights=runs/small/weights.safetensors", "--run-dir=new")
    assert message in troupe.run(*new, setting, status=2)[1]
    assert not (troupe.folder / "new").exists()
