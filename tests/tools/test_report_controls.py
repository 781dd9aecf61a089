# SPDX-License-Identifier: LGPL-2.1-or-later
"""The report's controls, with three encodes of one source."""

import random

import pytest
from report_lab import COUNT, ENCODES, RIGHT_MARGIN, emulate, noise, picked, pointing
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import WebDriverWait

pytest_plugins = ["report_lab"]


def test_a_click_picks_the_encode_and_the_metric_under_it(show, logs):
    page = show(*logs)
    page.choose("log", "best")
    page.perform(pointing(page, 70, 0.75).click())
    page.click("#to-picked")
    assert picked(page) == ["vmaf 45.000", "frame 70", "worst"]
    assert " -i worst.mp4 " in page.texts("#picked .command")[0]
    page.perform(pointing(page, 70, 0.3).click())
    assert picked(page) == ["vmaf 80.000", "frame 70", "middle"]
    page.perform(pointing(page, 70, 0.1, chart=2).click())
    assert picked(page) == ["cambi 5.500", "frame 70", "worst"]
    page.press("e", Keys.ENTER)
    assert picked(page) == ["vmaf 80.000", "frame 70", "middle"]


def test_controls_and_data_agree_after_back(show, logs, browser):
    page = show(*logs)
    page.choose("log", "middle")
    page.choose("metric", "cambi")
    page.click("#legend label:nth-child(1)")
    # A page that listens for this is loaded anew, as any is once it has left the browser's cache.
    browser.execute_script("addEventListener('unload', () => {})")
    browser.get("about:blank")
    browser.back()
    page.settle()
    assert page.chosen("#worst-log") == "middle" and page.moments[0] == ENCODES["middle"][1]
    assert page.texts("#moments .key")[0] == page.chosen("#worst-metric") == "cambi"
    assert page.texts("#legend label:has(:checked)") == ["worst", "middle"]
    assert page.texts("#pooled td.name") == ["worst", "middle"] * 2


def test_a_shown_frame_stays_picked(show, logs, browser):
    emulate(browser, height=500)
    page = show(*logs)
    browser.execute_script("document.querySelector('.show').scrollIntoView({block: 'center'})")
    page.perform(ActionChains(browser, duration=0).click(page.find("#moments .show")))
    shown = page.texts(".readout .where"), picked(page)
    assert shown == (["frame 70"], ["vmaf 45.000", "frame 70", "worst"])
    page.perform(ActionChains(browser, duration=0).move_by_offset(1, 0))
    assert browser.execute_script("return document.querySelector('.plot:hover')")
    assert (page.texts(".readout .where"), picked(page)) == shown
    page.perform(page.pointer(-200))
    assert page.texts(".readout .where") != shown[0] and picked(page) == shown[1]
    page.perform(ActionChains(browser, duration=0).move_to_element(page.find("#legend")))
    assert page.texts(".readout .where") == shown[0]


def test_a_noisy_encode_has_separate_dips_with_lengths(show, write_log):
    generator = random.Random(1)
    scores = [generator.uniform(38, 62) for _ in range(1500)]
    dips = {200: 10, 280: 25, 400: 5, 700: 50, 800: 15}
    for start, length in dips.items():
        scores[start : start + length] = [generator.uniform(28, 32) for _ in range(length)]
    page = show(write_log("log.json", {"vmaf": scores}))
    found = sorted(zip(page.moments[:5], page.texts("#moments .length"), strict=False))
    for (frame, text), (start, length) in zip(found, dips.items(), strict=True):
        count = int(text.split()[0])
        assert start <= frame < start + length and length <= count <= length + 2
        assert text == f"{count} frames, {count / 25:.2f} s"


def test_a_hidden_encode_is_gone_everywhere(show, logs):
    page = show(*logs)
    page.perform(pointing(page, 70, 0.75).click())
    page.click("#legend label:nth-child(1)")
    page.click("#legend label:nth-child(2)")
    assert page.texts("#pooled td.name") == ["middle"] * 2 and page.texts("#pooled .best") == []
    assert page.find("#worst-log").text == "middle" and page.moments[0] == 45
    assert picked(page) == []
    page.click("#legend label:nth-child(2)")
    assert page.texts("#pooled tr:has(.best) td.name") == ["middle"] * 2
    page.click("#legend label:nth-child(2)")
    page.click("#legend label:nth-child(3)")
    assert page.moments == [] and page.texts("#no-moments") == ["Every encode is hidden."]


def test_badges_start_on_the_worst_encode_and_are_explained(show, logs):
    page = show(*logs)
    assert page.chosen("#worst-log") == "worst" and page.moments[0] == 70
    assert page.texts(".badge-help") == ["The numbers mark the worst moments of worst"]
    page.choose("log", "best")
    assert page.texts(".badge-help") == ["The numbers mark the worst moments of best"]


def test_a_frame_that_was_not_scored_is_a_gap(show, tmp_path):
    for name, step in (("all", 1), ("third", 3)):
        rows = "".join(f"{n},{n + 100 * step},\n" for n in range(0, COUNT, step))
        (tmp_path / name).write_text(f"Frame,vmaf,\n{rows}")
    page = show("all", "third")
    page.perform(pointing(page, 86, 0.1))
    assert page.texts(".readout > *") == ["frame 86", "all186.000", "third\u2013"]
    page.perform(pointing(page, 87, 0.1))
    assert page.texts(".readout > *") == ["frame 87", "all187.000", "third387.000"]
    assert page.texts("#problems *") == []


def test_row_names_stay_while_a_narrow_table_scrolls(show, logs, browser):
    emulate(browser, width=390)
    page = show(*logs)
    browser.execute_script("document.querySelector('#pooled .table-frame').scrollLeft = 9999")
    frame, metric, encode, last = (
        page.box(f"#pooled {part}")
        for part in (".table-frame", "tbody th", "tbody td.name", "tbody td:last-child")
    )
    assert frame["left"] <= metric["left"] < metric["right"] <= encode["left"] + 1
    assert encode["right"] < last["left"] < last["right"] <= frame["right"]


def test_plus_zooms_on_the_picked_frame(show, logs):
    page = show(*logs)
    page.perform(pointing(page, 90, 0.5).click())
    page.perform(pointing(page, 10, 0.5))
    page.press("+")
    assert page.range == (45, 95)
    page.click("#zoom-in")
    assert page.range == (68, 92)


def test_a_double_click_does_not_pick(show, logs):
    page = show(*logs)
    page.perform(pointing(page, 30, 0.5).double_click())
    assert picked(page) == [] and page.texts("#to-picked") == []
    page.perform(pointing(page, 70, 0.75).click())
    page.perform(pointing(page, 30, 0.5).double_click())
    assert picked(page)[1] == "frame 70"


def test_long_labels_leave_the_read_out_whole(show, logs, browser):
    emulate(browser, width=390)
    page = show(*logs, *(f"--label={name * 40}" for name in ENCODES))
    page.perform(pointing(page, 70, 0.75))
    plot, readout, line = page.box(".plot"), page.box(".readout"), page.box(".readout .where")
    assert plot["left"] <= readout["left"] and readout["right"] <= plot["right"]
    assert readout["height"] < 5 * line["height"]
    assert page.box(".readout b")["right"] < readout["right"]
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 390


def test_logs_of_different_lengths_get_a_notice(show, write_log):
    page = show(write_log("long", {"vmaf": noise(50)}), write_log("short", {"vmaf": noise(26)}))
    assert (
        page.texts("#lengths div")[1] == "short: from frame 0 at 0:00.000 to frame 25 at 0:01.000"
    )


def test_stills_do_not_differ_in_length(show, write_log):
    page = show(write_log("a", {"vmaf": [80]}), write_log("b", {"vmaf": [90]}))
    assert page.texts("#legend label") == ["a", "b"] and page.texts("#lengths") == []


def test_the_toolbar_leaves_a_focused_chart_clear(show, logs, browser):
    emulate(browser, height=600)
    page = show(*logs, *(f"--label={name * 20}" for name in ENCODES))
    browser.execute_script("document.querySelectorAll('.plot')[1].focus(); scrollTo(0, 260)")
    assert page.box("#toolbar")["bottom"] > page.box(".plot")["top"]
    page.perform(
        ActionChains(browser).key_down(Keys.SHIFT).send_keys(Keys.TAB * 2).key_up(Keys.SHIFT)
    )
    assert browser.switch_to.active_element == page.find(".plot")
    assert page.box("#toolbar")["bottom"] <= page.box("figure")["top"] + 1


def test_touch_has_its_own_help_and_larger_buttons(show, logs, browser):
    page = show(*logs)
    assert [text.split()[0] for text in page.texts("#over-time > .hint")] == ["Drag"]
    emulate(browser, touch=True, width=390, mobile=True)
    page = show()
    assert [text.split()[0] for text in page.texts("#over-time > .hint")] == ["Tap"]
    for control in ("#zoom-in", ".show", "#worst-log", "#legend label"):
        assert min(page.box(control)["width"], page.box(control)["height"]) >= 44, control
    plot = page.box(".plot")
    place = {"x": plot["right"] - RIGHT_MARGIN, "y": plot["top"] + 15}
    for kind, points in (("touchStart", [place]), ("touchEnd", [])):
        browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    WebDriverWait(browser, 20, 0.05).until(lambda _: picked(page)[1:] == ["frame 100", "best"])


def test_charts_show_the_difference_from_an_encode(show, logs):
    page = show(*logs)
    page.select("#base", "Difference from middle")
    page.perform(pointing(page, 45, 0.5))
    assert page.texts(".readout b") == ["+30.125", "\u22124.875", "+0.000"]
    page.click("#legend label:nth-child(3)")
    page.perform(pointing(page, 45, 0.5))
    assert page.chosen("#base") == "Scores" and page.texts(".readout b") == ["95.125", "60.125"]


@pytest.mark.parametrize(
    "dip",
    [
        [75, 20, 78, 80, 79, 80, 77, 25, 76],
        [20, 84, 85, 84, 85, 84, 85, 84, 22],
        [20, 90, 91, 90, 91, 90, 91, 90, 22],
    ],
    ids=["shoulders", "shallow", "recovers"],
)
def test_a_dip_with_two_low_points_is_one_moment(show, write_log, dip):
    scores = noise(500)
    scores[200:209] = dip
    page = show(write_log("log.json", {"vmaf": scores}))
    assert [frame for frame in page.moments if 190 < frame < 220] == [200 + dip.index(20)]
    assert page.texts("#moments .length")[0] == "9 frames, 0.36 s"


def test_a_glitch_in_a_poor_scene_is_not_the_whole_scene(show, write_log):
    scores = noise(600) + noise(300, 80)
    scores[700], scores[800] = 20, 30
    page = show(write_log("log.json", {"vmaf": scores}))
    assert page.moments[:2] == [700, 800] and page.texts("#moments .length")[:2] == ["1 frame"] * 2


# The names in the legend, the menus and the read-out that do not fit their room.
CLIPPED_NAMES = """
const pen = new OffscreenCanvas(1, 1).getContext("2d");
const clips = (found) => {
  if (!found.options) return found.scrollWidth > found.clientWidth;
  pen.font = getComputedStyle(found).font;
  const room = found.clientWidth - 30;
  return [...found.options].some(({ text }) => pen.measureText(text).width > room);
};
return [...document.querySelectorAll("#legend label, #base, #worst-log, .readout .label")]
  .filter(clips).map((found) => found.textContent);
"""


@pytest.mark.parametrize(
    "pattern",
    ["{}{}", "{}_crf{}.mp4", "crf{1}/{0}.mp4", "{0}_crf{1}_{0}"],
    ids=["last", "end", "start", "middle"],
)
def test_names_that_differ_little_are_told_apart(show, logs, browser, pattern):
    emulate(browser, width=390)
    numbers = ("23", "28", "31")
    page = show(*logs, *(f"--label={pattern.format('feature_film_' * 6, n)}" for n in numbers))
    page.perform(pointing(page, 70, 0.75))
    assert browser.execute_script(CLIPPED_NAMES) == []
    menus = [page.find(menu).text.splitlines()[-3:] for menu in ("#base", "#worst-log")]
    for names in (*menus, page.texts("#legend label"), page.texts(".readout .label")):
        assert [n in name for n, name in zip(numbers, names, strict=True)] == [True] * 3, names
