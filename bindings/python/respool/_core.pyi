# The build copies these signatures and docstrings into the extension, for help().
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, Literal, Protocol, TypeAlias, TypedDict, final, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray
from typing_extensions import TypeVar, Unpack

__version__: str

class _DLPackTensor(Protocol):
    def __dlpack__(self) -> object: ...

_Tensor: TypeAlias = NDArray[Any] | _DLPackTensor
_Ints: TypeAlias = Sequence[int] | NDArray[np.integer[Any]]
_Floats: TypeAlias = Sequence[float | Fraction] | NDArray[np.number[Any]]
_Out = TypeVar("_Out", bound=_Tensor, default=NDArray[Any])
_At = TypeVar("_At", bound=_Tensor, default=NDArray[np.int64])

class _Common(TypedDict, total=False):
    """
    out: A tensor to fill and return, with any strides, or the pair (y, indices). By default
        the result is a new NumPy array in the memory order of x.
    threads: The most threads to use. The default, 0, is all of them, capped by
        RESPOOL_THREADS, else by OMP_NUM_THREADS.
    target: One of targets(). The default is RESPOOL_TARGET if it is set, else the best.
    convention: Whom to follow where they disagree: "frameworks" (the default), or "onnx" for
        ONNX up to 1.23. resize also takes "pillow", "pillow12", "opencv" and "pytorch", which give
        that library's result or refuse the call, and settle the filter's constants.
    """

    threads: int | None
    target: str | None
    convention: str | None

class _Window(_Common, total=False):
    """
    strides: The step between windows on each spatial axis. The default is 1.
    pads: The padding at all beginnings, then at all ends. The default is 0.
    dilations: The step between a window's elements. The default is 1.
    auto_pad: "NOTSET" (the default), "SAME_UPPER", "SAME_LOWER" or "VALID".
    ceil_mode: Whether to keep a last window that overhangs. The default is 0.
    output_shape: The whole output shape, within one of respool's own on each spatial axis.
    """

    strides: _Ints | None
    pads: _Ints | None
    dilations: _Ints | None
    auto_pad: str | None
    ceil_mode: int | None
    output_shape: _Ints | None

class _Quantized(_Common, total=False):
    """
    x_scale, x_zero_point, y_scale, y_zero_point: Any of them makes an 8-bit average quantised,
        with real = scale * (stored - zero_point) on each side. The defaults are 1 and 0.
    """

    x_scale: float | None
    x_zero_point: int | None
    y_scale: float | None
    y_zero_point: int | None

class _QuantizedWindow(_Window, _Quantized): ...

def resize(
    x: _Tensor,
    *,
    sizes: _Ints | None = None,
    scales: _Floats | None = None,
    axes: _Ints | None = None,
    mode: str = "nearest",
    coordinate_transformation_mode: str = "half_pixel",
    nearest_mode: str = "round_prefer_floor",
    antialias: int = 0,
    exclude_outside: int = 0,
    cubic_coeff_a: float = -0.75,
    keep_aspect_ratio_policy: str = "stretch",
    roi: _Floats | None = None,
    extrapolation_value: float | _Floats = 0.0,
    output_shape: _Ints | None = None,
    dtype: DTypeLike | None = None,
    channel_scale: float | _Floats | None = None,
    channel_bias: float | _Floats | None = None,
    channel_axis: int | None = None,
    lanczos_radius: int = 3,
    box: _Floats | None = None,
    crop: _Ints | None = None,
    alpha: bool | None = None,
    argmax: bool = False,
    threshold: float | None = None,
    out: _Out | None = None,
    **keywords: Unpack[_Common],
) -> _Out:
    """Resize any axes of x, as ONNX's Resize.

    sizes, scales: One of them, with an entry for each of axes. A scale is rounded to float32,
        unless it is a Fraction or the convention is "opencv" or "pytorch". Without either, and
        without crop, out gives the sizes.
    axes: The axes to resize. The default is all.
    mode: "nearest", "linear", "cubic", "lanczos" or "area".
    coordinate_transformation_mode: "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
        "asymmetric", "tf_half_pixel_for_nn", "align_corners" or "tf_crop_and_resize".
    nearest_mode: "round_prefer_floor", "round_prefer_ceil", "floor", "ceil" or "legacy".
    antialias: Whether to widen the filter when shrinking.
    exclude_outside: Whether to drop taps outside x, instead of repeating its edge.
    cubic_coeff_a: The cubic filter's coefficient. Pillow's is -0.5.
    lanczos_radius: The Lanczos filter's radius, from 2 to 8.
    keep_aspect_ratio_policy: How to read sizes: "stretch", "not_larger" or "not_smaller".
    roi: For "tf_crop_and_resize", all starts and then all ends, where 0 to 1 spans an axis.
    box: The part of x to resize, in pixel edges: all starts and then all ends, over axes.
    crop: The part of the result to return, listed likewise. It may reach outside the result.
    extrapolation_value: The result where roi leaves x, or crop leaves the result. It is one
        number, or one for each position along channel_axis.
    output_shape: With scales, the whole output shape, within one of respool's own on each axis.
    dtype: A type to convert to in the same pass: a float type, or with a scale or a bias also int8
        or uint8. The default is that of out, else of x. argmax takes any integer type that holds
        every index, by default int64. threshold takes bool, the default, or uint8.
    channel_scale, channel_bias: The result becomes result * scale[c] + bias[c]. Each is one
        number, or one for each position along channel_axis.
    channel_axis: The axis of the channels. The default is 1, unless that axis is resized.
    alpha: Whether the last channel is alpha, by which Pillow weighs the colours. Its conventions
        need this for uint8 pixels of 2 or 4 channels.
    argmax: Whether to return the index of the greatest resized value along channel_axis, which
        must be given. That axis is not resized, and has length 1 in the result.
    threshold: Return whether each resized value exceeds this.
    """

def resize_yuv(
    y: _Tensor,
    u: _Tensor,
    v: _Tensor,
    *,
    matrix: str,
    range: str,
    sizes: _Ints | None = None,
    mode: str = "nearest",
    nearest_mode: str = "round_prefer_floor",
    antialias: int = 0,
    exclude_outside: int = 0,
    cubic_coeff_a: float = -0.75,
    lanczos_radius: int = 3,
    box: _Floats | None = None,
    crop: _Ints | None = None,
    extrapolation_value: float | _Floats = 0.0,
    dtype: DTypeLike | None = None,
    channel_scale: float | _Floats | None = None,
    channel_bias: float | _Floats | None = None,
    chroma_location: str = "left",
    bits: int | None = None,
    out: _Out | None = None,
    **keywords: Unpack[_Common],
) -> _Out:
    """Resize a video frame to RGB, shaped (3, height, width), on a scale of 0 to 255.

    y, u, v: The planes, as 2-D views of uint8 or uint16. For NV12, u is uv[..., 0] and v is
        uv[..., 1]. On each axis they are as long as y, or half as long, rounded up.
    matrix: "bt601", "bt709" or "bt2020", as the video's metadata says.
    range: "limited" or "full", likewise.
    sizes: The height and the width. Without it, and without crop, out gives them. The default is
        the frame's own.
    mode, nearest_mode, antialias, exclude_outside, cubic_coeff_a, lanczos_radius: As in resize.
    box, crop: As in resize: the top, the left, the bottom and the right.
    extrapolation_value: The colour where crop leaves the result, before any scale and bias.
    channel_scale, channel_bias: The result becomes result * scale[c] + bias[c]. Each, like
        extrapolation_value, is one number, or one each for red, green and blue.
    dtype: A float type or uint8, or with a scale or a bias also int8. The default is that of out,
        else uint8. A scale or a bias needs dtype or out.
    chroma_location: Where a chroma sample lies across its two pixels: "left", as in video, or
        "center", as in JPEG.
    bits: How many low bits of a sample hold its value. By default all do, which also suits P010.
    """

@overload
def max_pool(
    x: _Tensor,
    *,
    kernel_shape: _Ints,
    storage_order: int = 0,
    return_indices: Literal[True],
    out: tuple[_Out, _At] | None = None,
    **keywords: Unpack[_Window],
) -> tuple[_Out, _At]: ...
@overload
def max_pool(
    x: _Tensor,
    *,
    kernel_shape: _Ints,
    storage_order: int = 0,
    return_indices: Literal[False] = False,
    out: _Out | None = None,
    **keywords: Unpack[_Window],
) -> _Out:
    """Take the maximum of each window of x, shaped (N, C, spatial...), as ONNX's MaxPool.

    kernel_shape: The window's length on each spatial axis.
    return_indices: Whether to return (y, indices). Indices are int64 and count over all of x.
    storage_order: 1 counts the spatial axes of the indices in column-major order.
    """

def average_pool(
    x: _Tensor,
    *,
    kernel_shape: _Ints,
    count_include_pad: int = 0,
    out: _Out | None = None,
    **keywords: Unpack[_QuantizedWindow],
) -> _Out:
    """Average each window of x, shaped (N, C, spatial...), as ONNX's AveragePool.

    kernel_shape: The window's length on each spatial axis.
    count_include_pad: Whether padding counts in the divisor.
    """

def lp_pool(
    x: _Tensor,
    *,
    kernel_shape: _Ints,
    p: float = 2,
    out: _Out | None = None,
    **keywords: Unpack[_Window],
) -> _Out:
    """Take the Lp norm of each window of x, shaped (N, C, spatial...), as ONNX's LpPool.

    kernel_shape: The window's length on each spatial axis.
    p: The norm's exponent, above 0.
    """

@overload
def global_max_pool(
    x: _Tensor,
    *,
    return_indices: Literal[True],
    out: tuple[_Out, _At] | None = None,
    **keywords: Unpack[_Common],
) -> tuple[_Out, _At]: ...
@overload
def global_max_pool(
    x: _Tensor,
    *,
    return_indices: Literal[False] = False,
    out: _Out | None = None,
    **keywords: Unpack[_Common],
) -> _Out:
    """Take the maximum over the spatial axes of x, which remain with length 1.

    return_indices: Whether to return (y, indices), as max_pool does.
    """

def global_average_pool(
    x: _Tensor, *, out: _Out | None = None, **keywords: Unpack[_Quantized]
) -> _Out:
    """Average over the spatial axes of x, which remain with length 1."""

def global_lp_pool(
    x: _Tensor, *, p: float = 2, out: _Out | None = None, **keywords: Unpack[_Common]
) -> _Out:
    """Take the Lp norm over the spatial axes of x, which remain with length 1.

    p: The norm's exponent, above 0.
    """

@overload
def adaptive_max_pool(
    x: _Tensor,
    *,
    output_size: _Ints,
    return_indices: Literal[True],
    out: tuple[_Out, _At] | None = None,
    **keywords: Unpack[_Common],
) -> tuple[_Out, _At]: ...
@overload
def adaptive_max_pool(
    x: _Tensor,
    *,
    output_size: _Ints,
    return_indices: Literal[False] = False,
    out: _Out | None = None,
    **keywords: Unpack[_Common],
) -> _Out:
    """Take the maximum of windows that cover x, shaped (N, C, spatial...), evenly.

    output_size: The number of windows on each spatial axis.
    return_indices: Whether to return (y, indices), as max_pool does.
    """

def adaptive_average_pool(
    x: _Tensor, *, output_size: _Ints, out: _Out | None = None, **keywords: Unpack[_Quantized]
) -> _Out:
    """Average windows that cover x, shaped (N, C, spatial...), evenly: PyTorch's "area" resize.

    output_size: The number of windows on each spatial axis.
    """

def max_unpool(
    x: _Tensor,
    indices: _Tensor,
    *,
    kernel_shape: _Ints,
    strides: _Ints | None = None,
    pads: _Ints | None = None,
    output_shape: _Ints | None = None,
    out: _Out | None = None,
    **keywords: Unpack[_Common],
) -> _Out:
    """Scatter x into zeros at the int64 indices that max_pool returned, as ONNX's MaxUnpool.

    kernel_shape, strides, pads: Those of the max_pool.
    output_shape: The whole shape of its input, which they do not always determine.
    """

def roi_align(
    x: _Tensor,
    rois: _Tensor,
    batch_indices: _Tensor,
    *,
    output_height: int | None = 1,
    output_width: int | None = 1,
    sampling_ratio: int | None = 0,
    spatial_scale: float | None = 1.0,
    mode: str | None = "avg",
    coordinate_transformation_mode: str | None = "half_pixel",
    out: _Out | None = None,
    **keywords: Unpack[_Common],
) -> _Out:
    """Pool boxes of x, shaped (N, C, H, W), to a fixed size, as ONNX's RoiAlign.

    rois: A row of x1, y1, x2, y2 for each box, in any float type.
    batch_indices: The image of each box, as int64.
    output_height, output_width: The bins that a box is cut into.
    sampling_ratio: The samples along each side of a bin. 0 takes one for each pixel.
    spatial_scale: What turns rois into pixels of x.
    mode: "avg" or "max".
    coordinate_transformation_mode: "half_pixel" is torchvision's aligned=True, and
        "output_half_pixel" its aligned=False.
    """

def grid_sample(
    x: _Tensor,
    grid: _Tensor,
    *,
    mode: str | None = "linear",
    padding_mode: str | None = "zeros",
    align_corners: int | None = 0,
    out: _Out | None = None,
    **keywords: Unpack[_Common],
) -> _Out:
    """Sample x, shaped (N, C, H, W) or (N, C, D, H, W), at points, as ONNX's GridSample.

    grid: Shaped (N, spatial..., 2 or 3), in any float type. A point is x, y and then z, each
        from -1 to 1 over the input.
    mode: "linear", "nearest" or "cubic".
    padding_mode: What lies outside: "zeros", "border" or "reflection".
    align_corners: Whether -1 and 1 are the centres of the end pixels, and not their edges.
    """

def output_shape(
    operator: Callable[..., object], shape: _Ints, /, *coordinates: _Ints, **keywords: Any
) -> tuple[int, ...]:
    """Return the shape of operator(x, **keywords) for an x of this shape, computing nothing.

    For roi_align and grid_sample, the shape of rois or grid comes next. For resize_yuv, the shape
    is that of y.
    """

def plan(operator: Callable[..., object], /, *tensors: _Tensor, **keywords: Any) -> Plan:
    """Do the set-up of operator(*tensors, **keywords) once, and return a Plan that runs it.

    The tensors, and out if it is given, lend only their shapes, strides and types. They are not
    written or kept.
    """

@final
class Plan:
    """An operator bound to layouts, made by plan(). Any number of threads may call it at once."""

    def __call__(
        self,
        x: _Tensor,
        indices: _Tensor | None = None,
        batch_indices: _Tensor | None = None,
        *,
        out: _Tensor | tuple[_Tensor, _Tensor] | None = None,
    ) -> Any:
        """Run on tensors laid out as planned, and return what the operator returns.

        The tensors follow the operator's order, so a grid, rois or u comes second. With
        return_indices, out is the pair (y, indices).
        """

    @property
    def target(self) -> str:
        """The instruction set that the plan runs on, one of targets()."""

    @property
    def vectorized(self) -> bool:
        """Whether every pass over the data uses the target's vector kernels."""

    @property
    def description(self) -> str:
        """One line for people: the target, why it was chosen, and the passes."""

    # For respool.torch: a call on the threads of the C function at an address. It takes that
    # address, then out, then the inputs.
    _run_on_threads: Callable[..., None]

def targets() -> list[str]:
    """List the instruction sets that this build can run on this CPU, best first."""
