"""Scripts, Python functions and other runs, as members of a pool and as players in `eval`."""

import collections
import shutil

import numpy as np
import pytest
from processes import PYTHON, ROOT

from troupe_policy import Policy

GAME = ("train", "rock_paper_scissors_psro", "total_steps=3e5")


def cells_of(table, key="row_return"):
    return {(cell["row"], cell["column"]): cell[key] for cell in table["cross_play"]["cells"]}


def against(member):
    return f"league={{matchmaking: members, members: {{it: {{player: '{member}'}}}}}}"


def test_a_learner_answers_a_script_a_function_and_a_run_that_it_then_no_longer_needs(troupe):
    (troupe.folder / "bots.py").write_text("def paper(observation): return 1")
    troupe.run(*GAME, against("always:0"), "--run-dir=paper")
    troupe.run(
        *GAME, against("python:bots.py:paper"), PYTHON, "total_steps=4e4", "--run-dir=scissors"
    )
    # The opponent may have any model.
    rock = (*GAME, against("scissors"), "model.recurrent=true", "--run-dir=rock")
    troupe.run(*rock)

    table = troupe.json("eval", "rock", "--cross=paper", "--cross=scissors", "--greedy")
    assert table["cross_play"]["players"] == ["rock", "paper", "scissors"]
    assert cells_of(table) == {
        (row, column): pytest.approx((row - column + 1) % 3 - 1)
        for row in range(3)
        for column in range(3)
    }
    text, _ = troupe.run("eval", "rock", "--against=always:2", "--greedy")
    assert text.split()[-5:] == ["100.0%", "1.00", "100.0%", "1.00", "always:2"]

    _, err = troupe.run("eval", "rock", "--against=scissors@it", status=2)
    assert "would run python:bots.py:paper" in err

    shutil.rmtree(troupe.folder / "scissors")
    troupe.run(*rock, "total_steps=4e5")
    _, err = troupe.run(*GAME, against("scissors"), status=2)
    assert "league.members.it: there is no run directory scissors" in err


def test_a_mixture_plays_exports_and_is_answered_as_one(troupe):
    troupe.run(*GAME, "total_steps=6e5", "--run-dir=runs/small")
    pure = troupe.json("eval", "runs/small@latest", "--best-response=1e5", "--episodes=20000")
    mixed = troupe.json("eval", "runs/small", "--best-response=1e5", "--episodes=20000")
    assert mixed["exploitability"] < 0.03 < pure["exploitability"]
    for result in (pure, mixed):
        found = result["best_response"]
        assert found["gain"] < result["exploitability"] + 4 * found["gain_error"]
    assert pure["best_response"]["gain"] > 0.5 * pure["exploitability"]

    troupe.run("export", "runs/small")
    policy = Policy(troupe.run_dir / "export", seed=1)
    plays = collections.Counter()
    for _ in range(4500):
        policy.reset()
        plays[tuple(policy.act({f"agent_{i}": np.eye(2)[i] for i in range(2)}).values())] += 1
    assert len(plays) == 9
    assert all(400 < count < 600 for count in plays.values())

    names = troupe.json("eval", "runs/small", "--against=runs/small@main-[12]")["cross_play"]
    assert names["players"][1:] == ["runs/small@main-1", "runs/small@main-2"]
    assert 'did you mean "mixture"' in troupe.run("eval", "runs/small@mixtur", status=2)[1]


def test_a_function_sees_what_its_environment_shows_and_remembers_within_an_episode(troupe):
    doors = f"env.name=pettingzoo:{ROOT}/examples/python/doors.py"
    troupe.run("train", "small.yaml", doors, PYTHON, "total_steps=220")
    (troupe.folder / "bot.py").write_text(
        "def act(observation, memory, agent):\n"
        "    assert agent in ('player_0', 'player_1')\n"
        "    return memory.setdefault('door', observation[:3].argmax())\n"
    )
    assert troupe.json("eval", "runs/small", "--seat=*=python:bot.py")["return_mean"] == 1


def test_a_function_gets_and_gives_nested_spaces(troupe):
    troupe.run(*troupe.game("nested.py:make", "total_steps=220"))
    (troupe.folder / "bot.py").write_text(
        "def act(observation, action_mask):\n"
        "    assert observation['camera'].shape == (3, 12, 10)\n"
        "    assert list(observation['more'][1]) == [1, 2] and action_mask.sum() == 11\n"
        "    limbs = [[0.1], [0.7]], [1, 2]\n"
        "    return {'answer': observation['cue'], 'limbs': limbs, 'switches': [0, 1]}\n"
    )
    result = troupe.json("eval", "runs/small", "--seat=*=python:bot.py", "--episodes=50")
    assert result["return_mean"] == 4


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def act(observation): return 0", "chose 0, which its action mask forbids"),
        ("def act(observation): return 'call'", "chose 'call', which is not in its action space"),
        ("def act(observation): return 1 / 0", "ZeroDivisionError"),
        ("def play(observation): return 1", "as in bot.py:play"),
    ],
    ids=["illegal", "no_action", "raises", "misnamed"],
)
def test_a_function_that_fails_ends_the_run_with_its_cause(troupe, source, message):
    (troupe.folder / "bot.py").write_text(source)
    train = ("train", "small.yaml", "env.name=poker/leduc", against("python:bot.py"), PYTHON)
    assert message in troupe.run(*train, status=2)[1]


def test_an_info_key_says_who_won_and_a_held_out_bot_is_only_rated(troupe):
    train = ("train", "football_pfsp", PYTHON, f"env.directory={ROOT}", "rollout.envs=16")
    summary = troupe.json(*train, "total_steps=4e4", "league.snapshot_steps=2e4")
    members = {member["name"]: member for member in summary["league"]["members"]}
    assert members["bot"]["rating"] > members["main-0"]["rating"] + 200
    assert "learner_win_rate" not in members["bot"]
    assert 'did you mean "won"' in troupe.run(*train, "league.score=wons", status=2)[1]
