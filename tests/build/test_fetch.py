# SPDX-License-Identifier: LGPL-2.1-or-later
"""scripts/fetch with pins of its own, and a curl and an apt-get that never leave the machine."""

import hashlib
import os
import shutil
import subprocess
import tarfile

import pytest

# Serves the file in $WEB that has the address's last name.
CURL = """#!/bin/sh
while [ "$1" != --output ]; do shift; done
echo "$3" >>"$WEB/../requests"
cp "$WEB/${3##*/}" "$2" 2>/dev/null
"""
APT_GET = "#!/bin/sh\necho file:/mirror/\n"


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


class World:
    def __init__(self, folder, script):
        self.folder = folder
        self.web, self.cache, self.out, self.bin = (
            folder / n for n in ("web", "cache", "o", "bin")
        )
        for path in (self.web, self.cache, self.bin):
            path.mkdir()
        for name, text in (("curl", CURL), ("apt-get", APT_GET), ("fetch", script.read_text())):
            (self.bin / name).write_text(text)
            (self.bin / name).chmod(0o755)
        (folder / "requests").write_text("")

        pins = ""
        for version in ("9.0.2", "7.1.5"):
            (folder / "RELEASE").write_text(version)
            with tarfile.open(folder / version, "w") as tarball:
                tarball.add(folder / "RELEASE", "ffmpeg/RELEASE")
            pins += f"ffmpeg {sha256(folder / version)} {version}\n"
        for name in ("a.json", "b.json"):
            (folder / name).write_text(name)
            pins += f"model {sha256(folder / name)} model/{name}\n"
        pins += f"source {sha256(folder / '7.1.5')} z/zlib/zlib_1+x.orig.tar.gz\n"
        (self.bin / "pins").write_text(pins)

    def put(self, name, path):
        shutil.copy(self.folder / name, path)

    def fetch(self, kind, source="", which=()):
        env = {"PATH": f"{self.bin}:{os.environ['PATH']}", "FFMPEG_SRC": source}
        env |= {"WEB": self.web, "VMAF_HIP_CACHE": self.cache}
        command = [self.bin / "fetch", kind, self.out, *which]
        return subprocess.run(command, env=env, capture_output=True, text=True, check=False)

    def fetched_release(self, source=""):
        assert self.fetch("ffmpeg", source).returncode == 0
        return (self.out / "RELEASE").read_text()

    def requests(self):
        return (self.folder / "requests").read_text().split()


@pytest.fixture
def world(tmp_path, repo_root):
    return World(tmp_path, repo_root / "scripts/fetch")


def test_the_mirror_is_asked_once(world):
    world.put("9.0.2", world.web / "ffmpeg_9.0.2.orig.tar.xz")
    assert world.fetched_release() == world.fetched_release() == "9.0.2"
    assert world.requests() == ["file:/mirror/pool/main/f/ffmpeg/ffmpeg_9.0.2.orig.tar.xz"]


def test_the_release_site_beats_an_older_pin_in_the_cache(world):
    world.put("9.0.2", world.web / "ffmpeg-9.0.2.tar.xz")
    world.put("7.1.5", world.cache / "ffmpeg_7.1.5.orig.tar.xz")
    assert world.fetched_release() == "9.0.2"


@pytest.mark.parametrize("place", ["web", "cache"])
def test_a_file_with_the_wrong_sum_gives_way_to_an_older_pin(world, place):
    world.put("a.json", world.folder / place / "ffmpeg_9.0.2.orig.tar.xz")
    world.put("7.1.5", world.cache / "ffmpeg_7.1.5.orig.tar.xz")
    assert world.fetched_release() == "7.1.5"


def test_no_source_is_an_error_that_names_the_way_out(world):
    done = world.fetch("ffmpeg")
    assert done.returncode == 1
    assert "FFMPEG_SRC" in done.stderr


def test_a_given_tarball_must_match_a_pin(world):
    assert world.fetched_release(world.folder / "7.1.5") == "7.1.5"
    assert "SHA-256" in world.fetch("ffmpeg", world.folder / "a.json").stderr
    assert not world.requests()


def test_a_given_tree_is_copied(world):
    (world.web / "configure").write_text("")
    (world.web / "RELEASE").write_text("8.0.git")
    assert world.fetched_release(world.web) == "8.0.git"


def test_models_are_downloaded_once(world):
    for name in ("a.json", "b.json"):
        world.put(name, world.web)
    assert world.fetch("models").returncode == world.fetch("models").returncode == 0
    assert sorted(path.name for path in world.out.iterdir()) == ["a.json", "b.json"]
    assert len(world.requests()) == 2


def test_one_failed_download_is_the_last_but_the_cache_still_serves(world):
    assert world.fetch("models").returncode == 1
    assert len(world.requests()) == 1
    world.put("b.json", world.cache / "models")
    assert world.fetch("models").returncode == 1
    assert [path.name for path in world.out.iterdir()] == ["b.json"]


@pytest.mark.parametrize("served", ["a.json", "b.json"])
def test_an_hdr_model_that_differs_is_kept_with_a_warning(world, served):
    (world.bin / "pins").write_text(f"hdr-model {sha256(world.folder / 'a.json')} model/h.json\n")
    world.put(served, world.web / "h.json")
    done = world.fetch("models")
    assert (done.returncode, (world.out / "h.json").read_text()) == (0, served)
    assert ("h.json differs" in done.stderr) == (served == "b.json")


def test_a_library_comes_from_the_mirror_and_must_match_its_pin(world):
    world.put("9.0.2", world.web / "zlib_1+x.orig.tar.gz")
    done = world.fetch("source", which=["zlib"])
    assert done.returncode == 1 and "wrong SHA-256" in done.stderr and not any(world.out.iterdir())
    world.put("7.1.5", world.web / "zlib_1+x.orig.tar.gz")
    assert world.fetch("source", which=["zlib"]).returncode == 0
    assert (world.out / "RELEASE").read_text() == "7.1.5"
    assert world.requests()[-1] == "file:/mirror/pool/main/z/zlib/zlib_1+x.orig.tar.gz"
    assert "has no source" in world.fetch("source", which=["z"]).stderr
