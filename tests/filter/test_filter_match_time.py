# SPDX-License-Identifier: LGPL-2.1-or-later
"""Each frame meets the one that it shows, whatever the timestamps say."""

import pytest
from filter_lab import Lab
from match_lab import RETIME, truth, without

COUNT = 160


@pytest.fixture(scope="module")
def true(footage, ffmpeg, tmp_path_factory):
    return truth(Lab(ffmpeg, tmp_path_factory.mktemp("true")), footage)


@pytest.mark.parametrize("offset", [1, 2, 3, 17, 60, -1, -2, -3, -17, -60])
def test_a_trimmed_start(lab, footage, true, offset):
    cuts = [f"trim=start_frame={max(n, 0)},{RETIME}" for n in (offset, -offset)]
    result = lab.filtered(footage, *cuts)
    assert result.scores == true[abs(offset) :]
    assert (result.match, result.events) == ({"offset": offset}, [])
    assert result.doubts == ({"length"} if abs(offset) > 2 else set())


@pytest.mark.parametrize("leader", ["color=black", "color=white"])
def test_a_leader(lab, footage, true, leader):
    result = lab.filtered(footage, f"tpad=start=25:{leader}")
    assert (result.scores, result.match, result.events) == (true, {"offset": -25}, [])
    assert result.log["unscored_frames"] == 25


@pytest.mark.parametrize("delay", [2, 40, 9000])
@pytest.mark.parametrize("side", ["distorted", "reference"])
def test_start_times_that_differ(lab, footage, true, side, delay):
    result = lab.filtered(footage, **{side: f"setpts=PTS+{delay}"})
    assert (result.scores, result.warnings) == (true, [])


def test_video_that_starts_after_its_sound(lab, footage, true):
    sound = ("-f", "lavfi", "-i", "sine=d=1", "-c:v", "rawvideo", "-c:a", "pcm_s16le")
    lab.ffmpeg("-itsoffset", "0.2", "-i", footage[0], *sound, "-fps_mode", "passthrough", "d.mkv")
    result = lab.score("d.mkv", footage[1])
    assert (result.scores, result.warnings) == (true, [])


@pytest.mark.parametrize("rate", ["24000/1001", "60"])
@pytest.mark.parametrize("form", ["raw", "numbered pictures"])
def test_a_rate_that_ffmpeg_invented(lab, shot, form, rate):
    if form == "raw":
        reference = ["-s", "256x144", lab.convert(shot[1], "ref.yuv")]
    else:
        reference = lab.convert(shot[1], "%d.tiff")
    inputs = ["-r", rate, shot[0]], reference
    true = truth(lab, inputs)
    result = lab.score(*inputs)
    assert (result.scores, result.match, result.warnings) == (true, {"pace": "index"}, [])


def test_a_rate_that_is_only_a_label(lab, footage, true):
    result = lab.score(["-r", "30", footage[0]], footage[1])
    assert (result.scores, result.match, result.warnings) == (true, {"pace": "index"}, [])


RATES = {
    "half": "fps=12.5",
    "the other half": "select='mod(n,2)',setpts=2*N,fps=12.5",
    "a third": "framestep=3",
    "lower": "fps=20",
    "a little lower": "fps=24",
    "higher": "fps=30",
    "twice": "fps=50",
    "pulldown": "fps=60000/1001",
}


@pytest.mark.parametrize("rate", RATES.values(), ids=RATES)
def test_another_rate(lab, footage, rate):
    true = truth(lab, footage, rate, rate)
    result = lab.filtered(footage, rate)
    assert (result.scores, result.warnings, result.events) == (true, [], [])


def test_a_constant_rate_from_a_variable_one(lab, footage):
    variable = "settb=1/1000,setpts=40*N+gte(N\\,30)*130+gte(N\\,90)*410+11*mod(N\\,3)"
    constant = f"{variable},fps=25"
    true = truth(lab, footage, constant, constant)
    result = lab.filtered(footage, constant, variable)
    assert (result.scores, result.warnings, result.events) == (true, [], [])


@pytest.mark.parametrize("count", [1, 3, 60])
@pytest.mark.parametrize("clock", ["null", RETIME], ids=["a gap in time", "no gap"])
def test_lost_frames(lab, footage, true, clock, count):
    result = lab.filtered(footage, f"{without(50, count)},{clock}")
    assert result.scores == true[:50] + true[50 + count :]
    assert (result.events, result.doubts, result.match) == ([("drop", 50, count)], {"frames"}, {})


def test_a_missing_segment_of_any_length_that_the_timestamps_show(lab, footage, true):
    result = lab.filtered(footage, without(30, 100))
    assert result.scores == true[:30] + true[130:]
    assert (result.events, result.doubts) == ([("drop", 30, 100)], {"frames"})


@pytest.mark.parametrize("count", [1, 20, 100])
def test_a_freeze_that_ends_on_time_counts_as_damage(lab, footage, count):
    frozen = f"{without(30, count)},fps=25"
    true = truth(lab, footage, frozen)
    result = lab.filtered(footage, frozen)
    assert (result.partners, result.scores) == (list(range(COUNT)), true)
    assert (result.events, result.doubts) == ([("freeze", 30, count)], {"frames"})


@pytest.mark.parametrize("count", [1, 20, 100])
def test_a_freeze_that_resumes_late_meets_the_frame_that_it_shows(lab, footage, true, count):
    result = lab.filtered(footage, f"setpts=N+gte(N\\,30)*{count},fps=25")
    shown = [*range(30), *[29] * count, *range(30, COUNT)]
    assert (result.partners, result.scores) == (shown, [true[n] for n in shown])
    assert (result.events, result.doubts) == ([("freeze", 30, count)], {"frames"})


def test_a_freeze_to_the_end(lab, footage):
    frozen = "trim=end_frame=60,tpad=stop=100:stop_mode=clone"
    true = truth(lab, footage, frozen)
    result = lab.filtered(footage, frozen)
    assert (result.scores, result.events) == (true, [("freeze", 60, 100)])


@pytest.mark.parametrize("options", ["shortest=1", "eof_action=pass", "ts_sync_mode=nearest"])
def test_these_options_leave_the_offset_to_the_pictures(lab, footage, true, options):
    assert lab.filtered(footage, f"trim=start_frame=2,{RETIME}", options=options).scores == true[2:]


def test_without_the_guard_the_timestamps_decide(lab, footage):
    result = lab.filtered(footage, f"trim=start_frame=2,{RETIME}", options="guard=0")
    assert (result.partners, result.match, result.warnings) == (list(range(COUNT - 2)), {}, [])
