"""Run by check-install and check-wheel beside NumPy alone: the package must need nothing else."""

import ctypes
import importlib.metadata
import os
import sys
from pathlib import Path

import numpy as np

import respool

package = Path(respool.__file__).resolve().parent
assert package.is_relative_to(Path(sys.prefix).resolve()), package


def thread_count():
    return len(list(Path("/proc/self/task").iterdir()))


x = np.random.default_rng(0).random((4, 16, 256, 256), "float32")
idle = thread_count()
y = respool.resize(x, scales=[1, 1, 2, 2], threads=2)
assert np.array_equal(y, x.repeat(2, axis=2).repeat(2, axis=3))
assert thread_count() > idle or len(os.sched_getaffinity(0)) == 1, "no worker thread started"

ctypes.CDLL(str(package / "librespool_onnxruntime.so"))
loaded = {Path(line.split()[-1]) for line in Path("/proc/self/maps").read_text().splitlines()}
for library in ("librespool.so", "libtbb"):
    folders = {path.parent for path in loaded if path.name.startswith(library)}
    assert folders == {package}, f"{library} was loaded from {folders}"


def is_loaded(soname):
    try:
        ctypes.CDLL(soname, os.RTLD_NOLOAD)
    except OSError:
        return False
    return True


# A module that comes later must get its own oneTBB, and share no symbol with ours.
assert not is_loaded("libtbb.so.12"), "respool took the name libtbb.so.12"
core = ctypes.CDLL(str(package / "librespool.so"))
for symbol in [
    "TBB_runtime_version",
    "_ZN3tbb6detail2r115max_concurrencyEPKNS0_2d115task_arena_baseE",
]:
    assert not hasattr(core, symbol), f"respool took the name {symbol}"

licences = {file.name for file in importlib.metadata.files("respool") if "licenses" in file.parts}
assert {"LICENSE", "THIRD_PARTY.txt"} <= licences, licences

for module, dependency in [("onnx_backend", "onnx"), ("onnxruntime", "onnxruntime")]:
    try:
        getattr(respool, module)
    except ModuleNotFoundError as error:
        missing = error.name
    assert missing == dependency

print(f"respool {respool.__version__} works in {Path(sys.prefix).name}: {respool.targets()}")
