# SPDX-License-Identifier: LGPL-2.1-or-later
"""Fixtures that run vmaf-hip report, and open its page in headless Chromium.

Tests both import it and load it as a plugin, so: PYTEST_DONT_REWRITE
"""

import base64
import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from chunk_lab import run
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select

sys.path.append(str(Path(__file__).resolve().parent.parent / "filter"))
from filter_lab import Lab

WINDOW = {"width": 1200, "height": 1600, "deviceScaleFactor": 1, "mobile": False}
BLUE, VERMILION, SKY_BLUE = (0, 114, 178), (213, 94, 0), (86, 180, 233)

COUNT = 101
# Each encode's level, and the frame of its dip.
ENCODES = {"best": (95, 20), "worst": (60, 70), "middle": (80, 45)}
LEFT_MARGIN, RIGHT_MARGIN = 58, 16

# For each pixel column of the first chart: the lowest point that has about this colour, or null.
LOWEST_INK = """
const [colour] = arguments, canvas = document.querySelector("canvas"), { width, height } = canvas;
const copy = new OffscreenCanvas(width, height).getContext("2d");
copy.drawImage(canvas, 0, 0);
const { data } = copy.getImageData(0, 0, width, height);
const lowest = Array(width).fill(null);
for (let at = 0; at < width * height; at++)
  if (data[4 * at + 3] > 128 && colour.every((c, i) => Math.abs(data[4 * at + i] - c) < 12))
    lowest[at % width] = Math.floor(at / width) / height;
return lowest;
"""


class Page:
    def __init__(self, browser):
        self.browser = browser

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """Of the elements that are displayed."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .filter((found) => found.checkVisibility()).map((found) => found.textContent)"""
        return self.browser.execute_script(script, selector)

    def settle(self):
        self.browser.execute_async_script(
            "const next = requestAnimationFrame; next(() => next(() => next(arguments[0])))"
        )

    def click(self, selector):
        self.find(selector).click()
        self.settle()

    def choose(self, name, option):
        self.select(f"#worst-{name}", option)

    def select(self, selector, option):
        Select(self.find(selector)).select_by_visible_text(option)

    def chosen(self, selector):
        return Select(self.find(selector)).first_selected_option.text

    def box(self, selector):
        """In the window, where `rect` is in the document."""
        script = "return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()"
        return self.browser.execute_script(script, selector)

    def press(self, *keys):
        self.find(".plot").send_keys(*keys)
        self.settle()

    def pointer(self, x, y=0):
        """Actions that start `x` pixels to the right of the first chart's middle."""
        actions = ActionChains(self.browser, duration=0)
        return actions.move_to_element_with_offset(self.find(".plot"), x, y)

    def perform(self, actions):
        actions.perform()
        self.settle()

    def ink(self, colour):
        self.settle()
        return self.browser.execute_script(LOWEST_INK, colour)

    @property
    def range(self):
        """Of a page whose axis has frame numbers."""
        _, first, _, last = self.find("#range").text.split()
        return int(first), int(last)

    @property
    def moments(self):
        return [int(where.split()[1]) for where in self.texts("#moments .where")]

    def pooled(self):
        """The first encode's row for the first metric."""
        headings = self.texts("#pooled-tables > :first-child thead th")
        cells = self.texts("#pooled-tables > :first-child tbody:first-of-type tr:first-child > *")
        return dict(zip(headings, cells, strict=True))


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for flag in ("headless=new", "no-sandbox", "disable-dev-shm-usage", "disable-gpu"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = shutil.which("chromedriver")
    assert driver, "chromedriver is missing: run `make deps`"
    with webdriver.Chrome(service=Service(driver), options=options) as chromium:
        chromium.set_script_timeout(120)
        chromium.get("about:blank")
        yield chromium


@pytest.fixture
def report(tool, tmp_path):
    def run(*arguments, **options):
        command = [tool, "report", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, errors="replace", timeout=120, **options
        )

    return run


def emulate(browser, scheme="light", touch=False, **window):
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": touch})
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", WINDOW | window)
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})


@pytest.fixture
def show(browser, report, tmp_path):
    """Opens report.html, made of any arguments. It must print nothing and fetch nothing."""
    address = (tmp_path / "report.html").as_uri()

    def open_page(*arguments, **options):
        if arguments:
            done = report(*arguments, "-o", "report.html", **options)
            assert done.returncode == 0, done.stderr
        browser.get(address)
        page = Page(browser)
        page.settle()
        return page

    emulate(browser)
    browser.get_log("performance")
    yield open_page
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
    fetched = {r["request"]["url"] for r in requests if r["documentURL"] == address}
    assert {url for url in fetched if not url.startswith("data:")} == {address}


@pytest.fixture
def write_log(tmp_path):
    def write(name, scores, rate=25, **members):
        """`scores` has a list for each key. With no rate, frames have no time."""
        frames = [
            {"frameNum": n, "metrics": dict(zip(scores, row, strict=True))}
            | ({"pts_time": n / rate} if rate else {})
            for n, row in enumerate(zip(*scores.values(), strict=True))
        ]
        (tmp_path / name).write_text(json.dumps({"frames": frames, **members}))
        return name

    return write


@pytest.fixture
def lab(ffmpeg, tmp_path):
    return Lab(ffmpeg, tmp_path)


@pytest.fixture
def logs(write_log):
    for name, (level, dip) in ENCODES.items():
        vmaf = [level - 15 if n == dip else level + n % 2 / 8 for n in range(COUNT)]
        write_log(name, {"vmaf": vmaf, "cambi": [(100 - score) / 10 for score in vmaf]}, rate=None)
    return [*ENCODES, *(f"--distorted={name}.mp4" for name in ENCODES)]


def pointing(page, frame, height, chart=1):
    """Actions that start at a frame, and at a share of the way down a chart."""
    plot = page.find(f"#charts figure:nth-child({chart}) .plot")
    width, (first, last) = plot.rect["width"], page.range
    x = LEFT_MARGIN + (width - LEFT_MARGIN - RIGHT_MARGIN) * (frame - first) / (last - first)
    actions = ActionChains(page.browser, duration=0)
    return actions.move_to_element_with_offset(
        plot, round(x - width / 2), round((height - 0.5) * plot.rect["height"])
    )


def picked(page):
    return page.texts("#picked :is(.value, .where, .encode)")


def encode(file, kbps, vmaf, cambi, reference="a.mov", status="passed"):
    scores = {"vmaf": vmaf, "cambi": cambi}
    names = {"file": file, "reference": reference, "status": status, "errors": []}
    return names | {"width": 640, "height": 360, "kbps": kbps, "scores": scores}


@pytest.fixture
def write_summary(tmp_path):
    def write(*encodes, **members):
        summary = {"format_version": 1, "first_metric": "vmaf", "encodes": encodes, "bd_rates": []}
        (tmp_path / "summary.json").write_text(json.dumps(summary | members))
        return "summary.json"

    return write


def noise(count, level=90):
    generator = random.Random(count)
    return [round(level + generator.random(), 6) for _ in range(count)]


def as_of_version_1(path, timing):
    """It did not name its pairs, and raised a doubt if they were not in step."""
    log = json.loads(path.read_text()) | {"version": "1.0.0"}
    log.pop("match", None)
    for frame in log["frames"]:
        frame.pop("reference_frame", None)
    log["warnings"] = [{"code": "timing", "text": "The frame rates differ."}] if timing else []
    path.write_text(json.dumps(log))


def pictures_of(lab):
    text = (lab.folder / "report.html").read_text()
    return json.loads(re.search(r'id="pictures-data"[^>]*>(.*?)</script>', text, re.DOTALL)[1])


def raw(lab, source, graph):
    lab.make(f"-i {source} -vf {graph} -frames:v 1 -f rawvideo picture.raw")
    return (lab.folder / "picture.raw").read_bytes()


def embedded(lab, moment, layer):
    (lab.folder / "embedded.png").write_bytes(
        base64.b64decode(moment["exact"][layer].split(",")[1])
    )
    return raw(lab, "embedded.png", "null")


def report_on(lab, log, encode, *arguments):
    videos = ("--reference", "master.mkv", "--distorted", encode, "--pictures")
    return run(lab.tool, "report", log, *videos, *arguments, "-o", "report.html", cwd=lab.folder)
