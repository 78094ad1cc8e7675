"""OpenCV's image functions, for resizing and for the pools that they can express."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

from race.entrant import Entrant, Entry, Ways
from race.rows import Array, Layer, Row

INTERPOLATIONS = {
    "nearest": ["INTER_NEAREST"],
    "linear": ["INTER_LINEAR", "INTER_LINEAR_EXACT"],
    "cubic": ["INTER_CUBIC"],
    "area": ["INTER_AREA"],
}

# Binds a function to a source and a destination image.
Binder = Callable[[Array, Array], Callable[[], Any]]


def planes_stack(row: Row) -> bool:
    """Whether no output row reads another plane when the planes form one tall image."""
    if row.mode == "nearest":
        return row.sizes[2] % row.shape[2] == 0
    return row.op == "AveragePool" and row.windows[0].stride == row.windows[0].kernel


def images(layer: Layer, array: Array) -> list[Array]:
    row = layer.row
    if row.channels_last:
        return [layer.stored(array)[0]]
    if row.spatial_rank == 1 or planes_stack(row):
        return [array.reshape(-1, array.shape[-1])]
    return list(array[0])


def entry(layer: Layer, bind: Binder) -> Entry:
    calls = list(map(bind, images(layer, layer.x), images(layer, layer.y)))
    return Entry(calls[0] if len(calls) == 1 else lambda: [call() for call in calls])


def resizer(interpolation: str) -> Binder:
    flag = getattr(cv2, interpolation)
    return lambda x, y: partial(cv2.resize, x, (y.shape[1], y.shape[0]), y, 0, 0, flag)


def global_average(layer: Layer) -> Entry:
    channels, axis = layer.row.shape[1], 0 if layer.row.channels_last else 1
    shape = (-1, channels) if layer.row.channels_last else (channels, -1)
    x, y = layer.stored(layer.x).reshape(shape), layer.stored(layer.y).reshape(shape)
    return Entry(partial(cv2.reduce, x, axis, cv2.REDUCE_AVG, y))


def binders(row: Row) -> dict[str, Binder]:
    if row.mode:
        if row.antialias or row.align_corners:
            return {}
        return {name: resizer(name) for name in INTERPOLATIONS[row.mode]}
    if row.op == "MaxPool" and all(w.stride == 1 for w in row.windows):
        element = np.atleast_2d(np.ones(row.attrs["kernel_shape"], np.uint8))
        return {"dilate": lambda x, y: partial(cv2.dilate, x, element, y)}
    if row.op == "AveragePool" and all(w.stride == w.kernel for w in row.windows):
        return {"INTER_AREA": resizer("INTER_AREA")}
    if row.attrs.get("count_include_pad") and all(w.stride == 1 for w in row.windows):
        size = (*row.attrs["kernel_shape"][::-1], 1)[:2]
        return {"blur": lambda x, y: partial(cv2.blur, x, size, y, borderType=cv2.BORDER_CONSTANT)}
    return {}


def ways(layer: Layer) -> Ways:
    cv2.setNumThreads(layer.threads)
    if layer.row.op == "GlobalAveragePool":
        return {"reduce": partial(global_average, layer)}
    if layer.row.spatial_rank > 2:
        return {}
    return {name: partial(entry, layer, bind) for name, bind in binders(layer.row).items()}


OPENCV = Entrant("OpenCV", cv2.__version__, ways)
