"""Every operator that respool takes gives what PyTorch's own kernel does, or the same error."""

import functools
import math
import os
import random

import numpy as np
import pytest
import torch
import torch.nn.functional as F  # noqa: N812
import torchvision

import respool.torch
from respool._torch_dispatch import KERNELS

CASES = int(300 * float(os.environ.get("RESPOOL_TEST_SCALE", "1")))
TYPES = [
    *[torch.float32] * 4,
    *[torch.float64, torch.uint8] * 2,
    *[torch.float16, torch.bfloat16, torch.int32],
]
# Of the largest value. PyTorch rounds its coordinates, which run into hundreds, to the same type.
ROUNDING = {torch.float64: 1e-12, torch.float32: 1e-4, torch.float16: 1e-3, torch.bfloat16: 8e-3}
LINEAR = {1: "linear", 2: "bilinear", 3: "trilinear"}
FILTERS = ["bilinear", "bicubic", "lanczos"]


def outcome(call):
    try:
        result = call()
    except (RuntimeError, ValueError, TypeError, IndexError) as error:
        return type(error), str(error)
    return list(result) if isinstance(result, tuple) else [result]


def assert_unchanged(call, exact, label):
    theirs = outcome(call)
    with respool.torch.enabled():
        ours = outcome(call)
    if isinstance(theirs, tuple) or isinstance(ours, tuple):
        assert ours == theirs, label
        return
    for a, b in zip(ours, theirs, strict=True):
        assert (a.shape, a.stride()) == (b.shape, b.stride()), label
        error = 0
        if not exact and b.is_floating_point() and b.numel():
            error = ROUNDING[b.dtype] * max(1, b.nan_to_num(0, 0, 0).abs().max().item())
        torch.testing.assert_close(
            a, b, rtol=0, atol=error, equal_nan=True, msg=lambda text: f"{label}\n{text}"
        )


def with_any_strides(rng, x):
    order = list(range(x.dim()))
    kind = rng.choice(["first", "first", "last", "last", "permuted"])
    if kind == "last":
        order.append(order.pop(1))
    elif kind == "permuted":
        rng.shuffle(order)
    stored = x.permute(order).clone(memory_format=torch.contiguous_format)
    axis, oddity = rng.randrange(x.dim()), rng.randrange(10)
    if oddity == 0:
        stored = torch.stack([stored, stored], axis + 1).select(axis + 1, 1)
    elif oddity == 1:
        stored = stored.narrow(axis, 0, 1).expand(stored.shape)
    elif oddity == 2:  # The stride of an axis of length 1 says nothing, but PyTorch reads it.
        pairs = zip(stored.shape, stored.stride(), strict=True)
        strides = [rng.choice([1, 7, x.numel()]) if n == 1 else step for n, step in pairs]
        stored = stored.as_strided(stored.shape, strides)
    return stored.permute([order.index(axis) for axis in range(x.dim())])


def length(rng, rank):
    return rng.randint(1, rng.choice([3, 12, *[{1: 200, 2: 90, 3: 14}[rank]] * 3]))


def any_input(rng, rank, types=TYPES):
    dtype = rng.choice(types)
    shape = [rng.choice([1, 1, 2]), rng.choice([1, 2, 3, 3, 4, 5, 17])]
    x = torch.rand(*shape, *(length(rng, rank) for _ in range(rank)), dtype=torch.float64)
    if not dtype.is_floating_point:
        return with_any_strides(rng, (x * 256).to(dtype))
    if rng.random() < 0.2:
        x = (x * 4).floor() / 4  # Equal maxima.
    if rng.random() < 0.15:
        x[torch.rand(x.shape) < 0.2] = rng.choice([math.nan, math.inf, -math.inf])
    return with_any_strides(rng, (2 * x - 1).to(dtype))


def per_axis(rng, rank, draw):
    return draw() if rng.random() < 0.3 else [draw() for _ in range(rank)]


def flag(rng):
    return rng.random() < 0.5


def window(rng, rank):
    keywords = {"kernel_size": per_axis(rng, rank, lambda: rng.choice([1, 2, 2, 3, 3, 3, 4, 5, 7]))}
    if rng.random() < 0.7:
        keywords["stride"] = per_axis(rng, rank, lambda: rng.choice([1, 2, 3] * 20 + [0, -1]))
    if flag(rng):
        keywords["padding"] = per_axis(rng, rank, lambda: rng.choice([0, 1, 1] * 9 + [2, 3, -1]))
    return {**keywords, "ceil_mode": flag(rng)}


def max_pool(rng, rank):
    dilation = per_axis(rng, rank, lambda: rng.choice([1, 1, 1, 2, 3]))
    keywords = {**window(rng, rank), "dilation": dilation, "return_indices": flag(rng)}
    return getattr(F, f"max_pool{rank}d"), [any_input(rng, rank)], keywords


def avg_pool(rng, rank):
    keywords = {**window(rng, rank), "count_include_pad": flag(rng)}
    if rank > 1 and rng.random() < 0.1:
        keywords["divisor_override"] = rng.randint(0, 3)
    return getattr(F, f"avg_pool{rank}d"), [any_input(rng, rank)], keywords


def adaptive_max_pool(rng, rank):
    size = per_axis(rng, rank, lambda: rng.randint(1, 12))
    keywords = {"output_size": size, "return_indices": flag(rng)}
    return getattr(F, f"adaptive_max_pool{rank}d"), [any_input(rng, rank)], keywords


def adaptive_avg_pool(rng, rank):
    keywords = {"output_size": per_axis(rng, rank, lambda: rng.randint(0, 12))}
    return getattr(F, f"adaptive_avg_pool{rank}d"), [any_input(rng, rank)], keywords


def output_lengths(rng, rank):
    if flag(rng):
        return {"size": per_axis(rng, rank, lambda: length(rng, rank))}

    def factor():
        return rng.choice([0.3, 0.5, 0.7, 1.0, 1.01, 1.5, 2.0, 2.02, 3.0, rng.uniform(0.2, 2.5)])

    recompute = rng.choice([None, None, True])
    return {"scale_factor": per_axis(rng, rank, factor), "recompute_scale_factor": recompute}


def nearest(rng, rank):
    keywords = {"mode": rng.choice(["nearest", "nearest-exact"]), **output_lengths(rng, rank)}
    return F.interpolate, [any_input(rng, rank)], keywords


def repeatable(draw):
    """Draws again in place of a uint8 filter with a side of 1, where PyTorch reads stray memory."""

    @functools.wraps(draw)
    def redraw(rng, rank):
        function, [x], keywords = draw(rng, rank)
        sides = np.array(x.shape[2:])
        sizes = keywords.get("size") or np.floor(sides * keywords["scale_factor"])
        if x.dtype == torch.uint8 and 1 in np.append(sides, sizes):
            return redraw(rng, rank)
        return function, [x], keywords

    return redraw


@repeatable
def linear(rng, rank):
    keywords = {"mode": LINEAR[rank], "align_corners": rng.random() < 0.3}
    return F.interpolate, [any_input(rng, rank)], {**keywords, **output_lengths(rng, rank)}


@repeatable
def picture(rng, rank):
    mode, antialias = rng.choice(
        [(mode, antialias) for mode in ("bilinear", "bicubic") for antialias in (False, True)]
        + [("lanczos", True)]
    )
    keywords = {"mode": mode, "antialias": antialias, "align_corners": rng.random() < 0.2}
    x = any_input(rng, rank, [*TYPES, *[torch.uint8] * 5])
    return F.interpolate, [x], {**keywords, **output_lengths(rng, rank)}


def wraps_offsets(x):
    """Whether PyTorch's grid_sample reads stray memory, so that two of its own runs may differ.

    For planes of 16-bit floats, which respool leaves to it, it computes offsets in 16 bits too.
    """
    last = sum((n - 1) * step for n, step in zip(x.shape[2:], x.stride()[2:], strict=True))
    return x.dim() == 4 and x.element_size() == 2 and last >= 1 << 15


def grid_sample(rng, rank):
    x = any_input(rng, rank)
    while wraps_offsets(x):
        x = any_input(rng, rank)
    grid = torch.rand(len(x), *(length(rng, rank) for _ in range(rank)), rank) * 3 - 1.5
    if rng.random() < 0.2:
        grid = (grid * 4).round() / 4  # Edges, centres and ties.
    if rng.random() < 0.05:
        grid[0, 0] = rng.choice([math.nan, 1e7])
    keywords = {
        "mode": rng.choice(["bilinear", "bilinear", "bicubic", "nearest"]),
        "padding_mode": rng.choice(["zeros", "border", "reflection"]),
        "align_corners": flag(rng),
    }
    return F.grid_sample, [x, with_any_strides(rng, grid.to(x.dtype))], keywords


def roi_align(rng, rank):
    x, count = any_input(rng, rank, TYPES[:6]), rng.randint(0, 20)
    scale = rng.choice([1.0, 0.25, 0.3])
    extent = torch.tensor(x.shape[:1:-1]) / scale
    starts = (torch.rand(count, 2) * 1.4 - 0.3) * extent
    boxes = torch.cat([starts, starts + torch.rand(count, 2) * extent], 1)
    if flag(rng):
        boxes = boxes.round()  # Samples fall exactly on the edges, beyond which they are zero.
    rois = torch.cat([torch.randint(len(x), (count, 1)), boxes], 1).to(x.dtype)
    keywords = {
        "output_size": per_axis(rng, rank, lambda: rng.randint(1, 9)),
        "spatial_scale": scale,
        "sampling_ratio": rng.choice([-1, 0, 1, 2, 3]),
        "aligned": flag(rng),
    }
    return torchvision.ops.roi_align, [x, rois], keywords


# How to draw a call, its rank, and the operators that respool must be seen to take.
FAMILIES = [
    (max_pool, 1, {"max_pool1d", "max_pool2d_with_indices"}),
    (avg_pool, 1, {"avg_pool2d"}),
    (adaptive_max_pool, 1, {"adaptive_max_pool2d"}),
    (adaptive_avg_pool, 1, {"_adaptive_avg_pool2d"}),
    *[(max_pool, n, {f"max_pool{n}d", f"max_pool{n}d_with_indices"}) for n in (2, 3)],
    *[(avg_pool, n, {f"avg_pool{n}d"}) for n in (2, 3)],
    *[(adaptive_max_pool, n, {f"adaptive_max_pool{n}d"}) for n in (2, 3)],
    *[(adaptive_avg_pool, n, {f"_adaptive_avg_pool{n}d"}) for n in (2, 3)],
    *[(nearest, n, {f"upsample_nearest{n}d", f"_upsample_nearest_exact{n}d"}) for n in LINEAR],
    *[(linear, n, {f"upsample_{LINEAR[n]}{n}d"}) for n in LINEAR],
    (picture, 2, {"upsample_bicubic2d", *(f"_upsample_{mode}2d_aa" for mode in FILTERS)}),
    *[(grid_sample, n, {f"grid_sampler_{n}d"}) for n in (2, 3)],
    (roi_align, 2, {"roi_align"}),
]


def test_the_families_cover_every_operator():
    covered = set().union(*(operators for _, _, operators in FAMILIES))
    assert covered == {name.partition("::")[2] for name in KERNELS}


@pytest.mark.parametrize(
    ("draw", "rank", "operators"),
    [pytest.param(*family, id=f"{family[0].__name__}{family[1]}d") for family in FAMILIES],
)
def test_random_calls(runs, draw, rank, operators):
    for seed in range(CASES):
        torch.manual_seed(seed)
        function, tensors, keywords = draw(random.Random(seed), rank)
        layouts = [(t.dtype, t.shape, t.stride()) for t in tensors]
        assert_unchanged(
            lambda: function(*tensors, **keywords),  # noqa: B023
            exact=draw in (max_pool, adaptive_max_pool, nearest),
            label=f"seed {seed}: {layouts} {keywords}",
        )
    for operator in operators:
        assert runs.count(operator) > CASES / 30, operator


@pytest.fixture(scope="module")
def op_infos():
    from torch.testing._internal.common_methods_invocations import op_db

    return {info.full_name.removeprefix("nn.functional."): info for info in op_db}


@pytest.mark.parametrize(
    "name",
    [
        *[
            f"{a}{kind}_pool{n}d"
            for a in ("", "adaptive_")
            for kind in ("avg", "max")
            for n in LINEAR
        ],
        *[f"interpolate.{mode}" for mode in ["nearest", "nearest-exact", "area", "bicubic"]],
        *[f"interpolate.{mode}" for mode in LINEAR.values()],
        "_upsample_bilinear2d_aa",
        "grid_sample",
        "grid_sampler_2d",
        "grid_sampler_3d",
    ],
)
def test_pytorchs_own_samples(runs, op_infos, name):
    info = op_infos[name]
    for dtype in [torch.float32, torch.float64, torch.bfloat16, torch.uint8]:
        if not info.supports_dtype(dtype, "cpu"):
            continue
        samples = list(info.reference_inputs("cpu", dtype))
        if "grid" in name:
            samples = [sample for sample in samples if not wraps_offsets(sample.input)]
        if info.error_inputs_func and dtype == torch.float32:
            samples += [error.sample_input for error in info.error_inputs("cpu")]
        for sample in samples:
            assert_unchanged(
                lambda: info.op(sample.input, *sample.args, **sample.kwargs),  # noqa: B023
                exact="max" in name or "nearest" in name,
                label=f"{dtype}: {sample.summary()}",
            )
    assert runs
