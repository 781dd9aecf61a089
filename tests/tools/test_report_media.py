# SPDX-License-Identifier: LGPL-2.1-or-later
"""The report on a phone and on paper."""

import time

import pytest
from report_lab import emulate, encode, noise, picked
from selenium.webdriver.support.ui import WebDriverWait

pytest_plugins = ["report_lab"]

# In seconds. Two taps that are nearer make a double click.
BETWEEN_TAPS = 0.4


@pytest.fixture
def phone(show, logs, browser):
    emulate(browser, touch=True, width=390, height=844, mobile=True)
    return show(*logs)


def place_in(page, selector, across=0.5, down=0.5):
    box = page.box(selector)
    return box["left"] + across * box["width"], box["top"] + down * box["height"]


def touch(page, start, *path):
    events = [("touchStart", [start]), *(("touchMove", [to]) for to in path), ("touchEnd", [])]
    for kind, places in events:
        points = [{"x": x, "y": y} for x, y in places]
        event = {"type": kind, "touchPoints": points}
        page.browser.execute_cdp_cmd("Input.dispatchTouchEvent", event)
    page.settle()


def wait_until(page, condition):
    WebDriverWait(page.browser, 10, 0.05).until(lambda _: condition())


def test_scrolling_from_a_chart_keeps_the_picked_frames_scores(phone, browser):
    touch(phone, place_in(phone, ".plot", 0.8))
    (where,) = phone.texts("#picked .where")
    scores = phone.texts(".readout > *"), phone.texts("#charts .summary > *")
    x, y = place_in(phone, "#charts figure:nth-child(2) .plot", 0.3)
    touch(phone, (x, y), *((x + 1, y - 10 * n) for n in range(1, 9)))
    wait_until(phone, lambda: browser.execute_script("return scrollY") > 0)
    assert (phone.texts(".readout > *"), phone.texts("#charts .summary > *")) == scores
    assert scores[0][0] == where == phone.texts("#charts figure:nth-child(2) .summary .hint")[0]


def test_two_taps_on_plus_are_two_steps(phone):
    plus, chart = place_in(phone, "#zoom-in"), phone.box(".plot")
    for expected in ((25, 75), (38, 62)):
        touch(phone, plus)
        wait_until(phone, lambda: phone.range == expected)  # noqa: B023
    touch(phone, place_in(phone, ".plot"))
    assert picked(phone)
    assert (place_in(phone, "#zoom-in"), phone.box(".plot")) == (plus, chart)


@pytest.mark.parametrize("target", [".readout", "h1"])
def test_a_tap_closes_the_read_out_and_keeps_the_pick(phone, target):
    touch(phone, place_in(phone, ".plot", 0.8))
    pick = picked(phone)
    assert phone.texts(".readout .where") == [pick[1]]
    time.sleep(BETWEEN_TAPS)
    touch(phone, place_in(phone, target))
    assert phone.texts(".readout") == [] and picked(phone) == pick
    assert phone.texts("#charts .summary .hint") == [pick[1]] * 2


# Runs after the page's own listeners, while the browser lays it out for the paper.
MEASURE_ON_PAPER = """
matchMedia("print").addEventListener("change", ({ matches }) => {
  if (!matches) return;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const right = (found) => found.getBoundingClientRect().right;
  window.onPaper = {
    width: document.documentElement.clientWidth,
    cut: all("th, td, circle").filter((found) =>
      right(found) > right(found.closest(".table-frame, figure"))).length,
    folded: all("table, .plot").filter((found) => !found.checkVisibility()).length,
    stretched: all(".plot canvas").filter((canvas) => canvas.width !== canvas.clientWidth).length,
  };
});
"""


def test_print_cuts_nothing_off(show, write_log, write_summary, browser):
    keys = ["vmaf", "ssim", "integer_adm2", *(f"model_number_{n}" for n in range(9))]
    encodes = []
    for n in (1, 2, 3):
        log = write_log(f"{n}.json", {key: noise(50, n) for key in keys})
        scores = dict.fromkeys(keys, n)
        encodes.append(encode(f"encode{n}.mp4", 100 * n, 0, 0) | {"scores": scores, "log": log})
    page = show(write_summary(*encodes))
    browser.execute_script(MEASURE_ON_PAPER)
    browser.execute_cdp_cmd("Page.printToPDF", {"pageRanges": "1"})
    on_paper = browser.execute_script("return onPaper")
    assert on_paper.pop("width") < 800
    assert on_paper == {"cut": 0, "folded": 0, "stretched": 0}
    page.settle()
    assert page.texts("#more-charts h3") == []
    assert page.find(".plot canvas").get_property("width") > 1000
