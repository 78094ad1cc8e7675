"""Quantised graphs: what runs in 8 bits, and that no claim adds a node to the model."""

from collections import Counter

import numpy as np
import onnx
import onnxruntime
import pytest
from plugin_harness import Watched, floats, ints, make_model, node, run_stock

import respool.onnxruntime

SHAPE = [1, 16, 9, 11]
WINDOW = {"kernel_shape": [3, 3], "pads": [1, 0, 1, 2], "strides": [1, 2]}
CONTRIB = {"domain": "com.microsoft"}
ALIGNED = {"coordinate_transformation_mode": "align_corners"}
INT8_AS_IT_IS = {"session.qdqisint8allowed": "1"}

# Each reads `a` and writes `b`.
FLOAT_MIDDLES = {
    "average": node("AveragePool", "a", "b", **WINDOW),
    "padded-average": node("AveragePool", "a", "b", count_include_pad=1, **WINDOW),
    "global": node("GlobalAveragePool", "a", "b"),
    "linear": node("Resize", "a,,,sizes", "b", mode="linear", **ALIGNED),
    "scaled": node("Resize", "a,,scales", "b", mode="linear"),
    "nearest": node("Resize", "a,,scales", "b"),
}
OPERANDS = "p,step,zero,finer,other_zero"
QUANTISED_MIDDLES = {
    "average": node("QLinearAveragePool", OPERANDS, "q", **WINDOW, **CONTRIB),
    "resize": node("Resize", "p,,scales", "q", mode="linear"),
}

claims = pytest.mark.parametrize("claim", ["faster", "all"])
types = pytest.mark.parametrize("dtype", [np.uint8, np.int8])


def constants(dtype):
    middle = 128 if dtype is np.uint8 else 0
    return {
        # The convolutions copy their input, so a level of difference stays one.
        "w": np.eye(16, dtype=np.int8)[..., None, None],
        "one": np.float32(1),
        "none": np.int8(0),
        "step": np.float32(0.5),
        "finer": np.float32(0.4),
        "zero": dtype(middle + 3),
        "other_zero": dtype(middle - 9),
        "sizes": ints(1, 16, 33, 20),
        "growth": ints(0, 0, 4, 5),
        "plane": ints(33, 20),
        "scales": floats(1, 1, 2, 3),
        "empty": floats(),
        "pair": floats(2, 3),
        "each": np.full(16, 0.5, np.float32),
    }


def in_qdq(middle, source, target, quantizer="finer,other_zero"):
    """Takes `middle` from the 8-bit `source` to the 8-bit `target`."""
    return [
        node("DequantizeLinear", f"{source},step,zero", "a"),
        middle,
        node("QuantizeLinear", f"b,{quantizer}", target),
    ]


def qdq_convolution(source, target, quantizer):
    return [
        node("DequantizeLinear", f"{source},{quantizer}", f"{target}1"),
        node("DequantizeLinear", "w,one,none", f"{target}2"),
        node("Conv", f"{target}1,{target}2", f"{target}3"),
        node("QuantizeLinear", f"{target}3,{quantizer}", target),
    ]


def between_qdq_convolutions(middle, quantizer="finer,other_zero"):
    return [
        *qdq_convolution("x", "p", "step,zero"),
        *in_qdq(middle, "p", "q", quantizer),
        *qdq_convolution("q", "y", quantizer),
    ]


def between_quantised_convolutions(middle):
    return [
        node("QLinearConv", "x,step,zero,w,one,none,step,zero", "p"),
        middle,
        node("QLinearConv", "q,step,zero,w,one,none,step,zero"),
    ]


def levels(dtype):
    # Half the range: without VNNI, ONNX Runtime's convolutions saturate beyond that.
    return (np.random.default_rng(0).integers(-60, 60, SHAPE) + (dtype is np.uint8) * 64).astype(
        dtype
    )


def compare(nodes, dtype=np.uint8, claim="faster", config=None, shape=SHAPE, opset=19):
    """Return the runs of respool and of ONNX Runtime alone, once they agree to a level."""
    model = make_model(nodes, {"x": (dtype, shape)}, constants(dtype), opset)
    with Watched(model, claim, config=config) as ours, Watched(model, None, config=config) as stock:
        y, expected = ours(x=levels(dtype))[0], stock(x=levels(dtype))[0]
    assert (y.dtype, y.shape) == (expected.dtype, expected.shape)
    assert np.abs(y.astype(float) - expected).max() <= 1
    return ours, stock


def assert_adds_nothing(ours, stock):
    assert not Counter(ours.by_others) - Counter(stock.by_others)


def assert_one_8_bit_node(ours, stock):
    assert len(ours.by_respool) == 1
    assert not {"QuantizeLinear", "DequantizeLinear"} & set(ours.by_others)
    assert_adds_nothing(ours, stock)


@claims
@types
@pytest.mark.parametrize("name", FLOAT_MIDDLES)
def test_qdq_nodes_run_in_8_bits_between_convolutions(name, dtype, claim):
    nodes = between_qdq_convolutions(FLOAT_MIDDLES[name])
    assert_one_8_bit_node(*compare(nodes, dtype, claim, INT8_AS_IT_IS))


@pytest.mark.parametrize("opset", [11, 13, 18, 21, 22])
@pytest.mark.parametrize("name", ["average", "global", "linear"])
def test_every_opset_with_any_batch_and_size(name, opset):
    middle = FLOAT_MIDDLES[name]
    if name == "linear":
        middle = node("Resize", "a,empty,scales", "b", mode="linear")
    nodes = between_qdq_convolutions(middle)
    assert_one_8_bit_node(*compare(nodes, shape=["n", 16, "h", "w"], opset=opset))


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
def test_a_resize_that_keeps_its_quantiser(mode):
    if mode == "cubic" and onnxruntime.__version__.startswith("1.24."):
        pytest.skip("ONNX Runtime 1.24 is off by several levels")
    nodes = between_qdq_convolutions(node("Resize", "a,,scales", "b", mode=mode), "step,zero")
    assert_one_8_bit_node(*compare(nodes))


@pytest.mark.parametrize("name", FLOAT_MIDDLES)
def test_qdq_nodes_run_in_8_bits_away_from_convolutions(name):
    assert_one_8_bit_node(*compare(in_qdq(FLOAT_MIDDLES[name], "x", "y")))


@pytest.mark.parametrize("name", FLOAT_MIDDLES)
def test_the_last_node_of_a_network(name):
    nodes = [*qdq_convolution("x", "p", "step,zero"), *in_qdq(FLOAT_MIDDLES[name], "p", "y")]
    assert_one_8_bit_node(*compare(nodes))


@claims
@types
@pytest.mark.parametrize("name", QUANTISED_MIDDLES)
def test_qoperator_nodes_run_between_convolutions(name, dtype, claim):
    nodes = between_quantised_convolutions(QUANTISED_MIDDLES[name])
    assert_one_8_bit_node(*compare(nodes, dtype, claim))


@pytest.mark.parametrize("channels_last", [0, 1])
@pytest.mark.parametrize("kind", ["QLinearAveragePool", "QLinearGlobalAveragePool"])
def test_qoperator_nodes_by_themselves(kind, channels_last):
    window = WINDOW if kind == "QLinearAveragePool" else {}
    only = node(kind, "x" + OPERANDS[1:], channels_last=channels_last, **window, **CONTRIB)
    assert compare([only])[0].by_respool == [kind]


@pytest.mark.parametrize("name", FLOAT_MIDDLES)
def test_int8_that_onnx_runtime_makes_uint8_keeps_its_quantised_convolutions(name):
    nodes = [
        node("QuantizeLinear", "f,step,zero", "x"),
        *between_qdq_convolutions(FLOAT_MIDDLES[name]),
        node("DequantizeLinear", "y,finer,other_zero", "g"),
    ]
    model = make_model(nodes, {"f": SHAPE}, constants(np.int8))
    config, x = {"session.qdqisint8allowed": "0"}, levels(np.int8) / np.float32(2)
    with (
        Watched(model, "faster", config=config) as ours,
        Watched(model, None, config=config) as stock,
    ):
        np.testing.assert_allclose(ours(f=x)[0], stock(f=x)[0], rtol=0, atol=1)
    assert ours.by_others.count("QLinearConv") == 2
    assert_adds_nothing(ours, stock)


@pytest.mark.parametrize(
    "nodes",
    [
        [
            node("Shape", "x", "extents"),
            node("Add", "extents,growth", "wanted"),
            *between_qdq_convolutions(node("Resize", "a,,,wanted", "b", mode="linear")),
        ],
        between_quantised_convolutions(node("QLinearGlobalAveragePool", OPERANDS, "q", **CONTRIB)),
    ],
    ids=["computed-sizes", "global"],
)
def test_what_cannot_go_channels_last_is_left_between_convolutions(nodes):
    assert compare(nodes, shape=["n", 16, "h", "w"])[0].by_respool == []


@pytest.mark.parametrize(
    "middle",
    [
        node("Resize", "a,,pair", "b", mode="linear", axes=[2, 3]),
        node("Resize", "a,scales,scales", "b", mode="linear"),
    ],
    ids=["axes", "idle-roi"],
)
def test_a_resize_with_short_lists_runs_though_onnx_runtime_would_fail(middle):
    def run(resize, claim):
        inputs = {"x": (np.uint8, SHAPE)}
        model = make_model(between_qdq_convolutions(resize), inputs, constants(np.uint8), 19)
        with Watched(model, claim) as session:
            return session(x=levels(np.uint8))[0].astype(int)

    assert np.abs(run(middle, "faster") - run(FLOAT_MIDDLES["scaled"], None)).max() <= 1


def test_other_claims_keep_their_layout_beside_a_quantised_one():
    nodes = [
        *between_qdq_convolutions(FLOAT_MIDDLES["average"]),
        node("DequantizeLinear", "y,one,zero", "f"),
        node("Resize", "f,,,plane", "g", axes=[2, 3]),
    ]
    ours, _ = compare(nodes, claim="all")
    assert len(ours.by_respool) == 2
    assert "Resize" in ours.by_respool


@pytest.mark.parametrize(
    "nodes",
    [
        [node("DequantizeLinear", "x,each", "a"), *in_qdq(FLOAT_MIDDLES["linear"], "x", "y")[1:]],
        in_qdq(node("Resize", "a,,scales", "b", mode="cubic"), "x", "y"),
        [*in_qdq(FLOAT_MIDDLES["linear"], "x", "q"), node("Max", "b,b")],
    ],
    ids=["per-channel", "overshoot", "second-reader"],
)
def test_what_cannot_be_fused_stays_in_float32(nodes):
    assert compare(nodes)[0].by_respool == ["Resize"]


def test_a_graph_that_is_to_be_saved_is_not_rewritten(tmp_path):
    nodes = between_qdq_convolutions(FLOAT_MIDDLES["average"])
    model = make_model(nodes, {"x": (np.uint8, SHAPE)}, constants(np.uint8))
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.optimized_model_filepath = str(tmp_path / "saved.onnx")
    respool.onnxruntime.enable(options)
    onnxruntime.InferenceSession(model.SerializeToString(), options)
    saved, x = onnx.load(tmp_path / "saved.onnx"), levels(np.uint8)
    np.testing.assert_array_equal(run_stock(saved, x=x)[0], run_stock(model, x=x)[0])


QUANTISED_GRAPHS = {
    "qdq": between_qdq_convolutions(FLOAT_MIDDLES["average"]),
    "alone": in_qdq(FLOAT_MIDDLES["linear"], "x", "y"),
    "qoperator": between_quantised_convolutions(QUANTISED_MIDDLES["average"]),
}


def enabled_options():
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    respool.onnxruntime.enable(options)
    return options


@pytest.mark.parametrize("name", QUANTISED_GRAPHS)
@pytest.mark.parametrize("level", ["ORT_DISABLE_ALL", "ORT_ENABLE_ALL"])
def test_a_compiled_model_loads_with_and_without_respool(name, level):
    model = make_model(QUANTISED_GRAPHS[name], {"x": (np.uint8, SHAPE)}, constants(np.uint8))
    compiler = onnxruntime.ModelCompiler(
        enabled_options(),
        model.SerializeToString(),
        graph_optimization_level=getattr(onnxruntime.GraphOptimizationLevel, level),
    )
    saved, x = onnx.load_from_string(compiler.compile_to_bytes()), levels(np.uint8)
    expected = run_stock(model, x=x)[0]
    np.testing.assert_array_equal(run_stock(saved, x=x)[0], expected)
    with Watched(saved, "faster") as run:
        np.testing.assert_allclose(run(x=x)[0].astype(int), expected, atol=1)
    assert len(run.by_respool) == 1


@pytest.mark.parametrize("name", QUANTISED_GRAPHS)
def test_a_session_that_saves_its_context_runs(name, tmp_path):
    model = make_model(QUANTISED_GRAPHS[name], {"x": (np.uint8, SHAPE)}, constants(np.uint8))
    options = enabled_options()
    options.add_session_config_entry("ep.context_enable", "1")
    options.add_session_config_entry("ep.context_file_path", str(tmp_path / "saved.onnx"))
    session, x = onnxruntime.InferenceSession(model.SerializeToString(), options), levels(np.uint8)
    expected = run_stock(model, x=x)[0]
    assert respool.onnxruntime.PROVIDER in session.get_providers()
    np.testing.assert_allclose(session.run(None, {"x": x})[0].astype(int), expected, atol=1)
    # ONNX Runtime need not save a model in which nothing was compiled.
    for saved in tmp_path.glob("*.onnx"):
        np.testing.assert_array_equal(run_stock(onnx.load(saved), x=x)[0], expected)
