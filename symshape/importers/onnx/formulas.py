"""Whether an input's dim whose name looks like a formula is read as one.

ONNX gives such a name no meaning. A mask's `past + seq` is worth reading, as it makes every later shape simple. But
exporters also write `past + 1` for a mask that takes any number of new tokens, where the formula demands `new == 1`.

So translate with every formula, and infer. If nothing is demanded, nothing is narrowed. Otherwise translate with a
symbol for each such name. A formula is harmless if each fact still holds with the formula in its symbol's place: the
other sizes then run with the formula's value wherever they run at all.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from onnx import ValueInfoProto
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from symshape.constraints import Fact, Facts
from symshape.dims import Dim, Symbol, ge, substitute, symbols_of
from symshape.errors import ShapeError
from symshape.importers.onnx.signature import Signature
from symshape.inference import Analysis


def with_harmless_formulas(
    inputs: Sequence[ValueInfoProto], translate: Callable[[Signature], ModuleOp], infer: Callable[[ModuleOp], Analysis]
) -> ModuleOp:
    """Translate a model, with those names as formulas that narrow no other size."""
    signature = Signature(inputs)
    program = translate(signature)
    if not signature.formulas:
        return program
    analysis = _unless_broken(infer, program)
    if analysis is not None and not any(map(_may_narrow, analysis.reduced_facts)):
        return program

    literal = Signature(inputs, plain=signature.formulas)
    program = translate(literal)
    if (analysis := _unless_broken(infer, program)) is None:
        return program
    facts = analysis.facts()
    symbols = {original: Symbol(name) for name, original in literal.symbols.renamed.items()}
    harmless: dict[Symbol, Dim] = {}
    for name, formula in signature.formulas.items():
        trial = harmless | {symbols[name]: formula}
        if facts.holds(ge(formula, 0)) and _still_hold(facts, trial):
            harmless = trial
    return translate(Signature(inputs, plain={name for name in signature.formulas if symbols[name] not in harmless}))


def _unless_broken(infer: Callable[[ModuleOp], Analysis], program: ModuleOp) -> Analysis | None:
    try:
        return infer(program)
    except ShapeError:
        return None


def _may_narrow(fact: Fact) -> bool:
    """Most real models have an op that cannot take an empty tensor. That is not worth a second translation."""
    if fact.kind != "required":
        return False
    is_not_empty = any(fact.condition == ge(symbol, 1) for symbol in symbols_of([fact.condition]))
    return not (is_not_empty and isinstance(fact.source, Operation))


def _still_hold(facts: Facts, formulas: dict[Symbol, Dim]) -> bool:
    return all(facts.holds(substitute(fact.condition, formulas)) for fact in facts.log if fact.kind == "required")
