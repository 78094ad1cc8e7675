"""Time torchvision's eager models with and without respool.torch, and compare their outputs."""

import argparse
import sys
from typing import Any

import torch
import torchvision
from turns import time_in_turns

import respool.torch

TOLERANCE = 1e-4  # Of the largest output.
NO_DOWNLOAD = {"weights_backbone": None}
# The side of the input, and what the model is made with.
MODELS: dict[str, tuple[int, dict[str, Any]]] = {
    "googlenet": (224, {"init_weights": True}),
    "resnet18": (224, {}),
    "mobilenet_v2": (224, {}),
    "lraspp_mobilenet_v3_large": (520, NO_DOWNLOAD),
    "deeplabv3_mobilenet_v3_large": (520, NO_DOWNLOAD),
}
ORDERS = {"first": torch.contiguous_format, "last": torch.channels_last}


def settled(name: str, x: Any) -> Any:
    """Return the model with random weights, and statistics that keep its activations in range."""
    model = torchvision.models.get_model(name, **MODELS[name][1])
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = None
    model(torch.cat([x, torch.rand_like(x)]))
    return model.eval()


def compare(name: str, order: str, seconds: float) -> bool:
    """Print one row of the table, and return whether the outputs agree."""
    torch.manual_seed(0)
    x = torch.randn(1, 3, MODELS[name][0], MODELS[name][0])
    model = settled(name, x).to(memory_format=ORDERS[order])
    x = x.to(memory_format=ORDERS[order])

    def stock() -> Any:
        y = model(x)
        return y["out"] if isinstance(y, dict) else y

    def ours() -> Any:
        with respool.torch.enabled():
            return stock()

    expected = stock()
    difference = float((ours() - expected).abs().max() / expected.abs().max())
    agrees = difference <= TOLERANCE
    print(
        f"| `{name}` | {order} | {time_in_turns(stock, ours, seconds)} "
        f"| {difference:.0e}{'' if agrees else ' WRONG'} |",
        flush=True,
    )
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--threads", type=int, default=1, help="(default: 1)")
    parser.add_argument("--seconds", type=float, default=5, help="per row (default: 5)")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    torch.set_grad_enabled(False)

    print(f"PyTorch {torch.__version__}, threads: {args.threads}\n")
    print("| Model | Channels | Stock, ms | With respool, ms | Gain | Output difference |")
    print("|---|---|--:|--:|--:|--:|")
    agreements = [compare(name, order, args.seconds) for name in args.models for order in ORDERS]
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
