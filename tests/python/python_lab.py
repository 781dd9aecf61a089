# SPDX-License-Identifier: LGPL-2.1-or-later
"""Makes small clips as arrays, and has the filter score the same samples from files."""

import importlib
import importlib.util
import json
import math
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import vmafhip

FFMPEG = Path(vmafhip.__file__).parent / "bin/ffmpeg-vmaf-hip"
# The same metrics, for the package and for the filter.
ALL = ["vmaf", "psnr", "ssimulacra2"], "model=default:feature=psnr|ssimulacra2"
SAMPLES = ["vmaf", "psnr"], "model=default:feature=psnr"


def plane(number, height, width, depth=8, coarse=False, seed=0):
    """Of a texture that changes, and never repeats."""
    y, x = np.mgrid[:height, :width]
    x, y = x * 96 / width + 40 * seed, y * 64 / height
    waves = np.sin(x / 5 + np.sin(y / 7 + number / 3) * 2) * np.cos(
        y / 4 + x * x / 900 - number / 2.3
    )
    values = 122 + 70 * waves + 20 * np.sin(x * y / 31)
    values = values // 9 * 9 + 4 if coarse else values
    return (values * 2 ** (depth - 8)).astype(np.uint16 if depth > 8 else np.uint8)


def yuv(count=4, size=(64, 96), chroma="420", first=0, **how):
    height, width = size
    small = (-(-height // 2) if chroma == "420" else height, -(-width // 2))
    sizes = [size, *[size if chroma == "444" else small] * 2]
    numbers = range(first, first + count)
    return [tuple(plane(n, *s, seed=p, **how) for p, s in enumerate(sizes)) for n in numbers]


def rgb(count=3, **how):
    """(count, height, width, 3)"""
    return np.stack([np.dstack(frame) for frame in yuv(count, chroma="444", **how)])


def pair(make=yuv, **how):
    return make(coarse=True, **how), make(**how)


def ffmpeg(*arguments):
    command = [FFMPEG, "-nostdin", "-y", "-v", "error", *map(str, arguments)]
    subprocess.run(command, check=True, timeout=300)


def raw(name, frames, pix_fmt, flags=""):
    """Saves frames, and gives ffmpeg's arguments to read them."""
    planes = [p for frame in frames for p in (frame if isinstance(frame, tuple) else [frame])]
    Path(name).write_bytes(b"".join(p.tobytes() for p in planes))
    size = f"{planes[0].shape[1]}x{planes[0].shape[0]}"
    return ["-f", "rawvideo", "-s", size, "-pix_fmt", pix_fmt, *flags.split(), "-i", name]


def planar(frames):
    """RGB in the order of gbrp."""
    return [tuple(frame[:, :, c] for c in (1, 2, 0)) for frame in frames]


def save(name, frames, pix_fmt, *flags):
    ffmpeg(*raw("saved.raw", frames, pix_fmt), *flags, name)
    return ["-i", name]


def by_filter(distorted, reference, options):
    options = f"{options}:backend=cpu:precision=max:log_path=filter.json".lstrip(":")
    ffmpeg(*distorted, *reference, "-lavfi", f"vmaf_hip={options}", "-f", "null", "-")
    return json.loads(Path("filter.json").read_text())


def by_filter_raw(frames, pix_fmt, options):
    return by_filter(raw("d", frames[0], pix_fmt), raw("r", frames[1], pix_fmt), options)


def score(distorted, reference, metrics="psnr", **options):
    return vmafhip.score(distorted, reference, metrics, **{"backend": "cpu", **options})


def assert_same(scores, log):
    """To the last bit."""
    assert len(scores.frames) == len(log["frames"])
    for ours, theirs in zip(scores.frames, log["frames"], strict=True):
        wanted = {key: math.inf if v is None else v for key, v in theirs["metrics"].items()}
        wanted["frameNum"] = theirs["frameNum"]
        wanted["reference_frame"] = theirs.get("reference_frame", theirs["frameNum"])
        assert {key: value for key, value in ours.items() if key != "pts_time"} == wanted
    means = {key: pooled["mean"] for key, pooled in log["pooled_metrics"].items()}
    for key, value in {**means, **log["aggregate_metrics"]}.items():
        assert value is None or scores.pooled[key] == value
    assert scores.log.get("match") == log.get("match")


def reusing(frames, copy=np.copy):
    """As a decoder does that has one buffer."""
    buffer = tuple(copy(p) for p in frames[0])
    for frame in frames:
        for target, source in zip(buffer, frame, strict=True):
            target[...] = source
        yield buffer


@contextmanager
def ctrl_c_after(seconds):
    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    # Again later, since Python drops an exception that comes in a finaliser.
    signal.setitimer(signal.ITIMER_REAL, seconds, 20)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)


def optional(name):
    """None if it is not installed. To skip a whole file instead would count as running no test."""
    return importlib.import_module(name) if importlib.util.find_spec(name) else None
