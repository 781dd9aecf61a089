# SPDX-License-Identifier: LGPL-2.1-or-later
"""A still's profile and alpha count as in each metric's own program."""

import base64
import json
import re
import struct
import subprocess

import pytest
from filter_lab import scores_of
from still_lab import ADOBE, P3, PROPHOTO, SRGB, WIDTH, chunk, icc, pixel_at, write_png

SSIMULACRA2 = "model='':feature=name=ssimulacra2"
COLOUR = r"model='':feature='name=ssimulacra2|name=butteraugli\:intensity_target=80|name=cvvdp'"
SAMPLES = "model='':feature=name=psnr|name=ssim"
ALL = "model='':feature=name=psnr|name=ssimulacra2|name=butteraugli|name=cvvdp"

CHUNKS = {
    "": b"",
    "p3": icc(P3),
    "adobe": icc(ADOBE, 563 / 256),
    "prophoto": icc(PROPHOTO, 1.8),
    "gray": icc(gamma=1.8),
    "gAMA": chunk(b"gAMA", struct.pack(">I", 55556)),
    "gAMA 2.2": chunk(b"gAMA", struct.pack(">I", 45455)),
    "gAMA near 2.2": chunk(b"gAMA", struct.pack(">I", 45360)),
    "cHRM": chunk(
        b"cHRM", struct.pack(">8I", 31000, 32000, 67000, 32500, 25000, 66000, 15500, 7000)
    ),
    "cICP p3": chunk(b"cICP", bytes([12, 13, 0, 1])),
    "cICP linear": chunk(b"cICP", bytes([1, 8, 0, 1])),
    "cICP 709": chunk(b"cICP", bytes([1, 1, 0, 1])),
    "cICP pq": chunk(b"cICP", bytes([9, 16, 0, 1])),
    "cICP hlg": chunk(b"cICP", bytes([9, 18, 0, 1])),
}


def still(lab, name, kind):
    """`kind` is the channels, with 16 after them for that depth, and then any key of CHUNKS."""
    channels, _, chunks = kind.partition(" ")
    bits = 16 if channels.endswith("16") else 8
    path = lab.folder / f"{name}.png"
    return write_png(path, channels.rstrip("16"), name[0] == "d", bits, CHUNKS[chunks])


def pair(lab, distorted, reference):
    return still(lab, "d", distorted), still(lab, "r", reference)


# What ssimulacra2 and butteraugli_main of libjxl 0.11.2 print for these files.
PROGRAMS = [
    ("rgba", "rgba", 85.287, 1.668, 0.807),
    ("rgba", "rgba16", 85.375, 1.609, 0.802),
    ("ya", "ya16", 95.589, 1.649, 0.947),
    ("rgb", "rgba", -86.234, 258.922, 147.165),
    ("rgba", "rgb", -30.331, 97.056, 66.026),
    ("rgba", "rgbo", -86.691, 97.056, 66.026),
    ("rgba p3", "rgba p3", 84.445, 1.664, 0.808),
    ("rgb", "rgb p3", 80.686, 5.885, 3.726),
    ("rgb", "rgb adobe", 74.481, 11.005, 6.941),
    ("rgb prophoto", "rgb16 prophoto", 81.291, 1.331, 0.824),
    ("rgb", "rgb prophoto", 41.706, 25.067, 17.349),
    ("y", "y gray", 61.741, 12.196, 11.093),
    ("rgb", "rgb gAMA", 57.092, 11.789, 10.914),
    ("rgb", "rgb gAMA 2.2", 83.461, 1.502, 0.982),
    ("rgb", "rgb gAMA near 2.2", 83.468, 1.443, 0.961),
    ("rgb", "rgb cHRM", 78.947, 6.675, 4.364),
    ("rgb", "rgb cICP p3", 80.680, 5.882, 3.725),
    ("rgb cICP 709", "rgb cICP 709", 84.540, 1.245, 0.757),
]


@pytest.mark.parametrize(("distorted", "reference", "ssimulacra2", "largest", "norm"), PROGRAMS)
def test_a_pair_scores_as_in_the_metrics_programs(
    lab, mock_env, distorted, reference, ssimulacra2, largest, norm
):
    inputs = pair(lab, distorted, reference)
    cpu = lab.score(*inputs, metrics=COLOUR, options="guard=0").scores
    assert cpu[0]["ssimulacra2"] == pytest.approx(ssimulacra2, abs=0.1)
    assert cpu[0]["butteraugli_max"] == pytest.approx(largest, rel=0.01)
    assert cpu[0]["butteraugli_pnorm"] == pytest.approx(norm, rel=0.01)
    if "a" in (distorted[3:4], reference[3:4]) or "709" in reference:
        gpu = lab.score(*inputs, metrics=COLOUR, options="guard=0:backend=hip", env=mock_env)
        assert gpu.scores == cpu


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("rgb cICP pq", 59.442), ("rgba cICP pq", 64.292), ("rgb cICP hlg", 78.668)],
)
def test_hdr_stills_have_the_white_of_ssimulacra2s_program(lab, mock_env, kind, expected):
    inputs = pair(lab, kind, kind)
    cpu = lab.score(*inputs, metrics=SSIMULACRA2).scores
    assert cpu[0]["ssimulacra2"] == pytest.approx(expected, abs=0.1)
    assert (
        lab.score(*inputs, metrics=SSIMULACRA2, options="backend=hip", env=mock_env).scores == cpu
    )


@pytest.mark.parametrize(
    ("channels", "chunks"), [("rgbo", b""), ("rgb", icc(SRGB))], ids=["opaque", "sRGB"]
)
def test_opaque_alpha_and_an_srgb_profile_change_no_bit(lab, channels, chunks):
    distorted, reference = pair(lab, "rgb", "rgb")
    expected = lab.score(distorted, reference, metrics=ALL).scores
    write_png(reference, channels, chunks=chunks)
    assert lab.score(distorted, reference, metrics=ALL).scores == expected


@pytest.mark.parametrize(("chunks", "is_borrowed"), [("cICP 709", True), ("cICP linear", False)])
def test_a_copy_borrows_only_a_curve_of_video(lab, chunks, is_borrowed):
    inputs = still(lab, "copy", "rgb"), still(lab, "r", f"rgb {chunks}")
    score = lab.score(*inputs, metrics=SSIMULACRA2).scores[0]["ssimulacra2"]
    assert score == 100 if is_borrowed else score < 50


def test_a_profile_changes_no_metric_of_samples(lab):
    expected = lab.score(*pair(lab, "rgb", "rgb"), metrics=SAMPLES).scores[0]
    both = f"{SAMPLES}|name=ssimulacra2"
    assert lab.score(*pair(lab, "rgb", "rgb prophoto"), metrics=both).scores[0].items() > (
        expected.items()
    )


def test_a_jpeg_has_its_profile(lab):
    reference = still(lab, "r", "rgb prophoto")
    jpeg = lab.convert(reference, "d.jpg", "-q:v", "1", "-pix_fmt", "yuvj444p")
    decoded = lab.convert(jpeg, "d.png")
    ours, theirs = (lab.score(d, reference, metrics=SSIMULACRA2).scores[0] for d in (jpeg, decoded))
    assert ours["ssimulacra2"] > 80
    assert ours == pytest.approx(theirs, abs=1.5)


@pytest.mark.parametrize(
    ("chunks", "cause"),
    [(icc(P3, space=b"CMYK"), "is for CMYK"), (icc(P3[:2]), "is damaged")],
    ids=["CMYK", "damaged"],
)
def test_a_profile_that_cannot_be_used_is_named_with_a_way_on(lab, chunks, cause):
    distorted, reference = pair(lab, "rgb", "rgb")
    expected = lab.score(distorted, reference, metrics=SSIMULACRA2).scores
    write_png(reference, chunks=chunks)
    errors = lab.score(distorted, reference, metrics=SSIMULACRA2, fails=True).errors
    assert f"reference picture's ICC profile {cause}" in errors
    option = errors.rpartition("set ")[2].rstrip(".")
    assert lab.score(distorted, reference, metrics=SSIMULACRA2, options=option).scores == expected


def hidden_changed(x, y, channels, coarse):
    levels = pixel_at(x, y, channels, coarse)
    return levels if round(levels[-1] * 255) else [0] * len(levels)


def on_gray(x, y, channels, coarse):
    *colour, alpha = (round(v * 255) for v in pixel_at(x, y, channels + "a", coarse))
    return [(v * alpha + 128 * (255 - alpha) + 127) // 255 / 255 for v in colour]


@pytest.mark.parametrize("options", ["strict=1", "size=64x36"])
def test_hidden_colours_do_not_count(lab, options):
    distorted, reference = pair(lab, "rgba", "rgba")
    expected = lab.score(distorted, reference, metrics=ALL, options=options).scores
    write_png(distorted, "rgba", coarse=True, pixel=hidden_changed)
    assert lab.score(distorted, reference, metrics=ALL, options=options).scores == expected


@pytest.mark.parametrize("channels", ["rgb", "y"])
def test_other_metrics_see_the_picture_on_mid_gray(lab, channels):
    metrics = f"{SAMPLES}|name=cvvdp".replace("psnr", r"'psnr\:enable_chroma=false'")
    flat = [
        write_png(lab.folder / f"flat{coarse}.png", channels, coarse, pixel=on_gray)
        for coarse in (True, False)
    ]
    expected = lab.score(*flat, metrics=metrics).scores[0]
    scores = lab.score(*pair(lab, channels + "a", channels + "a"), metrics=metrics).scores[0]
    assert scores.pop("cvvdp") == pytest.approx(expected.pop("cvvdp"), abs=0.01)
    assert scores == expected


def test_yuv_with_alpha_scores_as_its_rgb(lab):
    distorted, reference = pair(lab, "rgba", "rgba")
    yuva = lab.convert(distorted, "d.nut", "-pix_fmt", "yuva444p10le", "-c:v", "rawvideo")
    expected = lab.score(distorted, reference, metrics=SSIMULACRA2).scores[0]
    scores = lab.score(yuva, reference, metrics=SSIMULACRA2).scores[0]
    assert scores == pytest.approx(expected, abs=1.5)


def test_lost_alpha_is_pointed_out(lab):
    result = lab.score(*pair(lab, "rgb", "rgba"), metrics=SAMPLES, options="guard=0")
    assert result.warning("Only the reference picture is transparent")
    assert result.scores[0]["psnr_y"] < 25


@pytest.mark.parametrize(("name", "suffix"), [("vmaf_hip", "nut"), ("libvmaf", "png")])
def test_videos_and_libvmaf_ignore_alpha(lab, alias, name, suffix):
    expected = lab.score(*pair(lab, "rgb", "rgb"), metrics=SAMPLES, name=name).scores
    inputs = [
        lab.convert(p, f"{p.stem}2.{suffix}", "-c:v", "png") for p in pair(lab, "rgba", "rgba")
    ]
    assert lab.score(*inputs, metrics=SAMPLES, name=name).scores == expected


def test_a_sequence_may_become_transparent(lab, mock_env):
    kinds = ["rgbo", "rgba", "rgbo"]
    alone = [
        lab.score(still(lab, f"d{n}", kind), still(lab, f"r{n}", kind), metrics=SSIMULACRA2).scores[
            0
        ]
        for n, kind in enumerate(kinds)
    ]
    for backend in ("cpu", "hip"):
        options = f"pair=index:backend={backend}"
        result = lab.score("d%d.png", "r%d.png", metrics=SSIMULACRA2, options=options, env=mock_env)
        assert result.scores == alone


@pytest.mark.parametrize(
    ("chain", "match"),
    [("transpose=clock", "turn=cclock"), ("pad=160:96:16:8", "distorted_crop=128x72+16+8")],
)
def test_alpha_is_turned_and_cropped_with_its_picture(lab, chain, match):
    distorted, reference = pair(lab, "rgba", "rgba")
    expected = lab.score(distorted, reference, metrics=COLOUR).scores
    changed = lab.convert(distorted, "changed.png", "-vf", chain)
    result = lab.score(changed, reference, metrics=COLOUR, options=f"match='{match}'")
    assert result.scores == expected


def as_rgb(x, y, channels, coarse):
    return pixel_at(x, y, "yyy", coarse)


@pytest.mark.parametrize("gray_side", [0, 1])
def test_gray_against_rgb_scores_as_rgb(lab, gray_side):
    inputs = [write_png(lab.folder / f"{n}.png", coarse=not n, pixel=as_rgb) for n in (0, 1)]
    expected = lab.score(*inputs, metrics=ALL).scores
    write_png(inputs[gray_side], "y", coarse=not gray_side)
    result = lab.score(*inputs, metrics=ALL)
    assert (result.scores, result.warnings) == (expected, [])


def test_a_pgm_is_a_gray_png(lab):
    reference = still(lab, "r", "y")
    result = lab.score(lab.convert(reference, "d.pgm"), reference, metrics=SSIMULACRA2)
    assert (result.scores, result.warnings) == ([{"ssimulacra2": 100}], [])


def test_adam7_is_not_interlaced_video(lab):
    reference = still(lab, "r", "rgb")
    adam7 = lab.convert(reference, "d.png", "-flags", "+ildct")
    result = lab.score(adam7, reference, metrics=SSIMULACRA2)
    assert (result.scores, result.warnings) == ([{"ssimulacra2": 100}], [])


@pytest.mark.parametrize("kind", ["rgb", "rgb16", "y", "rgba"])
def test_a_smaller_picture_is_scaled(lab, mock_env, kind):
    reference = still(lab, "r", kind)
    small = lab.convert(reference, "small.png", "-s", "96x54")
    restored = lab.convert(small, "restored.png", "-s", f"{WIDTH}x72")
    result = lab.score(small, reference, metrics=SSIMULACRA2, options="strict=1")
    assert result.log["conversion"].startswith("distorted 96x54")
    cpu = result.scores
    assert cpu[0] == pytest.approx(
        lab.score(restored, reference, metrics=SSIMULACRA2).scores[0], abs=2
    )
    gpu = lab.score(small, reference, metrics=SSIMULACRA2, options="backend=hip", env=mock_env)
    assert gpu.scores == cpu


@pytest.mark.parametrize("metrics", [SSIMULACRA2, "model='':feature=name=ssim"])
@pytest.mark.parametrize("reference", ["y", "rgbo", "ya gray"])
def test_a_ladder_equals_single_runs(lab, metrics, reference):
    rungs = [still(lab, f"d{n}", kind) for n, kind in enumerate(["y", "rgba", "rgb p3"])]
    rungs.append(lab.convert(rungs[2], "d3.jpg", "-pix_fmt", "yuvj420p"))
    reference = still(lab, "r", reference)
    alone = [lab.score(r, reference, metrics=metrics, options="allow=all").scores for r in rungs]
    options = "allow=all:distorted=4:log_path=%d.json"
    ladder = lab.score(*rungs, reference, metrics=metrics, options=options)
    assert [scores_of(ladder.read(f"{n}.json")) for n in range(4)] == alone


@pytest.mark.parametrize("metric", ["ssimulacra2", "psnr"])
def test_a_report_scores_its_pictures_alike(lab, tool, metric):
    distorted, reference = pair(lab, "rgba prophoto", "rgba prophoto")
    command = [tool, "score", "-r", reference, distorted, f"--metric={metric}", "--report=r.html"]
    done = subprocess.run(command, cwd=lab.folder, capture_output=True, text=True, check=True)
    assert "in these videos" not in done.stderr + (lab.folder / "r.html").read_text()


def shown_in_report(lab, tool, distorted, reference):
    """The samples of the two pictures."""
    command = [tool, "score", "-r", reference, distorted, "--metric=psnr", "--report=r.html"]
    subprocess.run([*command, "--allow=all"], cwd=lab.folder, capture_output=True, check=True)
    page = (lab.folder / "r.html").read_text()
    data = json.loads(re.search(r'id="pictures-data"[^>]*>(.*?)</script>', page, re.DOTALL)[1])
    for layer in ("distorted", "reference"):
        address = data["moments"][0]["exact"][layer]
        (lab.folder / "shown.png").write_bytes(base64.b64decode(address.split(",")[1]))
        yield lab.ffmpeg("-i", "shown.png", "-f", "rawvideo", "-").stdout


def test_a_report_shows_alpha_on_mid_gray(lab, tool):
    flat = write_png(lab.folder / "flat.png", pixel=on_gray)
    ours, expected = shown_in_report(lab, tool, still(lab, "r", "rgba"), flat)
    assert ours == expected


@pytest.mark.parametrize("chunks", ["p3", "cICP p3"])
def test_a_report_shows_a_still_in_srgb(lab, tool, chunks):
    if b" zscale " not in lab.ffmpeg("-filters").stdout:
        pytest.skip("built without zimg")
    chain = "zscale=pin=smpte432:tin=iec61966-2-1:p=bt709:t=iec61966-2-1:agamma=0,format=gbrp"
    converted = lab.convert(still(lab, "plain", "rgb"), "srgb.png", "-vf", chain)
    ours, expected = shown_in_report(lab, tool, still(lab, "r", f"rgb {chunks}"), converted)
    assert max(abs(a - b) for a, b in zip(ours, expected, strict=True)) <= 2


def test_score_names_a_format_that_the_build_lacks(lab, tool):
    (lab.folder / "d.psd").write_bytes(
        b"8BPS" + struct.pack(">H6xHIIHH", 1, 3, 8, 8, 8, 3) + bytes(400)
    )
    if b" psd " in lab.ffmpeg("-decoders").stdout:
        pytest.skip("this build reads every format")
    command = [tool, "score", "-r", still(lab, "r", "rgb"), "d.psd"]
    done = subprocess.run(command, cwd=lab.folder, capture_output=True, text=True)
    assert "no decoder for psd" in done.stdout + done.stderr
