"""Looking at a run while it trains: `status`, `pull`, `health` and the logs."""

import json
import re
from datetime import datetime

import pytest
from processes import ENDLESS, ROUND, scrape, wait_for

SLOW = "env={name: probe/wait, params: {step_seconds: 0.001}}"


def ask(troupe, *arguments):
    """Empty until the learner answers."""
    process = troupe.start("status", *arguments, "--json")
    return json.loads(process.communicate()[0] or "{}")


@pytest.mark.parametrize(
    ("settings", "bottleneck"),
    [((SLOW,), "actors"), (("algorithm.epochs=200",), "learner")],
)
def test_status_names_the_bottleneck(troupe, settings, bottleneck):
    troupe.start("train", "small.yaml", ENDLESS, *settings)
    wait_for(lambda: ask(troupe, "runs/small").get("env_steps", 0) > 5 * ROUND)
    wait_for(lambda: ask(troupe, "runs/small")["bottleneck"] == bottleneck)
    assert [actor["slots"] for actor in ask(troupe, "runs/small")["actors"]] == [6, 5]
    assert f"bottleneck  {bottleneck}: more actors would" in troupe.run("status", "runs/small")[0]


def test_a_pulled_run_is_whole_and_overwrites_nothing(troupe):
    troupe.start("train", "small.yaml", ENDLESS)
    troupe.wait_for_progress()
    pulled = troupe.json("pull", "runs/small")
    assert pulled["run_dir"] == "runs/small-2"
    assert troupe.json("eval", "runs/small-2")["weights_sha256"] == pulled["weights_sha256"]
    assert "not empty" in troupe.run("pull", "runs/small", "--output=runs/small-2/", status=2)[1]

    (troupe.folder / "empty").mkdir()
    assert troupe.json("pull", "runs/small", "--output=empty/.")["env_steps"] > 0

    further = f"total_steps={pulled['env_steps'] + ROUND}"
    err = troupe.run("train", "small.yaml", further, "--run-dir=runs/small-2")[1]
    assert f"resuming from step {pulled['env_steps']}," in err
    assert "is not running" in troupe.run("status", "runs/small-2", status=2)[1]


def test_services_are_healthy_until_training_finishes_and_then_exit(troupe):
    troupe.run("credentials", "keys")
    monitor, watching = troupe.serve("monitor", "--listen=127.0.0.1:0")
    learner, where = troupe.serve(
        "learner", "small.yaml", "--listen=127.0.0.1:0", f"--monitor={watching['address']}"
    )
    place = (f"--learner={where['address']}", "--credentials=keys")
    assert ask(troupe, *place)["advice"] == "no actor is connected"
    assert "no checkpoint yet" in troupe.run("pull", *place, status=1)[1]
    troupe.run("health", "monitor", watching["address"], "--credentials=keys")
    troupe.run("health", "learner", where["address"], "--credentials=keys")
    _, playing = troupe.serve("actor", "--learner=127.0.0.1:0", "--listen=127.0.0.1:0")
    troupe.run("health", "actor", playing["address"], "--credentials=keys")

    actor, _ = troupe.serve("actor", place[0])
    for service in (actor, monitor):
        troupe.finish(service)
    assert re.search(r"^\d{4}-\S+Z learner info: finished", troupe.finish(learner)[1], re.M)
    probe = ("health", "learner", where["address"], "--credentials=keys")
    assert "is not serving" in troupe.run(*probe, status=1)[1]
    assert [path.name for path in (troupe.folder / "runs").iterdir()] == ["small"]


def test_a_slow_actor_gets_fewer_slots(troupe, monkeypatch):
    troupe.run("credentials", "keys")
    _, where = troupe.serve("learner", "small.yaml", ENDLESS, SLOW, "--listen=127.0.0.1:0")
    troupe.serve("actor", f"--learner={where['address']}")
    monkeypatch.setenv("TROUPE_WAIT_FACTOR", "8")
    _, slow = troupe.serve("actor", f"--learner={where['address']}")
    wait_for(lambda: scrape(slow["metrics"])["actor_slots"] in (1, 2))
    assert scrape(slow["metrics"])["actor_sessions_total"] == 1


def test_a_number_that_is_not_finite_is_named_and_counted(troupe):
    troupe.run("credentials", "keys")
    broken = "env={name: probe/wait, params: {nan_chance: 1}}"
    _, where = troupe.serve("learner", "small.yaml", broken, "--listen=127.0.0.1:0")
    actor, _ = troupe.serve("actor", f"--learner={where['address']}")
    assert "reward[0] of agent_0 is nan" in troupe.finish(actor, status=1)[1]
    assert scrape(where["metrics"])["learner_non_finite_total"] == 1


def test_every_line_of_a_json_log_is_an_object(troupe, monkeypatch):
    monkeypatch.setenv("TROUPE_LOG", "json")
    err = troupe.run("train", "small.yaml")[1] + troupe.run("eval", 'no\n"run', status=2)[1]
    lines = [json.loads(line) for line in err.splitlines()]
    assert all(datetime.fromisoformat(line["time"]).tzinfo for line in lines)
    assert {line["service"] for line in lines} == {"troupe", "learner"}
    assert (lines[-1]["level"], lines[-1]["message"]) == (
        "error",
        'no\n"run is not a run directory',
    )
