"""symshape repair: free the sizes that an export baked into an ONNX model."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import symshape
from symshape.cli.failures import Status
from symshape.cli.options import add_input_shapes, add_plugins, each_once, refuse_to_overwrite
from symshape.cli.terminal import paint_for
from symshape.errors import InputError, RepairError
from symshape.views.table import format_table
from symshape.views.text import format_sections


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="an ONNX model")
    add_input_shapes(parser)
    add_plugins(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.onnx", help="where to write the model")


def execute(options: Namespace) -> Status:
    refuse_to_overwrite(options.output, options.file)
    if options.output.suffix.lower() != ".onnx":
        raise InputError(f"{options.output} must be a .onnx file")
    try:
        repaired = symshape.repair(options.file, each_once(options.input, "--input"))
    except RepairError as error:
        paint = paint_for(sys.stderr)
        print(paint("not repaired:", "bad"), paint.lines(str(error)), file=sys.stderr)
        return Status.FAILED
    repaired.write(options.output)
    paint = paint_for(sys.stdout)
    changes = repaired.changes
    sections = {
        "Changes that a run confirms": [f"  {paint(change.text)}" for change in changes if change.is_confirmed],
        "Changes that are only consistent": [
            f"  {paint(change.text)}" for change in changes if not change.is_confirmed
        ],
        "Changes": [] if changes else [paint("  none, but for the inputs' shapes", "faint")],
        "Notes": [f"  {paint(note, 'notice')}" for note in repaired.notes],
    }
    print(format_sections(sections, paint))
    print(format_table(repaired.analysis, paint))
    print(paint(f"Wrote {options.output}"))
    return Status.FINE
