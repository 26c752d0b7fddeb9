"""Advantage Alignment and the social dilemmas, as a user meets them."""

import numpy as np
import pytest
from processes import THREE_ROUNDS
from test_render import frames

from troupe_policy import Policy

DEFECTOR = "script:always_defect"


def returns_against(troupe, run, opponent):
    result = troupe.json("eval", run, f"--seat=player_1={opponent}")
    return [result["seats"][player]["return_mean"] for player in ("player_0", "player_1")]


def test_aligned_advantages_find_tit_for_tat_where_ppo_defects(troupe):
    for config in ("ipd_aa", "ipd_ippo"):
        troupe.run("train", config)
    assert returns_against(troupe, "runs/ipd_aa", "runs/ipd_aa") == pytest.approx([-16, -16], abs=1)
    assert returns_against(troupe, "runs/ipd_aa", DEFECTOR) == pytest.approx([-33, -30], abs=1)
    assert returns_against(troupe, "runs/ipd_ippo", "runs/ipd_ippo") == pytest.approx(
        [-32, -32], abs=1
    )

    troupe.run("export", "runs/ipd_aa")
    policy = Policy(troupe.folder / "runs/ipd_aa/export", greedy=True)
    for own, other in np.ndindex(2, 2):
        seen = np.eye(2)[[own, other]].flatten()
        assert policy.act({"player_0": seen}) == {"player_0": other}


def test_learners_on_the_summed_reward_cooperate_and_are_exploited(troupe):
    troupe.run("train", "ipd_ippo", "algorithm.reward=summed", "total_steps=5e5")
    assert returns_against(troupe, "runs/ipd_ippo", DEFECTOR)[0] < -40
    assert troupe.json("eval", "runs/ipd_ippo")["metrics"]["cooperation"] > 0.9


def test_a_script_can_be_a_leagues_member(troupe):
    league = "league={matchmaking: members, members: {mirror: {player: 'script:tit_for_tat'}}}"
    troupe.run("train", "ipd_ippo", league, "algorithm.gae_lambda=0.9", "total_steps=5e5")
    assert returns_against(troupe, "runs/ipd_ippo", "script:tit_for_tat")[0] > -18


def test_a_script_that_the_game_lacks_is_refused_with_those_it_has(troupe):
    troupe.run("train", "ipd_aa", *THREE_ROUNDS)
    _, error = troupe.run("eval", "runs/ipd_aa", "--against=script:tit_for_tot", status=2)
    assert "tit_for_tat" in error


@pytest.mark.parametrize("view", ["planes", "rgb"])
def test_commons_harvest_trains_on_either_view_and_is_drawn(troupe, view):
    troupe.run("train", "harvest_paa", f"env.params.view={view}", *THREE_ROUNDS)
    result = troupe.json("render", "runs/harvest_paa", f"--seat=*={DEFECTOR}", "--max-frames=80")
    film = frames(troupe.folder / result["output"])
    apples = (film[..., 0] > film[..., 1] + 100).sum(axis=(1, 2))
    assert apples[-1] < apples[0] / 2
