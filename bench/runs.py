"""Starts Troupe for the benchmarks, as a user would."""

import argparse
import csv
import json
import os
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = Path(os.environ["TROUPE_BIN"])
TROUPE = PROGRAMS / "troupe"
REFERENCE = ROOT / "bench" / "reference.yaml"


def json_from(*command: str | Path) -> dict[str, Any]:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    result: dict[str, Any] = json.loads(done.stdout.splitlines()[-1])  # JaxMARL prints too
    return result


def train(config: Path, *overrides: str) -> dict[str, Any]:
    """The summary of one run, for a benchmark that takes turns with a peer."""
    with tempfile.TemporaryDirectory() as directory:
        return json_from(TROUPE, "train", config, *overrides, "--run-dir", directory, "--json")


@contextmanager
def sweep(*words: str | Path) -> Iterator[list[dict[str, Any]]]:
    """Yields the runs, made one at a time so that each is timed on all the cores."""
    with tempfile.TemporaryDirectory() as output:
        yield json_from(TROUPE, "sweep", *words, "--jobs=1", f"--output={output}", "--json")["runs"]


@contextmanager
def kept_runs(folder: Path | None) -> Iterator[Path]:
    """Where sweeps go. In a folder that the user names, they stay, and are resumed."""
    with tempfile.TemporaryDirectory() as temporary:
        yield folder or Path(temporary)


def run_games(description: str | None, games: Mapping[Callable[[Path, str], None], int]) -> None:
    """The command line of a benchmark with a table for each game, and its usual count of seeds."""
    named = {game.__name__: game for game in games}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--games", nargs="+", choices=named, default=list(named))
    parser.add_argument("--seeds", help="with commas between")
    parser.add_argument("--keep", type=Path, help="a folder for the runs, which are then resumed")
    options = parser.parse_args()
    print(hardware())
    with kept_runs(options.keep) as folder:
        for name in options.games:
            print(f"\n{name}\n")
            usual = ",".join(str(seed + 1) for seed in range(games[named[name]]))
            named[name](folder / name, f"seed={options.seeds or usual}")


def side_by_side(output: Path, *words: str | Path) -> list[Path]:
    """The run directories of a sweep with a run on each core, which is not timed."""
    runs = json_from(TROUPE, "sweep", *words, f"--output={output}", "--json")["runs"]
    return [Path(run["run_dir"]) for run in runs]


def logged(run: Path, column: str) -> list[float]:
    """Of metrics.csv, with NaN for an empty cell."""
    with (run / "metrics.csv").open(newline="") as file:
        return [float(row[column] or "nan") for row in csv.DictReader(file)]


def scrape(address: str, metric: str) -> float:
    """Its first series, or 0."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    lines = direct.open(f"http://{address}/metrics").read().decode().splitlines()
    return next((float(line.split()[-1]) for line in lines if line.startswith(metric)), 0)


def detect(*words: str | Path) -> dict[str, Any]:
    return json_from(TROUPE, "detect", *words, "--json")


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles: str) -> None:
    print_row(*titles)
    print("|---" * len(titles) + "|")


def evaluate(run: dict[str, Any], episodes: int, *options: str) -> dict[str, Any]:
    return json_from(TROUPE, "eval", run["run_dir"], f"--episodes={episodes}", "--json", *options)


@contextmanager
def endless_run(config: Path, *overrides: str, troupe: Path = TROUPE) -> Iterator[dict[str, Any]]:
    """Yields the run's services.json once it has made its first update."""
    with tempfile.TemporaryDirectory() as name, tempfile.TemporaryFile("w+") as log:
        directory = Path(name)
        command = [str(troupe), "train", str(config), *overrides, "total_steps=1e13"]
        command.append(f"--run-dir={directory}")
        with subprocess.Popen(command, stdout=log, stderr=log) as run:
            try:
                while not (directory / "metrics.csv").exists():
                    if run.poll() is not None:
                        log.seek(0)
                        raise SystemExit(log.read())
                    time.sleep(0.01)
                yield json.loads((directory / "services.json").read_text())
            finally:
                run.terminate()


def hardware() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    facts = {
        key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)
    }
    simd = [name for name in ("avx2", "avx512f") if name in facts.get("flags", "").split()]
    model = f"{facts.get('model name')} (family {facts.get('cpu family')})"
    return f"{len(os.sched_getaffinity(0))} cores of {model}, with {' and '.join(simd) or 'no AVX'}"
