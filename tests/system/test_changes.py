"""Environments that change in mid-run, and what the monitor and the learner make of it."""

import signal

import pytest
from processes import ENDLESS, ROUND, wait_for

SHIFT = 500 * ROUND
LISTENER = ("env.name=mpe/simple_speaker_listener", "env.params.max_cycles=20")
COLOURS = (*LISTENER, f"env.changes=[{{at_step: {SHIFT}, params: {{colours: cmy}}}}]")
IQL = "algorithm={name: iql, updates_per_step: 0.002, exploration: {start: 0.1, end: 0.1}}"


def train(troupe, *settings, rounds=600):
    return troupe.json("train", "small.yaml", f"total_steps={rounds * ROUND}", *settings)


def test_a_change_is_made_at_its_step_found_once_and_kept_from_before(troupe):
    result = train(troupe, *COLOURS, "monitor.record=true")
    means = {
        int(row["env_steps"]): row["observation/speaker/mean"]
        for row in troupe.rows("episodes.csv")
    }
    assert float(means[SHIFT]) == pytest.approx(0.95 / 3)
    assert float(means[SHIFT + ROUND]) == pytest.approx(1.45 / 3)

    (change,) = result["changes"]
    assert change["signal"] == "observation/speaker/mean"
    assert (change["onset_env_steps"], change["onset_episode"]) == (SHIFT + ROUND, 5500)
    assert (change["before"], change["after"]) == pytest.approx((0.95 / 3, 1.45 / 3))
    assert troupe.json("detect", "runs/small")["alarms"] == [change["episode"]]
    assert troupe.json("detect", "runs/small", "signals=[return]")["alarms"] == []

    kept = f"runs/small/{change['kept']}"
    assert troupe.read(f"{change['kept']}/summary.json")["env_steps"] <= SHIFT
    assert troupe.json("eval", kept, "--episodes=10")["episodes"] == 10
    assert (
        "belongs to the run"
        in troupe.run("train", "small.yaml", *COLOURS, f"--run-dir={kept}", status=2)[1]
    )


def test_neither_the_monitor_nor_the_number_of_actors_alters_what_is_learnt(troupe):
    hashes = [
        train(troupe, *COLOURS, IQL, *settings)["weights_sha256"]
        for settings in (("actors=1",), ("actors=3", "monitor={signals: [], beside: []}"))
    ]
    assert hashes[0] == hashes[1]


def test_a_curriculum_in_python_is_evaluated_as_it_stands_and_has_its_best_of_the_last_stage(
    troupe,
):
    stages = "env.changes=[{at_step: 32, params: {price: 5}}, {at_step: 64, params: {price: 2}}]"
    settings = (
        "rollout={envs: 2, length: 8}",
        "total_steps=96",
        "evaluation={interval_steps: 32, episodes: 2}",
    )
    result = troupe.json(*troupe.game("priced.py", stages, *settings))
    assert [row["return_mean"] for row in troupe.rows("evaluations.csv")] == ["1", "1", "5", "2"]
    assert result["best_evaluation"]["env_steps"] == 96
    assert troupe.json("eval", "runs/small", "--episodes=2")["return_mean"] == 2
    assert (
        troupe.json("eval", "runs/small", "env.params.price=7", "--episodes=2")["return_mean"] == 7
    )
    mistake = troupe.game("priced.py", "env.changes=[{at_step: 1e6, params: {prize: 5}}]")
    assert "the change at step 1000000" in troupe.run(*mistake, status=2)[1]


def test_a_resume_may_alter_only_the_changes_that_lie_ahead(troupe):
    def resume(*steps, status=0):
        changes = ", ".join(f"{{at_step: {step}, params: {{damping: 0.5}}}}" for step in steps)
        arguments = ("small.yaml", f"env.changes=[{changes}]", "--run-dir=runs/small")
        return troupe.run("train", *arguments, status=status)[1]

    assert "ends before its change at step 90000" in resume(500, 90_000)
    resume(500, 20_000)
    for steps in ((600,), (500, 900), ()):
        assert "within the steps that have been trained" in resume(*steps, status=2)


def test_the_responses_empty_the_replay_and_raise_exploration_for_a_while(troupe):
    resets = "drop_replay: true, reset_optimizers: true, reset_normalizers: true"
    response = f"{{{resets}, exploration: 0.9, exploration_steps: 11000}}"
    # A learner this crude has collapses of its own, and nothing says how soon the monitor answers.
    monitor = f"monitor={{signals: [observation], response: {response}}}"
    run = troupe.start("train", "small.yaml", ENDLESS, *COLOURS, IQL, monitor)

    def since_response():
        rows = troupe.rows("metrics.csv")[:-1] if troupe.saved_steps() > SHIFT else []
        raised = [i for i, row in enumerate(rows) if float(row["exploration/all"]) > 0.2]
        return raised and len(rows) > raised[0] + 200 and rows[raised[0] :]

    rows = wait_for(since_response)
    run.send_signal(signal.SIGINT)
    troupe.finish(run)
    assert [float(rows[i]["exploration/all"]) for i in (0, 25, 50)] == pytest.approx(
        [0.9, 0.5, 0.1]
    )
    assert int(rows[0]["replay_steps/all"]) == ROUND
    assert len(troupe.rows("changes.csv")) == 1


def test_detectors_carry_on_through_a_stop_so_a_change_meanwhile_is_found(troupe):
    # The learning rate is constant, but a new total_steps has the returns learnt anew regardless.
    assert train(troupe, *COLOURS, rounds=500)["changes"] == []
    (change,) = train(troupe, *COLOURS, "--run-dir=runs/small")["changes"]
    assert change["onset_episode"] == 5500


def test_restarts_raise_nothing_and_lose_nothing(troupe, tmp_path):
    troupe.start("train", "small.yaml", ENDLESS, *COLOURS)
    found = wait_for(lambda: troupe.metric("monitor", "monitor_change_timestamp_seconds"))
    wait_for(lambda: (troupe.run_dir / "changes.csv").exists())
    for name in ("monitor", "learner", "actor-0", "monitor"):
        troupe.wait_for_progress()
        troupe.kill(name)
    wait_for(lambda: troupe.metric("monitor", "monitor_values_total") > 50_000)
    assert troupe.metric("monitor", "monitor_change_timestamp_seconds") == found
    (change,) = troupe.rows("changes.csv")
    troupe.run("pull", "runs/small", "--output=copy")
    assert (tmp_path / "copy" / "changes.csv").exists()
    troupe.run("eval", f"copy/{change['kept']}", "--episodes=1")


def test_a_resume_that_explores_anew_is_no_change(troupe):
    settings = (
        "env.name=matrix/coordination",
        "algorithm={name: iql, exploration: {fraction: 0.2}}",
    )
    assert train(troupe, *settings, rounds=200)["return_mean"] > 0
    resumed = train(
        troupe, *settings, "algorithm.exploration.end=1", "--run-dir=runs/small", rounds=300
    )
    assert resumed["changes"] == []
