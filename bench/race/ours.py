"""respool's own entries."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import respool
from race.entrant import Entrant, Entry, Ways
from race.frame import Frame
from race.results import ONE_SHOT, PLANNED, RESPOOL
from race.rows import Array, Layer

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "Resize": respool.resize,
    "MaxPool": respool.max_pool,
    "AveragePool": respool.average_pool,
    "MaxUnpool": respool.max_unpool,
    "GlobalAveragePool": respool.global_average_pool,
    "RoiAlign": respool.roi_align,
    "GridSample": respool.grid_sample,
}


def frame_call(frame: Frame) -> tuple[Callable[..., Any], tuple[Array, ...], dict[str, Any]]:
    row = frame.row
    keywords = row.attrs | {"matrix": "bt601", "range": "limited", "chroma_location": "center"}
    keywords |= {"sizes": row.sizes[2:], "out": frame.y[0]}
    if row.crop:
        down, across = row.crop[2:]
        keywords["crop"] = [down.start, across.start, down.stop, across.stop]
    return respool.resize_yuv, tuple(frame.yuv), keywords


def layer_call(layer: Layer) -> tuple[Callable[..., Any], tuple[Array, ...], dict[str, Any]]:
    row = layer.row
    keywords = row.attrs | {"out": (layer.y, layer.indices) if row.indices else layer.y}
    if row.op == "Resize":
        keywords["sizes"] = row.sizes
    if row.indices:
        keywords["return_indices"] = True
    inputs = (
        (layer.x, layer.places) if row.op == "MaxUnpool" else (layer.x, *layer.operands.values())
    )
    return FUNCTIONS[row.op], inputs, keywords


def ways(layer: Layer, target: str) -> Ways:
    function, inputs, keywords = (
        frame_call(layer) if isinstance(layer, Frame) else layer_call(layer)
    )
    keywords |= {"threads": layer.threads, "target": layer.row.target or target}
    plan = respool.plan(function, *inputs, **keywords)
    return {
        PLANNED: lambda: Entry(partial(plan, *inputs, out=keywords["out"])),
        ONE_SHOT: lambda: Entry(partial(function, *inputs, **keywords)),
    }


def entrant(target: str | None) -> Entrant:
    target = target or respool.targets()[0]
    return Entrant(RESPOOL, f"{respool.__version__} ({target})", partial(ways, target=target))
