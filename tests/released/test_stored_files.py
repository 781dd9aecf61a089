# SPDX-License-Identifier: LGPL-2.1-or-later
"""Files that earlier versions wrote still open. Each folder is named for the commit that made it.

c1f6452 has logs and chunks of format 1. 82e453d has logs, chunks of format 2 and a summary of
format 1. The logs and chunks are of psnr and motion of dis.y4m; the summary also has worse.y4m.
"""

import csv
import json

import pytest

COMMITS = ["c1f6452", "82e453d"]
MEAN_PSNR = {"dis.y4m": 35.769630, "worse.y4m": 33.729690}


def merge_of(*folders):
    chunks = [f"{folder}/chunk-000{n}.json" for n, folder in enumerate(folders, 1)]
    return f"vmaf-hip merge {' '.join(chunks)} -o merged.json"


@pytest.fixture
def reported(shell, tmp_path):
    """Makes a file's page, and gives the mean psnr_y of each encode in its report."""

    def report(path):
        done = shell(f"vmaf-hip report {path} -o page.html && vmaf-hip report {path} -o table.csv")
        assert done.returncode == 0, done.stderr
        rows = csv.DictReader((tmp_path / "table.csv").read_text().splitlines())
        means = {row["encode"]: float(row["mean"]) for row in rows if row["metric"] == "psnr_y"}
        assert all(name in (tmp_path / "page.html").read_text() for name in means)
        return means

    return report


@pytest.mark.parametrize("formats", ["111", "222", "121"])
def test_chunks_merge_into_the_log_of_a_single_run(formats, shell, tmp_path):
    folders = [COMMITS[int(digit) - 1] for digit in formats]
    first = json.loads((tmp_path / folders[0] / "chunk-0001.json").read_text())
    assert first["chunk"]["format_version"] == int(formats[0])
    done = shell(merge_of(*folders))
    assert done.returncode == 0, done.stderr
    merged = json.loads((tmp_path / "merged.json").read_text())
    single = json.loads((tmp_path / "82e453d/log.json").read_text())
    assert [f["metrics"] for f in merged["frames"]] == [f["metrics"] for f in single["frames"]]
    for member in ("pooled_metrics", "aggregate_metrics"):
        assert merged[member] == single[member]


@pytest.mark.parametrize("commit", COMMITS)
def test_a_chunk_of_this_version_is_refused_beside_older_ones(commit, shell, tmp_path):
    """A version may correct a score, and a title must not mix the two."""
    settings = "-s model= -s 'feature=name=psnr:enable_apsnr=true|name=motion'"
    shell(f"vmaf-hip plan dis.y4m ref.y4m -n 3 -o new {settings} | sh")
    done = shell(merge_of(commit, "new", commit))
    assert done.returncode == 1
    assert '"library"' in done.stderr
    assert not (tmp_path / "merged.json").exists()


@pytest.mark.parametrize("name", ["log.json", "log.jsonl", "log.xml", "log.csv"])
@pytest.mark.parametrize("commit", COMMITS)
def test_a_log_opens_in_the_report(commit, name, reported):
    assert list(reported(f"{commit}/{name}").values()) == [MEAN_PSNR["dis.y4m"]]


def test_the_summary_opens_in_the_report(reported):
    assert reported("82e453d/summary.json") == MEAN_PSNR


def test_the_summary_serves_as_a_baseline(shell):
    score = "vmaf-hip score -r ref.y4m dis.y4m -m psnr --baseline 82e453d/summary.json"
    done = shell(f"{score} --max-drop psnr_y=0")
    assert done.returncode == 0, done.stdout + done.stderr
    # It is 2.04 dB worse.
    shell("cp worse.y4m dis.y4m")
    assert [shell(f"{score} --max-drop psnr_y={drop}").returncode for drop in (2, 2.1)] == [3, 0]
