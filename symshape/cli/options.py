"""The arguments that several commands share."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace, _ActionsContainer
from pathlib import Path
from typing import TYPE_CHECKING, Any

import symshape
from symshape.errors import InputError
from symshape.importers.formats import list_formats

if TYPE_CHECKING:
    from symshape.inference import Analysis

STDOUT = Path("-")


def add_program(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=f"a program in {list_formats()}; - is standard input")
    add_inference_options(parser)


def add_inference_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("what to infer with (each may be repeated)")
    group.add_argument(
        "--assume", action="append", default=[], metavar="CONDITION", help='take a fact as given: "seq <= 2048"'
    )
    group.add_argument(
        "--bind", action="extend", default=[], type=_bindings, metavar="SYMBOL=SIZE", help="fix a size: batch=8"
    )
    add_input_shapes(group)
    group.add_argument("--ignore-guards", action="store_true", help="leave out the ranges and guards of torch.export")
    add_plugins(group)


def add_input_shapes(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--input",
        action="append",
        default=[],
        type=_input_shape,
        metavar="NAME=SHAPE",
        help="replace an input's shape: x=B,3,H,W",
    )


def add_plugins(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--plugin", action="append", default=[], metavar="MODULE", help="load your own ops from a module or a .py file"
    )


def add_target(parser: ArgumentParser) -> None:
    parser.add_argument("--target", choices=("numpy", "cupy"), default="numpy", help="array library (default: numpy)")
    parser.add_argument("--check-shapes", action="store_true", help="check each value against its inferred shape")


def _bindings(text: str) -> list[tuple[str, int]]:
    pairs = []
    for binding in text.split(","):
        name, _, size = map(str.strip, binding.partition("="))
        if not name or not size.isdecimal():
            raise ArgumentTypeError(f"expected a symbol and a whole number, such as batch=8, not {text!r}")
        pairs.append((name, int(size)))
    return pairs


def _input_shape(text: str) -> tuple[str, str]:
    name, _, shape = text.rpartition("=")
    if not name.strip():
        raise ArgumentTypeError(f"expected an input's name and shape, such as x=B,3,H,W, not {text!r}")
    return name.strip(), shape.strip()


def inference_options(options: Namespace) -> dict[str, Any]:
    """Return the keyword arguments for `symshape.infer`."""
    return {
        "assume": options.assume,
        "bind": each_once(options.bind, "--bind"),
        "inputs": each_once(options.input, "--input"),
        "ignore_guards": options.ignore_guards,
    }


def each_once(pairs: list[tuple[str, Any]], flag: str) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for name, value in pairs:
        if given.setdefault(name, value) != value:
            raise InputError(f"{flag} gives {name!r} twice: as {given[name]} and as {value}")
    return given


def analyse(options: Namespace) -> Analysis:
    return symshape.infer(options.file, **inference_options(options))


def refuse_to_overwrite(output: Path | None, *sources: Path | None) -> None:
    if output is not None and output.is_file():
        for source in sources:
            if source is not None and source.is_file() and output.samefile(source):
                raise InputError(f"-o would overwrite {source}, which this command reads")
