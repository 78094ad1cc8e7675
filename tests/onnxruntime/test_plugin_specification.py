"""By default, a node outside ONNX's specification does what it does in stock ONNX Runtime."""

import numpy as np
import onnx
import pytest
from plugin_harness import Watched, floats, ints, make_model, node, noise, run_stock

SHAPE = [1, 2, 7, 7]
CONSTANTS = {"scales": floats(1, 1, 0.6, 1.5), "roi": floats(), "pair": ints(4, 9)}
FEEDS = {"x": noise(SHAPE), "later": CONSTANTS["scales"]}


def resize(inputs="x,roi,scales", **attributes):
    return node("Resize", inputs, **attributes)


def pool(kind="MaxPool", outputs="y", **attributes):
    return node(kind, "x", outputs, **{"kernel_shape": [2, 2], "strides": [2, 2], **attributes})


def with_empty_list(only, name):
    only.attribute.append(onnx.AttributeProto(name=name, type=onnx.AttributeProto.INTS))
    return only


def coordinates(mode):
    return resize(mode="linear", coordinate_transformation_mode=mode)


OUTSIDE = {
    "empty-mode": (resize(mode=""), 19),
    "empty-nearest-mode": (resize(nearest_mode=""), 19),
    "empty-coordinates": (coordinates(""), 19),
    "empty-policy": (resize(keep_aspect_ratio_policy=""), 19),
    "empty-auto-pad": (pool(auto_pad=""), 19),
    "simple": (resize(mode="linear", nearest_mode="simple"), 19),
    "legacy": (resize(nearest_mode="legacy"), 19),
    "unknown-mode": (resize(mode="lanczos"), 19),
    "unknown-auto-pad": (pool(auto_pad="SAME"), 19),
    "symmetric-too-early": (coordinates("half_pixel_symmetric"), 18),
    "for-nn-too-late": (coordinates("tf_half_pixel_for_nn"), 13),
    "cubic-too-early": (resize("x,scales", mode="cubic"), 10),
    "upsample-shrinks": (node("Upsample", "x", scales=[1.0, 1.0, 0.5, 0.5]), 7),
    "antialias-2": (resize(mode="linear", antialias=2), 19),
    "exclude-outside-2": (resize(mode="cubic", exclude_outside=2), 19),
    "ceil-mode-2": (pool(ceil_mode=2), 22),
    "ceil-mode-negative": (pool("AveragePool", ceil_mode=-1), 22),
    "count-include-pad-2": (pool("AveragePool", pads=[1] * 4, count_include_pad=2), 19),
    "storage-order-2": (pool(outputs="y,at", storage_order=2), 19),
    "infinite-coefficient": (resize(mode="cubic", cubic_coeff_a=np.inf), 19),
    "p-0": (pool("LpPool", p=0), 19),
    "p-negative": (node("GlobalLpPool", "x", p=-1), 19),
    "negative-pads": (pool(pads=[0, 0, -1, -1]), 19),
    "zero-pads-with-auto-pad": (pool(pads=[0] * 4, auto_pad="SAME_UPPER"), 19),
    "short-dilations": (pool(dilations=[1]), 19),
    "empty-pads": (with_empty_list(pool(), "pads"), 19),
    "empty-axes": (with_empty_list(resize(mode="linear"), "axes"), 19),
    "repeated-axis": (resize("x,,later", mode="linear", axes=[0, 1, 2, -2]), 19),
    "our-own-attribute": (resize(convention="onnx"), 19),
    "attribute-too-early": (resize(mode="linear", antialias=1), 13),
    # ONNX says that these attributes have no effect here. respool would refuse them.
    "antialiased-nearest": (resize("x,,later", antialias=1), 19),
    "policy-with-scales": (resize("x,,later", keep_aspect_ratio_policy="not_larger"), 19),
}

INSIDE = {
    "symmetric": (coordinates("half_pixel_symmetric"), 19),
    "for-nn": (coordinates("tf_half_pixel_for_nn"), 11),
    "resize-10": (resize("x,scales", mode="linear"), 10),
    "upsample": (node("Upsample", "x", mode="linear", scales=[1.0, 1.0, 1.5, 3.0]), 7),
    "flags": (resize(mode="cubic", antialias=1, exclude_outside=1, cubic_coeff_a=-0.5), 19),
    "nan-outside": (resize(mode="linear", extrapolation_value=np.nan), 19),
    "axes": (resize("x,,,pair", axes=[2, 3], keep_aspect_ratio_policy="not_larger"), 19),
    "window": (pool(outputs="y,at", pads=[1, 0, 1, 0], dilations=[1, 2], storage_order=1), 22),
    "auto-pad": (pool("AveragePool", auto_pad="SAME_LOWER"), 19),
    "p": (pool("LpPool", p=3), 19),
}


def model_of(only, opset, shape=SHAPE):
    return make_model([only], {"x": shape, "later": [4]}, CONSTANTS, opset)


def run_by_default(model):
    with Watched(model, "faster") as run:
        outputs = run(**FEEDS)
    return outputs, run.by_respool


@pytest.mark.parametrize("shape", [SHAPE, None], ids=["known", "unknown"])
@pytest.mark.parametrize("name", OUTSIDE)
def test_a_node_outside_the_specification_is_left(name, shape):
    model = model_of(*OUTSIDE[name], shape)
    try:
        expected = run_stock(model, **FEEDS)
    except Exception as refusal:
        with pytest.raises(type(refusal), match=r"(?s)\A(?!.*respool: )"):
            run_by_default(model)
        return
    outputs, claimed = run_by_default(model)
    assert claimed == []
    np.testing.assert_equal(outputs, expected)


@pytest.mark.parametrize("name", INSIDE)
def test_a_node_inside_the_specification_is_claimed(name):
    only, opset = INSIDE[name]
    assert run_by_default(model_of(only, opset))[1] == [only.op_type]
