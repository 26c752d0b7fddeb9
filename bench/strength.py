"""Whether a league's agent gets stronger: on Connect Four, in football, and on simple_tag."""

import sys
from pathlib import Path
from typing import Any

import yaml
from runs import ROOT, TROUPE, json_from, print_header, print_row, run_games, side_by_side

PYTHON = (f"env.python={sys.executable}", f"env.directory={ROOT}")


def record(run: Path, opponent: str, episodes: int) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """For each player that `opponent` names, the cell where the run sits first and the other."""
    result = json_from(
        TROUPE, "eval", run, f"--against={opponent}", f"--episodes={episodes}", "--json"
    )
    cells = {(cell["row"], cell["column"]): cell for cell in result["cross_play"]["cells"]}
    return [
        (cells[0, other], cells[other, 0])
        for other in range(1, len(result["cross_play"]["players"]))
    ]


def connect_four(folder: Path, seeds: str) -> None:
    print_header(
        "Run", "Beats random, first", "second", "Early snapshots", "Worst win rate against one"
    )
    for run in side_by_side(folder, "connect_four_league", *PYTHON, seeds):
        ((first, second),) = record(run, "random", 3000)
        early = record(run, f"{run}@main-[0-4]", 500)  # of 8
        worst = min((ahead["win_rate"] + 1 - behind["win_rate"]) / 2 for ahead, behind in early)
        print_row(
            run.name, f"{first['wins']:.1%}", f"{second['losses']:.1%}", len(early), f"{worst:.1%}"
        )


def football(folder: Path, seeds: str) -> None:
    print_header("Run", "Wins against the bot", "Draws", "Losses")
    for run in side_by_side(folder, "football_pfsp", *PYTHON, seeds):
        ((red, blue),) = record(run, f"python:{ROOT}/examples/python/football_bot.py", 1000)
        pairs = (("wins", "losses"), ("draws", "draws"), ("losses", "wins"))
        print_row(run.name, *(f"{(red[own] + blue[other]) / 2:.1%}" for own, other in pairs))


def tag(folder: Path, seeds: str) -> None:
    settings = yaml.safe_load((ROOT / "configs" / "tag_pfsp.yaml").read_text())
    settings["league"]["matchmaking"] = "latest"
    del settings["league"]["self_play"]
    folder.mkdir(parents=True, exist_ok=True)
    baseline = folder / "tag_latest.yaml"
    baseline.write_text(yaml.safe_dump(settings))

    print_header("Opponents", "Run", "A best response's gain", "Its standard error")
    for name, config in (("latest", baseline), ("pfsp", "tag_pfsp")):
        for run in side_by_side(folder / name, config, seeds):
            words = ("--best-response=2e6", "--episodes=20000", "--json")
            found = json_from(TROUPE, "eval", run, *words)["best_response"]
            print_row(name, run.name, f"{found['gain']:.2f}", f"{found['gain_error']:.2f}")


if __name__ == "__main__":
    run_games(__doc__, {connect_four: 2, football: 2, tag: 2})
