"""What the race needs from a library."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from race.rows import Array, Layer


@dataclass(frozen=True)
class Entry:
    """One way to compute a layer. Only `call` is timed.

    A call that cannot write the layer's `y` and `indices` has a `read`, which turns what the call
    returned into that pair.
    """

    call: Callable[[], Any]
    read: Callable[[Any], tuple[Array, Array]] | None = None


# Named ways to compute a layer. Setting one up, or calling it, raises if the library refuses.
Ways: TypeAlias = dict[str, Callable[[], Entry]]


@dataclass(frozen=True)
class Entrant:
    name: str
    version: str
    ways: Callable[[Layer], Ways]
