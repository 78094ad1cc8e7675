"""Calls that are compared take turns, so that a change in the machine's speed meets them all."""

from __future__ import annotations

import gc
import random
import statistics
import time
from collections.abc import Callable
from typing import Any

ROUNDS = 11
FEWEST_TURNS = 3
TURN_SECONDS = 0.002
# A call this much slower than the fastest of its library cannot win, and stops early.
HOPELESS = 2.0
# After another library's turn, a last-level cache takes a dozen passes or more to settle.
WARM_UP_CALLS = 40
# A call that outlasts this gets no warm-up, since a cold cache is lost in its own time.
WARM_UP_SECONDS = 0.012


def wait_for_idle_workers() -> None:
    """Thread pools spin for a while after a job, and would take cores from the next library."""
    for _ in range(200):
        before = time.process_time()
        time.sleep(0.001)
        if time.process_time() - before < 0.0003:
            return


def warm_up(call: Callable[[], Any]) -> None:
    deadline = time.perf_counter() + WARM_UP_SECONDS
    for _ in range(WARM_UP_CALLS):
        call()
        if time.perf_counter() > deadline:
            return


def take_turn(call: Callable[[], Any]) -> float:
    """Seconds per call."""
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
    order = list(zip(calls, turns, strict=True))
    gc.collect()
    gc.disable()
    for round_number in range(ROUNDS):
        # No call may always inherit the same neighbour's cache.
        random.Random(round_number).shuffle(order)
        for (library, call), times in order:
            fastest = min(times, default=0)
            slow = fastest > WARM_UP_SECONDS
            if round_number >= FEWEST_TURNS and (slow or fastest > HOPELESS * best[library]):
                continue
            if threads > 1:
                wait_for_idle_workers()
            if not slow:
                warm_up(call)
            times.append(take_turn(call))
            best[library] = min(best.get(library, times[-1]), times[-1])
    gc.enable()
    return [statistics.median(times) * 1e6 for times in turns]
