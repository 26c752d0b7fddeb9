"""Evaluation during training, the best checkpoint, and TensorBoard's view of both."""

import json
import shutil
import subprocess
import sys
import urllib.request

import pytest
from processes import ENDLESS, ROUND, wait_for
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

EVERY = "evaluation={interval_steps: 2000, episodes: 70}"
STEPS = [0, 2200, 4180, 6160, 8140, 10120, 11000]


def column(rows, name):
    return [float(row[name]) for row in rows]


def test_evaluation_changes_no_weight_and_needs_no_particular_actors(troupe):
    def train(name, *settings):
        troupe.run_dir = troupe.folder / name
        return troupe.json("train", "small.yaml", *settings, f"--run-dir={name}")

    plain = train("plain")
    alone = train("alone", EVERY, "actors=1")
    scores = column(troupe.rows("evaluations.csv"), "return_mean")
    shared = train("shared", EVERY, "actors=3")
    assert plain["weights_sha256"] == alone["weights_sha256"] == shared["weights_sha256"]
    assert column(troupe.rows("evaluations.csv"), "env_steps") == STEPS
    assert column(troupe.rows("evaluations.csv"), "return_mean") == scores

    again = troupe.json("eval", "shared", "--seed=1000001", "--episodes=70")
    assert again["return_mean"] == shared["evaluation"]["return_mean"]


@pytest.mark.parametrize(
    ("settings", "name", "choose"),
    [
        ((), "return_mean", max),
        (("evaluation.lower_is_better=true",), "return_mean", min),
        (("evaluation.best_by=env/landmark_distance",), "env/landmark_distance", max),
    ],
)
def test_the_best_checkpoint_is_a_run_of_the_weights_that_scored_best(
    troupe, settings, name, choose
):
    train = ("train", "small.yaml", EVERY, "algorithm.learning_rate=0.05", "--run-dir=runs/small")
    troupe.json(*train, *settings)
    troupe.json(*train, *settings, "total_steps=15000")  # a resume must beat the same record
    best = choose(troupe.rows("evaluations.csv"), key=lambda row: float(row[name]))
    assert troupe.read("best/summary.json")["env_steps"] == int(best["env_steps"])
    scores = troupe.json("eval", "runs/small/best", "--seed=1000001", "--episodes=70")
    assert scores["return_mean"] == pytest.approx(float(best["return_mean"]))
    assert len(list((troupe.run_dir / "best" / "checkpoints").iterdir())) == 1
    assert "belongs to the run" in troupe.run(*train[:-1], "--run-dir=runs/small/best", status=2)[1]


def test_a_best_checkpoint_that_could_not_be_written_is_not_lost(troupe):
    troupe.json("train", "small.yaml", f"total_steps={ROUND}")
    (troupe.run_dir / "best").touch()
    process = troupe.start("train", "small.yaml", EVERY, "--run-dir=runs/small")
    next(line for line in process.stderr if "trying again every second" in line)
    (troupe.run_dir / "best").unlink()
    troupe.finish(process)
    best = max(column(troupe.rows("evaluations.csv"), "return_mean"))
    assert troupe.read("best/summary.json")["evaluation"]["return_mean"] == pytest.approx(best)


def test_evaluations_go_on_through_deaths_and_are_pulled(troupe):
    troupe.start("train", "small.yaml", ENDLESS, "evaluation={interval_steps: 1000, gif: true}")
    for victim in ("actor-0", "learner"):
        troupe.wait_for_progress()
        troupe.kill(victim)
    steps = troupe.saved_steps()
    wait_for(lambda: troupe.read("summary.json")["evaluation"]["env_steps"] > steps + 5000)
    assert troupe.metric("learner", "learner_evaluation_return") < 0

    troupe.run("pull", "runs/small", "--output=copy")
    troupe.run_dir = troupe.folder / "copy"
    evaluated = column(troupe.rows("evaluations.csv"), "env_steps")
    assert evaluated == sorted(set(evaluated))
    assert troupe.json("eval", "copy/best")["episodes"] == 1000
    assert list(troupe.run_dir.glob("gifs/*.gif"))
    assert len(list(troupe.run_dir.glob("events.out.tfevents.*"))) == 2


def test_a_last_evaluation_that_was_missed_is_made_up(troupe):
    assert "evaluation" not in troupe.json("train", "small.yaml")
    for _ in range(2):
        assert troupe.json("train", "small.yaml", EVERY, "--run-dir=runs/small")["finished"]
        assert column(troupe.rows("evaluations.csv"), "env_steps") == [11_000]


def test_an_episode_with_no_end_cannot_stop_training(troupe):
    settings = ("env.params.max_cycles=1e9", EVERY, "evaluation.max_episode_steps=30")
    assert "evaluation.max_episode_steps" in troupe.run("train", "small.yaml", *settings)[1]
    assert set(column(troupe.rows("evaluations.csv"), "episode_length")) == {30}


@pytest.fixture
def set_back(troupe):
    """A run that lost its second half, as in a crash, and went on otherwise."""
    train = ("train", "small.yaml", EVERY, "--run-dir=runs/small")
    troupe.json(*train, f"total_steps={20 * ROUND}")
    shutil.copytree(troupe.run_dir / "checkpoints", troupe.folder / "earlier")
    troupe.json(*train)
    shutil.rmtree(troupe.run_dir / "checkpoints")
    (troupe.folder / "earlier").rename(troupe.run_dir / "checkpoints")
    troupe.json(*train, "precision=bfloat16")
    return {
        "return_mean": ("metrics.csv", "return_mean"),
        "entropy/agent": ("metrics.csv", "entropy/agent"),
        "evaluation/return_mean": ("evaluations.csv", "return_mean"),
    }


def assert_same(points, rows, name):
    rows = [row for row in rows if row[name]]
    assert [step for step, _ in points] == column(rows, "env_steps")
    assert [value for _, value in points] == pytest.approx(column(rows, name), rel=1e-6)


def test_tensorboards_library_reads_what_the_csv_files_say(troupe, set_back):
    events = EventAccumulator(str(troupe.run_dir)).Reload()
    for tag, (file, name) in set_back.items():
        assert_same([(e.step, e.value) for e in events.Scalars(tag)], troupe.rows(file), name)


def test_tensorboards_server_shows_what_the_csv_files_say(troupe, set_back):
    command = ("-m", "tensorboard.main", "--logdir=runs", "--host=127.0.0.1", "--port=0")
    server = subprocess.Popen(
        [sys.executable, *command], cwd=troupe.folder, stderr=subprocess.PIPE, text=True
    )
    troupe.started.append(server)
    address = next(word for line in server.stderr for word in line.split() if "//127.0.0.1" in word)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def scalars(tag):
        try:
            answer = direct.open(f"{address}data/plugin/scalars/scalars?run=small&tag={tag}")
        except OSError:
            return []
        return [(step, value) for _, step, value in json.load(answer)]

    last = troupe.read("summary.json")["evaluation"]["return_mean"]
    wait_for(lambda: scalars("evaluation/return_mean")[-1:] == [(11_000, pytest.approx(last))])
    for tag, (file, name) in set_back.items():
        assert_same(scalars(tag), troupe.rows(file), name)
