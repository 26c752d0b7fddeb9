"""What the shipped configurations learn on unmodified packages, beside random play."""

import argparse
import math
import sys
from typing import Any

from runs import ROOT, evaluate, hardware, sweep

# Episodes to score each on.
TASKS = {
    "mpe2_spread_mappo": 500,
    "foraging_mappo": 1000,
    "connect_four_ippo": 1000,
    "pursuit_ippo": 8,
    "multiwalker_mappo": 32,
    "knights_archers_zombies_mappo": 48,
}


def score(run: dict[str, Any], episodes: int, *options: str) -> str:
    """The mean return and its standard error. In a zero-sum game, the first player's."""
    result = evaluate(run, episodes, *options)
    if "connect_four" not in result["env"]:
        return f"{result['return_mean']:.2f} ± {result['return_std'] / math.sqrt(episodes):.2f}"
    mean = result["seats"]["player_0"]["return_mean"]
    return f"{mean:.2f} ± {math.sqrt((1 - mean**2) / episodes):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--seeds", type=int, default=2)
    arguments = parser.parse_args()

    print(f"{hardware()}\n")
    print(
        "| Configuration | Env steps | Seconds | Random play | Each seed |\n|---|---|---|---|---|"
    )
    for task in arguments.tasks:
        opponent = ["--seat=player_1=random"] if "connect_four" in task else []
        config = ROOT / "configs" / f"{task}.yaml"
        with sweep(config, f"env.python={sys.executable}", f"--seeds={arguments.seeds}") as runs:
            scores = [score(run, TASKS[task], *opponent) for run in runs]
            random = score(runs[0], TASKS[task], "--seat=*=random")
        summary = runs[0]["summary"]
        print(
            f"| `{task}` | {summary['env_steps']:,} | {summary['wall_seconds']:.0f} | {random} "
            f"| {', '.join(scores)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
