"""Reading StableHLO, linalg, TOSA and the dialects around them, without their producers."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from xdsl.dialects.builtin import ModuleOp

from symshape.dims import Dim, symbols_of
from symshape.errors import InputError
from symshape.importers.kit import InputSymbols
from symshape.importers.mlir import jax, ops  # noqa: F401  (registers the translators)
from symshape.importers.mlir.records import Block, Module, Value
from symshape.importers.mlir.syntax import Reader
from symshape.importers.mlir.translation import Translation
from symshape.ir.structure import ENTRY

__all__ = ["Reader", "translate"]


def translate(module: Module) -> ModuleOp:
    main = _entry_of(module)
    translation = Translation(module)
    named = jax.named_sizes(module, main)
    symbols = InputSymbols(symbol.name for symbol in symbols_of(named.values()))

    def size(parameter: Value, name: str, axis: int) -> Dim:
        return named[parameter, axis] if (parameter, axis) in named else symbols.made_up(name, axis)

    wrapped = jax.parameters_of(module, main)

    def located(value: Value) -> str:
        source = translation.locations.source(wrapped.get(value, value).location)
        return str(value.attributes.get(jax.GLOBAL_CONSTANT, source.name))

    names = _input_names(main, located)
    inputs = [
        translation.emitter.input(name, parameter.type.filled(partial(size, parameter, name)))
        for parameter, name in zip(main.arguments, names, strict=True)
    ]
    return translation.emitter.finish(translation.run(main, inputs), unnamed=symbols.unnamed)


def _input_names(main: Block, located: Callable[[Value], str]) -> list[str]:
    """A printer numbers the arguments as it likes, so those without a name of their own go by position."""
    own = [located(value) if re.fullmatch(r"(arg)?\d+", value.name) else value.name for value in main.arguments]
    return [name if name and own.count(name) == 1 else f"arg{position}" for position, name in enumerate(own)]


def _entry_of(module: Module) -> Block:
    bodies = {name: body for name, op in module.functions.items() for body in op.regions}
    called = {str(op.attributes.get("callee")) for body in bodies.values() for op in body.walk()}
    roots = [ENTRY] if ENTRY in bodies else [name for name in bodies if name not in called]
    if len(roots) > 1:
        roots = [name for name in roots if module.functions[name].attributes.get("sym_visibility") != "private"]
    if len(roots) != 1:
        found = f"none of @{', @'.join(bodies)} stands out" if bodies else "there is no function"
        raise InputError(f"cannot tell which function is the program, as {found}: name one @{ENTRY}")
    return bodies[roots[0]]
