"""What is known of an op besides its rule. Inference, passes and lowering read these, and never an op's name."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from symshape.dims import Dim


@dataclass(frozen=True)
class Traits:
    """Each is a keyword of `@op`. Operands are named as the rule names them, a list of operands too."""

    keeps_dtype: bool = False
    """Every result has the first operand's dtype, which is then known even where the rule gives up."""
    sparse: bool = False
    """The rule takes sparse operands too, and checks their layouts itself."""
    keeps_sites: bool = False
    """Of a sparse first operand, the result stores the same sites."""
    random: bool = False
    """The results differ from run to run."""
    pure: bool = False
    """It runs at all sizes and on all elements, so that xDSL's `dce` and `cse` may remove it."""
    literal: bool = False
    """Its attributes spell its result out."""
    opaque: bool = False
    """Nothing is known of what it computes or demands."""
    elementwise: bool = False
    """Each element of the result follows from the matching ones of the operands, which broadcast."""
    monotone: bool = False
    """It is elementwise, and on either side of 0 the result only rises or only falls with each operand."""
    polynomial: Callable[..., Dim] | None = None
    """It is elementwise, and on integers of any sign it gives this sum or product of the elements that it reads."""
    moves: Sequence[str] = ()
    """The operands of which the results' elements are copies. Any others only say which elements go where."""
    moves_all: bool = False
    """Each element of those operands is in the result, unless that is empty."""
    keeps_order: bool = False
    """The result has the first operand's elements, each once, in the same row-major order."""
    view: bool = False
    """The results can share the first operand's memory."""
    shape_only: Sequence[str] = ()
    """The operands whose elements it never reads."""
    dtype_peers: Sequence[Sequence[str]] = ()
    """Groups of operands in which a Python number takes the dtype of the tensor beside it."""
    no_op_if: Callable[..., Dim] | None = None
    """`no_op_if(result, *operands, **attributes)` gives a condition on which the one result is the first operand."""
