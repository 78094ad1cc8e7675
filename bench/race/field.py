"""Who runs in each kind of race."""

from race.peers import (
    cykooz,
    images,
    litert,
    onednn,
    onnx_runtime,
    opencv,
    openvino_runtime,
    pytorch,
)

PEERS = [
    onnx_runtime.ONNX_RUNTIME,
    pytorch.PYTORCH,
    onednn.ONEDNN,
    opencv.OPENCV,
    images.PILLOW,
    openvino_runtime.OPENVINO,
    litert.XNNPACK,
    images.PIC_SCALE,
    cykooz.CYKOOZ,
]

# Those that take NumPy's many types, and views.
GENERAL_PEERS = [pytorch.PYTORCH, opencv.OPENCV]

# Those that have RoiAlign and GridSample.
SAMPLING_PEERS = [onnx_runtime.ONNX_RUNTIME, pytorch.PYTORCH]

# Those that have Lanczos or area.
PICTURE_PEERS = [*GENERAL_PEERS, images.PILLOW, images.PIC_SCALE, cykooz.CYKOOZ]
