"""Each version, input form and type of the operators reaches respool with its meaning."""

import numpy as np
import onnx
import pytest
from plugin_harness import (
    Watched,
    declare,
    floats,
    ints,
    make_model,
    node,
    noise,
    run_on_respool,
    run_stock,
)

X = noise([1, 2, 4, 6])
WINDOW = {"kernel_shape": [2, 2], "strides": [2, 2]}
BLOCKS = X.reshape(1, 2, 2, 2, 3, 2).astype(np.float64)
DOUBLED = X.repeat(2, axis=2).repeat(2, axis=3)

POOLS = {
    "MaxPool": (WINDOW, BLOCKS.max(axis=(3, 5))),
    "AveragePool": (WINDOW, BLOCKS.mean(axis=(3, 5))),
    "LpPool": (WINDOW, np.sqrt((BLOCKS**2).sum(axis=(3, 5)))),
    "GlobalMaxPool": ({}, X.max(axis=(2, 3), keepdims=True)),
    "GlobalAveragePool": ({}, X.mean(axis=(2, 3), keepdims=True)),
    "GlobalLpPool": ({}, np.linalg.norm(X, axis=(2, 3), keepdims=True)),
}


def versions(*kinds):
    return sorted(
        (schema.name, schema.since_version)
        for schema in onnx.defs.get_all_schemas_with_history()
        if schema.name in kinds and schema.since_version <= 22
    )


@pytest.mark.parametrize("claim", ["faster", "all"])
def test_ties_round_as_the_model_says(claim):
    resize = node("Resize", "x,,,sizes", nearest_mode="round_prefer_ceil")
    model = make_model([resize], {"x": [1, 1, 1, 20]}, {"sizes": ints(1, 1, 1, 6)})
    (y,) = run_on_respool(model, claim, x=np.arange(20, dtype=np.float32).reshape(1, 1, 1, 20))
    assert y.ravel().tolist() == [1, 5, 8, 11, 15, 18]


@pytest.mark.parametrize(("kind", "opset"), versions(*POOLS))
def test_every_version_of_pooling(kind, opset):
    attributes, expected = POOLS[kind]
    model = make_model([node(kind, "x", **attributes)], {"x": list(X.shape)}, opset=opset)
    np.testing.assert_allclose(run_on_respool(model, x=X)[0], expected, rtol=1e-5)


@pytest.mark.parametrize(("opset", "p"), [(1, 1.5), (2, 3)])
def test_p_was_a_float_and_is_an_integer(opset, p):
    model = make_model([node("GlobalLpPool", "x", p=p)], {"x": list(X.shape)}, opset=opset)
    expected = np.linalg.norm(X.reshape(2, -1), ord=p, axis=1)
    np.testing.assert_allclose(run_on_respool(model, x=X)[0].ravel(), expected, rtol=1e-5)


@pytest.mark.parametrize("opset", [opset for _, opset in versions("MaxUnpool")])
def test_every_version_of_unpooling(opset):
    nodes = [node("MaxPool", "x", "top,at", **WINDOW), node("MaxUnpool", "top,at", **WINDOW)]
    (y,) = run_on_respool(make_model(nodes, {"x": list(X.shape)}, opset=opset), x=X)
    is_top = np.equal(BLOCKS, BLOCKS.max(axis=(3, 5), keepdims=True))
    np.testing.assert_array_equal(y, np.where(is_top.reshape(X.shape), X, 0))


@pytest.mark.parametrize(
    ("opset", "resize"),
    [
        (7, node("Upsample", "x", scales=[1.0, 1.0, 2.0, 2.0])),
        (9, node("Upsample", "x,scales")),
        (10, node("Resize", "x,scales")),
        (11, node("Resize", "x,empty,scales")),
        (11, node("Resize", "x,empty,empty,sizes")),
        (13, node("Resize", "x,,scales")),
        (18, node("Resize", "x,,,planes", axes=[3, -2])),
        (19, node("Resize", "x,,twice", axes=[-1, 2])),
        (19, node("Resize", "x,,,sizes")),
    ],
)
def test_every_version_of_resize(opset, resize):
    constants = {
        "empty": floats(),
        "scales": floats(1, 1, 2, 2),
        "sizes": ints(*DOUBLED.shape),
        "planes": ints(12, 8),
        "twice": floats(2, 2),
    }
    model = make_model([resize], {"x": list(X.shape)}, constants, opset)
    np.testing.assert_array_equal(run_on_respool(model, x=X)[0], DOUBLED)


@pytest.mark.parametrize("mode", ["nearest", "linear"])
@pytest.mark.parametrize("scale", [0.375, 1.75])
def test_resize_10_means_what_it_does_to_onnx_runtime(mode, scale):
    scales = {"scales": floats(1, 1, scale, scale)}
    model = make_model([node("Resize", "x,scales", mode=mode)], {"x": [1, 2, 9, 13]}, scales, 10)
    x = noise([1, 2, 9, 13])
    np.testing.assert_allclose(run_on_respool(model, x=x)[0], run_stock(model, x=x)[0], atol=1e-3)


@pytest.mark.parametrize(
    "dtype", ["f2", "f4", "f8", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "bool"]
)
def test_every_type(dtype):
    scales = {"scales": floats(1, 1, 2, 2)}
    model = make_model([node("Resize", "x,,scales")], {"x": (dtype, X.shape)}, scales)
    (y,) = run_on_respool(model, x=(X // 30).astype(dtype))
    np.testing.assert_array_equal(y, (DOUBLED // 30).astype(dtype), strict=True)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_a_roi_of_each_type_may_change_between_runs(dtype):
    crop = node(
        "Resize", "x,roi,,sizes", mode="linear", coordinate_transformation_mode="tf_crop_and_resize"
    )
    model = make_model([crop], {"x": [5], "roi": (dtype, [2])}, {"sizes": ints(3)})
    x = floats(0, 10, 20, 30, 40)
    with Watched(model) as run:
        assert run(x=x, roi=np.array([0, 0.5], dtype))[0].tolist() == [0, 10, 20]
        assert run(x=x, roi=np.array([1, 0.25], dtype))[0].tolist() == [40, 25, 10]
    assert run.by_respool == ["Resize"] * 2


def test_indices_may_be_omitted_by_an_empty_name():
    model = make_model([node("MaxPool", "x", "y,", **WINDOW)], {"x": list(X.shape)})
    np.testing.assert_array_equal(run_on_respool(model, x=X)[0], POOLS["MaxPool"][1])


@pytest.mark.parametrize("claim", ["faster", "all"])
def test_nodes_in_a_branch_read_the_outer_graph(claim):
    def branch(only):
        return onnx.helper.make_graph([only], "branch", [], [declare(only.output[0], None)])

    choice = node(
        "If",
        "enlarge",
        then_branch=branch(node("Resize", "x,,scales", "large")),
        else_branch=branch(node("MaxPool", "x", "small", **WINDOW)),
    )
    inputs = {"x": list(X.shape), "enlarge": (bool, [])}
    with Watched(make_model([choice], inputs, {"scales": floats(1, 1, 2, 2)}), claim) as run:
        np.testing.assert_array_equal(run(x=X, enlarge=np.array(True))[0], DOUBLED)
        np.testing.assert_array_equal(run(x=X, enlarge=np.array(False))[0], POOLS["MaxPool"][1])
    assert run.by_respool == ["Resize", "MaxPool"]


@pytest.mark.parametrize(("inputs", "extra"), [("t,,,sizes", {}), ("t,,,planes", {"axes": [2, 3]})])
def test_a_resize_between_transposes_survives_the_optimisers(inputs, extra):
    nodes = [
        node("Transpose", "x", "t", perm=[0, 3, 1, 2]),
        node("Resize", inputs, "r", **extra),
        node("Transpose", "r", perm=[0, 2, 3, 1]),
    ]
    constants = {"sizes": ints(1, 6, 4, 12), "planes": ints(4, 12)}
    with Watched(make_model(nodes, {"x": list(X.shape)}, constants)) as run:
        np.testing.assert_array_equal(run(x=X)[0], X.repeat(2, axis=1).repeat(3, axis=2))
    assert run.by_respool == ["Resize"]
