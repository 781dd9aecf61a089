# SPDX-License-Identifier: LGPL-2.1-or-later
"""A long run needs memory for its scores only, and time in proportion to its frames."""

import re
import subprocess

import pytest
from filter_lab import NULL
from match_lab import RETIME, without

METRICS = "model='':feature='name=psnr|name=motion'"
BYTES_A_FRAME = 8 * (6 + 2)  # the scores, the time and the reference frame
BYTES_AN_EVENT = 1000
ALLOCATOR_SLACK = 2 << 20


def cost(lab, frames, lengths, log_fmt):
    """The peak memory in bytes, and the processor's seconds."""
    loops = [f"loop={frames // lengths[0] - 1}:{length},setpts=N" for length in lengths]
    graph = f"[0]{loops[0]}[d];[1]{loops[1]}[r];"
    graph += f"[d][r]vmaf_hip={METRICS}:backend=cpu:n_threads=1:log_fmt={log_fmt}:log_path=log"
    command = lab.command("-benchmark", "-i", "dis.y4m", "-i", "ref.y4m", "-lavfi", graph, *NULL)
    # A process inherits the peak memory of the one that forked it, so a small shell does that.
    stderr = subprocess.run(
        ["sh", "-c", '"$@" </dev/null; exit', "sh", *command],
        cwd=lab.folder,
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    usage = dict(re.findall(r"(maxrss|utime|stime)=([\d.]+)", stderr))
    with (lab.folder / "log").open() as log:
        assert sum('"metrics"' in line for line in log) == frames
    return int(usage["maxrss"]) << 10, float(usage["utime"]) + float(usage["stime"])


@pytest.mark.parametrize(("log_fmt", "moves"), [("json", True), ("jsonl", False)])
def test_100000_frames(lab, footage, log_fmt, moves):
    """Matching holds the most while pictures are flat, and does the most while they move."""
    if moves:
        # The loop is longer than matching's reach, and each round of it has a drop.
        small = "trim=end_frame=125,scale=64:36"
        lab.convert(footage[0], "dis.y4m", "-vf", f"{small},{without(60, 25)},{RETIME}")
        lab.convert(footage[1], "ref.y4m", "-vf", small)
    else:
        lab.numbered_pair(10, 10)
    lengths = (100, 125) if moves else (10, 10)
    short_memory, short_time = cost(lab, 10_000, lengths, log_fmt)
    long_memory, long_time = cost(lab, 100_000, lengths, log_fmt)
    n_events = (lab.folder / "log").read_text().count('"drop"')
    assert n_events == 1000 * moves
    allowed = 90_000 * BYTES_A_FRAME + n_events * BYTES_AN_EVENT + ALLOCATOR_SLACK
    assert long_memory - short_memory < allowed
    assert long_time < 30 * short_time
