"""The options with which a snapshot is taken, and which it keeps."""

from __future__ import annotations

import operator
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from symshape.constraints.claims import read_claims
from symshape.dims import show
from symshape.errors import InputError
from symshape.ir.syntax.types import parse_shape


@dataclass(frozen=True)
class Options:
    assume: Sequence[str] = ()
    bind: Mapping[str, int] = field(default_factory=dict)
    inputs: Mapping[str, str] = field(default_factory=dict)
    all_values: bool = False
    ignore_guards: bool = False

    @classmethod
    def of(
        cls,
        assume: Any,
        bind: Mapping[str, Any],
        inputs: Mapping[str, Any],
        all_values: bool,
        ignore_guards: bool = False,
    ) -> Options:
        """Write the arguments of `symshape.infer` in one way, however they are spelt."""
        return cls(
            [claim.text if isinstance(claim.value, int) else show(claim.value) for claim in read_claims(assume)],
            {name: operator.index(bind[name]) for name in sorted(bind)},
            {name: _shape_text(inputs[name]) for name in sorted(inputs)},
            all_values,
            bool(ignore_guards),
        )

    def flags(self) -> str:
        """Return the options that bear on inference, as a command line gives them."""
        given = [("--assume", text) for text in self.assume]
        given += [("--bind", f"{name}={size}") for name, size in self.bind.items()]
        given += [("--input", f"{name}={shape}") for name, shape in self.inputs.items()]
        words = [word for pair in given for word in pair]
        return shlex.join([*words, "--ignore-guards"] if self.ignore_guards else words)

    def over(self, recorded: Options) -> Options:
        """Return these options, with the recorded ones for each kind that is not given."""
        return Options(**{name: given or getattr(recorded, name) for name, given in asdict(self).items()})


def _shape_text(given: Any) -> str:
    """A comma follows a lone name, or `NxM` would be read back as two sizes."""
    shape = parse_shape(given)
    text = ", ".join(map(show, shape))
    if len(shape) == 1 and not isinstance(shape[0], int):
        text += ","
    return text


def read_options(given: Any) -> Options:
    """Read them from a snapshot's JSON."""
    if not isinstance(given, dict):
        raise InputError('its "options" must be an object')
    check_among(given, list(asdict(Options())), "option")
    options = Options(**given)
    well_formed = {
        "assume": isinstance(options.assume, list | tuple) and all(isinstance(text, str) for text in options.assume),
        "bind": isinstance(options.bind, dict) and all(type(size) is int for size in options.bind.values()),
        "inputs": isinstance(options.inputs, dict) and all(isinstance(text, str) for text in options.inputs.values()),
        "all_values": isinstance(options.all_values, bool),
        "ignore_guards": isinstance(options.ignore_guards, bool),
    }
    for name, is_fine in well_formed.items():
        if not is_fine:
            raise InputError(f"its option {name!r} cannot be {given[name]!r:.80}")
    # The first release wrote no comma after a lone name.
    inputs = {name: f"{text}," if text and "," not in text else text for name, text in options.inputs.items()}
    return Options.of(options.assume, options.bind, inputs, options.all_values, options.ignore_guards)


def check_among(found: Iterable[str], allowed: Sequence[str], what: str) -> None:
    for word in found:
        if word not in allowed:
            raise InputError(f"{word!r} is no {what}; those are {', '.join(allowed)}")
