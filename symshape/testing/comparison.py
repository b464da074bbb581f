"""Comparing two snapshots by what they mean.

Inputs and outputs are paired by position, and both snapshots are written over one set of symbols. The new program must
then run wherever the old one did, and give the same types there. Each such claim is proved, or refuted at some sizes,
or else left undecided, which fails too. What the formulas do not cover is compared by its fingerprint.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from symshape.constraints.counterexamples import Domain, describe_sizes
from symshape.dims import Dim, all_of, eq, evaluate, show, symbols_of
from symshape.errors import InputError
from symshape.testing.alignment import Alignment, Condition, Pair, Side
from symshape.testing.aspects import differing_traits, paired_details, paired_items, paired_sizes
from symshape.testing.differences import Difference, Verdict, verdict_of
from symshape.testing.snapshot import Named, Snapshot, UncheckedOp

_ENGINE_MAY_HAVE_CHANGED = (
    "an earlier release of symshape wrote the snapshot, so the engine, not the model, may have changed. To tell, "
    "check the old model again with --update, and then this one"
)


def compare(old: Snapshot, new: Snapshot) -> list[Difference]:
    """Return how the new snapshot differs from the old one, the worst first."""
    if old.text() == new.text():
        return []
    if old.is_of_first_release:
        new = new.without_details()
    inputs, of_inputs = _pair_ends("input", old.inputs, new.inputs)
    outputs, of_outputs = _pair_ends("output", old.outputs, new.outputs)
    values, of_values = _pair_values(old, new)
    comparison = _Comparison(Alignment(old, new, inputs, outputs + values))
    found = [*of_inputs, *of_outputs, *of_values]
    for pair in inputs:
        found += _of_input(pair)
    # Once an input has come, gone or changed its rank, sizes no longer say the same thing in both.
    if len(old.inputs) == len(new.inputs) and not any(map(_is_another_shape, inputs)):
        inferred = [*comparison.of_new_demands(), *comparison.of_dropped_demands(), *comparison.of_bounds()]
        for pair in outputs + values:
            inferred += comparison.of_result(pair)
        if old.is_of_first_release and verdict_of(inferred).fails:
            inferred.append(Difference(Verdict.NOTE, _ENGINE_MAY_HAVE_CHANGED))
        found += [*inferred, *_of_defaults(old, new), *_of_unchecked_ops(old, new), *_of_fingerprints(old, new)]
    elif old.is_of_first_release and new.defaults:  # that release took an input with a default for a constant
        found.append(Difference(Verdict.NOTE, _ENGINE_MAY_HAVE_CHANGED))
    return sorted(dict.fromkeys(found), key=lambda difference: -difference.verdict)


def _is_another_shape(pair: Pair) -> bool:
    return any(name in ("kind", "rank") and now is not None for name, _, now in differing_traits(pair.old, pair.new))


def _pair_ends(role: str, old: Sequence[Named], new: Sequence[Named]) -> tuple[list[Pair], list[Difference]]:
    """Inputs and outputs are passed by position, so a new name is no change, but a name at a new position is."""
    before = [name for name, _ in old]
    after = [name for name, _ in new]
    if len(before) == len(after) and not _is_any_moved(before, after):
        renamed = [(was, now) for was, now in zip(before, after, strict=True) if was != now]
        notes = [Difference(Verdict.NOTE, f"the {role} {was} is now called {now}") for was, now in renamed]
        return [Pair(name, was, now) for (_, was), (name, now) in zip(old, new, strict=True)], notes
    texts = []
    if len(before) != len(after):
        texts += [f"the {role} {name} is gone" for name in before if name not in after]
        texts += [f"there is a new {role} {name}" for name in after if name not in before]
    if not texts:
        texts.append(f"the {role}s were {', '.join(before)}, and are now {', '.join(after)}")
    return _pair_by_name(old, new), [Difference(Verdict.REGRESSION, text) for text in texts]


def _is_any_moved(before: Sequence[str], after: Sequence[str]) -> bool:
    """Whether a name has left one position and come to another. A value may be returned more than once."""
    changed = [(was, now) for was, now in zip(before, after, strict=True) if was != now]
    return not {was for was, _ in changed}.isdisjoint(now for _, now in changed)


def _pair_values(old: Snapshot, new: Snapshot) -> tuple[list[Pair], list[Difference]]:
    pairs = _pair_by_name(old.values, [*new.values, *new.without_details().outputs])
    gone = len(old.values) - len(pairs)
    added = len(dict(new.values).keys() - dict(old.values).keys())
    if not gone and not added:
        return pairs, []
    return pairs, [Difference(Verdict.NOTE, f"inner values: {gone} gone, {added} new")]


def _pair_by_name(old: Sequence[Named], new: Sequence[Named]) -> list[Pair]:
    current = dict(new)
    return [Pair(name, was, current[name]) for name, was in old if name in current]


def _of_input(pair: Pair) -> Iterator[Difference]:
    """An input of which less is stated accepts more."""
    sizes = [
        (place, was, now) for place, was, now in paired_sizes(pair.old, pair.new) if (was is None) != (now is None)
    ]
    for name, _, now in [*differing_traits(pair.old, pair.new), *sizes]:
        verdict = Verdict.GAIN if now is None else Verdict.REGRESSION
        yield Difference(verdict, f"the input {pair.name} was {pair.old}, now {pair.new}: its {name} differs")


def _of_defaults(old: Snapshot, new: Snapshot) -> Iterator[Difference]:
    for (old_name, _), (name, _) in zip(old.inputs, new.inputs, strict=True):
        if old_name in old.defaults and name not in new.defaults:
            yield Difference(Verdict.REGRESSION, f"the input {name} had a default, and must now be given")
        elif name in new.defaults and old_name not in old.defaults:
            yield Difference(Verdict.GAIN, f"the input {name} has a default now")


def _lacking(ops: Sequence[UncheckedOp] | None, others: Sequence[UncheckedOp] | None) -> list[UncheckedOp]:
    """Return the ops that have no twin of their own among the others."""
    twins = Counter(other.fingerprint for other in others or ())
    lacking = []
    for op in ops or ():
        twins[op.fingerprint] -= 1
        if twins[op.fingerprint] < 0:
            lacking.append(op)
    return lacking


def _of_unchecked_ops(old: Snapshot, new: Snapshot) -> Iterator[Difference]:
    added = _lacking(new.unchecked, old.unchecked)
    if old.is_of_first_release and added:
        text = f"the snapshot does not record unchecked ops, such as {added[0].finding}. With --update it does"
        yield Difference(Verdict.NOTE, text)
    elif added:
        for op in added:
            text = f"the unchecked op {op.text} is new or has changed, and may demand more ({op.finding})"
            yield Difference(Verdict.UNDECIDED, text)
    else:
        for op in _lacking(old.unchecked, new.unchecked):
            yield Difference(Verdict.GAIN, f"the unchecked op {op.text} is checked now, or gone")


def _of_fingerprints(old: Snapshot, new: Snapshot) -> Iterator[Difference]:
    """To know a shape that an unchecked op hid is a gain. One that a branch or a loop left open may have changed."""
    for (old_name, was), (name, _) in zip(old.outputs, new.outputs, strict=False):
        before = old.fingerprints.get(old_name)
        after = new.fingerprints.get(name)
        was_hidden = after is None and old.unchecked
        if before is not None and before != after and not was_hidden:
            text = f"{name} was {was}, which leaves its shape open, and what decides that shape has changed"
            yield Difference(Verdict.UNDECIDED, text)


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
        self.symbols = alignment.symbols
        self.old = alignment.old
        self.new = alignment.new
        self.both = self._domain(self.old.conditions, self.new.conditions)
        if self.both.is_empty and self._domain(self.old.conditions).is_empty:
            raise InputError("the snapshot's constraints cannot hold at any size; delete it, and take it again")

    def _domain(self, *groups: Iterable[Condition]) -> Domain:
        return Domain(self.symbols, [condition.shared for group in groups for condition in group])

    def of_new_demands(self) -> Iterator[Difference]:
        unmet = list(_unmet(self.new.demands(), self.new, self._domain(self.old.conditions)))
        for demand, sizes in unmet:
            verb = "needs" if demand.kind == "required" else "assumes"
            if sizes is None:
                text = f"now {verb} {demand.words}, which the snapshot is not shown to imply"
                yield Difference(Verdict.UNDECIDED, text)
            else:
                yield Difference(Verdict.REGRESSION, f"runs at {sizes} in the snapshot, now {verb} {demand.words}")
        if unmet and (unchecked := self.old.snapshot.unchecked):
            text = f"a limit may have been there before, behind an op that was unchecked, such as {unchecked[0].text}"
            yield Difference(Verdict.NOTE, text)

    def of_dropped_demands(self) -> Iterator[Difference]:
        added = _lacking(self.new.snapshot.unchecked, self.old.snapshot.unchecked)
        for demand, sizes in _unmet(self.old.demands(), self.old, self._domain(self.new.conditions)):
            if added and demand.kind == "required":
                text = f"the snapshot needs {demand.words}, which may now hide behind an unchecked op"
                yield Difference(Verdict.UNDECIDED, f"{text} ({added[0].finding})")
            elif sizes is not None:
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
        return _unmet(owner.matched_bounds(), owner, self._domain(other.conditions, owner.demands()))

    def of_result(self, pair: Pair) -> Iterator[Difference]:
        """Compare each case of the old type with each of the new, at the sizes at which the two meet."""
        for (then, was), (when, now) in product(self.old.cases_of(pair.old), self.new.cases_of(pair.new)):
            meeting = all_of(then, when)
            domain = self.both if meeting == 1 else self.both.where(meeting)
            if meeting == 1 or not domain.is_empty:
                yield from self._of_types(Pair(pair.name, was, now), domain, meeting)

    def _of_types(self, pair: Pair, domain: Domain, meeting: Dim) -> Iterator[Difference]:
        for name, was, now in differing_traits(pair.old, pair.new):
            change = f"{pair.name} was {pair.old}, now {pair.new}: its {name}"
            if was is None:
                yield Difference(Verdict.GAIN, f"{change} has become known")
                continue
            change += " is unknown" if now is None else " differs"
            change += " at every size" if meeting == 1 else f" where {show(meeting)}"
            dims = [meeting, *map(self.old.translate, pair.old.all_dims())]
            if example := describe_sizes(domain.example(dims) or {}, dims):
                change += f", such as {example}"
            yield Difference(Verdict.REGRESSION, change)
        for place, before, after in [*paired_sizes(pair.old, pair.new), *paired_details(pair.old, pair.new)]:
            yield from self._of_size(f"{place} of {pair.name}", before, after, domain)
        for number, items in enumerate(paired_items(pair.old, pair.new)):
            yield from self._of_types(Pair(f"item {number} of {pair.name}", *items), domain, meeting)

    def _of_size(self, subject: str, was: Dim | None, now: Dim | None, domain: Domain) -> Iterator[Difference]:
        if not self.new.knows(now):
            now = None
        if was is None or not self.old.knows(was):
            if now is not None:
                yield Difference(Verdict.GAIN, f"{subject} was unknown, now {show(now)}")
            return
        before = self.old.translate(was)
        if now is None:
            change = f"{subject} was {show(was)}, now unknown"
            if sizes := domain.example([before]):
                change += f": at {describe_sizes(sizes, [before])} it was {evaluate(before, sizes)}, now unknown"
            yield Difference(Verdict.REGRESSION, change)
            return
        after = self.new.translate(now)
        proved, sizes = domain.settle(eq(before, after), [before, after])
        change = f"{subject} was {show(was)}, now {show(now)}"
        if self._may_have_been_lost(before) and not proved and not domain.where(eq(before, after)).is_empty:
            yield Difference(Verdict.GAIN, change)
            return
        if sizes:
            example = describe_sizes(sizes, [before, after])
            change += f": at {example} it was {evaluate(before, sizes)}, now {evaluate(after, sizes)}"
        if sizes is not None:
            yield Difference(Verdict.REGRESSION, change)
        elif not proved:
            yield Difference(Verdict.UNDECIDED, f"{change}: neither proved equal nor found to differ")

    def _may_have_been_lost(self, size: Dim) -> bool:
        """The first release wrote a size that it had lost as one that depends on the data."""
        loose = self.old.loose.intersection(symbols_of([size]))
        return self.old.snapshot.is_of_first_release and any(self.symbols[symbol].kind == "data" for symbol in loose)
