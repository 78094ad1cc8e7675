"""The SciPy, scikit-image and SimpleITK calls of docs/compatibility.md."""

import numpy as np
import pytest
import SimpleITK
from scipy import ndimage
from skimage import transform
from support import assert_close, assert_same, noise

import respool

ALIGNED = {"coordinate_transformation_mode": "align_corners"}
ASYMMETRIC = {"coordinate_transformation_mode": "asymmetric"}
CENTRED = {"nearest_mode": "round_prefer_ceil"}

# Halving puts every nearest position on a tie that floats hold exactly. The others have no ties.
shapes = pytest.mark.parametrize(
    ("shape", "sizes"),
    [((16, 24), (8, 12)), ((17, 23), (31, 11)), ((9, 13, 11), (17, 7, 19))],
    ids=str,
)


def zoom(x, sizes, **keywords):
    return ndimage.zoom(x, np.divide(sizes, x.shape), **keywords)


@shapes
def test_scipy_zoom(shape, sizes):
    x = noise(*shape)
    linear = respool.resize(x, sizes=sizes, mode="linear", **ALIGNED)
    assert_close(linear, zoom(x, sizes, order=1))
    assert_same(respool.resize(x, sizes=sizes, **CENTRED, **ALIGNED), zoom(x, sizes, order=0))


@shapes
def test_scipy_zoom_in_grid_mode(shape, sizes):
    x, grid = noise(*shape), {"grid_mode": True, "mode": "nearest"}
    assert_close(respool.resize(x, sizes=sizes, mode="linear"), zoom(x, sizes, order=1, **grid))
    assert_same(respool.resize(x, sizes=sizes, **CENTRED), zoom(x, sizes, order=0, **grid))


@shapes
def test_scikit_image_resize(shape, sizes):
    x, labels = noise(*shape), noise(*shape, dtype="uint8")
    linear = transform.resize(x, sizes, order=1, mode="edge", anti_aliasing=False)
    assert_close(respool.resize(x, sizes=sizes, mode="linear"), linear)
    nearest = transform.resize(labels, sizes, order=0)
    assert_same(respool.resize(labels, sizes=sizes, **CENTRED), nearest)


def test_halved_labels_need_round_prefer_ceil():
    labels = np.arange(6, dtype="uint8")
    assert transform.resize(labels, [3], order=0).tolist() == [1, 3, 5]
    assert respool.resize(labels, sizes=[3], **CENTRED).tolist() == [1, 3, 5]
    assert respool.resize(labels, sizes=[3]).tolist() == [0, 2, 4]


def resample(x, sizes, interpolator, keeps_origin):
    """SimpleITK lists the axes in the opposite order."""
    spacing = np.divide(x.shape, sizes)[::-1]
    origin = spacing * 0 if keeps_origin else (spacing - 1) / 2
    image = SimpleITK.Resample(
        SimpleITK.GetImageFromArray(x),
        size=sizes[::-1],
        interpolator=interpolator,
        outputOrigin=origin.tolist(),
        outputSpacing=spacing.tolist(),
    )
    return SimpleITK.GetArrayFromImage(image)


@shapes
@pytest.mark.parametrize(("keeps_origin", "coordinates"), [(False, {}), (True, ASYMMETRIC)])
def test_simpleitk_resample(shape, sizes, keeps_origin, coordinates):
    x = noise(*shape)
    linear = resample(x, sizes, SimpleITK.sitkLinear, keeps_origin)
    assert_close(respool.resize(x, sizes=sizes, mode="linear", **coordinates), linear)
    nearest = resample(x, sizes, SimpleITK.sitkNearestNeighbor, keeps_origin)
    assert_same(respool.resize(x, sizes=sizes, **CENTRED, **coordinates), nearest)
