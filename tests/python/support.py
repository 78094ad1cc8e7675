"""Inputs and comparisons that several test modules share."""

import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def run_page(path):
    """The names that a page's Python blocks define."""
    names = {}
    exec("\n".join(PYTHON_BLOCK.findall((ROOT / path).read_text())), names)
    return SimpleNamespace(**names)


def noise(*shape, dtype="float32"):
    """Seeded values: in [-1, 1) for a float type, and in [0, 256) for an integer type."""
    random = np.random.default_rng(shape)
    if np.issubdtype(dtype, np.integer):
        return random.integers(256, size=shape).astype(dtype)
    return random.uniform(-1, 1, shape).astype(dtype)


def channels_last(x):
    """The same logical N, C, spatial... tensor, stored as N, spatial..., C."""
    return np.moveaxis(np.moveaxis(x, 1, -1).copy(), -1, 1)


class Exporter:
    """Offers nothing but DLPack."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


def doubled(x):
    """What a nearest resize with DOUBLE gives."""
    return x.repeat(2, axis=-2).repeat(2, axis=-1)


DOUBLE = {"scales": [2, 2], "axes": [-2, -1]}
HALVE = {"kernel_shape": [2, 2], "strides": [2, 2]}


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def assert_close(actual, expected, tolerance=1e-5):
    assert actual.shape == tuple(expected.shape)
    np.testing.assert_allclose(
        actual.astype("float64"), np.asarray(expected, "float64"), rtol=0, atol=tolerance
    )


def assert_wins(labels, scores, axis=1):
    """Each label is that of the greatest score, or of one too near it for float32 to tell."""
    best = scores.max(axis, keepdims=True)
    assert labels.shape == best.shape
    chosen = np.take_along_axis(scores, labels.astype("int64"), axis)
    assert_close(chosen, best, 1e-5 * np.abs(scores).max())
