# SPDX-License-Identifier: LGPL-2.1-or-later
"""What matching did is in one line on the terminal, and in every format of log."""

import csv
import json
from xml.etree import ElementTree

import pytest
from match_lab import RETIME, TO_FULL, crop, without

# Frames 2 to 29 and 33 to 69, of which 50 to 54 are frozen.
ENCODE = f"trim=end_frame=70,{without(50, 5)},fps=25,{without(30, 3)},trim=start_frame=2,{RETIME}"
ENCODE += f",{TO_FULL},crop=248:138:2:6,hflip"
PARTNERS = [*range(2, 30), *range(33, 70)]
MATCH = {
    "offset": 2,
    "turn": "hflip",
    "reference_crop": crop(248, 138, 2, 6),
    "range": {"from": "tv", "to": "pc"},
}
EVENTS = [
    {"kind": "drop", "frameNum": 28, "pts_time": 1.12, "frames": 3},
    {"kind": "freeze", "frameNum": 45, "pts_time": 1.8, "frames": 5},
]


def log_text(lab, inputs, log_fmt, distorted=ENCODE):
    lab.filtered(inputs, distorted, options=f"shortest=1:log_fmt={log_fmt}")
    return (lab.folder / "log.json").read_text()


def test_the_terminal(lab, footage):
    result = lab.filtered(footage, ENCODE, options="shortest=1")
    assert [line for line in result.messages("info") if "Matched" in line] == [
        "Matched: distorted frame 0 meets reference frame 2; the distorted video is mirrored; the "
        "reference is cropped to 248x138 at 2,6; the reference's range is converted from tv to pc."
    ]
    assert result.warnings == [
        "The distorted video has a drop of 3 frames at 0:00:01.120 (frame 28) and a freeze of 5 "
        "frames at 0:00:01.800 (frame 45)."
    ]


def test_json(lab, footage):
    log = json.loads(log_text(lab, footage, "json"))
    assert (log["match"], log["events"]) == (MATCH, EVENTS)
    assert [frame["reference_frame"] for frame in log["frames"]] == PARTNERS


def test_jsonl(lab, footage):
    *frames, last = [json.loads(line) for line in log_text(lab, footage, "jsonl").splitlines()]
    assert (last["match"], last["events"]) == (MATCH, EVENTS)
    assert [frame["reference_frame"] for frame in frames] == PARTNERS


def test_xml(lab, footage):
    root = ElementTree.fromstring(log_text(lab, footage, "xml"))
    assert root.find("match").attrib == {
        "offset": "2",
        "turn": "hflip",
        "reference_crop": "248 138 2 6",
        "range": "tv pc",
    }
    assert [element.attrib for element in root.findall("event")] == [
        {name: str(value) for name, value in event.items()} for event in EVENTS
    ]
    assert [int(frame.get("reference_frame")) for frame in root.find("frames")] == PARTNERS


def test_csv(lab, footage):
    rows = csv.DictReader(log_text(lab, footage, "csv").splitlines())
    assert [int(row["reference_frame"]) for row in rows] == PARTNERS


@pytest.mark.parametrize("log_fmt", ["json", "xml", "csv"])
def test_a_late_drop_gives_the_earlier_frames_their_numbers_too(lab, footage, log_fmt):
    text = log_text(lab, footage, log_fmt, f"{without(140, 3)},{RETIME}")
    if log_fmt == "csv":
        rows = list(csv.DictReader(text.splitlines()))
        assert [int(row["reference_frame"]) for row in rows] == [*range(140), *range(143, 160)]
    else:
        assert text.count("reference_frame") == 157


@pytest.mark.parametrize("log_fmt", ["json", "jsonl", "xml", "csv"])
def test_a_true_pairs_log_gains_nothing(lab, shot, log_fmt):
    text = log_text(lab, shot, log_fmt, "null")
    assert "psnr_y" in text
    assert not [word for word in ("match", "event", "reference_frame") if word in text]
    if log_fmt in ("jsonl", "csv"):
        assert len(text.splitlines()) == 24 + (log_fmt == "csv")


def test_events_count_whatever_is_subsampled(lab, footage):
    result = lab.filtered(footage, ENCODE, options="shortest=1:n_subsample=11")
    assert (result.log["events"], result.partners) == (EVENTS, PARTNERS[::11])
