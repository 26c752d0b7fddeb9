"""How many episodes the monitor takes on one core, and what watching them costs training."""

import argparse
import statistics
import time
from pathlib import Path

import psutil
from runs import REFERENCE, ROOT, endless_run, hardware, scrape, train

# Every step is an episode, and the update is as cheap as can be.
FLOOD = (
    "env={name: matrix/coordination}",
    "rollout={envs: 1024, length: 16}",
    "model={hidden: []}",
    "algorithm={name: ippo, epochs: 1, minibatches: 1}",
)
UNWATCHED = "monitor={signals: [], beside: []}"


def capacity(seconds: float) -> None:
    """Of the real service, with TLS, by its own CPU time."""
    with endless_run(REFERENCE, *FLOOD) as services:
        monitor = psutil.Process(services["monitor"]["pid"])
        samples = []
        for pause in (seconds / 10, seconds * 0.9):
            time.sleep(pause)
            seen = scrape(services["monitor"]["metrics"], "troupe_monitor_values_total")
            samples.append((seen, sum(monitor.cpu_times()[:2]), monitor.memory_info().rss / 1e6))
    (early, early_cpu, early_size), (late, late_cpu, late_size) = samples
    print(
        f"The monitor takes {(late - early) / (late_cpu - early_cpu):,.0f} episodes in a CPU second"
    )
    for episodes, size in ((early, early_size), (late, late_size)):
        print(f"It holds {size:.1f} MB after {episodes:,.0f} episodes")


def cost(config: Path, steps: int, pairs: int) -> None:
    def rate(*overrides: str) -> float:
        return float(train(config, f"total_steps={steps}", *overrides)["steps_per_second"])

    shares = sorted(rate() / rate(UNWATCHED) for _ in range(pairs))
    spread = f"{shares[0]:.1%} to {shares[-1]:.1%}"
    print(f"{config.stem} keeps {statistics.median(shares):.1%} of its unwatched rate ({spread})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--pairs", type=int, default=7)
    arguments = parser.parse_args()
    print(f"{hardware()}\n")
    capacity(arguments.seconds)
    cost(REFERENCE, 600_000, arguments.pairs)
    cost(ROOT / "configs" / "spread_qmix.yaml", 300_000, arguments.pairs)


if __name__ == "__main__":
    main()
