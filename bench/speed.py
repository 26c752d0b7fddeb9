"""Env steps per second of Troupe and of the JAX peer, in alternating runs on the same cores."""

import argparse
import statistics
import sys
from importlib.metadata import version
from pathlib import Path

from runs import REFERENCE, ROOT, hardware, json_from, train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, default=REFERENCE)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--steps", type=int, default=2_000_000)
    arguments = parser.parse_args()

    results: dict[str, list[dict[str, float]]] = {"Troupe": [], "JaxMARL": []}
    peer = (sys.executable, ROOT / "bench" / "jax_mappo.py", arguments.config)
    for seed in range(1, arguments.runs + 1):
        results["Troupe"].append(
            train(arguments.config, f"seed={seed}", f"total_steps={arguments.steps}")
        )
        results["JaxMARL"].append(json_from(*peer, f"--seed={seed}", f"--steps={arguments.steps}"))
        print(f"run {seed} of {arguments.runs} done", file=sys.stderr)

    print(f"{hardware()}; jaxmarl {version('jaxmarl')}, jax {version('jax')}\n")
    print("| Trainer | Median env steps/s | Least | Most |\n|---|---|---|---|")
    medians = {}
    for name, runs in results.items():
        rates = [run["steps_per_second"] for run in runs]
        medians[name] = statistics.median(rates)
        print(f"| {name} | {medians[name]:,.0f} | {min(rates):,.0f} | {max(rates):,.0f} |")
    print(f"\nRatio of medians: {medians['Troupe'] / medians['JaxMARL']:.2f}")


if __name__ == "__main__":
    main()
