"""Replays episodes in one of Troupe's own environments, through replay_main.cc."""

import json
import subprocess


def replay(programs, name, params, episodes=(), resets=0):
    request = json.dumps({"name": name, "params": params, "episodes": episodes, "resets": resets})
    return json.loads(subprocess.check_output(programs / "replay", input=request.encode()))


def describe(space):
    """A Gymnasium space, as core/spaces.cc writes it."""
    if hasattr(space, "n"):
        return f"discrete({space.n})"
    low, high = (", ".join(f"{x:g}" for x in bound) for bound in (space.low, space.high))
    return f"box([{low}], [{high}])"
