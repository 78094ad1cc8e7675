"""Writes the stub's signatures and docstrings as C++, so that editors and help() share them.

Usage: embed_docs.py STUB HEADER
"""

import ast
import json
import sys
from collections.abc import Iterator
from pathlib import Path

Definition = ast.FunctionDef | ast.ClassDef

HEADER = """\
// Generated from _core.pyi.
#pragma once

namespace respool::python::docs {{

struct Doc {{
  const char* name;
  const char* signature;
  const char* text;
}};

{constants}

}}  // namespace respool::python::docs
"""


def keyword_groups(node: Definition, definitions: dict[str, Definition]) -> Iterator[str]:
    """Name the TypedDicts that a function unpacks, or that a TypedDict extends."""
    match node:
        case ast.ClassDef(bases=bases):
            groups = [ast.unparse(base) for base in bases]
        case ast.FunctionDef(args=ast.arguments(kwarg=ast.arg(annotation=ast.Subscript() as used))):
            groups = [ast.unparse(used.slice)]
        case _:
            groups = []
    for group in groups:
        if group in definitions:
            yield group
            yield from keyword_groups(definitions[group], definitions)


def text(node: Definition, definitions: dict[str, Definition]) -> str:
    """Return the docstring, followed by those of the keywords that it shares with others."""
    # A group that is reached twice is the more general one, so its last place is kept.
    groups = reversed(dict.fromkeys(reversed(list(keyword_groups(node, definitions)))))
    own = ast.get_docstring(node) or ""
    shared = [ast.get_docstring(definitions[group]) for group in groups]
    return "\n".join([own if "\n" in own or not shared else own + "\n", *filter(None, shared)])


def signature(node: Definition) -> str:
    """Return the parameters and their defaults. The types are left to the stub."""
    if isinstance(node, ast.ClassDef):
        return ""
    parameters = ast.parse(f"def f({ast.unparse(node.args)}): ...")
    for parameter in ast.walk(parameters):
        if isinstance(parameter, ast.arg):
            parameter.annotation = None
    return ast.unparse(parameters).partition(":\n")[0].replace("f(", f"{node.name}(", 1)


def main(stub: Path, header: Path) -> None:
    # Of a function's overloads, the last one stays.
    nodes = ast.walk(ast.parse(stub.read_text()))
    definitions = {node.name: node for node in nodes if isinstance(node, Definition)}
    constants = []
    for name, node in definitions.items():
        fields = ", ".join(map(json.dumps, [name, signature(node), text(node, definitions)]))
        constants.append(f"inline constexpr Doc {name.strip('_')}{{{fields}}};")
    header.write_text(HEADER.format(constants="\n".join(constants)))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
