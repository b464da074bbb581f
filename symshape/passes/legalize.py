"""`sym-legalize`: rewrites the ops that a target lacks into ops that it has."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter

import symshape
from symshape import Analysis, InputError, ShapeError, Tensor, UnsupportedError, ops
from symshape.ir import dtypes
from symshape.wording import did_you_mean

Rewrite = Callable[..., SSAValue]
"""Takes a builder, the first operand's dtype, and the op's operands and attributes. Returns the new result."""

REWRITES: dict[tuple[str, str], list[Rewrite]] = defaultdict(list)
"""By op and dtype. The first that needs nothing which the target lacks is used."""

Replaced = dict[Operation, Sequence[Operation]]
"""The new ops for each old one. The last gives its result."""

_GROUPS = {"int": dtypes.INTEGERS, "float": dtypes.FLOATS, "complex": dtypes.COMPLEX}


class Builder:
    """Builds a rewrite's ops by their names, which mean the built-in ones first."""

    def one(self, name: str, /, *operands: Any, **attributes: Any) -> SSAValue:
        built = (getattr(ops.built_in, name, None) or getattr(ops, name))(*operands, **attributes)
        value: ops.Value = built[0] if isinstance(built, tuple) else built
        return value.ssa

    def constant(self, value: Any, dtype: str | None = None) -> SSAValue:
        return self.one("constant", value=np.asarray(value, dtype and dtypes.numpy_dtype(dtype)))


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
        return f"{ops.read(self.op)}: {self.why}"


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
    target = _Target(lacks)
    before = _Types(symshape.infer(module))
    lacking = [  # all asked at once, as a rewrite gives later ops operands that the analysis does not know
        (op, before.dtypes(*op.operands[:1] or op.results))
        for op in module.walk()
        if (name := _name_of(op)) and target.lacks(name, before.dtypes(*op.operands, *op.results))
    ]
    leftovers = []
    replaced: Replaced = {}
    for op, used in lacking:
        if isinstance(outcome := _rewrite(op, used, target), str):
            leftovers.append(Leftover(op, outcome))
        else:
            replaced[op] = outcome
            before.pass_name(op.results[0], outcome[-1].results[0])
    if replaced:
        _commit(module, replaced, before)
    return leftovers


def _name_of(op: Operation) -> str | None:
    call = ops.read(op)
    return None if call is None or call.function is ops.assume else call.function.__name__


class _Target:
    def __init__(self, lacks: Iterable[str]) -> None:
        self._missing: dict[str, set[str]] = defaultdict(set)
        for entry in [lacks] if isinstance(lacks, str) else lacks:
            name, _, dtype = (part.strip() for part in entry.removeprefix("sym.").partition(":"))
            if name != "*" and name not in dir(ops):
                raise InputError(f"there is no op {name!r} for a target to lack{did_you_mean(name, dir(ops))}")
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
        self._listed: dict[SSAValue, list[Any]] = defaultdict(list)
        for name, found in analysis.types().items():
            value = analysis.value(name)
            self.names[value] = name
            self._listed[value].append(found)

    def of(self, value: SSAValue) -> list[Any]:
        return [found.as_written() for found in self._listed.get(value) or [self._analysis.type(value)]]

    def dtypes(self, *values: SSAValue) -> set[str | None]:
        return {found.dtype for value in values for found in self.of(value) if isinstance(found, Tensor)}

    def pass_name(self, old: SSAValue, new: SSAValue) -> None:
        """A name that was made up from the op's would change with the op."""
        if old in self.names and ops.Value(new).name is None:
            ops.Value(new).named(self.names[old].rpartition("/")[2])


def _rewrite(op: Operation, used: set[str | None], target: _Target) -> list[Operation] | str:
    """Put in the ops that do the work of `op`, which stays, unused, until the check. Or say why there are none."""
    call = ops.read(op)
    if call is None or len(used) != 1 or (dtype := next(iter(used))) is None:
        return "its dtype is not known, or differs between calls"
    why = f"there is no rewrite for {dtype}"
    given = {name: value for name, value in call.attributes.items() if name in op.properties}
    for rewrite in REWRITES.get((call.function.__name__, dtype), ()):
        with ops.building(InsertPoint.before(op), standing_for=op) as edit:
            result = rewrite(Builder(), dtype, *call.operands, **given)
            if [result.owner] != edit.ops[-1:]:
                result = Builder().one("identity", result)
            names = dict.fromkeys(filter(None, map(_name_of, edit.ops)))
            if not (missing := [name for name in names if target.lacks(name, {dtype})]):
                edit.replace(op.results[0], result)
                return edit.ops
            edit.discard()
        why = f"its rewrite needs {' and '.join(missing)} for {dtype}, which the target lacks too"
    return why


def _commit(module: ModuleOp, replaced: Replaced, before: _Types) -> None:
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


def _first_change(module: ModuleOp, replaced: Replaced, before: _Types) -> str | None:
    try:
        after = _Types(symshape.infer(module))
    except ShapeError as error:
        return str(error)
    successors: dict[SSAValue, SSAValue] = {op.results[0]: new_ops[-1].results[0] for op, new_ops in replaced.items()}
    for value in dict.fromkeys([*successors, *before.names]):
        for old, new in zip(before.of(value), after.of(successors.get(value, value)), strict=False):
            if old != new:
                return f"{before.names.get(value, 'a value')} is {old}, and would be {new}"
    return None
