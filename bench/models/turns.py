"""Two calls take turns, so that a change in the machine's speed meets both."""

import statistics
import time
from collections.abc import Callable

LEAST_ROUNDS = 6


def time_in_turns(stock: Callable[[], object], ours: Callable[[], object], seconds: float) -> str:
    """Return three cells of a table: each median in milliseconds, and the gain."""
    times: list[list[float]] = [[], []]
    turns = list(zip([stock, ours], times, strict=True))
    end = time.perf_counter() + seconds
    while len(times[0]) < LEAST_ROUNDS or time.perf_counter() < end:
        for call, samples in turns:
            start = time.perf_counter()
            call()
            samples.append(time.perf_counter() - start)
        turns.reverse()
    # Neighbours in time share the machine's mood, so each pair gives a ratio of its own.
    gain = statistics.median(a / b for a, b in zip(*times, strict=True))
    return " | ".join([*(f"{statistics.median(t) * 1e3:.1f}" for t in times), f"{gain:.2f}x"])
