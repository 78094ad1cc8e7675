"""The other libraries. Each offers every way that it has to compute a row, and its best one counts.

All of them read the same input in the row's layout, and give their output in that layout too.
Sessions, plans and conversions to a library's own image type are made before the timing.
"""

from race.peers import images, litert, onednn, onnx_runtimes, opencv, pytorch

PEERS = [
    onnx_runtimes.ONNX_RUNTIME,
    pytorch.PYTORCH,
    onednn.ONEDNN,
    opencv.OPENCV,
    images.PILLOW,
    onnx_runtimes.OPENVINO,
    litert.XNNPACK,
    images.PIC_SCALE,
    images.CYKOOZ,
]

# Those that take NumPy's many types, and views.
GENERAL_PEERS = [pytorch.PYTORCH, opencv.OPENCV]
