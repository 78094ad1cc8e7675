"""Plans that run on PyTorch's threads, and what all of respool's kernels for PyTorch share."""

import ctypes
import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import torch

from respool import _core

Tensor: TypeAlias = Any
Ints: TypeAlias = Sequence[int]
# It takes an operator's arguments, and returns its result, or None to leave the call to PyTorch.
Kernel: TypeAlias = Callable[..., Any]

WIDE_FLOATS = (torch.float32, torch.float64)
FLOATS = (*WIDE_FLOATS, torch.float16, torch.bfloat16)

# Between a model's layers, with cold caches, a call costs some 50 microseconds. It takes this many
# taps or elements per thread to save that.
LEAST_WORK = 1 << 16
# Beyond this, PyTorch reads so little of the input that is_finite() could cost more than is saved.
MOST_INPUTS_PER_OUTPUT = 8

_MOST_LAYERS = 256
_CHANNELS_LAST = {4: torch.channels_last, 5: torch.channels_last_3d}


def _find_parallel_for() -> int:
    """Return the address of the way into PyTorch's thread pool."""
    if torch.__version__ < "2.10":
        raise ImportError(f"respool.torch needs PyTorch 2.10 or later, not {torch.__version__}")
    # A library finds the symbols of those that it depends on.
    function = ctypes.CDLL(torch._C.__file__).torch_parallel_for
    return ctypes.cast(function, ctypes.c_void_p).value or 0


_PARALLEL_FOR = _find_parallel_for()


def is_worth(work: int) -> bool:
    return bool(work >= LEAST_WORK * torch.get_num_threads())


def is_finite(x: Tensor) -> bool:
    """Tell whether x surely holds no NaN and no infinity.

    PyTorch multiplies by weights of zero and respool skips them, so only PyTorch's own filters
    spread those values exactly as far as it does.
    """
    return math.isfinite(x.sum().item())


def memory_format_of(x: Tensor) -> Any:
    """Return the order in which most of PyTorch's operators store their result for this input.

    That is channels-last if each axis, taken in that order, steps over the one before it. Where the
    strides fit both orders, PyTorch takes channels first.
    """
    shape, strides, rank = x.shape, x.stride(), x.dim()
    if rank not in _CHANNELS_LAST or strides[1] == 0:
        return torch.contiguous_format
    span = strides[1]
    for axis in (1, *range(rank - 1, 1, -1), 0):
        if strides[axis] < span or (axis == 0 and span == strides[1]):
            return torch.contiguous_format
        span = strides[axis] * shape[axis]
    return _CHANNELS_LAST[rank]


class Planned(NamedTuple):
    plan: _core.Plan
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    returns_indices: bool

    def run(self, x: Tensor, *coordinates: Tensor) -> Any:
        out = x.new_empty_strided(self.shape, self.strides)
        if self.returns_indices:
            out = out, torch.empty_like(out, dtype=torch.int64)
        self.plan._run_on_threads(_PARALLEL_FOR, out, x, *coordinates)
        return out


def plan(
    function: Callable[..., object], tensors: Sequence[Tensor], memory_format: Any, **keywords: Any
) -> Planned | None:
    """Plan function(*tensors, **keywords). None if respool refuses, or if anything is empty."""
    try:
        shape = _core.output_shape(function, *(t.shape for t in tensors[:2]), **keywords)
        if 0 in shape or 0 in tensors[0].shape:
            return None
        y = torch.empty(shape, dtype=tensors[0].dtype, device="cpu", memory_format=memory_format)
        indices = keywords.get("return_indices", False)
        out = (y, torch.empty_like(y, dtype=torch.int64)) if indices else y
        bound = _core.plan(function, *tensors, out=out, threads=1, **keywords)
    except ValueError:
        return None
    return Planned(bound, shape, y.stride(), indices)


_layers: dict[tuple[Any, ...], Planned | None] = {}


def _describe(argument: Any) -> Any:
    if isinstance(argument, torch.Tensor):
        return argument.shape, argument.stride(), argument.dtype
    return tuple(argument) if isinstance(argument, list) else argument


def remembered(planner: Callable[..., Planned | None]) -> Callable[..., Planned | None]:
    """Keep a planner's answer for each layer, so it must not read its tensors' values.

    Between a model's layers the caches are cold, and checking arguments and planning take several
    times as long as a small layer does.
    """

    @functools.wraps(planner)
    def recall(*arguments: Any) -> Planned | None:
        layer = planner, torch.get_num_threads(), *map(_describe, arguments)
        try:
            return _layers[layer]
        except KeyError:
            if len(_layers) >= _MOST_LAYERS:
                _layers.clear()
        planned = _layers[layer] = planner(*arguments)
        return planned

    return recall
