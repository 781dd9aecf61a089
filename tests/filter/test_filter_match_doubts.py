# SPDX-License-Identifier: LGPL-2.1-or-later
"""What each doubt fails: the whole run, or only a gate. And what allow and strict do to that."""

import re

import pytest
from filter_lab import LOG, PSNR
from match_lab import GATE, RETIME, TO_FULL, prints_a_score, truth, without

OTHER = "geq=lum='128+90*sin(X*Y/900+N/3)':cb=128:cr=128"
WOVEN = "tinterlace=interleave_top"
PQ = "setparams=color_trc=smpte2084"
BT601 = "setparams=colorspace=bt470bg"

# The filters of the distorted input and of the reference, and our options.
WRONG = {
    "unrelated": ("drawbox=t=fill", "null", "pair=auto"),
    "misaligned": (f"trim=start_frame=2,{RETIME}", "null", "pair=time"),
    "interlace": (f"{WOVEN},bwdif=mode=send_frame", WOVEN, "pair=auto"),
    "transfer": ("setparams=color_trc=bt709", PQ, "pair=auto"),
    "transfer of hlg": ("setparams=color_trc=arib-std-b67", PQ, "guard=0"),
}
PARTIAL = {
    "length": ("trim=end_frame=21", "null", "pair=auto"),
    "length of the reference": ("null", "trim=end_frame=21", "guard=0"),
    "frames": (f"{without(10, 2)},{RETIME}", "null", "pair=auto"),
    "frames that freeze": (f"{without(10, 4)},fps=25", "null", "pair=time"),
    "cropped": ("crop=224:144:20:0", "null", "pair=auto"),
    "range": ("setparams=range=pc", "null", "pair=auto"),
    "range that is not tagged": (
        f"{TO_FULL},setparams=range=tv",
        "setparams=range=tv",
        "pair=auto",
    ),
    "matrix": ("setparams=colorspace=bt709", BT601, "pair=auto"),
}


def run(lab, shot, case, options="", **more):
    distorted, reference, own = (WRONG | PARTIAL)[case]
    return lab.filtered(shot, distorted, reference, options=f"{own}:{options}".rstrip(":"), **more)


@pytest.mark.parametrize("case", WRONG)
def test_a_wrong_score_fails_the_run_after_the_log_and_is_not_printed(lab, shot, case):
    code = case.split()[0]
    failed = run(lab, shot, case, fails=True)
    assert failed.log["warnings"] == [{"code": code, "text": failed.warning("")}]
    assert failed.log["errors"] == [failed.errors]
    assert failed.errors.endswith(f"allow={code}")
    assert not prints_a_score(failed)
    assert "mean only that a gate was missed or a doubt counts" in failed.stderr
    scores = failed.scores
    run(lab, shot, case, "allow=length|frames", fails=True)
    for options in (f"allow={code}:{GATE}:strict=1", "allow=all", f"strict=0:{GATE}"):
        allowed = run(lab, shot, case, options)
        assert (allowed.scores, code in allowed.doubts) == (scores, True)
        assert prints_a_score(allowed)
        assert "errors" not in allowed.log


@pytest.mark.parametrize("case", PARTIAL)
def test_a_score_that_is_not_the_whole_story_fails_only_a_gate(lab, shot, case):
    code = case.split()[0]
    plain = run(lab, shot, case)
    assert plain.log["warnings"] == [{"code": code, "text": plain.warning("")}]
    assert prints_a_score(plain)
    scores = plain.scores
    for options in (GATE, "fail_above=psnr_y=99:allow=unrelated", "strict=1"):
        failed = run(lab, shot, case, options, fails=True)
        assert (failed.scores, failed.log["errors"]) == (scores, [failed.errors])
        assert failed.errors.endswith(f"allow={code}")
        assert prints_a_score(failed)
    for options in (f"allow={code}:strict=1", "allow=all", "strict=0"):
        assert run(lab, shot, case, f"{GATE}:{options}").doubts == {code}


def test_allowing_a_doubt_passes_no_gate_that_is_missed(lab, shot):
    result = run(lab, shot, "length", "allow=all:fail_below=psnr_y=59", fails=True)
    assert result.errors.startswith("fail_below")


def test_the_error_names_all_that_must_be_allowed(lab, shot):
    chain = "crop=224:144:20:0,trim=end_frame=12"
    option = re.search(r"allow=\S+", lab.filtered(shot, chain, options=GATE, fails=True).errors)[0]
    assert lab.filtered(shot, chain, options=f"{GATE}:{option}").doubts == {"cropped", "length"}


def test_the_releases_codes_may_be_allowed_and_others_may_not(lab, pictures):
    assert len(lab.score(*pictures, options="allow=timing|rebuilt").scores) == 4
    errors = lab.score(*pictures, options="allow=length|lenght", fails=True).errors
    assert "'lenght'" in errors
    assert "misaligned" in errors


@pytest.mark.parametrize(
    ("distorted", "reference"),
    [
        ("trim=end_frame=22", "null"),
        ("null", "trim=end_frame=22"),
        ("fps=12.5,trim=end_frame=10", "null"),
        ("fps=50", "trim=end_frame=22"),
        ("crop=236:144:10:0", "null"),
        ("null", "pad=256:256:0:56"),
    ],
)
def test_two_frames_or_a_tenth_of_the_picture_may_be_missing(lab, shot, distorted, reference):
    assert not lab.filtered(shot, distorted, reference, options="strict=1").warnings


@pytest.mark.parametrize("options", ["shortest=1", "eof_action=pass", "end_frame=10"])
def test_an_end_that_was_asked_for_is_no_doubt(lab, shot, options):
    assert not lab.filtered(shot, "trim=end_frame=15", options=f"{options}:strict=1").warnings


def test_an_interlace_flag_alone_is_advice(lab, shot):
    result = lab.filtered(shot, reference="setfield=tff", options="strict=1")
    assert result.log["warnings"] == [{"code": "advice", "text": result.warning("flagged")}]


@pytest.mark.parametrize(
    ("distorted", "reference", "remedy"),
    [
        (f"{WOVEN},bwdif=mode=send_frame", WOVEN, "bwdif"),
        (WOVEN, f"{WOVEN},bwdif=mode=send_frame", "bwdif"),
        ("null", "telecine", "fieldmatch,decimate"),
        ("telecine", "null", "fieldmatch,decimate"),
    ],
)
def test_the_remedy_for_fields_works(lab, footage, distorted, reference, remedy):
    result = lab.filtered(footage, distorted, reference, fails=True)
    assert result.doubts == {"interlace"}
    chain, side = re.search(r"put (\S+) on the (\w+)", result.warning(remedy)).groups()
    chains = {"distorted": distorted, "reference": reference}
    chains[side] += f",{chain}"
    assert not lab.filtered(footage, **chains).doubts


@pytest.mark.parametrize(
    ("distorted", "reference"),
    [
        ("null", f"trim=start_frame=100,{RETIME}"),
        (f"{without(30, 100)},{RETIME}", "null"),
        ("crop=248:140:'if(gt(n,90),8,0)':0", "null"),
        ("vflip=enable='gt(n,90)'", "null"),
        ("negate=enable='gt(n,90)'", "null"),
    ],
    ids=["a far start", "a long loss", "a crop that moves", "a late turn", "other pictures"],
)
def test_what_matching_cannot_mend_fails_the_run(lab, footage, distorted, reference):
    worst = min(scores["psnr_y"] for scores in truth(lab, footage))
    result = lab.filtered(footage, distorted, reference, fails=None)
    if min(scores["psnr_y"] for scores in result.scores) < worst - 1:
        assert result.status
        assert result.doubts - {"length", "frames"} in ({"misaligned"}, {"unrelated"})
    else:
        assert not result.status


@pytest.mark.parametrize(
    ("distorted", "reference", "options"),
    [
        (f"{OTHER},setparams=range=pc,trim=end_frame=15", BT601, ""),
        (f"trim=start_frame=5,{RETIME}", "null", "pair=time"),
        ("settb=1/30,setpts=N", "null", "pair=time"),
        ("setparams=color_trc=bt709:colorspace=bt709", f"{PQ}:colorspace=bt2020nc", ""),
        (f"{WOVEN},bwdif", WOVEN, ""),
        (f"{without(4, 1)},{without(9, 2)},{without(14, 3)},{RETIME}", "null", ""),
    ],
    ids=["another video", "an offset", "a rate", "tone mapping", "fields", "three drops"],
)
def test_one_cause_gives_one_message(lab, shot, distorted, reference, options):
    result = lab.filtered(shot, distorted, reference, options=options, fails=None)
    assert len(result.warnings) == len(result.doubts) == 1
    assert not result.match


def test_a_wrong_rung_fails_the_run_but_not_the_other_rungs(lab, shot):
    graph = f"[1]drawbox=t=fill[b];[0][b][2]vmaf_hip={PSNR}:{LOG}:distorted=2:log_path=%d.json"
    result = lab.run(graph, shot[0], *shot, fails=True)
    assert ["errors" in result.read(f"{i}.json") for i in (0, 1)] == [False, True]
    assert re.findall(r"distorted (\d): psnr_y score:", result.stderr) == ["0"]
