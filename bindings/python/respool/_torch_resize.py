"""Kernels for the operators behind torch.nn.functional.interpolate.

`rank` is the number of spatial axes. An operator takes the output's `size`, and then for each axis
the caller's scale factor, if it had one. The dispatcher leaves out trailing factors that are None.
"""

import functools
import math
from collections.abc import Sequence
from functools import partial
from typing import Any, TypeAlias

import torch

from respool import _core
from respool._torch_plans import (
    FLOATS,
    MOST_INPUTS_PER_OUTPUT,
    WIDE_FLOATS,
    Ints,
    Kernel,
    Planned,
    Tensor,
    is_finite,
    is_worth,
    memory_format_of,
    plan,
    remembered,
)

Factors: TypeAlias = Sequence[float | None]

_NEAREST_MODES: dict[bool, dict[str, Any]] = {
    False: {},
    True: {"nearest_mode": "round_prefer_ceil"},
}
# The longest axis whose positions float32 can count.
_LONGEST_AXIS = 1 << 24
# Planning works through each position of each axis, which is like resizing this many elements. For
# a few long rows of a new length, that would be most of the call.
_PLANNING_PER_POSITION = 32


def _geometry(shape: Ints, size: Ints, factors: Factors) -> dict[str, Any] | None:
    """Return respool's keywords, or None for lengths that interpolate() would never pass."""
    if len(size) != len(shape) - 2 or not all(0 < n < _LONGEST_AXIS for n in (*shape[2:], *size)):
        return None
    keywords = {"convention": "pytorch", "axes": range(2, len(shape))}
    if not factors:
        return {**keywords, "sizes": size}
    given = [factor for factor in factors if factor is not None]
    if len(given) != len(size):
        return None
    if not all(m <= n * f < m + 1 for n, m, f in zip(shape[2:], size, given, strict=True)):
        return None
    return {**keywords, "scales": given, "output_shape": [*shape[:2], *size]}


def _is_worth_resizing(x: Tensor, size: Ints) -> bool:
    planning = _PLANNING_PER_POSITION * sum([*x.shape[2:], *size])
    return is_worth(x.numel() + math.prod([*x.shape[:2], *size]) - planning)


@functools.lru_cache(maxsize=1024)
def _picks_agree(exact: bool, n: int, m: int, factor: float | None, dtype: Any) -> bool:
    """Tell whether respool picks the same positions on an axis as both of PyTorch's kernels do.

    PyTorch chooses between two kernels by memory order, channels and size. They round differently,
    and one ignores a factor that keeps or doubles a length. Asking both, with a ramp, is surer than
    copying the rule by which it chooses.
    """
    name = "_upsample_nearest_exact" if exact else "upsample_nearest"
    general, by_pixels = (getattr(torch.ops.aten, f"{name}{rank}d").default for rank in (1, 2))
    cpu = torch._C.DispatchKeySet(torch._C.DispatchKey.CPU)
    ramp = torch.arange(n, dtype=dtype, device="cpu")[None, None]
    pixels = ramp[:, :, None].expand(1, 4, 1, n).contiguous(memory_format=torch.channels_last)
    picks = [
        general.redispatch(cpu, ramp, [m], factor),
        by_pixels.redispatch(cpu, pixels, [1, m], None, factor),
    ]
    for x, size, factors in [(ramp, [m], [factor]), (pixels, [1, m], [1.0, factor])]:
        keywords = _geometry(x.shape, size, [] if factor is None else factors) or {}
        picks.append(_core.resize(x, threads=1, **keywords, **_NEAREST_MODES[exact]))
    first, *others = (torch.as_tensor(each, device="cpu")[0, 0].ravel() for each in picks)
    return all(torch.equal(other, first) for other in others)


@remembered
def _plan_nearest(
    rank: int, exact: bool, x: Tensor, size: Ints, *factors: float | None
) -> Planned | None:
    keywords = _geometry(x.shape, size, factors)
    if keywords is None or len(size) != rank or not _is_worth_resizing(x, size):
        return None
    # PyTorch computes positions in float64 only for that type.
    positions = torch.float64 if x.dtype == torch.float64 else torch.float32
    axes = zip(x.shape[2:], size, factors or [None] * rank, strict=True)
    if x.dtype not in (*FLOATS, torch.uint8) or not all(
        _picks_agree(exact, *axis, positions) for axis in axes
    ):
        return None
    return plan(_core.resize, [x], memory_format_of(x), **keywords, **_NEAREST_MODES[exact])


def _nearest(rank: int, exact: bool, x: Tensor, *arguments: Any) -> Tensor | None:
    planned = _plan_nearest(rank, exact, x, *arguments)
    return None if planned is None else planned.run(x)


def _takes_filter(x: Tensor, size: Ints, antialias: bool) -> bool:
    if x.dtype == torch.uint8:
        # Where a side is one pixel long, PyTorch's kernels misread the strides, or fail.
        return len(size) == 2 and 1 not in (*x.shape[2:], *size)
    # In 16 bits, PyTorch rounds its weights to that type.
    if x.dtype not in WIDE_FLOATS:
        return False
    # PyTorch's kernel for pixels of many channels is too quick to leave time for is_finite() on an
    # input that is larger than the output.
    is_quick = x.shape[1] > 3 and memory_format_of(x) != torch.contiguous_format
    most_inputs = math.prod(size) * (1 if is_quick else MOST_INPUTS_PER_OUTPUT)
    return antialias or math.prod(x.shape[2:]) <= most_inputs


@remembered
def _plan_filter(
    rank: int,
    mode: str,
    antialias: bool,
    x: Tensor,
    size: Ints,
    align_corners: bool,
    *factors: float | None,
) -> Planned | None:
    keywords = _geometry(x.shape, size, () if align_corners else factors)
    if keywords is None or len(size) != rank or not _is_worth_resizing(x, size):
        return None
    if not _takes_filter(x, size, antialias) or (align_corners and antialias):
        return None
    # Some of PyTorch's kernels ignore a factor that keeps a length, and others apply it.
    if any(n == m and f != 1 for n, m, f in zip(x.shape[2:], size, factors, strict=False)):
        return None
    if align_corners:
        keywords["coordinate_transformation_mode"] = "align_corners"
    return plan(_core.resize, [x], memory_format_of(x), mode=mode, antialias=antialias, **keywords)


def _filter(rank: int, mode: str, antialias: bool, x: Tensor, *arguments: Any) -> Tensor | None:
    planned = _plan_filter(rank, mode, antialias, x, *arguments)
    if planned is None or (x.dtype != torch.uint8 and not is_finite(x)):
        return None
    return planned.run(x)


KERNELS: dict[str, Kernel] = {
    "aten::upsample_nearest1d": partial(_nearest, 1, False),
    "aten::upsample_nearest2d": partial(_nearest, 2, False),
    "aten::upsample_nearest3d": partial(_nearest, 3, False),
    "aten::_upsample_nearest_exact1d": partial(_nearest, 1, True),
    "aten::_upsample_nearest_exact2d": partial(_nearest, 2, True),
    "aten::_upsample_nearest_exact3d": partial(_nearest, 3, True),
    "aten::upsample_linear1d": partial(_filter, 1, "linear", False),
    "aten::upsample_bilinear2d": partial(_filter, 2, "linear", False),
    "aten::upsample_trilinear3d": partial(_filter, 3, "linear", False),
    "aten::upsample_bicubic2d": partial(_filter, 2, "cubic", False),
    "aten::_upsample_bilinear2d_aa": partial(_filter, 2, "linear", True),
    "aten::_upsample_bicubic2d_aa": partial(_filter, 2, "cubic", True),
    "aten::_upsample_lanczos2d_aa": partial(_filter, 2, "lanczos", True),
}
