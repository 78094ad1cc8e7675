"""Fixtures that tell which of PyTorch's operators respool computed."""

import math

import pytest


@pytest.fixture
def large_runs(monkeypatch):
    """A list that gains an operator's name whenever respool gives its result."""
    # Most tests need no PyTorch.
    from respool import _torch_dispatch, _torch_plans

    names = {kernel: name for name, kernel in _torch_dispatch.KERNELS.items()}
    finished, real = [], _torch_dispatch._attempt

    def attempt(kernel, *arguments):
        result = real(kernel, *arguments)
        if result is not None:
            finished.append(names[kernel].partition("::")[2])
        return result

    monkeypatch.setattr(_torch_dispatch, "_attempt", attempt)
    monkeypatch.setattr(_torch_plans, "_layers", {})
    return finished


@pytest.fixture
def runs(large_runs, monkeypatch):
    """The same, with small tensors taken too."""
    monkeypatch.setattr("respool._torch_plans.LEAST_WORK", -math.inf)
    return large_runs
