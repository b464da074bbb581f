"""Programs that IREE cannot read or run, most of them in older forms, with their results in NumPy."""

from math import erf, erfc

import numpy as np

from tests.importers.mlir.linalg_programs import generic, named
from tests.importers.mlir.tosa_programs import const, shape, tosa
from tests.importers.mlir.upstream_writer import program, typed


@program
def shapes(p):
    s = "<2:index>"
    a, b = (p.let(f"shape.shape_of {x} : {x.type} -> {s}", s) for x in (p.input("<n,1>"), p.input("<1,m>")))
    fixed = p.let(f"shape.const_shape [1, 1] : {s}", s)
    same = p.let(f"shape.shape_eq {typed(a, a)}", "i1")
    texts = [
        f"cstr_broadcastable {typed(a, b)}",
        f"cstr_eq {typed(a, a)}",
        f'cstr_require {same}, "no"',
        "const_witness true",
    ]
    witness = p.let(f"shape.assuming_all {', '.join(p.let(f'shape.{text}', '') for text in texts)}", "")
    inner = f"%all = shape.broadcast {typed(a, b, fixed)} -> {s} shape.assuming_yield %all : {s}"
    both = p.let(f"shape.assuming {witness} -> ({s}) {{ {inner} }}", s)
    both = p.let(f"shape.to_extent_tensor {p.let(f'shape.any {typed(both)} -> {s}', s)} : {s} -> {s}", s)
    count = p.let(f"shape.num_elements {typed(both)} -> index", "index")
    texts = [f"{name} {count}, %c2 : index, index" for name in ("add", "mul", "div")]
    texts += [f"rank {typed(both)}", f"get_extent {both}, %c1 : {s}, index", "dim %arg0, %c0 : <n,1>, index"]
    texts += [f"{name} {count}, %c2 : index, index" for name in ("min", "max")] + [
        f"meet {count}, {count} : index, index"
    ]
    p.show(count, *(p.let(f"shape.{text} -> index", "index") for text in texts))
    p.expected.append(
        lambda x, y: np.int32([c := x.size * y.size, c + 2, c * 2, c // 2, 2, y.size, x.size, min(c, 2), max(c, 2), c])
    )
    size = p.let(f"shape.size_to_index {p.let(f'shape.index_to_size {count}', '')} : !shape.size", "index")
    head = p.let(f"shape.from_extents {size}, {p.let('shape.const_size 7', '')} : index, !shape.size", "!shape.shape")
    tail = p.let(f"shape.from_extent_tensor {typed(a)}", "!shape.shape")
    whole = p.let(f"shape.concat {typed(head, tail)} -> !shape.shape", "!shape.shape")
    text = f"shape.to_extent_tensor {typed(whole)} -> <4:index>"
    p.expect(text, "<4:index>", lambda x, y: np.int64([x.size * y.size, 7, *x.shape]))


@program
def rarer_scalars(p):
    x, whole = p.input("<8*n>", 0.5, 2), p.input("<8*n:i32>", 1, 5)
    p.expect(f"math.erfc {typed(x)}", x.type, lambda x, _: np.float32([*map(erfc, x)]))
    p.expect(f"math.ipowi {whole}, {typed(whole)}", whole.type, lambda _, whole: whole**whole)
    p.give(f"math.sincos {typed(x)}", x.type, x.type)
    p.expected += [lambda x, _: np.sin(x), lambda x, _: np.cos(x)]
    odd = p.let(f"math.log {p.let(f'math.trunc {typed(x)}', x.type)} : {x.type}", x.type)
    for name, reference in {"isnan": lambda x: x < 0, "isinf": lambda x: x < 1, "isfinite": lambda x: x >= 1}.items():
        p.expect(f"math.{name} {typed(odd)}", "<8*n:i1>", lambda x, _, reference=reference: reference(x))
    for name, reference in {"eq": np.equal, "neq": np.not_equal}.items():
        body = f"""%u = complex.create %a, %a : complex<f32>
            %v = complex.mul %u, %u : complex<f32>
            %same = complex.{name} %u, %v : complex<f32>
            %r = arith.uitofp %same : i1 to f32
            linalg.yield %r : f32"""
        generic(p, "i", [(x, "i")], [(x, "i")], body)
        p.expected.append(lambda x, _, reference=reference: np.float32(reference(x, 0)))


@program
def rarer_tensors(p):
    x = p.input("<2*n,3>")
    text = f"tensor.expand_shape {x} [[0, 1], [2]] : {x.type} into <n,2,3>"
    p.expect(text, "<n,2,3>", lambda x: x.reshape(-1, 2, 3))
    generic(p, "i, j", [(x, "i floordiv 2, (j + 1) mod 3")], [(x, "i, j")], "linalg.yield %a : f32")
    p.expected.append(lambda x: np.roll(x, -1, 1).repeat(2, 0)[: len(x)])
    region = "{ ^bb0(%i: index, %j: index): %e = tensor.extract %arg0[%i, %c1] : <2*n,3> tensor.yield %e : f32 }"
    p.expect(
        f"tensor.pad {x} low[0, 1] high[0, 0] {region} : {x.type} to <2*n,4>", "<2*n,4>", lambda x: x[:, [1, 0, 1, 2]]
    )
    p.expect(f"tensor.generate {p.dim(x, 0)} {region} : <2*n,2>", "<2*n,2>", lambda x: x[:, [1, 1]])
    corner = p.let(f"tensor.extract {x}[%c1, %c2] : {x.type}", "f32")
    p.expect(
        f"tensor.insert {corner} into {x}[%c0, %c0] : {x.type}",
        x.type,
        lambda x: np.r_[x[1, 2], x.flat[1:]].reshape(x.shape),
    )
    p.expect(f"tensor.extract_slice {x}[1, 2] [1, 3] [1, -1] : {x.type} to <3>", "<3>", lambda x: x[1, ::-1])


@program
def older_linalg(p):
    x, y, whole = p.input("<2,n,n>", 0.5, 3), p.input("<2,n,n>", 1, 2), p.input("<n:i32>", 1, 9)
    unary = {
        name: getattr(np, name)
        for name in ("abs", "ceil", "exp", "floor", "log", "reciprocal", "sqrt", "square", "tanh")
    }
    unary |= {"negf": np.negative, "round": lambda x: np.floor(x + 0.5), "rsqrt": lambda x: x**-0.5}
    for name, reference in (unary | {"erf": np.vectorize(erf, [np.float32])}).items():
        named(p, name, [x], y)
        p.expected.append(lambda x, *_, reference=reference: reference(x))
    binary = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide, "max": np.maximum}
    binary |= {"min": np.minimum, "powf": np.power}
    binary |= {
        "batch_matmul_transpose_a": lambda x, y: y + x.mT @ y,
        "batch_matmul_transpose_b": lambda x, y: y + x @ y.mT,
    }
    for name, reference in binary.items():
        named(p, name, [x, y], y)
        p.expected.append(lambda x, y, *_, reference=reference: reference(x, y))
    named(p, "div_unsigned", [whole, whole], whole)
    named(p, "select", ["<2,n,n:i1>", x, y], y)
    p.expected += [lambda *inputs: np.ones_like(inputs[2]), lambda x, y, _, flags, *__: np.where(flags, x, y)]
    named(p, "elementwise", [x], y, "kind=#linalg.elementwise_kind<exp>")
    p.expected.append(lambda x, *_: np.exp(x))
    text = f"linalg.softmax dimension(1) ins({typed(x)}) outs({typed(y)}) -> {x.type}"
    p.expect(text, x.type, lambda x, *_: np.exp(x) / np.exp(x).sum(1, keepdims=True))
    square = p.input("<m,m>")
    for side in "ab":
        named(p, f"matmul_transpose_{side}", [square, square], square)
    p.expected += [lambda *inputs: (z := inputs[4]) + z.T @ z, lambda *inputs: (z := inputs[4]) + z @ z.T]


@program
def older_tosa(p):
    x, whole, weight = p.input("<n,4>"), p.input("<n,4:i32>", 1, 9), p.input("<3,4>")
    tosa(p, "reshape", [x], "<2,2*n>", new_shape=(2, -1))
    tosa(p, "tile", [x], "<n,8>", multiples=(1, 2))
    tosa(p, "slice", [x], "<1,2>", start=(0, 1), size=(1, 2))
    tosa(p, "transpose", [x, const(p, [1, 0], "<2:i32>")], "<4,n>")
    tosa(p, "pad", [x, const(p, [[1, 0], [0, 2]], "<2,2:i32>")], "<n+1,6>")
    tosa(p, "clamp", [x], x.type, min_fp=0.0, max_fp=1.0, min_int=0, max_int=1)
    tosa(p, "reduce_prod", [x], "<n,1>", axis=1)
    references = [lambda x: x.reshape(2, -1), lambda x: np.tile(x, 2), lambda x: x[:1, 1:3], np.transpose]
    references += [lambda x: np.pad(x, [(1, 0), (0, 2)]), lambda x: x.clip(0, 1), lambda x: x.prod(1, keepdims=True)]
    p.expected += [lambda x, *_, reference=reference: reference(x) for reference in references]
    tosa(p, "fully_connected", [x, weight, const(p, 1.0, "<3>")], "<n,3>")
    tosa(p, "mul", [whole, whole], whole.type, shift="1 : i8")
    tosa(p, "int_div", [whole, const(p, 2, "<1,1:i32>")], whole.type)
    p.expected += [lambda x, _, w: x @ w.T + 1, lambda _, y, __: (y * y + 1) // 2, lambda _, y, __: y // 2]


@program
def tosa_shapes(p):
    one = "!tosa.shape<1>"
    x = p.input("<n,1>")
    size = p.let(f"tosa.dim {x} {{axis = 0 : i32}} : ({x.type}) -> {one}", one)
    references = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div_floor": np.floor_divide, "mod": np.mod}
    references |= {"min": np.minimum, "max": np.maximum, "div_ceil": lambda a, b: -(-a // b)}
    for name, reference in references.items():
        count = p.let(f"tosa.{name}_shape {shape(p, 5)}, {size} : ({one}, {one}) -> {one}", one)
        both = p.let(f"tosa.concat_shape {shape(p, 1)}, {count} : ({one}, {one}) -> !tosa.shape<2>", "!tosa.shape<2>")
        tosa(p, "tile", [x, both], "<n,n>")
        p.expected.append(lambda x, reference=reference: np.tile(x, reference(5, len(x))))
