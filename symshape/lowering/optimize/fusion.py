"""Fusing chains of elementwise ops, so that no intermediate result goes through main memory.

A chain becomes one call: of a function that NumPy runs on one cache-sized block after another, or of one CUDA kernel.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from symshape.lowering.codegen.code import Code, library_call, top_level, tuple_of
from symshape.lowering.codegen.pointwise import Pointwise, ufunc_call
from symshape.lowering.codegen.spelling import Names, dtype_code
from symshape.lowering.codegen.statements import INDENT, Line, Statement, in_place_codes
from symshape.lowering.codegen.values import Value
from symshape.lowering.targets import Target

_LONGEST_CHAIN = 48  # which bounds a CUDA kernel's parameters
_C_TYPES = {"bool": "bool", "int32": "int", "int64": "long long", "float32": "float", "float64": "double"}


class Fuser:
    def __init__(self, names: Names, target: Target) -> None:
        self._names = names
        self._target = target
        self._defined: dict[str, str] = {}

    def definitions(self) -> list[str]:
        """Return the source of each distinct chain."""
        return [template.replace("NAME", name, 1) for template, name in self._defined.items()]

    def fuse(self, block: list[Statement]) -> None:
        chains = _chains(block)
        absorbed = {line for chain in chains.values() for line in chain[:-1]}
        kept = [statement for statement in block if statement not in absorbed]
        block[:] = [self._fused(chains[last]) if last in chains else last for last in kept]

    def _fused(self, chain: list[Line]) -> Line:
        steps = [line.pointwise for line in chain if line.pointwise]
        if len(steps) == 1 and len(steps[0].form.ufuncs) == 1:
            return chain[0]
        result = steps[-1].result
        intermediate = {step.result.name for step in steps}
        inputs = {x.name: x for step in steps for x in step.arrays if x.name not in intermediate}
        arguments = (tuple_of(x.code for x in inputs.values()), dtype_code(result.dtype))
        comment = f"{chain[-1].comment} by {', '.join(step.op_name for step in steps)}"
        if self._target.on_device:
            launch = library_call("launch_fused", self._define(_cuda_source(steps, list(inputs))), *arguments)
            return replace(chain[-1], code=launch, comment=comment, in_place={})
        source, buffer_dtypes = _numpy_source(steps, list(inputs))
        scratch = tuple_of(map(dtype_code, buffer_dtypes))
        code = partial(library_call, "run_fused", self._define(source), *arguments, scratch=scratch)
        in_place = in_place_codes(code, list(inputs.values()), result)
        return replace(chain[-1], code=code(), comment=comment, in_place=in_place)

    def _define(self, template: str) -> Code:
        if template not in self._defined:
            self._defined[template] = self._names.new(f"chain_{len(self._defined) + 1}")
        return top_level(self._defined[template])


def _chains(block: Sequence[Statement]) -> dict[Statement, list[Line]]:
    """Group the elementwise lines by the last of their chain.

    The walk goes backward, so that a line's readers have their chains already. The line joins a chain that holds all of
    its readers and has its shape, and otherwise ends a new one.
    """
    chains: dict[Statement, list[Line]] = {}
    readers: dict[str, set[Statement]] = defaultdict(set)
    for statement in reversed(block):
        last = statement
        if isinstance(statement, Line) and statement.pointwise:
            reader, *others = readers[statement.pointwise.result.name] or [statement]
            if not others and reader in chains and _can_join(statement, chains[reader]):
                last = reader
            chains.setdefault(last, []).insert(0, statement)
        for name in statement.reads:
            readers[name].add(last)
    return chains


def _can_join(line: Line, chain: Sequence[Line]) -> bool:
    end = chain[-1].pointwise
    assert end and line.pointwise
    return not line.needed and len(chain) < _LONGEST_CHAIN and end.result.dims == line.pointwise.result.dims


def _numpy_source(steps: Sequence[Pointwise], inputs: Sequence[str]) -> tuple[str, list[str | None]]:
    """Return a function on one block, and its scratch buffers' dtypes.

    A step takes a buffer of its dtype whose contents are dead, or else a new one. Only the last step writes to `out`,
    which may be one of the inputs.
    """
    places = {name: f"x{position}" for position, name in enumerate(inputs)}
    parameters = [*places.values(), "out"]
    last_use = {x.name: step for step in steps for x in step.arrays}
    buffers: dict[str, str | None] = {}
    free: list[str] = []
    lines: list[str] = []
    for step in steps:
        dying = dict.fromkeys(places[x.name] for x in step.arrays if last_use[x.name] is step)
        free += [place for place in dying if place in buffers]
        place = "out"
        if step is not steps[-1]:
            place = next((name for name in free if buffers[name] == step.result.dtype), f"t{len(buffers)}")
            buffers[place] = step.result.dtype
            free = [name for name in free if name != place]
        places[step.result.name] = place
        arguments = [places[x.name] if isinstance(x, Value) else x.text for x in step.arguments]
        for ufunc in step.form.ufuncs:
            lines.append(INDENT + ufunc_call("np", ufunc, arguments, out=place).text)
            arguments = [place]
    return "\n".join([f"def NAME({', '.join([*parameters, *buffers])}):", *lines]), list(buffers.values())


def _cuda_source(steps: Sequence[Pointwise], inputs: Sequence[str]) -> str:
    places = {name: f"x{position}" for position, name in enumerate(inputs)}
    lines = []
    for position, step in enumerate(steps):
        arguments = [
            places[x.name] if isinstance(x, Value) else f"(({_C_TYPES[x.dtype or '']}){x.text.lower()})"
            for x in step.arguments
        ]
        places[step.result.name] = f"t{position}"
        lines.append(f"const {_C_TYPES[step.result.dtype or '']} t{position} = {step.form.cuda.format(*arguments)};")
    lines.append(f"out[i] = t{len(steps) - 1};")
    return "\n".join(['NAME = """', *(INDENT + line for line in lines), '"""'])
