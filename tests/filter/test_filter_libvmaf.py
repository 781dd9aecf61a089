# SPDX-License-Identifier: LGPL-2.1-or-later
"""Under the name libvmaf, old commands and the programs that send them keep working.

PEER_FFMPEG names an ffmpeg with the real filter, to compare each command's log with.
"""

import csv
import os
import re
import subprocess
from xml.etree import ElementTree

import pytest
from filter_lab import NULL, PSNR, Lab, in_step

pytestmark = pytest.mark.usefixtures("alias")

# What libvmaf 3.2 gives for the `pictures` fixture.
LIBVMAF_SCORES = [76.400653577, 85.894820742, 85.956944185, 84.674008991]
LIBVMAF_KEYS = [
    "integer_adm2",
    "integer_aim",
    "integer_adm3",
    "integer_adm_scale0",
    "integer_adm_scale1",
    "integer_adm_scale2",
    "integer_adm_scale3",
    "VMAF_integer_feature_motion_sad_score",
    "integer_vif_scale0",
    "integer_vif_scale1",
    "integer_vif_scale2",
    "integer_vif_scale3",
    "integer_motion2",
    "integer_motion3",
    "vmaf",
]

PSNR_KEYS = ["psnr_y", "psnr_cb", "psnr_cr"]

# The options that pair frames as libvmaf's own filter does.
LIBVMAF_PAIRS = "ts_sync_mode=default:eof_action=repeat"

SYNCED = "settb=AVTB,setpts=PTS-STARTPTS"
AV1AN_SCALE = "scale=96x64:flags=bicubic:force_original_aspect_ratio=decrease,setpts=PTS-STARTPTS"
EASYVMAF_MODELS = (
    r"version=vmaf_v0.6.1\\:name=vmaf_hd|version=vmaf_v0.6.1neg\\:name=vmaf_hd_neg|"
    r"version=vmaf_v0.6.1\\:name=vmaf_hd_phone\\:enable_transform=true"
)

# The arguments that each program sends, with DIS, REF and MODEL for the files.
COMMANDS = {
    "plain": "-i DIS -i REF -lavfi libvmaf=log_fmt=json:log_path=log.json -f null -",
    "positional": (
        "-i DIS -i REF -lavfi "
        r"libvmaf=log.json:json:min:2:1:version\\=vmaf_v0.6.1:name\\=psnr -f null -"
    ),
    "ab-av1": (
        "-r 25 -i DIS -r 25 -i REF -filter_complex "
        "[0:v]format=yuv420p,setpts=PTS-STARTPTS,settb=AVTB[dis];"
        "[1:v]format=yuv420p,setpts=PTS-STARTPTS,settb=AVTB[ref];"
        "[dis][ref]libvmaf=shortest=true:ts_sync_mode=nearest:n_threads=2"
        ":log_fmt=json:log_path=log.json -an -sn -dn -f null -"
    ),
    "Av1an": (
        "-nostdin -thread_queue_size 1024 -r 60 -i DIS -r 60 -i - -filter_complex "
        f"[0:v]{AV1AN_SCALE},setsar=1[distorted];[1:v]{AV1AN_SCALE},setsar=1[ref];"
        "[distorted][ref]libvmaf=log_fmt='json':eof_action=endall:log_path=log.json"
        ":model='version=vmaf_v0.6.1':n_threads=2 -f null -"
    ),
    "ffmpeg-quality-metrics": (
        "-nostdin -threads 0 -r 25 -i REF -r 25 -i DIS -filter_complex "
        f"[0]{SYNCED}[refaligned];[refaligned]split=2[refscale][refpts];[1]{SYNCED}[distaligned];"
        "[distaligned][refscale]scale=rw:rh:flags=bicubic[distpts];"
        "[distpts][refpts]libvmaf='model=path=MODEL:log_path=log.json:log_fmt=json:n_threads=2"
        r":n_subsample=1:shortest=1:repeatlast=0:feature=name=psnr\:enable_mse=true' "
        "-an -f null /dev/null"
    ),
    "easyVmaf": (
        "-stats -i DIS -i REF -map 0:v -map 1:v -lavfi "
        "[0:v]fps=fps=25[input0_0];[1:v]fps=fps=25[input1_0];"
        f"[input0_0][input1_0]libvmaf=log_fmt=json:model={EASYVMAF_MODELS}:n_subsample=1"
        ":log_path=log.json:n_threads=2:shortest=0:feature=name=psnr -f null -"
    ),
    "FFMetrics": (
        "-nostdin -r 25 -i DIS -r 25 -i REF -frames:v 125 -lavfi "
        f"[0:v]{SYNCED},format=yuv420p[main];[1:v]{SYNCED},format=yuv420p[ref];"
        "[main][ref]libvmaf=eof_action=endall:log_fmt=json:log_path='log.json':n_threads=2"
        ":pool=Mean:model=version=vmaf_v0.6.1 -f null -"
    ),
}


def send(lab, command, pictures, models):
    """Links give the files names that need no escaping."""
    for name, path in (
        ("DIS", pictures[0]),
        ("REF", pictures[1]),
        ("MODEL", models["vmaf_v0.6.1"]),
    ):
        (lab.folder / name).unlink(missing_ok=True)
        (lab.folder / name).symlink_to(path)
    with pictures[1].open() as reference:
        return lab.ffmpeg(*command.split(), stdin=reference)


def printed_scores(result):
    return [float(text) for text in re.findall(r"VMAF score: (.*)", result.stderr)]


@pytest.mark.parametrize("program", COMMANDS)
def test_commands_give_libvmafs_scores(lab, pictures, models, program):
    result = send(lab, COMMANDS[program], pictures, models)
    key = "vmaf_hd" if program == "easyVmaf" else "vmaf"
    assert [frame["frameNum"] for frame in result.log["frames"]] == [0, 1, 2, 3]
    assert [scores[key] for scores in result.scores] == pytest.approx(LIBVMAF_SCORES, abs=1e-6)
    pooled = min(LIBVMAF_SCORES) if program == "positional" else sum(LIBVMAF_SCORES) / 4
    assert printed_scores(result)[0] == pytest.approx(pooled, abs=1e-6)
    assert len(printed_scores(result)) == (3 if program == "easyVmaf" else 1)
    assert result.stderr.count("is doing the work") == 1


@pytest.mark.parametrize("program", COMMANDS)
def test_commands_against_a_peer(lab, pictures, models, program):
    if "PEER_FFMPEG" not in os.environ:
        pytest.skip("PEER_FFMPEG is not set")
    ours = send(lab, COMMANDS[program], pictures, models)
    log = ours.log
    command = COMMANDS[program].replace(",setsar=1", "")  # a small peer lacks that filter
    theirs = send(Lab(os.environ["PEER_FFMPEG"], lab.folder), command, pictures, models)
    assert printed_scores(ours) == printed_scores(theirs)
    for frame, expected in zip(log["frames"], theirs.scores, strict=True):
        assert frame["metrics"] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("ends", ["[0]trim=end_frame=9[d];[d][1]", "[1]trim=end_frame=9[r];[0][r]"])
def test_options_give_what_ffmpegs_own_filter_does(lab, build_dir, models, ends):
    """Rounded timestamps and a shorter input are where the defaults differ."""
    distorted, reference = "d.mkv", "r.nut"
    for path, name in zip(lab.picture_pair(count=12), (distorted, reference), strict=True):
        lab.ffmpeg("-r", "30000/1001", "-i", path, "-c:v", "ffv1", name)
    graph = f"{ends}libvmaf=log_fmt=json:log_path=log.json"
    peer = Lab(os.environ.get("PEER_FFMPEG", build_dir / "av" / "ffmpeg-libvmaf"), lab.folder)
    theirs = peer.run(graph, distorted, reference).scores
    old = lab.run(f"{graph}:guard=0:{LIBVMAF_PAIRS}", distorted, reference).scores
    assert old == [pytest.approx(frame, abs=1e-6) for frame in theirs]
    assert lab.run(graph, distorted, reference).scores != old


def test_default_log_has_libvmafs_keys_and_no_others(lab, pictures, models):
    assert list(send(lab, COMMANDS["plain"], pictures, models).scores[0]) == LIBVMAF_KEYS


def test_easyvmaf_reads_csv_and_xml(lab, pictures, models):
    for log_fmt in ("csv", "xml"):
        send(lab, COMMANDS["easyVmaf"].replace("json", log_fmt), pictures, models)
    rows = list(csv.DictReader((lab.folder / "log.csv").read_text().splitlines()))
    frames = [
        frame.attrib for frame in ElementTree.parse(lab.folder / "log.xml").findall("frames/frame")
    ]
    for entries in (rows, frames):
        assert [float(entry["vmaf_hd"]) for entry in entries] == pytest.approx(
            LIBVMAF_SCORES, abs=1e-6
        )
        assert {"vmaf_hd_neg", "vmaf_hd_phone"} <= entries[0].keys()


def test_av1an_scores_each_plane_without_motion(lab, models):
    inputs = lab.picture_pair(size="128x96")
    model = r"model='version=vmaf_v0.6.1\:motion.motion_force_zero=true'"
    graph = "[1:v]format=yuv420p[ref];[0:v]format=yuv420p[dis];"
    graph += "[dis]extractplanes=y+u+v[dis_y][dis_u][dis_v];"
    graph += "[ref]extractplanes=y+u+v[ref_y][ref_u][ref_v]"
    for p in "yuv":
        graph += f";[dis_{p}][ref_{p}]libvmaf=log_path={p}.json:log_fmt=json:n_threads=2"
        graph += f":n_subsample=1:{model}:eof_action=endall[vmaf_{p}_out]"
    maps = [word for p in "yuv" for word in ("-map", f"[vmaf_{p}_out]")]
    result = lab.run(graph, *inputs, output=(*maps, "-an", "-sn", "-dn", *NULL))

    assert sum("Gray samples" in warning for warning in result.warnings) == 3
    luma = lab.score(*inputs, name="libvmaf", metrics=model, options="precision=6")
    assert result.read("y.json")["frames"] == luma.log["frames"]
    assert len(result.read("u.json")["frames"]) == len(result.read("v.json")["frames"]) == 4


def test_what_the_programs_look_for_before_they_start(lab, ffmpeg, models):
    assert (
        "--enable-libvmaf" in subprocess.run([ffmpeg, "-h"], capture_output=True, text=True).stderr
    )
    lines = lab.ffmpeg("-filters").stdout.decode().splitlines()
    assert "libvmaf" in [line.strip().split(" ")[1] for line in lines if " " in line.strip()]
    source = ["-f", "lavfi", "nullsrc=s=64x64:r=1:d=0.1"]
    probe = lab.run(
        "libvmaf=model=version=vmaf_v0.6.1:log_fmt=json:log_path=/dev/null", source, source
    )
    assert printed_scores(probe)


@pytest.mark.parametrize(
    ("counts", "extra"),
    [((12, 9), [(9, 8), (10, 8), (11, 8)]), ((9, 12), [(8, 9), (8, 10), (8, 11)])],
)
def test_the_shorter_input_repeats_its_last_frame_only_if_asked(lab, counts, extra):
    inputs = lab.numbered_pair(*counts)
    result = lab.score(*inputs, name="libvmaf")
    assert (result.pairs, result.doubts) == (in_step(9), {"length"})
    old = lab.score(*inputs, name="libvmaf", options=LIBVMAF_PAIRS)
    assert (old.pairs, old.doubts) == (in_step(9) + extra, set())
    assert old.warning("ended first")


def test_rounded_timestamps_mislead_only_if_asked(lab):
    distorted, reference = lab.numbered_pair(12, 12, "30000/1001")
    inputs = lab.convert(distorted, "d.mkv", "-c:v", "ffv1"), reference
    result = lab.score(*inputs, name="libvmaf")
    assert (result.pairs, result.warnings) == (in_step(12), [])
    old = lab.score(*inputs, name="libvmaf", options=LIBVMAF_PAIRS)
    assert old.pairs[:3] == [(0, 0), (1, 0), (2, 2)]


def test_matching_gives_the_true_score_and_says_why(lab, long_pictures):
    true = lab.score(*long_pictures).scores
    late = "trim=start_frame=2,setpts=N"
    result = lab.filtered(long_pictures, late, name="libvmaf")
    assert result.scores == true[2:]
    assert result.warning("Matched: distorted frame 0 meets reference frame 2")
    old = lab.filtered(long_pictures, late, name="libvmaf", options=f"guard=0:{LIBVMAF_PAIRS}")
    assert (old.partners, old.match) == (list(range(60)), {})


def test_a_matrix_tag_alone_converts_nothing(lab, pictures):
    clean = lab.score(*pictures).scores
    result = lab.filtered(pictures, reference="setparams=colorspace=bt709", name="libvmaf")
    assert (result.scores, result.warnings) == (clean, [])


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        ("pool=average", "average"),
        (PSNR.replace("enable_mse", "colour=red\\:enable_mse"), "colour"),
    ],
)
def test_what_libvmaf_does_silently_gets_a_warning(lab, pictures, options, warning):
    clean = lab.score(*pictures).scores
    result = lab.score(*pictures, name="libvmaf", options=options)
    assert result.scores == clean
    assert result.warning(warning)


@pytest.mark.parametrize(
    "before",
    [
        "[1]format=yuv420p10le[r];[0][r]",
        "[0]format=yuv420p10le,scale[d];[d][1]",
        "[0]scale[d];[1]format=yuv420p10le,scale[r];[d][r]",
    ],
)
def test_the_deeper_input_is_not_dithered(lab, pictures, before):
    expected = lab.score(*pictures, before=before).scores
    result = lab.score(*pictures, name="libvmaf", before=before)
    assert result.scores == expected
    assert result.warning("bit depths differ")


@pytest.mark.parametrize(("odd", "pix_fmt"), [(1, "yuv444p"), (1, "gray"), (0, "gray")])
def test_another_chroma_layout_is_converted_as_before(lab, pictures, odd, pix_fmt):
    inputs = list(pictures)
    inputs[odd] = lab.convert(pictures[odd], "odd.nut", "-pix_fmt", pix_fmt, "-c:v", "rawvideo")
    before = f"[{odd}]format=yuv420p[x];" + ["[x][1]", "[0][x]"][odd]
    expected = lab.score(*inputs, before=before).scores
    result = lab.score(*inputs, name="libvmaf")
    assert result.scores == expected
    assert result.warning("chroma layouts differ")


def test_a_scaler_goes_straight_to_the_deeper_references_format(lab, pictures):
    inputs = (
        lab.convert(pictures[0], "small.y4m", "-s", "48x32"),
        lab.convert(pictures[1], "10.y4m", "-pix_fmt", "yuv420p10le"),
    )
    expected = lab.score(*inputs, before="[0]scale=96:64,format=yuv420p10le[d];[d][1]").scores
    result = lab.score(*inputs, name="libvmaf", before="[0]scale=96:64[d];[d][1]")
    assert result.scores == expected
    assert not result.warnings


PHONE = r"model='version=vmaf_v0.6.1\:enable_transform=true'"


def score_old(lab, pictures, options, name="libvmaf", **more):
    return lab.score(*pictures, name=name, metrics=options, **more)


@pytest.mark.parametrize(
    ("old", "present"),
    [
        ("phone_model=1", PHONE),
        ("enable_transform=true:psnr=0", PHONE),
        ("psnr=1:ssim=1", "feature='name=psnr|name=float_ssim'"),
        ("psnr=1:feature=name=psnr_hvs", "feature='name=psnr_hvs|name=psnr'"),
        (
            "phone_model=1:model='version=vmaf_v0.6.1neg|version=vmaf_v0.6.1\\:name=b'",
            r"model='version=vmaf_v0.6.1neg\:enable_transform=true"
            r"|version=vmaf_v0.6.1\:name=b\:enable_transform=true'",
        ),
        (r"model_path='a\:b=c.json'", r"model='path=a\\\:b=c.json'"),
        ("model_path=/usr/none/vmaf_v0.6.1neg.json", "model='version=vmaf_v0.6.1neg'"),
        (r"model_path='C\:\\m\\vmaf_v0.6.1.pkl':phone_model=1", PHONE),
        ("model_path=vmaf_4k_v0.6.1.pkl", "model='version=vmaf_4k_v0.6.1'"),
    ],
)
def test_old_options_score_as_the_spelling_that_they_show(lab, pictures, models, old, present):
    (lab.folder / "a:b=c.json").symlink_to(models["vmaf_4k_v0.6.1"])
    (lab.folder / "vmaf_4k_v0.6.1.pkl").write_text("a pickle")
    expected = score_old(lab, pictures, present)
    scores = expected.scores
    result = score_old(lab, pictures, old)
    assert result.scores == scores
    assert result.warning("old options").endswith(f"spelling is {present}")
    assert not [warning for warning in expected.warnings if "old options" in warning]
    is_embedded = "model_path" in old and "version" in present
    assert sum("embedded model of that name" in text for text in result.warnings) == is_embedded


def test_old_ms_ssim_and_conf_interval(lab, models):
    result = score_old(lab, lab.picture_pair(size="176x176", count=1), "ms_ssim=1")
    assert list(result.scores[0]).count("float_ms_ssim") == 1
    result = score_old(lab, ["dis.y4m", "ref.y4m"], "enable_conf_interval=1")
    assert "vmaf_b_v0.6.3" in result.warning("does nothing")


@pytest.mark.parametrize(
    ("name", "options", "error"),
    [
        ("libvmaf", "model_path=/none/mine.json", "mine.json does not exist, and no embedded"),
        ("libvmaf", "model_path=a.json:model=version=vmaf_v0.6.1", "leave one out"),
        ("libvmaf", "model_path=a|b.json", "cannot hold a '|'"),
        ("vmaf_hip", "psnr=1", "Option not found"),
    ],
)
def test_old_options_that_cannot_work(lab, pictures, name, options, error):
    assert error in score_old(lab, pictures, options, name, fails=True).stderr


def test_libvmaf_cuda_is_a_second_name(lab, pictures, models):
    result = score_old(lab, pictures, "psnr=1", "libvmaf_cuda")
    assert [scores["vmaf"] for scores in result.scores] == pytest.approx(LIBVMAF_SCORES, abs=1e-6)
    assert list(result.scores[0]) == [*LIBVMAF_KEYS[:-3], *PSNR_KEYS, *LIBVMAF_KEYS[-3:]]
