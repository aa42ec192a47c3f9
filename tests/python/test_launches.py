"""Devices, modules and launches."""

import ctypes
import signal
import threading
import time

import numpy as np
import pytest
from samples import HEADER, SAXPY, run_on_a_driver

import ptxkit

COPIES = """.global .u32 count = 7;
.visible .entry k(.param .u64 .ptr to, .param .u8 small, .param .align 8 .b8 pair[16], .param .f64 wide) {
    .reg .b64 %to, %word;
    ld.param.u64 %to, [to];
    ld.param.u8 %word, [small];
    st.global.b64 [%to], %word;
    ld.param.b64 %word, [pair + 8];
    st.global.b64 [%to + 8], %word;
    ld.param.b64 %word, [wide];
    st.global.b64 [%to + 16], %word;
    red.global.add.u32 [count], 1;
}"""
# Sets flags[0], and runs until the host sets flags[1].
WAITS = """.visible .entry k(.param .u64 flags) {
    .reg .u64 %at, %trips;
    .reg .u32 %flag;
    .reg .pred %waits;
    ld.param.u64 %at, [flags];
    st.volatile.global.u32 [%at], 1;
    mov.u64 %trips, 0;
again:
    add.u64 %trips, %trips, 1;
    ld.volatile.global.u32 %flag, [%at + 4];
    setp.eq.u32 %waits, %flag, 0;
    @%waits bra again;
    st.global.u64 [%at + 8], %trips;
}"""
STORES_A_TILE = """.visible .entry k(.param .align 64 .b8 map[128]) {
    .shared .align 128 .u32 tile[4];
    .reg .u64 %map;
    .reg .u32 %x, %y;
    st.shared.v4.u32 [tile], {1, 2, 3, 4};
    fence.proxy.async;
    mov.u64 %map, map;
    cvta.param.u64 %map, %map;
    mov.u32 %x, 4;
    mov.u32 %y, 1;
    cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%map, {%x, %y}], [tile];
    cp.async.bulk.commit_group;
    cp.async.bulk.wait_group 0;
}"""


def load(text, device=None):
    return (device or ptxkit.Device.cpu()).load(ptxkit.verify(HEADER + text))


@pytest.fixture
def saxpy():
    return ptxkit.Device.cpu().load(ptxkit.verify(SAXPY)).kernel("saxpy")


def arrays(count=1000):
    return np.arange(count, dtype="f4"), np.ones(count, dtype="f4")


def test_a_launch_writes_the_array_itself(saxpy):
    x, y = arrays()
    saxpy.launch(np.float32(2), x[10:], y[10:], np.int32(990), grid=4, block=256)
    assert np.array_equal(y, np.where(x < 10, 1, 2 * x + 1))


def test_any_array_that_speaks_dlpack_will_do(saxpy):
    class Foreign:
        def __init__(self, array):
            self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    x, y = arrays()
    saxpy.launch(2.0, Foreign(x), y, 1000, grid=4, block=256)
    assert np.array_equal(y, 2 * x + 1)


def test_an_overrun_faults_even_within_the_base_array(saxpy):
    x, y = arrays()
    with pytest.raises(ptxkit.KernelFault, match="saxpy.ptx") as caught:
        saxpy.launch(2.0, x, y[:900], 1000, grid=4, block=256)
    assert caught.value.diagnostics[0].rule == "out-of-bounds-access"
    assert np.all(y[900:] == 1)


def test_a_read_only_array_is_never_written(saxpy):
    x, y = arrays()
    x.flags.writeable = False
    saxpy.launch(2.0, x, y, 1000, grid=4, block=256)
    with pytest.raises(ptxkit.KernelFault, match="read-only"):
        saxpy.launch(2.0, y, x, 1000, grid=4, block=256)
    assert np.array_equal(y, 2 * x + 1)


def test_wrong_arguments_are_refused_at_their_parameter(saxpy):
    x, y = arrays()
    for arguments, words in [
        ((2.0, x, y), "4 parameters, and the launch 3"),
        ((2, x, y, 9), "parameter 1 .* is an integer"),
        ((1e300, x, y, 9), "parameter 1 .* does not fit"),
        ((x, x, y, 9), "parameter 1 .* is an array"),
        ((2.0, x[::2], y, 9), "parameter 2 .* must be contiguous"),
        ((2.0, x.astype(">f4"), y, 9), "parameter 2 .* wrong order"),
        ((2.0, x, [1.0], 9), "parameter 3 .* is a list"),
        ((2.0, x, ptxkit.Device.cpu().upload(y), 9), "parameter 3 .* another emulator"),
        ((2.0, x, y, 9.0), "parameter 4 .* is a float"),
        ((2.0, x, y, 2**32), "parameter 4 .* does not fit"),
    ]:
        with pytest.raises(ptxkit.Error, match=words) as caught:
            saxpy.launch(*arguments)
        assert caught.value.diagnostics[0].rule == "signature-mismatch"
    for shape, words in [({"block": 2048}, "block is 2048"), ({"grid": 0}, "at least 1"), ({"grid": [1] * 4}, "three")]:
        with pytest.raises(ptxkit.Error, match=words):
            saxpy.launch(2.0, x, y, 9, **shape)


def test_only_verified_kernels_that_exist_are_loaded():
    with pytest.raises(TypeError, match="ptxkit.verify"):
        ptxkit.Device.cpu().load(SAXPY.read_text())
    with pytest.raises(ptxkit.Error, match="did you mean 'saxpy'"):
        ptxkit.Device.cpu().load(ptxkit.verify(SAXPY)).kernel("saxpi")
    with pytest.raises(ptxkit.Error, match="does not run on sm_80"):
        load(COPIES, ptxkit.Device.cpu(gpu="sm_80"))
    with pytest.raises(ptxkit.DeviceUnavailable):
        ptxkit.Device.cuda(99)


def test_structs_narrow_numbers_and_variables():
    module, words = load(COPIES), np.zeros(3, "i8")
    module.kernel("k").launch(words, -1, (ctypes.c_int64 * 2)(5, 6), 1.5)
    assert (words[0], words[1], words.view("f8")[2]) == (255, 6, 1.5)
    assert module.variable("count", "uint32").download().tolist() == [8]


def test_buffers_start_unwritten():
    device = ptxkit.Device.cpu()
    saxpy, (x, y) = device.load(ptxkit.verify(SAXPY)).kernel("saxpy"), arrays(8)
    buffer = device.upload(y)
    saxpy.launch(2.0, x, buffer, 8, block=8)
    assert np.array_equal(buffer.download(), 2 * x + 1)
    with pytest.raises(ptxkit.KernelFault, match="uninitialized"):
        saxpy.launch(2.0, device.allocate(8), y, 8, block=8)
    assert device.upload(np.float32([1 + 2**-8, 1 + 3 * 2**-8]), "bfloat16").download().tolist() == [1, 1 + 2**-6]


def test_a_tensor_map_follows_its_arrays_strides():
    device, wide = ptxkit.Device.cpu(), np.zeros((2, 12), "u4")
    load(STORES_A_TILE, device).kernel("k").launch(device.tensor_map(wide[:, :8], box=[4, 1]))
    assert wide[1, 4:8].tolist() == [1, 2, 3, 4] and wide.sum() == 10
    with pytest.raises(ptxkit.Error, match="box"):
        device.tensor_map(wide, box=[3, 1])


def once_running(flags, act):
    def watch():
        while not flags[0]:
            time.sleep(0.001)
        act()

    threading.Thread(target=watch, daemon=True).start()


@pytest.fixture
def waiting():
    return load(WAITS, ptxkit.Device.cpu(max_steps=2**62)).kernel("k"), np.zeros(4, "u4")


def test_other_threads_run_during_a_launch(waiting):
    kernel, flags = waiting
    once_running(flags, lambda: flags.put(1, 1))
    kernel.launch(flags)
    assert flags[2] > 0


def test_ctrl_c_stops_a_launch_and_the_device_goes_on(waiting):
    kernel, flags = waiting
    signal.signal(signal.SIGINT, signal.default_int_handler)
    once_running(flags, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        kernel.launch(flags)
    flags[1] = 1
    kernel.launch(flags)
    assert flags[2] == 1


def test_cuda_arrays_launch_through_the_driver():
    script = """
import numpy as np, ptxkit, pytest, samples

class Foreign:
    def __init__(self, buffer):
        self.__dlpack__, self.__dlpack_device__ = buffer.__dlpack__, buffer.__dlpack_device__

device = ptxkit.Device.best()
saxpy = device.load(ptxkit.verify(samples.SAXPY)).kernel("saxpy")
x, y = device.upload(np.float32([1, 2])), device.upload(np.float32([10, 20]))
saxpy.launch(2.0, Foreign(x), y, 2, block=2)
with pytest.raises(ptxkit.Error, match="is on the CPU, and the kernel on cuda:0"):
    saxpy.launch(2.0, np.float32([1, 2]), y, 2, block=2)
print(device.is_emulator, y.download())
"""
    assert run_on_a_driver(script) == "False [12. 24.]\n"
