# SPDX-License-Identifier: LGPL-2.1-or-later
"""vmaf-hip score: its table, its files, its gates and its exit statuses."""

import csv
import json
import os
import pty
import select
import shutil
import signal
import subprocess
import xml.etree.ElementTree as ET

import pytest
from chunk_lab import run
from score_lab import PSNR, ScoreLab

MASTER = ("--reference", "master.y4m")


@pytest.fixture
def lab(tool, ffmpeg, tmp_path):
    lab = ScoreLab(tool, ffmpeg, tmp_path)
    lab.source()
    lab.encode("good.mp4", "-q:v 2")
    return lab


def test_nine_rungs_are_one_short_table_with_the_filters_scores(lab, models):
    rungs = [
        lab.encode(f"{height}p-q{q}.mp4", f"-s {height * 16 // 9}x{height} -q:v {q}")
        for height in (54, 72, 108)
        for q in (3, 8, 20)
    ]
    done = lab.score(*MASTER, *rungs, "--summary", "s.json")
    lines = (done.stdout + done.stderr).splitlines()
    assert len(lines) <= 15
    del lines[10:]
    assert len({line.rindex(" ") for line in lines}) == 1
    summary = json.loads((lab.folder / "s.json").read_text())
    assert summary["format_version"] == 1
    assert [encode["file"] for encode in summary["encodes"]] == rungs
    for encode, line in zip(summary["encodes"], lines[1:], strict=True):
        log = lab.filter_log(encode["file"], "master.y4m")
        for key in ("vmaf", "psnr_hvs", "ssim"):
            assert encode["scores"][key] == log["pooled_metrics"][key]["mean"]
        worst = min(log["frames"], key=lambda frame: frame["metrics"]["vmaf"])
        assert encode["worst_frame"]["frameNum"] == worst["frameNum"]
        assert f" {encode['scores']['vmaf']:.3f} " in line
    assert len(lab.score(*MASTER, *rungs, "--dry-run").stdout.splitlines()) == 1
    assert len(lab.score(*MASTER, *rungs, "--dry-run", "--batch", "4").stdout.splitlines()) == 3


def test_a_printed_command_runs(lab):
    command = lab.score(*MASTER, "good.mp4", *PSNR, "--dry-run").stdout
    assert not list(lab.folder.glob("*.json"))
    assert lab.score(*MASTER, "good.mp4", "-n", "--ffmpeg", "./mine").stdout.startswith("./mine ")
    run("sh", "-c", command, cwd=lab.folder)
    log = json.loads((lab.folder / "batch0-rung0.json").read_text())
    scores = lab.encodes(*MASTER, "good.mp4", *PSNR)[0]["scores"]
    assert log["pooled_metrics"]["psnr_y"]["mean"] == scores["psnr_y"]


def test_two_bad_files_of_twenty_fail_alone(lab):
    lab.encode("whole.mkv")
    names = [f"{n}.mkv" for n in range(20)]
    for name in names:
        shutil.copy(lab.folder / "whole.mkv", lab.folder / name)
    shutil.copy(lab.folder / "master.y4m", lab.folder / "other.y4m")
    os.truncate(lab.folder / "4.mkv", (lab.folder / "4.mkv").stat().st_size * 2 // 3)
    (lab.folder / "13.mkv").unlink()
    rows = [f"{'master' if n < 10 else 'other'}.y4m,{name}\n" for n, name in enumerate(names)]
    (lab.folder / "pairs.csv").write_text("reference,encode\n" + "".join(rows))

    done = lab.score("--pairs", "pairs.csv", *PSNR, "--junit", "junit.xml", status=1)
    assert done.stdout.count(" passed\n") == 18
    assert "\n4.mkv: in doubt (length)" in done.stdout
    assert "\n13.mkv: cannot read it: No such file" in done.stdout
    cases = list(ET.parse(lab.folder / "junit.xml").iter("testcase"))
    assert [case.get("name") for case in cases] == names
    bad = {c.get("name"): e for c in cases for e in c if e.tag in ("failure", "error")}
    assert {name: element.tag for name, element in bad.items()} == {
        "4.mkv": "failure",
        "13.mkv": "error",
    }
    assert all(f"{name}: {e.get('message')}" in done.stdout for name, e in bad.items())


def test_a_rung_that_the_filter_refuses_leaves_the_others(lab):
    lab.encode("small.mp4", "-s 96x54")
    lab.encode("cut.mp4")
    os.truncate(lab.folder / "cut.mp4", 3000)
    names = "good.mp4", "small.mp4", "cut.mp4"
    good, small, cut = lab.encodes(*MASTER, *names, *PSNR, "-s", "scale=off", status=1)
    assert [e["status"] for e in (good, small, cut)] == ["passed", "failed", "failed"]
    assert "moov atom not found" in cut["errors"][0]
    assert small["scores"] == {}
    assert "96x54" in small["errors"][0]


def test_only_the_video_counts(lab, ffprobe):
    lab.make("-f lavfi -i color=s=320x320 -frames:v 1 cover.png")
    lab.make(
        "-i cover.png -f lavfi -i sine=d=3 -i good.mp4 -map 1 -map 0 -map 2 -c:v copy",
        "-disposition:v:0 attached_pic film.mp4",
    )
    plain, film = lab.encodes(*MASTER, "good.mp4", "film.mp4", *PSNR)
    assert film["scores"] == plain["scores"]
    entries = ("-show_entries", "packet=size", "-of", "csv=p=0")
    sizes = run(ffprobe, "-v", "error", *entries, lab.folder / "good.mp4").stdout.split()
    assert film["kbps"] == pytest.approx(sum(map(int, sizes)) * 8 / 1000 / 0.4, rel=1e-12)


def test_a_clips_own_score_stands_for_a_mean(lab):
    metrics = ("-m", "butteraugli", "-m", "cvvdp", "-m", "xpsnr")
    encode = lab.encodes(*MASTER, "good.mp4", *metrics)[0]
    log = lab.filter_log("good.mp4", "master.y4m", "model='':feature=butteraugli|cvvdp|xpsnr")
    for key in ("cvvdp", "xpsnr_y"):
        assert encode["scores"][key] == log["aggregate_metrics"][key]
    assert encode["worst_frame"]["score"] == log["pooled_metrics"]["butteraugli_max"]["max"]


def test_gates(lab):
    lab.encode("poor.mp4", "-q:v 30")
    pair = (*MASTER, "good.mp4", "poor.mp4", *PSNR)
    good, poor = (encode["scores"]["psnr_y"] for encode in lab.encodes(*pair))
    for flag, statuses in (("below", ["passed", "missed"]), ("above", ["missed", "passed"])):
        encodes = lab.encodes(*pair, f"--fail-{flag}", f"psnr_y={(good + poor) / 2}", status=3)
        assert [encode["status"] for encode in encodes] == statuses
        assert [encode["scores"]["psnr_y"] for encode in encodes] == [good, poor]


def test_a_doubt_fails_unless_it_is_allowed(lab):
    pair = (*MASTER, lab.encode("short.mp4", "-frames:v 4"), *PSNR)
    assert "in doubt (length)" in lab.score(*pair, status=3).stdout
    lab.score(*pair, "--allow", "range", status=3)
    assert "length" in lab.score(*pair, "--allow", "range,length").stdout
    assert "length" in [w["code"] for w in lab.encodes(*pair, "--allow", "all")[0]["warnings"]]


def test_baseline(lab):
    pair = (*MASTER, "good.mp4", *PSNR, "-m", "butteraugli")
    lab.score(*pair, "--summary", "before.json")
    against = (*pair, "--baseline", "before.json", "--max-drop")
    lab.score(*against, "psnr_y=0")
    lab.encode("good.mp4", "-q:v 12")
    lab.score(*against, "psnr_y=30")
    for key in ("psnr_y", "butteraugli_max"):
        assert f"max-drop: {key} is" in lab.score(*against, f"{key}=0.5", status=3).stdout
    new = lab.score(lab.encode("new.mp4"), *against, "psnr_y=30", status=3)
    assert "new.mp4: max-drop: the baseline has no encode and" in new.stdout


ODD_NAMES = [
    'a "b" c.mp4',
    "it's; [x],y.mp4",
    "pipe:1.mp4",
    "-i.mp4",
    "=SUM(A1).mp4",
    "<b>&|*%d.mp4",
    "видео 動画.mp4",
]


def test_odd_names_stay_text(lab):
    for name in ODD_NAMES:
        shutil.copy(lab.folder / "good.mp4", lab.folder / name)
    shutil.copy(lab.folder / "master.y4m", lab.folder / "-m: 'x'.y4m")
    job = ("--reference", "-m: 'x'.y4m", *PSNR, "--logs", "a:b %d'", "--", *ODD_NAMES)
    files = ("--junit", "j.xml", "--report", "r.html")
    encodes = lab.encodes(*files, *job)
    assert [encode["file"] for encode in encodes] == ODD_NAMES
    assert all(len(json.loads((lab.folder / e["log"]).read_text())["frames"]) for e in encodes)
    assert [c.get("name") for c in ET.parse(lab.folder / "j.xml").iter("testcase")] == ODD_NAMES
    assert "<b>&" not in (lab.folder / "r.html").read_text()

    table = lab.score("--summary", "s.csv", *job).stdout
    assert all(name in table for name in ODD_NAMES)
    with open(lab.folder / "s.csv", newline="") as file:
        cells = [row["file"] for row in csv.DictReader(file)]
    assert cells == ["'" + name if name[0] in "-=" else name for name in ODD_NAMES]
    lab.score("--summary", "s.md", *job)
    assert r"| \<b\>\&\|\*%d.mp4 |" in (lab.folder / "s.md").read_text()
    run("sh", "-c", lab.score("--dry-run", *job).stdout, cwd=lab.folder)
    assert len(list(lab.folder.glob("batch0-rung*.json"))) == len(ODD_NAMES)


@pytest.mark.parametrize(
    "text",
    [
        "reference,encode,group\nmaster.y4m,good.mp4,x\n",
        "\ufeffNightly run\r\n\r\nGroup;Encode;Reference\r\n;;\r\nx;good.mp4;master.y4m\r\n",
        'notes\tSource file\tDistorted\tencoder\n"a\nb"\t"master.y4m"\t good.mp4 \tx',
        "```csv\nmaster.y4m, good.mp4, x\n```\n",
    ],
)
def test_pairs_as_spreadsheets_save_them(lab, text):
    (lab.folder / "pairs.csv").write_bytes(text.encode())
    (encode,) = lab.encodes("--pairs", "pairs.csv", *PSNR)
    assert [encode[k] for k in ("reference", "file", "group")] == ["master.y4m", "good.mp4", "x"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"reference,encode\nmaster.y4m,\n", "line 2: the row has no encode"),
        (b'reference,encode\nmaster.y4m,"good.mp4\n', "a quote is never closed"),
        (b"left,right\n", "'left' is neither a file nor a title"),
        ("reference,encode\n".encode("utf-16-le"), "not text"),
        (b"reference,encode\n" + b"a.mp4,b.mp4\n" * 10001, "more than 10000 pairs"),
    ],
    ids=["empty cell", "quote", "titles", "encoding", "length"],
)
def test_a_bad_pairs_file_is_explained(lab, content, cause):
    (lab.folder / "pairs.csv").write_bytes(content)
    assert cause in lab.score("--pairs", "pairs.csv", status=1).stderr


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        (("-m", "pnsr"), 2, "unknown metric 'pnsr'"),
        (("--fail-below", "cambi=3"), 2, "cambi"),
        (("--allow", "lenght"), 2, "no doubt 'lenght' to allow"),
        (("--summary", "s.txt"), 2, ".json, .csv or .md"),
        (("--max-drop", "psnr_y=1"), 2, "go together"),
        (("--junit", "good.mp4"), 1, "cannot write 'good.mp4'"),
        (("--junit", "s.json", "--summary", "./s.json"), 1, "named twice"),
        (("--set", "n_subsampel=2"), 1, "n_subsampel"),
        (("--set", "map=psnr"), 2, "writes no map"),
        (("--ffprobe", "ffprobe"), 2, "unknown option '--ffprobe'"),
    ],
)
def test_mistakes_are_named(lab, flags, status, cause):
    before = (lab.folder / "good.mp4").read_bytes()
    done = lab.score(*MASTER, "good.mp4", *PSNR, *flags, status=status)
    assert cause in done.stdout + done.stderr
    assert (lab.folder / "good.mp4").read_bytes() == before


def test_raw_video(lab):
    lab.make("-i master.y4m -pix_fmt yuv420p10le master.yuv")
    pair = ("--reference", "master.yuv", "good.mp4", *PSNR)
    assert "needs --raw-size" in lab.score("-r", "master.yuv", "master.yuv", status=1).stdout
    (raw,) = lab.encodes(*pair, "--raw-size", "192x108", "--raw-format", "yuv420p10le")
    assert raw["frames"] == 10
    assert raw["scores"]["psnr_y"] > 35


def test_gpus_share_the_rows(lab, mock_env):
    rungs = [lab.encode(f"{q}.mp4", f"-q:v {q}") for q in (4, 8, 12, 16)]
    env = {**mock_env, "MOCK_GPUS": "gfx1100:2,gfx1100:48,gfx1100:48"}
    job = (*MASTER, *rungs, *PSNR, "--set", "backend=gpu")
    done = lab.score(*job, "--verbose", "--summary", "gpus.json", env=env)
    used = [f"backend=hip:device={n}" in done.stderr for n in range(3)]
    assert used == [False, True, True]
    on_gpus = json.loads((lab.folder / "gpus.json").read_text())["encodes"]
    assert on_gpus == lab.encodes(*MASTER, *rungs, *PSNR, "--set", "backend=cpu")


def test_a_terminal_shows_progress_and_ctrl_c_keeps_the_scores(lab):
    lab.source("long.y4m", "64x48", 500)
    command = [lab.tool, "score", "-r", "long.y4m", "long.y4m", *PSNR, "--summary", "s.json"]
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [*command, "--distorted-filter", "realtime"],
        cwd=lab.folder,
        stdout=subprocess.PIPE,
        stderr=theirs,
        text=True,
        start_new_session=True,
        # A run in the background ignores the signal, and so would its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        shown = b""
        while b" left " not in shown and select.select([ours], [], [], 20)[0]:
            shown += os.read(ours, 4096)
        os.killpg(process.pid, signal.SIGINT)
        table = process.communicate(timeout=20)[0]
    os.close(ours)
    os.close(theirs)
    assert all(word in shown for word in (b"\r[", b"%", b" fps", b"psnr_y 60.00"))
    assert process.returncode == 1
    assert "partial: the run was stopped after" in table
    (encode,) = json.loads((lab.folder / "s.json").read_text())["encodes"]
    assert (encode["status"], encode["scores"]["psnr_y"]) == ("partial", 60)
    assert 0 < encode["frames"] < 500


def test_advice_names_flags_that_work(lab):
    lab.source("tiny.y4m", size="64x48", frames=2)
    job = ("-r", "tiny.y4m", "tiny.y4m")
    done = lab.score(*job)
    advice = " ".join((done.stdout + done.stderr).split())
    assert "--size 1440x1080 scales" in advice and "--metric auto picks" in advice
    assert "was trained for" not in json.dumps(lab.summary(*job, "--metric", "auto"))
