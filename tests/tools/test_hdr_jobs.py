# SPDX-License-Identifier: LGPL-2.1-or-later
"""HDR video in score, plan, merge and report."""

import json

import pytest
from chunk_lab import run
from score_lab import ScoreLab

HD = "hdr_vmaf_v1.1.8_3d0h"
TAGS = "setparams=color_trc=smpte2084:colorspace=bt2020nc:color_primaries=bt2020"
PAIR = ("--reference", "master.mkv", "small.mkv")


@pytest.fixture
def lab(tool, ffmpeg, tmp_path, hdr_models):
    lab = ScoreLab(tool, ffmpeg, tmp_path)
    source = (
        f"-f lavfi -i testsrc2=s=192x108:r=25:d=0.32 -c:v ffv1 -g 1 -vf format=yuv420p10,{TAGS}"
    )
    lab.make(f"{source} master.mkv")
    lab.make(f"{source},scale=128x72 small.mkv")
    return lab


def read(lab, name):
    return json.loads((lab.folder / name).read_text())


@pytest.mark.parametrize("metric", [(), ("-m", "vmaf"), ("-m", HD)])
def test_score_takes_the_hdr_model_and_records_it(lab, metric):
    expected = lab.filter_log("small.mkv", "master.mkv", f"model={HD}")["pooled_metrics"]["vmaf"]
    done = lab.score(*PAIR, *metric, "--summary", "summary.json")
    (encode,) = read(lab, "summary.json")["encodes"]
    assert encode["scores"]["vmaf"] == pytest.approx(expected["mean"], abs=1e-9)
    assert encode["settings"]["vmaf"]["model"] == HD
    assert done.stdout.count(f"vmaf is the model {HD}") == (HD not in metric)


def test_a_baseline_must_be_of_the_same_model(lab):
    def compare(*metric, **options):
        return lab.score(
            *PAIR, *metric, "--baseline", "old.json", "--max-drop", "vmaf=50", **options
        )

    lab.score(*PAIR, "-m", HD, "--summary", "old.json")
    compare()
    assert "cannot be compared" in compare("-m", "auto", status=1).stdout
    lab.score(*PAIR, "-m", "vmaf_v0.6.1", "--summary", "old.json")
    assert f"model is {HD} here" in compare(status=1).stdout
    old = read(lab, "old.json")
    del old["encodes"][0]["settings"]
    (lab.folder / "old.json").write_text(json.dumps(old))
    assert "does not record its own" in compare(status=1).stdout
    compare("-m", "vmaf_v0.6.1")


def test_auto_compares_encodes_of_other_sizes(lab):
    lab.make("-i master.mkv -vf scale=384x216 -c:v ffv1 encode.mkv")
    arguments = ("--reference", "master.mkv", "encode.mkv", "-m", "auto")
    lab.score(*arguments, "--summary", "old.json")
    lab.make("-i master.mkv -vf scale=640x360 -c:v ffv1 encode.mkv")
    assert HD in lab.score(*arguments, "--baseline", "old.json", "--max-drop", "vmaf=50").stdout


@pytest.mark.parametrize("model", ["default", "auto", "hdr_vmaf_v1.1.8_hfr_3d0h"])
def test_merged_chunks_equal_the_single_run(lab, model):
    whole = lab.filter_log("small.mkv", "master.mkv", f"model={model}")
    plan = ("plan", "--chunks=2", f"--set=model={model}", "small.mkv", "master.mkv")
    run("sh", "-e", "-c", run(lab.tool, *plan, cwd=lab.folder).stdout, cwd=lab.folder)
    chunks = sorted((lab.folder / "chunks").iterdir())
    run(lab.tool, "merge", *chunks, "-o", "merged.json", "--precision=max", cwd=lab.folder)
    assert len(chunks) == 2
    assert read(lab, "merged.json") | {"fps": 0} == whole | {"fps": 0}


def test_scenes_are_found_in_hdr(lab):
    cut = "geq=lum=if(lt(N\\,4)\\,lum(X\\,Y)\\,1023-lum(X\\,Y)):cb=cb(X\\,Y):cr=cr(X\\,Y)"
    lab.make(f"-i master.mkv -vf {cut} -c:v ffv1 cut.mkv")
    (encode,) = lab.encodes("--reference", "cut.mkv", "cut.mkv", "--segments", "scene")
    assert [segment["frameNum"] for segment in encode["segments"]] == [0, 4]


def test_a_report_names_the_model_and_has_its_pictures(lab):
    lab.score(*PAIR, "--report", "scored.html")
    lab.make("-i small.mkv -i master.mkv -lavfi vmaf_hip=log_path=log.xml -f null -")
    run(lab.tool, "report", "log.xml", "-o", "logged.html", cwd=lab.folder)
    pages = [(lab.folder / name).read_text() for name in ("scored.html", "logged.html")]
    assert all(f'"models":{{"vmaf":"{HD}"}}' in page.replace('": "', '":"') for page in pages)
    assert '"isHdr":true' in pages[0]
