# SPDX-License-Identifier: LGPL-2.1-or-later
"""What score, plan and merge add to the filter's matching."""

import json

import pytest
from chunk_lab import CHEAP, ChunkLab
from score_lab import ScoreLab

PSNR = ("-m", "psnr")
RETIME = "settb=1/25,setpts=N"
CODEC = "-fps_mode passthrough -c:v mpeg4 -q:v 3 -g 12"


@pytest.fixture(scope="module")
def lab(tool, ffmpeg, tmp_path_factory):
    lab = ScoreLab(tool, ffmpeg, tmp_path_factory.mktemp("matched"))
    scene = "mandelbrot=s=256x144:r=25:end_pts=60[a];testsrc2=s=256x144:r=25[b];"
    scene += "[a][b]blend=all_mode=average"
    lab.make(f"-lavfi {scene} -frames:v 460 -pix_fmt yuv420p long.y4m")
    lab.make("-i long.y4m -frames:v 90 master.y4m")
    return lab


def encode(lab, name, filters, source="master.y4m"):
    lab.make(f"-i {source} -vf {filters} {CODEC} {name}")
    return name


def true_psnr(lab, name, on_reference, source="master.y4m"):
    graph = f"[1]{on_reference}[r];[0][r]vmaf_hip=model='':feature=name=psnr:guard=0:pair=index"
    lab.make(f"-i {name} -i {source} -lavfi {graph}:log_fmt=json:log_path=true.json -f null -")
    log = json.loads((lab.folder / "true.json").read_text())
    return pytest.approx(log["pooled_metrics"]["psnr_y"]["mean"], abs=1e-5)


def test_score_finds_an_offset_at_any_distance(lab):
    trim = f"trim=start_frame=380,{RETIME}"
    name = encode(lab, "far.mp4", trim, "long.y4m")
    (row,) = lab.encodes("-r", "long.y4m", name, *PSNR, "--allow=length")
    assert (row["status"], row["match"]) == ("passed", {"offset": 380})
    assert row["scores"]["psnr_y"] == true_psnr(lab, name, trim, "long.y4m")


def test_score_finds_a_crop_after_a_long_black_opening(lab):
    lab.make("-i master.y4m -vf tpad=start=400 black.y4m")
    name = encode(lab, "late.mp4", "crop=248:140:6:0", "black.y4m")
    (row,) = lab.encodes("-r", "black.y4m", name, *PSNR)
    assert row["match"] == {"reference_crop": {"width": 248, "height": 140, "x": 6, "y": 0}}
    assert row["scores"]["psnr_y"] == true_psnr(lab, name, "crop=248:140:6:0", "black.y4m")


def test_each_rung_has_its_own_match(lab):
    filters = {"half.mp4": "fps=12.5", "crop.mp4": "crop=252:140:2:4", "plain.mp4": "null"}
    names = [encode(lab, name, chain) for name, chain in filters.items()]
    rows = lab.encodes("-r", "master.y4m", *names, encode(lab, "flip.mp4", "hflip"), *PSNR)
    assert [list(row.get("match", {})) for row in rows] == [[], ["reference_crop"], [], ["turn"]]
    for row, (name, chain) in zip(rows, filters.items(), strict=False):
        assert row["scores"]["psnr_y"] == true_psnr(lab, name, chain)


def test_the_table_tells_a_doubt_from_a_poor_score(lab):
    dropped = encode(lab, "drop.mp4", rf"select=not(between(n\,40\,44)),{RETIME}")
    other = encode(lab, "other.mp4", "negate")
    done = lab.score("-r", "master.y4m", dropped, other, *PSNR, "--summary", "s.json", status=3)
    rows = {line.split()[0]: line for line in done.stdout.splitlines()[1:3]}
    assert all(row.endswith("in doubt") for row in rows.values())
    first, second = json.loads((lab.folder / "s.json").read_text())["encodes"]
    assert f"{first['scores']['psnr_y']:.3f}" in rows[dropped]
    assert f"{second['scores']['psnr_y']:.3f}" not in rows[other]
    assert first["events"] == [{"kind": "drop", "frameNum": 40, "pts_time": 1.6, "frames": 5}]
    assert "a drop of 5 frames at 0:00:01.600" in done.stdout and "--allow frames" in done.stdout
    assert (
        lab.encodes("-r", "master.y4m", dropped, *PSNR, "--allow=frames")[0]["status"] == "passed"
    )


@pytest.fixture
def chunks(lab, tmp_path):
    return ChunkLab(lab.tool, lab.ffmpeg, tmp_path)


def pair(lab, chunks, filters):
    for name in (encode(lab, "e.mkv", filters), "master.y4m"):
        (chunks.folder / name).symlink_to(lab.folder / name)
    return "e.mkv", "master.y4m"


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        (f"trim=start_frame=17,{RETIME}", ["offset"]),
        ("tpad=start=9", ["offset"]),
        ("crop=240:136:10:2,transpose=clock", ["turn", "reference_crop"]),
        ("scale=in_range=tv:out_range=pc,setparams=range=tv", ["range"]),
    ],
)
def test_chunks_merge_to_the_matched_run(lab, chunks, filters, found):
    log, _ = chunks.check_plan(*pair(lab, chunks, filters), "--chunks=3")
    assert list(log["match"]) == found


def test_a_freeze_within_a_chunk_is_merged(lab, chunks):
    clips = pair(lab, chunks, r"select=not(between(n\,40\,47)),fps=25")
    log, _ = chunks.check_plan(*clips, "--chunks=3")
    assert [(e["kind"], e["frameNum"], e["frames"]) for e in log["events"]] == [("freeze", 40, 8)]


def test_the_merge_refuses_chunks_that_a_drop_puts_out_of_line(lab, chunks):
    clips = pair(lab, chunks, rf"select=not(between(n\,40\,44)),{RETIME}")
    chunks.run_jobs(chunks.plan(*clips, "--chunks=3", settings=CHEAP).stdout, status=None)
    assert "one run" in chunks.vmaf_hip("merge", *chunks.chunks(), status=1).stderr
