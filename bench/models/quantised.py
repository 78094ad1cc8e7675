"""Networks in 8 bits, from ONNX Runtime's own quantiser."""

import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path

import onnx
from graph import Array, Graph, Network, Value
from networks import mobilenet_stages
from onnxruntime import quantization


class OneInput:
    """What the quantiser calibrates on."""

    def __init__(self, feed: Array) -> None:
        self._feeds: Iterator[dict[str, Array]] = iter([{"input": feed}])

    def get_next(self) -> dict[str, Array] | None:
        return next(self._feeds, None)


def quantised(network: Network, form: str = "QDQ", activations: str = "QUInt8") -> Network:
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        before, after = Path(folder, "float.onnx"), Path(folder, "quantised.onnx")
        onnx.save(onnx.shape_inference.infer_shapes(network.model), before)
        quantization.quantize_static(
            before,
            after,
            OneInput(network.feed),
            quant_format=quantization.QuantFormat[form],
            activation_type=quantization.QuantType[activations],
        )
        return Network(onnx.load(after), network.feed, is_quantised=True)


def inception_v3() -> Network:
    """Inception-v3 on 299x299."""
    g = Graph([1, 3, 299, 299])
    wide, tall = (1, 7), (7, 1)

    def chain(x: Value, *layers: tuple[int, int | tuple[int, int]]) -> Value:
        for channels, size in layers:
            x = g.relu(g.conv(x, channels, size))
        return x

    def unpadded(x: Value, channels: int, stride: int = 1) -> Value:
        return g.relu(g.conv(x, channels, 3, stride, padded=False))

    def halved(x: Value) -> Value:
        return g.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2])

    def pooled(x: Value, channels: int) -> Value:
        mean = g.op("AveragePool", x, kernel_shape=[3, 3], pads=[1] * 4, count_include_pad=1)
        return chain(mean, (channels, 1))

    def forked(x: Value) -> list[Value]:
        return [chain(x, (384, (1, 3))), chain(x, (384, (3, 1)))]

    x = halved(chain(unpadded(unpadded(g.input, 32, 2), 32), (64, 3)))
    x = halved(unpadded(chain(x, (80, 1)), 192))
    for channels in [32, 64, 64]:
        deep = chain(x, (64, 1), (96, 3), (96, 3))
        x = g.concat(chain(x, (64, 1)), chain(x, (48, 1), (64, 5)), deep, pooled(x, channels))
    x = g.concat(unpadded(x, 384, 2), unpadded(chain(x, (64, 1), (96, 3)), 96, 2), halved(x))
    for n in [128, 160, 160, 192]:
        short = chain(x, (n, 1), (n, wide), (192, tall))
        deep = chain(x, (n, 1), (n, tall), (n, wide), (n, tall), (192, wide))
        x = g.concat(chain(x, (192, 1)), short, deep, pooled(x, 192))
    deep = chain(x, (192, 1), (192, wide), (192, tall))
    x = g.concat(unpadded(chain(x, (192, 1)), 320, 2), unpadded(deep, 192, 2), halved(x))
    for _ in range(2):
        short, deep = chain(x, (384, 1)), chain(x, (448, 1), (384, 3))
        x = g.concat(chain(x, (320, 1)), *forked(short), *forked(deep), pooled(x, 192))
    return g.finish(g.classify(x))


def deeplabv3plus() -> Network:
    """DeepLabV3+ on MobileNetV2: 513x513, 21 classes, with a decoder at a quarter of that."""
    g = Graph([1, 3, 513, 513])
    bilinear = {"mode": "linear", "coordinate_transformation_mode": "align_corners"}
    stages = mobilenet_stages(g, g.input, output_stride=16)
    context = g.relu(g.conv(g.op("GlobalAveragePool", stages[-1]), 256, 1))
    context = g.resize(context, [1, 256, 33, 33], **bilinear)
    x = g.relu(g.conv(g.concat(context, g.relu(g.conv(stages[-1], 256, 1))), 256, 1))
    x = g.concat(g.resize(x, [1, 256, 129, 129], **bilinear), g.relu(g.conv(stages[1], 48, 1)))
    for _ in range(2):
        x = g.relu(g.conv(g.relu(g.conv(x, x.channels, 3, group=x.channels)), 256, 1))
    return g.finish(g.resize(g.conv(x, 21, 1), [1, 21, 513, 513], **bilinear))


def inception_v3_int8() -> Network:
    return quantised(inception_v3())


def inception_v3_qoperator() -> Network:
    return quantised(inception_v3(), "QOperator")


def deeplabv3plus_int8() -> Network:
    return quantised(deeplabv3plus())


def deeplabv3plus_signed() -> Network:
    return quantised(deeplabv3plus(), activations="QInt8")
