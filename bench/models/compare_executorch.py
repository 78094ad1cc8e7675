"""Time models in ExecuTorch with and without respool's kernels, and check their outputs.

It prints the table of docs/executorch.md.
"""

import argparse
import ctypes
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import to_edge_transform_and_lower
from executorch.extension.pybindings.portable_lib import _unsafe_reset_threadpool
from executorch.runtime import Runtime
from torch_networks import DeformableEncoder, FromFrame, feature_pyramid
from torchvision import models
from turns import time_in_turns

TOLERANCE = 1e-4  # Of the largest output.
BUILD = Path(__file__).parents[2] / "build/executorch"

# What makes each network, and its input's height and width.
MODELS: dict[str, tuple[Callable[[], Any], int, int]] = {
    "inception_v3": (partial(models.inception_v3, aux_logits=False, init_weights=False), 299, 299),
    "deformable_encoder": (partial(DeformableEncoder, 256), 256, 256),
    "mobilenet_from_frame": (lambda: FromFrame(models.mobilenet_v2()), 720, 1280),
    "resnet18_fpn": (feature_pyramid, 320, 320),
    "lraspp": (
        partial(models.segmentation.lraspp_mobilenet_v3_large, weights_backbone=None),
        520,
        520,
    ),
    "mobilenet_v2": (models.mobilenet_v2, 224, 224),
}


def input_of(name: str) -> Any:
    return torch.randn(1, 3, *MODELS[name][1:], generator=torch.Generator().manual_seed(0))


def network(name: str) -> Any:
    """Make a model with random weights, and statistics that keep its activations in range."""
    torch.manual_seed(0)
    model, x = MODELS[name][0](), input_of(name)
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = None
    model(torch.cat([x, torch.rand_like(x)]))
    return model.eval()


def exported(name: str) -> Path:
    """Export a model for XNNPACK, unless that has been done, and return its file."""
    path = BUILD / f"models/{name}.pte"
    if not path.exists():
        graph = torch.export.export(network(name), (input_of(name),))
        lowered = to_edge_transform_and_lower(graph, partitioner=[XnnpackPartitioner()])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(lowered.to_executorch().buffer)
    return path


def load(name: str) -> Callable[[], Any]:
    method = Runtime.get().load_program(exported(name)).load_method("forward")
    return partial(method.execute, [input_of(name)])


def error(outputs: list[Any], exact: Any) -> float:
    pairs = zip(outputs, exact.values() if isinstance(exact, dict) else [exact], strict=True)
    return float(torch.stack([(a - b).abs().max() / b.abs().max() for a, b in pairs]).max())


def compare(name: str, stock: Callable[[], Any], library: Any, seconds: float) -> bool:
    """Print one row of the table, and return whether respool's output is right."""
    ours = load(name)
    # Random weights amplify the stock kernels' own rounding, so float64 is the judge of both.
    exact = network(name).double()(input_of(name).double())
    before = library.respool_executorch_calls()
    stock_error, our_error = error(stock(), exact), error(ours(), exact)
    calls = library.respool_executorch_calls() - before
    is_right = our_error <= TOLERANCE
    errors = f"{stock_error:.0e} | {our_error:.0e}{'' if is_right else ' WRONG'}"
    print(f"| `{name}` | {calls} | {time_in_turns(stock, ours, seconds)} | {errors} |", flush=True)
    return is_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", default=BUILD / "kernels/librespool_executorch.so")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--threads", type=int, default=1, help="(default: 1)")
    parser.add_argument("--seconds", type=float, default=5, help="per model (default: 5)")
    args = parser.parse_args()
    torch.set_grad_enabled(False)
    torch.set_num_threads(1)
    warnings.simplefilter("ignore", FutureWarning)
    _unsafe_reset_threadpool(args.threads)

    # A method keeps the kernels that it found on loading.
    stock = {name: load(name) for name in args.models}
    library = ctypes.CDLL(args.library)
    print("| Model | Calls | Stock, ms | With respool, ms | Gain | Stock error | With respool |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    agreements = [compare(name, stock[name], library, args.seconds) for name in args.models]
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
