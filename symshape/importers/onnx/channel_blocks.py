"""How many channels make a block in a model's NCHWc ops. The CPU that saved the model decides, and is not recorded."""

from onnx import GraphProto, ModelProto

from symshape.errors import InputError

NCHWC = "com.microsoft.nchwc"
BLOCK_SIZES = (8, 16)
METADATA_KEY = "nchwc_block_size"


def channel_block(model: ModelProto) -> int | None:
    """Return the block size that the user states in the metadata, or else the only one that fits the weights."""
    if all(opset.domain != NCHWC for opset in model.opset_import):
        return None
    fitting = _fitting_sizes(model.graph)
    for entry in model.metadata_props:
        if entry.key == METADATA_KEY:
            if entry.value not in map(str, fitting):
                raise InputError(f"{METADATA_KEY} is {entry.value!r}, but the weights allow only {fitting}")
            return int(entry.value)
    return fitting[0] if len(fitting) == 1 else None


def _fitting_sizes(graph: GraphProto) -> list[int]:
    shapes = {tensor.name: tensor.dims for tensor in graph.initializer}
    fitting = list(BLOCK_SIZES)
    filter_counts = {}
    for node in graph.node:
        if node.domain != NCHWC or not node.input or not node.output:
            continue
        if node.op_type == "Conv" and len(node.input) > 1 and len(shapes.get(node.input[1], ())) == 4:
            # Filters come in whole blocks, and so do their channels unless they fill less than one.
            filters, channels = shapes[node.input[1]][:2]
            fitting = [size for size in fitting if filters % size == 0 and (channels < size or channels % size == 0)]
            filter_counts[node.output[0]] = filters
        elif node.op_type == "ReorderOutput" and node.input[0] in filter_counts:
            kept = next((attribute.i for attribute in node.attribute if attribute.name == "channels"), 0)
            fitting = [size for size in fitting if filter_counts[node.input[0]] - kept < size]
    return fitting
