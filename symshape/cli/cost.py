"""symshape cost: print a program's multiply-accumulates, weights and peak memory."""

from __future__ import annotations

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from decimal import Decimal

import symshape
from symshape import files
from symshape.cli.failures import Status
from symshape.cli.options import add_program, analyse
from symshape.cli.terminal import paint_for
from symshape.errors import InputError

_AMOUNT = re.compile(r"\s*(\d{1,18}(?:\.\d{1,18})?)\s*(?:([KMGT])(i?))?B?\s*", re.IGNORECASE | re.ASCII)


def add_arguments(parser: ArgumentParser) -> None:
    add_program(parser)
    parser.add_argument("--fit", metavar="NAME", help="find this symbol's largest valid size that fits --memory")
    parser.add_argument("--memory", type=_bytes, metavar="AMOUNT", help="for weights and peak together: 8GiB, 500MB")
    parser.add_argument("--format", choices=("table", "json"), default="table")


def _bytes(text: str) -> int:
    if (parts := _AMOUNT.fullmatch(text)) is None:
        raise ArgumentTypeError(f"expected an amount of memory, such as 8GiB or 500MB, not {text!r}")
    number, prefix, is_binary = parts.groups()
    power = "KMGT".index(prefix.upper()) + 1 if prefix else 0
    return int(Decimal(number) * (1024 if is_binary else 1000) ** power)


def execute(options: Namespace) -> Status:
    from symshape.views.cost import format_cost
    from symshape.views.units import in_bytes

    if (options.fit is None) != (options.memory is None):
        raise InputError("--fit and --memory go together")
    cost = symshape.cost(analyse(options))
    size = None if options.fit is None else cost.fit(options.fit, options.memory)
    paint = paint_for(sys.stdout)
    if options.format == "json":
        sys.stdout.write(files.json_text(cost.to_dict() | ({"fit": {options.fit: size}} if options.fit else {})))
    else:
        sys.stdout.write(format_cost(cost, paint))
    if options.fit is None:
        return Status.FINE
    if size is None:
        print(paint(f"no valid size of {options.fit} fits {in_bytes(options.memory)}"), file=sys.stderr)
        return Status.FAILED
    if options.format == "table":
        print()
        print(paint(f"{options.fit}={size} is the largest valid size that fits {in_bytes(options.memory)}", "good"))
    return Status.FINE
