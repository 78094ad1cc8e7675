"""PyTorch, through its usual functions and through their `out=` forms."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from race.entrant import Entrant, Entry, Ways
from race.rows import Array, Layer

KERNELS = torch._C._nn
LINEAR_MODES = {1: "linear", 2: "bilinear", 3: "trilinear"}


def tensor(array: Array) -> Any:
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.view(np.uint16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def batch_tensor(array: Array) -> Any:
    """NumPy gives a batch of one any stride, and PyTorch reads that stride to tell the layout."""
    view = tensor(array)
    return view.as_strided(view.shape, (view[0].numel(), *view.stride()[1:]))


def entry(layer: Layer, call: Callable[[], Any]) -> Entry:
    def read(result: Any) -> tuple[Array, Array]:
        y, indices = result if isinstance(result, tuple) else (result, None)
        y = y.int_repr() if y.is_quantized else y
        if not layer.row.indices:
            return y.double().numpy(), layer.indices
        # PyTorch counts within each plane.
        plane_starts = np.arange(0, layer.x.size, layer.x[0, 0].size).reshape(1, -1, 1, 1)
        return y.numpy(), indices.numpy() + plane_starts

    return Entry(call, read)


def resize_calls(layer: Layer, x: Any, y: Any) -> dict[str, Callable[[], Any]]:
    row, size = layer.row, layer.row.sizes[2:]
    mode = {"nearest": "nearest", "cubic": "bicubic", "lanczos": "lanczos"}.get(str(row.mode))
    mode = mode or LINEAR_MODES[row.spatial_rank]
    name = f"upsample_{mode}{row.spatial_rank}d"
    kernel = getattr(KERNELS, f"_{name}_aa" if row.antialias else name)
    corners = {} if mode == "nearest" else {"align_corners": row.align_corners}
    resize = partial(
        functional.interpolate, size=size, mode=mode, antialias=row.antialias, **corners
    )
    if row.dtype in ("uint16", "int16"):
        return {"through float32": lambda: resize(x.float()).round_().to(x.dtype)}
    return {
        "interpolate": partial(resize, x),
        "out=": partial(kernel, x, size, *corners.values(), out=y),
    }


def pool_calls(layer: Layer, x: Any, y: Any) -> dict[str, Callable[[], Any]]:
    row, rank = layer.row, layer.row.spatial_rank
    window = row.attrs["kernel_shape"], row.attrs["strides"], row.attrs["pads"][:rank]
    options = {"ceil_mode": bool(row.attrs.get("ceil_mode"))}
    if row.op == "AveragePool":
        options["count_include_pad"] = bool(row.attrs.get("count_include_pad"))
        average = partial(getattr(functional, f"avg_pool{rank}d"), x, *window, **options)
        return {"avg_pool": average} | ({"out=": partial(average, out=y)} if rank > 1 else {})
    max_pool = getattr(functional, f"max_pool{rank}d")
    calls: dict[str, Callable[[], Any]] = {
        "max_pool": partial(max_pool, x, *window, return_indices=row.indices, **options)
    }
    if rank > 1:
        with_indices = getattr(KERNELS, f"max_pool{rank}d_with_indices")
        out = y, torch.empty_like(y, dtype=torch.int64)
        calls["out="] = partial(with_indices, x, *window, out=out, **options)
    if row.dtype == "uint8":
        quantised = torch._make_per_tensor_quantized_tensor(x, 1.0, 0)
        calls["quantised"] = partial(max_pool, quantised, *window, **options)
    return calls


def unpool_calls(layer: Layer, x: Any, y: Any) -> dict[str, Callable[[], Any]]:
    places = batch_tensor(layer.places % layer.y[0, 0].size)
    unpool = partial(KERNELS.max_unpool2d, x, places, layer.row.sizes[2:])
    return {"max_unpool": unpool, "out=": partial(unpool, out=y)}


def global_calls(_layer: Layer, x: Any, y: Any) -> dict[str, Callable[[], Any]]:
    return {
        "mean": partial(torch.mean, x, tuple(range(2, x.dim())), True, out=y),
        "avg_pool": partial(functional.avg_pool2d, x, x.shape[2:], out=y),
    }


def box_calls(layer: Layer, x: Any, y: Any) -> dict[str, Callable[[], Any]]:
    import torchvision  # Installed only for these rows.

    attrs, (rois, images) = layer.row.attrs, map(tensor, layer.operands.values())
    align = partial(
        torchvision.ops.roi_align,
        x,
        torch.cat([images[:, None].float(), rois], 1),
        layer.row.sizes[2:],
        sampling_ratio=attrs["sampling_ratio"],
        aligned=attrs["coordinate_transformation_mode"] == "half_pixel",
    )
    return {"torchvision": in_layout_of(y, align)}


def grid_calls(layer: Layer, x: Any, y: Any) -> dict[str, Callable[[], Any]]:
    row = layer.row
    sample = partial(
        functional.grid_sample,
        x,
        tensor(layer.operands["grid"]),
        padding_mode=row.attrs.get("padding_mode", "zeros"),
        align_corners=bool(row.attrs.get("align_corners")),
    )
    return {"grid_sample": in_layout_of(y, sample)}


def in_layout_of(y: Any, planar_call: Callable[[], Any]) -> Callable[[], Any]:
    return planar_call if y.is_contiguous() else lambda: y.copy_(planar_call())


def ways(layer: Layer) -> Ways:
    torch.set_num_threads(layer.threads)
    torch.set_grad_enabled(False)
    if min(layer.x.strides) < 0 or layer.row.crop or layer.row.mode == "area":
        return {}
    makers = {
        "Resize": resize_calls,
        "MaxUnpool": unpool_calls,
        "GlobalAveragePool": global_calls,
        "RoiAlign": box_calls,
        "GridSample": grid_calls,
    }
    calls = makers.get(layer.row.op, pool_calls)(
        layer, batch_tensor(layer.x), batch_tensor(layer.y)
    )
    return {name: partial(entry, layer, call) for name, call in calls.items()}


PYTORCH = Entrant("PyTorch", str(torch.__version__), ways)
