"""What each kind of layer and critic costs, on the reference workload."""

import argparse
import statistics

from runs import REFERENCE, hardware, train

SETTINGS = [
    "model.recurrent=false",
    "model.normalize_observations=true",
    "algorithm.critic_input=agent_specific",
    "model.layer_norm=true",
    "model.recurrent=true",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--steps", type=int, default=500_000)
    arguments = parser.parse_args()

    rates: dict[str, list[float]] = {setting: [] for setting in SETTINGS}
    for seed in range(1, arguments.runs + 1):
        for setting, values in rates.items():
            run = train(REFERENCE, setting, f"seed={seed}", f"total_steps={arguments.steps}")
            values.append(run["steps_per_second"])
    plain = statistics.median(rates[SETTINGS[0]])
    print(f"{hardware()}\n")
    print("| Setting | Median env steps/s | Share of the first |\n|---|---|---|")
    for setting, values in rates.items():
        median = statistics.median(values)
        print(f"| `{setting}` | {median:,.0f} | {median / plain:.0%} |")


if __name__ == "__main__":
    main()
