# SPDX-License-Identifier: LGPL-2.1-or-later
"""A long run needs memory for its scores only, and time in proportion to its frames."""

import re
import subprocess

import pytest
from filter_lab import NULL

METRICS = "model='':feature='name=psnr|name=motion'"
BYTES_A_FRAME = 8 * (6 + 1)  # the scores and the time
ALLOCATOR_SLACK = 2 << 20


def cost(lab, frames, log_fmt):
    """The peak memory in bytes, and the processor's seconds."""
    loop = f"loop={frames // 10 - 1}:10,setpts=N"
    graph = f"[0]{loop}[d];[1]{loop}[r];"
    graph += f"[d][r]vmaf_hip={METRICS}:backend=cpu:n_threads=1:log_fmt={log_fmt}:log_path=log"
    command = lab.command("-benchmark", "-i", "dis.y4m", "-i", "ref.y4m", "-lavfi", graph, *NULL)
    # A process inherits the peak memory of the one that forked it, so a small shell does that.
    said = subprocess.run(
        ["sh", "-c", '"$@" </dev/null; exit', "sh", *command],
        cwd=lab.folder,
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    usage = dict(re.findall(r"(maxrss|utime|stime)=([\d.]+)", said))
    with (lab.folder / "log").open() as log:
        assert sum("frameNum" in line for line in log) == frames
    return int(usage["maxrss"]) << 10, float(usage["utime"]) + float(usage["stime"])


@pytest.mark.parametrize("log_fmt", ["json", "jsonl"])
def test_100000_frames(lab, log_fmt):
    lab.numbered_pair(10, 10)
    short_memory, short_time = cost(lab, 10_000, log_fmt)
    long_memory, long_time = cost(lab, 100_000, log_fmt)
    assert long_memory - short_memory < 90_000 * BYTES_A_FRAME + ALLOCATOR_SLACK
    assert long_time < 30 * short_time
