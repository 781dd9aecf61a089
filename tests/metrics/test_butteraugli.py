# SPDX-License-Identifier: LGPL-2.1-or-later
"""What Butteraugli's harness does not reach: light in cd/m2, errors, ladders and chunks."""

import math

import pytest
from feature_lab import FeatureLab

KEYS = ["butteraugli_max", "butteraugli_3norm", "butteraugli_pnorm"]


@pytest.fixture
def lab(build_dir, mock_env, tmp_path):
    return FeatureLab(build_dir, tmp_path, mock_env)


def flat_distance(first, second):
    """Between two flat greys in cd/m2, which have only a low band and no masking."""

    def low_band(light):
        cones = [(1.011002, 1.755748), (1.014232, 1.755748), (0.244801, 12.226455)]
        red, green, blue = (
            19.245013 * math.log(gain * light + dark + 9.971064) for gain, dark in cones
        )
        y = red + green
        return 182.9334 * (red - green), 13.28767 * y, 41.84107 * (blue - 0.362267 * y)

    sizes = 0.85 + 0.5
    return sizes * math.dist(low_band(first), low_band(second)) * 3.522047 / 14.099949


def pq_light(signal):
    root = signal ** (32 / 2523)
    return 10000 * ((root - 0.8359375) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610)


@pytest.mark.parametrize(
    ("feature", "transfer", "light"),
    [
        ("butteraugli", "bt709", lambda signal: 203 * signal**2.4),
        ("butteraugli:intensity_target=80", "bt709", lambda signal: 80 * signal**2.4),
        ("butteraugli", "smpte2084", pq_light),
    ],
)
def test_flat_greys_are_as_far_apart_as_their_light(lab, feature, transfer, light):
    for name, level in (("d.y4m", 170), ("r.y4m", 180)):
        planes = bytes([level]) * 32 * 16 + bytes([128]) * 32 * 16 * 2
        (lab.folder / name).write_bytes(b"YUV4MPEG2 W32 H16 F25:1 C444\nFRAME\n" + planes)
    tag = f"setparams=color_trc={transfer}"
    scores = lab.score(feature, before=f"[0]{tag}[d];[1]{tag}[r];[d][r]")[0]
    expected = flat_distance(light((170 - 16) / 219), light((180 - 16) / 219))
    assert scores == pytest.approx(dict.fromkeys(KEYS, expected), rel=2e-4)


def test_equal_pictures_score_zero(lab):
    lab.make_clips("96x64", 1)
    assert lab.score("butteraugli", distorted="r.y4m")[0] == dict.fromkeys(KEYS, 0)


@pytest.mark.parametrize(
    ("size", "feature", "words"),
    [
        ("64x6", "butteraugli", "butteraugli needs at least 8x8 pixels, not 64x6"),
        ("64x48", "butteraugli:intensity_target=0", "intensity_target"),
        ("64x48", "butteraugli:intensity_target=10001", "intensity_target"),
    ],
)
def test_errors_name_their_cause(lab, size, feature, words):
    lab.make_clips(size, 1)
    inputs = ["-i", "d.y4m", "-i", "r.y4m"]
    done = lab.ffmpeg(*inputs, "-lavfi", lab.graph(feature), "-f", "null", "-", check=False)
    assert done.returncode and words in done.stderr.splitlines()[0]


@pytest.mark.parametrize("backend", ["cpu", "hip"])
def test_each_rung_equals_a_run_of_its_own(lab, backend):
    lab.make_clips("96x64", 4)
    alone = [lab.score("butteraugli", distorted=name) for name in ("d.y4m", "e.y4m")]
    assert alone[0] != alone[1]
    assert lab.score_ladder("butteraugli", f":backend={backend}") == alone


def test_chunks_merge_into_the_single_run(lab):
    lab.make_clips("96x64", 12)
    feature = "butteraugli:intensity_target=80"
    assert lab.score_chunks(feature, 3) == lab.score(feature)
