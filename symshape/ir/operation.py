"""What every op of the dialect shares: its text and its verifier are written elsewhere, in our own terms."""

from __future__ import annotations

from abc import ABCMeta
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, cast

from xdsl import irdl
from xdsl.utils.exceptions import VerifyException

from symshape.errors import InputError

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer


class Syntax(NamedTuple):
    """How a class's text is read and written. `ir.syntax` gives each class its own."""

    read: Callable[[Any, Any], Any]
    """Takes the parser and the class."""
    write: Callable[[Printer, Any], None]


class Concrete(ABCMeta):
    """For a class below one of xDSL's abstract ones. Their `isinstance` searches all subclasses for virtual ones."""

    __instancecheck__ = type.__instancecheck__
    __subclasscheck__ = type.__subclasscheck__


class DialectOp(irdl.IRDLOperation, metaclass=Concrete):
    SYNTAX: ClassVar[Syntax]

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return cast("Self", cls.SYNTAX.read(parser, cls))

    def print(self, printer: Printer) -> None:
        self.SYNTAX.write(printer, self)

    def check(self) -> None:
        """Raise an InputError if the op is malformed. Inference asks this too, as it does not verify a module."""

    def verify_(self) -> None:
        try:
            self.check()
        except InputError as error:
            raise VerifyException(str(error)) from None
