"""Loss functions."""

from symshape.importers.onnx.node import Node, Outputs, plain, translates

plain("NegativeLogLikelihoodLoss", "nll_loss", "reduction", "ignore_index")


@translates("SoftmaxCrossEntropyLoss")
def softmax_cross_entropy_loss(node: Node) -> Outputs:
    log_probabilities = node.one("log_softmax", node.input(0), axis=1)
    reduction = node.string("reduction", "mean")
    ignored = node.integer("ignore_index", None)
    loss = node.one("nll_loss", log_probabilities, *node.inputs[1:], reduction=reduction, ignore_index=ignored)
    return [loss, log_probabilities]
