"""The project's corner cases and ONNX's node tests, inside ONNX Runtime."""

import importlib
import json
import math
from pathlib import Path

import numpy as np
import onnx.backend.test.case.node
import pytest
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument, InvalidGraph
from plugin_harness import floats, ints, make_model, node, open_session, run_on_respool, run_stock

CASES = {
    c["id"]: c for c in json.loads((Path(__file__).parents[1] / "data/cases.json").read_text())
}
# ONNX has no adaptive pooling, and no AveragePool of integers.
NOT_ONNX = ["adaptive-max-channels-last", "int8-avgpool-ties"]
# The plugin has the default convention and ONNX Runtime's shapes: see test_plugin_shapes.py.
OTHER_RULES = ["scale-one-third-onnx", "valid-ignores-ceil-mode", "pool-window-larger-than-input"]
RUNNABLE = [name for name in CASES if name not in NOT_ONNX + OTHER_RULES]

# ONNX's reference counts what ceil_mode hangs over the edge, so ONNX Runtime has the last word.
OVERHANG = "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"


def case_model(case):
    """Return the model and its feeds. Its output is declared, as an exporter would."""
    shape, dtype = case["shape"], case["dtype"]
    x = np.arange(math.prod(shape)) if case["x"] == "arange" else np.array(case["x"], np.float64)
    feeds = {"x": x.astype(dtype).reshape(shape)}
    constants = {
        name: convert(*case[name])
        for name, convert in [
            ("roi", floats),
            ("scales", floats),
            ("sizes", ints),
            ("output_shape", ints),
        ]
        if name in case
    }
    if "unpool_indices" in case:
        feeds["unpool_indices"] = ints(*case["unpool_indices"]).reshape(shape)
    order = {"Resize": ["roi", "scales", "sizes"], "MaxUnpool": ["unpool_indices", "output_shape"]}
    names = ["x", *(name if name in case else "" for name in order.get(case["op"], []))]
    outputs = {"y": (dtype, case.get("y_shape"))}
    if "indices" in case:
        outputs["indices"] = (np.int64, case["y_shape"])
    only = node(case["op"], ",".join(names).rstrip(","), ",".join(outputs), **case["attrs"])
    inputs = {name: (value.dtype, shape) for name, value in feeds.items()}
    return make_model([only], inputs, constants, opset=22, outputs=outputs), feeds


def tolerance(case, expected):
    if case["op"] in ("MaxPool", "MaxUnpool") or case["attrs"].get("mode") == "nearest":
        return 0
    if case["dtype"] == "uint8":
        return np.nextafter(0.6, 0)
    return 1e-5 * np.abs(expected[np.isfinite(expected)]).max()


@pytest.mark.parametrize("name", RUNNABLE)
def test_case(name):
    case = CASES[name]
    model, feeds = case_model(case)
    if "error" in case:
        with pytest.raises(InvalidArgument, match="respool: "):
            run_on_respool(model, **feeds)
        return
    y, *indices = run_on_respool(model, **feeds)
    expected = np.array(case["y"], np.float64).reshape(case["y_shape"])
    assert (y.dtype, y.shape) == (case["dtype"], expected.shape)
    np.testing.assert_allclose(y, expected, rtol=0, atol=tolerance(case, expected))
    if "indices" in case:
        assert indices[0].ravel().tolist() == case["indices"]


@pytest.mark.parametrize("name", NOT_ONNX)
def test_onnx_runtime_cannot_load_the_case(name):
    with pytest.raises(InvalidGraph):
        open_session(case_model(CASES[name])[0], claim=None)


def onnx_node_tests():
    """Importing an operator's module generates its tests; importing all of them takes long."""
    pools = "maxpool averagepool lppool globalaveragepool globallppool globalmaxpool maxunpool"
    for module in ["resize", "upsample", "roialign", "gridsample", *pools.split()]:
        importlib.import_module(f"onnx.backend.test.case.node.{module}")
    words = ("resize", "upsample", "pool", "roialign", "gridsample")
    tests = onnx.backend.test.case.node._NodeTestCases
    return {test.name: test for test in tests if any(word in test.name for word in words)}


NODE_TESTS = onnx_node_tests()


@pytest.mark.parametrize("name", NODE_TESTS)
def test_onnx_node_test(name):
    test = NODE_TESTS[name]
    ((inputs, expected),) = test.data_sets
    feeds = {info.name: value for info, value in zip(test.model.graph.input, inputs, strict=True)}
    if name == OVERHANG:
        expected = run_stock(test.model, **feeds)
    for actual, wanted in zip(run_on_respool(test.model, **feeds), expected, strict=True):
        np.testing.assert_allclose(actual, wanted, test.rtol, test.atol, strict=True)


def test_all_node_tests_were_found():
    assert len(NODE_TESTS) >= 103
    assert OVERHANG in NODE_TESTS
