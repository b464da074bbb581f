"""symshape run: lower a program and run it, on your arrays or on random ones."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symshape import files
from symshape.cli.failures import Status
from symshape.cli.options import STDOUT, add_program, add_target, analyse, refuse_to_overwrite
from symshape.cli.terminal import paint_for
from symshape.errors import InputError, ShapeError
from symshape.findings import Contradiction
from symshape.views.text import aligned_together, format_sections

if TYPE_CHECKING:
    from symshape.cli.archives import Arrays
    from symshape.ir import Type

_PREVIEWED_ELEMENTS = 4


def add_arguments(parser: ArgumentParser) -> None:
    add_program(parser)
    parser.add_argument(
        "arrays",
        nargs="?",
        type=Path,
        metavar="INPUTS.npz",
        help="an array for each input, by name (default: random ones at the sizes of --bind, with --check-shapes)",
    )
    parser.add_argument("-o", "--output", type=Path, metavar="OUTPUTS.npz", help="save the outputs, by name")
    add_target(parser)
    parser.add_argument("--seed", type=int, default=0, help="for the random inputs (default: 0)")


def execute(options: Namespace) -> Status:
    import numpy as np

    from symshape.cli.archives import read_inputs, write_outputs
    from symshape.ir.structure import defaults_of
    from symshape.lowering import lower, random_inputs

    if options.file == options.arrays == files.STDIN:
        raise InputError("- stands for standard input, and for one file only")
    if options.output == STDOUT or (options.output and options.output.suffix.lower() == ".npy"):
        raise InputError(f"the outputs are saved by name in a .npz file, which {options.output} is not")
    if options.seed < 0:
        raise InputError("--seed cannot be negative")
    refuse_to_overwrite(options.output, options.file, options.arrays)
    analysis = analyse(options)
    program = lower(analysis, options.target, options.check_shapes or options.arrays is None).load()
    if options.arrays is None:
        arguments = random_inputs(analysis, dict(options.bind), np.random.default_rng(options.seed))
    else:
        optional = set(map(analysis.name, defaults_of(analysis.main.body)))
        arguments = read_inputs(options.arrays, analysis.input_types, optional)
    try:
        results = program(*arguments)
    except AssertionError as error:
        raise ShapeError([Contradiction("a shape check failed", str(error))]) from error
    except (ValueError, TypeError, IndexError, ArithmeticError) as error:
        raise InputError(f"the program does not run on {options.arrays or 'random inputs'}: {error}") from error
    outputs = _named_arrays([(name, analysis.type(name)) for name in analysis.outputs], results)
    if options.output:
        write_outputs(options.output, outputs)
    _print_arrays({"Inputs": _named_arrays(list(analysis.input_types.items()), arguments), "Outputs": outputs})
    return Status.FINE


def _named_arrays(types: list[tuple[str, Type]], values: Any) -> Arrays:
    from symshape.cli.archives import arrays_of

    return dict(
        part for (name, found), value in zip(types, values, strict=True) for part in arrays_of(name, value, found)
    )


def _print_arrays(sections: Mapping[str, Arrays]) -> None:
    paint = paint_for(sys.stdout)
    rows = {
        title: [
            (
                paint.cell(key),
                paint.cell(array.dtype.name, "faint"),
                paint.cell(str(list(array.shape))),
                paint.cell(_preview(array), "faint"),
            )
            for key, array in arrays.items()
        ]
        for title, arrays in sections.items()
    }
    print(format_sections(aligned_together(rows), paint), end="")


def _preview(array: Any) -> str:
    shown = [
        f"{item:.4g}" if isinstance(item, float | complex) else repr(item)
        for item in array.flat[:_PREVIEWED_ELEMENTS].tolist()
    ]
    return ", ".join(shown + ["..."] * (array.size > _PREVIEWED_ELEMENTS))
