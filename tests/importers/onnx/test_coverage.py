import onnx

import symshape.importers.onnx.ops  # noqa: F401  (declares the translators)
from symshape.importers.onnx.functions import schema_function
from symshape.importers.onnx.node import TRANSLATORS

FIRST_OPSET = 7


def test_every_operator_of_the_default_domain_is_translated_or_expanded():
    names = {schema.name for schema in onnx.defs.get_all_schemas_with_history() if not schema.domain}
    missing = {
        name
        for name in names - {key.op_type for key in TRANSLATORS.built_in() if not key.domain}
        for opset in range(FIRST_OPSET, onnx.defs.onnx_opset_version() + 1)
        if onnx.defs.has(name, opset) and schema_function("", name, opset) is None
    }
    assert len(names) > 180
    assert not missing
