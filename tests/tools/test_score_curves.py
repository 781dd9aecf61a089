# SPDX-License-Identifier: LGPL-2.1-or-later
"""BD-rates and hulls, against SciPy."""

import csv
import ctypes
import math
import random

import pytest
from chunk_lab import run
from scipy.interpolate import PchipInterpolator
from scipy.spatial import ConvexHull
from score_lab import PSNR, ScoreLab

# (kb/s, PSNR) of the example in the README of FAU-LMS/bjontegaard.
PUBLISHED = (
    [(1358.24, 34.851), (2486.44, 36.845), (4593.60, 38.615), (9487.76, 40.037)],
    [(1356.24, 34.987), (2451.52, 36.970), (4469.00, 38.651), (9787.80, 40.121)],
)


def scipy_bd_rate(anchor, test):
    low, high = max(anchor[0][1], test[0][1]), min(anchor[-1][1], test[-1][1])
    areas = [
        PchipInterpolator([q for _, q in curve], [math.log(r) for r, _ in curve]).integrate(
            low, high
        )
        for curve in (anchor, test)
    ]
    return 100 * math.expm1((areas[1] - areas[0]) / (high - low))


class Point(ctypes.Structure):
    _fields_ = (("rate", ctypes.c_double), ("quality", ctypes.c_double), ("id", ctypes.c_int))


@pytest.fixture(scope="module")
def curves(repo_root, tmp_path_factory):
    """Ours, compiled alone, since no encode has a published point's exact rate."""
    library = tmp_path_factory.mktemp("curves") / "curves.so"
    run(
        "cc",
        "-shared",
        "-fPIC",
        "-Ihip",
        "hip/scores/curves.c",
        "-lm",
        "-o",
        library,
        cwd=repo_root,
    )
    return ctypes.CDLL(library)


@pytest.fixture(scope="module")
def bd_rate(curves):
    function = curves.vh_bd_rate
    function.restype = ctypes.c_double
    return lambda *curves: function(*(a for c in curves for a in ((Point * len(c))(*c), len(c))))


def test_published_points(bd_rate):
    assert bd_rate(*PUBLISHED) == pytest.approx(scipy_bd_rate(*PUBLISHED), abs=1e-9)


@pytest.mark.parametrize(
    ("qualities", "left"),
    [
        ([90, 99.5, 99.4, 99.9], [90, 99.5]),
        ([90, 99.4, 99.3, 99.9], [90, 99.4, 99.3, 99.9]),
        ([90, 99.6, 99.6, 100, 100], [90, 99.6, 100]),
    ],
)
def test_saturated_points(curves, qualities, left):
    points = (Point * len(qualities))(*enumerate(qualities, 1))
    count = curves.vh_drop_saturated(points, len(points))
    assert [point.quality for point in points[:count]] == left


def test_two_points_make_a_line(bd_rate):
    pair = PUBLISHED[0][::3], PUBLISHED[1]
    assert bd_rate(*pair) == pytest.approx(scipy_bd_rate(*pair), abs=1e-9)


def test_uneven_curves(bd_rate):
    chance = random.Random(1)

    def curve():
        rates = sorted(chance.uniform(100, 9000) for _ in range(chance.randint(4, 9)))
        inner = sorted(chance.uniform(30, 90) for _ in rates[2:])
        return list(
            zip(rates, [chance.uniform(0, 29), *inner, chance.uniform(91, 99)], strict=True)
        )

    for _ in range(300):
        curves = curve(), curve()
        assert bd_rate(*curves) == pytest.approx(scipy_bd_rate(*curves), abs=1e-9)


@pytest.fixture(scope="module")
def lab(tool, ffmpeg, tmp_path_factory):
    lab = ScoreLab(tool, ffmpeg, tmp_path_factory.mktemp("groups"))
    lab.source()
    for q in (2, 3, 4, 5, 9, 14, 20, 31):
        lab.make(f"-i master.y4m -c:v mpeg4 -q:v {q} p{q}.mp4 -c:v mpeg4 -g 1 -q:v {q} i{q}.mp4")
    return lab


def grouped(lab, first, second, *flags):
    groups = ("--group", "a", *first.split(), "--group", "b", *second.split())
    return lab.summary("-r", "master.y4m", *[w + ".mp4" * w[-1].isdigit() for w in groups], *flags)


def points(summary, group, key, sign=1):
    encodes = [encode for encode in summary["encodes"] if encode["group"] == group]
    return sorted((encode["kbps"], sign * encode["scores"][key]) for encode in encodes)


def test_groups_get_bd_rates(lab):
    summary = grouped(lab, "p2 p20 p9 p4", "i31 i2 i5 i9 i14", *PSNR, "-m", "butteraugli")
    ours = {entry["metric"]: entry["percent"] for entry in summary["bd_rates"]}
    for key, sign in (("psnr_y", 1), ("butteraugli_max", -1)):
        expected = scipy_bd_rate(points(summary, "a", key, sign), points(summary, "b", key, sign))
        assert ours[key] == pytest.approx(expected, abs=1e-9)
    assert ours["psnr_y"] > 10


def test_the_hull_leaves_out_wasteful_encodes(lab):
    summary = grouped(lab, "p2 i4 p5 i9 p14 i20 p31", "p2", *PSNR)
    corners = points(summary, "a", "psnr_y")
    corners.append((corners[-1][0] * 10, 0))
    corners.append((corners[-1][0], max(quality for _, quality in corners)))
    corners.append((corners[0][0], 0))
    expected = {corners[index][0] for index in ConvexHull(corners).vertices if index < 7}
    assert 2 < len(expected) < 7
    assert {e["kbps"] for e in summary["encodes"][:7] if e["on_hull"]} == expected


@pytest.mark.parametrize(
    ("second", "reason"),
    [
        ("i2 i5 i9", "'b' has too few points"),
        ("i9 i14 i20 i31", "do not overlap"),
        ("i9 p9 p4 p2", "'b' does not rise"),
    ],
)
def test_a_reason_in_place_of_a_number(lab, second, reason):
    entry = grouped(lab, "p2 p3 p4 p5", second, *PSNR)["bd_rates"][0]
    assert entry["percent"] is None
    assert reason in entry["reason"]


@pytest.fixture(scope="module")
def test_set(lab):
    for folder in ("set", "inter", "intra"):
        (lab.folder / folder).mkdir()
    for name, flags in (("one", "-frames:v 4"), ("two", "-frames:v 4 -vf negate,hflip,gblur")):
        lab.make(f"-i master.y4m {flags} set/{name}.y4m")
        outputs = "-q:v {0} inter/{1}_{0}.m4v -g 1 -q:v {0} intra/{1}_{0}.m4v"
        lab.make(f"-i set/{name}.y4m", *(outputs.format(q, name) for q in (3, 6, 12, 24)))
    return "-r", "set", "inter", "intra"


def expected_rates(summary, quality):
    """For each reference, and then their mean."""
    rates = [
        scipy_bd_rate(
            *(
                sorted(
                    (e["kbps"], quality(e["scores"]))
                    for e in summary["encodes"]
                    if (e["reference"], e["group"]) == (reference, group)
                )
                for group in ("inter", "intra")
            )
        )
        for reference in ("set/one.y4m", "set/two.y4m")
    ]
    return pytest.approx([*rates, sum(rates) / 2], abs=1e-6)


def rates_of(summary, key):
    return [rate["percent"] for rate in summary["bd_rates"] if rate["metric"] == key]


def test_the_table_of_a_test_set(lab, test_set):
    summary = lab.summary(*test_set, *PSNR, "--bd-rates", "bd.csv")
    assert [rate["reference"] for rate in summary["bd_rates"][::4]][1:] == ["set/two.y4m", None]
    with open(lab.folder / "bd.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["reference"] for row in rows] == ["set/one.y4m", "set/two.y4m", "mean"]
    for key, quality in {
        "psnr_cb": lambda s: s["psnr_cb"],
        "psnr_yuv": lambda s: (6 * s["psnr_y"] + s["psnr_cb"] + s["psnr_cr"]) / 8,
    }.items():
        assert rates_of(summary, key) == expected_rates(summary, quality)
        assert [float(row[key]) for row in rows] == expected_rates(summary, quality)

    baseline = ("--baseline", "summary.json", "--max-drop", "psnr_y=0")
    done = lab.score(*test_set, *PSNR, *baseline, "--summary", "s.csv", "--bd-rates", "bd.md")
    cells = ["mean", "intra", "inter", *(f"{r['percent']:+.2f}%" for r in summary["bd_rates"][8:])]
    assert cells in [line.split() for line in done.stdout.splitlines()]
    assert f"| {' | '.join(cells)} |" in (lab.folder / "bd.md").read_text()
    with open(lab.folder / "s.csv", newline="") as file:
        last = list(csv.DictReader(file))[-1]
    assert [last["bd_rate_psnr_y"], last["mean_bd_rate_psnr_y"]] == [r["psnr_y"] for r in rows[1:]]


def test_the_weights_of_aoms_test_conditions(lab, test_set, models):
    summary = lab.summary(*test_set, "--preset", "aom_ctc_v1.0", "--size", "192x176")

    def apsnr(s):
        errors = [10 ** (s[f"apsnr_{plane}"] / -10) for plane in ("y", "cb", "cr")]
        return -10 * math.log10((3 * errors[0] + sum(errors)) / 6)

    assert rates_of(summary, "apsnr_yuv") == expected_rates(summary, apsnr)
    assert rates_of(summary, "psnr_yuv") == expected_rates(
        summary, lambda s: (14 * s["psnr_y"] + s["psnr_cb"] + s["psnr_cr"]) / 16
    )


def test_a_saturated_curve_still_gives_a_number(lab, models):
    """Sharpening takes VMAF to its ceiling."""
    for name, sharpness in (("s2", 2), ("s3", 2.5)):
        lab.encode(
            f"{name}.mp4", f"-q:v 1 -qmin 1 -vf lutyuv=y=(val-128)*1.{int(sharpness * 10)}+128"
        )
    summary = grouped(lab, "p31 p9 s2 s3", "i31 i14 i9 i5", "-m", "vmaf")
    anchor = points(summary, "a", "vmaf")
    assert anchor[2][1] >= max(99.5, anchor[3][1])
    expected = scipy_bd_rate(anchor[:3], points(summary, "b", "vmaf"))
    assert summary["bd_rates"][0]["percent"] == pytest.approx(expected, abs=1e-9)
