# SPDX-License-Identifier: LGPL-2.1-or-later
"""match= says what is known already, so the pictures need not show it."""

import pytest
from filter_lab import in_step
from match_lab import RETIME, TO_709, TO_FULL, TURNS, crop, truth

CUT = "crop=248:138:2:6"

# The filters of the distorted input and of the reference.
CASES = {
    "offset=2": (f"trim=start_frame=2,{RETIME}", "null"),
    "offset=-2": ("null", f"trim=start_frame=2,{RETIME}"),
    "pace=index": ("settb=1/30,setpts=N,fps=30", "null"),
    "reference_crop=248x138+2+6": (CUT, "null"),
    "distorted_crop=248x138+2+6": ("null", CUT),
    "turn=cclock|distorted_crop=256x144+0+8": ("pad=256:160:0:8,transpose=clock", "null"),
    "range=tv-pc": (TO_FULL, "null"),
    "matrix=bt470bg-bt709": (TO_709, "null"),
    **{f"turn={turn}": (chain, "null") for turn, chain in TURNS.items()},
}


@pytest.mark.parametrize("match", CASES)
def test_it_gives_what_the_pictures_would(lab, shot, match):
    found = lab.filtered(shot, *CASES[match])
    expected = found.scores, found.match
    assert found.match
    for options in ("pair=auto", "pair=time", "guard=0"):
        told = lab.filtered(shot, *CASES[match], options=f"match={match}:{options}")
        assert (told.scores, told.match) == expected, options


@pytest.mark.parametrize("offset", [100, -100])
def test_an_offset_may_be_beyond_the_filters_reach(lab, footage, offset):
    true = truth(lab, footage)[100:]
    cuts = [f"trim=start_frame={max(n, 0)},{RETIME}" for n in (offset, -offset)]
    result = lab.filtered(footage, *cuts, options=f"match=offset={offset}")
    assert (result.scores, result.match) == (true, {"offset": offset})
    assert result.partners[0] == max(offset, 0)


def test_it_holds_where_the_pictures_cannot_tell(lab):
    result = lab.score(*lab.numbered_pair(9, 12), options="match=offset=3")
    assert result.pairs == [(n, n + 3) for n in range(9)]
    result = lab.score(*lab.numbered_pair(12, 12, "30", "25"), options="match=pace=index")
    assert result.pairs == in_step(12)


def test_the_pictures_mend_an_offset_that_is_a_little_off(lab, footage):
    true = truth(lab, footage)[100:]
    result = lab.filtered(footage, f"trim=start_frame=100,{RETIME}", options="match=offset=97")
    assert (result.scores, result.match) == (true, {"offset": 100})


def test_a_crop_may_pick_a_region(lab, shot):
    true = truth(lab, shot, *["crop=100:80:40:20"] * 2)
    options = "match=distorted_crop=100x80+40+20|reference_crop=100x80+40+20"
    result = lab.score(*shot, options=options)
    assert (result.scores, result.match["reference_crop"]) == (true, crop(100, 80, 40, 20))


@pytest.mark.parametrize(
    ("match", "distorted"),
    [("turn=none", "vflip"), ("turn=vflip", "null"), ("reference_crop=248x138+8+0", CUT)],
)
def test_a_framing_that_is_wrong_fails_the_run(lab, footage, match, distorted):
    result = lab.filtered(footage, distorted, options=f"match={match}", fails=True)
    assert result.doubts == {"misaligned"}


@pytest.mark.parametrize(
    "match",
    [
        *("nothing=1", "offset=x", "offset=1.5", "offset=1e30", "shift=inf", "pace=time"),
        *("turn=left", "range=tv", "range=tv-tv", "matrix=bt709-ycgco", "colour_from=x"),
        *("reference_crop=8x8", "reference_crop=0x8+0+0", "reference_crop=8x8+-2+0"),
        *("reference_crop=8x8+0+0+0", "distorted_crop=99999999999x8+0+0", "other_crop=8x8+0+0"),
    ],
)
def test_a_bad_value_is_named(lab, pictures, match):
    result = lab.score(*pictures, options=f"match=turn=none|{match}", fails=True)
    assert f"match cannot take {match}." in result.errors
    assert not (lab.folder / "log.json").exists()


@pytest.mark.parametrize(
    ("match", "words"),
    [
        ("offset", "offset"),
        ("reference_crop=90x64+8+0", "90x64+8+0 does not lie within 96x64"),
        ("turn=clock|distorted_crop=96x64+0+0", "does not lie within 64x96"),
        ("offset=4:guard=0", "no frame was scored"),
        ("offset=-4:guard=0", "no frame was scored"),
    ],
)
def test_what_cannot_be_is_refused(lab, pictures, match, words):
    assert words in lab.score(*pictures, options=f"match={match}", fails=True).errors
