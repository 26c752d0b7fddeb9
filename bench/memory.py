"""How soon `train` has made its first update, and each service's resident memory over time."""

import argparse
import time
from pathlib import Path

import psutil
from runs import REFERENCE, endless_run, hardware


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, default=REFERENCE)
    parser.add_argument("--minutes", type=int, default=10)
    arguments = parser.parse_args()

    print(f"{hardware()}\n")
    start = time.monotonic()
    with endless_run(arguments.config) as services:
        print(f"First update done after {time.monotonic() - start:.2f} s\n")
        print("| Minute |", " | ".join(f"{name} (MB)" for name in services), "|")
        print("|---" * (1 + len(services)) + "|")
        processes = [psutil.Process(service["pid"]) for service in services.values()]
        for minute in range(1, arguments.minutes + 1):
            time.sleep(60)
            sizes = (f"{process.memory_info().rss / 1e6:.1f}" for process in processes)
            print(f"| {minute} |", " | ".join(sizes), "|", flush=True)


if __name__ == "__main__":
    main()
