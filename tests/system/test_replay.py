"""What becomes of the replay when a run stops, crashes and resumes."""

import csv
import signal

import psutil
from processes import ENDLESS, PYTHON, ROOT, ROUND, is_gone, wait_for

WARM_UP = 10 * ROUND
TRAIN = (
    "train",
    "small.yaml",
    f"algorithm={{name: qmix, replay: {{warmup_steps: {WARM_UP}}}}}",
    "--run-dir=runs/small",
)


def rows_after(troupe, steps):
    with (troupe.run_dir / "metrics.csv").open() as file:
        return [row for row in csv.DictReader(file) if int(row["env_steps"]) > steps]


def resume_for_12_rounds(troupe, steps):
    """The log, and for each round the replay's steps and whether it learnt."""
    log = troupe.run(*TRAIN, f"total_steps={steps + 12 * ROUND}")[1]
    rows = rows_after(troupe, steps)
    return log, [(float(row["replay_steps/all"]), row["value_loss/team"] != "") for row in rows]


def stop_cleanly(troupe):
    run = troupe.start(*TRAIN, ENDLESS)
    wait_for(lambda: troupe.saved_steps() > WARM_UP)
    run.send_signal(signal.SIGINT)
    troupe.finish(run)


def test_it_survives_a_clean_stop(troupe):
    stop_cleanly(troupe)
    before = float(rows_after(troupe, 0)[-1]["replay_steps/all"])
    log, rounds = resume_for_12_rounds(troupe, troupe.saved_steps())
    assert "replay" not in log
    assert rounds == [(before + ROUND * (i + 1), True) for i in range(12)]


def test_it_refills_before_updates_resume_after_a_crash(troupe):
    stop_cleanly(troupe)
    stopped_at = troupe.saved_steps()
    run = troupe.start(*TRAIN, ENDLESS)
    wait_for(lambda: troupe.saved_steps() > stopped_at)
    learner = psutil.Process(troupe.service("learner")["pid"])
    run.kill()
    wait_for(lambda: is_gone(learner))
    # The summary is written after the checkpoint, and so may be behind it.
    newest = max((troupe.run_dir / "checkpoints").glob("*.safetensors"))
    log, rounds = resume_for_12_rounds(troupe, ROUND * int(newest.stem.removeprefix("round-")))
    assert f"updates wait until the replay has {WARM_UP} steps again" in log
    assert rounds == [(ROUND * i, i >= 10) for i in range(1, 13)]


def test_a_damaged_one_costs_only_the_refill(troupe):
    troupe.run(*TRAIN)
    path = troupe.run_dir / "replay.bin"
    path.write_bytes(path.read_bytes()[:-100])
    log, rounds = resume_for_12_rounds(troupe, troupe.saved_steps())
    assert "replay.bin: it is damaged" in log
    assert rounds[0] == (ROUND, False)


def test_a_resume_that_would_lose_it_is_refused(troupe):
    troupe.run(*TRAIN)
    error = troupe.run(*TRAIN, "algorithm.replay.prioritized=true", status=2)[1]
    assert "algorithm.replay.prioritized was false and is now true" in error


def test_a_run_that_is_too_short_to_learn_says_so(troupe):
    assert "ends before its first update" in troupe.run(*TRAIN, "total_steps=1000")[1]


def test_one_that_fills_before_its_warm_up_learns_all_the_same(troupe):
    troupe.run(*TRAIN, "algorithm.replay.steps=500", "total_steps=2500")
    assert rows_after(troupe, 0)[-1]["value_loss/team"] != ""


def test_a_q_learner_with_a_gru_learns_to_remember_from_replayed_sequences(troupe):
    doors = (ROOT / "configs" / "doors_mappo.yaml", f"env.directory={ROOT}", PYTHON)
    algorithm = "algorithm={name: vdn, batch_size: 32, learning_rate: 3e-3, target_rate: 0.05}"
    troupe.run("train", *doors, algorithm, "--run-dir=run")
    assert troupe.json("eval", "run")["return_mean"] > 0.9  # and 1/3 at best without a memory
