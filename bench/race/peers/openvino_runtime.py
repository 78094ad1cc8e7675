"""OpenVINO, with its inputs and outputs bound to the layer's arrays."""

from __future__ import annotations

from functools import partial
from typing import Any

import openvino

from race.entrant import Entrant, Entry, Ways
from race.peers.onnx_models import models, stored_outputs
from race.rows import Array, Layer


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


OPENVINO = Entrant("OpenVINO", openvino.__version__.split("-")[0], openvino_ways)
