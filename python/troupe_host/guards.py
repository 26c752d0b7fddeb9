"""Takes off the wrappers with which PettingZoo checks its caller.

They only check the order of calls, the bounds of actions and their legality, all of which Troupe
keeps to, and on a small environment they take about a quarter of the time.
"""

from __future__ import annotations

from typing import Any

from troupe_host.schema import Schema

GUARDS = ("OrderEnforcingWrapper", "AssertOutOfBoundsWrapper", "ClipOutOfBoundsWrapper")


def unguarded(env: Any, schema: Schema) -> Any:
    """Works inwards, and stops at the first wrapper of any other class, subclasses included."""
    guards = set(GUARDS)
    if all(group.layout["has_mask"] for group in schema.groups):
        guards.add("TerminateIllegalWrapper")
    if _stock_name(env) == "aec_to_parallel_wrapper":
        env.aec_env = unguarded(env.aec_env, schema)
    while _stock_name(env) in guards:
        env = env.env
    return env


def _stock_name(env: Any) -> str:
    return type(env).__name__ if type(env).__module__.startswith("pettingzoo.utils.") else ""
