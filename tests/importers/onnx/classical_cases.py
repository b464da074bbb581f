"""Cases for `ai.onnx.ml`, and for old opsets."""

import numpy as np
from onnx import numpy_helper

from tests.importers.onnx.layer_cases import ml, old

ROWS = "float32[N, F]"
IMAGE = "float32[N, C, H, W]"
SIX = [1.0, -2.0, 0.5, 3.0, -1.0, 2.0]
KERNEL = {"kernel_params": [1.0, 1.0, 1.0]}
NODES = {
    "nodes_treeids": [0, 0, 0], "nodes_nodeids": [0, 1, 2], "nodes_featureids": [1, 7, 0], "nodes_values": [0.0] * 3,
    "nodes_modes": ["BRANCH_LEQ", "LEAF", "LEAF"], "nodes_truenodeids": [1, 0, 0], "nodes_falsenodeids": [2, 0, 0],
}  # fmt: skip


def leaves(prefix):
    lists = {"treeids": [0, 0], "nodeids": [1, 2], "ids": [0, 1], "weights": [1.0, 2.0]}
    return {f"{prefix}_{name}": values for name, values in lists.items()}


def tensor(values, dtype):
    return numpy_helper.from_array(np.array(values, dtype))


def machine(classes, **attributes):
    pairs = classes * (classes - 1) // 2
    lists = {"support_vectors": [1.0] * 2 * classes, "coefficients": [1.0] * 2 * pairs, "rho": [0.0] * pairs}
    labels = {"classlabels_ints": range(classes), "vectors_per_class": [1] * classes}
    return ml("SVMClassifier", ROWS, outputs=2, **KERNEL, **lists, **labels, **attributes)


MACHINE_LEARNING = [
    ml("Binarizer", ROWS, threshold=0.3),
    ml("Scaler", ROWS, offset=[1.0, 2.0], scale=[3.0, 4.0]),
    ml("Scaler", "int64[F]", offset=[1.0], scale=[3.0]),
    ml("Imputer", "int64[N, F]", imputed_value_int64s=[7, 8], replaced_value_int64=1).at(1, 2, 3),
    ml("Imputer", np.float32([[np.nan, 1]]), imputed_value_floats=[7.0, 8.0], replaced_value_float=np.nan),
    *(ml("Normalizer", ROWS, norm=norm) for norm in ("MAX", "L1", "L2")),
    ml("ArrayFeatureExtractor", ROWS, np.int64([[2], [0]])),
    ml("ArrayFeatureExtractor", "object[3]", "int64[K]"),
    ml("FeatureVectorizer", ROWS, "float32[N, 2, G]", inputdimensions=[2, 3]).at(1, 2, 3),
    ml("OneHotEncoder", ROWS, cats_int64s=[1, 0]),
    ml("OneHotEncoder", "object[N]", cats_strings=["c", "a", "b"], zeros=0),
    ml("CategoryMapper", "object[N]", cats_strings=["a", "b"], cats_int64s=[5, 6], default_int64=9),
    ml("LabelEncoder", "int64[N]", classes_strings=["a", "b"], default_string="?"),
    ml("LabelEncoder", "object[N, F]", version=2, keys_strings=["a", "b"], values_floats=[0.5, 2.0]),
    ml("LabelEncoder", np.float32([np.nan, 1, 2]), version=4, keys_floats=[1.0, np.nan],
       values_tensor=tensor([5, 6], "int64"), default_tensor=tensor([7], "int64")),
    ml("LinearRegressor", ROWS, coefficients=SIX, targets=3, intercepts=SIX[:3], post_transform="SOFTMAX").at(1, 2, 3),
    ml("LinearRegressor", "float32[F]", coefficients=SIX[:2], post_transform="LOGISTIC").at(1, 2, 3),
    ml("LinearRegressor", "float32[N, 2]", coefficients=SIX, targets=3, post_transform="SOFTMAX_ZERO"),
    ml("LinearClassifier", "float32[N, 2]", coefficients=SIX, intercepts=SIX[:3], classlabels_strings=["a", "b", "c"],
       post_transform="LOGISTIC", outputs=2),
    *(ml("LinearClassifier", "float32[N, 2]", coefficients=SIX[:2], intercepts=[0.1], classlabels_ints=[4, 5],
         post_transform=transform, outputs=2) for transform in ("NONE", "LOGISTIC", "SOFTMAX")),
    ml("TreeEnsembleRegressor", ROWS, n_targets=2, **NODES, **leaves("target")),
    ml("TreeEnsembleClassifier", ROWS, classlabels_strings=["a", "b", "c"], **NODES, **leaves("class"), outputs=2),
    ml("TreeEnsemble", "float64[N, F]", version=5, n_targets=2, tree_roots=[0], nodes_featureids=[1],
       nodes_modes=tensor([0], "uint8"), nodes_splits=tensor([0], "float64"), nodes_truenodeids=[0],
       nodes_trueleafs=[1], nodes_falsenodeids=[1], nodes_falseleafs=[1],
       leaf_targetids=[0, 1], leaf_weights=tensor([1, 2], "float64")),
    ml("SVMRegressor", ROWS, coefficients=SIX[:2], rho=[0.0], **KERNEL),
    ml("SVMRegressor", ROWS, n_supports=2, support_vectors=SIX, coefficients=SIX[:2], rho=[0.0], **KERNEL),
    ml("SVMClassifier", ROWS, classlabels_ints=[0, 1, 2], coefficients=SIX, rho=SIX[:3], outputs=2, **KERNEL),
    machine(2),
    machine(4),
    machine(4, prob_a=SIX, prob_b=SIX),
]  # fmt: skip

ALIGN = "axes = Constant <value_ints = [1, 2]> () y = Unsqueeze (in1, axes)"
ARITHMETIC = {"Add": "float32", "Sub": "float32", "Mul": "float32", "Div": "float32", "Pow": "float32"}
LOGIC = {"Equal": "int32", "Less": "float32", "Greater": "float32", "And": "bool", "Or": "bool", "Xor": "bool"}

OLD_OPSETS = [
    *(old(6, op_type, f"{dtype}[N, 3, H, 2]", f"{dtype}[3]", broadcast=1, axis=1)
      .like(f"{ALIGN} out0 = {op_type} (in0, y)") for op_type, dtype in (ARITHMETIC | LOGIC).items()),
    old(6, "Add", ROWS, "float32[F]", broadcast=1).like("out0 = Add (in0, in1)"),
    old(6, "PRelu", IMAGE, "float32[C]").like(f"{ALIGN} out0 = PRelu (in0, y)").at(1, 2),
    old(6, "BatchNormalization", ROWS, *["float32[F]"] * 3, np.float32([1, 2]), is_test=1).like("""
        out0 = BatchNormalization (in0, in1, in2, in3, in4)""").at(1, 2),
    old(6, "Dropout", ROWS, is_test=1).like("out0 = Identity (in0)"),
    old(1, "Cast", ROWS, to="INT32").like("out0 = Cast <to = 6> (in0)"),
    old(1, "Tile", ROWS, np.float32(3), np.float32(1)).like("""
        counts = Constant <value_ints = [1, 3]> () out0 = Tile (in0, counts)"""),
    old(1, "Split", ROWS, np.float32([1, 2]), axis=1, outputs=2).like("""
        sizes = Cast <to = 7> (in1) out0, out1 = Split <axis = 1> (in0, sizes)""").at(1, 3),
    old(6, "Upsample", IMAGE, height_scale=2.0, width_scale=3.0, mode="bilinear").like("""
        by = Constant <value = float[4] {1, 1, 2, 3}> ()
        out0 = Resize <mode = "linear", coordinate_transformation_mode = "asymmetric"> (in0, "", by)""").at(1, 2),
    old(7, "Clip", np.float32([-np.inf, 1, np.inf])),
    old(7, "Clip", np.float16([-np.inf, 1, np.inf]), min=2.0),
    *(old(8, "MeanVarianceNormalization", IMAGE, across_channels=across, normalize_variance=scaled).at(2, 3)
      for across, scaled in ((0, 1), (1, 1), (0, 0))),
    old(7, "Affine", ROWS, alpha=2.0, beta=1.0),
    old(7, "Scale", ROWS, scale=2.0),
    old(7, "ScaledTanh", ROWS, alpha=2.0, beta=0.5),
    old(7, "ParametricSoftplus", ROWS, alpha=2.0, beta=0.5),
    old(7, "ImageScaler", IMAGE, scale=2.0, bias=[1.0, 2.0]).at(1, 2),
    old(7, "Crop", "float32[1, 2, H, W]", border=[1, 0, 2, 1]).at(1, 2, 4),
    old(7, "Crop", "float32[1, 2, H, W]", border=[1, 0, 0, 0], scale=[2, 1]).at(1, 2, 4),
]  # fmt: skip

LAYERS = [*MACHINE_LEARNING, *OLD_OPSETS]
