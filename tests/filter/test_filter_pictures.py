# SPDX-License-Identifier: LGPL-2.1-or-later
"""Pictures are read as they are, and FFmpeg slips in no conversion."""

import math
import random
import struct

import pytest
from filter_lab import LOG, LUMA_PSNR, NULL, PSNR

SPATIAL = "model='':feature='name=psnr|name=ssim'"
NO_CONVERSION = ("-noauto_conversion_filters", *NULL)
WIDTH, HEIGHT = 22, 10
CHROMA_SIZES = {"420": (11, 5), "422": (11, 10), "444": (22, 10), "gray": (0, 0)}


def random_planes(seed, layout, depth):
    rng = random.Random(seed)
    sizes = [WIDTH * HEIGHT] + [math.prod(CHROMA_SIZES[layout])] * 2
    return [[rng.getrandbits(depth) for _ in range(size)] for size in sizes if size]


def raw_input(lab, name, pix_fmt, planes, depth):
    """Packs the samples by hand, so that no scaler has a say."""
    if pix_fmt.startswith(("nv", "p")):
        u, v = planes[2:0:-1] if pix_fmt in ("nv21", "nv42") else planes[1:]
        planes = [planes[0], [sample for pair in zip(u, v, strict=True) for sample in pair]]
    elif pix_fmt.startswith("yuva"):
        planes = [*planes, planes[0][::-1]]
    shift = 16 - depth if pix_fmt.startswith("p") else 0
    samples = [sample << shift for plane in planes for sample in plane]
    order = ">" if pix_fmt.endswith("be") else "<"
    data = struct.pack(f"{order}{len(samples)}{'H' if depth > 8 else 'B'}", *samples)
    (lab.folder / name).write_bytes(data)
    return ["-f", "rawvideo", "-s", f"{WIDTH}x{HEIGHT}", "-pix_fmt", pix_fmt, name]


def check_squared_errors(lab, layout, distorted, reference, **options):
    depth = max(distorted[1], reference[1])
    inputs, shifted = [], []
    for seed, (pix_fmt, bits) in enumerate([distorted, reference]):
        planes = random_planes(seed, layout, bits)
        inputs.append(raw_input(lab, f"{seed}.raw", pix_fmt, planes, bits))
        shifted.append([[sample << depth - bits for sample in plane] for plane in planes])
    (scores,) = lab.score(*inputs, **options).scores
    for key, ours, theirs in zip(["mse_y", "mse_cb", "mse_cr"], *shifted, strict=False):
        assert scores[key] == sum((a - b) ** 2 for a, b in zip(ours, theirs, strict=True)) / len(
            ours
        )


@pytest.mark.parametrize(
    ("pix_fmt", "layout", "depth"),
    [
        *[(f"yuv{c}p", c, 8) for c in ("420", "422", "444")],
        *[(f"yuvj{c}p", c, 8) for c in ("420", "422", "444")],
        *[(f"yuv420p{d}le", "420", d) for d in (9, 10, 12, 14, 16)],
        ("yuv422p10le", "422", 10),
        ("yuv444p16le", "444", 16),
        ("yuva420p", "420", 8),
        ("yuva444p10le", "444", 10),
        ("gray", "gray", 8),
        ("gray12le", "gray", 12),
        ("nv12", "420", 8),
        ("nv21", "420", 8),
        ("nv16", "422", 8),
        ("nv24", "444", 8),
        ("nv42", "444", 8),
        ("nv20le", "422", 10),
        ("p010le", "420", 10),
        ("p012le", "420", 12),
        ("p016le", "420", 16),
        ("p210le", "422", 10),
        ("p416le", "444", 16),
    ],
)
def test_formats_are_read_as_they_are(lab, pix_fmt, layout, depth):
    check_squared_errors(lab, layout, (pix_fmt, depth), (pix_fmt, depth), output=NO_CONVERSION)


@pytest.mark.parametrize(
    ("distorted", "reference"),
    [
        (("yuv420p", 8), ("yuv420p10le", 10)),
        (("yuv420p10le", 10), ("yuv420p", 8)),
        (("nv12", 8), ("yuv420p", 8)),
        (("yuv420p12le", 12), ("p010le", 10)),
        (("nv21", 8), ("p016le", 16)),
        (("yuva420p", 8), ("yuv420p", 8)),
        (("yuvj420p", 8), ("yuv420p", 8)),
    ],
)
def test_mixed_formats(lab, distorted, reference):
    check_squared_errors(lab, "420", distorted, reference, output=NO_CONVERSION)


def test_big_endian_samples_keep_their_values(lab):
    check_squared_errors(lab, "420", ("yuv420p10be", 10), ("yuv420p10le", 10))


@pytest.mark.parametrize(
    "before", ["", "[0]scale[d];[d][1]", "[0]scale,null[d];[1]scale[r];[d][r]"]
)
def test_the_outputs_format_dithers_no_input(lab, before):
    output = ("-pix_fmt", "yuv420p", *NULL)
    check_squared_errors(
        lab, "420", ("yuv420p10le", 10), ("yuv420p", 8), before=before, output=output
    )


def test_planes_from_extractplanes_stay_gray(lab, pictures):
    chroma = [scores["psnr_cb"] for scores in lab.score(*pictures).scores]
    graph = f"[d][r]vmaf_hip={PSNR}:{LOG};[0]extractplanes=u[d];[1]extractplanes=u[r]"
    result = lab.run(graph, *pictures, output=NO_CONVERSION)
    assert [scores["psnr_y"] for scores in result.scores] == chroma


@pytest.mark.parametrize("size", ["1x1", "2x3", "17x9", "16384x1", "1x16384"])
def test_sizes(lab, size):
    sources = "".join(f"color={c}:d=0.08:s={size},format=yuv444p[{c}];" for c in ("black", "white"))
    result = lab.score(before=f"{sources}[black][white]")
    assert [scores["mse_y"] for scores in result.scores] == [219**2] * 2


@pytest.mark.parametrize("size", ["16385x2", "2x16385"])
def test_too_large_is_refused(lab, size):
    result = lab.score(before=f"nullsrc=s={size},format=gray,split,", fails=True)
    assert f"{size} is too large" in result.errors


def test_a_metric_names_its_minimum_size(lab):
    metrics = "model='':feature=name=psnr_hvs"
    result = lab.score(before="color=s=4x4:d=1,split,", metrics=metrics, fails=True)
    assert "psnr_hvs" in result.errors
    assert "8x8" in result.errors or "16x16" in result.errors


def test_psnr_hvs_above_12_bits(lab, pictures):
    before = "[0]format=yuv420p16le[d];[d][1]"
    asked = lab.score(
        *pictures, before=before, metrics="model='':feature=name=psnr_hvs", fails=True
    )
    assert "psnr_hvs" in asked.errors
    default = lab.score(*pictures, before=before, metrics="")
    assert default.warning("psnr_hvs")
    assert "ssim" in default.scores[0]
    assert "psnr_hvs" not in default.scores[0]


def test_different_sizes_get_the_graph_that_fixes_them(lab, pictures):
    small = lab.convert(pictures[0], "small.y4m", "-s", "48x32", "-pix_fmt", "yuv420p10le")
    result = lab.score(small, pictures[1], options="scale=off", fails=True)
    assert "48x32" in result.errors
    assert len(lab.score(small, pictures[1], before=result.remedies()[0]).scores) == 4


def test_different_chroma_layouts(lab, pictures):
    full = lab.convert(pictures[1], "444.y4m", "-pix_fmt", "yuv444p")
    luma = lab.score(*pictures, metrics=LUMA_PSNR).scores
    assert lab.score(pictures[0], full, metrics=LUMA_PSNR, output=NO_CONVERSION).scores == luma

    result = lab.score(pictures[0], full, options="scale=off", fails=True)
    assert "format=yuv444p" in result.errors
    assert "psnr_cb" in lab.score(pictures[0], full, before=result.remedies()[0]).scores[0]


@pytest.mark.parametrize("rgb", [0, 1])
def test_rgb_becomes_what_the_other_input_is(lab, pictures, rgb):
    inputs = [["-colorspace", "bt709", picture] for picture in pictures]
    inputs[rgb] = lab.convert(pictures[rgb], "rgb.nut", "-pix_fmt", "rgb24", "-c:v", "rawvideo")
    explicit = f"[{rgb}]scale=out_color_matrix=bt709,format=yuv420p[x];" + ["[x][1]", "[0][x]"][rgb]
    assert lab.score(*inputs).scores == lab.score(*inputs, before=explicit).scores


def test_rgb_on_both_inputs_keeps_all_its_chroma(lab, pictures):
    def scores(formats):
        return lab.score(*pictures, before=f"[0]{formats}[d];[1]{formats}[r];[d][r]").scores

    assert scores("format=gbrp") == scores("format=gbrp,format=yuv444p")


@pytest.mark.parametrize("scaler", ["", ",scale"])
@pytest.mark.parametrize("guard", [0, 1])
@pytest.mark.parametrize(
    ("tags", "doubt"),
    [
        ("colorspace=smpte170m", None),
        ("colorspace=bt709", "matrix"),
        ("colorspace=bt2020nc:color_primaries=bt2020", "matrix"),
        ("range=tv", None),
        ("range=pc", "range"),
    ],
)
def test_colour_tags_convert_nothing(lab, shot, tags, doubt, guard, scaler):
    clean = lab.score(*shot).scores
    chains = f"setparams={tags}{scaler}", f"setparams=colorspace=bt470bg{scaler}"
    result = lab.filtered(shot, *chains, options=f"guard={guard}")
    assert result.scores == clean
    assert [warning["code"] for warning in result.log.get("warnings", [])] == [doubt] * bool(doubt)


@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
def test_hdr_under_an_sdr_model(lab, pictures, models, transfer):
    before = f"[1]setparams=color_trc={transfer}[r];[0][r]"
    assert lab.score(*pictures, before=before, metrics="model=version=vmaf_v0.6.1").warning("SDR")
    assert not lab.score(*pictures, before=before).warnings


def test_interlaced_flags_change_nothing(lab, pictures):
    clean = lab.score(*pictures).scores
    assert lab.score(*pictures, before="[0]setfield=tff[d];[d][1]").scores == clean


@pytest.mark.parametrize("backend", ["cpu", "hip"])
@pytest.mark.parametrize("pix_fmt", ["yuv420p", "yuv420p10le", "nv12"])
@pytest.mark.parametrize(
    "view", ["vflip", "crop=77:41:6:2:exact=1,vflip", "crop=70:40:3:5:exact=1"]
)
def test_negative_line_sizes_and_unaligned_pointers(
    lab, pictures, mock_env, view, pix_fmt, backend
):
    def scores(chain):
        before = f"[0]format={pix_fmt},{chain}[d];[1]format={pix_fmt},{chain}[r];[d][r]"
        # At an odd column, crop starts 10-bit chroma in the middle of a sample.
        options = f"backend={backend}:allow=depth"
        return lab.score(
            *pictures, before=before, metrics=SPATIAL, options=options, env=mock_env
        ).scores

    assert scores(view) == scores(f"{view},copy")


def test_even_subsampling_and_a_far_resolution_warn_once_each(lab, pictures, models):
    result = lab.score(*pictures, metrics="", options="n_subsample=2")
    assert result.warning("n_subsample")
    assert result.warning("96x64")
    assert len(result.warnings) == 2


def test_a_scaler_may_take_yuvj_to_limited_range(lab, pictures):
    def scores(then):
        chain = f"format=yuvj420p,scale=out_range=tv{then}"
        return lab.score(*pictures, before=f"[0]{chain}[d];[1]{chain}[r];[d][r]").scores

    assert scores("") == scores(",format=yuv420p")


def test_a_conversion_for_another_filters_sake_fails_the_run(lab, pictures):
    def run(reference_tag, scale="scale", fails=False):
        graph = f"[0]setparams=colorspace=bt709,{scale},split[a][b];"
        graph += f"[1]setparams=colorspace={reference_tag},split[c][d];[b][d]psnr;[a][c]"
        return lab.score(*pictures, before=graph, fails=fails)

    converted = run("bt470bg", fails=True)
    assert converted.doubts == {"scaler"}
    assert "setparams=colorspace=bt709" in converted.warning("converts the colour matrix")
    assert not run("bt709").warnings
    assert not run("bt470bg", "scale=out_color_matrix=bt470").warnings
