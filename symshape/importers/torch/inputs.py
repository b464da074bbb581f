"""The user's inputs: their sizes, the names of their symbols, and what the export guards of them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress

from symshape.dims import MAX_SIZE, Dim, Symbol, eq, ge, le, substitute, symbols_of
from symshape.errors import InputError
from symshape.importers.export_guards import EXPORT_GUARD
from symshape.importers.kit import Emitter, InputSymbols
from symshape.importers.torch.formulas import read_formula
from symshape.importers.torch.guards import without_implied
from symshape.importers.torch.saved import Reference, SavedProgram, SavedType
from symshape.ir import Tensor
from symshape.ir.types import ANY_SIZE

_LEAST_CHECKED = 3
"""The module checks no lower bound below this."""


class Inputs:
    def __init__(self, program: SavedProgram, dim_names: Mapping[str, str]) -> None:
        self._program = program
        self._sizes: dict[tuple[str, int | None], Dim] = {}
        """By input and axis, in the file's symbols, as are the `_sources`."""
        self._sources: dict[tuple[str, int | None], Dim] = {}
        self._recorded: dict[int | str, Dim] = {}
        roles = zip(program.graph.inputs, program.input_roles, strict=True)
        users = [given for given, role in roles if role.kind in ("user_input", "constant_input")]
        paths = program.paths if len(program.paths) == len(set(program.paths)) == len(users) else []
        for position, given in enumerate(users):
            for axis, size in self._read_sizes(given):
                for path in (f"flat_args_{position}", *paths[position : position + 1]):
                    self._sources[path, axis] = size
        self.symbols = InputSymbols(name for name, axis in self._sizes if axis is None)
        self._renamed: dict[Symbol, Dim] = {}
        self._name_symbols(dim_names)

    def _read_sizes(self, given: object) -> Iterator[tuple[int | None, Dim]]:
        if isinstance(given, int):
            yield None, int(given)
        if not isinstance(given, Reference) or (saved := self._program.graph.types.get(given.name)) is None:
            return
        for axis, size in [*enumerate(saved.sizes), (None, saved.formula)]:
            if size is not None:
                self._sizes[given.name, axis] = read_formula(str(size))
                yield axis, self._sizes[given.name, axis]

    def _name_symbols(self, dim_names: Mapping[str, str]) -> None:
        """A symbol is called as its `Dim`, or else after the first axis that shows it, alone if possible."""
        for source, dim_name in dim_names.items():
            with suppress(InputError, ValueError):
                (symbol,) = symbols_of([read_formula(source, self._sources)])
                (name,) = symbols_of([read_formula(dim_name)])
                if symbol not in self._renamed and name.name not in self.symbols.taken:
                    self._renamed[symbol] = name
                    self.symbols.taken.add(name.name)
        for (input_name, axis), size in sorted(self._sizes.items(), key=_naming_order):
            for symbol in symbols_of([size]):
                if symbol in self._renamed:
                    continue
                if axis is None:
                    self._renamed[symbol] = Symbol(input_name)  # as inference calls an integer input's element
                else:
                    place = axis if size == symbol else f"{axis}_base"
                    self._renamed[symbol] = self.symbols.made_up(input_name, place)

    def type_of(self, name: str) -> Tensor:
        saved = self._program.graph.types[name]
        sizes = (self._sizes[name, axis] for axis in range(len(saved.sizes)))
        return Tensor(saved.dtype, [substitute(size, self._renamed) for size in sizes])

    def recorded_type(self, saved: SavedType) -> Tensor:
        """Return what the file says of a result. It is only ever compared with what is inferred."""
        for size in saved.sizes:
            if size not in self._recorded:
                self._recorded[size] = ANY_SIZE
                with suppress(InputError):
                    self._recorded[size] = self._in_our_symbols(read_formula(str(size)))
        return Tensor(saved.dtype, [self._recorded[size] for size in saved.sizes])

    def _in_our_symbols(self, size: Dim) -> Dim:
        return substitute(size, self._renamed) if self._renamed.keys() >= set(symbols_of([size])) else ANY_SIZE

    def assume_guards(self, emitter: Emitter) -> None:
        """Assume what the exported module checks before it runs the graph. Coming last, it repeats no op's demand."""
        conditions = list(self._ranges())
        problems = []
        for guard in self._program.guards:
            try:
                conditions.append(read_formula(guard, self._sources))
            except InputError as error:
                problems.append(str(error))
        conditions = [substitute(condition, self._renamed) for condition in conditions]
        for (name, axis), size in self._sizes.items():
            if axis is None:
                conditions.append(eq(Symbol(name), substitute(size, self._renamed)))
        for condition in without_implied(conditions):
            emitter.assume(condition, EXPORT_GUARD)
        if problems:
            emitter.add("warn", text=f"{len(problems)} of its guards are left out; {problems[0]}")

    def _ranges(self) -> Iterator[Dim]:
        for text, (low, high) in self._program.ranges.items():
            with suppress(InputError):  # it is then of no input, as each of their sizes has been read
                if (size := read_formula(text)) not in self._sizes.values():
                    continue
                if low is not None and low >= _LEAST_CHECKED:
                    yield ge(size, low)
                if high is not None and high < MAX_SIZE - 1:
                    yield le(size, high)


def _naming_order(entry: tuple[tuple[str, int | None], Dim]) -> tuple[bool, bool]:
    (_, axis), size = entry
    return axis is None, not isinstance(size, Symbol)
