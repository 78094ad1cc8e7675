"""What the guest and the counter say about one call."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Subject:
    row: dict[str, Any]  # As in workloads.json.
    output_shape: list[int]
    library: str
    way: str
    load_address: int  # Of respool.


@dataclass(frozen=True)
class Block:
    """Instructions that always run together."""

    address: int
    runs: int
    words: list[int]

    @property
    def instructions(self) -> int:
        return self.runs * len(self.words)


@dataclass(frozen=True)
class Call:
    subject: Subject
    blocks: list[Block]
    # Short stretches from all through the call, in order.
    sample: list[int]

    @property
    def instructions(self) -> int:
        return sum(block.instructions for block in self.blocks)


def read_calls(lines: Iterable[str]) -> Iterator[Call]:
    records = map(json.loads, lines)
    for counts, subject in zip(records, records, strict=False):
        blocks = [Block(**fields) for fields in counts["blocks"]]
        words = {block.address: block.words for block in blocks}
        sample = [word for address in counts["sampled"] for word in words[address]]
        yield Call(Subject(**subject), blocks, sample)
