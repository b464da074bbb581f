import numpy as np
import pytest

import symshape
from tests.rules.single_op import assert_agrees, inferred, integers, program_of


def strings(*texts):
    return np.array(texts, object)


def test_string_concat_broadcasts():
    assert_agrees("StringConcat", strings(["a"], ["é"]), strings("", "b", "c"))


@pytest.mark.parametrize("attributes", [{}, {"delimiter": ","}, {"maxsplit": 1}, {"delimiter": " ", "maxsplit": 0}])
@pytest.mark.parametrize("x", [strings(), strings(" a,b  c d ", "e,,f")])
def test_string_split(attributes, x):
    assert_agrees("StringSplit", x, outputs=2, **attributes)


@pytest.mark.parametrize("x", [strings("The"), strings(["The", "cat", "the"])])
@pytest.mark.parametrize("attributes", [{}, {"stopwords": ["the"]}, {"stopwords": ["the"], "is_case_sensitive": 1}])
def test_string_normalizer(x, attributes):
    assert_agrees("StringNormalizer", x, case_change_action="UPPER", locale="C", reference=x.ndim == 2, **attributes)


def test_regex_full_match():
    assert_agrees("RegexFullMatch", strings("a1", "a1x", "é1", "a٣"), pattern=r"\w\d+")


@pytest.mark.parametrize("pattern", ["[[:alpha:]]", r"\pL", "(?i)é"])
def test_a_pattern_that_python_reads_differently_is_refused(pattern):
    with pytest.raises(symshape.UnsupportedError, match="a pattern that Python reads differently"):
        symshape.compile(program_of("regex_full_match", "object[N]", pattern=pattern))


@pytest.mark.parametrize("shape", [(0,), (1,), (20,), (3, 9)])
@pytest.mark.parametrize(("mode", "shortest", "skip"), [("TF", 1, 0), ("IDF", 2, 1), ("TFIDF", 1, 30)])
def test_tf_idf(shape, mode, shortest, skip):
    pool = {"pool_int64s": [0, 2, 1, 1, 2, 0, 0, 1, 2], "ngram_counts": [0, 2, 6], "ngram_indexes": [0, 1, 2, 3, 4]}
    search = {"min_gram_length": shortest, "max_gram_length": 3, "max_skip_count": skip}
    assert_agrees("TfIdfVectorizer", integers(*shape), mode=mode, weights=[0.5, 1.0, 2.0, 3.0, 4.0], **pool, **search)


@pytest.mark.parametrize(
    ("op", "operands", "attributes", "message"),
    [
        ("string_concat", ("float32[N]", "float32[N]"), {}, "must be a string"),
        ("string_normalize", ("object[2, N]",), {}, "one row"),
        ("tf_idf", ("int64[N]",), {"pool": [1], "starts": [0], "columns": [0], "lengths": [2, 1]}, "from 2 to 1"),
        ("tf_idf", ("int64[N]",), {"pool": [1, 2], "starts": [0], "columns": [0], "lengths": [1, 1]}, "2 n-grams"),
        ("tf_idf", ("int64[N]",), {"pool": [1], "starts": [0, 0], "columns": [0], "lengths": [1, 1]}, "whole n-grams"),
    ],
)
def test_bad_use_is_explained(op, operands, attributes, message):
    with pytest.raises(symshape.ShapeError, match=message):
        inferred(op, *operands, **attributes)
