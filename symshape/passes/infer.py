"""`sym-infer`: writes the inferred types into the program."""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, ModuleOp
from xdsl.ir import SSAValue

from symshape.inference import Analysis
from symshape.inference.dialects.declared import INPUT_TYPE
from symshape.inference.retype import retype
from symshape.ir.declared import declared_by
from symshape.passes.assuming import AssumingPass

RESULT_TYPES = "sym.types"


@dataclass(frozen=True)
class InferPass(AssumingPass):
    """Give every value its symbolic type.

    A builtin type cannot hold one, and other dialects' verifiers tie those to each other and to their ops' operands.
    So they stay as they are, and the symbolic types go beside them, in attributes.
    """

    name = "sym-infer"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        analysis = self.analyse(op)
        body = analysis.main.body
        retype(analysis)
        for inner in body.walk():
            if any(map(_is_dynamic, inner.results)):
                inner.attributes[RESULT_TYPES] = ArrayAttr(analysis.type(value).as_written() for value in inner.results)
        if isinstance(function := body.parent_op(), func.FuncOp) and any(map(_is_dynamic, body.args)):
            _name_input_dims(function, analysis)


def _is_dynamic(value: SSAValue) -> bool:
    declared = declared_by(value.type)
    return declared is not None and (declared.sizes is None or None in declared.sizes)


def _name_input_dims(function: func.FuncOp, analysis: Analysis) -> None:
    """Write each input's own symbols, unsimplified, so that the program goes on demanding the same of them."""
    existing = function.arg_attrs or [DictionaryAttr({})] * len(function.args)
    function.arg_attrs = ArrayAttr(
        DictionaryAttr({**attributes.data, INPUT_TYPE: given}) if _is_dynamic(value) else attributes
        for attributes, value, given in zip(existing, function.args, analysis.input_types.values(), strict=True)
    )
