# SPDX-License-Identifier: LGPL-2.1-or-later
"""vmaf-hip score on whole sets: folders, stills, raw YUV, a row's own settings, and segments."""

import csv
import shutil

import pytest
from score_lab import PSNR, ScoreLab


@pytest.fixture
def lab(tool, ffmpeg, tmp_path):
    lab = ScoreLab(tool, ffmpeg, tmp_path)
    lab.source()
    return lab


def copy(lab, source, *names):
    for name in names:
        (lab.folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(lab.folder / source, lab.folder / name)


def read_csv(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def test_folders_of_stills(lab):
    for folder, flags in (("png", "%d.png"), ("fine", "%d.jpg"), ("coarse", "%d.jpg")):
        (lab.folder / folder).mkdir()
        lab.make(f"-i master.y4m -frames:v 2 -q:v {len(folder) ** 2 // 4} {folder}/{flags}")
    (lab.folder / "fine/notes.txt").write_text("not a picture")
    (lab.folder / "png/.DS_Store").write_text("nor this")
    job = ("-r", "png", "fine/", "coarse", *PSNR)
    summary = lab.summary(*job)
    encodes = summary["encodes"]
    assert [(e["reference"], e["file"], e["group"]) for e in encodes] == [
        (f"png/{n}.png", f"{group}/{n}.jpg", group) for group in ("fine", "coarse") for n in (1, 2)
    ]
    for encode in encodes:
        size = (lab.folder / encode["file"]).stat().st_size
        assert (encode["bytes"], encode["bpp"]) == (size, pytest.approx(8 * size / 192 / 108))
        assert "kbps" not in encode
    means = {mean["group"]: mean["scores"]["psnr_y"] for mean in summary["means"]}
    assert means["coarse"] == pytest.approx(sum(e["scores"]["psnr_y"] for e in encodes[2:]) / 2)
    assert summary["bd_rates"] == []
    lines = lab.score(*job, "--summary", "s.md").stdout.splitlines()
    assert " ".join(lines[0].split()) == "file reference group size bytes bpp psnr_y status"
    assert lines[6].split()[:2] == ["mean", "coarse"]
    assert f"{means['coarse']:.3f}  2 of 2" in lines[6]
    lab.score(*job, "--summary", "s.md")


def test_files_pair_by_their_stems(lab):
    copy(lab, "master.y4m", *(f"in/{n}.y4m" for n in ("a", "a_2", "b", "x/c", "y/c", "z/d", "d")))
    names = "a.mp4", "a_2.mp4", "a_2_qp9.mp4", "a_qp9.mp4", "ab.mp4", "c.mp4", "y/c.mp4", "z/d.mp4"
    copy(lab, lab.encode("one.mp4"), *(f"in/out/{name}" for name in names))
    encodes = lab.encodes("-r", "in", "in/out", *PSNR, status=1)
    assert {e["file"][7:]: (e["reference"][3:], e["status"]) for e in encodes} == {
        "a.mp4": ("a.y4m", "passed"),
        "a_qp9.mp4": ("a.y4m", "passed"),
        "a_2.mp4": ("a_2.y4m", "passed"),
        "a_2_qp9.mp4": ("a_2.y4m", "passed"),
        "y/c.mp4": ("y/c.y4m", "passed"),
        "z/d.mp4": ("z/d.y4m", "passed"),
        "ab.mp4": ("ab.*", "failed"),
        "c.mp4": ("c.*", "failed"),
        "b.*": ("b.y4m", "failed"),
        "c.*": ("x/c.y4m", "failed"),
        "d.*": ("d.y4m", "failed"),
    }
    assert all("this stem" in e["errors"][0] for e in encodes if e["status"] == "failed")
    assert len(lab.encodes("-r", "master.y4m", "in/out/y", "in/out/z", *PSNR)) == 2


def test_names_that_are_spelt_otherwise_still_pair(lab):
    pairs = {"bird.MP4": "Bird.y4m", "cat.mp4": "cat.y4m", "Cat.mp4": "Cat.y4m"}
    pairs |= {"Dog_qp9.mp4": "Dog_192x108_25.y4m", "two.mp4": "two.mp4", "two.mkv": "two.mkv"}
    copy(lab, "master.y4m", *(f"in/{name}" for name in pairs.values()))
    copy(lab, lab.encode("one.mp4"), *(f"out/{name}" for name in pairs))
    encodes = lab.encodes("-r", "in", "out", *PSNR)
    assert {e["file"][4:]: e["reference"][3:] for e in encodes} == pairs


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("Bird_416x240_50.yuv", "416x240 yuv420p 50"),
        ("Bird_416x240_60fps_10bit_420.yuv", "416x240 yuv420p10le 60"),
        ("Bird_416x240p_5994_12b_P444.yuv", "416x240 yuv444p12le 60000/1001"),
        ("Bird_416x240_29.97_yuv422p10le.yuv", "416x240 yuv422p10le 30000/1001"),
        ("Bird2_416x240_10_400.yuv", "416x240 gray 25/1"),
        ("bird_cif_24fps.raw", "cif yuv420p 24"),
        ("bird_720p50.YUV", "1280x720 yuv420p 50"),
    ],
)
def test_what_a_raw_name_tells(lab, name, flags):
    with open(lab.folder / name, "wb") as file:
        file.truncate(0 if "416" not in name else 416 * 240 * 12)
    size, pixels, rate = flags.split()
    command = lab.score("-r", name, "master.y4m", "-n").stdout
    assert f"-video_size {size} -pixel_format {pixels} -framerate {rate} -i" in command
    command = lab.score("-r", name, "master.y4m", "-n", "--raw-rate=7", "--raw-size=8x8").stdout
    assert f"-video_size 8x8 -pixel_format {pixels} -framerate 7 -i" in command


@pytest.mark.parametrize(
    ("raw", "coded"),
    [("420p", "420p10le"), ("420p10le", "420p"), ("444p", "444p"), ("420p12le", "420p12le")],
)
def test_raw_video_takes_the_rest_from_its_partner(lab, raw, coded):
    lab.make(f"-r 50 -i master.y4m -pix_fmt yuv{raw} -c:v ffv1 source.mkv")
    lab.make(f"-i source.mkv bare.yuv -pix_fmt yuv{coded} -vf gblur -c:v ffv1 soft.mkv")
    assert "-framerate 50/1" in lab.score("-r", "bare.yuv", "soft.mkv", "-n").stdout
    for order in (1, -1):
        ours, truth = (
            lab.encodes("-r", *(source, "soft.mkv")[::order], *PSNR)[0]["scores"]
            for source in ("bare.yuv", "source.mkv")
        )
        assert ours == truth


def test_a_raw_size_that_cannot_be_right_is_refused(lab):
    lab.make("-i master.y4m bare.yuv")
    small = lab.encode("small.mp4", "-s 100x56")
    assert "no whole number of 100x56" in lab.score("-r", "bare.yuv", small, status=1).stdout


def test_a_bare_bitstream_runs_at_its_sources_rate(lab):
    lab.make("-i master.y4m Bird_192x108_50.yuv")
    lab.make("-r 50 -i master.y4m -c:v libsvtav1 -preset 12 av1.ivf")
    lab.make("-i av1.ivf -c copy av1.obu")
    job = ("-r", "Bird_192x108_50.yuv", "av1.ivf", "av1.obu", *PSNR, "--segments", "0.1")
    boxed, bare = lab.encodes(*job)
    assert boxed["kbps"] == pytest.approx(boxed["bytes"] * 8 / 1000 / 0.2)
    assert bare["kbps"] == pytest.approx(boxed["kbps"], rel=0.02)
    assert [[part["frames"] for part in e["segments"]] for e in (boxed, bare)] == [[5, 5]] * 2


@pytest.mark.parametrize("rate", [25, 50])
def test_an_encoder_that_was_not_told_a_raw_sources_rate(lab, rate):
    source = f"Bird_192x108_{rate}.yuv"
    lab.make(f"-i master.y4m {source}")
    lab.make("-r 30 -i master.y4m -c:v mpeg4 -q:v 2 default.mp4")
    (encode,) = lab.encodes("-r", source, "default.mp4", *PSNR)
    assert encode["kbps"] == pytest.approx(encode["bytes"] * 8 / 1000 * rate / 10)


def test_a_rows_own_settings(lab):
    copy(lab, lab.encode("a.mp4"), "b.mp4", "c.mp4", "d.mp4")
    lab.encode("negative.mp4", "-q:v 5 -vf negate")
    lab.make("-i master.y4m -pix_fmt nv12 bare.yuv")
    (lab.folder / "pairs.csv").write_text(
        "reference,encode,Fail below,--fail-above,reference_filter,distorted-filter,"
        "raw format,crf\n"
        "master.y4m,a.mp4,,,,,,5\n"
        "master.y4m,b.mp4,20\n"
        "master.y4m,c.mp4,psnr_y=20|psnr_cb@min=70\n"
        "master.y4m,d.mp4,20,psnr_y@segment=21\n"
        'master.y4m,negative.mp4,20,,"negate,null"\n'
        "master.y4m,negative.mp4,20,,,negate\n"
        "bare.yuv,a.mp4,20,,,,nv12\n"
    )
    job = ("--pairs", "pairs.csv", *PSNR, "--fail-below", "psnr_y=59", "--segments", "1")
    for batch in ("1", "9"):
        encodes = lab.encodes(*job, "--batch", batch, status=3)
        assert [[error.split(" is ")[0] for error in e["errors"]] for e in encodes[:3]] == [
            ["fail_below: psnr_y"],
            [],
            ["fail_below: psnr_cb"],
        ]
        assert [e["status"] for e in encodes[3:]] == ["missed", "passed", "passed", "passed"]
    assert encodes[6]["scores"] == encodes[0]["scores"]
    assert encodes[4]["settings"]["psnr_y"]["reference_filter"] == "negate,null"
    assert "these columns are ignored: 'crf'" in lab.score(*job, "-n").stderr


def test_a_limit_may_have_a_spreadsheets_decimal_comma(lab):
    (lab.folder / "pairs.csv").write_text("ref;encode;fail_above\nmaster.y4m;master.y4m;59,5\n")
    assert "the limit is 59.5" in lab.score("--pairs", "pairs.csv", *PSNR, status=3).stdout


@pytest.mark.parametrize(
    ("title", "cell", "cause"),
    [
        ("fail_below", "vmfa=3", "vmfa"),
        ("fail_below", '"psnr_y=30,5"', "must be a number"),
        ("fail_below", "psnr_y@segment=3", "needs --segments"),
        ("distorted_filter", "null,negate", "'negate' has no title above it"),
        ("raw_size,raw size", "1x1,2x2", "second column"),
    ],
)
def test_a_bad_setting_is_refused(lab, title, cell, cause):
    (lab.folder / "pairs.csv").write_text(f"ref,encode,{title}\nmaster.y4m,master.y4m,{cell}\n")
    assert cause in lab.score("--pairs", "pairs.csv", *PSNR, status=1).stderr


def test_segments(lab):
    lab.encode("dip.mp4", "-q:v 2 -vf gblur=3:enable='between(n,4,7)'")
    job = ("-r", "master.y4m", "dip.mp4", *PSNR, "--segments", "0.16")
    frames = lab.filter_log("dip.mp4", "master.y4m", "feature=name=psnr:model=''")["frames"]
    each = [frame["metrics"]["psnr_y"] for frame in frames]
    expected = [sum(part) / len(part) for part in (each[:4], each[4:8], each[8:])]
    (encode,) = lab.encodes(*job, "--fail-below", f"psnr_y@segment={expected[1] - 0.01}")
    assert [part["scores"]["psnr_y"] for part in encode["segments"]] == pytest.approx(expected)
    gate = ("--fail-below", f"psnr_y@segment={expected[1] + 0.01}|psnr_y={expected[1] + 0.01}")
    done = lab.score(*job, "gone.mp4", *gate, "--summary", "s.csv", status=1)
    assert f"0.16 s ({expected[1]:.2f})  missed" in done.stdout
    rows = read_csv(lab.folder / "s.csv")
    assert [(row["frameNum"], row["frames"]) for row in rows] == [
        ("0", "4"),
        ("4", "4"),
        ("8", "2"),
        ("", ""),
    ]
    assert [float(row["psnr_y"]) for row in rows[:3]] == pytest.approx(expected, abs=1e-6)
    assert "needs --segments" in lab.score(*job[:-2], *gate, status=2).stderr


def test_scenes(lab):
    clips = "testsrc2=s=192x108:d=0.8[a];smptebars=s=192x108:d=1.2[b];[a][b]concat,format=yuv420p"
    lab.make(f"-filter_complex {clips} two.y4m")
    job = ("-r", "two.y4m", lab.encode("two.mp4", source="two.y4m"), *PSNR, "--segments", "scenes")
    (encode,) = lab.encodes(*job)
    assert [(s["frameNum"], s["frames"]) for s in encode["segments"]] == [(0, 20), (20, 30)]
    assert list(encode["scores"]) == ["psnr_y", "psnr_cb", "psnr_cr"]
