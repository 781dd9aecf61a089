#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Print the seconds that whole jobs take, from compressed files to the answer, beside the peers.

The videos are a pan, with grain, over a photo. A few seconds are encoded, and repeat.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from bench import BenchError, run, some_of

CORES = len(os.sched_getaffinity(0))
NVDEC = "-hwaccel cuda -hwaccel_output_format cuda"
X264 = "-c:v libx264 -preset veryfast"
X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none"
RUNGS = {360: "500k", 540: "1200k", 720: "2500k", 1080: "4500k"}
N_PAIRS = 20


@dataclass(frozen=True)
class Job:
    pairs: list[tuple[str, str]]  # distorted, reference
    cuda_format: str | None = None  # for libvmaf_cuda, where it can do the job
    metric: str = "vmaf"
    fit: str = "null"  # what libvmaf needs before it on the distorted video


def seconds(commands: Sequence[Sequence[str | Path]], at_once: int = 1) -> float:
    start = time.perf_counter()
    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(run, commands))
    return time.perf_counter() - start


@dataclass(frozen=True)
class Jobs:
    args: argparse.Namespace

    def make(self, name: str, flags: str, *inputs: str | Path) -> str:
        if not Path(name).exists():
            run([self.args.build / "ffmpeg", "-v", "error", *inputs, *flags.split(), name])
        return name

    def scale(self, lines: int, aspect: float = 16 / 9) -> str:
        width, height = (round(n / self.args.shrink / 2) * 2 for n in (lines * aspect, lines))
        return f"scale={width}:{height}"

    def film(self, name: str, lines: int, pixels: str, coding: str) -> str:
        pan = f"crop=iw*0.9:ow*9/16:n*2:n*4,{self.scale(lines)},noise=alls=5:allf=t"
        chain = f"format=yuv420p,loop=-1:1,setpts=N/24/TB,{pan},format={pixels}"
        flags = f"-vf {chain} -r 24 -frames:v {48 // self.args.shrink} -color_range tv {coding}"
        return self.make(name, flags, "-i", self.args.photo)

    def repeat(self, name: str, times: int) -> str:
        return self.make(f"long-{name}", "-c copy", "-stream_loop", str(times - 1), "-i", name)

    def copies(self, *names: str) -> list[tuple[str, str]]:
        for n in range(N_PAIRS):
            for name in names:
                if not Path(f"{n}-{name}").exists():
                    os.link(name, f"{n}-{name}")
        return [(f"{n}-{names[0]}", f"{n}-{names[1]}") for n in range(N_PAIRS)]

    def h264(self) -> tuple[str, str]:
        source = self.film("avc-source.mp4", 1080, "yuv420p", f"{X264} -g 24 -b:v 25M")
        return self.make("avc.mp4", f"{X264} -b:v 5M", "-i", source), source

    def title_1080(self) -> Job:
        encode, source = self.h264()
        return Job([(self.repeat(encode, 50), self.repeat(source, 50))], "yuv420p")

    def title_2160(self) -> Job:
        source = self.film("hevc-source.mp4", 2160, "yuv420p10le", f"{X265} -g 24 -b:v 60M")
        encode = self.make("hevc.mp4", f"{X265} -g 48 -b:v 15M", "-i", source)
        return Job([(self.repeat(encode, 8), self.repeat(source, 8))], "yuv444p16le")

    def ladder(self) -> Job:
        master = self.film("master.mp4", 1080, "yuv422p10le", f"{X264} -g 1 -b:v 100M")
        pairs = []
        for lines, rate in RUNGS.items():
            flags = f"-vf {self.scale(lines)},format=yuv420p {X264} -g 48 -b:v {rate}"
            rung = self.make(f"{lines}p.mp4", flags, "-i", master)
            pairs.append((self.repeat(rung, 4), self.repeat(master, 4)))
        return Job(pairs, fit=f"{self.scale(1080)},format=yuv422p10le")

    def clips(self) -> Job:
        return Job(self.copies(*self.h264()), "yuv420p")

    def stills(self) -> Job:
        source = self.make("source.png", f"-vf {self.scale(1500, 4 / 3)}", "-i", self.args.photo)
        encode = self.make("noisy.png", "-vf noise=alls=6,format=rgb24", "-i", source)
        return Job(self.copies(encode, source), metric="ssimulacra2")

    def ours(self, job: Job) -> float:
        rows = [("encode", "reference"), *job.pairs]
        Path("pairs.csv").write_text("".join(f"{a},{b}\n" for a, b in rows))
        command = [self.args.build / "vmaf-hip", "score", "-m", job.metric, "--pairs", "pairs.csv"]
        return statistics.median(seconds([command]) for _ in range(self.args.repeat))

    def peer_filter(self, job: Job, flags: str, graph: Callable[[int], str]) -> float:
        """Several pairs run four at a time, as under xargs."""
        at_once = min(len(job.pairs), 4)
        output = ["-lavfi", graph(max(CORES // at_once, 1)), "-f", "null", "-"]
        commands = [
            [self.args.peer, *f"{flags} -i {a} {flags} -i {b}".split(), *output]
            for a, b in job.pairs
        ]
        return seconds(commands, at_once)

    def on_cpu(self, job: Job) -> float | None:
        if job.metric == "ssimulacra2":
            tool = self.args.ssimulacra2
            return seconds([[tool, b, a] for a, b in job.pairs], CORES) if tool else None
        graph = f"[0:v]{job.fit}[d];[d][1:v]libvmaf=n_threads={{}}"
        return self.peer_filter(job, "", graph.format) if self.args.peer else None

    def on_gpu(self, job: Job) -> float | None:
        if not (self.args.peer and job.cuda_format and Path("/dev/nvidiactl").exists()):
            return None
        planar = f"scale_cuda=format={job.cuda_format}"
        graph = f"[0:v]{planar}[d];[1:v]{planar}[r];[d][r]libvmaf_cuda"
        # The driver compiles the peer's kernels in its first run.
        self.peer_filter(replace(job, pairs=job.pairs[:1]), f"{NVDEC} -t 0.1", lambda _: graph)
        return self.peer_filter(job, NVDEC, lambda _: graph)


JOBS = {
    job.__name__: job
    for job in (Jobs.title_1080, Jobs.title_2160, Jobs.ladder, Jobs.clips, Jobs.stills)
}


def absolute(name: str) -> Path:
    return Path(name).absolute()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("photo", type=absolute, help="of about 4000x3000")
    add("--build", type=absolute, default="build")
    add("--jobs", type=some_of(*JOBS), default="all", help=", ".join(JOBS))
    add("--repeat", type=int, default=3, help="ours is the median of this many")
    add("--peer", type=absolute, default=os.environ.get("PEER_FFMPEG") or None, help="an ffmpeg")
    add("--ssimulacra2", type=absolute, help="libjxl's tool")
    add("--keep", help="make the videos in this folder, or take them from it")
    add("--shrink", type=int, default=1, help="divide sides and lengths by this, for a quick try")
    jobs = Jobs(parser.parse_args())
    print("| job | score | reference, on the CPU | libvmaf_cuda | ratio to the faster |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(jobs.args.keep or folder)
        try:
            run([jobs.args.build / "vmaf-hip", "doctor"])  # the driver compiles the kernels
            for name in jobs.args.jobs:
                job = JOBS[name](jobs)
                ours, peers = jobs.ours(job), [jobs.on_cpu(job), jobs.on_gpu(job)]
                ratio = min(filter(None, peers), default=0) / ours
                cells = (f"{value:.2f}" if value else "" for value in (ours, *peers, ratio))
                print(f"| {name} | {' | '.join(cells)} |", flush=True)
        except BenchError as error:
            print(f"bench: {error}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
