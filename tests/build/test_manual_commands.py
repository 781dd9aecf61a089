# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the manual's commands as they are written, on small clips with the names that they use."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RELEASED = ROOT / "tests/released/manual.md"
OUTSIDE_MAKE = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MAKELEVEL")}

# What a test cannot do here. The make targets in these are only checked to exist.
NOT_RUN = {
    r"^(sudo |\w+=\S+ )?make\b|^cd |^configure-patch|\./configure": "builds or installs",
    r"-hwaccel|^vmaf-hip doctor --backend": "needs a GPU",
    r"sshlogin|retry-failed|sbatch": "needs other machines",
    r"ab-av1": "needs another program",
    r"import vapoursynth": "is run by the tests of the Python package",
    r"^vmaf-hip \w+ [A-Z]{3}": "is a synopsis",
}
# What a piece of a command is completed with.
AROUND_A_GRAPH = "ffmpeg -i distorted.mp4 -i reference.mov {} -f null -"
REFERENCES = ["reference.mov", "reference.mp4", "master.mov", "source.mov"]
ENCODES = ["distorted", "encode", "a", "b", "1", "2", "3", "high", "low", "1080p"]
PQ = "setparams=color_trc=smpte2084:color_primaries=bt2020:colorspace=bt2020nc:range=tv"
TONE_MAPPING = re.search(r"zscale=t=linear\S+", (ROOT / "docs/recipes.md").read_text())[0]
# Each is made of the reference with these flags.
OTHER_CLIPS = {
    "720p.mp4": "-s 160x120",
    "360p.mp4": "-s 80x60",
    "hdr-master.mov": f"-vf format=yuv420p10le,{PQ} -c:v libx265 -preset ultrafast",
    "hdr-encode.mp4": f"-vf format=yuv420p10le,{PQ} -c:v libx265 -preset ultrafast -crf 32",
    "sdr-encode.mp4": f"-vf format=yuv420p10le,{PQ},{TONE_MAPPING}",
    "interlaced.mov": "-vf fps=50,tinterlace=interleave_top -flags +ildct -c:v mpeg2video",
    "deinterlaced.mp4": "-vf fps=50,tinterlace=interleave_top,bwdif",
    "telecined.mov": "-vf setpts=N*1001/24000/TB,fps=24000/1001,telecine -c:v mpeg2video",
    "film.mp4": "-vf setpts=N*1001/24000/TB,fps=24000/1001",
    "letterboxed.mov": "-vf pad=320:304:0:32",
    "original.png": "-frames:v 1",
    "compressed.png": "-frames:v 1 -vf gblur",
    "master.yuv": "-pix_fmt yuv420p",
    "x264/1.mp4": "",
    "av1/1.mp4": "",
    "stream/720p.m3u8": "-s 160x120",
    "stream/%v.m3u8": "-map 0 -map 0 -s:v:1 160x120 -b:v 1M -c:v libx264 "
    "-master_pl_name master.m3u8 -var_stream_map 'v:0 v:1'",
    "originals/%d.png": "-frames:v 2",
    "jpegs/%d.jpg": "-frames:v 2",
    "sources/Bird_320x240_25.yuv": "-frames:v 3 -pix_fmt yuv420p",
    **{
        f"{group}/Bird_320x240_25_qp{qp}.mp4": f"-frames:v 3 -c:v libx264 -qp {qp} -coder {coder}"
        for group, coder in (("anchor", "vlc"), ("candidate", "ac"))
        for qp in (22, 27, 32, 37)
    },
}


def blocks(page):
    """The shell blocks of a page, fenced or indented, as lists of commands."""
    text = page.read_text()
    found = re.findall(r"^```sh\n(.*?)^```", text, re.S | re.M)
    prose = re.sub(r"^```.*?^```", "", text, flags=re.S | re.M)
    found += map(textwrap.dedent, re.findall(r"(?<=\n\n)(?:    .*\n)+", prose))
    for block in found:
        commands = re.findall(r"^(?:.*\\\n)*.+", block, re.M)
        yield [command for command in commands if not command.startswith("#")]
    for program in re.findall(r"^```python\n(.*?)^```", text, re.S | re.M):
        yield [shlex.join([sys.executable, "-c", program])]


def script_of(commands):
    run = [c for c in commands if not any(re.search(pattern, c) for pattern in NOT_RUN)]
    return "\n".join(AROUND_A_GRAPH.format(c) if c.startswith("-lavfi") else c for c in run)


def scripts_of(page):
    return {n: script for n, script in enumerate(map(script_of, blocks(page))) if script}


SCRIPTS = {f"{p.stem}-{n}": (p, script) for p in PAGES for n, script in scripts_of(p).items()}
# The release's commands must still run, also where the manual no longer shows them.
SHOWN = {script for _, script in SCRIPTS.values()}
SCRIPTS |= {
    f"released-{n}": (RELEASED, s) for n, s in scripts_of(RELEASED).items() if s not in SHOWN
}


@pytest.fixture(scope="module")
def home(ffmpeg, repo_root, models, tmp_path_factory):
    """A folder with the installed files, and clips."""
    if "MAKELEVEL" not in os.environ:
        pytest.skip("only `make test` knows the variables of this build")
    folder = tmp_path_factory.mktemp("manual")
    install = ["make", "install", f"PREFIX={folder}/prefix"]
    subprocess.run(install, cwd=repo_root, env=OUTSIDE_MAKE, check=True)

    def encode(name, flags):
        (folder / "clips" / name).parent.mkdir(parents=True, exist_ok=True)
        source = ["-f", "lavfi", "-i", "testsrc2=s=320x240:d=0.8"]
        command = [ffmpeg, "-nostdin", "-v", "error", *source, "-g", "5", *shlex.split(flags), name]
        subprocess.run(command, cwd=folder / "clips", check=True)

    for name in REFERENCES:
        encode(name, "-c:v mpeg4 -q:v 1")
    for name in ENCODES:
        encode(f"{name}.mp4", "-c:v mpeg4 -q:v 2")
    for name, flags in OTHER_CLIPS.items():
        encode(name, f"-q:v 2 {flags}")
    return folder


@pytest.mark.parametrize("name", SCRIPTS)
def test_command(name, home, build_dir, tmp_path):
    page, script = SCRIPTS[name]
    shutil.copytree(home / "clips", tmp_path, dirs_exist_ok=True)
    (tmp_path / "build").symlink_to(build_dir)
    for program in re.findall(r"^```c\n(.*?)^```", page.read_text(), re.S | re.M):
        (tmp_path / "example.c").write_text(program)
    # This example makes its own encode.
    for made in re.findall(r"(\S+) -dec ", script):
        (tmp_path / made).unlink()
    prefix = home / "prefix"
    env = {
        **os.environ,
        "PATH": f"{prefix}/libexec/vmaf-hip:{prefix}/bin:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
        "PYTHONPATH": str(build_dir / "wheel"),
        "HOME": str(tmp_path),
    }
    done = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        cwd=tmp_path,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, f"{script}\n{done.stderr[-2000:]}"


def test_every_make_target_exists(repo_root):
    rules = "".join(path.read_text() for path in [ROOT / "Makefile", *ROOT.glob("mk/*.mk")])
    targets = set(re.findall(r"^([a-z][a-z0-9-]*):", rules, re.M))
    # Those of FFmpeg's own makefile, and one of check-ffmpeg's family.
    targets |= {"fate-filter-vmaf_hip", "check-ffmpeg-8.1-shared"}
    text = "\n".join(page.read_text() for page in PAGES)
    calls = re.findall(
        r"(?:^ *|`|sudo |\S=\S+ )make((?: [a-z][\w.-]*)+)(?= *[`#\n]| [A-Z_]+=)", text, re.M
    )
    assert len(calls) > 20
    assert {word for call in calls for word in call.split()} - targets == set()
