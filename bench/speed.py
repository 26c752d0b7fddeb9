"""Env steps per second of Troupe and of the JAX peer, in alternating runs on the same hardware."""

import argparse
import os
import statistics
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from runs import REFERENCE, ROOT, hardware, json_from, train


def compare(config: Path, device: str, steps: int, runs: int, peer: bool = True) -> None:
    jax = (sys.executable, ROOT / "bench" / "jax_mappo.py", config, f"--steps={steps}")
    rates: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(JAX_PLATFORMS=device, JAX_COMPILATION_CACHE_DIR=cache)
        for seed in range(1, runs + 1):
            own = train(config, f"seed={seed}", f"total_steps={steps}", f"device={device}")
            results = {"Troupe": own}
            if peer:
                results["JaxMARL, with Troupe's savings"] = json_from(*jax, f"--seed={seed}")
                results["JaxMARL, plain"] = json_from(*jax, f"--seed={seed}", "--plain")
            for name, result in results.items():
                rates.setdefault(name, []).append(result["steps_per_second"])
            print(f"run {seed} of {runs} done", file=sys.stderr)

    versions = f"; jaxmarl {version('jaxmarl')}, jax {version('jax')}" if peer else ""
    print(f"{hardware()}; {own['device']}{versions}\n")
    print("| Trainer | Median env steps/s | Least | Most | Troupe's lead |\n|---|---|---|---|---|")
    for name, values in rates.items():
        median = statistics.median(values)
        lead = statistics.median(rates["Troupe"]) / median
        print(f"| {name} | {median:,.0f} | {min(values):,.0f} | {max(values):,.0f} | {lead:.2f}x |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, default=REFERENCE)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--steps", type=int, default=1_000_000)
    arguments = parser.parse_args()
    compare(arguments.config, "cpu", arguments.steps, arguments.runs)


if __name__ == "__main__":
    main()
