"""Which sessions enable() reaches. Registration lasts, so each case has a process of its own."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from plugin_harness import make_model, node, noise

from respool.onnxruntime import PROVIDER, enable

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
    ("enables", "arguments", "expected"),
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
def test_providers(enables, arguments, expected):
    if PROVIDER in arguments and onnxruntime.__version__.startswith("1.24."):
        expected = [CPU]  # It finds only its own providers by name.
    command = [sys.executable, "-c", SCRIPT.format(enable=enables, arguments=arguments)]
    output = subprocess.check_output(command, cwd=Path(__file__).parent, text=True)
    assert output.split("providers:")[-1].split() == expected


@pytest.mark.parametrize(
    ("first", "second", "provider"),
    [("all", "all", PROVIDER), ("faster", "all", PROVIDER), ("all", "faster", CPU)],
)
def test_a_second_call_replaces_the_first(first, second, provider, tmp_path):
    # Only "all" claims this.
    model = make_model([node("MaxPool", "x", kernel_shape=[2])], {"x": (np.float64, [1, 1, 4])})
    options = onnxruntime.SessionOptions()
    options.enable_profiling = True
    options.profile_file_prefix = str(tmp_path / "profile")
    enable(options, first)
    enable(options, second)
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    assert session.get_providers() == [PROVIDER, CPU]
    session.run(None, {"x": noise([1, 1, 4], np.float64)})
    events = json.loads(Path(session.end_profiling()).read_text())
    assert {event.get("args", {}).get("provider") for event in events} == {None, provider}
