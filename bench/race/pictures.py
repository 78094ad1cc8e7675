"""The rows on which respool meets the specialists: pictures to resize, and frames to convert."""

from __future__ import annotations

import random
from collections.abc import Iterator
from typing import Any, TypeAlias

from race.rows import Row

Size: TypeAlias = tuple[int, int]  # Height and width.

HD, UHD = (1080, 1920), (2160, 3840)
RESIZES: dict[str, tuple[Size, Size]] = {
    "1080p-224": (HD, (224, 224)),
    "1080p-640": (HD, (360, 640)),
    "1080p-half": (HD, (540, 960)),
    "4k-640": (UHD, (360, 640)),
    "12mp-640": ((3024, 4032), (480, 640)),
    "up2": ((540, 960), HD),
    "up1.5": ((720, 1280), HD),
}
# The others are raced in bytes only.
RESIZES_OF_EVERY_TYPE = ("1080p-224", "4k-640", "up2", "up1.5")
PIXELS = {
    "grey": (1, "uint8"),
    "rgb": (3, "uint8"),
    "rgba": (4, "uint8"),
    "u16": (1, "uint16"),
    "f32": (1, "float32"),
}
CUBIC: dict[str, Any] = {"mode": "cubic", "cubic_coeff_a": -0.5}
ANTIALIAS: dict[str, Any] = {"antialias": 1, "exclude_outside": 1}
PLAIN_FILTERS: dict[str, dict[str, Any]] = {
    "nearest": {"mode": "nearest", "nearest_mode": "round_prefer_ceil"},
    "linear": {"mode": "linear"},
    "cubic": CUBIC,
}
ENLARGING_FILTERS: dict[str, dict[str, Any]] = PLAIN_FILTERS | {"lanczos": {"mode": "lanczos"}}
SHRINKING_FILTERS: dict[str, dict[str, Any]] = PLAIN_FILTERS | {
    "area": {"mode": "area"},
    "linear-aa": {"mode": "linear"} | ANTIALIAS,
    "cubic-aa": CUBIC | ANTIALIAS,
    "lanczos-aa": {"mode": "lanczos"} | ANTIALIAS,
}


def resizes(seed: int | None) -> Iterator[tuple[str, Size, Size, bool]]:
    """Each resize's name and sizes, and whether every type runs it.

    A seed scales each input and output by up to a fifth, so that a shrink stays a shrink.
    """
    generator = random.Random(seed)

    def varied(size: Size) -> Size:
        factor = generator.uniform(0.8, 1.2)
        return round(size[0] * factor), round(size[1] * factor)

    for name, (source, target) in RESIZES.items():
        every_type = name in RESIZES_OF_EVERY_TYPE
        if seed is not None:
            source, target = varied(source), varied(target)
            name = f"{source[1]}x{source[0]}-{target[1]}x{target[0]}"
        yield name, source, target, every_type


def picture_rows(seed: int | None) -> list[Row]:
    return [
        Row(
            id=f"{name}/{pixel}/{how}",
            op="Resize",
            shape=[1, channels, *source],
            layout="last" if channels > 1 else "first",
            dtype=dtype,
            attrs=attrs,
            sizes=[1, channels, *target],
            lenient=True,
            groups={"Filter": how, "Type": dtype} | ({"uint8": pixel} if dtype == "uint8" else {}),
        )
        for name, source, target, every_type in resizes(seed)
        for pixel, (channels, dtype) in PIXELS.items()
        if every_type or dtype == "uint8"
        for how, attrs in (SHRINKING_FILTERS if target < source else ENLARGING_FILTERS).items()
    ]


def frame_rows() -> list[Row]:
    """A detector's letterbox and a classifier's normalised square, from each kind of frame."""
    letterbox = {
        "crop": [0, 0, -140, 0, 1, 3, 500, 640],
        "extrapolation_value": 114,
        "channel_scale": [1 / 255] * 3,
        "channel_bias": [0] * 3,
    }
    means, deviations = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
    normalised = {
        "channel_scale": [1 / (255 * deviation) for deviation in deviations],
        "channel_bias": [-m / d for m, d in zip(means, deviations, strict=True)],
    }
    tensors: list[tuple[Size, dict[str, Any]]] = [((360, 640), letterbox), ((224, 224), normalised)]
    return [
        Row(
            id=f"{name}-{target[1]}/{layout}",
            op="ResizeYuv",
            shape=[1, 3, *source],
            layout=layout,
            dtype="uint8",
            attrs={"mode": "linear"} | attrs,
            sizes=[1, 3, *target],
            lenient=True,
        )
        for layout in ("nv12", "i420")
        for name, source in (("1080p", HD), ("4k", UHD))
        for target, attrs in tensors
    ]
