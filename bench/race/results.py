"""What a race measured."""

from __future__ import annotations

from dataclasses import dataclass

from race.reference import Accuracy

RESPOOL = "respool"
PLANNED = "planned"
ONE_SHOT = "one-shot"


@dataclass(frozen=True)
class Time:
    library: str
    way: str
    microseconds: float
    error: float
    accuracy: Accuracy


@dataclass(frozen=True)
class RowResult:
    id: str
    floor: float
    times: list[Time]
    # Why each way that is not in `times` was left out.
    left_out: dict[str, str]
    groups: dict[str, str]

    def ours(self, way: str = PLANNED) -> Time:
        return next(t for t in self.times if (t.library, t.way) == (RESPOOL, way))

    def fastest(self, *libraries: str, accuracy: Accuracy | None = None) -> Time | None:
        """The best time of these libraries, or of all peers if none is named."""
        times = [
            t
            for t in self.times
            if (t.library in libraries if libraries else t.library != RESPOOL)
            and accuracy in (None, t.accuracy)
        ]
        return min(times, key=lambda t: t.microseconds, default=None)


@dataclass(frozen=True)
class Results:
    command: str
    hardware: str
    threads: int
    versions: dict[str, str]
    # The names of the frameworks and of the specialists.
    kinds: dict[str, list[str]]
    rows: list[RowResult]

    @property
    def peers(self) -> list[str]:
        """Those that computed at least one row."""
        names = [name for name in self.versions if name != RESPOOL]
        return [name for name in names if any(row.fastest(name) for row in self.rows)]
