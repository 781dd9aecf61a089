# SPDX-License-Identifier: LGPL-2.1-or-later
"""The one call that scores any two inputs."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Unpack

from ._command import score_with_command
from ._errors import InputError
from ._frames import Video, open_video
from ._matching import score_videos
from ._native import ROLES
from ._options import Checked, Options, check, metric_names, of_side, refuse
from ._scores import Scores, pass_on_advice


def _open(side: int, source: object, options: Checked) -> str | Video:
    if isinstance(source, str | os.PathLike):
        return os.fsdecode(source)
    try:
        return open_video(source, of_side(options, "layout", side))
    except InputError as error:
        raise InputError(f"the {ROLES[side]} input: {error}") from error.__cause__


def score(
    distorted: object,
    reference: object,
    metrics: str | Sequence[str] | None = None,
    **options: Unpack[Options],
) -> Scores:
    """Scores a video or a picture against its reference, after lining the two up.

    Each is a file's name, one picture, a stack or an iterable of frames, or a VapourSynth clip.
    A frame is an RGB or gray array, or a tuple of YUV planes. `metrics` names models and features
    as `vmaf-hip score --metric` does, and defaults to vmaf, psnr_hvs and ssim.

    Raises InputError, a ValueError, for a wrong frame or option, GateError for a missed gate or a
    doubt, and Error for any other failure. Each has what was scored as `scores`.
    """
    checked, names = check(options), metric_names(metrics)
    inputs = [_open(side, source, checked) for side, source in enumerate((distorted, reference))]
    videos = [video for video in inputs if isinstance(video, Video)]
    if len(videos) < 2:
        return pass_on_advice(score_with_command(inputs, names, checked))
    refuse(checked, ["flags"], "needs a file as an input")
    return pass_on_advice(score_videos(videos, names, checked))
