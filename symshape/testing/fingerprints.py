"""Fingerprints of what no formula describes: a condition on data, an unchecked op, and a size that was lost.

Two programs agree on such a thing only if they compute it alike, so it is known by a hash of its computation. One pass
gives each value two hashes. That of its *elements* covers every op that it comes from, back to the inputs and to values
whose elements are known. That of its *shape* covers its type alone and, where the type leaves something open, the op
that gave it.

No hash covers a name, a source position, the order of independent ops or the values of weights. An input is known by
its position, an input symbol by its place in the inputs' shapes, and any other symbol by the hash of the op that makes
it, which is its *origin*.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from typing import Any, NamedTuple

from xdsl.ir import Block, Operation, SSAValue

from symshape.dims import Dim, Expr, Symbol, show, substitute, symbols_of
from symshape.inference import Analysis
from symshape.inference.steps import Activation, Step
from symshape.ir import OptionalType, Payload, SequenceType, SymOp, Tensor, Type
from symshape.ir.dtypes import BOOL, INDICES, INTEGERS
from symshape.ir.provenance import full_name
from symshape.ir.structure import yielded
from symshape.ir.types import ANY_SIZE
from symshape.testing.details import details_of, with_details

_DIGITS = 12
_MOST_FLOATS = 8
"""A vector of floats up to this length may be a threshold or scales. A longer one is taken for weights."""


def _hash(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:_DIGITS]


class _Hashes(NamedTuple):
    elements: str
    shape: str
    as_operand: str
    """All that may bear on an op's demands and its results' shapes: its dtype and shape, integers, a few floats."""


_NEVER_COMPUTED = _Hashes("", "", "")


class Visited(NamedTuple):
    op: Operation
    operands: Sequence[Type]
    fingerprint: str
    """Of the op, of what it is given, and of the conditions under which it runs."""


class _Function(NamedTuple):
    activation: Activation
    hashes: dict[SSAValue, _Hashes]


class Fingerprints:
    def __init__(self, analysis: Analysis) -> None:
        self.visited: list[Visited] = []
        """Each op that was inferred, once for each call of its function."""
        self._symbols = analysis.symbols
        self._origins = _places_of_input_symbols(analysis) | _origins_of_elements(analysis)
        self._made_by: dict[object, list[Symbol]] = {}
        for symbol, info in analysis.symbols.items():
            self._made_by.setdefault(info.source, []).append(symbol)
        bounds = [fact.condition for fact in analysis.facts().log if fact.kind == "bound"]
        self._bounded = set(symbols_of(bounds))
        self._settled: set[Symbol] = set()
        self._stand_ins: set[Symbol] = set()
        """Symbols that stand for a formula which the engine did not find, and not for a count of the data."""
        self._main = _Function(analysis.main, {})
        for argument in analysis.main.body.args:
            name = _hash("input", argument.index)
            self._record(self._main, argument, name, name)
        self._visit_block(self._main, analysis.main.body, "")

    def origins(self) -> dict[Symbol, str]:
        """Return what each symbol is known by. Those that are made alike are numbered."""
        counts = Counter(self._origins.values())
        seen: Counter[str] = Counter()
        origins = {}
        for symbol, origin in self._origins.items():
            seen[origin] += 1
            origins[symbol] = origin if counts[origin] == 1 else _hash(origin, seen[origin], counts[origin])
        return origins

    def of_shape(self, value: SSAValue) -> str | None:
        """Return the fingerprint of an output's shape, unless its type says all that there is to say."""
        found = self._main.activation.type(value)
        sizes = _without_elements(found).all_dims()
        if is_open(found) or not self._stand_ins.isdisjoint(symbols_of(sizes)):
            return self._main.hashes[value].shape
        return None

    def _visit_block(self, function: _Function, block: Block, guard: str) -> list[_Hashes]:
        """Return the hashes of what the block yields. `guard` is that of the conditions under which it runs."""
        for op in block.ops:
            if (step := function.activation.step(op)) is not None:
                self._visit(function, step, guard)
        return [function.hashes.get(value, _NEVER_COMPUTED) for value in yielded(block)]

    def _visit(self, function: _Function, step: Step, guard: str) -> None:
        op = step.op
        operands = [function.hashes.get(value, _NEVER_COMPUTED) for value in op.operands]
        if step.callee is not None:
            passed = step.callee.passed.items()
            callee = _Function(step.callee, {own: function.hashes.get(given, _NEVER_COMPUTED) for own, given in passed})
            results = self._visit_block(callee, step.callee.body, guard)
            function.hashes.update(zip(op.results, results, strict=False))
            return
        kind = self._kind_of(op, function.activation)
        elements = _hash(kind, [operand.elements for operand in operands])
        shapes = _hash(kind, [operand.as_operand for operand in operands])
        self._name_inner_symbols(op, shapes)
        for number, region in enumerate(op.regions):
            for block in region.blocks:
                for argument in block.args:
                    self._record(function, argument, _hash(elements, argument.index), _hash(shapes, argument.index))
                results = self._visit_block(function, block, _hash(guard, shapes, number))
                elements = _hash(elements, [result.elements for result in results])
                inside = _hash(number, [result.as_operand for result in results])
                if block.args:  # a loop's body has a say in its trip count
                    self._name_inner_symbols(op, inside)
                shapes = _hash(shapes, inside)
        types = [function.activation.given_type(value) for value in op.operands]
        self.visited.append(Visited(op, types, _hash(guard, shapes)))
        self._name_sizes(step, types, elements, shapes)
        for result in op.results:
            self._record(function, result, _hash(elements, result.index), _hash(shapes, result.index))
        if isinstance(op, SymOp) and op.declaration.traits.elementwise and len(operands) == len(op.results) == 1:
            function.hashes[op.results[0]] = function.hashes[op.results[0]]._replace(shape=operands[0].shape)

    def _name_inner_symbols(self, op: Operation, decided_by: str) -> None:
        """Name an op's symbols before its results are known. One that is in no result, as a branch's, stays so."""
        for number, symbol in enumerate(self._made_by.get(op, ())):
            if symbol not in self._settled:
                self._origins[symbol] = _hash(self._origins.get(symbol), decided_by, number)

    def _name_sizes(self, step: Step, operands: Sequence[Type], elements: str, shapes: str) -> None:
        """Name the symbols that an op makes for its results' sizes."""
        sizes = [size for result in step.results for size in _without_cases(result).all_dims()]
        fresh = {symbol: self._symbols.get(symbol) for symbol in symbols_of(sizes) if symbol not in self._settled}
        # An unknown symbol may be put down to an earlier op, at which its size was lost.
        made = [symbol for symbol, info in fresh.items() if info and (info.source is step.op or info.kind == "unknown")]
        made.sort(key=lambda symbol: self._symbols[symbol].serial)
        reads_tensors = not step.op.regions and all(isinstance(operand, Tensor) for operand in operands)
        for number, symbol in enumerate(made):
            self._settled.add(symbol)
            is_of_elements = reads_tensors and self._symbols[symbol].kind == "data"
            self._origins[symbol] = _hash(elements if is_of_elements else shapes, number)
            # A size is no mere count if nothing bounds it, as with a scale, or if an operand lists it.
            is_count = symbol in self._bounded and not any(map(_may_list_sizes, operands))
            if not (is_of_elements and is_count):
                self._stand_ins.add(symbol)

    def _record(self, function: _Function, value: SSAValue, elements: str, shapes: str) -> None:
        """Give a value its hashes, from its type where that tells, and otherwise from those of its op."""
        found = function.activation.given_type(value).map_dims(self._nameless)
        described = _without_elements(found)
        shape = _hash(str(described), details_of(described), is_open(found) and shapes)
        if not isinstance(found, Tensor):
            function.hashes[value] = _Hashes(elements, shape, shape)
            return
        may_decide_sizes = found.dtype in INTEGERS | BOOL or _is_a_few_known_floats(found)
        if may_decide_sizes and _has_known_elements(found):
            elements = _hash(str(found), found.contents)
        function.hashes[value] = _Hashes(elements, shape, _hash(shape, may_decide_sizes and elements))

    def _nameless(self, dim: Dim) -> Dim:
        names = {symbol: Symbol(f"<{self._origins.get(symbol)}>") for symbol in symbols_of([dim])}
        return substitute(dim, names)

    def _kind_of(self, op: Operation, activation: Activation) -> object:
        def plain(attribute: Any) -> object:
            if isinstance(attribute, tuple):
                return list(map(plain, attribute))
            if isinstance(attribute, Expr):
                return show(self._nameless(substitute(attribute, activation.symbol_values)))
            if isinstance(attribute, Payload):
                return attribute.dtype, attribute.shape, _hash_of_integers(attribute)
            if isinstance(attribute, Type):  # as a file declares it, under names of its own
                return str(attribute.map_dims(lambda dim: dim if isinstance(dim, int) else ANY_SIZE))
            return attribute

        if isinstance(op, SymOp):
            return op.name, sorted((name, plain(given)) for name, given in op.given_attributes.items())
        attributes = op.properties | op.attributes if op.operands else {}  # without operands, they are weights
        return full_name(op), sorted((name, str(given)) for name, given in attributes.items())


def _origins_of_elements(analysis: Analysis) -> dict[Symbol, str]:
    """Return the origins of the symbols that stand for inputs' elements."""
    positions = {f"input '{name}'": position for position, name in enumerate(analysis.inputs)}
    counts: Counter[int] = Counter()
    origins = {}
    for symbol, info in analysis.symbols.items():
        if isinstance(info.source, str) and (position := positions.get(info.source)) is not None:
            origins[symbol] = f"element {counts[position]} of input {position}"
            counts[position] += 1
    return origins


def is_element(origin: str) -> bool:
    return origin.startswith("element ")


def _places_of_input_symbols(analysis: Analysis) -> dict[Symbol, str]:
    places: dict[Symbol, str] = {}
    for position, given in enumerate(analysis.input_types.values()):
        dims = given.shape if isinstance(given, Tensor) and given.dims else ()
        for axis, dim in enumerate([*dims, *given.as_written().all_dims()]):
            ours = sorted(symbols_of([dim]), key=lambda symbol: analysis.symbols[symbol].serial)
            for number, symbol in enumerate(ours):
                places.setdefault(symbol, f"{position}.{axis}.{number}")
    return places


def _hash_of_integers(payload: Payload) -> str | None:
    """Wide integers may be indices. Floats and narrow integers are weights, which training changes."""
    array = payload.available() if payload.dtype in INDICES else None
    return None if array is None else sha256(array.astype("<i8").tobytes()).hexdigest()


def _has_known_elements(found: Tensor) -> bool:
    return found.contents is not None and None not in found.contents


def _is_a_few_known_floats(found: Tensor) -> bool:
    count = len(found.contents or ())
    return _has_known_elements(found) and (count == 1 or (found.rank == 1 and count <= _MOST_FLOATS))


def _may_list_sizes(found: Type) -> bool:
    """Whether it is a fixed number of integers that are not all known, such as the ends of a slice."""
    if not isinstance(found, Tensor) or found.dtype not in INDICES or _has_known_elements(found):
        return False
    return found.rank in (0, 1) and not symbols_of(found.shape)


def _without_cases(found: Type) -> Type:
    return found.without_cases() if isinstance(found, Tensor) else found


def _without_elements(found: Type) -> Type:
    return with_details(found.replace(contents=None) if isinstance(found, Tensor) else found)


def is_open(found: Type) -> bool:
    """Whether the type lacks a part of the shape, and has no symbol for it."""
    if isinstance(found, OptionalType):
        return found.present is None or is_open(found.element)
    if isinstance(found, SequenceType) and found.items:
        return any(map(is_open, found.items))
    if isinstance(found, SequenceType):
        has_shapes = found.dims is not None and (None not in found.dims or found.chunk is not None)
        return found.length != 0 and (found.length is None or not has_shapes)
    if isinstance(found, Tensor) and found.cases:
        return is_open(found.cases.then) or is_open(found.cases.otherwise)
    return isinstance(found, Tensor) and found.dims is None
