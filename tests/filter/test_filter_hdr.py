# SPDX-License-Identifier: LGPL-2.1-or-later
"""The HDR models, the default for HDR, and model=auto. tests/fate has their reference's scores."""

import json

import pytest
from filter_lab import scores_of

HD = "hdr_vmaf_v1.1.8_3d0h"
HDR = f"model={HD}"
PQ = "format=yuv420p10,setparams=color_trc=smpte2084:colorspace=bt2020nc:color_primaries=bt2020"
HLG = PQ.replace("smpte2084", "arib-std-b67")

pytestmark = pytest.mark.usefixtures("hdr_models")


def vmaf(result, key="vmaf"):
    return [frame[key] for frame in result.scores]


@pytest.fixture
def score(lab, pictures):
    def run(metrics=HDR, options="", both=PQ, distorted="null", reference="null", **more):
        chains = [f"{chain},{both}" for chain in (distorted, reference)]
        return lab.filtered(pictures, *chains, metrics=metrics, options=options, **more)

    return run


@pytest.fixture
def small_model(lab, hdr_models):
    """The model with a display of few lines, which the mock runtime is quick to fill."""

    def write(lines=324, name="small.json", **changes):
        model = json.loads(hdr_models[HD].read_text())
        model["model_dict"]["conversion_target"] |= {"resolution": {"display": lines}, **changes}
        (lab.folder / name).write_text(json.dumps(model))
        return f"model={name}"

    return write


@pytest.mark.parametrize("tags", [PQ, HLG])
def test_hdr_video_gets_the_hdr_model_by_default(score, tags):
    named = vmaf(score(both=tags))
    done = score("", both=tags)
    assert vmaf(done) == named
    assert done.log["models"] == {"vmaf": HD}
    assert not done.warnings
    assert [line for line in done.messages("info") if HD in line] == [
        f"model: {HD}, for HDR video of 96x64 at 25 fps; model=vmaf_v0.6.1 gives the SDR model"
    ]
    assert {"psnr_hvs", "ssim", "VMAF_integer_feature_motion_sad_score"} < done.scores[0].keys()
    assert "integer_vif_scale0" not in done.scores[0]


def test_the_xml_log_names_the_model(score, lab):
    score("", "log_fmt=xml:log_path=log.xml")
    assert f'<model name="vmaf" version="{HD}" />' in (lab.folder / "log.xml").read_text()


def test_sdr_and_libvmafs_name_keep_the_classic_model(score, alias):
    classic = score("model=vmaf_v0.6.1")
    assert HD in classic.warning("trained on SDR")
    classic = vmaf(classic)
    for done in (
        lambda: score("", both="format=yuv420p10"),
        lambda: score("", name="libvmaf"),
        lambda: score("", "colour=transfer=bt709"),
    ):
        result = done()
        assert vmaf(result) == classic
        assert "models" not in result.log


def test_one_tag_or_the_option_is_enough(score, lab, pictures):
    tagged = vmaf(score())
    assert vmaf(score("", "colour=transfer=pq", both="format=yuv420p10")) == tagged
    assert vmaf(lab.filtered(pictures, "format=yuv420p10", PQ, metrics="")) == tagged


def test_a_misspelt_transfer_is_named(score):
    assert score("", "colour=transfer=PQ", both="null").warning("transfer 'PQ' is unknown")


@pytest.mark.parametrize(
    ("size", "rate", "hdr", "sdr"),
    [
        ("2560x1440", 30, "3d0h", "3d0h"),
        ("1080x1920", 50, "hfr_3d0h", "hfr_3d0h"),
        ("3840x1600", 24, "1d5h_2160", "1d5h_2160"),
        ("3840x2160", 60, "hfr_1d5h_2160", "hfr_1d5h_2160"),
    ],
)
def test_the_model_fits_the_size_and_the_rate(lab, size, rate, hdr, sdr):
    graph = f"color=s={size}:r={rate},trim=end_frame=1,split"
    for options, version in [
        ("colour=transfer=pq:feature=float_moment", f"hdr_vmaf_v1.1.8_{hdr}"),
        ("model=auto", f"vmaf_v1.0.16_{sdr}"),
    ]:
        assert lab.score(before=f"{graph},", metrics=options).log["models"] == {"vmaf": version}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"both": "null"}, "colour=transfer=pq"),
        ({"both": f"scale=100x24,{PQ}"}, "more than 4 times"),
        ({"options": "colour=matrix=bt2020c"}, "'bt2020c', which HDR models cannot read"),
        ({"options": "colour='matrix=ictcp|range=pc'"}, "must be PQ in limited range"),
    ],
)
def test_video_that_it_cannot_take_is_an_error_or_left_out_of_a_default(score, arguments, cause):
    assert cause in score(**arguments, fails=True).errors
    if arguments.get("both") != "null":
        done = score("", **arguments)
        assert cause in done.warning("VMAF is left out")
        assert "vmaf" not in done.scores[0]


@pytest.mark.parametrize("change", [{"bit_depth": 10}, {"dither": "ordered"}, {"lines": 1e9}])
def test_a_model_with_another_target_is_refused(score, small_model, change):
    assert "must be" in score(small_model(**change), fails=True).errors


def test_other_metrics_and_models_see_the_pictures_as_they_are(score, small_model):
    big = "scale=352x336"
    small = small_model().removeprefix("model=")
    other = small_model(330, "other.json").removeprefix("model=")
    others = "feature='psnr|ssimulacra2|motion'"
    sdr = score(f"model=vmaf_v1.0.16_3d0h:{others}", distorted="scale=48x32", reference=big).scores
    alone = [
        score(f"model={m}", distorted="scale=48x32", reference=big).scores for m in (small, other)
    ]
    models = rf"model='{small}\:name=a|{other}\:name=b|vmaf_v1.0.16_3d0h'"
    both = score(f"{models}:{others}", distorted="scale=48x32", reference=big)
    assert not [warning for warning in both.warnings if "key" in warning]
    for together, plain, a, b in zip(both.scores, sdr, *alone, strict=True):
        assert plain.items() < together.items()
        assert (together["a"], together["b"]) == (a["vmaf"], b["vmaf"])
        assert together["integer_motion3_mmxv_18_ictcp324"] == a["integer_motion3_mmxv_18"]


def test_an_encode_is_converted_from_its_own_size_and_depth(score):
    """So what the reference's format is matters only to the reference."""

    def cambi(reference):
        done = score(both="null", options="colour=transfer=pq", reference=reference)
        return vmaf(done, "cambi_ceot_pq_hrs_1080_cmxv_17_vlt_0.06")

    assert cambi("null") == cambi("scale=192x128,format=yuv422p12") != [0] * 4


def test_hlg_is_shown_at_1000_nits(score):
    to_pq = "zscale=tin=arib-std-b67:t=smpte2084:npl=1000:agamma=0"
    gentle = "lutyuv=u=112+val/8:v=112+val/8,format=yuv444p16"
    tags = HLG.removeprefix("format=yuv420p10,")
    hlg = vmaf(score(both=f"{gentle},{tags}"))
    assert hlg == pytest.approx(vmaf(score(both=f"{gentle},{tags},{to_pq}")), abs=0.1)
    assert hlg != pytest.approx(
        vmaf(score(both=f"{gentle},{tags}", options="colour=transfer=pq")), abs=1
    )


def test_ictcp_and_rgb_are_read_as_such(score):
    gentle = (
        f"lutyuv=u=112+val/8:v=112+val/8,{PQ},scale=1620x1080,format=yuv444p16,trim=end_frame=1"
    )
    expected = pytest.approx(vmaf(score(both=gentle)), abs=0.3)
    assert vmaf(score(both=f"{gentle},zscale=m=ictcp")) == expected
    rgb = f"{gentle},zscale=m=gbr,format=gbrp16"
    assert vmaf(score(both=rgb)) == expected
    assert vmaf(score(f"{HDR}:feature=butteraugli", both=rgb)) == expected


@pytest.mark.parametrize("backend", ["cpu", "hip"])
def test_rungs_and_subsampled_frames_have_the_scores_of_single_runs(
    score, lab, pictures, small_model, mock_env, backend
):
    metrics = f"{small_model()}:feature=psnr"
    rungs = ["null", "scale=48x32", "scale=600x400"]
    graph = f"[0]split=3[a][b][c];[1]{PQ}[r];"
    graph += "".join(f"[{n}]{rung},{PQ}[d{n}];" for n, rung in zip("abc", rungs, strict=True))
    options = f"distorted=3:n_subsample=3:backend={backend}:log_path=%d.json"
    ladder = lab.score(
        *pictures, before=f"{graph}[da][db][dc][r]", metrics=metrics, options=options, env=mock_env
    )
    for n, rung in enumerate(rungs):
        assert scores_of(ladder.read(f"{n}.json")) == score(metrics, distorted=rung).scores[::3]


@pytest.mark.parametrize("backend", ["cpu", "hip"])
def test_a_size_that_changes_in_mid_stream_is_scaled_to_the_references_first(
    lab, pictures, small_model, mock_env, backend
):
    for n, size in enumerate(["48x32", "96x64"]):
        lab.convert(pictures[0], f"{n}.mjpeg", "-vf", f"scale={size}", "-q:v", "2")
    parts = [(lab.folder / f"{n}.mjpeg").read_bytes() for n in range(2)]
    (lab.folder / "both.mjpeg").write_bytes(b"".join(parts))

    def cambi(name, loops):
        done = lab.score(
            ["-reinit_filter", "0", name],
            ["-stream_loop", str(loops), pictures[1]],
            metrics=small_model(),
            options=f"colour=transfer=pq:guard=0:pair=index:backend={backend}",
            env=mock_env,
        )
        return vmaf(done, "cambi_ceot_pq_hrs_1080_cmxv_17_vlt_0.06")

    assert cambi("both.mjpeg", 1) == cambi("0.mjpeg", 0) + cambi("1.mjpeg", 0)


def test_a_map_is_of_the_pictures_as_they_are(score):
    done = score(HDR, "map=adm[out][map];[map]nullsink;[out]null")
    assert vmaf(done) == vmaf(score())
    assert "integer_adm2" in score(HDR, "map=adm[out][map];[map]nullsink;[out]null").scores[0]


@pytest.mark.parametrize(
    ("distorted", "encode"),
    [("scale=480x320", "480:320"), ("null", "324:216"), ("scale=1620x1080", "1620:1080")],
)
@pytest.mark.parametrize("backend", ["cpu", "hip"])
def test_auto_scales_to_the_display_and_describes_the_encode(
    score, mock_env, distorted, encode, backend
):
    inputs = {"both": "trim=end_frame=1", "distorted": distorted, "reference": "format=yuv420p10"}
    width, height = encode.split(":")
    cambi = rf"cambi.enc_width={width}\:cambi.enc_height={height}\:cambi.enc_bitdepth=8"
    by_hand = score(rf"model='vmaf_v1.0.16_3d0h\:{cambi}':size=1620x1080", **inputs).scores[0]
    psnr = score("model='':feature=psnr", **inputs).scores[0]
    done = score("model=auto:feature=psnr", f"backend={backend}", **inputs, env=mock_env)
    assert done.scores[0] == by_hand | psnr
    assert not done.warnings


def test_auto_takes_the_hdr_model_and_keeps_the_users_options(score):
    done = score(r"model='auto\:name=mine\:cambi.enc_bitdepth=9'")
    assert done.log["models"] == {"mine": HD}
    assert any("encbd_9_ench_216_encw_324" in key for key in done.scores[0])


def test_the_advice_on_size_says_what_each_choice_means(score):
    advice = score("model=vmaf_v0.6.1", both="null").warning("was trained for 1080p")
    assert "sits 17 times as far away" in advice
    assert "size=1620x1080" in advice
    assert "much lower" in advice
