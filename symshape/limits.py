"""Limits on what symshape accepts, each well above what real programs need."""

MAX_FILE_BYTES = 2**31  # protobuf's own limit; larger models keep their weights in external files
MAX_TEXT_BYTES = 2**29
MAX_OPS = 2_000_000  # after functions are expanded
MAX_RANK = 64  # NumPy's own limit
MAX_REGION_DEPTH = 32
MAX_REGION_VISITS = 50_000  # a loop's body is inferred a few times, and each visit counts once for each level
MAX_CALL_DEPTH = 32
MAX_EXPRESSION_DEPTH = 40
MAX_EXPRESSION_SIZE = 20_000  # symbols and operators in one dim
MAX_EXPONENT = 64
MAX_INTEGER_BITS = 4096
MAX_RANDOM_ELEMENTS = 2**30  # in one made-up input
MAX_CONTENTS = 256  # elements of a tensor whose contents are tracked or folded
