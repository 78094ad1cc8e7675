"""The PyTorch calls of docs/compatibility.md."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F  # noqa: N812
from support import assert_close, assert_same, channels_last, noise

import respool

SHAPES = {1: (2, 3, 23), 2: (2, 5, 19, 23), 3: (1, 3, 7, 11, 13)}
SIZES = {1: [[9], [51]], 2: [[7, 9], [41, 30], [1, 51]], 3: [[3, 16, 5]]}
LINEAR = {1: "linear", 2: "bilinear", 3: "trilinear"}
FLOOR = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
ALIGNED = {"coordinate_transformation_mode": "align_corners"}
ANTIALIAS = {"antialias": 1, "exclude_outside": 1, "cubic_coeff_a": -0.5}

INTERPOLATIONS = [
    *[(rank, {"mode": "nearest"}, FLOOR) for rank in SHAPES],
    *[(rank, {"mode": "nearest-exact"}, {"nearest_mode": "round_prefer_ceil"}) for rank in SHAPES],
    *[(rank, {"mode": mode}, {"mode": "linear"}) for rank, mode in LINEAR.items()],
    *[
        (rank, {"mode": mode, "align_corners": True}, {"mode": "linear", **ALIGNED})
        for rank, mode in LINEAR.items()
    ],
    (2, {"mode": "bicubic"}, {"mode": "cubic"}),
    (2, {"mode": "bicubic", "align_corners": True}, {"mode": "cubic", **ALIGNED}),
    (2, {"mode": "bilinear", "antialias": True}, {"mode": "linear", **ANTIALIAS}),
    (2, {"mode": "bicubic", "antialias": True}, {"mode": "cubic", **ANTIALIAS}),
]

ranks = pytest.mark.parametrize("rank", SHAPES)
windows = pytest.mark.parametrize(
    ("kernel", "stride", "padding"), [(2, 2, 0), (3, 2, 1), (3, 1, 1), (4, 3, 2)]
)
ceil_modes = pytest.mark.parametrize("ceil_mode", [False, True])


@pytest.fixture(params=[np.asarray, channels_last], ids=["first", "last"])
def x(request, rank):
    return torch.from_numpy(request.param(noise(*SHAPES[rank])))


def functional(name, rank):
    return getattr(F, f"{name}{rank}d")


def window(rank, kernel, stride, padding):
    return {
        "kernel_shape": [kernel] * rank,
        "strides": [stride] * rank,
        "pads": [padding] * 2 * rank,
    }


def assert_same_maxima(x, ours, theirs):
    assert_same(ours[0], theirs[0].numpy())
    assert_same(ours[1] % x[0, 0].numel(), theirs[1].numpy())


@pytest.mark.parametrize(("rank", "theirs", "ours"), INTERPOLATIONS, ids=str)
def test_interpolate(x, rank, theirs, ours):
    axes = range(2, x.ndim)
    for size in SIZES[rank]:
        y = respool.resize(x, sizes=size, axes=axes, **ours)
        assert_close(y, F.interpolate(x.double(), size=size, **theirs))
    for factor in (0.375, 1.75, 3):
        y = respool.resize(x, scales=[factor] * rank, axes=axes, **ours)
        assert_close(y, F.interpolate(x.double(), scale_factor=factor, **theirs))


@ranks
@windows
@ceil_modes
@pytest.mark.parametrize("dilation", [1, 2])
def test_max_pool(x, rank, kernel, stride, padding, ceil_mode, dilation):
    theirs = functional("max_pool", rank)(
        x, kernel, stride, padding, dilation, ceil_mode=ceil_mode, return_indices=True
    )
    keywords = window(rank, kernel, stride, padding)
    keywords |= {"dilations": [dilation] * rank, "ceil_mode": ceil_mode}
    assert_same(respool.max_pool(x, **keywords), theirs[0].numpy())
    assert_same_maxima(x, respool.max_pool(x, **keywords, return_indices=True), theirs)


@ranks
@windows
@ceil_modes
@pytest.mark.parametrize("count_include_pad", [False, True])
def test_avg_pool(x, rank, kernel, stride, padding, ceil_mode, count_include_pad):
    flags = {"ceil_mode": ceil_mode, "count_include_pad": count_include_pad}
    y = respool.average_pool(x, **window(rank, kernel, stride, padding), **flags)
    assert_close(y, functional("avg_pool", rank)(x, kernel, stride, padding, **flags))


@ranks
@pytest.mark.parametrize("p", [1, 2, 3])
def test_lp_pool(x, rank, p):
    theirs = functional("lp_pool", rank)(x.abs().double(), p, 3, 2)
    y = respool.lp_pool(x, **window(rank, 3, 2, 0), p=p)
    assert_close(y, theirs, 1e-5 * theirs.max().item())


@ranks
def test_adaptive_pools(x, rank):
    for size in [*SIZES[rank], [1] * rank]:
        y = respool.adaptive_average_pool(x, output_size=size)
        assert_close(y, functional("adaptive_avg_pool", rank)(x, size))
        assert_close(y, F.interpolate(x, size=size, mode="area"))
        ours = respool.adaptive_max_pool(x, output_size=size, return_indices=True)
        theirs = functional("adaptive_max_pool", rank)(x, size, return_indices=True)
        assert_same_maxima(x, ours, theirs)


@ranks
@windows
def test_max_unpool(x, rank, kernel, stride, padding):
    keywords = window(rank, kernel, stride, padding)
    pooled = respool.max_pool(x, **keywords, return_indices=True)
    ours = respool.max_unpool(*pooled, **keywords, output_shape=x.shape)
    pooled = functional("max_pool", rank)(x, kernel, stride, padding, return_indices=True)
    theirs = functional("max_unpool", rank)(*pooled, kernel, stride, padding, x.shape[2:])
    assert_same(ours, theirs.numpy())


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision(dtype):
    x = torch.from_numpy(noise(*SHAPES[2])).to(dtype)
    y = respool.resize(x, sizes=[2, 5, 41, 30], mode="linear")
    exact = F.interpolate(x.double(), size=[41, 30], mode="bilinear")
    assert_close(y, exact, torch.finfo(dtype).eps / 4 + 1e-5)


@pytest.mark.parametrize(("mode", "ours"), [("bilinear", "linear"), ("bicubic", "cubic")])
def test_aligned_corners_with_antialias_are_not_reproduced(mode, ours):
    x = torch.from_numpy(noise(1, 1, 47, 47))
    theirs = F.interpolate(x, size=25, mode=mode, align_corners=True, antialias=True)
    y = respool.resize(x, sizes=theirs.shape, mode=ours, **ALIGNED, **ANTIALIAS)
    assert np.abs(y - theirs.numpy()).max() > 0.1


@pytest.mark.parametrize(
    ("factor", "mode", "ours"),
    [(1.01, "nearest", FLOOR), (2.02, "nearest", FLOOR), (1.01, "bilinear", {"mode": "linear"})],
)
def test_a_factor_that_pytorch_ignores_needs_sizes(factor, mode, ours):
    x = torch.from_numpy(noise(1, 1, 20, 20))
    theirs = F.interpolate(x, scale_factor=factor, mode=mode).numpy()
    assert np.abs(respool.resize(x, scales=[1, 1, factor, factor], **ours) - theirs).max() > 0.1
    assert_close(respool.resize(x, sizes=theirs.shape, **ours), theirs)
