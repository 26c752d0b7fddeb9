"""Processes that are killed, frozen, or started by hand in any order."""

import json
import os
import signal

import psutil
from processes import ENDLESS, ROUND, is_gone, scrape, wait_for

LONG = 3000 * ROUND


def recorded_steps(troupe):
    lines = (troupe.run_dir / "metrics.csv").read_text().splitlines()[1:]
    return [int(line.split(",")[1]) for line in lines]


def test_the_run_finishes_after_an_actor_the_learner_and_the_monitor_are_killed(troupe):
    train = troupe.start("train", "small.yaml", f"total_steps={LONG}", "--json")
    for name in ("actor-0", "learner", "monitor"):
        troupe.wait_for_progress()
        troupe.kill(name)
    out, err = troupe.finish(train)
    assert json.loads(out)["env_steps"] == LONG
    assert "resuming from step" in err
    assert recorded_steps(troupe) == list(range(ROUND, LONG + 1, ROUND))


def test_killing_train_leaves_no_process_and_the_same_command_resumes(troupe):
    command = ("train", "small.yaml", f"total_steps={LONG}", "--json")
    train = troupe.start(*command)
    troupe.wait_for_progress()
    children = psutil.Process(train.pid).children(recursive=True)
    assert len(children) == 4
    train.kill()
    wait_for(lambda: all(map(is_gone, children)))

    out, err = troupe.run(*command)
    assert "resuming from step" in err
    assert json.loads(out)["run_dir"] == "runs/small"
    assert json.loads(out)["env_steps"] == LONG


def test_ctrl_c_saves_every_update_and_stops_every_process(troupe):
    train = troupe.start("train", "small.yaml", ENDLESS, "checkpoint.interval_seconds=3600")
    wait_for(lambda: troupe.metric("learner", "learner_env_steps_total") > 20 * ROUND)
    children = psutil.Process(train.pid).children(recursive=True)
    os.killpg(train.pid, signal.SIGINT)
    out, err = troupe.finish(train)
    assert "The same command resumes it" in out
    assert "warning" not in err
    assert all(map(is_gone, children))
    assert troupe.saved_steps() == recorded_steps(troupe)[-1] > 20 * ROUND


def test_a_frozen_actor_is_dropped_and_comes_back_when_thawed(troupe):
    troupe.start("train", "small.yaml", ENDLESS)
    troupe.wait_for_progress()
    actor = psutil.Process(troupe.service("actor-1")["pid"])
    actor.suspend()
    wait_for(lambda: troupe.metric("actor-0", "actor_slots") == 11)
    troupe.wait_for_progress()
    troupe.kill("learner")
    troupe.wait_for_progress()
    actor.resume()
    wait_for(lambda: troupe.metric("actor-0", "actor_slots") == 6)


def test_a_simulator_that_is_silent_for_long_is_slow_and_not_dead(troupe):
    resets = "env={name: probe/wait, params: {slow_reset_chance: 1, slow_reset_seconds: 8}}"
    err = troupe.run("train", "small.yaml", resets, "rollout.envs=1", "total_steps=20")[1]
    assert "left" not in err


def test_a_fault_that_repeats_ends_the_run(troupe):
    train = troupe.start("train", "small.yaml", "rollout.length=65536", "rollout.envs=16", ENDLESS)
    psutil.Process(troupe.service("actor-1")["pid"]).suspend()  # so that no round can finish
    for _ in range(4):
        troupe.kill("actor-0")
    psutil.Process(troupe.service("actor-0")["pid"]).kill()
    assert "giving up" in troupe.finish(train, status=1)[1]
    assert troupe.read("summary.json")["finished"] is False  # the learner still got to save


def test_the_last_save_waits_out_a_full_disk(troupe):
    troupe.run("train", "small.yaml")
    full = troupe.run_dir / "checkpoints" / "round-000000000060.safetensors.part"
    full.symlink_to("/dev/full")
    train = troupe.start(
        "train",
        "small.yaml",
        "--run-dir=runs/small",
        f"total_steps={60 * ROUND}",
        "checkpoint.interval_seconds=3600",
    )
    err = troupe.finish(train)[1]
    assert "No space left" in err
    assert "starting it again" not in err
    assert troupe.saved_steps() == 60 * ROUND


def test_a_second_train_cannot_take_a_live_run(troupe):
    troupe.start("train", "small.yaml", ENDLESS)
    troupe.wait_for_progress()
    assert "in use" in troupe.run("train", "small.yaml", "--run-dir=runs/small", status=2)[1]
    troupe.wait_for_progress()


def test_services_run_by_hand_let_actors_join_leave_and_outlive_the_learner(troupe):
    troupe.run("credentials", "keys")
    learner, where = troupe.serve("learner", "small.yaml", ENDLESS, "--listen=127.0.0.1:0")
    first, watched = troupe.serve("actor", "--learner", where["address"])
    wait_for(lambda: scrape(watched["metrics"])["actor_slots"] == 11)
    second, _ = troupe.serve("actor", "--learner", where["address"])
    wait_for(lambda: scrape(watched["metrics"])["actor_slots"] == 6)
    second.terminate()
    troupe.finish(second)
    wait_for(lambda: scrape(watched["metrics"])["actor_slots"] == 11)
    wait_for(troupe.saved_steps)
    learner.kill()
    learner.wait()

    total = f"total_steps={troupe.saved_steps() + 500 * ROUND}"
    learner, _ = troupe.serve(
        "learner", "small.yaml", total, "--run-dir=runs/small", "--listen", where["address"]
    )
    troupe.finish(learner)
    troupe.finish(first)
    assert troupe.read("summary.json")["finished"]
