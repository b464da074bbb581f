"""Putting a module's text together: kernels, the weights' loader, users' kernels, fused chains, and `main`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from symshape.lowering.codegen.calls import UserKernels
from symshape.lowering.codegen.spelling import NUMPY_DTYPES, names_in
from symshape.lowering.codegen.statements import INDENT, Statement, Value, lines_of, render
from symshape.lowering.kernels.arrays import Array
from symshape.lowering.linking.linker import link
from symshape.lowering.linking.user_kernels import copy_kernel
from symshape.lowering.lowered import WEIGHTS_LOADER, Lowered
from symshape.lowering.targets import Target
from symshape.wording import printable


@dataclass
class Function:
    arguments: Sequence[Value]
    outputs: Sequence[tuple[str, Value]]
    body: Sequence[Statement]
    dtypes: set[str]
    """Of every value that it handles."""

    def source(self, has_weights: bool) -> str:
        lines = ['@np.errstate(all="ignore")', f"def main({', '.join(argument.code for argument in self.arguments)}):"]
        lines += [f"{INDENT}# returns {printable(f'{name}: {value.simplest}')}" for name, value in self.outputs]
        if has_weights:
            lines.append(f"{INDENT}weights = load_weights()")
        return "\n".join([*lines, *render(self.body)])


def assemble(
    main: Function, target: Target, weights: Mapping[str, Array], chains: Sequence[str], user_kernels: UserKernels
) -> Lowered:
    names = {name for line in lines_of(main.body) for name in line.reads()}
    imports = ["ml_dtypes"] if main.dtypes - NUMPY_DTYPES - {"object"} else []
    sections, supplied = [], {}
    if target.on_device:
        names.add("require_gpu")
        sections.append("require_gpu()")
    if weights:
        names |= names_in(WEIGHTS_LOADER)
        imports += ["functools", "pathlib"]
        sections.append(WEIGHTS_LOADER)
    for kernel, name in user_kernels.items():
        if name in names:
            if (copy := copy_kernel(kernel, name)) is None:
                supplied[name] = kernel
            sections.append(copy or f"{name} = None  # supplied when the module is loaded from memory")
    title = f'"""A program for {target.name}. Call `main`, which comes last, after the kernels that it uses."""'
    parts = [f"{title}\n\n{link(names, target, imports).rstrip()}", *sections, *chains, main.source(bool(weights))]
    return Lowered("\n\n\n".join(parts) + "\n", weights, supplied)
