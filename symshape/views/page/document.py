"""The page as one file: its markup, style and scripts, and the data that they show.

What comes from a model is in the data alone, and the scripts only ever make text of it.
"""

from __future__ import annotations

import base64
import hashlib
import json
from importlib import resources
from string import Template
from typing import TYPE_CHECKING

from symshape.ir.gc_pause import collector_paused
from symshape.views.page.data import page_data

if TYPE_CHECKING:
    from symshape.inference import Analysis

_SCRIPTS = ("dom", "formulas", "nearest", "sizes", "constraints", "graph", "memory", "modules", "values", "main")
"""They become one script, and so share a scope."""


def to_html(analysis: Analysis, title: str) -> str:
    with collector_paused():
        data = json.dumps({"title": title, **page_data(analysis)}, separators=(",", ":"))
    style = _read("page.css")
    script = "\n".join(['"use strict";', *(_read(f"{name}.js") for name in _SCRIPTS)])
    return Template(_read("page.html")).substitute(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        data=data.replace("<", "\\u003c"),  # so that no name can end the element
    )


def _read(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="ascii")


def _hash(text: str) -> str:
    digest = hashlib.sha256(text.encode()).digest()
    return f"sha256-{base64.b64encode(digest).decode()}"
