"""cykooz.resizer, which wraps Rust's fast_image_resize. It always antialiases."""

from __future__ import annotations

from functools import partial
from importlib.metadata import version

import cykooz_resizer as cykooz
import numpy as np

from race.entrant import Entrant, Ways
from race.peers.foreign import is_picture_resize
from race.peers.images import Bound, entry, output_size
from race.rows import Array, Layer

TYPES = {"uint8": "U8", "uint16": "U16", "float32": "F32"}


def bind_cykooz(layer: Layer, picture: Array) -> Bound:
    row = layer.row
    filters = {
        "linear": cykooz.FilterType.bilinear,
        "cubic": cykooz.FilterType.catmull_rom,
        "lanczos": cykooz.FilterType.lanczos3,
        "area": cykooz.FilterType.box,
    }
    options = cykooz.ResizeOptions(
        cykooz.ResizeAlg.convolution(filters[row.mode])
        if row.mode in filters
        else cykooz.ResizeAlg.nearest(),
        use_alpha=False,
        thread_pool=cykooz.ResizerThreadPool(layer.threads) if layer.threads > 1 else None,
    )
    channels = row.shape[1] if row.channels_last else 1
    pixel = cykooz.PixelType[TYPES[row.dtype] + (f"x{channels}" if channels > 1 else "")]
    source = cykooz.ImageData(row.shape[3], row.shape[2], pixel, picture.tobytes())
    result = cykooz.ImageData(*output_size(layer), pixel)
    shape = (*row.sizes[2:], *picture.shape[2:])
    return (
        partial(cykooz.Resizer().resize, source, result, options),
        lambda _: np.frombuffer(result.get_buffer(), picture.dtype).reshape(shape),
    )


def ways(layer: Layer) -> Ways:
    row = layer.row
    if not is_picture_resize(row) or row.crop:
        return {}
    return {"resize": partial(entry, layer, bind_cykooz)}


CYKOOZ = Entrant("cykooz.resizer", version("cykooz.resizer"), ways)
