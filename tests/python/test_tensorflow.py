"""The TensorFlow calls of docs/compatibility.md. It is too large to install for every run."""

import pytest
from support import assert_close, noise

import respool

tf = pytest.importorskip("tensorflow")

X = noise(2, 17, 23, 3)
KEYS = {"mode": "cubic", "cubic_coeff_a": -0.5, "exclude_outside": 1}
ASYMMETRIC = {"coordinate_transformation_mode": "asymmetric"}
ALIGNED = {"coordinate_transformation_mode": "align_corners"}

# TensorFlow's plain bicubic looks its weights up in a table of 1,024 positions.
TABLE_ERROR = 5e-3

v1 = tf.compat.v1.image
sizes = pytest.mark.parametrize("size", [[7, 10], [40, 52]])


@sizes
@pytest.mark.parametrize(
    ("function", "theirs", "ours", "tolerance"),
    [
        (tf.image.resize, {"method": "nearest"}, {"nearest_mode": "round_prefer_ceil"}, 0),
        (tf.image.resize, {}, {"mode": "linear"}, 1e-5),
        (tf.image.resize, {"method": "bicubic"}, KEYS, TABLE_ERROR),
        (
            tf.image.resize,
            {"antialias": True},
            {"mode": "linear", "antialias": 1, "exclude_outside": 1},
            1e-5,
        ),
        (tf.image.resize, {"method": "bicubic", "antialias": True}, {**KEYS, "antialias": 1}, 1e-5),
        *[
            (
                tf.image.resize,
                {"method": f"lanczos{r}", "antialias": aa},
                {"mode": "lanczos", "lanczos_radius": r, "exclude_outside": 1, "antialias": aa},
                1e-5,
            )
            for r in (3, 5)
            for aa in (False, True)
        ],
        (tf.image.resize, {"method": "area"}, {"mode": "area"}, 1e-5),
        (v1.resize_nearest_neighbor, {}, {**ASYMMETRIC, "nearest_mode": "floor"}, 0),
        (
            v1.resize_nearest_neighbor,
            {"align_corners": True},
            {**ALIGNED, "nearest_mode": "round_prefer_ceil"},
            0,
        ),
        (v1.resize_bilinear, {}, {"mode": "linear", **ASYMMETRIC}, 1e-5),
        (v1.resize_bilinear, {"align_corners": True}, {"mode": "linear", **ALIGNED}, 1e-5),
        (v1.resize_bicubic, {}, {"mode": "cubic", **ASYMMETRIC}, TABLE_ERROR),
    ],
)
def test_resize(size, function, theirs, ours, tolerance):
    y = respool.resize(tf.constant(X), sizes=size, axes=[1, 2], **ours)
    assert_close(y, function(X, size, **theirs), tolerance)


@sizes
def test_crop_and_resize(size):
    box = [0.125, 0.25, 0.75, 1.125]
    y = respool.resize(
        X[:1],
        sizes=size,
        axes=[1, 2],
        mode="linear",
        coordinate_transformation_mode="tf_crop_and_resize",
        roi=box,
        extrapolation_value=2,
    )
    assert_close(y, tf.image.crop_and_resize(X, [box], [0], size, extrapolation_value=2))


@pytest.mark.parametrize(("padding", "auto_pad"), [("VALID", "VALID"), ("SAME", "SAME_UPPER")])
@pytest.mark.parametrize(
    ("theirs", "ours"),
    [(tf.nn.max_pool2d, respool.max_pool), (tf.nn.avg_pool2d, respool.average_pool)],
)
def test_pooling(padding, auto_pad, theirs, ours):
    y = ours(X.transpose(0, 3, 1, 2), kernel_shape=[4, 4], strides=[2, 2], auto_pad=auto_pad)
    assert_close(y.transpose(0, 2, 3, 1), theirs(X, 4, 2, padding))
