"""The name of each value in a report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import filterfalse, islice

from xdsl.ir import Block, BlockArgument, Operation, OpResult, SSAValue

from symshape.inference.walk.state import Frame
from symshape.ir.provenance import name_of, origin_of
from symshape.ir.structure import ReturnOp, yielded

Located = tuple[Frame, SSAValue]


def name_values(frame: Frame, inputs: dict[str, SSAValue], outputs: tuple[SSAValue, ...]) -> dict[str, Located]:
    """Values keep their source's names. Those that an importer added have none, and are left out."""
    named: dict[str, Located] = {name: (frame, value) for name, value in inputs.items()}
    # An output whose value a rewrite replaced keeps its name.
    pairs = zip(output_names(frame.body), outputs, strict=True)
    kept = {name: value for name, value in pairs if name is not None and name != name_of(value)}
    nameless = {value for value in kept.values() if name_of(value) is None}
    _add_frame(named, frame, "", {*inputs.values(), *nameless}, set(outputs))
    named.update((name, (frame, value)) for name, value in kept.items())
    return named


def output_names(body: Block) -> list[str | None]:
    if isinstance(body.last_op, ReturnOp):
        return body.last_op.output_names()
    return [name_of(value) for value in yielded(body)]


def _add_frame(
    named: dict[str, Located], frame: Frame, prefix: str, done: set[SSAValue], wanted: set[SSAValue]
) -> None:
    later: list[tuple[str, SSAValue]] = []
    body = frame.body
    named_before = len(named)
    for value in filterfalse(done.__contains__, frame.types):
        name = name_of(value)
        # A name in a region must not take that of a later value outside it.
        if name is not None and (full := prefix + name) not in named and _block_of(value) is body:
            named[full] = frame, value
        elif name is not None or value in wanted or not _is_an_importers_own(value):
            later.append((name or value.name_hint or _default_name(value), value))
    counts: dict[str, int] = {}
    for stem, value in later:
        name = stem = prefix + stem
        while name in named:
            counts[stem] = counts.get(stem, 1) + 1
            name = f"{stem}_{counts[stem]}"
        named[name] = frame, value
    if calls := list(_calls(frame)):
        names = {value: name for name, (_, value) in islice(reversed(named.items()), len(named) - named_before)}
        for number, (call, callee) in enumerate(calls):
            label = names.get(call.results[0]) if call.results else None
            _add_frame(named, callee, f"{label or f'{prefix}call{number}'}/", set(), set())


def _calls(frame: Frame) -> Iterator[tuple[Operation, Frame]]:
    """Yield a function's calls with their callees. One in a while's test has two, of which neither stands for all."""
    for op, callee in frame.calls.items():
        if not callee.is_expansion:
            yield op, callee
            continue
        entries = Counter(region.body for region in callee.regions())
        for inner in callee.calls.values():
            if not inner.is_expansion:
                yield op, inner
            elif entries[inner.body] == 1:
                yield from _calls(inner)


def _block_of(value: SSAValue) -> Block | None:
    return value.block if type(value) is BlockArgument else value.op.parent  # type: ignore[attr-defined]


def _is_an_importers_own(value: SSAValue) -> bool:
    owner = value.op if isinstance(value, OpResult) else value.owner.parent_op()
    return owner is not None and origin_of(owner) is not None


def _default_name(value: SSAValue) -> str:
    return value.op.name.partition(".")[2] if isinstance(value, OpResult) else "arg"
