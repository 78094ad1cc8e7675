"""Bad models and bad calls get an error that names the cause."""

import numpy as np
import onnxruntime
import pytest
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument
from plugin_harness import Watched, floats, ints, make_model, node, noise, open_session

import respool.onnxruntime

RESIZE = make_model([node("Resize", "x,,scales")], {"x": [3], "scales": [1]})


@pytest.mark.parametrize(
    ("only", "cause"),
    [
        (node("Resize", "x,,scales", mode="spline"), "mode.*spline.*cubic"),
        (node("Resize", "x,,scales", nearest_mode="up"), "nearest_mode.*up.*floor"),
        (node("Resize", "x,,scales", antialias=1), "antialias"),
        (node("MaxPool", "x", kernel_shape=[2], auto_pad="SAME"), "auto_pad.*SAME_UPPER"),
        (node("MaxPool", "x", "y,at", kernel_shape=[2], storage_order=2), "storage_order"),
        (node("LpPool", "x", kernel_shape=[2], p=0), r"\bp\b"),
    ],
)
def test_a_bad_attribute_has_respools_message_when_all_are_claimed(only, cause):
    model = make_model([only], {"x": [1, 1, "length"]}, {"scales": floats(1, 1, 2)})
    with pytest.raises(Exception, match=f"ONNXRuntimeError.*respool: .*{cause}"):
        open_session(model, "all").run(None, {"x": noise([1, 1, 4])})


@pytest.mark.parametrize("claim", ["faster", "all"])
def test_a_window_larger_than_the_input_has_respools_message(claim):
    model = make_model([node("MaxPool", "x", kernel_shape=[9])], {"x": [1, 1, "length"]})
    with pytest.raises(Exception, match=r"ONNXRuntimeError.*respool: .*kernel_shape"):
        open_session(model, claim).run(None, {"x": noise([1, 1, 4])})


@pytest.mark.parametrize("scale", [0, -1, np.nan, np.inf, 1e30])
def test_a_session_outlives_a_bad_run(scale):
    x = floats(1, 2, 3)
    with Watched(RESIZE) as run:
        with pytest.raises(Exception, match=r"ONNXRuntimeError.*respool: .*scale"):
            run(x=x, scales=floats(scale))
        assert run(x=x, scales=floats(2))[0].tolist() == [1, 1, 2, 2, 3, 3]
    assert run.by_others == []


def test_too_few_unpool_indices_are_refused():
    unpool = node("MaxUnpool", "x,at", kernel_shape=[2], strides=[2])
    session = open_session(make_model([unpool], {"x": [1, 1, 3], "at": (np.int64, [1, 1, "n"])}))
    with pytest.raises(InvalidArgument, match=r"respool: .*indices"):
        session.run(None, {"x": noise([1, 1, 3]), "at": ints(0, 2).reshape(1, 1, 2)})


def test_enable_refuses_an_unknown_claim_and_changes_nothing():
    options = onnxruntime.SessionOptions()
    with pytest.raises(ValueError, match="'most'; expected 'faster' or 'all'"):
        respool.onnxruntime.enable(options, claim="most")
    assert not options.has_providers()


def test_enable_refuses_a_session():
    with pytest.raises(
        TypeError, match=r"InferenceSession; expected an onnxruntime\.SessionOptions"
    ):
        respool.onnxruntime.enable(open_session(RESIZE))


def test_enable_refuses_an_old_onnx_runtime(monkeypatch):
    monkeypatch.setattr(onnxruntime, "__version__", "1.23.2")
    with pytest.raises(RuntimeError, match=r"1\.23\.2; respool needs 1\.24"):
        respool.onnxruntime.enable(onnxruntime.SessionOptions())


def test_the_plugin_itself_refuses_an_unknown_claim():
    """Hosts in other languages pass the option straight to it."""
    respool.onnxruntime.enable(onnxruntime.SessionOptions())
    devices = [d for d in onnxruntime.get_ep_devices() if d.ep_name == respool.onnxruntime.PROVIDER]
    options = onnxruntime.SessionOptions()
    options.add_provider_for_devices(devices, {"claim": "most"})
    with pytest.raises(Exception, match="respool: claim is 'most'"):
        onnxruntime.InferenceSession(RESIZE.SerializeToString(), options, enable_fallback=False)
