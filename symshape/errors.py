"""The errors that symshape raises. Importing them loads nothing else."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

ORIGINS = {"required": "required by", "assumed": "assumed by", "bound": "known from"}


class SymshapeError(Exception):
    """The base of every error that symshape raises on purpose."""


class InputError(SymshapeError, ValueError):
    """A file, an expression or an argument that cannot be understood."""


class LimitError(InputError):
    """An input beyond one of the stated limits."""


class UnsupportedError(SymshapeError):
    """A program with ops or dtypes that the target has no kernel for."""


@dataclass(frozen=True)
class Constraint:
    """A condition on sizes, and where it comes from."""

    expr: str
    kind: str
    """`required`, `assumed` or `bound`."""
    source: str
    """The op that brought it, with its node name or source position."""
    reason: str | None = None
    """Why an `assumed` constraint was assumed."""

    def __str__(self) -> str:
        because = f" ({self.reason})" if self.reason not in (None, "user") else ""
        return f"{self.expr}, {ORIGINS[self.kind]} {self.source}{because}"


@dataclass(frozen=True)
class Contradiction:
    """An op that cannot run at any size, and a minimal set of earlier facts that stand in its way."""

    source: str
    problem: str
    operands: tuple[str, ...] = ()
    """The operands' types."""
    causes: tuple[Constraint, ...] = ()
    nearest: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """For a symbol that the user bound: the size that fails, then the nearest ones that run."""

    def __str__(self) -> str:
        lines = [f"{self.source}: {self.problem}"]
        if self.operands:
            lines.append(f"  operands: {', '.join(self.operands)}")
        lines += [f"  but {cause}" for cause in self.causes]
        for name, (failing, *working) in self.nearest.items():
            verb = "run" if len(working) > 1 else "runs"
            lines.append(f"  {name}={failing} fails; {' and '.join(map(str, working))} {verb}")
        return "\n".join(lines)


class ShapeError(SymshapeError):
    """A program that cannot run at any input size. `contradictions` has every independent reason."""

    def __init__(self, contradictions: Sequence[Contradiction]) -> None:
        super().__init__(tuple(contradictions))
        self.contradictions = tuple(contradictions)

    def __str__(self) -> str:
        return "\n".join(map(str, self.contradictions))


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return a hint to append to a message, such as `; did you mean 'seq'?`, or nothing."""
    from difflib import get_close_matches

    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.4)
    return f"; did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""


def counted(count: int, noun: str) -> str:
    """Return `1 result` or `2 results`."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
