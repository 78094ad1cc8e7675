"""ncnn's Pooling and Interp layers, on float32 planes or blocks of channels."""

from __future__ import annotations

from functools import partial
from importlib.metadata import version
from typing import Any

import ncnn
import numpy as np

from race.entrant import Entrant, Entry, Ways
from race.rows import Array, Layer, Row

# It must outlive every tensor.
ALLOCATOR = ncnn.UnlockedPoolAllocator()
# ncnn crashes on blocks that are wider than the CPU's vectors, so wider ones are not tried.
BLOCK = 8 if ncnn.cpu_support_x86_avx2() else 4
RESIZE_TYPES = {"nearest": 1, "linear": 2, "cubic": 3}
VALID_PADDING = 1


def operator(row: Row) -> tuple[str, dict[int, int]]:
    """The layer's name and parameters, which ncnn's operators.md numbers."""
    if row.mode:
        height, width = row.sizes[2:]
        return "Interp", {0: RESIZE_TYPES[row.mode], 3: height, 4: width, 6: row.align_corners}
    down, across = row.covering_windows
    return "Pooling", {
        0: row.op != "MaxPool",
        1: across.kernel,
        11: down.kernel,
        2: across.stride,
        12: down.stride,
        3: across.pad_begin,
        13: down.pad_begin,
        14: across.pad_end,
        15: down.pad_end,
        4: row.op == "GlobalAveragePool",
        5: VALID_PADDING,
        6: row.attrs.get("count_include_pad", 0),
    }


def entry(layer: Layer, *, through_blocks: bool = False) -> Entry:
    options = ncnn.Option()
    options.num_threads = layer.threads
    options.blob_allocator = options.workspace_allocator = ALLOCATOR
    name, values = operator(layer.row)
    node, parameters = ncnn.create_layer(name), ncnn.ParamDict()
    for key, value in values.items():
        parameters.set(key, int(value))
    node.load_param(parameters)
    node.create_pipeline(options)

    def packed(tensor: Any, block: int) -> Any:
        result = ncnn.Mat()
        ncnn.convert_packing(tensor, result, block, options)
        return result

    def forward(tensor: Any) -> Any:
        result = ncnn.Mat()
        node.forward(bottom_blob=tensor, top_blob=result, opt=options)
        return result

    def read(result: Any) -> tuple[Array, Array]:
        return np.array(packed(result, 1)).reshape(layer.y.shape), layer.indices

    planes = np.ascontiguousarray(layer.x).reshape(-1, *layer.x.shape[2:])
    x = packed(ncnn.Mat(planes).clone(), BLOCK if layer.row.channels_last else 1)
    if through_blocks:
        return Entry(lambda: packed(forward(packed(x, BLOCK)), 1), read)
    return Entry(partial(forward, x), read)


def ways(layer: Layer) -> Ways:
    row = layer.row
    if row.dtype != "float32" or row.spatial_rank != 2 or row.indices or row.antialias:
        return {}
    if row.channels_last:  # A batch of such pictures is one tensor in blocks.
        return {"blocks": partial(entry, layer)} if row.shape[1] == BLOCK else {}
    found: Ways = {"planes": partial(entry, layer)}
    if row.shape[1] % BLOCK == 0:
        found["packed into blocks and back"] = partial(entry, layer, through_blocks=True)
    return found


NCNN = Entrant("ncnn", version("ncnn"), ways)
