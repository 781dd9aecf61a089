# SPDX-License-Identifier: LGPL-2.1-or-later
"""The report's address holds its view."""

import shutil

from report_lab import picked, pointing
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import WebDriverWait

pytest_plugins = ["report_lab"]


def view_of(page):
    page.settle()
    menus = [page.chosen(menu) for menu in ("#base", "#worst-log", "#worst-metric")]
    return page.range, picked(page), page.texts("#legend label:has(:checked)"), menus


def change_view(page):
    page.perform(pointing(page, 70, 0.1, chart=2).click())
    page.click("#zoom-in")
    page.click("#legend label:nth-child(1)")
    page.select("#base", "Difference from middle")
    page.choose("log", "middle")
    page.choose("metric", "cambi")
    expected = (35, 85), ["cambi 5.500", "frame 70", "worst"], ["worst", "middle"]
    assert view_of(page)[:3] == expected
    return view_of(page)


def test_the_view_outlasts_a_reload_and_a_link_to_a_section(show, logs, browser):
    page = show(*logs)
    changed = change_view(page)
    browser.refresh()
    assert view_of(page) == changed
    page.click("nav a[href='#pooled']")
    WebDriverWait(browser, 20, 0.05).until(lambda _: "pick=" in browser.current_url)
    browser.refresh()
    assert view_of(page) == changed


def test_a_copied_link_fits_another_copy_of_the_file(show, logs, browser, tmp_path):
    page = show(*logs)
    first, changed = view_of(page), change_view(page)
    permissions = ["clipboardReadWrite", "clipboardSanitizedWrite"]
    browser.execute_cdp_cmd("Browser.grantPermissions", {"permissions": permissions})
    page.click("#copy-link")
    WebDriverWait(browser, 20, 0.05).until(lambda _: page.texts("#copy-link") == ["Copied"])
    link = browser.execute_async_script("navigator.clipboard.readText().then(arguments[0])")
    assert link == browser.current_url

    attached = shutil.copy(tmp_path / "report.html", tmp_path / "attached.html").as_uri()
    browser.get(f"{attached}#{link.split('#')[1]}")
    assert view_of(page) == changed
    browser.get(attached)
    assert view_of(page) == first
    ActionChains(browser).key_down(Keys.CONTROL).send_keys("v").key_up(Keys.CONTROL).perform()
    assert view_of(page) == changed


def test_a_damaged_link_gives_the_first_view(show, logs, browser):
    page = show(*logs)
    first, address = view_of(page), browser.current_url
    change_view(page)
    browser.get(f"{address}#hide=9_x&range=Infinity_3&pick=1_999_vmaf&base=77&worst-log=-1&%=%")
    assert view_of(page) == first
