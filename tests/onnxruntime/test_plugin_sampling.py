"""RoiAlign and GridSample, under the default policy."""

import numpy as np
import pytest
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument
from plugin_harness import Watched, ints, make_model, node, noise, run_on_respool, run_stock

X = noise([2, 5, 12, 17])
BOXES = {"x": [2, 5, 12, 17], "rois": ["n", 4], "images": (np.int64, ["m"])}
ROIS = np.array([[1, 2, 20, 19], [-4, 3.5, 9, 40], [6, 6, 6.5, 7]], np.float32)


def roi_align(opset=16, **attributes):
    only = node("RoiAlign", "x,rois,images", output_height=3, output_width=4, **attributes)
    return make_model([only], BOXES, opset=opset)


def assert_as_stock(model, **feeds):
    (y,) = run_on_respool(model, "faster", **feeds)
    np.testing.assert_allclose(y, run_stock(model, **feeds)[0], rtol=0, atol=1e-3, strict=True)


@pytest.mark.parametrize("opset", [10, 16])
@pytest.mark.parametrize("mode", ["avg", "max"])
@pytest.mark.parametrize("ratio", [0, 2])
def test_roi_align(opset, mode, ratio):
    model = roi_align(opset, mode=mode, sampling_ratio=ratio, spatial_scale=0.5)
    assert_as_stock(model, x=X, rois=ROIS, images=ints(1, 0, 1))


def test_the_count_of_boxes_may_change_and_be_zero():
    with Watched(roi_align(), "faster") as run:
        for count in [3, 0, 1]:
            (y,) = run(x=X, rois=ROIS[:count], images=ints(1, 0, 1)[:count])
            assert y.shape == (count, 5, 3, 4)
    assert run.by_others == []


@pytest.mark.parametrize("images", [ints(0, 2, 1), ints(0, -1, 1), ints(0, 1)])
def test_bad_batch_indices_are_errors_after_good_ones(images):
    with Watched(roi_align(), "faster") as run:
        run(x=X, rois=ROIS, images=ints(0, 0, 0))
        with pytest.raises(InvalidArgument, match="respool: batch_indices"):
            run(x=X, rois=ROIS, images=images)


def test_a_ratio_past_the_limit_stays_with_onnx_runtime():
    with Watched(roi_align(sampling_ratio=300), "faster") as run:
        run(x=X, rois=ROIS[:1], images=ints(0))
    assert run.by_others == ["RoiAlign"]


@pytest.mark.parametrize(
    ("opset", "mode"), [(16, "bilinear"), (16, "bicubic"), (20, "linear"), (20, "nearest")]
)
@pytest.mark.parametrize("align_corners", [0, 1])
def test_grid_sample(opset, mode, align_corners):
    grid = noise([2, 6, 7, 2]) / 40 - 1.25
    only = node("GridSample", "x,grid", mode=mode, align_corners=align_corners)
    model = make_model([only], {"x": list(X.shape), "grid": list(grid.shape)}, opset=opset)
    assert_as_stock(model, x=X, grid=grid)


LONG = 2**21 + 1


def along_a_row(kind, opset, length):
    """Return a model whose input has this declared length, and its other feeds."""
    if kind == "GridSample":
        only = node(kind, "x,grid", padding_mode="border", align_corners=1)
        feeds = {"grid": noise([1, 2, 3, 2]) / 40 - 1.25}
    else:
        only = node(kind, "x,rois,images", output_width=4, spatial_scale=0.5, sampling_ratio=2)
        feeds = {"rois": ROIS * np.float32([1, 0, 1, 0]), "images": ints(0, 0, 0)}
    inputs = {name: (feed.dtype, feed.shape) for name, feed in feeds.items()}
    return make_model([only], {"x": [1, 1, 1, length], **inputs}, opset=opset), feeds


samplers = pytest.mark.parametrize(
    ("kind", "opset"), [("GridSample", 16), ("GridSample", 20), ("RoiAlign", 10), ("RoiAlign", 16)]
)


@samplers
@pytest.mark.parametrize("claim", ["faster", "all"])
def test_an_axis_past_the_limit_stays_with_onnx_runtime(kind, opset, claim):
    model, feeds = along_a_row(kind, opset, LONG)
    with Watched(model, claim) as run:
        run(x=noise([1, 1, 1, LONG]), **feeds)
    assert run.by_others == [kind]


@samplers
def test_a_dynamic_axis_may_pass_the_limit(kind, opset):
    model, feeds = along_a_row(kind, opset, "length")
    with Watched(model, "faster") as run:
        for length in [30, LONG, 30, LONG]:
            x = noise([1, 1, 1, length])
            expected = run_stock(model, x=x, **feeds)[0]
            np.testing.assert_allclose(run(x=x, **feeds)[0], expected, atol=1e-3, strict=True)
    assert run.by_others == []
