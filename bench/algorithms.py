"""Env steps per second of each algorithm and of its peer, in alternating runs on the same cores."""

import argparse
import os
import statistics
import sys
from importlib.metadata import version

from runs import ROOT, hardware, json_from, train

# The workload in bench/peers, its peer, and the env steps that Troupe and the peer are timed over.
CASES = (
    ("spread_qmix", "jax_qmix.py", 400_000, 300_000),
    ("navigation_mappo", "benchmarl_peer.py", 600_000, 38_400),
    ("navigation_qmix", "benchmarl_peer.py", 300_000, 19_200),
    ("navigation_maddpg", "benchmarl_peer.py", 300_000, 19_200),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=[case[0] for case in CASES], nargs="+")
    arguments = parser.parse_args()
    os.environ["JAX_PLATFORMS"] = "cpu"
    packages = ("jaxmarl", "jax", "benchmarl", "torchrl", "torch", "vmas")
    print(f"{hardware()}; {', '.join(f'{name} {version(name)}' for name in packages)}\n")
    print("| Workload | Troupe | Peer | Troupe's lead |\n|---|---|---|---|")
    for name, script, steps, peer_steps in CASES:
        if arguments.only and name not in arguments.only:
            continue
        config = ROOT / "bench" / "peers" / f"{name}.yaml"
        peer = (sys.executable, ROOT / "bench" / script, config, f"--steps={peer_steps}")
        ours, theirs = [], []
        for seed in range(1, arguments.runs + 1):
            ours.append(
                train(config, f"seed={seed}", f"total_steps={steps}", "device=cpu")[
                    "steps_per_second"
                ]
            )
            theirs.append(json_from(*peer, f"--seed={seed}")["steps_per_second"])
        cells = [
            f"{statistics.median(r):,.0f} ({min(r):,.0f} to {max(r):,.0f})" for r in (ours, theirs)
        ]
        lead = statistics.median(ours) / statistics.median(theirs)
        print(f"| `{name}` | {' | '.join(cells)} | {lead:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
