"""Puts respool's kernels in PyTorch's dispatcher, just above PyTorch's own.

They take the key BackendSelect, which every call passes last, after autograd, modes and compilers.
Replacing the CPU kernels instead would be worse: from Python, a replaced kernel can only be called
with the GIL held, so every thread's pooling would run one at a time. This way nothing is replaced,
and a call that respool declines simply goes on down.
"""

import functools
import threading
from collections.abc import Callable
from typing import Any

import torch
from torch._C._dynamo import eval_frame

from respool import _torch_pooling, _torch_resize, _torch_sampling
from respool._torch_plans import Kernel, Tensor

_Key = torch._C.DispatchKey
_BACKENDS = torch._C._dispatch_keyset_full_after(_Key.BackendSelect)
# The keys of a call on plain CPU tensors. A mode, a function transform, a lazy negation or a tensor
# that is sparse or quantised adds others.
_LAST_STOP = torch._C.DispatchKeySet(_Key.CPU).add(_Key.BackendSelect)
_PLAIN = {_LAST_STOP.raw_repr(), _LAST_STOP.add(_Key.AutogradCPU).raw_repr()}

KERNELS: dict[str, Kernel] = {
    **_torch_pooling.KERNELS,
    **_torch_resize.KERNELS,
    **_torch_sampling.KERNELS,
}


class _Switch(threading.local):
    everywhere = False
    depth = 0  # How many enabled() contexts this thread is inside.


switch = _Switch()


def _needs_autograd(x: Tensor) -> bool:
    has_tangents = torch.autograd.forward_ad._current_level >= 0
    return bool(has_tangents or (x.requires_grad and torch.is_grad_enabled()))


def _hidden_from_dynamo(function: Callable[..., Any]) -> Callable[..., Any]:
    """Keep torch.compile from compiling a kernel that runs between two of its graphs.

    torch.compiler.disable would do that too, but it leaves a mark on exported graphs.
    """
    skip = eval_frame._FrameAction.SKIP
    eval_frame.set_code_exec_strategy(function.__code__, eval_frame._FrameExecStrategy(skip, skip))
    return function


def _register(library: Any, name: str, key: str) -> None:
    kernel, is_above_autograd = KERNELS[name], key == "AutogradCPU"

    # torchvision may be imported later, so its operator is looked up on the first call.
    @functools.cache
    def operator() -> Any:
        namespace, _, short_name = name.partition("::")
        return getattr(getattr(torch.ops, namespace), short_name).default

    @_hidden_from_dynamo
    def run(keys: Any, x: Tensor, *arguments: Any) -> Any:
        if (switch.depth or switch.everywhere) and keys.raw_repr() in _PLAIN:
            with torch._C.DisableTorchFunction():
                if not (is_above_autograd and _needs_autograd(x)):
                    result = _attempt(kernel, x, arguments)
                    if result is not None:
                        return result
        return operator().redispatch(keys & _BACKENDS, x, *arguments)

    library.impl(name, run, key, with_keyset=True)


def _attempt(kernel: Kernel, x: Tensor, arguments: tuple[Any, ...]) -> Any:
    try:
        return kernel(x.detach() if x.requires_grad else x, *arguments)
    except (ValueError, BufferError):
        # PyTorch may accept what respool refuses, and otherwise raises its own error.
        return None


_libraries = {name: torch.library.Library(name, "IMPL") for name in ("aten", "torchvision")}
for _name in KERNELS:
    _register(_libraries[_name.partition("::")[0]], _name, "BackendSelect")

# On the way to autograd, PyTorch rewrites these as pooling with indices, which is much more work.
# So respool also meets them there. Their CPU kernel is that same rewriting, which dispatches afresh
# and so reaches autograd when respool declines.
for _name in ("aten::max_pool1d", "aten::max_pool2d", "aten::max_pool3d"):
    if not torch._C._dispatch_has_kernel_for_dispatch_key(_name, "CPU"):
        _register(_libraries["aten"], _name, "AutogradCPU")
