"""symshape explain: show how a value's dims came about."""

from __future__ import annotations

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Container

from symshape.cli.failures import Status
from symshape.cli.options import add_program, analyse
from symshape.views.text import PLAIN


def add_arguments(parser: ArgumentParser) -> None:
    add_program(parser)
    parser.add_argument("value", metavar="VALUE[:AXIS]", help="a name from `infer --all`, and one of its axes or all")


def execute(options: Namespace) -> Status:
    analysis = analyse(options)
    value, axis = _value_and_axis(options.value, analysis.types())
    derivations = analysis.explain(value, axis)
    print(PLAIN.lines("\n\n".join(map(str, derivations)) or f"{value} has no dims: it is {analysis.type(value)}"))
    return Status.FINE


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
