"""The cases that rearrange, reduce, pool and multiply sparse tensors."""

from functools import partial

import paddle
from paddle import _C_ops, sparse

from tests.importers.paddle.functions import on_sparse, to_coo, to_csr, with_csr
from tests.importers.paddle.recipes import by_data, on_gpu, through_twin

IN_BOTH_LAYOUTS = {
    "full_like": lambda x: _C_ops.sparse_full_like(x, 2.5, paddle.float32),
    "softmax": sparse.nn.functional.softmax,
    "transpose": partial(sparse.transpose, perm=[1, 0]),
    "reshape": lambda x: sparse.reshape(x, [-1, 2]),
    "slice": lambda x: sparse.slice(x, [1], [-5], [4]),
    "sum": partial(sparse.sum, axis=-1, keepdim=True),
    "mask_as": lambda x: _C_ops.sparse_mask_as(x.to_dense().cos(), x),
    "multiply": lambda x: sparse.multiply(x, sparse.sin(x)),
    "sum_of_two": lambda x: sparse.subtract(sparse.add(x, sparse.sin(x)), sparse.tan(x)),
}

SPARSE_NETWORKS = {
    **{f"{name}_coo": by_data(on_sparse(to_coo, function)) for name, function in IN_BOTH_LAYOUTS.items()},
    **{f"{name}_csr": with_csr(to_csr, op, op, {"coo": "csr"}) for name, op in IN_BOTH_LAYOUTS.items()},
    "multiply_other_sites": by_data(lambda x, y: sparse.multiply(to_coo(x), to_coo(y)).values()),
    "sparse_products": on_gpu(
        lambda x, row, matrix: [sparse.mv(to_coo(x), row), sparse.addmm(x @ matrix, to_coo(x), matrix, 0.5, 2.0)],
        lambda x, row, matrix: [to_coo(x).to_dense() @ row, (x * 0.5 + to_coo(x).to_dense() * 2) @ matrix],
    ),
    "matmul_coo_coo": through_twin(
        lambda square: to_coo(square, 3).to_dense() @ to_coo(square * 2, 3).to_dense(),
        lambda square: sparse.multiply(to_coo(square, 3), to_coo(square * 2, 3)).to_dense(),
        {"multiply_coo": "matmul_coo"},
    ),
    "sparse_sums": by_data(
        lambda cube: [
            (total.values(), total.to_dense())
            for total in (
                sparse.sum(to_coo(cube, 3), keepdim=True),
                sparse.sum(to_coo(cube, 3), 1),
                sparse.sum(to_coo(cube, 2), 2),
                sparse.sum(to_coo(cube, 2), 0, keepdim=True),
            )
        ]
    ),
    "sparse_total": lambda cube: sparse.sum(to_coo(cube, 3)).to_dense(),
    "sparse_softmaxes": lambda cube: [
        sparse.nn.functional.softmax(to_coo(cube, dims), axis).to_dense() for dims, axis in ((3, 1), (2, 0), (2, 2))
    ],
    "sparse_max_pool": by_data(
        lambda pixels: on_sparse(
            partial(to_coo, sparse_dims=4),
            lambda x: _C_ops.sparse_maxpool(x, [1, 2, 3], [0, 1, 1], [1, 1, 1], [1, 2, 1]),
        )(pixels.unsqueeze(1))
    ),
}

for name in ("sparse_products", "matmul_coo_coo"):
    SPARSE_NETWORKS[f"{name}_as_csr"] = SPARSE_NETWORKS[name]._replace(
        renamed={**SPARSE_NETWORKS[name].renamed, "coo": "csr"}
    )
