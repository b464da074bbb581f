"""Write the table of ops in README.md, and their signatures for editors: `python rules/generate.py`."""

import inspect
import re
import sys
from pathlib import Path

from symshape import ops
from symshape.ir import BUILT_IN, Op
from symshape.ir.parameters import REQUIRED, Parameter
from symshape.lowering.codegen.kernel_lookup import library_kernel

README = Path(__file__).with_name("README.md")
STUB = Path(__file__).parents[1] / "symshape/ops/signatures.pyi"
MARK = "<!-- generate.py writes all that follows. -->"


def own_ops() -> list[Op]:
    return sorted(BUILT_IN.values(), key=lambda op: (family_of(op), op.name))


def family_of(op: Op) -> str:
    return op.rule.__module__.rpartition(".")[2]


def signature_of(op: Op) -> str:
    operands = [operand.name + "?" * (operand.default is not REQUIRED) for operand in op.operands]
    operands += [f"*{op.variadic.name}"] if op.variadic else []
    attributes = f" {{{', '.join(map(attribute_text, op.attributes.values()))}}}" if op.attributes else ""
    results = "" if op.results == 1 else f" -> {op.results if isinstance(op.results, int) else '*'}"
    return f"({', '.join(operands)}){attributes}{results}"


def attribute_text(attribute: Parameter) -> str:
    return attribute.name if attribute.default is REQUIRED else f"{attribute.name}={attribute.default!r}"


def summary_of(op: Op) -> str:
    return " ".join((op.rule.__doc__ or "").strip().partition("\n\n")[0].split())


def row_of(op: Op) -> str:
    family = family_of(op)
    cells = [
        f"`{op.name}`",
        f"[{family}]({family}.mlir)" if README.with_name(f"{family}.mlir").exists() else family,
        f"`{signature_of(op)}`",
        summary_of(op),
        "yes" if library_kernel(op) or op.traits.literal else "no",  # the emitter writes constants itself
    ]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def current_readme() -> str:
    introduction = README.read_text(encoding="utf-8").partition(MARK)[0]
    header = ["| Op | Family | Signature | Summary | Kernel |", "|---|---|---|---|---|"]
    return "\n".join([introduction + MARK, "", *header, *map(row_of, own_ops()), ""])


def stub_of(op: Op) -> str:
    parameters = [f"{x.name}: Any" + " = None" * (x.default is not REQUIRED) for x in op.operands]
    parameters += [f"*{op.variadic.name}: Any"] if op.variadic else ["*"] * bool(op.attributes)
    parameters += [f"{x.name}: {type_text(x)}" + " = ..." * (x.default is not REQUIRED) for x in op.attributes.values()]
    results = ", ".join(["Value"] * op.results) if isinstance(op.results, int) else "Value, ..."
    returned = "Value" if op.results == 1 else f"tuple[{results or '()'}]"
    return f'def {op.name}({", ".join(parameters)}) -> {returned}:\n    """{summary_of(op)}"""\n'


def type_text(attribute: Parameter) -> str:
    """A traced op takes a list for a tuple, and an array or a dtype for our own forms of those."""
    text = inspect.formatannotation(attribute.annotation)
    if "symshape" in text or "Union" in text or "Optional" in text or attribute.name in ("to", "dtype"):
        return "Any"
    return re.sub(r"tuple\[(\w+), [^]]*]", r"Sequence[\1]", text).replace("typing.", "")


def current_stub() -> str:
    header = (
        "# The ops' signatures, for editors. rules/generate.py writes this file.\n"
        "from collections.abc import Sequence\nfrom typing import Any, Literal\n\n"
        "from symshape.ops.tracing import Value\n"
    )
    return "\n".join([header, *(stub_of(op) for op in own_ops() if op.name not in ops.__all__)])


if __name__ == "__main__":
    README.write_text(current_readme(), encoding="utf-8")
    STUB.write_text(current_stub(), encoding="utf-8")
    print(f"{README}: {len(own_ops())} ops", file=sys.stderr)
