# SPDX-License-Identifier: LGPL-2.1-or-later
"""Tensors on a GPU, with the mock runtime for NVIDIA's driver. It holds back all queued work."""

import ctypes
import os
import re
from ctypes import byref, c_size_t, c_void_p
from pathlib import Path

import numpy as np
import pytest
import vmafhip
from python_lab import pair, reusing, rgb, score

METRICS = ["psnr", "motion"]
FRAMES = pair(count=3)


@pytest.fixture(scope="module", autouse=True)
def driver(build_dir):
    if re.search("libcuda.so|libamdhip64", Path("/proc/self/maps").read_text()):
        pytest.skip("a real runtime is loaded: run this file alone")
    if "sm_75" not in (build_dir / "gen/image_list.h").read_text():
        pytest.skip("built without NVIDIA's kernels")
    os.environ["MOCK_DEVICES"] = "2"
    Tensor.driver = ctypes.CDLL(str(build_dir / "lib/mock-cuda/libcuda.so.1"))
    del os.environ["MOCK_DEVICES"]
    call("hipInit", 0)


@pytest.fixture(autouse=True)
def the_callers_context_is_left_alone():
    yield
    current = c_void_p()
    call("cuCtxGetCurrent", byref(current))
    assert not current


def call(name, *arguments):
    assert getattr(Tensor.driver, name)(*arguments) == 0, name


def retained():
    return list((ctypes.c_int * 2).in_dll(Tensor.driver, "mock_retained"))


class Tensor:
    """As a framework's: a stream of its own fills it, and an export orders the default one."""

    n_downloads = 0

    def __init__(self, host, gpu=0):
        self.host, self.gpu, self.stream, memory = host.copy(), gpu, c_void_p(), c_void_p()
        call("hipSetDevice", gpu)
        call("hipStreamCreateWithPriority", byref(self.stream), 1, 0)
        call("hipMalloc", byref(memory), c_size_t(host.nbytes))
        room = (ctypes.c_uint8 * host.nbytes).from_address(memory.value)
        self.view = np.ndarray(host.shape, host.dtype, room)
        self[...] = host

    shape = property(lambda self: self.view.shape)
    dtype = property(lambda self: self.view.dtype)

    def __setitem__(self, _, host):
        self.host = host.copy()
        places = c_void_p(self.view.ctypes.data), c_void_p(self.host.ctypes.data)
        call("mock_decode", *places, c_size_t(host.nbytes), self.stream)

    def __getitem__(self, index):
        part = object.__new__(Tensor)
        vars(part).update(vars(self), host=self.host[index], view=self.view[index])
        return part

    def copy(self):
        return Tensor(self.host, self.gpu)

    def get(self):
        Tensor.n_downloads += 1
        return self.host.copy()

    def __dlpack_device__(self):
        return 2, self.gpu

    def __dlpack__(self, stream):
        assert stream == 1
        event = c_void_p()
        call("hipEventCreateWithFlags", byref(event), 2)
        call("hipEventRecord", event, self.stream)
        call("hipStreamWaitEvent", None, event, 0)
        capsule = self.view.__dlpack__()
        prototype = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)
        address = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        (ctypes.c_int32 * 2).from_address(address + 8)[:] = self.__dlpack_device__()
        return capsule


def upload(frames, gpu=0):
    return [tuple(Tensor(plane, gpu) for plane in frame) for frame in frames]


def check(ours, theirs, frames=FRAMES, downloads=0, **options):
    Tensor.n_downloads = 0
    scores = vmafhip.score(ours, theirs, METRICS, **options)
    assert scores.frames == score(*frames, METRICS, **{**options, "backend": "cpu"}).frames
    assert Tensor.n_downloads == downloads
    return scores


def test_they_are_scored_where_they_are():
    assert check(*map(upload, FRAMES)).log["backend"] == "cuda"


def test_one_input_may_be_on_the_host():
    check(upload(FRAMES[0]), FRAMES[1])
    check(FRAMES[0], upload(FRAMES[1]))


def test_a_decoder_may_reuse_its_tensors():
    check(*(reusing(frames, Tensor) for frames in FRAMES))


def test_matching_finds_an_offset_and_a_crop_there():
    ours, theirs = pair(count=14, size=(96, 128))
    frames = [(y[4:-4], u[2:-2], v[2:-2]) for y, u, v in ours[2:]], theirs
    assert check(*map(upload, frames), frames).log["match"]["offset"] == 2


def test_any_strides():
    upward = [tuple(Tensor(p[::-1])[::-1] for p in frame) for frame in FRAMES[0]]
    sparse = [tuple(Tensor(p.repeat(2, 1))[:, ::2] for p in frame) for frame in FRAMES[1]]
    check(upward, sparse)


def test_p010_and_the_first_frames_depth():
    frames = pair(count=2, depth=10)
    packed = upload([(y << 6, np.dstack([u, v]) << 6) for y, u, v in frames[0]])
    check(packed, upload(frames[1]), frames, downloads=1 + 3, depth=10)
    with pytest.raises(ValueError, match="exceed 9 bits"):
        vmafhip.score(*map(upload, frames), depth=9)


def test_a_scorer_holds_the_primary_context_of_the_references_gpu():
    before, Tensor.n_downloads = retained(), 0
    ours, theirs = upload(FRAMES[0], 0), reusing(FRAMES[1], lambda plane: Tensor(plane, 1))
    with vmafhip.Scorer(METRICS) as scorer:
        for both in zip(ours, theirs, strict=True):
            scorer.add(*both)
        held = retained()
        assert scorer.finish().frames == score(*FRAMES, METRICS).frames
    assert held[0] == before[0] and held[1] > before[1]
    assert retained() == before
    assert Tensor.n_downloads == 9


def test_what_the_gpu_cannot_take_is_downloaded():
    check(*map(upload, FRAMES), downloads=18, backend="cpu")
    frames = pair(rgb, count=1)
    floats = (frames[0] / 255).astype(np.float32)
    scores = vmafhip.score(Tensor(floats), Tensor(frames[1]), METRICS, backend="cuda")
    assert scores.frames == score(*frames, METRICS).frames
