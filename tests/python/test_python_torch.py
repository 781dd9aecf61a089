# SPDX-License-Identifier: LGPL-2.1-or-later
"""PyTorch's tensors give the filter's bits: on the CPU, and on an NVIDIA GPU if there is one."""

import numpy as np
import pytest
import vmafhip
from python_lab import ALL, SAMPLES, assert_same, by_filter_raw, optional, pair, rgb, score

torch = optional("torch")
pytestmark = [pytest.mark.usefixtures("models"), pytest.mark.skipif(not torch, reason="no PyTorch")]
HAS_CUDA = torch and torch.cuda.is_available() and not torch.version.hip
needs_cuda = pytest.mark.skipif(not HAS_CUDA, reason="no NVIDIA GPU")
on_each_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])


def tensor(array, device):
    return torch.from_numpy(array.astype(np.int16) if array.itemsize == 2 else array).to(device)


def tensors(frames, device):
    return [tuple(tensor(plane, device) for plane in frame) for frame in frames]


@on_each_device
@pytest.mark.parametrize(("depth", "size"), [(8, (360, 640)), (10, (181, 321))])
def test_yuv(device, depth, size):
    frames = pair(count=12, depth=depth, size=size)
    log = by_filter_raw(frames, "yuv420p10" if depth > 8 else "yuv420p", ALL[1])
    ours, theirs = (tensors(video, device) for video in frames)
    scores = vmafhip.score(ours, theirs, ALL[0], depth=depth)
    assert_same(scores, log)
    assert device == "cpu" or scores.log["backend"] == "cuda"
    assert_same(vmafhip.score(iter(ours), frames[1], ALL[0], depth=depth), log)
    by_columns = [tuple(plane.T.contiguous().T for plane in frame) for frame in ours]
    interleaved = [(y, torch.stack([u, v], 2)) for y, u, v in theirs]
    assert_same(vmafhip.score(by_columns, interleaved, ALL[0], depth=depth), log)


@on_each_device
def test_a_batch_of_rgb(device):
    frames = pair(rgb)
    ours, theirs = (tensor(video, device).permute(0, 3, 1, 2) for video in frames)
    log = by_filter_raw(frames, "rgb24", ALL[1])
    assert_same(vmafhip.score(ours, theirs, ALL[0]), log)
    assert_same(vmafhip.score((ours / 255).requires_grad_(), theirs, ALL[0]), log)
    coarse = (ours / 255).bfloat16()
    assert score(coarse, theirs) == score(coarse.float().cpu().numpy(), theirs)
    with pytest.raises(ValueError, match="int64"):
        vmafhip.score(ours.long(), theirs)
    with pytest.raises(ValueError, match="cannot read a Tensor"):
        vmafhip.score(ours.to("meta"), theirs)


@needs_cuda
@pytest.mark.parametrize("takes", ["iterators", "scorer"])
def test_a_busy_stream_fills_the_same_tensors_and_none_is_downloaded(takes, monkeypatch):
    frames = pair(count=12, size=(360, 640))
    log = by_filter_raw(frames, "yuv420p", SAMPLES[1])
    videos = [tensors(video, "cuda") for video in frames]
    torch.cuda.synchronize()
    monkeypatch.setattr(torch.Tensor, "cpu", lambda _: pytest.fail("a tensor was downloaded"))

    def decode(video):
        buffer = tuple(torch.zeros_like(plane) for plane in video[0])
        for frame in video:
            torch.cuda._sleep(20_000_000)
            for target, source in zip(buffer, frame, strict=True):
                target.copy_(source)
            yield buffer

    with torch.cuda.stream(torch.cuda.Stream()):
        if takes == "iterators":
            scores = vmafhip.score(*map(decode, videos), SAMPLES[0])
        else:
            with vmafhip.Scorer(SAMPLES[0]) as scorer:
                for both in zip(*map(decode, videos), strict=True):
                    scorer.add(*both)
                scores = scorer.finish()
    assert_same(scores, log)
    # PyTorch's context has outlived the scorer.
    assert videos[0][0][0].sum().item() == frames[0][0][0].sum()
