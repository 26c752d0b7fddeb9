"""PPR's paper on Speaker-Listener, two more shifts, and how much sooner the responses recover."""

import argparse
import json
import math
import statistics
from pathlib import Path
from typing import Any

import numpy as np
from runs import ROOT, detect, kept_runs, print_header, print_row, side_by_side

CONFIG = ROOT / "configs" / "shifting_listener_maddpg.yaml"
SHIFT_STEP, SHIFT_EPISODE, EPISODE_STEPS = 500_000, 20_000, 25
# These runs stop 2,000 episodes after the shift, and explore as the others do.
SHORT = ("total_steps=550000", f"algorithm.exploration.fraction={100_000 / 550_000}")
# The paper's learner is too slow to master the new target within the run, so recovery has a second.
BRISK = (
    "algorithm.batch_size=256",
    "algorithm.updates_per_step=0.02",
    "algorithm.learning_rate=1e-3",
    "algorithm.critic_learning_rate=3e-3",
)
RESPONSES = (
    "monitor.response={drop_replay: true, reset_optimizers: true, reset_normalizers: true, "
    "exploration: 0.8, exploration_steps: 50000}"
)

# Each row's options, and what Saberi Khomami and Vassileva (2026) give for it, of three seeds.
Rows = dict[str, tuple[str, str]]
DEFAULT: Rows = {"Default": ("", ""), "Default, returns alone": ("signals=[return]", "")}
TABLE_1: Rows = {
    "PPR": ("detector=ppr", "250.7 ± 196.1 | 10.7 ± 4.6 | 11.0 ± 3.0"),
    "SMA + KSWIN": ("detector=sma_kswin", "103.7 ± 76.7 | 298.3 ± 6.7 | 286.3 ± 17.6"),
    "KSWIN": ("detector=kswin", "18424 (1 of 3) | 0.0 ± 0.0 | 0.0 ± 0.0"),
}
TABLE_2: Rows = {
    "PPR": ("detector=ppr", "261.7 ± 56.6 | 8.3 ± 3.1 | 10.3 ± 1.5"),
    "SMA + KSWIN": ("detector=sma_kswin", "52.0 ± 48.5 | 300.3 ± 14.3 | 295.7 ± 12.9"),
    "KSWIN": ("detector=kswin", "4178 (1 of 3) | 0.3 ± 0.6 | 0.0 ± 0.0"),
}
TABLE_3: Rows = {
    "w = 8, β = 2/3": TABLE_2["PPR"],
    "w = 5": ("detector=ppr ppr.smoothing=5", "674.0 ± 286.6 | 21.3 ± 1.5 | 24.7 ± 2.5"),
    "w = 10": ("detector=ppr ppr.smoothing=10", "1100.3 ± 697.1 | 8.3 ± 2.5 | 7.3 ± 3.1"),
    "β = 0.5": ("detector=ppr ppr.beta=0.5", "141.7 ± 86.7 | 44.3 ± 4.7 | 43.0 ± 2.6"),
    "β = 1": ("detector=ppr ppr.beta=1", "none (0 of 3) | 0.0 ± 0.0 | 0.0 ± 0.0"),
}


def score(run: Path, options: str) -> dict[str, Any]:
    """The paper's detectors get one stream of returns, and the default all of the run's signals."""
    series = (run / "episodes.csv", "--column=return/listener") if "detector" in options else (run,)
    return detect(*series, *options.split(), f"--change-at={SHIFT_EPISODE}")


def spread(values: list[float]) -> str:
    if len(values) < 2:
        return f"{values[0]:.0f}" if values else "none"
    return f"{statistics.mean(values):.1f} ± {statistics.stdev(values):.1f}"


def table(title: str, runs: list[Path], rows: Rows) -> None:
    print(f"\n{title}\n")
    figures = ("Delay", "Pre-shift", "Excess")
    print_header("", "Found", "Median delay", *figures, *(f"Paper: {one}" for one in figures))
    for name, (options, published) in rows.items():
        scores = [score(run, options) for run in runs]
        delays = [one["delay"] for one in scores if one["delay"] is not None]
        median = f"{statistics.median(delays):g}" if delays else "none"
        counts = (spread([one[key] for one in scores]) for key in ("pre_shift", "excess"))
        found = f"{len(delays)} of {len(runs)}"
        print_row(name, found, median, spread(delays), *counts, published or "| |")


def returns(run: Path) -> Any:
    with (run / "episodes.csv").open() as file:
        column = file.readline().split(",").index("return/listener")
        return np.loadtxt(file, delimiter=",", usecols=column)


def recovery(learner: str, plain: list[Path], responding: list[Path], window: int) -> None:
    """Recovered is when the mean of the last `window` episodes has made up 90% of the drop."""
    steps: dict[str, list[float]] = {"Plain": [], "With the responses": []}
    ends: dict[str, list[float]] = {name: [] for name in steps}
    for pair in zip(plain, responding, strict=True):
        curves = [returns(run) for run in pair]
        before = curves[0][SHIFT_EPISODE - 2000 : SHIFT_EPISODE].mean()
        dropped = curves[0][SHIFT_EPISODE : SHIFT_EPISODE + 200].mean()
        for name, curve in zip(steps, curves, strict=True):
            means = np.convolve(curve[SHIFT_EPISODE:], np.ones(window) / window, "valid")
            back = np.flatnonzero(means >= before - 0.1 * (before - dropped))
            steps[name].append((back[0] + window) * EPISODE_STEPS if back.size else math.inf)
            ends[name].append(curve[-2000:].mean())
    print(f"\nRecovery of {learner} from the reward shift, by the mean of {window} episodes\n")
    print_header("", "Recovered", "Median steps", "Each seed's", "Last return")
    for name, taken in steps.items():
        each = ", ".join(f"{one / 1000:.0f}k" if one < math.inf else "never" for one in taken)
        recovered = f"{sum(map(math.isfinite, taken))} of {len(taken)}"
        print_row(name, recovered, f"{statistics.median(taken):,.0f}", each, spread(ends[name]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--runs", type=Path, help="keeps the runs here, and uses those that are")
    arguments = parser.parse_args()
    with kept_runs(arguments.runs) as folder:

        def train(name: str, params: dict[str, Any], *more: str) -> list[Path]:
            changes = "env.changes=" + json.dumps([{"at_step": SHIFT_STEP, "params": params}])
            words = (changes, "algorithm.replay.save=false", *more, f"--seeds={arguments.seeds}")
            return side_by_side(folder / name, CONFIG, *words)

        reward = train("reward", {"target": "farthest"})
        table("Table 1: the reward's target changes", reward, TABLE_1 | DEFAULT)
        colours = train("colours", {"colours": "cmy"})
        table("Table 2: the landmarks' colours change", colours, TABLE_2 | DEFAULT)
        table("Table 3: PPR's settings, on the colours", colours, TABLE_3)
        table("Damping doubles", train("damping", {"damping": 0.5}, *SHORT), DEFAULT)
        table("Left and right swap", train("swap", {"mirrored": True}, *SHORT), DEFAULT)
        plain = train("plain", {"target": "farthest"}, *BRISK)
        responding = train("responses", {"target": "farthest"}, *BRISK, RESPONSES)
        for window in (200, 1000):
            recovery("a brisker learner", plain, responding, window)
        slow = train("slow_responses", {"target": "farthest"}, RESPONSES)
        recovery("the paper's learner", reward, slow, 200)


if __name__ == "__main__":
    main()
