"""The floor and oneDNN, through native.cpp."""

from __future__ import annotations

import ctypes
import math
import sys
import weakref
from collections.abc import Callable, Iterable
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int64, c_size_t, c_void_p
from functools import partial
from pathlib import Path
from typing import Any

from race.frame import Frame
from race.rows import CACHE_LINE, Array, Layer, Window

_candidates = (Path(folder, "librace_native.so") for folder in sys.path)
# PyDLL keeps the interpreter's lock, which makes a call cheaper.
_library = ctypes.PyDLL(next(str(path) for path in _candidates if path.exists()))
_library.race_make_floor.argtypes = [c_void_p, c_size_t] * 3
_library.race_make_onednn.argtypes = [c_char_p, c_char_p, c_void_p, c_void_p, c_void_p, c_bool]
_library.race_make_floor.restype = _library.race_make_onednn.restype = c_void_p
_library.race_onednn_version.restype = POINTER(c_int)


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("rank", c_int64),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
    )


class _Window(ctypes.Structure):
    _fields_ = tuple(
        (name, POINTER(c_int64)) for name in ("kernel", "stride", "pad_begin", "pad_end")
    )


def _integers(values: Iterable[int]) -> Any:
    listed = list(values)
    return (c_int64 * len(listed))(*listed)


def _tensor(array: Array) -> Any:
    strides = _integers(stride // array.itemsize for stride in array.strides)
    return ctypes.byref(_Tensor(array.ctypes.data, array.ndim, _integers(array.shape), strides))


def _window(windows: list[Window]) -> Any:
    fields = (_integers(getattr(w, name) for w in windows) for name, *_ in _Window._fields_)
    return ctypes.byref(_Window(*fields))


def _owned_call(address: int) -> Callable[[], Any]:
    call = partial(_library.race_call, c_void_p(address))
    weakref.finalize(call, _library.race_free, c_void_p(address))
    return call


def needed_input_bytes(layer: Layer) -> int:
    """The rule of needed_input.cpp. Here only a crop, a plain resize or sampling skips inputs."""
    row, x = layer.row, layer.whole_x
    if isinstance(layer, Frame):  # Two rows of each plane for a row of the output.
        return sum(plane[: 2 * row.sizes[2]].nbytes for plane in layer.planes)
    if row.crop:
        return x.nbytes * math.prod(row.output_shape) // math.prod(row.sizes)
    if row.coordinates:  # Roughly: an output reads four inputs or more, but shares some.
        return min(x.nbytes, 2 * layer.y.nbytes)
    if row.mode in (None, "area") or row.antialias:
        return x.nbytes
    taps = {"nearest": 1, "linear": 2, "cubic": 4, "lanczos": 6}[str(row.mode)]
    needed = x.nbytes
    for n, m, stride in zip(row.shape[2:], row.sizes[2:], x.strides[2:], strict=True):
        needed = needed // n * min(n, m * max(taps, CACHE_LINE // stride))
    return needed


def floor(layer: Layer) -> Callable[[], Any]:
    """Read the input that the layer needs and write its output, on one thread."""
    spans = [layer.whole_x.ctypes.data, needed_input_bytes(layer)]
    for result in (layer.y, layer.indices):
        spans += [result.ctypes.data, result.nbytes]
    return _owned_call(_library.race_make_floor(*spans))


def onednn(layer: Layer, algorithm: str, *, through_channels_last: bool) -> Callable[[], Any]:
    row = layer.row
    window = None if row.op == "Resize" else _window(row.covering_windows)
    tensors = _tensor(layer.x), _tensor(layer.y)
    address = _library.race_make_onednn(
        algorithm.encode(), row.dtype.encode(), *tensors, window, through_channels_last
    )
    if address is None:
        raise NotImplementedError("oneDNN has no such primitive on this CPU")
    return _owned_call(address)


def onednn_version() -> str:
    return ".".join(map(str, _library.race_onednn_version()[:3]))
