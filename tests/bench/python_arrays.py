#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Print the milliseconds that VMAF takes for a 1080p frame, from C and from Python's arrays.

A figure is the difference between a long and a short run, which leaves out the start.
"""

import argparse
import importlib
import os
import resource
import statistics
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from bench import run
from interfaces import Pair
from whole_jobs import absolute

WIDTH, HEIGHT = 1920, 1080
LUMA = WIDTH * HEIGHT
MODEL = "vmaf_v0.6.1"
SHORT = 16


def processor_seconds() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def ways(build: Path) -> dict[str, Callable[[], object]]:
    """Each maps d.yuv and r.yuv of the current folder, and scores them."""
    sys.path.insert(0, str(build / "wheel"))
    vmafhip = importlib.import_module("vmafhip")

    def videos() -> list[list[object]]:
        files = (np.asarray(np.memmap(name, mode="r")) for name in ("d.yuv", "r.yuv"))
        return [
            [
                (frame[:LUMA].reshape(HEIGHT, WIDTH), *frame[LUMA:].reshape(2, HEIGHT // 2, -1))
                for frame in samples.reshape(-1, LUMA * 3 // 2)
            ]
            for samples in files
        ]

    def one_at_a_time() -> object:
        scorer = vmafhip.Scorer(MODEL)
        for pair in zip(*videos(), strict=True):
            scorer.add(*pair)
        return scorer.finish()

    client = [build / "bench-client", "d.yuv", "r.yuv", str(WIDTH), str(HEIGHT), MODEL, ""]
    return {
        "C": lambda: run(client),  # type: ignore[arg-type]
        "Scorer.add": one_at_a_time,
        "score, lists": lambda: vmafhip.score(*videos(), MODEL, allow="all"),
        "score, iterators": lambda: vmafhip.score(*(iter(v) for v in videos()), MODEL, allow="all"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("clips", nargs=2, type=absolute, help="distorted and reference; their start repeats")
    add("--build", type=absolute, default="build")
    add("--frames", type=int, default=216, help="of the long run")
    add("--repeat", type=int, default=5, help="take the median of this many")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    jobs = ways(args.build)
    times = {name: np.zeros((args.repeat, 2)) for name in jobs}
    with tempfile.TemporaryDirectory() as folder:
        for count in (SHORT, args.frames):
            os.chdir(tempfile.mkdtemp(dir=folder))
            Pair(args.build, WIDTH, HEIGHT, count).make(args.clips)
            for turn in range(args.repeat):
                for name, job in jobs.items():
                    start = np.array([time.perf_counter(), processor_seconds()])
                    job()
                    spent = np.array([time.perf_counter(), processor_seconds()]) - start
                    times[name][turn] += -spent if count == SHORT else spent
    print("| caller | ms a frame | of the processor |\n|---|--:|--:|")
    for name, runs in times.items():
        cells = (1000 * statistics.median(column) / (args.frames - SHORT) for column in runs.T)
        print(f"| {name} | {' | '.join(f'{cell:.3f}' for cell in cells)} |")


if __name__ == "__main__":
    main()
