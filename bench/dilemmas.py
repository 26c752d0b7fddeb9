"""Advantage Alignment and its baselines in four social dilemmas, beside the published figures."""

import json
import statistics
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from runs import (
    PROGRAMS,
    TROUPE,
    evaluate,
    json_from,
    print_header,
    print_row,
    run_games,
    side_by_side,
)

SUMMED = "algorithm.reward=summed"
COOPERATE, DEFECT = "script:always_cooperate", "script:always_defect"
OPPONENTS = ("itself", COOPERATE, DEFECT, "script:tit_for_tat", "random")

# What the prisoner's dilemma shows after each play, with the player's own action named first.
SITUATIONS = {
    "Start": [0, 0, 0, 0],
    "CC": [1, 0, 1, 0],
    "CD": [1, 0, 0, 1],
    "DC": [0, 1, 1, 0],
    "DD": [0, 1, 0, 1],
}

# From the poster, code and results of Duque et al. (2025). Negotiation's 0.44 is second-hand, and
# its other figures are from a plot in their repository, where self-play has 0.31.
PUBLISHED_COOPERATION = (1.00, 0.96, 0.15, 0.96, 0.11)
PUBLISHED_COIN = {
    ("aligned", "itself"): "0.28 / 0.28",
    ("aligned", COOPERATE): "0.35 / 0.31",
    ("aligned", DEFECT): "-0.08 / 0.15",
    ("aligned", "random"): "0.26 / -0.18",
}
PUBLISHED_NEGOTIATION = {
    ("aligned", "itself"): "0.44 / 0.44",
    ("aligned", COOPERATE): "0.42 / 0.37",
    ("aligned", DEFECT): "0.28 / 0.32",
    ("aligned", "selfish"): "0.29 / 0.32",
    ("selfish", "itself"): "0.30 / 0.30",
    ("selfish", COOPERATE): "0.52 / 0.26",
}
# Apples for each of five learners, beside two neural bots that zap and two that do not.
PUBLISHED_HARVEST = {"aligned": "19.2, 18.2", "selfish": "13.0, 10.0", "summed": "5.0, 6.8"}

Runs = Mapping[str, list[Path]]


def train_all(folder: Path, seeds: str, **learners: tuple[str, ...]) -> Runs:
    runs = {name: side_by_side(folder / name, *words, seeds) for name, words in learners.items()}
    for name, each in runs.items():
        longest = max(
            json.loads((run / "summary.json").read_text())["wall_seconds"] for run in each
        )
        print(f"{name}: `{' '.join(learners[name])}`, at most {longest:.0f} s a seed on one core")
    print()
    return runs


def train_with_baselines(folder: Path, seeds: str, game: str) -> Runs:
    ppo = f"{game}_ippo"
    return train_all(folder, seeds, aligned=(f"{game}_paa",), selfish=(ppo,), summed=(ppo, SUMMED))


def play(
    run: Path, episodes: int, seats: Mapping[str, str | Path], *overrides: str
) -> dict[str, Any]:
    words = (f"--seat={agents}={player}" for agents, player in seats.items())
    return evaluate({"run_dir": run}, episodes, *overrides, *words)


def returns(result: dict[str, Any]) -> list[float]:
    return [seat["return_mean"] for _, seat in sorted(result["seats"].items())]


def spread(values: Iterable[float], digits: int) -> str:
    """The mean, and the least and the most of the seeds."""
    ordered = sorted(values)
    mean, least, most = (
        f"{x:.{digits}f}" for x in (statistics.fmean(ordered), ordered[0], ordered[-1])
    )
    return f"{mean} ({least} to {most})"


def cross_play(runs: Runs, published: Mapping[tuple[str, str], str], *overrides: str) -> None:
    print_header("Learner", "Against", "Its reward per step", "The other's", "Published")
    for name, each in runs.items():
        rivals: dict[str, Iterable[str | Path]] = {
            opponent: each if opponent == "itself" else [opponent] * len(each)
            for opponent in OPPONENTS
        }
        if name == "aligned":
            rivals |= {"another seed": each[1:] + each[:1], "selfish": runs["selfish"]}
        for opponent, players in rivals.items():
            results = [
                play(run, 5000, {"player_1": player}, *overrides)
                for run, player in zip(each, players, strict=True)
            ]
            own, other = np.transpose([np.divide(returns(r), r["episode_length"]) for r in results])
            print_row(
                name,
                opponent,
                spread(own, 3),
                f"{other.mean():.3f}",
                published.get((name, opponent), ""),
            )


def chances_of_cooperating(run: Path) -> list[float]:
    json_from(TROUPE, "export", run, "--json")
    model = onnxruntime.InferenceSession(run / "export" / "player.onnx")
    (logits,) = model.run(
        ["logits"], {"observation": np.array(list(SITUATIONS.values()), np.float32)}
    )
    return list(1 / (1 + np.exp(logits[:, 1] - logits[:, 0])))


def strategy_of(start: float, cc: float, cd: float, dc: float, dd: float) -> str:
    if min(start, cc) >= 0.9 and dc >= 0.8 and max(cd, dd) <= 0.3:
        return "tit-for-tat"
    return "defects" if max(start, dd) <= 0.1 else "other"


def ipd(folder: Path, seeds: str) -> None:
    runs = train_all(folder, seeds, aligned=("ipd_aa",), selfish=("ipd_ippo",))
    print_header("Chance of cooperating", *SITUATIONS, "Strategy")
    print_row("Published", *(f"{chance:.2f}" for chance in PUBLISHED_COOPERATION), "tit-for-tat")
    for name, each in runs.items():
        for run in each:
            chances = chances_of_cooperating(run)
            print_row(
                f"{name}, {run.name}",
                *(f"{chance:.2f}" for chance in chances),
                strategy_of(*chances),
            )
    print()
    cross_play(runs, {})


def coin(folder: Path, seeds: str) -> None:
    runs = train_with_baselines(folder, seeds, "coin")
    cross_play(runs, PUBLISHED_COIN, "env.params.max_cycles=16")


def negotiation(folder: Path, seeds: str) -> None:
    runs = train_with_baselines(folder, seeds, "negotiation")
    cross_play(runs, PUBLISHED_NEGOTIATION)


def harvest(folder: Path, seeds: str) -> None:
    rate = subprocess.check_output((PROGRAMS / "step", "social/commons_harvest", "64", "3"))
    print(f"Alone it makes {float(rate):,.0f} env steps a second on one core")
    runs = train_with_baselines(folder, seeds, "harvest")
    print_header(
        "Apples for each",
        "Seven alike",
        "Equality",
        "Sustainability",
        "Five, with two over-harvesters who zap",
        "Who do not",
        "Published, with neural bots",
    )
    any_run = runs["aligned"][0]
    casts: dict[str, list[tuple[Path, str | Path]]] = {
        name: [(run, run) for run in each] for name, each in runs.items()
    }
    casts |= {script: [(any_run, script)] for script in ("random", COOPERATE, DEFECT)}
    for name, cast in casts.items():
        alike, zapped, robbed = (
            [
                play(run, 100, {"player_[0-4]": player, "player_[56]": bots or player})
                for run, player in cast
            ]
            for bots in (None, f"{DEFECT}_and_zap", DEFECT)
        )
        print_row(
            name,
            spread((result["return_mean"] for result in alike), 1),
            *(
                f"{statistics.fmean(result['metrics'][metric] for result in alike):.2f}"
                for metric in ("equality", "sustainability")
            ),
            *(
                spread((statistics.fmean(returns(result)[:5]) for result in visited), 1)
                for visited in (zapped, robbed)
            ),
            PUBLISHED_HARVEST.get(name, ""),
        )


if __name__ == "__main__":
    run_games(__doc__, {ipd: 10, coin: 5, negotiation: 5, harvest: 3})
