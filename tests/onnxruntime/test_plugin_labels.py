"""A Resize that ends in an ArgMax or a Greater: when the two are fused, and what they give."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper
from plugin_harness import Watched, floats, ints, make_model, node, noise, run_stock

import respool.onnxruntime

SHAPE = [2, 5, 7, 9]
CONSTANTS = {
    "sizes": ints(2, 5, 30, 41),
    "scales": floats(1, 1, 4, 2.5),
    "roi": floats(0, 0, -0.2, 0, 1, 1, 1.3, 1),
    "half": np.float32(50),
}
RESIZE = node("Resize", "x,,,sizes", "scores", mode="linear")
ARGMAX = node("ArgMax", "scores", axis=1)
GREATER = node("Greater", "scores,half")
readers = pytest.mark.parametrize("reader", [ARGMAX, GREATER], ids=lambda n: n.op_type)


def is_fused(run):
    return any(name.startswith(respool.onnxruntime.PROVIDER) for name in run.by_respool)


def check(model, fused=True, claim="faster", threads=1, **feeds):
    """The seeded scores have no near-ties, so every result is ONNX Runtime's own."""
    with Watched(model, claim, threads) as run:
        outputs = run(**feeds)
    assert is_fused(run) == fused
    assert bool({"ArgMax", "Greater"} & set(run.by_others)) != fused
    for actual, expected in zip(outputs, run_stock(model, **feeds), strict=True):
        tolerance = 1e-3 if expected.dtype == np.float32 else 0
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance, strict=True)


@readers
@pytest.mark.parametrize("claim", ["faster", "all"])
@pytest.mark.parametrize(
    ("resize", "opset"),
    [
        (RESIZE, 19),
        (node("Resize", "x,,scales", "scores"), 13),
        (node("Resize", "x,,scales", "scores", mode="cubic"), 19),
        (node("Resize", "x,roi,scales", "scores", mode="linear"), 11),
        (node("Resize", "x,scales", "scores", mode="linear"), 10),
        (node("Upsample", "x", "scores", mode="linear", scales=[1.0, 1.0, 2.0, 3.0]), 7),
    ],
)
def test_the_pair_is_one_node(reader, claim, resize, opset):
    model = make_model([resize, reader], {"x": SHAPE}, CONSTANTS, opset)
    check(model, claim=claim, x=noise(SHAPE))


@pytest.mark.parametrize("keepdims", [0, 1])
@pytest.mark.parametrize(
    ("axis", "scales"),
    [(1, [1, 1, 3, 2]), (-3, [1, 1, 3, 2]), (-1, [1, 3, 2, 1]), (None, [1, 1, 3, 2])],
)
@pytest.mark.parametrize("declared", [SHAPE, list("nchw"), None])
def test_axes_and_dynamic_shapes(keepdims, axis, scales, declared):
    resize = node("Resize", "x,,scales", "scores", mode="linear")
    argmax = node("ArgMax", "scores", axis=axis, keepdims=keepdims)
    model = make_model([resize, argmax], {"x": declared}, {"scales": floats(*scales)})
    check(model, x=noise(SHAPE))


@pytest.mark.parametrize(("score", "label"), [(np.nan, 2), (np.inf, 2), (-np.inf, 4)])
def test_scores_that_are_not_finite(score, label):
    x = np.zeros(SHAPE, np.float32)
    x[:, 2], x[:, 4] = score, 1
    with Watched(make_model([RESIZE, ARGMAX], {"x": SHAPE}, CONSTANTS), "faster") as run:
        assert (run(x=x)[0] == label).all()
    assert is_fused(run)


def test_a_volume_on_threads():
    shape = [1, 14, 8, 10, 12]
    model = make_model([RESIZE, ARGMAX], {"x": shape}, {"sizes": ints(1, 14, 24, 31, 50)})
    check(model, threads=2, x=noise(shape))


@readers
def test_sizes_that_only_a_run_tells(reader):
    """Among them, no images, one class, and sizes that resize the classes after all."""
    nodes = [node("Resize", "x,,,sizes", "scores"), reader]
    inputs = {"x": list("nchw"), "sizes": (np.int64, [4])}
    model = make_model(nodes, inputs, {"half": CONSTANTS["half"]})
    runs = [
        (SHAPE, [2, 5, 21, 27]),
        ([1, 3, 4, 4], [1, 3, 12, 20]),
        ([0, 5, 7, 9], [0, 5, 21, 27]),
        ([1, 1, 4, 4], [1, 1, 12, 12]),
        (SHAPE, [2, 15, 21, 27]),
    ]
    with Watched(model, "faster") as run:
        for shape, sizes in runs:
            feeds = {"x": noise(shape), "sizes": ints(*sizes)}
            np.testing.assert_array_equal(
                run(**feeds)[0], run_stock(model, **feeds)[0], strict=True
            )
    assert is_fused(run)


@readers
def test_float16(reader):
    """Small whole numbers and weights in quarters leave nothing to round, and many true ties."""
    constants = {"sizes": ints(2, 5, 14, 18), "half": np.float16(50)}
    model = make_model([RESIZE, reader], {"x": (np.float16, SHAPE)}, constants)
    check(model, x=(noise(SHAPE) // 25 * 25).astype(np.float16))


@pytest.mark.parametrize(("shape", "fused"), [([1], True), ([1] * 4, True), ([1] * 5, False)])
def test_a_threshold_may_not_add_axes(shape, fused):
    constants = CONSTANTS | {"half": np.full(shape, 50, np.float32)}
    check(make_model([RESIZE, GREATER], {"x": SHAPE}, constants), fused, x=noise(SHAPE))


CROP = {"coordinate_transformation_mode": "tf_crop_and_resize", "extrapolation_value": 3.0}
APART = {
    "last of equals": [RESIZE, node("ArgMax", "scores", axis=1, select_last_index=1)],
    "resized axis": [RESIZE, node("ArgMax", "scores", axis=3)],
    "crop": [node("Resize", "x,roi,,sizes", "scores", mode="linear", **CROP), ARGMAX],
    "constant first": [RESIZE, node("Greater", "half,scores")],
    "threshold for each class": [RESIZE, node("Greater", "scores,each")],
    "threshold of NaN": [RESIZE, node("Greater", "scores,nan")],
    "computed threshold": [node("ReduceMean", "x", "mean"), RESIZE, node("Greater", "scores,mean")],
}


@pytest.mark.parametrize("name", APART)
def test_pairs_that_stay_apart(name):
    more = {"each": noise([5, 1, 1]), "nan": np.float32("nan")}
    check(make_model(APART[name], {"x": SHAPE}, CONSTANTS | more), False, x=noise(SHAPE))


def test_integer_scores_stay_apart():
    model = make_model(
        [node("Resize", "x,,,sizes", "scores"), ARGMAX], {"x": (np.uint8, SHAPE)}, CONSTANTS
    )
    check(model, False, x=noise(SHAPE, np.uint8))


@readers
@pytest.mark.parametrize("kept", ["scores", "negated"])
def test_scores_that_are_needed_elsewhere_stay(reader, kept):
    others = [node("Neg", "scores", "negated")] if kept == "negated" else []
    model = make_model([RESIZE, *others, reader], {"x": SHAPE}, CONSTANTS)
    model.graph.output.append(helper.make_empty_tensor_value_info(kept))
    check(model, False, x=noise(SHAPE))


@readers
def test_in_a_branch_with_the_outer_graphs_constants(reader):
    branch = helper.make_graph([RESIZE, reader], "", [], [helper.make_empty_tensor_value_info("y")])
    branch.name = "branch"
    choice = node("If", "flag", "z", then_branch=branch, else_branch=branch)
    model = make_model([choice], {"x": SHAPE, "flag": (np.bool_, [])}, CONSTANTS)
    check(model, x=noise(SHAPE), flag=np.array(True))


@readers
def test_saved_and_compiled_models_load_without_respool(reader, tmp_path):
    model, x = make_model([RESIZE, reader], {"x": SHAPE}, CONSTANTS), noise(SHAPE)
    saving, compiling = onnxruntime.SessionOptions(), onnxruntime.SessionOptions()
    saving.optimized_model_filepath = str(tmp_path / "saved.onnx")
    for options in (saving, compiling):
        options.log_severity_level = 4
        respool.onnxruntime.enable(options)
    onnxruntime.InferenceSession(model.SerializeToString(), saving)
    compiled = onnxruntime.ModelCompiler(compiling, model.SerializeToString()).compile_to_bytes()
    for saved in (onnx.load(tmp_path / "saved.onnx"), onnx.load_from_string(compiled)):
        np.testing.assert_array_equal(run_stock(saved, x=x)[0], run_stock(model, x=x)[0])
        check(saved, x=x)
