"""How a command ends: its exit status, and what it says when it fails."""

from __future__ import annotations

import sys
import traceback
from enum import IntEnum

from symshape.cli.terminal import paint_for
from symshape.errors import ShapeError, SymshapeError


class Status(IntEnum):
    FINE = 0
    FAILED = 1
    """A contradiction or a regression."""
    BAD_INPUT = 2
    INTERRUPTED = 130
    PIPE_CLOSED = 141


def report_failure(error: Exception) -> Status:
    paint = paint_for(sys.stderr)
    status, messages = describe_failure(error)
    for message in messages:
        label = "contradiction:" if status == Status.FAILED else "error:"
        print(paint(label, "bad"), paint.lines(message), file=sys.stderr)
    return status


def describe_failure(error: Exception) -> tuple[Status, list[str]]:
    notes = getattr(error, "__notes__", ())
    if isinstance(error, ShapeError):
        *others, last = map(str, error.contradictions)
        return Status.FAILED, [*others, "\n".join([last, *notes])]
    if isinstance(error, SymshapeError | OSError):
        return Status.BAD_INPUT, ["\n".join([str(error), *notes])]
    if isinstance(error, MemoryError):
        return Status.BAD_INPUT, [f"out of memory. {error}".strip()]
    if sys.flags.dev_mode:
        raise error
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return Status.BAD_INPUT, [
        f"a bug in symshape or in a plugin, at {frame.filename}:{frame.lineno}: {type(error).__name__}: {error}\n"
        "  `python -X dev -m symshape` shows the traceback"
    ]
