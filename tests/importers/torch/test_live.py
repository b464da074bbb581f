"""An `ExportedProgram` in memory. These tests need PyTorch."""

import pytest

import symshape

torch = pytest.importorskip("torch")


def test_a_program_keeps_its_dims_names():
    from tests.importers.torch.models import with_structured_inputs

    analysis = symshape.infer(with_structured_inputs())
    assert str(analysis.type("x")) == "float32[batch, 4*quarter]"
    assert analysis.prove("batch <= 64")


def test_a_module_gets_advice():
    with pytest.raises(symshape.InputError, match=r"torch\.export\.export"):
        symshape.infer(torch.nn.ReLU())
