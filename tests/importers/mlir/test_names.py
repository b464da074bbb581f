"""A file's values have the names that they have in its xDSL module, and a name has only what holds for its value."""

import symshape

VECTOR = "tensor<?xf32>"
REGIONS_AND_CALLS = f"""
func.func @twice(%a: {VECTOR}) -> {VECTOR} {{
  %b = tensor.concat dim(0) %a, %a : ({VECTOR}, {VECTOR}) -> {VECTOR}
  func.return %b : {VECTOR}
}}
func.func @main(%x: {VECTOR}, %n: index) -> {VECTOR} {{
  %one = arith.constant 1 : index
  %looped = scf.for %i = %one to %n step %one iter_args(%carried = %x) -> ({VECTOR}) {{
    %y = arith.negf %carried : {VECTOR}
    scf.yield %y : {VECTOR}
  }}
  %z = func.call @twice(%looped) : ({VECTOR}) -> {VECTOR}
  %y = func.call @twice(%z) : ({VECTOR}) -> {VECTOR}
  func.return %y : {VECTOR}
}}"""


def saved(folder, text):
    path = folder / "p.mlir"
    path.write_text(text)
    return path


def test_a_file_and_its_module_give_the_same_names(tmp_path):
    path = saved(tmp_path, REGIONS_AND_CALLS)
    translated = symshape.infer(path)
    in_place = symshape.infer(symshape.load(path))
    assert translated.outputs == ["y"]
    assert in_place.types().keys() - translated.types().keys() == {"z/a", "y/a"}
    assert all(translated.shape(name) == in_place.shape(name) for name in translated.types())


def test_a_callee_keeps_its_operand_alive_and_does_not_copy_it(tmp_path):
    text = f"""func.func @length(%a: {VECTOR}) -> index {{
      %zero = arith.constant 0 : index
      %b = arith.negf %a : {VECTOR}
      %c = arith.addf %a, %b : {VECTOR}
      %n = tensor.dim %c, %zero : {VECTOR}
      func.return %n : index
    }}
    func.func @main(%x: {VECTOR}) -> index {{
      %n = func.call @length(%x) : ({VECTOR}) -> index
      func.return %n : index
    }}"""
    peak = symshape.cost(saved(tmp_path, text), bind={"x_0": 1000}).to_dict()["peak_bytes"]
    assert peak // 4000 == 3


def test_a_value_in_a_loops_test_does_not_get_the_shape_of_its_first_run(tmp_path):
    text = f"""func.func @main(%n: index) {{
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %count = scf.while (%i = %zero) : (index) -> index {{
        %growing = tensor.empty(%i) : {VECTOR}
        %more = arith.cmpi slt, %i, %n : index
        scf.condition(%more) %i : index
      }} do {{
      ^bb0(%j: index):
        %next = arith.addi %j, %one : index
        scf.yield %next : index
      }}
      func.return
    }}"""
    assert symshape.infer(saved(tmp_path, text)).types().keys() == {"n", "zero", "one", "count", "j", "next"}


def test_a_scalar_in_a_body_does_not_get_the_shape_of_the_whole_tensor(tmp_path):
    text = f"""func.func @main(%x: {VECTOR}) {{
      %y = "stablehlo.map"(%x) ({{
      ^bb0(%element: tensor<f32>):
        %negated = stablehlo.negate %element : tensor<f32>
        stablehlo.return %negated : tensor<f32>
      }}) {{dimensions = array<i64: 0>}} : ({VECTOR}) -> {VECTOR}
      return
    }}"""
    assert symshape.infer(saved(tmp_path, text)).types().keys() == {"x", "y"}
