import subprocess
import sys
from pathlib import Path

import grimp
import networkx


def test_no_modules_import_each_other():
    """Imports inside functions, and those for type checking, count too."""
    modules = grimp.build_graph("symshape", cache_dir=None)
    imports = [(name, other) for name in modules.modules for other in modules.find_modules_directly_imported_by(name)]
    components = networkx.strongly_connected_components(networkx.DiGraph(imports))
    assert [component for component in components if len(component) > 1] == []


def test_a_plain_inference_leaves_networkx_alone():
    model = Path(__file__).parents[1] / "examples/unet3d.onnx"
    code = f"import sys, symshape; symshape.infer({str(model)!r}).to_dict(); print('networkx' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
