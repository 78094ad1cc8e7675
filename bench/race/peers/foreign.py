"""Calling the C libraries among the peers. Each of them resizes one picture on one thread."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Callable, Iterable
from functools import partial
from importlib.metadata import files
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from race.entrant import Entry
from race.rows import Array, Layer, Row

Call: TypeAlias = Callable[[], Any]

ONLY_AVX2 = "RACE_ONLY_AVX2" in os.environ


def load(name: str, wheel: str | None = None) -> Any:
    """From a wheel, which may have changed the end of its name, or beside Python, or the system."""
    if wheel:
        name = next(str(f.locate()) for f in files(wheel) or [] if f.name.startswith(name))
    elif (installed := Path(sys.prefix, "lib", name)).exists():
        name = str(installed)
    # PyDLL keeps the interpreter's lock, which makes a call cheaper.
    return ctypes.PyDLL(name)


def bind(function: Any, *arguments: Any) -> Call:
    """A call whose arguments are converted once. Arrays become pointers, and are kept alive."""

    def convert(argument: Any) -> Any:
        if isinstance(argument, np.ndarray):
            return argument.ctypes.data_as(ctypes.c_void_p)
        return ctypes.c_long(argument) if isinstance(argument, int) else argument

    return partial(function, *map(convert, arguments))


def check(function: Any, *arguments: Any) -> None:
    if status := bind(function, *arguments)():
        raise NotImplementedError(f"{function.__name__} returned {status}")


def create(function: Any, *arguments: Any) -> ctypes.c_void_p:
    function.restype = ctypes.c_void_p
    if not (address := bind(function, *arguments)()):
        raise NotImplementedError(f"{function.__name__} refused")
    return ctypes.c_void_p(address)


def in_sequence(calls: list[Call]) -> Call:
    return calls[0] if len(calls) == 1 else lambda: [call() for call in calls]


def strided(*pictures: Array) -> list[Any]:
    """Each picture followed by the bytes between its rows, as most of these libraries take them."""
    return [argument for picture in pictures for argument in (picture, picture.strides[0])]


def size(picture: Array) -> tuple[int, int]:
    return picture.shape[1], picture.shape[0]


def addresses(planes: Iterable[Array]) -> Array:
    return np.array([plane.ctypes.data for plane in planes], np.uintp)


def is_picture_resize(row: Row) -> bool:
    return (
        row.op == "Resize"
        and row.spatial_rank == 2
        and row.dtype in ("uint8", "uint16", "float32")
        and (not row.channels_last or row.shape[1] in (1, 3, 4))
        and not row.align_corners
    )


def cubic_sharpness(row: Row) -> float:
    """C of Mitchell and Netravali's family of cubics, where B is 0."""
    return -float(row.attrs.get("cubic_coeff_a", -0.75))


def each_picture(layer: Layer, resize: Callable[[Array, Array], Call]) -> Entry:
    """`resize` gets each plane, or each interleaved picture, shaped height, width, channels."""
    xs, ys = (
        layer.stored(array) if layer.row.channels_last else array[0, ..., None]
        for array in (layer.x, layer.y)
    )
    return Entry(in_sequence(list(map(resize, xs, ys))))
