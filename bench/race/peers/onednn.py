"""oneDNN's resampling and pooling primitives."""

from __future__ import annotations

from functools import partial

from race import native
from race.entrant import Entrant, Entry, Ways
from race.rows import Layer, Row


def algorithm(row: Row) -> str:
    if row.mode:
        return row.mode
    if row.op == "MaxPool":
        return "max"
    return "padded average" if row.attrs.get("count_include_pad") else "average"


def entry(layer: Layer, *, reorder: bool) -> Entry:
    return Entry(native.onednn(layer, algorithm(layer.row), through_channels_last=reorder))


def ways(layer: Layer) -> Ways:
    row = layer.row
    if row.mode == "cubic" or row.antialias or row.align_corners or row.indices:
        return {}
    found: Ways = {"direct": partial(entry, layer, reorder=False)}
    if not row.channels_last:
        found["reordered to channels-last and back"] = partial(entry, layer, reorder=True)
    return found


ONEDNN = Entrant("oneDNN", native.onednn_version(), ways)
