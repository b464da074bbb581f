"""Classifiers and regressors. Linear ones are translated, and trees and support vector machines have shape rules."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from symshape.dims import ge
from symshape.errors import InputError
from symshape.importers.onnx.composing import choice, demand, plus, sizes, without_kernel
from symshape.importers.onnx.node import ML, TRANSLATORS, Node, Outputs, shape_rule, translates
from symshape.importers.onnx.ops.ml.features import demand_vector_or_matrix, floats, listed
from symshape.ir import Context, Tensor

_TRANSFORMS = {"NONE": "identity", "SOFTMAX": "softmax", "LOGISTIC": "sigmoid", "SOFTMAX_ZERO": "", "PROBIT": ""}
_TREES = ("TreeEnsemble", "TreeEnsembleClassifier", "TreeEnsembleRegressor")
_MACHINES = ("SVMClassifier", "SVMRegressor")

_transformed_otherwise = without_kernel(f"{ML} linear models with PROBIT or SOFTMAX_ZERO")


def _linear_scores(node: Node, columns: int, intercepts: Sequence[float]) -> SSAValue:
    """onnxruntime takes fewer features than there are coefficients for, and then ignores the last coefficients."""
    coefficients = node.numbers("coefficients")
    if columns < 1:
        raise InputError("it has no class or target")
    demand_vector_or_matrix(node, node.input(0))
    rows = node.one("as_matrix", floats(node, node.input(0)), axis=-1)
    features = node.size(rows, 1)
    most = len(coefficients) // columns
    demand(node, features, "less_equal", most, f"there are coefficients for {most} features")
    used = node.one(
        "slice", node.constant(coefficients, "float32"), [0], sizes(node, node.one("mul", features, columns))
    )
    scores = node.one("gemm", rows, node.one("reshape", used, sizes(node, columns, features)), transpose_b=True)
    return plus(node, scores, node.constant(intercepts, "float32") if len(intercepts) == columns else None)


def _transformed(node: Node, scores: SSAValue) -> SSAValue:
    op = choice(node, "post_transform", "NONE", _TRANSFORMS)
    return node.one(op, scores) if op else _transformed_otherwise(node, scores)


@translates("LinearRegressor", domain=ML)
def linear_regressor(node: Node) -> Outputs:
    """onnxruntime applies nothing but a probit to a single target."""
    targets = node.integer("targets", 1)
    scores = _linear_scores(node, targets, node.numbers("intercepts", ()))
    return scores if targets == 1 and node.string("post_transform", "") != "PROBIT" else _transformed(node, scores)


@translates("LinearClassifier", domain=ML)
def linear_classifier(node: Node) -> Outputs:
    labels = listed(node, "classlabels")
    intercepts = node.numbers("intercepts")
    if len(labels) < max(len(intercepts), 2):
        raise InputError(f"there are {len(labels)} labels for {max(len(intercepts), 2)} classes")
    scores = _linear_scores(node, len(intercepts), intercepts)
    if len(intercepts) > 1:
        return [
            node.one("gather", node.constant(labels), node.one("argmax", scores, axis=1)),
            _transformed(node, scores),
        ]
    # One score decides between two classes.
    both = node.one("concat", node.one("neg", scores), scores, axis=1)
    label = node.one("gather", node.constant(labels), node.one("argmax", both, axis=1))
    if node.string("post_transform", "") in ("LOGISTIC", "PROBIT"):
        return [label, _transformed(node, both)]
    return [label, node.one("add", both, node.constant([1, 0], "float32"))]


@shape_rule(*_TREES, *_MACHINES, domain=ML, translated=False)
def prediction(
    cx: Context, x: Tensor, *, features: int, at_least: bool, columns: int, labels: str, scores: str | None
) -> tuple[Tensor, Tensor]:
    """Return the labels and the scores, whose dtypes the attributes name. A vector is one row."""
    cx.check(columns > 0, "it has no class or target")
    rows, given = (1, *x.shape) if x.dims and x.rank == 1 else cx.shape(x, 2, "the input")
    if at_least:
        cx.check(features <= 1 or x.dims is None or x.rank == 2, "onnxruntime finds only one feature in a vector")
        cx.require(ge(given, features), f"the trees read {features} features")
    else:
        cx.equal(given, features, "given and expected numbers of features")
    return Tensor(labels, (rows,)), Tensor(scores or x.dtype, (rows, columns))


def _predict(node: Node, features: int, columns: int) -> Outputs:
    is_classifier = node.op_type.endswith("Classifier")
    label, scores = TRANSLATORS.by_shape_rule(
        node,
        f"{ML}.{node.op_type}",
        node.input(0),
        features=features,
        at_least=node.op_type in _TREES,
        columns=columns,
        labels=listed(node, "classlabels").dtype.name if is_classifier else "int64",
        scores=None if node.op_type == "TreeEnsemble" else "float32",
    )
    return [label, scores] if is_classifier else scores


@translates(*_TREES, domain=ML, lowers=False)
def tree_ensemble(node: Node) -> Outputs:
    read = node.integers("nodes_featureids", ())
    if node.op_type != "TreeEnsemble":  # which lists its leaves apart
        modes = node.strings("nodes_modes", ())
        read = tuple(feature for feature, mode in zip(read, modes, strict=True) if mode != "LEAF")
    columns = len(listed(node, "classlabels")) if node.op_type.endswith("Classifier") else node.integer("n_targets")
    return _predict(node, max(read, default=-1) + 1, columns)


@translates("SVMRegressor", domain=ML, lowers=False)
def svm_regressor(node: Node) -> Outputs:
    if vectors := node.integer("n_supports", 0):
        return _predict(node, len(node.numbers("support_vectors")) // vectors, 1)
    return _predict(node, len(node.numbers("coefficients")), 1)


@translates("SVMClassifier", domain=ML, lowers=False)
def svm_classifier(node: Node) -> Outputs:
    """With support vectors and no probabilities, each pair of classes has a score, and two classes have two."""
    classes = len(listed(node, "classlabels"))
    if not (vectors := sum(node.integers("vectors_per_class", ()))):
        return _predict(node, len(node.numbers("coefficients")) // classes, classes)
    columns = classes if node.numbers("prob_a", ()) else max(classes * (classes - 1) // 2, 2)
    return _predict(node, len(node.numbers("support_vectors")) // vectors, columns)
