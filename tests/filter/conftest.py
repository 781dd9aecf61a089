# SPDX-License-Identifier: LGPL-2.1-or-later
"""Fixtures for the tests of the filter."""

import subprocess

import pytest
from filter_lab import Lab
from match_lab import make_scene


@pytest.fixture
def lab(ffmpeg, tmp_path):
    return Lab(ffmpeg, tmp_path)


def shared_pair(ffmpeg, folder, **options):
    return [folder / name for name in Lab(ffmpeg, folder).picture_pair(**options)]


@pytest.fixture(scope="session")
def pictures(ffmpeg, tmp_path_factory):
    """Four frames of a distorted clip and of its reference, 96x64."""
    return shared_pair(ffmpeg, tmp_path_factory.mktemp("pictures"))


@pytest.fixture(scope="session")
def long_pictures(ffmpeg, tmp_path_factory):
    """Sixty frames of the same."""
    return shared_pair(ffmpeg, tmp_path_factory.mktemp("long_pictures"), count=60)


@pytest.fixture(scope="session")
def footage(ffmpeg, tmp_path_factory):
    """160 frames of an encode and of its reference, 256x144, with enough in them to match by."""
    return make_scene(ffmpeg, tmp_path_factory.mktemp("footage"), 0, 160)


@pytest.fixture(scope="session")
def shot(ffmpeg, tmp_path_factory):
    """24 frames of the same."""
    return make_scene(ffmpeg, tmp_path_factory.mktemp("shot"), 30, 24)


@pytest.fixture(scope="session")
def alias(ffmpeg):
    """Skips the test unless the filter called libvmaf is ours."""
    text = subprocess.run([ffmpeg, "-h", "filter=libvmaf"], capture_output=True, text=True).stdout
    if "vmaf_hip" not in text:
        pytest.skip("built without the libvmaf alias")
