#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Print the milliseconds that vmaf_hip takes a frame, as a Markdown table.

Decoded 4:2:0 frames repeat from memory through the loop filter, and a short run's time is taken
from a long run's, so that decoding and start-up drop out. Every frame is uploaded and scored anew.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from metric_sets import MAIN_SETS, SETS, MetricSet

SIZES = {"360p": (640, 360), "720p": (1280, 720), "1080p": (1920, 1080), "2160p": (3840, 2160)}
LOOPED_FRAMES = 8
GPU_PILOT_FRAMES = 256
MOST_FRAMES = 20000
COLUMNS = (
    *(("metrics", 15), ("size", 5), ("bits", 4), ("frames", 6), ("ms a frame", 10)),
    *(("spread", 6), ("copy", 6), ("PCIe", 6), ("of PCIe", 7), ("peer", 8), ("ratio", 6)),
)


class BenchError(Exception):
    pass


def run(command: Sequence[str | Path]) -> subprocess.CompletedProcess[str]:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
        )
    except OSError as error:
        raise BenchError(str(error)) from error
    if done.returncode:
        raise BenchError(f"{command[0]} failed: {(done.stderr or done.stdout).strip()[:600]}")
    return done


@dataclass(frozen=True)
class Clips:
    distorted: Path
    reference: Path
    depth: int


@dataclass(frozen=True)
class Job:
    """One filter on one pair of clips."""

    ffmpeg: Path
    scorer: str
    clips: Clips
    upload_to: int | None = None  # the CUDA device that holds the frames

    def seconds(self, frames: int, more_options: str = "") -> float:
        feed = f"loop=loop={frames // LOOPED_FRAMES - 1}:size={LOOPED_FRAMES},setpts=N"
        command: list[str | Path] = [self.ffmpeg, "-v", "error", "-progress", "-"]
        if self.upload_to is not None:
            command += ["-init_hw_device", f"cuda=gpu:{self.upload_to}", "-filter_hw_device", "gpu"]
            as_decoded = "nv12" if self.clips.depth == 8 else "p010le"
            feed = f"format={as_decoded},hwupload,{feed}"
        graph = f"[0:v]{feed}[d];[1:v]{feed}[r];[d][r]{self.scorer}{more_options}"
        command += ["-i", self.clips.distorted, "-i", self.clips.reference, "-lavfi", graph]
        start = time.perf_counter()
        progress = run([*command, "-f", "null", "-"]).stdout.split()
        elapsed = time.perf_counter() - start
        if f"frame={frames}" not in progress:
            raise BenchError(f"{self.ffmpeg} did not put out {frames} frames")
        return elapsed


@dataclass
class Bench:
    args: argparse.Namespace
    folder: Path
    clips: dict[tuple[str, int, int], Clips] = field(default_factory=dict)
    floors: dict[int, tuple[float, float]] = field(default_factory=dict)
    warm: set[str] = field(default_factory=set)

    def clips_for(self, size: str, depth: int, shrink: int = 1) -> Clips:
        if (size, depth, shrink) not in self.clips:
            width, height = SIZES[size]
            pixels = "yuv420p" if depth == 8 else f"yuv420p{depth}le"
            fit = f"scale={width}:{height},format={pixels}"
            small = f"scale={width // shrink}:{height // shrink},format={pixels}"
            paths = [self.folder / f"{name}-{size}-{depth}-{shrink}.y4m" for name in ("d", "r")]
            command: list[str | Path] = [self.args.ffmpeg, "-v", "error"]
            if self.args.clips:
                command += ["-i", self.args.clips[0], "-i", self.args.clips[1]]
                fill = f"trim=end_frame={LOOPED_FRAMES},{{}},loop=-1:{LOOPED_FRAMES},setpts=N"
                graph = f"[0:v]{fill.format(small)}[d];[1:v]{fill.format(fit)}[r]"
            else:
                graph = (
                    f"testsrc2=size={width}x{height},noise=alls=6:allf=t,split[a][b];"
                    f"[a]scale=iw/2:ih/2,{small}[d];[b]{fit}[r]"
                )
            command += ["-lavfi", graph]
            for label, path in zip(("[d]", "[r]"), paths, strict=True):
                command += ["-map", label, "-fps_mode", "passthrough", "-strict", "-1"]
                command += ["-frames:v", str(LOOPED_FRAMES), path]
            run(command)
            self.clips[size, depth, shrink] = Clips(paths[0], paths[1], depth)
        return self.clips[size, depth, shrink]

    def short_run(self, job: Job) -> tuple[float, dict[str, Any]]:
        """Return the time of a run without repeats, and its log."""
        path = self.folder / "log.json"
        path.unlink(missing_ok=True)
        seconds = job.seconds(LOOPED_FRAMES, f":log_fmt=json:log_path={path}")
        log: dict[str, Any] = json.loads(path.read_text())
        if len(log["frames"]) != LOOPED_FRAMES:
            raise BenchError(f"{len(log['frames'])} of {LOOPED_FRAMES} frames were scored")
        return seconds, log

    def ms_a_frame(self, job: Job, backend: str | None) -> tuple[float, float]:
        """Return the median and the range. The log must name `backend`; libvmaf's names none."""
        on_gpu = backend in ("hip", "cuda")
        if on_gpu and job.scorer not in self.warm:
            self.short_run(job)  # the driver compiles and caches the kernels
            self.warm.add(job.scorer)

        samples: list[float] = []
        frames = self.args.run_frames
        for _ in range(self.args.repeat):
            short, log = self.short_run(job)
            if log.get("backend") != backend:
                ran = log.get("backend", "libvmaf")
                raise BenchError(f"refusing to time {ran}: {backend or 'libvmaf'} was asked for")
            frames = frames or self.long_enough(job, short, GPU_PILOT_FRAMES if on_gpu else 32)
            frames = -(-frames // LOOPED_FRAMES) * LOOPED_FRAMES
            samples.append((job.seconds(LOOPED_FRAMES + frames) - short) * 1000 / frames)
        if statistics.median(samples) <= 0:
            raise BenchError("the long run was no longer than the short one: raise --seconds")
        return statistics.median(samples), max(samples) - min(samples)

    def long_enough(self, job: Job, short: float, pilot: int) -> int:
        """Return how many frames take about --seconds, going by a pilot run."""
        spent = max(job.seconds(LOOPED_FRAMES + pilot) - short, 0.05)
        return min(max(int(pilot * self.args.seconds / spent), 32), MOST_FRAMES)

    def floor(self, n_bytes: int) -> tuple[float, float]:
        if n_bytes not in self.floors:
            numbers = (self.args.device, self.args.threads, n_bytes)
            copy, pcie = run(
                [self.args.floor, self.args.backend, *map(str, numbers)]
            ).stdout.split()
            self.floors[n_bytes] = float(copy), float(pcie)
        return self.floors[n_bytes]

    def our_job(self, metrics: MetricSet, clips: Clips, on_gpu: bool) -> Job:
        args = self.args
        scorer = f"vmaf_hip={metrics.options}:backend={args.backend}:device={args.device}"
        scorer += f":n_threads={args.threads}" + (f":{args.options}" if args.options else "")
        return Job(args.ffmpeg, scorer, clips, args.device if on_gpu else None)

    def peer_cells(self, metrics: MetricSet, clips: Clips, ours: float) -> list[str]:
        args = self.args
        scorer = f"libvmaf={metrics.peer_options or metrics.options}"
        scorer += f":n_threads={args.threads or len(os.sched_getaffinity(0))}"
        try:
            theirs, _ = self.ms_a_frame(Job(args.peer, scorer, clips), None)
        except BenchError as error:
            print(f"peer: {error}", file=sys.stderr)
            return ["failed", ""]
        return [f"{theirs:.2f}", f"{theirs / ours:.2f}"]

    def row(self, metrics: MetricSet, size: str, depth: int, on_gpu: bool) -> list[str]:
        clips = self.clips_for(size, depth, metrics.shrink)
        ours, spread = self.ms_a_frame(self.our_job(metrics, clips, on_gpu), self.args.backend)
        floor = ["", "", ""]
        if self.args.backend != "cpu" and not on_gpu:
            luma = SIZES[size][0] * SIZES[size][1] * (1 if depth == 8 else 2)
            pair = luma + luma // metrics.shrink**2
            copy, pcie = self.floor(pair * 3 // 2 if metrics.reads_chroma else pair)
            floor = [f"{copy:.3f}", f"{pcie:.3f}", f"{pcie / ours:.0%}"]
        peer = self.peer_cells(metrics, clips, ours) if self.args.peer and not on_gpu else ["", ""]
        return [f"{ours:.3f}", f"{spread / ours:.0%}", *floor, *peer]

    def settle_backend(self) -> str:
        """Turn `auto` into the backend that it chooses, and describe the device."""
        _, log = self.short_run(self.our_job(SETS["psnr"], self.clips_for("360p", 8), False))
        if self.args.backend not in ("auto", log["backend"]):
            raise BenchError(
                f"refusing to time {log['backend']}: {self.args.backend} was asked for"
            )
        self.args.backend = log["backend"]
        return f"{log['backend']} on {log['device']}, {len(os.sched_getaffinity(0))} CPU threads"


def print_row(cells: Sequence[str]) -> None:
    padded = (cell.rjust(width) for cell, (_, width) in zip(cells, COLUMNS, strict=True))
    print("|", " | ".join(padded), "|", flush=True)


def some_of(*known: str) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = list(known) if text == "all" else text.split(",")
        if unknown := set(names) - set(known):
            raise argparse.ArgumentTypeError(f"{min(unknown)} is not one of {', '.join(known)}")
        return names

    return parse


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--ffmpeg", type=Path, default=Path("build/ffmpeg"))
    add("--floor", type=Path, help="the built floor.c (default: bench-floor beside ffmpeg)")
    add("--backend", choices=("auto", "hip", "cuda", "cpu"), default="auto")
    add("--device", type=int, default=0)
    add("--threads", type=int, default=0, help="n_threads (default: the filter's, and all cores)")
    add("--options", help="more options for vmaf_hip")
    add("--sets", type=some_of(*SETS), default=list(MAIN_SETS), help=f"all, or {', '.join(SETS)}")
    add("--sizes", type=some_of(*SIZES), default=["1080p", "2160p"], help=", ".join(SIZES))
    add("--depths", type=some_of("8", "10"), default=["8"], help="8, 10")
    add("--frames", type=some_of("host", "gpu"), default=["host"], help="host, gpu (CUDA frames)")
    add("--clips", nargs=2, metavar=("DISTORTED", "REFERENCE"), help="loop these files' start")
    add("--seconds", type=float, default=1.5, help="how much longer the long run is")
    add("--run-frames", type=int, default=0, help="the same in frames, which saves a pilot run")
    add("--repeat", type=int, default=3, help="runs for each median; the spread is their range")
    add("--peer", default=os.environ.get("PEER_FFMPEG"), help="an ffmpeg with the real libvmaf")
    args = parser.parse_args()
    if args.repeat < 1 or args.run_frames < 0:
        parser.error("--repeat and --run-frames must be positive")
    args.ffmpeg = args.ffmpeg.absolute()
    args.floor = args.floor or args.ffmpeg.with_name("bench-floor")
    return args


def main() -> int:
    args = parse_arguments()
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args, Path(folder))
        try:
            print(bench.settle_backend(), end="\n\n")
        except BenchError as error:
            print(f"bench: {error}", file=sys.stderr)
            return 1
        print_row([title for title, _ in COLUMNS])
        print_row(["-" * (width - 1) + ":" for _, width in COLUMNS])
        for name, size, depth, frames in itertools.product(
            args.sets, args.sizes, args.depths, args.frames
        ):
            try:
                cells = bench.row(SETS[name], size, int(depth), frames == "gpu")
                print_row([name, size, depth, frames, *cells])
            except BenchError as error:
                print(f"bench: {name} {size} {depth} {frames}: {error}", file=sys.stderr)
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
