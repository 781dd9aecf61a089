# SPDX-License-Identifier: LGPL-2.1-or-later
"""HDR video in score, plan, merge and report."""

import json
import os

import pytest
from chunk_lab import run
from score_lab import ScoreLab

HD = "hdr_vmaf_v1.1.8_3d0h"
TAGS = "setparams=color_trc=smpte2084:colorspace=bt2020nc:color_primaries=bt2020"
PAIR = ("--reference", "master.mkv", "encode.mkv")


@pytest.fixture
def lab(tool, ffmpeg, tmp_path, hdr_models):
    lab = ScoreLab(tool, ffmpeg, tmp_path)
    source = (
        f"-f lavfi -i testsrc2=s=192x108:r=25:d=0.32 -c:v ffv1 -g 1 -vf format=yuv420p10,{TAGS}"
    )
    lab.make(f"{source} master.mkv")
    lab.make(f"{source},scale=384x216 encode.mkv")
    return lab


def read(lab, name):
    return json.loads((lab.folder / name).read_text())


@pytest.mark.parametrize("metric", [(), ("-m", "vmaf"), ("-m", HD)])
def test_score_takes_the_hdr_model_and_records_it(lab, metric):
    expected = lab.filter_log("encode.mkv", "master.mkv", f"model={HD}")["pooled_metrics"]["vmaf"]
    done = lab.score(*PAIR, *metric, "--summary", "summary.json")
    (encode,) = read(lab, "summary.json")["encodes"]
    assert 0 < expected["mean"] < 100
    assert encode["scores"]["vmaf"] == pytest.approx(expected["mean"], abs=1e-9)
    assert encode["settings"]["vmaf"]["model"] == HD
    assert done.stdout.count(f"vmaf is the model {HD}") == (HD not in metric)


def test_one_line_names_the_model_unless_the_rows_differ(lab):
    lab.make("-i encode.mkv -vf setparams=color_trc=bt709 -c:v ffv1 sdr.mkv")
    assert lab.score(*PAIR, "master.mkv", "sdr.mkv", status=3).stdout.count("is the model") == 1
    lab.make("-i encode.mkv -vf fps=50 -c:v ffv1 fast.mkv")
    lines = lab.score(*PAIR, "fast.mkv").stdout
    assert f"encode.mkv: vmaf is the model {HD}" in lines
    assert "fast.mkv: vmaf is the model hdr_vmaf_v1.1.8_hfr_3d0h" in lines


def test_a_baseline_must_be_of_the_same_model(lab):
    def compare(*metric, **options):
        return lab.score(
            *PAIR, *metric, "--baseline", "old.json", "--max-drop", "vmaf=50", **options
        )

    lab.score(*PAIR, "-m", HD, "--summary", "old.json")
    compare()
    assert "cannot be compared" in compare("-m", "auto", status=3).stdout
    lab.score(*PAIR, "-m", "vmaf_v0.6.1", "--summary", "old.json")
    assert f"model is {HD} here" in compare(status=3).stdout
    old = read(lab, "old.json")
    del old["encodes"][0]["settings"]
    (lab.folder / "old.json").write_text(json.dumps(old))
    for metric in ((), ("-m", HD)):
        assert "does not record its own" in compare(*metric, status=3).stdout
    compare("-m", "vmaf_v0.6.1")


def test_auto_compares_encodes_of_other_sizes(lab):
    arguments = (*PAIR, "-m", "auto")
    lab.score(*arguments, "--summary", "old.json")
    lab.make("-i master.mkv -vf scale=640x360 -c:v ffv1 encode.mkv")
    assert HD in lab.score(*arguments, "--baseline", "old.json", "--max-drop", "vmaf=50").stdout


@pytest.mark.parametrize("model", ["default", "auto", "hdr_vmaf_v1.1.8_hfr_3d0h"])
def test_merged_chunks_equal_the_single_run(lab, model):
    whole = lab.filter_log("encode.mkv", "master.mkv", f"model={model}")
    plan = ("plan", "--chunks=2", f"--set=model={model}", "encode.mkv", "master.mkv")
    run("sh", "-e", "-c", run(lab.tool, *plan, cwd=lab.folder).stdout, cwd=lab.folder)
    chunks = sorted((lab.folder / "chunks").iterdir())
    run(lab.tool, "merge", *chunks, "-o", "merged.json", "--precision=max", cwd=lab.folder)
    assert len(chunks) == 2
    assert read(lab, "merged.json") | {"fps": 0} == whole | {"fps": 0}


def test_a_run_in_pieces_equals_the_filters(lab):
    lab.make("-i encode.mkv -c:v libx264 -g 2 -sc_threshold 0 encode.mp4")
    env = {**os.environ, "VMAF_HIP_DECODERS": "software=4:frames=1"}
    done = lab.score("-r", "master.mkv", "encode.mp4", "--logs", "logs", "-v", env=env)
    assert "encode.mp4: 4 pieces" in done.stderr
    log = read(lab, "logs/encode.mp4.json")
    assert log["models"] == {"vmaf": HD}
    assert log["frames"] == lab.filter_log("encode.mp4", "master.mkv")["frames"]


def test_scenes_are_found_in_hdr(lab):
    cut = "geq=lum=if(lt(N\\,4)\\,lum(X\\,Y)\\,1023-lum(X\\,Y)):cb=cb(X\\,Y):cr=cr(X\\,Y)"
    lab.make(f"-i master.mkv -vf {cut} -c:v ffv1 cut.mkv")
    (encode,) = lab.encodes("--reference", "cut.mkv", "cut.mkv", "--segments", "scenes")
    assert [segment["frameNum"] for segment in encode["segments"]] == [0, 4]


def test_a_report_names_the_model_and_has_its_pictures(lab):
    lab.score(*PAIR, "--report", "scored.html")
    lab.make("-i encode.mkv -i master.mkv -lavfi vmaf_hip=log_path=log.xml -f null -")
    run(lab.tool, "report", "log.xml", "-o", "logged.html", cwd=lab.folder)
    pages = [(lab.folder / name).read_text() for name in ("scored.html", "logged.html")]
    assert all(f'"models":{{"vmaf":"{HD}"}}' in page.replace('": "', '":"') for page in pages)
    assert '"isHdr":true' in pages[0]
