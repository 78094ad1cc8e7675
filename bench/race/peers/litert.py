"""XNNPACK, as LiteRT's delegate. It has two-dimensional channels-last operators only."""

from __future__ import annotations

from functools import partial
from importlib.metadata import version
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from race.entrant import Entrant, Entry, Ways
from race.rows import Array, Layer, Row

Operators, Options = schema.BuiltinOperator, schema.BuiltinOptions


def operator(row: Row) -> tuple[int, int, Any, list[int] | None]:
    """The operator's code, the type and value of its options, and its constant input if any."""
    if row.op == "Resize":
        resize = schema.ResizeBilinearOptionsT()
        resize.alignCorners, resize.halfPixelCenters = row.align_corners, not row.align_corners
        return Operators.RESIZE_BILINEAR, Options.ResizeBilinearOptions, resize, row.sizes[2:]
    if row.op == "GlobalAveragePool":
        return Operators.MEAN, Options.ReducerOptions, schema.ReducerOptionsT(keepDims=True), [1, 2]
    pool = schema.Pool2DOptionsT()
    pool.filterHeight, pool.filterWidth = row.attrs["kernel_shape"]
    pool.strideH, pool.strideW = row.attrs["strides"]
    padded = any(w.pad_begin or w.pad_end for w in row.covering_windows)
    pool.padding = schema.Padding.SAME if padded else schema.Padding.VALID
    code = Operators.MAX_POOL_2D if row.op == "MaxPool" else Operators.AVERAGE_POOL_2D
    return code, Options.Pool2DOptions, pool, None


def describe(array: Array, buffer: int = 0) -> Any:
    element = getattr(schema.TensorType, array.dtype.name.upper())
    tensor = schema.TensorT(shape=list(array.shape), type=element, buffer=buffer)
    if array.dtype == np.uint8:
        tensor.quantization = schema.QuantizationParametersT(scale=[1.0], zeroPoint=[0])
    return tensor


def model(layer: Layer) -> bytes:
    code, options_type, options, values = operator(layer.row)
    constant = np.array(values or [0], np.int32)
    node = schema.OperatorT(
        inputs=[0, 2] if values else [0],
        outputs=[1],
        builtinOptionsType=options_type,
        builtinOptions=options,
    )
    tensors = [
        describe(layer.stored(layer.x)),
        describe(layer.stored(layer.y)),
        describe(constant, 1),
    ]
    graph = schema.ModelT(
        version=3,
        operatorCodes=[schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code)],
        subgraphs=[schema.SubGraphT(tensors=tensors, inputs=[0], outputs=[1], operators=[node])],
        buffers=[schema.BufferT(), schema.BufferT(data=constant.view(np.uint8))],
    )
    builder = flatbuffers.Builder()
    builder.Finish(graph.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def entry(layer: Layer) -> Entry:
    interpreter = Interpreter(model_content=model(layer), num_threads=layer.threads)
    interpreter.allocate_tensors()
    if all(node["op_name"] != "DELEGATE" for node in interpreter._get_ops_details()):
        raise NotImplementedError("XNNPACK left the operator to LiteRT")
    # XNNPACK takes any padding, but LiteRT offers only SAME, whose odd unit comes last. A row that
    # needs it first is the same work on a mirror image, made outside the timing.
    mirror = layer.row.op == "MaxPool" and any(w.pad_begin for w in layer.row.windows)
    axes = (1, 2) if mirror else ()
    interpreter.set_tensor(0, np.flip(layer.stored(layer.x), axes).copy())
    return Entry(
        interpreter.invoke,
        lambda _: (layer.logical(np.flip(interpreter.get_tensor(1), axes)), layer.indices),
    )


def ways(layer: Layer) -> Ways:
    row = layer.row
    if not row.channels_last or row.spatial_rank != 2 or row.indices:
        return {}
    if row.mode in ("nearest", "cubic") or row.antialias:
        return {}
    return {"delegate": partial(entry, layer)}


XNNPACK = Entrant("XNNPACK", f"LiteRT {version('ai-edge-litert')}", ways)
