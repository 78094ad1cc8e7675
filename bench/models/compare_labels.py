"""Time a linear enlargement and an argmax: in respool, in its peers, and through the plugin."""

import argparse
import os
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read on import.

import numpy as np
import onnxruntime
import torch
from compare import Claim, count_claimed, open_session
from graph import Array, Graph, Network
from turns import median_gain, sample_in_turns

import respool

# Of the largest score. Labels may differ only where their scores are this near.
NEAR_TIE = 1e-4


@dataclass(frozen=True)
class Layer:
    classes: int
    plane: tuple[int, int]
    enlarged: tuple[int, int]

    def __str__(self) -> str:
        return "{}, {}x{} to {}x{}".format(self.classes, *self.plane, *self.enlarged)


LAYERS = [
    Layer(21, (65, 65), (513, 513)),  # DeepLab on Pascal VOC
    Layer(150, (128, 128), (512, 512)),  # SegFormer on ADE20K
    Layer(19, (128, 256), (1024, 2048)),  # Cityscapes
]
CHANNEL_AXES = {"planar": 1, "channels-last": 3}


def resize_and_argmax(layer: Layer, axis: int) -> Network:
    def shape(plane: tuple[int, int]) -> list[int]:
        return [1, layer.classes, *plane] if axis == 1 else [1, *plane, layer.classes]

    g = Graph(shape(layer.plane), channel_axis=axis)
    scores = g.resize(g.input, shape(layer.enlarged), mode="linear")
    return g.finish(g.op("ArgMax", scores, axis=axis))


def on_onnxruntime(network: Network, threads: int, claim: Claim | None) -> Callable[[], Any]:
    session = open_session(network, threads, claim)
    if claim is not None and count_claimed(session) != 2:
        raise RuntimeError("the plugin did not take both nodes")
    return lambda: session.run(None, {"input": network.feed})[0]


def pytorch_scores(x: Array, layer: Layer) -> Any:
    return torch.nn.functional.interpolate(torch.from_numpy(x), layer.enlarged, mode="bilinear")


def all_win(results: list[Any], scores: Any) -> bool:
    best = scores.amax(1, keepdim=True)
    chosen = (scores.gather(1, torch.as_tensor(labels).reshape(best.shape)) for labels in results)
    return all((best - each).max() <= NEAR_TIE * best.abs().max() for each in chosen)


def compare(layer: Layer, layout: str, threads: int, seconds: float) -> tuple[float, float, bool]:
    """Print one row, and return respool's gain, the plugin's, and whether all labels are right."""
    axis = CHANNEL_AXES[layout]
    network = resize_and_argmax(layer, axis)
    x = np.moveaxis(network.feed, axis, 1)
    keywords: dict[str, Any] = {"sizes": layer.enlarged, "axes": [2, 3], "mode": "linear"}
    calls: list[Callable[[], Any]] = [
        # Either may be PyTorch's quicker way, depending on the layout.
        lambda: pytorch_scores(x, layer).argmax(1),
        lambda: pytorch_scores(x, layer).max(1).indices,
        on_onnxruntime(network, threads, None),
        on_onnxruntime(network, threads, "faster"),
        partial(respool.resize, x, **keywords, argmax=True, channel_axis=1, threads=threads),
    ]
    agrees = all_win([call() for call in calls], pytorch_scores(x, layer))
    by_argmax, by_max, stock, plugin, ours = sample_in_turns(calls, seconds)
    pytorch = min(by_argmax, by_max, key=statistics.median)
    gains = (
        median_gain(min(pytorch, stock, key=statistics.median), ours),
        median_gain(stock, plugin),
    )
    ms = [f"{statistics.median(times) * 1e3:.1f}" for times in (pytorch, stock, ours, plugin)]
    print(
        f"| {layer} | {layout} | {ms[0]} | {ms[1]} | {ms[2]} | {gains[0]:.1f}x "
        f"| {ms[3]} | {gains[1]:.1f}x{'' if agrees else ' WRONG'} |",
        flush=True,
    )
    return *gains, agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1, help="for each library (default: 1)")
    parser.add_argument("--seconds", type=float, default=8, help="per row (default: 8)")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)

    target = respool.plan(respool.resize, np.zeros(1, np.float32), sizes=[1]).target
    print(
        f"PyTorch {torch.__version__}, ONNX Runtime {onnxruntime.__version__}, "
        f"target: {target}, threads: {args.threads}\n"
    )
    print(
        "| Classes and sizes | Layout | PyTorch, ms | ONNX Runtime, ms | respool, ms "
        "| Gain on the better | Plugin, ms | Gain on stock |"
    )
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    rows = [
        compare(layer, layout, args.threads, args.seconds)
        for layer in LAYERS
        for layout in CHANNEL_AXES
    ]
    ours, plugin, agreements = zip(*rows, strict=True)
    mean = statistics.geometric_mean
    print(f"| Geometric mean | | | | | {mean(ours):.1f}x | | {mean(plugin):.1f}x |")
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
