"""Python environments that go wrong."""

import contextlib

import psutil
import pytest
from processes import ENDLESS, PYTHON, is_gone, wait_for

TRACEBACK = ('faulty.py", line', "in go_wrong")
FAULTS = {
    "exception": (*TRACEBACK, "RuntimeError: the wheels came off"),
    "crash": (*TRACEBACK, "died of signal 11"),
    "hang": (*TRACEBACK, "no answer in 2 s", "env.step_timeout_seconds"),
    "exit": ("exited with status 7",),
    "reset": ("in reset", "died of signal 6"),
    "nan": ("observation[1] of right is nan",),
    "infinite_reward": ("reward[0] of left is inf",),
    "shape": ("the observation of right has the shape (1,), but its space declares (3,)",),
    "stranger": ("'middle' is not in possible_agents",),
}


def workers(process):
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):  # they die while this looks
            if "python" in child.name():
                found.append(child)
    return found


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_that_repeats_is_named_and_leaves_the_checkpoint_intact(troupe, tmp_path, fault):
    game = troupe.game("faulty.py", f"env.params.fault={fault}", "--run-dir=runs/small")
    train = troupe.start(*game, ENDLESS, "env.step_timeout_seconds=2", "env.restarts=1")
    wait_for(troupe.saved_steps)
    (tmp_path / "trigger").touch()
    error = troupe.finish(train, status=2)[1].partition(" error: ")[2]
    for words in FAULTS[fault]:
        assert words in error
    assert "/proc/self" not in error

    (tmp_path / "trigger").unlink()
    saved = troupe.saved_steps()
    out, log = troupe.run(*game, f"total_steps={saved + 1}")
    assert f"resuming from step {saved}," in log
    assert "5.00 (standard deviation 0.00)" in out


@pytest.mark.parametrize("fault", ["crash", "reset", "exception", "nan"])
def test_a_worker_that_fails_now_and_then_is_restarted_alone(troupe, tmp_path, fault):
    params = f"env.params={{fault: {fault}, once: true}}"
    settings = (
        ENDLESS,
        "actors=1",
        "env.workers=3",
        "env.restarts=1",
        "checkpoint.interval_seconds=0",
    )
    train = troupe.start(*troupe.game("faulty.py", params, *settings))
    wait_for(troupe.saved_steps)
    actor = troupe.service("actor-0")["pid"]
    for _ in range(4):
        before = workers(train)
        (tmp_path / "trigger").touch()
        wait_for(lambda before=before: set(workers(train)) - set(before))
        troupe.wait_for_progress()
        assert len(set(before) & set(workers(train))) == 2
    assert troupe.service("actor-0")["pid"] == actor
    train.terminate()
    assert troupe.finish(train)[1].count("starting a worker again") == 4
    # An episode that was cut short would have earned less.
    rows = (troupe.run_dir / "metrics.csv").read_text().splitlines()[1:]
    assert {row.split(",")[5] for row in rows} == {"5"}


@pytest.mark.parametrize("fault", ["none", "hang"])
def test_killing_train_leaves_no_worker_and_no_simulator(troupe, tmp_path, fault):
    params = f"env.params={{fault: {fault}, simulator: true}}"
    train = troupe.start(*troupe.game("faulty.py", params, ENDLESS, "rollout.envs=2"))
    wait_for(troupe.saved_steps)
    closers = [worker.pid for worker in workers(train)]
    if fault == "hang":
        (tmp_path / "trigger").touch()
        wait_for((tmp_path / "hanging").exists)
    family = psutil.Process(train.pid).children(recursive=True)
    assert [process.name() for process in family].count("sleep") == 2
    train.kill()
    wait_for(lambda: all(map(is_gone, family)))
    assert fault == "hang" or all((tmp_path / f"closed-{pid}").exists() for pid in closers)


@pytest.mark.parametrize(
    ("source", "name", "words"),
    [
        (
            "import absent",
            "./mine.py",
            ('mine.py", line 1', "No module named 'absent'", "env.python"),
        ),
        ("def (", "./mine.py", ('mine.py", line 1', "SyntaxError")),
        ("import sys; sys.exit('no licence')", "./mine.py", ("no licence",)),
        ("def build(): ...", "./mine.py", ("no function or class", "./mine.py:build")),
        ("def env(): return 3", "./mine.py", ("no possible_agents",)),
        ("", "./absent.py", ("there is no file absent.py",)),
        ("", "classic/connect_five-v3", ("connect_five",)),
        (
            "from gymnasium.spaces import Text\nclass env:\n possible_agents = ['a']\n"
            " observation_space = action_space = lambda self, agent: Text(5)",
            "mine",
            ("the observation space of a has a Text, which is unsupported",),
        ),
    ],
)
def test_an_environment_that_cannot_be_made_says_why(troupe, tmp_path, source, name, words):
    (tmp_path / "mine.py").write_text(source)
    error = troupe.run("train", "small.yaml", f"env.name=pettingzoo:{name}", PYTHON, status=2)[1]
    for word in words:
        assert word in error
    assert not troupe.run_dir.exists()


def test_a_wrong_interpreter_or_parameter_is_named(troupe):
    game = troupe.game("faulty.py")
    assert "cannot run snake" in troupe.run(*game, "env.python=snake", status=2)[1]
    assert "argument 'speed'" in troupe.run(*game, "env.params.speed=1", status=2)[1]
