"""A program's frame: the user's inputs, the weights, the guards and the outputs."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.kit import Emitter
from symshape.importers.torch.archive import Archive
from symshape.importers.torch.graphs import Walk
from symshape.importers.torch.inputs import Inputs
from symshape.importers.torch.memory import Memory
from symshape.importers.torch.node import outline
from symshape.importers.torch.saved import Reference, Role, SavedProgram
from symshape.ir import Payload, Tensor
from symshape.ir.provenance import name_of, node_label, set_name

_WEIGHTS = frozenset({"parameter", "buffer", "tensor_constant"})


def translate_program(program: SavedProgram, archive: Archive, dim_names: Mapping[str, str]) -> ModuleOp:
    emitter = Emitter()
    inputs = Inputs(program, dim_names)
    walk = Walk(emitter, Memory(emitter), inputs, program.graph)
    weights = {}
    for given, role in zip(program.graph.inputs, program.input_roles, strict=True):
        if isinstance(given, Reference):
            slot = walk.memory.allocate(_input(walk, given.name, role, archive), walk.saved_type(given.name))
            walk.define(given.name, slot)
            if role.kind in _WEIGHTS:
                slot.is_checked = True
                weights[role.target] = slot.storage
    results = zip(program.graph.outputs, walk.run(), program.output_roles, strict=True)

    emitter.stand_for("torch.export")
    inputs.assume_guards(emitter)
    outputs: list[SSAValue] = []
    for saved, result, role in results:
        if role.kind in ("user_output", "loss_output"):
            name = saved.name if isinstance(saved, Reference) else f"output_{len(outputs)}"
            outputs.append(_output(emitter, result, name))
    mutated = {role.target for role in program.output_roles if role.kind.endswith("_mutation")}
    if changed := [repr(name) for name, storage in weights.items() if storage.version or name in mutated]:
        emitter.add("warn", text=f"the module changes {', '.join(changed)}, but each call here starts as it was saved")
    return emitter.finish(outputs, unnamed=inputs.symbols.unnamed)


def _input(walk: Walk, name: str, role: Role, archive: Archive) -> SSAValue:
    saved = walk.saved_type(name)
    if role.kind == "user_input":
        if saved.dtype is None:
            raise InputError(f"the input {name!r} must be a number, or a dense tensor of a known dtype")
        return walk.emitter.input(name, walk.inputs.type_of(name))
    walk.emitter.stand_for(node_label(role.kind, role.target or name))
    if role.kind in _WEIGHTS and saved.dtype:
        shape = tuple(size for size in saved.sizes if isinstance(size, int) and size >= 0)
        if shape != saved.sizes:
            raise InputError(f"the weight {name!r} must have fixed sizes")
        load = partial(archive.weight, role.target, saved.dtype, shape)
        value = walk.emitter.constant(Payload(saved.dtype, shape, load))
    else:
        value = walk.emitter.one("unknown_op", kind=f"a {role.kind} of this type", types=[outline(saved)])
    set_name(value, name)
    return value


def _output(emitter: Emitter, result: object, name: str) -> SSAValue:
    if isinstance(result, SSAValue):
        if name_of(result) is not None:
            return result
        name = f"{name}.written"  # the name itself is of what the tensor held before
    elif isinstance(result, int | float):
        result = emitter.constant(result)
    else:
        result = emitter.one("optional_of", element=Tensor("bool", ()))
    set_name(result, name)
    return result
