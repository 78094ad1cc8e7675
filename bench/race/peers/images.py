"""The picture resizers: Pillow and pic-scale. They always antialias."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
import pic_scale
from PIL import Image

from race.entrant import Entrant, Entry, Ways
from race.reference import PILLOW_FILTERS
from race.rows import Array, Layer, Row

# A call that resizes one picture, and a function that reads its result.
Bound = tuple[Callable[[], Any], Callable[[Any], Array]]
Binder = Callable[[Layer, Array], Bound]


def supported(row: Row) -> bool:
    if row.op != "Resize" or row.spatial_rank != 2 or row.dtype not in ("uint8", "float32"):
        return False
    if row.align_corners or row.crop or (row.channels_last and row.shape[1] != 3):
        return False
    if row.mode == "cubic" and row.attrs.get("cubic_coeff_a") != -0.5 and not row.convention:
        return False
    return row.antialias or row.sizes[2] >= row.shape[2]


def output_size(layer: Layer) -> tuple[int, int]:
    return layer.row.sizes[3], layer.row.sizes[2]


def entry(layer: Layer, bind: Binder) -> Entry:
    last = layer.row.channels_last
    pictures = layer.stored(layer.x) if last else layer.x[0]
    calls, readers = zip(*(bind(layer, picture) for picture in pictures), strict=True)

    def read(results: Iterable[Any]) -> tuple[Array, Array]:
        y = np.stack([reader(result) for reader, result in zip(readers, results, strict=True)])
        return layer.logical(y) if last else y[None], layer.indices

    return Entry(lambda: [call() for call in calls], read)


def ways(bind: Binder, layer: Layer) -> Ways:
    return {"resize": partial(entry, layer, bind)} if supported(layer.row) else {}


def bind_pillow(layer: Layer, picture: Array) -> Bound:
    name = PILLOW_FILTERS[str(layer.row.mode)]
    image = Image.fromarray(picture)
    return partial(image.resize, output_size(layer), Image.Resampling[name]), np.asarray


def bind_pic_scale(layer: Layer, picture: Array) -> Bound:
    name = (PILLOW_FILTERS | {"cubic": "CATMULL_ROM"})[str(layer.row.mode)]
    image = Image.fromarray(picture)
    resampling = getattr(pic_scale.Resampling, name)
    plan = pic_scale.Plan(
        image.size, output_size(layer), resampling, image.mode, workers=layer.threads
    )
    return partial(plan.resize, image), np.asarray


PILLOW = Entrant("Pillow", version("pillow"), partial(ways, bind_pillow))
PIC_SCALE = Entrant("pic-scale", version("pic-scale"), partial(ways, bind_pic_scale))
