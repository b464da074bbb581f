"""What a file is, that symshape has failed to read. It is only a guess, so it never decides whether a file is read."""

import re

HEAD_BYTES = 512
"""How much of a file the guess looks at."""

_EXPORT = "export the model with torch.export.export, and save that with torch.export.save"
_CONVERT_PADDLE = (
    "a program in Paddle's old .pdmodel format; save the model again with paddle.jit.save in Paddle 3, "
    "which writes a .json program, or convert it with paddle2onnx"
)
_BY_CONTENTS = {
    rb"version https://git-lfs": "a Git LFS pointer, not the file itself; fetch that with `git lfs pull`",
    rb"(?i)(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|!--|html|head|body)": (
        "an HTML page; download the raw file instead"
    ),
    rb"PK\x03\x04.{26}[^/]*/(data\.pkl|data/|\.data/|\.format_version|byteorder|version|code/|archive_format)": (
        f"a PyTorch checkpoint; {_EXPORT}"
    ),
    rb"\x80[\x02-\x05](\x95.{8})?\x8a\x0al\xfc\x9c": f"a PyTorch checkpoint; {_EXPORT}",
    rb"\x80[\x02-\x05]": "a Python pickle, such as a checkpoint; export the model with torch.export, or to ONNX",
    rb".{4}\0{4}\{\s*\"": f"a safetensors file, which has weights and no program; {_EXPORT}",
    rb"GGUF": "a GGUF file, which has weights and no program",
    rb"\x89HDF": "an HDF5 file, such as a Keras model; export the model to ONNX",
    rb"..\0\0TFL3": "a TensorFlow Lite model; export the model to ONNX",
    rb"..\0\0ORTM": "a model in onnxruntime's own format; use the .onnx file that it was made from",
    rb"ML\xefR": "MLIR bytecode; only MLIR text can be read",
    rb"\x93NUMPY": "a NumPy array",
    rb"PK\x03\x04.{26}[^\x00]*\.npy": "a zip archive of NumPy arrays, not a program",
    rb"PK\x03\x04": "a zip archive",
    rb"\x1f\x8b\x08": "compressed with gzip; unpack it first",
    rb"\x0a[\x80-\xff]{0,4}[\x00-\x7f]\x08\x00\x10\xff{9}\x01": _CONVERT_PADDLE,
}
_BY_SUFFIX = {
    ".pdmodel": _CONVERT_PADDLE,
    ".py": "a Python script; export its model with torch.export or to ONNX, or pass a traced program to symshape.infer",
    ".pdiparams": "a file of Paddle weights; the program is the .json file beside it",
}


def identify(data: bytes, suffix: str) -> str | None:
    head = data[:HEAD_BYTES]
    for pattern, description in _BY_CONTENTS.items():
        if re.match(pattern, head, re.DOTALL):
            return description
    return _BY_SUFFIX.get(suffix.lower())
