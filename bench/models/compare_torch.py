"""Time torchvision's models and operators with and without respool.torch, and compare outputs.

It prints the table of docs/pytorch.md.
"""

import argparse
import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import torchvision
from torchvision.transforms import v2
from turns import time_in_turns

import respool.torch

Job = Callable[[], Any]

TOLERANCE = 1e-4  # Of the largest output. That is under one level, so bytes must be equal.
ORDERS = (torch.contiguous_format, torch.channels_last)


def network(name: str, side: int, order: Any, traced: bool = False, **options: Any) -> Job:
    """Make a model with random weights, and statistics that keep its activations in range."""
    x = torch.randn(1, 3, side, side)
    model = torchvision.models.get_model(name, **options)
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = None
    model(torch.cat([x, torch.rand_like(x)]))
    model, x = model.eval().to(memory_format=order), x.to(memory_format=order)
    return partial(torch.jit.trace(model, x) if traced else model, x)


def resize(order: Any) -> Job:
    """Shrink a 1080p picture with antialiasing, to 224 rows."""
    picture = torch.randint(256, (1, 3, 1080, 1920), dtype=torch.uint8).to(memory_format=order)
    return partial(v2.Resize(224, antialias=True), picture[0])


def roi_align(order: Any) -> Job:
    """Pool 1,000 boxes from one level of Faster R-CNN's pyramid, for a picture of 800x1088."""
    x = torch.randn(1, 256, 100, 136).to(memory_format=order)
    corners = torch.rand(1000, 2) * torch.tensor([864, 576])
    boxes = torch.cat([corners, corners + 112 * (1 + torch.rand(1000, 2))], 1)
    return partial(torchvision.ops.roi_align, x, [boxes], 7, spatial_scale=1 / 8, sampling_ratio=2)


def segmenter(name: str) -> Callable[[Any], Job]:
    return partial(network, name, 520, weights_backbone=None)


# Each makes its job for a memory order.
MODELS: dict[str, Callable[[Any], Job]] = {
    "googlenet": partial(network, "googlenet", 224, init_weights=True),
    "googlenet_traced": partial(network, "googlenet", 224, traced=True, init_weights=True),
    "resnet18": partial(network, "resnet18", 224),
    "mobilenet_v2": partial(network, "mobilenet_v2", 224),
    "lraspp_mobilenet_v3_large": segmenter("lraspp_mobilenet_v3_large"),
    "deeplabv3_mobilenet_v3_large": segmenter("deeplabv3_mobilenet_v3_large"),
    "resize_1080p": resize,
    "roi_align": roi_align,
}


def with_respool(job: Job) -> Any:
    with respool.torch.enabled():
        return job()


def difference(job: Job) -> float:
    """Return how far respool moves the output, relative to its largest value."""
    theirs, ours = (
        (y["out"] if isinstance(y, dict) else y).float() for y in (job(), with_respool(job))
    )
    return float((ours - theirs).abs().max() / theirs.abs().max())


def compare(name: str, threads: list[int], seconds: float) -> bool:
    """Print one row of the table, and return whether the outputs agree."""
    cells, differences = [f"`{name}`"], []
    for order in ORDERS:
        torch.manual_seed(0)
        job = MODELS[name](order)
        for index, count in enumerate(threads):
            torch.set_num_threads(count)
            differences.append(difference(job))
            stock, _, gain = time_in_turns(job, partial(with_respool, job), seconds).split(" | ")
            cells += [stock, gain] if index == 0 else [gain]
    agrees = all(each <= TOLERANCE for each in differences)
    cells.append(f"{max(differences):.0e}{'' if agrees else ' WRONG'}")
    print(f"| {' | '.join(cells)} |", flush=True)
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument(
        "--threads", nargs="+", type=int, default=[1], help="a gain for each count (default: 1)"
    )
    parser.add_argument("--seconds", type=float, default=5, help="per gain (default: 5)")
    args = parser.parse_args()
    torch.set_grad_enabled(False)
    warnings.filterwarnings("ignore", ".*torch.jit")

    gains = " | ".join(f"{count} thread{'s' * (count > 1)}" for count in args.threads)
    halves = [f"Channels {order}: stock, ms | {gains}" for order in ("first", "last")]
    print(f"PyTorch {torch.__version__}\n")
    print(f"| Model | {' | '.join(halves)} | Output difference |")
    print("|---|" + "--:|" * (2 * len(args.threads) + 3))
    agreements = [compare(name, args.threads, args.seconds) for name in args.models]
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
