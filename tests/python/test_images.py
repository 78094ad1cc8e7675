"""The Pillow and OpenCV calls of docs/compatibility.md."""

import cv2
import numpy as np
import pytest
from PIL import Image
from support import assert_close, assert_same, noise

import respool

PILLOW = {
    "nearest": Image.Resampling.NEAREST,
    "linear": Image.Resampling.BILINEAR,
    "cubic": Image.Resampling.BICUBIC,
    "lanczos": Image.Resampling.LANCZOS,
}
OPENCV = {
    "nearest": cv2.INTER_NEAREST,
    "linear": cv2.INTER_LINEAR,
    "cubic": cv2.INTER_CUBIC,
    "lanczos": cv2.INTER_LANCZOS4,
    "area": cv2.INTER_AREA,
}

HEIGHT, WIDTH = 47, 61
sizes = pytest.mark.parametrize(("height", "width"), [(15, 22), (101, 130), (20, 99)])


def pictures(count, seed):
    """Grey and RGB noise, some of it black and white, each with a new height and width."""
    random = np.random.default_rng(seed)

    def length():
        return int(random.integers(1, random.choice([8, 60, 700, 700]) + 1))

    for _ in range(count):
        shape = (length(), length(), 3)[: random.choice([2, 3])]
        image = random.integers(256, size=shape, dtype="uint8")
        if random.random() < 0.3:
            image = image // 128 * 255
        new = (random.choice([length(), length(), length(), n, max(n // 2, 1)]) for n in shape[:2])
        yield image, *map(int, new)


def resize(image, height, width, **keywords):
    return respool.resize(image, sizes=[height, width], axes=[0, 1], **keywords)


@pytest.mark.parametrize("mode", PILLOW)
def test_pillow_bytes(mode):
    for image, height, width in pictures(1000, len(mode)):
        theirs = np.asarray(Image.fromarray(image).resize((width, height), PILLOW[mode]))
        assert_same(resize(image, height, width, mode=mode, convention="pillow"), theirs)


@pytest.mark.parametrize("mode", PILLOW)
def test_pillow_bytes_of_a_box(mode):
    random = np.random.default_rng(1)
    for image, height, width in pictures(400, 10 + len(mode)):
        parts = random.choice([1, 4, 1000])
        (top, bottom), (left, right) = (
            np.sort(random.choice(n * parts + 1, 2, replace=False)) / parts for n in image.shape[:2]
        )
        theirs = Image.fromarray(image).resize(
            (width, height), PILLOW[mode], box=(left, top, right, bottom)
        )
        box = [top, left, bottom, right]
        ours = resize(image, height, width, mode=mode, convention="pillow", box=box)
        assert_same(ours, np.asarray(theirs))


@pytest.mark.parametrize("mode", ["nearest", "linear"])
def test_opencv_bytes(mode):
    for image, height, width in pictures(1500, 20 + len(mode)):
        theirs = cv2.resize(image, (width, height), interpolation=OPENCV[mode])
        assert_same(resize(image, height, width, mode=mode, convention="opencv"), theirs)


@pytest.mark.parametrize(("height", "width"), [(HEIGHT, 90), (90, WIDTH), (20, 99)])
@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1)])
def test_opencv_finds_the_height_and_the_width_among_all_axes(height, width, order):
    image = noise(HEIGHT, WIDTH, 3, dtype="uint8")
    theirs = cv2.resize(image, (width, height)).transpose(order)[None]
    x = image.transpose(order)[None]
    assert_same(respool.resize(x, sizes=theirs.shape, mode="linear", convention="opencv"), theirs)


@sizes
@pytest.mark.parametrize("mode", PILLOW)
def test_pillow_floats(height, width, mode):
    grey = noise(HEIGHT, WIDTH)
    theirs = np.asarray(Image.fromarray(grey).resize((width, height), PILLOW[mode]))
    assert_close(resize(grey, height, width, mode=mode, convention="pillow"), theirs)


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
@pytest.mark.parametrize("mode", OPENCV)
def test_opencv_filters(height, width, mode):
    if mode == "area" and (height < HEIGHT) != (width < WIDTH):
        pytest.skip("INTER_AREA is no mean where one axis grows and the other shrinks")
    for dtype, tolerance in [("float32", 2e-5), ("uint8", 1)]:
        image = noise(HEIGHT, WIDTH, 3, dtype=dtype)
        theirs = cv2.resize(image, (width, height), interpolation=OPENCV[mode])
        ours = resize(image, height, width, mode=mode, convention="opencv")
        assert_close(ours, theirs, tolerance)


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
