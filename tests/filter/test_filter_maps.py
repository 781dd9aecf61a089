# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the maps show: the right place, the metric's own terms, the same bytes everywhere."""

import hashlib
import math
import os
import re
from itertools import pairwise
from statistics import fmean

import pytest
from filter_lab import scores_of
from map_lab import DAMAGED, HEIGHT, METRICS, WIDTH, check_backend, make_maps, texture, write_clip

AREA = WIDTH * HEIGHT


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maps")
    return write_clip(folder / "d.y4m", damaged=DAMAGED), write_clip(folder / "r.y4m")


def scaled(size, pixels):
    fit = f"scale={size}:flags=neighbor,format={pixels}"
    return f"[0]{fit}[d];[1]{fit}[r];[d][r]"


def mean_of_square(values, left, top):
    return fmean(values[(top + y) * WIDTH + left + x] for y in range(16) for x in range(16))


@pytest.mark.parametrize("metric", METRICS)
def test_the_damage_is_brightest(lab, clips, metric):
    values = make_maps(lab, clips, metric, "float").floats
    assert len(values) == AREA
    squares = {
        (x, y): mean_of_square(values, x, y)
        for x in range(0, WIDTH, 16)
        for y in range(0, HEIGHT, 16)
    }
    inside = [mean for (x, y), mean in squares.items() if x in DAMAGED[0] and y in DAMAGED[1]]
    outside = [
        mean for (x, y), mean in squares.items() if x not in DAMAGED[0] or y not in DAMAGED[1]
    ]
    far = [mean for (x, y), mean in squares.items() if x < 96]
    assert max(inside) > max(outside)
    assert fmean(inside) > 10 * fmean(far)


@pytest.mark.parametrize("metric", METRICS)
def test_identical_inputs_give_an_empty_map_but_for_their_banding(lab, clips, metric):
    levels = make_maps(lab, [clips[0]] * 2, metric, "gray").data
    assert len(levels) == AREA
    assert any(levels) == (metric == "cambi")


def decibels(values):
    return -10 * math.log10(fmean(values))


def vif_bits_lost(scores):
    lost = (
        scores[f"integer_vif_den_scale{i}"] - scores[f"integer_vif_num_scale{i}"] for i in range(4)
    )
    return fmean(bits * 4**scale / AREA for scale, bits in enumerate(lost))


# The metric's options, a pooling of its map, and what that equals.
POOLINGS = {
    "psnr": ("", decibels, lambda s: s["psnr_y"]),
    "psnr_hvs": ("", decibels, lambda s: s["psnr_hvs"]),
    "xpsnr": ("", decibels, lambda s: s["xpsnr_y"]),
    "ssim": ("", fmean, lambda s: 1 - s["ssim"]),
    "vif": (r"\:debug=true", fmean, vif_bits_lost),
    "cambi": (r"\:topk=1", fmean, lambda s: s["cambi_topk_1"]),
    "butteraugli": (
        "",
        lambda values: (max(values), fmean(v**3 for v in values) ** (1 / 3)),
        lambda s: (s["butteraugli_max"], s["butteraugli_3norm"]),
    ),
}


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv422p10le"])
@pytest.mark.parametrize("metric", POOLINGS)
def test_the_floats_pool_back_to_the_score(lab, clips, metric, pixels):
    options, pool, expected = POOLINGS[metric]
    before = f"[0]lutyuv=u=val+3:v=val-5,format={pixels}[d];[1]format={pixels}[r];[d][r]"
    maps = make_maps(lab, clips, metric, "float", f"feature='name={metric}{options}'", before)
    assert pool(maps.floats) == pytest.approx(expected(maps.scores[0]), rel=2e-5)


def test_an_even_error_gives_cvvdps_own(lab, tmp_path):
    """Two flat pictures differ only in the baseband, and alike everywhere."""
    before = "[0]lutyuv=y=100:u=128:v=128[d];[1]lutyuv=y=100:u=140:v=128[r];[d][r]"
    maps = make_maps(
        lab, [write_clip(tmp_path / "c.y4m", (32, 32), 2)] * 2, "cvvdp", "float", "", before
    )
    for value in min(maps.floats), max(maps.floats):
        jod = 10 - 0.0439569391 * value**0.9302042723
        assert 10 - jod == pytest.approx(10 - maps.scores[0]["cvvdp"], rel=0.02)


def test_adm_shows_the_share_of_detail_that_is_lost(lab, clips):
    """At half the contrast, half of what a flat picture loses is lost."""

    def lost(contrast):
        before = f"[0]format=yuv420p10le,lutyuv=y=400+(val-400)*{contrast}[d];[d][1]"
        return fmean(make_maps(lab, [clips[1]] * 2, "adm", "float", before=before).floats)

    assert lost(0.5) / lost(0) == pytest.approx(0.5, abs=0.01)


def documented_scales(repo_root):
    rows = re.findall(
        r"^\| `(\w+)` \|.*\| ([\d.]+) \| (linear|root) \|$",
        (repo_root / "docs/maps.md").read_text(),
        re.MULTILINE,
    )
    return {name: (float(top), 0.5 if curve == "root" else 1) for name, top, curve in rows}


@pytest.mark.parametrize("metric", METRICS)
def test_gray_has_the_documented_scale(lab, clips, repo_root, metric):
    top, power = documented_scales(repo_root)[metric]
    before = "[0]lutyuv=y=100+(val-100)*0.95[d];[d][1]"
    values = make_maps(lab, clips, metric, "float", before=before).floats
    levels = make_maps(lab, clips, metric, "gray", before=before).data
    pairs = set(zip(values, levels, strict=True))
    assert len(set(levels)) > 20
    assert max(abs(255 * min(max(v, 0) / top, 1) ** power - level) for v, level in pairs) < 0.501


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(
    ("style", "size", "pixels", "wave"),
    [("overlay", "251x77", "yuv420p", "32"), ("float", "1333x35", "yuv422p10le", "64")],
)
def test_a_gpu_paints_the_same_bytes(lab, clips, mock_env, metric, style, size, pixels, wave):
    env = {**mock_env, "MOCK_WAVE": wave}
    check_backend(lab, clips, metric, style, "hip", before=scaled(size, pixels), env=env)


def test_cvvdps_strips_join_up(lab, clips, mock_env):
    before = scaled("24x1100", "yuv420p")
    check_backend(lab, clips, "cvvdp", "heat", "hip", before=before, env=mock_env)


@pytest.mark.parametrize("metric", METRICS)
def test_every_instruction_set_paints_the_same_bytes(lab, clips, metric):
    def paint(**variables):
        before = scaled("251x77", "yuv420p")
        maps = make_maps(lab, clips, metric, "float", before=before, env=os.environ | variables)
        return hashlib.sha256(maps.data).hexdigest()

    assert paint(VMAF_HIP_CPU="base") == paint(VMAF_HIP_CPU="avx2") == paint()


def lightness(luma, cb, cr, weights):
    """CIE's, of a BT.709 colour on an sRGB screen, for an eye that weighs the primaries so."""
    y, u, v = (luma - 16) / 219, (cb - 128) / 224, (cr - 128) / 224
    signals = (y + 1.5748 * v, y - 0.1873 * u - 0.4681 * v, y + 1.8556 * u)
    light = [s / 12.92 if s < 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in signals]
    total = sum(w * part for w, part in zip(weights, light, strict=True))
    return 116 * total ** (1 / 3) - 16 if total > 0.008856 else 903.3 * total


def test_the_colours_rise_evenly_for_any_eye(lab, tmp_path):
    """Each square of four pixels has the next level."""
    inputs = [write_clip(tmp_path / "strip.y4m", (512, 2))] * 2
    source = (
        "[0]format=gray16le,geq=lum='floor(X/2)*25.7'[d];[1]format=gray16le,geq=lum=0[r];[d][r]"
    )
    assert make_maps(lab, inputs, "psnr", "gray", before=source).data[:512:2] == bytes(range(256))
    heat = make_maps(lab, inputs, "psnr", "heat", before=source).data
    colours = list(zip(heat[:512:2], heat[1024:1280], heat[1280:], strict=True))
    normal, without_red, without_green = (
        (0.2126, 0.7152, 0.0722),
        (0.11, 0.78, 0.11),
        (0.3, 0.67, 0.03),
    )
    for level, colour in enumerate(colours):
        assert lightness(*colour, normal) == pytest.approx(97 * level / 256, abs=1)
    for eye in without_red, without_green:
        assert all(b - a > 2 for a, b in pairwise(lightness(*c, eye) for c in colours[::15]))


@pytest.mark.parametrize("backend", ["cpu", "hip"])
@pytest.mark.parametrize("metric", ["psnr", "cvvdp"])
def test_an_overlay_shows_each_frames_own_picture(lab, mock_env, tmp_path, metric, backend):
    """cvvdp scores its first frames only once later ones have come."""
    count = 12
    clip = write_clip(tmp_path / "clip.y4m", (16, 8), count)
    options = f"backend={backend}:in_flight=2"
    data = make_maps(lab, [clip, clip], metric, "overlay", options, env=mock_env).data
    expected = b"".join(
        bytes(16 + (texture(x, y, frame) - 16) * 3 // 8 for y in range(8) for x in range(16))
        + bytes([128] * 64)
        for frame in range(count)
    )
    assert data == expected


def test_a_models_feature_is_mapped_and_the_log_stays_as_it_is(lab, clips, models):
    def scores(options):
        return scores_of(lab.score(*clips, metrics=options).log)

    assert scores("map=adm") == scores("")
    with_psnr = scores("map=psnr")[0]
    assert with_psnr.items() > scores("")[0].items()
    assert "psnr_y" in with_psnr
