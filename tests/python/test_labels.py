"""argmax and threshold, which turn scores into labels and masks as they are resized."""

import ml_dtypes
import numpy as np
import pytest
import torch
from support import Exporter, assert_same, assert_wins, channels_last, noise

import respool

PAIR = np.array([[1, 0], [0, 1]], "float32")
TO_FOUR = {"sizes": [4], "axes": [1], "mode": "linear"}
SCORES = noise(2, 5, 7, 9)
LABELS = {"mode": "linear", "argmax": True, "channel_axis": 1}
PLANE = {"sizes": [30, 41], "axes": [2, 3]}
layouts = pytest.mark.parametrize("layout", [np.asarray, channels_last])


def interpolate(x, sizes, mode="bilinear", **keywords):
    x = torch.from_numpy(x.astype("float64"))
    return torch.nn.functional.interpolate(x, sizes, mode=mode, **keywords).numpy()


def test_two_classes():
    labels = respool.resize(PAIR, **TO_FOUR, argmax=True, channel_axis=0)
    assert_same(labels, np.array([[0, 0, 1, 1]], "int64"))
    masks = respool.resize(PAIR, **TO_FOUR, threshold=0.5)
    assert_same(masks, np.array([[1, 1, 0, 0], [0, 0, 1, 1]], "bool"))


@layouts
@pytest.mark.parametrize("dtype", ["float32", "float16", ml_dtypes.bfloat16, "uint8", "int8"])
@pytest.mark.parametrize("aligned", [False, True])
def test_labels_are_pytorchs(layout, dtype, aligned):
    x = noise(2, 21, 9, 11, dtype=dtype) if dtype != ml_dtypes.bfloat16 else SCORES.astype(dtype)
    coordinates = "align_corners" if aligned else "half_pixel"
    labels = respool.resize(
        layout(x), **PLANE, **LABELS, coordinate_transformation_mode=coordinates
    )
    assert labels.dtype == "int64"
    assert_wins(labels, interpolate(x, [30, 41], align_corners=aligned))


@layouts
@pytest.mark.parametrize(
    ("shape", "sizes", "ours", "theirs"),
    [
        ((1, 7, 9, 11), [20, 35], "cubic", "bicubic"),
        ((1, 7, 40, 50), [13, 21], "linear", "bilinear"),
        ((1, 105, 4, 5, 6), [9, 14, 19], "linear", "trilinear"),
    ],
)
def test_other_resizes_are_pytorchs(layout, shape, sizes, ours, theirs):
    x, keywords = noise(*shape), {"sizes": [*shape[:2], *sizes], "mode": ours}
    scores = interpolate(x, sizes, theirs)
    assert_wins(respool.resize(layout(x), **keywords, argmax=True, channel_axis=1), scores)
    masks, is_clear = (
        respool.resize(layout(x), **keywords, threshold=0.25),
        abs(scores - 0.25) > 1e-5,
    )
    assert_same(masks[is_clear], (scores > 0.25)[is_clear])


@pytest.mark.parametrize("axes", [None, [2, 3], [-1, 1, 2]])
@pytest.mark.parametrize("channel_axis", [1, -3])
def test_out_gives_every_size_but_the_classes(axes, channel_axis):
    out = np.empty((2, 1, 30, 41), "uint8")
    keywords = {**LABELS, "channel_axis": channel_axis, "axes": axes}
    assert respool.resize(SCORES, **keywords, out=out) is out
    assert_wins(out, interpolate(SCORES, [30, 41]))
    assert_same(respool.plan(respool.resize, SCORES, **keywords, out=out)(SCORES), out)


def test_types_shapes_and_plans():
    labels = respool.resize(SCORES, **PLANE, **LABELS)
    assert respool.output_shape(respool.resize, SCORES.shape, **PLANE, **LABELS) == labels.shape
    assert_same(respool.resize(SCORES, **PLANE, **LABELS, dtype="int16"), labels.astype("int16"))
    assert_same(respool.plan(respool.resize, -SCORES, **PLANE, **LABELS)(SCORES), labels)
    masks = respool.resize(SCORES, **PLANE, threshold=0)
    assert_same(masks, respool.resize(SCORES, **PLANE) > 0)
    assert_same(respool.resize(SCORES, **PLANE, threshold=0, dtype="uint8"), masks.astype("uint8"))
    assert_same(respool.plan(respool.resize, -SCORES, **PLANE, threshold=0)(SCORES), masks)


@pytest.mark.parametrize("wrap", [torch.from_numpy, Exporter])
def test_other_libraries_tensors(wrap):
    for keywords in (LABELS, {"mode": "linear", "threshold": 0.1}):
        expected = respool.resize(SCORES, **PLANE, **keywords)
        out = np.zeros_like(expected)
        respool.resize(wrap(SCORES), **keywords, out=wrap(out))
        assert_same(out, expected)


def test_a_border_gets_the_label_that_is_given():
    border = {**TO_FOUR, "crop": [-1, 5], "extrapolation_value": 255}
    labels = respool.resize(PAIR, **border, argmax=True, channel_axis=0, dtype="uint8")
    assert labels.tolist() == [[255, 0, 0, 1, 1, 255]]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({**PLANE, "argmax": True}, "channel_axis is not given"),
        ({**PLANE, **LABELS, "channel_axis": 2}, "neither resized nor cropped"),
        ({**PLANE, **LABELS, "threshold": 0}, "give one"),
        ({**PLANE, **LABELS, "dtype": "float32"}, "integer type"),
        ({**PLANE, "threshold": 0, "dtype": "int64"}, "bool or uint8"),
        ({**PLANE, "threshold": 0, "channel_scale": 2}, "excludes channel_scale"),
        ({**LABELS, "out": np.empty((2, 5, 30, 41), "int64")}, "output shape"),
        ({**LABELS, "out": np.empty((2, 30, 41), "int64")}, "sizes"),
        ({**LABELS, "channel_axis": 4, "out": np.empty((2, 1, 30, 41), "int64")}, "channel_axis"),
    ],
)
def test_errors(keywords, message):
    with pytest.raises(ValueError, match=message):
        respool.resize(SCORES, **keywords)
