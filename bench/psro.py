"""How soon PSRO gets to a given exploitability, beside OpenSpiel's. Each run has one core."""

import argparse
import json
import os
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from runs import ROOT, hardware, json_from, kept_runs, logged, print_header, print_row, side_by_side

Curve = list[tuple[float, float]]  # of seconds, and exploitability
GOALS = {"kuhn": 0.01, "leduc": 0.3}
ORACLES = ("dqn", "pg")
PAYOFFS = {
    "exact": (),
    "played": (
        "league.exact_payoffs=false",
        "league.evaluation_share=0.5",
        "league.games_per_pair=2000",
    ),
}


def time_to(goal: float, curve: Curve) -> float:
    return next((seconds for seconds, value in curve if value <= goal), float("inf"))


def peer(core: int, game: str, oracle: str, seconds: float, folder: Path) -> Curve:
    kept = folder / f"open_spiel-{game}-{oracle}-{seconds:g}.json"
    if not kept.exists():
        script = (sys.executable, ROOT / "bench" / "open_spiel_psro.py", f"{game}_poker")
        options = (f"--oracle={oracle}", f"--seconds={seconds}")
        kept.write_text(json.dumps(json_from("taskset", "-c", str(core), *script, *options)))
    return [(seconds, value) for seconds, value in json.loads(kept.read_text())["curve"]]


def curve_of(run: Path) -> Curve:
    columns = (logged(run, name) for name in ("wall_seconds", "exploitability/mixture"))
    return list(zip(*columns, strict=True))


def compare(game: str, options: argparse.Namespace, folder: Path) -> None:
    curves = {}
    for payoffs in options.payoffs:
        words = (f"{game}_psro", *PAYOFFS[payoffs], f"--seeds={options.seeds}")
        curves[payoffs] = list(map(curve_of, side_by_side(folder / f"{game}-{payoffs}", *words)))
    print(f"\n{game}\n")
    print_header("Payoffs", "Seed", f"Seconds to {GOALS[game]}", "Seconds in all", "At the end")
    for payoffs, own in curves.items():
        for seed, curve in enumerate(own, 1):
            reached, (end, last) = time_to(GOALS[game], curve), curve[-1]
            print_row(payoffs, seed, f"{reached:.1f}", f"{end:.0f}", f"{last:.4f}")

    cores = sorted(os.sched_getaffinity(0))
    with ThreadPoolExecutor(len(cores)) as pool:
        theirs = [
            pool.submit(peer, cores[i % len(cores)], game, oracle, options.peer_seconds, folder)
            for i, oracle in enumerate(ORACLES)
        ]
    print()
    titles = (f"Troupe with {payoffs} payoffs" for payoffs in curves)
    print_header("OpenSpiel's oracle", "Iterations", "Its best", "Its seconds", *titles)
    for oracle, future in zip(ORACLES, theirs, strict=True):
        when, best = min(future.result(), key=lambda point: round(point[1], 6))
        ours = (statistics.median(time_to(best, curve) for curve in own) for own in curves.values())
        cells = (f"{time:.1f} s, {when / time:.0f}x sooner" for time in ours)
        print_row(oracle, len(future.result()), f"{best:.3f}", f"{when:.0f}", *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", nargs="+", choices=GOALS, default=list(GOALS))
    parser.add_argument("--payoffs", nargs="+", choices=PAYOFFS, default=list(PAYOFFS))
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--peer-seconds", type=float, default=150)
    parser.add_argument("--keep", type=Path, help="a folder for the runs, which are then resumed")
    options = parser.parse_args()
    print(hardware())
    with kept_runs(options.keep) as folder:
        for game in options.games:
            compare(game, options, folder)


if __name__ == "__main__":
    main()
