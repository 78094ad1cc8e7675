"""roi_align and grid_sample, against torchvision and PyTorch."""

import numpy as np
import pytest
import torch
import torchvision
from support import assert_same, channels_last, noise

import respool

ROIS = np.array([[1, 2, 40, 29], [-9, 3.5, 19, 70], [6, 6, 6.5, 7], [30, 20, 10, 5]], np.float32)
IMAGES = np.array([1, 0, 1, 0])

layouts = pytest.mark.parametrize("layout", [np.asarray, channels_last], ids=["first", "last"])
types = pytest.mark.parametrize(("dtype", "error"), [("float32", 2e-5), ("float64", 1e-12)])


def points(*shape):
    return np.random.default_rng(1).uniform(-2.5, 2.5, shape)


@layouts
@types
@pytest.mark.parametrize("aligned", [False, True])
@pytest.mark.parametrize("ratio", [0, 1, 3])
def test_roi_align_is_torchvisions(layout, dtype, error, aligned, ratio):
    x = layout(noise(2, 19, 17, 23).astype(dtype))
    y = respool.roi_align(
        x,
        ROIS,
        IMAGES,
        output_height=3,
        output_width=7,
        sampling_ratio=ratio,
        spatial_scale=0.3,
        coordinate_transformation_mode="half_pixel" if aligned else "output_half_pixel",
    )
    boxes = torch.from_numpy(np.column_stack([IMAGES, ROIS]).astype(dtype))
    expected = torchvision.ops.roi_align(torch.from_numpy(x), boxes, (3, 7), 0.3, ratio, aligned)
    np.testing.assert_allclose(y, expected.numpy(), rtol=0, atol=error, strict=True)
    assert (y.strides[1] == y.itemsize) == (layout is channels_last)


@layouts
@types
@pytest.mark.parametrize("align_corners", [False, True])
@pytest.mark.parametrize("padding_mode", ["zeros", "border", "reflection"])
@pytest.mark.parametrize(
    ("rank", "mode"),
    [(2, "bilinear"), (2, "nearest"), (2, "bicubic"), (3, "bilinear"), (3, "nearest")],
)
def test_grid_sample_is_pytorchs(layout, dtype, error, align_corners, padding_mode, rank, mode):
    x = layout(noise(2, 5, *[9, 3, 11][:rank]).astype(dtype))
    grid = points(2, *[7, 19, 2][:rank], rank).astype(dtype)
    keywords = {"mode": mode, "padding_mode": padding_mode, "align_corners": align_corners}
    expected = torch.nn.functional.grid_sample(
        torch.from_numpy(x), torch.from_numpy(grid), **keywords
    )
    y = respool.grid_sample(x, grid, **keywords)
    np.testing.assert_allclose(y, expected.numpy(), rtol=0, atol=error, strict=True)


def test_plans_take_new_coordinates():
    x, grid = noise(2, 3, 8, 9), points(2, 4, 5, 2)
    assert_same(respool.plan(respool.grid_sample, x, grid)(x, -grid), respool.grid_sample(x, -grid))
    plan = respool.plan(respool.roi_align, x, ROIS, IMAGES, output_width=2)
    expected = respool.roi_align(x=x, rois=ROIS / 2, batch_indices=1 - IMAGES, output_width=2)
    assert_same(plan(x, ROIS / 2, 1 - IMAGES), expected)
    with pytest.raises(ValueError, match="rois is float32 of shape"):
        plan(x, ROIS[:2], IMAGES[:2])
    with pytest.raises(TypeError, match="x, rois and batch_indices"):
        plan(x, ROIS)


def test_output_shapes():
    assert respool.output_shape(respool.roi_align, [2, 3, 8, 9], [5, 4], output_width=7) == (
        5,
        3,
        1,
        7,
    )
    assert respool.output_shape(respool.grid_sample, [2, 3, 8, 9], [2, 4, 5, 2]) == (2, 3, 4, 5)
    with pytest.raises(TypeError, match="that of grid"):
        respool.output_shape(respool.grid_sample, [2, 3, 8, 9])


def test_no_boxes():
    assert respool.roi_align(noise(2, 3, 8, 9), ROIS[:0], IMAGES[:0]).shape == (0, 3, 1, 1)


def test_errors_name_the_cause_and_write_nothing():
    x, out = noise(2, 3, 8, 9), np.full((4, 3, 1, 1), 7, np.float32)
    with pytest.raises(ValueError, match="batch_indices has 2"):
        respool.roi_align(x, ROIS, 2 * IMAGES, out=out)
    assert (out == 7).all()
    with pytest.raises(TypeError, match="x and grid"):
        respool.grid_sample(x)
    with pytest.raises(ValueError, match="padding_mode"):
        respool.grid_sample(x, points(2, 4, 5, 2), padding_mode="wrap")
