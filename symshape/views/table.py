"""An analysis as a table."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from symshape.findings import ORIGINS
from symshape.views.text import Cell, Paint, aligned, aligned_together, format_sections, width_of

if TYPE_CHECKING:
    from symshape.analyses.values import Listed, SourceNode
    from symshape.inference import Analysis
    from symshape.ir import Type

_MOST_ELEMENTS = 8
_SYMBOL_STYLES = {"input": "size", "data": "data", "unknown": "bad"}


def format_table(analysis: Analysis, paint: Paint, values: Sequence[Listed] = ()) -> str:
    """`values` are to be listed besides the inputs and outputs."""
    table = _Table(analysis, paint)
    sections = table.value_sections(values)
    constraints = aligned(list(table.constraint_rows())) or [paint("  none", "faint")]
    unchecked = aligned(list(table.unchecked_rows()))
    sections |= {
        "Symbols": aligned(list(table.symbol_rows())),
        f"Constraints ({exactness_of(table.report)})": constraints,
        "Unchecked": unchecked,
        "Warnings": [f"  {paint(warning, 'notice')}" for warning in table.report["warnings"]],
    }
    return format_sections(sections, paint)


def format_node(node: SourceNode, paint: Paint) -> str:
    def rows(values: list[tuple[str, Type]]) -> list[tuple[Cell, Cell]]:
        return [(paint.cell(name), paint.cell(_with_contents(found))) for name, found in values]

    sections = aligned_together({f"{node.source} takes": rows(node.operands), "gives": rows(node.results)})
    demands = [(paint.cell(demand.expr), paint.cell(demand.reason or demand.kind, "faint")) for demand in node.demands]
    sections["and demands"] = aligned(demands) or [paint("  nothing that can fail", "faint")]
    return format_sections(sections, paint)


def _with_contents(found: Type) -> str:
    contents = getattr(found, "contents", None)
    if not contents or len(contents) > _MOST_ELEMENTS or not str(found).startswith(("int", "uint", "bool")):
        return str(found)
    return f"{found} = [{', '.join('?' if element is None else str(element) for element in contents)}]"


class _Table:
    def __init__(self, analysis: Analysis, paint: Paint) -> None:
        self.analysis = analysis
        self.paint = paint
        self.report = analysis.to_dict()
        self._shown_symbols: set[str] = set()
        self._type_cells: dict[Type, tuple[Cell, Cell]] = {}

    def value_sections(self, values: Sequence[Listed]) -> dict[str, list[str]]:
        """The three share their columns. Inputs are shown as declared, as the constraints use those names."""
        inputs = self.analysis.input_types
        outputs = self.analysis.outputs
        ends = {*inputs, *outputs}
        groups = {
            "Inputs": [self._row(name, found) for name, found in inputs.items()],
            "Values": [self._row(value.name, value.type, value.source) for value in values if value.name not in ends],
            "Outputs": [self._row(name, self.analysis.type(name)) for name in outputs],
        }
        return aligned_together(groups)

    def constraint_rows(self) -> Iterator[tuple[Cell, Cell]]:
        for constraint in self.report["constraints"]:
            origin = f"{ORIGINS[constraint['kind']]} {constraint['source']}"
            if (reason := constraint.get("reason", "user")) != "user":
                origin += f" ({reason})"
            yield self._formula(constraint["expr"]), self.paint.cell(origin, "faint")

    def unchecked_rows(self) -> Iterator[tuple[Cell, Cell]]:
        for entry in self.report["unchecked"]:
            yield self.paint.cell(entry["source"], "notice"), self.paint.cell(entry["reason"], "faint")

    def symbol_rows(self) -> Iterator[tuple[Cell, Cell]]:
        """Those shown so far that need a word: all but the sizes that the program's author named."""
        noted: dict[str, list[str]] = {}
        for name, symbol in self.report["symbols"].items():
            if name in self._shown_symbols and (note := note_on(symbol)):
                noted.setdefault(note, []).append(name)
        for note, names in noted.items():
            yield self._formula(", ".join(names)), self.paint.cell(note, "faint")

    def _row(self, name: str, found: Type, source: str = "") -> tuple[Cell, ...]:
        if found not in self._type_cells:
            dtype, shape = re.split(r"(?=[\[(])", str(found), maxsplit=1)
            self._type_cells[found] = self.paint.cell(dtype, "faint"), self._formula(shape)
        return self.paint.cell(name), *self._type_cells[found], self.paint.cell(source, "faint")

    def _formula(self, text: str) -> Cell:
        symbols = self.report["symbols"]
        words = re.split(r"(\w+)", text)
        self._shown_symbols.update(words)
        styles = [_SYMBOL_STYLES[symbols[word]["kind"]] if word in symbols else None for word in words]
        return Cell("".join(map(self.paint, words, styles)), width_of(text))


def exactness_of(report: dict[str, Any]) -> str:
    if report["unchecked"]:
        return "not exact: the unchecked ops may fail at sizes that meet these"
    is_narrowed = any(constraint["kind"] == "assumed" for constraint in report["constraints"])
    return "exact, given what is assumed" if is_narrowed else "exact"


def note_on(symbol: dict[str, Any]) -> str | None:
    if symbol["kind"] == "data":
        return f"depends on the data, from {symbol['source']}"
    if symbol["kind"] == "unknown":
        return f"unknown, from {symbol['source']}: {symbol['reason']}"
    if "name" in symbol:
        return f"called '{symbol['name']}' in the file"
    return "unnamed in the file" if symbol.get("generated") else None
