"""symshape lower: write a program as a standalone NumPy or CuPy module."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from symshape.cli.failures import Status
from symshape.cli.options import STDOUT, add_program, add_target, analyse, refuse_to_overwrite


def add_arguments(parser: ArgumentParser) -> None:
    add_program(parser)
    parser.add_argument(
        "-o", "--output", type=Path, default=STDOUT, metavar="KERNELS.py", help="where to write (default: print it)"
    )
    add_target(parser)


def execute(options: Namespace) -> Status:
    from symshape.lowering import lower

    refuse_to_overwrite(options.output, options.file)
    lowered = lower(analyse(options), options.target, options.check_shapes)
    if options.output == STDOUT:
        sys.stdout.write(lowered.source)
    else:
        lowered.write(options.output)
    return Status.FINE
