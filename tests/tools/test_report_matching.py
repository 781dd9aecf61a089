# SPDX-License-Identifier: LGPL-2.1-or-later
"""The report of a run that matched its videos: the pairs that it shows, and what it says."""

import json
import math
import subprocess

import pytest
from report_lab import BLUE, embedded, noise, pictures_of, raw, report_on
from score_lab import PSNR, ScoreLab

pytest_plugins = ["report_lab"]

SOURCE = "testsrc2=s=640x360:r=25:d=4,crop=320:180:2*n:n,gblur=sigma=1"
LOSSLESS = "-c:v ffv1 -fps_mode passthrough"
RENUMBER = "setpts=N/25/TB"
DAMAGED = 30
BOX = f"drawbox=80:80:40:40:white:fill:enable=eq(n\\,{DAMAGED})"
DROP = f"select=not(between(n\\,25\\,28)),{RENUMBER}"
FREEZE = "select=not(between(n\\,60\\,69)),fps=25"
CROP = "crop=280:150:22:10"
UNTAG = "setparams=range=unknown:colorspace=unknown"

# What makes the encode, and what the log must then have.
SCENES = {
    "trimmed_start": (f"trim=start_frame=9,{RENUMBER}", "offset"),
    "leader": ("tpad=start=7:color=red", "offset"),
    "leader_and_trailer": ("tpad=start=7:stop=9:color=red", "offset"),
    "half_rate": ("framestep=2", "reference_frame"),
    "drop": (DROP, "drop"),
    "crop": (CROP, "reference_crop"),
    "odd_crop": ("crop=280:150:21:11:exact=1", "reference_crop"),
    "scaled_crop": (f"{CROP},scale=224:120", "reference_crop"),
    "bars": ("pad=320:240:0:26", "distorted_crop"),
    "quarter_turn": ("transpose=clock", "turn"),
    "half_turn": ("hflip,vflip", "turn"),
    "turn_and_bars": ("transpose=cclock,pad=240:320:20:0", "distorted_crop"),
    "full_range": ("scale=out_range=tv", "range"),
    "untagged_full_range": (f"scale=in_range=pc:out_range=tv,{UNTAG}", "range"),
    "matrix": ("zscale=min=470bg:m=709:rin=tv:r=tv", "matrix"),
}
MASTERS = {
    "full_range": ",scale=out_range=pc -color_range pc",
    "untagged_full_range": f",scale=out_range=pc,{UNTAG}",
}


@pytest.fixture
def lab(tool, ffmpeg, tmp_path):
    return ScoreLab(tool, ffmpeg, tmp_path)


def make_videos(lab, chain, master=""):
    lab.make(f"-lavfi {SOURCE}{master} {LOSSLESS} master.mkv")
    lab.make(f"-i master.mkv -vf {chain} {LOSSLESS} encode.mkv")


def make_scene(lab, scene):
    make_videos(lab, f"{SCENES[scene][0]},{BOX}", MASTERS.get(scene, ""))


def write_filter_log(lab, log_format="json", options="feature=psnr"):
    graph = f"vmaf_hip=model='':{options}:log_fmt={log_format}:log_path=log"
    lab.make(f"-i encode.mkv -i master.mkv -lavfi {graph} -f null -")
    return (lab.folder / "log").read_text()


def psnr(first, second):
    error = sum((a - b) ** 2 for a, b in zip(first, second, strict=True)) / len(first)
    return 10 * math.log10(255**2 / error) if error else math.inf


def worst_pairs(lab, show, *arguments):
    """The worst moment as the page shows it, and as its command saves it.

    A pair that does not give its logged scores again would get a warning in place of pictures.
    """
    assert not report_on(lab, "log", "encode.mkv", "--ffmpeg", lab.ffmpeg, *arguments).stderr
    moment, page = pictures_of(lab)["moments"][0], show()
    command = page.texts("#moments .command")[0]
    subprocess.run(["sh", "-c", command], cwd=lab.folder, check=True, capture_output=True)
    size = f"scale={moment['width']}:{moment['height']},format=rgb24"
    roles = ("distorted", "reference")
    return (
        [embedded(lab, moment, role) for role in roles],
        [raw(lab, f"frame{page.moments[0]}-{role}.png", size) for role in roles],
    )


def assert_only_the_box_differs(pairs, least=45):
    """It is in one frame alone, and below the top fifth of each picture."""
    for distorted, reference in pairs:
        top = len(reference) // 5
        assert psnr(distorted[:top], reference[:top]) > least and psnr(distorted, reference) < 25


@pytest.mark.parametrize("scene", SCENES)
def test_pictures_and_commands_show_the_scored_pair(lab, show, scene):
    make_scene(lab, scene)
    assert f'"{SCENES[scene][1]}"' in write_filter_log(lab)
    least = {"scaled_crop": 30, "matrix": 37}.get(scene, 45)
    assert_only_the_box_differs(worst_pairs(lab, show), least)


@pytest.mark.parametrize("log_format", ["jsonl", "xml"])
def test_other_formats_lead_to_the_same_pair(lab, show, log_format):
    chain = f"{CROP},scale=out_range=tv,hflip,tpad=start=7:color=red,{BOX}"
    make_videos(lab, chain, MASTERS["full_range"])
    log = write_filter_log(lab, log_format)
    assert all(word in log for word in ("offset", "reference_crop", "hflip", "pc"))
    assert_only_the_box_differs(worst_pairs(lab, show))


def test_a_freeze_shows_what_the_viewer_missed(lab, show):
    make_videos(lab, FREEZE)
    assert '"freeze"' in write_filter_log(lab)
    pairs = worst_pairs(lab, show)
    missed = pictures_of(lab)["moments"][0]["row"]
    assert 60 <= missed <= 69
    for distorted, reference in pairs:
        for picture, number in ((distorted, 59), (reference, missed)):
            near = [f"trim=start_frame={number + step},format=rgb24" for step in (0, -1, 1)]
            own, *others = (psnr(picture, raw(lab, "master.mkv", graph)) for graph in near)
            assert own > max(others)


@pytest.mark.parametrize("trailer", [0, 7])
def test_an_offset_that_is_found_late_skips_no_frames(lab, show, trailer):
    box = BOX.replace(str(DAMAGED), "370")
    make_videos(lab, f"tpad=start=7:stop={trailer},{box}", ",tpad=start=320")
    log = json.loads(write_filter_log(lab))
    assert log["match"] == {"offset": -7} and log.get("unscored_frames", 0) == trailer
    assert_only_the_box_differs(worst_pairs(lab, show))


def test_a_crop_follows_a_size_that_changes(lab, show):
    make_videos(lab, f"pad=320:240:0:28,{BOX}")
    parts = "-t 0.8 -q:v 1 -f m4v 1.m4v -ss 0.8 -s 480x360 -q:v 1 -f m4v 2.m4v"
    lab.make(f"-i encode.mkv {parts}")
    joined = b"".join((lab.folder / f"{n}.m4v").read_bytes() for n in (1, 2))
    (lab.folder / "encode.mkv").write_bytes(joined)
    assert "distorted_crop" in write_filter_log(lab)
    assert_only_the_box_differs(worst_pairs(lab, show), least=33)


@pytest.mark.parametrize(
    ("scene", "options", "metric"),
    [
        ("half_rate", "feature=xpsnr", "xpsnr"),
        ("half_rate", "feature=xpsnr:n_subsample=5", "xpsnr"),
        ("half_rate", "feature=cvvdp", "cvvdp"),
        ("full_range", "feature=psnr|ssimulacra2", "ssimulacra2"),
    ],
)
def test_a_map_reads_what_the_run_read(lab, scene, options, metric):
    make_scene(lab, scene)
    write_filter_log(lab, options=options)
    assert not report_on(lab, "log", "encode.mkv", "--map", metric).stderr
    assert pictures_of(lab)["moments"][0]["map"] == metric


def test_a_conversion_holds_from_its_frame_on(lab, show):
    make_scene(lab, "untagged_full_range")
    for first, is_converted in ((DAMAGED, True), (DAMAGED + 1, False)):
        given = f"match='range=pc-tv|colour_from={first}':guard=0:end_frame={DAMAGED + 1}"
        write_filter_log(lab, options=f"feature=xpsnr:start_frame={DAMAGED}:{given}")
        for distorted, reference in worst_pairs(lab, show):
            assert (psnr(distorted[:30000], reference[:30000]) > 45) == is_converted
        for picture in lab.folder.glob("frame*.png"):
            picture.unlink()


def test_score_reports_each_rung_by_its_own_match(lab, show):
    make_scene(lab, "half_rate")
    lab.make(f"-i master.mkv -vf {CROP},{BOX} {LOSSLESS} cut.mkv")
    job = ("-r", "master.mkv", "encode.mkv", "cut.mkv", *PSNR, "--allow", "all")
    lab.score(*job, "--report", "report.html")
    pictures = pictures_of(lab)
    assert pictures["notes"] == []
    assert {(m["entry"], m["width"]) for m in pictures["moments"]} == {(0, 320), (1, 280)}
    assert show().texts("#matching p") == [
        "cut.mkv was matched: the reference is cropped to 280x150 at 22,10."
    ]


@pytest.mark.parametrize("log_format", ["json", "jsonl", "xml"])
def test_the_page_says_what_matching_did(lab, show, log_format):
    make_videos(lab, f"{FREEZE},{DROP},hflip,pad=320:240:0:26")
    write_filter_log(lab, log_format)
    page = show("log")
    assert page.texts("#matching p") == [
        "log was matched: the distorted video is mirrored; "
        "the distorted video is cropped to 320x180 at 0,26."
    ]
    assert page.texts("#matching li") == [
        "a drop of 4 frames at 0:00:01.000 (frame 25)",
        "a freeze of 10 frames at 0:00:02.240 (frame 56)",
    ]


FLAGGED_COLUMNS = """
const canvas = document.querySelector("canvas"), [colour] = arguments;
const { data } = canvas.getContext("2d").getImageData(0, 5, canvas.width, 1);
const columns = [...Array(canvas.width).keys()];
return columns.filter((x) => colour.every((c, i) => Math.abs(data[4 * x + i] - c) < 12));
"""


def event(kind, first, frames):
    return {"kind": kind, "frameNum": first, "pts_time": first / 25, "frames": frames}


def test_events_are_marked_on_the_chart(show, write_log, browser):
    events = [event("drop", 200, 90), event("freeze", 600, 101)]
    page = show(write_log("log.json", {"vmaf": noise(1001)}, events=events))
    width = len(page.ink(BLUE)) - 74
    frames = [(x - 58) / width * 1000 for x in browser.execute_script(FLAGGED_COLUMNS, BLUE)]
    drop, freeze = [f for f in frames if f < 400], [f for f in frames if f > 400]
    assert [drop[0], drop[-1], freeze[0], freeze[-1]] == pytest.approx([200, 200, 600, 700], abs=4)
    assert page.texts("#event-help")


def test_wrong_scores_stand_apart_from_lesser_doubts(show, write_log, tmp_path):
    warnings = [{"code": code, "text": code.upper()} for code in ("length", "unrelated", "timing")]
    remarks = {"warnings": warnings, "match": {"turn": "hflip"}, "events": [event("drop", 0, 1)]}
    encode = {
        "file": "a",
        "reference": "r",
        "status": "passed",
        "errors": [],
        "scores": {"vmaf": 1},
    }
    summary = {"format_version": 1, "first_metric": "vmaf", "bd_rates": []}
    (tmp_path / "summary").write_text(json.dumps(summary | {"encodes": [encode | remarks]}))
    for name in (write_log("a", {"vmaf": [1]}, **remarks), "summary"):
        page = show(name)
        assert page.texts(".problem:first-child.wrong > *") == [
            "The scores of a are wrong",
            "unrelated: UNRELATED",
        ]
        assert page.texts(".doubt > *") == [
            "The scores of a are in doubt",
            "length: LENGTH",
            "timing: TIMING",
        ]
        assert page.texts("#matching p, #matching li") == [
            "a was matched: the distorted video is mirrored.",
            "a drop of 1 frame at 0:00:00.000 (frame 0)",
        ]


def crop(width=16, height=16, x=0, y=0):
    return {"reference_crop": {"width": width, "height": height, "x": x, "y": y}}


@pytest.mark.parametrize(
    "match",
    [
        "half",
        [],
        {"offset": 1e300},
        {"offset": "3"},
        {"turn": "clock,movie=x"},
        {"turn": 5},
        {"pace": None},
        {"reference_crop": "16x16+0+0"},
        crop(width=1 << 40),
        crop(width=0),
        crop(x=-1),
        crop(x="0,movie=x"),
        {"range": {"from": "pc", "to": "tv'[a];movie=x"}},
        {"matrix": {"from": "bt709"}},
        {"range": {"from": "pc", "to": "tv", "frameNum": 1e30}},
    ],
    ids=json.dumps,
)
def test_an_odd_match_is_refused(report, write_log, match):
    done = report(write_log("a.json", {"vmaf": [1]}, match=match), "-o", "page.html")
    assert done.returncode == 1 and "'a.json' has a \"match\"" in done.stderr


@pytest.mark.parametrize("attribute", ['turn="a b"', 'reference_crop="1 2 3"', 'offset="inf"'])
def test_an_odd_match_in_xml_is_refused(report, tmp_path, attribute):
    (tmp_path / "a").write_text(f'<VMAF><match {attribute}/><frame frameNum="0" vmaf="1"/></VMAF>')
    done = report("a", "-o", "page.html")
    assert done.returncode == 1 and "'a' has a \"match\"" in done.stderr


def test_a_crop_outside_the_picture_gets_a_note(lab, write_log):
    make_videos(lab, "null")
    log = write_log("log", {"psnr_y": [1]}, match=crop(16384, 16384, 16384, 16384))
    assert "does not lie within 320x180" in report_on(lab, log, "encode.mkv").stderr
    assert pictures_of(lab)["moments"] == []


def test_odd_events_are_left_out(show, write_log):
    sound = event("drop", 1, 2)
    changes = [
        {"kind": "</script><img src=x>"},
        {"frameNum": -1},
        {"frames": 1e300},
        {"frames": "2"},
    ]
    events = [None, 7, [], *(sound | change for change in changes), sound | {"pts_time": "soon"}]
    page = show(write_log("a", {"vmaf": [1, 2]}, events=events))
    assert page.texts("#matching li") == ["a drop of 2 frames at frame 1"]
    assert show(write_log("a", {"vmaf": [1, 2]}, events={"a": sound})).texts("#matching *") == []
