# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the kernel harness does not reach: libvmaf's own numbers, wide windows, and messages."""

import json
import subprocess

import pytest


def terraces(width, height, band):
    """Steps of one level, `band` pixels wide, from black to white, with a few specks."""
    rows = (
        bytes(16 + (x + y // 3) // band % 220 + (x * y % 97 == 1) for x in range(width))
        for y in range(height)
    )
    return b"".join(rows)


def checks(width, height, side, left):
    """Black and white squares, whose edges ring below zero when they are shrunk."""
    columns = range(left, left + width)
    return bytes(255 * ((x // side + y // side) % 2) for y in range(height) for x in columns)


@pytest.fixture
def run(ffmpeg, mock_env, tmp_path):
    """Scores two gray pictures, enlarged `zoom` times. Gives the scores, or None, and stderr.

    The pictures are shifted or unlike on purpose, so the guard is off.
    """

    def score(feature, size, pictures, backend="cpu", zoom=1):
        command = [ffmpeg, "-nostdin", "-v", "warning"]
        for name, samples in zip(("distorted", "reference"), pictures, strict=True):
            (tmp_path / name).write_bytes(samples)
            command += ["-f", "rawvideo", "-pix_fmt", "gray", "-s", "{}x{}".format(*size)]
            command += ["-i", name]
        enlarge = f"scale={zoom}*iw:{zoom}*ih:flags=neighbor"
        escaped = feature.replace(":", r"\:")
        graph = (
            f"[0]{enlarge}[d];[1]{enlarge}[r];[d][r]vmaf_hip=model='':feature='name={escaped}'"
            f":backend={backend}:guard=0:precision=max:log_fmt=json:log_path=log.json"
        )
        command += ["-lavfi", graph, "-f", "null", "-"]
        done = subprocess.run(
            command, cwd=tmp_path, env=mock_env, capture_output=True, text=True, check=False
        )
        if done.returncode:
            return None, done.stderr
        return json.loads((tmp_path / "log.json").read_text())["frames"][0]["metrics"], done.stderr

    return score


SIZE = (480, 270)
BANDED = (terraces(*SIZE, 3), terraces(*SIZE, 2))
CHECKED = (checks(*SIZE, 13, 1), checks(*SIZE, 13, 0))
V1 = "cambi_high_res_speedup=1080:cambi_vis_lum_threshold=0.06:cambi_max_val=17"

# Each with what libvmaf 3.2 logs.
RECORDED = [
    ("cambi", BANDED, 2, {"cambi": 13.723305443193277}),
    (f"cambi:{V1}", BANDED, 4, {"cambi_hrs_1080_cmxv_17_vlt_0.06": 14.048788528811595}),
    (
        "cambi:eotf=pq:max_log_contrast=3:window_size=127:topk=0.05",
        BANDED,
        2,
        {"cambi_eotf_pq_mlc_3_topk_0.05_ws_127": 12.867338759081793},
    ),
    (
        "cambi:full_ref=true:enc_width=701:enc_height=403:src_width=1001:src_height=563",
        BANDED,
        2,
        {
            "cambi_ench_403_encw_701_srch_563_srcw_1001": 14.911526335462083,
            "cambi_source": 3.9051841034990824,
            "cambi_full_reference": 11.006342231963,
        },
    ),
    (
        "cambi:tvi_threshold=0.005:cambi_vis_lum_threshold=20:cambi_max_val=0.5:full_ref=true",
        BANDED,
        2,
        {"cambi_cmxv_0.5_vlt_20_tvit_0.005": 0.5, "cambi_source": 0.5, "cambi_full_reference": 0.5},
    ),
    (
        "float_ssim:enable_lcs=true",
        BANDED,
        2,
        {
            "float_ssim": 0.8404332399368286,
            "float_ssim_l": 0.8557067513465881,
            "float_ssim_c": 0.9802349209785461,
            "float_ssim_s": 0.9857953190803528,
        },
    ),
    ("float_ssim:scale=7:enable_db=true", CHECKED, 1, {"float_ssim": 14.687772346637262}),
    ("float_ms_ssim:enable_db=true", BANDED, 1, {"float_ms_ssim": 6.6244000953871085}),
    ("float_ms_ssim", CHECKED, 1, {"float_ms_ssim": 0.9272130447919404}),
]


@pytest.mark.parametrize(
    ("feature", "pictures", "zoom", "expected"), RECORDED, ids=[case[0] for case in RECORDED]
)
def test_scores_are_libvmafs(run, feature, pictures, zoom, expected):
    cpu, _ = run(feature, SIZE, pictures, "cpu", zoom)
    assert list(cpu) == list(expected)
    assert cpu == pytest.approx(expected, rel=0, abs=1e-11)
    assert run(feature, SIZE, pictures, "hip", zoom)[0] == cpu


# libvmaf refuses windows above 65. The CPU and the GPU count in two unrelated ways. These sizes
# give each kernel its widest window, and the one after it.
@pytest.mark.parametrize(
    ("size", "window_size"),
    [
        ((12000, 24), 16),
        ((12000, 24), 17),
        ((12000, 24), 32),
        ((12000, 24), 33),
        ((12000, 24), 63),
        ((12000, 24), 127),
        ((24, 12000), 63),
        ((24, 12000), 64),
        ((24, 12000), 127),
    ],
)
def test_wide_cambi_windows_agree_across_backends(run, size, window_size):
    width, height = size
    row = bytes(30 + x // 11 % 2 for x in range(width))
    pictures = (row * height,) * 2
    feature = f"cambi:window_size={window_size}:topk=0.3"
    cpu, _ = run(feature, size, pictures)
    assert min(cpu.values()) > 0
    assert run(feature, size, pictures, "hip")[0] == cpu


@pytest.mark.parametrize(
    ("feature", "size", "words"),
    [
        ("cambi", (215, 215), "at least 216, not 215x215"),
        ("cambi:enc_width=200:enc_height=200", SIZE, "at least 216, not 200x200"),
        ("cambi:window_size=127", (12100, 8), "the limit is 255"),
        ("cambi:heatmaps_path=/dev/null/maps", SIZE, "in '/dev/null/maps': Not a directory"),
        ("cambi:eotf=hlg", SIZE, "unknown eotf 'hlg'; known: bt1886, pq"),
        ("cambi:full_ref=true:src_width=640:src_height=200", SIZE, "one way and smaller the other"),
        ("float_ssim", (10, 11), "at least 11x11"),
        ("float_ssim:scale=10", (108, 200), "leaves 10x20"),
        ("float_ms_ssim", (176, 175), "at least 176x176"),
    ],
)
def test_a_refusal_names_its_cause(run, feature, size, words):
    scores, messages = run(feature, size, (bytes(size[0] * size[1]),) * 2)
    assert scores is None
    assert words in messages


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("enc_width=320", "no effect unless both are given"),
        ("cambi_high_res_speedup=720", "use 1080, 1440 or 2160"),
    ],
)
def test_a_cambi_option_without_effect_gets_a_warning(run, option, words):
    scores, messages = run(f"cambi:{option}", SIZE, BANDED)
    assert words in messages
    assert list(scores.values()) == list(run("cambi", SIZE, BANDED)[0].values())
