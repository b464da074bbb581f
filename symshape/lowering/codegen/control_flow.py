"""Branches and loops as Python's own. Each is given the function that translates its regions' blocks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from xdsl.ir import Block, Operation

from symshape.dims import Symbol
from symshape.ir import Tensor, Type
from symshape.ir.structure import LoopOp
from symshape.lowering.codegen.code import Code, Part, call, fill, library_call, listed, variable
from symshape.lowering.codegen.sizes import measurements_of
from symshape.lowering.codegen.spelling import dtype_code
from symshape.lowering.codegen.statements import Clause, Compound, Line
from symshape.lowering.codegen.translation import Translation
from symshape.lowering.codegen.values import Value, made_on_host

BlockTranslator = Callable[[Translation, Block, Sequence[Value]], list[Value]]

_MAX_NESTED_LOOPS = 19  # Python compiles no deeper ones


def was_inferred(at: Translation, op: Operation) -> bool:
    """Whether inference went into a branch or a loop, and came to an end there."""
    if isinstance(op, LoopOp) and at.step(op).gave_up:
        return False
    return any(_was_reached(at, region.block) for region in op.regions)


def translate_branch(outer: Translation, op: Operation, translate: BlockTranslator) -> list[Value]:
    (test,) = outer.operands(op)
    blocks = [region.block for region in op.regions]
    reached = [block for block in blocks if _was_reached(outer, block)]
    if len(reached) == 1:
        return translate(outer, reached[0], ())
    if test.elements and isinstance(test.elements[0], int):
        return translate(outer, blocks[0 if test.elements[0] else 1], ())
    results = outer.new_results(op)
    branch = Compound(tuple(result.name for result in results))
    for header, block in zip((fill("if {}", _element(outer, test)), Code("else")), blocks, strict=True):
        inner = replace(outer, writer=outer.writer.nested())
        _hand_over(inner, branch.writes, [value.code for value in translate(inner, block, ())])
        branch.clauses.append(Clause(header, inner.writer.statements))
    outer.writer.add(branch)
    return results


def translate_loop(outer: Translation, op: Operation, translate: BlockTranslator) -> list[Value]:
    """Write this, where the carried values are the first results, and each further result has a list:

    going, carried, items = condition, initial, []
    for iteration in range(limit):
        if not going: break
        ...
        items.append(item)
        going, carried = test, following
    stacked = stack_iterations(items, ...)
    """
    limit, condition, *initial = outer.operands(op)
    body = op.regions[0].block
    results = outer.new_results(op)
    carried = [result.name for result in results[: len(initial)]]
    stacks = results[len(initial) :]
    going = outer.writer.new_name("going")
    lists = [outer.writer.new_name(f"{stack.name}_items") for stack in stacks]
    starts: list[Part] = [_element(outer, condition), *(value.code for value in initial), *["[]"] * len(stacks)]
    too_deep = (f"loops nested {outer.loop_depth + 1} deep",) if outer.loop_depth == _MAX_NESTED_LOOPS else ()
    outer.writer.add(Line((going, *carried, *lists), listed(starts), refusals=too_deep))

    inner = replace(outer, writer=outer.writer.nested(), loop_depth=outer.loop_depth + 1)
    counter = outer.writer.new_name("iteration")
    inner.writer.add(Line((), fill("if not {}: break", variable(going)), escapes=True))
    counter_type, *types = map(outer.activation.given_type, body.args)
    index = _bind_counter(inner, counter, counter_type)
    arguments = [Value(variable(name), given, given) for name, given in zip(carried, types, strict=True)]
    inner.writer.sizes.measure([pair for value in arguments for pair in measurements_of(value.code, value.type)])
    test, *yielded = translate(inner, body, [index, *arguments])
    for items, item in zip(lists, yielded[len(initial) :], strict=True):
        inner.writer.add(Line((), fill("{}.append({})", variable(items), item.code), escapes=True))
    following = [value.code for value in yielded[: len(initial)]]
    _hand_over(inner, (going, *carried), [_element(inner, test), *following])

    header = fill("for {} in range({})", counter, _element(outer, limit))
    outer.writer.add(Compound((*carried, *lists), [Clause(header, inner.writer.statements)]))
    for stack, items in zip(stacks, lists, strict=True):
        assert isinstance(stack.type, Tensor)
        item_shape = outer.writer.sizes.shape((stack.type.dims or ())[1:], unknown="0")
        code = library_call("stack_iterations", variable(items), item_shape, dtype_code(stack.dtype))
        outer.writer.add(Line((stack.name,), code, str(stack.simplest), fresh=True))
    return results


def _was_reached(at: Translation, block: Block) -> bool:
    """Inference leaves out the side of a branch that its facts rule out."""
    return block.first_op is block.last_op or at.activation.step(next(iter(block.ops))) is not None


def _bind_counter(inner: Translation, counter: str, given: Type) -> Value:
    assert isinstance(given, Tensor)
    (number,) = given.contents or (None,)
    if isinstance(number, Symbol) and not inner.writer.sizes.is_computable(number):
        inner.writer.sizes.variables[number] = counter
    return made_on_host(call("np.array", variable(counter), "np.int64"), given, inner.target)


def _element(at: Translation, value: Value) -> Code:
    if value.elements:
        return at.writer.sizes.formula(value.elements[0])
    return fill("{}.item()", value.on_host or value.code)


def _hand_over(inner: Translation, variables: Sequence[str], codes: Sequence[Code]) -> None:
    if variables:
        inner.writer.add(Line(tuple(variables), listed(codes), escapes=True))
