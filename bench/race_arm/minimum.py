"""The fewest NEON instructions that a row could take.

That is one load for each vector of input, one store for each vector of output, and one operation
for each vector of taps, with the axes in their best order.
"""

from __future__ import annotations

import math
from typing import Any

VECTOR_BYTES = 16
ELEMENT_BYTES = {"uint8": 1, "float16": 2, "bfloat16": 2, "float32": 4}
FILTER_TAPS = {"nearest": 0, "linear": 2, "cubic": 4}
# Prefixes and suffixes give a maximum of any length in three steps.
MOST_COMPARISONS = 3


def operations_per_output(row: dict[str, Any], axis: int, ratio: float) -> float:
    attrs = row["attrs"]
    if row["op"] == "Resize":
        return FILTER_TAPS[attrs["mode"]] * (max(1, 1 / ratio) if attrs.get("antialias") else 1)
    steps: int = attrs.get("kernel_shape", row["shape"][2:])[axis] - 1
    return min(steps, MOST_COMPARISONS) if row["op"] == "MaxPool" else steps


def fewest_instructions(row: dict[str, Any], output_shape: list[int]) -> float:
    size = ELEMENT_BYTES[row["dtype"]]
    elements: float = math.prod(row["shape"])
    moved = elements * size + math.prod(output_shape) * (size + 8 * row["indices"])
    ratios = [m / n for n, m in zip(row["shape"][2:], output_shape[2:], strict=True)]
    operations = 0.0
    for ratio, steps in sorted((r, operations_per_output(row, i, r)) for i, r in enumerate(ratios)):
        elements *= ratio
        operations += elements * steps
    # Bytes are compared as they are, and otherwise widened to 16 bits.
    lanes = 4 if size > 1 else 16 if row["op"] == "MaxPool" else 8
    return float(moved / VECTOR_BYTES + operations / lanes)
