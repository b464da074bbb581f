"""The kernels' source, cut into top-level definitions."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from symshape.lowering.codegen.kernel_lookup import implements

_FOLDERS = ("kernels", "cuda")


class Definition(NamedTuple):
    """A function, a class or a constant."""

    module: str
    node: ast.stmt
    text: str

    def names_used(self) -> list[str]:
        return sorted({node.id for node in ast.walk(self.node) if isinstance(node, ast.Name)})


class Import(NamedTuple):
    module: str | None
    """None for `import name`."""
    name: str
    alias: str | None

    @property
    def is_internal(self) -> bool:
        return (self.module or self.name).startswith("symshape")


Namespace = dict[str, Definition | Import]


@cache
def modules_in(folder: str) -> dict[str, Namespace]:
    """Return what each module of `kernels` or `cuda` binds at its top level."""
    paths = sorted(Path(__file__).parent.with_name(folder).glob("[!_]*.py"))
    sources = {f"symshape.lowering.{folder}.{path.stem}": path.read_text(encoding="utf-8") for path in paths}
    return {module: dict(_bindings(module, source)) for module, source in sources.items()}


@cache
def definitions_in(folder: str) -> dict[str, Definition]:
    return {
        name: bound
        for namespace in modules_in(folder).values()
        for name, bound in namespace.items()
        if isinstance(bound, Definition)
    }


def namespace_of(module: str) -> Namespace:
    return modules_in(module.split(".")[-2])[module]


@cache
def library_names() -> frozenset[str]:
    """Return every name that an emitted module may bind for its kernels."""
    return frozenset(name for folder in _FOLDERS for names in modules_in(folder).values() for name in names)


def _bindings(module: str, source: str) -> Iterator[tuple[str, Definition | Import]]:
    lines = source.split("\n")
    for node in ast.parse(source, module).body:
        match node:
            case ast.Import() | ast.ImportFrom():
                origin = node.module if isinstance(node, ast.ImportFrom) else None
                if _serves_decorators(origin or ""):
                    continue
                for alias in node.names:
                    yield alias.asname or alias.name.partition(".")[0], Import(origin, alias.name, alias.asname)
            case ast.FunctionDef() | ast.ClassDef():
                node.decorator_list = [decorator for decorator in node.decorator_list if not _is_mark(decorator)]
                yield node.name, Definition(module, node, _text(lines, *node.decorator_list, node))
            case ast.Assign() | ast.AnnAssign():
                definition = Definition(module, node, _text(lines, node))
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    yield from ((name.id, definition) for name in ast.walk(target) if isinstance(name, ast.Name))


def _serves_decorators(module: str) -> bool:
    """Whether it is a part of symshape that holds no kernels, and so can reach no emitted module."""
    return module.startswith("symshape") and not any(module.startswith(f"symshape.lowering.{f}.") for f in _FOLDERS)


def _is_mark(decorator: ast.expr) -> bool:
    return isinstance(decorator, ast.Call) and ast.unparse(decorator.func) == implements.__name__


def _text(lines: list[str], *nodes: ast.expr | ast.stmt) -> str:
    return "\n".join(line for node in nodes for line in lines[node.lineno - 1 : node.end_lineno])
