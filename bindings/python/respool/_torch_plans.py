"""Plans that run on PyTorch's threads, and the memory of which layer has which.

Between a model's layers the caches are cold, and checking arguments and planning take several times
as long as a small layer does.
"""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import torch

from respool import _core

Tensor: TypeAlias = Any
# One of respool's functions and its keywords, or None to leave the work to PyTorch.
Call: TypeAlias = tuple[Callable[..., object], dict[str, Any]] | None

_MOST_LAYERS = 256


def _find_parallel_for() -> int:
    """The address of the way into PyTorch's thread pool, or 0 before PyTorch 2.10."""
    # A library finds the symbols of those that it depends on.
    extension = ctypes.CDLL(torch._C.__file__)
    return ctypes.cast(getattr(extension, "torch_parallel_for", 0), ctypes.c_void_p).value or 0


_PARALLEL_FOR = _find_parallel_for()


class Planned(NamedTuple):
    plan: _core.Plan
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    def run(self, x: Tensor, grid: Tensor = None) -> Tensor:
        y = x.new_empty_strided(self.shape, self.strides)
        self.plan._run_on_threads(_PARALLEL_FOR, x.detach() if x.requires_grad else x, grid, y)
        return y


def plan(call: Call, tensors: Sequence[Tensor], memory_format: Any) -> Planned | None:
    """None if PyTorch must do it, which also gives its own message for a bad argument."""
    if call is None or (not _PARALLEL_FOR and torch.get_num_threads() > 1):
        return None
    function, keywords = call
    inputs = [t.detach() for t in tensors]
    try:
        shape = _core.output_shape(function, *(t.shape for t in inputs), **keywords)
        if 0 in shape:
            return None
        y = torch.empty(shape, dtype=inputs[0].dtype, device="cpu", memory_format=memory_format)
        return Planned(
            _core.plan(function, *inputs, out=y, threads=1, **keywords), shape, y.stride()
        )
    except ValueError:
        return None


_layers: dict[tuple[Any, ...], Planned | None] = {}


def remembered(
    kind: object, x: Tensor, arguments: tuple[Any, ...], make: Callable[[], Planned | None]
) -> Planned | None:
    """Return what `make` gave for this layer, which must not depend on the values in x."""
    # Unlike the arguments themselves, their text can be hashed, and tells 2 from 2.0.
    layer = kind, x.shape, x.stride(), x.dtype, repr(arguments), torch.get_num_threads()
    try:
        return _layers[layer]
    except KeyError:
        if len(_layers) >= _MOST_LAYERS:
            _layers.clear()
    planned = _layers[layer] = make()
    return planned
