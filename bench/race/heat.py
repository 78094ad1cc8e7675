"""One row of the race: set every entry up, check its output, and time them all in turns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from race import native
from race.entrant import Entrant, Entry
from race.frame import Frame
from race.reference import Accuracy, Judge
from race.results import RESPOOL, RowResult, Time
from race.rows import Array, Layer, Row
from race.timing import time_in_turns


def qualify(
    layer: Layer,
    assess: Callable[[Array, Array], tuple[float, Accuracy]],
    make: Callable[[], Entry],
) -> tuple[Entry, float, Accuracy]:
    entry = make()
    # The entry before this one must not do its work for it.
    for result in (layer.y, layer.indices):
        layer.stored(result).view(np.uint8).fill(0xFF)
    returned = entry.call()
    error, accuracy = assess(*entry.read(returned) if entry.read else (layer.y, layer.indices))
    if accuracy is Accuracy.DIFFERENT:
        raise ValueError(f"it computes something else, with errors up to {error:.3g}")
    return entry, error, accuracy


def run_heat(row: Row, entrants: list[Entrant], threads: int) -> RowResult:
    layer = (Frame if row.op == "ResizeYuv" else Layer)(row, threads)
    peers_layer = Layer(replace(row, view=""), threads) if row.against and row.view else layer
    judge = Judge(layer)
    qualified, left_out = {}, {}
    for entrant in entrants:
        own = entrant.name == RESPOOL
        given, assess = (layer, judge.assess) if own else (peers_layer, judge.assess_peer)
        for way, make in entrant.ways(given).items():
            try:
                qualified[entrant.name, way] = qualify(given, assess, make)
            except Exception as refusal:  # Each library has its own exception types.
                if own:
                    raise SystemExit(f"respool failed on {row.id}: {refusal}") from refusal
                left_out[f"{entrant.name}: {way}"] = " ".join(str(refusal).split())

    # Both of respool's ways are reported, so neither may stop early for losing to the other. On the
    # many lenient rows only the fastest peer matters, so there the peers count as one library.
    calls = [
        (way if name == RESPOOL else "peers" if row.lenient else name, entry.call)
        for (name, way), (entry, _, _) in qualified.items()
    ]
    floor, *microseconds = time_in_turns([("floor", native.floor(layer)), *calls], threads)
    times = [
        Time(name, way, us, error, accuracy)
        for ((name, way), (_, error, accuracy)), us in zip(
            qualified.items(), microseconds, strict=True
        )
    ]
    for time in times:
        if time.library == RESPOOL and time.accuracy is not Accuracy.EQUAL:
            raise SystemExit(
                f"respool breaks its promise on {row.id}: its error is {time.error:.3g}"
            )
    return RowResult(row.id, floor, times, left_out, row.groups)
