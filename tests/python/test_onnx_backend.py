"""The backend's graphs, and each opset's inputs and defaults."""

import numpy as np
import onnx
import pytest
from support import HALVE, assert_close, assert_same, doubled, noise

from respool import onnx_backend

ROW = np.array([[[0, 10, 20, 30, 40]]], "float32")


def parse(opset, signature, body, initializers=""):
    header = f'<ir_version: 8, opset_import: ["": {opset}, "custom": 1]>'
    return onnx.parser.parse_model(f"{header} graph {signature} {initializers} {{ {body} }}")


def run_row(opset, node, initializers=""):
    model = parse(opset, "(float[1, 1, 5] x) => (float[1, 1, m] y)", f"y = {node}", initializers)
    return onnx_backend.prepare(model).run([ROW]).y[0, 0]


def scales(scale):
    return f"<float[3] s = {{1, 1, {scale}}}, float[0] none = {{}}>"


@pytest.mark.parametrize(
    ("opset", "node", "scale", "expected"),
    [
        (7, "Upsample <scales = [1.0, 1.0, 1.4]> (x)", 1, [0, 0, 10, 20, 20, 30, 40]),
        (9, "Upsample(x, s)", 1.4, [0, 0, 10, 20, 20, 30, 40]),
        (9, 'Upsample <mode = "linear"> (x, s)', 1.25, [0, 8, 16, 24, 32, 40]),
        (10, "Resize(x, s)", 1.4, [0, 0, 10, 20, 20, 30, 40]),
        (10, "Resize(x, s)", 0.8, [0, 20, 30, 40]),
        (10, 'Resize <mode = "linear"> (x, s)', 0.4, [0, 25]),
        (11, "Resize(x, none, s)", 0.8, [0, 10, 30, 40]),
        (12, 'Resize <mode = "linear"> (x, none, s)', 0.4, [7.5, 32.5]),
        *[(opset, 'Resize(x, "", s)', 1.4, [0, 10, 10, 20, 30, 30, 40]) for opset in (13, 18, 19)],
    ],
)
def test_resize_by_scales(opset, node, scale, expected):
    assert_close(run_row(opset, node, scales(scale)), np.array(expected))


@pytest.mark.parametrize(
    ("opset", "inputs"), [(11, "x, none, none, n"), (13, 'x, "", "", n'), (19, 'x, "", none, n')]
)
def test_resize_by_sizes(opset, inputs):
    initializers = "<int64[3] n = {1, 1, 2}, float[0] none = {}>"
    assert run_row(opset, f"Resize({inputs})", initializers).tolist() == [10, 30]


@pytest.mark.parametrize("opset", [1, 2, 7, 8, 10, 11, 12, 18, 19, 22])
@pytest.mark.parametrize(
    ("operator", "expected"),
    [
        ("MaxPool <kernel_shape = [2], strides = [4], pads = [0, 1]>", [10, 40]),
        ("AveragePool <kernel_shape = [2], strides = [4], pads = [0, 1]>", [5, 40]),
        ("LpPool <kernel_shape = [2], strides = [3]>", [10, 50]),
        ("GlobalMaxPool", [40]),
        ("GlobalAveragePool", [20]),
        ("GlobalLpPool", [3000**0.5]),
    ],
)
def test_pooling_defaults(opset, operator, expected):
    assert_close(run_row(opset, f"{operator} (x)"), np.array(expected), 4e-4)


@pytest.mark.parametrize(("opset", "p"), [(1, "1.0"), (2, "1")])
def test_p_is_a_float_and_later_an_integer(opset, p):
    assert run_row(opset, f"GlobalLpPool <p = {p}> (x)").tolist() == [100]


@pytest.mark.parametrize("opset", [9, 11, 22])
def test_a_graph_of_several_nodes(opset):
    window = "<kernel_shape = [2, 2], strides = [2, 2]>"
    model = parse(
        opset,
        "(float[n, c, h, w] x) => (float[n, c, h, w] peaks, float[n, c, a, b] y)",
        f"y, at = MaxPool {window} (x) peaks = MaxUnpool {window} (y, at)",
    )
    prepared = onnx_backend.prepare(model, "CPU", threads=1, target="scalar")
    for x in (noise(1, 2, 4, 6), noise(3, 1, 2, 2)):
        for inputs in (x, [x], {"x": x}):
            outputs = prepared.run(inputs)
            assert_same(outputs[0], np.where(doubled(outputs["y"]) == x, x, 0))
            assert np.count_nonzero(outputs.peaks) == x.size // 4


def test_an_input_overrides_its_initializer():
    signature = "(float[1, 1, 5] x, float[3] s) => (float[1, 1, m] y)"
    model = parse(10, signature, "y = Resize(x, s)", scales(2))
    assert onnx_backend.run_model(model, [ROW]).y.size == 10
    assert onnx_backend.run_model(model, {"x": ROW, "s": np.float32([1, 1, 3])}).y.size == 15


def test_run_node():
    x = noise(1, 1, 2, 2)
    pool = onnx.helper.make_node("MaxPool", ["x"], ["y", ""], **HALVE)
    assert [y.item() for y in onnx_backend.run_node(pool, [x])] == [x.max()]
    upsample = onnx.helper.make_node("Upsample", ["x", "s"], ["y"])
    (y,) = onnx_backend.run_node(upsample, [x, np.float32([1, 1, 2, 2])], opset_version=9)
    assert_same(y, doubled(x))


@pytest.mark.parametrize(
    ("opset", "node", "message"),
    [
        (19, "Relu(x)", "does not implement Relu; it runs only AveragePool"),
        (19, "custom.MaxPool(x)", "does not implement custom.MaxPool"),
        (1, "Upsample <height_scale = 2.0, width_scale = 2.0> (x)", "Upsample from opset 7"),
    ],
)
def test_other_operators_are_refused(opset, node, message):
    model = parse(opset, "(float[n] x) => (float[n] y)", f"y = {node}")
    assert not onnx_backend.is_compatible(model)
    with pytest.raises(NotImplementedError, match=message):
        onnx_backend.prepare(model)


def test_bad_calls():
    model = parse(19, "(float[n, c, w] x) => (float[n, c, 1] y)", "y = GlobalMaxPool(x)")
    assert onnx_backend.is_compatible(model)
    with pytest.raises(NotImplementedError, match="CUDA"):
        onnx_backend.prepare(model, "CUDA")
    with pytest.raises(TypeError, match="conventoin"):
        onnx_backend.prepare(model, conventoin="onnx")
    for inputs in ([], [ROW, ROW], {}, {"x": ROW, "z": ROW}):
        with pytest.raises(ValueError, match=r"the model takes \['x'\]"):
            onnx_backend.prepare(model).run(inputs)
    with pytest.raises(ValueError, match=r"MaxPool node 'y': .*strides"):
        run_row(19, "MaxPool <kernel_shape = [2], strides = [0]> (x)")
