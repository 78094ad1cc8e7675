"""Checked by mypy and never run: what the stub tells a user's type checker."""

from fractions import Fraction
from typing import Any, assert_type

import numpy as np
from numpy.typing import NDArray

import respool

Array = NDArray[Any]


class Foreign:
    def __dlpack__(self, *, stream: int | None = None) -> object: ...


def use(x: NDArray[np.float32], foreign: Foreign) -> None:
    assert_type(respool.resize(x, scales=[1, 0.5, Fraction(1, 3)], antialias=True), Array)
    assert_type(respool.resize(foreign, sizes=x.shape, out=foreign, threads=1), Foreign)
    assert_type(respool.resize(x, argmax=True, channel_axis=1, out=foreign), Foreign)
    assert_type(respool.resize(x, sizes=[4], threshold=0.5, extrapolation_value=[0, 1]), Array)
    assert_type(respool.resize_yuv(x, x, foreign, matrix="bt709", range="limited"), Array)
    respool.resize_yuv(x, x, x, matrix="bt709")  # type: ignore[call-arg]
    assert_type(respool.average_pool(x, kernel_shape=[2], strides=[2], x_scale=0.5), Array)
    assert_type(respool.max_pool(x, kernel_shape=[2]), Array)
    y, at = respool.max_pool(x, kernel_shape=[2], return_indices=True)
    assert_type(at, NDArray[np.int64])
    assert_type(respool.plan(respool.max_unpool, y, at, kernel_shape=[2]).vectorized, bool)
    assert_type(respool.onnx_backend.supports_device("CPU"), bool)
    respool.onnxruntime.library_path().exists()
    respool.lp_pool(x, kernel_shape=[2], stride=[2])  # type: ignore[call-arg]
