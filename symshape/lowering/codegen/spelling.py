"""Names and values as Python text. Whatever a model supplies passes through here, so that none of it becomes code."""

from __future__ import annotations

import builtins
import keyword
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np

from symshape.lowering.targets import NUMPY_DTYPES

_OWN_NAMES = {"main", "weights", "weights_file", "load_weights", "ml_dtypes", "base64", "io", "pathlib", "functools"}
_LONGEST_NAME = 36
_LONGEST_REMARK = 400


class Names:
    """Hands out identifiers that hide no builtin, nothing in `reserved`, and none of each other."""

    def __init__(self, reserved: Iterable[str]) -> None:
        self._taken = {*keyword.kwlist, *vars(builtins), *reserved, *_OWN_NAMES}
        self._counts: Counter[str] = Counter()

    def new(self, name_hint: str) -> str:
        plain = unicodedata.normalize("NFKD", name_hint).encode("ascii", "ignore").decode()
        words = re.findall(r"[A-Za-z0-9]+", plain.removesuffix("_output_0")[-4 * _LONGEST_NAME :])
        while len(words) > 1 and len("_".join(words)) > _LONGEST_NAME:
            del words[0]
        stem = "_".join(words)[:_LONGEST_NAME]
        if not stem[:1].isalpha():
            stem = f"v{stem}"
        name = stem
        while name in self._taken:
            self._counts[stem] += 1
            name = f"{stem}_{self._counts[stem]}"
        self._taken.add(name)
        return name


def quoted(text: str | bytes) -> str:
    literal = ascii(bytes(text) if isinstance(text, bytes) else str(text))
    return f'"{literal[1:-1]}"' if literal[0] == "'" and '"' not in literal else literal


def abridged(text: str) -> str:
    """Cut a comment or a message that is too long to be read."""
    half = _LONGEST_REMARK // 2
    return text if len(text) <= _LONGEST_REMARK else f"{text[:half]} ... {text[-half:]}"


def dtype_code(dtype: str | None) -> str:
    if dtype is None:
        return "None"
    return f"np.{dtype}" if dtype in NUMPY_DTYPES else quoted(dtype)


def number_code(number: float, dtype: str | None = None) -> str:
    """Spell a number. For a float32 the shortest digits that give it back will do."""
    if isinstance(number, int):
        return str(bool(number) if dtype == "bool" or isinstance(number, bool) else int(number))
    if not math.isfinite(number):
        return {math.inf: "np.inf", -math.inf: "-np.inf"}.get(number, "np.nan")
    if dtype == "float32" and np.float32(short := float(str(np.float32(number)))) == number:
        return repr(short)
    return repr(float(number))
