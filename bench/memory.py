"""How soon `train` has made its first update, and each service's resident memory over time."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
from runs import REFERENCE, TROUPE, hardware


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, default=REFERENCE)
    parser.add_argument("--minutes", type=int, default=10)
    arguments = parser.parse_args()

    print(f"{hardware()}\n")
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        command = (TROUPE, "train", arguments.config, "total_steps=1e12", "--run-dir", directory)
        start = time.monotonic()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            try:
                while not (directory / "metrics.csv").exists():
                    if run.poll() is not None:
                        raise SystemExit("`train` ended before its first update")
                    time.sleep(0.01)
                print(f"First update done after {time.monotonic() - start:.2f} s\n")
                watch(directory, arguments.minutes)
            finally:
                run.terminate()


def watch(directory: Path, minutes: int) -> None:
    for minute in range(1, minutes + 1):
        time.sleep(60)
        services = json.loads((directory / "services.json").read_text())
        if minute == 1:
            print("| Minute |", " | ".join(f"{name} (MB)" for name in services), "|")
            print("|---" * (1 + len(services)) + "|")
        sizes = [psutil.Process(service["pid"]).memory_info().rss for service in services.values()]
        print(f"| {minute} |", " | ".join(f"{size / 1e6:.1f}" for size in sizes), "|", flush=True)


if __name__ == "__main__":
    main()
