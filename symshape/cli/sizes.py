"""symshape sizes: say at which sizes a program runs."""

from __future__ import annotations

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

from symshape import files
from symshape.cli.failures import Status
from symshape.cli.options import add_program, analyse, each_once
from symshape.cli.terminal import paint_for

if TYPE_CHECKING:
    from symshape.analyses.sizes import ValidSizes

_NUMBER = r"\s*(\d{1,18})\s*"
_RANGE = re.compile(rf"\s*([^=\s]+)\s*={_NUMBER}:{_NUMBER}(?::{_NUMBER})?")


def add_arguments(parser: ArgumentParser) -> None:
    add_program(parser)
    parser.add_argument(
        "--range",
        action="append",
        default=[],
        type=_range,
        metavar="NAME=LOW:HIGH[:STEP]",
        help="look only at these sizes, both ends included (may be repeated)",
    )
    parser.add_argument("--every", action="store_true", help="exit 1 unless every size in the ranges is shown to run")
    parser.add_argument("--format", choices=("table", "json", "trtexec"), default="table")


def _range(text: str) -> tuple[str, tuple[int, int, int]]:
    if (parts := _RANGE.fullmatch(text)) is None:
        raise ArgumentTypeError(f"expected a symbol and its range, such as seq=1:512 or H=32:1024:32, not {text!r}")
    low, high, step = (int(part or 1) for part in parts.groups()[1:])
    if low > high or step == 0:
        raise ArgumentTypeError(f"{text!r} has no sizes")
    return parts[1], (low, high - (high - low) % step, step)


def execute(options: Namespace) -> Status:
    from symshape.analyses.sizes import ValidSizes
    from symshape.analyses.whole_range import doubts_about
    from symshape.constraints.progressions import Progression

    ranges = {name: Progression(*given) for name, given in each_once(options.range, "--range").items()}
    valid = ValidSizes(analyse(options), ranges)
    paint = paint_for(sys.stderr)
    if options.every and (doubts := doubts_about(valid)):
        for doubt in doubts:
            print(paint("not proved:", "bad"), paint(doubt), file=sys.stderr)
        return Status.FAILED
    for entry in valid.analysis.unchecked if options.format == "trtexec" else ():
        print(paint("warning:", "notice"), paint(f"{entry.source} is unchecked: {entry.reason}"), file=sys.stderr)
    sys.stdout.write(_render(valid, options))
    return Status.FINE


def _render(valid: ValidSizes, options: Namespace) -> str:
    from symshape.views.sizes import format_proof, format_sizes, trtexec_options

    if options.format == "json":
        return files.json_text(valid.to_dict())
    if options.format == "trtexec":
        return trtexec_options(valid)
    return (format_proof if options.every else format_sizes)(valid, paint_for(sys.stdout))
