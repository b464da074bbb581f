"""`sym-legalize`: rewrites the ops that a target lacks into ops that it has."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter

from symshape.errors import InputError, ShapeError, UnsupportedError
from symshape.inference import Analysis
from symshape.ir import REGISTRY, Builder, SymOp, Tensor, Type, dtypes
from symshape.ir.provenance import describe, location_with, name_of, set_name
from symshape.passes.assuming import infer
from symshape.wording import did_you_mean

Rewrite = Callable[..., SSAValue]
"""Takes a builder, the first operand's dtype, and the op's operands and attributes. Returns the new result."""

REWRITES: dict[tuple[str, str], list[Rewrite]] = defaultdict(list)
"""By op and dtype. The first that needs nothing which the target lacks is used."""

_GROUPS = {"int": dtypes.INTEGERS, "float": dtypes.FLOATS, "complex": dtypes.COMPLEX}


def rewrites(op_name: str, among: frozenset[str]) -> Callable[[Rewrite], Rewrite]:
    """Register a rewrite of an op with one result, for these dtypes."""

    def register(rewrite: Rewrite) -> Rewrite:
        for dtype in among:
            REWRITES[op_name, dtype].append(rewrite)
        return rewrite

    return register


@rewrites("bitwise_not", dtypes.INTEGERS)
def _not_as_arithmetic(builder: Builder, dtype: str, x: SSAValue) -> SSAValue:
    """`~x == x * -1 + -1` in wrapping arithmetic, where an unsigned type's -1 is its greatest value."""
    minus_one = builder.constant(dtypes.integer_range(dtype)[1] if dtype in dtypes.UNSIGNED else -1, dtype)
    return builder.one("add", builder.one("mul", x, minus_one), minus_one)


def _as_logical(word: str) -> Rewrite:
    return lambda builder, _dtype, *operands: builder.one(f"logical_{word}", *operands)


for _word in ("not", "and", "or", "xor"):
    rewrites(f"bitwise_{_word}", dtypes.BOOL)(_as_logical(_word))


class Leftover(NamedTuple):
    """An op that the target lacks, and that is still in the program."""

    op: Operation
    why: str

    def __str__(self) -> str:
        return f"{describe(self.op)}: {self.why}"


@dataclass(frozen=True)
class LegalizePass(ModulePass):
    """Rewrite the ops that a target lacks, and list those that are left on standard error."""

    name = "sym-legalize"

    lacks: tuple[str, ...] = ()
    """Each is `OP`, `OP:DTYPE` or `*:DTYPE`. `int`, `float` and `complex` stand for every dtype of their kind."""
    strict: bool = False
    """Fail if an op is left."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        lines = [f"cannot legalize {leftover}" for leftover in legalize(op, self.lacks)]
        if lines and self.strict:
            raise UnsupportedError("\n".join(lines))
        for line in lines:
            print(line, file=sys.stderr)


def legalize(module: ModuleOp, lacks: Iterable[str]) -> list[Leftover]:
    """Rewrite the module in place, and return what is left. If a shape would change, nothing is rewritten."""
    target, before = _Target(lacks), _Types(infer(module))
    leftovers, replaced = [], {}
    lacking = {  # all asked at once, as a rewrite gives later ops operands that the analysis does not know
        op: before.dtypes(*op.operands[:1] or op.results)
        for op in module.walk()
        if isinstance(op, SymOp) and target.lacks(op.declaration.name, before.dtypes(*op.operands, *op.results))
    }
    for op, used in lacking.items():
        if isinstance(outcome := _rewritten(op, used, target), str):
            leftovers.append(Leftover(op, outcome))
        else:
            replaced[op] = _put_in_place(op, outcome, before)
    if replaced:
        _commit(module, replaced, before)
    return leftovers


class _Target:
    def __init__(self, lacks: Iterable[str]) -> None:
        self._missing: dict[str, set[str]] = defaultdict(set)
        for entry in [lacks] if isinstance(lacks, str) else lacks:
            name, _, dtype = (part.strip() for part in entry.removeprefix("sym.").partition(":"))
            if name != "*" and name not in REGISTRY:
                raise InputError(f"there is no op {name!r} for a target to lack{did_you_mean(name, REGISTRY)}")
            if dtype and dtype not in (known := dtypes.ALL | _GROUPS.keys()):
                raise InputError(f"there is no dtype {dtype!r}{did_you_mean(dtype, sorted(known))}")
            self._missing[name] |= _GROUPS.get(dtype, {dtype}) if dtype else dtypes.ALL

    def lacks(self, name: str, used: set[str | None]) -> bool:
        """A dtype that is not known may be any."""
        missing = self._missing[name] | self._missing["*"]
        return bool(missing) if None in used else not missing.isdisjoint(used)


class _Types:
    """Each value's inferred types. One in a function has a type for each call."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self.names: dict[SSAValue, str] = {}
        self._listed: dict[SSAValue, list[Type]] = defaultdict(list)
        for name, found in analysis.types().items():
            value = analysis.value(name)
            self.names[value] = name
            self._listed[value].append(found)

    def of(self, value: SSAValue) -> list[Type]:
        return [found.as_written() for found in self._listed.get(value) or [self._analysis.type(value)]]

    def dtypes(self, *values: SSAValue) -> set[str | None]:
        return {found.dtype for value in values for found in self.of(value) if isinstance(found, Tensor)}


def _rewritten(op: SymOp, used: set[str | None], target: _Target) -> list[Operation] | str:
    """Return the ops that do the work of `op`, of which the last gives its result. Or else say why there are none."""
    if len(used) != 1 or (dtype := next(iter(used))) is None:
        return "its dtype is not known, or differs between calls"
    why = f"there is no rewrite for {dtype}"
    for rewrite in REWRITES.get((op.declaration.name, dtype), ()):
        builder = Builder()
        result = rewrite(builder, dtype, *op.arguments, **op.given_attributes)
        if builder.block.last_op is not result.owner:
            builder.one("identity", result)
        new_ops = [builder.block.detach_op(new_op) for new_op in list(builder.block.ops)]
        names = dict.fromkeys(new_op.name.removeprefix("sym.") for new_op in new_ops)
        if not (missing := [name for name in names if target.lacks(name, {dtype})]):
            return new_ops
        why = f"its rewrite needs {' and '.join(missing)} for {dtype}, which the target lacks too"
        for new_op in reversed(new_ops):
            new_op.erase()
    return why


def _put_in_place(op: SymOp, new_ops: list[Operation], before: _Types) -> Sequence[Operation]:
    """Let the new ops stand for `op`, under its name, origin and written type. It stays, unused, until the check."""
    (old,) = op.results
    Rewriter.insert_op(new_ops, InsertPoint.before(op))
    new = Rewriter.replace_value_with_new_type(new_ops[-1].results[0], old.type)
    for new_op in new_ops:
        new_op.location = location_with(describe(op), (), op.location)
    new.name_hint = old.name_hint
    if old in before.names:  # a name that was made up from the op's would change with the op
        set_name(new, name_of(old) or before.names[old].rpartition("/")[2])
    old.replace_all_uses_with(new)
    return new_ops


def _commit(module: ModuleOp, replaced: dict[SymOp, Sequence[Operation]], before: _Types) -> None:
    """Erase the old ops if every value has kept its type, and otherwise the new ones."""
    if (change := _first_change(module, replaced, before)) is None:
        for op in replaced:
            Rewriter.erase_op(op)
        return
    for op, new_ops in reversed(replaced.items()):
        new_ops[-1].results[0].replace_all_uses_with(op.results[0])
        for new_op in reversed(new_ops):
            Rewriter.erase_op(new_op)
    raise UnsupportedError(f"sym-legalize left the program as it was, as its rewrites would change shapes: {change}")


def _first_change(module: ModuleOp, replaced: dict[SymOp, Sequence[Operation]], before: _Types) -> str | None:
    try:
        after = _Types(infer(module))
    except ShapeError as error:
        return str(error)
    successors: dict[SSAValue, SSAValue] = {op.results[0]: new_ops[-1].results[0] for op, new_ops in replaced.items()}
    for value in dict.fromkeys([*successors, *before.names]):
        for old, new in zip(before.of(value), after.of(successors.get(value, value)), strict=False):
            if old != new:
                return f"{before.names.get(value, 'a value')} is {old}, and would be {new}"
    return None
