# SPDX-License-Identifier: LGPL-2.1-or-later
"""XPSNR against FFmpeg's own filter, and its history in ladders, chunks and subsampled runs."""

import math
import re

import pytest
from feature_lab import FeatureLab


@pytest.fixture
def lab(build_dir, mock_env, tmp_path):
    return FeatureLab(build_dir, tmp_path, mock_env)


def printed(scores):
    values = [value for row in scores for value in row.values()]
    return [f"{math.inf if value is None else value:.4f}" for value in values]


def printed_by_ffmpeg(lab, distorted="d.y4m"):
    lab.ffmpeg("-i", "r.y4m", "-i", distorted, "-lavfi", "xpsnr=f=stats", "-f", "null", "-")
    return re.findall(r"\b[yuv]: (\S+)", (lab.folder / "stats").read_text())


# Above 8 bits, FFmpeg is right only for widths that leave its rows without padding.
@pytest.mark.parametrize(
    ("size", "rate", "pixels"),
    [
        ("44x44", "25", "yuv420p"),  # too small for blocks
        ("45x45", "60", "yuv420p"),  # the last blocks are all edge
        ("4x700", "25", "yuv444p"),  # one column of blocks
        ("700x4", "60", "yuv422p"),  # one row
        ("177x145", "31999/1000", "yuv420p"),
        ("177x145", "32", "yuv420p"),
        ("256x144", "60", "yuv444p12le"),
        ("640x480", "25", "gray"),  # the largest whose weights are smoothed
        ("642x480", "25", "gray"),
        ("2048x1152", "25", "gray"),  # the largest whose cells are single samples
        ("2052x1158", "25", "yuv420p"),  # the last blocks lose their spatial activity
        ("2176x1090", "60", "yuv420p10le"),
    ],
)
def test_every_digit_equals_ffmpegs(lab, size, rate, pixels):
    lab.make_clips(size, 3, rate, pixels)
    expected = printed_by_ffmpeg(lab)
    assert len(expected) == (4 if pixels == "gray" else 12)
    assert printed(lab.score("xpsnr")) == expected


def test_equal_frames_are_infinite_but_a_clip_with_some_is_not(lab):
    lab.make_clips("96x64", 3)
    assert printed(lab.score("xpsnr", distorted="r.y4m")) == ["inf"] * 12
    lab.ffmpeg("-i", "r.y4m", "-vf", "avgblur=1:enable='eq(n,1)'", "some.y4m")
    got = printed(lab.score("xpsnr", distorted="some.y4m"))
    assert [value == "inf" for value in got[::3]] == [True, False, True, False]
    assert got == printed_by_ffmpeg(lab, "some.y4m")


def test_an_unknown_rate_is_the_references_or_else_low(lab):
    def score(distorted, reference):
        return lab.score("xpsnr", before=f"[0]{distorted}[d];[1]{reference}[r];[d][r]")

    lab.make_clips("96x64", 3, "60")
    unknown, slowed = "setpts=PTS:strip_fps=1", "setpts=2*PTS,fps=30"
    high, low = lab.score("xpsnr"), score(slowed, slowed)
    assert high != low
    assert score(unknown, "null") == high
    assert score(unknown, unknown) == low


@pytest.mark.parametrize("rate", ["25", "60"])
def test_chunks_merge_into_the_single_run(lab, rate):
    lab.make_clips("96x64", 20, rate)
    assert lab.score_chunks("xpsnr", 3) == lab.score("xpsnr")


@pytest.mark.parametrize("backend", ["cpu", "hip"])
def test_rungs_and_subsampled_frames_keep_their_history(lab, backend):
    lab.make_clips("96x64", 7, "60")
    alone = [lab.score("xpsnr", distorted=name) for name in ("d.y4m", "e.y4m")]
    assert lab.score_ladder("xpsnr", f":backend={backend}") == alone
    *frames, pooled = lab.score("xpsnr", f":backend={backend}:n_subsample=3")
    assert frames == alone[0][:-1:3]
    mean_root = sum(10 ** (-frame["xpsnr_y"] / 20) for frame in frames) / len(frames)
    assert pooled["xpsnr_y"] == pytest.approx(-20 * math.log10(mean_root), abs=1e-9)
