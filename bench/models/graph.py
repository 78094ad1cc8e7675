"""Write ONNX graphs layer by layer, with seeded random weights."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt
import onnx
from onnx import helper, numpy_helper

Array = npt.NDArray[Any]

# The first opset with antialiasing.
OPSET = 18


@dataclass(frozen=True)
class Value:
    """A tensor of the graph, with the channel count that the next layer's weights need."""

    name: str
    channels: int


@dataclass(frozen=True)
class Network:
    """A model and an input for it. A second output is that input, resized in 8 bits."""

    model: onnx.ModelProto
    feed: Array
    is_quantised: bool = False


class Graph:
    """A graph with one input. Batch normalisation is taken as folded into the convolutions."""

    def __init__(
        self, shape: Sequence[int], dtype: type = np.float32, channel_axis: int = 1
    ) -> None:
        self._random = np.random.default_rng(0)
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._spatial_rank = len(shape) - 2
        high = 256 if dtype is np.uint8 else 1
        self._feed: Array = self._random.uniform(0, high, shape).astype(dtype)
        self.input = Value("input", shape[channel_axis])

    def op(self, kind: str, x: Value, *others: Value | Array | None, **attributes: Any) -> Value:
        """Add a node whose output has the channels of ``x``."""
        output = f"{kind}_{len(self._nodes)}"
        inputs = [self._name(operand) for operand in (x, *others)]
        self._nodes.append(helper.make_node(kind, inputs, [output], output, **attributes))
        return Value(output, x.channels)

    def conv(
        self,
        x: Value,
        channels: int,
        size: int | tuple[int, ...],
        stride: int = 1,
        dilation: int = 1,
        group: int = 1,
        padded: bool = True,
    ) -> Value:
        """Add a convolution. Its padding keeps the size, but for the stride."""
        rank = self._spatial_rank
        sizes = (size,) * rank if isinstance(size, int) else size
        shape = (channels, x.channels // group, *sizes)
        # He's scaling keeps the activations in range through many layers.
        weights = self._normal(shape, math.sqrt(2 / math.prod(shape[1:])))
        y = self.op(
            "Conv",
            x,
            weights,
            self._normal((channels,), 0.01),
            strides=[stride] * rank,
            dilations=[dilation] * rank,
            pads=[dilation * (n // 2) * padded for n in sizes] * 2,
            group=group,
        )
        return Value(y.name, channels)

    def relu(self, x: Value) -> Value:
        return self.op("Relu", x)

    def relu6(self, x: Value) -> Value:
        return self.op("Clip", x, np.array(0, np.float32), np.array(6, np.float32))

    def concat(self, *parts: Value) -> Value:
        return Value(self.op("Concat", *parts, axis=1).name, sum(part.channels for part in parts))

    def resize(self, x: Value, sizes: Sequence[int], **attributes: Any) -> Value:
        return self.op("Resize", x, None, None, np.array(sizes, np.int64), **attributes)

    def classify(self, x: Value, classes: int = 1000) -> Value:
        """Add the usual head: a global average and a fully connected layer."""
        return self.dense(self.op("Flatten", self.op("GlobalAveragePool", x)), classes)

    def dense(self, x: Value, features: int) -> Value:
        weights = self._normal((x.channels, features), math.sqrt(1 / x.channels))
        return Value(self.op("Gemm", x, weights).name, features)

    def reshape(self, x: Value, *shape: int) -> Value:
        return Value(self.op("Reshape", x, np.array(shape, np.int64)).name, shape[1])

    def finish(self, *outputs: Value, free_axes: Sequence[int] = ()) -> Network:
        """``free_axes`` are those of the input that the model leaves open."""
        shape = [None if axis in free_axes else n for axis, n in enumerate(self._feed.shape)]
        element = helper.np_dtype_to_tensor_dtype(self._feed.dtype)
        graph = helper.make_graph(
            self._nodes,
            "network",
            [helper.make_tensor_value_info(self.input.name, element, shape)],
            [helper.make_empty_tensor_value_info(output.name) for output in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", OPSET)]
        return Network(helper.make_model_gen_version(graph, opset_imports=opsets), self._feed)

    def _normal(self, shape: tuple[int, ...], deviation: float) -> Array:
        return self._random.standard_normal(shape, np.float32) * np.float32(deviation)

    def _name(self, operand: Value | Array | None) -> str:
        if operand is None:
            return ""
        if isinstance(operand, Value):
            return operand.name
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(operand, name))
        return name
