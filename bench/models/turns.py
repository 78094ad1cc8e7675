"""Calls take turns, so that a change in the machine's speed meets them all."""

import statistics
import time
from collections.abc import Callable, Sequence

LEAST_ROUNDS = 6


def sample_in_turns(calls: Sequence[Callable[[], object]], seconds: float) -> list[list[float]]:
    """Return the seconds that each call took in each round."""
    times: list[list[float]] = [[] for _ in calls]
    turns = list(zip(calls, times, strict=True))
    end = time.perf_counter() + seconds
    while len(times[0]) < LEAST_ROUNDS or time.perf_counter() < end:
        for call, samples in turns:
            start = time.perf_counter()
            call()
            samples.append(time.perf_counter() - start)
        turns.reverse()
    return times


def median_gain(theirs: list[float], ours: list[float]) -> float:
    # Neighbours in time share the machine's mood, so each round gives a ratio of its own.
    return statistics.median(a / b for a, b in zip(theirs, ours, strict=True))


def time_in_turns(stock: Callable[[], object], ours: Callable[[], object], seconds: float) -> str:
    """Return three cells of a table: each median in milliseconds, and the gain."""
    times = sample_in_turns([stock, ours], seconds)
    medians = (f"{statistics.median(t) * 1e3:.1f}" for t in times)
    return " | ".join([*medians, f"{median_gain(*times):.2f}x"])
