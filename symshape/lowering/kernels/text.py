"""Kernels on strings, which only the host can hold."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from symshape.lowering.codegen.kernel_lookup import Refusal, implements
from symshape.lowering.kernels.arrays import Array, xp


@implements("string_concat", extra_dtypes=["object"])
def string_concat(x: Array, y: Array) -> Array:
    return np.asarray(x + y, object)


@implements("string_split", extra_dtypes=["object"])
def string_split(x: Array, *, delimiter: str = "", max_splits: int = -1) -> tuple[Array, Array]:
    rows = [text.split(delimiter, max_splits) if delimiter else text.strip().split(None, max_splits) for text in x.flat]
    counts = np.array([len(row) for row in rows], np.int64)
    parts = np.full((x.size, counts.max(initial=0)), "", object)
    for padded, row in zip(parts, rows, strict=True):
        padded[: len(row)] = row
    return parts.reshape(*x.shape, parts.shape[1]), counts.reshape(x.shape)


@implements(
    "string_normalize",
    extra_dtypes=["object"],
    refuses=[
        Refusal(
            "a locale other than English", when=lambda locale: locale not in ("", "C") and not locale.startswith("en")
        )
    ],
)
def string_normalize(
    x: Array, *, stopwords: Sequence[str] = (), case_sensitive: bool = False, case: str = "keep", locale: str = ""
) -> Array:
    fold = str if case_sensitive else str.lower
    dropped = set(map(fold, stopwords))
    recase = {"lower": str.lower, "upper": str.upper}.get(case, str)
    words = [recase(word) for word in x.flat if fold(word) not in dropped]
    return np.array(words or [""], object).reshape(*x.shape[:-1], -1)


def _reads_differently_in_python(pattern: str) -> bool:
    """Whether `re` rejects the pattern, or may give it another meaning than RE2 does."""
    if re.search(r"\[:|\\[sS]|\(\?[a-z]*i|\{,|\$(?!\)*\Z)", pattern):
        return True
    try:
        re.compile(pattern, re.ASCII)
    except re.error:
        return True
    return False


@implements(
    "regex_full_match",
    extra_dtypes=["object"],
    refuses=[Refusal("a pattern that Python reads differently", when=_reads_differently_in_python)],
)
def regex_full_match(x: Array, *, pattern: str) -> Array:
    matches = re.compile(pattern, re.ASCII).fullmatch
    return np.array([matches(text) is not None for text in x.flat], bool).reshape(x.shape)


@implements("tf_idf", host=["x"], extra_dtypes=["object"])
def tf_idf(
    x: Array,
    *,
    pool: Sequence[int | str],
    starts: Sequence[int],
    columns: Sequence[int],
    lengths: Sequence[int],
    max_skip: int = 0,
    mode: str = "TF",
    weights: Sequence[float] = (),
) -> Array:
    grams = [
        tuple(pool[first : first + length])
        for length, (begin, end) in enumerate(pairwise([*starts, len(pool)]), 1)
        for first in range(begin, end, length)
    ]
    numbers = {gram: number for number, gram in enumerate(grams)}
    rows = np.atleast_2d(x).tolist()
    counts = np.zeros((len(rows), len(columns)), np.float32)
    for found, row in zip(counts, rows, strict=True):
        for gram in _skip_grams(row, range(lengths[0], min(lengths[1], len(starts)) + 1), max_skip):
            if gram in numbers:
                found[numbers[gram]] += 1
    if mode != "TF":
        counts = (np.minimum(counts, 1) if mode == "IDF" else counts) * np.array(weights or 1, np.float32)
    result = np.zeros((len(rows), max(columns) + 1), np.float32)
    np.add.at(result.T, list(columns), counts.T)
    return xp.asarray(result.reshape(*x.shape[:-1], result.shape[1]))


def _skip_grams(row: Sequence[int | str], lengths: range, max_skip: int) -> list[tuple[int | str, ...]]:
    return [
        tuple(row[first : first + step * length : step])
        for length in lengths
        for step in range(1, 2 if length == 1 else min(max_skip, len(row)) + 2)
        for first in range(len(row) - step * (length - 1))
    ]
