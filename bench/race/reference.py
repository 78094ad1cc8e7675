"""The right answer in float64, from code that no entrant shares, and the distance from it.

Under a picture library's convention, the right answer is that library's own.
"""

from __future__ import annotations

from enum import Enum
from functools import reduce

import cv2
import numpy as np
from PIL import Image

from race.frame import Frame
from race.rows import Array, Layer, Row, Window
from race.sampled import aligned_boxes, sampled_grid

# A result whose mean error passes this share of the input's range answers another question.
DIFFERENT_ABOVE = 0.01
# The same for a lenient row, as a share of the standard deviation of the right answer.
LENIENTLY_DIFFERENT_ABOVE = 0.1
# Libraries end a filter in different ways, which reach no further than this into the output.
EDGE = 8
# The 16-bit floats are rounded once.
PROMISED_ERRORS = {"float64": 1e-12, "float32": 1e-5, "float16": 2**-11, "bfloat16": 2**-8}
PROMISED_LEVELS = 0.6
PROMISED_FRAME_LEVELS = 1
BT601_RED, BT601_BLUE = 0.299, 0.114  # Their shares of luma.
RADII = {"linear": 1, "cubic": 2, "lanczos": 3}
PILLOW_FILTERS = {
    "nearest": "NEAREST",
    "linear": "BILINEAR",
    "cubic": "BICUBIC",
    "lanczos": "LANCZOS",
}


class Accuracy(str, Enum):
    EQUAL = "equal"  # It keeps the promise that respool makes for the type.
    LOWER = "lower"
    DIFFERENT = "different"


def filter_weights(row: Row, distance: Array) -> Array:
    if row.mode == "linear":
        return np.where(distance < 1, 1 - distance, 0)
    if row.mode == "lanczos":
        return np.where(distance < 3, np.sinc(distance) * np.sinc(distance / 3), 0)
    a = row.attrs.get("cubic_coeff_a", -0.75)
    near = np.polyval([a + 2, -(a + 3), 0, 1], distance)
    far = np.polyval([a, -5 * a, 8 * a, -4 * a], distance)
    return np.select([distance < 1, distance < 2], [near, far])


def mean_between_edges(values: Array, m: int) -> Array:
    """The mean of the last axis over m equal intervals, from its integral."""
    n = values.shape[-1]
    wholes, rests = np.divmod(np.arange(m + 1) * n, m)
    before = np.insert(values.cumsum(-1), 0, 0, axis=-1)
    integral = before[..., wholes] + values.take(wholes, -1, mode="clip") * (rests / m)
    return np.asarray(np.diff(integral) * (m / n))


def nearest_picks(row: Row, n: int, m: int) -> Array:
    """The rows use `half_pixel` with `round_prefer_ceil`, or else `asymmetric` with `floor`."""
    centred = row.attrs.get("nearest_mode") == "round_prefer_ceil"
    return (2 * np.arange(m) + int(centred)) * n // (2 * m)


def resize_axis(row: Row, values: Array, m: int) -> Array:
    """Resize the last axis."""
    n, outputs = values.shape[-1], np.arange(m)
    if row.mode == "nearest":
        return np.asarray(values[..., nearest_picks(row, n, m)])
    if row.mode == "area":
        return mean_between_edges(values, m)
    # Exact, since a long axis leaves float64 too few digits for the fraction.
    if row.align_corners:
        wholes, rests = np.divmod(outputs * (n - 1), unit := max(m - 1, 1))
    else:
        wholes, rests = np.divmod((2 * outputs + 1) * n - m, unit := 2 * m)
    width = max(1, n / m) if row.antialias else 1
    reach = int(np.ceil(width * RADII[str(row.mode)]))
    offsets = np.arange(1 - reach, reach + 1)[:, None]
    taps = wholes + offsets
    weights = filter_weights(row, np.abs(offsets - rests / unit) / width)
    if row.attrs.get("exclude_outside"):
        weights *= (taps >= 0) & (taps < n)
    weights /= weights.sum(axis=0)
    terms = (values.take(tap, -1, mode="clip") * w for tap, w in zip(taps, weights, strict=True))
    return np.asarray(reduce(np.add, terms))


def pool_axis(row: Row, values: Array, window: Window) -> Array:
    """Pool the last axis."""

    def taps(line: Array, filler: float) -> list[Array]:
        pads = [(0, 0)] * (line.ndim - 1) + [(window.pad_begin, window.pad_end)]
        padded = np.pad(line, pads, constant_values=filler)
        starts = padded.shape[-1] - window.kernel + 1
        return [padded[..., tap : tap + starts : window.stride] for tap in range(window.kernel)]

    if row.op == "MaxPool":
        return np.asarray(reduce(np.maximum, taps(values, -np.inf)))
    counts = taps(np.ones(values.shape[-1]), row.attrs.get("count_include_pad", 0))
    return np.asarray(reduce(np.add, taps(values, 0)) / reduce(np.add, counts))


def library_answer(layer: Layer) -> Array:
    row = layer.row

    def resize(plane: Array) -> Array:
        size = row.sizes[3], row.sizes[2]
        if row.convention == "opencv":
            dense = np.ascontiguousarray(plane)
            return np.asarray(cv2.resize(dense, size, interpolation=cv2.INTER_LINEAR))
        resampling = Image.Resampling[PILLOW_FILTERS[str(row.mode)]]
        return np.asarray(Image.fromarray(plane).resize(size, resampling))

    return np.asarray(np.stack([resize(plane) for plane in layer.x[0]])[None][row.crop])


def frame_answer(frame: Frame) -> Array:
    """In levels, before the scale and the bias."""
    row, (height, width) = frame.row, frame.row.sizes[2:]
    y, u, v = (
        resize_axis(row, resize_axis(row, plane.astype(np.float64), width).T, height).T
        for plane in frame.yuv
    )
    luma = (y - 16) / 219
    red = luma + (v - 128) / 112 * (1 - BT601_RED)
    blue = luma + (u - 128) / 112 * (1 - BT601_BLUE)
    green = (luma - BT601_RED * red - BT601_BLUE * blue) / (1 - BT601_RED - BT601_BLUE)
    tensor = np.full(row.output_shape, row.attrs.get("extrapolation_value", 0), np.float64)
    tensor[frame.inside] = 255 * np.stack([red, green, blue]).clip(0, 1)
    return tensor


def right_answer(layer: Layer) -> Array:
    row = layer.row
    if isinstance(layer, Frame):
        return frame_answer(layer)
    if row.convention:
        return library_answer(layer)
    if row.coordinates:
        return aligned_boxes(layer) if row.op == "RoiAlign" else sampled_grid(layer)
    values: Array = layer.x.astype(np.float64)
    if row.op == "MaxUnpool":
        scattered = np.zeros(row.sizes)
        scattered.put(layer.places, values)
        return scattered
    # Each step moves the first spatial axis to the end, so the last step restores their order.
    for axis, m in enumerate(row.output_shape[2:]):
        values = np.ascontiguousarray(np.moveaxis(values, 2, -1))
        if row.op == "Resize":
            values = resize_axis(row, values, m)
        else:
            values = pool_axis(row, values, row.covering_windows[axis])
    return np.asarray(values.clip(*row.value_range)) if "int" in row.dtype else values


def promised_error(row: Row) -> float:
    if row.op in ("MaxPool", "MaxUnpool") or row.mode == "nearest" or row.convention:
        return 0
    if row.op == "ResizeYuv":
        return PROMISED_FRAME_LEVELS
    return PROMISED_ERRORS.get(row.dtype, PROMISED_LEVELS)


class Judge:
    """Measures errors in levels for integers, and otherwise against inputs between -1 and 1."""

    def __init__(self, layer: Layer) -> None:
        self._layer = layer
        self._expected = np.ascontiguousarray(layer.stored(right_answer(layer)))
        # Past 1, where a cubic filter overshoots, a 16-bit float's values lie twice as far apart.
        narrow = layer.row.dtype in ("float16", "bfloat16")
        self._spacing = np.where(np.abs(self._expected) > 1, 2, 1) if narrow else np.array(1)
        low, high = layer.row.value_range
        self._range = high - low

    def assess(self, y: Array, indices: Array) -> tuple[float, Accuracy]:
        """The greatest error, and what it amounts to."""
        layer = self._layer
        errors = self._errors(y)
        if layer.row.indices:
            errors = np.maximum(errors, self._errors(layer.x.take(indices, mode="clip")))
        error = float(errors.max())
        if np.all(errors <= promised_error(layer.row) * self._spacing):
            return error, Accuracy.EQUAL
        close = errors.mean() < DIFFERENT_ABOVE * self._range
        return error, Accuracy.LOWER if close else Accuracy.DIFFERENT

    def assess_peer(self, y: Array, indices: Array) -> tuple[float, Accuracy]:
        """On a lenient row, a peer may have its own edges, and its own idea of the nearest input.

        Its errors are set against the answer's own spread, which a strong shrink makes small.
        """
        layer, row = self._layer, self._layer.row
        if not row.lenient:
            return self.assess(y, indices)
        if row.mode == "nearest" and self._picks_nearby(y):
            return 0, Accuracy.EQUAL
        errors = layer.logical(self._errors(y))[..., EDGE:-EDGE, EDGE:-EDGE]
        error = float(errors.max())
        if error <= promised_error(row):
            return error, Accuracy.EQUAL
        close = errors.mean() < LENIENTLY_DIFFERENT_ABOVE * self._expected.std()
        return error, Accuracy.LOWER if close else Accuracy.DIFFERENT

    def _picks_nearby(self, y: Array) -> bool:
        """Whether every output is a copy of an input that lies under it, or next to one such."""
        layer, row = self._layer, self._layer.row

        def candidates(n: int, m: int) -> Array:
            reach = n // (2 * m) + 1
            offsets = np.arange(-reach, reach + 1)[:, None]
            return np.asarray(nearest_picks(row, n, m) + offsets).clip(0, n - 1)

        downs, acrosses = map(candidates, row.shape[2:], row.sizes[2:])
        pixels, outputs = np.moveaxis(layer.x[0], 0, -1), np.moveaxis(y[0], 0, -1)
        found = np.zeros(outputs.shape, bool)
        for lines in (pixels[down] for down in downs):
            for across in acrosses:
                found |= lines.take(across, 1) == outputs
        return bool(found.all())

    def _errors(self, y: Array) -> Array:
        attrs = self._layer.row.attrs
        if "channel_scale" in attrs:
            bias, scale = (np.reshape(attrs[f"channel_{n}"], (-1, 1, 1)) for n in ("bias", "scale"))
            y = (y - bias) / scale
        errors = self._layer.stored(y).astype(np.float64)
        errors -= self._expected
        return np.abs(errors, out=errors)
