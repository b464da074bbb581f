"""Comparing two snapshots by what they mean."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from symshape.dims import Dim, eq, evaluate, show, symbols_of
from symshape.errors import InputError
from symshape.testing.alignment import Alignment, Condition, Pair, Side
from symshape.testing.aspects import differing_traits, paired_sizes
from symshape.testing.counterexamples import Domain, describe_sizes
from symshape.testing.snapshot import Named, Snapshot

_MAX_LINES = 20


class Verdict(IntEnum):
    """From best to worst."""

    NOTE = 0
    GAIN = 1
    UNDECIDED = 2
    REGRESSION = 3

    @property
    def fails(self) -> bool:
        return self >= Verdict.UNDECIDED

    @property
    def word(self) -> str:
        """What is said of a program whose worst difference is this."""
        return ("ok", "improved", "undecided", "regressed")[self]


class Difference(NamedTuple):
    verdict: Verdict
    text: str

    def __str__(self) -> str:
        return f"{self.verdict.name.lower()}: {self.text}"


def verdict_of(differences: Iterable[Difference]) -> Verdict:
    return max((difference.verdict for difference in differences), default=Verdict.NOTE)


def summarize(differences: Sequence[Difference]) -> list[str]:
    lines = [str(difference) for difference in differences[:_MAX_LINES]]
    return lines + ([f"and {len(differences) - _MAX_LINES} more"] if len(differences) > _MAX_LINES else [])


def compare(old: Snapshot, new: Snapshot) -> list[Difference]:
    """Return how the new snapshot differs from the old one, the worst first."""
    if old.text() == new.text():
        return []
    inputs, found = _pair_ends("input", old.inputs, new.inputs)
    outputs, of_outputs = _pair_ends("output", old.outputs, new.outputs)
    values, of_values = _pair_values(old, new)
    found += [*of_outputs, *of_values]
    comparison = _Comparison(Alignment(old, new, inputs, outputs + values))
    found += [difference for pair in inputs for difference in comparison.of_input(pair)]
    # Once an input has come, gone or changed its rank, sizes no longer say the same thing in both.
    if len(old.inputs) == len(new.inputs) and not any(_is_another_shape(pair) for pair in inputs):
        found += comparison.of_accepted_sizes()
        found += [difference for pair in outputs + values for difference in comparison.of_result(pair)]
        found += comparison.of_bounds()
    return sorted(dict.fromkeys(found), key=lambda difference: -difference.verdict)


def _is_another_shape(pair: Pair) -> bool:
    return any(name in ("kind", "rank") and now is not None for name, _, now in differing_traits(pair.old, pair.new))


def _pair_ends(role: str, old: Sequence[Named], new: Sequence[Named]) -> tuple[list[Pair], list[Difference]]:
    """Inputs and outputs are passed by position, so a new name is no change but a new order is."""
    before, after = [name for name, _ in old], [name for name, _ in new]
    if before == after or (len(before) == len(after) and sorted(before) != sorted(after)):
        renamed = [(was, now) for was, now in zip(before, after, strict=True) if was != now]
        notes = [Difference(Verdict.NOTE, f"the {role} {was} is now called {now}") for was, now in renamed]
        return [Pair(name, was, now) for (_, was), (name, now) in zip(old, new, strict=True)], notes
    texts = [f"the {role} {name} is gone" for name in before if name not in after]
    texts += [f"there is a new {role} {name}" for name in after if name not in before]
    texts = texts or [f"the {role}s were {', '.join(before)}, and are now {', '.join(after)}"]
    return _pair_by_name(old, new), [Difference(Verdict.REGRESSION, text) for text in texts]


def _pair_values(old: Snapshot, new: Snapshot) -> tuple[list[Pair], list[Difference]]:
    pairs = _pair_by_name(old.values, [*new.values, *new.outputs])
    gone, added = len(old.values) - len(pairs), len(dict(new.values).keys() - dict(old.values).keys())
    notes = [Difference(Verdict.NOTE, f"inner values: {gone} gone, {added} new")] if gone or added else []
    return pairs, notes


def _pair_by_name(old: Sequence[Named], new: Sequence[Named]) -> list[Pair]:
    current = dict(new)
    return [Pair(name, was, current[name]) for name, was in old if name in current]


def _demands(side: Side) -> list[Condition]:
    return [condition for condition in side.conditions if condition.kind != "bound"]


def _bounds(side: Side) -> list[Condition]:
    return [condition for condition in side.conditions if condition.kind == "bound"]


def _unmet(conditions: Sequence[Condition], owner: Side, domain: Domain) -> Iterator[tuple[Condition, str | None]]:
    """Yield the conditions that do not hold all over the domain, with sizes that show it if any are found."""
    for condition in conditions:
        proved, sizes = domain.settle(condition.shared)
        # Another choice of a loose symbol might meet the condition at the same input sizes.
        if sizes is not None and owner.loose.isdisjoint(symbols_of([condition.shared])):
            inputs = [symbol for symbol in sizes if domain.symbols[symbol].kind == "input"]
            yield condition, describe_sizes(sizes, [condition.shared, *inputs]) or "every size"
        elif not proved:
            yield condition, None


class _Comparison:
    def __init__(self, alignment: Alignment) -> None:
        self.symbols, self.old, self.new = alignment.symbols, alignment.old, alignment.new
        self.both = self._domain(self.old.conditions, self.new.conditions)
        if self.both.is_empty and self._domain(self.old.conditions).is_empty:
            raise InputError("the snapshot's constraints cannot hold at any size; delete it, and take it again")

    def _domain(self, *groups: Iterable[Condition]) -> Domain:
        return Domain(self.symbols, [condition.shared for group in groups for condition in group])

    def of_input(self, pair: Pair) -> Iterator[Difference]:
        """An input of which less is stated accepts more."""
        sizes = [
            (place, was, now) for place, was, now in paired_sizes(pair.old, pair.new) if (was is None) != (now is None)
        ]
        for name, _, now in [*differing_traits(pair.old, pair.new), *sizes]:
            verdict = Verdict.GAIN if now is None else Verdict.REGRESSION
            yield Difference(verdict, f"the input {pair.name} was {pair.old}, now {pair.new}: its {name} differs")

    def of_accepted_sizes(self) -> Iterator[Difference]:
        for demand, sizes in _unmet(_demands(self.new), self.new, self._domain(self.old.conditions)):
            needs = f"now {'needs' if demand.kind == 'required' else 'assumes'} {demand.words}"
            if sizes is None:
                yield Difference(Verdict.UNDECIDED, f"{needs}, which the snapshot is not shown to imply")
            else:
                yield Difference(Verdict.REGRESSION, f"runs at {sizes} in the snapshot, {needs}")
        for demand, sizes in _unmet(_demands(self.old), self.old, self._domain(self.new.conditions)):
            if sizes is not None:
                yield Difference(Verdict.GAIN, f"now runs at {sizes}, where the snapshot needs {demand.words}")

    def of_bounds(self) -> Iterator[Difference]:
        for bound, sizes in self._unmet_bounds(self.old, self.new):
            if sizes is None:
                yield Difference(Verdict.UNDECIDED, f"the snapshot's bound {bound.words} is no longer shown to hold")
            else:
                yield Difference(Verdict.REGRESSION, f"the snapshot has {bound.words}, now {sizes} is possible")
        for bound, sizes in self._unmet_bounds(self.new, self.old):
            if sizes is not None:
                yield Difference(Verdict.GAIN, f"now {bound.words}, where the snapshot allows {sizes}")

    def _unmet_bounds(self, owner: Side, other: Side) -> Iterator[tuple[Condition, str | None]]:
        """A bound on a symbol that only one snapshot has is left out: the dim that shows it has changed already."""
        shared = {symbol for symbol, info in self.symbols.items() if info.kind == "data"} - owner.loose
        bounds = [bound for bound in _bounds(owner) if not shared.isdisjoint(symbols_of([bound.shared]))]
        return _unmet(bounds, owner, self._domain(other.conditions, _demands(owner)))

    def of_result(self, pair: Pair) -> Iterator[Difference]:
        for name, was, now in differing_traits(pair.old, pair.new):
            change = f"{pair.name} was {pair.old}, now {pair.new}: its {name}"
            if was is None:
                yield Difference(Verdict.GAIN, f"{change} has become known")
            else:
                dims = [self.old.translate(dim) for dim in pair.old.all_dims()]
                example = describe_sizes(self.both.example(dims) or {}, dims)
                where = "at every size" + (f", such as {example}" if example else "")
                yield Difference(Verdict.REGRESSION, f"{change} {'is unknown' if now is None else 'differs'} {where}")
        for place, before, after in paired_sizes(pair.old, pair.new):
            known = before if self.old.knows(before) else None, after if self.new.knows(after) else None
            yield from self._of_size(f"{place} of {pair.name}", *known)

    def _of_size(self, subject: str, was: Dim | None, now: Dim | None) -> Iterator[Difference]:
        if was is None:
            if now is not None:
                yield Difference(Verdict.GAIN, f"{subject} was unknown, now {show(now)}")
            return
        dims = [self.old.translate(was)] + ([] if now is None else [self.new.translate(now)])
        proved, sizes = self.both.settle(0 if now is None else eq(*dims), dims)
        change = f"{subject} was {show(was)}, now {'unknown' if now is None else show(now)}"
        if sizes:
            values = [str(evaluate(dim, sizes)) for dim in dims] + ["unknown"]
            change += f": at {describe_sizes(sizes, dims)} it was {values[0]}, now {values[1]}"
        if now is None or sizes is not None:
            yield Difference(Verdict.REGRESSION, change)
        elif not proved:
            yield Difference(Verdict.UNDECIDED, f"{change}: neither proved equal nor found to differ")
