# SPDX-License-Identifier: LGPL-2.1-or-later
"""Real parsers read back odd model names from every log format."""

import csv
import json
import os
import re
import subprocess
from xml.etree import ElementTree

import pytest

MODEL = {
    "model_dict": {
        "norm_type": "none",
        "feature_names": ["VMAF_integer_feature_motion2_score"],
        "model": "svm_type nu_svr\nkernel_type linear\ntotal_sv 1\nrho -7\nSV\n0 1:1\n",
    }
}
NAMES = [
    "4k",
    "frameNum",
    "xmlns",
    "a:b c",
    "<b>&amp;]]>",
    "\"x\",'y'\\",
    "two\nlines\tand a tab",
    "%s{y:i}",
    "_x0034_k",
    "qualité 画質 🎬",
]
LOG = "log <&>'\":%s é"


def escape(text, levels):
    for _ in range(levels):
        text = re.sub(r"(\W)", r"\\\1", text, flags=re.ASCII)
    return text


@pytest.fixture
def score(ffmpeg, tmp_path):
    def run(log_fmt, names=NAMES):
        (tmp_path / "m.json").write_text(json.dumps(MODEL))
        models = "|".join(f"path=m.json:name={escape(name, 1)}" for name in names)
        options = f"model={escape(models, 2)}:log_fmt={log_fmt}:log_path={escape(LOG, 2)}"
        graph = f"testsrc2=s=64x48:r=2:d=1,split,vmaf_hip=backend=cpu:{options}"
        command = [ffmpeg, "-nostdin", "-v", "error", "-lavfi", graph, "-f", "null", "-"]
        subprocess.run(command, cwd=tmp_path, check=True, timeout=60)
        return (tmp_path / LOG).read_bytes().decode("utf-8")

    return run


def model_scores(pairs):
    return [key for key, value in pairs if float(value) == 7]


@pytest.mark.parametrize("log_fmt", ["json", "chunk"])
def test_json(score, log_fmt):
    log = json.loads(score(log_fmt))
    assert model_scores(log["frames"][1]["metrics"].items()) == NAMES
    assert list(log["pooled_metrics"])[-len(NAMES) :] == NAMES


def test_jsonl(score):
    frames = [json.loads(line) for line in score("jsonl").splitlines()]
    assert [model_scores(frame["metrics"].items()) for frame in frames] == [NAMES, NAMES]


def test_xml(score):
    log = ElementTree.fromstring(score("xml"))
    assert [metric.get("name") for metric in log.iter("metric")][-len(NAMES) :] == NAMES
    attributes = model_scores(log.find("frames/frame").items())
    decoded = [re.sub("_x([0-9A-F]{4,})_", lambda m: chr(int(m[1], 16)), a) for a in attributes]
    assert decoded == NAMES


def test_csv(score):
    header, *rows = csv.reader(score("csv", [*NAMES, "=1+1"]).splitlines(keepends=True))
    assert len(rows) == 2
    assert model_scores(zip(header[:-1], rows[1][:-1], strict=True)) == [*NAMES, "'=1+1"]


def test_sub(score):
    lines = score("sub").splitlines()
    assert [line.count(": 7.000000|") for line in lines] == [len(NAMES)] * 2
    assert [line.count("{") for line in lines] == [2, 2]


@pytest.mark.parametrize(("log_fmt", "parse"), [("json", json.loads), ("xml", ElementTree.XML)])
def test_bytes_that_are_not_text(score, log_fmt, parse):
    log = score(log_fmt, [os.fsdecode(b"caf\xe9\x01"), os.fsdecode(b"caf\xe8\x01")])
    assert len(parse(log))
    assert "caf\ufffd" in log
    assert re.search(r'caf[^"]*_2"', log)
