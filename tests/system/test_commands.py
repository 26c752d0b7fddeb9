"""The `troupe` command, as its users meet it."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from processes import ENDLESS, PYTHON, ROOT, ROUND, THREE_ROUNDS, wait_for
from safetensors.numpy import load_file


def test_training_leaves_a_complete_run_directory(troupe):
    summary = troupe.json("train", "small.yaml")
    assert summary["finished"]
    assert summary["env_steps"] == 11_000
    assert summary["episodes"] == 11_000 // 25
    assert summary == troupe.read("summary.json") | {"run_dir": "runs/small", "changes": []}

    weights = troupe.run_dir / "weights.safetensors"
    assert hashlib.sha256(weights.read_bytes()).hexdigest() == summary["weights_sha256"]
    assert load_file(weights)["agent/layers.0.weight"].shape == (16, 18)
    rows = troupe.rows("metrics.csv")
    assert [int(row["env_steps"]) for row in rows] == list(range(ROUND, 11_001, ROUND))
    assert float(rows[-1]["return_mean"]) == pytest.approx(summary["return_mean"])
    assert not (troupe.run_dir / "credentials").exists()

    scores = troupe.json("eval", "runs/small", "--episodes=300")
    assert scores["episodes"] == 300
    assert scores["weights_sha256"] == summary["weights_sha256"]
    assert scores["return_mean"] == pytest.approx(summary["return_mean"], abs=5)


@pytest.mark.parametrize(
    "settings",
    [
        (),
        ("policy_lag=0", "env={name: mpe/simple_tag, params: {continuous_actions: true}}"),
        ("algorithm={name: qmix, replay: {prioritized: true}}",),
        ("algorithm={name: matd3}", "env.name=vmas/navigation"),
    ],
    ids=["spread", "continuous_tag", "qmix", "matd3"],
)
def test_a_seed_gives_the_same_weights_with_one_actor_and_with_three(troupe, settings):
    def weights(*overrides):
        return troupe.json("train", "small.yaml", *settings, *overrides)["weights_sha256"]

    assert weights("actors=1") == weights("actors=3") != weights("seed=2")


@pytest.mark.parametrize("config", sorted(ROOT.glob("configs/*.yaml")), ids=lambda path: path.stem)
def test_every_shipped_configuration_trains(troupe, config):
    settings = yaml.safe_load(config.read_text())
    name = settings.get("env", {}).get("name", f"pettingzoo:{ROOT}/examples/python/doors.py")
    overrides = ["total_steps=20000"]
    if ":" in name:
        overrides = [f"env.name={name}", f"env.directory={ROOT}", PYTHON, *THREE_ROUNDS]
    assert troupe.json("train", config.stem, *overrides)["finished"]


def test_a_run_goes_further_on_request_and_is_never_overwritten(troupe):
    first = troupe.json("train", "small.yaml")
    again = ("train", "small.yaml", "--run-dir=runs/small")
    stored = (troupe.run_dir / "config.yaml").read_text()
    assert troupe.json(*again, "total_steps=1", "precision=bfloat16") == first
    assert (troupe.run_dir / "config.yaml").read_text() == stored
    assert "seed was 1 and is now 2" in troupe.run(*again, "seed=2", status=2)[1]
    assert troupe.json(*again, "total_steps=22000")["episodes"] == 2 * first["episodes"]


def test_a_run_stored_in_format_1_still_opens(troupe):
    shutil.copytree(Path(__file__).parent / "format-1", troupe.run_dir)
    stored = troupe.read("summary.json")
    assert troupe.json("eval", "runs/small")["weights_sha256"] == stored["weights_sha256"]
    resume = ("train", "runs/small/config.yaml", "--run-dir=runs/small")
    assert troupe.json(*resume)["return_mean"] == stored["return_mean"]
    assert troupe.json(*resume, "total_steps=2200")["env_steps"] == 2200


def test_every_service_serves_metrics_and_the_monitor_raises_alarms(troupe):
    troupe.start("train", "small.yaml", ENDLESS, "monitor.ppr.alpha=0.05")
    wait_for(lambda: troupe.metric("actor-0", "actor_env_steps_total") > 0)
    wait_for(lambda: troupe.metric("learner", "learner_entropy") > 0)
    wait_for(lambda: troupe.metric("monitor", "monitor_alarms_total") > 0)
    alarms = troupe.run_dir / "alarms.csv"
    wait_for(lambda: alarms.exists() and ",return/agent,ppr\n" in alarms.read_text())


@pytest.mark.parametrize(
    ("gpus", "request_", "preset", "remark"),
    [
        ("", "", "release", ""),
        ("580.65.06, 9.0", "", "cuda", ""),
        ("580.65.06, 6.1\n580.65.06, 12.0", "auto", "cuda", ""),
        ("550.54.15, 9.0", "", "release", "needs driver 580"),
        ("580.65.06, 9.0", "cpu", "release", ""),
        ("", "CUDA", "cuda", ""),
        ("", "gpu", "", "must be auto, cpu or cuda"),
    ],
)
def test_the_toolchain_has_cuda_where_a_gpu_can_use_it(tmp_path, gpus, request_, preset, remark):
    smi = tmp_path / "nvidia-smi"
    smi.write_text(f"#!/bin/sh\necho '{gpus}'\nexit {0 if gpus else 9}\n")
    smi.chmod(0o755)
    settings = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "TROUPE_TORCH": request_}
    command = (ROOT / "scripts" / "toolchain", "preset")
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert (done.stdout.strip(), done.returncode) == (preset, 0 if preset else 2)
    assert remark in done.stderr if remark else not done.stderr


def test_a_run_says_which_device_it_chose(troupe, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert (
        "training on cpu with 1 thread in float32"
        in troupe.run("train", "small.yaml", "learner.threads=1")[1]
    )


def test_list_names_the_environments_and_algorithms(troupe):
    listing = troupe.json("list")
    assert listing["environments"][0]["params"]["N"] == 3
    assert [algorithm["name"] for algorithm in listing["algorithms"]][:2] == ["mappo", "ippo"]
    assert "mpe/simple_push" in troupe.run("list")[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("trian",), 'did you mean "train"?'),
        (("train",), "CONFIG is required"),
        (("train", "absent.yaml"), "cannot open absent.yaml"),
        (("train", "small.yaml", "algorithm.epoch=2"), 'did you mean "epochs"?'),
        (("train", "small.yaml", "device=cuda"), "device is cuda, but"),
        (("train", "small.yaml", "env.python=python3"), "unless the environment is in Python"),
        (("train", "small.yaml", "env.name=my_env.py"), 'did you mean "pettingzoo:my_env.py"?'),
        (("train", "small.yaml", "algorithm.extensions.kl=1"), "put its file in extensions/"),
        (("train", "spread_mapo"), 'did you mean "spread_mappo"?'),
        (("train", "configs/spread_mappo.yaml"), 'did you mean "spread_mappo"?'),
        (("train", "small.yaml", "evaluation.gif=true"), "unless evaluation.interval_steps is"),
        (("train", "spread_mappo", "evaluation.best_by=return"), "return_mean"),
        (("train", "climbing_qmix", "evaluation.gif=true"), "cannot be drawn"),
        (("train", "small.yaml", "initial_weights=absent"), "absent is not a run directory"),
        (("sweep", "small.yaml", "algorithm.epoch=1,2"), 'did you mean "epochs"?'),
        (("sweep", "small.yaml", "model.hidden=8,8"), "for one list, write [8,8]"),
        (("sweep", "small.yaml", "total_steps=100,000"), "as 100_000"),
        (("sweep", "small.yaml", "seed=1,2", "--seeds=2"), "not both"),
        (("sweep", "small.yaml", "actors=1,2", "--seeds=9999"), "limited to 10000"),
        (("report", "."), "there is no run directory in ."),
        (("report", ".", "--output=small.yaml"), "must end in .html"),
        (("render", ".", "--output=small.yaml"), "must end in .gif"),
        (("eval", "."), "is not a run directory"),
        (("actor", "--credentials=absent"), "troupe credentials"),
    ],
)
def test_a_mistake_exits_with_2_and_its_cause(troupe, monkeypatch, arguments, message):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert message in troupe.run(*arguments, status=2)[1]
