# SPDX-License-Identifier: LGPL-2.1-or-later
"""Motion at the ends of a clip. Between flat frames, it is the difference of their levels."""

import json
import subprocess

import pytest

LEVELS = [100, 110, 113, 120, 140, 141, 150]
FIVE_FRAMES = r"motion\:motion_five_frame_window=true"


@pytest.fixture(params=["cpu", "hip"])
def score(request, ffmpeg, mock_env, tmp_path):
    def run(feature, n_frames, options=""):
        """The motion2 and the motion3 of each scored frame."""
        log = tmp_path / "log.json"
        graph = (
            f"split,vmaf_hip=backend={request.param}:model='':feature='name={feature}'"
            f":log_fmt=json:log_path={log}{options}"
        )
        source = ["-f", "rawvideo", "-pix_fmt", "gray", "-s", "16x8", "-i", "-"]
        subprocess.run(
            [ffmpeg, "-v", "error", *source, "-lavfi", graph, "-f", "null", "-"],
            input=b"".join(bytes([level]) * 128 for level in LEVELS[:n_frames]),
            env=mock_env,
            check=True,
        )
        frames = [frame["metrics"] for frame in json.loads(log.read_text())["frames"]]
        return [
            [value for frame in frames for key, value in frame.items() if name in key]
            for name in ("motion2", "motion3")
        ]

    return run


@pytest.mark.parametrize("feature", ["motion", "motion_v2", "float_motion"])
@pytest.mark.parametrize(
    ("motion2", "motion3"),
    [([0], [0]), ([0, 10], [10, 10]), ([0, 3, 3, 7], [10, 3, 3, 7])],
)
def test_short_clips(score, feature, motion2, motion3):
    got = score(feature, len(motion2))
    assert got == [pytest.approx(motion2, abs=1e-4), pytest.approx(motion3, abs=1e-4)]


@pytest.mark.parametrize(
    ("motion2", "motion3"),
    [
        ([0], [0]),
        ([0, 0], [0, 0]),
        ([0, 0, 13], [13, 13, 13]),
        ([0, 0, 10, 13, 10, 21], [13, 13, 10, 13, 10, 21]),
    ],
)
def test_five_frame_window(score, motion2, motion3):
    assert score(FIVE_FRAMES, len(motion2)) == [motion2, motion3]


@pytest.mark.parametrize(
    "feature", ["motion", "float_motion", FIVE_FRAMES + r"\:motion_moving_average=true"]
)
def test_skipped_frames_are_still_the_neighbours(score, feature):
    motion2, motion3 = score(feature, len(LEVELS))
    assert score(feature, len(LEVELS), ":n_subsample=3") == [motion2[::3], motion3[::3]]
