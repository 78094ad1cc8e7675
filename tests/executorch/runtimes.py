"""Two ExecuTorch runtimes: this process's, with respool, and a child process's, without."""

import ctypes
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import torch  # noqa: F401  Without it, the runtime returns no tensors.
from executorch.extension.pybindings.portable_lib import _unsafe_reset_threadpool
from executorch.runtime import Runtime

THREADS = 3


def execute(program, runs):
    """Return the outputs for each list of inputs. An error's message ends the list."""
    outcomes = []
    loaded = Runtime.get().load_program(program)
    try:
        for inputs in runs:
            outcomes.append(loaded.load_method("forward").execute(inputs))
    except RuntimeError as error:
        outcomes.append(str(error))
    return outcomes


def _execute_pickled(request):
    # The pool's own pickler would put each tensor in shared memory, which is far slower.
    return pickle.dumps(execute(*pickle.loads(request)))


class Runtimes:
    def __init__(self, library):
        self._child = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        self._calls = ctypes.CDLL(library).respool_executorch_calls
        self._calls.restype = ctypes.c_uint64
        _unsafe_reset_threadpool(THREADS)

    def stock(self, program, runs):
        request = pickle.dumps((program, runs))
        return pickle.loads(self._child.submit(_execute_pickled, request).result())

    def ours(self, program, runs):
        """Also return how many calls respool computed."""
        before = self._calls()
        return execute(program, runs), self._calls() - before
