"""The right answers of RoiAlign's average and of a bilinear GridSample.

Their coordinates are defined in float32, and only the rest is computed in float64.
"""

from __future__ import annotations

import numpy as np

from race.rows import Array, Layer

HALF = np.float32(0.5)


def bin_weights(layer: Layer, begin: np.float32, end: np.float32, axis: int) -> Array:
    """What each input along an axis adds to each bin of a box."""
    attrs, n, bins = layer.row.attrs, layer.row.shape[axis], layer.row.sizes[axis]
    if attrs["coordinate_transformation_mode"] == "half_pixel":
        begin, end = begin - HALF, end - HALF
    size = (end - begin) / np.float32(bins)
    count = attrs["sampling_ratio"] or int(np.ceil(size))
    starts = begin + np.arange(bins, dtype=np.float32)[:, None] * size
    at = starts + (np.arange(count, dtype=np.float32) + HALF) * size / np.float32(count)
    distances = np.abs(at.clip(0, n - 1)[..., None] - np.arange(n, dtype=np.float64))
    return np.asarray((1 - distances).clip(0).mean(axis=1))


def aligned_boxes(layer: Layer) -> Array:
    """The rows' boxes lie inside the input, and are over a pixel across."""
    boxes = []
    for (x1, y1, x2, y2), image in zip(*layer.operands.values(), strict=True):
        rows, columns = bin_weights(layer, y1, y2, 2), bin_weights(layer, x1, x2, 3)
        ys, xs = rows.any(axis=0), columns.any(axis=0)
        boxes.append(
            rows[:, ys]
            @ layer.x[image][np.ix_(range(layer.row.shape[1]), ys, xs)]
            @ columns[:, xs].T
        )
    return np.stack(boxes)


def sampled_grid(layer: Layer) -> Array:
    attrs, extents = layer.row.attrs, np.array(layer.row.shape[:1:-1], np.float32)
    at = layer.operands["grid"] + 1
    at = at * ((extents - 1) / 2) if attrs.get("align_corners") else at * (extents / 2) - HALF
    if attrs.get("padding_mode") == "border":
        at = at.clip(0, extents - 1)
    images = np.arange(len(at))[:, None, None]
    total = np.zeros(())
    for corner in np.ndindex(2, 2):
        tap = np.floor(at) + np.array(corner, np.float64)
        weights = ((1 - np.abs(tap - at)) * (tap >= 0) * (tap < extents)).prod(-1, keepdims=True)
        x, y = np.moveaxis(tap.clip(0, extents - 1).astype(int), -1, 0)
        total = total + layer.x[images, :, y, x] * weights
    return np.moveaxis(total, -1, 1)
