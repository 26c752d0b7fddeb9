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
    parser.add_argument("--steps", type=int, default=1_000_000)
    arguments = parser.parse_args()

    peer = (
        sys.executable,
        ROOT / "bench" / "jax_mappo.py",
        arguments.config,
        f"--steps={arguments.steps}",
    )
    rates: dict[str, list[float]] = {}
    for seed in range(1, arguments.runs + 1):
        runs = {
            "Troupe": train(arguments.config, f"seed={seed}", f"total_steps={arguments.steps}"),
            "JaxMARL, with Troupe's savings": json_from(*peer, f"--seed={seed}"),
            "JaxMARL, plain": json_from(*peer, f"--seed={seed}", "--plain"),
        }
        for name, run in runs.items():
            rates.setdefault(name, []).append(run["steps_per_second"])
        print(f"run {seed} of {arguments.runs} done", file=sys.stderr)

    print(f"{hardware()}; jaxmarl {version('jaxmarl')}, jax {version('jax')}\n")
    print("| Trainer | Median env steps/s | Least | Most | Troupe's lead |\n|---|---|---|---|---|")
    for name, values in rates.items():
        median = statistics.median(values)
        lead = statistics.median(rates["Troupe"]) / median
        print(f"| {name} | {median:,.0f} | {min(values):,.0f} | {max(values):,.0f} | {lead:.2f}x |")


if __name__ == "__main__":
    main()
