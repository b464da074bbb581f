"""Ops on strings."""

from symshape.errors import InputError
from symshape.importers.onnx.node import Node, Outputs, plain, translates

plain("StringConcat", "string_concat")
plain("StringSplit", "string_split", "delimiter", max_splits="maxsplit")


@translates("RegexFullMatch")
def regex_full_match(node: Node) -> Outputs:
    return node.one("regex_full_match", node.input(0), pattern=node.string("pattern", ""))


@translates("StringNormalizer")
def string_normalizer(node: Node) -> Outputs:
    action = node.string("case_change_action", "NONE")
    return node.one(
        "string_normalize",
        node.input(0),
        stopwords=node.strings("stopwords", ()),
        case_sensitive=node.flag("is_case_sensitive"),
        case="keep" if action == "NONE" else action.lower(),
        locale=node.string("locale", ""),
    )


@translates("TfIdfVectorizer")
def tf_idf_vectorizer(node: Node) -> Outputs:
    integers = node.integers("pool_int64s", ())
    strings = node.strings("pool_strings", ())
    if bool(integers) == bool(strings):
        raise InputError("exactly one of the attributes 'pool_int64s' and 'pool_strings' must list n-grams")
    return node.one(
        "tf_idf",
        node.input(0),
        pool=integers or strings,
        starts=node.integers("ngram_counts"),
        columns=node.integers("ngram_indexes"),
        lengths=(node.integer("min_gram_length"), node.integer("max_gram_length")),
        max_skip=node.integer("max_skip_count"),
        mode=node.string("mode"),
        weights=node.numbers("weights", ()),
    )
