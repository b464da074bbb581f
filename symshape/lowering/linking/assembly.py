"""Putting a module's text together: kernels, the weights' loader, users' kernels, generators, chains, and `main`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from symshape.lowering.codegen.spelling import quoted
from symshape.lowering.codegen.statements import INDENT, Statement, lines_of, render
from symshape.lowering.codegen.translation import Translation
from symshape.lowering.codegen.values import Value
from symshape.lowering.kernels.arrays import Array
from symshape.lowering.linking.linker import link
from symshape.lowering.linking.user_kernels import copy_kernel
from symshape.lowering.lowered import WEIGHTS_LOADER, Lowered
from symshape.lowering.targets import NUMPY_DTYPES
from symshape.wording import printable

_CUDA_LIBRARY_USES = {
    "cuBLAS": r"cupy\.(matmul|einsum|tensordot|dot|linalg)\b| @ ",
    "cuFFT": r"cupy\.fft\.",
    "cuSOLVER": r"cupy\.linalg\.",
}


@dataclass
class Function:
    arguments: Sequence[Value]
    outputs: Sequence[tuple[str, Value]]
    body: Sequence[Statement]
    dtypes: set[str]
    """Of every value that it handles."""
    optional: int
    """How many of the last arguments may be left out."""

    def source(self, has_weights: bool) -> str:
        required = len(self.arguments) - self.optional
        parameters = [argument.name for argument in self.arguments[:required]]
        parameters += [f"{argument.name}=None" for argument in self.arguments[required:]]
        lines = ['@np.errstate(all="ignore")', f"def main({', '.join(parameters)}):"]
        lines += [f"{INDENT}# returns {printable(f'{name}: {value.simplest}')}" for name, value in self.outputs]
        if has_weights:
            lines.append(f"{INDENT}weights = load_weights()")
        return "\n".join([*lines, *render(self.body)])


def assemble(main: Function, translation: Translation, weights: Mapping[str, Array], chains: Sequence[str]) -> Lowered:
    target = translation.target
    needed = {name for line in lines_of(main.body) for name in line.code.definitions}
    imports = ["ml_dtypes"] if main.dtypes - NUMPY_DTYPES - {"object"} else []
    sections = []
    supplied = {}
    if target.on_device:
        sections.append(f"require_gpu({', '.join(map(quoted, _cuda_libraries(link(needed, target))))})")
        needed.add("require_gpu")
        if translation.check_shapes:
            sections.append("CHECKS_INDICES = True")
    if weights:
        needed |= {"read_weights", "upload_weights"}
        imports += ["functools", "pathlib"]
        sections.append(WEIGHTS_LOADER)
    for kernel, name in translation.user_kernels.items():
        if name in needed:
            if (copy := copy_kernel(kernel, name)) is None:
                supplied[name] = kernel
            sections.append(copy or f"{name} = None  # supplied when the module is loaded from memory")
    for name, code in translation.generators.items():
        if name in needed:
            needed.update(code.definitions)
            sections.append(f"{name} = {code.text}")
    title = f'"""A program for {target.name}. Call `main`, which comes last, after the kernels that it uses."""'
    parts = [f"{title}\n\n{link(needed, target, imports).rstrip()}", *sections, *chains, main.source(bool(weights))]
    return Lowered("\n\n\n".join(parts) + "\n", weights, supplied)


def _cuda_libraries(kernels: str) -> list[str]:
    """Return those that this source needs. CuPy compiles even its own functions with NVRTC."""
    return ["NVRTC", *(name for name, use in _CUDA_LIBRARY_USES.items() if re.search(use, kernels))]
