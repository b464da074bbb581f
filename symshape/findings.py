"""What inference finds, as plain records: constraints, demands that it could not follow, ties and contradictions."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

ORIGINS = {"required": "required by", "assumed": "assumed by", "bound": "known from"}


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
class Unchecked:
    """An op whose demand on sizes was not followed, so that it may fail at sizes that the constraints admit."""

    source: str
    reason: str

    def __str__(self) -> str:
        return f"{self.source}: {self.reason}"


@dataclass(frozen=True)
class Link:
    """One step of a chain: an op, and the axis `name:1` or the element `name[1]` to which it leads."""

    source: str
    to: str


@dataclass(frozen=True)
class Chain:
    """What ties two axes together."""

    ends: tuple[str, str]
    sizes: tuple[str, str]
    are_equal: bool
    """Whether that is proved."""
    links: tuple[Link, ...] | None
    """The shortest chain from the first axis to the second, or None if there is none."""

    def __str__(self) -> str:
        first, second = self.ends
        if self.links is None and self.are_equal:
            return f"{first} and {second} are both {self.sizes[0]}, but no chain of ops ties them"
        if self.links is None:
            return f"nothing ties {first}, which is {self.sizes[0]}, to {second}, which is {self.sizes[1]}"
        width = max((len(link.to) for link in self.links), default=0)
        lines = [f"{first} and {second} are tied, and both are {self.sizes[0]}", f"  {first}"]
        return "\n".join(lines + [f"  {link.to:{width}}  by {link.source}" for link in self.links])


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
    together: Mapping[str, int] = field(default_factory=dict)
    """Where no one bound size can be mended alone: near sizes for all of them, which run."""

    def __str__(self) -> str:
        lines = [f"{self.source}: {self.problem}"]
        if self.operands:
            lines.append(f"  operands: {', '.join(self.operands)}")
        lines += [f"  but {cause}" for cause in self.causes]
        for name, (failing, *working) in self.nearest.items():
            verb = "run" if len(working) > 1 else "runs"
            lines.append(f"  {name}={failing} fails; {' and '.join(map(str, working))} {verb}")
        if self.together:
            sizes = ", ".join(f"{name}={size}" for name, size in self.together.items())
            lines.append(f"  no one size can be changed to make it run; it runs at {sizes}")
        return "\n".join(lines)
