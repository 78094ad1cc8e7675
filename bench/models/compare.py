"""Time whole models in ONNX Runtime with and without respool, and compare their outputs."""

import argparse
import os
import sys
from functools import partial
from typing import Literal

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read on import.

import networks
import numpy as np
import onnxruntime
import quantised
import sampling
from graph import Array, Network
from turns import time_in_turns

import respool.onnxruntime

Claim = Literal["faster", "all"]

TOLERANCE = 1e-4  # Of the largest output, or of the labels, which may differ at a near-tie.
# One level of difference at a node spreads through the quantisers after it.
QUANTISED_TOLERANCE = 0.05

NETWORKS = {
    build.__name__: build
    for build in [
        networks.resnet50,
        networks.semantic_fpn,
        networks.deeplabv3,
        networks.deeplabv3_labels,
        networks.unet3d,
        networks.resnet50_from_photo,
        networks.mobilenet_from_frame,
        quantised.inception_v3_int8,
        quantised.inception_v3_qoperator,
        quantised.deeplabv3plus_int8,
        quantised.deeplabv3plus_signed,
        sampling.mask_rcnn,
        sampling.raft,
    ]
}


def open_session(
    network: Network, threads: int, claim: Claim | None
) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3  # Errors only.
    # Otherwise one session's idle threads spin while the other is timed.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    if claim is not None:
        respool.onnxruntime.enable(options, claim)
    return onnxruntime.InferenceSession(network.model.SerializeToString(), options)


def count_claimed(session: onnxruntime.InferenceSession) -> int:
    parts = session.get_provider_graph_assignment_info()
    return sum(len(p.get_nodes()) for p in parts if p.ep_name == respool.onnxruntime.PROVIDER)


def relative_difference(actual: Array, expected: Array) -> float:
    if expected.dtype == np.int64:
        return float(np.mean(actual != expected))
    return float(np.abs(actual - expected).max() / np.abs(expected).max())


def compare_outputs(
    stock: onnxruntime.InferenceSession, ours: onnxruntime.InferenceSession, feeds: dict[str, Array]
) -> tuple[float, bool]:
    """Return how far apart the results are, and whether rounding accounts for it."""
    expected, actual = stock.run(None, feeds), ours.run(None, feeds)
    difference = relative_difference(actual[0], expected[0])
    if len(actual) == 1:
        return difference, difference <= TOLERANCE
    # ONNX Runtime rounds 8-bit pixels between its passes too, and random weights amplify that.
    # So the pixels may be one level apart, and from the same pixels the results must agree.
    levels = np.abs(actual[1].astype(int) - expected[1]).max()
    from_our_pixels = stock.run(None, {"input": actual[1]})[0]
    return difference, levels <= 1 and relative_difference(actual[0], from_our_pixels) <= TOLERANCE


def compare(name: str, threads: int, claim: Claim, seconds: float) -> bool:
    """Print one row of the table, and return whether the outputs agree."""
    network = NETWORKS[name]()
    feeds = {"input": network.feed}
    stock, ours = open_session(network, threads, None), open_session(network, threads, claim)
    difference, agrees = compare_outputs(stock, ours, feeds)
    agrees |= network.is_quantised and difference <= QUANTISED_TOLERANCE

    times = time_in_turns(partial(stock.run, None, feeds), partial(ours.run, None, feeds), seconds)
    print(
        f"| `{name}` | {count_claimed(ours)} | {times} "
        f"| {difference:.0e}{'' if agrees else ' WRONG'} |",
        flush=True,
    )
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=NETWORKS, default=list(NETWORKS))
    parser.add_argument("--threads", type=int, default=1, help="per session (default: 1)")
    parser.add_argument("--claim", choices=["faster", "all"], default="faster")
    parser.add_argument("--seconds", type=float, default=8, help="per model (default: 8)")
    args = parser.parse_args()

    print(f"ONNX Runtime {onnxruntime.__version__}, threads: {args.threads}, claim: {args.claim}\n")
    print("| Model | Nodes claimed | Stock, ms | With respool, ms | Gain | Output difference |")
    print("|---|--:|--:|--:|--:|--:|")
    agreements = [compare(name, args.threads, args.claim, args.seconds) for name in args.models]
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
