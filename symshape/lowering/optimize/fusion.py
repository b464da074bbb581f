"""Fusing chains of elementwise ops, so that no intermediate result goes through main memory."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from symshape.lowering.codegen.pointwise import FORMS, Form, plain_numbers
from symshape.lowering.codegen.spelling import Names, dtype_code, tuple_of
from symshape.lowering.codegen.statements import INDENT, Line, Statement, Value
from symshape.lowering.targets import Target

_LONGEST_CHAIN = 48  # which bounds a CUDA kernel's parameters
_C_TYPES = {"bool": "bool", "int32": "int", "int64": "long long", "float32": "float", "float64": "double"}


class _Step(NamedTuple):
    form: Form
    operands: Sequence[Value]
    numbers: list[str | None]
    result: Value

    def arrays(self) -> list[Value]:
        return [x for x, number in zip(self.operands, self.numbers, strict=True) if number is None]


class Fuser:
    def __init__(self, names: Names, target: Target) -> None:
        self._names, self._target = names, target
        self._defined: dict[str, str] = {}

    def definitions(self) -> list[str]:
        """Return the source of each distinct chain."""
        return [template.replace("NAME", name, 1) for template, name in self._defined.items()]

    def fuse(self, block: list[Statement]) -> None:
        chains = _chains(block)
        absorbed = {line for chain in chains.values() for line in chain[:-1]}
        block[:] = [self._fused(chains[line]) if line in chains else line for line in block if line not in absorbed]

    def _fused(self, chain: list[Line]) -> Line:
        steps = [_step(line.pointwise) for line in chain if line.pointwise]
        if len(steps) == 1 and len(steps[0].form.ufuncs) == 1:
            return chain[0]
        inner, result = {step.result.code for step in steps}, steps[-1].result
        inputs = {x.code: x for step in steps for x in step.arrays() if x.code not in inner}
        arguments = f"{tuple_of(inputs)}, {dtype_code(result.dtype)}"
        comment = f"{chain[-1].comment} by {', '.join(step.result.origin.op for step in steps if step.result.origin)}"
        if self._target.on_device:
            name = self._define(_cuda_source(steps, list(inputs)))
            return replace(chain[-1], code=f"launch_fused({name}, {arguments})", comment=comment, reusable=())
        source, scratch = _numpy_source(steps, list(inputs))
        code = f"run_fused({self._define(source)}, {arguments}, scratch={tuple_of(map(dtype_code, scratch))})"
        reusable = tuple(name for name, x in inputs.items() if (x.dtype, x.dims) == (result.dtype, result.dims))
        return replace(chain[-1], code=code, comment=comment, reusable=reusable)

    def _define(self, template: str) -> str:
        if template not in self._defined:
            self._defined[template] = self._names.new(f"chain_{len(self._defined) + 1}")
        return self._defined[template]


def _step(result: Value) -> _Step:
    assert result.origin is not None
    op, operands = result.origin
    return _Step(FORMS[op], operands, plain_numbers(operands), result)


def _chains(block: Sequence[Statement]) -> dict[Statement, list[Line]]:
    """Group lines by the last of their chain. A line joins one that has its shape and all of its readers."""
    chains: dict[Statement, list[Line]] = {}
    readers: dict[str, set[Statement]] = {}
    for statement in reversed(block):
        last = statement
        if isinstance(statement, Line) and statement.pointwise:
            reader, *others = readers.get(statement.pointwise.code) or [statement]
            if not others and not statement.needed and 0 < len(chains.get(reader, ())) < _LONGEST_CHAIN:
                end = chains[reader][-1].pointwise
                last = reader if end and end.dims == statement.pointwise.dims else statement
            chains.setdefault(last, []).insert(0, statement)
        for name in statement.reads():
            readers.setdefault(name, set()).add(last)
    return chains


def _numpy_source(steps: Sequence[_Step], inputs: Sequence[str]) -> tuple[str, list[str | None]]:
    """Return a function on one block, and its scratch buffers' dtypes. Only its last step writes to `out`."""
    places = {code: f"x{position}" for position, code in enumerate(inputs)}
    parameters = [*places.values(), "out"]
    last_use = {x.code: step for step in steps for x in step.arrays()}
    dtypes: dict[str, str | None] = {}
    free: list[str] = []
    lines: list[str] = []
    for step in steps:
        arguments = [number or places[x.code] for x, number in zip(step.operands, step.numbers, strict=True)]
        dying = dict.fromkeys(places[x.code] for x in step.arrays() if last_use[x.code] is step)
        free += [place for place in dying if place in dtypes]
        place = "out"
        if step is not steps[-1]:
            place = next((name for name in free if dtypes[name] == step.result.dtype), f"t{len(dtypes)}")
            dtypes[place], free = step.result.dtype, [name for name in free if name != place]
        places[step.result.code] = place
        for ufunc in step.form.ufuncs:
            lines.append(f"{INDENT}np.{ufunc.format(*arguments)}, out={place})")
            arguments = [place]
    return "\n".join([f"def NAME({', '.join([*parameters, *dtypes])}):", *lines]), list(dtypes.values())


def _cuda_source(steps: Sequence[_Step], inputs: Sequence[str]) -> str:
    return "\n".join(['NAME = """', *(INDENT + line for line in _cuda_statements(steps, inputs)), '"""'])


def _cuda_statements(steps: Sequence[_Step], inputs: Sequence[str]) -> Iterator[str]:
    places = {code: f"x{position}" for position, code in enumerate(inputs)}
    for position, step in enumerate(steps):
        arguments = [
            places[x.code] if number is None else f"(({_C_TYPES[x.dtype or '']}){number.lower()})"
            for x, number in zip(step.operands, step.numbers, strict=True)
        ]
        place = places[step.result.code] = f"t{position}"
        yield f"const {_C_TYPES[step.result.dtype or '']} {place} = {step.form.cuda.format(*arguments)};"
    yield f"out[i] = t{len(steps) - 1};"
