"""Inferring a call: the callee's body is inferred anew for each, with its symbols bound to the arguments' sizes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Operation, SSAValue

from symshape.dims import Dim, Symbol, substitute, symbols_of
from symshape.errors import InputError, LimitError
from symshape.inference.walk.context import RuleContext
from symshape.inference.walk.state import Frame
from symshape.inference.walk.walker import Walker
from symshape.ir import Tensor, Type, UnresolvedError
from symshape.ir.structure import entry_of
from symshape.limits import MAX_CALL_DEPTH, MAX_OPS
from symshape.wording import counted, did_you_mean


def _callee_of(call: Operation, functions: Mapping[str, Operation]) -> Operation:
    reference = call.get_attr_or_prop("callee")
    assert isinstance(reference, SymbolRefAttr)
    if (name := reference.root_reference.data) not in functions:
        raise InputError(f"there is no function @{name}{did_you_mean(name, functions)}")
    return functions[name]


def _check_calls(entry: Operation, functions: Mapping[str, Operation]) -> None:
    """Refuse recursion, and calls that expand past the limits, before any time is spent on them."""
    measured: dict[Operation, tuple[int, int]] = {}

    def measure(function: Operation, callers: tuple[Operation, ...]) -> tuple[int, int]:
        """Return how many ops the function expands to, and how deep its calls nest."""
        if function in callers:
            names = [str(f.get_attr_or_prop("sym_name")).strip('"') for f in (*callers, function)]
            raise InputError(f"a function may not call itself: @{' -> @'.join(names)}")
        if function not in measured and len(callers) <= MAX_CALL_DEPTH:
            ops = list(function.walk())
            inner = [measure(_callee_of(op, functions), (*callers, function)) for op in ops if _is_call(op)]
            deepest = max((depth for _, depth in inner), default=0)
            measured[function] = len(ops) + sum(size for size, _ in inner), 1 + deepest
        size, depth = measured.get(function, (0, 1))
        if size > MAX_OPS or len(callers) + depth > MAX_CALL_DEPTH:
            raise LimitError(f"calls may nest {MAX_CALL_DEPTH} deep, and expand to {MAX_OPS:,} ops, at most")
        return size, depth

    measure(entry, ())


def _is_call(op: Operation) -> bool:
    return isinstance(op.properties.get("callee"), SymbolRefAttr)


def infer_call(walker: Walker, op: Operation, cx: RuleContext, operands: list[Type]) -> Sequence[Type]:
    if not walker.has_checked_calls:
        _check_calls(entry_of(walker.module), walker.functions)
        walker.has_checked_calls = True
    body = _callee_of(op, walker.functions).regions[0]
    if not body.blocks:
        raise UnresolvedError("the callee has no body")
    if len(body.blocks) > 1:
        raise UnresolvedError("the callee has several blocks")
    parameters = [argument.type for argument in body.block.args]
    if len(parameters) != len(operands):
        raise InputError(f"the callee takes {counted(len(parameters), 'argument')}, not {len(operands)}")
    if not all(isinstance(parameter, Type) for parameter in parameters):
        from symshape.inference.dialects.declared import conform

        operands = [
            conform(cx, *pair, "an argument's rank is unknown") for pair in zip(operands, parameters, strict=True)
        ]
    passed: dict[SSAValue, SSAValue] = dict(zip(body.block.args, op.operands, strict=True))
    frame = Frame(body.block, caller=(walker.frame, op), passed=passed, arguments=_bind(cx, parameters, operands))
    walker.frame.calls[op] = frame
    with walker.inside(walker.scope, frame):
        return walker.run_block(body.block, operands)


def _bind(cx: RuleContext, parameters: Sequence[object], arguments: Sequence[Type]) -> dict[Symbol, Dim]:
    """Demand that the arguments have the parameters' types, and return the value of each symbol in those."""
    pairs: list[tuple[Dim, Dim]] = []
    for parameter, argument in zip(parameters, arguments, strict=True):
        if isinstance(parameter, Tensor) and isinstance(argument, Tensor):
            cx.dtype(parameter, argument)
            if parameter.dims is not None:
                cx.check(parameter.layout == argument.layout, f"a {argument} is passed as a {parameter}")
                pairs += zip(parameter.dims, cx.shape(argument, parameter.rank, f"a {parameter}"), strict=True)
    values = {declared: size for declared, size in reversed(pairs) if isinstance(declared, Symbol)}
    for declared, size in pairs:
        for symbol in symbols_of([declared]):
            if symbol not in values:  # it is never a whole dim, so the equality has to find it
                values[symbol] = cx.unknown("it is not a whole dim of any parameter")
        cx.equal(substitute(declared, values), size, "parameter's and argument's sizes")
    return values
