"""respool.torch gives what torch.nn.functional does, and knows when to leave it the work."""

import inspect
import subprocess
import sys
import threading

import pytest
import torch
import torch.nn.functional as F  # noqa: N812
from torch.fx.experimental.proxy_tensor import make_fx

import respool.torch
from respool import _torch_plans

SHAPES = {1: (2, 64, 97), 2: (2, 16, 19, 23), 3: (1, 8, 11, 9, 13)}
LAST = {2: torch.channels_last, 3: torch.channels_last_3d}
LINEAR = {1: "linear", 2: "bilinear", 3: "trilinear"}


def calls(rank):
    yield "interpolate", {"scale_factor": 2}
    yield "interpolate", {"size": 30, "mode": "nearest-exact"}
    yield "interpolate", {"size": 5, "mode": "area"}
    for lengths in [{"size": 1}, {"size": 31}, {"scale_factor": 1.7}, {"scale_factor": 0.5}]:
        yield "interpolate", {"mode": LINEAR[rank], **lengths}
        yield "interpolate", {"mode": LINEAR[rank], "align_corners": True, **lengths}
        if rank == 2:
            yield "interpolate", {"mode": "bicubic", **lengths}
    yield "interpolate", {"mode": LINEAR[rank], "scale_factor": 1.7, "recompute_scale_factor": True}
    if rank == 2:
        yield "interpolate", {"mode": "bilinear", "size": (7, 40), "antialias": True}
        yield "interpolate", {"mode": "bicubic", "scale_factor": (0.3, 1.5), "antialias": True}
    for window in [{"kernel_size": 2}, {"kernel_size": 3, "stride": 2, "padding": 1}]:
        for ceil_mode in [False, True]:
            yield f"max_pool{rank}d", {"dilation": 2, "ceil_mode": ceil_mode, **window}
            yield f"avg_pool{rank}d", {"ceil_mode": ceil_mode, **window}
        yield f"avg_pool{rank}d", {"count_include_pad": False, **window}
    for size in [1, 4]:
        yield f"adaptive_avg_pool{rank}d", {"output_size": size + 1}
        yield f"adaptive_max_pool{rank}d", {"output_size": size}


def tensor(rank=2, last=False):
    x = torch.rand(SHAPES[rank], generator=torch.Generator().manual_seed(0))
    return x.contiguous(memory_format=LAST[rank]) if last and rank > 1 else x


@pytest.fixture
def real_runs(monkeypatch):
    """Grows by one whenever respool's kernels finish a call."""
    finished, real = [], _torch_plans.Planned.run

    def run(*arguments):
        finished.append(real(*arguments))
        return finished[-1]

    monkeypatch.setattr(_torch_plans.Planned, "run", run)
    monkeypatch.setattr(_torch_plans, "_layers", {})
    return finished


@pytest.fixture
def runs(real_runs, monkeypatch):
    """The same, with small tensors taken too."""
    monkeypatch.setattr(respool.torch, "_LEAST_WORK", dict.fromkeys(respool.torch._LEAST_WORK, 0))
    return real_runs


def assert_alike(ours, theirs, error=2e-5):
    torch.testing.assert_close(ours, theirs, rtol=0, atol=error, equal_nan=True)
    for order in [torch.contiguous_format, LAST.get(theirs.dim() - 2, torch.contiguous_format)]:
        assert ours.is_contiguous(memory_format=order) == theirs.is_contiguous(memory_format=order)


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize(
    ("rank", "name", "keywords"),
    [(rank, *call) for rank in SHAPES for call in calls(rank)],
    ids=str,
)
def test_a_call_has_pytorchs_result(runs, rank, name, keywords, last):
    x = tensor(rank, last)
    expected = getattr(F, name)(x, **keywords)
    assert_alike(getattr(respool.torch, name)(x, **keywords), expected)
    with respool.torch.enabled():
        y = getattr(F, name)(x, **keywords)
    assert_alike(y, expected)
    assert len(runs) == 2


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize("rank", [2, 3])
def test_grid_sample(runs, rank, last):
    x = tensor(rank, last)
    grid = torch.rand(len(x), *[17] * rank, rank) * 3 - 1.5
    arguments = x, grid, "bilinear", "reflection", True
    assert_alike(respool.torch.grid_sample(*arguments), F.grid_sample(*arguments))
    assert len(runs) == 1
    for wild in [float("nan"), -1e7]:
        grid[0, 0] = wild
        assert_alike(respool.torch.grid_sample(*arguments), F.grid_sample(*arguments), 0)
    assert len(runs) == 1


@pytest.mark.parametrize("dtype", [torch.float64, torch.float16, torch.bfloat16])
def test_other_floats(runs, dtype):
    x = tensor().to(dtype)
    assert_alike(respool.torch.max_pool2d(x, 3), F.max_pool2d(x, 3), 0)
    assert len(runs) == 1


@pytest.mark.parametrize(
    ("name", "x", "keywords"),
    [
        ("interpolate", tensor(), {"scale_factor": 1.01, "mode": "bilinear"}),
        ("interpolate", tensor(), {"scale_factor": 2.02}),
        (
            "interpolate",
            tensor(),
            {"size": 9, "mode": "bilinear", "align_corners": True, "antialias": True},
        ),
        ("interpolate", (tensor() * 255).byte(), {"size": 9, "mode": "bicubic"}),
        ("max_pool2d", tensor(), {"kernel_size": 2, "return_indices": True}),
        ("max_pool2d", tensor().flatten(0, 1), {"kernel_size": 2}),
        ("adaptive_avg_pool2d", tensor(), {"output_size": (1, 1)}),
        ("max_pool2d", tensor().to("meta"), {"kernel_size": 2}),
        ("avg_pool2d", tensor(), {"kernel_size": 2, "divisor_override": 3}),
        ("adaptive_avg_pool2d", tensor(), {"output_size": (None, 3)}),
        ("lp_pool2d", tensor() - 0.25, {"norm_type": 1, "kernel_size": 2}),
    ],
)
def test_what_would_differ_or_lose_goes_to_pytorch(runs, name, x, keywords):
    ours, theirs = (getattr(module, name)(x, **keywords) for module in (respool.torch, F))
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0)
    assert runs == []


@pytest.mark.parametrize(
    ("side", "kernel", "threads", "count"),
    [(8, 2, 1, 0), (20, 7, 1, 1), (56, 2, 1, 1), (56, 2, 8, 0)],
)
def test_only_much_work_is_worth_a_call(real_runs, monkeypatch, side, kernel, threads, count):
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
    x = torch.rand(1, 64, side, side)
    respool.torch.max_pool2d(x, kernel, stride=2)
    assert len(real_runs) == count


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("interpolate", {}),
        ("interpolate", {"size": 0}),
        ("interpolate", {"size": 3, "scale_factor": 2}),
        ("interpolate", {"size": 3, "mode": "trilinear"}),
        ("interpolate", {"size": 3, "align_corners": False}),
        ("max_pool2d", {"kernel_size": 3, "padding": 2}),
        ("max_pool2d", {"kernel_size": 20}),
        ("avg_pool2d", {"kernel_size": 2, "stride": 0}),
        ("interpolate", {"size": True}),
        ("interpolate", {"size": 3, "mode": "bilinear", "align_corners": 1}),
        ("max_pool2d", {"kernel_size": 2, "ceil_mode": 1}),
        ("avg_pool2d", {"kernel_size": 2, "count_include_pad": None}),
    ],
)
def test_errors_are_pytorchs(runs, name, keywords):
    with pytest.raises((RuntimeError, ValueError, NotImplementedError, TypeError)) as theirs:
        getattr(F, name)(tensor(), **keywords)
    with pytest.raises(theirs.type):
        getattr(respool.torch, name)(tensor(), **keywords)


@pytest.mark.parametrize("name", ["interpolate", "grid_sample"])
def test_signatures(name):
    ours, theirs = (
        inspect.signature(getattr(module, name)).parameters for module in (respool.torch, F)
    )
    assert [(p.name, p.default) for p in ours.values()] == [
        (p.name, p.default) for p in theirs.values()
    ]


def test_a_parameter_runs_on_respool_unless_it_needs_gradients(runs):
    x = torch.nn.Parameter(tensor())
    respool.torch.avg_pool2d(x, 1).sum().backward()
    assert runs == []
    assert (x.grad == 1).all()
    for context in [torch.no_grad, torch.inference_mode]:
        with context():
            assert not respool.torch.avg_pool2d(x, 2).requires_grad
    assert len(runs) == 2


def test_a_layer_is_planned_once_and_follows_its_input(runs):
    for x in [tensor(), -tensor()]:
        assert_alike(respool.torch.max_pool2d(x, [3, 2]), F.max_pool2d(x, [3, 2]), 0)
    assert len(_torch_plans._layers) == 1
    assert runs[0].data_ptr() != runs[1].data_ptr()


def test_layers_that_differ_in_one_thing_share_no_plan(runs):
    x = tensor()
    inputs = [x, x.double(), x.half(), x.bfloat16(), tensor(last=True), x[:1]]
    for t in inputs:
        assert_alike(respool.torch.max_pool2d(t, 2), F.max_pool2d(t, 2), 0)
    kernel = [2, 2]
    for kernel[0] in [2, 3]:
        assert_alike(respool.torch.avg_pool2d(x, kernel), F.avg_pool2d(x, kernel))
    assert len(runs) == len(inputs) + 2
    with pytest.raises(TypeError):
        respool.torch.max_pool2d(x, 2.0)


@pytest.mark.parametrize("seen_before", [False, True])
def test_a_lazy_tensor_goes_to_pytorch(runs, seen_before):
    x = tensor()
    if seen_before:
        respool.torch.max_pool2d(x, 2)
    for lazy in [x._neg_view(), torch._efficientzerotensor(x.shape)]:
        assert_alike(respool.torch.max_pool2d(lazy, 2), F.max_pool2d(lazy, 2), 0)
    assert len(runs) == seen_before


def test_few_layers_are_remembered(runs, monkeypatch):
    monkeypatch.setattr(_torch_plans, "_MOST_LAYERS", 3)
    for size in range(1, 9):
        assert respool.torch.interpolate(tensor(), size).shape[-1] == size
        assert 0 < len(_torch_plans._layers) <= 3
    assert len(runs) == 8


@pytest.mark.parametrize("pre_dispatch", [False, True])
def test_a_mode_sees_the_operator_of_a_remembered_layer(runs, pre_dispatch):
    x = tensor()
    respool.torch.max_pool2d(x, 2)
    graph = make_fx(lambda t: respool.torch.max_pool2d(t, 2), pre_dispatch=pre_dispatch)(x)
    assert_alike(graph(-x), F.max_pool2d(-x, 2), 0)
    assert len(runs) == 3


def test_a_profile_names_the_operator(runs):
    with torch.profiler.profile() as profile:
        respool.torch.max_pool2d(tensor(), 2)
    assert "respool::max_pool" in [event.name for event in profile.events()]
    assert len(runs) == 1


def test_function_transforms_go_to_pytorch():
    x = torch.stack([tensor(), -tensor()])
    y = torch.vmap(lambda t: respool.torch.max_pool2d(t, 2))(x)
    assert_alike(y[1], F.max_pool2d(x[1], 2), 0)
    _, tangent = torch.func.jvp(lambda t: respool.torch.avg_pool2d(t, 2), (x[0],), (x[1],))
    assert_alike(tangent, F.avg_pool2d(x[1], 2))


def small_network():
    return torch.nn.Sequential(
        torch.nn.Conv2d(16, 32, 1),
        torch.nn.MaxPool2d(3, 1),
        torch.nn.Upsample(scale_factor=2, mode="bilinear"),
        torch.nn.AvgPool2d(2),
        torch.nn.AdaptiveAvgPool2d(3),
    )


@torch.no_grad()
def test_the_context_covers_its_own_thread_while_it_lasts(runs):
    model, x = small_network(), tensor()
    with respool.torch.enabled(), respool.torch.enabled():
        y = model(x)
        other = threading.Thread(target=F.max_pool2d, args=(x, 2))
        other.start()
        other.join()
    assert_alike(y, model(x))
    assert len(runs) == 4


def test_the_context_leaves_pytorch_as_it_was_even_after_an_error():
    before = dict(vars(F))
    with pytest.raises(RuntimeError), respool.torch.enabled():
        F.max_pool2d(tensor(), 99)
    assert vars(F) == before


def pipeline(functions):
    def run(x, grid):
        x = functions.max_pool2d(x + 1, 3, 2, 1)
        x = functions.interpolate(x, size=[2 * n + 1 for n in x.shape[2:]], mode="bilinear")
        x = functions.interpolate(functions.avg_pool2d(x, 2), scale_factor=2.0)
        return (
            functions.adaptive_avg_pool2d(functions.grid_sample(x, grid, align_corners=True), 5) * 2
        )

    return run


def inputs_of_two_sizes():
    for x in [tensor(), torch.rand(2, 16, 40, 31).contiguous(memory_format=torch.channels_last)]:
        yield x, torch.rand(2, 20, 20, 2)


@pytest.mark.parametrize("dynamic", [False, True])
def test_a_whole_graph_compiles(runs, dynamic):
    torch.compiler.reset()
    compiled = torch.compile(
        pipeline(respool.torch), fullgraph=True, dynamic=dynamic, backend="aot_eager"
    )
    for inputs in inputs_of_two_sizes():
        assert_alike(compiled(*inputs), pipeline(F)(*inputs))
    assert len(runs) == 12


@torch.no_grad()
def test_an_unmodified_model_compiles_in_the_context(runs):
    model, x = small_network(), tensor()
    with respool.torch.enabled():
        y = torch.compile(model, fullgraph=True, backend="aot_eager")(x)
    assert_alike(y, model(x))
    assert len(runs) == 4
    assert_alike(y, torch.compile(model, fullgraph=True, backend="aot_eager")(x))
    assert len(runs) == 4


@pytest.mark.parametrize("last", [False, True])
def test_the_operators_tell_the_compiler_the_truth(last):
    x, ops = tensor(last=last), torch.ops.respool
    for op, arguments in [
        (ops.interpolate, (None, [1.5, 2.0], "bilinear", False, False)),
        (ops.max_pool, ([3, 3], [2, 2], [1, 1], [1, 1], True)),
        (ops.adaptive_avg_pool, ([1, 1],)),
        (ops.grid_sample, (torch.rand(2, 4, 5, 2), "nearest", "zeros", False)),
    ]:
        torch.library.opcheck(
            op.default, (x, *arguments), test_utils=["test_schema", "test_faketensor"]
        )


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_a_trace_follows_its_input():
    first, second = inputs_of_two_sizes()
    traced = torch.jit.trace(pipeline(respool.torch), first)
    torch.testing.assert_close(traced(*second), pipeline(F)(*second))


THREADS = """
import os, torch, respool.torch
x = torch.rand(1, 64, 256, 256)
for count in (1, 2):
    torch.set_num_threads(count)
    expected = torch.nn.functional.max_pool2d(x, 3)
    before = len(os.listdir("/proc/self/task"))
    y = respool.torch.max_pool2d(x, 3)
    assert len(os.listdir("/proc/self/task")) == before
    assert torch.equal(y, expected)
assert respool._torch_plans._PARALLEL_FOR
"""


def test_it_starts_no_thread_beside_pytorchs():
    subprocess.run([sys.executable, "-c", THREADS], check=True)
