"""What one configuration learns, and how soon, for each of several seeds."""

import argparse
from pathlib import Path

from runs import ROOT, hardware, train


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
    for seed in range(1, arguments.seeds + 1):
        run = train(arguments.config, f"seed={seed}")
        metrics = ", ".join(f"{name} {value:.3f}" for name, value in run["eval_metrics"].items())
        print(
            f"| {seed} | {run['env_steps']:,} | {run['wall_seconds']:.0f} "
            f"| {run['return_mean']:.2f} | {run['eval_return']:.2f} | {metrics} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
