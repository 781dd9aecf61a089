# SPDX-License-Identifier: LGPL-2.1-or-later
"""A folder of hip/ includes only folders in its own row of the layout or below, without circles."""

import graphlib
import re
from pathlib import PurePosixPath

import pytest


@pytest.fixture(scope="module")
def rows(repo_root):
    """The row of each folder, counted from the top of the manual's table."""
    text = (repo_root / "docs/development.md").read_text().split("## Layers")[1].split("\n## ")[0]
    cells = re.findall(r"^\| (`[^|]*)", text, re.MULTILINE)
    return {name: row for row, cell in enumerate(cells) for name in re.findall(r"`(\w+)/", cell)}


@pytest.fixture(scope="module")
def sources(repo_root):
    paths = [*repo_root.glob("hip/**/*"), *repo_root.glob("tools/**/*")]
    return {
        path.relative_to(repo_root).as_posix().removeprefix("hip/"): path.read_text()
        for path in paths
        if path.suffix in (".c", ".h", ".hip")
    }


def faults(sources, rows):
    found = []
    uses = {}
    for name, text in sources.items():
        path = PurePosixPath(name)
        for included in re.findall(r'^\s*#\s*include ["<](.*)[">]', text, re.MULTILINE):
            is_ffmpegs = included.startswith(("libav", "libsw")) and path.parts[0] != "tools"
            if is_ffmpegs or ".." in included:
                found.append(f"{name} includes {included}, which is outside")
            if included not in sources:
                continue
            target = PurePosixPath(included)
            if rows[target.parts[0]] < rows[path.parts[0]]:
                found.append(f"{name} includes {included}, which is above it")
            if target.parent != path.parent:
                uses.setdefault(path.parent, set()).add(target.parent)
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        found.append("a circle: " + ", ".join(map(str, error.args[1])))
    return found


def test_the_includes_run_downward(sources, rows):
    assert {name.split("/")[0] for name in sources} == set(rows)
    assert faults(sources, rows) == []


@pytest.mark.parametrize(
    ("name", "included", "fault"),
    [
        ("base/clock.c", "log/table.h", "which is above it"),
        ("metrics/psnr/psnr.hip", "engine/slot.h", "which is above it"),
        ("log/table.c", "request/request.h", "a circle"),
        ("tools/common/quote.c", "tools/plan/job.h", "a circle"),
        ("picture/stage.c", "../engine/slot.h", "which is outside"),
        ("scorer/scorer.c", "libavutil/frame.h", "which is outside"),
    ],
)
def test_a_wrong_include_is_found(sources, rows, name, included, fault):
    broken = {**sources, name: f'#include "{included}"\n{sources[name]}'}
    assert fault in " ".join(faults(broken, rows))


def test_only_one_place_knows_pthreads(sources):
    assert {name for name, text in sources.items() if "pthread" in text} == {
        "base/thread.c",
        "base/thread.h",
    }
