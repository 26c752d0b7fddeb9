"""Turns the numbers in `info` into an episode's metrics."""

from __future__ import annotations

import numbers
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

MAX_DEPTH = 4


def numbers_in(info: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, float]]:
    """Each finite number and flag, named as in `outer/inner`."""
    for key, value in info.items():
        if isinstance(value, (float, int, numbers.Real, np.bool_)) or (
            isinstance(value, np.ndarray) and value.shape == () and value.dtype.kind in "biuf"
        ):
            if abs(number := float(value)) < 1e38:
                yield prefix + _plain(key), number
        elif isinstance(value, dict) and prefix.count("/") < MAX_DEPTH:
            yield from numbers_in(value, f"{prefix}{_plain(key)}/")


def for_each_agent(metrics: list[str], agents: int) -> list[str]:
    """With `KEY/0`, `KEY/1` and so on in place of each `KEY/*`."""
    names = []
    for name in metrics:
        names += [f"{name[:-1]}{i}" for i in range(agents)] if name.endswith("/*") else [name]
    return list(dict.fromkeys(names))


class Tally:
    """What each agent last said in one episode."""

    def __init__(self) -> None:
        self._said: dict[str, dict[int, float]] = {}

    def note(self, agent: int, info: Mapping[Any, Any]) -> None:
        for name, number in numbers_in(info):
            self._said.setdefault(name, {})[agent] = number

    def said_by_one(self, name: str) -> float:
        """Of `KEY/0` and the like: what that agent said under KEY, or else 0."""
        key, _, agent = name.rpartition("/")
        return self._said.get(key, {}).get(int(agent), 0.0) if agent.isdigit() else 0.0

    def close(self) -> dict[str, float]:
        """Returns the means over the agents who said anything, and starts again."""
        said, self._said = self._said, {}
        return {name: sum(values.values()) / len(values) for name, values in said.items()}


@lru_cache(maxsize=1024)
def _plain(key: Any) -> str:
    """Names go into CSV headers and metric labels."""
    return re.sub(r"[^\w.\-]", "_", str(key), flags=re.ASCII)[:48] or "_"
