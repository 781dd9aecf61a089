# SPDX-License-Identifier: LGPL-2.1-or-later
"""configure-patch/apply on a skeleton of an FFmpeg tree. `make check-ffmpeg` uses real ones."""

import os
import re
import subprocess

import pytest

SKELETON = {
    "RELEASE": "8.1.2\n",
    "configure": "  --enable-libvmaf  x\n    libvmaf\nlibvmaf_filter_deps=x\nenabled libvmaf x\n",
    "libavfilter/allfilters.c": "extern const FFFilter ff_vf_vmafmotion;\n",
    "libavfilter/Makefile": "OBJS-$(CONFIG_VMAFMOTION_FILTER) += x.o\n",
    "tests/Makefile": "include $(SRC_PATH)/tests/fate/filter-video.mak\n",
    "fftools/ffmpeg_filter.c": '#include "ffmpeg.h"\ntypedef struct FilterGraphThread {\n'
    "ret = avfilter_graph_config(fgt->graph\nret = fgt->graph ? read_frames(\n"
    "    fg_thread_uninit(&fgt);\n        ist = ist_find_unused(type);\n",
    "fftools/ffmpeg_demux.c": '#include "ffmpeg.h"\n    f->ctx = ic;\n',
    "libavformat/allformats.c": "extern const FFInputFormat  ff_vmd_demuxer;\n",
    "libavformat/Makefile": "OBJS-$(CONFIG_VMD_DEMUXER) += x.o\n",
    "libavcodec/pngdec.c": '#include "libavutil/bprint.h"\n'
    "        prim = av_csp_primaries_id_from_desc(&desc);\n",
    "doc/filters.texi": "@section vmafmotion\n",
}


@pytest.fixture
def tree(tmp_path):
    folder = tmp_path / "my ffmpeg"
    for name, text in SKELETON.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "configure").chmod(0o755)
    return folder


@pytest.fixture
def apply(repo_root, tree):
    command = [repo_root / "configure-patch/apply", tree]
    return lambda: subprocess.run(command, capture_output=True, text=True, check=False)


def snapshot(tree):
    return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in tree.rglob("*") if p.is_file()}


def test_a_second_run_touches_nothing(apply, tree):
    assert apply().returncode == 0
    before = snapshot(tree)
    assert b"--enable-libvmafhip" in before[tree / "configure"][0]
    assert tree / "libavfilter/vf_vmaf_hip.c" in before
    assert (tree / "configure").stat().st_mode & 0o100
    assert apply().returncode == 0
    assert snapshot(tree) == before


def test_configure_refuses_an_older_library(build_dir, tmp_path):
    """The build's own configure, on links to its sources."""
    (tmp_path / "source").mkdir()
    for path in (build_dir / "ffmpeg-tree").iterdir():
        if not path.match("config*.h"):
            (tmp_path / "source" / path.name).symlink_to(path)
    package = (build_dir / "sdk/lib/pkgconfig/libvmafhip.pc").read_text()
    package = package.replace("${pcfiledir}", f"{build_dir}/sdk/lib/pkgconfig")
    (tmp_path / "libvmafhip.pc").write_text(re.sub("Version: .*", "Version: 1.0.0", package))
    flags = ["--disable-all", "--disable-autodetect", "--disable-asm", "--enable-libvmafhip"]
    env = {**os.environ, "PKG_CONFIG_PATH": str(tmp_path)}
    command = ["source/configure", *flags]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 1
    assert re.search(r"libvmafhip >= 2\.\S+ not found", done.stdout)
    assert re.search(r"libvmafhip.*version.*1\.0\.0", (tmp_path / "ffbuild/config.log").read_text())


def test_sources_of_an_earlier_version_are_removed(apply, tree):
    stale = tree / "libavfilter/vmaf_hip_gone.c"
    stale.write_text("")
    assert apply().returncode == 0
    assert not stale.exists()


def test_the_filter_is_declared_with_the_trees_own_type(apply, tree):
    filters = tree / "libavfilter/allfilters.c"
    filters.write_text("extern const AVFilter ff_vf_vmafmotion;\n")
    assert apply().returncode == 0
    assert "extern const AVFilter ff_vf_vmaf_hip;" in filters.read_text()


@pytest.mark.parametrize("call", ["ff_all_alpha_modes", "ff_all_chroma_locations"])
def test_the_filter_learns_whether_chroma_locations_are_negotiated(apply, tree, call):
    header = tree / "libavfilter/formats.h"
    header.write_text(f"#define AVFILTER_FORMATS_H\nAVFilterFormats *{call}(void);\n")
    assert apply().returncode == 0
    assert ("#define VMAF_HIP_CHROMA_LOCATIONS" in header.read_text()) == ("chroma" in call)


def test_an_untested_release_is_patched_with_a_warning(apply, tree):
    (tree / "RELEASE").write_text("10.0.git\n")
    done = apply()
    assert done.returncode == 0
    assert "10.0 is untested" in done.stderr


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("RELEASE", "7.0.2\n", "7.0.2 is not supported"),
        ("RELEASE", None, "not an FFmpeg source tree"),
        ("doc/filters.texi", "@section other\n", "no line of doc/filters.texi"),
        ("tests/Makefile", None, "it has no tests/Makefile"),
    ],
)
def test_an_unsupported_tree_is_named_and_left_alone(apply, tree, name, text, message):
    if text is None:
        (tree / name).unlink()
    else:
        (tree / name).write_text(text)
    before = snapshot(tree)
    done = apply()
    assert done.returncode == 1
    assert message in done.stderr
    assert snapshot(tree) == before


def test_the_manual_lists_exactly_the_filters_options(repo_root, ffmpeg):
    usage = subprocess.check_output([ffmpeg, "-v", "error", "-h", "filter=vmaf_hip"], text=True)
    manual = (repo_root / "configure-patch/tree/doc/filters_vmaf_hip.texi").read_text()
    documented = set(re.findall(r"^@itemx? (\w+)$", manual, re.MULTILINE))
    assert set(re.findall(r"^ {2,3}(\w+) +<", usage, re.MULTILINE)) == documented
