# SPDX-License-Identifier: LGPL-2.1-or-later
"""In the ffmpeg program: which streams the filter gets, and limits on what matching holds back."""

import pytest
from filter_lab import LOG, NULL, PSNR, scores_of
from match_lab import truth


def two_streams(lab, first, name):
    """The second is a blurred copy."""
    streams = ("-map", "[a]", "-map", "[c]", "-c:v", "ffv1")
    lab.ffmpeg("-i", first, "-lavfi", "split[a][b];[b]gblur=3[c]", *streams, name)
    return name


@pytest.mark.parametrize("name", ["vmaf_hip", "libvmaf"])
def test_a_files_second_stream_is_not_the_reference(lab, shot, name, request):
    if name == "libvmaf":
        request.getfixturevalue("alias")
    true = truth(lab, shot)
    result = lab.score(two_streams(lab, shot[0], "two.mkv"), shot[1], name=name)
    assert result.scores == true
    assert "stream 1:0" in result.stderr


def test_each_rung_is_a_file(lab, shot):
    true = truth(lab, shot)
    two = two_streams(lab, shot[0], "two.mkv")
    result = lab.run(f"vmaf_hip={PSNR}:{LOG}:distorted=2:log_path=%d.json", two, two, shot[1])
    assert [scores_of(result.read(f"{i}.json")) for i in (0, 1)] == [true] * 2


def test_one_file_or_labels_give_its_two_streams(lab, shot):
    true = truth(lab, [shot[0]] * 2, reference="gblur=3")
    two = two_streams(lab, shot[0], "two.mkv")
    assert lab.score(two).scores == true
    assert lab.score(two, ["-f", "lavfi", "sine=d=0.5"]).scores == true
    assert lab.score(two, shot[1], before="[0:0][0:1]").scores == true


def test_other_filters_keep_ffmpegs_choice(lab, shot):
    result = lab.run("psnr", two_streams(lab, shot[0], "two.mkv"), shot[1])
    assert "Stream #0:1 (ffv1) -> psnr" in result.stderr


@pytest.mark.parametrize("side", [0, 1])
def test_cover_art_is_passed_over(lab, shot, side):
    inputs = [lab.convert(path, f"{i}.mp4", "-q:v", "2") for i, path in enumerate(shot)]
    true = truth(lab, inputs)
    cover = lab.convert(shot[1], "cover.png", "-frames:v", "1", "-vf", "negate")
    streams = ("-map", "0", "-map", "1", "-c", "copy", "-disposition:v:0", "attached_pic")
    lab.ffmpeg("-i", cover, "-i", inputs[side], *streams, "covered.mp4")
    inputs[side] = "covered.mp4"
    result = lab.score(*inputs)
    assert "(attached pic)" in result.stderr
    assert result.scores == true


@pytest.mark.parametrize("limit", [10, 130])
def test_a_limit_on_frames_after_a_black_opening(lab, footage, limit):
    black = "tpad=start=120"
    true = truth(lab, footage, black, black)
    output = ("-frames:v", str(limit), *NULL)
    chains = f"{black},vflip", black
    result = lab.filtered(footage, *chains, options="strict=1", output=output)
    assert result.scores in [true[: limit + extra] for extra in range(3)]
    missed = lab.filtered(
        footage, *chains, options="fail_above=psnr_y=1", output=output, fails=True
    )
    assert missed.errors.startswith("fail_above")


def test_a_limit_on_frames_ends_a_video_that_stays_black(lab):
    result = lab.score(before="color=s=64x64,split,", output=("-frames:v", "10", *NULL))
    assert len(result.scores) in (10, 11, 12)


def test_every_frame_leaves_as_it_came(lab, shot):
    crc = ("-fps_mode", "passthrough", "-f", "framecrc", "-")
    encode = "tpad=start=5,crop=248:136:6:4,transpose=clock"
    result = lab.filtered(shot, encode, output=crc)
    assert list(result.match) == ["offset", "turn", "reference_crop"]
    assert result.frames == lab.run(encode, shot[0], output=crc).frames
