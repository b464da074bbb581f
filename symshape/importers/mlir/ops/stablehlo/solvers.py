"""`cholesky`, `triangular_solve`, and the calls of LAPACK that JAX makes for these and for `eigh` on a CPU.

Where LAPACK would report a failure, the kernels raise an error. So its status is always 0.
"""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.importers.mlir.node import Node, Outputs, translates
from symshape.importers.mlir.ops.stablehlo.custom_calls import CUSTOM_CALLS, call_config

_TRANSPOSITIONS = {"N": "NO_TRANSPOSE", "T": "TRANSPOSE", "C": "ADJOINT"}


def _transposed(node: Node, x: SSAValue) -> SSAValue:
    return node.one("transpose_matrices", x)


def _factor(node: Node, is_lower: bool) -> SSAValue:
    if is_lower:
        return node.one("cholesky", node.input(0))
    # If the transpose of `a` is `l @ l^H`, then `a` is `u^H @ u` with `u` the transpose of `l`.
    return _transposed(node, node.one("cholesky", _transposed(node, node.input(0))))


@translates("stablehlo.cholesky")
def _cholesky(node: Node) -> Outputs:
    return _factor(node, node.flag("lower"))


def _solution(node: Node, is_left: bool, is_lower: bool, is_unit: bool, transposition: str) -> SSAValue:
    a = node.input(0)
    b = node.input(1)
    node.add(
        "expect_shapes", a, b, patterns=("matrix: *batch n n", f"right-hand side: *batch {'n _' if is_left else '_ n'}")
    )
    if is_unit:
        strict = node.one("trilu", a, -1 if is_lower else 1, upper=not is_lower)
        positions = node.one("arange", 0, node.size(a, -1), 1)
        a = node.one("where", node.one("equal", node.one("unsqueeze", positions, [1]), positions), 1, strict)
    else:
        a = node.one("trilu", a, upper=not is_lower)
    if transposition == "ADJOINT":
        a = node.one("conj", a)
    # `x @ a == b` is the transpose of a system with the matrix on the left.
    if is_left == (transposition != "NO_TRANSPOSE"):
        a = _transposed(node, a)
    if is_left:
        return node.one("solve", a, b)
    return _transposed(node, node.one("solve", a, _transposed(node, b)))


@translates("stablehlo.triangular_solve")
def _triangular_solve(node: Node) -> Outputs:
    is_unit = node.flag("unit_diagonal")
    return _solution(node, node.flag("left_side"), node.flag("lower"), is_unit, node.string("transpose_a"))


def option(node: Node, name: str) -> str:
    """LAPACK's options are letters, and come as their codes."""
    return chr(call_config(node)[name])


def success(node: Node) -> SSAValue:
    return node.one("full", node.one("shape_of", node.input(0), end=-2), node.constant(0, "int32"))


def _potrf(node: Node) -> Outputs:
    """The other triangle keeps the operand's elements."""
    is_lower = option(node, "uplo") == "L"
    rest = node.one("trilu", node.input(0), 1 if is_lower else -1, upper=is_lower)
    return node.one("add", _factor(node, is_lower), rest), success(node)


def _syevd(node: Node) -> Outputs:
    values, vectors = node.add("eigh", node.input(0), upper=option(node, "uplo") == "U")
    return vectors, values, success(node)


def _trsm(node: Node) -> Outputs:
    if node.has(2) and node.rank_of(2) == 0:
        node.unknown("with a factor for the right-hand side")
    is_left = option(node, "side") == "L"
    is_lower = option(node, "uplo") == "L"
    is_unit = option(node, "diag") == "U"
    return _solution(node, is_left, is_lower, is_unit, _TRANSPOSITIONS[option(node, "trans_x")])


CUSTOM_CALLS.update({f"lapack_{precision}potrf_ffi": _potrf for precision in "sdcz"})
CUSTOM_CALLS.update({f"lapack_{precision}trsm_ffi": _trsm for precision in "sdcz"})
CUSTOM_CALLS.update({f"lapack_{name}evd_ffi": _syevd for name in ("ssy", "dsy", "che", "zhe")})
