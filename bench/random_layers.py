"""Seeded random layers of the kinds that models hold, as rows like those of workloads.json."""

from __future__ import annotations

import argparse
import json
import math
import sys
from random import Random
from typing import Any

Row = dict[str, Any]

CHANNEL_COUNTS = (8, 16, 19, 24, 32, 40, 48, 64, 80, 96, 128, 160, 256, 384, 512, 1024)
FEWEST_ELEMENTS = 4e4
ASPECT_RATIOS = (0.5625, 0.667, 0.75, 1, 1.333)
NETWORK_INPUT_SIDES = (224, 256, 384, 448, 512, 640, 800)
KERNEL_STRIDE_PAD = (
    (2, 2, 0),
    (3, 2, 0),
    (3, 2, 1),
    (3, 1, 1),
    (3, 3, 0),
    (4, 4, 0),
    (5, 1, 2),
    (5, 2, 2),
    (5, 3, 0),
    (7, 1, 3),
)


def log_uniform(random: Random, low: int, high: int) -> int:
    return round(math.exp(random.uniform(math.log(low), math.log(high))))


def feature_shape(random: Random, most_elements: float) -> list[int]:
    while True:
        height = log_uniform(random, 7, 160)
        square = random.random() < 0.5
        width = height if square else max(7, round(height * random.uniform(0.6, 1.8)))
        area = height * width
        if fitting := [c for c in CHANNEL_COUNTS if FEWEST_ELEMENTS < c * area < most_elements]:
            return [1, random.choice(fitting), height, width]


def image_resize(random: Random) -> Row:
    """A picture on its way into a network."""
    width = log_uniform(random, 200, 2600)
    channels = random.choice([3, 3, 3, 1, 4])
    plane = [round(width * random.choice(ASPECT_RATIOS)), width]
    ratio = random.choice(NETWORK_INPUT_SIDES) / random.choice(plane)
    attrs: dict[str, Any] = {
        "mode": random.choice(["linear", "cubic"]),
        "coordinate_transformation_mode": "half_pixel",
    }
    if random.random() < 0.6:
        attrs |= {"antialias": 1, "exclude_outside": 1, "cubic_coeff_a": -0.5}
    return {
        "op": "Resize",
        "shape": [1, channels, *plane],
        "sizes": [1, channels, *(round(length * ratio) for length in plane)],
        "attrs": attrs,
        "dtype": random.choice(["uint8", "uint8", "float32"]),
    }


def feature_resize(random: Random) -> Row:
    ratio = random.choice([2, 2, 2, 2, 4, 8, 0.5, random.uniform(0.3, 3)])
    shape = feature_shape(random, max(4e6 / max(ratio * ratio, 1), 2 * FEWEST_ELEMENTS))
    # A skip connection of odd size is one short of the whole ratio.
    plane = [max(2, round(length * ratio) - (random.random() < 0.2)) for length in shape[2:]]
    attrs = {
        "mode": random.choice(["nearest", "nearest", "linear", "linear", "linear", "cubic"]),
        "coordinate_transformation_mode": random.choice(["half_pixel", "align_corners"]),
    }
    if attrs["mode"] == "nearest":
        attrs |= {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    return {"op": "Resize", "shape": shape, "sizes": [*shape[:2], *plane], "attrs": attrs}


def pool(random: Random) -> Row:
    op = random.choice(["MaxPool", "MaxPool", "AveragePool", "AveragePool", "GlobalAveragePool"])
    kernel, stride, pad = random.choice(KERNEL_STRIDE_PAD)
    window = {"kernel_shape": [kernel] * 2, "strides": [stride] * 2, "pads": [pad] * 4}
    attrs = {} if op == "GlobalAveragePool" else window
    return {"op": op, "shape": feature_shape(random, 2e6), "attrs": attrs}


def title(row: Row) -> str:
    """Such as `linear/64x20x20-40x40` or `max/64x20x20-k3s2`."""
    attrs = row["attrs"]
    shape = "x".join(map(str, row["shape"][1:]))
    if row["op"] == "Resize":
        height, width = row["sizes"][2:]
        return f"{attrs['mode']}{'-aa' * attrs.get('antialias', 0)}/{shape}-{height}x{width}"
    if row["op"] == "GlobalAveragePool":
        return f"global/{shape}"
    kind = row["op"].removesuffix("Pool").lower()
    return f"{kind}/{shape}-k{attrs['kernel_shape'][0]}s{attrs['strides'][0]}"


def random_layers(count: int, seed: int) -> list[Row]:
    """The first `count` layers of the seed's sequence. An id starts with its place there."""
    random = Random(seed)
    rows = []
    for number in range(count):
        row: Row = {
            "layout": random.choice(["first", "last"]),
            "dtype": random.choice(["float32"] * 4 + ["uint8", "float16"]),
        }
        row |= random.choice([image_resize, feature_resize, feature_resize, pool, pool])(random)
        rows.append({"id": f"{number}-{title(row)}/{row['layout']}/{row['dtype']}", **row})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("seed", type=int)
    arguments = parser.parse_args()
    json.dump(random_layers(arguments.count, arguments.seed), sys.stdout)


if __name__ == "__main__":
    main()
