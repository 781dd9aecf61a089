#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Scores seeded, random titles in pieces, and compares each log with the filter's single pass."""

import argparse
import collections
import json
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

FEATURES = "psnr:enable_apsnr=true|motion:motion_five_frame_window=true|xpsnr"
SOURCES = ("testsrc2", "mandelbrot", "testsrc2,noise=alls=9:allf=t")
CONTAINERS = {"h264": "mp4 mkv ts mov", "hevc": "mp4 mkv ts", "vp9": "webm mp4", "av1": "mkv ivf"}


def coding(rng: random.Random, codec: str) -> str:
    gop, is_open, b_frames = rng.randint(3, 40), rng.randint(0, 1), rng.choice([0, 2, 3, 5])
    common = f"keyint={gop}:bframes={b_frames}:open-gop={is_open}"
    depth = rng.choice(["yuv420p", "yuv420p", "yuv420p10le"])
    flags = {
        "h264": f"libx264 -preset veryfast -crf 24 -x264-params {common}:ref={rng.randint(1, 5)}",
        "hevc": f"libx265 -preset ultrafast -x265-params log-level=none:rc-lookahead=8:{common}",
        "vp9": f"libvpx-vp9 -deadline realtime -cpu-used 8 -crf 30 -b:v 0 -g {gop}",
        "av1": f"libsvtav1 -preset 12 -g {gop} -svtav1-params lp=1",
    }
    return f"-pix_fmt {depth} -threads 1 -c:v {flags[codec]}"


def event(rng: random.Random, frames: int) -> str:
    at, count = rng.randint(15, frames - 30), rng.randint(1, 12)
    inside = f"between(n\\,{at}\\,{at + count})"
    return rng.choice(
        [
            "null",
            "null",
            f"select=not({inside})",
            f"select=not({inside}),setpts=N/25/TB",
            f"select=not({inside}),fps=25",
            f"trim=start_frame={count},setpts=PTS-STARTPTS",
            f"tpad=start={count}",
            "framestep=2",
            "scale=240:136",
            "crop=iw-32:ih-16:16:8",
            "hflip",
            "scale=out_range=pc",
        ]
    )


def run(
    command: list[str | Path], folder: Path, **options: Any
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, **options)


def make_title(rng: random.Random, ffmpeg: Path, folder: Path) -> list[str]:
    frames = rng.randint(60, 160)
    first, _, rest = rng.choice(SOURCES).partition(",")
    names = []
    for name, chain in (("dis", event(rng, frames)), ("ref", "null")):
        codec = rng.choice(["h264", "h264", "hevc", "hevc", "vp9", "av1"])
        names.append(f"{name}.{rng.choice(CONTAINERS[codec].split())}")
        graph = f"{first}=s=320x180,trim=end_frame={frames},format=yuv420p,{rest or 'null'},{chain}"
        flags = f"-v error -y -lavfi {graph} -fps_mode passthrough {coding(rng, codec)} {names[-1]}"
        run([ffmpeg, *flags.split()], folder, check=True)
    return names


def read_log(path: Path) -> dict[str, Any]:
    log: dict[str, Any] = json.loads(path.read_text())
    for member in ("fps", "backend", "device", "error", "errors"):
        log.pop(member, None)
    # Advice names each program's own flags.
    log["warnings"] = [warning["code"] for warning in log.get("warnings", [])]
    return log


def try_title(seed: int, tool: Path, ffmpeg: Path, backend: str = "cpu") -> tuple[bool, set[str]]:
    """Returns whether the logs are equal, and what was special about the title."""
    rng = random.Random(seed)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        distorted, reference = make_title(rng, ffmpeg, folder)
        features = "|".join(f"name={f}" for f in FEATURES.split("|")).replace(":", r"\\:")
        graph = f"vmaf_hip=backend=cpu:model=:feature={features}:allow=all:precision=max"
        inputs = ["-nostdin", "-i", distorted, "-i", reference, "-lavfi"]
        run([ffmpeg, *inputs, f"{graph}:log_fmt=json:log_path=one.json", "-f", "null", "-"], folder)
        # Software may finish such small frames before the GPU has started.
        software = rng.randint(3, 6) if backend == "cpu" else rng.randint(0, 1)
        decoders = f"software={software}:frames={rng.randint(1, 30)}"
        decoders += rng.choice(["", "", ":memory=1", ":memory=8"])
        metrics = [word for metric in FEATURES.split("|") for word in ("-m", metric)]
        flags = ["-v", "--allow", "all", "-s", f"backend={backend}", "--logs", "logs"]
        done = run(
            [tool, "score", "-r", reference, distorted, *metrics, *flags],
            folder,
            env={**os.environ, "VMAF_HIP_DECODERS": decoders},
            timeout=120,
        )
        single, split = (read_log(folder / p) for p in ("one.json", f"logs/{distorted}.json"))
        notes = {member for member in ("events", "match") if member in single}
        notes.add("started over" if " is left to " in done.stderr else "wholly in pieces")
        if done.stderr.count(" pieces, ") != 2 and " is left to " not in done.stderr:
            notes = {"not cut"}
        if " pieces, 0 in hardware" not in done.stderr:
            notes.add("hardware on both inputs")
        return single == split and len(single["frames"]) > 20, notes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--backend", default="cpu", help="with cuda, NVDEC takes pieces too")
    parser.add_argument("--first", type=int, default=0, help="seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    tool, ffmpeg = (args.build.resolve() / name for name in ("vmaf-hip", "ffmpeg"))
    seeds = range(args.first, args.first + args.count)
    with ThreadPoolExecutor(args.jobs) as pool:
        results = list(pool.map(lambda seed: try_title(seed, tool, ffmpeg, args.backend), seeds))
    differ = [seed for seed, (is_equal, _) in zip(seeds, results, strict=True) if not is_equal]
    restarted = [s for s, (_, notes) in zip(seeds, results, strict=True) if "started over" in notes]
    print(f"{len(seeds) - len(differ)} of {len(seeds)} are equal. Seeds that differ: {differ}")
    print(f"Seeds that started over: {restarted}")
    print(dict(collections.Counter(note for _, notes in results for note in notes)))
    return bool(differ)


if __name__ == "__main__":
    sys.exit(main())
