#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Print the seconds that whole runs from compressed files take, beside what they cannot beat."""

import argparse
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import BenchError, run, some_of

NVDEC = ("-hwaccel", "cuda", "-hwaccel_output_format", "cuda")
FIRST_FRAMES = ("-t", "0.01")
RUNGS = 4
SHORT_RUN_FRAMES = 48


@dataclass(frozen=True)
class Runs:
    args: argparse.Namespace

    def once(self, graph: str, rungs: int, input_flags: Sequence[str], *flags: str) -> float:
        args = self.args
        command: list[str | Path] = [args.ffmpeg, "-nostats", *flags]
        for path in [args.distorted] * rungs + [args.reference]:
            command += [*input_flags, "-i", path]
        start = time.perf_counter()
        stderr = run([*command, "-lavfi", graph, "-f", "null", "-"]).stderr
        seconds = time.perf_counter() - start
        if ("cuda(" in stderr) != (NVDEC[0] in input_flags):
            raise BenchError("refusing to time software decoding: NVDEC was asked for")
        return seconds

    def seconds(self, graph: str, rungs: int, input_flags: Sequence[str], *flags: str) -> float:
        return statistics.median(
            self.once(graph, rungs, input_flags, *flags) for _ in range(self.args.repeat)
        )

    def scoring(self, *input_flags: str, rungs: int = 1, feed: str = "null") -> float:
        feeds = "".join(f"[{i}:v]{feed}[v{i}];" for i in range(rungs + 1))
        labels = "".join(f"[v{i}]" for i in range(rungs + 1))
        scorer = f"vmaf_hip=backend={self.args.backend}:distorted={rungs}"
        return self.seconds(feeds + labels + scorer, rungs, input_flags)

    def decoding(self, *input_flags: str) -> float:
        return self.seconds("[0:v]null;[1:v]null", 1, input_flags)

    def against_decoding(self, *flags: str) -> tuple[float, float]:
        """A run of the first frame alone is taken from each, so that start-up drops out."""
        return (
            self.scoring(*flags) - self.scoring(*flags, *FIRST_FRAMES),
            self.decoding(*flags) - self.decoding(*flags, *FIRST_FRAMES),
        )

    def against_separate_runs(self, *flags: str) -> tuple[float, float]:
        return self.scoring(*flags, rungs=RUNGS), RUNGS * self.scoring(*flags)

    def against_no_matching(self, *flags: str) -> tuple[float, float]:
        """The two take turns, since they differ by less than a shared machine drifts."""
        graph = f"[0:v][1:v]vmaf_hip=backend={self.args.backend}:guard="
        times = [self.once(graph + guard, 1, flags) for guard in "10" * self.args.repeat]
        return statistics.median(times[::2]), statistics.median(times[1::2])

    def short_run(self) -> tuple[float, float]:
        feed = f"trim=end_frame={SHORT_RUN_FRAMES}"
        driver = ("-init_hw_device", "cuda") if self.args.backend == "cuda" else ()
        return self.scoring(feed=feed), self.seconds(f"[0:v]{feed};[1:v]{feed}", 1, (), *driver)


CASES: dict[str, tuple[str, Callable[[Runs], tuple[float, float]]]] = {
    "software": ("decoding alone", Runs.against_decoding),
    "nvdec": ("decoding alone", lambda runs: runs.against_decoding(*NVDEC)),
    "ladder": (f"{RUNGS} separate runs", Runs.against_separate_runs),
    "nvdec-ladder": (f"{RUNGS} separate runs", lambda runs: runs.against_separate_runs(*NVDEC)),
    "matching": ("guard=0", Runs.against_no_matching),
    "nvdec-matching": ("guard=0", lambda runs: runs.against_no_matching(*NVDEC)),
    "short": (f"the driver and {SHORT_RUN_FRAMES} frames' decoding", Runs.short_run),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("distorted", type=Path)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--ffmpeg", type=Path, default=Path("build/ffmpeg"))
    parser.add_argument("--backend", choices=("hip", "cuda", "cpu"), default="cuda")
    parser.add_argument("--cases", type=some_of(*CASES), default="all", help=", ".join(CASES))
    parser.add_argument("--repeat", type=int, default=3, help="take the median of this many")
    runs = Runs(parser.parse_args())
    try:
        runs.scoring(*FIRST_FRAMES)  # the driver compiles and caches the kernels
        print("| case | seconds | beside | seconds | ratio |\n|---|---:|---|---:|---:|")
        for name in runs.args.cases:
            baseline, measure = CASES[name]
            ours, theirs = measure(runs)
            print(f"| {name} | {ours:.2f} | {baseline} | {theirs:.2f} | {ours / theirs:.3f} |")
    except BenchError as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
