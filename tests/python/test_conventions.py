"""Each convention against its library. A call is equal, within its stated level, or refused.

tests/python/run repeats the Pillow tests with Pillow 12.
"""

import os

import cv2
import numpy as np
import PIL
import pytest
import torch
import torch.nn.functional as F  # noqa: N812
from PIL import Image
from support import assert_close, assert_same, noise

import respool

INSTALLED_PILLOW = "pillow" if int(PIL.__version__.split(".")[0]) >= 13 else "pillow12"
PILLOW = {
    "nearest": Image.Resampling.NEAREST,
    "linear": Image.Resampling.BILINEAR,
    "cubic": Image.Resampling.BICUBIC,
    "lanczos": Image.Resampling.LANCZOS,
    "area": Image.Resampling.BOX,
}
OPENCV = {
    "nearest": cv2.INTER_NEAREST,
    "linear": cv2.INTER_LINEAR,
    "cubic": cv2.INTER_CUBIC,
    "lanczos": cv2.INTER_LANCZOS4,
    "area": cv2.INTER_AREA,
}


class Draw:
    """Seeded pictures, and the sizes to give them."""

    def __init__(self, *seed):
        self.random = np.random.default_rng(
            [int(os.environ.get("RESPOOL_TEST_SEED", 1)), *repr(seed).encode()]
        )

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def length(self):
        return int(self.random.integers(1, self.pick(8, 60, 60, 500) + 1))

    def new_length(self, n):
        return self.pick(self.length(), self.length(), self.length(), n, 2 * n, max(n // 2, 1))

    def factor(self, n):
        """Round ones, ones that keep or double the length, and ones with every digit."""
        factor = self.pick(0.5, 0.7, 1.01, 2.02, 1.5, 1 / 3, *self.random.uniform(0.1, 3, 3))
        return float(max(factor, 1.001 / n))

    def noise(self, shape, dtype):
        """Floats lie in [0, 1]. Some pictures have only the two extremes, which overshoot most."""
        values = self.random.random(shape)
        if self.random.random() < 0.3:
            values = values.round()
        if np.issubdtype(dtype, np.integer):
            limits = np.iinfo(dtype)
            low, high = max(limits.min, -(2**28)), min(limits.max, 2**28)
            values = (low + values * (high - low)).round()
        return values.astype(dtype)


def resize(image, height, width, **keywords):
    return respool.resize(image, **{"sizes": [height, width], "axes": [0, 1]} | keywords)


def assert_within(level, ours, theirs, call):
    assert ours.shape == theirs.shape, call
    difference = float(abs(ours.astype("float64") - theirs).max())
    assert difference <= level, call


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int16", "int32", "float32"])
@pytest.mark.parametrize("mode", PILLOW)
def test_pillow(mode, dtype):
    draw = Draw(mode, dtype)
    level = 0 if mode == "nearest" or dtype == "uint8" else 1e-5 if dtype == "float32" else 1
    for _ in range(500 if dtype == "uint8" else 120):
        channels = draw.pick((), (2,), (3,), (4,)) if dtype == "uint8" else ()
        image = draw.noise((draw.length(), draw.length(), *channels), dtype)
        height, width = map(draw.new_length, image.shape[:2])
        top, left, (bottom, right) = 0, 0, image.shape[:2]
        if parts := draw.pick(0, 0, 0, 1, 4, 1000):
            (top, bottom), (left, right) = (
                np.sort(draw.random.choice(n * parts + 1, 2, replace=False)) / parts
                for n in image.shape[:2]
            )
        alpha = channels in [(2,), (4,)] and draw.pick(True, True, False)
        pictures = [image] if alpha or not channels else image.transpose(2, 0, 1)
        box = (left, top, right, bottom)
        theirs = np.dstack(
            [Image.fromarray(p).resize((width, height), PILLOW[mode], box) for p in pictures]
        ).reshape(height, width, *channels)
        if dtype == "int16":  # Pillow widens it to int32, and so does not saturate.
            theirs = theirs.clip(-(2**15), 2**15 - 1)
        call = {"mode": mode, "alpha": alpha, "box": [top, left, bottom, right]}
        ours = resize(image, height, width, convention=INSTALLED_PILLOW, **call)
        assert_within(level, ours, theirs, (image.shape, height, width, call))


def test_pillow_alpha_of_every_colour_in_planes_and_pixels():
    image = np.dstack(np.meshgrid(*[np.arange(256, dtype="uint8")] * 2)).repeat(2, axis=0)
    theirs = np.asarray(Image.fromarray(image).resize((256, 256), PILLOW["area"]))
    call = {"mode": "area", "convention": INSTALLED_PILLOW, "alpha": True}
    assert_same(resize(image, 256, 256, **call), theirs)
    planes = np.ascontiguousarray(image.transpose(2, 0, 1))
    ours = respool.resize(planes, sizes=[2, 256, 256], channel_axis=0, **call)
    assert_same(ours.transpose(1, 2, 0), theirs)


def test_pillow_folds_a_tall_strip():
    for height in (700, 701):
        image = noise(height, 7, dtype="uint8")
        theirs = np.asarray(Image.fromarray(image).resize((20, 90), PILLOW["cubic"]))
        assert_same(resize(image, 90, 20, mode="cubic", convention=INSTALLED_PILLOW), theirs)


def opencv_level(mode, dtype):
    if mode == "nearest" or (mode, dtype) == ("linear", "uint8"):
        return 0
    # Some of its paths round a coordinate of up to 500 to float32.
    return 1e-4 if dtype.startswith("float") else 1


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int16", "float32", "float64"])
@pytest.mark.parametrize("mode", OPENCV)
def test_opencv(mode, dtype):
    draw = Draw(mode, dtype)
    for _ in range(500 if dtype == "uint8" else 120):
        image = draw.noise((draw.length(), draw.length(), draw.pick(1, 2, 3, 3, 4, 5)), dtype)
        rows, columns, channels = image.shape
        level = opencv_level(mode, dtype)
        how = draw.pick("sizes", "sizes", "halves", "scales", "slice")
        if mode == "area" and channels > 4:  # OpenCV refuses to average them.
            continue
        if how == "scales":
            call = {"scales": [draw.factor(rows), draw.factor(columns)]}
            theirs = cv2.resize(image, None, None, *call["scales"][::-1], OPENCV[mode])
            if mode == "linear" and call["scales"] == [0.5, 0.5] and (rows % 2 or columns % 2):
                level = max(level, dtype == "uint8")
        else:
            top, left = (draw.random.integers(n) if how == "slice" else 0 for n in (rows, columns))
            if how == "halves":
                image = draw.noise((2 * rows, 2 * columns, channels), dtype)
            sizes = [n if how == "halves" else draw.new_length(n) for n in (rows, columns)]
            call = {"sizes": sizes, "box": [top, left, *image.shape[:2]]}
            theirs = cv2.resize(image[top:, left:], sizes[::-1], interpolation=OPENCV[mode])
        ours = respool.resize(image, axes=[0, 1], mode=mode, convention="opencv", **call)
        assert_within(level, ours, np.atleast_3d(theirs), (image.shape, call))


def test_opencv_needs_the_height_named_only_if_it_is_in_doubt():
    image = noise(20, 30, 5, dtype="uint8")
    call = {"mode": "linear", "convention": "opencv"}
    assert_same(respool.resize(image, sizes=[9, 30, 5], **call), cv2.resize(image, (30, 9)))
    planes = respool.resize(image.transpose(2, 0, 1), sizes=[5, 20, 17], **call)
    assert_same(planes.transpose(1, 2, 0), cv2.resize(image, (17, 20)))
    with pytest.raises(ValueError, match="name both in axes"):
        respool.resize(image, sizes=[20, 17, 5], **call)


PYTORCH = {
    "nearest": {},
    "nearest-exact": {"nearest_mode": "round_prefer_ceil"},
    "linear": {"mode": "linear"},
    "bicubic": {"mode": "cubic"},
    "lanczos": {"mode": "lanczos"},
}


@pytest.mark.parametrize("dtype", ["uint8", "float32", "float64"])
@pytest.mark.parametrize("mode", PYTORCH)
def test_pytorch(mode, dtype):
    draw = Draw(mode, dtype)
    nearest = mode.startswith("nearest")
    # In float32, PyTorch rounds its coordinates of up to 500.
    level = 0 if nearest or dtype == "uint8" else 2e-4 if dtype == "float32" else 1e-6
    for _ in range(400 if level == 0 else 120):
        antialias = mode == "lanczos" or (not nearest and draw.pick(True, False))
        any_rank = nearest or (mode == "linear" and not antialias and dtype != "uint8")
        rank = draw.pick(1, 2, 2, 3) if any_rank else 2
        lengths = [draw.pick(1, 2, 5), draw.pick(3, 7), draw.length()]
        if rank < 3:
            lengths = [draw.length() for _ in range(rank)]
        x = torch.from_numpy(draw.noise((1, draw.pick(1, 2, 3, 3, 4, 5), *lengths), dtype))
        if draw.pick(True, False):
            x = x.movedim(1, -1).contiguous().movedim(-1, 1)
        theirs = {
            "mode": ["linear", "bilinear", "trilinear"][rank - 1] if mode == "linear" else mode
        }
        ours = PYTORCH[mode] | {"antialias": antialias, "axes": range(2, 2 + rank)}
        if mode in ("linear", "bicubic") and draw.pick(True, False, False):
            theirs["align_corners"] = True
            ours["coordinate_transformation_mode"] = "align_corners"
        if draw.pick(True, False):
            theirs["size"] = ours["sizes"] = [
                draw.new_length(n) if rank < 3 else draw.pick(n, 2 * n, 9) for n in lengths
            ]
        else:
            theirs["scale_factor"] = ours["scales"] = [draw.factor(n) for n in lengths]
        columns = theirs.get("size", [0])[-1] or int(lengths[-1] * theirs["scale_factor"][-1])
        if columns == 1 and rank == 2 and (antialias or dtype == "uint8") and not nearest:
            continue  # PyTorch is wrong there or fails, as the test of refusals has it.
        expected = F.interpolate(x, antialias=antialias, **theirs).numpy()
        result = respool.resize(x.numpy(), convention="pytorch", **ours)
        assert_within(level, result, expected, (x.shape, x.stride(), ours))


@pytest.mark.parametrize(("dtype", "level"), [("uint8", 0), ("float64", 1e-9)])
@pytest.mark.parametrize(("mode", "theirs"), [("linear", "bilinear"), ("cubic", "bicubic")])
def test_pytorch_rounds_a_source_down_in_float32(mode, theirs, dtype, level):
    """On this axis, some sources are too close below an input for float32 to tell them apart."""
    wide = noise(1, 3, 100, 7680, dtype=dtype)
    for x, sizes in [(wide, [100, 4999]), (wide.swapaxes(2, 3).copy(), [4999, 100])]:
        expected = F.interpolate(torch.from_numpy(x), sizes, mode=theirs).numpy()
        result = respool.resize(x, sizes=sizes, axes=[2, 3], mode=mode, convention="pytorch")
        assert_within(level, result, expected, sizes)


@pytest.mark.parametrize(
    ("convention", "dtype", "keywords", "cause"),
    [
        ("opencv", "int32", {"mode": "linear"}, "only mode nearest for int32"),
        ("opencv", "uint8", {"box": [0.5, 0, 4, 4]}, "whole pixels"),
        ("pytorch", "int16", {"mode": "cubic"}, "only mode nearest for int16"),
        ("pytorch", "uint8", {"mode": "area"}, "adaptive_average_pool"),
        ("pytorch", "uint8", {"mode": "lanczos"}, "only with antialias"),
        ("pytorch", "uint8", {"nearest_mode": "floor"}, "round_prefer_ceil"),
        ("pytorch", "float32", {"mode": "cubic", "antialias": 1, "sizes": [3, 1]}, "single column"),
        ("pillow", "float32", {"mode": "linear", "alpha": True}, "only in uint8"),
    ],
)
def test_what_a_library_lacks_is_refused_with_the_remedy(convention, dtype, keywords, cause):
    with pytest.raises(ValueError, match=f"{cause}.*drop the convention"):
        resize(noise(6, 6, 4, dtype=dtype), 3, 3, convention=convention, **keywords)


def test_a_fused_resize_scales_the_bytes_of_the_library():
    image = noise(40, 60, 2, dtype="uint8")
    for call in (
        {"convention": "opencv"},
        {"convention": "pytorch", "antialias": True},
        {"convention": "pillow", "alpha": True},
    ):
        scaled = resize(image, 20, 30, mode="linear", channel_scale=0.5, dtype="float32", **call)
        assert_close(scaled, resize(image, 20, 30, mode="linear", **call) / 2, 0)
