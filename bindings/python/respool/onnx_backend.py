"""An onnx.backend for graphs of Resize, Upsample, pooling, RoiAlign and GridSample.

outputs = respool.onnx_backend.prepare(model).run(inputs)
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx.backend import base

from respool._onnx_nodes import DOMAINS, Array, Node, check_supported

__all__ = [
    "Backend",
    "PreparedModel",
    "is_compatible",
    "prepare",
    "run_model",
    "run_node",
    "supports_device",
]

Inputs = Array | Sequence[Array] | Mapping[str, Array]

_OPTIONS = ("convention", "target", "threads")


class PreparedModel(base.BackendRep):
    """A graph that prepare() has checked. It takes any input shapes, from any thread."""

    def __init__(self, graph: onnx.GraphProto, opset: int, options: Mapping[str, object]) -> None:
        if unknown := sorted(options.keys() - _OPTIONS):
            raise TypeError(f"unexpected options {unknown}; the options are {list(_OPTIONS)}")
        self._nodes = [Node(node, opset, options) for node in graph.node]
        self._constants = {t.name: onnx.numpy_helper.to_array(t) for t in graph.initializer}
        self._inputs = [value.name for value in graph.input]
        self._required = [name for name in self._inputs if name not in self._constants]
        self._outputs = [value.name for value in graph.output]
        self._result_type = base.namedtupledict("Outputs", self._outputs)

    def run(self, inputs: Inputs, **kwargs: Any) -> tuple[Array, ...]:
        """Return the graph's outputs, in a tuple that names also index.

        `inputs` maps names to tensors, or lists the inputs that have no initializer.
        """
        if kwargs:
            raise TypeError(f"unexpected options {sorted(kwargs)}; give options to prepare()")
        values = {**self._constants, **self._by_name(inputs)}
        for node in self._nodes:
            node.run(values)
        return self._result_type(*(values[name] for name in self._outputs))

    def _by_name(self, inputs: Inputs) -> Mapping[str, Array]:
        if isinstance(inputs, Mapping):
            if not set(self._required) <= inputs.keys() <= set(self._inputs):
                raise ValueError(f"the model takes {self._required}, but got {list(inputs)}")
            return inputs
        tensors = inputs if isinstance(inputs, Sequence) else [inputs]
        if len(tensors) != len(self._required):
            raise ValueError(f"the model takes {self._required}, but got {len(tensors)} inputs")
        return dict(zip(self._required, tensors, strict=True))


class Backend(base.Backend):
    """The backend as a class. This module has the same functions."""

    @classmethod
    def supports_device(cls, device: str) -> bool:
        """Tell whether `device` is the CPU."""
        return device.partition(":")[0] == "CPU"

    @classmethod
    def is_compatible(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> bool:
        """Tell whether respool has every operator of the model."""
        del kwargs
        try:
            cls._check(model.graph.node, _opset(model), device)
        except NotImplementedError:
            return False
        return True

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> PreparedModel:
        """Check the model. The options `convention`, `threads` and `target` go to every node.

        An operator that respool lacks raises NotImplementedError.
        """
        cls._check(model.graph.node, _opset(model), device)
        onnx.checker.check_model(model)
        return PreparedModel(model.graph, _opset(model), kwargs)

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Inputs,
        device: str = "CPU",
        outputs_info: Sequence[tuple[np.dtype[Any], tuple[int, ...]]] | None = None,
        **kwargs: Any,
    ) -> tuple[Array, ...]:
        """Run one node, at `opset_version` or else the newest, with the options of prepare()."""
        opset: Any = kwargs.pop("opset_version", onnx.defs.onnx_opset_version())
        cls._check([node], opset, device)
        super().run_node(node, inputs, device, outputs_info, opset_version=opset)
        graph = onnx.GraphProto(
            node=[node],
            input=[onnx.ValueInfoProto(name=name) for name in node.input if name],
            output=[onnx.ValueInfoProto(name=name) for name in node.output if name],
        )
        return PreparedModel(graph, opset, kwargs).run(inputs)

    @classmethod
    def _check(cls, nodes: Sequence[onnx.NodeProto], opset: int, device: str) -> None:
        if not cls.supports_device(device):
            raise NotImplementedError(f"respool runs on the device 'CPU', not {device!r}")
        for node in nodes:
            check_supported(node, opset)


def _opset(model: onnx.ModelProto) -> int:
    return max(
        (entry.version for entry in model.opset_import if entry.domain in DOMAINS), default=1
    )


is_compatible = Backend.is_compatible
prepare = Backend.prepare
run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device
