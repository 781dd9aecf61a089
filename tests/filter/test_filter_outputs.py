# SPDX-License-Identifier: LGPL-2.1-or-later
"""Options, what leaves with each frame, live scores and gates."""

import json
import re
import subprocess
import time

import pytest
from filter_lab import LOG, NULL, PSNR, in_step

FRAMECRC = ("-f", "framecrc", "-")


def test_frames_pass_through_unchanged(lab, long_pictures):
    result = lab.score(*long_pictures, output=FRAMECRC)
    assert result.frames == lab.run("null", long_pictures[0], output=FRAMECRC).frames


def test_no_options_give_vmaf_psnr_hvs_and_ssim(lab, pictures, models):
    result = lab.score(*pictures, metrics="")
    assert {"vmaf", "psnr_hvs", "ssim"} <= result.scores[0].keys()
    assert f"VMAF score: {result.log['pooled_metrics']['vmaf']['mean']:f}"[:-1] in result.stderr


def test_log_has_frame_times_and_the_backend(lab, pictures, mock_env):
    for backend in ("cpu", "hip"):
        log = lab.score(*pictures, options=f"backend={backend}", env=mock_env).log
        assert log["backend"] == backend
        assert [frame["pts_time"] for frame in log["frames"]] == [0, 0.04, 0.08, 0.12]


@pytest.mark.parametrize("options", ["in_flight=1", "in_flight=7", "n_threads=3", "timeout=5"])
def test_tuning_changes_no_score(lab, long_pictures, mock_env, options):
    expected = lab.score(*long_pictures).scores
    assert (
        lab.score(*long_pictures, options=f"backend=hip:{options}", env=mock_env).scores == expected
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("precision=9", "6 or max"),
        ("distorted=0", "at least 1"),
        ("pool=average", "harmonic_mean"),
        ("log_fmt=yaml", "json"),
        ("feature=name=pnsr", "psnr_hvs"),
        ("backend=hip:device=99", "99"),
        ("log_path=missing/log.xml", "missing/log.xml"),
        ("fail_below=nonsense=1", "nonsense"),
    ],
)
def test_mistakes_stop_the_run_before_the_first_frame(lab, pictures, mock_env, options, message):
    graph = f"vmaf_hip={PSNR}:{options}"
    result = lab.run(graph, *pictures, output=FRAMECRC, fails=True, env=mock_env)
    assert message in result.errors
    assert not result.frames


def test_frame_range(lab, long_pictures):
    metrics = "model='':feature=name=motion"
    whole = lab.score(*long_pictures, metrics=metrics).log["frames"]
    before = "[0]trim=start_frame=16[d];[1]trim=start_frame=16[r];[d][r]"
    options = "first_frame=16:start_frame=20:end_frame=30"
    part = lab.score(*long_pictures, metrics=metrics, before=before, options=options)
    assert part.log["frames"] == whole[20:30]


def printed_metadata(result):
    frames = result.stdout.decode().split("frame:")[1:]
    pattern = r"lavfi\.vmaf_hip\.(.*)=(.*)"
    return [{key: float(value) for key, value in re.findall(pattern, frame)} for frame in frames]


@pytest.mark.parametrize("options", ["precision=6", "precision=max", "n_subsample=3"])
def test_metadata_filter_reads_every_key_of_the_log(lab, pictures, options):
    result = lab.run(f"vmaf_hip={PSNR}:{LOG}:{options},metadata=print:file=-", *pictures)
    assert printed_metadata(result) == result.scores


def test_metadata_filter_selects_the_poor_frames(lab):
    select = "metadata=select:key=lavfi.vmaf_hip.psnr_y:value=20:function=less"
    output = ("-fps_mode", "passthrough", *FRAMECRC)
    result = lab.run(f"vmaf_hip={PSNR}:{LOG},{select}", *lab.numbered_pair(), output=output)
    poor = [n for n, scores in enumerate(result.scores) if scores["psnr_y"] < 20]
    assert 0 < len(poor) < 12
    assert [int(line.split(",")[2]) for line in result.frames] == poor


def test_example_program_reads_side_data(lab, build_dir):
    distorted, reference = lab.numbered_pair()
    graph = f"movie={distorted}[d];movie={reference}[r];[d][r]vmaf_hip={PSNR}:{LOG}"
    command = [build_dir / "av" / "read_scores", graph]
    lines = subprocess.run(command, cwd=lab.folder, capture_output=True, check=True).stdout
    log = json.loads((lab.folder / "log.json").read_text())
    assert [json.loads(line) for line in lines.splitlines()] == log["frames"]
    assert len(log["frames"]) == 12


def test_scoring_while_encoding(lab, long_pictures):
    reference = long_pictures[1]
    encode = ("-map", "0:v", "-c:v", "mpeg4", "-q:v", "9", "-bf", "2", "encoded.mp4")
    graph = f"[dec:0][0:v]vmaf_hip={PSNR}:{LOG}[scored]"
    loopback = ("-dec", "0:0", "-filter_complex", graph, "-map", "[scored]", *NULL)
    live = lab.ffmpeg("-i", reference, *encode, *loopback)
    assert not live.warnings
    scores = live.scores
    assert len(scores) == 60
    assert scores == lab.score("encoded.mp4", reference).scores


def test_jsonl_can_be_followed_and_survives_a_kill(lab, long_pictures):
    graph = "[0]loop=-1:60,realtime[d];[1]loop=-1:60[r];"
    graph += f"[d][r]vmaf_hip={PSNR}:log_fmt=jsonl:log_path=live"
    command = lab.command("-i", long_pictures[0], "-i", long_pictures[1], "-lavfi", graph, *NULL)
    log = lab.folder / "live"
    with subprocess.Popen(command, cwd=lab.folder, stdin=subprocess.DEVNULL) as process:
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline and not (
            log.exists() and log.read_text().count("\n") > 3
        ):
            time.sleep(0.02)
        process.kill()
    frames = [json.loads(line) for line in log.read_text().splitlines()]
    assert [frame["pts_time"] for frame in frames[:4]] == [0, 0.04, 0.08, 0.12]


@pytest.mark.parametrize(
    ("gate", "fails"),
    [
        ("fail_below=psnr_y=59", True),
        ("fail_below=psnr_y=1", False),
        ("fail_above='psnr_cb=99|psnr_y=1'", True),
        ("fail_above=psnr_y=61", False),
    ],
)
def test_gates_set_the_exit_status_after_the_log_and_the_output(lab, gate, fails):
    output = ("-c:v", "mpeg4", "-bf", "2", "out.mp4")
    result = lab.score(*lab.numbered_pair(40, 40), options=gate, output=output, fails=fails)
    assert result.pairs == in_step(40)
    assert ("psnr_y" in result.errors) == fails
    assert len(lab.run("null", "out.mp4", output=FRAMECRC).frames) == 40


def test_vmaf_gate(lab, pictures, models):
    assert len(lab.score(*pictures, metrics="fail_below=vmaf=99", fails=True).scores) == 4
    assert len(lab.score(*pictures, metrics="fail_below=vmaf=1").scores) == 4


def test_through_the_libraries(build_dir, tmp_path):
    done = subprocess.run(
        [build_dir / "av" / "filter_api"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("graph", "start"),
    [
        ("vmaf_hip=log_path=log.csv", "Frame,"),
        ("vmaf_hip=log_path=log.JSON", "{\n"),
        ("vmaf_hip=log_path=log.jsonl", '{"frameNum"'),
        ("vmaf_hip=log_path=log.txt", "<VMAF"),
        ("vmaf_hip=log_path=log.csv:log_fmt=xml", "<VMAF"),
        ("libvmaf=log_path=log.csv", "<VMAF"),
    ],
)
def test_the_extension_chooses_the_format_under_our_own_name(lab, pictures, request, graph, start):
    if graph.startswith("libvmaf"):
        request.getfixturevalue("alias")
    lab.run(f"{graph}:backend=cpu:model='':feature=name=psnr", *pictures)
    assert next(lab.folder.glob("log.*")).read_text().startswith(start)


@pytest.mark.parametrize("name", ["out.mkv", "out.avi", "out.ts"])
def test_a_video_with_sound_changes_its_container_with_no_options(lab, pictures, name):
    lab.ffmpeg("-i", pictures[1], "-f", "lavfi", "-i", "sine=d=0.2", "with_sound.mp4")
    lab.ffmpeg("-i", "with_sound.mp4", name)
    assert lab.ffmpeg("-i", name, "-map", "0:a", "-f", "wav", "-").stdout.startswith(b"RIFF")
