"""torch.nn.functional's interpolation, pooling and grid sampling, on respool.

::

    y = respool.torch.interpolate(x, scale_factor=2, mode="bilinear")
    with torch.no_grad(), respool.torch.enabled():
        y = model(x)

Each function has the signature of its namesake, and passes the call on to that wherever respool
would be slower, would give another result, or lacks something such as gradients.
"""

import functools
import importlib
import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import torch

from respool import _torch_operators as operators
from respool._switch import Switch
from respool._torch_operators import Operator, functional
from respool._torch_plans import Planned, Tensor, remembered

__all__ = [
    "adaptive_avg_pool1d",
    "adaptive_avg_pool2d",
    "adaptive_avg_pool3d",
    "adaptive_max_pool1d",
    "adaptive_max_pool2d",
    "adaptive_max_pool3d",
    "avg_pool1d",
    "avg_pool2d",
    "avg_pool3d",
    "enabled",
    "grid_sample",
    "interpolate",
    "lp_pool1d",
    "lp_pool2d",
    "lp_pool3d",
    "max_pool1d",
    "max_pool2d",
    "max_pool3d",
    "max_unpool1d",
    "max_unpool2d",
    "max_unpool3d",
]

_Size = int | Sequence[int]
# An operator and its arguments after the input, or None to leave the call to PyTorch.
_Choice = tuple[Operator, list[Any]] | None

_WIDE_TYPES = (torch.float32, torch.float64)
_NARROW_TYPES = (torch.float16, torch.bfloat16)
# Between a model's layers, with cold caches, a call costs some 50 microseconds. It takes this many
# taps or elements per thread to save that. Grid sampling plans every call, and needs more.
_LEAST_WORK = {"window": 1 << 16, "grid": 1 << 17}
# The spatial ranks of each mode of interpolate().
_RANKS = {
    "nearest": (1, 2, 3),
    "nearest-exact": (1, 2, 3),
    "area": (1, 2, 3),
    "linear": (1,),
    "bilinear": (2,),
    "bicubic": (2,),
    "trilinear": (3,),
}


def _is_plain(x: Tensor) -> bool:
    """Tell whether x is dense floats on the CPU, of which nothing but the values is wanted."""
    # A trace keeps PyTorch's operators, so that it loads anywhere and can still be trained.
    if torch.jit.is_tracing() or torch._C._are_functorch_transforms_active():
        return False
    if type(x) not in (torch.Tensor, torch.nn.Parameter) and not torch.compiler.is_compiling():
        return False
    if not x.is_cpu or x.layout != torch.strided or x.is_nested:
        return False
    if (
        x.requires_grad and torch.is_grad_enabled()
    ) or torch.autograd.forward_ad._current_level >= 0:
        return False
    return x.dtype in _WIDE_TYPES or (
        x.dtype in _NARROW_TYPES and not torch.is_autocast_enabled("cpu")
    )


def _is_watched() -> bool:
    """Tell whether a compiler, a profiler or a mode needs to see an operator."""
    return bool(
        torch.compiler.is_compiling()
        or torch._C._len_torch_dispatch_stack()
        or torch._C._is_torch_function_mode_enabled()
        or torch.autograd.profiler._is_profiler_enabled
    )


def _compute(
    theirs: Callable[..., Any], choose: Callable[..., _Choice], x: Tensor, *arguments: Any
) -> Any:
    """`theirs` and `choose` take x and the arguments."""
    if not _is_plain(x):
        return theirs(x, *arguments)
    if _is_watched():
        choice = choose(x, *arguments)
        return theirs(x, *arguments) if choice is None else choice[0].registered(x, *choice[1])

    def plan() -> Planned | None:
        choice = choose(x, *arguments)
        return None if choice is None else choice[0].plan(x, *choice[1])

    try:
        if (planned := remembered(theirs, x, arguments, plan)) is not None:
            return planned.run(x)
    except BufferError:  # The values of x are not those in its memory, as after a lazy negation.
        pass
    return theirs(x, *arguments)


def _is_worth(kind: str, elements: int) -> bool:
    # A compiled graph may meet other shapes.
    return bool(
        torch.compiler.is_compiling() or elements >= _LEAST_WORK[kind] * torch.get_num_threads()
    )


def _per_axis(value: Any, rank: int, kinds: Any = (int, torch.SymInt)) -> list[Any] | None:
    """Spell out one number or a list of them. None for any other form, which PyTorch judges."""
    values = list(value) if isinstance(value, list | tuple) else [value] * rank
    are_numbers = all(isinstance(v, kinds) and not isinstance(v, bool) for v in values)
    return values if len(values) == rank and are_numbers else None


def _are_flags(*values: Any) -> bool:
    return all(isinstance(value, bool) for value in values)


def _pooling_lists(x: Tensor, rank: int, *values: Any) -> list[Any] | None:
    """None if the pooling is for PyTorch. A window's values start with its kernel and stride."""
    if x.dim() != rank + 2:
        return None
    lists: list[Any] = [_per_axis(value, rank) for value in values]
    if any(entries is None for entries in lists):
        return None
    taps = x.numel()
    if len(lists) > 1:
        taps = taps * math.prod(lists[0]) // max(math.prod(lists[1]), 1)
    return lists if _is_worth("window", taps) else None


def _named(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"Compute torch.nn.functional.{name}."
    return function


def _max_pool(rank: int) -> Callable[..., Any]:
    theirs = getattr(functional, f"max_pool{rank}d")

    def choose(
        x: Tensor, kernel: Any, stride: Any, padding: Any, dilation: Any, ceil: Any, indices: Any
    ) -> _Choice:
        lists = _pooling_lists(x, rank, kernel, stride or kernel, padding, dilation)
        # PyTorch's index is that of a window's last NaN, and respool's that of its first.
        if lists is None or indices or stride == 0 or not _are_flags(ceil):
            return None
        return operators.max_pool, [*lists, ceil]

    def pool(
        input: Tensor,
        kernel_size: _Size,
        stride: _Size | None = None,
        padding: _Size = 0,
        dilation: _Size = 1,
        ceil_mode: bool = False,
        return_indices: bool = False,
    ) -> Any:
        window = kernel_size, stride, padding, dilation
        return _compute(theirs, choose, input, *window, ceil_mode, return_indices)

    return _named(pool, f"max_pool{rank}d")


def _avg_pool(rank: int) -> Callable[..., Any]:
    theirs = getattr(functional, f"avg_pool{rank}d")

    def choose(x: Tensor, kernel: Any, stride: Any, padding: Any, *flags: Any) -> _Choice:
        lists = _pooling_lists(x, rank, kernel, stride, padding)
        if lists is None or not _are_flags(*flags):
            return None
        return operators.avg_pool, [*lists, *flags]

    def pool(
        input: Tensor,
        kernel_size: _Size,
        stride: _Size | None = None,
        padding: _Size = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> Tensor:
        window = kernel_size, kernel_size if stride is None else stride, padding
        if divisor_override is not None:
            return theirs(input, *window, ceil_mode, count_include_pad, divisor_override)
        return _compute(theirs, choose, input, *window, ceil_mode, count_include_pad)

    return _named(pool, f"avg_pool{rank}d")


def _adaptive_max_pool(rank: int) -> Callable[..., Any]:
    theirs = getattr(functional, f"adaptive_max_pool{rank}d")

    def choose(x: Tensor, output_size: Any, return_indices: Any) -> _Choice:
        lists = _pooling_lists(x, rank, output_size)
        return None if lists is None or return_indices else (operators.adaptive_max_pool, lists)

    def pool(input: Tensor, output_size: Any, return_indices: bool = False) -> Any:
        return _compute(theirs, choose, input, output_size, return_indices)

    return _named(pool, f"adaptive_max_pool{rank}d")


def _adaptive_avg_pool(rank: int) -> Callable[..., Any]:
    theirs = getattr(functional, f"adaptive_avg_pool{rank}d")

    def choose(x: Tensor, output_size: Any) -> _Choice:
        lists = _pooling_lists(x, rank, output_size)
        return None if lists is None else (operators.adaptive_avg_pool, lists)

    def pool(input: Tensor, output_size: Any) -> Tensor:
        # PyTorch's global mean runs at the speed of memory.
        if _per_axis(output_size, rank) == [1] * rank:
            return theirs(input, output_size)
        return _compute(theirs, choose, input, output_size)

    return _named(pool, f"adaptive_avg_pool{rank}d")


max_pool1d, max_pool2d, max_pool3d = map(_max_pool, (1, 2, 3))
avg_pool1d, avg_pool2d, avg_pool3d = map(_avg_pool, (1, 2, 3))
adaptive_max_pool1d, adaptive_max_pool2d, adaptive_max_pool3d = map(_adaptive_max_pool, (1, 2, 3))
adaptive_avg_pool1d, adaptive_avg_pool2d, adaptive_avg_pool3d = map(_adaptive_avg_pool, (1, 2, 3))

# PyTorch's Lp pooling takes no absolute values, and its unpooling counts indices by plane.
lp_pool1d, lp_pool2d, lp_pool3d = (getattr(functional, f"lp_pool{n}d") for n in (1, 2, 3))
max_unpool1d, max_unpool2d, max_unpool3d = (
    getattr(functional, f"max_unpool{n}d") for n in (1, 2, 3)
)


def _has_filter(rank: int, mode: str, align_corners: bool | None, antialias: bool) -> bool:
    if rank not in _RANKS.get(mode, ()) or not isinstance(align_corners, (bool, type(None))):
        return False
    if antialias:
        return mode in ("bilinear", "bicubic") and not align_corners
    return align_corners is None or mode not in ("nearest", "nearest-exact", "area")


def _choose_interpolation(
    x: Tensor,
    size: Any,
    scale_factor: Any,
    mode: str,
    align_corners: bool | None,
    recompute_scale_factor: bool | None,
    antialias: bool,
) -> _Choice:
    rank = x.dim() - 2
    if not _has_filter(rank, mode, align_corners, antialias):
        return None
    sizes = factors = None
    if scale_factor is None and not recompute_scale_factor:
        sizes = _per_axis(size, rank)
    elif size is None and (factors := _per_axis(scale_factor, rank, (int, float))):
        sizes = [math.floor(n * factor) for n, factor in zip(x.shape[2:], factors, strict=True)]
    if sizes is None or not _is_worth("window", x.numel() + math.prod([*x.shape[:2], *sizes])):
        return None
    if mode == "area":
        return operators.adaptive_avg_pool, [sizes]
    wanted = (sizes, None) if factors is None or recompute_scale_factor else (None, factors)
    return operators.interpolate, [*wanted, mode, bool(align_corners), antialias]


def interpolate(
    input: Tensor,
    size: _Size | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Tensor:
    """Compute torch.nn.functional.interpolate."""
    arguments = size, scale_factor, mode, align_corners, recompute_scale_factor, antialias
    return _compute(functional.interpolate, _choose_interpolation, input, *arguments)


def grid_sample(
    input: Tensor,
    grid: Tensor,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
) -> Tensor:
    """Compute torch.nn.functional.grid_sample."""
    if (
        _is_plain(input)
        and _is_plain(grid)
        # In 16 bits, PyTorch rounds its coordinates to that type.
        and input.dtype in _WIDE_TYPES
        and grid.dtype == input.dtype
        and (input.dim(), mode)
        in ((4, "bilinear"), (4, "nearest"), (4, "bicubic"), (5, "bilinear"), (5, "nearest"))
        and _is_worth("grid", math.prod(grid.shape[:-1]) * input.shape[1])
    ):
        return operators.grid_sample.registered(
            input, grid, mode, padding_mode, bool(align_corners)
        )
    return functional.grid_sample(input, grid, mode, padding_mode, align_corners)


_switch = Switch(
    torch.nn.functional,
    {
        name: globals()[name]
        for name in __all__
        if name != "enabled" and globals()[name] is not getattr(functional, name)
    },
)


@functools.cache
def _prepare_compiler() -> None:
    # The compiler lists PyTorch's functions once for all, and must find the real ones.
    importlib.import_module("torch._dynamo.trace_rules").get_torch_obj_rule_map()


def enabled() -> AbstractContextManager[None]:
    """Return a context in which this thread's calls to torch.nn.functional come to this module.

    So an unmodified model uses respool, where it needs no gradients.
    """
    _prepare_compiler()
    return _switch.turned_on()
