# SPDX-License-Identifier: LGPL-2.1-or-later
"""On every kind of input, vmaf-hip score writes the log that the filter writes under ffmpeg."""

import json
import shlex
import struct
from dataclasses import dataclass

import pytest
from chunk_lab import MPEG2, MPEG4, run
from score_lab import ScoreLab

X264 = "-c:v libx264 -preset veryfast -bf 2 -g 12"
SOUND = "-f lavfi -i sine=d=3"
LATE = "-vf setpts=PTS+0.48/TB -fps_mode passthrough -c:a mp2"
FRAMES = 40
# Each file's arguments for ffmpeg, or the files that it is joined from.
FILES = {
    "master.y4m": f"-lavfi testsrc2=s=64x64:r=25 -frames:v {FRAMES}",
    "long.y4m": "-lavfi testsrc2=s=64x64:r=25 -frames:v 90",
    "a.mp4": f"-i master.y4m {MPEG4}",
    "a.mkv": f"-i master.y4m {MPEG2}",
    "a.ts": f"-i master.y4m {MPEG2}",
    "a.avi": f"-i master.y4m {MPEG4}",
    "a.m2v": f"-i master.y4m {MPEG2}",
    "a.yuv": "-i a.mp4",
    "x264.mkv": f"-i master.y4m {X264}",
    "x264.h264": f"-r 30000/1001 -i master.y4m {X264}",
    "x264-padded.mp4": f"-i master.y4m -s 60x60 {X264}",
    "x264-small.h264": f"-i master.y4m -s 32x32 {X264}",
    "x264-deep.h264": f"-i master.y4m -pix_fmt yuv422p10le {X264}",
    "x264-full.h264": f"-i master.y4m -vf scale=out_range=pc,format=yuv422p10le {X264}",
    "x264-resized.h264": ["x264.h264", "x264-small.h264"],
    "x264-deepened.h264": ["x264-deep.h264", "x264.h264"],
    "x264-retagged.h264": ["x264-deep.h264", "x264-full.h264"],
    "small.ts": f"-i master.y4m -s 32x32 {MPEG2}",
    "resized.ts": ["a.ts", "small.ts"],
    "spliced.ts": ["a.ts", "a.ts"],
    "gap.ts": rf"-i master.y4m -vf 'setpts=PTS+gt(N\,20)*20/TB' -fps_mode passthrough {MPEG2}",
    "pause.ts": rf"-i master.y4m -vf 'setpts=PTS+gt(N\,20)/TB' -fps_mode passthrough {MPEG2}",
    "wrap.ts": f"-i master.y4m {MPEG2} -output_ts_offset 95441.5",
    "wrap-first.ts": f"-i master.y4m {MPEG2} -output_ts_offset 95442.33",
    "ntsc.ts": f"-r 30000/1001 -i master.y4m {MPEG2} -output_ts_offset 1000.0001",
    "ntsc-spliced.ts": ["ntsc.ts", "ntsc.ts"],
    "a.m3u8": f"-i master.y4m {MPEG2} -hls_time 0.3 -hls_list_size 0",
    "edited.mp4": "-ss 0.7 -i a.mp4 -c copy",
    "offset.mkv": f"-i master.y4m {MPEG2} -output_ts_offset 7",
    "uneven.mkv": rf"-i master.y4m -vf 'select=lt(mod(n\,7)\,4)' -fps_mode passthrough {MPEG4}",
    "narrow.mkv": f"-i master.y4m -vf scale=32:64,setsar=1 {MPEG4}",
    "anamorphic.mkv": "-i narrow.mkv -c copy -aspect 1",
    "interlaced.ts": f"-i master.y4m -vf setfield=tff -flags +ildct+ilme {MPEG2}",
    "damaged.mkv": r"-i a.mkv -c copy -bsf:v 'noise=amount=eq(n\,9)+eq(n\,20)*50'",
    "two.mkv": f"{SOUND} -i a.mp4 -i a.mkv -map 0 -map 1 -map 2 -c:v copy -c:a mp2",
    "%03d.png": "-i a.mp4",
    "%03d.jpg": "-i master.y4m -start_number 7",
    "still.png": "-i master.y4m -frames:v 1",
    "still.jpg": "-i master.y4m -frames:v 1",
    "alpha.png": "-i a.mp4 -frames:v 1 -pix_fmt rgba",
    "gray.png": "-i a.mp4 -frames:v 1 -pix_fmt gray",
}
FILES |= {f"late.{kind}": f"-i master.y4m {SOUND} {LATE} {MPEG2}" for kind in ("ts", "mkv", "mp4")}
TURNS = {
    f"turned{degrees}{flip}.mp4": f"-display_rotation {degrees} {flip} -i a.mp4 -c copy"
    for degrees in (0, 90, 180, 270)
    for flip in ("", "-display_hflip", "-display_vflip")
}
FILES |= TURNS


@dataclass
class Case:
    encode: str
    flags: str = ""
    filter: str = "null"
    reference: str = "master.y4m"
    reference_flags: str = ""
    metrics: tuple[str, ...] = ("psnr", "motion")

    def __str__(self):
        return " ".join(filter(None, (self.encode, self.flags, self.filter, self.reference)))


RAW = "-f rawvideo -s 64x64 -pix_fmt yuv420p"
COLOUR = ("ssimulacra2",)
CASES = [
    *(Case(name) for name in TURNS),
    Case("turned90.mp4", "-noautorotate"),
    Case("turned90.mp4", "-display_rotation 180"),
    Case("a.mp4", "-display_rotation:v -90 -display_vflip"),
    Case("a.mp4", "-display_hflip"),
    *(Case("cropped.mp4", f"-apply_cropping {kind}") for kind in ("none", "codec", "container")),
    Case("cropped.mp4"),
    Case("cropped.mp4", "-display_rotation 90"),
    *(Case("x264-padded.mp4", f"-apply_cropping {kind}") for kind in ("all", "0")),
    *(Case(f"a.{kind}") for kind in ("mp4", "mkv", "ts", "avi", "m2v", "m3u8")),
    *(Case(f"{kind}.ts", reference="long.y4m") for kind in ("spliced", "gap", "pause")),
    *(
        Case(f"{kind}.ts", f"-correct_ts_overflow {corrects}")
        for kind in ("wrap", "wrap-first")
        for corrects in (0, 1)
    ),
    Case("ntsc-spliced.ts", reference="long.y4m"),
    Case("edited.mp4"),
    Case("edited.mp4", "-ignore_editlist 1"),
    *(Case(f"late.{kind}") for kind in ("ts", "mkv", "mp4")),
    *(Case(f"{kind}.mkv") for kind in ("offset", "uneven", "anamorphic", "damaged", "two")),
    Case("x264-retagged.h264", "-r 25", "scale=out_range=tv", "long.y4m"),
    Case("x264.h264"),
    Case("x264.h264", "-framerate 25"),
    Case("x264.h264", "-r 25"),
    Case("x264.mkv", "-skip_loop_filter all -threads 1"),
    Case("a.yuv", RAW),
    Case("a.yuv", f"{RAW} -r 50"),
    Case("%03d.png"),
    Case("%03d.jpg", "-start_number 9 -framerate 30"),
    Case("resized.ts", reference="long.y4m"),
    Case("long.y4m", reference="resized.ts"),
    *(
        Case(f"x264-{kind}.h264", "-r 25", reference="long.y4m")
        for kind in ("resized", "deepened", "retagged")
    ),
    *(Case(f"a.{kind}", "-ss 0.5", reference_flags="-ss 0.5") for kind in ("mp4", "mkv", "ts")),
    Case("late.ts", "-ss 0.2"),
    Case("late.ts", "-ss 0.9"),
    Case("late.mkv", "-t 0.5"),
    Case("a.mp4", "-ss 0.3 -to 00:01.1"),
    Case("a.mp4", "-to 1 -t 0.2"),
    Case("a.mp4", reference_flags="-t 400ms"),
    Case("a.mkv", "-r 30"),
    Case("a.mp4", "-r 50 -t 0.3"),
    Case("a.mp4", "-itsoffset 0.2"),
    Case("a.ts", "-itsoffset -0.2"),
    Case("interlaced.ts", filter="bwdif"),
    Case("uneven.mkv", filter="fps=25"),
    Case("a.avi", filter="fps=50"),
    Case("x264.h264", filter="fps=25"),
    Case("a.mp4", filter="split[a][b];[a][b]blend=all_mode=average,gblur"),
    Case("a.mp4", metrics=("xpsnr", "cvvdp")),
    Case("still.jpg", reference="still.png", metrics=COLOUR),
    Case("still.jpg", "-t 1", reference="master.y4m", metrics=COLOUR),
    Case("alpha.png", reference="still.png", metrics=COLOUR),
    Case("gray.png", reference="gray.png", metrics=COLOUR),
]


def with_clean_aperture(movie):
    """Keeps 48x48 of 64x64, off centre. The boxes that grow are all in moov, which is last."""
    clap = struct.pack(">I4s8i", 40, b"clap", 48, 1, 48, 1, 2, 1, -4, 1)
    movie = bytearray(movie)
    for kind in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"mp4v"):
        at = movie.rindex(kind) - 4
        size = int.from_bytes(movie[at : at + 4], "big")
        movie[at : at + 4] = (size + len(clap)).to_bytes(4, "big")
    return movie[: at + size] + clap + movie[at + size :]


@pytest.fixture(scope="module")
def lab(tool, ffmpeg, tmp_path_factory):
    lab = ScoreLab(tool, ffmpeg, tmp_path_factory.mktemp("kinds"))
    has_x264 = "--enable-libx264" in run(ffmpeg, "-buildconf").stdout
    for name, recipe in FILES.items():
        if name.startswith("x264") and not has_x264:
            continue
        if isinstance(recipe, list):
            (lab.folder / name).write_bytes(b"".join((lab.folder / p).read_bytes() for p in recipe))
        else:
            run(ffmpeg, "-v", "error", *shlex.split(recipe), name, cwd=lab.folder)
    (lab.folder / "cropped.mp4").write_bytes(
        with_clean_aperture((lab.folder / "a.mp4").read_bytes())
    )
    return lab


def take_log(path):
    log = json.loads(path.read_text())
    path.unlink()
    del log["fps"]
    # The command words a remedy with its own flags.
    log["warnings"] = [warning["code"] for warning in log.get("warnings", [])]
    return log


@pytest.mark.parametrize("case", CASES, ids=str)
def test_score_equals_the_filter(lab, case):
    if case.encode.startswith("x264") and not (lab.folder / case.encode).exists():
        pytest.skip("ffmpeg was built without libx264")
    job = ["-r", case.reference, case.encode, "--allow=all", "--set=backend=cpu"]
    job += [f"--metric={metric}" for metric in case.metrics]
    job += [f"--distorted-flags={case.flags}"] * bool(case.flags)
    job += [f"--reference-flags={case.reference_flags}"] * bool(case.reference_flags)
    job += [f"--distorted-filter={case.filter}"] * (case.filter != "null")
    (encode,) = lab.encodes(*job, "--logs", "logs")
    ours = take_log(lab.folder / encode["log"])
    assert len(ours["frames"]) == encode["frames"] > 0

    run("sh", "-c", lab.score(*job, "--dry-run").stdout, cwd=lab.folder)
    assert ours == take_log(lab.folder / "batch0-rung0.json")

    graph = f"[0:V:0]{case.filter}[d];[d][1:V:0]vmaf_hip=model='':feature={'|'.join(case.metrics)}"
    graph += ":backend=cpu:allow=all:log_fmt=json:precision=max:log_path=plain.json"
    inputs = f"{case.flags} -i {case.encode} {case.reference_flags} -i {case.reference}"
    lab.make(f"{inputs} -lavfi {graph} -an -f null -")
    assert ours == take_log(lab.folder / "plain.json")


def test_a_containers_crop_is_applied(lab):
    (encode,) = lab.encodes("-r", "cropped.mp4", "a.mp4", "-m", "psnr", "--allow=all")
    assert encode["settings"]["psnr_y"]["size"] == "48x48"


def test_a_ladder_of_all_kinds(lab):
    rungs = ["a.mp4", "resized.ts", "late.mkv", "turned90.mp4", "small.ts", "uneven.mkv"]
    job = ("-r", "long.y4m", *rungs, "-m", "psnr", "--allow=all", "-s", "backend=cpu")
    encodes = lab.encodes(*job, "--logs", "logs")
    run("sh", "-c", lab.score(*job, "--dry-run").stdout, cwd=lab.folder)
    for n, encode in enumerate(encodes):
        assert take_log(lab.folder / encode["log"]) == take_log(lab.folder / f"batch0-rung{n}.json")
