"""The builder to which the functions of `symshape.ops` add, and where it says that their ops come from."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from xdsl.dialects.builtin import FileLineColLoc, IntAttr, LocationAttr, StringAttr

from symshape.errors import InputError
from symshape.importers.kit import Emitter

_PACKAGE = str(Path(__file__).parent)


class Recorder(Emitter):
    def __init__(self, *, edits: bool = False, location: LocationAttr | None = None) -> None:
        """One that `edits` a program takes its values. Without a `location`, each op gets the user's line."""
        super().__init__(lossless=True)
        self.edits = edits
        self._fixed_location = location

    def locate(self) -> None:
        self.location = self._fixed_location or _users_line()


RECORDER: ContextVar[Recorder] = ContextVar("the program being built")


@contextmanager
def recording(recorder: Recorder) -> Iterator[None]:
    token = RECORDER.set(recorder)
    try:
        yield
    finally:
        RECORDER.reset(token)


def current_builder() -> Recorder:
    """Return the program's builder, set to note on new ops where they come from."""
    if (recorder := RECORDER.get(None)) is None:
        raise InputError("ops can be called only inside symshape.trace or ops.building")
    recorder.locate()
    return recorder


def _users_line() -> LocationAttr:
    frame = sys._getframe(1)
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    positions = inspect.getframeinfo(frame, context=0).positions
    column = (positions and positions.col_offset) or 0
    filename = StringAttr(Path(frame.f_code.co_filename).name)
    return FileLineColLoc(filename, IntAttr(frame.f_lineno), IntAttr(column + 1))
