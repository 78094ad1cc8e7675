"""Who runs in each kind of race."""

import importlib
import sys

from race.entrant import Entrant
from race.peers import (
    cykooz,
    images,
    litert,
    ncnn_layers,
    onednn,
    onnx_runtime,
    opencv,
    openvino_runtime,
    pytorch,
)


def available(*modules: str) -> list[Entrant]:
    """The entrants of those modules whose libraries load. IPP has none for Arm, for example."""
    found = []
    for module in modules:
        try:
            found.append(importlib.import_module(f"race.peers.{module}").ENTRANT)
        except (ImportError, OSError) as fault:
            print(f"Racing without {module}: {fault}", file=sys.stderr)
    return found


FRAMEWORKS = [
    onnx_runtime.ONNX_RUNTIME,
    pytorch.PYTORCH,
    onednn.ONEDNN,
    opencv.OPENCV,
    images.PILLOW,
    openvino_runtime.OPENVINO,
    litert.XNNPACK,
    ncnn_layers.NCNN,
]

# Those that someone who resizes pictures for speed would pick.
SPECIALISTS = [*available("ipp", "zimg", "libyuv", "swscale"), cykooz.CYKOOZ, images.PIC_SCALE]

PEERS = [*FRAMEWORKS, *SPECIALISTS]

# Those that take NumPy's many types, and views.
GENERAL_PEERS = [pytorch.PYTORCH, opencv.OPENCV]

# Those that have RoiAlign and GridSample.
SAMPLING_PEERS = [onnx_runtime.ONNX_RUNTIME, pytorch.PYTORCH]

# Those that data loaders shrink photographs with.
PHOTOGRAPH_PEERS = [*GENERAL_PEERS, images.PILLOW, images.PIC_SCALE, cykooz.CYKOOZ]

FRAME_PEERS = available("chains")
