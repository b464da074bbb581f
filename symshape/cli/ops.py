"""symshape ops: list the ops of a format that have a rule, and whether they lower."""

from __future__ import annotations

import pkgutil
from argparse import ArgumentParser, Namespace

from symshape.cli.failures import Status
from symshape.cli.options import add_plugins
from symshape.importers.formats import OP_TABLES
from symshape.wording import printable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("format", choices=OP_TABLES)
    add_plugins(parser)


def execute(options: Namespace) -> Status:
    listing = pkgutil.resolve_name(f"symshape.importers.{OP_TABLES[options.format]}").listing()
    width = max(map(len, listing))
    for name, lowers in listing.items():
        print(f"{printable(name):{width}}  {'lowers' if lowers else 'shapes only'}")
    return Status.FINE
