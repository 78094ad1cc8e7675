"""Published architectures, layer for layer, with random weights."""

import numpy as np
import onnx
from graph import Graph, Network, Value

# Expansion, channels, repeats and stride of MobileNetV2's stages.
MOBILENET_STAGES = [
    (1, 16, 1, 1),
    (6, 24, 2, 2),
    (6, 32, 3, 2),
    (6, 64, 4, 2),
    (6, 96, 3, 1),
    (6, 160, 3, 2),
    (6, 320, 1, 1),
]


def resnet50_stages(g: Graph, x: Value) -> list[Value]:
    x = g.relu(g.conv(x, 64, 7, stride=2))
    x = g.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1])
    stages = []
    for width, blocks in [(64, 3), (128, 4), (256, 6), (512, 3)]:
        for block in range(blocks):
            stride = 2 if block == 0 and width > 64 else 1
            y = g.relu(g.conv(g.relu(g.conv(x, width, 1)), width, 3, stride))
            shortcut = g.conv(x, 4 * width, 1, stride) if block == 0 else x
            x = g.relu(g.op("Add", g.conv(y, 4 * width, 1), shortcut))
        stages.append(x)
    return stages


def mobilenet_stages(g: Graph, x: Value, output_stride: int = 32) -> list[Value]:
    """Past ``output_stride``, dilation takes the place of stride."""
    x = g.relu6(g.conv(x, 32, 3, stride=2))
    stages, reached, dilation = [], 2, 1
    for expansion, channels, repeats, first_stride in MOBILENET_STAGES:
        for wanted in [first_stride] + [1] * (repeats - 1):
            stride = wanted if reached < output_stride else 1
            y = g.relu6(g.conv(x, x.channels * expansion, 1)) if expansion > 1 else x
            y = g.relu6(g.conv(y, y.channels, 3, stride, dilation, group=y.channels))
            y = g.conv(y, channels, 1)
            x = g.op("Add", x, y) if x.channels == channels else y
            reached *= stride
            dilation *= wanted // stride
        stages.append(x)
    return stages


def enlarged(g: Graph, x: Value, factor: int, **attributes: str) -> Value:
    return g.op("Resize", x, None, np.array([1, 1, factor, factor], np.float32), **attributes)


def feature_pyramid(g: Graph, x: Value) -> list[Value]:
    """On ResNet-50, finest first."""
    nearest = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    pyramid: list[Value] = []
    for stage in reversed(resnet50_stages(g, x)):
        lateral = g.conv(stage, 256, 1)
        if pyramid:
            lateral = g.op("Add", lateral, enlarged(g, pyramid[0], 2, **nearest))
        pyramid.insert(0, lateral)
    return [g.conv(lateral, 256, 3) for lateral in pyramid]


def normalized(g: Graph, x: Value) -> Value:
    """Standardise planar pixels of 0 to 255 with ImageNet's statistics."""
    mean, deviation = np.array([[124, 116, 104], [58, 57, 57]], np.float32).reshape(2, 3, 1, 1)
    return g.op("Div", g.op("Sub", x, mean), deviation)


def resnet50() -> Network:
    """ResNet-50 on 224x224."""
    g = Graph([1, 3, 224, 224])
    return g.finish(g.classify(resnet50_stages(g, g.input)[-1]))


def deeplabv3_scores(g: Graph) -> Value:
    bilinear = {"mode": "linear", "coordinate_transformation_mode": "align_corners"}
    x = mobilenet_stages(g, g.input, output_stride=16)[-1]
    context = g.relu(g.conv(g.op("GlobalAveragePool", x), 256, 1))
    x = g.concat(g.resize(context, [1, 256, 33, 33], **bilinear), g.relu(g.conv(x, 256, 1)))
    scores = g.conv(g.relu(g.conv(x, 256, 1)), 21, 1)
    return g.resize(scores, [1, 21, 513, 513], **bilinear)


def deeplabv3() -> Network:
    """DeepLabV3 on MobileNetV2, in its mobile form: 513x513, 21 classes, output stride 16."""
    g = Graph([1, 3, 513, 513])
    return g.finish(deeplabv3_scores(g))


def deeplabv3_labels() -> Network:
    """The same, ending in a label for each pixel."""
    g = Graph([1, 3, 513, 513])
    return g.finish(g.op("ArgMax", deeplabv3_scores(g), axis=1, keepdims=0))


def semantic_fpn() -> Network:
    """Semantic FPN on ResNet-50: 256x256, 19 classes."""
    g = Graph([1, 3, 256, 256])
    heads = []
    for level, features in enumerate(feature_pyramid(g, g.input)):
        x = features
        for _ in range(level):
            x = enlarged(g, g.relu(g.conv(x, 128, 3)), 2, mode="linear")
        heads.append(x if level else g.relu(g.conv(x, 128, 3)))
    return g.finish(enlarged(g, g.conv(g.op("Sum", *heads), 19, 1), 4, mode="linear"))


def unet3d() -> Network:
    """A four-level 3-D U-Net of 16 to 128 channels with trilinear enlargement, on 32x64x64."""
    g = Graph([1, 1, 32, 64, 64])

    def block(x: Value, channels: int) -> Value:
        return g.relu(g.conv(g.relu(g.conv(x, channels, 3)), channels, 3))

    x, skips = block(g.input, 16), []
    for channels in [32, 64, 128]:
        skips.append(x)
        x = block(g.op("MaxPool", x, kernel_shape=[2, 2, 2], strides=[2, 2, 2]), channels)
    for skip in reversed(skips):
        x = g.op("Resize", x, None, np.array([1, 1, 2, 2, 2], np.float32), mode="linear")
        x = block(g.concat(skip, x), skip.channels)
    return g.finish(g.conv(x, 3, 1))


def mobilenet_from_frame() -> Network:
    """MobileNetV2 behind an antialiased bilinear resize of an interleaved uint8 1080p frame."""
    g = Graph([1, 1080, 1920, 3], np.uint8, channel_axis=3)
    pixels = g.resize(g.input, [1, 224, 224, 3], mode="linear", antialias=1, exclude_outside=1)
    x = g.op("Cast", g.op("Transpose", pixels, perm=[0, 3, 1, 2]), to=onnx.TensorProto.FLOAT)
    features = mobilenet_stages(g, normalized(g, x))[-1]
    return g.finish(g.classify(g.relu6(g.conv(features, 1280, 1))), pixels, free_axes=[1, 2])


def resnet50_from_photo() -> Network:
    """ResNet-50 behind an antialiased bicubic resize of a planar 3-megapixel photo, in float32."""
    g = Graph([1, 3, 1536, 2048], np.uint8)
    x = g.op("Cast", g.input, to=onnx.TensorProto.FLOAT)
    x = g.resize(
        x, [1, 3, 224, 224], mode="cubic", antialias=1, exclude_outside=1, cubic_coeff_a=-0.5
    )
    return g.finish(g.classify(resnet50_stages(g, normalized(g, x))[-1]))
