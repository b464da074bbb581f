"""The errors that symshape raises. Importing them loads nothing heavy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from symshape.findings import Contradiction


class SymshapeError(Exception):
    """The base of every error that symshape raises on purpose."""


class InputError(SymshapeError, ValueError):
    """A file, an expression or an argument that cannot be understood."""


class LimitError(InputError):
    """An input beyond one of the stated limits."""


class UnsupportedError(SymshapeError):
    """A program with ops or dtypes that the target has no kernel for."""


class RepairError(SymshapeError):
    """A model whose baked sizes cannot be freed. `reasons` names the constants."""

    def __init__(self, summary: str, reasons: Sequence[str]) -> None:
        super().__init__(summary, tuple(reasons))
        self.reasons = tuple(reasons)

    def __str__(self) -> str:
        return "\n  ".join([self.args[0], *self.reasons])


class ShapeError(SymshapeError):
    """A program that cannot run at any input size. `contradictions` has every independent reason."""

    def __init__(self, contradictions: Sequence[Contradiction]) -> None:
        super().__init__(tuple(contradictions))
        self.contradictions = tuple(contradictions)

    def __str__(self) -> str:
        return "\n".join(map(str, self.contradictions))
