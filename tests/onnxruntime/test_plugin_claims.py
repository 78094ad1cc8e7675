"""What the default policy takes and leaves, and that a model's results survive either."""

import numpy as np
import pytest
from plugin_harness import Watched, floats, ints, make_model, node, noise, run_stock

WINDOW = {"kernel_shape": [2, 2], "strides": [2, 2]}
FLOOR = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
SHAPE = [1, 16, 8, 8]
CONSTANTS = {
    "w": noise([16, 16, 1, 1]) / 1600,
    "w8": noise([16, 16, 1, 1], np.uint8) // 20,
    "double": floats(1, 1, 2, 2),
    "half": floats(1, 1, 0.5, 0.5),
    "fraction": floats(1, 1, 1.5, 1.5),
    "triple": ints(1, 16, 24, 24),
    "step": np.float32(1),
    "small": np.float32(0.02),
    "zero": np.uint8(0),
}

QUANTISED_CONVOLUTION = node("QLinearConv", "x,step,zero,w8,small,zero,step,zero", "a")

# Each reads `a` and writes `b`.
BLOCKED = {
    "max": node("MaxPool", "a", "b", **WINDOW),
    "average": node("AveragePool", "a", "b", **WINDOW),
    "global": node("GlobalAveragePool", "a", "b"),
    "nearest-doubling": node("Resize", "a,,double", "b", **FLOOR),
    "linear-tripling": node("Resize", "a,,,triple", "b", mode="linear"),
}
UNBLOCKED = {
    "cubic": node("Resize", "a,,double", "b", mode="cubic"),
    "antialiased": node("Resize", "a,,half", "b", mode="linear", antialias=1),
    "fractional": node("Resize", "a,,fraction", "b", mode="linear"),
    "shrinking": node("Resize", "a,,half", "b", **FLOOR),
    "half-pixel-nearest": node("Resize", "a,,double", "b"),
    "indices": node("MaxPool", "a", "b,at", **WINDOW),
    "lp": node("LpPool", "a", "b", **WINDOW),
}


def claimed(nodes, claim="faster", shape=SHAPE, dtype=np.float32, opset=19):
    """Return the operators that respool ran, once the output has proved to be ONNX Runtime's."""
    model = make_model(nodes, {"x": (dtype, shape)}, CONSTANTS, opset)
    x = noise(shape, dtype)
    with Watched(model, claim) as run:
        y = run(x=x)[0]
    np.testing.assert_allclose(y, run_stock(model, x=x)[0], rtol=0, atol=1e-3, strict=True)
    return run.by_respool


def between_convolutions(middle):
    return [node("Conv", "x,w", "c"), node("Relu", "c", "a"), middle, node("Conv", "b,w")]


@pytest.mark.parametrize("name", BLOCKED)
def test_blocked_nodes_between_convolutions_are_left_unless_all_are_claimed(name):
    nodes = between_convolutions(BLOCKED[name])
    assert claimed(nodes) == []
    assert claimed(nodes, "all") == [BLOCKED[name].op_type]


@pytest.mark.parametrize("name", UNBLOCKED)
def test_other_nodes_between_convolutions_are_claimed(name):
    assert claimed(between_convolutions(UNBLOCKED[name])) == [UNBLOCKED[name].op_type]


@pytest.mark.parametrize("name", ["max", "average", "global", "linear-tripling"])
def test_away_from_convolutions_nothing_is_blocked(name):
    assert claimed([node("Relu", "x", "a"), BLOCKED[name]]) == [BLOCKED[name].op_type]


def test_the_last_enlargement_of_a_network_is_claimed():
    assert claimed([node("Conv", "x,w", "a"), BLOCKED["linear-tripling"]]) == ["Resize"]


@pytest.mark.parametrize("extents", [[12], [4, 6, 8]])
def test_lines_and_volumes_are_claimed(extents):
    window = {"kernel_shape": [2] * len(extents)}
    nodes = [node("MaxPool", "x", "a", **window), node("AveragePool", "a", **window)]
    assert claimed(nodes, shape=[1, 16, *extents]) == ["MaxPool", "AveragePool"]


def test_a_maximum_between_quantizers_is_left_to_be_fused():
    nodes = [
        node("DequantizeLinear", "x,step,zero", "a"),
        BLOCKED["max"],
        node("QuantizeLinear", "b,step,zero"),
    ]
    assert claimed(nodes, dtype=np.uint8) == []


def test_8_bit_pooling_is_claimed_unless_it_follows_a_quantised_convolution():
    assert claimed([QUANTISED_CONVOLUTION, BLOCKED["max"]], dtype=np.uint8) == []
    assert claimed([node("MaxPool", "x", **WINDOW)], dtype=np.uint8) == ["MaxPool"]


def test_8_bit_resize_is_claimed_after_a_quantised_convolution():
    assert claimed([QUANTISED_CONVOLUTION, BLOCKED["nearest-doubling"]], dtype=np.uint8) == [
        "Resize"
    ]


@pytest.mark.parametrize(
    ("only", "dtype"),
    [
        (node("Resize", "x,,double", **FLOOR), np.float32),
        (node("Resize", "x,,double", mode="linear"), np.int32),
        (node("MaxPool", "x", **WINDOW), np.float64),
    ],
)
def test_what_onnx_runtime_does_as_fast_is_left(only, dtype):
    assert claimed([only], dtype=dtype) == []


def test_a_node_with_both_kinds_of_padding_keeps_working():
    assert claimed([node("MaxPool", "x", auto_pad="SAME_UPPER", pads=[1] * 4, **WINDOW)]) == []


def test_a_node_whose_inferred_shape_is_not_its_real_one_keeps_the_real_one():
    """Before opset 22, inference counts a last window that starts in the padding."""
    nodes = [node("MaxPool", "x", pads=[1] * 4, ceil_mode=1, **WINDOW)]
    assert claimed(nodes, shape=[1, 1, 5, 5], opset=12) == []
    assert claimed(nodes, shape=[1, 1, 5, 5], opset=22) == ["MaxPool"]


def test_other_operators_are_left_alone():
    assert claimed([node("Conv", "x,w", "a"), node("Relu", "a")], "all") == []
