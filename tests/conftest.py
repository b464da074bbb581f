import pytest

from symshape.importers.onnx.node import TRANSLATORS
from symshape.ir import BUILT_IN, REGISTRY


@pytest.fixture
def own_registries(monkeypatch):
    """Forget, after the test, the ops and translators that it declares."""
    monkeypatch.setattr(REGISTRY, "maps", [users := dict(REGISTRY.maps[0]), BUILT_IN])
    monkeypatch.setattr("symshape.ir.registry._USERS", users)
    monkeypatch.setattr(TRANSLATORS, "_by_op", dict(TRANSLATORS._by_op))
    yield
    for name in users.keys() & BUILT_IN.keys():
        BUILT_IN[name].op_class.name = f"sym.{name}"
