"""Walking a saved program: its values and their names, ops that work in place, and ops that are not known."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from symshape.dims import Symbol, is_symbol_name
from symshape.errors import InputError
from symshape.importers.kit import Emitter, InputSymbols, Item
from symshape.importers.paddle.doubts import with_doubts
from symshape.importers.paddle.node import TRANSLATORS, Node
from symshape.importers.paddle.ranks import translate_at_true_ranks
from symshape.importers.paddle.saved import ABSENT, SavedBlock, SavedOp, SavedType, SavedValue
from symshape.importers.paddle.weights import Weights
from symshape.ir.dtypes import COMPLEX
from symshape.ir.provenance import name_of, node_label, set_name

_OVERWRITTEN = {"assign_out_": 1, "batch_norm_": None, "batch_norm_sp_": None, "sync_batch_norm_": None, "rnn_": None}
"""The operand that an op's first result overwrites, for those ops that work in place where it is not the first."""
_REAL_ONLY = frozenset({
    "allclose", "dist", "frobenius_norm", "greater_equal", "greater_than", "hardswish", "isclose", "isfinite",
    "isinf", "less_equal", "less_than", "p_norm", "remainder", "round", "sigmoid", "sign", "silu", "softsign",
})  # fmt: skip
"""Paddle runs these on complex numbers too, which our rules would take for a contradiction."""


class ProgramNode(Node):
    """For the ops that make up the program's frame, and so need the walk."""

    translation: Translation


class Translation:
    def __init__(self, program: SavedBlock, version: int, path: Path | None) -> None:
        self.emitter = Emitter()
        self.outputs: dict[int, SSAValue] = {}
        self.types: dict[int, SavedType] = {}
        self.producers: dict[int, SavedOp] = {}
        self._program = program
        self._version = version
        self._values: dict[int, Item] = {}
        self._storage: dict[int, int] = {}
        """For the result of an op that works in place, the value whose memory it shares."""
        self.readers: dict[int, set[str]] = {}
        """For each value that is used, the kinds of op that use it."""
        self._counts: Counter[str] = Counter()
        self._symbols = InputSymbols()
        saved_weights = {}
        for op in program.walk():
            for value_id in op.operands:
                self.readers.setdefault(value_id, set()).add(op.name)
            if (overwritten := self._overwritten_by(op)) is not None:
                self._storage[op.results[0].id] = overwritten
            if op.name == "parameter" and op.attributes.get("persistable") and op.results:
                saved_weights[str(op.attributes.get("name"))] = op.results[0].type
        self.weights = Weights(path, saved_weights)

    def run(self) -> ModuleOp:
        for op in self._program.ops:
            self._translate(op)
        if not self.outputs:
            raise InputError("the program has no outputs")
        return self.emitter.finish([value for _, value in sorted(self.outputs.items())], unnamed=self._symbols.unnamed)

    def lookup(self, value_id: int) -> Item:
        if value_id not in self.types or (found := self._values.get(self._storage.get(value_id, value_id))) is None:
            raise InputError(f"the value {value_id} is used where it is not defined")
        return found

    def overwrite(self, value_ids: Sequence[int], items: Sequence[Item]) -> None:
        self._values.update(zip(value_ids, items, strict=True))

    def new_symbol(self, input_name: str, axis: int) -> Symbol:
        """Make up the symbol for a dynamic dim of an input."""
        stem = re.sub(r"\W+", "_", f"{input_name}_", flags=re.ASCII).removesuffix("_")
        return self._symbols.made_up(stem if is_symbol_name(f"{stem}_{axis}") else f"input_{stem}", axis)

    def changed_in(self, *blocks: SavedBlock) -> list[int]:
        """Return the outer values that ops in these blocks overwrite. A branch or a loop must pass them on."""
        overwritten = (self._overwritten_by(op) for block in blocks for op in block.walk())
        return list(dict.fromkeys(value_id for value_id in overwritten if value_id in self._values))

    def run_block(
        self, block: SavedBlock, arguments: Sequence[SSAValue], changed: Sequence[int], current: Sequence[Item]
    ) -> list[SSAValue]:
        """Translate a region, in which the `changed` values start as `current`. Return its yields, then those."""
        if not block.ops or block.ops[-1].name != "yield":
            raise InputError("a region must end in a yield")
        outer = self._values.copy()
        self.overwrite(changed, current)
        for saved, argument in zip(block.arguments, arguments, strict=True):
            self._define(saved, argument)
        for op in block.ops[:-1]:
            self._translate(op)
        yielded = [self.lookup(value_id) for value_id in (*block.ops[-1].operands, *changed)]
        self._values = outer
        return as_tensors(yielded)

    def _overwritten_by(self, op: SavedOp) -> int | None:
        position = _OVERWRITTEN.get(op.name, 0) if op.name.endswith("_") else None
        if position is None or position >= len(op.operands) or not op.results or op.operands[position] == ABSENT:
            return None
        return self._storage.get(op.operands[position], op.operands[position])

    def _define(self, saved: SavedValue, item: Item) -> None:
        self.types[saved.id] = saved.type
        self._values[self._storage.get(saved.id, saved.id)] = item

    def _translate(self, op: SavedOp) -> None:
        op = with_doubts(op, self.types)
        kind = op.name.removesuffix("_")
        name = f"{kind}_{self._counts[kind]}"
        self._counts[kind] += 1
        layer = op.attributes.get("struct_name")
        origin = node_label(kind, name, layer.strip("/") if isinstance(layer, str) else "")
        self.emitter.stand_for(origin)
        try:
            results = self._results_of(self._node(op, name))
        except InputError as error:
            raise type(error)(f"{origin}: {error}") from None
        for number, (saved, item) in enumerate(zip(op.results, results, strict=True)):
            if item is not None and saved.id != ABSENT:
                if not kind.startswith("builtin."):
                    item = self._named(item, f"{name}.{number}" if number else name, kind)
                if saved.id not in self.types:  # a damaged file that defines an id twice must make no cycle
                    self.producers[saved.id] = op
                self._define(saved, item)

    def _node(self, op: SavedOp, name: str) -> ProgramNode:
        inputs = [None if value_id == ABSENT else self.lookup(value_id) for value_id in op.operands]
        types = [self.types.get(value_id) for value_id in op.operands]
        outputs = [name if saved.id != ABSENT and saved.id in self.readers else "" for saved in op.results]
        node = ProgramNode(self.emitter, op, inputs, types, outputs, self._version)
        node.translation = self
        return node

    def _results_of(self, node: Node) -> list[Item | None]:
        translator = TRANSLATORS.find(node.op_type)
        given: Sequence[Item | None]
        if translator is None:
            given = node.stand_in()
        elif node.op_type in _REAL_ONLY and node.has(0) and node.saved_type(0).dtype in COMPLEX:
            given = node.stand_in("on complex numbers")
        else:
            given = translate_at_true_ranks(node, translator)
        results = []
        for number, saved in enumerate(node.op.results):
            item = given[number] if number < len(given) else None
            if item is None and node.wants(number):
                (item,) = node.unknown_results(f"result {number + 1} of {node.op_type}", [saved])
            results.append(item)
        return results

    def _named(self, item: Item, name: str, kind: str) -> Item:
        """Name a result. Inputs, weights and outputs have their own names, and any other named value is an operand."""
        if isinstance(item, list):
            return as_tensors([self._named(value, f"{name}.{number}", kind) for number, value in enumerate(item)])
        if name_of(item) is not None:
            if kind in ("data", "parameter", "fetch"):
                return item
            item = self.emitter.one("identity", item)
        set_name(item, name)
        return item


def as_tensors(items: Sequence[Item]) -> list[SSAValue]:
    tensors = [item for item in items if not isinstance(item, list)]
    if len(tensors) < len(items):
        raise InputError("a list cannot go into or come out of a region")
    return tensors
