"""Whole training through the bridge, beside the bare Python environment on the same cores."""

import argparse
import multiprocessing
import os
import random
import statistics
import sys
import time
from typing import Any

import pettingzoo
import psutil
from mpe2 import simple_spread_v4
from runs import ROOT, TROUPE, endless_run, hardware, json_from

# The bare loops have one environment each, and spend next to nothing on choosing actions. The
# bridge takes PettingZoo's checking wrappers off, so they are timed with and without those.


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


# Steps for a bare loop's turn, of about half a second.
TASKS = {"mpe2_spread_mappo": (bare_spread, 2500), "connect_four_ippo": (bare_connect_four, 12_000)}


def compare(task: str, seed: int, turns: int) -> tuple[float, float, float]:
    """Steps per second of training, of the bare environment, and of that without its wrappers.

    A shared machine's speed drifts within seconds, so training is frozen for the others' turns.
    """
    loop, steps = TASKS[task]
    cores = len(os.sched_getaffinity(0))
    settings = (ROOT / "configs" / f"{task}.yaml", f"seed={seed}", f"env.python={sys.executable}")
    with multiprocessing.Pool(cores) as pool, endless_run(*settings) as services:
        train = psutil.Process(services["learner"]["pid"]).parent()
        assert train is not None
        family = [train, *train.children(recursive=True)]
        status = (TROUPE, "status", train.cmdline()[-1].partition("=")[2], "--json")
        first, started = json_from(*status)["env_steps"], time.perf_counter()
        bare: dict[bool, list[float]] = {True: [], False: []}
        frozen = 0.0
        for _ in range(turns):
            time.sleep(1)
            stopped = time.perf_counter()
            try:
                for process in family:
                    process.suspend()
                for guarded, rates in bare.items():
                    rates.append(sum(pool.starmap(loop, [(steps, guarded)] * cores, chunksize=1)))
            finally:
                frozen += time.perf_counter() - stopped
                for process in family:
                    process.resume()
        trained = json_from(*status)["env_steps"] - first
        rate = trained / (time.perf_counter() - started - frozen)
    return rate, statistics.mean(bare[True]), statistics.mean(bare[False])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--turns", type=int, default=20)
    arguments = parser.parse_args()

    print(f"{hardware()}\n")
    print("| Configuration | Seed | Training | Bare | Ratio | Bare, no wrappers | Ratio |")
    print("|---|---|---|---|---|---|---|")
    for task in arguments.tasks:
        for seed in range(1, arguments.runs + 1):
            rate, bare, unguarded = compare(task, seed, arguments.turns)
            print(
                f"| `{task}` | {seed} | {rate:,.0f} | {bare:,.0f} | {rate / bare:.0%} "
                f"| {unguarded:,.0f} | {rate / unguarded:.0%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
