"""Intel IPP's resizers. The names and numbers are those of ippi_l.h and ipptypes.h."""

from __future__ import annotations

import ctypes
from functools import lru_cache, partial
from importlib.metadata import version

import numpy as np

from race.entrant import Entrant, Ways
from race.peers import foreign
from race.peers.foreign import Call, bind, check, size, strided
from race.rows import Array, Layer, aligned

CORE, SIGNALS, IMAGES, COLOURS = (
    foreign.load(f"libipp{part}.so", "ipp") for part in ("core", "s", "i", "cc")
)

TYPES = {"uint8": (1, "8u"), "uint16": (5, "16u"), "float32": (13, "32f")}
METHODS = {
    "nearest": (1, "Nearest"),
    "linear": (2, "Linear"),
    "cubic": (6, "Cubic"),
    "area": (8, "Super"),
    "lanczos": (16, "Lanczos"),
}
FILTERS = ("linear", "cubic", "lanczos")  # These read past the edges, and may take a hint.
FAST, ACCURATE = 1, 2
REPEAT_THE_EDGE = 1
LANCZOS_LOBES = 3
FEATURES_BEFORE_AVX512 = 0xFFFFF

if foreign.ONLY_AVX2:
    features = np.zeros(1, np.int64)
    check(CORE.ippGetCpuFeatures, features, None)
    bind(CORE.ippSetCpuFeatures, int(features[0]) & FEATURES_BEFORE_AVX512)()


class Size(ctypes.Structure):
    _fields_ = (("width", ctypes.c_int), ("height", ctypes.c_int))


class LongPair(ctypes.Structure):
    _fields_ = (("x", ctypes.c_long), ("y", ctypes.c_long))


def takes_hint(dtype: str, mode: str, antialias: bool) -> bool:
    return dtype == "uint8" and mode in FILTERS and not antialias


@lru_cache(1)
def scratch(length: int) -> Array:
    """The planes of a layer share it, so that it stays in the cache."""
    return aligned([length], np.uint8)


@lru_cache(1)
def specification(
    sizes: tuple[tuple[int, int], ...],
    dtype: str,
    mode: str,
    antialias: bool,
    sharpness: float,
    hint: int,
) -> Array:
    (type_code, _), (method_code, method) = TYPES[dtype], METHODS[mode]
    pairs, lengths = [LongPair(*pair) for pair in sizes], np.zeros((2, 1), np.int64)
    check(IMAGES.ippiResizeGetSize_L, *pairs, type_code, method_code, antialias, *lengths)
    spec, work = (aligned(length, np.uint8) for length in lengths.tolist())
    cubic = [ctypes.c_float(0), ctypes.c_float(sharpness)]
    constants = cubic if mode == "cubic" else [LANCZOS_LOBES] if mode == "lanczos" else []
    if takes_hint(dtype, mode, antialias):
        check(IMAGES[f"ippiResize{method}Init_8u_L"], *pairs, *constants, hint, spec, work)
    else:
        initialise = IMAGES[f"ippiResize{'Antialiasing' * antialias}{method}Init_L"]
        check(initialise, *pairs, type_code, *constants, spec, work)
    return spec


def resize(
    x: Array, y: Array, mode: str, hint: int, antialias: bool = False, sharpness: float = 0
) -> Call:
    dtype, channels, target = x.dtype.name, x.shape[2], LongPair(*size(y))
    spec = specification((size(x), size(y)), dtype, mode, antialias, sharpness, hint)
    length = np.zeros(1, np.int64)
    check(IMAGES.ippiResizeGetBufferSize_L, spec, target, channels, length)
    method = "Antialiasing" if antialias else METHODS[mode][1]
    function = IMAGES[f"ippiResize{method}_{TYPES[dtype][1]}_C{channels}R_L"]
    border = [REPEAT_THE_EDGE, None] if mode in FILTERS else []
    return bind(function, *strided(x, y), LongPair(), target, *border, spec, scratch(length.item()))


def ways(layer: Layer) -> Ways:
    row, mode = layer.row, str(layer.row.mode)
    if not foreign.is_picture_resize(row):
        return {}
    hints = {"accurate": ACCURATE}
    if takes_hint(row.dtype, mode, row.antialias):
        hints["fast"] = FAST
    bound = partial(
        resize, mode=mode, antialias=row.antialias, sharpness=foreign.cubic_sharpness(row)
    )
    return {
        name: partial(foreign.each_picture, layer, partial(bound, hint=hint))
        for name, hint in hints.items()
    }


ENTRANT = Entrant("IPP", version("ipp"), ways)
