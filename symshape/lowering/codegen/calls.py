"""A declared op as one line: an inline expression, or a call of its kernel."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from symshape.dims import Expr, show
from symshape.ir import Op, Payload, Tensor, Type
from symshape.lowering.codegen.code import Code, Part, call, library_call, top_level, tuple_of
from symshape.lowering.codegen.idioms import gelu_operand
from symshape.lowering.codegen.inline import Use
from symshape.lowering.codegen.kernel_lookup import Kernel, library_kernel
from symshape.lowering.codegen.pointwise import Pointwise
from symshape.lowering.codegen.spelling import number_code, quoted
from symshape.lowering.codegen.statements import Line, in_place_codes
from symshape.lowering.codegen.translation import Translation
from symshape.lowering.codegen.values import Value, dtypes_of
from symshape.rules.constants import unknown_op
from symshape.rules.foreign import foreign_op


class _NoSpellingError(Exception):
    """An attribute that cannot be written in Python."""


@dataclass
class Call:
    at: Translation
    op: Op[..., Any]
    operands: Sequence[Value | None]
    attributes: Mapping[str, Any]
    """The attributes, with their defaults."""
    results: Sequence[Value]

    @cached_property
    def given(self) -> list[Value]:
        return [operand for operand in self.operands if operand is not None]

    @cached_property
    def dtypes(self) -> set[str]:
        return {dtype for value in (*self.given, *self.results) for dtype in dtypes_of(value.type)}

    def line(self, *, trusts_types: bool) -> Line:
        """Without `trusts_types` the line is a kernel's call, which owes nothing to inference."""
        try:
            if function := self.op.kernels.get(self.at.target.name):
                return self._user_kernel_call(function)
            if kernel := library_kernel(self.op):
                return self._built_in(kernel, trusts_types)
        except _NoSpellingError as error:
            return self._refused(f"{self.op.name} with {error}")
        return self._refused(self.attributes["kind"] if self.op in (unknown_op, foreign_op) else self.op.name)

    def _built_in(self, kernel: Kernel, trusts_types: bool) -> Line:
        types = {named.name: x and x.simplest for named, x in zip(self.op.operands, self.operands, strict=False)}
        if reasons := list(kernel.refusals(self.at.target, self.dtypes, {**types, **self.attributes})):
            return self._refused(*reasons)
        line = None
        if trusts_types:
            line = self._pointwise(kernel) or self._inline(kernel)
        line = line or self._kernel_call(kernel)
        line.read_only = kernel.read_only
        return line

    def _line(self, code: Code, **fields: Any) -> Line:
        return Line(
            tuple(result.name for result in self.results),
            code,
            comment=", ".join(str(result.simplest) for result in self.results),
            unpacks=callable(self.op.results),
            needed=not self.results,
            dtypes=frozenset(self.dtypes),
            **fields,
        )

    def _refused(self, *reasons: str) -> Line:
        """The line still reads its operands, so that the ops behind those are named too."""
        return self._line(tuple_of(x.code for x in self.given), refusals=reasons)

    def _pointwise(self, kernel: Kernel) -> Line | None:
        form = kernel.pointwise
        if form is None or len(self.given) != len(self.op.operands) or not form.takes(self.given):
            return None
        (result,) = self.results
        if x := gelu_operand(result):
            return self._line(library_call("gelu", x.code), fresh=True)
        pointwise = Pointwise(self.op.name, form, self.given, result)
        code = partial(pointwise.code, self.at.target.xp)
        if not result.dims:  # a ufunc turns an array of rank 0 into a scalar
            return self._line(call(f"{self.at.target.xp}.asarray", code()), fresh=True)
        return self._line(code(), fresh=True, in_place=in_place_codes(code, self.given, result), pointwise=pointwise)

    def _inline(self, kernel: Kernel) -> Line | None:
        spell = kernel.inline_view or kernel.inline_copy
        types = [value.type for value in (*self.given, *self.results)]
        dense = [t for t in types if isinstance(t, Tensor) and t.layout == "dense" and t.dims is not None]
        if spell is None or len(dense) < len(types):
            return None
        code = spell(Use(self.at.writer.sizes, self.at.target.xp, self.operands, self.attributes, dense[-1]))
        return None if code is None else self._line(code, fresh=spell is kernel.inline_copy)

    def _user_kernel_call(self, function: Callable[..., Any]) -> Line:
        if function not in self.at.user_kernels:
            self.at.user_kernels[function] = self.at.writer.new_name(f"{self.op.name}_kernel")
        keywords = {name: self._attribute(name, value) for name, value in self.attributes.items()}
        return self._line(library_call(self.at.user_kernels[function], *self._arguments(host=()), **keywords))

    def _kernel_call(self, kernel: Kernel) -> Line:
        keywords = {
            name: self._attribute(name, value)
            for name, value in self.attributes.items()
            if value != kernel.defaults.get(name, self.op.attributes[name].default)
        }
        if lacking := [name for name in keywords if name not in kernel.defaults]:
            return self._refused(f"{self.op.name} with {' and '.join(lacking)}")
        if kernel.seed in keywords:
            keywords[kernel.seed] = self._new_generator(keywords[kernel.seed])
        function = top_level(kernel.function.__name__)
        arguments = self._arguments(kernel.host)
        first = self.given[0].type if self.given else None
        if self.op.traits.elementwise and isinstance(first, Tensor) and first.layout != "dense":
            return self._line(library_call("map_stored", function, *arguments, **keywords))
        return self._line(call(function, *arguments, **keywords), fresh=kernel.fresh)

    def _new_generator(self, seed: Part) -> Code:
        """As in onnxruntime, each op has a generator of its own, which goes on from run to run."""
        name = self.at.writer.new_name(f"{self.results[0].name}_generator")
        self.at.generators[name] = library_call("seeded_generator", seed)
        return top_level(name)

    def _arguments(self, host: Sequence[str]) -> list[Part]:
        on_host = self.op.positions_of(host, len(self.operands))
        arguments: list[Part] = []
        for position, x in enumerate(self.operands):
            if x is None:
                arguments.append("None")
            elif position in on_host and self.at.target.on_device:
                arguments.append(x.on_host or call("cupy.asnumpy", x.code))
            else:
                arguments.append(x.code)
        return arguments

    def _attribute(self, name: str, value: Any) -> Part:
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
                return self.at.constants.stored(self.at.writer, value, name).code
            case Expr() if self.at.writer.sizes.is_computable(value):
                return self.at.writer.sizes.size(value)
            case Expr():
                raise _NoSpellingError(f"the size {show(value)}, which no value's shape shows")
        raise _NoSpellingError(f"a {type(value).__name__} as its {name}")
