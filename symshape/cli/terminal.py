"""Where to use colour."""

import os
from typing import TextIO

from symshape.views.text import Paint


def paint_for(stream: TextIO) -> Paint:
    is_terminal = stream.isatty() and os.environ.get("TERM") != "dumb"
    return Paint(colour=is_terminal and not os.environ.get("NO_COLOR"))
