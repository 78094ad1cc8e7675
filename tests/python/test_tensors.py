"""What may be passed as a tensor, and what comes back."""

import itertools
import sys
import tracemalloc
import weakref

import ml_dtypes
import numpy as np
import pytest
import torch
from support import (
    DOUBLE,
    HALVE,
    Exporter,
    assert_close,
    assert_same,
    channels_last,
    doubled,
    noise,
)

import respool

DTYPES = [*"?bBhHiIlLqQefdFD", ml_dtypes.bfloat16]

VIEWS = {
    "reversed": lambda x: x[::-1, :, ::-1, ::-1],
    "stepped": lambda x: x[:, ::2, 1::2, ::3],
    "transposed": lambda x: x.transpose(3, 1, 0, 2),
    "broadcast": lambda x: np.broadcast_to(x[:1, :, :1], x.shape),
    "read-only": lambda x: np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape),
    "unaligned": lambda x: np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape),
    "empty": lambda x: x[:0],
}


class OldExporter(Exporter):
    def __dlpack__(self):
        return self.array.__dlpack__()


def packed_field(x):
    records = np.zeros(x.shape, [("tag", "u1"), ("value", x.dtype)])
    records["value"] = x
    return records["value"]


def swapped(x):
    return x.astype(x.dtype.newbyteorder())


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype(dtype):
    x = (noise(2, 3, 4, 5, dtype="uint8") % 5).astype(dtype)
    assert_same(respool.resize(x, **DOUBLE), doubled(x))


def test_bfloat16_is_computed_as_bfloat16():
    x = np.array([[[1, 2, -8, 256]]], ml_dtypes.bfloat16)
    y = respool.average_pool(x, kernel_shape=[2])
    assert_same(y, np.array([[[1.5, -3, 124]]], ml_dtypes.bfloat16))


@pytest.mark.parametrize("wrap", [np.asarray, Exporter], ids=["numpy", "dlpack"])
@pytest.mark.parametrize("view", VIEWS)
def test_any_strides(view, wrap):
    x = VIEWS[view](noise(2, 3, 6, 7))
    assert_same(respool.resize(wrap(x), **DOUBLE), doubled(x))


@pytest.mark.parametrize("odd", [packed_field, swapped])
def test_elements_that_strides_cannot_address(odd):
    x = noise(1, 2, 3, 4)
    assert_same(respool.resize(odd(x), **DOUBLE), doubled(x))
    with pytest.raises(ValueError, match="out must have native byte order and strides"):
        respool.resize(x, **DOUBLE, out=odd(doubled(x)))


@pytest.mark.parametrize("wrap", [np.asarray, Exporter], ids=["numpy", "dlpack"])
def test_nothing_is_copied(wrap):
    x, out = noise(1, 4, 512, 512)[:, ::-1, :, ::2], np.empty((1, 4, 256, 128), "float32")
    tracemalloc.start()
    respool.max_pool(wrap(x), **HALVE, out=wrap(out))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < out.nbytes / 100
    assert_same(out, x.reshape(1, 4, 256, 2, 128, 2).max(axis=(3, 5)))


@pytest.mark.parametrize("order", list(itertools.permutations(range(4))))
def test_result_follows_memory_order(order):
    x = noise(2, 3, 4, 5).transpose(order)
    for result in respool.max_pool(x, kernel_shape=[2, 1], return_indices=True):
        assert result.transpose(np.argsort(order)).flags.c_contiguous
        assert result.flags.owndata


@pytest.mark.parametrize("shape", [(1, 3, 4, 5), (2, 3, 1, 5), (2, 3, 4, 1), (2, 3, 1, 1)])
def test_axes_of_length_one_keep_their_place(shape):
    x, sizes = noise(*shape), [2, 3, 6, 6]
    assert respool.resize(x, sizes=sizes).flags.c_contiguous
    assert respool.resize(channels_last(x), sizes=sizes).transpose(0, 2, 3, 1).flags.c_contiguous


def test_new_and_broadcast_axes_stay_with_their_neighbours():
    grey, sizes = noise(4, 5), [2, 3, 6, 6]
    for x in (grey[None, None], grey[:, None, :, None], np.broadcast_to(grey, (2, 3, 4, 5))):
        assert respool.resize(x, sizes=sizes).flags.c_contiguous
    image = noise(4, 5, 3).transpose(2, 0, 1)[None]
    assert respool.resize(image, sizes=sizes).transpose(0, 2, 3, 1).flags.c_contiguous


def test_out_may_be_a_slice_of_the_input_buffer():
    buffer = noise(1, 6, 4, 4)
    before = buffer.copy()
    out = buffer[:, 2:4]
    assert respool.max_pool(buffer[:, :2], kernel_shape=[1, 1], out=out) is out
    assert_same(buffer, before[:, [0, 1, 0, 1, 4, 5]])


def test_out_pair():
    x = np.arange(16, dtype="float32").reshape(1, 1, 4, 4)
    out = np.empty((1, 1, 2, 2), "float32"), np.empty((1, 1, 2, 2), "int64").swapaxes(2, 3)
    y, at = respool.max_pool(x, **HALVE, return_indices=True, out=out)
    assert y is out[0]
    assert at is out[1]
    assert y.ravel().tolist() == at.ravel().tolist() == [5, 7, 13, 15]


@pytest.mark.parametrize(
    "dtype",
    [torch.float32, torch.float16, torch.bfloat16, torch.uint8, torch.bool, torch.complex64],
)
def test_torch_tensors(dtype):
    x = torch.from_numpy(noise(2, 3, 4, 5, dtype="uint8") % 3).to(dtype)[:, 1:]
    expected = x.repeat_interleave(2, -2).repeat_interleave(2, -1)
    out = torch.empty_like(expected, memory_format=torch.channels_last)
    assert respool.resize(x, **DOUBLE, out=out) is out
    assert torch.equal(out, expected)
    y = respool.resize(x, **DOUBLE)
    assert f"torch.{y.dtype}" == str(dtype)
    assert y.tolist() == expected.tolist()


@pytest.mark.parametrize("dtype", ["float32", np.float16, np.dtype("float32"), "bfloat16"])
def test_fused_preprocessing(dtype):
    image = channels_last(noise(1, 3, 4, 5, dtype="uint8"))
    scale, bias = np.array([0.5, 1, 2]), [0, -128, 0]
    expected = doubled(image) * scale.reshape(3, 1, 1) + np.reshape(bias, (3, 1, 1))
    y = respool.resize(image, **DOUBLE, dtype=dtype, channel_scale=scale, channel_bias=bias)
    assert y.dtype == dtype
    assert_close(y, expected, 0)
    planar = np.empty(y.shape, dtype)
    respool.resize(image, **DOUBLE, channel_scale=0.25, out=planar)
    assert_close(planar, doubled(image) / 4, 0)


@pytest.mark.parametrize("dtype", ["uint8", "int8", "uint16", "int64"])
@pytest.mark.parametrize("keyword", ["channel_scale", "channel_bias"])
def test_scaled_integers_need_a_type(dtype, keyword):
    x, keywords = np.array([[0, 64, 127]], dtype), {"sizes": [1, 3], keyword: 0.5}
    with pytest.raises(ValueError, match=f"x is {dtype}, so {keyword} needs .* dtype"):
        respool.resize(x, **keywords)
    with pytest.raises(ValueError, match="dtype"):
        respool.plan(respool.resize, x, **keywords)
    expected = x * 0.5 if keyword == "channel_scale" else x + 0.5
    assert_close(respool.resize(x, **keywords, dtype="float32"), expected, 0)
    assert_close(respool.resize(x, **keywords, dtype="uint8"), expected.round(), 0)
    assert_close(respool.resize(x.astype("float32"), **keywords), expected, 0)


def test_a_list_of_scales_never_falls_on_a_resized_axis():
    x = np.ones((3, 6, 6), "uint8")
    keywords = {"sizes": [3, 3], "axes": [1, 2], "channel_scale": [1, 2, 3], "dtype": "float32"}
    with pytest.raises(ValueError, match="channel_axis"):
        respool.resize(x, **keywords)
    assert respool.resize(x, **keywords, channel_axis=0)[:, 0, 0].tolist() == [1, 2, 3]


def test_a_producer_from_before_dlpack_1():
    x = noise(2, 3)
    out = np.empty_like(doubled(x))
    respool.resize(OldExporter(x), **DOUBLE, out=OldExporter(out))
    assert_same(out, doubled(x))


@pytest.mark.parametrize("dtype", [torch.float32, torch.complex64])
def test_torch_tensors_are_let_go(dtype):
    x = torch.zeros(2, 2, dtype=dtype)
    respool.resize(x, **DOUBLE)
    with pytest.raises(ValueError, match="overlap"):
        respool.resize(x, sizes=x.shape, out=x)
    lent = weakref.ref(x)
    del x
    assert lent() is None


def test_calls_keep_no_references():
    x, sizes, out = noise(1, 1, 2, 2), [1, 1, 4, 4], np.empty((1, 1, 4, 4), "float32")
    watched = (x, sizes, out, x.dtype)
    before = [sys.getrefcount(each) for each in watched]
    plan = respool.plan(respool.resize, x, sizes=sizes, out=out, dtype=x.dtype)
    plan(x, out=out)
    plan(Exporter(x))
    with pytest.raises(ValueError, match="shape"):
        respool.resize(Exporter(out), sizes=sizes, out=x)
    assert [sys.getrefcount(each) for each in watched] == before


def test_an_impossible_result_fails_to_allocate_before_any_table_is_built():
    # Planning this would fail too, but for its 2^28 table entries.
    with pytest.raises(MemoryError):
        respool.resize(np.ones((2, 2), np.float32), sizes=[2**27, 2**27], mode="linear")
