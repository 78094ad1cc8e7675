"""Calls that are compared take turns, so that a change in the machine's speed meets them all."""

from __future__ import annotations

import gc
import statistics
import time
from collections.abc import Callable
from typing import Any

ROUNDS = 21
FEWEST_TURNS = 3
TURN_SECONDS = 0.002
# A call this much slower than the fastest of its library cannot win, and stops early.
HOPELESS = 2.0
# Beyond this, a cold cache is lost in the call's own time.
WARM_UP_BELOW_SECONDS = 0.02


def wait_for_idle_workers() -> None:
    """Thread pools spin for a while after a job, and would take cores from the next library."""
    for _ in range(200):
        before = time.process_time()
        time.sleep(0.001)
        if time.process_time() - before < 0.0003:
            return


def take_turn(call: Callable[[], Any], *, warm_up: bool) -> float:
    """Seconds per call."""
    if warm_up:
        call()
    count, elapsed, start = 0, 0.0, time.perf_counter()
    while elapsed < TURN_SECONDS:
        batch = 1 + count // 2
        for _ in range(batch):
            call()
        count += batch
        elapsed = time.perf_counter() - start
    return elapsed / count


def time_in_turns(calls: list[tuple[str, Callable[[], Any]]], threads: int) -> list[float]:
    """Each call's microseconds, as the median of its turns. Each comes with its library's name."""
    turns: list[list[float]] = [[] for _ in calls]
    best: dict[str, float] = {}
    gc.collect()
    gc.disable()
    for round_number in range(ROUNDS):
        for (library, call), times in zip(calls, turns, strict=True):
            fastest = min(times, default=0)
            slow = fastest > WARM_UP_BELOW_SECONDS
            if round_number >= FEWEST_TURNS and (slow or fastest > HOPELESS * best[library]):
                continue
            if threads > 1:
                wait_for_idle_workers()
            times.append(take_turn(call, warm_up=not slow))
            best[library] = min(best.get(library, times[-1]), times[-1])
    gc.enable()
    return [statistics.median(times) * 1e6 for times in turns]
