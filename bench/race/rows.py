"""The rows of a JSON file, or random ones, and tensors to run them on."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import ml_dtypes
import numpy as np
from numpy.typing import DTypeLike, NDArray

from race.coordinates import KINDS
from random_layers import random_layers

Array: TypeAlias = NDArray[Any]

CACHE_LINE = 64

# The channels that each view leaves out of a picture, and what it takes of the rest.
VIEWS: dict[str, tuple[int, Any]] = {
    "": (0, ...),
    "reversed-channels": (0, np.s_[:, ::-1]),
    "mirrored": (0, np.s_[..., ::-1]),
    "without-alpha": (1, np.s_[:, :-1]),
}


@dataclass(frozen=True)
class Window:
    """Pooling along one axis."""

    kernel: int
    stride: int
    pad_begin: int
    pad_end: int


@dataclass(frozen=True)
class Row:
    """One layer of a model. `attrs` holds ONNX's attributes, and shapes are N, C, spatial..."""

    id: str
    op: str
    shape: list[int]
    layout: str
    dtype: str
    attrs: dict[str, Any]
    sizes: list[int] = field(default_factory=list)
    indices: bool = False
    view: str = ""  # One of VIEWS, if the input is not dense.
    coordinates: str = ""  # One of coordinates.py's KINDS, for RoiAlign and GridSample.
    target: str = ""  # The one that respool must use, if any.
    against: str = ""  # The only peer that runs it, if any. That peer gets a dense input.
    lenient: bool = False  # Whether peers may vary the filter. See Judge.assess_peer.
    groups: dict[str, str] = field(default_factory=dict)  # The report gives a lead for each.

    @property
    def channels_last(self) -> bool:
        return self.layout == "last"

    @property
    def spatial_rank(self) -> int:
        return len(self.shape) - 2

    @property
    def mode(self) -> str | None:
        """The resize mode, or None for pooling."""
        return self.attrs.get("mode")

    @property
    def antialias(self) -> bool:
        return bool(self.attrs.get("antialias")) or self.convention in ("pillow", "pillow12")

    @property
    def convention(self) -> str | None:
        return self.attrs.get("convention")

    @property
    def crop(self) -> tuple[slice, ...]:
        """The part of a resized tensor that the row keeps, or nothing for all of it."""
        edges, rank = self.attrs.get("crop", []), len(self.shape)
        return tuple(map(slice, edges[:rank], edges[rank:]))

    @property
    def align_corners(self) -> bool:
        return self.attrs.get("coordinate_transformation_mode") == "align_corners"

    @property
    def windows(self) -> list[Window]:
        if self.op == "GlobalAveragePool":
            return [Window(length, 1, 0, 0) for length in self.shape[2:]]
        pads, rank = self.attrs["pads"], self.spatial_rank
        columns = self.attrs["kernel_shape"], self.attrs["strides"], pads[:rank], pads[rank:]
        return [Window(*axis) for axis in zip(*columns, strict=True)]

    @property
    def output_shape(self) -> list[int]:
        if self.crop:
            return [kept.stop - kept.start for kept in self.crop]
        if self.sizes:
            return self.sizes
        to_integer = math.ceil if self.attrs.get("ceil_mode") else math.floor
        return self.shape[:2] + [
            to_integer((length + w.pad_begin + w.pad_end - w.kernel) / w.stride) + 1
            for length, w in zip(self.shape[2:], self.windows, strict=True)
        ]

    @property
    def covering_windows(self) -> list[Window]:
        """The windows with enough padding at the end to do without ceil_mode."""
        axes = zip(self.windows, self.shape[2:], self.output_shape[2:], strict=True)
        return [
            Window(
                w.kernel,
                w.stride,
                w.pad_begin,
                max(w.pad_end, (m - 1) * w.stride + w.kernel - n - w.pad_begin),
            )
            for w, n, m in axes
        ]

    @property
    def value_range(self) -> tuple[int, int]:
        if "int" not in self.dtype:
            return -1, 1
        return int(np.iinfo(self.dtype).min), int(np.iinfo(self.dtype).max)

    @property
    def memory_order(self) -> list[int]:
        """The logical axes, outermost first."""
        spatial = range(2, len(self.shape))
        return [0, *spatial, 1] if self.channels_last else [0, 1, *spatial]


def load_rows(name: str) -> list[Row]:
    text = (Path(__file__).parent / name).read_text()
    return [Row(**fields) for fields in json.loads(text)]


def random_rows(count: int, seed: int) -> list[Row]:
    return [Row(**fields) for fields in random_layers(count, seed)]


def aligned(shape: list[int], dtype: DTypeLike) -> Array:
    """Zeros that start on a cache line, with room after them for peers that read past the end."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 4 * CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start:][:size].view(dtype).reshape(shape)


class Layer:
    """A row with seeded noise in `x`, and room for results in `y` and `indices`.

    The arrays have logical shapes, and start on a cache line as a framework's do. `x` may be
    a view of `whole_x`. MaxUnpool scatters to `places`, one in each window. An operator that
    samples reads `operands` after `x`.
    """

    def __init__(self, row: Row, threads: int) -> None:
        self.row = row
        self.threads = threads
        dtype = ml_dtypes.bfloat16 if row.dtype == "bfloat16" else row.dtype
        spare_channels, taken = VIEWS[row.view]
        batch, channels, *lengths = row.shape
        self.whole_x = self._allocate([batch, channels + spare_channels, *lengths], dtype)
        self.x = self.whole_x[taken]
        self.y = self._allocate(row.output_shape, dtype)
        self.indices = self._allocate([n * row.indices for n in row.output_shape], np.int64)
        random = np.random.default_rng(0)
        low, high = row.value_range
        self.x[...] = random.uniform(low, high + ("int" in row.dtype), row.shape)
        self.operands = (
            KINDS[row.coordinates](random, row.shape, row.sizes) if row.coordinates else {}
        )
        if row.op == "MaxUnpool":
            self.places = self._allocate(row.shape, np.int64)
            corners = np.indices(row.shape)
            for corner, stride in zip(corners[2:], row.attrs["strides"], strict=True):
                corner[...] = corner * stride + random.integers(stride, size=row.shape)
            self.places[...] = np.ravel_multi_index(tuple(corners), row.sizes)

    def stored(self, logical: Array) -> Array:
        """View an array with its axes in memory order."""
        return logical.transpose(self.row.memory_order)

    def logical(self, stored: Array) -> Array:
        """View an array in memory order as N, C, spatial..."""
        return np.moveaxis(stored, -1, 1) if self.row.channels_last else stored

    def _allocate(self, shape: list[int], dtype: DTypeLike) -> Array:
        return self.logical(aligned([shape[axis] for axis in self.row.memory_order], dtype))
