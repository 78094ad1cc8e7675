"""ONNX Runtime, with its inputs and outputs bound to the layer's arrays."""

from __future__ import annotations

from functools import partial
from typing import Any

import onnxruntime
from onnx import helper

from race.entrant import Entrant, Entry, Ways
from race.peers.onnx_models import models, stored_outputs
from race.rows import Array, Layer

# Optimisation moves some nodes to another layout, which does not always pay.
LEVELS = {
    "all optimisations": onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL,
    "no optimisations": onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL,
}
FATAL_ONLY = 4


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
    for name, array in {"x": layer.stored(layer.x), **layer.operands}.items():
        binding.bind_input(name, *place(array))
    for name, array in stored_outputs(layer).items():
        binding.bind_output(name, *place(array))
    return Entry(partial(session.run_with_iobinding, binding))


def onnx_runtime_ways(layer: Layer) -> Ways:
    return {
        f"{graph}, {setting}": partial(onnx_runtime_entry, layer, model, level)
        for graph, model in models(layer).items()
        for setting, level in LEVELS.items()
    }


ONNX_RUNTIME = Entrant("ONNX Runtime", onnxruntime.__version__, onnx_runtime_ways)
