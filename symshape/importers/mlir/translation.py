"""Walking a program of other dialects. Calls are inlined, and each value is held to its declared type."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from xdsl.ir import SSAValue

from symshape.errors import InputError, LimitError
from symshape.importers.kit import Emitter
from symshape.importers.kit.emitter import payload_of
from symshape.importers.mlir.locations import Locations
from symshape.importers.mlir.node import Node, translator_of
from symshape.importers.mlir.records import Block, Module, Operation, Value
from symshape.ir.declared import OTHER, Declared
from symshape.ir.provenance import name_of, node_label, set_name
from symshape.limits import MAX_CALL_DEPTH, MAX_OPS, MAX_REGION_DEPTH
from symshape.wording import counted, did_you_mean

_MAX_DEPTH = MAX_CALL_DEPTH + MAX_REGION_DEPTH


class _LocatedError(Exception):
    """Carries an error past the ops around a region or a call, which have nothing to add."""


class Translation:
    def __init__(self, module: Module, origin: str | None = None) -> None:
        """With an `origin`, all ops stand for that one, and no value is named."""
        self.emitter = Emitter()
        self.values: dict[Value, SSAValue] = {}
        self.locations = Locations(module.locations)
        self.module = module
        self._origin = origin
        self._function_names = {op.regions[0]: name for name, op in module.functions.items() if op.regions}
        self._open: list[Block] = []
        self._gives_names = True
        self._prefix = ""
        self._current = Operation("")
        self._names: set[str] = set()
        self._repeats: Counter[str] = Counter()
        self._reserved: set[str] = set()
        self._held_to: dict[SSAValue, Declared] = {}
        self._translated = 0

    def body_of(self, name: str) -> Block | None:
        if name not in self.module.functions:
            raise InputError(f"there is no function @{name}{did_you_mean(name, self.module.functions)}")
        return next(iter(self.module.functions[name].regions), None)

    def run(self, block: Block, arguments: Sequence[SSAValue]) -> list[SSAValue]:
        self._names.update(filter(None, map(name_of, arguments)))
        self._reserved = {value.name for op in block.ops for value in op.results}
        try:
            return self._copy(block, arguments)
        except _LocatedError as located:
            raise located.args[0] from None

    def inline(self, block: Block, arguments: Sequence[SSAValue]) -> list[SSAValue]:
        """Run a region or a function for the op that is being translated. In a user's module, it is called instead."""
        return self._copy(block, arguments)

    def _copy(self, block: Block, arguments: Sequence[SSAValue]) -> list[SSAValue]:
        _check_count(block, arguments)
        if block in self._open:
            raise InputError(f"a function may not call itself: @{self._function_names.get(block)}")
        if len(self._open) > _MAX_DEPTH:
            raise LimitError(f"calls may nest {MAX_CALL_DEPTH} deep at most")
        is_entry = not self._open
        location = self.emitter.location
        prefix = self._prefix
        caller = self._current
        if block in self._function_names and not is_entry:
            self._prefix += f"{_first_name(caller) or self._function_names[block]}/"
        self._open.append(block)
        try:
            for own, given in zip(block.arguments, arguments, strict=True):
                if name_of(given) is None and (name := self._new_name(own)):  # a copy to name would count as memory
                    set_name(given, name)
                self._bind(own, given if is_entry else self._conformed(given, own))
            for op in block.ops[:-1] if _is_terminated(block) else block.ops:
                self._translate(op)
        finally:
            self._open.pop()
            self.emitter.location = location
            self._prefix = prefix
            self._current = caller
        return self._translated_values(block.yielded) if _is_terminated(block) else []

    def inline_unnamed(self, block: Block, arguments: Sequence[SSAValue]) -> list[SSAValue]:
        outer = self._gives_names
        self._gives_names = False
        try:
            return self.inline(block, arguments)
        finally:
            self._gives_names = outer

    def inline_as(self, op: Operation, block: Block, arguments: Sequence[SSAValue]) -> list[SSAValue]:
        """Inline a block so that all its ops stand for `op`, which is being translated."""
        outer = self._origin
        self._origin = outer or self._label(op)
        try:
            return self._copy(block, arguments)
        except _LocatedError as located:
            raise located.args[0] from None
        finally:
            self._origin = outer

    def _as_arguments(self, block: Block, arguments: Sequence[SSAValue]) -> list[SSAValue]:
        _check_count(block, arguments)
        return list(map(self._conformed, arguments, block.arguments))

    def _translated_values(self, values: Sequence[Value]) -> list[SSAValue]:
        if missing := [value.name for value in values if value not in self.values]:
            raise InputError(f"%{missing[0]} is defined outside the function")
        return [self.values[value] for value in values]

    def _translate(self, op: Operation) -> None:
        self._translated += 1
        self._current = op
        origin = self._origin or self._label(op)
        self.emitter.stand_for(origin)
        try:
            if self._translated > MAX_OPS:
                raise LimitError(f"calls may expand to {MAX_OPS:,} ops at most")
            node = Node(self, op, self._translated_values(op.operands))
            translator = translator_of(op)
            results = node.translate(translator) if translator else node.stand_in()
            if len(results) != len(op.results):
                raise InputError(f"it gives {counted(len(results), 'result')}, not {len(op.results)}")
        except InputError as error:
            where = origin if op.position in origin else f"{op.position}: {origin}"
            raise _LocatedError(error if self._origin else type(error)(f"{where}: {error}")) from None
        for own, result in zip(op.results, results, strict=True):
            assert isinstance(result, SSAValue)
            self._bind(own, self._named(self._conformed(result, own), own))

    def _bind(self, own: Value, given: SSAValue) -> None:
        self.values[own] = given
        if name_of(given) is not None:
            self._held_to[given] = own.type

    def _label(self, op: Operation) -> str:
        name, place = self.locations.source(op.location)
        return node_label(op.name, name or _first_name(op), place or op.position)

    def _conformed(self, given: SSAValue, own: Value) -> SSAValue:
        if self._held_to.get(given) == own.type:  # so a callee reads its caller's value, and keeps that alive
            return given
        dtype, sizes = own.type
        payload = payload_of(given)
        if own.type == OTHER or not sizes or (payload and (payload.dtype, payload.shape) == own.type):
            return given
        return self.emitter.one("conform", given, dtype=dtype, sizes=sizes)

    def _named(self, given: SSAValue, own: Value) -> SSAValue:
        if (name := self._new_name(own)) is None:
            return given
        if name_of(given) is not None or not hasattr(given, "op"):
            given = self.emitter.one("identity", given)
        set_name(given, name)
        return given

    def _new_name(self, own: Value) -> str | None:
        """Return the name that it would have in a module. A value in a region yields to one outside it."""
        if self._origin is not None or not self._gives_names or not own.name:
            return None
        stem = self._prefix + own.name
        name = stem
        is_taken = name in self._names or (name in self._reserved and len(self._open) > 1)
        while is_taken:
            self._repeats[stem] += 1
            name = f"{stem}_{self._repeats[stem] + 1}"
            is_taken = name in self._names or name in self._reserved
        self._names.add(name)
        return name


def _check_count(block: Block, arguments: Sequence[SSAValue]) -> None:
    if len(arguments) != len(block.arguments):
        raise InputError(f"a region takes {counted(len(block.arguments), 'argument')}, not {len(arguments)}")


def _first_name(op: Operation) -> str:
    return next((value.name for value in op.results), "")


def _is_terminated(block: Block) -> bool:
    """A custom form may leave out a terminator that yields nothing."""
    return bool(block.ops) and block.ops[-1].name.endswith(("return", "yield", "scf.condition"))
