"""Maps an ONNX node to a respool call.

respool's keywords are ONNX's attribute and input names, with the newest opset's defaults. So an
operator needs only its function and the names of its inputs, and old opsets their own defaults.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import onnx
from numpy.typing import NDArray

from respool import _core

Array = NDArray[Any]

DOMAINS = ("", "ai.onnx")

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "AveragePool": _core.average_pool,
    "GlobalAveragePool": _core.global_average_pool,
    "GlobalLpPool": _core.global_lp_pool,
    "GlobalMaxPool": _core.global_max_pool,
    "GridSample": _core.grid_sample,
    "LpPool": _core.lp_pool,
    "MaxPool": _core.max_pool,
    "MaxUnpool": _core.max_unpool,
    "Resize": _core.resize,
    "RoiAlign": _core.roi_align,
    "Upsample": _core.resize,
}

# Upsample and Resize-10 have no attributes for these. This is how ONNX Runtime runs them.
_EARLY_RESIZE = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "legacy"}
_FIRST_OPSET = {"Upsample": 7, "Resize": 10, "RoiAlign": 10, "GridSample": 16}
_MODERN_RESIZE_OPSET = 11
_MODERN_ROI_ALIGN_OPSET = 16


def check_supported(node: onnx.NodeProto, opset: int) -> None:
    """Raise NotImplementedError unless respool has the node's operator."""
    if node.domain not in DOMAINS or node.op_type not in _FUNCTIONS:
        operator = f"{node.domain}.{node.op_type}".lstrip(".")
        raise NotImplementedError(
            f"respool does not implement {operator}; it runs only {', '.join(_FUNCTIONS)}"
        )
    first = _FIRST_OPSET.get(node.op_type, 1)
    if opset < first:
        raise NotImplementedError(
            f"respool implements {node.op_type} from opset {first}, but the model has {opset}"
        )


class Node:
    """One node, ready to run on the values that the graph has so far."""

    def __init__(self, node: onnx.NodeProto, opset: int, options: Mapping[str, object]) -> None:
        self._proto = node
        self._function = _FUNCTIONS[node.op_type]
        self._keywords = {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}
        self._keywords.update(options)
        self._returns_indices = any(node.output[1:])
        if self._returns_indices:
            self._keywords["return_indices"] = True

        parameters: Sequence[str] = ["x", "indices", "output_shape"]
        if self._function is _core.resize and opset < _MODERN_RESIZE_OPSET:
            parameters = ["x", "scales"]
            self._keywords.update(_EARLY_RESIZE)
        elif self._function is _core.resize:
            parameters = ["x", "roi", "scales", "sizes"]
        elif self._function is _core.grid_sample:
            parameters = ["x", "grid"]
        elif self._function is _core.roi_align:
            parameters = ["x", "rois", "batch_indices"]
            if opset < _MODERN_ROI_ALIGN_OPSET:
                self._keywords["coordinate_transformation_mode"] = "output_half_pixel"
        # An empty name is an input that was left out. respool reads an empty tensor the same way.
        self._inputs = {p: name for p, name in zip(parameters, node.input, strict=False) if name}

    def run(self, values: dict[str, Array]) -> None:
        """Add the node's outputs to `values`."""
        inputs = {parameter: values[name] for parameter, name in self._inputs.items()}
        try:
            result = self._function(**inputs, **self._keywords)
        except ValueError as error:
            name = self._proto.name or self._proto.output[0]
            raise ValueError(f"{self._proto.op_type} node {name!r}: {error}") from None
        outputs = result if self._returns_indices else [result]
        values.update(zip(self._proto.output, outputs, strict=False))
