# SPDX-License-Identifier: LGPL-2.1-or-later
"""The wheel installs in a fresh environment and works there, and its structs are the header's."""

import ctypes
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import vmafhip
from python_lab import pair, save, score
from vmafhip import _native

SCRIPT = """
import json, vmafhip, numpy
pictures = [numpy.load(name) for name in ("d.npy", "r.npy")]
print(json.dumps([vmafhip.__file__, vmafhip.score(*pictures, "psnr").pooled,
                  vmafhip.score("d.y4m", "r.y4m", "psnr").pooled]))
"""


def output(*command):
    env = {"PATH": os.defpath, "HOME": os.getcwd()}
    return subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_the_installed_wheel(build_dir, tmp_path):
    (wheel,) = build_dir.glob(f"vmafhip-{vmafhip.__version__}-*.whl")
    place = tmp_path / "my env"
    output(sys.executable, "-m", "venv", place)
    output(place / "bin/pip", "install", "--quiet", "--no-index", "--no-deps", wheel)
    (packages,) = place.glob("lib/*/site-packages")
    (packages / "numpy").symlink_to(Path(np.__file__).parent)

    frames = pair()
    for name, video in zip("dr", frames, strict=True):
        save(f"{name}.y4m", video, "yuv420p")
        np.save(name, video[0][0])
    path, arrays, files = json.loads(output(place / "bin/python", "-c", SCRIPT))
    assert Path(path).is_relative_to(place)
    assert arrays == score(frames[0][0][0], frames[1][0][0]).pooled
    assert files == score(*frames).pooled
    assert (packages / "vmafhip/py.typed").exists()

    dry_run = output(place / "bin/vmaf-hip", "score", "-n", "-r", "r.y4m", "d.y4m")
    assert f"{packages}/vmafhip/bin/ffmpeg-vmaf-hip" in dry_run
    assert "vmaf_hip" in output(place / "bin/ffmpeg-vmaf-hip", "-hide_banner", "-filters")
    assert "rawvideo" in output(place / "bin/ffprobe-vmaf-hip", "-v", "0", "-show_streams", "r.y4m")
    libraries = output("ldd", *packages.glob("vmafhip/**/*.so*"), *packages.glob("vmafhip/bin/*"))
    ours = [line for line in libraries.splitlines() if "vmaf" in line.partition("=>")[0]]
    assert all(str(place) in line for line in ours)


@pytest.mark.parametrize(
    "name", ["Format", "Tags", "Frame", "Config", "Source", "Inputs", "Scores"]
)
def test_a_struct_is_the_headers(name, repo_root):
    struct, own = getattr(_native, name), f"VmafHip{name}"
    claims = [f"sizeof({own}) == {ctypes.sizeof(struct)}"]
    for member, _ in struct._fields_:
        field = getattr(struct, member)
        claims += [f"offsetof({own}, {member}) == {field.offset}"]
        claims += [f"sizeof((({own} *)0)->{member}) == {field.size}"]
    compile_claims(claims, repo_root)


def test_the_constants_are_the_headers(repo_root):
    numbers = {n: v for n, v in vars(_native).items() if n.isupper() and isinstance(v, int)}
    numbers |= {f"BACKEND_{name.upper()}": n for n, name in enumerate(_native.BACKENDS)}
    numbers |= {f"MAP_{name.upper()}": n for n, name in enumerate(_native.MAP_STYLES)}
    del numbers["DISTORTED"], numbers["REFERENCE"]
    compile_claims([f"VMAFHIP_{name} == {value}" for name, value in numbers.items()], repo_root)


def compile_claims(claims, repo_root):
    source = "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims)
    header = repo_root / "hip/include/vmafhip.h"
    command = ["cc", "-fsyntax-only", "-include", header, "-xc", "-"]
    subprocess.run(command, input=source, text=True, check=True)
