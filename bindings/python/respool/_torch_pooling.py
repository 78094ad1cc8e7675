"""Kernels for PyTorch's pooling operators. `rank` is the number of spatial axes.

The dispatcher leaves out trailing arguments that have their default, so the defaults here are those
of the operators' schemas.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from respool import _core
from respool._torch_plans import (
    FLOATS,
    WIDE_FLOATS,
    Ints,
    Kernel,
    Planned,
    Tensor,
    is_worth,
    memory_format_of,
    plan,
    remembered,
)


def _window(
    rank: int, x: Tensor, kernel: Ints, stride: Ints, padding: Ints, dilation: Ints
) -> dict[str, Any] | None:
    """Return respool's keywords for a window, unless it is little work or PyTorch refuses it."""
    lists = [
        [*entries] * rank if len(entries) == 1 else entries
        for entries in (kernel, stride or kernel, padding, dilation)
    ]
    if x.dim() != rank + 2 or any(len(entries) != rank for entries in lists):
        return None
    kernel, stride, padding, dilation = lists
    # PyTorch holds these in 32 bits.
    if not all(0 < entry < 1 << 31 for entry in (*kernel, *stride, *dilation)):
        return None
    if any(2 * pad > length for pad, length in zip(padding, kernel, strict=True)):
        return None
    if not is_worth(x.numel() * math.prod(kernel) // math.prod(stride)):
        return None
    return {
        "kernel_shape": kernel,
        "strides": stride,
        "pads": [*padding] * 2,
        "dilations": dilation,
    }


def _takes_maxima(x: Tensor, indices: bool) -> bool:
    if not indices:
        return x.dtype in FLOATS
    # Indices need two more passes over the result. That pays only against PyTorch's kernels for
    # planes, which are scalar. In 16 bits, some releases of PyTorch name other elements.
    return x.dtype in WIDE_FLOATS and memory_format_of(x) == torch.contiguous_format


def _takes_averages(rank: int, x: Tensor) -> bool:
    # In three dimensions, PyTorch refuses 16-bit floats or sums in them.
    return x.dtype in (WIDE_FLOATS if rank == 3 else FLOATS)


def _format_of_averages(rank: int, x: Tensor) -> Any:
    return torch.contiguous_format if rank == 3 else memory_format_of(x)


@remembered
def _plan_max_pool(
    rank: int,
    indices: bool,
    x: Tensor,
    kernel: Ints,
    stride: Ints = (),
    padding: Ints = (0,),
    dilation: Ints = (1,),
    ceil_mode: bool = False,
) -> Planned | None:
    window = _window(rank, x, kernel, stride, padding, dilation)
    if window is None or not _takes_maxima(x, indices):
        return None
    keywords = {**window, "ceil_mode": ceil_mode, "return_indices": indices}
    return plan(_core.max_pool, [x], memory_format_of(x), **keywords)


@remembered
def _plan_avg_pool(
    rank: int,
    x: Tensor,
    kernel: Ints,
    stride: Ints = (),
    padding: Ints = (0,),
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Planned | None:
    window = _window(rank, x, kernel, stride, padding, [1])
    if window is None or divisor_override is not None or not _takes_averages(rank, x):
        return None
    # In three dimensions, PyTorch refuses a kernel that fits only thanks to padding.
    if rank == 3 and any(k > n for k, n in zip(window["kernel_shape"], x.shape[2:], strict=True)):
        return None
    keywords = {**window, "ceil_mode": ceil_mode, "count_include_pad": count_include_pad}
    return plan(_core.average_pool, [x], _format_of_averages(rank, x), **keywords)


@remembered
def _plan_adaptive_max_pool(rank: int, x: Tensor, size: Ints) -> Planned | None:
    if x.dim() != rank + 2 or not is_worth(x.numel()) or not _takes_maxima(x, indices=True):
        return None
    keywords = {"output_size": size, "return_indices": True}
    return plan(_core.adaptive_max_pool, [x], torch.contiguous_format, **keywords)


@remembered
def _plan_adaptive_avg_pool(rank: int, x: Tensor, size: Ints) -> Planned | None:
    if x.dim() != rank + 2 or not is_worth(x.numel()) or not _takes_averages(rank, x):
        return None
    return plan(_core.adaptive_average_pool, [x], _format_of_averages(rank, x), output_size=size)


def _pool(planner: Callable[..., Planned | None], x: Tensor, *arguments: Any) -> Any:
    planned = planner(x, *arguments)
    if planned is None:
        return None
    if not planned.returns_indices:
        return planned.run(x)
    y, indices = planned.run(x)
    # PyTorch names a window's last NaN and respool its first, and their indices differ too for a
    # window of padding alone. Both cases show in the result.
    if not y.amin().item() > -math.inf:
        return None
    # respool counts over the whole tensor, and PyTorch within each plane.
    plane_starts = torch.arange(0, x.numel(), math.prod(x.shape[2:]), device="cpu")
    indices.view(len(plane_starts), -1).sub_(plane_starts[:, None])
    return y, indices


_PLANNERS = {
    "max_pool1d": partial(_plan_max_pool, 1, False),
    "max_pool2d": partial(_plan_max_pool, 2, False),
    "max_pool3d": partial(_plan_max_pool, 3, False),
    # PyTorch computes its other one-dimensional pools by those of two dimensions.
    "max_pool2d_with_indices": partial(_plan_max_pool, 2, True),
    "max_pool3d_with_indices": partial(_plan_max_pool, 3, True),
    "avg_pool2d": partial(_plan_avg_pool, 2),
    "avg_pool3d": partial(_plan_avg_pool, 3),
    "adaptive_max_pool2d": partial(_plan_adaptive_max_pool, 2),
    "adaptive_max_pool3d": partial(_plan_adaptive_max_pool, 3),
    "_adaptive_avg_pool2d": partial(_plan_adaptive_avg_pool, 2),
    "_adaptive_avg_pool3d": partial(_plan_adaptive_avg_pool, 3),
}
KERNELS: dict[str, Kernel] = {
    f"aten::{name}": partial(_pool, planner) for name, planner in _PLANNERS.items()
}
