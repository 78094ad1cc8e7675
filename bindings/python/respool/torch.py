"""PyTorch's own interpolation, pooling and sampling, computed by respool.

::

    with respool.torch.enabled():
        y = model(x)
    y = respool.torch.interpolate(x, scale_factor=2, mode="bilinear")

respool works inside PyTorch's dispatcher, beneath autograd, compilers and modes, and leaves a call
to PyTorch's kernel wherever it would be slower or give another result. Importing this module
registers it there, so import it before other threads use PyTorch.
"""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch

from respool._torch_dispatch import switch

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
    "enable",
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


def enable() -> None:
    """Use respool beneath PyTorch from now on, in every thread of this process."""
    type(switch).everywhere = True


@contextmanager
def enabled() -> Iterator[None]:
    """Return a context in which the calling thread uses respool beneath PyTorch."""
    # A compiler only records operators, and they are the same with and without respool.
    if torch.compiler.is_compiling():
        yield
        return
    switch.depth += 1
    try:
        yield
    finally:
        switch.depth -= 1


def _with_respool(name: str) -> Callable[..., Any]:
    theirs = getattr(torch.nn.functional, name)

    @functools.wraps(theirs, assigned=(), updated=())
    def call(*arguments: Any, **keywords: Any) -> Any:
        with enabled():
            return theirs(*arguments, **keywords)

    call.__name__ = call.__qualname__ = name
    call.__doc__ = f"Call torch.nn.functional.{name} under enabled()."
    return call


interpolate = _with_respool("interpolate")
grid_sample = _with_respool("grid_sample")
max_pool1d = _with_respool("max_pool1d")
max_pool2d = _with_respool("max_pool2d")
max_pool3d = _with_respool("max_pool3d")
avg_pool1d = _with_respool("avg_pool1d")
avg_pool2d = _with_respool("avg_pool2d")
avg_pool3d = _with_respool("avg_pool3d")
adaptive_max_pool1d = _with_respool("adaptive_max_pool1d")
adaptive_max_pool2d = _with_respool("adaptive_max_pool2d")
adaptive_max_pool3d = _with_respool("adaptive_max_pool3d")
adaptive_avg_pool1d = _with_respool("adaptive_avg_pool1d")
adaptive_avg_pool2d = _with_respool("adaptive_avg_pool2d")
adaptive_avg_pool3d = _with_respool("adaptive_avg_pool3d")
lp_pool1d = _with_respool("lp_pool1d")
lp_pool2d = _with_respool("lp_pool2d")
lp_pool3d = _with_respool("lp_pool3d")
max_unpool1d = _with_respool("max_unpool1d")
max_unpool2d = _with_respool("max_unpool2d")
max_unpool3d = _with_respool("max_unpool3d")
