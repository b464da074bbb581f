"""Maps from keys to numbers, which are opaque values."""

from symshape.ir import Context, OpaqueType, Tensor, op

MAPS = "maps"


@op
def rows_as_maps(cx: Context, x: Tensor, *, keys: tuple[int | str, ...]) -> OpaqueType:
    """A list with a dict for each row of a matrix. Its sizes are the numbers of rows and of keys."""
    rows, columns = cx.shape(x, 2)
    return OpaqueType(MAPS, (rows, cx.equal(columns, len(keys), "numbers of columns and of keys")))
