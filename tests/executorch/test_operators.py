"""Every operator that respool takes gives what the stock kernel does, or the same error."""

import math
import os
import random
from collections import Counter

import pytest
import torch
from programs import aten, is_channels_last, program_of
from torch.utils._python_dispatch import TorchDispatchMode

CASES = int(300 * float(os.environ.get("RESPOOL_TEST_SCALE", "1")))
TAKEN_TYPES = [torch.float32, torch.float16]
TYPES = [*TAKEN_TYPES * 5, torch.float64, torch.bfloat16, torch.uint8, torch.int64]
INVALID_ARGUMENT = "error 0x12"

NEAREST = aten.upsample_nearest2d.vec
BILINEAR = aten.upsample_bilinear2d.vec
BILINEAR_AA = aten._upsample_bilinear2d_aa.default
BICUBIC_AA = aten._upsample_bicubic2d_aa.default
MAX_POOL = aten.max_pool2d_with_indices.default
AVG_POOL = aten.avg_pool2d.default
ADAPTIVE_POOL = aten._adaptive_avg_pool2d.default
GRID_SAMPLE = aten.grid_sampler_2d.default


def tolerance(operator, dtype):
    """Return it as a share of the largest input."""
    if operator in (NEAREST, MAX_POOL) or dtype not in TAKEN_TYPES:
        return 0
    if dtype == torch.float32:
        # The stock kernels round their coordinates, which run into hundreds, to float32.
        return 1e-6 if operator in (AVG_POOL, ADAPTIVE_POOL) else 1e-4
    # Three of them round each partial sum to float16.
    return 8e-3 if operator in (AVG_POOL, BILINEAR_AA, BICUBIC_AA) else 1e-3


def layout(x):
    return "last" if is_channels_last(x) else "first" if x.dim() == 4 else "unbatched"


def compare(runtimes, operator, arguments, later_runs=(), label=""):
    """Assert that both runtimes agree, and return how many calls respool computed."""
    runs = [[a for a in arguments if torch.is_tensor(a)], *later_runs]
    program = program_of(operator, arguments, bool(later_runs))
    ours, calls = runtimes.ours(program, runs)
    theirs = runtimes.stock(program, runs)
    if calls and isinstance(theirs[0], str) and layout(arguments[0]) == "last":
        # Some stock kernels refuse channels-last tensors, and so any run that respool passes on.
        assert ours[calls:] in ([], theirs), label
        ours = ours[:calls]
        program = program_of(operator, [arguments[0].contiguous(), *arguments[1:]], True)
        theirs = runtimes.stock(program, [[x.contiguous() for x in inputs] for inputs in runs])

    shown = [(a.dtype, a.shape, layout(a)) if torch.is_tensor(a) else a for a in arguments]
    label = f"{label} {operator}{shown}"
    for inputs, a, b in zip(runs, ours, theirs, strict=False):
        if isinstance(a, str) or isinstance(b, str):
            assert str(a) == str(b), label
            continue
        values = inputs[0].double().nan_to_num(0, 0, 0).abs()
        error = tolerance(operator, inputs[0].dtype) * (values.max() if values.numel() else 0)
        torch.testing.assert_close(
            a, b, rtol=0, atol=float(error), equal_nan=True, msg=lambda text: f"{label}\n{text}"
        )
    return calls


def flag(rng):
    return rng.random() < 0.5


def pair(rng, low, high):
    return [rng.randint(low, high) for _ in range(rng.choice([1, 2, 2]))]


def factors(rng):
    usual = [0.25, 0.3, 0.5, 0.7, 1.0, 1.01, 1.5, 2.0, 2.0, 2.01, 3.0, 4.0]
    return [rng.choice([*usual, rng.uniform(0.2, 4)]) for _ in range(2)]


def sizes(rng):
    return [rng.randint(1, rng.choice([8, 40, 150])) for _ in range(2)]


def nearest(rng, x):
    return [sizes(rng), None] if flag(rng) else [None, factors(rng)]


def bilinear(rng, x):
    size, factor = nearest(rng, x)
    return [size, flag(rng), factor]


def antialiased(rng, x):
    size, factor = sizes(rng), [None, None]
    if rng.random() < 0.3:
        factor = factors(rng)
        size = [max(1, int(n * f)) for n, f in zip(x.shape[2:], factor, strict=True)]
    return [size, rng.random() < 0.1, *factor]


def window(rng):
    kernel = pair(rng, 1, 6)
    pads = [rng.randint(0, k // 2 + (rng.random() < 0.03)) for k in kernel]
    return [kernel, rng.choice([[], pair(rng, 1, 2), pair(rng, 1, 4)]), pads]


def max_pool(rng, x):
    return [*window(rng), pair(rng, 1, rng.choice([1, 3])), flag(rng)]


def avg_pool(rng, x):
    return [*window(rng), flag(rng), flag(rng), rng.choice([*[None] * 9, 5])]


def adaptive_pool(rng, x):
    return [[rng.randint(1, 12), rng.randint(1, 12)]]


def grid_sample(rng, x):
    grid = torch.rand(len(x), rng.randint(1, 30), rng.randint(1, 30), 2) * 3 - 1.5
    if flag(rng):
        grid = (grid * 8).round() / 8
    mode = rng.choice([0, 0, 0, 1, 2, 2])
    return [grid.to(x.dtype), mode, rng.randint(0, 2), flag(rng)]


DRAW_ARGUMENTS = {
    NEAREST: nearest,
    BILINEAR: bilinear,
    BILINEAR_AA: antialiased,
    BICUBIC_AA: antialiased,
    MAX_POOL: max_pool,
    AVG_POOL: avg_pool,
    ADAPTIVE_POOL: adaptive_pool,
    GRID_SAMPLE: grid_sample,
}
POOLS = (MAX_POOL, AVG_POOL, ADAPTIVE_POOL)
each_operator = pytest.mark.parametrize("operator", DRAW_ARGUMENTS, ids=str)


def draw_input(rng, operator):
    side = rng.choice([6, 20, 20, 70])
    shape = [
        rng.randint(1, 2),
        rng.choice([1, 2, 3, 4, 8, 19]),
        *(rng.randint(1, side) for _ in "hw"),
    ]
    x = torch.randn(shape) * 4
    # Whole numbers tie for a maximum.
    x = (x.round() if flag(rng) else x).to(rng.choice(TYPES))
    order = rng.choice(["first", "last", *["unbatched"] * (operator in POOLS)])
    # No stock kernel says how these spread in channels-last sampling.
    if x.is_floating_point() and rng.random() < 0.15 and (operator, order) != (GRID_SAMPLE, "last"):
        x[torch.rand(shape) < 0.05] = rng.choice([math.nan, math.inf, -math.inf])
    if order == "last":
        return x.contiguous(memory_format=torch.channels_last)
    return x[0] if order == "unbatched" else x


def shrunk(rng, x, axes):
    """Cut a little off some axes, as the input of a later run."""
    order = torch.channels_last if is_channels_last(x) else torch.contiguous_format
    for axis in axes:
        x = x.narrow(axis, 0, max(min(2, x.shape[axis]), x.shape[axis] - rng.randint(0, 3)))
    return x.clone(memory_format=order)


@each_operator
def test_random_calls(runtimes, operator):
    taken = Counter()
    for seed in range(CASES):
        rng = random.Random(seed)
        torch.manual_seed(seed)
        x = draw_input(rng, operator)
        arguments = [x, *DRAW_ARGUMENTS[operator](rng, x)]
        grids = [a for a in arguments[1:] if torch.is_tensor(a)]
        later_runs = []
        if flag(rng):
            smaller = [shrunk(rng, x, [-2, -1]), *(shrunk(rng, grid, [1, 2]) for grid in grids)]
            later_runs = [smaller, [x.flip(-1), *grids]]
        calls = compare(runtimes, operator, arguments, later_runs, f"seed {seed}:")
        taken[x.dtype, layout(x), bool(later_runs)] += calls == 1 + len(later_runs)
    layouts = ["first", "last", *["unbatched"] * (operator in POOLS)]
    assert set(+taken) == {(t, o, d) for t in TAKEN_TYPES for o in layouts for d in (False, True)}


LARGE = torch.empty(2, 16, 150, 170)
USUAL_ARGUMENTS = {
    NEAREST: [None, [2.0, 2.0]],
    BILINEAR: [[200, 99], False, None],
    BILINEAR_AA: [[64, 75], False, None, None],
    BICUBIC_AA: [[64, 75], False, None, None],
    MAX_POOL: [[3], [2], [1], [1], True],
    AVG_POOL: [[3], [1], [1], False, True, None],
    ADAPTIVE_POOL: [[40, 40]],
    GRID_SAMPLE: [torch.linspace(-1.1, 1.1, 40000).sin().reshape(2, 100, 100, 2), 0, 0, False],
}


@each_operator
@pytest.mark.parametrize("order", [torch.contiguous_format, torch.channels_last], ids=str)
def test_a_layer_of_many_tasks(runtimes, operator, order):
    torch.manual_seed(0)
    x = torch.randn_like(LARGE, memory_format=order)
    assert compare(runtimes, operator, [x, *USUAL_ARGUMENTS[operator]]) == 1


@each_operator
def test_an_output_that_is_too_small_is_an_error(runtimes, operator):
    x = torch.zeros_like(LARGE)
    outputs = [
        ((2, 16, 3, 3), dtype) for dtype in [x.dtype, *[torch.int64] * (operator is MAX_POOL)]
    ]
    arguments = [x, *USUAL_ARGUMENTS[operator]]
    runs = [[a for a in arguments if torch.is_tensor(a)]]
    for dynamic in (False, True):
        program = program_of(operator, arguments, dynamic, outputs)
        (error,), calls = runtimes.ours(program, runs)
        assert calls == 0
        assert all(INVALID_ARGUMENT in each for each in [error, *runtimes.stock(program, runs)])


@pytest.mark.parametrize("point", [math.nan, math.inf, -1e7])
@pytest.mark.parametrize("padding", range(3))
def test_a_wild_point_goes_to_the_stock_kernel(runtimes, point, padding):
    x, grid = torch.arange(16.0).reshape(1, 1, 4, 4), torch.zeros(1, 3, 3, 2)
    assert compare(runtimes, GRID_SAMPLE, [x, grid, 0, padding, False]) == 1
    grid[0, 2, 2, 1] = point
    assert compare(runtimes, GRID_SAMPLE, [x, grid, 0, padding, False]) == 0


def test_nearest_picks_for_every_small_ratio(runtimes):
    ramps = [[torch.arange(n * n * 1.0).reshape(1, 1, n, n)] for n in range(60, 0, -1)]
    for m in range(1, 100, 2):
        arguments = [*ramps[0], [m, m + 1], None]
        assert compare(runtimes, NEAREST, arguments, ramps[1:]) == len(ramps)


class Recorder(TorchDispatchMode):
    """Notes the calls of our operators that a function comes down to, with every argument."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        if operator in DRAW_ARGUMENTS:
            defaults = [a.default_value for a in operator._schema.arguments[len(args) :]]
            dense = [a.contiguous() if torch.is_tensor(a) else a for a in args]
            self.calls.append((operator, [*dense, *defaults]))
        elif operator._can_decompose():
            with self:
                return operator.decompose(*args, **kwargs or {})
        return operator(*args, **kwargs or {})


@pytest.fixture(scope="module")
def op_infos():
    from torch.testing._internal.common_methods_invocations import op_db

    return {info.full_name.removeprefix("nn.functional."): info for info in op_db}


@pytest.mark.parametrize(
    "name",
    [
        *[f"{kind}_pool{rank}d" for kind in ("avg", "adaptive_avg") for rank in (1, 2)],
        *[f"interpolate.{mode}" for mode in ("nearest", "bilinear", "area")],
        "max_pool2d",
        "_upsample_bilinear2d_aa",
        "grid_sample",
        "grid_sampler_2d",
    ],
)
def test_pytorchs_own_samples(runtimes, op_infos, name):
    info, taken = op_infos[name], 0
    torch.manual_seed(0)
    for sample in info.sample_inputs("cpu", torch.float32):
        # Outside this mode, composite operators are taken apart before the recorder sees them.
        with torch.inference_mode(), Recorder() as recorder:
            info.op(sample.input, *sample.args, **sample.kwargs)
        taken += sum(compare(runtimes, *call) for call in recorder.calls)
    assert taken
