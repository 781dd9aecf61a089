# SPDX-License-Identifier: LGPL-2.1-or-later
"""The package is the one that `make wheel` has laid out, or with INSTALLED=1 this Python's own."""

import os
import sys
from pathlib import Path

import pytest

if not os.environ.get("INSTALLED"):
    sys.path.insert(0, str(Path(__file__).parents[2] / os.environ.get("BUILD", "build") / "wheel"))


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.filterwarnings("ignore::vmafhip.ScoreWarning"))


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
