"""Env steps per second of the native VMAS tasks and of the `vmas` package, on the same cores.

Both take random continuous actions. Troupe shares the environments among a process for each core,
as its actors do, and resets those that end. The package gets whichever is faster of its own
threads and such processes, and never resets.
"""

import argparse
import multiprocessing
import os
import statistics
import subprocess
import time
from importlib.metadata import version

import torch
import vmas
from runs import PROGRAMS, hardware

CORES = len(os.sched_getaffinity(0))


def native(task: str, envs: int, seconds: float) -> float:
    command = [str(PROGRAMS / "step"), f"vmas/{task}", str(envs // CORES), str(seconds)]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(CORES)]
    return sum(float(process.communicate()[0]) for process in processes)


def package(task: str, envs: int, seconds: float, threads: int) -> float:
    torch.set_num_threads(threads)
    env = vmas.make_env(task, num_envs=envs, seed=1)
    for _ in range(3):
        env.step(env.get_random_actions())
    steps, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        env.step(env.get_random_actions())
        steps += envs
    return steps / elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=1)
    arguments = parser.parse_args()
    seconds = arguments.seconds
    print(f"{hardware()}; vmas {version('vmas')}, torch {version('torch')}\n")
    print("| Task | Environments | Troupe | `vmas` | Troupe's lead |\n|---|---|---|---|---|")
    with multiprocessing.get_context("spawn").Pool(CORES) as pool:
        for task in ("navigation", "flocking", "give_way"):
            for envs in (128, 4096):
                own, peer = [], []
                for _ in range(arguments.runs):
                    threaded = pool.apply(package, (task, envs, seconds, CORES))
                    shared = pool.starmap(package, [(task, envs // CORES, seconds, 1)] * CORES, 1)
                    peer.append(max(threaded, sum(shared)))
                    own.append(native(task, envs, seconds))
                ours, theirs = statistics.median(own), statistics.median(peer)
                print(
                    f"| {task} | {envs:,} | {ours:,.0f} | {theirs:,.0f} | {ours / theirs:.0f}x |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
