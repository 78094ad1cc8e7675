"""Tensors whose exported memory is not the whole story get the right answer or a clear error."""

import numpy as np
import pytest
import torch
from PIL import Image
from support import DOUBLE, HALVE, Exporter, assert_same, doubled, noise
from torch._subclasses import FakeTensorMode

import respool

SAME = {"kernel_shape": [1]}


def ones():
    return torch.ones(2, 1, 4)


def use_everywhere(tensor):
    """Yield calls that take `tensor` in each role."""
    real = np.zeros(tensor.shape, "float32")
    plan = respool.plan(respool.max_pool, real, **SAME)
    yield lambda: respool.max_pool(tensor, **SAME)
    yield lambda: respool.max_pool(real, **SAME, out=tensor)
    yield lambda: plan(tensor)
    yield lambda: plan(real, out=tensor)


def assert_refused(tensor, match, error=BufferError):
    for call in use_everywhere(tensor):
        with pytest.raises(error, match=match):
            call()


class Tagged(torch.Tensor):
    pass


@pytest.mark.parametrize("kind", [torch.Tensor, Tagged])
def test_lazy_negation(kind):
    x = (torch.tensor([[[1, 2, 3, 4]]]) * 1j).conj().imag.as_subclass(kind)
    assert_refused(x, r"negative bit.*resolve_neg\(\)")
    y = respool.max_pool(x.resolve_neg(), kernel_shape=[2], strides=[2])
    assert y.ravel().tolist() == [-1, -3]


def test_lazy_conjugation():
    assert_refused((ones() * 1j).conj(), "conjugate")


WITHOUT_MEMORY = {
    "fake": lambda: FakeTensorMode().from_tensor(ones()),
    "zero": lambda: torch._efficientzerotensor((2, 1, 4)),
    "functional": lambda: torch._to_functional_tensor(ones()),
}


@pytest.mark.parametrize("start", [0, 1])
@pytest.mark.parametrize("kind", WITHOUT_MEMORY)
def test_a_tensor_without_memory(kind, start):
    assert_refused(WITHOUT_MEMORY[kind]()[start:], "no memory")


def test_a_slice_whose_storage_was_freed():
    x = ones()[1:]
    x.untyped_storage().resize_(0)
    assert_refused(x, "no memory")


def test_indices_without_memory():
    x = np.zeros((1, 1, 4), "float32")
    at = torch._efficientzerotensor((2, 1, 4), dtype=torch.int64)[1:]
    with pytest.raises(BufferError, match=r"^indices .*no memory"):
        respool.max_unpool(x, at, **SAME)
    with pytest.raises(BufferError, match=r"^out\[1\] .*no memory"):
        respool.max_pool(x, **SAME, return_indices=True, out=(x.copy(), at))


def test_a_fake_tensor_can_lend_its_layout_to_a_plan():
    plan = respool.plan(respool.max_pool, WITHOUT_MEMORY["fake"](), **SAME)
    assert_same(plan(ones()), ones().numpy())


def test_an_empty_tensor_needs_no_memory():
    assert respool.max_pool(torch.empty(0, 1, 4), **SAME).shape == (0, 1, 4)


@pytest.mark.parametrize("transform", [torch.func.functionalize, torch.vmap, torch.func.grad])
def test_inside_a_function_transform(transform):
    def function(x):
        sliced = x.detach().reshape(-1, 1, 4)[1:]
        assert_refused(sliced, "no memory|storage", (BufferError, RuntimeError))
        return x.sum()

    transform(function)(torch.ones(2, 2, 4))


@pytest.mark.parametrize(
    ("convert", "cause"),
    [
        (lambda x: x.to("meta"), "meta"),
        (torch.Tensor.to_sparse, "layout"),
        (torch.nn.Parameter, "detach"),
    ],
)
def test_pytorchs_own_refusals(convert, cause):
    assert_refused(convert(ones()[1:]), cause)


def test_writing_to_a_lazy_clone_leaves_its_source():
    source = ones()
    out = torch._lazy_clone(source)
    respool.max_pool(2 * ones(), **SAME, out=out)
    assert (source.unique().item(), out.unique().item()) == (1, 2)


def refuse(self, **options):
    raise BufferError("private")


class PrivateTensor(torch.Tensor):
    __dlpack__ = refuse


class PrivateArray(np.ndarray):
    __dlpack__ = refuse


class InterceptedTensor(torch.Tensor):
    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        if function is torch.Tensor.__dlpack__:
            raise BufferError("private")
        return super().__torch_function__(function, types, args, kwargs)


def test_a_subclass_may_refuse():
    assert_refused(ones().as_subclass(PrivateTensor), "private")
    assert_refused(ones().as_subclass(InterceptedTensor), "private")
    assert_refused(ones().numpy().view(PrivateArray), "private")


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: torch.from_numpy(x).as_subclass(Tagged),
        lambda x: torch.nn.Parameter(torch.from_numpy(x), requires_grad=False),
        lambda x: x.view(np.recarray),
    ],
)
def test_an_ordinary_subclass_is_read_and_written(convert):
    x, out = noise(2, 3), np.zeros((4, 6), "float32")
    respool.resize(convert(x), **DOUBLE, out=convert(out))
    assert_same(out, doubled(x))


class CopiesUnlessToldNotTo(Exporter):
    def __dlpack__(self, *, copy=None, **options):
        return self.array.__dlpack__(copy=copy is not False, **options)


class CopiesAndSaysSo(Exporter):
    def __dlpack__(self, *, max_version=None):
        return self.array.__dlpack__(max_version=max_version, copy=True)


class CopiesSilently(Exporter):
    def __dlpack__(self, **options):
        return self.array.copy().__dlpack__(**options)


class CopiesBeforeDLPack1(Exporter):
    def __dlpack__(self):
        return self.array.copy().__dlpack__()


def test_out_is_asked_not_to_copy():
    x, out = noise(2, 3), np.zeros((4, 6), "float32")
    respool.resize(x, **DOUBLE, out=CopiesUnlessToldNotTo(out))
    assert_same(out, doubled(x))


@pytest.mark.parametrize("producer", [CopiesAndSaysSo, CopiesSilently, CopiesBeforeDLPack1])
def test_a_copy_serves_as_input_but_not_as_out(producer):
    x = noise(1, 1, 4, 4)
    assert_same(respool.resize(producer(x), **DOUBLE), doubled(x))
    with pytest.raises(BufferError, match="out exports a copy"):
        respool.max_pool(x, **HALVE, out=producer(noise(1, 1, 2, 2)))


def test_a_masked_element_is_refused():
    x = np.ma.masked_equal(np.array([[[1, 3, -9999]]], "float32"), -9999)
    assert_refused(x, r"masked elements.*filled\(\)", ValueError)
    assert x.data.ravel().tolist() == [1, 3, -9999]
    with pytest.raises(ValueError, match="grid has masked elements"):
        respool.grid_sample(noise(1, 1, 2, 2), np.ma.masked_all((1, 1, 1, 2), "float32"))
    assert respool.global_average_pool(x[..., :2]).item() == 2
    assert respool.global_average_pool(x.filled(2)).item() == 2


def test_an_array_like_is_told_how_to_convert():
    image = Image.new("L", (2, 2), 7)
    for x in [image, [[7, 7], [7, 7]]]:
        with pytest.raises(TypeError, match=r"convert it with np\.asarray"):
            respool.resize(x, sizes=[1, 1])
        assert respool.resize(np.asarray(x), sizes=[1, 1]).item() == 7
    with pytest.raises(TypeError, match=r"out must be .* not Image$"):
        respool.resize(np.asarray(image), out=image)


@pytest.mark.parametrize("kind", [torch.Tensor, Tagged])
@pytest.mark.parametrize("planned", [False, True])
def test_autograd_learns_that_out_was_written(kind, planned):
    weight, saved = torch.ones(2, 1, 4, requires_grad=True), ones().as_subclass(kind)
    loss = (weight * saved).sum()
    x, at = ones() * 3, torch.zeros(2, 1, 4, dtype=torch.int64)
    keywords = {**SAME, "return_indices": True, "out": (saved, at)}
    plan = respool.plan(respool.max_pool, x, **keywords)
    with pytest.raises(ValueError, match="shape"):
        respool.max_pool(x[:1], **keywords)
    assert saved._version == at._version == 0

    plan(x, out=(saved, at)) if planned else respool.max_pool(x, **keywords)
    assert (x._version, saved._version, at._version) == (0, 1, 1)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@torch.inference_mode()
def test_out_may_be_an_inference_tensor():
    assert respool.max_pool(ones() * 3, **SAME, out=ones()).sum() == 24
