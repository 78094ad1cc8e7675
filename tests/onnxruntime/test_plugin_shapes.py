"""A claimed node has ONNX Runtime's output shape, for every input shape, from any thread."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from plugin_harness import (
    Watched,
    floats,
    ints,
    make_model,
    node,
    noise,
    open_session,
    run_on_respool,
)

LINE = [1, 2, "length"]
# Operators on a line, at whose shapes frameworks disagree.
AWKWARD = {
    "scale-0.7": (node("Resize", "x,,scales", mode="linear"), {"scales": floats(1, 1, 0.7)}),
    "scale-0.9": (node("Resize", "x,,scales", axes=[2]), {"scales": floats(0.9)}),
    "scale-1/41": (node("Resize", "x,,scales"), {"scales": floats(1, 1, 1 / 41)}),
    "overhanging": (node("MaxPool", "x", kernel_shape=[4], strides=[3]), {}),
    "overhanging-far": (node("AveragePool", "x", kernel_shape=[6], strides=[3]), {}),
    "valid-ceil": (
        node("MaxPool", "x", kernel_shape=[3], strides=[2], auto_pad="VALID", ceil_mode=1),
        {},
    ),
    "ceil-in-padding": (
        node("MaxPool", "x", kernel_shape=[2], strides=[2], pads=[1, 1], ceil_mode=1),
        {},
    ),
    "same": (node("AveragePool", "x", kernel_shape=[4], strides=[3], auto_pad="SAME_LOWER"), {}),
}
LENGTHS = [*range(1, 13), 20, 41, 82]


@pytest.mark.parametrize("name", AWKWARD)
def test_a_dynamic_shape_is_that_of_onnx_runtimes_kernel(name):
    only, constants = AWKWARD[name]
    model = make_model([only], {"x": LINE}, constants)
    stock = open_session(model, claim=None)
    with Watched(model) as run:
        for length in LENGTHS:
            x = noise([1, 2, length])
            (y,), (expected,) = run(x=x), stock.run(None, {"x": x})
            assert y.shape == expected.shape
            if only.op_type != "Resize":
                np.testing.assert_allclose(y, expected, rtol=1e-5)
    assert len(run.by_respool) == len(LENGTHS)


@pytest.mark.parametrize("opset", [19, 22])
@pytest.mark.parametrize("name", AWKWARD)
def test_a_static_shape_is_the_inferred_one(name, opset):
    only, constants = AWKWARD[name]
    for length in [2, 3, 5, 8, 10, 41]:
        model = make_model([only], {"x": [1, 2, length]}, constants, opset)
        inferred = open_session(model, claim=None).get_outputs()[0].shape
        assert list(run_on_respool(model, x=noise([1, 2, length]))[0].shape) == inferred


@pytest.mark.parametrize("scales_vary", [False, True])
def test_a_declared_shape_that_is_out_of_date_is_ignored(scales_vary):
    inputs = {"x": [4], "scales": [1]} if scales_vary else {"x": ["length"]}
    constants = {} if scales_vary else {"scales": floats(1.25)}
    model = make_model([node("Resize", "x,,scales")], inputs, constants, outputs={"y": [4]})
    feeds = {"scales": floats(1.25)} if scales_vary else {}
    assert run_on_respool(model, x=noise([4]), **feeds)[0].shape == (5,)


@pytest.mark.parametrize(
    ("only", "shape"),
    [
        (node("MaxPool", "x", kernel_shape=[2, 2]), (1, 2, 3, 3)),
        (node("GlobalMaxPool", "x"), (1, 2, 1, 1)),
        (node("Resize", "x,,,sizes"), (1, 2, 7, 7)),
    ],
)
def test_an_unknown_rank_is_no_obstacle_where_it_cannot_be_too_high(only, shape):
    model = make_model([only], {"x": None}, {"sizes": ints(1, 2, 7, 7)})
    assert run_on_respool(model, x=noise([1, 2, 4, 4]))[0].shape == shape


@pytest.mark.parametrize(
    ("only", "declared"),
    [
        (node("Resize", "x,,scales"), [1] * 8 + [2]),
        (node("Resize", "x,,scales", axes=range(9)), None),
    ],
)
def test_a_rank_that_is_or_may_be_too_high_stays_with_onnx_runtime(only, declared):
    model = make_model([only], {"x": declared}, {"scales": floats(*[1] * 8, 2)})
    with Watched(model) as run:
        assert run(x=floats(3, 5).reshape([1] * 8 + [2]))[0].mean() == 4
    assert run.by_respool == []


def test_an_empty_batch_passes_through():
    model = make_model([node("Resize", "x,,s")], {"x": ["n", 2, 3]}, {"s": floats(1, 1, 2)})
    assert run_on_respool(model, x=noise([0, 2, 3]))[0].shape == (0, 2, 6)


@pytest.mark.parametrize("threads", [1, 3])
def test_concurrent_runs_with_more_shapes_than_a_node_remembers(threads):
    window = {"kernel_shape": [2, 2], "strides": [2, 2]}
    nodes = [node("MaxPool", "x", "top,at", **window), node("Resize", "top,,scales")]
    inputs = {"x": ["n", 8, "h", "w"], "scales": [4]}
    outputs = {"y": None, "at": (np.int64, None)}

    def check(seed):
        random = np.random.default_rng(seed)
        n, half, factor = (int(v) for v in random.integers([1, 60, 1], [3, 66, 4]))
        x = random.random((n, 8, 2 * half, 128), np.float32)
        y, at = run(x=x, scales=floats(1, 1, factor, 1))
        top = x.reshape(n, 8, half, 2, 64, 2).max(axis=(3, 5))
        return np.array_equal(y, top.repeat(factor, axis=2)) and np.array_equal(x.ravel()[at], top)

    model = make_model(nodes, inputs, outputs=outputs)
    with Watched(model, threads=threads) as run, ThreadPoolExecutor(6) as pool:
        assert all(pool.map(check, range(120)))
    assert len(run.by_respool) == 240
