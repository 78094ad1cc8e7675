"""respool's own entries."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import respool
from race.entrant import Entrant, Entry, Ways
from race.results import ONE_SHOT, PLANNED, RESPOOL
from race.rows import Layer

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "Resize": respool.resize,
    "MaxPool": respool.max_pool,
    "AveragePool": respool.average_pool,
    "MaxUnpool": respool.max_unpool,
    "GlobalAveragePool": respool.global_average_pool,
    "RoiAlign": respool.roi_align,
    "GridSample": respool.grid_sample,
}


def ways(layer: Layer, target: str) -> Ways:
    row = layer.row
    function = FUNCTIONS[row.op]
    keywords = {**row.attrs, "threads": layer.threads, "target": target}
    if row.op == "Resize":
        keywords["sizes"] = row.sizes
    if row.indices:
        keywords["return_indices"] = True
    keywords["out"] = out = (layer.y, layer.indices) if row.indices else layer.y
    inputs = (
        (layer.x, layer.places) if row.op == "MaxUnpool" else (layer.x, *layer.operands.values())
    )
    plan = respool.plan(function, *inputs, **keywords)
    return {
        PLANNED: lambda: Entry(partial(plan, *inputs, out=out)),
        ONE_SHOT: lambda: Entry(partial(function, *inputs, **keywords)),
    }


def entrant(target: str | None) -> Entrant:
    target = target or respool.targets()[0]
    return Entrant(RESPOOL, f"{respool.__version__} ({target})", partial(ways, target=target))
