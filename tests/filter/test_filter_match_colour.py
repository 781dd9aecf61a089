# SPDX-License-Identifier: LGPL-2.1-or-later
"""Where the encode's range or matrix was converted, the reference is converted likewise."""

import pytest
from filter_lab import Lab
from match_lab import TO_709, TO_FULL, TO_LIMITED, truth

UNTAG = "setparams=range=unknown:colorspace=unknown"
BT601 = "setparams=colorspace=bt470bg"
SSIMULACRA2 = "model='':feature=name=ssimulacra2:n_subsample=11"
WITH_PSNR = "model='':feature=name=ssimulacra2|name=psnr:n_subsample=11"


def change(source, target):
    return {"from": source, "to": target}


def column(scores, key):
    return [frame[key] for frame in scores]


@pytest.fixture(scope="module")
def zimg(ffmpeg, tmp_path_factory):
    if b" zscale " not in Lab(ffmpeg, tmp_path_factory.mktemp("zimg")).ffmpeg("-filters").stdout:
        pytest.skip("built without zimg")


# The reference's tags, what made the encode of it, and what the log says.
CHANGES = {
    "to full": ("null", "zscale=rin=tv:r=pc", {"range": change("tv", "pc")}),
    "to limited": (TO_FULL, "zscale=rin=pc:r=tv", {"range": change("pc", "tv")}),
    "to 709": (BT601, "zscale=min=470bg:m=709", {"matrix": change("bt470bg", "bt709")}),
    "untagged to 709": ("null", "zscale=min=470bg:m=709", {"matrix": change("bt470bg", "bt709")}),
    "to 601": (
        "setparams=colorspace=bt709",
        "zscale=min=709:m=170m",
        {"matrix": change("bt709", "bt470bg")},
    ),
    "to 2020": (
        "setparams=colorspace=bt709",
        "zscale=min=709:m=2020_ncl",
        {"matrix": change("bt709", "bt2020nc")},
    ),
    "to 709 in full range": (
        f"{TO_FULL},{BT601}",
        "zscale=min=470bg:m=709:rin=pc:r=pc",
        {"matrix": change("bt470bg", "bt709")},
    ),
    "both": (
        f"{TO_FULL},{BT601}",
        "zscale=min=470bg:m=709:rin=pc:r=tv",
        {"range": change("pc", "tv"), "matrix": change("bt470bg", "bt709")},
    ),
}


@pytest.mark.usefixtures("zimg")
@pytest.mark.parametrize("pixels", ["yuv420p", "yuv444p10le"])
@pytest.mark.parametrize(("source", "conversion", "match"), CHANGES.values(), ids=CHANGES)
def test_the_reference_is_converted_as_zimg_does(lab, shot, source, conversion, match, pixels):
    source = f"format={pixels},setparams=chroma_location=left,{source}"
    # With threads, zscale filters each slice on its own.
    result = lab.filtered([shot[1]] * 2, f"{source},{conversion}:threads=1", source)
    assert (result.match, result.warnings) == (match, [])
    # Only a rare tie may round the other way.
    errors = [frame[f"mse_{plane}"] for frame in result.scores for plane in ("y", "cb", "cr")]
    assert max(errors) < 0.002


@pytest.mark.parametrize("tags", ["null", UNTAG], ids=["tagged", "untagged"])
@pytest.mark.parametrize(
    ("source", "conversion", "key"),
    [("null", TO_FULL, "range"), (TO_FULL, TO_LIMITED, "range"), (BT601, TO_709, "matrix")],
    ids=["to full", "to limited", "to 709"],
)
def test_an_encode_gets_its_true_score(lab, shot, source, conversion, key, tags):
    chains = f"{source},{conversion}", f"{source},{tags}"
    true = truth(lab, shot, chains[0], chains[0])
    raw = truth(lab, shot, *chains)
    result = lab.filtered(shot, *chains)
    assert (list(result.match), result.warnings) == ([key], [])
    # In the truth, swscale's rounding errors are on both sides and partly cancel.
    assert column(result.scores, "psnr_y") == pytest.approx(column(true, "psnr_y"), abs=1)
    assert column(raw, "psnr_y")[0] < column(true, "psnr_y")[0] - 3


@pytest.mark.usefixtures("zimg")
@pytest.mark.parametrize(
    ("tagging", "match"),
    [
        ("zscale=min=470bg:m=709:rin=tv:r=tv", {"matrix": change("bt470bg", "bt709")}),
        ("setparams=colorspace=bt709", {}),
    ],
    ids=["converted", "only tagged"],
)
def test_many_frames_tell_the_matrix_of_pale_footage(lab, footage, tagging, match):
    pale = lab.convert(footage[1], "r.y4m", "-vf", "lutyuv=u=128+(val-128)/20:v=128+(val-128)/20")
    encode = lab.convert(pale, "d.mkv", "-vf", tagging, "-c:v", "mpeg4", "-q:v", "20")
    result = lab.score(encode, pale)
    assert (result.match, result.warnings) == (match, [])


def test_gray_is_converted_as_luma_is(lab, shot):
    expected = column(lab.filtered(shot, TO_FULL).scores, "mse_y")
    result = lab.filtered(
        shot, f"{TO_FULL},format=yuv420p,extractplanes=y", "extractplanes=y,setrange=tv"
    )
    assert column(result.scores, "mse_y") == expected
    assert (result.match, result.warnings) == ({"range": change("tv", "pc")}, [])


def test_a_deeper_encode_meets_a_reference_that_is_rounded_only_once(lab, shot):
    deep = f"format=yuv420p10le,{TO_FULL}"
    expected = lab.filtered(shot, deep, "format=yuv420p10le").scores
    assert lab.filtered(shot, deep).scores == expected


def test_a_range_that_changes_in_mid_stream(lab, footage):
    """JPEG files carry their range, and the second run writes over the first one's last 60."""
    lab.convert(footage[0], "%d.jpg", "-vf", TO_FULL, "-q:v", "2", "-start_number", "0")
    expected = lab.filtered(["%d.jpg", footage[1]], reference=TO_FULL).scores[:100]
    second, later = "trim=start_frame=100,setpts=N", ["-start_number", "100", "%d.jpg"]
    limited = ("-strict", "-1", "-color_range", "tv", "-pix_fmt", "yuv420p", "-q:v", "2")
    lab.ffmpeg("-i", footage[0], "-vf", second, *limited, *later)
    expected += lab.filtered([later, footage[1]], reference=f"{second},{TO_FULL}").scores
    result = lab.filtered(["%d.jpg", footage[1]], reference=TO_FULL)
    assert (result.scores, result.warnings) == (expected, [])
    assert result.match == {"range": change("pc", "tv") | {"frameNum": 100}}


@pytest.mark.parametrize("matrix", ["bt709", "smpte170m"])
@pytest.mark.parametrize("size", ["256:144", "1280:720"])
def test_a_missing_matrix_against_rgb_is_the_one_that_the_pictures_show(lab, shot, size, matrix):
    rgb = f"trim=end_frame=2,scale={size}:flags=neighbor,format=gbrp"
    tagged = f"{rgb},scale=out_color_matrix={matrix},format=yuv444p,gblur=1.5"
    true = lab.filtered([shot[1]] * 2, tagged, rgb, metrics=WITH_PSNR).scores
    for metrics in (WITH_PSNR, SSIMULACRA2):
        result = lab.filtered([shot[1]] * 2, f"{tagged},{UNTAG}", rgb, metrics=metrics)
        assert (result.log["colour"]["distorted"]["matrix"], result.doubts) == (matrix, set())
        assert column(result.scores, "ssimulacra2") == column(true, "ssimulacra2")
        assert result.scores[0].get("psnr_y", 0) == pytest.approx(
            true[0]["psnr_y"] * (metrics == WITH_PSNR), abs=0.5
        )


@pytest.mark.parametrize(
    ("conversion", "tag", "name"), [(TO_FULL, "range", "pc"), (TO_709, "matrix", "bt709")]
)
def test_colour_metrics_need_no_conversion_and_see_through_one(lab, shot, conversion, tag, name):
    chains = f"{BT601},{conversion}", BT601
    by_tags = truth(lab, shot, *chains, metrics=SSIMULACRA2)
    alone = lab.filtered(shot, *chains, metrics=SSIMULACRA2)
    assert (alone.scores, alone.match, alone.warnings) == (by_tags, {}, [])
    assert alone.log["colour"]["reference"][tag] != name

    psnr = lab.filtered(shot, *chains, options="n_subsample=11").scores
    both = lab.filtered(shot, *chains, metrics=WITH_PSNR)
    assert column(both.scores, "psnr_y") == column(psnr, "psnr_y")
    assert both.log["colour"]["reference"][tag] == name
    assert column(both.scores, "ssimulacra2") == pytest.approx(
        column(by_tags, "ssimulacra2"), abs=3
    )


def test_colour_metrics_learn_a_missing_tag_from_the_pictures(lab, shot):
    true = truth(lab, shot, f"{BT601},{TO_709}", BT601, metrics=SSIMULACRA2)
    assert lab.filtered(shot, f"{BT601},{TO_709}", metrics=SSIMULACRA2).scores == true


def test_a_wrong_tag_gives_a_colour_metric_one_score_whatever_runs_beside_it(lab, shot):
    chains = "setparams=colorspace=bt709", BT601
    alone = lab.filtered(shot, *chains, metrics=SSIMULACRA2).scores
    both = lab.filtered(shot, *chains, metrics=WITH_PSNR)
    assert (column(both.scores, "ssimulacra2"), both.doubts) == (
        column(alone, "ssimulacra2"),
        {"matrix"},
    )


def test_a_stills_primaries_are_never_borrowed(lab, shot):
    still = lab.convert(shot[1], "still.jpg", "-frames:v", "1", "-q:v", "1")
    wide = "trim=end_frame=1,setparams=color_primaries=bt2020"
    colour = lab.filtered([still, shot[1]], reference=wide, metrics=SSIMULACRA2).log["colour"]
    assert [tags["primaries"] for tags in colour.values()] == ["bt709", "bt2020"]
