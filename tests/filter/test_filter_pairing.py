# SPDX-License-Identifier: LGPL-2.1-or-later
"""Which frames meet where the pictures cannot tell, or where an option fixes the pairs."""

import json
import random
import re

import pytest
from filter_lab import COARSE, PICTURE, PSNR, frame_number, in_step

FRAMECRC = ("-fps_mode", "passthrough", "-f", "framecrc", "-")
MPEG4 = ("-c:v", "mpeg4", "-q:v", "1", "-bf", "2")


def contain(lab, source, name):
    """The default build has no encoder that WebM allows, so that is Matroska under its name."""
    if not name.endswith(".webm"):
        return lab.convert(source, name, *MPEG4)
    path = lab.folder / lab.convert(source, name, *MPEG4, "-f", "matroska")
    path.write_bytes(path.read_bytes().replace(b"matroska", b"webm\0\0\0\0", 1))
    return name


@pytest.mark.parametrize("rate", ["24000/1001", "30000/1001"])
@pytest.mark.parametrize(
    "containers", ["mp4 mkv", "mkv mp4", "webm mov", "ts mkv", "mkv ts", "ts mp4"]
)
def test_containers_round_timestamps_differently(lab, rate, containers):
    sources = lab.numbered_pair(23, 23, rate)
    inputs = [contain(lab, s, f"{s}.{c}") for s, c in zip(sources, containers.split(), strict=True)]
    result = lab.score(*inputs)
    assert result.pairs == in_step(23)
    assert not result.warnings


@pytest.mark.parametrize("late", [0, 1])
@pytest.mark.parametrize("action", ["pass", "endall", "repeat"])
def test_a_millisecond_loses_neither_the_first_frame_nor_the_last(lab, late, action):
    before = (
        f"[{late}]settb=1/1000,setpts=PTS+1[{'dr'[late]}];[{1 - late}]null[{'rd'[late]}];[d][r]"
    )
    result = lab.score(*lab.numbered_pair(), before=before, options=f"eof_action={action}")
    assert result.pairs == in_step(12)
    assert not result.warnings


def test_flat_video_that_starts_after_its_sound(lab):
    distorted, reference = lab.numbered_pair()
    sound = ("-f", "lavfi", "-i", "sine=d=1")
    codecs = ("-c:v", "ffv1", "-c:a", "pcm_s16le", "-fps_mode", "passthrough")
    lab.ffmpeg(*sound, "-itsoffset", "0.2", "-i", distorted, *codecs, "late.mkv")

    by_time = lab.score("late.mkv", reference)
    assert (by_time.pairs, by_time.doubts) == ([(n, n + 5) for n in range(7)], {"length"})
    fixed = lab.score("late.mkv", reference, options="pair=index")
    assert fixed.pairs == in_step(12)
    assert not fixed.warnings


@pytest.mark.parametrize("options", ["", "pair=time", "guard=0"])
def test_frames_before_the_reference_pass_unscored(lab, options):
    inputs = lab.numbered_pair(12, 9)
    result = lab.filtered(inputs, reference="setpts=PTS+3", options=options, output=FRAMECRC)
    assert result.pairs == [(n + 3, n) for n in range(9)]
    assert result.warnings == [result.warning("first 3 frames were not scored")]
    assert (len(result.frames), result.log["unscored_frames"]) == (12, 3)


def test_edit_list_hides_the_first_frames(lab):
    distorted, reference = lab.numbered_pair(20, 20)
    lab.ffmpeg("-ss", "0.2", "-i", contain(lab, distorted, "whole.mp4"), "-c", "copy", "cut.mp4")
    assert b"elst" in (lab.folder / "cut.mp4").read_bytes()
    result = lab.score("cut.mp4", lab.convert(reference, "cut.y4m", "-ss", "0.2"))
    assert result.pairs == in_step(20)[5:]
    assert not result.warnings


def variable_rate(lab, source, name):
    uneven = "settb=1/3000,setpts=120*N+gte(N\\,4)*301+gte(N\\,8)*77"
    timing = ("-fps_mode", "passthrough", "-enc_time_base", "1/3000")
    return lab.convert(source, name, "-vf", uneven, *timing, "-c:v", "mpeg4", "-q:v", "1")


def test_variable_rate_on_both_inputs(lab):
    distorted, reference = lab.numbered_pair()
    result = lab.score(
        variable_rate(lab, distorted, "d.mp4"), variable_rate(lab, reference, "r.mkv")
    )
    assert result.pairs == in_step(12)
    assert not result.warnings


def test_variable_rate_on_one_input(lab):
    distorted, reference = lab.numbered_pair()
    inputs = variable_rate(lab, distorted, "d.mkv"), reference
    by_time = lab.score(*inputs)
    assert by_time.pairs == in_step(4) + [(n, n + 2 + (n > 7)) for n in range(4, 9)]
    assert by_time.doubts == {"length"}
    assert lab.score(*inputs, options="pair=index").pairs == in_step(12)


def test_30_against_60_fps(lab):
    result = lab.score(*lab.numbered_pair(10, 20, "30", "60"))
    assert result.pairs == [(n, 2 * n) for n in range(10)]
    assert not result.warnings


def test_60_against_30_fps(lab):
    result = lab.score(*lab.numbered_pair(20, 10, "60", "30"))
    assert result.pairs == [(n, n // 2) for n in range(20)]
    assert not result.warnings


def test_24_against_23_976_fps(lab):
    result = lab.score(*lab.numbered_pair(40, 40, "24", "24000/1001"))
    assert result.pairs == in_step(40)
    assert not result.warnings


def test_rates_that_setpts_has_overruled_are_no_cause_for_a_warning(lab):
    before = "[0]settb=1,setpts=N[d];[1]settb=1,setpts=N[r];[d][r]"
    result = lab.score(*lab.numbered_pair(12, 12, "30", "60"), before=before)
    assert result.pairs == in_step(12)
    assert not result.warnings


@pytest.mark.parametrize("before", ["[0]setpts=NAN[d];[d][1]", "[1]setpts=NAN[r];[0][r]"])
def test_missing_timestamps(lab, before):
    assert lab.score(*lab.numbered_pair(), before=before).pairs == in_step(12)
    by_time = lab.score(*lab.numbered_pair(), before=before, options="pair=time")
    assert (by_time.pairs, by_time.doubts) == (in_step(12), set())
    assert by_time.warning("Timestamps are missing")


def test_timestamps_repeated_on_both_inputs(lab):
    before = "[0]setpts=floor(N/3)[d];[1]setpts=floor(N/3)[r];[d][r]"
    assert lab.score(*lab.numbered_pair(), before=before).pairs == in_step(12)


def test_timestamps_repeated_on_one_input(lab):
    result = lab.score(*lab.numbered_pair(), before="[0]setpts=N-eq(N\\,5)[d];[d][1]")
    assert result.pairs == [(n, n - (n == 5)) for n in range(12)]
    assert result.partners == [partner for _, partner in result.pairs]


def test_raw_input_has_no_rate(lab):
    distorted, reference = lab.numbered_pair(12, 12, "50")
    raw = ["-s", "32x32", lab.convert(reference, "ref.yuv")]
    result = lab.score(distorted, raw)
    assert (result.pairs, result.match, result.warnings) == (in_step(12), {"pace": "index"}, [])
    by_time = lab.score(distorted, raw, options="pair=time")
    assert by_time.pairs == [(n, n // 2) for n in range(12)]


@pytest.mark.parametrize("pair", ["auto", "time", "index"])
@pytest.mark.parametrize(
    ("options", "extra_pairs", "frames", "warning"),
    [
        ("", [], 12, "3 distorted frames passed through unscored"),
        ("repeatlast=0", [], 12, None),
        ("eof_action=pass", [], 12, None),
        ("shortest=1", [], 9, None),
        ("eof_action=endall", [], 9, None),
        ("eof_action=repeat", [(9, 8), (10, 8), (11, 8)], 12, "3 distorted frame(s) were scored"),
        ("repeatlast=1", [(9, 8), (10, 8), (11, 8)], 12, "3 distorted frame(s) were scored"),
    ],
)
def test_reference_ends_first(lab, pair, options, extra_pairs, frames, warning):
    settings = f"pair={pair}:{options}".rstrip(":")
    result = lab.score(*lab.numbered_pair(12, 9), options=settings, output=FRAMECRC)
    assert result.pairs == in_step(9) + extra_pairs
    assert len(result.frames) == frames
    assert result.warnings == ([result.warning(warning)] if warning else [])
    assert result.doubts == (set() if options else {"length"})
    assert result.log.get("unscored_frames", 0) == frames - len(result.pairs)


@pytest.mark.parametrize("pair", ["auto", "time", "index"])
def test_a_longer_reference_is_not_read_to_its_end(lab, pair):
    endless = "[1]loop=-1:12,setpts=N[r];[0][r]"
    result = lab.score(*lab.numbered_pair(9, 12), before=endless, options=f"pair={pair}")
    assert result.pairs == in_step(9)
    assert result.warnings == [result.warning("The distorted input ended first")]


@pytest.mark.parametrize("options", ["", "eof_action=repeat", "shortest=1", "align=2"])
@pytest.mark.parametrize(("counts", "empty"), [((0, 5), "distorted"), ((5, 0), "reference")])
def test_an_empty_input_is_an_error(lab, counts, empty, options):
    result = lab.score(*lab.numbered_pair(*counts), options=options, fails=True)
    assert f"the {empty} input is empty" in result.errors
    assert not (lab.folder / "log.json").exists()


def test_inputs_that_never_meet_are_an_error(lab):
    result = lab.score(*lab.numbered_pair(), before="[1]setpts=PTS+100[r];[0][r]", fails=True)
    assert "no frame" in result.errors.lower()
    assert result.warning("The reference starts later")


def random_timing(rng):
    time_base = rng.choice([25, 1000, 12800, 90000])
    step = time_base / rng.choice([12.5, 23.976, 25])
    start, jitter = rng.choice([0, 0, 0.4, 2]) * step, rng.choice([0, 0.3]) * step
    count = rng.randint(8, 14)
    return f"trim=end_frame={count},settb=1/{time_base},setpts={start}+{step}*N+{jitter}*mod(N\\,3)"


@pytest.mark.parametrize("seed", range(24))
def test_framesync_options_pair_as_they_do_in_the_psnr_filter(lab, seed):
    rng = random.Random(seed)
    inputs = lab.numbered_pair(14, 14)
    before = f"[0]{random_timing(rng)}[d];[1]{random_timing(rng)}[r];[d][r]"
    options = "ts_sync_mode=default:" + rng.choice(
        ["eof_action=repeat", "repeatlast=1", "eof_action=pass", "eof_action=endall", "shortest=1"]
    )
    theirs = lab.run(f"{before}psnr={options}:stats_file=-", *inputs, output=FRAMECRC)
    ours = lab.score(*inputs, before=before, options=options, output=FRAMECRC)

    errors = re.findall(r"mse_y:(\S+) mse_u:(\S+)", theirs.stdout.decode())
    assert ours.pairs == [(frame_number(float(y)), frame_number(float(u))) for y, u in errors]
    assert len(ours.frames) == len([line for line in theirs.frames if line.startswith("0,")])


@pytest.mark.parametrize("fixed", ["pair=time", "pair=index", "ts_sync_mode=default"])
@pytest.mark.parametrize(
    ("edit", "offset"),
    [
        ("trim=start_frame=1", "1 frame(s) later"),
        ("select=not(eq(n\\,20))", "1 frame(s) later"),
        ("loop=1:1:20", "1 frame(s) earlier"),
    ],
    ids=["first dropped", "one dropped", "one doubled"],
)
def test_guard_sees_what_fixed_pairs_hide(lab, long_pictures, edit, offset, fixed):
    result = lab.filtered(long_pictures, f"{edit},setpts=N", options=fixed, fails=True)
    assert result.doubts == {"misaligned"}
    assert offset in result.warning("out of line")
    scores = result.scores
    unguarded = lab.filtered(long_pictures, f"{edit},setpts=N", options=f"{fixed}:guard=0")
    assert (unguarded.scores, unguarded.warnings) == (scores, [])


@pytest.mark.parametrize(
    ("distorted", "reference"),
    [
        (COARSE.replace("*N", "*0") + "+mod(X*N,3)", PICTURE.replace("*N", "*0")),
        (f"({COARSE.replace('*N', '*0')})*(N+1)/42", f"({PICTURE.replace('*N', '*0')})*N/42"),
        (f"floor(({PICTURE})/128)*128+60*random(0)", PICTURE),
    ],
    ids=["still", "fade", "very poor"],
)
def test_guard_stays_quiet(lab, distorted, reference):
    inputs = lab.picture("d.y4m", distorted, count=40), lab.picture("r.y4m", reference, count=40)
    assert not lab.score(*inputs).warnings


@pytest.mark.parametrize("pair", ["auto", "index"])
@pytest.mark.parametrize("offset", [-5, -1, 0, 3])
def test_align(lab, long_pictures, offset, pair):
    clean = lab.score(*long_pictures).scores
    cuts = [f"trim=start_frame={max(n, 0)},setpts=N" for n in (offset, -offset)]
    before = f"[0]{cuts[0]}[d];[1]{cuts[1]}[r];[d][r]"
    result = lab.score(*long_pictures, before=before, options=f"align=5:pair={pair}")
    assert result.scores == clean[abs(offset) :]
    assert result.log["align_offset"] == offset
    assert f"Aligned with offset {offset}:" in result.stderr
    assert not result.warnings


def test_align_says_when_the_frames_do_not_tell(lab):
    result = lab.run(f"color=s=32x32:d=1,split,vmaf_hip={PSNR}:align=4")
    assert result.warning("no clear offset within 4")


def test_jsonl_has_the_offset_on_each_line(lab, long_pictures):
    before = "[0]trim=start_frame=3,setpts=PTS-STARTPTS[d];[d][1]"
    lab.score(*long_pictures, before=before, options="align=5:log_fmt=jsonl")
    lines = (lab.folder / "log.json").read_text().splitlines()
    assert [json.loads(line)["align_offset"] for line in lines] == [3] * 57


def test_guard_sees_a_far_offset(lab):
    clip = "testsrc2=size=160x90:duration=3,trim=start_frame={},setpts=N"
    before = f"{clip.format(20)}[d];{clip.format(0)}[r];[d][r]"
    result = lab.score(before=before, options="pair=time", fails=True)
    assert "20 frame(s) later" in result.warning("out of line")


@pytest.mark.parametrize("pair", ["auto", "time"])
def test_guard_sees_single_frames_that_keep_going_astray(lab, long_pictures, pair):
    """Either each repeat meets the frame that it shows, as at another rate, or it is a freeze."""
    inputs = [long_pictures[1]] * 2
    result = lab.filtered(inputs, "shuffleframes=0|1|2|3|3", options=f"pair={pair}", fails=None)
    assert result.doubts or not any(scores["mse_y"] for scores in result.scores)
