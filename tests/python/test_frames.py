"""resize_yuv, against the standards' formulas, PyTorch's resize and FFmpeg's swscale."""

import numpy as np
import pytest
import torch
from av.video.reformatter import Interpolation
from support import Exporter, assert_close, assert_same, noise
from video import MATRICES, RANGES, decoded_frame, planes_of

import respool

Y, UV = noise(18, 26, dtype="uint8"), noise(9, 13, 2, dtype="uint8")
NV12 = Y, UV[..., 0], UV[..., 1]
VIDEO = {"matrix": "bt709", "range": "limited"}
SMALL = {**VIDEO, "sizes": [11, 15], "mode": "linear"}


def flat(y, u, v, dtype="uint8"):
    return np.full((4, 6), y, dtype), np.full((2, 3), u, dtype), np.full((2, 3), v, dtype)


@pytest.mark.parametrize(("matrix", "rgb"), [("bt601", [254.4, 0, 0]), ("bt709", [255, 24.1, 0])])
@pytest.mark.parametrize(
    ("dtype", "level", "bits"), [("uint8", 1, None), ("uint16", 4, 10), ("uint16", 256, None)]
)
def test_red(matrix, rgb, dtype, level, bits):
    planes = flat(81 * level, 90 * level, 240 * level, dtype)
    colours = respool.resize_yuv(
        *planes, matrix=matrix, range="limited", bits=bits, dtype="float32"
    )
    assert_close(colours, np.broadcast_to(np.reshape(rgb, (3, 1, 1)), (3, 4, 6)), 1)


@pytest.mark.parametrize("sizes", [[11, 15], [18, 26], [40, 57]])
@pytest.mark.parametrize(("ours", "theirs"), [("linear", "bilinear"), ("cubic", "bicubic")])
def test_jpegs_formula_on_pytorchs_planes(sizes, ours, theirs):
    y, u, v = (
        torch.nn.functional.interpolate(torch.tensor(1.0 * plane)[None, None], sizes, mode=theirs)
        for plane in NV12
    )
    u, v = u - 128, v - 128
    rgb = torch.cat([y + 1.402 * v, y - 0.344136 * u - 0.714136 * v, y + 1.772 * u], 1)
    jpeg = {"matrix": "bt601", "range": "full", "chroma_location": "center"}
    assert_close(respool.resize_yuv(*NV12, **jpeg, sizes=sizes, mode=ours), rgb[0].clip(0, 255), 1)


@pytest.mark.parametrize("matrix", MATRICES)
@pytest.mark.parametrize("levels", RANGES)
@pytest.mark.parametrize("sizes", [[180, 320], [96, 128], [270, 400]])
def test_a_decoded_frame_is_swscales(matrix, levels, sizes):
    frame = decoded_frame(180, 320, matrix, levels)
    exact = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
    theirs = frame.to_ndarray(height=sizes[0], width=sizes[1], format="rgb24", interpolation=exact)
    ours = np.empty_like(theirs)
    respool.resize_yuv(
        *planes_of(frame),
        matrix=matrix,
        range=levels,
        mode="linear",
        antialias=1,
        out=ours.transpose(2, 0, 1),
    )
    # Each is within one level of the real value.
    assert_close(ours, theirs, 1)


def test_defaults():
    rgb = respool.resize_yuv(*NV12, **VIDEO)
    assert (rgb.dtype, rgb.shape, rgb.flags.c_contiguous) == ("uint8", (3, 18, 26), True)
    assert respool.output_shape(respool.resize_yuv, Y.shape, **VIDEO) == rgb.shape
    assert_same(respool.resize_yuv(Y, v=NV12[2], u=NV12[1], **VIDEO), rgb)


def test_out_gives_the_sizes_and_the_order():
    bgr = np.empty((11, 15, 3), "uint8")
    out = bgr[..., ::-1].transpose(2, 0, 1)
    assert respool.resize_yuv(*NV12, **VIDEO, mode="linear", out=out) is out
    assert_same(out, respool.resize_yuv(*NV12, **SMALL))


def test_a_border_of_the_mean_colour_normalises_to_zero():
    mean, deviation = np.array([124, 116, 104]), np.array([64, 32, 16])
    tensor = respool.resize_yuv(
        *NV12,
        **SMALL,
        crop=[-2, 0, 13, 15],
        extrapolation_value=mean,
        channel_scale=1 / deviation,
        channel_bias=-mean / deviation,
        dtype="float32",
    )
    picture = respool.resize_yuv(*NV12, **SMALL, dtype="float32")
    normal = (picture - mean[:, None, None]) / deviation[:, None, None]
    assert_close(tensor, np.pad(normal, [(0, 0), (2, 2), (0, 0)]))


@pytest.mark.parametrize("wrap", [torch.from_numpy, Exporter])
def test_other_libraries_tensors(wrap):
    out = np.zeros((3, 11, 15), "uint8")
    respool.resize_yuv(*map(wrap, NV12), **SMALL, out=wrap(out))
    assert_same(out, respool.resize_yuv(*NV12, **SMALL))


def test_plans():
    plan = respool.plan(respool.resize_yuv, *NV12, **SMALL)
    y, u, v = NV12
    assert_same(plan(~y, v, u), respool.resize_yuv(~y, v, u, **SMALL))
    with pytest.raises(TypeError, match="y, u and v"):
        plan(y, u)
    for name, planes in {"y": (y[1:], u, v), "u": (y, u.copy(), v), "v": (y, u, v.copy())}.items():
        with pytest.raises(ValueError, match=f"^{name} is uint8 .* but the plan is for"):
            plan(*planes)


@pytest.mark.parametrize(
    ("planes", "keywords", "error", "message"),
    [
        (NV12, {"range": "full"}, ValueError, "matrix is not given"),
        (NV12, {"matrix": "bt601"}, ValueError, "range is not given"),
        (NV12, {**VIDEO, "matrix": "srgb"}, ValueError, "bt709"),
        (NV12, {**VIDEO, "channel_scale": 1 / 255}, ValueError, "y is uint8, .* pass dtype"),
        (NV12, {**VIDEO, "extrapolation_value": [1, 2]}, ValueError, "has 2 entries"),
        (NV12, {**VIDEO, "out": np.empty((8, 9, 3), "uint8")}, ValueError, "transpose"),
        (NV12, {**VIDEO, "out": np.empty((8, 9), "uint8")}, ValueError, "3, height, width"),
        (NV12, {**VIDEO, "axes": [0, 1]}, TypeError, "unexpected keyword"),
        ((Y, UV[1:, :, 0], UV[..., 1]), VIDEO, ValueError, "u shape"),
        ((Y, UV[..., 0], UV), VIDEO, ValueError, "v shape"),
        ((UV, UV, UV), VIDEO, ValueError, "y shape"),
        ((Y, UV), VIDEO, TypeError, "y, u and v"),
        ((*NV12, Y), VIDEO, TypeError, "y, u and v"),
    ],
)
def test_errors(planes, keywords, error, message):
    with pytest.raises(error, match=message):
        respool.resize_yuv(*planes, **keywords)
