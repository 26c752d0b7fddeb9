"""A user's function that plays, and is given observations as its environment gives them."""

from __future__ import annotations

import inspect
import math
import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from troupe_host import UnsupportedError
from troupe_host.loader import find_function
from troupe_policy.layouts import MASK_KEY, Array, Layout, part_size

EXTRAS = ("agent", "action_mask", "memory")  # arguments that it gets if it names them


class Bot:
    """`groups` are as envs/python/bot.cc describes them, and so are the records."""

    def __init__(self, function: str, groups: list[dict[str, Any]]) -> None:
        self._function = find_function(function, ["act"])
        self._extras = set(inspect.signature(self._function).parameters).intersection(EXTRAS)
        self._groups = groups
        self._memories: dict[int, dict[Any, Any]] = {}

    def act(
        self, number: int, turns: list[list[int]], records: Array, tick: Callable[[], None]
    ) -> None:
        group = self._groups[number]
        layout, choices = group["layout"], group["action"]["choices"]
        seen = math.prod(group["observation"]["shape"])
        ends = np.cumsum([seen, sum(choices), len(choices) + len(group["action"]["low"])])
        dtype = np.uint8 if group["observation"]["bytes"] else np.float32
        rows = records[: len(turns) * ends[2]].reshape(len(turns), -1)
        for (member, seat, first, seed), row in zip(turns, rows):
            tick()
            mask, numbers = row[seen : ends[1]].astype(np.int8), row[ends[1] :]
            observation = _unflatten(layout["observation"], row[:seen].astype(dtype))
            if layout["has_mask"]:
                observation[MASK_KEY] = mask
            if first:
                self._memories[seat] = {}
            random.seed(seed)
            np.random.seed(seed)
            extras = dict(zip(EXTRAS, (group["agents"][member], mask, self._memories[seat])))
            action = self._function(observation, **{name: extras[name] for name in self._extras})
            try:
                _flatten(layout["action"], action, numbers)
            except (LookupError, TypeError, ValueError):
                numbers[:] = np.nan
            if fault := _fault(numbers, choices, mask):
                raise UnsupportedError(f"{extras['agent']} chose {action!r:.60}, which {fault}")


def _unflatten(parts: Sequence[Layout], row: Array) -> Any:
    """The reverse of `observation_writer`."""
    root: dict[Any, Any] = {}
    start = 0
    for part in parts:
        numbers, shape = row[start : start + part_size(part)], part["shape"]
        start += numbers.size
        if "choices" in part:
            entries = np.split(numbers, np.cumsum(part["choices"])[:-1])
            value = np.add(part["start"], [entry.argmax() for entry in entries]).reshape(shape)[()]
        elif part.get("channels_first"):
            value = numbers.reshape(*shape[1:], shape[0]).transpose(2, 0, 1)
        else:
            value = numbers.reshape(shape)
        place, path = root, [None, *part["path"]]
        for key in path[:-1]:
            place = place.setdefault(key, {})
        place[path[-1]] = value
    return _with_tuples(root[None])


def _with_tuples(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if set(value) == set(range(len(value))):
        return tuple(_with_tuples(value[key]) for key in range(len(value)))
    return {key: _with_tuples(inner) for key, inner in value.items()}


def _flatten(layout: Layout, action: Any, numbers: Array) -> None:
    """The reverse of `action_reader`."""
    if "dict" in layout or "tuple" in layout:
        for key, part in layout.get("dict") or enumerate(layout["tuple"]):
            _flatten(part, action[key], numbers)
        return
    size = math.prod(layout["shape"])
    values = np.asarray(action, float).reshape(size)
    numbers[layout["at"] : layout["at"] + size] = values - layout.get("start", 0)


def _fault(numbers: Array, choices: list[int], mask: Array) -> str:
    if not np.isfinite(numbers).all() or any(
        number != int(number) or not 0 <= number < count for number, count in zip(numbers, choices)
    ):
        return "is not in its action space"
    start = 0
    for number, count in zip(numbers, choices):
        if not mask[start + int(number)]:
            return "its action mask forbids"
        start += count
    return ""
