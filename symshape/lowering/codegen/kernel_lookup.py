"""How an op's kernel is called, and what it refuses, as read from the marks of `kernels.arrays`."""

from __future__ import annotations

import ast
import builtins
import importlib
import inspect
import keyword
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from symshape.ir import Op
from symshape.lowering.kernels.arrays import PLAIN_DTYPES
from symshape.lowering.linking.library import definitions_in
from symshape.lowering.targets import Target


@dataclass(frozen=True)
class Kernel:
    name: str
    function: Callable[..., Any]
    operands: tuple[str, ...]
    """The annotations of its operands. The last one stands for any further operands."""
    returns: tuple[str, ...]
    """Those of its results, likewise."""
    defaults: Mapping[str, Any]
    """Its attributes' defaults."""

    def wants_on_host(self, position: int) -> bool:
        return "Host" in _annotation_at(self.operands, position)

    def is_dense_only(self) -> bool:
        return self.operands[:1] == ("Array",)

    def is_fresh(self, position: int) -> bool:
        return _annotation_at(self.returns, position) == "Fresh"

    def gives_read_only(self) -> bool:
        return any("ReadOnly" in annotation for annotation in self.returns)

    def refusals(self, op: str, target: Target, dtypes: set[str], arguments: Mapping[str, Any]) -> Iterator[str]:
        """Say why it cannot serve. `arguments` has the attributes, and the operands' types, by name."""
        extra = () if target.on_device else getattr(self.function, "extra_dtypes", ())
        yield from (f"{op} with {dtype}" for dtype in sorted(dtypes - PLAIN_DTYPES) if not dtype.startswith(extra))
        for refusal in getattr(self.function, "refusals", ()):
            if refusal.target not in (None, target.name) or (refusal.dtypes and not refusal.dtypes & dtypes):
                continue
            asked = inspect.signature(refusal.when).parameters if refusal.when else ()
            if refusal.when is None or refusal.when(*(arguments.get(name) for name in asked)):
                what = refusal.what or " and ".join(sorted(refusal.dtypes & dtypes))
                yield f"{op} with {what}" if what else op


def _annotation_at(annotations: tuple[str, ...], position: int) -> str:
    return annotations[min(position, len(annotations) - 1)] if annotations else ""


def library_kernel(op: Op[..., Any]) -> Kernel | None:
    """Return the kernel of one of our own ops. A user's op never gets one just by its name."""
    return kernel_named(op.name) if op.rule.__module__.startswith("symshape.") else None


@cache
def kernel_named(op: str) -> Kernel | None:
    name = f"{op}_" if keyword.iskeyword(op) or op in vars(builtins) else op
    definition = definitions_in("kernels").get(name)
    if definition is None or not isinstance(node := definition.node, ast.FunctionDef):
        return None
    function = getattr(importlib.import_module(definition.module), name)
    operands = [*node.args.posonlyargs, *node.args.args, *filter(None, [node.args.vararg])]
    parameters = inspect.signature(function).parameters.values()
    return Kernel(
        name,
        function,
        tuple(ast.unparse(operand.annotation) if operand.annotation else "" for operand in operands),
        _result_annotations(node.returns),
        {parameter.name: parameter.default for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY},
    )


def _result_annotations(returns: ast.expr | None) -> tuple[str, ...]:
    if isinstance(returns, ast.Subscript) and ast.unparse(returns.value) == "tuple":
        items = returns.slice.elts if isinstance(returns.slice, ast.Tuple) else [returns.slice]
        return tuple(text for text in map(ast.unparse, items) if text != "...")
    return (ast.unparse(returns),) if returns else ()
