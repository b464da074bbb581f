"""symshape simplify: write a program without its needless shape arithmetic."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

import symshape
from symshape import files
from symshape.cli.failures import Status
from symshape.cli.options import add_program, analyse, inference_options, refuse_to_overwrite
from symshape.errors import InputError
from symshape.wording import printable


def add_arguments(parser: ArgumentParser) -> None:
    add_program(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT",
        help="a .onnx file for an ONNX model, or a .mlir file",
    )


def execute(options: Namespace) -> Status:
    refuse_to_overwrite(options.output, options.file)
    suffix = options.output.suffix.lower()
    if suffix == ".onnx":
        given = inference_options(options)
        del given["ignore_guards"]  # an ONNX model has none
        simplified = symshape.simplify(options.file, **given)
        simplified.write(options.output)
        sizes = f"{len(simplified.model.graph.node)} nodes, from {simplified.nodes_before}"
    elif suffix == ".mlir":
        sizes = _write_text(options)
    else:
        raise InputError(f"{options.output} must be a .onnx or a .mlir file")
    print(printable(f"Wrote {options.output}: {sizes}"))
    return Status.FINE


def _write_text(options: Namespace) -> str:
    from xdsl.context import Context

    from symshape.inference.retype import retype
    from symshape.ir.syntax.program import print_program
    from symshape.passes import SimplifyPass
    from symshape.passes.assuming import write_assumptions

    analysis = analyse(options)
    program = analysis.program
    before = len(list(program.walk()))
    retype(analysis)
    write_assumptions(analysis)
    SimplifyPass().apply(Context(), program)
    files.write_atomically(options.output, print_program(program))
    return f"{len(list(program.walk()))} ops, from {before}"
