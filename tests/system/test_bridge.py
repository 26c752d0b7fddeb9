"""Training on environments that are written in Python."""

import json
import shutil
import subprocess
import venv
from pathlib import Path

import numpy
import pettingzoo
import pytest
import yaml
from processes import ENDLESS, GAMES, PYTHON, ROOT, THREE_ROUNDS, wait_for

DOORS = ("train", ROOT / "configs" / "doors_mappo.yaml", f"env.directory={ROOT}", PYTHON)
LEARN = ("algorithm={name: mappo, learning_rate: 5e-3}", "model={hidden: 32}")

# Its only import is numpy.
BARE = """\
import numpy as np

from rules import PAY

class Box:
    shape, dtype, low, high = (1,), np.float32, 0, 1

class Discrete:
    n = 2

class parallel_env:
    possible_agents = agents = ["only"]
    observation_spaces, action_spaces = {"only": Box()}, {"only": Discrete()}

    def reset(self, seed):
        return {"only": [0.5]}, {}

    def step(self, actions):
        print("stepping")
        return {}, {"only": np.array([PAY])}, {"only": True}, {}, {}
"""


def test_a_gru_solves_a_memory_task_that_a_feed_forward_policy_cannot(troupe):
    assert troupe.json(*DOORS)["metrics"]["all_right"] > 0.9
    assert troupe.json(*DOORS, "model.recurrent=false")["return_mean"] < 0.4


def test_nested_spaces_masks_arrivals_state_and_infos_all_get_through(troupe):
    result = troupe.json(*troupe.game("nested.py:make", *LEARN, "total_steps=6000"))
    assert result["episode_length"] == 6
    assert result["metrics"] == {"at/age__in_steps": 5}  # the mean of 6 and 4
    spec = troupe.read("env.json")
    assert spec["state"]["shape"] == [2]
    assert spec["groups"][0]["observation"]["grid"] == [12, 10, 3]
    assert troupe.json("eval", "runs/small", "--greedy", "--episodes=50")["return_mean"] > 3.5


def test_a_turn_based_game_is_learnt_and_beats_a_random_seat_and_an_untrained_run(troupe):
    game = ("train", "small.yaml", "env.name=pettingzoo:classic/tictactoe-v3", PYTHON, *LEARN)
    troupe.run(*game, "total_steps=1", "--run-dir=novice")
    troupe.run(*game, "total_steps=40000", "rollout.length=100", "algorithm.entropy_weight=0.05")

    def first_player(*seats):
        result = troupe.json("eval", "runs/small", "--episodes=500", *seats)
        assert result["return_mean"] == 0
        return result["seats"]["player_1"]["return_mean"]

    assert 0.15 < first_player("--seat", "*=random") < 0.45  # exactly, it is 0.297
    assert first_player("--seat", "player_2=random") > 0.55
    assert first_player("--seat", "player_2=novice") > 0.55
    assert "did you mean" in troupe.run("eval", "novice", "--seat=player1=random", status=2)[1]


def test_a_single_gymnasium_agent_learns(troupe):
    game = ("train", "small.yaml", "env.name=gymnasium:CartPole-v1", PYTHON, *LEARN)
    troupe.run(*game, "env.params.max_episode_steps=100", "total_steps=15000")
    assert 70 < troupe.json("eval", "runs/small", "--episodes=22")["return_mean"] <= 100


def test_a_seed_gives_the_same_weights_however_the_workers_share_the_slots(troupe):
    def weights(*overrides):
        return troupe.json(*DOORS, "rollout.envs=5", "total_steps=800", *overrides)[
            "weights_sha256"
        ]

    assert weights("actors=1") == weights("actors=2", "env.workers=2") != weights("seed=2")


def test_isolate_gives_each_environment_its_own_process(troupe):
    game = troupe.game("faulty.py", *THREE_ROUNDS, "actors=1", "env.params.alone=true")
    assert "two environments share a process" in troupe.run(*game, status=2)[1]
    assert troupe.json(*game, "env.isolate=true")["finished"]


def test_numpy_is_all_that_is_needed_and_prints_stay_out_of_the_result(troupe, tmp_path):
    venv.create(tmp_path / ".venv", symlinks=True)
    packages = next((tmp_path / ".venv" / "lib").glob("*/site-packages"))
    (tmp_path / "my env.py").write_text(BARE, newline="\r\n")
    (tmp_path / "rules.py").write_text("PAY = 3")
    command = ("train", ROOT / "configs" / "mappo.yaml", *THREE_ROUNDS, "--json")
    command += ("env.name=PettingZoo:./my env.py", "env.python=.venv/bin/python")
    assert "No module named 'numpy'" in troupe.run(*command, status=2)[1]
    for folder in Path(numpy.__file__).parent.parent.glob("numpy*"):
        (packages / folder.name).symlink_to(folder)
    out, err = troupe.run(*command)
    assert json.loads(out)["return_mean"] == 3
    assert "stepping\n" in err
    assert "for each round of 16 steps" in err
    # The run knows where its environment is.
    subprocess.run([troupe.program, "eval", "mappo"], cwd=tmp_path / "runs", check=True)


def test_the_habits_of_hand_written_environments_do_no_harm(troupe, tmp_path):
    game = troupe.game(
        "casual.py", "env.params.board={size: 3}", "rollout.envs=4", "total_steps=400"
    )
    assert troupe.json(*game)["episode_length"] == 4
    spec = troupe.read("env.json")
    assert [group["masked"] for group in spec["groups"]] == [True, False]
    assert spec["state"]["shape"] == [2]
    wait_for(lambda: (tmp_path / "log").read_text().count("bye") == 3)  # two actors, and the survey
    assert troupe.json(*game[:2], f"{game[2]}:Stateless", *game[3:])["finished"]


def test_a_run_resumes_with_mended_code_but_not_with_other_spaces(troupe, tmp_path):
    source = Path(shutil.copy(GAMES / "faulty.py", tmp_path))
    command = ("train", "small.yaml", "env.name=pettingzoo:faulty", PYTHON, "--run-dir=run")
    troupe.run(*command, *THREE_ROUNDS)
    further = (*command, THREE_ROUNDS[0], "total_steps=96")
    source.write_text(source.read_text() + "# mended\n")
    assert "an environment that has changed" in troupe.run(*further, "env.workers=2")[1]
    source.write_text(source.read_text().replace("Discrete(2)", "Discrete(22)"))
    for refused in (further, ("eval", "run")):
        assert "discrete(22)" in troupe.run(*refused, status=2)[1]


def test_a_learner_that_cannot_run_the_environment_hears_of_it_from_an_actor(troupe, tmp_path):
    troupe.run("credentials", "keys")
    (tmp_path / "far").mkdir()
    shutil.copy(GAMES / "nested.py", tmp_path / "far")
    settings = ("env.name=pettingzoo:nested:make", PYTHON, ENDLESS, "--listen=127.0.0.1:0")
    learner, where = troupe.serve("learner", "small.yaml", *settings)
    lacking, _ = troupe.serve("actor", "--learner", where["address"])
    assert "No module named 'nested'" in troupe.finish(lacking, status=2)[1]
    troupe.folder = tmp_path / "far"
    troupe.start("actor", "--learner", where["address"], "--credentials=../keys")
    wait_for(troupe.saved_steps)
    learner.terminate()
    assert "No module named 'nested'" in troupe.finish(learner)[1]
    assert yaml.safe_load((troupe.run_dir / "config.yaml").read_text())["env"]["masks"]


def pettingzoo_environments():
    names = [name for name in pettingzoo.aec_registry if not name.startswith("atari/")]
    modules = Path(numpy.__file__).parent.parent.glob("mpe2/*_v?.py")
    return names + sorted(f"mpe2.{module.stem}" for module in modules)


@pytest.mark.parametrize("name", pettingzoo_environments())
def test_every_pettingzoo_environment_runs_three_rounds(troupe, name):
    config = ROOT / "configs" / "mappo.yaml"
    game = (f"env.name=pettingzoo:{name}", PYTHON, "actors=1", "algorithm.epochs=1")
    assert troupe.json("train", config, *game, *THREE_ROUNDS)["env_steps"] == 48
