#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""A seeded trial of matching: random encodes of real footage, scored with default settings.

    trial.py encodes FOOTAGE... --count 500      cropped, turned, delayed or converted
    trial.py true-pairs FOOTAGE... --count 200   of which matching must change nothing

The truth is the score of frames that were lined up by the filters that made the encode.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

EXACT = "flags=bicubic+accurate_rnd+bitexact"
RETIME = "settb=1/25,setpts=N"
TOLERANCE, LEAST_SHARE = 0.5, 0.98
UNDO = {
    "transpose=clock": "transpose=cclock",
    "transpose=cclock": "transpose=clock",
    "transpose=cclock_flip": "transpose=cclock_flip",
    "hflip": "hflip",
    "vflip": "vflip",
    "hflip,vflip": "hflip,vflip",
}


@dataclass
class Case:
    """Filters that make the reference, then the encode from it, and that line the two up."""

    rng: random.Random
    width: int
    height: int
    n_frames: int
    reference: list[str] = field(default_factory=list)
    encode: list[str] = field(default_factory=list)
    on_reference: list[str] = field(default_factory=list)
    on_distorted: list[str] = field(default_factory=list)
    # For the reference alone, after the encode has been made from it.
    afterwards: list[str] = field(default_factory=list)
    codec: str = ""
    flags: list[str] = field(default_factory=lambda: ["-fps_mode", "passthrough"])

    def both(self, filters: str) -> None:
        self.encode.append(filters)
        self.on_reference.append(filters)

    def even(self, low: float, high: float) -> int:
        return 2 * self.rng.randint(int(low) // 2, int(high) // 2)


def change_time(case: Case) -> None:
    rng, count = case.rng, case.n_frames
    most = min(60, count - 20)
    shift = rng.choice([1, 2, 3, rng.randint(1, max(most, 1))])
    at, length = rng.randint(count // 4, count // 2), rng.randint(1, count // 4)
    kind = rng.choice(["trim", "leader", "late", "delay", "rate", "relabel", "drop", "freeze"])
    if kind == "trim":
        case.both(f"trim=start_frame={shift},{RETIME}")
    elif kind == "leader":
        case.encode.append(f"tpad=start={shift}:start_mode={rng.choice(['add', 'clone'])}")
        case.on_distorted.append(f"trim=start_frame={shift}")
    elif kind == "late":
        case.afterwards.append(f"trim=start_frame={shift},{RETIME}")
        case.on_distorted.append(f"trim=start_frame={shift}")
    elif kind == "delay":
        rng.choice([case.encode, case.afterwards]).append(f"setpts=PTS+{shift}/25/TB")
    elif kind == "rate":
        case.both(f"fps={rng.choice(['12.5', '50', '24', '30', '20', '30000/1001', '10'])}")
    elif kind == "relabel":
        rate = rng.choice([24, 30, 50])
        case.encode.append(f"settb=1/{rate},setpts=N,fps={rate}")
    elif kind == "drop":
        case.both(f"select='not(between(n,{at},{at + length - 1}))'")
        case.encode += rng.choice([[], [RETIME]])
    else:
        case.encode.append(f"select='not(between(n,{at},{at + length - 1}))',fps=25")


def change_colour(case: Case) -> None:
    kind = case.rng.choice(["from full", "to full", "to 709", "to 601", "untagged"])
    if kind == "from full":
        case.reference.append("scale=in_range=tv:out_range=pc,format=yuv420p")
        case.both(f"scale=out_range=tv:{EXACT},format=yuv420p")
    elif kind == "to full":
        case.both(f"scale=in_range=tv:out_range=pc:{EXACT},format=yuv420p")
    else:
        source, target = ("709", "470bg") if kind == "to 601" else ("470bg", "709")
        case.reference.append(
            f"setparams=colorspace={'unknown' if kind == 'untagged' else 'bt' + source}"
        )
        case.both(f"zscale=min={source}:m={target}:rin=tv:r=tv")


def change_shape(case: Case) -> None:
    rng, width, height = case.rng, case.width, case.height
    kind = rng.choice(["few", "many", "bars cut", "bars added", "bars changed"])
    across = rng.random() < 0.5
    if kind in ("few", "many"):
        most = (16, 16) if kind == "few" else (width * 0.3, height * 0.3)
        lost = [case.even(2, most[0]), case.even(0, most[1])]
        x, y = case.even(0, lost[0]), case.even(0, lost[1])
        case.width, case.height = width - lost[0], height - lost[1]
        case.both(f"crop={case.width}:{case.height}:{x}:{y}")
    if kind in ("bars cut", "bars changed"):
        more = (0, case.even(8, 160)) if across else (case.even(8, 200), 0)
        x, y = (min(side // 4 * 2 + case.even(0, 4), side) for side in more)
        case.reference.append(f"pad={width + more[0]}:{height + more[1]}:{x}:{y}")
        case.both(f"crop={width}:{height}:{x}:{y}")
    if rng.random() < 0.4:
        change_size(case)
    if kind in ("bars added", "bars changed"):
        # Between old and new bars on the same sides, no truth tells how much of them counts.
        more = (case.even(8, 160), 0) if across else (0, case.even(8, 120))
        x, y = case.even(0, more[0]), case.even(0, more[1])
        case.encode.append(f"pad=iw+{more[0]}:ih+{more[1]}:{x}:{y}")
        case.on_distorted.insert(0, f"crop=iw-{more[0]}:ih-{more[1]}:{x}:{y}")


def change_size(case: Case) -> None:
    factor = case.rng.choice([0.4, 0.5, 2 / 3, 0.75, 0.9, 1.25])
    kernel = case.rng.choice(["bicubic", "lanczos", "bilinear", "area"])
    width, height = (2 * round(side * factor / 2) for side in (case.width, case.height))
    case.encode.append(f"scale={width}:{height}:flags={kernel}")
    case.on_distorted.append(f"scale={case.width}:{case.height}:{EXACT}")


def turn(case: Case) -> None:
    filters = case.rng.choice(list(UNDO))
    case.encode.append(filters)
    case.on_distorted.insert(0, UNDO[filters])


def choose_codec(rng: random.Random, worst: int) -> str:
    crf = rng.randint(16, worst)
    return rng.choice(
        [
            f"libx264 -preset veryfast -crf {crf}",
            f"libx264 -preset veryfast -crf {crf} -g 12",
            f"libx264 -preset veryfast -tune zerolatency -crf {crf}",
            f"libx264 -preset ultrafast -crf {crf}",
            f"mpeg4 -q:v {min(crf - 14, 31)} -g 50 -bf {crf % 3}",
            f"libx265 -preset ultrafast -crf {crf} -x265-params log-level=none",
            f"libvpx-vp9 -deadline realtime -cpu-used 8 -b:v 0 -crf {min(crf + 12, 63)}",
        ]
    )


def random_encode(case: Case) -> None:
    changes: list[tuple[float, Callable[[Case], None]]] = [
        (0.55, change_time),
        (0.3, change_colour),
        (0.55, change_shape),
    ]
    for chance, change in changes:
        if case.rng.random() < chance:
            change(case)
    if case.rng.random() < 0.25 and not any("pad=" in f or "flags=" in f for f in case.encode):
        change_size(case)
    if case.rng.random() < 0.15:
        turn(case)
    case.codec = choose_codec(case.rng, 40)
    # FFmpeg would convert to limited range again for this one.
    while "mpeg4" in case.codec and "out_range=pc" in chain(case.encode):
        case.codec = choose_codec(case.rng, 40)


def random_true_pair(case: Case) -> None:
    rng, count = case.rng, case.n_frames
    still = f"trim=end_frame=1,loop={count}:1,{RETIME}"
    kinds = {
        "plain": "null",
        "black": f"tpad=start={rng.randint(5, 120)}:stop={rng.randint(0, 30)}",
        "still": still,
        "fades": f"fade=in:{rng.randint(0, 5)}:{count // 3},fade=out:{count // 2}:{count // 3}",
        "slides": f"select='not(mod(n,{rng.randint(10, 30)}))',fps=25",
        "cartoon": f"select='not(mod(n,{rng.randint(2, 3)}))',fps=25",
        "loop": f"trim=end_frame={rng.randint(2, 12)},loop=10:12,{RETIME}",
        "grain": f"noise=alls={rng.randint(8, 30)}:allf=t",
        "grainy still": f"{still},noise=alls=20:allf=t",
        "dark": "lutyuv=y=16+(val-16)/8:u=128+(val-128)/8:v=128+(val-128)/8",
        "gray": "lutyuv=u=128:v=128",
        "bars": "pad=iw:ih+120:0:60",
        "pan": f"{still},crop=iw-120:ih-40:min(n\\,119):20:exact=1",
        "interlaced": "tinterlace=interleave_top",
    }
    case.reference.append(kinds[rng.choice(list(kinds))])
    if rng.random() < 0.3:
        factor = rng.choice([2, 3, 1.5])
        case.encode.append(f"scale=trunc(iw/{factor}/2)*2:trunc(ih/{factor}/2)*2")
    if rng.random() < 0.15:
        case.both("fps=12.5")
    if rng.random() < 0.1:
        case.encode.append("drawbox=iw/20:ih/20:iw/7:ih/8:white:fill")
    case.codec = choose_codec(rng, 51)


def chain(filters: list[str]) -> str:
    return ",".join(filters) or "null"


@dataclass
class Trial:
    ffmpeg: str
    footage: list[Path]
    folder: Path
    true_pairs: bool
    width: int

    def run(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        command = [self.ffmpeg, "-nostdin", "-v", "warning", "-y", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def make(self, source: Path, filters: list[str], *output: str | Path) -> None:
        done = self.run("-i", source, "-an", "-vf", chain(filters), "-threads", "1", *output)
        if done.returncode:
            raise RuntimeError(f"{filters}: {done.stderr}")

    def probe(self, footage: Path) -> tuple[int, int]:
        """Its height at the trial's width, and its number of frames."""
        entries = "stream=width,height,nb_read_packets"
        ffprobe = str(Path(self.ffmpeg).with_name("ffprobe"))
        command = [ffprobe, "-v", "fatal", "-select_streams", "v:0", "-count_packets"]
        command += ["-show_entries", entries, "-of", "json", str(footage)]
        stream = json.loads(subprocess.check_output(command))["streams"][0]
        height = 2 * round(self.width * stream["height"] / stream["width"] / 2)
        return height, int(stream["nb_read_packets"])

    def score(self, base: Path, graph: str, options: str) -> tuple[int, dict[str, Any]]:
        log = base.with_suffix(".json")
        log.unlink(missing_ok=True)
        metrics = "model='':feature=name=psnr" if self.true_pairs else "model=version=vmaf_v0.6.1"
        graph += (
            f"vmaf_hip={metrics}:n_threads=1:precision=max:log_fmt=json:log_path={log}{options}"
        )
        inputs = ["-i", f"{base}.dis.mkv", "-i", f"{base}.ref.mkv"]
        status = self.run("-copyts", *inputs, "-lavfi", graph, "-f", "null", "-").returncode
        return status, json.loads(log.read_text()) if log.exists() else {}

    def prepare(self, seed: int, base: Path) -> dict[str, Any]:
        rng = random.Random(seed)
        footage = rng.choice(self.footage)
        height, length = self.probe(footage)
        count = min(length, rng.randint(40, 100))
        start = rng.randint(0, length - count)
        case = Case(rng, self.width, height, count)
        (random_true_pair if self.true_pairs else random_encode)(case)
        cut = f"trim=start_frame={start}:end_frame={start + count},{RETIME},fps=25"
        cut += f",scale={self.width}:{height},setsar=1,format=yuv420p,setparams=colorspace=unknown"
        source, lossless = base.with_suffix(".source.mkv"), ["-c:v", "ffv1", "-coder", "0"]
        self.make(footage, [cut, *case.reference], *case.flags, *lossless, source)
        self.make(source, case.encode, *case.flags, "-c:v", *case.codec.split(), f"{base}.dis.mkv")
        if case.afterwards:
            self.make(source, case.afterwards, *case.flags, *lossless, f"{base}.ref.mkv")
            source.unlink()
        else:
            source.rename(f"{base}.ref.mkv")
        graph = f"[0]{chain(case.on_distorted)}[d];[1]{chain(case.on_reference)}[r];[d][r]"
        _, truth = self.score(base, graph, ":guard=0:pair=index:allow=all")
        about = f"{footage.stem}: {chain(case.reference + case.afterwards)} -> {chain(case.encode)}"
        return {"about": f"{about} -> {case.codec}", "truth": truth}

    def try_seed(self, seed: int) -> str:
        """Returns right; refused, if it was not but the run failed; or wrong."""
        base = self.folder / f"{'true' if self.true_pairs else 'encode'}{seed}"
        kept = base.with_suffix(".truth")
        if not kept.exists():
            kept.write_text(json.dumps(self.prepare(seed, base)))
        case = json.loads(kept.read_text())
        status, log = self.score(base, "[0][1]", "")
        doubts = sorted({warning["code"] for warning in log.get("warnings", [])} - {"advice"})
        if self.true_pairs:
            scores = [
                [frame["metrics"] for frame in run.get("frames", [])]
                for run in (log, case["truth"])
            ]
            is_right = scores[0] == scores[1] and not doubts and "events" not in log
            found = f"{'the same' if scores[0] == scores[1] else 'other'} scores"
        else:
            got, truth = (
                run.get("pooled_metrics", {}).get("vmaf", {}).get("mean", -1)
                for run in (log, case["truth"])
            )
            is_right = abs(got - truth) <= TOLERANCE
            found = f"{got:.2f} for {truth:.2f}"
        verdict = "refused" if status else "right" if is_right else "wrong"
        if verdict != "right":
            done = f"{log.get('match', '')} {log.get('events', '')}"
            print(f"{verdict} {seed}: {found}, {doubts} {done}\n    {case['about']}", flush=True)
        return verdict


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("kind", choices=["encodes", "true-pairs"])
    parser.add_argument("footage", nargs="+", type=Path)
    parser.add_argument("--ffmpeg", default="build/ffmpeg")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--width", type=int, default=480)
    parser.add_argument(
        "--keep", type=Path, help="a folder in which the encodes stay for later runs"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        trial = Trial(
            options.ffmpeg, options.footage, folder, options.kind == "true-pairs", options.width
        )
        verdicts = list(
            pool.map(trial.try_seed, range(options.first, options.first + options.count))
        )
    counts = {verdict: verdicts.count(verdict) for verdict in ("right", "refused", "wrong")}
    least = len(verdicts) * (1 if trial.true_pairs else LEAST_SHARE)
    passed = counts["right"] >= least and not counts["wrong"]
    tally = ", ".join(f"{n} {verdict}" for verdict, n in counts.items())
    print(f"{'ok' if passed else 'FAIL'} {options.kind}: {tally}")
    return not passed


if __name__ == "__main__":
    sys.exit(main())
