"""symshape explain: show how a value's dims came about, or what ties two axes."""

from __future__ import annotations

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Container

from symshape.cli.failures import Status
from symshape.cli.options import add_program, analyse
from symshape.errors import InputError
from symshape.views.text import PLAIN


def add_arguments(parser: ArgumentParser) -> None:
    add_program(parser)
    parser.add_argument("value", metavar="VALUE[:AXIS]", help="a name from `infer --all`, and one of its axes or all")
    parser.add_argument("other", nargs="?", metavar="VALUE:AXIS", help="a second axis: show what ties the two")


def execute(options: Namespace) -> Status:
    analysis = analyse(options)
    names = analysis.types()
    if options.other is not None:
        print(PLAIN.lines(str(analysis.explain_tie(_one_axis(options.value, names), _one_axis(options.other, names)))))
        return Status.FINE
    value, axis = _value_and_axis(options.value, names)
    derivations = analysis.explain(value, axis)
    print(PLAIN.lines("\n\n".join(map(str, derivations)) or f"{value} has no dims: it is {analysis.type(value)}"))
    return Status.FINE


def _one_axis(given: str, names: Container[str]) -> tuple[str, int]:
    value, axis = _value_and_axis(given, names)
    if axis is None:
        raise InputError(f"a tie is between two axes: write {given}:AXIS")
    return value, axis


def _value_and_axis(given: str, names: Container[str]) -> tuple[str, int | None]:
    """A name may hold colons itself, as `dense:0` does, so the whole text is tried first."""
    for text in (given, given.removeprefix("%")):
        if text in names:
            return text, None
    value = given
    axis = None
    if match := re.fullmatch(r"(.+):(-?[0-9]{1,9})", given, re.DOTALL):
        value = match[1]
        axis = int(match[2])
    if value not in names:
        value = value.removeprefix("%")
    return value, axis
