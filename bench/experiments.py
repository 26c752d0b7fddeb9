"""What the tools around training cost: evaluation, a sweep beside a loop, and a report."""

import argparse
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from runs import REFERENCE, TROUPE, hardware, json_from, sweep, train

STEPS = "total_steps=1e6"


def seconds(*arguments: str | Path) -> float:
    start = time.perf_counter()
    json_from(TROUPE, *arguments, "--json")
    return time.perf_counter() - start


def evaluation(seeds: int) -> None:
    with sweep(REFERENCE, STEPS, "evaluation.interval_steps=0,250000", f"--seeds={seeds}") as runs:
        rates = [run["summary"]["steps_per_second"] for run in runs]
    share = statistics.median(rates[1::2]) / statistics.median(rates[::2])
    print(f"Evaluating every 250,000 steps keeps {share:.0%} of the rate")


def side_by_side(seeds: int) -> None:
    start = time.perf_counter()
    for seed in range(1, seeds + 1):
        train(REFERENCE, STEPS, f"seed={seed}")
    loop = time.perf_counter() - start
    with tempfile.TemporaryDirectory() as output:
        swept = seconds("sweep", REFERENCE, STEPS, f"--seeds={seeds}", f"--output={output}")
    print(f"{seeds} seeds take {swept:.1f} s as a sweep, and {loop:.1f} s one after another")


def reports() -> None:
    """On copies of one run of 1,000 rounds, given other seeds and discounts."""
    with sweep(REFERENCE, "rollout={envs: 16, length: 25}", "total_steps=4e5") as (run,):
        source = Path(run["run_dir"])
        config = (source / "config.yaml").read_text()
        for count in (100, 1000):
            with tempfile.TemporaryDirectory() as folder:
                for number in range(count):
                    copy = shutil.copytree(
                        source,
                        Path(folder, str(number)),
                        ignore=shutil.ignore_patterns("ch*", "e*"),
                    )
                    changed = config.replace("seed: 1", f"seed: {number % 5}")
                    changed = changed.replace("gamma: 0.99", f"gamma: {1 - (number // 5) / 1000}")
                    (copy / "config.yaml").write_text(changed)
                took = seconds("report", folder, f"--output={folder}/report.html")
                size = Path(folder, "report.html").stat().st_size
            print(
                f"A report on {count:,} runs takes {took:.2f} s, and its page {size / 1e6:.1f} MB"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=4)
    arguments = parser.parse_args()

    print(f"{hardware()}\n")
    evaluation(arguments.seeds)
    side_by_side(arguments.seeds)
    reports()


if __name__ == "__main__":
    main()
