"""FFmpeg's swscale, from PyAV's wheel."""

from __future__ import annotations

import ctypes
import weakref
from functools import partial

from race.entrant import Entrant, Entry, Ways
from race.peers import foreign
from race.peers.foreign import bind, check, size
from race.rows import Array, Layer

UTILITIES, LIBRARY = foreign.load("libavutil", "av"), foreign.load("libswscale", "av")

# It takes floats too, but only between 0 and 1.
FORMATS = {
    ("uint8", 1): b"gray",
    ("uint8", 3): b"rgb24",
    ("uint8", 4): b"rgba",
    ("uint16", 1): b"gray16le",
}
FILTERS = {
    "nearest": "neighbor",
    "linear": "bilinear",
    "cubic": "bicubic",
    "lanczos": "lanczos",
    "area": "area",
}
LOG_FATAL_ONLY = 8
AVX512_FLAGS = 0x300000

UTILITIES.av_log_set_level(LOG_FATAL_ONLY)
if foreign.ONLY_AVX2:
    UTILITIES.av_force_cpu_flags(UTILITIES.av_get_cpu_flags() & ~AVX512_FLAGS)


class FrameHead(ctypes.Structure):
    """The first fields of AVFrame."""

    _fields_ = (
        ("data", ctypes.c_void_p * 8),
        ("linesize", ctypes.c_int * 8),
        ("extended_data", ctypes.c_void_p),
        ("size", ctypes.c_int * 2),
        ("nb_samples", ctypes.c_int),
        ("format", ctypes.c_int),
    )


def frame(picture: Array) -> ctypes.c_void_p:
    address = foreign.create(UTILITIES.av_frame_alloc)
    head = ctypes.cast(address, ctypes.POINTER(FrameHead)).contents
    head.data[0], head.linesize[0] = picture.ctypes.data, picture.strides[0]
    head.size[:] = size(picture)
    head.format = UTILITIES.av_get_pix_fmt(FORMATS[picture.dtype.name, picture.shape[2]])
    return address


def entry(layer: Layer, flags: str) -> Entry:
    row, context = layer.row, foreign.create(LIBRARY.sws_alloc_context)
    options = {"sws_flags": f"{flags}+full_chroma_int+full_chroma_inp", "threads": "1"}
    if row.mode == "cubic":
        options["param1"] = str(foreign.cubic_sharpness(row))
    for name, value in options.items():
        check(UTILITIES.av_opt_set, context, name.encode(), value.encode(), 0)
    found = foreign.each_picture(
        layer, lambda x, y: bind(LIBRARY.sws_scale_frame, context, frame(y), frame(x))
    )
    weakref.finalize(found.call, LIBRARY.sws_free_context, ctypes.byref(context))
    return found


def ways(layer: Layer) -> Ways:
    row = layer.row
    pixel = row.dtype, row.shape[1] if row.channels_last else 1
    if not foreign.is_picture_resize(row) or pixel not in FORMATS:
        return {}
    filters = [FILTERS[str(row.mode)]]
    if row.mode == "linear" and not row.antialias:
        filters.append("fast_bilinear")
    # "unstable" allows its newer kernels.
    choices = (name + kernels for name in filters for kernels in ("", "+unstable"))
    return {flags: partial(entry, layer, flags) for flags in choices}


def version() -> str:
    return ".".join(map(str, LIBRARY.swscale_version().to_bytes(3, "big")))


ENTRANT = Entrant("swscale", version(), ways)
