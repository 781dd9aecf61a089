# SPDX-License-Identifier: LGPL-2.1-or-later
"""The report of a summary: rate against quality, BD-rates and differences."""

import json

import pytest
from report_lab import BLUE, VERMILION, encode, noise, pointing
from score_lab import PSNR, ScoreLab
from selenium.webdriver import ActionChains, Keys

pytest_plugins = ["report_lab"]


def on_hull(page):
    script = "return [...document.querySelectorAll('.on-hull')].map((dot) => dot.textContent)"
    return {text.split(":")[0] for text in page.browser.execute_script(script)}


def test_the_page_has_the_commands_hulls_and_bd_rates(show, tool, ffmpeg, tmp_path):
    lab = ScoreLab(tool, ffmpeg, tmp_path)
    lab.source()
    job = ["--reference", "master.y4m", *PSNR, "--logs", "logs"]
    for group, flags in (("plain", ""), ("intra", "-g 1")):
        job += ["--group", group]
        job += [lab.encode(f"{group}{q}.mp4", f"{flags} -q:v {q}") for q in (2, 4, 8, 16)]
    job += ["--group", "few", lab.encode("small.mp4", "-s 96x54 -q:v 1"), "plain16.mp4"]
    summary = lab.summary(*job, "--report", "report.html", "--no-pictures")
    for arguments in ((), ("summary.json",)):
        page = show(*arguments)
        hull = {encode["file"] for encode in summary["encodes"] if encode["on_hull"]}
        assert on_hull(page) == hull and "small.mp4" not in hull
        intra, few = (
            [rate for rate in summary["bd_rates"] if rate["group"] == group]
            for group in ("intra", "few")
        )
        assert [rate["metric"] for rate in intra] == ["psnr_y", "psnr_cb", "psnr_cr", "psnr_yuv"]
        cells = ["intra", *(f"{rate['percent']:+.2f}%" for rate in intra)]
        cells += ["few", *(rate["reason"] for rate in few)]
        assert page.texts("#bd-rates td") == cells
        assert len(page.texts("#legend label")) == 10 and page.texts("#pictures") == []
    page.click("#legend label:nth-child(1)")
    assert on_hull(page) == hull - {"plain2.mp4"}
    assert "plain2.mp4" not in page.texts("#differences td")


def test_a_summary_without_logs(show, write_summary):
    name = "</script><b>"
    page = show(
        write_summary(
            encode("low", 100, 50, 4),
            encode(name, 200, 52, 1),
            encode("high", 400, 90, 2),
            encode("cut", 50, 99, 0, status="partial") | {"errors": ["stopped"]},
            encode("other", 300, 70, 3, reference="b.mov"),
        )
    )
    assert page.texts("nav a") == ["Rate and quality", "Differences"]
    assert page.texts(".problem") == ["cut did not passstopped"]
    assert on_hull(page) == {"low", "high"}
    low, middle, high = (page.box(f"circle:nth-of-type({n})") for n in (1, 2, 3))
    assert middle["x"] - low["x"] == pytest.approx(high["x"] - middle["x"], abs=0.1)
    assert (low["y"] - middle["y"]) * 20 == pytest.approx(low["y"] - high["y"], abs=1)
    page.select("#rate-metric", "cambi")
    assert on_hull(page) == {"low", name}

    page.select("#difference-base", name)
    assert page.texts("#differences tr:last-child .change") == ["+100.0%", "+38.000", "+1.000"]
    assert page.texts("#differences tr:last-child .better") == ["+38.000"]
    page.select("#rate-reference", "b.mov")
    assert on_hull(page) == {"other"} and page.texts("#differences td.name") == ["other"]


def test_a_long_summary_from_a_pipe(report, write_summary, tmp_path):
    text = (tmp_path / write_summary(*(encode(f"e{n}", n, n, 0) for n in range(999)))).read_text()
    assert report("/dev/stdin", "-o", "page.html", input=text).returncode == 0
    assert len(text) > 1 << 16 and '"file":"e998"' in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(
    ("members", "arguments", "status", "cause"),
    [
        ({"format_version": 2}, "", 1, "a later release"),
        ({"encodes": []}, "", 1, "does not list encodes"),
        ({"encodes": [{"file": "a"}]}, "", 1, "encode 1: Object item not found: reference"),
        ({}, "summary.json", 2, "give it alone"),
        ({}, "--pictures", 1, "Score with --logs"),
    ],
)
def test_bad_summary(report, write_summary, members, arguments, status, cause):
    summary = write_summary(encode("a", 1, 1, 1), **members)
    done = report(summary, *arguments.split(), "-o", "page.html")
    assert done.returncode == status and cause in done.stderr


@pytest.fixture
def ladder(write_summary, write_log):
    """Two groups of four, with logs."""
    curve = {100: 50, 200: 75, 400: 88, 800: 94}
    encodes = [
        encode(f"{group}{kbps}", kbps * factor, vmaf, 1)
        | {"group": group, "log": write_log(f"{group}{kbps}.json", {"vmaf": noise(9, vmaf)})}
        for group, factor in (("a", 1), ("b", 1.5))
        for kbps, vmaf in curve.items()
    ]
    return write_summary(*encodes)


def test_a_hull_stays_true_when_points_are_hidden(show, ladder):
    page = show(ladder)

    def heights():
        points = page.find("#rate-plot .hull").get_attribute("points")
        return [point.split(",")[1] for point in points.split()]

    hull = heights()
    for n in (2, 3):
        page.click(f"#legend label:nth-child({n})")
    assert heights() == hull and len(hull) == 4 and not on_hull(page) & {"a200", "a400"}
    for n in (1, 4):
        page.click(f"#legend label:nth-child({n})")
    assert page.texts("#rate-groups span") == ["b"] and len(page.texts("#rate-plot .hull")) == 1


def test_a_colour_stands_for_one_encode(show, ladder, browser):
    page = show(ladder)
    script = """return [...document.querySelectorAll(arguments[0])]
        .map((found) => getComputedStyle(found)[arguments[1]])"""
    legend = browser.execute_script(script, "#legend .swatch", "borderTopColor")
    assert legend[:2] == [f"rgb{BLUE}", f"rgb{VERMILION}"]
    assert browser.execute_script(script, "circle", "stroke") == legend
    others = browser.execute_script(script, ".hull", "stroke")
    others += browser.execute_script(script, "a, .better, .worse", "color")
    assert all(max(rgb := json.loads(f"[{other[4:-1]}]")) - min(rgb) < 30 for other in others)
    assert len(set(browser.execute_script(script, "#rate-plot .hull", "strokeDasharray"))) == 2
    assert page.texts("#rate-groups span") == ["a", "b"]


def test_rate_points_have_labels_and_take_the_focus(show, ladder, browser):
    page = show(ladder)
    assert page.texts(".point-label") == page.texts("#legend label")
    browser.execute_script("document.getElementById('rate-metric').focus()")
    page.perform(ActionChains(browser).send_keys(Keys.TAB * 2))
    text = "a200: a, 640\u00d7360, 200 kb/s, vmaf 75.000, on the hull"
    assert page.texts("#rate-point") == [text] == [browser.switch_to.active_element.accessible_name]


def test_each_reference_has_its_own_length(show, write_summary, write_log):
    encodes = [
        encode(f"{n}.mp4", 1, 90, 0, reference) | {"log": write_log(str(n), {"vmaf": noise(count)})}
        for n, (reference, count) in enumerate((("a", 9), ("a", 9), ("b", 50), ("b", 30)))
    ]
    lines = show(write_summary(*encodes)).texts("#lengths div")
    assert [line.split(":")[0] for line in lines] == ["2.mp4", "3.mp4"]


def test_stills_are_charted_by_bits_per_pixel(show, write_summary):
    stills = [encode(f"{bpp}.jpg", None, 80 + bpp, 0) | {"bpp": bpp} for bpp in (0.25, 1.5)]
    page = show(write_summary(*stills))
    assert on_hull(page) == {"0.25.jpg", "1.5.jpg"} and "bpp" in page.texts("#rate-plot text")
    assert page.texts("#differences th")[2] == "bpp"
    assert page.texts("#differences .change")[3] == "+500.0%"


def test_segments_and_events_are_on_the_timeline(show, write_summary, write_log):
    drop = {"kind": "drop", "frameNum": 60, "frames": 3}
    log = write_log("log.json", {"vmaf": [40, 60] * 25 + [80, 100] * 25}, rate=None, events=[drop])
    segments = [
        {"frameNum": 0, "frames": 50, "scores": {"vmaf": 50}},
        None,
        {"frameNum": 50, "frames": 50, "scores": {"vmaf": 90}},
        {"frameNum": 100, "frames": 7, "scores": "beyond the log"},
    ]
    page = show(write_summary(encode("a", 1, 70, 0) | {"log": log, "segments": segments}))
    page.perform(pointing(page, 10, 0.5))
    assert page.texts(".remark") == ["segment 1, frames 0 \u2013 49: 50.000"]
    page.perform(pointing(page, 60, 0.5))
    second = "segment 2, frames 50 \u2013 99: 90.000"
    assert page.texts(".remark") == [second, "a drop of 3 frames at frame 60"]
    # Only a bar fills a row of pixels for half of the chart.
    bars = page.browser.execute_script(FULL_ROWS)
    assert len(bars) == 2 and max(bars[1]) < min(bars[0]) and page.texts("#segment-help")


# For each half of the first chart: the rows of pixels that are blue all along its middle.
FULL_ROWS = """
const canvas = document.querySelector("canvas"), { width, height } = canvas;
const copy = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
copy.drawImage(canvas, 0, 0);
return [0.1, 0.7].map((start) => [...Array(height).keys()].filter((y) => {
  const { data } = copy.getImageData(start * width, y, 0.2 * width, 1);
  return data.every((red, at) => at % 4 || data[at + 2] - red > 30);
}));
"""
