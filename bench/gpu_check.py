"""Tests the GPU learner against the CPU's, trains simple_spread, and times both trainers.

It is the program of the bundle that scripts/gpu-check makes.
"""

import argparse
import json
import subprocess
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

from runs import (
    PROGRAMS,
    REFERENCE,
    ROOT,
    evaluate,
    hardware,
    print_header,
    print_row,
    sweep,
    train,
)
from speed import compare

# Random play scores -26, and the configuration reaches -8.5 on a CPU.
PASSING_RETURN = -9.0

# Each family of learner and each kind of network, for a few seconds on a GPU.
WORKLOADS = [
    "bench/reference.yaml total_steps=4e6",
    "bench/reference.yaml total_steps=4e6 rollout.envs=1024 model.hidden=[512,512]",
    "bench/reference.yaml total_steps=3e6 rollout.envs=1024 model.recurrent=true",
    "configs/spread_coma.yaml total_steps=1e6",
    "configs/spread_qmix.yaml total_steps=6e5",
    "configs/spread_maddpg.yaml total_steps=4e5",
    "configs/kuhn_psro.yaml total_steps=4e6",
    "configs/harvest_paa.yaml total_steps=2e4 env.params.view=rgb",
]


def run_tests(program: str) -> list[str]:
    """Returns the reason for each test that was skipped."""
    with tempfile.TemporaryDirectory() as directory:
        report = Path(directory) / "report.json"
        command = (PROGRAMS / program, "--gtest_brief=1", f"--gtest_output=json:{report}")
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"{done.stdout}{done.stderr}FAILED: {program}")
        suites = json.loads(report.read_text())["testsuites"]
    cases = [case for suite in suites for case in suite["testsuite"]]
    reasons = [skip["message"] for case in cases for skip in case.get("skipped", ())]
    print(f"{program}: {len(cases) - len(reasons)} passed, and {len(reasons)} skipped")
    return reasons


def test(device: str) -> None:
    reasons = run_tests("unit-tests") + run_tests("torch-tests")
    without_gpu = [reason for reason in reasons if "NEEDS A GPU" in reason]
    if without_gpu and device == "cuda":
        raise SystemExit(f"FAILED: {without_gpu[0].strip()}\n--device=cpu rehearses without one.")
    if without_gpu:
        print(f"SKIPPED: {len(without_gpu)} tests that need a GPU")


def learn(device: str) -> None:
    precisions = "float32,bfloat16" if device == "cuda" else "float32"
    config = ROOT / "configs" / "spread_mappo.yaml"
    with sweep(config, f"device={device}", f"precision={precisions}") as runs:
        results = [(run["summary"], evaluate(run, 10_000)["return_mean"]) for run in runs]
    for summary, score in results:
        print(f"{summary['device']}: {score:.2f} after {summary['wall_seconds']:.1f} s")
        if score < PASSING_RETURN:
            raise SystemExit(f"FAILED: the return should be {PASSING_RETURN} or more")


def speed(device: str) -> None:
    missing = [name for name in ("jax", "flax", "optax", "yaml") if find_spec(name) is None]
    if missing:
        print(f"SKIPPED: the peer, because this Python lacks {', '.join(missing)}")
    if device == "cuda":
        compare(ROOT / "bench" / "gpu.yaml", device, 150_000_000, runs=3, peer=not missing)
    else:
        compare(REFERENCE, device, 500_000, runs=1, peer=not missing)


def gains(device: str) -> None:
    if device == "cpu":
        print("SKIPPED: without a GPU there is nothing to compare")
        return
    print(f"{hardware()}\n")
    print_header("Workload", "Env steps/s with the GPU", "Without", "Gain")
    for workload in WORKLOADS:
        config, *overrides = workload.split()
        gpu, cpu = (
            train(ROOT / config, *overrides, f"device={each}")["steps_per_second"]
            for each in (device, "cpu")
        )
        print_row(f"`{workload}`", f"{gpu:,.0f}", f"{cpu:,.0f}", f"{gpu / cpu:.1f}x")


def main() -> None:
    steps = {"test": test, "learn": learn, "gains": gains, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--only", choices=steps, nargs="+", default=list(steps))
    arguments = parser.parse_args()

    start = time.monotonic()
    for name in arguments.only:
        print(f"\n## {name}\n")
        steps[name](arguments.device)
    print(f"\nPassed on {arguments.device} in {time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    main()
