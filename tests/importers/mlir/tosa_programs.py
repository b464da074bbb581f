"""Programs of TOSA."""

from tests.importers.mlir.upstream_writer import program


def tosa(p, name, operands, *results, **attributes):
    """Tuples among the attributes are arrays."""
    listed = {key: f"array<i64: {str(list(value))[1:-1]}>" for key, value in attributes.items() if type(value) is tuple}
    written = ", ".join(f"{key} = {value}" for key, value in (attributes | listed).items())
    signature = f"({', '.join(x.type for x in operands)}) -> ({', '.join(results)})"
    return p.give(f'"tosa.{name}"({", ".join(operands)}) {{{written}}} : {signature}', *results)


def const(p, values, declared):
    return p.let(f'"tosa.const"() {{values = dense<{values}> : {declared}}} : () -> {declared}', declared)


def shape(p, *sizes):
    declared = f"!tosa.shape<{len(sizes)}>"
    return p.let(
        f'"tosa.const_shape"() {{values = dense<{list(sizes)}> : <{len(sizes)}:index>}} : () -> {declared}', declared
    )


@program
def tosa_pointwise(p):
    x, y = p.input("<n,8>"), p.input("<1,8>", 1, 3)
    whole, bits = p.input("<n,8:i32>", -999, 999), p.input("<n,1:i32>", 1, 5)
    flag, other = p.input("<n,8:i1>"), p.input("<n,1:i1>")
    cases = {
        "abs ceil cos erf exp floor identity sigmoid sin tanh": [x],
        "log reciprocal rsqrt": [y],
        "add sub maximum minimum": [x, y],
        "pow": [y, y],
        "bitwise_not clz": [whole],
        "intdiv bitwise_and bitwise_or bitwise_xor logical_left_shift logical_right_shift": [whole, bits],
        "logical_not": [flag],
        "logical_and logical_or logical_xor": [flag, other],
    }
    for names, operands in cases.items():
        for name in names.split():
            tosa(p, name, operands, operands[0].type)
    for name in ("equal", "greater", "greater_equal"):
        tosa(p, name, [x, y], flag.type)
    tosa(p, "select", [other, x, y], x.type)
    tosa(p, "arithmetic_right_shift", [whole, bits], whole.type, round="true")
    tosa(p, "mul", [x, y, const(p, 0, "<1:i8>")], x.type)
    tosa(p, "mul", [whole, bits, const(p, 3, "<1:i8>")], whole.type)
    byte = p.input("<n,8:i8>", -128, 127)
    zeros = [const(p, zero, "<1:i8>") for zero in (5, -9)]
    tosa(p, "negate", [byte, *zeros], byte.type)
    tosa(p, "clamp", [x], x.type, min_val="-1.0 : f32", max_val="2.0 : f32")
    tosa(p, "cast", [p.input("<n,8>", -200, 200)], byte.type)
    tosa(p, "cast", [whole], flag.type)
    tosa(p, "table", [byte, p.input("<256:i8>", -128, 127)], byte.type)
    tosa(p, "table", [p.input("<n,8:i16>", -32768, 32767), p.input("<513:i16>", -999, 999)], whole.type)
    scales = [const(p, [2**30 + 12345 * at for at in range(8)], "<8:i32>"), const(p, [33, 34, 31, 35] * 2, "<8:i8>")]
    flags = {"scale32": "true", "per_channel": "true", "input_unsigned": "false", "output_unsigned": "false"}
    for mode in ("SINGLE_ROUND", "DOUBLE_ROUND"):
        tosa(
            p,
            "rescale",
            [whole, *scales, const(p, 0, "<1:i32>"), zeros[1]],
            byte.type,
            rounding_mode=f"#tosa.rounding_mode<{mode}>",
            **flags,
        )
    flags |= {"input_unsigned": "true", "rounding_mode": "#tosa.rounding_mode<SINGLE_ROUND>"}
    tosa(p, "rescale", [byte, *scales, *zeros[::-1]], byte.type, **flags)
    tosa(
        p,
        "rescale",
        [byte, *scales, *zeros],
        byte.type,
        **flags | {"input_unsigned": "false", "output_unsigned": "true"},
    )


@program
def tosa_layout(p):
    x, flag = p.input("<n,m,4>"), p.input("<n,m,4:i1>")
    for name in ("sum", "product", "max", "min"):
        tosa(p, f"reduce_{name}", [x], "<n,1,4>", axis="1 : i32")
    for name in ("all", "any"):
        tosa(p, f"reduce_{name}", [flag], "<n,m,1:i1>", axis="2 : i32")
    tosa(p, "argmax", [x], "<n,4:i32>", axis="1 : i32")
    tosa(p, "concat", [x, x], "<n,2*m,4>", axis="1 : i32")
    tosa(p, "reverse", [x], x.type, axis="1 : i32")
    tosa(p, "transpose", [x], "<4,n,m>", perms="array<i32: 2, 0, 1>")
    tosa(p, "reshape", [x, shape(p, -1, 2)], "<2*n*m,2>")
    tosa(p, "tile", [x, shape(p, 2, 1, 3)], "<2*n,m,12>")
    tosa(p, "slice", [x, shape(p, 0, 0, 1), shape(p, -1, 1, 2)], "<n,1,2>")
    tosa(p, "pad", [x, shape(p, 0, 1, 2, 0, 1, 3), const(p, 1.5, "<1>")], "<n+1,m+2,8>")
    values = p.input("<n,3,4>")
    tosa(p, "gather", [values, p.input("<n,k:i32>", 0, 2)], "<n,k,4>")
    tosa(p, "scatter", [values, p.input("<n,1:i32>", 0, 2), p.input("<n,1,4>")], values.type)


@program
def tosa_control(p):
    x, flag = p.input("<n>"), p.input("<:i1>")
    branches = [
        f"{{ ^bb0(%a: <n>): %r = tosa.{name} %a : (<n>) -> <n> tosa.yield %r : <n> }}" for name in ("abs", "exp")
    ]
    p.give(f"tosa.cond_if {flag} (%a = {x}) : <:i1> (<n>) -> <n> {' else '.join(branches)}", "<n>")
    one, limit = const(p, 1, "<:i32>"), const(p, 4, "<:i32>")
    loop = f"""tosa.while_loop (%i = {one}, %a = {x}) : (<:i32>, <n>) -> (<:i32>, <n>) {{
        %more = tosa.greater {limit}, %i : (<:i32>, <:i32>) -> <:i1>
        tosa.yield %more : <:i1>
    }} do {{ ^bb0(%j: <:i32>, %b: <n>):
        %next = tosa.add %j, {one} : (<:i32>, <:i32>) -> <:i32>
        %twice = tosa.add %b, %b : (<n>, <n>) -> <n>
        tosa.yield %next, %twice : <:i32>, <n> }}"""
    p.give(loop, "<:i32>", "<n>")


@program
def tosa_layers(p):
    x, bias = p.input("<n,2*m+1,5,2>"), p.input("<4>")
    zeros = [const(p, 0.0, "<1>")] * 2
    points = [const(p, zero, "<1:i8>") for zero in (5, -9)]
    bytes_ = p.input("<n,2*m+1,5,2:i8>", -99, 99)
    tosa(p, "matmul", [p.input("<2,n,k>"), p.input("<2,k,m>"), *zeros], "<2,n,m>")
    tosa(p, "matmul", [p.input("<2,n,k:i8>"), p.input("<2,k,m:i8>"), *points], "<2,n,m:i32>")
    geometry = {"pad": (1, 0, 2, 1), "stride": (2, 1)}
    sliding = geometry | {"dilation": (1, 2), "acc_type": "f32"}
    tosa(p, "conv2d", [x, p.input("<4,2,3,2>"), bias, *zeros], "<n,m+1,4,4>", **sliding)
    quantized = [bytes_, p.input("<4,2,3,2:i8>"), p.input("<1:i32>"), *points]
    tosa(p, "conv2d", quantized, "<n,m+1,4,4:i32>", **sliding | {"acc_type": "i32"})
    tosa(p, "depthwise_conv2d", [x, p.input("<2,3,2,2>"), bias, *zeros], "<n,m+1,4,4>", **sliding)
    tosa(
        p,
        "depthwise_conv2d",
        [p.input("<n,3,5,k>"), p.input("<2,3,k,2>"), p.input("<2*k>"), *zeros],
        "<n,2,4,2*k>",
        **sliding,
    )
    solid = {"pad": (0, 1, 0, 0, 1, 0), "stride": (1, 1, 2), "dilation": (1, 1, 1), "acc_type": "f32"}
    tosa(p, "conv3d", [p.input("<n,m,2,3,2>"), p.input("<4,2,1,2,2>"), bias, *zeros], "<n,m,2,2,4>", **solid)
    spreading = {"out_pad": (1, 0, -1, 2), "stride": (2, 1), "acc_type": "f32"}
    tosa(p, "transpose_conv2d", [x, p.input("<4,2,3,2>"), bias, *zeros], "<n,4*m+3,8,4>", **spreading)
    tosa(p, "max_pool2d", [x], "<n,m+1,6,2>", kernel=(2, 3), **geometry)
    tosa(p, "avg_pool2d", [x, *zeros], "<n,m+1,6,2>", kernel=(2, 3), acc_type="f32", **geometry)
    tosa(p, "avg_pool2d", [bytes_, *points], "<n,m+1,6,2:i8>", kernel=(2, 3), acc_type="i32", **geometry)
    scales = [shape(p, 4, 2, 3, 2), shape(p, -1, 0), shape(p, 1, 0)]
    for mode in ("NEAREST_NEIGHBOR", "BILINEAR"):
        tosa(p, "resize", [x, *scales], "<n,4*m+2,7,2>", mode=f"#tosa.resize_mode<{mode}>")
    tosa(p, "resize", [bytes_, *scales], "<n,4*m+2,7,2:i32>", mode="#tosa.resize_mode<BILINEAR>")
    parts = [p.input("<n,2,4>"), p.input("<n,2,4>")]
    for inverse in ("false", "true"):
        tosa(p, "fft2d", parts, "<n,2,4>", "<n,2,4>", inverse=inverse)
    tosa(p, "rfft2d", parts[:1], "<n,2,3>", "<n,2,3>")
