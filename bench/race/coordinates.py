"""Boxes and grids as trained models make them, since their spread decides what the caches hold.

Each function takes the shapes of the input and the output, and names its tensors as ONNX does.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Operands: TypeAlias = dict[str, NDArray[Any]]


def proposals(random: Generator, shape: list[int], sizes: list[int]) -> Operands:
    """A feature pyramid gives each box to the level on which it is about 7 to 28 pixels across."""
    count, extents = sizes[0], np.array(shape[:1:-1])
    sides = 2 ** random.uniform(np.log2(7), np.log2(28), (count, 1))
    aspects = 2 ** (random.uniform(-0.5, 0.5, (count, 1)) * [1, -1])
    lengths = np.minimum(sides * aspects, extents)
    corners = random.uniform(0, extents - lengths)
    return {
        "rois": np.hstack([corners, corners + lengths]).astype(np.float32),
        "batch_indices": random.integers(shape[0], size=count),
    }


def _grid(pixels: NDArray[Any], shape: list[int]) -> Operands:
    return {"grid": np.ascontiguousarray((2 * pixels + 1) / shape[:1:-1] - 1, np.float32)}


def _raster(count: int, shape: list[int]) -> NDArray[Any]:
    """The x and y of points that scan the input, row by row."""
    height, width = shape[2:]
    columns = np.sqrt(count * width / height).round()
    y, x = np.divmod(np.arange(count), columns)
    return np.asarray(np.stack([x, y], -1) * (width / columns))


def windows(random: Generator, shape: list[int], sizes: list[int]) -> Operands:
    """RAFT: each plane is one pixel's correlations, looked up around where its flow leads."""
    centres = _raster(shape[0], shape) + random.normal(0, 2, (shape[0], 2))
    offsets = np.indices(sizes[2:]).transpose(1, 2, 0) - sizes[2] // 2
    return _grid(centres[:, None, None] + offsets, shape)


def pixel_queries(random: Generator, shape: list[int], sizes: list[int]) -> Operands:
    """A deformable encoder: each pixel attends to a few points near itself."""
    offsets = random.normal(0, 3, (shape[0], *sizes[2:], 2))
    return _grid(_raster(sizes[2], shape)[:, None] + offsets, shape)


def object_queries(random: Generator, shape: list[int], sizes: list[int]) -> Operands:
    """A deformable decoder: each query attends to a few points around its object."""
    centres = random.uniform(0, shape[:1:-1], (sizes[2], 1, 2))
    return _grid(centres + random.normal(0, 6, (shape[0], *sizes[2:], 2)), shape)


def flow(random: Generator, shape: list[int], sizes: list[int]) -> Operands:
    """A warp: each pixel moves a little, much as its neighbours do."""
    pixels = np.indices(sizes[2:])[::-1].transpose(1, 2, 0)
    waves = 5 * np.sin(pixels[..., ::-1] / 20 + random.uniform(0, 6, (shape[0], 1, 1, 2)))
    return _grid(pixels + waves, shape)


KINDS: dict[str, Callable[[Generator, list[int], list[int]], Operands]] = {
    kind.__name__: kind for kind in [proposals, windows, pixel_queries, object_queries, flow]
}
