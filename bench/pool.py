"""What a large pool costs: speed at 1,000 snapshots, and memory and matchmaking at 10,000."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import psutil
from runs import (
    REFERENCE,
    ROOT,
    TROUPE,
    endless_run,
    hardware,
    json_from,
    logged,
    print_header,
    print_row,
    scrape,
    train,
)

TAG = ROOT / "configs" / "tag_mappo.yaml"
EVERY_ROUND = "league={matchmaking: pfsp, snapshot_steps: 1, capacity: 100000}"


def speed(
    config: Path, settings: tuple[str, ...], round_steps: int, rounds: int, pairs: int
) -> None:
    """One run takes 1,000 snapshots of each side. It is resumed in turn with plain self-play."""
    with tempfile.TemporaryDirectory() as run:

        def resume(done: int, *more: str) -> int:
            words = (*settings, EVERY_ROUND, *more, f"total_steps={done * round_steps}")
            return int(
                json_from(TROUPE, "train", config, *words, f"--run-dir={run}", "--json")[
                    "pool_size"
                ]
            )

        resume(1000)
        shares = []
        for pair in range(1, pairs + 1):
            plain = train(config, *settings, f"total_steps={rounds * round_steps}")[
                "steps_per_second"
            ]
            size = resume(1000 + pair * rounds, "league.snapshot_steps=1e6")
            seconds = logged(Path(run), "wall_seconds")
            shares.append(rounds * round_steps / (seconds[-1] - seconds[-1 - rounds]) / plain)
    spread = f"{min(shares):.0%} to {max(shares):.0%}"
    print_row(" ".join((config.stem, *settings)), size, f"{statistics.median(shares):.0%}", spread)


def growth() -> None:
    """With a snapshot in every round, which is the league's most work."""
    small = ("rollout={envs: 16, length: 25}", "algorithm={name: ippo, epochs: 1, minibatches: 1}")
    with endless_run(REFERENCE, "env.params.N=2", *small, EVERY_ROUND) as services:
        address = services["league"]["metrics"]
        processes = {
            name: psutil.Process(own["pid"]) for name, own in services.items() if name != "monitor"
        }
        print_header(
            "Snapshots", "A report and its matches (ms)", *(f"{name} (MB)" for name in processes)
        )
        before = (0.0, 0.0)
        for size in (1000, 2000, 4000, 6000, 9000, 10_000):
            while scrape(address, "troupe_league_pool_size") < size:
                time.sleep(0.2)
            seconds, reports = (
                scrape(address, f"troupe_league_{n}_total") for n in ("report_seconds", "reports")
            )
            each = 1000 * (seconds - before[0]) / (reports - before[1])
            before = (seconds, reports)
            print_row(
                size,
                f"{each:.1f}",
                *(f"{p.memory_info().rss / 1e6:.0f}" for p in processes.values()),
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("speed", "growth"))
    parser.add_argument("--pairs", type=int, default=5)
    options = parser.parse_args()
    print(f"{hardware()}\n")
    if options.only != "growth":
        print_header("Configuration", "Members", "Of the plain rate", "Least and most")
        speed(TAG, ("evaluation.interval_steps=0",), 128 * 32, 100, options.pairs)
        print()
    if options.only != "speed":
        growth()


if __name__ == "__main__":
    main()
