"""The manual's programs in C and C++ build, and open a session whose node respool takes."""

import re
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from plugin_harness import floats, make_model, node

import respool.onnxruntime

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/onnxruntime.md").read_text()
PROGRAMS = re.findall(r"^```(c|cpp)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
COMPILERS = {"c": ["cc", "-std=c99"], "cpp": ["c++", "-std=c++17"]}


def test_every_block_has_a_language_that_is_tested():
    assert re.findall(r"^```(.*)", PAGE, re.MULTILINE)[::2] == ["python", "cpp", "c"]


@pytest.mark.parametrize(("language", "code"), PROGRAMS, ids=[name for name, _ in PROGRAMS])
def test_program(language, code, tmp_path):
    # The package's build leaves the headers there if the system has none.
    headers = ROOT.glob(".deps/*/onnxruntime/include/**/onnxruntime_c_api.h")
    folders = [*(header.parent for header in headers), "/usr/include/onnxruntime"]
    (library,) = Path(onnxruntime.__file__).parent.glob("capi/libonnxruntime.so.*")
    (tmp_path / "libonnxruntime.so.1").symlink_to(library)
    source, program = tmp_path / f"main.{language}", tmp_path / "main"
    source.write_text(code)
    flags = ["-Wall", "-Wextra", "-Werror", *(f"-isystem{folder}" for folder in folders)]
    linking = [library, f"-Wl,-rpath,{tmp_path}", "-o", program]
    subprocess.run([*COMPILERS[language], *flags, source, *linking], check=True)

    # ONNX Runtime has no kernel for this, so only a session with respool opens.
    resize = node("Resize", "x,,scales", mode="linear")
    model = make_model([resize], {"x": (np.float64, [1, 1, 4, 4])}, {"scales": floats(1, 1, 3, 3)})
    with pytest.raises(Exception, match="Could not find an implementation"):
        onnxruntime.InferenceSession(model.SerializeToString())
    onnx.save(model, tmp_path / "model.onnx")
    plugin = respool.onnxruntime.library_path()
    subprocess.run([program, plugin, tmp_path / "model.onnx"], check=True)
