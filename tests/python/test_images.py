"""The Pillow and OpenCV calls of docs/compatibility.md."""

import cv2
import numpy as np
import pytest
from PIL import Image
from support import assert_close, noise

import respool

ANTIALIAS = {"antialias": 1, "exclude_outside": 1, "cubic_coeff_a": -0.5}
CENTRED = {"nearest_mode": "round_prefer_ceil"}

# No position falls exactly between two pixels, where the peers' float arithmetic picks either.
HEIGHT, WIDTH = 47, 61
sizes = pytest.mark.parametrize(("height", "width"), [(15, 22), (101, 130), (20, 99)])


def resize(image, height, width, **keywords):
    return respool.resize(image, sizes=[height, width], axes=[0, 1], **keywords)


@sizes
@pytest.mark.parametrize(
    ("resample", "ours", "levels"),
    [
        (Image.Resampling.NEAREST, CENTRED, 0),
        (Image.Resampling.BILINEAR, {"mode": "linear", **ANTIALIAS}, 1),
        (Image.Resampling.BICUBIC, {"mode": "cubic", **ANTIALIAS}, 1),
    ],
)
def test_pillow(height, width, resample, ours, levels):
    grey = Image.fromarray(noise(HEIGHT, WIDTH))
    y = resize(np.asarray(grey), height, width, **ours)
    assert_close(y, np.asarray(grey.resize((width, height), resample)))

    # Mid-tones, because Pillow clips to 8 bits between its passes.
    photo = Image.fromarray(noise(HEIGHT, WIDTH, 3, dtype="uint8") // 2 + 64)
    y = resize(np.asarray(photo), height, width, **ours)
    assert_close(y, np.asarray(photo.resize((width, height), resample)), levels)


def test_pillow_box_and_reduce():
    grey = Image.fromarray(noise(48, 60))
    x = np.asarray(grey)[None, None]
    y = respool.average_pool(x, kernel_shape=[4, 4], strides=[4, 4])
    assert_close(y[0, 0], np.asarray(grey.resize((15, 12), Image.Resampling.BOX)))
    y = respool.average_pool(x, kernel_shape=[7, 7], strides=[7, 7], ceil_mode=1)
    assert_close(y[0, 0], np.asarray(grey.reduce(7)))


@sizes
@pytest.mark.parametrize(
    ("interpolation", "ours", "levels"),
    [
        (
            cv2.INTER_NEAREST,
            {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"},
            0,
        ),
        (cv2.INTER_NEAREST_EXACT, CENTRED, 0),
        (cv2.INTER_LINEAR, {"mode": "linear"}, 1),
        (cv2.INTER_LINEAR_EXACT, {"mode": "linear"}, 1),
        (cv2.INTER_CUBIC, {"mode": "cubic"}, 1),
    ],
)
def test_opencv(height, width, interpolation, ours, levels):
    for dtype, tolerance in [("float32", 1e-5), ("uint8", levels)]:
        image = noise(HEIGHT, WIDTH, 3, dtype=dtype)
        theirs = cv2.resize(image, (width, height), interpolation=interpolation)
        assert_close(resize(image, height, width, **ours), theirs, tolerance)


def test_opencv_area():
    image = noise(48, 60, 3)
    y = respool.average_pool(image.transpose(2, 0, 1)[None], kernel_shape=[4, 3], strides=[4, 3])
    assert_close(y[0].transpose(1, 2, 0), cv2.resize(image, (20, 12), interpolation=cv2.INTER_AREA))


def test_opencv_dilate():
    image = noise(HEIGHT, WIDTH, 3, dtype="uint8")
    y = respool.max_pool(image.transpose(2, 0, 1)[None], kernel_shape=[5, 5], pads=[2] * 4)
    assert_close(y[0].transpose(1, 2, 0), cv2.dilate(image, np.ones((5, 5), "uint8")), 0)
