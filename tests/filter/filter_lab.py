# SPDX-License-Identifier: LGPL-2.1-or-later
"""Makes small clips and runs ffmpeg on them, in a folder of the test's own."""

import json
import math
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

PSNR = r"model='':feature='name=psnr\:enable_mse=true'"
LUMA_PSNR = r"model='':feature='name=psnr\:enable_chroma=false'"
LOG = "backend=cpu:log_fmt=json:log_path=log.json:precision=max"
NULL = ("-f", "null", "-")

# A moving picture from a formula, and a coarser copy of it.
PICTURE = "122+60*sin((X+5*N)/9)*cos((Y-3*N)/7)+mod(7*X*X+13*Y*Y+X*Y,23)"
COARSE = f"floor(({PICTURE})/37)*37+18"

# Numbered clips are flat, and the squared error of a plane tells which frames met.
NUMBER_STEP = 4


@dataclass
class Result:
    status: int
    stdout: bytes
    stderr: str
    folder: Path

    def messages(self, level):
        """What the filter, under either name, has said at this level."""
        return re.findall(rf"\[Parsed_\w*vmaf\w* @ \w+\] \[{level}\] (.*)", self.stderr)

    @property
    def warnings(self):
        return self.messages("warning")

    @property
    def errors(self):
        return "\n".join(self.messages("error"))

    def warning(self, part):
        """The one warning that has this in it."""
        found = [warning for warning in self.warnings if part in warning]
        assert len(found) == 1, self.warnings
        return found[0]

    def remedies(self, distorted="null", reference="null"):
        """For each filter that the error says to put on an input, the graph before vmaf_hip."""
        found = re.findall(r"[Pp]ut (\S+)(?: or \S+)? on (?:the )?(\w+)", self.errors)
        assert found, self.errors
        return [
            f"[0]{distorted}[d];[1]{reference},{chain}[r];[d][r]"
            if side == "reference"
            else f"[0]{distorted},{chain}[d];[1]{reference}[r];[d][r]"
            for chain, side in found
        ]

    def read(self, name):
        return json.loads((self.folder / name).read_text())

    @property
    def log(self):
        return self.read("log.json")

    @property
    def doubts(self):
        return doubts_of(self.log)

    @property
    def match(self):
        return self.log.get("match", {})

    @property
    def events(self):
        return [(e["kind"], e["frameNum"], e["frames"]) for e in self.log.get("events", [])]

    @property
    def partners(self):
        return partners_of(self.log)

    @property
    def scores(self):
        return scores_of(self.log)

    @property
    def pairs(self):
        return pairs_of(self.log)

    @property
    def frames(self):
        """The lines of a framecrc output."""
        return [line for line in self.stdout.decode().splitlines() if not line.startswith("#")]


def scores_of(log):
    return [frame["metrics"] for frame in log["frames"]]


def doubts_of(log):
    return {warning["code"] for warning in log.get("warnings", [])} - {"advice"}


def partners_of(log):
    """The reference frame that each entry has met."""
    return [frame.get("reference_frame", frame["frameNum"]) for frame in log["frames"]]


def frame_number(mse):
    return round(math.sqrt(mse) / NUMBER_STEP)


def pairs_of(log):
    """(distorted frame, reference frame) for each entry in a log of numbered clips."""
    return [(frame_number(s["mse_y"]), frame_number(s["mse_cb"])) for s in scores_of(log)]


def in_step(count):
    return [(n, n) for n in range(count)]


def input_arguments(inputs):
    """An input is a file name, or a list of options that ends with one."""
    arguments = []
    for item in inputs:
        *options, name = [item] if isinstance(item, str | Path) else item
        arguments += [*options, "-i", name]
    return arguments


class Lab:
    def __init__(self, ffmpeg, folder):
        self.program = ffmpeg
        self.folder = folder

    def command(self, *arguments):
        return [self.program, "-hide_banner", "-nostats", "-y", "-v", "level+info", *arguments]

    def ffmpeg(self, *arguments, fails=False, **options):
        options.setdefault("stdin", subprocess.DEVNULL)
        done = subprocess.run(
            self.command(*arguments), cwd=self.folder, capture_output=True, timeout=120, **options
        )
        stderr = done.stderr.decode(errors="replace")
        assert done.returncode >= 0, f"killed by signal {-done.returncode}\n{stderr}"
        assert fails is None or bool(done.returncode) == fails, stderr
        return Result(done.returncode, done.stdout, stderr, self.folder)

    def run(self, graph, *inputs, output=NULL, **options):
        return self.ffmpeg(*input_arguments(inputs), "-lavfi", graph, *output, **options)

    def score(self, *inputs, options="", metrics=PSNR, before="", name="vmaf_hip", **more):
        """Runs the filter with a JSON log. `before` is the graph up to the filter's name."""
        settings = ":".join(part for part in (metrics, LOG, options) if part)
        return self.run(f"{before}{name}={settings}", *inputs, **more)

    def filtered(self, inputs, distorted="null", reference="null", **more):
        """Scores the inputs behind a chain of filters each."""
        return self.score(*inputs, before=f"[0]{distorted}[d];[1]{reference}[r];[d][r]", **more)

    def convert(self, source, name, *options):
        self.ffmpeg("-i", source, "-strict", "-1", *options, name)
        return name

    def numbered(self, name, count, rate="25", reference=False):
        """Frame n has n in its luma or, for a reference, in its Cb."""
        numerator, _, denominator = rate.partition("/")
        data = f"YUV4MPEG2 W32 H32 F{numerator}:{denominator or 1} Ip A1:1 C420mpeg2\n".encode()
        for n in range(count):
            level = 16 + NUMBER_STEP * n
            luma, cb = (16, level) if reference else (level, 16)
            data += b"FRAME\n" + bytes([luma] * 1024 + [cb] * 256 + [128] * 256)
        (self.folder / name).write_bytes(data)
        return name

    def numbered_pair(self, distorted=12, reference=12, rate="25", reference_rate=None):
        return (
            self.numbered("dis.y4m", distorted, rate),
            self.numbered("ref.y4m", reference, reference_rate or rate, reference=True),
        )

    def picture(self, name, formula=PICTURE, size="96x64", count=4):
        source = f"nullsrc=size={size}:rate=25,format=yuv420p,trim=end_frame={count}"
        planes = f"lum='{formula}':cb='({formula})/2+64':cr='192-({formula})/2'"
        self.ffmpeg("-lavfi", f"{source},geq={planes}", name)
        return name

    def picture_pair(self, **options):
        return self.picture("dis.y4m", COARSE, **options), self.picture("ref.y4m", **options)
