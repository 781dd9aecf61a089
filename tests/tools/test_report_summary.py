# SPDX-License-Identifier: LGPL-2.1-or-later
"""The report of a summary: rate against quality, BD-rates and differences."""

import json

import pytest
from score_lab import PSNR, ScoreLab

pytest_plugins = ["report_lab"]


def encode(file, kbps, vmaf, cambi, reference="a.mov", status="passed"):
    scores = {"vmaf": vmaf, "cambi": cambi}
    names = {"file": file, "reference": reference, "status": status, "errors": []}
    return names | {"width": 640, "height": 360, "kbps": kbps, "scores": scores}


@pytest.fixture
def write_summary(tmp_path):
    def write(*encodes, **members):
        summary = {"format_version": 1, "first_metric": "vmaf", "encodes": encodes, "bd_rates": []}
        (tmp_path / "summary.json").write_text(json.dumps(summary | members))
        return "summary.json"

    return write


def on_hull(page):
    script = "return [...document.querySelectorAll('.on-hull')].map((dot) => dot.textContent)"
    return {text.split(":")[0] for text in page.browser.execute_script(script)}


def test_the_page_has_the_commands_hulls_and_bd_rates(show, tool, ffmpeg, tmp_path):
    lab = ScoreLab(tool, ffmpeg, tmp_path)
    lab.source()
    job = ["--reference", "master.y4m", *PSNR, "--logs", "logs"]
    for group, flags in (("plain", ""), ("intra", "-g 1")):
        job += ["--group", group]
        job += [lab.encode(f"{group}{q}.mp4", f"{flags} -q:v {q}") for q in (2, 4, 8, 16)]
    job += ["--group", "few", lab.encode("small.mp4", "-s 96x54 -q:v 1"), "plain16.mp4"]
    summary = lab.summary(*job, "--report", "report.html", "--no-pictures")
    for arguments in ((), ("summary.json",)):
        page = show(*arguments)
        hull = {encode["file"] for encode in summary["encodes"] if encode["on_hull"]}
        assert on_hull(page) == hull and "small.mp4" not in hull
        intra, few = summary["bd_rates"]
        cells = ["intra", f"+{intra['percent']:.2f}%", "few", few["reason"]]
        assert page.texts("#bd-rates td") == cells
        assert len(page.texts("#legend label")) == 10 and page.texts("#pictures") == []
    page.click("#legend label:nth-child(1)")
    assert on_hull(page) == hull - {"plain2.mp4"}
    assert "plain2.mp4" not in page.texts("#differences td")


def test_a_summary_without_logs(show, write_summary):
    name = "</script><b>"
    page = show(
        write_summary(
            encode("low", 100, 50, 4),
            encode(name, 200, 52, 1),
            encode("high", 400, 90, 2),
            encode("cut", 50, 99, 0, status="partial") | {"errors": ["stopped"]},
            encode("other", 300, 70, 3, reference="b.mov"),
        )
    )
    assert page.texts("nav a") == ["Rate and quality", "Differences"]
    assert page.texts(".problem") == ["cut did not passstopped"]
    assert on_hull(page) == {"low", "high"}
    low, middle, high = (page.box(f"circle:nth-of-type({n})") for n in (1, 2, 3))
    assert middle["x"] - low["x"] == pytest.approx(high["x"] - middle["x"], abs=0.1)
    assert (low["y"] - middle["y"]) * 20 == pytest.approx(low["y"] - high["y"], abs=1)
    page.select("#rate-metric", "cambi")
    assert on_hull(page) == {"low", name}

    page.select("#difference-base", name)
    assert page.texts("#differences tr:last-child .change") == ["+100.0%", "+38.000", "+1.000"]
    assert page.texts("#differences tr:last-child .better") == ["+38.000"]
    page.select("#rate-reference", "b.mov")
    assert on_hull(page) == {"other"} and page.texts("#differences td.name") == ["other"]


def test_a_long_summary_from_a_pipe(report, write_summary, tmp_path):
    text = (tmp_path / write_summary(*(encode(f"e{n}", n, n, 0) for n in range(999)))).read_text()
    assert report("/dev/stdin", "-o", "page.html", input=text).returncode == 0
    assert len(text) > 1 << 16 and '"file":"e998"' in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(
    ("members", "arguments", "status", "cause"),
    [
        ({"format_version": 2}, "", 1, "a later release"),
        ({"encodes": []}, "", 1, "does not list encodes"),
        ({"encodes": [{"file": "a"}]}, "", 1, "encode 1: Object item not found: reference"),
        ({}, "summary.json", 2, "give it alone"),
        ({}, "--pictures", 1, "Score with --logs"),
    ],
)
def test_bad_summary(report, write_summary, members, arguments, status, cause):
    summary = write_summary(encode("a", 1, 1, 1), **members)
    done = report(summary, *arguments.split(), "-o", "page.html")
    assert done.returncode == status and cause in done.stderr
