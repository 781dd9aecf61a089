# SPDX-License-Identifier: LGPL-2.1-or-later
"""The report's pictures: which frames they are, what they cost, and their viewer."""

import re

import pytest
from report_lab import as_of_version_1, embedded, pictures_of, raw, report_on
from score_lab import PSNR, ScoreLab
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import WebDriverWait

pytest_plugins = ["report_lab"]

EXACTLY = "+accurate_rnd+bitexact"
TO_RGB = f"scale=flags=bicubic+full_chroma_int{EXACTLY}:in_chroma_loc=left"
MASTER = ("--reference", "master.mkv")
# Frames of the encode, and how opaque a box in each is.
DAMAGE = {41: 0.9, 17: 0.6, 2: 0.4}


@pytest.fixture
def lab(tool, ffmpeg, tmp_path):
    return ScoreLab(tool, ffmpeg, tmp_path)


def damage(box="40:20:24:16"):
    return ",".join(
        f"drawbox={box}:gray@{share}:fill:enable=eq(n\\,{n})" for n, share in DAMAGE.items()
    )


def make_pair(lab, name="encode.mkv", before="null", flags=""):
    """25 s, with key frames far apart."""
    lab.make("-lavfi testsrc2=s=128x72:r=2:d=25 -c:v ffv1 master.mkv")
    flags += " -c:v mpeg4 -q:v 2 -bf 2 -g 12 -sc_threshold 1000000000 -fps_mode passthrough"
    lab.make(f"-i master.mkv -vf {before},{damage()} {flags} {name}")
    return name


def frame_of(lab, video, number, then="null"):
    return raw(lab, video, f"trim=start_frame={number},{then},{TO_RGB},format=rgb24")


def assert_pictures(lab, encode, expected, then=("null", "null")):
    """`expected` has each moment's frames, counted from the start of the two files."""
    pictures = pictures_of(lab)
    assert pictures["notes"] == []
    for moment, numbers in zip(pictures["moments"], expected, strict=False):
        for side, video in enumerate((encode, "master.mkv")):
            layer = ("distorted", "reference")[side]
            assert embedded(lab, moment, layer) == frame_of(lab, video, numbers[side], then[side])
    assert len(pictures["moments"]) >= len(expected)


def score(lab, *arguments):
    return lab.score(*MASTER, *arguments, "--allow", "all", "--report", "report.html")


@pytest.mark.parametrize("name", ["encode.mp4", "encode.ts"])
def test_a_late_moment_is_found_with_a_seek(lab, name):
    stderr = score(lab, make_pair(lab, name), *PSNR, "--verbose").stderr
    assert_pictures(lab, name, [(n, n) for n in DAMAGE])
    assert stderr.count("Frame 41 is decoded from frame 36.") == 2


def test_a_video_whose_time_jumps_is_decoded_from_its_start(lab):
    make_pair(lab, "encode.ts", before=r"setpts=PTS+gt(N\,20)*60/TB")
    stderr = score(lab, "encode.ts", *PSNR, "--pair", "index", "--verbose").stderr
    assert_pictures(lab, "encode.ts", [(n, n) for n in DAMAGE])
    assert stderr.count("Frame 41 is decoded from frame 36.") == 1


def test_a_logs_time_finds_the_distorted_frame(lab):
    """Its first frames come before the reference's, and so have no numbers."""
    encode = make_pair(lab)
    score(lab, encode, *PSNR, "--reference-filter", "trim=start_frame=5")
    assert_pictures(lab, encode, [(41, 41), (17, 17)])


def test_a_log_with_a_clock_of_its_own_goes_by_numbers(lab):
    encode = make_pair(lab)
    graph = "[0]setpts=PTS+99/TB[d];[1]setpts=PTS+99/TB[r];[d][r]vmaf_hip=model='':feature=psnr"
    lab.make(f"-i {encode} -i master.mkv -lavfi {graph}:log_fmt=json:log_path=l.json -f null -")
    report_on(lab, "l.json", encode, "--ffmpeg", "my ffmpeg")
    assert_pictures(lab, encode, [(n, n) for n in DAMAGE])
    assert """"ffmpeg":"'my ffmpeg'""" in (lab.folder / "report.html").read_text()


def test_a_reference_that_shrinks_keeps_its_first_size(lab):
    encode = make_pair(lab)
    lab.make("-i master.mkv -t 10 -q:v 2 -f m4v 1.m4v -ss 10 -s 64x36 -q:v 2 -f m4v 2.m4v")
    job = ("-r", "concat:1.m4v|2.m4v", encode, *PSNR, "--pair", "index", "--allow", "all")
    lab.score(*job, "--report", "report.html")
    pictures = pictures_of(lab)
    assert pictures["notes"] == []
    assert pictures["moments"][0]["row"] == 41 and pictures["moments"][0]["width"] == 128


def test_a_model_is_checked_by_its_map(lab, models):
    encode = make_pair(lab)
    lab.filter_log(encode, "master.mkv")
    assert not report_on(lab, "filter.json", encode).stderr
    assert "integer_vif_scale0 is" in report_on(lab, "filter.json", "master.mkv").stderr


def test_scoring_after_a_seek_and_a_filter(lab):
    encode = make_pair(lab, before="trim=start_frame=4,setpts=PTS-STARTPTS,hflip")
    seeks = ("--distorted-flags", "-ss 5", "--reference-flags", "-ss 7")
    score(lab, encode, *PSNR, *seeks, "--distorted-filter", "hflip")
    assert_pictures(lab, encode, [(41, 45), (17, 21)], then=("hflip", "null"))


def test_scaled_pictures_are_what_the_metric_saw(lab):
    encode = make_pair(lab, flags="-s 64x36")
    score(lab, encode, *PSNR, "--size", "160x90", "--set", "scale=lanczos5")
    scaling = f"scale=160:90:flags=lanczos{EXACTLY}:param0=5,format=yuv420p"
    assert_pictures(lab, encode, [(41, 41)], then=(scaling, scaling))


def test_a_csv_log_of_a_smaller_encode(lab):
    encode = make_pair(lab, flags="-s 64x36")
    graph = r"vmaf_hip=model='':feature='name=adm\:egl=1.5\:ssz=1':log_fmt=csv:log_path=log.csv"
    lab.make(f"-i {encode} -i master.mkv -lavfi {graph} -f null -")
    report_on(lab, "log.csv", encode)
    scaling = f"scale=128:72:flags=bicubic{EXACTLY},format=yuv420p"
    rows = [moment["row"] for moment in pictures_of(lab)["moments"]]
    assert_pictures(lab, encode, [(row, row) for row in rows], then=(scaling, "null"))
    assert rows


@pytest.mark.parametrize(
    ("before", "pairing", "expected"),
    [
        (
            "select=not(between(n\\,8\\,10)),setpts=N/2/TB",
            "pair=content",
            [(41, 44), (17, 20), (2, 2)],
        ),
        ("setpts=2*PTS", "pair=index", [(41, 41), (17, 17)]),
        ("trim=start_frame=3,setpts=PTS-STARTPTS", "align=5", [(41, 44), (17, 20), (2, 5)]),
        ("select=not(mod(n\\,2))", "pair=time", [(17, 34), (2, 4)]),
    ],
    ids=["content", "index", "align", "half_rate"],
)
def test_pictures_follow_the_pairing(lab, before, pairing, expected):
    encode = make_pair(lab, before=before)
    score(lab, encode, *PSNR, "--set", pairing)
    assert_pictures(lab, encode, expected)


def test_a_log_of_version_1_finds_the_reference_by_time(lab):
    encode = make_pair(lab, before="select=not(mod(n\\,2))")
    lab.filter_log(encode, "master.mkv", "model='':feature=psnr")
    as_of_version_1(lab.folder / "filter.json", timing=True)
    report_on(lab, "filter.json", encode)
    assert_pictures(lab, encode, [(17, 34), (2, 4)])


@pytest.mark.parametrize("metric", ["xpsnr", "cvvdp:display=standard_phone"])
def test_a_map_that_reads_earlier_frames_is_the_runs_own(lab, metric):
    lab.make("-lavfi testsrc2=s=128x72:r=25:d=2 -c:v ffv1 master.mkv")
    lab.make(f"-i master.mkv -vf {damage()} -c:v mpeg4 -q:v 2 encode.mkv")
    score(lab, "encode.mkv", "--metric", metric)
    feature = metric.replace(":", r"\:")
    graph = f"vmaf_hip=model='':feature='{feature}':map={metric[:5]}:map_style=gray[a][b]"
    lab.make(
        f"-i encode.mkv -i master.mkv -lavfi {graph} -map [a] -f null - -map [b] -c:v ffv1 map.mkv"
    )
    moments = pictures_of(lab)["moments"]
    assert len(moments) == 3
    for moment in moments:
        expected = raw(lab, "map.mkv", f"trim=start_frame={moment['row']}")
        assert embedded(lab, moment, "map") == expected


def test_other_videos_than_the_logs_get_a_note_and_no_pictures(lab, show):
    encode = make_pair(lab)
    lab.filter_log(encode, "master.mkv", "model='':feature=psnr")
    lab.make(f"-i {encode} -c:v mpeg4 -q:v 3 again.mkv")
    stderr = report_on(lab, "filter.json", "again.mkv").stderr
    page = show()
    (note,) = page.texts("#picture-notes p")
    assert re.match(r"filter.json: no pictures of frame 41: psnr_y is [\d.]+ in the log, but", note)
    assert note in stderr and page.texts("#viewer") == []


STAGE_PIXELS = """
const canvas = document.getElementById("wiped"), [x, y, width] = arguments;
return [...canvas.getContext("2d").getImageData(x, y, width, 1).data].filter((_, i) => i % 4 < 3);
"""


def test_three_1080p_encodes_fit_the_budget_and_show_exact_pixels(lab, show, browser):
    """Noise, which no format can shrink."""
    lab.make("-lavfi color=gray:s=1920x1080:r=1:d=1,noise=alls=60,loop=7:1 master.y4m")
    names = [f"{level}.y4m" for level in ("black", "white", "red")]
    for name in names:
        box = f"drawbox=1500:700:48:48:{name[:-4]}:fill:enable=eq(mod(n\\,3)\\,0)"
        lab.make(f"-i master.y4m -vf {box} {name}")
    lab.score("--reference", "master.y4m", *names, *PSNR, "--report", "report.html")
    assert 10e6 < (lab.folder / "report.html").stat().st_size <= 15e6
    moments = pictures_of(lab)["moments"]
    assert [moment["rank"] for moment in moments] == [0] * 3 + [1] * 3 + [2] * 3
    for region in (moment["region"] for moment in moments):
        assert region["x"] < 1500 < 1548 < region["x"] + region["width"] < 1920
        assert region["y"] < 700 < 748 < region["y"] + region["height"] < 1080

    page = show()
    WebDriverWait(browser, 60, 0.05).until(lambda _: page.texts("#fidelity") != [""])
    assert page.texts("#fidelity") == ["All that you see is lossless."]
    stage = page.find("#stage")
    stage.send_keys("+++++")
    assert page.texts("#magnification") == ["6400%"]
    stage.send_keys("--", Keys.LEFT * 3)
    width, height = (int(page.find("#wiped").get_attribute(side)) for side in ("width", "height"))
    page.perform(ActionChains(browser, duration=0).move_to_element_with_offset(stage, 104, 8))
    x, y = map(int, re.findall(r"\d+", page.texts("#pixel")[0])[:2])
    crop = f"{TO_RGB}:in_color_matrix=bt709,format=rgb24,crop=1:1:{x}:{y}"
    encode = names[moments[0]["entry"]]
    pixels = [list(raw(lab, video, crop)) for video in (encode, "master.y4m")]
    assert pixels[0] != pixels[1]

    def seen():
        return browser.execute_script(STAGE_PIXELS, width // 2 + 104, height // 2 + 8, 1)

    assert seen() == pixels[0]
    handle = ActionChains(browser, duration=0).drag_and_drop_by_offset(page.find("#handle"), 200, 0)
    page.perform(handle)
    assert seen() == pixels[1]
    page.select("#left-layer", "Map")
    assert sum(seen()) > 300 and seen() not in pixels
    page.click("#picture-all")
    assert "The rest is JPEG" in page.texts("#fidelity")[0]

    page.click("#moments li:nth-child(2) .look")
    assert page.texts("#pictured-frame")[0].startswith("frame 3 ")
    page.click(f"#legend label:nth-child({moments[0]['entry'] + 1})")
    assert len(page.texts("#thumbnails button")) == 6 and page.texts("#pictured") != [encode]


@pytest.fixture
def viewer(lab, show):
    """A page whose viewer has frame 41, of the three in DAMAGE."""
    encode = make_pair(lab)
    lab.filter_log(encode, "master.mkv", "model='':feature=psnr")
    report_on(lab, "filter.json", encode)
    return loaded(show())


def loaded(page):
    page.settle()
    wait = WebDriverWait(page.browser, 60, 0.05)
    wait.until(lambda _: not page.find("#stage").get_attribute("aria-busy"))
    return page


def pictured_frame(page):
    return int(page.texts("#pictured-frame")[0].split()[1])


def test_another_picture_clears_the_pixels_values(viewer, browser):
    viewer.perform(ActionChains(browser, duration=0).move_to_element(viewer.find("#stage")))
    assert viewer.texts("#pixel")[0].startswith("Pixel ")
    viewer.find("#thumbnails button:nth-child(2)").send_keys(Keys.ENTER)
    assert pictured_frame(loaded(viewer)) == 17 and viewer.texts("#pixel") == [""]


def test_the_viewer_follows_a_pick_and_the_address(viewer, browser):
    assert pictured_frame(viewer) == 41
    viewer.press(Keys.RIGHT * 3, Keys.ENTER)
    assert pictured_frame(viewer) == 2
    viewer.click("#thumbnails button:nth-child(2)")
    viewer.select("#right-layer", "Map")
    browser.refresh()
    assert pictured_frame(loaded(viewer)) == 17 and viewer.chosen("#right-layer") == "Map"


def test_an_arrow_key_moves_the_wipe_by_a_twentieth(viewer):
    start, width = viewer.box("#handle")["x"], viewer.box("#stage")["width"]
    viewer.find("#wipe").send_keys(Keys.RIGHT * 3, Keys.LEFT)
    assert viewer.box("#handle")["x"] - start == pytest.approx(width / 10, abs=1)
