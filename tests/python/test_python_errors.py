# SPDX-License-Identifier: LGPL-2.1-or-later
"""Wrong input is refused with its cause, and what was scored is kept."""

import pickle

import numpy as np
import pytest
import vmafhip
from python_lab import pair, rgb, score, yuv

GRAY = yuv(1)[0][0]
Y, U, V = yuv(1)[0]
RGB = rgb(1)[0]


@pytest.mark.parametrize(
    ("frames", "options", "cause"),
    [
        (None, {}, "must be a file's name"),
        ([], {}, "has no frame"),
        ([None], {}, "must be an array"),
        (["a.mp4", "b.mp4"], {}, "must be an array"),
        ([[1, 2], [3, 4]], {}, "must be an array"),
        (b"samples", {}, "no picture"),
        (np.uint8(3), {}, "no picture"),
        (np.zeros((0, 8), np.uint8), {}, "a side must be"),
        (np.zeros((2, 16385), np.uint8), {}, "a side must be"),
        (np.zeros((0, 8, 8, 3), np.uint8), {}, "has no frame"),
        (np.zeros((2, 2, 8, 8, 3), np.uint8), {}, "no picture"),
        (np.stack([GRAY] * 5), {}, "layout='gray'"),
        (np.stack([GRAY] * 4), {}, "not opaque"),
        ([GRAY] * 3, {}, "planes or gray frames"),
        (GRAY, {"layout": "yuv"}, "is not yuv"),
        ([RGB], {"layout": "gray"}, "is not gray"),
        ([(Y, U, V, Y)], {}, "not 4"),
        ([(Y, U)], {}, "interleaved chroma"),
        ([(Y, U, V[1:])], {}, "do not agree"),
        ([(Y, U, V.astype(np.uint16))], {}, "do not agree"),
        ([(Y, U, V)], {"layout": "rgb"}, "do not agree"),
        ([(Y, U[1:], V[1:])], {}, "its chroma must be"),
        ([(Y / 255, U / 255, V / 255)], {}, "YUV must be integers"),
        (GRAY.astype(np.uint16), {}, "depth=10"),
        (GRAY.astype(np.uint16), {"depth": 8}, "depth=10"),
        (GRAY.astype(np.int16), {"depth": 16}, "9 to 15 for int16"),
        *((GRAY.astype(t), {}, "samples must be") for t in (int, np.int8, bool, complex, object)),
        (RGB.astype(np.uint16) * 16, {"depth": 10}, "exceed 10 bits"),
        (-RGB.astype(np.int16), {"depth": 10}, "exceed 10 bits"),
        (RGB.astype(np.uint16), {"depth": 11}, "RGB must have"),
        (RGB.astype(float), {}, "from 0 to 1"),
        (RGB / 127.5 - 1, {}, "from 0 to 1"),
        (np.where(RGB > 150, np.nan, 0.5), {}, "from 0 to 1"),
    ],
)
def test_a_wrong_frame(frames, options, cause):
    with pytest.raises(ValueError, match=cause) as caught:
        score(frames, frames, **options)
    assert "distorted" in str(caught.value)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"metrics": "vmuf"}, "unknown metric 'vmuf'"),
        ({"metrics": []}, "metrics is empty"),
        ({"metrics": [3]}, "list of strings"),
        ({"metrics": "psnr\0"}, "list of strings"),
        ({"metrics": "none.json"}, "none.json"),
        ({"backend": "metal"}, "one of auto"),
        ({"n_threads": 2**32}, "whole number"),
        ({"n_subsample": -1}, "whole number"),
        ({"depth": 7}, "from 8 to 16"),
        ({"depth": (8, 8, 8)}, "one value"),
        ({"frame_rate": float("nan")}, "above 0"),
        ({"size": (96, 64)}, "1920x1080"),
        ({"guard": "no"}, "True or False"),
        ({"pool": "average"}, "average"),
        ({"allow": "everything"}, "everything"),
        ({"colour": "range=ful"}, "range=ful"),
        ({"colour": {"matrics": "bt709"}}, "matrics"),
        ({"fail_below": {"vmaf": 90}}, "vmaf"),
        ({"flags": ["--verbose"]}, "needs a file"),
    ],
)
def test_a_wrong_option(options, cause):
    with pytest.raises(ValueError, match=cause):
        score(*pair(count=1), **options)


def test_an_unknown_option():
    with pytest.raises(TypeError, match="unknown option 'color'"):
        score(*pair(), color="range=pc")


def test_a_missed_gate_has_the_scores():
    with pytest.raises(vmafhip.GateError, match=r"psnr_y.*59") as caught:
        score(*pair(), fail_below={"psnr_y@min": 59})
    copy = pickle.loads(pickle.dumps(caught.value))
    assert copy.scores.frames == score(*pair(), fail_below="psnr_y=20").frames


@pytest.mark.parametrize(
    ("code", "frames", "options"),
    [
        ("length", (yuv(4, coarse=True), yuv(12)), {}),
        ("length", (yuv(12, coarse=True), yuv(4)), {}),
        ("depth", pair(depth=12), {"depth": 10}),
        ("range", pair(), {"distorted_colour": "range=pc"}),
        ("transfer", pair(), {"colour": "transfer=gamma24", "reference_colour": "transfer=hlg"}),
    ],
)
def test_a_doubt_fails_unless_it_is_allowed(code, frames, options):
    with pytest.raises(vmafhip.GateError, match=code) as caught:
        score(*frames, **options)
    assert caught.value.scores.log["warnings"][0]["text"] in str(caught.value)
    assert len(score(*frames, allow=[code], **options).frames) == 4


def test_shortest_ends_an_endless_input():
    endless = (yuv(1, first=n, coarse=True)[0] for n in range(10**9))
    assert len(score(endless, yuv(4), shortest=True).frames) == 4


def test_the_frames_before_a_wrong_one_keep_their_scores():
    ours, theirs = pair(count=40)
    wanted = score(ours, theirs).frames
    ours[30] = yuv(1, size=(32, 48))[0]
    with pytest.raises(ValueError, match=r"distorted frame 30: .*\(32, 48\)") as caught:
        score(ours, theirs)
    kept = caught.value.scores.frames
    assert len(kept) > 15
    assert kept == wanted[: len(kept)]


def test_advice_is_a_warning():
    with pytest.warns(vmafhip.ScoreWarning, match="psnr_hvs") as seen:
        vmafhip.score(*pair(depth=16), depth=16, backend="cpu")
    assert seen[0].filename == __file__
