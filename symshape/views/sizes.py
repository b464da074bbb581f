"""Valid sizes as a table, and as options for trtexec."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING

from symshape.dims import Expr, evaluate
from symshape.errors import InputError
from symshape.ir import Tensor
from symshape.views.text import Paint, aligned, format_sections

if TYPE_CHECKING:
    from symshape.analyses.sizes import ValidSizes
    from symshape.constraints.nearest import Sizes
    from symshape.constraints.progressions import Progression


def in_words(sizes: Progression) -> str:
    least, greatest, step, is_complete = sizes
    span = f"from {least}" if greatest is None else f"from {least} to {greatest}"
    if least == greatest:
        text = str(least)
    elif step == 1:
        text = "any" if span == "from 0" else span
    else:
        text = f"{span} in steps of {step}" if least % step else f"multiples of {step}, {span}"
    return text if is_complete else f"{text}; more sizes run"


def format_sizes(valid: ValidSizes, paint: Paint) -> str:
    analysis = valid.analysis
    rows = [(paint.cell(s.name, "size"), paint.cell(in_words(found))) for s, found in valid.progressions.items()]
    reasons = sorted({fact.reason for fact in valid.facts if fact.reason and fact.reason != "user"})
    notes = [f"more sizes may run than are assumed ({', '.join(reasons)}); --bind tries one"] if reasons else []
    notes += [f"{entry.source} is unchecked, and may refuse some: {entry.reason}" for entry in analysis.unchecked]
    sections = {
        "Sizes": aligned(rows) or [paint("  the inputs have fixed shapes", "faint")],
        "Together they must also meet": [f"  {paint(str(tie))}" for tie in valid.ties],
        "Notes": [f"  {paint(note, 'notice')}" for note in notes],
    }
    return format_sections(sections, paint)


def format_proof(valid: ValidSizes, paint: Paint) -> str:
    rows = []
    for symbol, found in valid.whole_ranges.items():
        rows.append((paint.cell(symbol.name, "size"), paint.cell(in_words(found._replace(is_complete=True)))))
    return format_sections({"It runs at all of these sizes": aligned(rows) or ["  its fixed ones"]}, paint)


def trtexec_options(valid: ValidSizes) -> str:
    shapes = {}
    for name, given in valid.analysis.input_types.items():
        if not isinstance(given, Tensor) or given.dims is None:
            raise InputError(f"trtexec needs each input's rank, and {name!r} is a {given}")
        if any(isinstance(dim, Expr) for dim in given.dims):
            shapes[f"'{name}'" if ":" in name else name] = given.dims
    if not shapes:
        return "\n"

    def option(flag: str, sizes: Sizes) -> str:
        listed = (f"{name}:{'x'.join(str(evaluate(dim, sizes)) for dim in dims)}" for name, dims in shapes.items())
        return f"--{flag}Shapes={shlex.quote(','.join(listed))}"

    return " ".join(map(option, ("min", "opt", "max"), valid.profile())) + "\n"
