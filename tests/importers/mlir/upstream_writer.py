"""Writing programs in MLIR's own dialects briefly. `<n,3:i32>` is a tensor type, of `f32` unless it says otherwise.

A size with a letter is dynamic, and is a formula of the sizes at which the program is run.
"""

import re

import numpy as np

PROGRAMS = {}
SIZES = [{"n": 3, "m": 4, "k": 2}, {"n": 1, "m": 1, "k": 5}]

_TENSOR = re.compile(r"(?<![\w.])(?<!elementwise )<([\w,+*/() -]*?)(?::(\w+))?>")
_DTYPES = {"f32": "float32", "i1": "bool", "i8": "int8", "i16": "int16", "i32": "int32", "i64": "int64"}


def program(write):
    PROGRAMS[write.__name__] = written = Program()
    write(written)
    return written


class Value(str):
    """Its text is its name."""

    type: str


def typed(*values):
    return f"{', '.join(values)} : {', '.join(value.type for value in values)}"


def _sizes_in(tensor):
    return [size for size in tensor[1].split(",") if size]


def _evaluated(size, sizes):
    return eval(size, {}, sizes)


class Program:
    def __init__(self):
        self.inputs = {}
        self.outputs = []
        self.expected = []
        """For a program that IREE cannot read or run: a function of the inputs for each output."""
        self.lines = [f"%c{number} = arith.constant {number} : index" for number in range(4)]

    @property
    def runs_static(self):
        """IREE handles more with static types, which will do unless the program computes with sizes."""
        return not any("tensor.dim" in line for line in self.lines)

    def _value(self, name, declared):
        value = Value(name)
        value.type = declared
        return value

    def input(self, declared, low=-4, high=4):
        value = self._value(f"%arg{len(self.inputs)}", declared)
        self.inputs[value] = (low, high)
        return value

    def let(self, text, *types):
        """Append an op, and return its result or their list."""
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name}:{len(types)} = {text}")
        results = [self._value(f"{name}#{number}", declared) for number, declared in enumerate(types)]
        return results[0] if len(results) == 1 else results

    def give(self, text, *types):
        """Like `let`, and the results are outputs."""
        results = self.let(text, *types)
        self.outputs += results if isinstance(results, list) else [results]
        return results

    def expect(self, text, declared, reference):
        self.give(text, declared)
        self.expected.append(reference)

    def dim(self, x, axis):
        return self.let(f"tensor.dim {x}, %c{axis} : {x.type}", "index")

    def show(self, *indices):
        """Make indices an output."""
        words = [self.let(f"arith.index_cast {index} : index to i32", "i32") for index in indices]
        self.give(f"tensor.from_elements {', '.join(words)} : <{len(words)}:i32>", f"<{len(words)}:i32>")

    def text(self, sizes=None):
        """With `sizes`, all types are static."""

        def spelled(tensor):
            dims = [_evaluated(size, sizes) if sizes or size.isdecimal() else "?" for size in _sizes_in(tensor)]
            return f"tensor<{''.join(f'{size}x' for size in dims)}{tensor[2] or 'f32'}>"

        parameters = ", ".join(f"{value}: {value.type}" for value in self.inputs)
        results = ", ".join(value.type for value in self.outputs)
        lines = [f"func.func @main({parameters}) -> ({results}) {{", *self.lines, f"return {typed(*self.outputs)}", "}"]
        return _TENSOR.sub(spelled, "\n".join(lines))

    def arrays(self, sizes):
        """Floats are multiples of an eighth, so that there are ties and zeros."""
        random = np.random.default_rng(0)
        arrays = []
        for value, (low, high) in self.inputs.items():
            tensor = _TENSOR.fullmatch(value.type)
            shape = [_evaluated(size, sizes) for size in _sizes_in(tensor)]
            dtype = _DTYPES[tensor[2] or "f32"]
            steps = 8 if dtype == "float32" else 1
            whole = random.integers(int(low * steps), int(high * steps), shape, endpoint=True)
            arrays.append(np.asarray(whole > 0 if dtype == "bool" else whole / steps).astype(dtype))
        return arrays
