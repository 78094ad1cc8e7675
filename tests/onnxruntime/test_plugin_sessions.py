"""Which sessions enable() reaches. Registration lasts, so each case has a process of its own."""

import subprocess
import sys
from pathlib import Path

import onnxruntime
import pytest

from respool.onnxruntime import PROVIDER

CPU = "CPUExecutionProvider"
SCRIPT = """
import onnxruntime
from plugin_harness import make_model, node
import respool.onnxruntime

model = make_model([node("GlobalLpPool", "x")], {{"x": [1, 1, 4]}}).SerializeToString()
enabled, other = onnxruntime.SessionOptions(), onnxruntime.SessionOptions()
by_policy = onnxruntime.SessionOptions()
by_policy.set_provider_selection_policy(onnxruntime.OrtExecutionProviderDevicePolicy.PREFER_CPU)
if {enable}:
    respool.onnxruntime.enable(enabled)
print("providers:", *onnxruntime.InferenceSession(model, {arguments}).get_providers())
"""


@pytest.mark.parametrize(
    ("enable", "arguments", "expected"),
    [
        (True, "enabled", [PROVIDER, CPU]),
        (True, "other", [CPU]),
        (True, f"enabled, providers={[CPU]}", [CPU]),
        (True, f"enabled, providers={[PROVIDER, CPU]}", [PROVIDER, CPU]),
        (True, f"other, providers={[PROVIDER, CPU]}", [PROVIDER, CPU]),
        (True, "by_policy", [PROVIDER, CPU]),
        (False, "by_policy", [CPU]),
    ],
)
def test_providers(enable, arguments, expected):
    if PROVIDER in arguments and onnxruntime.__version__.startswith("1.24."):
        expected = [CPU]  # It finds only its own providers by name.
    command = [sys.executable, "-c", SCRIPT.format(enable=enable, arguments=arguments)]
    output = subprocess.check_output(command, cwd=Path(__file__).parent, text=True)
    assert output.split("providers:")[-1].split() == expected
