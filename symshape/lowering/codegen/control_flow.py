"""Branches and loops as Python's own. Calls are inlined, as each has types of its own."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from xdsl.ir import Block, Operation

from symshape.dims import Symbol
from symshape.ir import Tensor, Type
from symshape.ir.structure import LoopOp
from symshape.lowering.codegen.sizes import Scope, measurements_of
from symshape.lowering.codegen.spelling import dtype_code
from symshape.lowering.codegen.statements import Clause, Compound, Line, Value

if TYPE_CHECKING:
    from symshape.lowering.codegen.translator import Translator

_MAX_NESTED_LOOPS = 19  # Python compiles no deeper ones


def was_inferred(translator: Translator, op: Operation) -> bool:
    """Whether inference went into a branch or a loop, and came to an end there."""
    if isinstance(op, LoopOp) and translator.step(op).gave_up:
        return False
    return any(_was_reached(translator, region.block) for region in op.regions)


def translate_call(outer: Translator, op: Operation, operands: Sequence[Value]) -> list[Value]:
    frame = outer.step(op).callee
    assert frame is not None
    return replace(outer, frame=frame, values={}).block(frame.body, operands)


def translate_branch(outer: Translator, op: Operation, operands: Sequence[Value]) -> list[Value]:
    (test,), blocks = operands, [region.block for region in op.regions]
    reached = [block for block in blocks if _was_reached(outer, block)]
    if len(reached) == 1:
        return outer.block(reached[0])
    if test.elements and isinstance(test.elements[0], int):
        return outer.block(blocks[0 if test.elements[0] else 1])
    results = outer.new_results(op)
    branch = Compound(tuple(result.code for result in results))
    for header, block in zip((f"if {_element(outer.scope, test)}", "else"), blocks, strict=True):
        inner = replace(outer, scope=outer.scope.inner())
        _hand_over(inner.scope, branch.targets, [value.code for value in inner.block(block)])
        branch.clauses.append(Clause(header, inner.scope.statements))
    outer.scope.statements.append(branch)
    return results


def translate_loop(outer: Translator, op: Operation, operands: Sequence[Value]) -> list[Value]:
    (limit, condition, *initial), body, scope = operands, op.regions[0].block, outer.scope
    results = outer.new_results(op)
    carried, stacks = [result.code for result in results[: len(initial)]], results[len(initial) :]
    going, lists = scope.names.new("going"), [scope.names.new(f"{stack.code}_items") for stack in stacks]
    starts = [_element(scope, condition), *(value.code for value in initial), *["[]"] * len(stacks)]
    too_deep = (f"loops nested {outer.loops + 1} deep",) if outer.loops == _MAX_NESTED_LOOPS else ()
    scope.statements.append(Line((going, *carried, *lists), ", ".join(starts), refusals=too_deep))

    inner = replace(outer, scope=scope.inner(), loops=outer.loops + 1)
    counter = scope.names.new("iteration")
    inner.scope.statements.append(Line((), f"if not {going}: break", exits=True))
    types = [outer.frame.given_type(argument) for argument in body.args]
    arguments = [Value(name, given, given) for name, given in zip(carried, types[1:], strict=True)]
    index = _bind_counter(inner, counter, types[0])
    inner.scope.measure([pair for value in arguments for pair in measurements_of(value.code, value.type)])
    test, *yielded = inner.block(body, [index, *arguments])
    for items, item in zip(lists, yielded[len(initial) :], strict=True):
        inner.scope.statements.append(Line((), f"{items}.append({item.code})", exits=True))
    following = [_element(inner.scope, test), *(value.code for value in yielded[: len(initial)])]
    _hand_over(inner.scope, (going, *carried), following)

    clause = Clause(f"for {counter} in range({_element(scope, limit)})", inner.scope.statements)
    scope.statements.append(Compound((*carried, *lists), [clause]))
    for stack, items in zip(stacks, lists, strict=True):
        assert isinstance(stack.type, Tensor)
        empty = scope.shape((stack.type.dims or ())[1:], unknown="0")
        code = f"stack_iterations({items}, {empty}, {dtype_code(stack.dtype)})"
        scope.statements.append(Line((stack.code,), code, str(stack.simplest), fresh=frozenset([stack.code])))
    return results


def _was_reached(translator: Translator, block: Block) -> bool:
    """Inference leaves out the side of a branch that its facts rule out."""
    return block.first_op is block.last_op or translator.frame.step(next(iter(block.ops))) is not None


def _bind_counter(inner: Translator, counter: str, given: Type) -> Value:
    assert isinstance(given, Tensor)
    (number,) = given.contents or (None,)
    if isinstance(number, Symbol) and not inner.scope.is_computable(number):
        inner.scope.measured[number] = counter
    code = f"np.array({counter}, np.int64)"
    return Value(f"cupy.asarray({code})" if inner.target.on_device else code, given, given, on_host=code)


def _element(scope: Scope, value: Value) -> str:
    return scope.formula(value.elements[0]) if value.elements else f"{value.on_host or value.code}.item()"


def _hand_over(scope: Scope, targets: Sequence[str], codes: Sequence[str]) -> None:
    if targets:
        scope.statements.append(Line(tuple(targets), ", ".join(codes), exits=True))
