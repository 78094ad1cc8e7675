"""The custom operators torch.ops.respool.*, which compute what PyTorch's own do.

Their lists have an entry for each spatial axis. What depends on shapes or data is decided in here,
so that a compiled graph stays right for any input.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from types import SimpleNamespace
from typing import Any, TypeAlias

import torch

from respool import _core
from respool._torch_plans import Call, Planned, Tensor, plan, remembered

Ints: TypeAlias = Sequence[int]

_CHANNELS_LAST = {4: torch.channels_last, 5: torch.channels_last_3d}
_FARTHEST_PIXEL = 1 << 22
_ANTIALIAS = {"antialias": 1, "exclude_outside": 1, "cubic_coeff_a": -0.5}
_FILTERS: dict[str, dict[str, Any]] = {
    "nearest": {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"},
    "nearest-exact": {"nearest_mode": "round_prefer_ceil"},
    "linear": {"mode": "linear"},
    "bilinear": {"mode": "linear"},
    "trilinear": {"mode": "linear"},
    "bicubic": {"mode": "cubic"},
}

# PyTorch's own functions, even while respool.torch.enabled() replaces them.
functional = SimpleNamespace(**vars(torch.nn.functional))

_library = torch.library.Library("respool", "DEF")


class Operator:
    """`theirs` and `ours` take the operator's arguments.

    For inputs of `last_ranks`, PyTorch's result is channels-last if the input is.
    """

    def __init__(
        self,
        schema: str,
        theirs: Callable[..., Tensor],
        ours: Callable[..., Call],
        last_ranks: tuple[int, ...] = (4,),
    ) -> None:
        self._theirs, self._ours, self._last_ranks = theirs, ours, last_ranks
        self._has_grid = schema.count("Tensor") == 2
        name = schema.partition("(")[0]
        _library.define(f"{schema} -> Tensor")
        _library.impl(name, self._run, "CPU")
        torch.library.register_fake(f"respool::{name}", self._imitate, lib=_library)
        self.registered = getattr(torch.ops.respool, name).default

    def plan(self, x: Tensor, *arguments: Any) -> Planned | None:
        tensors = (x, arguments[0]) if self._has_grid else (x,)
        return plan(self._ours(x, *arguments), tensors, self._memory_format(x))

    def _memory_format(self, x: Tensor) -> Any:
        is_last = (
            x.dim() in self._last_ranks and x.stride(1) == 1 and 1 < x.shape[1] <= x.stride(-1)
        )
        return _CHANNELS_LAST[x.dim()] if is_last else torch.contiguous_format

    def _run(self, x: Tensor, *arguments: Any) -> Tensor:
        if self._has_grid:  # Its values decide who does the work.
            planned, grid = self.plan(x, *arguments), arguments[0].detach()
        else:
            planned, grid = remembered(self, x, arguments, lambda: self.plan(x, *arguments)), None
        if planned is not None:
            return planned.run(x, grid)
        return self._theirs(x, *arguments).contiguous(memory_format=self._memory_format(x))

    def _imitate(self, x: Tensor, *arguments: Any) -> Tensor:
        return torch.empty_like(self._theirs(x, *arguments), memory_format=self._memory_format(x))


def _by_rank(name: str) -> Callable[..., Tensor]:
    return lambda x, *arguments: getattr(functional, f"{name}{x.dim() - 2}d")(x, *arguments)


def _their_interpolate(
    x: Tensor, size: Ints | None, factors: Any, mode: str, align_corners: bool, antialias: bool
) -> Tensor:
    return functional.interpolate(
        x, size, factors, mode, align_corners or None, antialias=antialias
    )


def _interpolate(
    x: Tensor, size: Ints | None, factors: Any, mode: str, align_corners: bool, antialias: bool
) -> Call:
    keywords = {"axes": range(2, x.dim()), **_FILTERS[mode], **(_ANTIALIAS if antialias else {})}
    if align_corners:
        keywords["coordinate_transformation_mode"] = "align_corners"
    if size is not None:
        return _core.resize, {"sizes": size, **keywords}
    reals = [n * factor for n, factor in zip(x.shape[2:], factors, strict=True)]
    size = [math.floor(real) for real in reals]
    if align_corners or size == reals:
        return _core.resize, {"sizes": size, **keywords}
    # PyTorch sometimes ignores a factor that keeps a length or doubles it.
    if any(
        m != real and m in (n, 2 * n) for n, m, real in zip(x.shape[2:], size, reals, strict=True)
    ):
        return None
    scales = [Fraction(factor).limit_denominator(1 << 30) for factor in factors]
    return _core.resize, {"scales": scales, "output_shape": [*x.shape[:2], *size], **keywords}


def _pool(
    function: Callable[..., object], kernel: Ints, stride: Ints, padding: Ints, **keywords: Any
) -> Call:
    if any(2 * pad > length for pad, length in zip(padding, kernel, strict=True)):
        return None
    return function, {"kernel_shape": kernel, "strides": stride, "pads": [*padding] * 2, **keywords}


def _max_pool(
    _x: Tensor, kernel: Ints, stride: Ints, padding: Ints, dilation: Ints, ceil_mode: bool
) -> Call:
    return _pool(_core.max_pool, kernel, stride, padding, dilations=dilation, ceil_mode=ceil_mode)


def _avg_pool(
    _x: Tensor, kernel: Ints, stride: Ints, padding: Ints, ceil_mode: bool, counts_padding: bool
) -> Call:
    return _pool(
        _core.average_pool,
        kernel,
        stride,
        padding,
        ceil_mode=ceil_mode,
        count_include_pad=counts_padding,
    )


def _grid_sample(
    x: Tensor, grid: Tensor, mode: str, padding_mode: str, align_corners: bool
) -> Call:
    # Further out, and for a NaN, what PyTorch gives depends on the mode and the rank.
    limit = _FARTHEST_PIXEL / max(*x.shape[2:], 1)
    if grid.numel() == 0 or not all(abs(end.item()) < limit for end in grid.detach().aminmax()):
        return None
    return _core.grid_sample, {
        "mode": mode,
        "padding_mode": padding_mode,
        "align_corners": align_corners,
    }


_WINDOW = "Tensor x, int[] kernel_size, int[] stride, int[] padding"

interpolate = Operator(
    "interpolate(Tensor x, SymInt[]? size, float[]? scale_factor, str mode, bool align_corners, "
    "bool antialias)",
    _their_interpolate,
    _interpolate,
    last_ranks=(4, 5),
)
max_pool = Operator(
    f"max_pool({_WINDOW}, int[] dilation, bool ceil_mode)",
    _by_rank("max_pool"),
    _max_pool,
    last_ranks=(4, 5),
)
avg_pool = Operator(
    f"avg_pool({_WINDOW}, bool ceil_mode, bool count_include_pad)", _by_rank("avg_pool"), _avg_pool
)
adaptive_max_pool = Operator(
    "adaptive_max_pool(Tensor x, SymInt[] output_size)",
    _by_rank("adaptive_max_pool"),
    lambda _x, size: (_core.adaptive_max_pool, {"output_size": size}),
)
adaptive_avg_pool = Operator(
    "adaptive_avg_pool(Tensor x, SymInt[] output_size)",
    _by_rank("adaptive_avg_pool"),
    lambda _x, size: (_core.adaptive_average_pool, {"output_size": size}),
)
grid_sample = Operator(
    "grid_sample(Tensor x, Tensor grid, str mode, str padding_mode, bool align_corners)",
    functional.grid_sample,
    _grid_sample,
    last_ranks=(),
)
