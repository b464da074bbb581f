"""The conventions that let any set of kernels share one module."""

import ast
import builtins
import collections
import dis
import inspect
from pathlib import Path

import pytest

import symshape.lowering
import symshape.rules
from symshape.ir import REGISTRY
from symshape.lowering.codegen.kernel_lookup import library_kernel
from symshape.lowering.linking.library import Definition, modules_in
from symshape.lowering.linking.linker import link
from symshape.lowering.targets import TARGETS
from tests.lowering.kernels.targets import PUBLIC_NAMES

FOLDERS = "kernels", "cuda"


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_name_means_the_same_in_every_module(folder):
    meanings = collections.defaultdict(set)
    for namespace in modules_in(folder).values():
        for name, bound in namespace.items():
            if isinstance(bound, Definition) or not bound.is_internal:
                meanings[name].add(bound)
            else:
                assert bound.alias is None, "the linker does not rename"
    assert [name for name, found in meanings.items() if len(found) > 1] == []
    assert meanings.keys().isdisjoint(vars(builtins))


@pytest.mark.parametrize("folder", FOLDERS)
def test_modules_hold_nothing_but_imports_and_definitions(folder):
    copied = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef | ast.Assign | ast.AnnAssign
    for path in Path(symshape.lowering.__file__).with_name(folder).glob("[!_]*.py"):
        for node in ast.parse(path.read_text()).body:
            is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            assert is_docstring or isinstance(node, copied), f"{path.name}:{node.lineno}"


def globals_read(code):
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for inner in filter(inspect.iscode, code.co_consts):
        yield from globals_read(inner)


def test_all_kernels_link_into_one_module_without_symshape():
    source = link(PUBLIC_NAMES, TARGETS["numpy"])
    assert "symshape" not in source
    assert "@implements" not in source
    code = compile(source, "linked", "exec")
    exec(code, namespace := {})
    assert set(globals_read(code)) <= {*namespace, *vars(builtins)}


def test_a_module_gets_only_what_it_uses():
    source = link(["softmax"], TARGETS["numpy"])
    assert "def _softmax_lanes" in source
    assert "layer_norm" not in source


def test_cuda_versions_replace_kernels_helpers_and_constants():
    source = link(["softmax", "coalesce", "kron"], TARGETS["cupy"])
    assert "NORM_BLOCK_VALUES = 1 << 28" in source
    assert "np.add.reduceat" not in source
    assert source.count("def kron(") == source.count('launch_loop("kron"') == 1


def test_each_kernel_has_its_rules_operands():
    for op in REGISTRY.values():
        if kernel := library_kernel(op):
            parameters = inspect.signature(kernel.function).parameters.values()
            assert sum(p.kind is p.POSITIONAL_OR_KEYWORD for p in parameters) == len(op.operands), op.name
            assert kernel.defaults.keys() <= op.attributes.keys(), op.name


def test_a_decorator_names_only_what_its_op_has():
    for op in REGISTRY.values():
        if kernel := library_kernel(op):
            assert {*kernel.host, kernel.indices} <= {None, *(operand.name for operand in op.operands)}, op.name
            assert (kernel.seed is not None) == ("seed" in op.attributes), op.name
            assert not (kernel.fresh and op.traits.view), op.name
