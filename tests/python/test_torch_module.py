"""respool.torch reaches every caller of PyTorch's operators, and disturbs none."""

import inspect
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import torch.nn.functional as F  # noqa: N812
import torchvision
from torch.nn.functional import interpolate
from torch.utils._python_dispatch import TorchDispatchMode
from torchvision import tv_tensors
from torchvision.transforms import v2

import respool.torch
from respool import _torch_dispatch, _torch_plans
from respool.torch import enabled

pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit")

FUNCTIONS = [name for name in respool.torch.__all__ if not name.startswith("enable")]
NETWORK_RUNS = ["max_pool2d", "upsample_bilinear2d", "avg_pool2d", "_adaptive_avg_pool2d"]


def tensor(*shape):
    return torch.rand(shape or (2, 16, 19, 23), generator=torch.Generator().manual_seed(0))


def network():
    torch.manual_seed(0)
    return torch.nn.Sequential(
        torch.nn.Conv2d(16, 32, 1),
        torch.nn.MaxPool2d(3, 1),
        torch.nn.Upsample(scale_factor=2, mode="bilinear"),
        torch.nn.AvgPool2d(2),
        torch.nn.AdaptiveAvgPool2d(3),
    )


def assert_alike(ours, theirs, error=1e-5):
    torch.testing.assert_close(ours, theirs, rtol=0, atol=error, check_stride=True)


def assert_unchanged(call, error=1e-5):
    theirs = call()
    with enabled():
        ours = call()
    assert_alike(ours, theirs, error)
    assert type(ours) is type(theirs)


def run_python(source):
    subprocess.run([sys.executable, "-c", source], check=True)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_is_like_its_namesake(name):
    ours = getattr(respool.torch, name)
    assert inspect.unwrap(ours) is inspect.unwrap(getattr(F, name))  # This lends its signature.
    assert pickle.loads(pickle.dumps(ours)) is ours


def test_a_function_needs_no_context(runs):
    x = tensor()
    assert_alike(respool.torch.max_pool2d(x, kernel_size=3), F.max_pool2d(x, 3), 0)
    assert_alike(respool.torch.lp_pool2d(x, 2, 3), F.lp_pool2d(x, 2, 3))
    assert runs == ["max_pool2d", "avg_pool2d"]


def test_an_ambiguous_order_is_read_as_pytorch_reads_it(large_runs):
    x = tensor(24, 24, 512).permute(2, 0, 1)[None]
    with enabled():
        y = interpolate(x, scale_factor=2)
    assert y.view(512, -1).stride() == (48 * 48, 1)
    assert_alike(y, interpolate(x, scale_factor=2), 0)
    assert large_runs == ["upsample_nearest2d"]


@pytest.mark.parametrize("rows", [1, 480])
def test_nearest_picks_what_pytorch_does_at_any_size(runs, rows):
    x = torch.arange(480.0).expand(1, 3, rows, 480)
    with enabled():
        assert interpolate(x, (rows, 224))[..., 119].unique().tolist() == [254]
    assert runs == ["upsample_nearest2d"]


@pytest.mark.parametrize("mode", ["bilinear", "bicubic", "nearest", "nearest-exact"])
@pytest.mark.parametrize("interleaved", [False, True])
def test_torchvisions_resize_keeps_its_bytes(large_runs, mode, interleaved):
    picture = (tensor(1080, 1920, 3) * 256).byte().permute(2, 0, 1)
    picture = tv_tensors.Image(picture if interleaved else picture.contiguous())
    resize = v2.Resize((270, 384), v2.InterpolationMode(mode))
    assert_unchanged(lambda: resize(picture), 0)
    assert len(large_runs) == 1


def test_bytes_with_a_side_of_one_stay_with_pytorch(runs):
    for shape, size in [((3, 1), (2, 19)), ((1, 3), (2, 19)), ((37, 6), (2, 1)), ((3, 2), (2, 19))]:
        respool.torch.interpolate(tensor(1, 4, *shape).byte(), size, mode="bilinear")
        assert len(runs) == (1 not in (*shape, *size))


def test_torchvisions_roi_align_is_reached(large_runs):
    x, boxes = tensor(1, 256, 50, 60), tensor(400, 4).mul(100).cumsum(1)
    assert_unchanged(lambda: torchvision.ops.roi_align(x, [boxes], 7, 0.25, 2))
    assert large_runs == ["roi_align"]


@pytest.mark.parametrize(
    ("side", "kernel", "threads", "count"),
    [(8, 2, 1, 0), (20, 7, 1, 1), (56, 2, 1, 1), (56, 2, 8, 0)],
)
def test_only_much_work_is_worth_a_call(large_runs, monkeypatch, side, kernel, threads, count):
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
    respool.torch.avg_pool2d(tensor(1, 64, side, side), kernel, stride=2)
    assert len(large_runs) == count


@pytest.mark.parametrize("context", [torch.no_grad, torch.inference_mode])
@pytest.mark.parametrize("capture", ["eager", "script", "trace", "export"])
def test_a_model_is_reached_however_it_was_captured(runs, context, capture):
    model, x = network(), tensor()
    expected = model(x).detach()
    with enabled():
        if capture == "script":
            model = torch.jit.script(model)
        elif capture == "trace":
            model = torch.jit.trace(model, x)
        elif capture == "export":
            model = torch.export.export(model, (x,)).module()
        runs.clear()
        with context():
            assert_alike(model(x), expected)
    assert runs == NETWORK_RUNS


def test_a_trace_follows_its_input(runs):
    def pool(x):
        boxes = torch.tensor([[0.0, 1, 2, 9, 8]])
        return torchvision.ops.roi_align(F.adaptive_max_pool2d(F.max_pool2d(x, 2), 9), boxes, 7)

    with enabled():
        traced = torch.jit.trace(pool, tensor(), check_trace=False)
    assert str(traced.graph).count("::") == str(torch.jit.trace(pool, tensor()).graph).count("::")
    other = -tensor(1, 5, 40, 31)
    assert_alike(traced(other), pool(other))


def test_gradients_are_pytorchs(runs):
    model, x = network(), tensor().requires_grad_()

    def gradients():
        return torch.autograd.grad(model(x).square().sum(), [x, model[0].weight])

    assert_unchanged(gradients, 1e-4)
    assert runs == ["max_pool2d_with_indices", *NETWORK_RUNS[1:]]


def test_a_parameter_has_gradients_only_when_they_are_on(runs):
    x = torch.nn.Parameter(tensor())
    assert respool.torch.max_pool2d(x, 2).requires_grad
    with torch.no_grad():
        assert not respool.torch.max_pool2d(x, 2).requires_grad
    assert runs == ["max_pool2d_with_indices", "max_pool2d"]


def pool(x):
    return F.avg_pool2d(F.max_pool2d(x, 2), 2)


def tangent(x):
    with torch.autograd.forward_ad.dual_level():
        y = pool(torch.autograd.forward_ad.make_dual(x, -x))
        return torch.autograd.forward_ad.unpack_dual(y).tangent


def in_bfloat16(x):
    with torch.autocast("cpu"):
        return F.max_pool3d(pool(x.bfloat16())[None], 2)


def with_another_default_device(x):
    with torch.device("meta"):
        return F.adaptive_max_pool2d(interpolate(pool(x), 9), 3)


class Tagged(torch.Tensor):
    pass


@pytest.mark.filterwarnings("ignore:.*quantized tensor")
@pytest.mark.parametrize(
    "call",
    [
        pytest.param(lambda x: torch.vmap(pool)(torch.stack([x, -x])), id="vmap"),
        pytest.param(lambda x: torch.func.grad(lambda t: pool(t).sum())(x), id="grad"),
        pytest.param(lambda x: torch.func.jvp(pool, (x,), (-x,)), id="jvp"),
        pytest.param(lambda x: torch.func.functionalize(pool)(x), id="functionalize"),
        pytest.param(lambda x: pool(x._neg_view()), id="negated"),
        pytest.param(lambda x: pool(torch._efficientzerotensor(x.shape)), id="zero"),
        pytest.param(lambda x: pool(x.to("meta")), id="meta"),
        pytest.param(lambda x: pool(x.to_mkldnn()).to_dense(), id="mkldnn"),
        pytest.param(lambda x: pool(x.as_subclass(Tagged)), id="subclass"),
        pytest.param(lambda x: pool(x[0]), id="unbatched"),
        pytest.param(lambda x: pool(x[:0]), id="empty"),
        pytest.param(
            lambda x: pool(torch.quantize_per_tensor(x, 0.01, 0, torch.quint8)).dequantize(),
            id="quantised",
        ),
        tangent,
        in_bfloat16,
        with_another_default_device,
    ],
)
def test_transforms_and_unusual_tensors(runs, call):
    assert_unchanged(lambda: call(tensor()))


def test_a_mode_sees_pytorchs_operators_and_no_others(runs):
    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
            seen.append(operator.__name__)
            return operator(*args, **kwargs or {})

    seen, x = [], tensor()
    with enabled(), Recorder():
        pool(x)
    assert seen == ["max_pool2d_with_indices.default", "avg_pool2d.default"]
    assert runs == ["max_pool2d_with_indices", "avg_pool2d"]


GRAPHS = """
import io, torch
import torch.nn.functional as F
from torch._dynamo.backends.common import aot_autograd

class Model(torch.nn.Module):
    def forward(self, x):
        x = F.interpolate(F.max_pool2d(x, 3, 1), scale_factor=2.0, mode="bilinear")
        x = F.grid_sample(F.avg_pool2d(x, 2), x[:, :2].permute(0, 2, 3, 1), align_corners=True)
        return F.max_pool1d(x.flatten(2), 2)

def graphs():
    model, x = Model(), torch.rand(2, 64, 40, 50)
    dynamic = [{2: torch.export.Dim.AUTO, 3: torch.export.Dim.AUTO}]
    program = torch.export.export(model, (x,), dynamic_shapes=dynamic)
    found = [program.graph_module.code, program.run_decompositions().graph_module.code]

    def keep(graph, _inputs):
        found.append(graph.code)
        return graph

    backend = aot_autograd(fw_compiler=keep)
    for context in (torch.no_grad, torch.inference_mode):
        torch.compiler.reset()
        with context():
            torch.compile(model, backend=backend, fullgraph=True)(x)
    onnx = io.BytesIO()
    torch.onnx.export(model, (x,), onnx, dynamo=False)
    return [*found, onnx.getvalue()]

stock = graphs()
import respool.torch
with respool.torch.enabled():
    ours = graphs()
assert len(stock) == 5
for a, b in zip(ours, stock, strict=True):
    assert a == b, (a, b)
"""


def test_graphs_are_those_of_a_process_without_respool():
    run_python(GRAPHS)


@pytest.mark.parametrize("dynamic", [False, True])
def test_the_functions_compile_to_one_graph(dynamic):
    def pipeline(functions):
        return lambda x: functions.interpolate(functions.max_pool2d(x + 1, 3), scale_factor=2.0)

    torch.compiler.reset()
    options = {"fullgraph": True, "dynamic": dynamic, "backend": "aot_eager"}
    compiled = torch.compile(pipeline(respool.torch), **options)
    for x in [tensor(), tensor(2, 16, 40, 31)]:
        assert_alike(compiled(x), pipeline(F)(x))


def test_the_compiler_leaves_a_kernel_between_its_graphs_alone(runs):
    def keep(graph, _inputs):
        graphs.append(graph)
        return graph

    uncompiled, graphs, x = torch.compiler.disable(pool, recursive=False), [], tensor()
    scripted = torch.jit.script(pool)
    torch.compiler.reset()
    compiled = torch.compile(lambda t: scripted(t) + uncompiled(t), backend=keep)
    compiled(x)
    count = len(graphs)
    with enabled():
        assert_alike(compiled(x), 2 * pool(x))
    assert len(graphs) == count
    assert "avg_pool2d" in runs


def test_torch_nn_functional_is_left_alone(monkeypatch):
    before, patch = dict(vars(F)), object()
    with enabled():
        assert vars(F) == before
        assert pickle.loads(pickle.dumps(F.grid_sample)) is F.grid_sample
        monkeypatch.setattr(F, "avg_pool2d", patch)
    assert F.avg_pool2d is patch


def test_the_context_covers_its_own_thread_while_it_lasts(runs):
    x = tensor()
    with enabled(), ThreadPoolExecutor() as other:
        with pytest.raises(RuntimeError), enabled():
            F.max_pool2d(x, 99)
        other.submit(F.avg_pool2d, x, 2).result()
        F.max_pool2d(x, 2)
    F.avg_pool2d(x, 2)
    assert runs == ["max_pool2d"]


def test_enable_covers_every_thread(runs, monkeypatch):
    monkeypatch.setattr(_torch_dispatch._Switch, "everywhere", False)  # Undone after the test.
    x = tensor()
    with ThreadPoolExecutor(1) as other:
        other.submit(F.max_pool2d, x, 2).result()
        respool.torch.enable()
        other.submit(F.avg_pool2d, x, 2).result()
    F.max_pool1d(x[0], 2)
    assert runs == ["avg_pool2d", "max_pool1d"]


@pytest.mark.parametrize("function", [F.avg_pool2d, F.max_pool2d, respool.torch.avg_pool2d])
def test_other_threads_run_during_a_kernel(function):
    """With no forced switches, the other thread can run only if a call lets go of the GIL."""
    x, go, ran = tensor(1, 16, 128, 128), threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and ran.append(True))
    other.start()
    function(x, 3, 1)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        go.set()
        assert any(function(x, 3, 1) is not None and ran for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_a_layer_is_planned_once_and_follows_its_input(runs):
    x = tensor()
    results = [respool.torch.max_pool2d(t, [3, 2]) for t in (x, -x)]
    assert_alike(results, [F.max_pool2d(t, [3, 2]) for t in (x, -x)], 0)
    assert len(_torch_plans._layers) == 1
    assert results[0]._version == 0


def test_layers_that_differ_in_one_thing_share_no_plan(runs):
    x = tensor()
    inputs = [x, x.double(), x.half(), x.contiguous(memory_format=torch.channels_last), x[:1]]
    for t in inputs:
        for kernel in [2, 3]:
            assert_alike(respool.torch.max_pool2d(t, kernel), F.max_pool2d(t, kernel), 0)
    assert len(runs) == 2 * len(inputs)


def test_few_layers_are_remembered(runs, monkeypatch):
    monkeypatch.setattr(_torch_plans, "_MOST_LAYERS", 3)
    for size in range(2, 10):
        assert respool.torch.adaptive_avg_pool2d(tensor(), size).shape[-1] == size
        assert 0 < len(_torch_plans._layers) <= 3
    assert len(runs) == 8


THREADS = """
import os, warnings, torch
warnings.simplefilter("error")
import respool.torch
x = torch.rand(1, 64, 256, 256)
for count in (1, 2):
    torch.set_num_threads(count)
    expected = torch.nn.functional.max_pool2d(x, 3)
    before = len(os.listdir("/proc/self/task"))
    y = respool.torch.max_pool2d(x, 3)
    assert len(os.listdir("/proc/self/task")) == before
    assert torch.equal(y, expected)
assert [bool(layer) for layer in respool._torch_plans._layers.values()] == [True, True]
"""


def test_it_warns_of_nothing_and_starts_no_thread_beside_pytorchs():
    run_python(THREADS)


LATE_TORCHVISION = """
import respool.torch, torch, torchvision
respool.torch.enable()
torch.set_num_threads(1)
torchvision.ops.roi_align(torch.ones(1, 64, 9, 9), [torch.ones(99, 4)], 7)
assert [bool(layer) for layer in respool._torch_plans._layers.values()] == [True]
"""


def test_torchvision_may_be_imported_later():
    run_python(LATE_TORCHVISION)
