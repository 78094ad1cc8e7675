"""The Pillow and OpenCV calls of docs/compatibility.md that need no convention."""

import cv2
import numpy as np
import pytest
from PIL import Image
from support import assert_close, assert_same, noise

import respool

HEIGHT, WIDTH = 47, 61
sizes = pytest.mark.parametrize(("height", "width"), [(15, 22), (101, 130), (20, 99)])


def resize(image, height, width, **keywords):
    return respool.resize(image, sizes=[height, width], axes=[0, 1], **keywords)


def test_pillow_box_and_reduce():
    grey = Image.fromarray(noise(48, 60))
    x = np.asarray(grey)[None, None]
    y = respool.average_pool(x, kernel_shape=[4, 4], strides=[4, 4])
    boxed = np.asarray(grey.resize((15, 12), Image.Resampling.BOX))
    assert_close(y[0, 0], boxed)
    assert_close(resize(np.asarray(grey), 12, 15, mode="area"), boxed)
    y = respool.average_pool(x, kernel_shape=[7, 7], strides=[7, 7], ceil_mode=1)
    assert_close(y[0, 0], np.asarray(grey.reduce(7)))


@sizes
def test_opencv_exact_modes(height, width):
    # No position falls exactly between two pixels, where OpenCV's arithmetic picks either.
    image = noise(HEIGHT, WIDTH, 3, dtype="uint8")
    theirs = cv2.resize(image, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    assert_same(resize(image, height, width, nearest_mode="round_prefer_ceil"), theirs)
    theirs = cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR_EXACT)
    assert_close(resize(image, height, width, mode="linear"), theirs, 1)


def test_opencv_dilate():
    image = noise(HEIGHT, WIDTH, 3, dtype="uint8")
    y = respool.max_pool(image.transpose(2, 0, 1)[None], kernel_shape=[5, 5], pads=[2] * 4)
    assert_close(y[0].transpose(1, 2, 0), cv2.dilate(image, np.ones((5, 5), "uint8")), 0)
