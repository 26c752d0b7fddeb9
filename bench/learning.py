"""What one configuration learns, and how soon, for each of several seeds."""

import argparse
from pathlib import Path

from runs import ROOT, evaluate, hardware, sweep


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, default=ROOT / "configs" / "spread_mappo.yaml")
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()

    print(f"{hardware()}\n")
    print(
        "| Seed | Env steps | Seconds | Training return | `eval` return | Metrics |\n"
        + "|---" * 6
        + "|"
    )
    with sweep(arguments.config, f"--seeds={arguments.seeds}") as runs:
        for run in runs:
            summary, scores = run["summary"], evaluate(run, 10_000)
            metrics = ", ".join(f"{name} {value:.3f}" for name, value in scores["metrics"].items())
            print(
                f"| {run['seed']} | {summary['env_steps']:,} | {summary['wall_seconds']:.0f} "
                f"| {summary['return_mean']:.2f} | {scores['return_mean']:.2f} | {metrics} |"
            )


if __name__ == "__main__":
    main()
