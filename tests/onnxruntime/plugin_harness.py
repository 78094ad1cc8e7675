"""Small ONNX models, and sessions that report which of their nodes respool ran."""

import json
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

import respool.onnxruntime


def node(kind, inputs, outputs="y", **attributes):
    """Names are separated by commas; an empty one is an omitted input."""
    return helper.make_node(kind, inputs.split(","), outputs.split(","), **attributes)


def declare(name, spec):
    """``spec`` is a float32 shape, or a dtype and a shape. A shape of None hides the rank."""
    dtype, shape = spec if isinstance(spec, tuple) else (np.float32, spec)
    return helper.make_tensor_value_info(
        name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape
    )


def make_model(nodes, inputs, constants=None, opset=19, outputs=None):
    """Without ``outputs``, those of the last node, with nothing declared about them."""
    results = [helper.make_empty_tensor_value_info(name) for name in nodes[-1].output if name]
    graph = helper.make_graph(
        nodes,
        "test",
        [declare(*item) for item in inputs.items()],
        [declare(*item) for item in outputs.items()] if outputs else results,
        [numpy_helper.from_array(np.asarray(v), k) for k, v in (constants or {}).items()],
    )
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def open_session(model, claim="all", threads=1, profile=None, config=None):
    """With a ``claim`` of None, the session is ONNX Runtime's own."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    for entry in (config or {}).items():
        options.add_session_config_entry(*entry)
    if profile:
        options.enable_profiling = True
        options.profile_file_prefix = str(profile)
    if claim:
        respool.onnxruntime.enable(options, claim=claim)
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


class Watched:
    """A session whose profile, once it is closed, says who ran what."""

    def __init__(self, model, claim="all", threads=1, config=None):
        self._folder = tempfile.TemporaryDirectory()
        self.session = open_session(
            model, claim, threads, Path(self._folder.name) / "profile", config
        )

    def __call__(self, **feeds):
        return self.session.run(None, feeds)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self._folder:
            events = json.loads(Path(self.session.end_profiling()).read_text())
        kernels = [event["args"] for event in events if "provider" in event.get("args", {})]
        ours = respool.onnxruntime.PROVIDER
        self.by_respool = [k["op_name"] for k in kernels if k["provider"] == ours]
        self.by_others = [k["op_name"] for k in kernels if k["provider"] != ours]


def run_on_respool(model, claim="all", **feeds):
    """Run a model, and assert that respool ran all of it."""
    with Watched(model, claim) as run:
        outputs = run(**feeds)
    assert run.by_respool == [n.op_type for n in model.graph.node]
    assert run.by_others == []
    return outputs


def run_stock(model, **feeds):
    return open_session(model, claim=None).run(None, feeds)


def noise(shape, dtype=np.float32):
    return np.random.default_rng(0).uniform(0, 100, shape).astype(dtype)


def floats(*values):
    return np.array(values, np.float32)


def ints(*values):
    return np.array(values, np.int64)
