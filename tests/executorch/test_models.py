"""Exported models reach respool's kernels, from Python and from C++."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F  # noqa: N812
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import to_edge_transform_and_lower
from programs import aten, program_of

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")


class EveryOperator(torch.nn.Module):
    def forward(self, x, grid):
        return [
            F.interpolate(x, scale_factor=2),
            F.interpolate(x, (9, 30), mode="bilinear"),
            F.interpolate(x, (9, 7), mode="bilinear", antialias=True),
            F.interpolate(x, (9, 7), mode="bicubic", antialias=True),
            *F.max_pool2d(x, 3, 2, 1, return_indices=True),
            F.avg_pool2d(x, 3, 1, 1),
            F.adaptive_avg_pool2d(x, (5, 3)),
            F.grid_sample(x, grid, align_corners=False),
        ]


class Neck(torch.nn.Module):
    """XNNPACK takes the convolutions, and leaves the two layers between them."""

    def __init__(self):
        super().__init__()
        self.first, self.last = torch.nn.Conv2d(3, 8, 3), torch.nn.Conv2d(8, 2, 1)

    def forward(self, x):
        return self.last(F.interpolate(F.avg_pool2d(self.first(x), 3, 1, 1), scale_factor=2))


def export(model, inputs, partitioners=(), **options):
    graph = torch.export.export(model.eval(), tuple(inputs), **options)
    return to_edge_transform_and_lower(graph, partitioner=list(partitioners)).to_executorch().buffer


@pytest.mark.parametrize("order", [torch.contiguous_format, torch.channels_last], ids=str)
def test_every_operator_as_it_is_exported(runtimes, order):
    torch.manual_seed(0)
    inputs = [torch.randn(2, 4, 16, 20).to(memory_format=order), torch.randn(2, 6, 7, 2)]
    (outputs,), calls = runtimes.ours(export(EveryOperator(), inputs), [inputs])
    assert calls == 8
    torch.testing.assert_close(outputs, EveryOperator()(*inputs))


def test_dynamic_shapes_between_xnnpacks_layers(runtimes):
    torch.manual_seed(0)
    runs = [[torch.randn(1, 3, *sides)] for sides in [(20, 24), (40, 9), (8, 33), (20, 24)]]
    sides = {axis: torch.export.Dim(f"side{axis}", min=8, max=40) for axis in (2, 3)}
    program = export(Neck(), runs[0], [XnnpackPartitioner()], dynamic_shapes=[sides])
    outputs, calls = runtimes.ours(program, runs)
    assert calls == 2 * len(runs)
    torch.testing.assert_close(outputs, runtimes.stock(program, runs))


@pytest.fixture
def pooling(tmp_path):
    """A model's file, and what it gives for a ramp."""
    x = torch.arange(4 * 30 * 30.0).reshape(1, 4, 30, 30)
    arguments = [x, [3], [1], [1], False, True, None]
    (tmp_path / "model.pte").write_bytes(program_of(aten.avg_pool2d.default, arguments))
    return tmp_path / "model.pte", aten.avg_pool2d(*arguments)


@pytest.mark.parametrize(("temporary_bytes", "expected_calls"), [(1 << 20, 1), (0, 0)])
def test_linked_kernels_need_temporary_memory(build, pooling, temporary_bytes, expected_calls):
    path, expected = pooling
    printed = subprocess.check_output([build / "runner", path, str(temporary_bytes)])
    calls, *values = map(float, printed.split())
    assert calls == expected_calls
    torch.testing.assert_close(torch.tensor(values), expected.ravel(), rtol=1e-5, atol=0)


def test_the_manuals_python(pooling):
    page = (ROOT / "docs/executorch.md").read_text()
    (code,) = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    folder = pooling[0].parent
    (folder / "kernels").symlink_to(ROOT / "build/executorch/kernels")
    check = """
import numpy
method.execute([numpy.ones((1, 4, 30, 30), "float32")])
assert kernels.respool_executorch_calls() == 1
"""
    subprocess.run([sys.executable, "-c", code + check], cwd=folder, check=True)
