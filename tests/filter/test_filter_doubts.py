# SPDX-License-Identifier: LGPL-2.1-or-later
"""A score that may be wrong says so, in the log too, and the fix that it names works."""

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


def filtered(lab, inputs, distorted="null", reference="null", **more):
    return lab.score(*inputs, before=f"[0]{distorted}[d];[1]{reference}[r];[d][r]", **more)


@pytest.mark.parametrize(
    ("code", "distorted", "reference"),
    [
        ("length", "trim=end_frame=2", "null"),
        ("length", "null", "trim=end_frame=9"),
        ("timing", "framestep=2", "null"),
        ("misaligned", "select='not(eq(n,5))',setpts=N/25/TB", "trim=end_frame=19"),
        ("unrelated", "vflip", "null"),
        ("unrelated", "drawbox=t=fill", "null"),
        ("interlace", "null", "setfield=tff"),
        ("interlace", "setfield=bff", "setfield=tff"),
        ("transfer", "setparams=color_trc=bt709", "setparams=color_trc=smpte2084"),
        ("transfer", "setparams=color_trc=arib-std-b67", "setparams=color_trc=smpte2084"),
        ("matrix", "setparams=colorspace=smpte170m", "setparams=colorspace=bt709"),
        ("range", "setparams=range=pc", "null"),
    ],
)
def test_a_doubt_is_logged_and_fails_a_strict_run(lab, scene, code, distorted, reference):
    lenient = filtered(lab, scene, distorted, reference)
    assert lenient.doubts == {code}
    assert [warning["text"] for warning in lenient.log["warnings"]] == lenient.warnings
    scores = lenient.scores
    strict = filtered(lab, scene, distorted, reference, options="strict=1", fails=True)
    assert strict.scores == scores
    assert f"in doubt ({code})" in strict.log["errors"][0]
    assert "mean only that a gate was missed" in strict.stderr


@pytest.mark.parametrize(
    ("distorted", "reference"),
    [
        ("setfield=tff", "setfield=tff"),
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
    assert not filtered(lab, scene, distorted, reference, options="strict=1").doubts


@pytest.mark.parametrize("name", ["worst.ts", "worst.mkv", "worst.mp4"])
def test_the_poorest_encode_raises_no_doubt(lab, scene, name):
    encode = lab.convert(scene[1], name, "-c:v", "mpeg2video", "-q:v", "31", "-g", "99")
    assert not lab.score(encode, scene[1], options="strict=1").doubts


@pytest.mark.parametrize("turn", ["vflip", "hflip", "hflip,vflip"])
def test_a_turned_picture_is_told_how_to_turn_back(lab, scene, turn):
    assert f"put {turn} on it" in filtered(lab, scene, turn).warning("same video")


def test_raw_video_of_the_wrong_format(lab, scene):
    raw = lab.convert(scene[0], "ten.yuv", "-pix_fmt", "yuv420p10le")
    assert "unrelated" in lab.score(["-s", "256x144", raw], scene[1]).doubts
    raw = lab.convert(scene[0], "eight.yuv")
    wrong = ["-s", "256x144", "-pix_fmt", "yuv420p10le", raw]
    assert {"depth", "unrelated"} <= lab.score(wrong, scene[1]).doubts


@pytest.mark.parametrize(
    ("ours", "theirs"), [("smpte170m", "bt709"), ("bt709", "bt470bg"), ("bt709", "bt2020nc")]
)
def test_the_matrix_fix_works(lab, scene, ours, theirs):
    tagged = f"setparams=colorspace={theirs}"
    encode = f"{tagged},scale=out_color_matrix={ours}"
    wrong = filtered(lab, [scene[1]] * 2, encode, tagged)
    before = wrong.scores[0]["psnr_y"]
    fix = re.search(r"put (scale=\S+)", wrong.warning("matrices"))[1]
    fixed = filtered(lab, [scene[1]] * 2, f"{encode},{fix}", tagged, options="strict=1")
    assert fixed.scores[0]["psnr_y"] > before + 1


@pytest.mark.parametrize("side", [0, 1])
def test_a_damaged_input_is_named(lab, scene, side):
    data = bytearray((lab.folder / lab.convert(scene[1], "whole.m2v", "-q:v", "2")).read_bytes())
    data[len(data) // 2 : len(data) // 2 + 200] = bytes(200)
    (lab.folder / "damaged.m2v").write_bytes(data)
    inputs = [scene[1], scene[1]]
    inputs[side] = "damaged.m2v"
    result = lab.score(*inputs, options="pair=index:n_subsample=19")
    assert result.doubts == {"corrupt"}
    assert result.warning(["distorted input damaged", "reference damaged"][side])


@pytest.mark.parametrize("offset", ["+20", "-20"])
def test_an_offset_of_half_a_frame_loses_no_pair(lab, offset):
    shift = f"settb=1/1000,setpts=PTS+100{offset}"
    result = filtered(lab, lab.numbered_pair(), shift, "settb=1/1000,setpts=PTS+100")
    assert result.pairs == in_step(12)
    assert not result.warnings


def ladder(lab, graph, *inputs):
    result = lab.run(f"{graph}vmaf_hip={PSNR}:{LOG}:distorted=2:log_path=%d.json", *inputs)
    return [result.read(f"{i}.json") for i in (0, 1)]


@pytest.mark.parametrize(
    ("rungs", "reference", "doubted"),
    [
        (["setparams=colorspace=bt709", "setparams=colorspace=bt470bg"], "format=gbrp", True),
        (["null", "setparams=range=pc"], "format=gbrp", True),
        (["null", "format=yuv420p10le"], "scale=255:144,scale=256:144", True),
        (["null", "gblur"], "format=gbrp", False),
        (["null", "format=yuv420p10le"], "null", False),
    ],
)
def test_a_rung_has_its_own_score_or_a_doubt(lab, scene, rungs, reference, doubted):
    graph = f"[0]{rungs[0]}[a];[1]{rungs[1]}[b];[2]{reference}[r];[a][b][r]"
    logs = ladder(lab, graph, scene[0], *scene)
    alone = [filtered(lab, scene, rung, reference).scores for rung in rungs]
    assert scores_of(logs[0]) == alone[0]
    assert not doubts_of(logs[0])
    assert (scores_of(logs[1]) != alone[1]) == doubted
    assert ("ladder" in doubts_of(logs[1])) == doubted


def test_each_rung_logs_its_own_advice(lab, pictures):
    ladder = f"vmaf_hip={LOG}:n_subsample=2:distorted=2:log_path=%d.json"
    graph = f"[1]format=yuv420p16le[b];[0][b][2]{ladder}"
    result = lab.run(graph, pictures[0], *pictures)
    assert result.warning("psnr_hvs is left out").startswith("distorted 1: ")
    assert result.warning("n_subsample")
    logged = [str(result.read(f"{i}.json")["warnings"]) for i in (0, 1)]
    assert ["n_subsample" in text for text in logged] == [True, True]
    assert ["psnr_hvs is left out" in text for text in logged] == [False, True]


def test_a_late_rung_keeps_all_its_frames_and_scores(lab):
    late = "[0]scale=1024:576,setpts=PTS+55,trim=end_frame=5[a];"
    late += "[1]scale=1024:576[b];[2]scale=1024:576[r];"
    graph = f"{late}[a][b][r]vmaf_hip={PSNR}:{LOG}:distorted=2:log_path=%d.json"
    distorted, reference = lab.numbered_pair(60, 60)
    result = lab.run(graph, distorted, distorted, reference, output=("-f", "framecrc", "-"))
    assert any("starts late" in line for line in result.messages("info"))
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
def test_a_misleading_log_name(lab, pictures, options, advice):
    result = lab.run(f"vmaf_hip={PSNR}:backend=cpu:{options}", *pictures, output=NULL)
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
