"""How a dim came about: the ops that computed it, and the facts that simplified it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from xdsl.ir import OpResult, SSAValue

from symshape.dims import Dim, Expr, show, symbols_of
from symshape.errors import InputError
from symshape.findings import Constraint
from symshape.inference.explain.causes import as_constraint, needed_facts
from symshape.inference.giving_way import attempts_for
from symshape.inference.names import Located
from symshape.inference.program import Request
from symshape.inference.results import Results
from symshape.inference.walk.state import Frame
from symshape.inference.walk.walker import Walker
from symshape.ir import Tensor
from symshape.ir.provenance import describe, describe_source

_MAX_STEPS = 40


class Origin(NamedTuple):
    source: str
    """The op that computed the size, or the input that has it."""
    size: str
    operands: tuple[str, ...] = ()


@dataclass(frozen=True)
class Derivation:
    """The story of one dim of one value."""

    value: str
    axis: int
    size: str
    steps: tuple[Origin, ...]
    """From the inputs to the value. Ops that only pass the size on are left out."""
    facts: tuple[Constraint, ...]
    """A minimal set of the facts without which it would have another form."""
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        lines = [f"{self.value}:{self.axis} is {self.size}"]
        width = max((len(step.size) for step in self.steps), default=0)
        for step in self.steps:
            operands = f" of {', '.join(step.operands)}" if step.operands else ""
            lines.append(f"  {step.size:{min(width, 32)}}  from {step.source}{operands}")
        lines += [f"  using {fact}" for fact in self.facts]
        return "\n".join(lines + [f"  {note}" for note in self.notes])


def derive(
    analysis: Results, request: Request, walker: Walker, value: SSAValue | str, located: Located, axis: int | None
) -> list[Derivation]:
    frame, ssa = located
    name = value if isinstance(value, str) else analysis.name(ssa)
    found = analysis.type(value)
    if not isinstance(found, Tensor) or found.dims is None:
        why = "".join(f"\n  {warning}" for warning in analysis.warnings)
        raise InputError(f"{name!r} is a {found}, which has no dims to explain{why}")
    if axis is not None and not -found.rank <= axis < found.rank:
        raise InputError(f"{name!r} is a {found}, which has no axis {axis}")
    derivations = []
    for position in range(found.rank) if axis is None else [axis % found.rank]:
        size = found.shape[position]
        first = frame.types[ssa]
        as_given = first.dims[position] if isinstance(first, Tensor) and first.dims else size
        steps = _steps(analysis, walker, frame, ssa, as_given)
        facts = _facts(request, walker, ssa, position, size) if frame is walker.frame else ()
        derivations.append(Derivation(name, position, show(size), steps, facts, _notes(analysis, size)))
    return derivations


def _sizes_in(frame: Frame, value: SSAValue) -> list[Dim]:
    return frame.types[value].all_dims() + _constants_in(frame, value) if value in frame.types else []


def _constants_in(frame: Frame, value: SSAValue) -> list[Dim]:
    given = frame.types[value]
    known = (*(given.dims or ()), *(given.contents or ())) if isinstance(given, Tensor) else ()
    return [size for size in known if isinstance(size, int)]


def _steps(analysis: Results, walker: Walker, frame: Frame, value: SSAValue, size: Dim) -> tuple[Origin, ...]:
    """Follow the size back through the operands that hold it, or that hold its ingredients."""
    simplify = walker.facts.simplify
    order = {known: position for position, known in enumerate(frame.types)}
    steps: dict[tuple[int, str], Origin] = {}
    work = [(value, size)]
    seen = set()
    while work and len(steps) < _MAX_STEPS:
        value, size = work.pop()
        if (value, size) in seen:
            continue
        seen.add((value, size))
        if not isinstance(value, OpResult):
            steps[order[value], show(size)] = Origin(f"input '{analysis.name(value)}'", show(size))
            continue
        held = [(operand, dim) for operand in value.op.operands for dim in _sizes_in(frame, operand)]
        same = [pair for pair in held if pair[1] == size] or [p for p in held if simplify(p[1]) == simplify(size)]
        if same and (isinstance(size, Expr) or not any(isinstance(dim, Expr) for _, dim in same)):
            work.append(same[0])
            continue
        operands = tuple(str(frame.types[operand]) for operand in value.op.operands)
        steps[order[value], show(size)] = Origin(describe(value.op), show(size), operands)
        if isinstance(size, Expr):
            work += [(operand, dim) for operand, dim in held if isinstance(dim, Expr) and dim.symbols <= size.symbols]
        else:
            work += same[:1]
    return tuple(steps[key] for key in sorted(steps))


def _facts(request: Request, walker: Walker, value: SSAValue, axis: int, size: Dim) -> tuple[Constraint, ...]:
    def has_this_form(trial: Walker) -> bool:
        found = trial.type_of(value) if value in trial.frame.types else None
        return isinstance(found, Tensor) and found.dims is not None and found.dims[axis : axis + 1] == (size,)

    needed = needed_facts(request, walker.facts.log, has_this_form, max(attempts_for(walker), 24))
    return tuple(map(as_constraint, needed))


def _notes(analysis: Results, size: Dim) -> tuple[str, ...]:
    notes = []
    for symbol in symbols_of([size]):
        info = analysis.symbols[symbol]
        if info.kind == "unknown":
            notes.append(f"{symbol} is where inference gave up, at {describe_source(info.source)}: {info.why}")
        elif info.kind == "data":
            about = (fact for fact in analysis.reduced_facts if symbol in symbols_of([fact.condition]))
            known = "".join(f"; {show(fact.condition)}" for fact in about)
            notes.append(f"{symbol} depends on the data at {describe_source(info.source)}{known}")
    return tuple(notes)
