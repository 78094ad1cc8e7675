from pathlib import Path

import pytest
import torch
from runtimes import Runtimes

torch.set_num_threads(1)


@pytest.fixture(scope="session")
def build():
    """The folder that ./run test-executorch builds in."""
    return Path(__file__).parents[2] / "build/executorch"


@pytest.fixture(scope="session")
def runtimes(build):
    return Runtimes(build / "kernels/librespool_executorch.so")
