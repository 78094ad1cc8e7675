"""tests/data/cases.json, in both layouts and on every target."""

import json
import math
import re

import numpy as np
import pytest
from support import ROOT, assert_close, assert_same, channels_last

import respool

CASES = json.loads((ROOT / "tests/data/cases.json").read_text())


def tensor(values, shape, dtype):
    flat = range(math.prod(shape)) if values == "arange" else [float(value) for value in values]
    return np.array(flat, dtype).reshape(shape)


def tolerance(case, x, y):
    if case["op"] == "Resize" and case["attrs"]["mode"] != "nearest" and x.dtype.kind in "iu":
        return np.nextafter(0.6, 0)
    if x.dtype.kind in "iu" or "Max" in case["op"] or case["attrs"].get("mode") == "nearest":
        return 0
    values = np.concatenate([x.ravel(), y.ravel()])
    return 1e-5 * np.abs(values[np.isfinite(values)]).max()


@pytest.mark.parametrize("target", respool.targets())
@pytest.mark.parametrize("last", [False, True], ids=["first", "last"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case, last, target):
    function = getattr(respool, re.sub(r"(?<=.)([A-Z])", r"_\1", case["op"]).lower())
    tensors = [tensor(case["x"], case["shape"], case["dtype"])]
    if "unpool_indices" in case:
        tensors.append(tensor(case["unpool_indices"], case["shape"], "int64"))
    if last and len(case["shape"]) > 1:
        tensors = [channels_last(each) for each in tensors]
    inputs = {
        key: case.get(key) for key in ("sizes", "scales", "roi", "output_shape", "convention")
    }
    keywords = {key: value for key, value in inputs.items() if value} | case["attrs"]
    if "indices" in case:
        keywords["return_indices"] = True

    plan = respool.plan(function, *tensors, target=target, **keywords)
    assert plan.target == target
    if "error" in case:
        with pytest.raises(ValueError, match=r"ind(ex|ices)"):
            plan(*tensors)
        return
    y = plan(*tensors)
    if "indices" in case:
        y, at = y
        assert_same(at, tensor(case["indices"], case["y_shape"], "int64"))
    expected = tensor(case["y"], case["y_shape"], "float64")
    assert y.dtype == case["dtype"]
    assert_close(y, expected, tolerance(case, tensors[0], expected))
