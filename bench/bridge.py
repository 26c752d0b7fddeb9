"""Whole training through the bridge, beside the bare Python environment on the same cores."""

import argparse
import multiprocessing
import os
import random
import statistics
import sys
import tempfile
import time
from typing import Any

import pettingzoo
from mpe2 import simple_spread_v4
from runs import ROOT, TROUPE, hardware, json_from

# The bare loops have one environment each, and spend next to nothing on choosing actions. The bridge
# takes PettingZoo's checking wrappers off, so they are timed both with and without those.


def bare_spread(steps: int, guarded: bool) -> float:
    env = simple_spread_v4.parallel_env()
    if not guarded:
        env.aec_env = env.unwrapped
    joint = [{agent: random.randrange(5) for agent in env.possible_agents} for _ in range(25)]
    started = time.perf_counter()
    for episode in range(steps // 25):
        env.reset(seed=episode)
        for actions in joint:
            env.step(actions)
    return steps // 25 * 25 / (time.perf_counter() - started)


def bare_connect_four(steps: int, guarded: bool) -> float:
    env: Any = pettingzoo.make("aec", "classic/connect_four-v3")
    env = env if guarded else env.unwrapped
    columns = iter(random.choices(range(7), k=2 * steps))
    made = 0
    started = time.perf_counter()
    while made < steps:
        env.reset(seed=made)
        for _ in env.agent_iter():
            observation, _, terminated, _, _ = env.last()
            column = None
            if not terminated:
                made += 1
                while not observation["action_mask"][column := next(columns)]:
                    pass
            env.step(column)
    return made / (time.perf_counter() - started)


TASKS = {
    "mpe2_spread_mappo": (bare_spread, 64_000),
    "connect_four_ippo": (bare_connect_four, 200_000),
}


def spread(rates: list[float]) -> str:
    return f"{statistics.median(rates):,.0f} ({min(rates):,.0f} to {max(rates):,.0f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    cores = len(os.sched_getaffinity(0))

    print(f"{hardware()}\n")
    print("| Configuration | Training steps/s | Bare steps/s | Ratio | With no wrappers | Ratio |")
    print("|---|---|---|---|---|---|")
    for task in arguments.tasks:
        loop, steps = TASKS[task]
        trained: list[float] = []
        bare: dict[bool, list[float]] = {True: [], False: []}
        for seed in range(1, arguments.runs + 1):
            with tempfile.TemporaryDirectory() as run:
                settings = (f"seed={seed}", f"total_steps={steps}", f"env.python={sys.executable}")
                config = ROOT / "configs" / f"{task}.yaml"
                summary = json_from(TROUPE, "train", config, *settings, f"--run-dir={run}", "--json")
            trained.append(summary["steps_per_second"])
            for guarded, rates in bare.items():
                with multiprocessing.Pool(cores) as pool:
                    rates.append(sum(pool.starmap(loop, [(steps // cores, guarded)] * cores, 1)))
        cells = [f"`{task}`", spread(trained)]
        for rates in bare.values():
            cells += [spread(rates), f"{statistics.median(trained) / statistics.median(rates):.0%}"]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
