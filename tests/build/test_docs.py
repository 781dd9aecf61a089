# SPDX-License-Identifier: LGPL-2.1-or-later
"""The docs' links lead somewhere, and they keep up with the options and the warnings."""

import re
import subprocess

import pytest


@pytest.fixture
def pages(repo_root):
    return {p: p.read_text() for p in [*repo_root.glob("*.md"), *repo_root.glob("docs/*.md")]}


def anchors(text):
    titles = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def test_links(pages):
    for page, text in pages.items():
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / name).resolve() if name else page
            assert target.exists(), f"{page.name} links to {name}"
            assert not anchor or anchor in anchors(pages[target]), f"{page.name}: {name}#{anchor}"


def test_every_option_of_the_filter_is_listed(repo_root, ffmpeg):
    usage = subprocess.run([ffmpeg, "-h", "filter=vmaf_hip"], capture_output=True, text=True).stdout
    options = re.findall(r"^ +(\w+) +<\w+>", usage, re.MULTILINE)
    text = (repo_root / "docs/filter.md").read_text()
    assert options
    assert [option for option in options if f"`{option}`" not in text] == []


def test_every_warning_is_explained(repo_root):
    text = (repo_root / "docs/troubleshooting.md").read_text()
    phrases = re.findall(r"`([^`]*)`", " ".join(re.findall(r"^\| ([^|]*)", text, re.MULTILINE)))
    sources = [*repo_root.glob("libavfilter/*.c"), *repo_root.glob("hip/[!t]*/**/*.c")]
    starts = [
        r"_WARNING,",
        r"vh_request_warn\(\s*request,",
        r'ff_vmaf_hip_\w*warn\([^;"]*(?:"\w+" : )?"\w+",',
        r'vh_(?:doubt|warn)\([^;"]*(?:"\w+"|VH_ADVICE),',
    ]
    calls = f"(?:{'|'.join(starts)})" + r'\s*((?:"(?:[^"\\]|\\.)*"|PRI\w+|\s)+)'
    warnings = [
        "".join(re.findall(r'"((?:[^"\\]|\\.)*)"', literal))
        for source in sources
        for literal in re.findall(calls, source.read_text())
    ]
    assert len(warnings) > 55
    worded = [warning for warning in warnings if re.search(r"\w \w", warning)]
    assert [warning for warning in worded if not any(p in warning for p in phrases)] == []
