"""A program's inputs: their types, the symbols in those, and the symbols for the elements of short integer ones."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import prod

from xdsl.ir import Block, BlockArgument

from symshape.constraints import Fact, SymbolInfo
from symshape.dims import Dim, Symbol, ge, le, show, symbols_of
from symshape.errors import InputError
from symshape.inference.walk.elements import name_input_element
from symshape.inference.walk.state import WalkState
from symshape.ir import OptionalType, Tensor, Type
from symshape.ir.dtypes import BOOL, INTEGERS, integer_range
from symshape.ir.provenance import name_of
from symshape.ir.structure import FuncOp
from symshape.rules.support.tracking import is_small
from symshape.wording import did_you_mean

_MAX_NAMED_ELEMENTS = 16


def input_names(body: Block) -> list[str]:
    return [name_of(value) or value.name_hint or f"arg{value.index}" for value in body.args]


def declare_inputs(state: WalkState, overrides: Mapping[str, Sequence[Dim]]) -> list[Type]:
    """Declare the inputs' symbols, and return their types."""
    body = state.frame.body
    names = input_names(body)
    for name in overrides:
        if name not in names:
            raise InputError(f"the program has no input {name!r}{did_you_mean(name, names)}")
    declared, made_up = _declared_types(body, names)
    types = [_overridden(name, given, overrides.get(name)) for name, given in zip(names, declared, strict=True)]
    function = body.parent_op()
    originals = function.original_names if isinstance(function, FuncOp) else {}
    for dim in (dim for given in types for dim in given.all_dims()):
        for symbol in symbols_of([dim]):
            info = SymbolInfo("input", original=originals.get(symbol.name), made_up=symbol.name in made_up)
            state.symbols.declare(symbol, info)
    types = [_admitted(state, name, given) for name, given in zip(names, types, strict=True)]
    return [_with_elements(state, *parts) for parts in zip(names, body.args, types, strict=True)]


def _declared_types(body: Block, names: list[str]) -> tuple[list[Type], set[str]]:
    """Return the inputs' types, and the symbols that were made up for dims without a name."""
    function = body.parent_op()
    types = [value.type for value in body.args if isinstance(value.type, Type)]
    made_up: set[str] = set()
    if len(types) < len(names):
        from symshape.inference.dialects.declared import input_types

        types, made_up = input_types(names, body.args)
    return types, set(function.note("unnamed", ())) if isinstance(function, FuncOp) else made_up


def _overridden(name: str, declared: Type, shape: Sequence[Dim] | None) -> Type:
    if shape is None:
        return declared
    if not isinstance(declared, Tensor):
        raise InputError(f"the input {name!r} is a {declared}, which has no shape to replace")
    return declared.replace(dims=shape)


def _admitted(state: WalkState, name: str, given: Type) -> Type:
    if isinstance(given, Tensor) and given.layout != "dense" and given.nnz is None:
        given = given.replace(nnz=state.symbols.fresh(f"{name}_nnz", SymbolInfo("input", made_up=True)))
    for number, dim in enumerate(given.all_dims()):
        fact = Fact(ge(dim, 0), "required", f"input '{name}'", number)
        state.state_or_fail(fact, f"its size {show(dim)} cannot be negative")
    return given


def _with_elements(state: WalkState, name: str, argument: BlockArgument, given: Type) -> Type:
    """Name the elements of a short integer input: `rate`, or `pads_0`, `pads_1` and so on.

    An element may be negative and a symbol may not, so the type holds only those that an assumption speaks of. The
    others wait until an op reads them as sizes. Whether an optional input is given gets a symbol too.
    """
    if isinstance(given, OptionalType) and given.present is None:
        is_given = state.symbols.fresh(f"{name}_is_given", SymbolInfo("data", f"input '{name}'"))
        return OptionalType(given.element, ge(is_given, 1))
    if not isinstance(given, Tensor) or given.dtype not in INTEGERS | BOOL or given.layout != "dense":
        return given
    if given.dims is None or not is_small(given.dims) or (count := prod(given.dims)) > _MAX_NAMED_ELEMENTS:
        return given
    source = f"input '{name}'"
    contents: list[Dim | None] = []
    for index in range(count):
        symbol = state.symbols.fresh(name if count == 1 else f"{name}_{index}", SymbolInfo("data", source))
        name_input_element(state, argument, index, symbol)
        is_mentioned = symbol in state.options.mentioned
        contents.append(_element(state, symbol, given, source, index) if is_mentioned else None)
    return given.replace(contents=contents) if count else given


def _element(state: WalkState, symbol: Symbol, given: Tensor, source: str, index: int) -> Dim:
    is_bool = given.dtype == "bool"
    greatest = 1 if is_bool else integer_range(given.dtype or "")[1]
    state.state(Fact(le(symbol, greatest), "bound", source, -1 - index))
    return ge(symbol, 1) if is_bool else symbol
