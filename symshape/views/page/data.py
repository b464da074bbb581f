"""What the page shows, as plain data. An amount that depends on sizes is a row of the table of formulas."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from symshape.analyses.costs import Cost
from symshape.analyses.sizes import ValidSizes
from symshape.analyses.values import list_values
from symshape.dims import Dim, Symbol, show, symbols_of
from symshape.findings import ORIGINS
from symshape.inference import Analysis
from symshape.ir import Tensor, Type
from symshape.ir.provenance import module_of
from symshape.views.page.formulas import Formulas
from symshape.views.page.graph import laid_out_graph
from symshape.views.sizes import in_words
from symshape.views.table import exactness_of, note_on

_FIRST_SIZE = 64
_BATCH = re.compile(r"batch|^b\d*$", re.IGNORECASE)
_GAP = Symbol("\0")
"""Stands in a type's text for a dim that the page fills in."""


def page_data(analysis: Analysis) -> dict[str, Any]:
    return _Page(analysis).to_dict()


class _Page:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._valid = ValidSizes(analysis)
        self._cost = Cost(analysis)
        self._formulas = Formulas(self._valid.symbols)
        self._types: dict[Type, int] = {}
        self._worst_case = cache(self._cost.worst_case)

    def to_dict(self) -> dict[str, Any]:
        report = self._analysis.to_dict()
        data = {
            "symbols": self._symbols(),
            "kinds": [(name, symbol["kind"]) for name, symbol in report["symbols"].items()],
            "constraints": self._constraints(),
            "exactness": exactness_of(report),
            "unchecked": report["unchecked"],
            "graph": laid_out_graph(self._analysis),
            "values": self._values(),
            "steps": self._cost.memory.timeline.steps,
            "lifetimes": self._lifetimes(),
            "macs": self._amount(self._cost.operations.total),
            "uncounted": self._cost.uncounted,
            "weights": str(self._cost.weight_bytes),
            "notes": [f"{name}: {note}" for name, symbol in report["symbols"].items() if (note := note_on(symbol))],
            "warnings": report["warnings"],
        }
        data["types"] = list(map(self._type, self._types))
        data["formulas"] = self._formulas.table
        return data

    def _symbols(self) -> list[dict[str, Any]]:
        wanted = {symbol: 1 if _BATCH.search(symbol.name) else _FIRST_SIZE for symbol in self._valid.symbols}
        first = self._valid.nearest(wanted) or wanted
        return [
            {
                "name": symbol.name,
                "first": str(first[symbol]),
                "least": str(sizes.least),
                "greatest": None if sizes.greatest is None else str(sizes.greatest),
                "step": str(sizes.step),
                "isComplete": sizes.is_complete,
                "valid": in_words(sizes),
            }
            for symbol, sizes in self._valid.progressions.items()
        ]

    def _constraints(self) -> list[dict[str, Any]]:
        numbers = {symbol: number for number, symbol in enumerate(self._valid.symbols)}
        entries = []
        for fact, shown in zip(self._analysis.reduced_facts, self._analysis.constraints, strict=True):
            origin = f"{ORIGINS[shown.kind]} {shown.source}"
            if shown.reason not in (None, "user"):
                origin += f" ({shown.reason})"
            entry: dict[str, Any] = {"text": shown.expr, "kind": shown.kind, "origin": origin, "formula": None}
            if self._analysis.symbols.are_inputs(fact.condition):
                entry["formula"] = self._formulas.row_of(fact.condition)
                entry["symbols"] = [numbers[symbol] for symbol in symbols_of([fact.condition])]
            entries.append(entry)
        return entries

    def _values(self) -> dict[str, list[dict[str, Any]]]:
        """Inputs are shown as declared, as the constraints use those names."""
        listed = {value.name: value for value in list_values(self._analysis)}
        inputs = self._analysis.input_types
        outputs = self._analysis.outputs
        ends = {*inputs, *outputs}

        def entry(name: str, found: Type) -> dict[str, Any]:
            return {"name": name, "source": listed[name].source, "type": self._number_of(found)}

        inner = [
            entry(name, value.type) | {"module": module_of(value.source), "isBookkeeping": value.is_bookkeeping}
            for name, value in listed.items()
            if name not in ends
        ]
        return {
            "Inputs": [entry(name, found) for name, found in inputs.items()],
            "Outputs": [entry(name, listed[name].type) for name in outputs],
            "In between": inner,
        }

    def _lifetimes(self) -> list[dict[str, Any]]:
        return [
            {
                "name": self._analysis.name(lifetime.value),
                "type": self._number_of(lifetime.type),
                "first": lifetime.first,
                "last": lifetime.last,
            }
            for lifetime in self._cost.memory.timeline.lifetimes
        ]

    def _number_of(self, found: Type) -> int:
        return self._types.setdefault(found, len(self._types))

    def _type(self, found: Type) -> dict[str, Any]:
        """`around` is the shape's text before, between and after its `dims`."""
        dims: list[dict[str, Any]] = []

        def gap(dim: Dim) -> Dim:
            dims.append({"text": show(dim), "formula": self._formulas.row_of(dim)})
            return _GAP

        dtype, shape = re.split(r"(?=[\[(])", str(found.as_written().map_dims(gap)), maxsplit=1)
        size = self._amount(self._cost.memory.size_of(found))
        entry = {"dtype": dtype, "around": shape.split(_GAP.name), "dims": dims, "bytes": size}
        if isinstance(found, Tensor) and found.dims is None and found.cases is not None:
            condition, then, otherwise = found.cases
            entry["cases"] = self._formulas.row_of(condition), self._type(then), self._type(otherwise)
        return entry

    def _amount(self, amount: Dim | None) -> dict[str, Any] | None:
        """Take the worst case of what depends on data. There may be none."""
        if amount is None or (worst := self._worst_case(amount)) is None:
            return None
        return {"formula": self._formulas.row_of(worst), "isExact": self._analysis.symbols.are_inputs(amount)}
