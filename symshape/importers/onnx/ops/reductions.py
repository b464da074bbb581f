"""Reductions and running totals."""

from symshape.importers.onnx.node import Node, Outputs, plain, translates

plain("CumSum", "cumsum", "exclusive", "reverse")
plain("CumProd", "cumprod", "exclusive", "reverse")
plain("LogCumSumExp", "logcumsumexp", "axis")

_REDUCTIONS = {
    "ReduceL1": "reduce_l1",
    "ReduceL2": "reduce_l2",
    "ReduceLogSum": "reduce_log_sum",
    "ReduceLogSumExp": "reduce_log_sum_exp",
    "ReduceMax": "reduce_max",
    "ReduceMean": "reduce_mean",
    "ReduceMin": "reduce_min",
    "ReduceProd": "reduce_prod",
    "ReduceSum": "reduce_sum",
    "ReduceSumSquare": "reduce_sum_square",
}


@translates(*_REDUCTIONS)
def reduce(node: Node) -> Outputs:
    return node.one(
        _REDUCTIONS[node.op_type],
        node.input(0),
        node.input_or_attribute(1, "axes"),
        keepdims=node.flag("keepdims", True),
        empty_is_noop=node.flag("noop_with_empty_axes"),
    )


@translates("ArgMax", "ArgMin")
def position_of_extreme(node: Node) -> Outputs:
    return node.one(
        node.op_type.lower(),
        *node.inputs,
        axis=node.integer("axis", 0),
        keepdims=node.flag("keepdims", True),
        last=node.flag("select_last_index"),
    )
