"""Between an environment's own observations and actions, and the rows of numbers that networks use.

A layout is plain JSON. Training and the exported policy both read it with this code, so they agree.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from typing import TypeAlias

    from numpy.typing import NDArray

# In quotes, for Python 3.8.
Layout: TypeAlias = "dict[str, Any]"
Array: TypeAlias = "NDArray[Any]"
Writer: TypeAlias = "Callable[[Any], None]"

MASK_KEY = "action_mask"


class SpaceError(ValueError):
    """A value is not what its space declares."""


def part_size(part: Layout) -> int:
    return int(sum(part["choices"]) if "choices" in part else math.prod(part["shape"]))


def observation_writer(parts: Sequence[Layout], row: Array, name: str) -> Writer:
    """A function that flattens an observation into `row`, part after part.

    A part has a `path` of keys and a `shape`. One with `choices` becomes one-hot vectors, and one
    that is `channels_first` is stored with its channels last. `name` is for errors.
    """
    writers = []
    start = 0
    for part in parts:
        end = start + part_size(part)
        where = name + "".join(f"[{key!r}]" for key in part["path"])
        write = (_one_hot_writer if "choices" in part else _box_writer)(part, row[start:end], where)
        writers.append(_at_path(part["path"], write, where) if part["path"] else write)
        start = end
    if len(writers) == 1:
        return writers[0]

    def write_all(observation: Any) -> None:
        for write in writers:
            write(observation)

    return write_all


def mask_writer(row: NDArray[np.bool_], name: str) -> Writer:
    """A function that writes an action mask: one array, one for each part, or None for no mask."""
    shape = row.shape

    def flatten(mask: Any) -> Array:
        if isinstance(mask, Mapping):
            mask = [mask[key] for key in sorted(mask)]
        if isinstance(mask, (tuple, list)) and mask and not np.isscalar(mask[0]):
            return np.concatenate([flatten(part) for part in mask])
        return np.ravel(mask)

    def write(mask: Any) -> None:
        if getattr(mask, "shape", None) != shape:
            mask = np.ones(shape) if mask is None else flatten(mask)
            if mask.shape != shape:
                raise SpaceError(f"{name} has {mask.size} entries, for {row.size} choices")
        row[...] = mask

    return write


def action_reader(layout: Layout, numbers: Sequence[Any]) -> Callable[[], Any]:
    """A function that makes the environment's action from what `numbers` then holds.

    A layout is a `dict` of [key, layout] pairs, a `tuple` of layouts, or an array of the numbers
    from index `at`. A discrete array has a `start` for each, and a continuous one has bounds.
    """
    if "dict" in layout:
        entries = [(key, action_reader(part, numbers)) for key, part in layout["dict"]]
        return lambda: {key: read() for key, read in entries}
    if "tuple" in layout:
        readers = [action_reader(part, numbers) for part in layout["tuple"]]
        return lambda: tuple(read() for read in readers)
    at, shape, dtype = layout["at"], layout["shape"], np.dtype(layout["dtype"])
    end = at + math.prod(shape)
    if "start" in layout and not shape:
        first = layout["start"][0]
        return lambda: int(numbers[at]) + first
    if "start" in layout:
        starts = np.array(layout["start"])
        return lambda: (starts + numbers[at:end]).astype(dtype).reshape(shape)
    if dtype == np.float32:
        return lambda: np.array(numbers[at:end], dtype).reshape(shape)
    # Troupe keeps to the bounds as float32 has them, which can be a little wider.
    low, high = bounds(layout)
    return lambda: np.clip(np.array(numbers[at:end], float), low, high).astype(dtype).reshape(shape)


def bounds(box: Layout) -> tuple[Array, Array]:
    """JSON has no infinity, so a missing bound is null."""
    return (
        np.array([-np.inf if bound is None else bound for bound in box["low"]]),
        np.array([np.inf if bound is None else bound for bound in box["high"]]),
    )


def _at_path(path: Sequence[Any], write: Writer, name: str) -> Writer:
    def write_part(value: Any) -> None:
        try:
            for key in path:
                value = value[key]
        except (LookupError, TypeError):
            raise SpaceError(f"{name} is missing, though its space declares it") from None
        write(value)

    return write_part


def _numbers(value: Any, shape: tuple[int, ...], name: str) -> Array:
    try:
        array = np.asarray(value)
    except ValueError:
        raise SpaceError(f"{name} is ragged, but its space declares the shape {shape}") from None
    if array.dtype.kind not in "biuf":
        raise SpaceError(f"{name} is {value!r:.60}, but its space declares numbers")
    if array.shape != shape and not array.size == math.prod(shape) == 1:
        raise SpaceError(f"{name} has the shape {array.shape}, but its space declares {shape}")
    return array.reshape(shape)


def _box_writer(part: Layout, row: Array, name: str) -> Writer:
    shape = tuple(part["shape"])
    if part.get("channels_first"):
        target = row.reshape(*shape[1:], shape[0]).transpose(2, 0, 1)
    else:
        target = row.reshape(shape)
    holds_bytes = row.itemsize == 1

    def write(value: Any) -> None:
        if getattr(value, "shape", None) != shape:
            value = _numbers(value, shape, name)
        target[...] = value
        if holds_bytes and value.itemsize != 1 and not np.array_equal(target, value):
            raise SpaceError(f"{name} has {value.dtype} values that are not bytes, as declared")

    return write


def _one_hot_writer(part: Layout, row: Array, name: str) -> Writer:
    shape = tuple(part["shape"])
    choices, starts = part["choices"], part["start"]

    def write(value: Any) -> None:
        row[...] = 0
        offset = 0
        for number, count, start in zip(_numbers(value, shape, name).flat, choices, starts):
            if not start <= number < start + count:
                raise SpaceError(
                    f"{name} is {number}, but its space declares {start} to {start + count - 1}"
                )
            row[offset + int(number) - start] = 1
            offset += count

    return write
