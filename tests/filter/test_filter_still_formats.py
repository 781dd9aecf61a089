# SPDX-License-Identifier: LGPL-2.1-or-later
"""The picture formats of the default build, and AVIF and HEIC files of several streams."""

import json
import shutil
import subprocess

import pytest
from still_lab import HEIGHT, P3, WIDTH, icc, pixel_at, write_png

SSIMULACRA2 = "model='':feature=name=ssimulacra2"
WHOLE = ("-f", "vmaf_hip_heif")


def encode(lab, command):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"needs {command.split()[0]}")
    subprocess.run(command.split(), cwd=lab.folder, capture_output=True, check=True)
    return command.split()[-1]


def samples(lab, *arguments):
    return lab.ffmpeg(*arguments, "-f", "rawvideo", "-").stdout


@pytest.mark.parametrize(
    ("name", "flags"),
    [("d.ppm", ()), ("d.pam", ()), ("d.bmp", ()), ("d.jxl", ("-distance", "0", "-effort", "1"))],
)
def test_a_lossless_copy_is_read(lab, name, flags):
    reference = write_png(lab.folder / "r.png")
    if name == "d.jxl" and b"libjxl" not in lab.ffmpeg("-encoders").stdout:
        pytest.skip("built without libjxl")
    result = lab.score(lab.convert(reference, name, *flags), reference, metrics=SSIMULACRA2)
    assert result.scores == [{"ssimulacra2": 100}]


def test_a_gif_is_read(lab):
    gif = lab.convert(write_png(lab.folder / "r.png"), "d.gif")
    result = lab.score(gif, lab.convert(gif, "same.png", "-frames:v", "1"), metrics=SSIMULACRA2)
    assert result.scores == [{"ssimulacra2": 100}]


@pytest.mark.parametrize(
    ("channels", "flags"), [("rgb", "--grid 2x1"), ("rgba", ""), ("rgba", "--grid 2x1")]
)
def test_a_lossless_avif_is_put_together(lab, channels, flags):
    source = write_png(lab.folder / "r.png", channels)
    avif = encode(lab, f"avifenc -s 10 -l {flags} r.png d.avif")
    rgba = ("-pix_fmt", "rgba")
    assert samples(lab, *WHOLE, "-i", avif, *rgba) == samples(lab, "-i", source, *rgba)


@pytest.mark.parametrize(
    "command",
    [
        "avifenc -s 10 -y 420 -d 10 --minalpha 0 --maxalpha 0 r.png d.avif",
        "avifenc -s 10 -y 420 -d 12 --minalpha 0 --maxalpha 0 r.png d.avif",
        "avifenc -s 10 -y 400 -d 10 --minalpha 0 --maxalpha 0 r.png d.avif",
        "heif-enc -q 100 -t 32 r.png -o d.heic",
    ],
)
def test_alpha_is_found_in_every_layout(lab, command):
    source = write_png(lab.folder / "r.png", "rgba")
    rgba = ("-pix_fmt", "rgba")
    ours = samples(lab, *WHOLE, "-i", encode(lab, command), *rgba)[3::4]
    theirs = samples(lab, "-i", source, *rgba)[3::4]
    assert max(abs(a - b) for a, b in zip(ours, theirs, strict=True)) <= 2


def test_another_auxiliary_picture_is_no_alpha(lab):
    write_png(lab.folder / "r.png", "rgba")
    avif = lab.folder / encode(lab, "avifenc -s 10 -l r.png d.avif")
    avif.write_bytes(avif.read_bytes().replace(b"auxiliary:alpha", b"auxiliary:depth"))
    opaque = write_png(lab.folder / "opaque.png", "rgbo")
    rgba = ("-pix_fmt", "rgba")
    assert samples(lab, *WHOLE, "-i", avif, *rgba) == samples(lab, "-i", opaque, *rgba)


@pytest.mark.parametrize("before", ["", "[0:v][1:v]"])
def test_the_filter_and_score_get_a_tiled_reference_whole(lab, tool, before):
    source = write_png(lab.folder / "r.png", chunks=icc(P3))
    distorted = write_png(lab.folder / "d.png", coarse=True, chunks=icc(P3))
    tiled = encode(lab, "avifenc -s 10 -l --grid 2x1 r.png r.avif")
    expected = lab.score(distorted, source, metrics=SSIMULACRA2).scores
    assert lab.score(distorted, tiled, metrics=SSIMULACRA2, before=before).scores == expected
    command = [tool, "score", "-r", tiled, distorted, "--metric=ssimulacra2", "--summary=s.json"]
    subprocess.run(command, cwd=lab.folder, capture_output=True, check=True)
    assert [json.loads((lab.folder / "s.json").read_text())["encodes"][0]["scores"]] == expected


@pytest.mark.parametrize("channels", ["rgb", "rgba"])
def test_an_animated_avif_is_scored_whole(lab, tool, channels):
    for n in range(3):
        moved = lambda x, y, *rest, n=n: pixel_at(x + 9 * n, y, *rest)  # noqa: E731
        write_png(lab.folder / f"{n}.png", channels, pixel=moved)
    avif = encode(lab, "avifenc -s 10 -l -k 1 --fps 25 0.png 1.png 2.png d.avif")
    assert lab.score(avif, "%d.png", metrics=SSIMULACRA2).scores == [{"ssimulacra2": 100}] * 3
    command = [tool, "score", "-r", "%d.png", avif, "--metric=ssimulacra2", "--summary=-"]
    (row,) = json.loads(subprocess.check_output(command, cwd=lab.folder))["encodes"]
    assert (row["frames"], row["scores"]) == (3, {"ssimulacra2": 100})
    size = (lab.folder / avif).stat().st_size
    assert row["kbps"] == pytest.approx(size * 8 / 1000 / 0.12, rel=0.1)


def test_a_tiled_picture_is_turned_as_its_file_says(lab):
    write_png(lab.folder / "r.png")
    turned = encode(lab, "avifenc -s 10 -l --irot 1 --grid 2x1 r.png d.avif")
    reference = lab.convert("r.png", "turned.png", "-vf", "transpose=cclock")
    result = lab.score(turned, reference, metrics=SSIMULACRA2, options="guard=0")
    assert result.scores == [{"ssimulacra2": 100}]


def test_a_command_that_scores_nothing_gets_the_files_own_streams(lab):
    write_png(lab.folder / "r.png", "rgba")
    avif = encode(lab, "avifenc -s 10 -l r.png d.avif")
    assert len(samples(lab, "-i", avif, "-map", "0:1")) == WIDTH * HEIGHT


def test_a_file_that_is_cut_short_is_refused(lab):
    reference = write_png(lab.folder / "r.png")
    avif = lab.folder / encode(lab, "avifenc -s 10 -l --grid 2x1 r.png d.avif")
    avif.write_bytes(avif.read_bytes()[:-500])
    assert "lacks a tile" in lab.score(avif, reference, fails=True).stderr
