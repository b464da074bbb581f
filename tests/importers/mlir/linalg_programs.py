"""Programs of `linalg`."""

import re

from tests.importers.mlir.upstream_writer import program, typed


def named(p, name, inputs, output, attributes=""):
    """Operands that are given by their types are new inputs."""
    *inputs, output = (p.input(x) if x.startswith("<") else x for x in (*inputs, output))
    return p.give(
        f"linalg.{name} {attributes} ins({typed(*inputs)}) outs({typed(output)}) -> {output.type}", output.type
    )


def maps(loops, *indices):
    return f"indexing_maps = [{', '.join(f'affine_map<({loops}) -> ({own})>' for own in indices)}]"


def generic(p, loops, inputs, outputs, body):
    """Operands are pairs of a value or a type, and its indices. The body's arguments are %a, %b, and so on."""
    values = [p.input(x) if x.startswith("<") else x for x, _ in inputs + outputs]
    kinds = ", ".join('"parallel"' if loop in outputs[0][1] else '"reduction"' for loop in loops.split(", "))
    elements = [re.search(r":(\w+)>|$", value.type)[1] or "f32" for value in values]
    arguments = ", ".join(f"%{name}: {element}" for name, element in zip("abcd", elements, strict=False))
    ins = f"ins({typed(*values[: len(inputs)])})" if inputs else ""
    outs = values[len(inputs) :]
    indexing = maps(loops, *(own for _, own in inputs + outputs))
    header = f"{{{indexing}, iterator_types = [{kinds}]}} {ins} outs({typed(*outs)})"
    types = [value.type for value in outs]
    p.give(f"linalg.generic {header} {{ ^bb0({arguments}):\n{body} }} -> ({', '.join(types)})", *types)


@program
def pointwise(p):
    x, y = p.input("<n,m>"), p.input("<n,m>", 1, 3)
    kinds = {"abs negf round square": [x], "log reciprocal": [y], "add div max_signed powf": [y, y]}
    for names, operands in kinds.items():
        for name in names.split():
            named(p, "elementwise", operands, x, f"<{name}>")
    named(p, "copy", ["<n,m:i8>"], x, "{cast = #linalg.type_fn<cast_unsigned>}")
    named(p, "fill", [p.let("arith.constant 2.5 : f32", "f32")], p.let(f"tensor.empty({p.dim(x, 0)}) : <n,2>", "<n,2>"))
    named(p, "elementwise", ["<m>", x], x, f"<sub> {maps('i, j', 'j', 'i, j', 'i, j')}")
    operands = f"ins({typed(x, y)}) outs({typed(x)})"
    p.give(f"linalg.map {{ arith.subf }} {operands}", x.type)
    cube = p.input("<n,2,m>")
    p.give(f"linalg.broadcast ins({typed(x)}) outs({typed(cube)}) dimensions = [1]", cube.type)
    p.give(f"linalg.transpose ins({typed(cube)}) outs({typed(p.input('<2,m,n>'))}) permutation = [1, 2, 0]", "<2,m,n>")
    p.give(f"linalg.reduce {{ arith.addf }} ins({typed(cube)}) outs({typed(x)}) dimensions = [1]", x.type)
    body = "(%a: f32, %b: f32) { %e = math.absf %a : f32 %s = arith.maximumf %e, %b : f32 linalg.yield %s : f32 }"
    p.give(f"linalg.reduce ins({typed(cube)}) outs({typed(p.input('<2>'))}) dimensions = [0, 2] {body}", "<2>")


@program
def nests(p):
    x = p.input("<n,m>")
    copy = "linalg.yield %a : f32"
    generic(p, "i, j", [("<1,m>", "0, j")], [("<m,n>", "j, i")], copy)
    generic(p, "i", [("<n,n>", "i, i")], [("<n>", "i")], copy)
    generic(p, "i, j", [("<2*n+3,2>", "i * 2 + 3 - j, 1")], [("<n,3>", "i, j")], copy)
    lookup = f"""%i = linalg.index 0 : index
        %j = arith.index_cast %a : i32 to index
        %e = tensor.extract {x}[%i, %j] : {x.type}
        linalg.yield %e : f32"""
    generic(p, "i, j", [(p.input("<n,k:i32>", 0, 0), "i, j")], [("<n,k>", "i, j")], lookup)
    reductions = {"f32": "addf mulf maximumf minnumf", "i32": "addi muli maxsi minui", "i1": "andi ori"}
    for element, names in reductions.items():
        operands = [(p.input(f"<n,k,m:{element}>"), "i, j, l")], [(p.input(f"<m,1,n:{element}>"), "l, 0, i")]
        for name in names.split():
            generic(p, "i, j, l", *operands, f"%s = arith.{name} %a, %b : {element} linalg.yield %s : {element}")
    for test, best in [("ogt, %a, %b", "maximumf %a, %b"), ("ogt, %b, %a", "select %wins, %a, %b")]:
        body = f"""%j = linalg.index 1 : index
            %place = arith.index_cast %j : index to i32
            %wins = arith.cmpf {test} : f32
            %best = arith.{best} : f32
            %chosen = arith.select %wins, %place, %c : i32
            linalg.yield %best, %chosen : f32, i32"""
        generic(p, "i, j", [(x, "i, j")], [("<n>", "i"), ("<n:i32>", "i")], body)
    product = "%p = arith.mulf %a, %b : f32 %s = arith.addf %c, %p : f32 linalg.yield %s : f32"
    generic(p, "i, j, l, q", [("<n,k,2>", "i, l, q"), ("<2,m,k>", "q, j, l")], [("<m,n>", "j, i")], product)
    generic(p, "i, t", [("<3>", "t"), ("<2*n+3>", "i * 2 + t * 2")], [("<n>", "i")], product)
    generic(p, "i, t", [("<n+k-1>", "i + t"), ("<k>", "t")], [("<n>", "i")], product)
    for name in ["add", "sub", "mul", "div"]:
        parts = f"""%u = complex.create %a, %b : complex<f32>
            %v = complex.exp %u : complex<f32>
            %w = complex.{name} %u, %v : complex<f32>
            %x = complex.neg %w : complex<f32>
            %y = complex.conj %x : complex<f32>
            %z = complex.log %v : complex<f32>
            %re = complex.re %z : complex<f32>
            %im = complex.im %y : complex<f32>
            %abs = complex.abs %y : complex<f32>
            %r = math.fma %re, %im, %abs : f32
            linalg.yield %r : f32"""
        generic(p, "i, j", [(x, "i, j")], [("<n,m>", "i, j")], parts)


@program
def products(p):
    cases = {
        "dot": "k k ", "matvec": "n,k k n", "vecmat": "k k,m m", "matmul": "n,k k,m n,m",
        "batch_matmul": "2,n,k 2,k,m 2,n,m", "batch_matvec": "2,n,k 2,k 2,n", "batch_vecmat": "2,k 2,k,m 2,m",
        "batch_reduce_matmul": "2,n,k 2,k,m n,m", "mmt4d": "n,k,2,3 m,k,4,3 n,m,2,4",
        "batch_mmt4d": "2,n,k,2,3 2,m,k,4,3 2,n,m,2,4",
    }  # fmt: skip
    for name, shapes in cases.items():
        *inputs, output = (f"<{shape}>" for shape in shapes.split(" "))
        named(p, name, inputs, output)
    for name in ("matmul", "contract"):
        named(p, name, ["<k,n>", "<m,k>"], "<n,m>", maps("i, j, l", "l, i", "j, l", "i, j"))
    zeros = [p.let(f"arith.constant {zero} : i32", "i32") for zero in (3, -2)]
    named(p, "quantized_matmul", ["<n,k:i8>", "<k,m:i8>", *zeros], "<n,m:i32>")
    named(p, "quantized_batch_matmul", ["<2,n,k:i8>", "<2,k,m:i8>", *zeros], "<2,n,m:i32>")


def sliding(p, name, image, window, result, element="f32"):
    """The layouts are spelled by letters. Images are larger than their windows need, where IREE allows that."""
    others = {"n": "n", "c": "2", "f": "3", "g": "2", "m": "3"}
    spatial = [{"d": "4", "h": "2*m+3", "w": "7"}, {"d": "1", "h": "2", "w": "3"}, {"d": "2", "h": "m", "w": "2"}]
    if name.startswith("conv"):
        spatial[0] = {"d": "3", "h": "2*m+2", "w": "6"}
    if "_" not in name.removeprefix("conv_"):
        attributes = ""
        spatial[0] = {"d": "2", "h": "m+1", "w": "4"}
    else:
        rank = len(re.findall("[dhw]", image))
        strides, dilations = (f"dense<{steps[-rank:]}> : <{rank}:i64>" for steps in ([2, 2, 1], [1, 3, 2]))
        attributes = f"{{strides = {strides}, dilations = {dilations}}}"
    zeros = [p.let(f"arith.constant {zero} : i32", "i32") for zero in (3, -2) if name.endswith("_q")]
    elements = ["i8", "i8", "i32"] if zeros else [element] * 3
    types = [
        f"<{','.join((others | sizes)[letter] for letter in layout)}:{own}>"
        for layout, sizes, own in zip((image, window, result), spatial, elements, strict=True)
    ]
    named(p, name, [*types[:2], *zeros], types[2], attributes)


@program
def convolutions(p):
    for layout in ("w", "hw", "dhw"):
        sliding(p, f"conv_{len(layout)}d", layout, layout, layout)
    names = """1d_nwc_wcf 1d_ncw_fcw 2d_nhwc_hwcf 2d_nhwc_hwcf_q 2d_nhwc_fhwc 2d_nhwc_fhwc_q 2d_nchw_fchw 2d_nchw_fchw_q
        2d_ngchw_fgchw 2d_ngchw_gfchw 2d_ngchw_gfchw_q 2d_nhwgc_gfhwc 2d_nhwgc_gfhwc_q 3d_ndhwc_dhwcf 3d_ndhwc_dhwcf_q
        3d_ncdhw_fcdhw"""
    for name in names.split():
        image, window = name.split("_")[1:3]
        sliding(p, f"conv_{name}", image, window, image.replace("c", "f"))


@program
def depthwise(p):
    names = """1d_nwc_wc 1d_ncw_cw 1d_nwc_wcm 2d_nhwc_hwc 2d_nhwc_hwc_q 2d_nchw_chw 2d_nhwc_hwcm 2d_nhwc_hwcm_q
        3d_ndhwc_dhwc 3d_ncdhw_cdhw 3d_ndhwc_dhwcm"""
    for name in names.split():
        image, window = name.split("_")[1:3]
        sliding(p, f"depthwise_conv_{name}", image, window, image + "m" * window.count("m"))


@program
def poolings(p):
    signed = ["sum", "max", "min"]
    every = [*signed, "max_unsigned", "min_unsigned"]
    for image, functions in {
        "nwc": every,
        "nhwc": every,
        "ncw": signed[:2],
        "nchw": signed[:2],
        "ndhwc": signed,
    }.items():
        for function in functions:
            element = "i32" if "unsigned" in function else "f32"
            sliding(p, f"pooling_{image}_{function}", image, re.sub("[nc]", "", image), image, element)
