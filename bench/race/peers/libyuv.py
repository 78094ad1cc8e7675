"""libyuv's scalers."""

from __future__ import annotations

from functools import partial

from race.entrant import Entrant, Ways
from race.peers import foreign
from race.peers.foreign import Call, bind, size
from race.rows import Array, Layer

LIBRARY = foreign.load("libyuv.so.0")

FILTERS = {"nearest": 0, "linear": 2, "area": 3}
SCALERS = {
    ("uint8", 1): "ScalePlane",
    ("uint8", 2): "UVScale",
    ("uint8", 3): "RGBScale",
    ("uint8", 4): "ARGBScale",
    ("uint16", 1): "ScalePlane_16",
}


def resize(x: Array, y: Array, mode: str) -> Call:
    source, target = ([p, p.strides[0] // p.itemsize, *size(p)] for p in (x, y))
    return bind(LIBRARY[SCALERS[x.dtype.name, x.shape[2]]], *source, *target, FILTERS[mode])


def ways(layer: Layer) -> Ways:
    row = layer.row
    pixel = row.dtype, row.shape[1] if row.channels_last else 1
    if not foreign.is_picture_resize(row) or row.antialias:
        return {}
    if pixel not in SCALERS or row.mode not in FILTERS:
        return {}
    return {"scale": partial(foreign.each_picture, layer, partial(resize, mode=row.mode))}


# The library has no call that gives its version.
ENTRANT = Entrant("libyuv", "Debian's", ways)
