"""Writing an analysis's types into its program."""

from __future__ import annotations

from symshape.inference.results import Results
from symshape.ir import Type
from symshape.ir.provenance import values_defined_by
from symshape.ir.xdsl_private import set_type


def retype(analysis: Results) -> None:
    """Type the values of the program's function in place. A callee's values differ from call to call, and stay as is.

    Inputs keep their declared symbols, so that the program goes on demanding the same of them.
    """
    body = analysis.main.body
    for name, argument in zip(analysis.inputs, body.args, strict=True):
        if name in analysis.overrides and isinstance(argument.type, Type):
            set_type(argument, argument.type.replace(dims=analysis.overrides[name]))
    for op in body.walk():
        for value in values_defined_by(op):
            if isinstance(value.type, Type) and analysis.main.has_type(value):
                set_type(value, analysis.type(value).as_written())
