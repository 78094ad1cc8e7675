"""Plans, targets and threads."""

import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import DOUBLE, HALVE, assert_same, channels_last, doubled, noise

import respool

X = noise(2, 3, 4, 6)


def test_a_plan_runs_on_other_tensors_and_keeps_none():
    model, scale = np.zeros_like(X), np.array([1, 2, 4], "float32")
    plan = respool.plan(respool.resize, model, **DOUBLE, channel_scale=scale, threads=1)
    expected = doubled(X) * scale.reshape(3, 1, 1)
    lent = weakref.ref(model)
    scale[:] = 0
    del model
    assert lent() is None
    y = plan(X)
    assert_same(y, expected)
    assert plan(-X, out=y) is y
    assert_same(y, -expected)


def test_pool_and_unpool():
    pool = respool.plan(respool.max_pool, X, **HALVE, return_indices=True)
    y, at = pool(-X)
    assert pool(X, out=(y, at))[1] is at
    unpool = respool.plan(respool.max_unpool, y, at, **HALVE, output_shape=X.shape)
    assert_same(unpool(y, at), np.where(doubled(y) == X, X, 0))
    with pytest.raises(TypeError, match="x and indices"):
        unpool(y)
    with pytest.raises(TypeError, match="only x"):
        pool(X, y)
    with pytest.raises(ValueError, match="indices is int32"):
        unpool(y, at.astype("int32"))
    with pytest.raises(ValueError, match=r"out\[1\] is int64 .* but the plan is for"):
        pool(X, out=(y, channels_last(at)))


def test_out_lends_its_layout():
    planar = np.zeros(doubled(X).shape, "float32")
    plan = respool.plan(respool.resize, channels_last(X), **DOUBLE, out=planar)
    assert not planar.any()
    assert plan(channels_last(X)).flags.c_contiguous

    canvas = np.zeros((2, 3, 10, 12), "float32")
    letterbox = respool.plan(respool.resize, X, **DOUBLE, out=canvas[:, :, 1:9])
    letterbox(X, out=canvas[:, :, 1:9])
    assert_same(canvas, np.pad(doubled(X), [(0, 0), (0, 0), (1, 1), (0, 0)]))
    with pytest.raises(ValueError, match="out is required"):
        letterbox(X)


@pytest.mark.parametrize(
    "change", [channels_last, np.float64, lambda x: x[:1], lambda x: x[0], lambda x: x[::-1]]
)
def test_other_layouts_are_refused(change):
    plan = respool.plan(respool.resize, X, **DOUBLE)
    with pytest.raises(ValueError, match=r"x is .* float32 of shape \(2, 3, 4, 6\) with strides"):
        plan(change(X))
    out = change(np.zeros_like(doubled(X)))
    with pytest.raises(ValueError, match=r"out is .* but the plan is for"):
        plan(X, out=out)
    assert not out.any()


def test_strides_that_address_nothing_are_ignored():
    plan = respool.plan(respool.resize, X[:1], **DOUBLE)
    assert_same(plan(X[1][None]), doubled(X[1:]))
    empty = respool.plan(respool.resize, X[:0], **DOUBLE)
    assert empty(np.empty_like(X[:0]), out=empty(X[:0])).shape == (0, 3, 8, 12)


@pytest.mark.parametrize("operator", ["resize", np.resize, respool.targets])
def test_only_operators_are_planned(operator):
    with pytest.raises(TypeError, match=r"such as respool\.resize"):
        respool.plan(operator, X, **DOUBLE)


@pytest.mark.parametrize("target", respool.targets())
def test_a_plan_tells_its_target(target):
    plan = respool.plan(respool.max_pool, noise(1, 8, 64, 64), **HALVE, target=target)
    assert isinstance(plan, respool.Plan)
    assert plan.target == target
    assert plan.vectorized is (target != "scalar")
    assert target in plan.description
    assert plan.description in repr(plan)


def test_default_and_missing_targets(monkeypatch):
    monkeypatch.delenv("RESPOOL_TARGET", raising=False)
    assert respool.plan(respool.resize, X, **DOUBLE).target == respool.targets()[0]
    monkeypatch.setenv("RESPOOL_TARGET", "scalar")
    assert respool.plan(respool.resize, X, **DOUBLE).target == respool.targets()[-1] == "scalar"
    missing = "avx2" if "neon" in respool.targets() else "neon"
    with pytest.raises(ValueError, match=missing):
        respool.resize(X, **DOUBLE, target=missing)


def test_threads_share_a_plan():
    inputs = [noise(1, 8, 128, 128) + i for i in range(16)]
    plan = respool.plan(respool.resize, inputs[0], **DOUBLE)
    with ThreadPoolExecutor(4) as pool:
        for x, y in zip(inputs, pool.map(plan, inputs), strict=True):
            assert_same(y, doubled(x))


def test_the_gil_is_released():
    x, out = noise(1, 8, 256, 256), np.empty((1, 8, 512, 512), "float32")
    gate, other_ran = threading.Lock(), threading.Event()

    def other():
        with gate:
            other_ran.set()

    # With so long an interval, the other thread runs only if a call lets go of the GIL.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        with gate:
            threading.Thread(target=other).start()
        for _ in range(5000):
            if other_ran.is_set():
                break
            respool.resize(x, **DOUBLE, mode="cubic", threads=1, out=out)
        assert other_ran.is_set()
    finally:
        sys.setswitchinterval(interval)
