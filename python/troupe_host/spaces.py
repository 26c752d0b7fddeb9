"""Describes Gymnasium's spaces as Troupe's, with the layouts that convert their values."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from troupe_host import UnsupportedError
from troupe_policy.layouts import MASK_KEY, Layout, part_size

KINDS = ("Box", "Discrete", "MultiDiscrete", "MultiBinary", "Dict", "Tuple")
MAX_NUMBERS = 1 << 26  # in one observation
MAX_INTEGER_ACTIONS = 1024  # values of one entry of a Box of integers


def kind_of(space: Any) -> str | None:
    """By the name of its class, so that any version of Gymnasium or Gym will do."""
    return next((base.__name__ for base in type(space).__mro__ if base.__name__ in KINDS), None)


def has_mask(space: Any) -> bool:
    return kind_of(space) == "Dict" and MASK_KEY in space.spaces


def describe_observations(space: Any, name: str) -> tuple[dict[str, Any], list[Layout]]:
    """Returns the space as core/spec_json.h has it, and its parts. The largest grid comes first."""
    leaves = [(path, leaf) for path, leaf in _leaves(space, [], name) if path[:1] != [MASK_KEY]]
    leaves = leaves or list(_leaves(space, [], name))
    parts = [{"path": path, **_observed(leaf)} for path, leaf in leaves]
    size = sum(map(part_size, parts))
    if not 0 < size <= MAX_NUMBERS:
        raise UnsupportedError(f"{name} has {size} numbers, and may have 1 to {MAX_NUMBERS}")
    described: dict[str, Any] = {
        "shape": [size],
        "bytes": all(_fits_bytes(leaf) for _, leaf in leaves),
    }
    grids = [
        i for i, part in enumerate(parts) if "choices" not in part and len(part["shape"]) in (2, 3)
    ]
    if grids:
        index = max(grids, key=lambda i: part_size(parts[i]))
        grid = parts.pop(index)
        parts.insert(0, grid)
        shape = [*grid["shape"], 1][:3]
        if len(grid["shape"]) == 3 and _has_channels_first(*shape):
            grid["channels_first"] = True
            shape = [*shape[1:], shape[0]]
        described["grid"] = shape
        described["pixels"] = bool(np.max(getattr(leaves[index][1], "high", 1)) == 255)
    return described, parts


def describe_actions(space: Any, name: str) -> tuple[dict[str, Any], Layout]:
    """Returns the space as core/spec_json.h has it, and its layout. Discrete parts come first."""
    described: dict[str, list[Any]] = {"choices": [], "low": [], "high": []}
    boxes = []

    def lay_out(part: Any) -> Layout:
        kind = _checked_kind(part, name)
        if kind == "Dict":
            return {"dict": [[key, lay_out(part.spaces[key])] for key in sorted(part.spaces)]}
        if kind == "Tuple":
            return {"tuple": [lay_out(inner) for inner in part.spaces]}
        layout: Layout = {
            "shape": _shape(part),
            "dtype": np.dtype(getattr(part, "dtype", int)).name,
        }
        if kind == "Box" and np.dtype(part.dtype).kind == "f":
            layout["at"] = len(described["low"])
            for side in ("low", "high"):
                values = _flat(getattr(part, side), part)
                layout[side] = [value if abs(value) < 1e38 else None for value in values]
                described[side] += layout[side]
            boxes.append(layout)
            return layout
        choices, layout["start"] = _choices(part)
        if kind == "Box" and max(choices) > MAX_INTEGER_ACTIONS:
            raise UnsupportedError(
                f"{name} is a Box of integers with over {MAX_INTEGER_ACTIONS} values in an entry"
            )
        layout["at"] = len(described["choices"])
        described["choices"] += choices
        return layout

    layout = lay_out(space)
    for box in boxes:
        box["at"] += len(described["choices"])
    return described, layout


class Box:
    """The space of a value that came with none."""

    def __init__(self, value: Any) -> None:
        array = np.asarray(value)
        self.shape, self.dtype = array.shape, array.dtype
        self.low = 0 if array.dtype.kind in "bu" else -math.inf
        self.high = 255 if array.dtype == np.uint8 else math.inf


def _checked_kind(space: Any, name: str) -> str:
    kind = kind_of(space)
    if kind is None:
        raise UnsupportedError(
            f"{name} has a {type(space).__name__}, which is unsupported; Troupe takes "
            + ", ".join(KINDS)
        )
    return kind


def _leaves(space: Any, path: list[Any], name: str) -> Iterator[tuple[list[Any], Any]]:
    kind = _checked_kind(space, name)
    if kind not in ("Dict", "Tuple"):
        yield path, space
        return
    for key in sorted(space.spaces) if kind == "Dict" else range(len(space.spaces)):
        yield from _leaves(space.spaces[key], [*path, key], name)


def _shape(space: Any) -> list[int]:
    return [int(extent) for extent in getattr(space, "shape", ())]


def _flat(values: Any, space: Any) -> list[Any]:
    return list(np.broadcast_to(values, _shape(space)).ravel().tolist())


def _choices(space: Any) -> tuple[list[int], list[int]]:
    """How many values each entry has, and the first of them."""
    kind = kind_of(space)
    if kind == "Box":
        low, high = _flat(space.low, space), _flat(space.high, space)
        return [int(b - a) + 1 for a, b in zip(low, high)], [int(a) for a in low]
    counts = 2 if kind == "MultiBinary" else space.n if kind == "Discrete" else space.nvec
    return _flat(counts, space), _flat(getattr(space, "start", 0), space)


def _observed(space: Any) -> Layout:
    if kind_of(space) in ("Box", "MultiBinary"):
        return {"shape": _shape(space)}
    choices, start = _choices(space)
    return {"shape": _shape(space), "choices": choices, "start": start}


def _fits_bytes(space: Any) -> bool:
    if kind_of(space) != "Box":
        return True
    return np.dtype(space.dtype).itemsize == 1 and bool(np.all(np.asarray(space.low) >= 0))


def _has_channels_first(first: int, second: int, third: int) -> bool:
    return first != second and (second == third or first <= 4 < min(second, third))
