"""ONNX Runtime and OpenVINO, with their inputs and outputs bound to the layer's arrays."""

from __future__ import annotations

from functools import partial
from typing import Any

import onnxruntime
import openvino
from onnx import helper

from race.entrant import Entrant, Entry, Ways
from race.peers.onnx_models import models, output_names
from race.rows import Array, Layer

# Optimisation moves some nodes to another layout, which does not always pay.
LEVELS = {
    "all optimisations": onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL,
    "no optimisations": onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL,
}
FATAL_ONLY = 4


def stored_outputs(layer: Layer) -> dict[str, Array]:
    arrays = layer.stored(layer.y), layer.stored(layer.indices)
    return dict(zip(output_names(layer.row), arrays, strict=False))


def onnx_runtime_entry(layer: Layer, model: bytes, level: Any) -> Entry:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = layer.threads
    options.graph_optimization_level = level
    options.log_severity_level = FATAL_ONLY
    session = onnxruntime.InferenceSession(
        model, options, providers=["CPUExecutionProvider"], enable_fallback=False
    )

    def place(array: Array) -> tuple[Any, ...]:
        element = helper.np_dtype_to_tensor_dtype(array.dtype)
        return "cpu", 0, element, array.shape, array.ctypes.data

    binding = session.io_binding()
    binding.bind_input("x", *place(layer.stored(layer.x)))
    for name, array in stored_outputs(layer).items():
        binding.bind_output(name, *place(array))
    return Entry(partial(session.run_with_iobinding, binding))


def onnx_runtime_ways(layer: Layer) -> Ways:
    return {
        f"{graph}, {setting}": partial(onnx_runtime_entry, layer, model, level)
        for graph, model in models(layer).items()
        for setting, level in LEVELS.items()
    }


def openvino_tensor(array: Array) -> Any:
    if array.dtype.name == "bfloat16":
        return openvino.Tensor(array.view("uint16"), array.shape, openvino.Type.bf16)
    return openvino.Tensor(array, shared_memory=True)


def openvino_entry(layer: Layer, model: bytes) -> Entry:
    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "EXECUTION_MODE_HINT": "ACCURACY",
        "INFERENCE_NUM_THREADS": layer.threads,
        "ENABLE_CPU_PINNING": False,
    }
    core = openvino.Core()
    request = core.compile_model(core.read_model(model), "CPU", settings).create_infer_request()
    request.set_input_tensor(openvino_tensor(layer.stored(layer.x)))
    for name, array in stored_outputs(layer).items():
        request.set_tensor(name, openvino_tensor(array))
    # The base class's method skips the Python code that converts inputs.
    return Entry(partial(openvino._pyopenvino.InferRequest.infer, request, {}, True, False))


def openvino_ways(layer: Layer) -> Ways:
    return {graph: partial(openvino_entry, layer, model) for graph, model in models(layer).items()}


ONNX_RUNTIME = Entrant("ONNX Runtime", onnxruntime.__version__, onnx_runtime_ways)
OPENVINO = Entrant("OpenVINO", openvino.__version__.split("-")[0], openvino_ways)
