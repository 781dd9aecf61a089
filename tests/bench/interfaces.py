#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Print the seconds that each interface takes for a short and a long pair of raw videos.

A figure is a whole process, with its start and its reading of the files.
"""

import argparse
import os
import statistics
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import BenchError, run, some_of
from whole_jobs import absolute, seconds

INPUTS = {"small": (640, 360, 48), "large": (3840, 2160, 160)}
MODELS = {"vmaf": "vmaf_v0.6.1", "vmaf_v1": "vmaf_v1.0.16_3d0h"}
METRICS = (*MODELS, "cambi", "ssimulacra2", "butteraugli", "cvvdp", "xpsnr")
INTERFACES = ("filter", "score", "library", "libvmaf.so.3")


@dataclass(frozen=True)
class Pair:
    build: Path
    width: int
    height: int
    frames: int

    def make(self, clips: Sequence[Path]) -> None:
        chain = f"trim=end_frame=8,scale={self.width}:{self.height},loop=-1:8,setpts=N/25/TB"
        for clip, name in zip(clips, ("d.yuv", "r.yuv"), strict=True):
            flags = f"-vf {chain} -pix_fmt yuv420p -r 25 -frames:v {self.frames} -y {name}"
            run([self.build / "ffmpeg", "-i", clip, *flags.split()])

    def command(self, interface: str, metric: str) -> list[str | Path]:
        size = f"{self.width}x{self.height}"
        model = f"version={MODELS[metric]}" if metric in MODELS else ""
        feature = "" if model else f"name={metric}"
        inputs = f"-s {size} -i d.yuv -s {size} -i r.yuv -f null - -lavfi".split()
        options = f"model='{model}':feature='{feature}'"
        score = (
            f"score -m {MODELS.get(metric, metric)} --raw-size {size} --raw-format yuv420p -r r.yuv"
        )
        commands = {
            "filter": ["ffmpeg", *inputs, f"vmaf_hip={options}"],
            "score": ["vmaf-hip", *score.split(), "d.yuv"],
            "library": ["bench-client", "d.yuv", "r.yuv", *size.split("x"), model, feature],
            "libvmaf.so.3": ["av/ffmpeg-libvmaf", *inputs, f"libvmaf={options}"],
        }
        program, *arguments = commands[interface]
        return [self.build / program, *arguments]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("clips", nargs=2, type=absolute, help="distorted and reference; their start repeats")
    add("--build", type=absolute, default="build")
    add("--inputs", type=some_of(*INPUTS), default="all", help=", ".join(INPUTS))
    add("--metrics", type=some_of(*METRICS), default="all", help=", ".join(METRICS))
    add("--interfaces", type=some_of(*INTERFACES), default="all", help=", ".join(INTERFACES))
    add("--repeat", type=int, default=3, help="take the median of this many")
    args = parser.parse_args()
    os.environ["VMAF_HIP_FRAME_RATE"] = "25"
    libvmaf = run([args.build / "vmaf-hip", "run", "--folder"]).stdout.strip()
    folders = (libvmaf, os.environ.get("LD_LIBRARY_PATH"))
    os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
    print(f"| metric | input | {' | '.join(args.interfaces)} |")
    print("|---|---|" + "--:|" * len(args.interfaces))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            for name in args.inputs:
                pair = Pair(args.build, *INPUTS[name])
                pair.make(args.clips)
                for metric in args.metrics:
                    commands = (pair.command(each, metric) for each in args.interfaces)
                    times = ([seconds([each]) for _ in range(args.repeat)] for each in commands)
                    cells = (f"{statistics.median(each):.2f}" for each in times)
                    print(f"| {metric} | {name} | {' | '.join(cells)} |", flush=True)
        except BenchError as error:
            print(f"bench: {error}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
