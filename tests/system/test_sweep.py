"""`troupe sweep`."""

import json
import signal

import psutil
import yaml
from processes import ENDLESS, GAMES, PYTHON, THREE_ROUNDS, is_gone, wait_for


def states(result):
    return [(run["variant"], run["seed"], run["state"]) for run in result["runs"]]


def test_every_point_of_the_grid_is_the_run_that_train_would_make(troupe):
    grid = ("model.hidden=[8,8],[16]", "total_steps=2200", "learner.threads=1")
    result = troupe.json("sweep", "small.yaml", *grid, "--seeds=2")
    assert states(result) == [
        (f"small,model.hidden={hidden}", seed, "finished")
        for seed in (1, 2)
        for hidden in ("8,8", "16")
    ]
    alone = troupe.json("train", "small.yaml", "model.hidden=[8,8]", *grid[1:], "seed=2")
    assert result["runs"][2]["summary"]["weights_sha256"] == alone["weights_sha256"]
    assert result["runs"][2]["run_dir"] == "runs/small-sweep/small,model.hidden=8,8/seed-2"


def test_a_grid_that_is_widened_or_narrowed_trains_nothing_twice(troupe):
    for grid, new in (
        (("algorithm.clip=0.1",), "1 of 1"),
        (("algorithm.clip=0.1,0.3",), "1 of 2"),
        (("algorithm.gamma=0.99,0.9", "algorithm.clip=0.3,1e-1"), "2 of 4"),
        (("algorithm.clip=0.3",), "0 of 1"),
    ):
        assert f"{new} runs to make" in troupe.run("sweep", "small.yaml", "total_steps=1", *grid)[1]


def test_runs_share_the_cpus(troupe, monkeypatch):
    monkeypatch.setenv("TROUPE_CPUS", "2")
    out, err = troupe.run("sweep", "small.yaml", "device=cpu", "--seeds=3", "--json")
    assert "with 1 CPU each" in err
    assert all("1 thread " in run["summary"]["device"] for run in json.loads(out)["runs"])


def test_a_failure_stops_no_other_run_and_only_it_is_tried_again(troupe):
    (troupe.folder / "trigger").touch()
    game = (f"env.name=pettingzoo:{GAMES}/faulty.py", PYTHON, *THREE_ROUNDS)
    sweep = ("sweep", "small.yaml", *game, "env.params.fault=exception,none", "--json")
    result = json.loads(troupe.run(*sweep, "algorithm.epochs=1,0", status=1)[0])
    assert [state for *_, state in states(result)] == ["failed", "finished", "failed", "failed"]
    assert "raised an exception" in result["runs"][0]["error"]
    assert "algorithm.epochs must be at least 1" in result["runs"][3]["error"]

    (troupe.folder / "trigger").unlink()
    out, err = troupe.run(*sweep, "algorithm.epochs=1,0", status=1)
    assert "1 of 4 runs to make" in err
    assert json.loads(out)["finished"] == 2


def test_a_finished_run_goes_further_on_request_and_never_passes_for_another(troupe):
    troupe.run("sweep", "small.yaml", "total_steps=2200")
    assert troupe.json("sweep", "small.yaml")["runs"][0]["summary"]["env_steps"] == 11_000
    for setting in ("precision=bfloat16", "precision=bfloat16", "total_steps=2200"):
        err = troupe.run("sweep", "small.yaml", setting, status=1)[1]
        assert f"other settings: {setting.partition('=')[0]} was" in err
    assert troupe.json("sweep", "small.yaml", "actors=1")["finished"] == 1


def test_a_sweep_that_is_stopped_or_killed_leaves_no_process_and_resumes(troupe):
    sweep = ("sweep", "small.yaml", "--seeds=3", "--jobs=2", "--output=out", "--json", ENDLESS)
    troupe.run_dir = troupe.folder / "out" / "small" / "seed-2"
    for number, status in ((signal.SIGINT, 0), (signal.SIGKILL, -signal.SIGKILL)):
        before = troupe.saved_steps()
        process = troupe.start(*sweep)
        wait_for(lambda before=before: troupe.saved_steps() > before)
        assert "in use by another sweep" in troupe.run(*sweep, status=2)[1]
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
        out, _ = troupe.finish(process, status)
        assert status or json.loads(out)["unfinished"] == 3
        wait_for(lambda family=family: all(map(is_gone, family)))
    assert not (troupe.folder / "out" / "small" / "seed-3").exists()
    assert "resuming from step" in (troupe.folder / "out/small/seed-2.log").read_text()


def test_a_launcher_gets_each_command_as_words_and_later_edits_reach_no_run(troupe):
    launcher = troupe.folder / "launch"
    launcher.write_text(
        '#!/bin/sh\necho "$1" >>launched\necho "seed: [" >small.yaml\nshift\nexec "$@"\n'
    )
    launcher.chmod(0o755)
    output = "$(touch injected) 'x"
    sweep = ("sweep", "small.yaml", "seed=7,8", "--jobs=1", f"--output={output}")
    assert troupe.json(*sweep, "--launcher=./launch 'two words'")["finished"] == 2
    assert (troupe.folder / "launched").read_text() == "two words\n" * 2
    assert not (troupe.folder / "injected").exists()
    stored = troupe.folder / output / "small" / "seed-8" / "config.yaml"
    assert yaml.safe_load(stored.read_text())["seed"] == 8


def test_a_launcher_that_does_not_run_its_command_is_a_failure(troupe):
    assert "must wait" in troupe.run("sweep", "small.yaml", "--launcher=true", status=1)[1]
    assert "not found" in troupe.run("sweep", "small.yaml", "--launcher=./absent", status=1)[1]
