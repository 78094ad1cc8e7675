"""ONNX's own node tests, from the installed package, under both conventions."""

import importlib

import numpy as np
import pytest
from onnx.backend.test.case import node as onnx_cases
from support import HALVE, assert_same

import respool

# Importing one of these adds its cases to a list. ONNX's loader would compute every operator's.
POOLS = "averagepool globalaveragepool globallppool globalmaxpool lppool maxpool maxunpool"
for module in [*POOLS.split(), "resize", "upsample", "roialign", "gridsample"]:
    importlib.import_module(f"{onnx_cases.__name__}.{module}")
CASES = list(onnx_cases._NodeTestCases)

# The onnx convention gives these the answers that they had up to onnx 1.23.
DISPUTED = {
    "test_maxunpool_export_with_output_shape",
    "test_resize_downsample_scales_cubic_align_corners",
    "test_resize_downsample_scales_linear_align_corners",
}
# A mistake in ONNX's reference, which counts what ceil_mode hangs over the padding.
OVERHANG = "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"
DIFFERENT = {"onnx": DISPUTED | {OVERHANG}, "frameworks": {OVERHANG}}


def check(case, **options):
    model = respool.onnx_backend.prepare(case.model, **options)
    for inputs, outputs in case.data_sets:
        for actual, expected in zip(model.run(inputs), outputs, strict=True):
            assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
            np.testing.assert_allclose(actual, expected, rtol=case.rtol, atol=case.atol)


def test_all_cases_were_found():
    assert len(CASES) >= 124
    assert {case.name for case in CASES} > DISPUTED


@pytest.mark.parametrize("options", [{"convention": "onnx"}, {}], ids=["onnx", "default"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_node_case(case, options):
    if case.name in DIFFERENT[options.get("convention", "frameworks")]:
        with pytest.raises((AssertionError, ValueError), match=r"Mismatched|each index must be"):
            check(case, **options)
    else:
        check(case, **options)


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("linear", [1, 3.142857]), ("cubic", [1, 2.395192, 3.790383])],
)
def test_the_onnx_convention_aligns_corners_as_onnx_1_23_did(mode, expected):
    (case,) = (c for c in CASES if c.name == f"test_resize_downsample_scales_{mode}_align_corners")
    (y,) = respool.onnx_backend.prepare(case.model, convention="onnx").run(case.data_sets[0][0])
    np.testing.assert_allclose(y[0, 0, 0], expected, rtol=1e-6)


def test_the_onnx_convention_unpools_as_onnx_1_23_did():
    x, at = np.array([[[[5, 6], [7, 8]]]], "float32"), np.array([[[[5, 7], [13, 15]]]])
    y = respool.max_unpool(x, at, **HALVE, output_shape=[1, 1, 5, 5], convention="onnx")
    expected = np.zeros((1, 1, 5, 5), "float32")
    expected[:, :, 1::2, 1::2] = x
    assert_same(y, expected)
