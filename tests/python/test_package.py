"""The installed package: its stub, its help, its optional parts and its documentation."""

import ast
import importlib.metadata
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import HALVE, PYTHON_BLOCK, ROOT, assert_same, noise

import respool

PACKAGE = Path(respool.__file__).parent
STUB = {
    node.name: node
    for node in ast.parse((PACKAGE / "_core.pyi").read_text()).body
    if isinstance(node, ast.FunctionDef | ast.ClassDef)
}
OPERATORS = [name for name in respool.__all__ if re.search("resize|pool|align|sample", name)]
PAGES = [
    page
    for page in sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
    # That one needs ExecuTorch, so tests/executorch runs it.
    if PYTHON_BLOCK.search(page.read_text()) and page.name != "executorch.md"
]


def fields(group):
    if group not in STUB:
        return set()
    own = {each.target.id for each in STUB[group].body if isinstance(each, ast.AnnAssign)}
    return own.union(*(fields(base.id) for base in STUB[group].bases))


def stub_keywords(name):
    arguments = STUB[name].args
    return {each.arg for each in arguments.kwonlyargs} | fields(arguments.kwarg.annotation.slice.id)


def accepts(name, keyword):
    with pytest.raises(TypeError) as error:
        getattr(respool, name)(**{keyword: None})
    return "unexpected keyword" not in str(error.value)


def run_python(source, folder):
    subprocess.run([sys.executable, "-c", source], cwd=folder, check=True)


def test_the_stub_declares_every_public_name():
    assert {name for name in STUB if name[0] != "_"} == set(respool.__all__) - {"__version__"}
    assert (PACKAGE / "py.typed").exists()
    assert respool.__version__ == importlib.metadata.version("respool")


@pytest.mark.parametrize("name", OPERATORS)
def test_stub_and_help_have_the_real_keywords(name):
    known = set().union(*map(stub_keywords, OPERATORS))
    assert {keyword for keyword in known if accepts(name, keyword)} == stub_keywords(name)
    signature, _, text = getattr(respool, name).__doc__.partition("\n")
    assert signature.startswith(f"{name}({'y' if name == 'resize_yuv' else 'x'}")
    assert stub_keywords(name) <= set(re.findall(r"\w+", text))


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        *[("resize", {"sizes": [1, 2, 3, 10], "mode": mode}) for mode in ("nearest", "cubic")],
        *[(name, {**HALVE, "pads": [1] * 4}) for name in ("max_pool", "average_pool", "lp_pool")],
        ("global_lp_pool", {}),
    ],
)
def test_the_stub_has_the_real_defaults(name, keywords):
    arguments, function, x = STUB[name].args, getattr(respool, name), noise(1, 2, 6, 4)
    pairs = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    defaults = {each.arg: ast.literal_eval(default) for each, default in pairs if default}
    assert_same(function(x, **defaults | keywords), function(x, **keywords))


@pytest.mark.parametrize("name", [*OPERATORS, "plan"])
def test_functions_can_be_sent_to_worker_processes(name):
    assert pickle.loads(pickle.dumps(getattr(respool, name))) is getattr(respool, name)


def test_optional_parts_load_on_first_use(tmp_path):
    run_python(
        """
import sys, respool
assert not {"onnx", "onnxruntime", "ml_dtypes", "torch"} & sys.modules.keys()
assert not hasattr(respool, "tensorflow")
assert callable(respool.onnx_backend.prepare) and callable(respool.onnxruntime.enable)
""",
        tmp_path,
    )


@pytest.mark.parametrize("modules", ["respool, torch", "respool.torch"])
def test_respool_may_be_imported_first(modules, tmp_path):
    """In a conda environment, whoever comes first must load its C++ runtime, not the system's."""
    run_python(f"import {modules}", tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_documentation_runs(page, tmp_path):
    """A page's Python blocks run in order as one program, in an empty folder."""
    run_python("\n".join(PYTHON_BLOCK.findall(page.read_text())), tmp_path)
