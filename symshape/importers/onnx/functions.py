"""The bodies that stand in for nodes: a model's own functions, and those of ONNX's schemas."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from onnx import FunctionProto, ModelProto, NodeProto, OperatorSetIdProto, defs

from symshape.errors import InputError, LimitError
from symshape.importers.onnx.ordering import subgraphs
from symshape.limits import MAX_CALL_DEPTH, MAX_OPS

FunctionKey = tuple[str, str, str]
"""A domain, a name and an overload."""


def opset_versions(imports: Iterable[OperatorSetIdProto]) -> dict[str, int]:
    return {"" if entry.domain == "ai.onnx" else entry.domain: entry.version for entry in imports}


def local_functions(model: ModelProto) -> dict[FunctionKey, FunctionProto]:
    """Return the model's functions, once it is clear that inlining them stays within the limits."""
    functions: dict[FunctionKey, FunctionProto] = {}
    for function in model.functions:
        if functions.setdefault((function.domain, function.name, function.overload), function) is not function:
            raise InputError(f"the function {function.name!r} is defined twice")
    if functions and _Expansion(functions).size(model.graph.node, (), 0) > MAX_OPS:
        raise LimitError(f"a program may have {MAX_OPS:,} ops at most, with its functions expanded")
    return functions


class _Expansion:
    def __init__(self, functions: dict[FunctionKey, FunctionProto]) -> None:
        self._functions = functions
        self._sizes: dict[FunctionKey, int] = {}

    def size(self, nodes: Sequence[NodeProto], callers: tuple[FunctionKey, ...], depth: int) -> int:
        count = len(nodes)
        for node in nodes:
            count += sum(self.size(graph.node, callers, depth + 1) for graph in subgraphs(node, depth))
            if (key := (node.domain, node.op_type, node.overload)) not in self._functions:
                continue
            if key in callers:
                raise InputError(f"the function {node.op_type!r} calls itself, which ONNX forbids")
            if key not in self._sizes:
                check_call_depth(len(callers))
                self._sizes[key] = self.size(self._functions[key].node, (*callers, key), depth)
            count += self._sizes[key]
        return count


def check_call_depth(callers: int) -> None:
    if callers >= MAX_CALL_DEPTH:
        raise LimitError(f"function calls may nest {MAX_CALL_DEPTH} deep at most")


@lru_cache(maxsize=256)
def schema_function(domain: str, op_type: str, opset: int) -> FunctionProto | None:
    """Return the body by which ONNX defines an op, with its attributes' defaults, if it is the same for all types."""
    try:
        schema: Any = defs.get_schema(op_type, opset, domain)
    except (defs.SchemaError, TypeError):  # the latter for a name that is no text, or a version beyond an int
        return None
    if not (versions := schema.function_opset_versions):
        return None
    version = max((version for version in versions if version <= opset), default=min(versions))
    function: FunctionProto = FunctionProto.FromString(schema.get_function_with_opset_version(version))
    defaults = (attribute.default_value for attribute in schema.attributes.values())
    function.attribute_proto.extend(default for default in defaults if default.name)
    return function
