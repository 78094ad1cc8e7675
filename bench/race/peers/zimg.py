"""zimg, which takes only planes and always antialiases. The names and numbers are zimg.h's."""

from __future__ import annotations

import weakref
from functools import partial
from typing import Any

import numpy as np

from race.entrant import Entrant, Entry, Ways
from race.peers import foreign, libyuv
from race.peers.foreign import bind, check, size, strided
from race.rows import CACHE_LINE, Array, Layer, Row, aligned

LIBRARY = foreign.load("libzimg.so.2")

API_VERSION = 0x204
TYPES = {"uint8": 0, "uint16": 1, "float32": 3}
FILTERS = {"nearest": 0, "linear": 1, "cubic": 2, "lanczos": 5}
FULL_RANGE = 1
CPU_UP_TO_AVX2, CPU_UP_TO_AVX512 = 1, 2
WHOLE_PLANE = -1  # The mask of a buffer that is not a ring of rows.


def structure(**fields: tuple[str, int]) -> Array:
    """Room for any of zimg's structures, given the types and offsets of the fields that we set."""
    layout: Any = fields | {"last_byte": ("u1", 127)}
    return np.zeros(1, np.dtype(layout))


def image_format(plane: Array) -> Array:
    found = structure(size=("2u4", 4), pixel_type=("i4", 12), pixel_range=("i4", 44))
    bind(LIBRARY.zimg_image_format_default, found, API_VERSION)()
    found["size"], found["pixel_type"] = size(plane), TYPES[plane.dtype.name]
    found["pixel_range"] = FULL_RANGE
    return found


def parameters(row: Row) -> Array:
    found = structure(filter=("i4", 4), constants=("2f8", 8), cpu=("i4", 52))
    bind(LIBRARY.zimg_graph_builder_params_default, found, API_VERSION)()
    found["filter"] = FILTERS[str(row.mode)]
    found["cpu"] = CPU_UP_TO_AVX2 if foreign.ONLY_AVX2 else CPU_UP_TO_AVX512
    if row.mode == "cubic":
        found["constants"] = 0, foreign.cubic_sharpness(row)
    return found


def buffer(plane: Array) -> Array:
    """The first of four planes."""
    return np.array([API_VERSION, plane.ctypes.data, plane.strides[0], WHOLE_PLANE, *[0] * 9])


def planes_like(tensor: Array) -> Array:
    """zimg's own kind of image, in which every row starts on a cache line."""
    channels, height, width = tensor.shape[1:]
    padded = width + -width % (CACHE_LINE // tensor.itemsize)
    return aligned([channels, height, padded], tensor.dtype)[..., :width]


def entry(layer: Layer) -> Entry:
    xs, ys = planes_like(layer.x), planes_like(layer.y)
    xs[...] = layer.x[0]
    formats = image_format(xs[0]), image_format(ys[0])
    graph = foreign.create(LIBRARY.zimg_filter_graph_build, *formats, parameters(layer.row))
    length = np.zeros(1, np.int64)
    check(LIBRARY.zimg_filter_graph_get_tmp_size, graph, length)
    scratch, no_callbacks = aligned(length.tolist(), np.uint8), [None] * 4
    calls = [
        bind(LIBRARY.zimg_filter_graph_process, graph, buffer(x), buffer(y), scratch, *no_callbacks)
        for x, y in zip(xs, ys, strict=True)
    ]
    # The calls hold only the addresses of the planes, so the finaliser keeps those alive too.
    weakref.finalize(calls[0], lambda *_: LIBRARY.zimg_filter_graph_free(graph), xs, ys)
    if not layer.row.channels_last or len(xs) == 1:
        return Entry(foreign.in_sequence(calls), lambda _: (ys[None], layer.indices))
    x, y = layer.stored(layer.x)[0], layer.stored(layer.y)[0]
    pixel = "RGB" if len(xs) == 3 else "ARGB"
    split = bind(libyuv.LIBRARY[f"Split{pixel}Plane"], *strided(x, *xs), *size(x))
    merge = bind(libyuv.LIBRARY[f"Merge{pixel}Plane"], *strided(*ys, y), *size(y))
    return Entry(foreign.in_sequence([split, *calls, merge]))


def ways(layer: Layer) -> Ways:
    row = layer.row
    if not foreign.is_picture_resize(row) or row.mode not in FILTERS:
        return {}
    if not row.channels_last or row.shape[1] == 1:
        return {"planes": partial(entry, layer)}
    return {"split and merged by libyuv": partial(entry, layer)} if row.dtype == "uint8" else {}


def version() -> str:
    numbers = np.zeros((3, 1), np.uint32)
    bind(LIBRARY.zimg_get_version_info, *numbers)()
    return ".".join(map(str, numbers.flat))


ENTRANT = Entrant("zimg", version(), ways)
