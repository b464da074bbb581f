import numpy as np
import pytest

from tests.lowering.cuda.devices import DEVICES, stand_in_module
from tests.lowering.kernels.targets import linked_for_cupy


@pytest.mark.parametrize("device", DEVICES)
def test_a_loop_longer_than_the_grid_visits_every_index_once(device, monkeypatch):
    linked = linked_for_cupy(device)
    monkeypatch.setitem(linked.launch_loop.__globals__, "_CUDA_MAX_BLOCKS", 2)
    strided, out = linked.xp.arange(4000)[::2], linked.xp.zeros(2001, dtype=np.int64)
    linked.launch_loop("add", "out[i] += x[i] + big;", 2000, reads={"x": strided}, writes={"out": out}, big=2**40)
    assert out.tolist() == [*range(2**40, 2**40 + 4000, 2), 0]


def test_a_dtype_without_a_c_type_is_named():
    with pytest.raises(TypeError, match="do not support the dtype object"):
        linked_for_cupy("stand-in").cuda_type(object)


def test_layers_on_a_ready_rulebook_never_wait_for_the_device():
    linked, waits = linked_for_cupy("stand-in"), stand_in_module().host_waits
    x, weight = linked.to_coo(linked.xp.ones((1, 3, 3, 3, 2)), sparse_dims=4), linked.xp.ones((3, 3, 3, 2, 2))
    ones = (1, 1, 1)
    rulebook = linked.sparse_rulebook(x, kernel=(3, 3, 3), stride=ones, padding="same", dilation=ones, subm=True)
    assert waits
    waits.clear()
    linked.sparse_conv(linked.sparse_conv(x, rulebook, weight), rulebook, weight)
    assert not waits
