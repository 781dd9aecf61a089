# SPDX-License-Identifier: LGPL-2.1-or-later
"""RGB reaches colour metrics as it is, and every other metric as it does without them."""

import struct
import zlib

import pytest
from filter_lab import scores_of
from still_lab import chunk

COLOUR = "model='':feature=name=ssimulacra2"
OTHERS = "model='':feature=name=psnr|name=ssim"
BOTH = f"{OTHERS}|name=ssimulacra2"
ONE_CURVE = "colour=transfer=srgb"
WIDTH, HEIGHT = 75, 53
PALETTE = bytes(i * step % 256 for i in range(256) for step in (1, 2, 3))

# PNG's colour type, the channels that we fill, whether there is alpha, and the bits.
KINDS = {
    "rgb24": (2, 3, False, 8),
    "rgba": (6, 3, True, 8),
    "rgb48": (2, 3, False, 16),
    "rgba64": (6, 3, True, 16),
    "pal8": (3, 1, False, 8),
    "gray": (0, 1, False, 8),
    "gray16": (0, 1, False, 16),
    "ya8": (4, 1, True, 8),
}


def write_png(path, kind, coarse):
    colour_type, n_channels, alpha, bits = KINDS[kind]

    def pixel(x, y):
        for c in range(n_channels):
            level = (x * x * (9 + 4 * c) + 500 * y + x * y * 7 + 9000 * c) % 65536
            yield (level // 1500 * 1500 if coarse else level) >> (16 - bits)
        yield from [2**bits - 1] * alpha

    rows = b"".join(
        b"\0" + b"".join(v.to_bytes(bits // 8, "big") for x in range(WIDTH) for v in pixel(x, y))
        for y in range(HEIGHT)
    )
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", WIDTH, HEIGHT, bits, colour_type, 0, 0, 0))
        + (chunk(b"PLTE", PALETTE) if kind == "pal8" else b"")
        + chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"IEND", b"")
    )
    return path


def pngs(lab, distorted, reference):
    return (
        write_png(lab.folder / "dis.png", distorted, coarse=True),
        write_png(lab.folder / "ref.png", reference, coarse=False),
    )


def raw(lab, source, pix_fmt, *options):
    name = f"{source.stem}.{pix_fmt}.nut"
    return lab.convert(source, name, *options, "-pix_fmt", pix_fmt, "-c:v", "rawvideo")


# What the program of cloudinary/ssimulacra2 2.1 prints for these files, with AVX2.
@pytest.mark.parametrize(
    ("distorted", "reference", "expected"),
    [
        ("rgb24", "rgb24", 70.2466),
        ("rgba", "rgba", 70.2466),
        ("rgb48", "rgb48", 71.4536),
        ("rgba64", "rgba64", 71.4536),
        ("pal8", "pal8", -40.9003),
        ("gray", "gray", 95.1836),
        ("gray16", "gray16", 95.3591),
        ("ya8", "ya8", 95.1836),
        ("gray", "rgb24", -85.1902),
        ("rgb48", "gray", -87.9937),
        ("pal8", "rgb48", -481.0973),
    ],
)
def test_a_png_pair_scores_as_in_the_references_program(
    lab, mock_env, distorted, reference, expected
):
    inputs = pngs(lab, distorted, reference)
    # Kinds with other channels hold other patterns.
    allow = "allow=unrelated" if distorted != reference else "strict=1"
    cpu = lab.score(*inputs, metrics=COLOUR, options=allow)
    assert cpu.scores == [{"ssimulacra2": pytest.approx(expected, abs=0.001)}]
    assert "conversion" not in cpu.log
    gpu = lab.score(*inputs, metrics=COLOUR, options=f"{allow}:backend=hip", env=mock_env)
    assert gpu.scores == cpu.scores


@pytest.mark.parametrize("pix_fmt", ["bgr24", "bgra", "0rgb", "gbrp", "gbrap"])
def test_the_layout_of_rgb_makes_no_difference(lab, pix_fmt):
    distorted, reference = pngs(lab, "rgb24", "rgb24")
    expected = lab.score(distorted, reference, metrics=COLOUR).scores
    assert lab.score(raw(lab, distorted, pix_fmt), reference, metrics=COLOUR).scores == expected


def packed(code, *channels):
    return lambda pixels: b"".join(
        struct.pack(code, sum(on * bits for on, bits in zip(pixel, channels, strict=True)))
        for pixel in pixels
    )


def planar(code, peak):
    return lambda pixels: b"".join(
        struct.pack(code, p[c] * peak) for c in (1, 2, 0) for p in pixels
    )


LAYOUTS = {
    "gbrp": planar("B", 255),
    "gbrp10le": planar("<H", 1023),
    "gbrp12be": planar(">H", 4095),
    "gbrpf32le": planar("<f", 1),
    "x2rgb10le": packed("<I", 1023 << 20, 1023 << 10, 1023),
    "rgb565le": packed("<H", 31 << 11, 63 << 5, 31),
}


@pytest.mark.parametrize("pix_fmt", list(LAYOUTS)[1:])
def test_pure_colours_are_the_same_at_every_depth(lab, pix_fmt):
    pixels = [[i * i // 7 >> c & 1 for c in range(3)] for i in range(32 * 16)]
    for name in (pix_fmt, "gbrp"):
        (lab.folder / name).write_bytes(LAYOUTS[name](pixels))
    inputs = [
        ["-f", "rawvideo", "-s", "32x16", "-pix_fmt", name, name] for name in (pix_fmt, "gbrp")
    ]
    # libswscale has no exact way from floats to integers.
    least = 99.5 if "f32" in pix_fmt else 100
    assert lab.score(*inputs, metrics=COLOUR).scores[0]["ssimulacra2"] >= least


def without_colour(scores):
    return [{key: v for key, v in frame.items() if key != "ssimulacra2"} for frame in scores]


@pytest.mark.parametrize(
    ("distorted", "reference", "before"),
    [
        ("rgb24", "rgb24", ""),
        ("pal8", "rgb48be", ""),
        ("rgba", "yuv420p", ""),
        ("yuv422p10le", "gbrp12le", ""),
        ("yuv420p", "rgb24", "[0]setparams=colorspace=bt709:range=pc[d];[d][1]"),
        ("bgr0", "yuv420p", "[1]setparams=colorspace=bt2020nc:range=tv[r];[0][r]"),
        ("rgb24", "yuv420p", "sws_flags=neighbor;"),
        ("gray16be", "ya8", ""),
        (
            "rgb24",
            "yuv420p",
            "[0]setfield=tff,setparams=color_trc=linear[d];[1]setparams=color_trc=bt709[r];[d][r]",
        ),
    ],
)
def test_other_metrics_and_doubts_do_not_change(lab, pictures, distorted, reference, before):
    inputs = raw(lab, pictures[0], distorted), raw(lab, pictures[1], reference)
    alone = lab.score(*inputs, metrics=OTHERS, before=before)
    expected = alone.scores, alone.warnings
    both = lab.score(*inputs, metrics=BOTH, before=before, options=ONE_CURVE)
    assert (without_colour(both.scores), both.warnings) == expected
    matrices = [tags["matrix"] == "rgb" for tags in both.log["colour"].values()]
    assert matrices == [not name.startswith(("y", "gray")) for name in (distorted, reference)]


def test_the_alias_says_what_it_says_without_a_colour_metric(lab, pictures, alias):
    inputs = pictures[0], raw(lab, pictures[1], "rgb24")
    alone = lab.score(*inputs, metrics=OTHERS, name="libvmaf")
    expected = alone.scores, alone.warnings
    both = lab.score(*inputs, metrics=BOTH, name="libvmaf", options=ONE_CURVE)
    assert (without_colour(both.scores), both.warnings) == expected


def test_rgb_leaves_the_filter_untouched(lab):
    inputs = pngs(lab, "rgb24", "rgb24")
    crc = ("-f", "framecrc", "-")
    scored = lab.score(*inputs, metrics=COLOUR, output=crc)
    assert (
        scored.frames[0].split(",")[5]
        == lab.run("null", inputs[0], output=crc).frames[0].split(",")[5]
    )


@pytest.mark.parametrize(
    "options", ["backend=cpu", "backend=hip:n_subsample=2", "align=1", "pair=content"]
)
def test_a_ladder_on_an_rgb_reference_equals_single_runs(lab, pictures, mock_env, options):
    reference = raw(lab, pictures[1], "rgb24")
    rungs = [pictures[0], raw(lab, pictures[0], "gbrp"), pictures[1]]
    more = {"metrics": COLOUR, "env": mock_env}
    alone = [lab.score(rung, reference, options=options, **more).scores for rung in rungs]
    ladder = lab.score(*rungs, reference, options=f"{options}:distorted=3:log_path=%d.json", **more)
    assert [scores_of(ladder.read(f"{i}.json")) for i in range(3)] == alone


@pytest.mark.parametrize(
    ("distorted", "reference", "transfer"),
    [
        ("d.jpg", "r.png", "iec61966-2-1"),
        ("d.jpg", "r.jpg", "iec61966-2-1"),
        ("d.y4m", "r.jpg", "iec61966-2-1"),
        ("d.y4m", "r.png", "iec61966-2-1"),
        ("d.avi", "r.y4m", "bt709"),
    ],
)
def test_pictures_without_a_transfer_tag_are_srgb(lab, distorted, reference, transfer):
    source = pngs(lab, "rgb24", "rgb24")[1]
    flags = {"png": (), "y4m": ("-pix_fmt", "yuv444p")}
    inputs = [
        lab.convert(source, name, *flags.get(name[2:], ("-c:v", "mjpeg", "-q:v", "1")))
        for name in (distorted, reference)
    ]
    colour = lab.score(*inputs, metrics=COLOUR).log["colour"]
    assert {tags["transfer"] for tags in colour.values()} == {transfer}


def test_yuv_of_another_size_is_scaled_to_an_rgb_reference(lab, pictures):
    small = raw(lab, pictures[0], "yuv420p", "-s", "48x32")
    result = lab.score(small, raw(lab, pictures[1], "rgb24"), metrics=COLOUR)
    assert result.log["conversion"].startswith("distorted 48x32 yuv420p to 96x64")
    assert len(result.scores) == 4


@pytest.mark.parametrize(
    ("chain", "matrix", "advice"),
    [
        ("scale=75:53", "rgb", "is scaled as RGB"),
        ("scale=out_color_matrix=bt709", "bt709", "was RGB, but reaches"),
        ("unsharp", "smpte170m", "was RGB, but reaches"),
    ],
)
def test_a_scaler_in_the_way_is_pointed_out(lab, chain, matrix, advice):
    result = lab.score(*pngs(lab, "rgb24", "rgb24"), metrics=COLOUR, before=f"[0]{chain}[d];[d][1]")
    assert result.log["colour"]["distorted"]["matrix"] == matrix
    assert result.warning(advice)
