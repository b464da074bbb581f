"""Programs of `arith`, `math`, `tensor`, `scf` and `affine`."""

from tests.importers.mlir.upstream_writer import program


@program
def integers(p):
    t = "<8*n:i32>"
    x, y, bits = p.input(t, -99, 99), p.input(t, -99, -1), p.input(t, 1, 9)
    names = (
        "addi subi muli divsi divui floordivsi ceildivsi ceildivui remsi remui minsi maxsi minui maxui andi ori xori"
    )
    for name in names.split():
        p.give(f"arith.{name} {x}, {y} : {t}", t)
    for name in ["arith.shli", "arith.shrsi", "arith.shrui", "arith.divsi", "arith.ceildivui"]:
        p.give(f"{name} {x}, {bits} : {t}", t)
    p.give(f"arith.addi {x}, {y} overflow<nsw> : {t}", t)
    for name in ["absi", "ctlz", "cttz", "ctpop"]:
        p.give(f"math.{name} {x} : {t}", t)
    for predicate in ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]:
        test = p.give(f"arith.cmpi {predicate}, {x}, {y} : {t}", "<8*n:i1>")
    p.give(f"arith.select {test}, {x}, {y} : {test.type}, {t}", t)
    p.give(f"arith.mulsi_extended {x}, {y} : {t}", t, t)
    p.give(f"arith.mului_extended {x}, {y} : {t}", t, t)
    p.give(f"arith.addui_extended {x}, {y} : {t}, {test.type}", t, test.type)


@program
def casts(p):
    x, real, flag = p.input("<8*n:i8>", -99, 99), p.input("<8*n>", 0, 9), p.input("<8*n:i1>")
    for source in (x, flag):
        for name, element in [("extsi", "i32"), ("extui", "i32"), ("sitofp", "f32"), ("uitofp", "f32")]:
            p.give(f"arith.{name} {source} : {source.type} to <8*n:{element}>", f"<8*n:{element}>")
    low = p.give(f"arith.trunci {x} : {x.type} to {flag.type}", flag.type)
    for name in ("addi", "muli", "maxsi", "maxui"):
        p.give(f"arith.{name} {low}, {flag} : {flag.type}", flag.type)
    for name in ("arith.fptosi", "arith.fptoui", "arith.bitcast", "tensor.bitcast"):
        p.give(f"{name} {real} : {real.type} to <8*n:i32>", "<8*n:i32>")
    half = p.let(f"arith.truncf {real} : {real.type} to <8*n:f16>", "<8*n:f16>")
    p.give(f"arith.extf {half} : {half.type} to {real.type}", real.type)
    byte = p.let(f"tensor.extract {x}[%c1] : {x.type}", "i8")
    p.show(*(p.let(f"arith.{name} {byte} : i8 to index", "index") for name in ("index_cast", "index_castui")))


@program
def floats(p):
    t = "<8*n>"
    x, y, unit, large = p.input(t), p.input(t, 0.5, 3), p.input(t, -0.875, 0.875), p.input(t, 1, 4)
    names = "absf asinh atan cbrt ceil cos cosh erf exp exp2 expm1 floor round roundeven sin sinh tanh trunc"
    for name in names.split():
        p.give(f"math.{name} {x} : {t}", t)
    for name in ["acosh", "log", "log10", "log1p", "log2", "rsqrt", "sqrt"]:
        p.give(f"math.{name} {large} fastmath<contract> : {t}", t)
    for name in ["math.acos", "math.asin", "math.atanh", "math.tan", "arith.negf"]:
        p.give(f"{name} {unit} : {t}", t)
    for name in ["arith.addf", "arith.subf", "arith.mulf", "arith.divf", "arith.remf"]:
        p.give(f"{name} {x}, {y} : {t}", t)
    for name in ("atan2", "copysign", "powf"):
        p.give(f"math.{name} {y}, {x} : {t}", t)
    p.give(f"math.fma {x}, {y}, {unit} : {t}", t)
    p.give(f"math.fpowi {y}, {p.input('<8*n:i32>')} : {t}, <8*n:i32>", t)
    nans = p.let(f"math.log {x} : {t}", t)
    for name in ["minimumf", "maximumf", "minnumf", "maxnumf"]:
        p.give(f"arith.{name} {nans}, {unit} : {t}", t)
    names = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"
    for predicate in names.split():
        p.give(f"arith.cmpf {predicate}, {nans}, {unit} : {t}", "<8*n:i1>")


@program
def tensors(p):
    x = p.input("<2*n,6>")
    rows = p.dim(x, 0)
    half = p.let(f"arith.divui {rows}, %c2 : index", "index")
    one = p.let("arith.constant 1.5 : f32", "f32")
    p.give(f"tensor.collapse_shape {x} [[0, 1]] : {x.type} into <12*n>", "<12*n>")
    p.give(
        f"tensor.expand_shape {x} [[0, 1], [2, 3]] output_shape [{half}, 2, 3, 2] : {x.type} into <n,2,3,2>",
        "<n,2,3,2>",
    )
    column = p.give(f"tensor.extract_slice {x}[1, 5] [{half}, 1] [2, 1] : {x.type} to <n>", "<n>")
    p.give(f"tensor.insert_slice {column} into {x}[{half}, 2] [{half}, 1] [1, 1] : <n> into {x.type}", x.type)
    p.give(f"tensor.concat dim(1) {x}, {x} : ({x.type}, {x.type}) -> <2*n,12>", "<2*n,12>")
    p.give(f"tensor.splat {one} : <3,2>", "<3,2>")
    shape = p.let(f"tensor.from_elements %c3, %c2, {rows} : <3:index>", "<3:index>")
    reshaped = p.let(f"tensor.reshape {x}({shape}) : ({x.type}, {shape.type}) -> <3,2,n>", "<3,2,n>")
    p.give(f"tensor.cast {reshaped} : {reshaped.type} to <n,2,n>", "<n,2,n>")
    header = "{ ^bb0(%i: index, %j: index):"
    p.give(
        f"tensor.pad {x} low[{half}, 1] high[3, 0] {header} tensor.yield {one} : f32 }} : {x.type} to <n,7>", "<n,7>"
    )
    p.show(p.let(f"affine.apply affine_map<(i)[s] -> (i * 3 + s floordiv 2)>({rows})[{half}]", "index"))
    extremes = f"affine_map<(i)[s] -> (i ceildiv 4, s mod 2 + 1)>({rows})[{half}]"
    p.show(
        *(
            p.let(text, "index")
            for text in (f"tensor.rank {x} : {x.type}", f"affine.min {extremes}", f"affine.max {extremes}")
        )
    )


@program
def control(p):
    x = p.input("<n>")
    n = p.dim(x, 0)
    is_long = p.let(f"arith.cmpi sgt, {n}, %c1 : index", "i1")
    is_short = p.let(f"arith.cmpi slt, {n}, {p.let('arith.constant 9 : index', 'index')} : index", "i1")
    p.lines.append(f'cf.assert {is_short}, "it must be short"')
    doubled = "%twice = arith.addf %a, %a : <n>"
    negated = p.let(f"arith.negf {x} : <n>", "<n>")
    p.give(f"arith.select {is_long}, {x}, {negated} : <n>", "<n>")
    p.give(f"scf.if {is_long} -> <n> {{ scf.yield {negated} : <n> }} else {{ scf.yield {x} : <n> }}", "<n>")
    p.give(f"scf.for %i = %c0 to {n} step %c2 iter_args(%a = {x}) -> <n> {{ {doubled} scf.yield %twice : <n> }}", "<n>")
    p.give(f"affine.for %i = 1 to {n} iter_args(%a = {x}) -> <n> {{ {doubled} affine.yield %twice : <n> }}", "<n>")
    loop = f"""scf.while (%i = %c0, %b = {x}) : (index, <n>) -> (index, <n>) {{
        %more = arith.cmpi slt, %i, {n} : index
        scf.condition(%more) %i, %b : index, <n>
    }} do {{ ^bb0(%j: index, %a: <n>):
        {doubled}
        %next = arith.addi %j, %c2 : index
        scf.yield %next, %twice : index, <n> }}"""
    count, grown = p.let(loop, "index", "<n>")
    p.outputs.append(grown)
    cases = "case 3 { scf.yield %c2 : index } case 7 { scf.yield %c1 : index } default { scf.yield %c0 : index }"
    chosen = p.let(f"scf.index_switch {n} -> index {cases}", "index")
    p.show(count, chosen, p.let(f"scf.execute_region -> index {{ scf.yield {n} : index }}", "index"))
