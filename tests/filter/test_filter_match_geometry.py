# SPDX-License-Identifier: LGPL-2.1-or-later
"""Crops, bars and turns are found to the pixel, and the part that both show is scored."""

import pytest
from map_lab import make_maps
from match_lab import EXACT, HEIGHT, TURNS, WIDTH, crop, truth

SMALL = "scale=192:108"


@pytest.mark.parametrize("part", [(248, 138, 2, 6), (256, 142, 0, 2), (254, 144, 0, 0)], ids=str)
@pytest.mark.parametrize("side", ["distorted", "reference"])
def test_a_few_pixels_cropped(lab, shot, side, part):
    cut = "crop={}:{}:{}:{}".format(*part)
    true = truth(lab, shot, cut, cut)
    result = lab.filtered(shot, **{side: cut})
    other = "reference" if side == "distorted" else "distorted"
    assert (result.match, result.warnings) == ({f"{other}_crop": crop(*part)}, [])
    assert result.scores == true


def test_a_crop_at_an_odd_place(lab, shot):
    full, cut = "format=yuv444p", "format=yuv444p,crop=249:139:3:1"
    true = truth(lab, shot, cut, cut)
    result = lab.filtered(shot, cut, full)
    assert (result.match, result.scores) == ({"reference_crop": crop(249, 139, 3, 1)}, true)


def test_a_crop_that_noise_leaves_open_fails_the_run(lab, shot):
    chain = "format=yuv444p,crop=248:136:3:5,noise=alls=60:allf=t,format=yuv420p"
    encode = lab.convert(shot[1], "d.mkv", "-vf", chain, "-c:v", "mpeg4", "-q:v", "15")
    result = lab.score(encode, shot[1], fails=True)
    assert result.doubts == {"misaligned"}
    assert "too poor to show to the pixel" in result.messages("warning")[-1]


def test_two_crops_of_one_size(lab, shot):
    true = truth(lab, shot, *["crop=244:136:6:4"] * 2)
    result = lab.filtered(shot, "crop=250:140:6:0", "crop=250:140:0:4")
    assert result.match == {
        "distorted_crop": crop(244, 136, 0, 4),
        "reference_crop": crop(244, 136, 6, 0),
    }
    assert result.scores == true


@pytest.mark.parametrize("scale", ["null", SMALL])
@pytest.mark.parametrize("bars", [(256, 192, 0, 26), (320, 144, 30, 0), (288, 176, 32, 0)], ids=str)
@pytest.mark.parametrize("side", ["distorted", "reference"])
def test_black_bars(lab, shot, side, bars, scale):
    width, height, x, y = bars
    chains = {"distorted": scale, "reference": "null"}
    true = truth(lab, shot, **chains)
    size = (192, 108) if side == "distorted" and scale == SMALL else (WIDTH, HEIGHT)
    chains[side] += f",pad=iw+{width - WIDTH}:ih+{height - HEIGHT}:{x}:{y}"
    result = lab.filtered(shot, **chains)
    assert (result.match, result.warnings) == ({f"{side}_crop": crop(*size, x, y)}, [])
    assert result.scores == true


@pytest.mark.parametrize("size", ["124:68", "372:204"])
def test_a_crop_that_was_then_scaled(lab, shot, size):
    cut = "crop=248:136:6:2"
    true = truth(lab, shot, f"{cut},scale={size}", cut)
    result = lab.filtered(shot, f"{cut},scale={size}")
    assert (result.match, result.scores) == ({"reference_crop": crop(248, 136, 6, 2)}, true)


def test_a_crop_that_was_stretched_back_to_the_full_size(lab, shot):
    cut = "crop=248:136:6:2"
    true = truth(lab, shot, f"{cut},scale=256:144", cut)
    assert lab.filtered(shot, f"{cut},scale=256:144").scores == true


def test_a_stretched_encode_is_scaled_back(lab, shot):
    true = truth(lab, shot, f"scale=192:144,scale=256:144:{EXACT}")
    result = lab.filtered(shot, "scale=192:144,setsar=1")
    assert (result.scores, result.match, result.warnings) == (true, {}, [])


def test_a_crop_that_is_too_small_to_be_found_is_not_stretched(lab, shot):
    result = lab.filtered(shot, "crop=100:30", fails=None)
    assert result.status or result.match == {"reference_crop": crop(100, 30, 78, 56)}


@pytest.mark.parametrize("turn", TURNS)
def test_a_turn_is_undone(lab, shot, turn):
    true = truth(lab, shot)
    result = lab.filtered(shot, TURNS[turn])
    assert (result.scores, result.match, result.warnings) == (true, {"turn": turn}, [])


@pytest.mark.parametrize("opening", [10, 120])
def test_a_title_that_opens_on_black(lab, shot, opening):
    black, cut = f"tpad=start={opening}", "crop=248:138:2:6"
    true = truth(lab, shot, *[f"{black},{cut}"] * 2)
    result = lab.filtered(shot, f"{black},{cut},hflip", black)
    assert result.match == {"turn": "hflip", "reference_crop": crop(248, 138, 2, 6)}
    assert (result.scores, result.warnings) == (true, [])


def test_a_crop_a_turn_and_an_offset_at_once(lab, footage):
    late = "trim=start_frame=30,setpts=N,crop=248:138:2:6"
    true = truth(lab, footage, late, late)
    result = lab.filtered(footage, f"{late},transpose=clock")
    assert result.match == {"offset": 30, "turn": "cclock", "reference_crop": crop(248, 138, 2, 6)}
    assert result.scores == true


@pytest.mark.parametrize("pair", ["time", "index", "content"])
def test_an_explicit_pairing_fixes_only_the_time(lab, shot, pair):
    true = truth(lab, shot)
    assert lab.filtered(shot, "vflip,pad=256:160", options=f"pair={pair}").scores == true


def test_a_crop_lasts_through_a_change_of_size(lab, footage):
    cut = "crop=248:136:8:4"
    parts = [
        lab.convert(footage[0], f"{i}.m2v", "-vf", chain, "-q:v", "2", "-flags", "low_delay")
        for i, chain in enumerate([f"trim=0:4,{cut}", f"trim=4:9,setpts=N,{cut},scale=124:68"])
    ]
    joined = "concat:" + "|".join(parts)
    steady = [["-reinit_filter", "0", joined], footage[1]]
    true = truth(lab, steady, f"scale=248:136:{EXACT}", cut)
    result = lab.score(joined, footage[1])
    assert (result.scores, result.warnings, len(true)) == (true, [], 160)


@pytest.mark.parametrize(("style", "black"), [("heat", (16, 128)), ("gray", (0,)), ("float", (0,))])
def test_a_map_of_a_cropped_pair_has_the_references_size(lab, shot, style, black):
    cut = "crop=244:136:8:2"
    part = make_maps(lab, shot, "psnr", style, before=f"[0]{cut}[d];[1]{cut}[r];[d][r]").data
    whole = make_maps(lab, shot, "psnr", style, before=f"[0]{cut}[d];[d][1]").data
    size = 4 if style == "float" else 1
    planes = [(1, black[0])] + [(2, black[-1])] * 2 * (style == "heat")
    expected, at = bytearray(), 0
    while at < len(part):
        for step, level in planes:
            width, row = WIDTH * size // step, 244 * size // step
            plane = bytearray([level] * (width * HEIGHT // step))
            for y in range(2 // step, 138 // step):
                left = y * width + 8 * size // step
                plane[left : left + row] = part[at : at + row]
                at += row
            expected += plane
    same = whole == expected  # pytest would take long to show the difference
    assert same
    assert len(set(part)) > 8
