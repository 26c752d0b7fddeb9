"""Leagues in real runs: what they learn, and what outlives a kill."""

import contextlib
import random
import signal
import sqlite3
import sys

import numpy as np
import psutil
import pytest
from processes import ENDLESS, ROOT, wait_for

ROCK_PAPER_SCISSORS = ("train", "rock_paper_scissors_psro", "--run-dir=runs/small")
# With evaluation matches, and a snapshot in every fifth round.
SMALL_LEAGUE = (
    *("train", "small.yaml", "env.name=poker/leduc"),
    "league={matchmaking: pfsp, snapshot_steps: 1100, exact_payoffs: false}",
)


def query(troupe, statement):
    (path,) = (troupe.run_dir / "league").glob("*.sqlite")
    with contextlib.closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True, timeout=60)) as pool:
        return pool.execute(statement).fetchall()


def test_latest_self_play_cycles_where_a_pools_mixture_settles(troupe):
    latest = troupe.json(*ROCK_PAPER_SCISSORS, "league={matchmaking: latest}")
    shares = np.array(
        [
            [float(row[f"env/agent_0_action_{a}"]) for a in range(3)]
            for row in troupe.rows("metrics.csv")
        ]
    )
    # With the moves on a circle, forwards is from each to the one that beats it.
    angles = np.unwrap(np.angle(shares @ np.exp(2j * np.pi * np.arange(3) / 3)))
    assert (angles[-1] - angles[0]) / (2 * np.pi) > 1.5
    assert shares[len(shares) // 2 :].max() > 0.8

    mixed = troupe.json(*ROCK_PAPER_SCISSORS[:2])
    assert mixed["exploitability"] <= 0.03 < latest["exploitability"]


def test_psro_solves_kuhn_poker(troupe):
    summary = troupe.json("train", "kuhn_psro")
    assert summary["exploitability"] <= 0.01


@pytest.mark.parametrize("matchmaking", ["pfsp", "alphastar"])
def test_a_seed_gives_the_same_run_with_any_number_of_actors(troupe, matchmaking):
    summaries = [
        troupe.json(*SMALL_LEAGUE, f"league.matchmaking={matchmaking}", f"actors={actors}")
        for actors in (1, 3)
    ]
    assert summaries[0]["weights_sha256"] == summaries[1]["weights_sha256"]
    assert summaries[0]["league"]["members"] == summaries[1]["league"]["members"]
    assert len(summaries[0]["league"]["members"]) > 5


def test_a_run_that_resumes_keeps_its_pool_its_results_and_its_schedule(troupe):
    troupe.run(*SMALL_LEAGUE)
    members = query(troupe, "SELECT id, name, sha256, born FROM members")
    games = query(troupe, "SELECT sum(games) FROM payoffs")
    assert [path.suffix for path in (troupe.run_dir / "league").iterdir()] == [".sqlite"]
    troupe.run(*SMALL_LEAGUE, "--run-dir=runs/small")
    assert query(troupe, "SELECT id, name, sha256, born FROM members") == members

    troupe.run(*SMALL_LEAGUE, "total_steps=22000", "--run-dir=runs/small")
    later = query(troupe, "SELECT id, name, sha256, born FROM members")
    assert later[: len(members)] == members
    assert [(name, born) for _, name, _, born in later] == [
        (f"main-{i}", 1100 * i) for i in range(21)
    ]
    assert query(troupe, "SELECT sum(games) FROM payoffs") > games
    assert query(troupe, "SELECT count(*) FROM members WHERE rating IS NOT NULL")[0][0] > len(
        members
    )


def test_killing_the_league_at_any_moment_loses_nothing_and_counts_nothing_twice(troupe):
    run = troupe.start(*SMALL_LEAGUE, "league.snapshot_steps=220", "league.capacity=1e5", ENDLESS)
    draw = random.Random(1)
    for _ in range(8):
        wanted = troupe.metric("learner", "learner_pool_size") + draw.randint(2, 40)
        wait_for(lambda wanted=wanted: troupe.metric("learner", "learner_pool_size") >= wanted)
        troupe.kill("league")
        assert query(troupe, "SELECT count(*) FROM members")[0][0] >= wanted
    wait_for(lambda: troupe.metric("learner", "learner_pool_size") > wanted + 50)
    wait_for(lambda: "main-" in troupe.run("status", "runs/small")[0])
    troupe.run("pull", "runs/small", "--output=copy")
    troupe.run("eval", "copy", "--against=copy@main-20", "--episodes=10")
    run.send_signal(signal.SIGINT)
    troupe.finish(run)

    assert query(troupe, "PRAGMA integrity_check") == [("ok",)]
    # Each round's steps came with its results, in one transaction.
    assert query(troupe, "SELECT steps FROM clock") == [(troupe.saved_steps(),)]
    rows = query(
        troupe, "SELECT name, length(weights) > 0 FROM members LEFT JOIN snapshots USING (sha256)"
    )
    assert sorted(rows) == sorted((f"main-{i}", 1) for i in range(len(rows)))


def test_training_goes_on_while_the_league_is_frozen(troupe):
    troupe.start(*SMALL_LEAGUE, ENDLESS)
    troupe.wait_for_progress()
    league = psutil.Process(troupe.service("league")["pid"])
    league.suspend()
    wait_for(lambda: troupe.metric("learner", "learner_league_away") == 1)
    troupe.wait_for_progress()
    members = troupe.metric("learner", "learner_pool_size")
    league.resume()
    wait_for(lambda: troupe.metric("learner", "learner_pool_size") > members)


def test_a_lost_pool_is_named_and_starts_again(troupe):
    troupe.run(*SMALL_LEAGUE)
    (path,) = (troupe.run_dir / "league").iterdir()
    path.unlink()
    assert "troupe pull" in troupe.run("eval", "runs/small@main-1", status=2)[1]
    _, err = troupe.run(*SMALL_LEAGUE, "total_steps=13200", "--run-dir=runs/small")
    assert path.name in err
    assert len(query(troupe, "SELECT * FROM members")) == 3


def test_services_by_hand_leave_the_pool_in_the_run_and_never_replace_it_with_an_empty_one(troupe):
    troupe.run("credentials", "keys")

    def train(folder, *more):
        league, at = troupe.serve("league", "--listen=127.0.0.1:0", f"--folder={folder}")
        learner, own = troupe.serve(
            *("learner", *SMALL_LEAGUE[1:], *more, "--run-dir=runs/small"),
            *("--listen=127.0.0.1:0", f"--league={at['address']}"),
        )
        troupe.serve("actor", f"--learner={own['address']}")
        _, err = troupe.finish(learner)
        troupe.finish(league)
        return err

    train("pools")
    (path,) = (troupe.run_dir / "league").iterdir()
    whole = path.read_bytes()
    troupe.run("eval", "runs/small@main-1")
    err = train("empty", "total_steps=13200")
    (kept,) = set(path.parent.iterdir()) - {path}
    assert kept.name in err
    assert kept.read_bytes() == whole


def test_a_change_of_opponents_is_no_alarm_though_one_of_the_game_is(troupe):
    # The learner's return leaps whenever it starts again.
    summary = troupe.json(*ROCK_PAPER_SCISSORS, "total_steps=5e5")
    assert summary["changes"] == []
    assert not (troupe.run_dir / "alarms.csv").exists()

    change = "env.changes=[{at_step: 2000, params: {glow: 5}}]"
    game = troupe.folder / "glow.py"
    game.write_text(GLOWING.format(examples=str(ROOT / "examples/python")))
    summary = troupe.json(
        *("train", "small.yaml", "env.name=pettingzoo:glow.py", f"env.python={sys.executable}"),
        *(change, "total_steps=6000", "league.matchmaking=pfsp", "--run-dir=runs/glow"),
    )
    assert summary["changes"][0]["signal"].startswith("observation/")


GLOWING = """
import sys
sys.path.insert(0, {examples!r})
from doors import Doors

def parallel_env(glow=0):
    class Glowing(Doors):
        def observe(self):
            return {{agent: sight + glow for agent, sight in super().observe().items()}}
    return Glowing(corridor=0)
"""


@pytest.mark.parametrize(
    "settings",
    [
        ("algorithm={name: qmix, replay: {warmup_steps: 200}}", "league.matchmaking=alphastar"),
        (
            "algorithm={name: maddpg, replay: {warmup_steps: 200}}",
            "env.params.continuous_actions=true",
        ),
        ("model.recurrent=true", "league.matchmaking=alphastar", "league.teammates_share=false"),
        ("league.matchmaking=psro", "league.games_per_pair=1", "league.evaluation_share=0.5"),
    ],
    ids=["qmix", "maddpg", "recurrent", "psro"],
)
def test_an_asymmetric_game_has_a_pool_for_each_side_and_resumes(troupe, settings):
    train = ("train", "small.yaml", "env.name=mpe/simple_tag", "league.matchmaking=uniform")
    train += (*settings, "league.snapshot_steps=1000", "--run-dir=runs/small")
    troupe.run(*train)
    _, err = troupe.run(*train, "total_steps=12000")
    assert "warning" not in err
    sides = query(troupe, "SELECT side, count(*) > 2 FROM members GROUP BY side")
    assert sides == [("adversary", 1), ("agent", 1)]
    troupe.run("export", "runs/small@main-1")
    assert sorted(path.name for path in troupe.run_dir.glob("export/*.onnx")) == [
        "adversary.onnx",
        "agent.onnx",
    ]
