"""Turns what an environment's render() gives into the picture that the actor asked for."""

from __future__ import annotations

import base64
from typing import Any

import numpy as np

from troupe_host import UnsupportedError

# Their render() only says that there is none.
BASE_MODULES = ("pettingzoo.utils.env", "gymnasium.core")


def can_draw(env: Any) -> bool:
    render = getattr(getattr(env, "unwrapped", env), "render", None)
    return callable(render) and getattr(render, "__module__", "") not in BASE_MODULES


def picture_of(env: Any, size: int) -> dict[str, Any]:
    """It is scaled by a whole factor, so that its longer side has at most `size` pixels."""
    image = _as_rgb(env.render())
    height, width = image.shape[:2]
    if max(height, width) <= size:
        factor = size // max(height, width)
        image = image.repeat(factor, 0).repeat(factor, 1)
    else:
        factor = -(-max(height, width) // size)
        image = np.pad(image, ((0, -height % factor), (0, -width % factor), (0, 0)), "edge")
        cells = [image[y::factor, x::factor] for y in range(factor) for x in range(factor)]
        image = (np.sum(cells, 0, np.uint32) // len(cells)).astype(np.uint8)
    pixels = base64.b64encode(image.tobytes()).decode()
    return {"height": image.shape[0], "width": image.shape[1], "pixels": pixels}


def _as_rgb(rendered: Any) -> Any:
    image = np.asarray(rendered)
    if image.ndim == 2:
        image = image[..., None]
    numeric = image.dtype.kind in "biuf" and image.size > 0
    if not numeric or image.ndim != 3 or image.shape[2] not in (1, 3, 4):
        found = f"the shape {image.shape}" if image.ndim else f"{rendered!r:.40}"
        raise UnsupportedError(
            f'render() gave {found}; with render_mode="rgb_array" it must give an array of '
            "[height, width, 3]"
        )
    if image.dtype.kind in "bf" and image.max() <= 1:
        image = image * 255.0
    return np.broadcast_to(image[..., :3].clip(0, 255).astype(np.uint8), (*image.shape[:2], 3))
