# SPDX-License-Identifier: LGPL-2.1-or-later
"""libvmafhip.so.2: what it exports, its compressed kernels, and unloading it."""

import re
import subprocess
import sys

import pytest


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def library(build_dir):
    return build_dir / "lib/libvmafhip.so.2"


@pytest.fixture(scope="module")
def header(repo_root):
    return (repo_root / "hip/include/vmafhip.h").read_text()


def test_the_headers_calls_are_public_and_all_else_is_private(library, header):
    exported = output("nm", "-D", "--defined-only", "--format=just-symbols", library).split()
    calls = re.findall(r"^VMAFHIP_API [^(]*?(\w+)\(", header, re.M)
    version = re.search(r'define VMAFHIP_VERSION "(.*)"', header)[1]
    private = re.compile(rf"vh_\w+@@VMAFHIP_PRIVATE_{version}")
    public = {symbol for symbol in exported if not private.fullmatch(symbol)}
    assert public == {f"{call}@@VMAFHIP_2" for call in calls}
    assert "[libvmafhip.so.2]" in output("readelf", "-d", library)


def test_it_leaves_janssons_allocator_alone(library):
    assert "json_set_alloc_funcs" not in output("nm", "-D", library)


def test_a_damaged_kernel_fails_only_the_runs_that_load_it(
    library, build_dir, ffmpeg, mock_env, tmp_path
):
    data = library.read_bytes()
    for path in build_dir.glob("kernels/gfx*/psnr.image.zst"):
        image = path.read_bytes()
        data = data.replace(image, image[:-50] + bytes(50))
    (tmp_path / library.name).write_bytes(data)

    def score(feature):
        graph = f"testsrc2=64x64:d=0.1,split,vmaf_hip=backend=hip:model='':feature=name={feature}"
        command = [ffmpeg, "-nostdin", "-lavfi", graph, "-f", "null", "-"]
        env = mock_env | {"LD_LIBRARY_PATH": str(tmp_path)}
        return subprocess.run(command, env=env, capture_output=True, text=True)

    assert score("ssim").returncode == 0
    done = score("psnr")
    assert done.returncode > 0
    assert "cannot load the kernels of psnr" in done.stderr


def test_it_survives_dlclose(library, header, mock_env):
    """Our threads and exit handlers may outlive the handle, so their code must stay."""
    program = (
        "import ctypes, _ctypes, sys, threading\n"
        "library = ctypes.CDLL(sys.argv[1])\n"
        "library.vmafhip_version.restype = ctypes.c_char_p\n"
        "print(library.vmafhip_version().decode())\n"
        "thread = threading.Thread(target=library.vmafhip_preload, args=[1])\n"
        "thread.start(); thread.join()\n"
        "_ctypes.dlclose(library._handle)\n"
        "print('libvmafhip' in open('/proc/self/maps').read())\n"
    )
    version, mapped = output(sys.executable, "-c", program, library, env=mock_env).split()
    assert f'VMAFHIP_VERSION "{version}"' in header
    assert mapped == "True"
