"""Copying the kernels that a module needs, with all that they use, into one namespace.

From each name, a depth-first walk follows the top-level names in its definition, through the imports among the kernels'
files. A definition is written after those that it uses. For CuPy, one in `cuda` replaces its namesake throughout.
"""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Iterable

from symshape.lowering.linking.library import Definition, Import, definitions_in, namespace_of
from symshape.lowering.targets import Target

_GUARDED_CUPY = """\
try:
    import cupy
except ImportError as error:
    raise ImportError(
        "the CuPy target needs CuPy: pip install 'cupy-cuda13x[ctk]', or 'cupy-cuda12x[ctk]' for CUDA 12"
    ) from error"""


def link(names: Iterable[str], target: Target, imports: Iterable[str] = ()) -> str:
    """Return source that defines those of `names` that are kernels, and imports the modules in `imports`."""
    linker = _Linker(target)
    linker.imports.update(Import(None, module, None) for module in imports)
    for name in sorted(names):
        if (definition := linker.overrides.get(name) or definitions_in("kernels").get(name)) is not None:
            linker.add(name, definition)
    return linker.source()


class _Linker:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.overrides = definitions_in("cuda") if target.on_device else {}
        self.imports = {Import(None, "numpy", "np")}
        self.chosen: dict[str, Definition] = {}
        self.in_order: dict[Definition, None] = {}

    def add(self, name: str, definition: Definition) -> None:
        definition = self.overrides.get(name, definition)
        if name in self.chosen:
            if self.chosen[name].text != definition.text:
                raise RuntimeError(f"{self.chosen[name].module} and {definition.module} both define {name}")
            return
        self.chosen[name] = definition
        for used in definition.names_used():
            self._follow(used, definition.module)
        self.in_order[definition] = None

    def _follow(self, name: str, module: str) -> None:
        bound = namespace_of(module).get(name)
        if isinstance(bound, Definition):
            self.add(name, bound)
        elif bound is not None and name not in ("xp", "cupy"):
            if bound.is_internal:
                self._follow(name, bound.module or bound.name)
            else:
                self.imports.add(bound)

    def source(self) -> str:
        text = "\n\n".join(["from __future__ import annotations", *self._import_blocks()])
        after_constant = False
        for definition in self.in_order:
            is_constant = not isinstance(definition.node, ast.FunctionDef | ast.ClassDef)
            text += "\n" if is_constant and after_constant else "\n\n\n"
            text += re.sub(r"\bxp\b", self.target.xp, definition.text)
            after_constant = is_constant
        return text + "\n"

    def _import_blocks(self) -> list[str]:
        standard = {i for i in self.imports if (i.module or i.name).partition(".")[0] in sys.stdlib_module_names}
        blocks = [_import_lines(group) for group in (standard, self.imports - standard) if group]
        return [*blocks, _GUARDED_CUPY] if self.target.on_device else blocks


def _import_lines(imports: Iterable[Import]) -> str:
    by_module: dict[str, list[str]] = {}
    for module, name, alias in imports:
        by_module.setdefault(module or "", []).append(f"{name} as {alias}" if alias else name)
    lines = [f"import {name}" for name in sorted(by_module.pop("", []))]
    lines += [f"from {module} import {', '.join(sorted(names))}" for module, names in sorted(by_module.items())]
    return "\n".join(lines)
