# SPDX-License-Identifier: LGPL-2.1-or-later
"""A true pair keeps every bit, also where the pictures could mislead."""

import pytest
from match_lab import RETIME, truth

STILL = f"trim=start_frame=60:end_frame=61,loop=99:1,{RETIME}"
SOURCES = {
    "plain": "null",
    "black": "drawbox=t=fill",
    "a black opening and end": "tpad=start=90:stop=20",
    "a still": STILL,
    "a still with grain": f"{STILL},noise=alls=20:allf=t",
    "a still that fades": f"{STILL},fade=in:0:40,fade=out:60:40",
    "fades": "fade=in:5:30,fade=out:60:30",
    "slides": "select='not(mod(n,24))',fps=25",
    "frames held twice": "select='not(mod(n,2))',fps=25",
    "frames held three times": "select='not(mod(n,3))',fps=25",
    "a loop of 8": f"trim=end_frame=8,loop=11:8,{RETIME}",
    "a pan": f"{STILL},scale=384:216,crop=256:144:n:20:exact=1",
    "dark": "lutyuv=y=16+(val-16)/8:u=128+(val-128)/8:v=128+(val-128)/8",
    "bars": "pad=256:192:0:24",
    "a mirror image of itself": "crop=128:144:0:0,split[a][b];[b]hflip[c];[a][c]hstack",
    "interlaced": "tinterlace=interleave_top",
}
ENCODES = {
    "good": ["-q:v", "3"],
    "very poor": ["-q:v", "31", "-g", "300", "-bf", "2"],
    "small and poor": ["-q:v", "20", "-vf", "scale=iw/2:ih/2"],
    "with a logo": ["-q:v", "8", "-vf", "drawbox=iw/20:ih/20:iw/7:ih/8:white:fill"],
}


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_a_true_pair_is_left_alone(lab, footage, source):
    reference = lab.convert(footage[1], "r.y4m", "-lavfi", f"trim=end_frame=100,{source}")
    harmed = {}
    for name, options in ENCODES.items():
        inputs = lab.convert(reference, "d.mkv", "-c:v", "mpeg4", *options), reference
        true = truth(lab, inputs)
        result = lab.score(*inputs, fails=None)
        found = (result.match, result.events, result.doubts)
        if result.status or result.scores != true or any(found):
            harmed[name] = found
    assert not harmed


def test_a_bar_that_the_encoder_has_smeared_is_no_crop(lab, shot):
    bars = "lutyuv=y=val/2+120,pad=256:192:0:24"
    smeared = f"{bars},drawbox=0:0:256:4:0x303030:fill,drawbox=0:22:256:2:0x404040:fill"
    true = truth(lab, shot, smeared, bars)
    result = lab.filtered(shot, smeared, bars)
    assert (result.scores, result.match) == (true, {})


def test_the_poorest_encode_is_not_out_of_line(lab, footage):
    if b" libx264 " not in lab.ffmpeg("-encoders").stdout:
        pytest.skip("ffmpeg was built without libx264")
    worst = ("-c:v", "libx264", "-preset", "veryfast", "-crf", "51", "-threads", "1")
    encode = lab.convert(footage[1], "d.mkv", "-s", "128x72", *worst)
    result = lab.score(encode, footage[1], options="strict=1")
    assert (result.match, result.events) == ({}, [])


@pytest.mark.parametrize(
    "edit",
    ["unsharp=5:5:1.5", "gblur=2", "noise=alls=30:allf=t", "lutyuv=u=128:v=128"],
)
def test_what_an_encoders_filters_do_counts_as_damage(lab, shot, edit):
    true = truth(lab, shot, edit)
    result = lab.filtered(shot, edit, options="strict=1")
    assert (result.scores, result.match) == (true, {})


@pytest.mark.parametrize("source", ["a loop of 8", "a still that fades", "frames held twice"])
def test_pairing_by_content_invents_no_loss(lab, footage, source):
    reference = lab.convert(footage[1], "r.y4m", "-vf", SOURCES[source])
    distorted = lab.convert(reference, "d.mkv", "-c:v", "mpeg4", *ENCODES["very poor"])
    log = lab.score(distorted, reference, options="pair=content").log
    assert (log["dropped_frames"], log["repeated_frames"]) == (0, 0)
