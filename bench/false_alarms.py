"""Whether the default detector stays quiet in ordinary learning, and yet finds a small drop."""

import argparse
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from runs import ROOT, detect, kept_runs, print_header, print_row, side_by_side

# Each has a mean of 0 and a standard deviation of 1.
NOISES: dict[str, Callable[[np.random.Generator, int], Any]] = {
    "Gaussian": lambda random, size: random.normal(size=size),
    "Exponential, tail down": lambda random, size: 1 - random.exponential(size=size),
    "Exponential, tail up": lambda random, size: random.exponential(size=size) - 1,
    "Student's t, 3 degrees": lambda random, size: random.standard_t(3, size) / 3**0.5,
}
LENGTH, SERIES = 20_000, 50


def synthetic(first_seed: int) -> None:
    """Each curve rises by 10 deviations, most at first, and drops by 1 at a random place."""
    print_header("Noise", "Found within 500", "Median delay", "Other alarms")
    for name, noise in NOISES.items():
        delays, others = [], 0
        for seed in range(first_seed, first_seed + SERIES):
            random = np.random.default_rng(seed)
            at, time = random.integers(2_000, LENGTH - 2_000), np.arange(LENGTH)
            values = 10 * (1 - np.exp(-3 * time / LENGTH)) + noise(random, LENGTH) - (time >= at)
            with tempfile.NamedTemporaryFile() as file:
                np.savetxt(file.name, values)
                alarms = detect(file.name)["alarms"]
            delays.append(
                min((alarm - at for alarm in alarms if 0 <= alarm - at < 500), default=np.inf)
            )
            others += len(alarms) - np.isfinite(delays[-1])
        print_row(
            name, f"{np.isfinite(delays).sum()} of {SERIES}", statistics.median(delays), others
        )


def unshifted(folder: Path, seeds: int) -> None:
    print()
    print_header("Configuration", "Runs", "Episodes", "Changes", "PPR's alarms")
    for name, count, setting in (
        ("spread_mappo", seeds, "total_steps=2e7"),
        ("spread_qmix", min(seeds, 2), "algorithm.replay.save=false"),
        ("spread_maddpg", min(seeds, 2), "algorithm.replay.save=false"),
    ):
        config = ROOT / "configs" / f"{name}.yaml"
        runs = side_by_side(
            folder / name, config, setting, "monitor.record=true", f"--seeds={count}"
        )
        results = [detect(run) for run in runs]
        episodes = sum(result["length"] for result in results)
        changes = sum(len(result["alarms"]) for result in results)
        ppr = sum((run / "alarms.csv").read_text().count(",ppr\n") for run in runs)
        print_row(f"`{name}`", len(runs), f"{episodes:,}", changes, f"{ppr:,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--runs", type=Path, help="keeps the runs here, and uses those that are")
    arguments = parser.parse_args()
    synthetic(first_seed=1)
    with kept_runs(arguments.runs) as folder:
        unshifted(folder, arguments.seeds)


if __name__ == "__main__":
    main()
