"""SIMD kernels for tensor resize and pooling.

Functions take NumPy arrays and DLPack tensors with any strides, without copying them. Keywords
are ONNX's attribute and input names, with ONNX's values and defaults. A bad value raises
ValueError and leaves the output untouched.

respool.onnx_backend needs onnx, respool.onnxruntime needs onnxruntime, and respool.torch needs
PyTorch. Each is imported when it is first used.
"""

import copyreg
import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from respool._core import (
    Plan,
    __version__,
    adaptive_average_pool,
    adaptive_max_pool,
    average_pool,
    global_average_pool,
    global_lp_pool,
    global_max_pool,
    grid_sample,
    lp_pool,
    max_pool,
    max_unpool,
    output_shape,
    plan,
    resize,
    resize_yuv,
    roi_align,
    targets,
)

__all__ = [
    "Plan",
    "__version__",
    "adaptive_average_pool",
    "adaptive_max_pool",
    "average_pool",
    "global_average_pool",
    "global_lp_pool",
    "global_max_pool",
    "grid_sample",
    "lp_pool",
    "max_pool",
    "max_unpool",
    "output_shape",
    "plan",
    "resize",
    "resize_yuv",
    "roi_align",
    "targets",
]

# Worker processes receive functions pickled by name. NB_DOMAIN makes this type respool's own.
copyreg.pickle(type(resize), lambda function: function.__name__)

if TYPE_CHECKING:
    from respool import onnx_backend as onnx_backend
    from respool import onnxruntime as onnxruntime
    from respool import torch as torch
else:

    def __getattr__(name: str) -> ModuleType:
        if name in {"onnx_backend", "onnxruntime", "torch"}:
            return importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
