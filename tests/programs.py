"""Programs from text, for the tests of the library."""

import symshape
from symshape.ir.syntax.program import parse_program


def read(text):
    import symshape.rules  # noqa: F401

    return parse_program(text)


def analyse(text, **options):
    return symshape.infer(read(text), **options)


def shapes(analysis, *names):
    return [", ".join(map(str, analysis.shape(name))) for name in names]


def constraints(analysis):
    return sorted(constraint.expr for constraint in analysis.constraints)
