# SPDX-License-Identifier: LGPL-2.1-or-later
"""vmaf-hip score gives the same bits with NVDEC as in software. These tests need an NVIDIA GPU."""

import json
import os
import re

import pytest
from chunk_lab import run
from score_lab import ScoreLab

METRICS = ("-m", "psnr", "-m", "ssim", "-m", "motion", "--allow", "all")
X264 = "-c:v libx264 -preset veryfast -g 12"
RETRY = "is left to software decoding"


@pytest.fixture(scope="module")
def lab(tool, ffmpeg, tmp_path_factory):
    check = "-nostdin -init_hw_device cuda -lavfi nullsrc=d=0.04 -f null -"
    if run(ffmpeg, *check.split(), status=None).returncode:
        pytest.skip("no NVIDIA GPU")
    lab = ScoreLab(tool, ffmpeg, tmp_path_factory.mktemp("nvdec"))
    lab.source(size="640x360", frames=60)
    lab.make(f"-i master.y4m {X264} -crf 10 master.mp4 {X264} -crf 30 a.mp4")
    return lab


def on_gpu(lab, *job, flags=()):
    """Checks the rows against the CPU's. Returns the stderr of the run on the GPU."""
    env = {**os.environ, "VMAF_HIP_DECODERS": "software=0:frames=1"}
    done = lab.score(*job, *flags, *METRICS, "-s", "backend=cuda", "-v", "--summary", "-", env=env)
    expected = lab.encodes(*job, *METRICS, "-s", "backend=cpu")
    for encode, other in zip(json.loads(done.stdout)["encodes"], expected, strict=True):
        for member in ("scores", "frames", "kbps", "settings", "worst_frame"):
            assert encode[member] == other[member]
    return done.stderr


def hardware_pieces(stderr, name):
    return sum(map(int, re.findall(rf"{name}: \d+ pieces, (\d+) in hardware", stderr)))


def test_a_ladder_is_decoded_in_one_pass(lab):
    lab.make(f"-i master.y4m -s 320x180 {X264} small.mkv")
    lab.make("-i master.y4m -c:v libx265 -preset ultrafast -pix_fmt yuv420p10le deep.mp4")
    lab.make("-i master.y4m -c:v libsvtav1 -preset 12 av1.mkv -c:v mpeg4 soft.mp4")
    stderr = on_gpu(
        lab, "-r", "master.mp4", "a.mp4", "small.mkv", "deep.mp4", "av1.mkv", "soft.mp4"
    )
    assert stderr.count("-lavfi") == 1
    assert all(hardware_pieces(stderr, name) for name in ("master.mp4", "small.mkv", "deep.mp4"))


def test_passes_share_a_device(lab):
    stderr = on_gpu(lab, "-r", "master.mp4", *["a.mp4"] * 6, "--batch", "1")
    assert hardware_pieces(stderr, "master.mp4") and RETRY not in stderr


def test_a_users_filter_gets_frames_in_host_memory(lab):
    stderr = on_gpu(lab, "-r", "master.mp4", "a.mp4", "--distorted-filter", "format=yuv420p,gblur")
    assert hardware_pieces(stderr, "a.mp4") and RETRY not in stderr


@pytest.mark.parametrize("flags", ["-hwaccel auto", "-hwaccel cuda -hwaccel_device 0"])
def test_the_users_own_hwaccel(lab, flags):
    stderr = on_gpu(lab, "-r", "master.mp4", "a.mp4", flags=("--reference-flags", flags))
    assert "640x360 nv12" in stderr and RETRY not in stderr


def test_a_stream_that_nvdec_refuses_goes_to_software_alone(lab):
    lab.make(f"-i master.y4m -s 32x18 {X264} tiny.mp4")
    stderr = on_gpu(lab, "-r", "master.mp4", "a.mp4", "tiny.mp4")
    assert stderr.count("-lavfi") == 1 and hardware_pieces(stderr, "a.mp4")
    assert "tiny.mp4: 5 pieces, 0 in hardware" in stderr


def test_rgb_is_converted_as_for_software_decoding(lab):
    lab.make("-i master.y4m -c:v png rgb.mkv")
    assert hardware_pieces(on_gpu(lab, "-r", "master.mp4", "rgb.mkv"), "master.mp4")


def test_a_damaged_stream_is_retried(lab):
    lab.make(r"-i a.mp4 -c copy -bsf:v noise=amount=eq(n\,20) damaged.mkv")
    flags = ("--distorted-flags", "-threads 1")
    assert f"damaged.mkv {RETRY}" in on_gpu(lab, "-r", "master.mp4", "damaged.mkv", *flags)


def test_a_size_that_changes_in_mid_stream(lab):
    lab.make(f"-i master.y4m -t 1 {X264} 1.h264 -ss 1 -s 320x180 {X264} 2.h264")
    job = ("-r", "master.mp4", "concat:1.h264|2.h264", "--distorted-flags", "-r 25")
    assert RETRY not in on_gpu(lab, *job)


def test_the_printed_command_gives_the_same_scores(lab):
    job = ("-r", "master.mp4", "a.mp4", *METRICS, "-s", "backend=cuda")
    command = lab.score(*job, "--dry-run").stdout
    assert command.count("-hwaccel cuda") == 2
    run("sh", "-c", command, cwd=lab.folder)
    (encode,) = lab.encodes(*job, "--logs", "logs", "--report", "report.html")
    logs = [json.loads((lab.folder / p).read_text()) for p in (encode["log"], "batch0-rung0.json")]
    assert logs[0]["frames"] == logs[1]["frames"] and logs[0]["backend"] == "cuda"
    assert '"notes":[]' in (lab.folder / "report.html").read_text()
