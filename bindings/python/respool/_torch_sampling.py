"""Kernels for PyTorch's grid sampling and torchvision's roi_align.

In 16 bits PyTorch rounds its coordinates to that type, so only wider floats are taken.
"""

import math
from functools import partial

import numpy as np
import torch

from respool import _core
from respool._torch_plans import (
    MOST_INPUTS_PER_OUTPUT,
    WIDE_FLOATS,
    Kernel,
    Planned,
    Tensor,
    is_finite,
    is_worth,
    plan,
    remembered,
)

# respool treats a coordinate that is further out, or NaN, by a rule of its own.
_FARTHEST_PIXEL = 1 << 22
# By rank and PyTorch's number for the mode. Nearest is missing, because which pixel PyTorch picks
# near a tie depends on how its kernel was compiled.
_GRID_MODES = {(2, 0): "linear", (2, 2): "cubic", (3, 0): "linear"}
_PADDING_MODES = {0: "zeros", 1: "border", 2: "reflection"}


def _is_worth_sampling(x: Tensor, coordinates: Tensor, outputs: int) -> bool:
    # Checking the values costs about as much again as a call does.
    return (
        x.dtype in WIDE_FLOATS
        and coordinates.dtype == x.dtype
        and is_worth(outputs // 2)
        and x.numel() <= MOST_INPUTS_PER_OUTPUT * outputs
    )


def _is_within(coordinates: Tensor, limit: float) -> bool:
    return all(abs(end.item()) < limit for end in coordinates.aminmax())


@remembered
def _plan_grid_sample(
    rank: int, x: Tensor, grid: Tensor, mode: int, padding_mode: int, align_corners: bool
) -> Planned | None:
    if x.dim() != rank + 2 or (rank, mode) not in _GRID_MODES or padding_mode not in _PADDING_MODES:
        return None
    if not _is_worth_sampling(x, grid, math.prod(grid.shape[:-1]) * x.shape[1]):
        return None
    return plan(
        _core.grid_sample,
        [x, grid],
        torch.contiguous_format,
        mode=_GRID_MODES[rank, mode],
        padding_mode=_PADDING_MODES[padding_mode],
        align_corners=align_corners,
    )


def _grid_sample(rank: int, x: Tensor, grid: Tensor, *options: int) -> Tensor | None:
    grid = grid.detach()
    planned = _plan_grid_sample(rank, x, grid, *options)
    if planned is None or not _is_within(grid, _FARTHEST_PIXEL / max(x.shape[2:])):
        return None
    return planned.run(x, grid) if is_finite(x) else None


@remembered
def _plan_roi_align(
    x: Tensor, rois: Tensor, scale: float, height: int, width: int, samples: int, aligned: bool
) -> Planned | None:
    if x.dim() != 4 or rois.dim() != 2 or rois.shape[1] != 5:
        return None
    if not _is_worth_sampling(x, rois, len(rois) * x.shape[1] * height * width):
        return None
    # respool's scale is always float32.
    if scale <= 0 or (x.dtype == torch.float64 and float(np.float32(scale)) != scale):
        return None
    return plan(
        _core.roi_align,
        [x, rois[:, 1:], rois.new_empty(len(rois), dtype=torch.int64)],
        torch.contiguous_format,
        output_height=height,
        output_width=width,
        sampling_ratio=max(samples, 0),
        spatial_scale=scale,
        coordinate_transformation_mode="half_pixel" if aligned else "output_half_pixel",
    )


def _roi_align(x: Tensor, rois: Tensor, scale: float, *options: int) -> Tensor | None:
    """A row of `rois` is an index into the batch, then x1, y1, x2 and y2."""
    rois = rois.detach()
    planned = _plan_roi_align(x, rois, scale, *options)
    if planned is None or not _is_within(rois, _FARTHEST_PIXEL / max(scale, 1) - 1):
        return None
    # torchvision may fail on a box that is inside out.
    if (rois[:, 3:] < rois[:, 1:3]).any() or not is_finite(x):
        return None
    return planned.run(x, rois[:, 1:], rois[:, 0].long())


KERNELS: dict[str, Kernel] = {
    "aten::grid_sampler_2d": partial(_grid_sample, 2),
    "aten::grid_sampler_3d": partial(_grid_sample, 3),
    "torchvision::roi_align": _roi_align,
}
