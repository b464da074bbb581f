"""Costs as a table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from symshape.dims import Dim, evaluate, maximum, show, symbols_of, total
from symshape.ir.provenance import module_of
from symshape.views.text import Cell, Paint, aligned, format_sections
from symshape.views.units import in_bytes, in_words

if TYPE_CHECKING:
    from symshape.analyses.costs import Cost

_MOST_ROWS = 5
_MOST_PEAK_TERMS = 3
_RANKING_SIZE = 256
"""Formulas are ranked by their values where each symbol is this."""


def format_cost(cost: Cost, paint: Paint) -> str:
    table = _Table(cost, paint)
    by_module: defaultdict[str, list[Dim]] = defaultdict(list)
    for source, count in cost.operations.by_op.items():
        by_module[module_of(source)].append(count)
    modules = {module: total(counts) for module, counts in _grouped(by_module).items()}
    peak = max(cost.peaks, key=lambda peak: _rank(peak.size))
    steps = cost.memory.timeline.steps
    alive = {
        cost.analysis.name(lifetime.value): cost.memory.size_of(lifetime.type) or 0
        for lifetime in cost.memory.alive_at(peak.step)
    }
    place = steps[peak.step] if steps else "the start"
    sections = {
        "Totals": aligned(list(table.totals())),
        f"Alive at {place}": aligned(list(table.leading(alive, in_bytes))),
        "Costliest ops": aligned(list(table.leading(cost.operations.by_op, in_words))),
        "Costliest modules": aligned(list(table.leading(modules, in_words))),
        "Ops without a count, which the total leaves out": table.names(cost.uncounted),
        "Values of unknown size, which the peak leaves out": table.names(cost.unsized),
    }
    return format_sections(sections, paint)


def _grouped(by_module: Mapping[str, list[Dim]]) -> dict[str, list[Dim]]:
    """Most modules have one product each, so group them by the module around them."""
    grouped: defaultdict[str, list[Dim]] = defaultdict(list)
    for module, counts in by_module.items():
        around = module[: max(module.rfind("/"), 0)] or module.rpartition(".")[0]
        if module:
            grouped[around if len(counts) == 1 and around else module] += counts
    return grouped


def _rank(amount: Dim) -> int:
    return evaluate(amount, dict.fromkeys(symbols_of([amount]), _RANKING_SIZE))


class _Table:
    def __init__(self, cost: Cost, paint: Paint) -> None:
        self._cost = cost
        self._paint = paint

    def totals(self) -> Iterator[tuple[Cell, Cell]]:
        cost = self._cost
        macs = cost.operations.total
        peaks = [peak.size for peak in cost.peaks]
        yield self._row("multiply-accumulates", macs, in_words)
        if not cost.analysis.symbols.are_inputs(macs):
            yield self._row("  at worst", cost.worst_case(macs), in_words)
        yield self._row("weights", cost.weight_bytes, in_bytes)
        yield from self._greatest("peak memory", peaks)
        if not cost.analysis.symbols.are_inputs(*peaks):
            yield from self._greatest("  at worst", cost.worst_peaks())

    def _greatest(self, title: str, terms: list[Dim] | None) -> Iterator[tuple[Cell, Cell]]:
        if terms is None or len(terms) == 1 or not symbols_of(terms):
            yield self._row(title, maximum(*terms) if terms else None, in_bytes)
            return
        yield self._paint.cell(title), self._paint.cell("the greatest of", "faint")
        for term in sorted(terms, key=_rank, reverse=True)[:_MOST_PEAK_TERMS]:
            yield self._row("", term, in_bytes)
        if len(terms) > _MOST_PEAK_TERMS:
            yield self._paint.cell(""), self._paint.cell(f"and {len(terms) - _MOST_PEAK_TERMS} more", "faint")

    def leading(self, amounts: Mapping[str, Dim], unit: Callable[[int], str]) -> Iterator[tuple[Cell, Cell]]:
        ranks = {amount: _rank(amount) for amount in set(amounts.values())}
        for name in sorted(amounts, key=lambda name: -ranks[amounts[name]])[:_MOST_ROWS]:
            yield self._row(name, amounts[name], unit)
        if len(amounts) > _MOST_ROWS:
            yield self._paint.cell(f"and {len(amounts) - _MOST_ROWS} more", "faint"), self._paint.cell("")

    def names(self, names: list[str]) -> list[str]:
        more = [f"and {len(names) - _MOST_ROWS} more"] if len(names) > _MOST_ROWS else []
        return [f"  {self._paint(name, 'notice')}" for name in names[:_MOST_ROWS] + more]

    def _row(self, title: str, amount: Dim | None, unit: Callable[[int], str]) -> tuple[Cell, Cell]:
        if amount is None:
            text = "not bounded"
        elif isinstance(amount, int):
            text = unit(amount)
        else:
            text = f"{show(amount)} bytes" if unit is in_bytes else show(amount)
        return self._paint.cell(title), self._paint.cell(text, "size")
