"""`troupe export`, and the Python package that runs its files."""

import json
import runpy
import subprocess

import numpy as np
import onnx
import onnxruntime
import pettingzoo
import pytest
from mpe2 import simple_spread_v4
from processes import GAMES, PYTHON, ROOT

from troupe_policy import Policy, SpaceError

NESTED = (f"env.name=pettingzoo:{GAMES}/nested.py:make", PYTHON)
GRID = ("env.name=pettingzoo:classic/connect_four-v3", PYTHON)
MODELS = {
    "mlp": ("model={normalize_observations: true, agent_id: true}",),
    "gru": (
        "model={recurrent: true, layer_norm: true, normalize_observations: true}",
        "env.params.continuous_actions=true",
    ),
    "grid": (*GRID, "model={convolutions: [{filters: 7, padding: 1}, {filters: 9, stride: 2}]}"),
    "pixels": (*NESTED, "model={recurrent: true, normalize_observations: true, activation: relu}"),
}


def play(env, policy, episodes):
    """The mean return of an agent."""
    total = 0
    for episode in range(episodes):
        observations, infos = env.reset(seed=episode)
        policy.reset()
        while env.agents:
            actions = policy.act({agent: observations[agent] for agent in env.agents}, infos)
            observations, rewards, _, _, infos = env.step(actions)
            total += sum(rewards.values())
    return total / episodes / len(env.possible_agents)


@pytest.mark.parametrize("model", MODELS)
def test_the_actor_the_learner_and_the_export_agree(troupe, programs, model):
    troupe.run(
        "train", "small.yaml", *MODELS[model], "algorithm.learning_rate=0.01", "total_steps=4000"
    )
    troupe.run("export", "runs/small", "--output=out")
    entry = json.loads((troupe.folder / "out" / "policies.json").read_text())["policies"][0]
    onnx.checker.check_model(troupe.folder / "out" / entry["file"], full_check=True)
    session = onnxruntime.InferenceSession(troupe.folder / "out" / entry["file"])
    shapes = {value.name: (1, *value.shape[1:]) for value in session.get_inputs()}

    space = entry["observation"]
    size = (30, *space["shape"])
    random = np.random.default_rng(1)
    observations = random.normal(0, 1, size).astype(np.float32)
    if "grid" in space:
        cells = np.prod(space["grid"])
        observations[:, :cells] = random.integers(0, 256 if space["pixels"] else 2, (30, cells))
        observations = observations.astype(np.uint8 if space["bytes"] else np.float32)
    feed = {"memory": 0 * np.float32(1), "action_mask": True, "agent_id": 2}
    feed = {name: np.full(shapes[name], value) for name, value in feed.items() if name in shapes}
    exported = []
    for observation in observations:
        values = session.run(None, {**feed, "observation": observation[None]})
        outputs = dict(zip([value.name for value in session.get_outputs()], values, strict=True))
        if "memory" in feed:
            feed["memory"] = outputs["next_memory"]
        low, high = np.array(entry["action"]["low"]), np.array(entry["action"]["high"])
        mean = (outputs.get("mean", np.zeros((1, 0))) - (low + high) / 2) / ((high - low) / 2)
        exported.append(np.hstack([outputs.get("logits", np.zeros((1, 0))), mean])[0])

    rows = (
        np.hstack([observations, np.tile([0, 0, 1], (30, 1))])
        if "agent_id" in feed
        else observations
    )
    command = [programs / "forward", troupe.folder / "out" / "weights.safetensors"]
    own = json.loads(subprocess.check_output(command, input=json.dumps(rows.tolist()), text=True))
    worst = max(np.abs(np.subtract(exported, outputs)).max() for outputs in own.values())
    print(f"{model}: the largest difference from the export is {worst:.1e}")
    assert np.std(exported, axis=0).max() > 0.05  # or else any network would agree
    assert worst < 1e-4
    assert np.abs(np.subtract(own["actor"], own["learner"])).max() < 1e-4


def test_a_policy_from_the_native_task_scores_the_same_in_the_real_mpe2(troupe):
    config = ROOT / "configs" / "spread_mappo.yaml"
    settings = ("total_steps=2e6", "model.normalize_observations=true", "--run-dir=run")
    troupe.run("train", config, *settings)
    troupe.run("export", "run")
    own = troupe.json("eval", "run", "--episodes=20000")["return_mean"]
    real = play(simple_spread_v4.parallel_env(), Policy(troupe.folder / "run/export", seed=1), 2500)
    print(f"troupe eval gives {own:.2f}, and the export in mpe2 {real:.2f}")
    assert own > -13
    assert real == pytest.approx(own, abs=0.3)


@pytest.mark.parametrize(("algorithm", "continuous"), [("qmix", False), ("matd3", True)])
def test_a_policy_that_learnt_from_replay_acts_the_same_once_exported(
    troupe, algorithm, continuous
):
    settings = (f"algorithm={{name: {algorithm}}}", f"env.params.continuous_actions={continuous}")
    troupe.run("train", "small.yaml", *settings, "total_steps=1e5")
    troupe.run("export", "runs/small")
    own = troupe.json("eval", "runs/small", "--episodes=20000")
    assert own["greedy"]
    env = simple_spread_v4.parallel_env(continuous_actions=continuous)
    policy = Policy(troupe.run_dir / "export")
    assert own["return_mean"] > -24
    assert play(env, policy, 600) == pytest.approx(own["return_mean"], abs=0.15 * own["return_std"])
    assert play(env, policy, 3) == play(env, policy, 3)


def test_the_loader_acts_on_nested_spaces_and_obeys_masks(troupe):
    learn = ("algorithm={name: ippo, learning_rate: 5e-3}", "total_steps=6000")
    troupe.run("train", "small.yaml", *NESTED, *learn)
    troupe.run("export", "runs/small")
    env = runpy.run_path(str(GAMES / "nested.py"))["make"]()  # which checks each action
    assert play(env, Policy(troupe.run_dir / "export", greedy=True), 20) > 3.5
    policy = Policy(troupe.run_dir / "export", seed=1)
    assert play(env, policy, 50) > 2.5
    observations, infos = env.reset(seed=0)
    with pytest.raises(SpaceError, match="pass the infos"):
        policy.act(observations)
    with pytest.raises(SpaceError, match=r"\['cue'\] is 2"):
        policy.act({"host": {**observations["host"], "cue": 2}}, infos)
    with pytest.raises(KeyError, match="no policy plays 'guest'"):
        policy.act({"guest": observations["host"]}, infos)


def test_the_loader_takes_turns_and_never_picks_an_illegal_move(troupe):
    troupe.run("train", "small.yaml", *GRID, "total_steps=1")
    troupe.run("export", "runs/small")
    env, policy = (
        pettingzoo.make("aec", "classic/connect_four-v3"),
        Policy(troupe.run_dir / "export"),
    )
    for episode in range(30):
        env.reset(seed=episode)
        for agent in env.agent_iter():
            observation, _, terminated, _, _ = env.last()
            action = None if terminated else policy.act({agent: observation})[agent]
            assert terminated or observation["action_mask"][action]
            env.step(action)


def test_an_export_replaces_only_an_earlier_one(troupe):
    troupe.run("train", "small.yaml")
    assert troupe.json("export", "runs/small") == troupe.json("export", "runs/small")
    assert "is not empty" in troupe.run("export", "runs/small", "--output=runs/small", status=2)[1]
