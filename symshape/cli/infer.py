"""symshape infer: print a program's shapes, and the sizes at which it runs."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from symshape import files
from symshape.cli.failures import Status
from symshape.cli.options import STDOUT, add_program, analyse, refuse_to_overwrite
from symshape.cli.terminal import paint_for
from symshape.errors import InputError, ShapeError
from symshape.views.dot import to_dot
from symshape.views.table import format_table
from symshape.views.text import PLAIN

if TYPE_CHECKING:
    from symshape.analyses.values import Listed
    from symshape.inference import Analysis

_FORMATS_BY_SUFFIX = {".json": "json", ".mlir": "mlir", ".dot": "dot", ".gv": "dot", ".onnx": "onnx", ".html": "html"}
_MAX_NAMES = 5


def add_arguments(parser: ArgumentParser) -> None:
    add_program(parser)
    parser.add_argument("--all", action="store_true", help="list every value in the table, with its op")
    parser.add_argument(
        "--filter", metavar="PATTERN", help="list the values whose name or op has this text, in which * and ? match any"
    )
    parser.add_argument("--no-bookkeeping", action="store_true", help="list all but constants and shape arithmetic")
    parser.add_argument(
        "--format",
        choices=("table", "json", "mlir", "dot", "html"),
        help="a table, the report, the typed program, the constraint graph or a page (default: by -o's extension)",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=STDOUT,
        metavar="PATH",
        help="write to a file; a .onnx file gets the model with its shapes",
    )
    parser.add_argument("--strict", action="store_true", help="exit 1 if any dim, rank or dtype is unknown")


def execute(options: Namespace) -> Status:
    chosen = _choose_format(options)
    try:
        analysis = analyse(options)
    except ShapeError as error:
        if chosen == "json":
            _write(_contradictions_as_json(error), options.output)
        raise
    warnings = [] if chosen == "table" and options.output == STDOUT else list(analysis.warnings)  # the table has them
    if chosen == "onnx":
        from symshape.importers.onnx.export import write_annotated

        warnings += write_annotated(analysis, options.file, options.output)
    else:
        _write(_render(analysis, chosen, options), options.output)
    paint = paint_for(sys.stderr)
    for warning in warnings:
        print(paint("warning:", "notice"), paint(warning), file=sys.stderr)
    if pins := _pinned_sizes(analysis):
        print(paint("warning:", "notice"), "\n  ".join(map(paint, pins)), file=sys.stderr)
    if options.strict and (unknown := _unknown_values(analysis)):
        more = f" and {len(unknown) - _MAX_NAMES} more" if len(unknown) > _MAX_NAMES else ""
        print(paint("not fully known:", "bad"), paint(", ".join(unknown[:_MAX_NAMES]) + more), file=sys.stderr)
        return Status.FAILED
    return Status.FINE


def _pinned_sizes(analysis: Analysis) -> list[str]:
    if not analysis.reduced_facts:
        return []
    from symshape.analyses.baked.diagnosis import diagnose

    return diagnose(analysis)


def _choose_format(options: Namespace) -> str:
    implied = _FORMATS_BY_SUFFIX.get(options.output.suffix.lower(), "table")
    source = _FORMATS_BY_SUFFIX.get(options.file.suffix.lower())
    if implied == "onnx" and options.format:
        raise InputError(f"a .onnx file cannot hold --format {options.format}")
    if implied == "onnx" and options.file == files.STDIN:
        raise InputError("shapes can be written to a .onnx file only for a model that is read from a file")
    chosen: str = options.format or implied
    if chosen != source or chosen == "json" or (chosen == "mlir" and _is_translated(options.file)):
        refuse_to_overwrite(options.output, options.file)  # a program may be replaced only by itself, with its shapes
    return chosen


def _is_translated(path: Path) -> bool:
    from symshape.importers.mlir_text import is_translated

    return path.is_file() and is_translated(path)


def _render(analysis: Analysis, chosen: str, options: Namespace) -> str:
    if chosen == "json":
        return files.json_text(analysis.to_dict())
    if chosen == "mlir":
        return _typed_program(analysis)
    if chosen == "dot":
        return to_dot(analysis.graph)
    if chosen == "html":
        from symshape.views.page import to_html

        return to_html(analysis, "standard input" if options.file == files.STDIN else options.file.name)
    paint = paint_for(sys.stdout) if options.output == STDOUT else PLAIN
    return format_table(analysis, paint, _values_to_list(analysis, options))


def _values_to_list(analysis: Analysis, options: Namespace) -> list[Listed]:
    if not (options.all or options.no_bookkeeping or options.filter is not None):
        return []
    from symshape.analyses.values import list_values

    values = [value for value in list_values(analysis) if not (options.no_bookkeeping and value.is_bookkeeping)]
    if options.filter is None:
        return values
    pattern = f"*{options.filter.replace('[', '[[]')}*"
    matching = [value for value in values if fnmatchcase(value.name, pattern) or fnmatchcase(value.source, pattern)]
    if not matching:
        raise InputError(f"no value's name or op has {options.filter!r}")
    return matching


def _typed_program(analysis: Analysis) -> str:
    """The types rest on the user's facts, so those become part of the program."""
    from symshape.inference.retype import retype
    from symshape.ir.syntax.program import print_program
    from symshape.passes.assuming import write_assumptions

    retype(analysis)
    write_assumptions(analysis)
    return print_program(analysis.program)


def _contradictions_as_json(error: ShapeError) -> str:
    from symshape.inference.report import FORMAT

    return files.json_text({"format": FORMAT, "contradictions": list(map(asdict, error.contradictions))})


def _write(text: str, output: Path) -> None:
    if output == STDOUT:
        sys.stdout.write(text)
    else:
        files.write_atomically(output, text)


def _unknown_values(analysis: Analysis) -> list[str]:
    from symshape.dims import symbols_of
    from symshape.ir import Tensor

    types = analysis.types()
    symbols = analysis.symbols
    unknown = {
        found
        for found in set(types.values())
        if (isinstance(found, Tensor) and (found.dtype is None or found.dims is None))
        or any(symbols[symbol].kind == "unknown" for symbol in symbols_of(found.as_written().all_dims()))
    }
    return [name for name, found in types.items() if found in unknown]
