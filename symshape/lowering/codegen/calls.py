"""A declared op as one line: an inline expression, or a call of its kernel."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from symshape.dims import Expr, show
from symshape.ir import Op, Payload, Tensor, Type
from symshape.lowering.codegen import inline
from symshape.lowering.codegen.constants import Constants
from symshape.lowering.codegen.entry import dtypes_of
from symshape.lowering.codegen.idioms import gelu_operand
from symshape.lowering.codegen.kernel_lookup import Kernel, library_kernel
from symshape.lowering.codegen.pointwise import FORMS, is_pointwise, plain_numbers
from symshape.lowering.codegen.sizes import Scope
from symshape.lowering.codegen.spelling import number_code, quoted, tuple_of
from symshape.lowering.codegen.statements import Line, Value
from symshape.lowering.targets import Target

UserKernels = dict[Callable[..., Any], str]
"""The kernels of users' ops, with their names in the module."""


class _UnspeakableError(Exception):
    """An attribute that has no Python spelling."""


@dataclass
class Call:
    scope: Scope
    target: Target
    constants: Constants
    op: Op[..., Any]
    operands: Sequence[Value | None]
    attributes: Mapping[str, Any]
    """The attributes, with their defaults."""
    results: Sequence[Value]

    @property
    def given(self) -> list[Value]:
        return [operand for operand in self.operands if operand is not None]

    @property
    def dtypes(self) -> set[str]:
        return {dtype for value in (*self.given, *self.results) for dtype in dtypes_of(value.type)}

    def line(self, user_kernels: UserKernels, *, trusts_types: bool) -> Line:
        """Without `trusts_types` the line is a kernel's call, which owes nothing to inference."""
        try:
            if function := self.op.kernels.get(self.target.name):
                if function not in user_kernels:
                    user_kernels[function] = self.scope.names.new(f"{self.op.name}_kernel")
                arguments = [operand.code if operand else "None" for operand in self.operands]
                return self._line(self._invocation(user_kernels[function], arguments, self.attributes))
            if (kernel := library_kernel(self.op)) is None:
                return self._refused(f"{self.attributes['kind']}" if self.op.name == "unknown_op" else self.op.name)
            types = {p.name: x and x.simplest for p, x in zip(self.op.operands, self.operands, strict=False)}
            if reasons := [*kernel.refusals(self.op.name, self.target, self.dtypes, {**types, **self.attributes})]:
                return self._refused(*reasons)
            line = (trusts_types and (self._pointwise() or self._inline())) or self._kernel_call(kernel)
            return replace(line, read_only=kernel.gives_read_only())
        except _UnspeakableError as error:
            return self._refused(f"{self.op.name} with {error}")

    def _line(self, code: str, *, fresh: Callable[[int], bool] = lambda _: False, **more: Any) -> Line:
        targets = tuple(result.code for result in self.results)
        return Line(
            targets,
            code,
            comment=", ".join(str(result.simplest) for result in self.results),
            unpacks=callable(self.op.results),
            fresh=frozenset(name for position, name in enumerate(targets) if fresh(position)),
            dtypes=frozenset(self.dtypes),
            **more,
        )

    def _refused(self, *reasons: str) -> Line:
        """The line still reads its operands, so that the ops behind those are named too."""
        return self._line(tuple_of([quoted(reasons[0]), *(x.code for x in self.given)]), refusals=reasons)

    def _pointwise(self) -> Line | None:
        name, operands = self.op.name, self.given
        if not is_pointwise(name, operands):
            return None
        if name == "mul" and (x := gelu_operand(operands)):
            return self._line(f"gelu({x.code})", fresh=lambda _: True)
        (result,) = self.results
        arguments = [number or x.code for number, x in zip(plain_numbers(operands), operands, strict=True)]
        for ufunc in FORMS[name].ufuncs:
            arguments = [f"{self.target.xp}.{ufunc.format(*arguments)})"]
        if not result.dims:  # a ufunc turns an array of rank 0 into a scalar
            return self._line(f"{self.target.xp}.asarray({arguments[0]})", fresh=lambda _: True)
        reusable = tuple(x.code for x in operands if (x.dtype, x.dims) == (result.dtype, result.dims))
        return self._line(arguments[0], fresh=lambda _: True, reusable=reusable, pointwise=result)

    def _inline(self) -> Line | None:
        spell = inline.VIEWS.get(self.op.name) or inline.COPIES.get(self.op.name)
        types = [value.type for value in (*self.given, *self.results)]
        dense = [t for t in types if isinstance(t, Tensor) and t.layout == "dense" and t.dims is not None]
        if spell is None or len(dense) < len(types):
            return None
        code = spell(inline.Use(self.scope, self.target.xp, self.operands, self.attributes, dense[-1]))
        return None if code is None else self._line(code, fresh=lambda _: self.op.name in inline.COPIES)

    def _kernel_call(self, kernel: Kernel) -> Line:
        arguments = [
            "None" if x is None else host_code(x, self.target) if kernel.wants_on_host(position) else x.code
            for position, x in enumerate(self.operands)
        ]
        attributes = {
            name: value
            for name, value in self.attributes.items()
            if value != kernel.defaults.get(name, self.op.attributes[name].default)
        }
        if lacking := [name for name in attributes if name not in kernel.defaults]:
            return self._refused(f"{self.op.name} with {' and '.join(lacking)}")
        first = self.given[0].type if self.given else None
        if isinstance(first, Tensor) and first.layout != "dense" and kernel.is_dense_only():
            return self._line(self._invocation("map_stored", [kernel.name, *arguments], attributes))
        return self._line(self._invocation(kernel.name, arguments, attributes), fresh=kernel.is_fresh)

    def _invocation(self, function: str, arguments: Sequence[str], attributes: Mapping[str, Any]) -> str:
        keywords = [f"{name}={self._attribute(name, value)}" for name, value in attributes.items()]
        return f"{function}({', '.join([*arguments, *keywords])})"

    def _attribute(self, name: str, value: Any) -> str:
        match value:
            case None:
                return "None"
            case int() | float():
                return number_code(value)
            case str() | bytes():
                return quoted(value)
            case tuple():
                return tuple_of(self._attribute(name, item) for item in value)
            case Type():
                return quoted(str(value))
            case Payload():
                return self.constants.stored(self.scope, value, name).code
            case Expr() if self.scope.is_computable(value):
                return self.scope.size(value)
            case Expr():
                raise _UnspeakableError(f"the size {show(value)}, which no value's shape shows")
        raise _UnspeakableError(f"a {type(value).__name__} as its {name}")


def host_code(value: Value, target: Target) -> str:
    return value.on_host or (f"cupy.asnumpy({value.code})" if target.on_device else value.code)
