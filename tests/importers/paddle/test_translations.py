"""Programs that Paddle saved give Paddle's shapes and results, and every translator has one."""

import pytest

import symshape.importers.paddle  # noqa: F401  (declares the translators)
from symshape.importers.paddle.node import TRANSLATORS
from tests.importers.harness import assert_all_exercised, check, recorded_case
from tests.importers.paddle.saved import RECORDINGS

EXCEPTIONS = dict.fromkeys(
    ["sync_batch_norm", "matmul_coo_dense_sp", "matmul_csr_dense_sp", "masked_matmul_sp"],
    "Paddle 3.3.1 has only GPU kernels for it, and its build for CPUs can neither run nor save it.",
)


@pytest.mark.parametrize("name", RECORDINGS)
def test_every_shape_is_resolved_and_every_result_is_paddles(name, tmp_path):
    check(recorded_case(RECORDINGS[name], tmp_path))


def test_every_translator_has_a_case(tmp_path):
    cases = (recorded_case(recording, tmp_path) for recording in RECORDINGS.values())
    assert_all_exercised(TRANSLATORS, cases, EXCEPTIONS)
