"""symshape lower: write a program as a standalone NumPy or CuPy module."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from symshape.cli.failures import Status
from symshape.cli.options import STDOUT, add_program, add_target, analyse, refuse_to_overwrite
from symshape.wording import printable


def add_arguments(parser: ArgumentParser) -> None:
    add_program(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=STDOUT,
        metavar="KERNELS.py",
        help="where to write (default: print it, with any weights inside)",
    )
    add_target(parser)


def execute(options: Namespace) -> Status:
    from symshape.lowering import lower

    refuse_to_overwrite(options.output, options.file)
    lowered = lower(analyse(options), options.target, options.check_shapes)
    if options.output == STDOUT:
        sys.stdout.write(lowered.self_contained())
    else:
        lowered.write(options.output)
        weights = f", and its weights to {options.output.with_suffix('.npz')}" if lowered.weights else ""
        print(printable(f"Wrote {options.output}{weights}"))
    return Status.FINE
