"""ONNX's own node tests, from the installed package, under both conventions."""

import importlib

import numpy as np
import onnx
import pytest
from onnx.backend.test.case import node as onnx_cases

import respool

# Importing one of these adds its cases to a list. ONNX's loader would compute every operator's.
MODULES = "averagepool globalaveragepool globalmaxpool lppool maxpool maxunpool resize upsample"
for module in MODULES.split():
    importlib.import_module(f"{onnx_cases.__name__}.{module}")
CASES = list(onnx_cases._NodeTestCases)

# Up to onnx 1.23 these need the onnx convention. In 1.24 they changed to the frameworks' answers.
DISPUTED = {
    "test_maxunpool_export_with_output_shape",
    "test_resize_downsample_scales_cubic_align_corners",
    "test_resize_downsample_scales_linear_align_corners",
}
# From 1.24 this one counts what ceil_mode hangs over the padding, unlike ONNX Runtime.
OVERHANG = "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"

if tuple(map(int, onnx.__version__.split(".")[:2])) < (1, 24):
    DIFFERENT = {"onnx": set(), "frameworks": DISPUTED}
else:
    DIFFERENT = {"onnx": DISPUTED | {OVERHANG}, "frameworks": {OVERHANG}}


def check(case, **options):
    model = respool.onnx_backend.prepare(case.model, **options)
    for inputs, outputs in case.data_sets:
        for actual, expected in zip(model.run(inputs), outputs, strict=True):
            assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
            np.testing.assert_allclose(actual, expected, rtol=case.rtol, atol=case.atol)


def test_all_cases_were_found():
    assert len(CASES) >= 93
    assert {case.name for case in CASES} > DISPUTED


@pytest.mark.parametrize("options", [{"convention": "onnx"}, {}], ids=["onnx", "default"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_node_case(case, options):
    if case.name in DIFFERENT[options.get("convention", "frameworks")]:
        with pytest.raises((AssertionError, ValueError), match=r"Mismatched|each index must be"):
            check(case, **options)
    else:
        check(case, **options)
