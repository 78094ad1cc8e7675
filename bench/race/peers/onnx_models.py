"""A row as an ONNX model whose input and outputs have their axes in memory order."""

from __future__ import annotations

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from race.rows import Array, Layer, Row

OPSETS = [helper.make_opsetid("", 19)]
OPERANDS = {"RoiAlign": ["rois", "batch_indices"], "GridSample": ["grid"]}


def output_names(row: Row) -> list[str]:
    return ["y", "indices"] if row.indices else ["y"]


def _nodes(row: Row, x: str, outputs: list[str], sizes: list[int]) -> list[NodeProto]:
    if row.op != "Resize":
        return [helper.make_node(row.op, [x, *OPERANDS.get(row.op, [])], outputs, **row.attrs)]
    return [
        helper.make_node("Constant", [], ["sizes"], value=numpy_helper.from_array(np.array(sizes))),
        helper.make_node("Resize", [x, "", "", "sizes"], outputs, **row.attrs),
    ]


def _direct(row: Row) -> list[NodeProto]:
    sizes = [row.output_shape[axis] for axis in row.memory_order]
    return _nodes(row, "x", output_names(row), sizes)


def _between_transposes(row: Row) -> list[NodeProto]:
    names = output_names(row)
    to_logical = np.argsort(row.memory_order).tolist()
    return [
        helper.make_node("Transpose", ["x"], ["logical x"], perm=to_logical),
        *_nodes(row, "logical x", [f"logical {name}" for name in names], row.sizes),
        *(
            helper.make_node("Transpose", [f"logical {n}"], [n], perm=row.memory_order)
            for n in names
        ),
    ]


def _serialise(layer: Layer, nodes: list[NodeProto]) -> bytes:
    element = helper.np_dtype_to_tensor_dtype(layer.x.dtype)
    types = {"y": element, "indices": TensorProto.INT64}
    inputs = [helper.make_tensor_value_info("x", element, layer.stored(layer.x).shape)]
    inputs += [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(a.dtype), a.shape)
        for name, a in layer.operands.items()
    ]
    outputs = [
        helper.make_tensor_value_info(name, types[name], layer.stored(layer.y).shape)
        for name in output_names(layer.row)
    ]
    graph = helper.make_graph(nodes, layer.row.id, inputs, outputs)
    return bytes(helper.make_model(graph, opset_imports=OPSETS, ir_version=9).SerializeToString())


def models(layer: Layer) -> dict[str, bytes]:
    """The graphs that compute a layer. A runtime is free to optimise transposes away."""
    row = layer.row
    graphs = {}
    if row.op == "Resize" or not row.channels_last:
        graphs["direct"] = _direct(row)
    if row.channels_last:
        graphs["between transposes"] = _between_transposes(row)
    return {name: _serialise(layer, nodes) for name, nodes in graphs.items()}


def stored_outputs(layer: Layer) -> dict[str, Array]:
    arrays = layer.stored(layer.y), layer.stored(layer.indices)
    return dict(zip(output_names(layer.row), arrays, strict=False))
