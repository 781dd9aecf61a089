# SPDX-License-Identifier: LGPL-2.1-or-later
"""VapourSynth's clips give the filter's bits, with their own depth, rate and tags."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from python_lab import ALL, assert_same, by_filter, optional, pair, planar, raw, rgb, save, score

vs = optional("vapoursynth")
pytestmark = [
    pytest.mark.usefixtures("models"),
    pytest.mark.skipif(not vs, reason="no VapourSynth"),
]


def clip_of(frames, kind, fps=25, **props):
    height, width = frames[0][0].shape
    blank = vs.core.std.BlankClip(
        width=width, height=height, format=kind, length=len(frames), fpsnum=fps
    )

    def fill(n, f):
        filled = f.copy()
        for number, plane in enumerate(frames[n]):
            np.asarray(filled[number])[...] = plane
        filled.props.update(props)
        return filled

    return blank.std.ModifyFrame(blank, fill)


@pytest.mark.parametrize(
    ("kind", "pix_fmt", "props", "flags"),
    [
        ("YUV420P8", "yuv420p", {"_Matrix": 2}, ""),
        (
            "YUV420P10",
            "yuv420p10",
            {
                "_Matrix": 1,
                "_ColorRange": 0,
                "_Primaries": 5,
                "_Transfer": 13,
                "_ChromaLocation": 2,
            },
            "-colorspace 1 -color_range pc -color_primaries 5 -color_trc 13 "
            "-chroma_sample_location topleft",
        ),
    ],
)
def test_yuv(kind, pix_fmt, props, flags):
    frames = pair(depth=8 if kind.endswith("8") else 10)
    inputs = [
        raw(n, f, pix_fmt, f"-framerate 50 {flags}") for n, f in zip("dr", frames, strict=True)
    ]
    log = by_filter(*inputs, ALL[1] + "|xpsnr")
    ours, theirs = (clip_of(video, getattr(vs, kind), 50, **props) for video in frames)
    metrics = [*ALL[0], "xpsnr"]
    assert_same(score(ours, theirs, metrics), log)
    assert_same(score(ours.frames(close=True), theirs, metrics), log)
    file_flags = ["--reference-flags", " ".join(inputs[1][:-2])]
    assert_same(score(ours, "r", metrics, flags=file_flags), log)


def test_rgb_and_gray():
    frames = pair(rgb)
    log = by_filter(*(raw(n, planar(f), "gbrp") for n, f in zip("dr", frames, strict=True)), ALL[1])
    clips = [clip_of(video.transpose(0, 3, 1, 2), vs.RGB24) for video in frames]
    assert_same(score(*clips, ALL[0]), log)
    assert_same(score(clips[0].resize.Point(format=vs.RGBS), clips[1], ALL[0]), log)
    lumas = [video[..., 0] for video in frames]
    log = by_filter(*(raw(n, f, "gray") for n, f in zip("dr", lumas, strict=True)), ALL[1])
    assert_same(score(*(clip_of(video[:, None], vs.GRAY8) for video in lumas), ALL[0]), log)


def test_wrong_clips():
    clip = clip_of(pair()[1], vs.YUV420P8)
    with pytest.raises(ValueError, match="YUV must be integers"):
        score(clip.resize.Point(format=vs.YUV420PS), clip)
    frame = clip.get_frame(0)
    frame.close()
    with pytest.raises(ValueError, match="closed"):
        score(frame, clip)


def test_the_manuals_script(repo_root, capsys):
    page = (repo_root / "docs/python.md").read_text()
    (script,) = re.findall(r"^```python\n(import vapoursynth.*?)^```", page, re.S | re.M)
    frames = pair()[1]
    clip = clip_of(frames, vs.YUV420P8)
    script, count = re.subn(r"vs\.core\.\w+\.\w*Source\(.*\)", "clip", script)
    assert count == 1
    Path("script.py").write_text(script)
    save("encode.mp4", frames, "yuv420p", "-q:v", "3")
    runpy.run_path("script.py", {"clip": clip})
    assert len(re.findall(r"\d\d\.\d", capsys.readouterr().out)) >= 2
