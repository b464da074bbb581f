"""Reading ops, regions and functions. The generic form is read here, and each custom one by its entry in `FORMS`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from symshape.errors import InputError, LimitError
from symshape.importers.mlir.records import Block, Module, Operation, Value
from symshape.importers.mlir.syntax.attributes import ALIAS, AttributeReader
from symshape.importers.mlir.syntax.scanner import STRING, WORD
from symshape.ir.declared import Declared
from symshape.limits import MAX_OPS, MAX_REGION_DEPTH
from symshape.wording import counted

Form = Callable[["Reader", Operation], None]
"""Reads what follows an op's name, fills in the op, and calls `op.gives` with its results' types."""

FORMS: dict[str, Form] = {}
"""By the op's name, or by `dialect.*` for all its others."""

_NAME = r"%([\w$.-]+)"
_VALUE = re.compile(rf"{_NAME}(?:#(\d{{1,9}}))?")
_RESULT = re.compile(rf"{_NAME}(?:\s*:\s*(\d{{1,9}}))?")
_LABEL = re.compile(r"\^[\w$.-]+")
_BLOB = re.compile(rf'([\w$.-]+|{STRING})\s*:\s*"(0x\w*)"')
_IMPLIED_DIALECTS = {"module": "builtin.module", "return": "func.return", "call": "func.call"}


def custom_form(*names: str) -> Callable[[Form], Form]:
    def register(form: Form) -> Form:
        FORMS.update(dict.fromkeys(names, form))
        return form

    return register


class Reader(AttributeReader):
    def __init__(self, text: str, filename: str) -> None:
        super().__init__(text, filename)
        self._scopes: list[dict[str, Sequence[Value]]] = [{}]
        self._ops = 0

    def module(self) -> Module:
        module = Module({})
        ops = []
        while self.at < len(self.text):
            if self.sees("{-#"):
                self._resources()
            elif alias := self.match(ALIAS):
                self._alias(alias[0], module)
            else:
                ops.append(self.operation())
        for op in Block([], ops).walk():
            if op.name == "func.func":
                op.regions = [body for body in op.regions if body.ops]
                module.functions[str(op.attributes.get("sym_name"))] = op
        return module

    def _alias(self, name: str, module: Module) -> None:
        self.expect("=")
        if self.sees("loc"):
            module.locations[name] = self.location()
        else:
            self.aliases[name] = self.type() if name.startswith("!") else self.attribute()

    def _resources(self) -> None:
        if (end := self.text.find("#-}", self.at)) < 0:
            self.fail("these resources never end")
        self.blobs.update((blob[1].strip('"'), blob[2]) for blob in _BLOB.finditer(self.text, self.at, end))
        self.move_to(end + len("#-}"))

    def location(self) -> str:
        return self.bracketed() if self.take("loc") else ""

    # Values.

    def operand(self) -> Value:
        start = self.at
        name, number = (self.match(_VALUE) or self.fail("expected a value, such as %x")).groups("0")
        values = next((scope[name] for scope in reversed(self._scopes) if name in scope), ())
        return values[int(number)] if int(number) < len(values) else self.fail("this value is not defined", start)

    def new_name(self) -> str:
        """Read the name of a value that a region will define."""
        return (self.match(_VALUE) or self.fail("expected a name, such as %x"))[1]

    def argument(self) -> Value:
        """Read `%name: type`, with any attributes and location."""
        name = self.new_name()
        self.expect(":")
        return Value(name, self.type(), None, self.more_attributes(), self.location())

    def _define(self, name: str, values: Sequence[Value], at: int) -> None:
        if name in self._scopes[-1]:
            self.fail(f"%{name} is defined twice", at)
        self._scopes[-1][name] = values

    # Ops.

    def more_attributes(self) -> dict[str, Any]:
        """Read a dictionary, if one stands here."""
        return self.dictionary() if self.sees("{") else {}

    def operation(self) -> Operation:
        start = self.at
        self._ops += 1
        if self._ops > MAX_OPS:
            self.fail(f"a program may have {MAX_OPS:,} ops at most", kind=LimitError)
        groups = self.separated(self._result_group) if self.sees("%") else []
        if groups:
            self.expect("=")
        op = self._generic() if self.sees('"') else self._custom()
        op.position = self.position(start)
        op.location = self.location()
        if (named := sum(count for _, count in groups)) != len(op.results) and groups:
            self.fail(f"{op.name} has {counted(len(op.results), 'result')}, but {named} are named", start)
        remaining = iter(op.results)
        for name, count in groups:
            values = [next(remaining) for _ in range(count)]
            for number, value in enumerate(values):
                value.name = name if count == 1 else f"{name}#{number}"
            self._define(name, values, start)
        return op

    def _result_group(self) -> tuple[str, int]:
        name, count = (self.match(_RESULT) or self.fail("expected a name, such as %x")).groups("1")
        return name, int(count)

    def _generic(self) -> Operation:
        op = Operation(self.string())
        self.generic_form(op)
        if op.name == "func.func" and op.regions:
            _hand_out_attributes(op)
        return op

    def generic_form(self, op: Operation) -> None:
        op.operands = self.listed("()", self.operand)
        if self.take("<"):
            op.attributes = self.dictionary()
            self.expect(">")
        if self.sees("("):
            op.regions = self.listed("()", self.region)
        op.attributes |= self.more_attributes()
        self.expect(":")
        self.typed_by_signature(op)

    def _custom(self) -> Operation:
        start = self.at
        word = (self.match(WORD) or self.fail("expected an op"))[0]
        op = Operation(_IMPLIED_DIALECTS.get(word, word))
        form = FORMS.get(op.name) or FORMS.get(f"{op.name.partition('.')[0]}.*")
        if form is None:
            self.fail(f"the syntax of {word} is not known: print the program in generic form", start)
        try:
            form(self, op)
        except InputError:
            raise
        except (LookupError, TypeError, ValueError) as error:
            self.fail(f"{op.name} is malformed ({error})", start)
        return op

    def typed_by_signature(self, op: Operation) -> None:
        start = self.at
        operands, results = self.signature()
        self.check_types(op.operands, operands, start)
        op.gives(*results)

    def check_types(self, values: Sequence[Value], types: Sequence[Declared], at: int) -> None:
        if len(values) != len(types):
            self.fail(f"there are {counted(len(types), 'type')} for {counted(len(values), 'operand')}", at)
        for value, declared in zip(values, types, strict=True):
            if value.type != declared:
                self.fail(f"%{value.name} was defined with another type", at)

    # Regions.

    def region(self, arguments: Sequence[Value] = ()) -> Block:
        """Read `{ ops }`. Its arguments are those that the op's form has read, or else stand in a label."""
        start = self.at
        self.expect("{")
        if self.match(_LABEL):
            arguments = self.listed("()", self.argument) if self.sees("(") else arguments
            self.expect(":")
        block = Block(list(arguments), [])
        with self._scope():
            for argument in arguments:
                self._define(argument.name, [argument], start)
            while not self.take("}"):
                if self.at == len(self.text):
                    self.fail("this region never ends: the file looks truncated", start)
                if self.sees("^"):
                    self.fail("a region may have only one block")
                block.ops.append(self.operation())
        return block

    @contextmanager
    def _scope(self) -> Iterator[None]:
        if len(self._scopes) > MAX_REGION_DEPTH + 2:  # the module and the function
            self.fail(f"regions may nest {MAX_REGION_DEPTH} deep at most", kind=LimitError)
        self._scopes.append({})
        yield
        self._scopes.pop()


def _hand_out_attributes(function: Operation) -> None:
    listed = function.attributes.get("arg_attrs")
    for argument, attributes in zip(
        function.regions[0].arguments, listed if type(listed) is tuple else (), strict=False
    ):
        argument.attributes = attributes if isinstance(attributes, dict) else {}
