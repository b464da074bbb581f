"""A `linalg` op as a nest of loops, whose body of scalars is translated on whole tensors.

Each value of the body becomes a scalar, or a tensor with an axis for each loop, of size 1 where it does not vary.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineConstantExpr, AffineDimExpr, AffineMap

from symshape.errors import InputError
from symshape.importers.mlir.node import Node
from symshape.importers.mlir.ops.upstream.indices import Index, counter, evaluated, vector
from symshape.importers.mlir.records import Block, Operation, Value


class Nest:
    def __init__(self, node: Node, maps: Sequence[AffineMap], body: Block) -> None:
        """State what the maps demand: the sizes along one loop agree, and each index stays on its axis."""
        if not len(maps) == len(body.arguments) == len(node.inputs):
            raise InputError("each operand needs an indexing map, and an argument of the body")
        if not all(isinstance(own, AffineMap) and own.num_dims == maps[0].num_dims for own in maps):
            raise InputError("the indexing maps must have the same loops")
        self.node = node
        self.maps = maps
        self.body = body
        self.loops = range(maps[0].num_dims)
        self._computed: set[Value] = set()
        self._demand_equal_sizes()
        self.sizes = [self._size_of(loop) for loop in self.loops]
        for operand in range(len(maps)):
            self._demand_indices(operand)

    def _demand_equal_sizes(self) -> None:
        patterns = []
        for operand, own in enumerate(self.maps):
            words = [str(index) if isinstance(index, AffineDimExpr) else "_" for index in own.results]
            patterns.append(f"operand {operand}: {' '.join(words)}")
        self.node.add("expect_shapes", *self.node.inputs, patterns=patterns)

    def _size_of(self, loop: int) -> Index:
        places = [
            (operand, axis)
            for operand, own in enumerate(self.maps)
            for axis, index in enumerate(own.results)
            if index == AffineDimExpr(loop)
        ]
        if not places:
            raise InputError(f"no operand gives the length of loop {loop}")
        for operand, axis in places:
            if (size := self._declared_size(operand, axis)) is not None:
                return size
        operand, axis = places[-1]
        return self.node.size(self.node.input(operand), axis)

    def _declared_size(self, operand: int, axis: int) -> int | None:
        return dict(enumerate(self.node.operand_type(operand).sizes or ())).get(axis)

    def _demand_indices(self, operand: int) -> None:
        node = self.node
        for axis, index in enumerate(self.maps[operand].results):
            if not isinstance(index, AffineDimExpr) and axis not in self.unit_axes(operand):
                positions = node.one("arange", 0, node.size(node.input(operand), axis), 1)
                node.one("gather_at", positions, evaluated(node, index, self._counters()))

    def _counters(self) -> list[SSAValue]:
        return [counter(self.node, size, loop, len(self.loops)) for loop, size in enumerate(self.sizes)]

    # The operands.

    def unit_axes(self, operand: int) -> list[int]:
        """Return the axes of static size 1 that are read at 0."""
        indices = enumerate(self.maps[operand].results)
        return [at for at, index in indices if index == AffineConstantExpr(0) and self._declared_size(operand, at) == 1]

    def plain_loops(self, operand: int) -> list[int] | None:
        """Return the loop of each axis but the unit ones, if each has one to itself."""
        indices = self.maps[operand].results
        loops = [index.position for index in indices if isinstance(index, AffineDimExpr)]
        return loops if len(set(loops)) + len(self.unit_axes(operand)) == len(indices) else None

    def without_unit_axes(self, operand: int, x: SSAValue | None = None) -> SSAValue:
        """`x` may stand for the operand."""
        return self._changed("squeeze", x or self.node.input(operand), self.unit_axes(operand))

    def with_unit_axes(self, operand: int, x: SSAValue) -> SSAValue:
        return self._changed("unsqueeze", x, self.unit_axes(operand))

    def _changed(self, op: str, x: SSAValue, axes: Sequence[int]) -> SSAValue:
        return self.node.one(op, x, axes) if axes else x

    def reordered(self, x: SSAValue, present: Sequence[int], wanted: Sequence[int | None]) -> SSAValue:
        """Put a tensor's axes, which are the `present` loops', in another order. Any others are added with size 1."""
        perm = [present.index(loop) for loop in wanted if loop is not None and loop in present]
        if perm != sorted(perm):
            x = self.node.one("transpose", x, perm=perm)
        return self._changed("unsqueeze", x, [axis for axis, loop in enumerate(wanted) if loop not in present])

    def _view(self, operand: int) -> SSAValue:
        if (loops := self.plain_loops(operand)) is not None:
            return self.reordered(self.without_unit_axes(operand), loops, self.loops if loops else ())
        counters = self._counters()
        indices = [evaluated(self.node, index, counters) for index in self.maps[operand].results]
        return self.node.one("gather_at", self.node.input(operand), *indices)

    # The body.

    def ops_behind(self, values: Iterable[Value]) -> list[Operation]:
        needed = set(values)
        ops = []
        for op in reversed(self.body.ops):
            if not needed.isdisjoint(op.results):
                needed.update(op.operands)
                ops.append(op)
        return ops[::-1]

    def operands_behind(self, *values: Value) -> list[int]:
        used = {*values, *(operand for op in self.ops_behind(values) for operand in op.operands)}
        return [operand for operand, argument in enumerate(self.body.arguments) if argument in used]

    def counted_loops(self, value: Value) -> set[int]:
        """Return the loops whose counters the value is computed from."""
        return {op.attributes["dim"] for op in self.ops_behind([value]) if op.name == "linalg.index"}

    def loops_of(self, value: Value) -> set[int]:
        """Return the loops along which a value varies."""
        return self.counted_loops(value).union(*(self.maps[at].used_dims() for at in self.operands_behind(value)))

    def run(self, ops: Sequence[Operation], given: dict[Value, SSAValue], *wanted: Value) -> list[SSAValue]:
        block = Block(list(given), [*ops, Operation("linalg.yield", list(wanted))])
        return self.node.inline_as_one(block, *given.values())

    def compute(self, value: Value) -> SSAValue:
        arguments = self.body.arguments
        given = {
            arguments[at]: self._view(at) for at in self.operands_behind(value) if arguments[at] not in self._computed
        }
        ops = []
        for op in self.ops_behind([value]):
            if op.results[0] in self._computed:
                continue
            if op.name == "linalg.index":
                loop = op.attributes["dim"]
                given[op.results[0]] = counter(self.node, self.sizes[loop], loop, len(self.loops))
            else:
                ops.append(op)
        self._computed.update(given, *(op.results for op in ops))
        return self.run(ops, given, value)[0]

    def along(self, value: Value, loops: Sequence[int]) -> SSAValue:
        """Return a value with a full axis for each of these loops. It varies along no others."""
        if value in self.body.arguments:
            operand = self.body.arguments.index(value)
            if (own := self.plain_loops(operand)) is not None and set(own) == set(loops):
                return self.reordered(self.without_unit_axes(operand), own, loops)
        spread = self.compute(value)
        if not loops or self.loops_of(value) != set(loops):
            shape = vector(self.node, [size if loop in loops else 1 for loop, size in enumerate(self.sizes)])
            spread = self.node.one("broadcast_to", spread, shape)
        kept = self._changed("squeeze", spread, [loop for loop in self.loops if loop not in loops])
        return self.reordered(kept, sorted(loops), loops)
