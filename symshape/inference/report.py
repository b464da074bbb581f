"""The report: an analysis as plain data."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from symshape.constraints import SymbolInfo
from symshape.dims import Dim, show, symbols_of
from symshape.inference.queries import Queries
from symshape.ir import OpaqueType, OptionalType, SequenceType, Tensor, Type
from symshape.ir.provenance import describe_source

FORMAT = 1


def build_report(analysis: Queries) -> dict[str, Any]:
    entries: dict[Type, dict[str, Any]] = {}
    values = {}
    for name, found in analysis.types().items():
        if (entry := entries.get(found)) is None:
            entry = entries[found] = _value(found)
        values[name] = copy = entry.copy()
        if copy["shape"] is not None:
            copy["shape"] = copy["shape"].copy()
    sizes = {dim for found in entries for dim in _reported_dims(found)}
    used = set(symbols_of(sizes | {fact.condition for fact in analysis.reduced_facts}))
    symbols = analysis.symbols
    return {
        "format": FORMAT,
        "inputs": analysis.inputs,
        "outputs": analysis.outputs,
        "symbols": {s.name: _symbol(info) for s, info in symbols.items() if info.kind == "input" or s in used},
        "values": values,
        "constraints": [{key: text for key, text in vars(c).items() if text} for c in analysis.constraints],
        "unchecked": list(map(vars, analysis.unchecked)),
        "warnings": analysis.warnings,
    }


def _reported_dims(found: Type) -> Iterable[Dim]:
    if isinstance(found, Tensor) and found.nnz is None:
        return found.dims or ()
    return found.as_written().all_dims()


def reported_dim(dim: Dim | None) -> int | str | None:
    if dim is None:
        return None
    return int(dim) if isinstance(dim, int) else show(dim)


def _shape(dims: Iterable[Dim | None] | None) -> list[int | str | None] | None:
    return None if dims is None else list(map(reported_dim, dims))


def _value(found: Type) -> dict[str, Any]:
    match found:
        case Tensor():
            entry: dict[str, Any] = {"dtype": found.dtype, "shape": _shape(found.dims)}
            if found.layout != "dense":
                entry |= {"layout": found.layout, "nnz": reported_dim(found.nnz)}
            if found.layout == "coo":
                entry["sparse_dims"] = found.sparse_dims
            return entry
        case SequenceType():
            length = reported_dim(found.length)
            item = _shape(found.dims)
            return {"dtype": found.dtype, "shape": None, "type": "sequence", "length": length, "item_shape": item}
        case OptionalType():
            return _value(found.element) | {"optional": True}
    assert isinstance(found, OpaqueType)
    return {"dtype": None, "shape": None, "type": found.kind}


def _symbol(info: SymbolInfo) -> dict[str, Any]:
    entry: dict[str, Any] = {"kind": info.kind}
    if info.original is not None:
        entry["name"] = info.original
    if info.made_up:
        entry["generated"] = True
    if info.source is not None:
        entry["source"] = describe_source(info.source)
    if info.kind == "unknown":
        entry["reason"] = info.why
    return entry
