# SPDX-License-Identifier: LGPL-2.1-or-later
"""vmaf-hip score --segments: where segments start, their scores, and their gates."""

import json
import statistics

import pytest
from score_lab import PSNR, ScoreLab

pytest_plugins = ["report_lab"]

MASTER = ("--reference", "master.y4m")
DAMAGE = r"-q:v 3 -vf drawbox=0:0:32:32:gray:fill:enable=between(n\,25\,49)"


@pytest.fixture
def lab(tool, ffmpeg, tmp_path):
    return ScoreLab(tool, ffmpeg, tmp_path)


@pytest.fixture
def job(lab):
    """60 frames, of which the second second is damaged."""
    lab.source(size="96x64", frames=60)
    return (*MASTER, lab.encode("a.mp4", DAMAGE))


def spans(encode):
    return [(segment["frameNum"], segment["frames"]) for segment in encode["segments"]]


@pytest.mark.parametrize(("pool", "expected"), [("mean", statistics.mean), ("min", min)])
def test_each_stretch_is_pooled_as_the_run_is(lab, job, pool, expected):
    (encode,) = lab.encodes(*job, *PSNR, "--segments", "1", "--set", f"pool={pool}")
    frames = lab.filter_log("a.mp4", "master.y4m", "model='':feature=psnr")["frames"]
    assert spans(encode) == [(0, 25), (25, 25), (50, 10)]
    for second, segment in enumerate(encode["segments"]):
        own = [frame["metrics"] for frame in frames[25 * second : 25 * second + 25]]
        scores = {key: expected(metrics[key] for metrics in own) for key in encode["scores"]}
        assert segment["pts_time"] == second and segment["scores"] == pytest.approx(scores)


def test_rounded_times_and_a_late_start_do_not_move_a_boundary(lab):
    lab.make("-lavfi testsrc2=s=96x64:r=30000/1001 -frames:v 45 -c:v ffv1 master.mkv")
    lab.encode("a.mkv", "-output_ts_offset 7.3", "master.mkv")
    (encode,) = lab.encodes("-r", "master.mkv", "a.mkv", *PSNR, "--segments", "0.5005")
    assert spans(encode) == [(0, 15), (15, 15), (30, 15)]


def test_an_encode_with_no_rate_is_timed_at_its_references(lab):
    lab.make("-lavfi testsrc2=s=96x64:r=50:d=1 master.y4m")
    lab.make("-i master.y4m -c:v mjpeg -color_range tv -strict -1 frame%02d.jpg")
    (encode,) = lab.encodes(*MASTER, "frame%02d.jpg", *PSNR, "--segments", "0.5", status=None)
    assert spans(encode) == [(0, 25), (25, 25)]


def test_a_segment_has_the_clips_own_xpsnr_and_cvvdp(lab, job):
    metrics = ("-m", "xpsnr", "-m", "cvvdp:display=standard_fhd", "--set", "pool=min")
    (encode,) = lab.encodes(*job, *metrics, "--segments", "60")
    (whole,) = encode["segments"]
    assert whole["scores"] == pytest.approx(encode["scores"], abs=1e-9)


@pytest.mark.parametrize("metrics", [PSNR, ()], ids=["psnr", "defaults"])
def test_scenes_are_the_references_whatever_the_metrics(lab, metrics):
    """The second scene pans fast, and the third holds each picture for three frames."""
    pan = "testsrc2=s=640x64:r=25,crop=96:64:n*{}:0,trim=end_frame={}"
    scenes = [
        "smptebars=s=96x64:r=25,trim=end_frame=13",
        pan.format(9, 20),
        pan.format(2, 30) + r",vflip,negate,select=not(mod(n\,3)),fps=25",
    ]
    graph = "".join(f"{scene},format=yuv420p[{n}s];" for n, scene in enumerate(scenes))
    lab.make(f"-lavfi {graph}[0s][1s][2s]concat=n=3 master.y4m")
    job = (*MASTER, lab.encode("a.mp4", DAMAGE), *metrics)
    (plain,), (encode,) = lab.encodes(*job), lab.encodes(*job, "--segments", "scenes")
    assert [first for first, _ in spans(encode)] == [0, 13, 33]
    assert encode["scores"] == plain["scores"]
    assert encode["segments"][0]["scores"].keys() == plain["scores"].keys()


def test_a_gate_names_the_worst_segment(lab, job):
    job = (*job, "-m", "psnr:enable_mse=true", "--segments", "1")
    (encode,) = lab.encodes(*job)
    worst = encode["segments"][1]["scores"]["psnr_y"]
    assert worst + 1 < encode["scores"]["psnr_y"]
    gates = f"psnr_y={worst + 1}|psnr_y@segment={worst - 0.01}"
    assert lab.encodes(*job, "--fail-below", gates)[0]["status"] == "passed"

    gates = ("--fail-below", "psnr_y@segment=99|psnr_cb@min=98", "--fail-above", "mse_y@segment=99")
    (encode,) = lab.encodes(*job, *gates, status=3)
    whole, below, above = encode["errors"]
    assert whole.startswith("fail_below: psnr_cb is") and "(min)" in whole
    assert below == (
        f"fail_below: psnr_y is {worst:.6f} in segment 2 (frames 25 to 49, at 1 s), "
        "and the limit is 99; segments that miss it: 3 of 3"
    )
    assert above.startswith("fail_above: mse_y is") and above.endswith("1 of 3")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--segments 0", "seconds above 0, or scenes, not '0'"),
        ("--segments 2s", "not '2s'"),
        ("--fail-below psnr_y@segment=3", "needs --segments"),
        ("--segments 1 --fail-below vmaf@segment=3", "no key 'vmaf'"),
        ("--segments 1 --fail-below apsnr_y@segment=3", "one score for the whole video"),
        ("--segments scenes --set n_subsample=3", "needs every frame"),
    ],
)
def test_what_cannot_be_done_is_refused_at_once(lab, arguments, cause):
    done = lab.score(*MASTER, "a.mp4", "-m", "psnr:enable_apsnr=1", *arguments.split(), status=2)
    assert cause in done.stderr


def test_the_report_has_the_segments(lab, job, show):
    flags = ("--segments", "1", "--logs", "logs", "--report", "report.html", "--no-pictures")
    lab.score(*job, *PSNR, *flags, "--summary", "summary.json")
    (encode,) = json.loads((lab.folder / "summary.json").read_text())["encodes"]
    score = encode["segments"][1]["scores"]["psnr_y"]
    for arguments in ((), ("summary.json",)):
        page = show(*arguments)
        page.perform(page.pointer(0))
        assert page.texts(".remark") == [f"segment 2, frames 25 \u2013 49: {score:.3f}"]
