"""Env steps for each second of CPU time that each service takes, with the update left out.

These decide whether a GPU can be kept busy. The time is user and system time of all threads.
"""

import argparse
import statistics
import time
import urllib.request
from typing import Any

import psutil
from runs import PROGRAMS, REFERENCE, endless_run, hardware


def steps_taken_in(services: dict[str, Any]) -> float:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://{services['learner']['metrics']}/metrics") as page:
        line = next(line for line in page if line.startswith(b"troupe_learner_env_steps_total"))
    return float(line.split()[-1])


def after_next_round(services: dict[str, Any]) -> dict[str, float]:
    """The steps so far, the clock, and the CPU seconds of each kind of service."""
    before = steps_taken_in(services)
    while (steps := steps_taken_in(services)) == before:
        time.sleep(0.005)
    reading = {"steps": steps, "clock": time.monotonic()}
    for name, service in services.items():
        times = psutil.Process(service["pid"]).cpu_times()
        kind = name.partition("-")[0]
        reading[kind] = reading.get(kind, 0) + times.user + times.system
    return reading


def measure(overrides: list[str], seconds: float) -> dict[str, float]:
    with endless_run(REFERENCE, *overrides, troupe=PROGRAMS / "idle" / "troupe") as services:
        for _ in range(3):  # until every buffer has been used once
            start = after_next_round(services)
        time.sleep(seconds)
        end = after_next_round(services)
    steps = end.pop("steps") - start["steps"]
    return {kind: steps / max(end[kind] - start[kind], 0.01) for kind in end}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overrides", nargs="*", metavar="key=value")
    parser.add_argument("--envs", type=int, nargs="+", default=[128, 1024, 8192])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()

    print(f"{hardware()}; medians of {arguments.runs} runs\n")
    print("| Environments | Learner, per core | Actor, per core | Monitor, per core | Overall |")
    print("|---|---|---|---|---|")
    for envs in arguments.envs:
        overrides = [f"rollout.envs={envs}", *arguments.overrides]
        runs = [measure(overrides, arguments.seconds) for _ in range(arguments.runs)]
        kinds = ("learner", "actor", "monitor", "clock")
        rates = (f"{statistics.median(run[kind] for run in runs):,.0f}" for kind in kinds)
        print(f"| {envs:,} |", " | ".join(rates), "|", flush=True)


if __name__ == "__main__":
    main()
