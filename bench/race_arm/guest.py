"""Runs in an Arm Python under qemu. It prints a line of JSON for each call, after counter.cpp's."""

from __future__ import annotations

import ctypes
import json
import math
import re
import sys
import weakref
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from race.entrant import Entrant, Entry, Ways
from race.reference import DIFFERENT_ABOVE
from race.results import RESPOOL
from race.rows import Array, Layer, Row, load_rows, random_rows

from race_arm.calls import Subject

# counter.cpp has these too.
MARK_CALL = 0x7E57
START, STOP, STOP_AND_PRINT = range(3)

ENOUGH_ELEMENTS = 300_000
LIBC = ctypes.CDLL(None)


@cache
def row_plans() -> ctypes.CDLL:
    library = ctypes.CDLL(sys.argv[1])
    library.plan_row.restype = ctypes.c_void_p
    library.describe_plan.restype = ctypes.c_char_p
    library.run_plan.restype = ctypes.c_bool
    return library


def our_ways(layer: Layer) -> Ways:
    library = row_plans()
    plan = ctypes.c_void_p(library.plan_row(json.dumps(asdict(layer.row)).encode()))
    if not plan:
        sys.exit(f"respool refuses {layer.row.id}")
    weakref.finalize(layer, library.free_plan, plan)
    arrays = layer.x, layer.y, layer.indices
    addresses = [ctypes.c_void_p(array.ctypes.data if array.size else None) for array in arrays]

    def call() -> None:
        if not library.run_plan(plan, *addresses):
            sys.exit(f"respool failed on {layer.row.id}")

    return {library.describe_plan(plan).decode(): lambda: Entry(call)}


def peers() -> list[Entrant]:
    from race.peers import images, litert, onnx_runtime, opencv

    return [
        onnx_runtime.ONNX_RUNTIME,
        opencv.OPENCV,
        litert.XNNPACK,
        images.PILLOW,
        images.PIC_SCALE,
    ]


def with_fewer_planes(row: Row) -> Row:
    """Planes are independent, so a few cost as much each as many, and are sooner emulated."""
    elements = max(math.prod(row.shape), math.prod(row.output_shape))
    batch, channels = row.shape[:2]
    if row.channels_last or channels <= 3 or elements < ENOUGH_ELEMENTS:
        return row
    enough = channels * ENOUGH_ELEMENTS // elements // 16 * 16
    kept = [batch, min(channels, max(enough, 32) if channels >= 32 else 16)]
    return replace(row, shape=kept + row.shape[2:], sizes=row.sizes and kept + row.sizes[2:])


def between_marks(call: Callable[[], Any], last: int) -> Any:
    LIBC.syscall(MARK_CALL, START)
    try:
        return call()
    finally:
        LIBC.syscall(MARK_CALL, last)


def sample_of_output(layer: Layer, entry: Entry) -> Array:
    """This first call also warms up the library, and tells the counter how long a call is."""
    layer.stored(layer.y).view(np.uint8).fill(0xFF)
    returned = between_marks(entry.call, STOP)
    y = entry.read(returned)[0] if entry.read else layer.y
    return y.flat[::101].astype(np.float32)


def load_address() -> int:
    maps = Path("/proc/self/maps").read_text().splitlines()
    return int(next(line for line in maps if "librespool.so" in line).partition("-")[0], 16)


def run_row(row: Row, entrants: list[Entrant]) -> None:
    """respool comes first, and a peer counts only if its output is close to that."""
    layer, ours = Layer(row, threads=1), np.empty(0)
    low, high = row.value_range
    for entrant in entrants:
        for way, make in entrant.ways(layer).items():
            if way.endswith("no optimisations"):
                continue
            try:
                entry = make()
                output = sample_of_output(layer, entry)
            except Exception:  # Each library has its own exception types.
                continue
            ours = output if entrant.name == RESPOOL else ours
            if np.abs(output - ours).mean() < DIFFERENT_ABOVE * (high - low):
                between_marks(entry.call, STOP_AND_PRINT)
                subject = Subject(asdict(row), row.output_shape, entrant.name, way, load_address())
                print(json.dumps(asdict(subject)), flush=True)


def main() -> None:
    options = json.loads(sys.argv[2])
    entrants = [Entrant(RESPOOL, "", our_ways), *([] if options["alone"] else peers())]
    count = options["random"]
    for row in random_rows(count, options["seed"]) if count else load_rows("../workloads.json"):
        if re.search(options["filter"], row.id):
            run_row(with_fewer_planes(row), entrants)


if __name__ == "__main__":
    main()
