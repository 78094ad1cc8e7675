import os

# Newer wheels of ONNX Runtime report their use over the network unless told otherwise.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
