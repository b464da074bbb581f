"""Whatever the text, the parsers of dims and types give a result or an InputError."""

from hypothesis import given, settings
from hypothesis import strategies as st

from symshape.dims import evaluate, parse, show, symbols_of
from symshape.errors import InputError
from symshape.ir.syntax.types import parse_type

WORDS = "N m größe 0 1 7 99999999999999999999 + - * // % ** ( ) , min max broadcast == < if else and or not . / ²"
TYPE_WORDS = "[ ] [ ] * ? coo csr nnz coalesced sequence optional opaque float32 ( ) , N 2"


def texts(words):
    return st.lists(st.sampled_from(words.split()) | st.text(max_size=2), max_size=9).map(" ".join)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(texts(WORDS))
def test_dims(text):
    try:
        dim = parse(text)
    except InputError:
        return
    sizes = dict.fromkeys(symbols_of([dim]), 3)
    assert evaluate(parse(show(dim)), sizes) == evaluate(dim, sizes)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(["float32[", "float32[N, 2]", "sequence(int8[", "optional(", "opaque("]), texts(TYPE_WORDS))
def test_types(start, rest):
    try:
        found = parse_type(start + rest)
    except InputError:
        return
    assert parse_type(str(found)) is found
