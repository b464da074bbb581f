"""Writing an analysis's types into its program."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symshape.ir import Type
from symshape.ir.xdsl_private import set_type

if TYPE_CHECKING:
    from symshape.inference.analysis import Analysis


def retype(analysis: Analysis) -> None:
    """Type the values of the program's function in place. A callee's values differ from call to call, and stay as is.

    Inputs keep their declared symbols, so that the program goes on demanding the same of them.
    """
    request = analysis.request
    for name, argument in zip(analysis.inputs, request.body.args, strict=True):
        if name in request.overrides and isinstance(argument.type, Type):
            set_type(argument, argument.type.replace(dims=request.overrides[name]))
    for value in analysis.walker.frame.types:
        if value.owner is not request.body and isinstance(value.type, Type):
            set_type(value, analysis.type(value).as_written())
