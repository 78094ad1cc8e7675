"""The right answer in float64, from code that no entrant shares, and the distance from it."""

from __future__ import annotations

from enum import Enum

import numpy as np

from race.rows import Array, Layer, Row, Window

# A result whose mean error passes this share of the input's range answers another question.
DIFFERENT_ABOVE = 0.01
# The 16-bit floats are rounded once.
PROMISED_ERRORS = {"float32": 1e-5, "float16": 2**-11, "bfloat16": 2**-8, "uint8": 0.6}


class Accuracy(str, Enum):
    EQUAL = "equal"  # It keeps the promise that respool makes for the type.
    LOWER = "lower"
    DIFFERENT = "different"


def filter_weights(row: Row, distance: Array) -> Array:
    if row.mode == "linear":
        return np.where(distance < 1, 1 - distance, 0)
    a = row.attrs.get("cubic_coeff_a", -0.75)
    near = np.polyval([a + 2, -(a + 3), 0, 1], distance)
    far = np.polyval([a, -5 * a, 8 * a, -4 * a], distance)
    return np.select([distance < 1, distance < 2], [near, far])


def resize_matrix(row: Row, n: int, m: int) -> Array:
    """The weight of each of n inputs in each of m outputs."""
    outputs = np.arange(m)
    if row.mode == "nearest":  # The rows use `asymmetric` with `floor`.
        return np.eye(n)[outputs * n // m]
    centres = outputs * (n - 1) / (m - 1) if row.align_corners else (outputs + 0.5) * n / m - 0.5
    width = max(1, n / m) if row.antialias else 1
    margin = 0 if row.attrs.get("exclude_outside") else int(2 * width) + 2
    taps = np.arange(-margin, n + margin)
    weights = filter_weights(row, np.abs(taps - centres[:, None]) / width)
    weights /= weights.sum(axis=1, keepdims=True)
    matrix = np.zeros((m, n))
    np.add.at(matrix.T, taps.clip(0, n - 1), weights.T)
    return matrix


def pool_axis(row: Row, values: Array, window: Window) -> Array:
    """Pool the last axis."""

    def taps(line: Array, filler: float) -> list[Array]:
        pads = [(0, 0)] * (line.ndim - 1) + [(window.pad_begin, window.pad_end)]
        padded = np.pad(line, pads, constant_values=filler)
        starts = padded.shape[-1] - window.kernel + 1
        return [padded[..., tap : tap + starts : window.stride] for tap in range(window.kernel)]

    if row.op == "MaxPool":
        return np.asarray(np.max(taps(values, -np.inf), axis=0))
    counts = taps(np.ones(values.shape[-1]), row.attrs.get("count_include_pad", 0))
    return np.asarray(np.sum(taps(values, 0), axis=0) / np.sum(counts, axis=0))


def right_answer(row: Row, x: Array) -> Array:
    values = x.astype(np.float64)
    # Each step moves the first spatial axis to the end, so the last step restores their order.
    for axis, (n, m) in enumerate(zip(row.shape[2:], row.output_shape[2:], strict=True)):
        if row.op == "Resize":
            values = np.tensordot(values, resize_matrix(row, n, m), (2, 1))
        else:
            values = pool_axis(row, np.moveaxis(values, 2, -1), row.covering_windows[axis])
    return values.clip(0, 255) if row.dtype == "uint8" else values


def promised_error(row: Row) -> float:
    if row.op == "MaxPool" or row.mode == "nearest":
        return 0
    return PROMISED_ERRORS[row.dtype]


class Judge:
    """Measures errors in levels for uint8, and otherwise against inputs between -1 and 1."""

    def __init__(self, layer: Layer) -> None:
        self._layer = layer
        self._expected = np.ascontiguousarray(layer.stored(right_answer(layer.row, layer.x)))
        # Past 1, where a cubic filter overshoots, a 16-bit float's values lie twice as far apart.
        narrow = layer.row.dtype in ("float16", "bfloat16")
        self._spacing = np.where(np.abs(self._expected) > 1, 2, 1) if narrow else np.array(1)
        self._range = 255 if layer.row.dtype == "uint8" else 2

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

    def _errors(self, y: Array) -> Array:
        errors = self._layer.stored(y).astype(np.float64)
        errors -= self._expected
        return np.abs(errors, out=errors)
