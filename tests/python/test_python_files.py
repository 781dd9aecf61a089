# SPDX-License-Identifier: LGPL-2.1-or-later
"""Files go through the command, alone or against frames, and give the filter's bits."""

import math
import os
import tempfile
from pathlib import Path

import numpy as np
import pytest
import vmafhip
from python_lab import (
    ALL,
    assert_same,
    by_filter,
    ctrl_c_after,
    pair,
    raw,
    reusing,
    rgb,
    save,
    score,
    yuv,
)

pytestmark = pytest.mark.usefixtures("models")


@pytest.mark.parametrize("name", ["d.y4m", "-m it's a:b%d é.y4m", "-", "\udcff.y4m"])
def test_files(name):
    frames = pair()
    inputs = save("saved.y4m", frames[0], "yuv420p"), save("r.y4m", frames[1], "yuv420p")
    log = by_filter(*inputs, ALL[1])
    os.rename("saved.y4m", name)
    scores = score(name, Path("r.y4m"), ALL[0])
    assert_same(scores, log)
    arrays = score(*frames, ALL[0], frame_rate=25, colour="siting=center")
    assert (scores.pooled, scores.frames) == (arrays.pooled, arrays.frames)
    assert scores.log["kbps"] > 0


def test_infinity_stays_infinity():
    save("r.y4m", yuv(), "yuv420p")
    scores = score("r.y4m", "r.y4m", ["psnr_hvs", "xpsnr"])
    assert scores.frames[0]["psnr_hvs"] == scores.pooled["xpsnr_y"] == math.inf


def test_options_and_flags():
    frames = pair()
    raw("d.yuv", frames[0], "yuv420p"), raw("r.yuv", frames[1], "yuv420p")
    options = {"pool": "perc5", "n_subsample": 2, "size": "128x96", "guard": False}
    scores = score("d.yuv", "r.yuv", flags=["--raw-size", "96x64"], **options)
    assert scores.pooled == score(*frames, **options).pooled


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("depth", [8, 10])
def test_frames_against_a_file(side, depth):
    frames = pair(depth=depth, size=(65, 97))
    pix_fmt = "yuv420p10" if depth > 8 else "yuv420p"
    flags = ["-c:v", "ffv1", "-vf", "setparams=range=pc", "-color_range", "pc"]
    files = [save(f"{s}.mkv", frames[s], pix_fmt, *flags) for s in range(2)]
    inputs = ["0.mkv", "1.mkv"]
    inputs[side] = reusing(frames[side])
    scores = score(*inputs, ALL[0], depth=depth, colour="range=full")
    assert_same(scores, by_filter(*files, ALL[1]))


@pytest.mark.parametrize(
    ("pix_fmt", "count"), [("rgb24", 1), ("rgb48", 1), ("gray", 1), ("rgb24", 3), ("gray", 2)]
)
def test_pictures_against_a_file(pix_fmt, count):
    frames = pair(rgb, count=count, depth=16 if pix_fmt == "rgb48" else 8)
    frames = [video[..., :1] for video in frames] if pix_fmt == "gray" else frames
    files = [save(f"{s}-%d.png", frames[s], pix_fmt) for s in range(2)]
    assert_same(score(frames[0], "1-%d.png", ALL[0], depth=16), by_filter(*files, ALL[1]))


def test_failures_name_their_cause():
    ours, theirs = pair(count=40)
    save("d.y4m", ours, "yuv420p"), save("r.y4m", theirs, "yuv420p")
    for first in ("d.y4m", ours):
        with pytest.raises(vmafhip.Error, match=r"none\.y4m.*No such file"):
            score(first, "none.y4m")
    with pytest.raises(ValueError, match="unknown metric"):
        score("d.y4m", "r.y4m", "vmuf")
    with pytest.raises(ValueError, match="is no file"):
        score(".", "r.y4m")
    with pytest.raises(ValueError, match="describes arrays"):
        score("d.y4m", "r.y4m", depth=10)
    with pytest.raises(vmafhip.Error, match=r"none\.y4m.*No such file"):
        score("none.y4m", "r.y4m")
    with pytest.raises(ValueError, match="depth=8"):
        score(rgb() / 255, "r.y4m")
    with pytest.raises(ValueError, match="2 videos"):
        score("d.y4m", "r.y4m", flags=["r.y4m"])
    with pytest.raises(vmafhip.GateError, match="psnr_y") as caught:
        score("d.y4m", "r.y4m", fail_below={"psnr_y": 59})
    assert len(caught.value.scores.frames) == 40
    with pytest.raises(vmafhip.GateError, match="length"):
        score(ours[:20], "r.y4m")
    with pytest.raises(ValueError, match="distorted frame 20") as caught:
        score([*ours[:20], np.zeros(3)], "r.y4m")
    assert len(caught.value.scores.frames) == 20


def test_ctrl_c_leaves_no_process_and_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    os.mkfifo("silent"), os.mkfifo("mute")
    with pytest.raises(KeyboardInterrupt), ctrl_c_after(1):
        score("silent", "mute")
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
    assert sorted(os.listdir()) == ["mute", "silent"]
