"""The spellings that keywords accept, and the errors for bad input."""

from fractions import Fraction

import numpy as np
import pytest
import torch
from support import DOUBLE, HALVE, Exporter, assert_close, assert_same, doubled, noise

import respool

X = noise(1, 2, 4, 4)


@pytest.mark.parametrize(
    "keywords",
    [
        {"sizes": (1, 2, 8, 8)},
        {"sizes": np.array([1, 2, 8, 8], "uint8")},
        {"sizes": torch.Size([8, 8]), "axes": range(2, 4)},
        {"sizes": [1, 2, 8, 8], "scales": np.array([]), "roi": []},
        {"scales": np.array([1, 1, 2, 2], "float16"), "sizes": None, "mode": None, "out": None},
        {"scales": [1, np.int32(1), np.float32(2), Fraction(2)]},
        {**DOUBLE, "mode": b"nearest", "antialias": np.False_, "exclude_outside": np.int64(0)},
    ],
)
def test_spellings(keywords):
    assert_same(respool.resize(X, **keywords), doubled(X))


def test_a_fraction_is_exact_under_either_convention():
    x = np.arange(9, dtype="float32")
    floor = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    assert respool.resize(x, scales=[1 / 3], **floor).tolist() == [0, 3, 6]
    floor["convention"] = "onnx"
    assert respool.resize(x, scales=[1 / 3], **floor).tolist() == [0, 2, 5]
    assert respool.resize(x, scales=[Fraction(1, 3)], **floor).tolist() == [0, 3, 6]


def test_out_stands_in_for_sizes():
    for keywords in ({}, {"axes": [-1, 2]}):
        out = np.empty((1, 2, 8, 8), "float32")
        assert_same(respool.resize(X, out=out, **keywords), doubled(X))
        assert_same(respool.plan(respool.resize, X, out=out, **keywords)(X), doubled(X))
    with pytest.raises(ValueError, match="sizes"):
        respool.resize(X)


@pytest.mark.parametrize("spell", [list, tuple, np.array])
def test_extrapolation_value_for_each_channel(spell):
    border = {**DOUBLE, "crop": [-1, 0, 8, 8]}
    for values in ([3.5, -7.0], [2.0]):
        y = respool.resize(X, **border, extrapolation_value=spell(values))
        assert_same(y[:, :, 1:], doubled(X))
        assert np.equal(y[0, :, 0].T, values).all()
    plan = respool.plan(respool.resize, X, **border, extrapolation_value=spell([3.5, -7.0]))
    assert plan(X)[0, :, 0, 0].tolist() == [3.5, -7]
    with pytest.raises(ValueError, match="extrapolation_value has 3 entries"):
        respool.resize(X, **border, extrapolation_value=spell([1.0, 2.0, 3.0]))
    with pytest.raises(TypeError, match="unexpected keyword"):
        respool.resize(X, **border, extrapolation_values=spell([1.0, 2.0]))


def test_output_shape():
    assert respool.output_shape(respool.resize, X.shape, scales=[1, 1, 2, 0.5]) == (1, 2, 8, 2)
    assert respool.output_shape(respool.resize, [9], sizes=[4], crop=[-1, 6]) == (7,)
    assert respool.output_shape(respool.max_pool, X.shape, **HALVE, threads=1) == (1, 2, 2, 2)
    assert respool.output_shape(respool.max_unpool, X.shape, **HALVE) == (1, 2, 8, 8)
    with pytest.raises(ValueError, match="kernel_shape"):
        respool.output_shape(respool.max_pool, X.shape)
    with pytest.raises(TypeError, match="operator first"):
        respool.output_shape(len, X.shape)
    with pytest.raises(TypeError, match="shape"):
        respool.output_shape(respool.global_max_pool, X)


def test_tensors_by_keyword():
    y, at = respool.max_pool(x=X, **HALVE, return_indices=True)
    assert_same(respool.max_unpool(y, indices=at, **HALVE), np.where(doubled(y) == X, X, 0))


@pytest.mark.parametrize(
    ("function", "keywords"),
    [
        (respool.average_pool, HALVE),
        (respool.global_average_pool, {}),
        (respool.adaptive_average_pool, {"output_size": [1, 1]}),
    ],
)
def test_quantised_average(function, keywords):
    x = np.array([[[[130, 132], [134, 136]]]], "uint8")
    y = function(x, **keywords, x_scale=0.5, x_zero_point=128, y_scale=0.25, y_zero_point=7)
    assert_same(y, np.array([[[[17]]]], "uint8"))
    assert function(x, **keywords, x_zero_point=128).item() == 5
    assert function(x.astype("float32"), **keywords, x_scale=None).item() == 133


def test_global_pools():
    common = {"threads": 1, "target": "scalar", "convention": "onnx"}
    y, at = respool.global_max_pool(X, return_indices=True, **common)
    assert_same(y, X.max(axis=(2, 3), keepdims=True))
    assert_same(X.ravel()[at], y)
    assert_close(respool.global_average_pool(X, **common), X.mean(axis=(2, 3), keepdims=True))
    norm = respool.global_lp_pool(X, p=1, **common)
    assert_close(norm, np.abs(X).sum(axis=(2, 3), keepdims=True))


@pytest.mark.parametrize(
    ("function", "keywords", "error", "message"),
    [
        (respool.resize, {"crop": [0, 0, 0, 0, 1, 2, 8, 8]}, ValueError, "sizes"),
        (respool.resize, {"axes": [2, 7]}, ValueError, "axes"),
        (respool.resize, {"box": [0, 0, 0, 0, 1, 2, 4, 5]}, ValueError, "box"),
        (respool.resize, {**DOUBLE, "crop": [0, 0, 8.5, 8]}, TypeError, "crop.*integer"),
        (respool.resize, {**DOUBLE, "lanczos_radius": 1}, ValueError, "lanczos_radius"),
        (respool.resize, {**DOUBLE, "convention": "pillow"}, ValueError, "scales.*pillow"),
        (respool.max_pool, {**HALVE, "convention": "opencv"}, ValueError, "convention is opencv"),
        (respool.resize, {**DOUBLE, "sizes": [8, 8]}, ValueError, "scales"),
        (respool.resize, {"sizes": [1, 2, 8, -8]}, ValueError, "sizes.*-8"),
        (respool.resize, {"sizes": [1] * 100}, ValueError, "sizes"),
        (respool.resize, {"sizes": [1, 2, 8, 2**63]}, ValueError, "sizes.*64 bits"),
        (respool.resize, {"sizes": [1, 2, 8, 8.0]}, TypeError, "sizes.*integer.*8.0"),
        (respool.resize, {"sizes": 8}, TypeError, "sizes.*sequence"),
        (respool.resize, {"sizes": "8888"}, TypeError, "sizes.*sequence"),
        (respool.resize, {"scales": [1, 1, 2, float("nan")]}, ValueError, "scales"),
        (respool.resize, {"scales": [1, 1, 2, 1e300]}, ValueError, "scales"),
        (respool.resize, {"scales": [1, 1, 2, "2"]}, TypeError, "scales.*number"),
        (respool.resize, {**DOUBLE, "mode": "bilinear"}, ValueError, "mode.*bilinear.*cubic"),
        (respool.resize, {**DOUBLE, "mode": "é" * 500}, ValueError, "mode"),
        (respool.resize, {**DOUBLE, "mode": 1}, TypeError, "mode.*string"),
        (respool.resize, {**DOUBLE, "antialias": 1}, ValueError, "antialias"),
        (respool.resize, {**DOUBLE, "antialias": "no"}, ValueError, "antialias.*0, 1"),
        (respool.resize, {**DOUBLE, "dtype": "float33"}, ValueError, "dtype.*float33"),
        (respool.resize, {**DOUBLE, "dtype": "float16"}, ValueError, "dtype is float16.*float32"),
        (respool.resize, {**DOUBLE, "channel_scale": [1, 2, 3]}, ValueError, "channel_scale"),
        (respool.resize, {**DOUBLE, "size": [8, 8]}, TypeError, "unexpected keyword.*'size'"),
        (respool.resize, {**DOUBLE, "x": X}, TypeError, "'x'"),
        (respool.resize, {**DOUBLE, "threads": -1}, ValueError, "threads"),
        (respool.resize, {**DOUBLE, "threads": 2**32}, ValueError, "threads"),
        (respool.resize, {**DOUBLE, "target": "mmx"}, ValueError, "target.*mmx"),
        (respool.max_pool, {}, ValueError, "kernel_shape"),
        (respool.max_pool, {**HALVE, "pads": [1, 1]}, ValueError, "pads"),
        (respool.max_pool, {**HALVE, "ceil_mode": 2}, ValueError, "ceil_mode"),
        (respool.max_pool, {**HALVE, "auto_pad": "same"}, ValueError, "auto_pad.*SAME_UPPER"),
        (respool.max_pool, {**HALVE, "convention": "torch"}, ValueError, "convention"),
        (respool.max_pool, {**HALVE, "return_indices": True}, TypeError, "out must be a tuple"),
        (respool.max_pool, HALVE, ValueError, "shape"),
        (respool.lp_pool, {**HALVE, "p": 0}, ValueError, r"\bp\b"),
        (respool.average_pool, {**HALVE, "return_indices": True}, TypeError, "return_indices"),
        (respool.max_unpool, HALVE, TypeError, "x and indices"),
    ],
)
def test_bad_keywords_leave_out_untouched(function, keywords, error, message):
    out = np.full((1, 2, 8, 8), 7, "float32")
    with pytest.raises(error, match=message):
        function(X, **keywords, out=out)
    assert (out == 7).all()


@pytest.mark.parametrize(
    ("x", "error", "message"),
    [
        (None, TypeError, "x must be a NumPy array or a DLPack tensor, not NoneType"),
        ([[1.0]], TypeError, "not list"),
        (X.astype(object), ValueError, "x: dtype object is not supported"),
        (np.zeros((2, 2), "V2"), ValueError, "V2 is not supported"),
        (torch.zeros(2, 2, dtype=torch.float8_e5m2), ValueError, "x has an unsupported dtype"),
        (torch.zeros(2, 2).to_sparse(), BufferError, "layout"),
        (torch.zeros(2, 2, requires_grad=True), BufferError, "detach"),
        (torch.zeros(2, 2, dtype=torch.complex64).conj(), BufferError, "conjugate"),
        (torch.zeros(2, 2, device="meta"), BufferError, "meta"),
        (np.zeros([1] * 9), ValueError, "rank"),
        (np.zeros([1] * 30), ValueError, "rank"),
    ],
)
def test_bad_tensors(x, error, message):
    with pytest.raises(error, match=message):
        respool.resize(x, **DOUBLE)


@pytest.mark.parametrize("tensors", [(), (X, X), (X, X, X)])
def test_wrong_number_of_tensors(tensors):
    with pytest.raises(TypeError, match=r"resize\(\) takes the tensor x"):
        respool.resize(*tensors, **DOUBLE)


def test_bad_outputs():
    frozen = np.frombuffer(bytes(X.nbytes), "float32").reshape(X.shape)
    for out in (frozen, Exporter(frozen)):
        with pytest.raises(ValueError, match="out is read-only"):
            respool.resize(X, sizes=X.shape, out=out)
    with pytest.raises(ValueError, match="overlap"):
        respool.resize(X, sizes=X.shape, out=X)
    with pytest.raises(ValueError, match="int64"):
        respool.max_unpool(X, np.zeros(X.shape, "int32"), **HALVE)


def test_a_result_too_large_to_allocate():
    with pytest.raises(MemoryError):
        respool.resize(np.zeros((1, 1, 1), "float32"), sizes=[2**19] * 3)
