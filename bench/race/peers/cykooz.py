"""cykooz.resizer, a picture resizer like those of images.py."""

from __future__ import annotations

from functools import partial
from importlib.metadata import version

import cykooz_resizer as cykooz
import numpy as np

from race.entrant import Entrant
from race.peers.images import Bound, output_size, ways
from race.rows import Array, Layer


def bind_cykooz(layer: Layer, picture: Array) -> Bound:
    row = layer.row
    filters = {
        "linear": cykooz.FilterType.bilinear,
        "cubic": cykooz.FilterType.catmull_rom,
        "lanczos": cykooz.FilterType.lanczos3,
    }
    options = cykooz.ResizeOptions(
        cykooz.ResizeAlg.convolution(filters[row.mode])
        if row.mode in filters
        else cykooz.ResizeAlg.nearest(),
        thread_pool=cykooz.ResizerThreadPool(layer.threads) if layer.threads > 1 else None,
    )
    pixel = cykooz.PixelType[("U8" if row.dtype == "uint8" else "F32") + "x3" * row.channels_last]
    source = cykooz.ImageData(row.shape[3], row.shape[2], pixel, picture.tobytes())
    result = cykooz.ImageData(*output_size(layer), pixel)
    shape = (*row.sizes[2:], *picture.shape[2:])
    return (
        partial(cykooz.Resizer().resize, source, result, options),
        lambda _: np.frombuffer(result.get_buffer(), picture.dtype).reshape(shape),
    )


CYKOOZ = Entrant("cykooz.resizer", version("cykooz.resizer"), partial(ways, bind_cykooz))
