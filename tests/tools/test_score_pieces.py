# SPDX-License-Identifier: LGPL-2.1-or-later
"""A stream that several decoders share gives the frames that one decoder does."""

import json
import os
import re
import subprocess
import time

import pytest
from pieces_trial import try_title
from score_lab import PSNR, ScoreLab

X264 = "-c:v libx264 -preset veryfast -x264-params keyint=10:scenecut=0"
X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=10:min-keyint=10"
MANY = {**os.environ, "VMAF_HIP_DECODERS": "software=4:frames=1"}


@pytest.fixture(scope="module")
def lab(tool, ffmpeg, tmp_path_factory):
    lab = ScoreLab(tool, ffmpeg, tmp_path_factory.mktemp("pieces"))
    lab.source(frames=60)
    lab.make(f"-i master.y4m {X264} plain.mp4")
    return lab


def in_pieces(lab, name, env=MANY, concealed=()):
    """Checks the log against the filter's, and returns the stderr."""
    job = ("-r", "master.y4m", name, *PSNR, "--allow", "all", "--logs", f"logs-{name}", "-v")
    stderr = lab.score(*job, env=env).stderr
    ours = json.loads((lab.folder / f"logs-{name}" / f"{name}.json").read_text())
    theirs = lab.filter_log(name, "master.y4m", "model=:feature=name=psnr:allow=all")
    for n in concealed:
        assert ours["frames"][n].pop("metrics").keys() == theirs["frames"][n].pop("metrics").keys()
    assert ours["frames"] == theirs["frames"] and len(ours["frames"]) > 30
    return stderr


@pytest.mark.parametrize("seed", range(6))
def test_a_random_title(seed, tool, ffmpeg):
    is_equal, notes = try_title(seed, tool, ffmpeg)
    assert is_equal and "wholly in pieces" in notes


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("closed.ts", X264),
        ("open.mkv", f"{X264}:open-gop=1:b-adapt=0:bframes=3"),
        ("open.mp4", f"{X265}:open-gop=1"),
        ("radl.mp4", f"{X265}:open-gop=0:radl=2:scenecut=0"),
        ("vp9.webm", "-c:v libvpx-vp9 -deadline realtime -g 10"),
    ],
)
def test_each_gop_is_a_piece(lab, name, flags):
    lab.make(f"-i master.y4m {flags} {name}")
    stderr = in_pieces(lab, name)
    assert f"{name}: 6 pieces" in stderr and "is left to" not in stderr


def test_an_edit_list_hides_its_frames(lab):
    lab.make("-ss 0.2 -i plain.mp4 -c copy edited.mp4")
    assert "is left to" not in in_pieces(lab, "edited.mp4")


def test_pieces_that_do_not_fit_the_memory_are_decoded_as_they_are_read(lab):
    lab.make(f"-i master.y4m -s 960x540 {X264} large.mp4")
    env = {**MANY, "VMAF_HIP_DECODERS": "software=4:frames=1:memory=1"}
    assert "large.mp4: 6 pieces" in in_pieces(lab, "large.mp4", env)


def join(lab, name, first, second):
    lab.make(f"-i master.y4m -frames:v 30 {first} 1.h264")
    lab.make(f"-ss 1.2 -i master.y4m {second} 2.h264")
    lab.make(f"-fflags +genpts -r 25 -i concat:1.h264|2.h264 -c copy {name}")


def test_later_parameter_sets_leave_it_to_one_decoder(lab):
    common = f"{X264}:bframes=0:qp=30"
    join(lab, "joined.mkv", common, f"{common}:chroma-qp-offset=6")
    assert "joined.mkv is left to one decoder" in in_pieces(lab, "joined.mkv")


def test_intra_refresh_has_no_real_keyframes(lab):
    lab.make(f"-i master.y4m {X264}:intra-refresh=1 refresh.mp4")
    assert "refresh.mp4 is left to one decoder" in in_pieces(lab, "refresh.mp4")


def test_damage_leaves_the_other_gops_as_they_are(lab):
    """FFmpeg's threads race as they conceal damage, so that GOP differs between any two runs."""
    lab.make(r"-i plain.mp4 -c copy -bsf:v noise=amount=40*eq(n\,30) damaged.mkv")
    stderr = in_pieces(lab, "damaged.mkv", concealed=range(30, 40))
    assert "damaged.mkv is left to one decoder from frame 30" in stderr


def test_a_pipe_takes_one_pass(lab):
    lab.make("-i plain.mp4 -c copy piped.ts")
    with subprocess.Popen(["cat", lab.folder / "piped.ts"], stdout=subprocess.PIPE) as cat:
        command = [lab.tool, "score", "-r", "master.y4m", "-", *PSNR, "-v"]
        options = {"cwd": lab.folder, "env": MANY, "capture_output": True, "text": True}
        done = subprocess.run(command, stdin=cat.stdout, check=True, **options)
    assert "passed" in done.stdout and "pieces" not in done.stderr


def test_a_signal_keeps_what_was_scored(lab):
    lab.make("-stream_loop 200 -i plain.mp4 -c copy long.mp4")
    command = [lab.tool, "score", "-r", "long.mp4", "long.mp4", *PSNR, "-v", "--summary", "-"]
    command += ["--distorted-filter", "realtime=speed=10"]
    options = {"cwd": lab.folder, "env": MANY, "text": True}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options
    ) as run:
        next(line for line in run.stderr if "backend:" in line)
        time.sleep(0.5)
        run.terminate()
        stdout, stderr = run.communicate(timeout=20)
    (encode,) = json.loads(stdout)["encodes"]
    assert encode["status"] == "partial" and 0 < encode["frames"] < 12000
    assert re.search(r"long.mp4: \d+ pieces", stderr)


def pairs(lab, count):
    for n in range(count):
        lab.source(f"{n}.y4m", frames=2)
    (lab.folder / "pairs.csv").write_text("".join(f"{n}.y4m,{n}.y4m\n" for n in range(count)))
    return ("--pairs", "pairs.csv", *PSNR, "-v")


def test_a_small_job_starts_no_gpu(lab, mock_env):
    job = pairs(lab, 2)
    assert "backend: hip" not in lab.score(*job, env=mock_env).stderr
    assert lab.score(*job, "-s", "backend=auto", env=mock_env).stderr.count("backend: hip") == 2


@pytest.mark.parametrize(("call", "at"), [("hipModuleLoadData", 4), ("hipMalloc", 100)])
def test_many_pairs_share_the_kernels_and_the_memory(lab, mock_env, call, at):
    """One pair loads three modules, and allocates some tens of buffers."""
    env = {**mock_env, "MOCK_FAIL_CALL": call, "MOCK_FAIL_AT": str(at)}
    stderr = lab.score(*pairs(lab, 30), "-s", "backend=hip", env=env).stderr
    assert stderr.count("backend: hip") == 30 and "failed" not in stderr


@pytest.mark.parametrize("late", [40, 60], ids=["with the keyframe", "after it"])
def test_a_leading_picture_that_is_stamped_too_late(lab, late):
    lab.make(f"-i master.y4m {X265}:open-gop=1:bframes=3:b-adapt=0:scenecut=0 -y led.mkv")
    stamp = rf"setts=pts=PTS+{late}*eq(PTS\,760)"
    lab.make(f"-i led.mkv -c copy -bsf:v {stamp} late{late}.mkv")
    assert "is left to one decoder from frame 19" in in_pieces(lab, f"late{late}.mkv")
