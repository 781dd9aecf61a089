# SPDX-License-Identifier: LGPL-2.1-or-later
"""A score that may be wrong says so, and a log replaces nothing but a log."""

import random
import re

import pytest
from filter_lab import LOG, NULL, PSNR, Lab, doubts_of, in_step, pairs_of, scores_of

SOURCE = "testsrc2=size=256x144:duration=0.8"


@pytest.fixture(scope="module")
def scene(ffmpeg, tmp_path_factory):
    """Twenty frames of an encode and of its reference, with shapes to know them by."""
    lab = Lab(ffmpeg, tmp_path_factory.mktemp("scene"))
    lab.ffmpeg(
        "-lavfi",
        f"{SOURCE}[a];mandelbrot=size=256x144[b];[a][b]blend=all_opacity=0.4:shortest=1,format=yuv420p",
        "ref.y4m",
    )
    lab.convert("ref.y4m", "dis.mp4", "-c:v", "mpeg4", "-q:v", "6")
    return lab.folder / "dis.mp4", lab.folder / "ref.y4m"


@pytest.mark.parametrize(
    ("distorted", "reference"),
    [
        ("setfield=tff", "setfield=tff"),
        ("null", "setfield=tff"),
        ("setfield=bff", "setfield=tff"),
        ("framestep=2", "null"),
        ("setparams=color_trc=bt2020-10", "setparams=color_trc=smpte170m"),
        ("null", "setparams=color_trc=smpte2084:colorspace=bt2020nc"),
        ("setparams=colorspace=bt470bg:range=tv", "setparams=colorspace=smpte170m"),
        ("scale=32:18,scale=256:144", "null"),
        ("lutyuv=y=val/3+60", "null"),
        ("fade=in:0:12", "fade=in:0:12"),
        ("noise=alls=100:allf=t", "null"),
    ],
)
def test_no_false_doubt(lab, scene, distorted, reference):
    assert not lab.filtered(scene, distorted, reference, options="strict=1").doubts


@pytest.mark.parametrize("name", ["worst.ts", "worst.mkv", "worst.mp4"])
def test_the_poorest_encode_raises_no_doubt(lab, scene, name):
    encode = lab.convert(scene[1], name, "-c:v", "mpeg2video", "-q:v", "31", "-g", "99")
    assert not lab.score(encode, scene[1], options="strict=1").doubts


def test_raw_video_of_the_wrong_format(lab, scene):
    raw = lab.convert(scene[0], "ten.yuv", "-pix_fmt", "yuv420p10le")
    assert lab.score(["-s", "256x144", raw], scene[1], fails=True).doubts == {"unrelated"}
    raw = lab.convert(scene[0], "eight.yuv")
    wrong = ["-s", "256x144", "-pix_fmt", "yuv420p10le", raw]
    assert lab.score(wrong, scene[1], fails=True).doubts == {"depth"}


@pytest.mark.parametrize("side", [0, 1])
def test_a_damaged_input_is_named(lab, scene, side):
    data = bytearray((lab.folder / lab.convert(scene[1], "whole.m2v", "-q:v", "2")).read_bytes())
    data[len(data) // 2 : len(data) // 2 + 200] = bytes(200)
    (lab.folder / "damaged.m2v").write_bytes(data)
    inputs = [scene[1], scene[1]]
    inputs[side] = "damaged.m2v"
    result = lab.score(*inputs, options="pair=index:n_subsample=19", fails=True)
    assert result.doubts == {"corrupt"}
    assert result.warning(["distorted input damaged", "reference damaged"][side])


@pytest.mark.parametrize("offset", ["+20", "-20"])
def test_an_offset_of_half_a_frame_loses_no_pair(lab, offset):
    shift = f"settb=1/1000,setpts=PTS+100{offset}"
    result = lab.filtered(lab.numbered_pair(), shift, "settb=1/1000,setpts=PTS+100")
    assert result.pairs == in_step(12)
    assert not result.warnings


@pytest.mark.parametrize(
    ("reference", "doubted"), [("scale=255:144,scale=256:144", True), ("null", False)]
)
def test_a_rung_has_its_own_score_or_a_doubt(lab, scene, reference, doubted):
    rungs = ["null", "format=yuv420p10le"]
    graph = f"[0]{rungs[0]}[a];[1]{rungs[1]}[b];[2]{reference}[r];[a][b][r]"
    graph += f"vmaf_hip={PSNR}:{LOG}:distorted=2:log_path=%d.json"
    result = lab.run(graph, scene[0], *scene, fails=doubted)
    logs = [result.read(f"{i}.json") for i in (0, 1)]
    alone = [lab.filtered(scene, rung, reference).scores for rung in rungs]
    assert scores_of(logs[0]) == alone[0]
    assert (scores_of(logs[1]) != alone[1]) == doubted
    assert [doubts_of(log) for log in logs] == [set(), {"ladder"} if doubted else set()]


def test_each_rung_logs_its_own_advice(lab, pictures):
    ladder = f"vmaf_hip={LOG}:n_subsample=2:distorted=2:log_path=%d.json"
    graph = f"[1]format=yuv420p16le[b];[0][b][2]{ladder}"
    result = lab.run(graph, pictures[0], *pictures)
    assert result.warning("psnr_hvs is left out").startswith("distorted 1: ")
    assert result.warning("n_subsample")
    logged = [str(result.read(f"{i}.json")["warnings"]) for i in (0, 1)]
    assert ["n_subsample" in text for text in logged] == [True, True]
    assert ["psnr_hvs is left out" in text for text in logged] == [False, True]


@pytest.mark.parametrize("guard", [0, 1])
def test_a_late_rung_keeps_all_its_frames_and_scores(lab, guard):
    late = "[0]scale=1024:576,setpts=PTS+55,trim=end_frame=5[a];"
    late += "[1]scale=1024:576[b];[2]scale=1024:576[r];"
    graph = f"{late}[a][b][r]vmaf_hip={PSNR}:{LOG}:distorted=2:log_path=%d.json:guard={guard}"
    distorted, reference = lab.numbered_pair(60, 60)
    result = lab.run(graph, distorted, distorted, reference, output=("-f", "framecrc", "-"))
    # Matching holds so few flat frames back to their end, and then no rung has to wait.
    assert guard or any("starts late" in line for line in result.messages("info"))
    assert pairs_of(result.read("0.json")) == [(n, n + 55) for n in range(5)]
    assert sum(line.startswith("0,") for line in result.frames) == 5


def test_align_refuses_at_once_what_it_cannot_hold(lab):
    result = lab.score(before="nullsrc=s=1920x1080,split,", options="align=1000", fails=True)
    assert re.search(r"align=1000 would hold .* Use at most align=\d+", result.errors)


def test_the_reference_is_named(lab, pictures):
    result = lab.score(*pictures, before="[1][0]")
    assert "The reference is the second input, stream 0:0: 96x64 yuv420p." in result.messages(
        "info"
    )


PRECIOUS = {
    "video.mkv": None,
    "still.png": None,
    "still.pgm": b"P2\n1 1\n255\n7\n",
    "video.y4m": b"YUV4MPEG2 W2 H2 F25:1\nFRAME\nAAAAAA",
    "gray.yuv": b"A" * 96,
    "nameless": bytes(random.Random(1).choices(range(65, 91), k=9000)),
    "list.m3u8": b"#EXTM3U\n",
    "notes.txt": b"Notes\n",
    "sidecar.json": b'{"frames": [{"pts": 0}], "vmaf": {"frames": [], "pooled_metrics": {}}}',
    "sheet.csv": b"Frame,Remark\n1,dark\n",
    "film.sub": b"{0}{25}Good morning\n",
    "model.json": b'{"param_dict": {}, "model_dict": {}}',
}


@pytest.mark.parametrize("log_fmt", ["xml", "jsonl"])
@pytest.mark.parametrize("name", PRECIOUS)
def test_a_log_replaces_only_a_log(lab, pictures, name, log_fmt):
    path = lab.folder / name
    if PRECIOUS[name]:
        path.write_bytes(PRECIOUS[name])
    else:
        lab.convert(
            pictures[0],
            name,
            "-frames:v",
            "1",
            "-c:v",
            "png",
            "-f",
            "nut" if "mkv" in name else "image2",
        )
    before = path.read_bytes()
    result = lab.score(*pictures, options=f"log_fmt={log_fmt}:log_path={name}", fails=True)
    assert path.read_bytes() == before
    assert "never replaced" in result.errors
    assert ("model=path=model.json" in result.errors) == (name == "model.json")


def test_no_log_replaces_the_commands_own_output(lab, pictures):
    output = ("-c:v", "mpeg4", "out.mp4")
    assert (
        "never replaced"
        in lab.score(*pictures, options="log_path=out.mp4", output=output, fails=True).errors
    )


@pytest.mark.parametrize("log_fmt", ["xml", "json", "csv", "sub", "jsonl", "chunk"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_an_earlier_log_is_replaced(lab, pictures, log_fmt, encoding):
    lab.score(*pictures, options=f"log_fmt={log_fmt}:log_path=log.mkv")
    path = lab.folder / "log.mkv"
    path.write_text(path.read_text(), encoding=encoding)
    assert lab.score(*pictures, options="log_path=log.mkv").read("log.mkv")["frames"]


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ("log_path=x.JSON", "add log_fmt=json"),
        ("log_path=-", "/dev/stdout"),
        ("log_path=x.json:log_fmt=xml", None),
        ("log_path=x.log", None),
    ],
)
def test_a_misleading_log_name(lab, pictures, alias, options, advice):
    result = lab.run(f"libvmaf={PSNR}:backend=cpu:{options}", *pictures, output=NULL)
    assert result.warnings == ([result.warning(advice)] if advice else [])
    assert (lab.folder / re.search(r"=([^:]+)", options)[1]).read_text().startswith("<VMAF")


def test_short_names_for_models_and_features(lab, pictures, models):
    (lab.folder / "a:b.json").write_bytes(models["vmaf_v0.6.1neg"].read_bytes())
    full = lab.score(
        *pictures, metrics="model=version=vmaf_v0.6.1neg:feature=name=psnr|name=ssim"
    ).scores
    for model in ("vmaf_v0.6.1neg", r"'path=a\:b.json'", r"'path=a\\\:b.json'"):
        assert lab.score(*pictures, metrics=f"model={model}:feature=psnr|ssim").scores == full


def test_a_model_named_frame_has_its_own_csv_column(lab, pictures, models):
    lab.score(*pictures, metrics=r"model='vmaf_v0.6.1\:name=Frame'", options="log_fmt=csv")
    heads = (lab.folder / "log.json").read_text().splitlines()[0].split(",")
    assert (heads[0], heads[-2]) == ("Frame", "Frame_2")
