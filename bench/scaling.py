"""How a run on a slow simulator scales with its actors, and what each actor costs the learner.

The simulator sleeps, so a few cores can stand in for hundreds.
"""

import argparse
import csv
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import psutil
from runs import ROOT, TROUPE, hardware

UNEVEN = ("env.params.sigma=1", "env.params.slow_reset_chance=0.05")


@dataclass(frozen=True)
class Reading:
    steps_per_second: float
    learner_cores: float
    learner_megabytes: float


def start(stack: ExitStack, *arguments: str, factor: float = 1) -> tuple[int, str]:
    """Runs a service until `stack` closes. Returns its process and its address."""
    environment = os.environ | {"TROUPE_WAIT_FACTOR": str(factor)}
    service = subprocess.Popen(
        (TROUPE, *arguments), env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    stack.enter_context(service)
    stack.callback(service.kill)
    assert service.stdout is not None
    return service.pid, json.loads(service.stdout.readline())["address"]


def after_round(metrics: Path, rounds: int) -> dict[str, str]:
    while True:
        rows = list(csv.DictReader(metrics.read_text().splitlines())) if metrics.exists() else []
        if len(rows) >= rounds:
            return rows[rounds - 1]
        time.sleep(0.05)


def measure(factors: Sequence[float], slots_each: int, rounds: int, *overrides: str) -> Reading:
    """With an actor for each factor, which slows it. It warms up for half as many rounds."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        subprocess.run((TROUPE, "credentials", folder), check=True)
        keys = f"--credentials={folder}"
        pid, address = start(
            stack,
            *("learner", str(ROOT / "bench" / "scaling.yaml"), *overrides, keys),
            f"rollout.envs={slots_each * len(factors)}",
            *(f"--run-dir={folder / 'run'}", "--listen=127.0.0.1:0"),
            f"--wait-for-actors={len(factors)}",
        )
        for factor in factors:
            start(stack, "actor", f"--learner={address}", keys, factor=factor)
        learner = psutil.Process(pid)
        first = after_round(folder / "run" / "metrics.csv", rounds // 2)
        learner.cpu_percent()
        last = after_round(folder / "run" / "metrics.csv", rounds // 2 + rounds)
        steps, seconds = (float(last[k]) - float(first[k]) for k in ("env_steps", "wall_seconds"))
        return Reading(
            steps / seconds, learner.cpu_percent() / 100, learner.memory_info().rss / 1e6
        )


def one_actor(slots: int, rounds: int, *overrides: str) -> float:
    """The mean of eight seeds."""

    def rate(seed: int) -> float:
        return measure([1], slots, rounds, *overrides, f"seed={seed}").steps_per_second

    with ThreadPoolExecutor(8) as pool:
        return statistics.mean(pool.map(rate, range(1, 9)))


def efficiency(rounds: int) -> None:
    def show(case: str, reading: Reading, summed: float) -> None:
        rate = reading.steps_per_second
        print(f"| {case} | {rate:,.0f} | {summed:,.0f} | {rate / summed:.0%} |", flush=True)

    print("| Case | Env steps/s | The actors' summed rate | Share |\n|---|---|---|---|")
    even = one_actor(2, rounds // 4)
    show("64 actors", measure([1] * 64, 2, rounds // 2), 64 * even)
    uneven = one_actor(2, rounds, *UNEVEN)
    for lag in (1, 3):
        reading = measure([1] * 64, 2, rounds, *UNEVEN, f"policy_lag={lag}")
        show(f"64 actors, uneven waits, `policy_lag: {lag}`", reading, 64 * uneven)
    reading = measure([1] * 7 + [4], 16, rounds, "rollout.length=8")
    show("8 actors, one of them 4 times slower", reading, 7.25 * even)


def cost(rounds: int) -> None:
    print("| Actors | Env steps/s | Learner's cores | Learner's MB |\n|---|---|---|---|")
    for actors in (1, 16, 64, 256):
        reading = measure([1] * actors, 2, rounds // 3)
        print(
            f"| {actors} | {reading.steps_per_second:,.0f} | {reading.learner_cores:.3f} "
            f"| {reading.learner_megabytes:.0f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=24)
    arguments = parser.parse_args()
    print(f"{hardware()}\n")
    efficiency(arguments.rounds)
    print()
    cost(arguments.rounds)


if __name__ == "__main__":
    main()
