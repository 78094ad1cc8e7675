"""A frame to a tensor in several calls: libyuv or IPP resizes the planes, and IPP normalises."""

from __future__ import annotations

from collections.abc import Callable
from ctypes import c_double, c_float
from functools import partial

import numpy as np

from race.entrant import Entrant, Entry, Ways
from race.frame import Frame
from race.peers import ipp, libyuv
from race.peers.foreign import Call, addresses, bind, in_sequence, size, strided
from race.rows import Array, Layer, aligned


def split_chroma(both: Array, u: Array, v: Array) -> Call:
    return bind(libyuv.LIBRARY.SplitUVPlane, *strided(both, u, v), *size(both))


def resize_by_libyuv(planes: list[Array], ycc: Array) -> list[Call]:
    if len(planes) == 3:
        return [libyuv.resize(x, y, "linear") for x, y in zip(planes, ycc, strict=True)]
    both = aligned([*ycc.shape[1:3], 2], np.uint8)
    resizes = [libyuv.resize(x, y, "linear") for x, y in zip(planes, (ycc[0], both), strict=True)]
    return [*resizes, split_chroma(both, ycc[1], ycc[2])]


def resize_by_ipp(planes: list[Array], ycc: Array) -> list[Call]:
    if len(planes) == 3:
        return [ipp.resize(x, y, "linear", ipp.FAST) for x, y in zip(planes, ycc, strict=True)]
    u, v = aligned([2, *planes[1].shape[:2], 1], np.uint8)  # IPP has no two-channel resize.
    return [split_chroma(planes[1], u, v), *resize_by_ipp([planes[0], u, v], ycc)]


def with_full_chroma(
    resize: Callable[[list[Array], Array], list[Call]], frame: Frame, rgb: Array
) -> list[Call]:
    ycc, (width, height) = aligned([*rgb.shape, 1], np.uint8), size(rgb[0])
    planes = addresses(ycc), width, addresses(rgb), width
    convert = bind(ipp.COLOURS.ippiYCbCrToRGB_8u_P3R, *planes, ipp.Size(width, height))
    return [*resize(frame.planes, ycc), convert]


def with_half_chroma(frame: Frame, rgb: Array) -> list[Call]:
    width, height = size(rgb[0])
    halves = [aligned([height // 2, width // 2, p.shape[2]], np.uint8) for p in frame.planes[1:]]
    small = [aligned([height, width, 1], np.uint8), *halves]
    pixels = aligned([height, width, 3], np.uint8)
    convert = libyuv.LIBRARY[f"{frame.row.layout.upper()}ToRAW"]
    split = ipp.IMAGES.ippiCopy_8u_C3P3R
    return [
        *(libyuv.resize(x, y, "linear") for x, y in zip(frame.planes, small, strict=True)),
        bind(convert, *strided(*small, pixels), width, height),
        bind(split, *strided(pixels), addresses(rgb), width, ipp.Size(width, height)),
    ]


def entry(frame: Frame, to_rgb: Callable[[Frame, Array], list[Call]]) -> Entry:
    attrs, rgb = frame.row.attrs, aligned(frame.row.sizes[1:], np.uint8)
    calls, inside = to_rgb(frame, rgb), frame.inside[2]
    for channel, plane in enumerate(frame.y[0]):
        scale, bias = attrs["channel_scale"][channel], attrs["channel_bias"][channel]
        source = *strided(rgb[channel]), c_double(scale), c_double(bias)
        target = *strided(plane[inside]), ipp.Size(*size(rgb[0]))
        calls.append(bind(ipp.IMAGES.ippiScaleC_8u32f_C1R, *source, *target, ipp.FAST))
        if frame.row.crop:
            grey = c_float(attrs["extrapolation_value"] * scale + bias)
            for border in (plane[: inside.start], plane[inside.stop :]):
                calls.append(bind(ipp.SIGNALS.ippsSet_32f, grey, border, border.size))
    return Entry(in_sequence(calls))


def ways(layer: Layer) -> Ways:
    if not isinstance(layer, Frame):
        return {}
    return {
        "resized by IPP": partial(entry, layer, partial(with_full_chroma, resize_by_ipp)),
        "resized by libyuv": partial(entry, layer, partial(with_full_chroma, resize_by_libyuv)),
        "resized by libyuv, with chroma at half size": partial(entry, layer, with_half_chroma),
    }


ENTRANT = Entrant("libyuv and IPP", f"Debian's, and {ipp.ENTRANT.version}", ways)
