"""What is known about sizes: the fact store with its prover, the reduction of facts, and the constraint graph."""

from symshape.constraints.facts import ClashError, Fact, Facts
from symshape.constraints.symbols import SymbolInfo, SymbolTable

__all__ = ["ClashError", "Fact", "Facts", "SymbolInfo", "SymbolTable"]
