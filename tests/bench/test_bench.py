# SPDX-License-Identifier: LGPL-2.1-or-later
"""The benchmark times what it was asked to, or nothing."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

# Runs the benchmark with a clock on which start-up takes 1 s and a frame 2.5, 2 or 1.5 ms.
FAKE_TIME = """
import itertools, sys
sys.path.insert(0, sys.argv.pop(1))
import bench
real = bench.Job.seconds
extras = itertools.cycle([0.004, 0, -0.004])
def seconds(job, frames, more=""):
    real(job, frames, more)
    return 1 + frames * 0.002 + (0 if more else next(extras))
bench.Job.seconds = seconds
sys.exit(bench.main())
"""


@pytest.fixture
def bench(ffmpeg, mock_env):
    def run(*arguments):
        command = [sys.executable, "-c", FAKE_TIME, Path(__file__).parent, "--ffmpeg", ffmpeg]
        command += ["--sizes", "360p", "--sets", "psnr", "--run-frames", "8", *arguments]
        env = {**mock_env, "PEER_FFMPEG": ""}
        return subprocess.run(command, env=env, capture_output=True, text=True, check=False)

    return run


def last_row(done):
    return [cell.strip() for cell in done.stdout.splitlines()[-1].strip("|").split("|")]


def test_a_row_leaves_out_start_up_and_has_the_floor(bench):
    done = bench("--backend", "hip")
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("hip on ")
    assert last_row(done)[:5] == ["psnr", "360p", "8", "host", "2.000"]
    assert last_row(done)[5] == "50%"
    assert float(last_row(done)[6]) > 0


def test_a_smaller_encode_is_scaled(bench):
    assert bench("--backend", "cpu", "--sets", "vmaf+scale").returncode == 0
    refused = bench("--backend", "cpu", "--sets", "vmaf+scale", "--options", "scale=off")
    assert refused.returncode == 1
    assert "320x180" in refused.stderr


def test_another_backend_is_refused(bench):
    done = bench("--backend", "hip", "--options", "backend=cpu")
    assert done.returncode == 1
    assert "refusing to time cpu" in done.stderr
    assert not done.stdout


def test_our_own_filter_is_no_peer(bench, ffmpeg):
    done = bench("--backend", "cpu", "--peer", ffmpeg)
    assert last_row(done)[-2:] == ["failed", ""]


def table_of(script, *arguments):
    command = [sys.executable, Path(__file__).with_name(script), "--repeat", "1", *arguments]
    env = {**os.environ, "PEER_FFMPEG": ""}
    lines = subprocess.check_output(command, env=env, text=True).splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:]]


@pytest.fixture
def photo(ffmpeg, tmp_path):
    path = tmp_path / "photo.png"
    subprocess.check_call([ffmpeg, "-lavfi", "testsrc2=s=640x480", "-frames:v", "1", path])
    return path


def test_whole_jobs_stand_beside_a_peer(ffmpeg, photo):
    flags = ("--build", ffmpeg.parent, "--shrink", "8", "--jobs", "ladder,stills")
    ladder, stills = table_of("whole_jobs.py", photo, *flags, "--peer", ffmpeg)
    assert float(ladder[4]) == pytest.approx(float(ladder[2]) / float(ladder[1]), rel=0.1)
    assert float(stills[1]) > 0 and stills[2:] == ["", "", ""]


def test_each_interface_is_timed(ffmpeg, photo):
    flags = ("--build", ffmpeg.parent, "--inputs", "small", "--metrics", "xpsnr")
    (row,) = table_of("interfaces.py", photo, photo, *flags)
    assert row[:2] == ["xpsnr", "small"] and len([cell for cell in row[2:] if float(cell)]) == 4
