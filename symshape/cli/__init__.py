"""The `symshape` command. A command's module imports nothing heavy until it executes, so `--help` is quick."""

from __future__ import annotations

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from symshape.cli import check, cost, explain, infer, lower, ops, repair, run, simplify, sizes
from symshape.cli.failures import Status, report_failure

_COMMANDS = {
    "infer": infer,
    "sizes": sizes,
    "cost": cost,
    "explain": explain,
    "check": check,
    "repair": repair,
    "simplify": simplify,
    "lower": lower,
    "run": run,
    "ops": ops,
}
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000
_EPILOG = "Exit status: 0 fine, 1 a contradiction or a regression, 2 bad input or usage."


def run_process() -> NoReturn:
    """Run the process's own command line. The collector would scan the libraries as they load, and again at the end."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status = main()
    gc.freeze()
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = _execute(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except KeyboardInterrupt:
        return Status.INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more as it exits
        return Status.PIPE_CLOSED
    except Exception as error:
        return report_failure(error)
    return status


def _execute(arguments: list[str]) -> int:
    try:
        options = _parse(arguments)
    except SystemExit as stop:
        return int(stop.code or 0)
    from symshape.plugins import load_plugins

    load_plugins(options.plugin)
    status: int = options.execute(options)
    return status


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="symshape", description="Infer a program's shapes, and the sizes at which it runs.", epilog=_EPILOG
    )
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, module in _COMMANDS.items():
        summary = (module.__doc__ or "").partition(": ")[2]
        command = commands.add_parser(name, help=summary.rstrip("."), description=module.__doc__, epilog=_EPILOG)
        command.set_defaults(execute=module.execute)
        module.add_arguments(command)
    if arguments and arguments[0] in _COMMANDS:  # only a parser without subcommands lets options stand between files
        return commands.choices[arguments[0]].parse_intermixed_args(arguments[1:])
    if parser.parse_args(arguments).version:
        from importlib.metadata import version

        print(f"symshape {version('symshape')}")
        parser.exit()
    parser.print_help(sys.stderr)
    raise SystemExit(Status.BAD_INPUT)
