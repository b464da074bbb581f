"""The traits of every op in the rule book, held against what its kernel does."""

from functools import cache
from itertools import product

import numpy as np
import pytest
from numpy.random import default_rng

import symshape
from symshape.ir import BUILT_IN, SymOp, Tensor
from symshape.ir.contents import progression_in
from symshape.lowering import random_inputs
from symshape.lowering.codegen.kernel_lookup import library_kernel
from symshape.testing.checker import program_of
from tests.test_rules_against_kernels import BOOK, as_operand


def is_plain(given):
    return isinstance(given, Tensor) and given.layout == "dense" and given.dims is not None


class Use:
    """One line of the rule book, as a program of one op."""

    def __init__(self, book, op):
        self.declaration = op.declaration
        self.attributes = op.declaration.with_defaults(op.given_attributes)
        self.program = program_of(op.declaration, [as_operand(book, x) for x in op.arguments], op.given_attributes)
        (self.op,) = [found for found in self.program.walk() if found.name == op.name][-1:]
        self.op.parent.last_op.operands = self.op.operands
        self.analysis = symshape.infer(self.program)

    def arrays(self):
        """Return operands that meet the op's demands."""
        return self.op.with_gaps(symshape.compile(self.analysis)(*random_inputs(self.analysis, {}, default_rng(0))))

    def results(self, arrays, **attributes):
        with np.errstate(all="ignore"):
            found = library_kernel(self.declaration).function(*arrays, **self.attributes | attributes)
        return list(found) if isinstance(found, list | tuple) else [found]

    def positions(self, names):
        arguments = self.op.arguments
        return [at for at in self.declaration.positions_of(names, len(arguments)) if arguments[at] is not None]

    def read_positions(self):
        unread = self.positions(self.declaration.traits.shape_only)
        return [at for at, value in enumerate(self.op.arguments) if value is not None and at not in unread]

    def with_distinct_elements(self):
        arrays = self.arrays()
        count = 1
        for at in self.positions(self.declaration.traits.moves):
            arrays[at] = np.arange(count, count + arrays[at].size).reshape(arrays[at].shape)
            count += arrays[at].size
        return arrays, set(range(1, count))


@cache
def lines():
    found = {}
    for book in map(symshape.infer, BOOK):
        for op in book.main.body.ops:
            if isinstance(op, SymOp) and op.operands and all(is_plain(book.main.given_type(x)) for x in op.operands):
                found.setdefault(op.declaration.name, []).append((book, op))
    return found


def uses(name):
    return [Use(*line) for line in lines().get(name, ())]


def ops_with(trait):
    """Those of sequences are left to their own tests."""
    names = [name for name, op in BUILT_IN.items() if getattr(op.traits, trait) and library_kernel(op)]
    names = [name for name in names if "sequence" not in name]
    return pytest.mark.parametrize("name", names)


@ops_with("moves")
def test_results_are_copies_of_the_moved_elements(name):
    assert uses(name)
    for use in uses(name):
        arrays, moved = use.with_distinct_elements()
        for result in use.results(arrays):
            found = set(result.ravel().tolist())
            assert found <= moved
            assert found == moved or not found or not use.declaration.traits.moves_all


@ops_with("view")
def test_a_view_needs_only_an_offset_and_strides(name):
    for use in uses(name):
        for result in use.results(use.with_distinct_elements()[0]):
            assert result.size == 0 or progression_in(result) is not None


@ops_with("elementwise")
def test_each_element_follows_from_the_matching_ones(name):
    assert uses(name)
    for use in uses(name):
        arrays = use.arrays()
        (result,) = use.results(arrays)
        for index in list(np.ndindex(result.shape))[:: result.size // 5 + 1]:
            scalars = list(arrays)
            for at in use.read_positions():
                scalars[at] = np.broadcast_to(arrays[at], result.shape)[(*index, None)]
            np.testing.assert_allclose(use.results(scalars)[0].astype(complex), complex(result[index]), 1e-2, 1e-6)


@ops_with("monotone")
def test_a_monotone_op_keeps_its_direction_on_either_side_of_zero(name):
    for use in uses(name):
        arrays = use.arrays()
        read = use.read_positions()
        for signs in product((1, -1), repeat=len(read)):
            if any(sign < 0 and arrays[at].dtype.kind in "ub" for sign, at in zip(signs, read, strict=True)):
                continue
            if name.startswith("shift") and signs[-1] < 0:
                continue
            sides = [sign * np.arange(4) for sign in signs]
            if name.endswith("div"):
                sides[-1] = sides[-1][1:]
            for at, grid in zip(read, np.meshgrid(*sides, indexing="ij"), strict=True):
                arrays[at] = grid.astype(arrays[at].dtype)
            result = use.results(arrays)[0].astype(float)
            for axis in range(result.ndim):
                changes = np.diff(result, axis=axis)
                assert ((changes >= 0).all(axis) | (changes <= 0).all(axis)).all()


@ops_with("shape_only")
def test_elements_that_are_not_read_change_nothing(name):
    for use in uses(name):
        arrays = use.arrays()
        seed = {"seed": 1} if use.declaration.traits.random else {}
        before = use.results(arrays, **seed)
        for at in use.positions(use.declaration.traits.shape_only):
            arrays[at] = np.zeros_like(arrays[at])
        for old, new in zip(before, use.results(arrays, **seed), strict=True):
            assert (np.shape(old), getattr(old, "dtype", None)) == (np.shape(new), getattr(new, "dtype", None))
            assert seed or np.array_equal(old, new)


@ops_with("pure")
def test_a_pure_op_demands_nothing(name):
    for use in uses(name):
        assert [fact for fact in use.analysis.facts().log if fact.kind == "required"] == []
        arrays = use.arrays()
        for change in (np.zeros_like, np.negative, lambda array: array[:0] if array.ndim else array):
            use.results([x if x is None or x.dtype.kind in "bO" else np.asarray(change(x)) for x in arrays])


@ops_with("dtype_peers")
def test_peers_may_share_a_dtype(name):
    for use in uses(name):
        arrays = use.arrays()
        for group in use.declaration.traits.dtype_peers:
            positions = use.positions(group)
            for at in positions:
                arrays[at] = arrays[at].astype(arrays[positions[0]].dtype)
        symshape.infer(program_of(use.declaration, arrays, use.op.given_attributes))
        use.results(arrays)


@ops_with("keeps_order")
def test_a_reshaping_keeps_the_order_of_elements(name):
    assert uses(name)
    for use in uses(name):
        arrays, _ = use.with_distinct_elements()
        (result,) = use.results(arrays)
        assert result.ravel().tolist() == arrays[0].ravel().tolist()
