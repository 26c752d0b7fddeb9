"""What each kind of layer and critic costs, on the reference workload."""

import argparse
import statistics
import tempfile
from pathlib import Path

import yaml
from runs import REFERENCE, hardware, sweep

SETTINGS = [
    "model.recurrent=false",
    "model.normalize_observations=true",
    "algorithm.critic_input=agent_specific",
    "model.layer_norm=true",
    "model.recurrent=true",
]


def write_variant(setting: str, folder: str) -> Path:
    """The reference with one change, in a file that is named for it."""
    config = yaml.safe_load(REFERENCE.read_text())
    key, value = setting.split("=")
    section, name = key.split(".")
    config[section][name] = yaml.safe_load(value)
    path = Path(folder) / f"{setting}.yaml"
    path.write_text(yaml.safe_dump(config))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--steps", type=int, default=500_000)
    arguments = parser.parse_args()

    rates: dict[str, list[float]] = {setting: [] for setting in SETTINGS}
    with tempfile.TemporaryDirectory() as folder:
        configs = [write_variant(setting, folder) for setting in SETTINGS]
        with sweep(*configs, f"total_steps={arguments.steps}", f"--seeds={arguments.runs}") as runs:
            for run in runs:
                rates[run["variant"]].append(run["summary"]["steps_per_second"])
    plain = statistics.median(rates[SETTINGS[0]])
    print(f"{hardware()}\n")
    print("| Setting | Median env steps/s | Share of the first |\n|---|---|---|")
    for setting, values in rates.items():
        median = statistics.median(values)
        print(f"| `{setting}` | {median:,.0f} | {median / plain:.0%} |")


if __name__ == "__main__":
    main()
