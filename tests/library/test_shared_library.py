# SPDX-License-Identifier: LGPL-2.1-or-later
"""libvmafhip.so.1: what it exports, how its structs grow, and unloading it."""

import json
import os
import re
import subprocess
import sys

import pytest

OUTSIDE_MAKE = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MAKELEVEL")}


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def library(build_dir):
    return build_dir / "lib/libvmafhip.so.1"


@pytest.fixture(scope="module")
def header(repo_root):
    return (repo_root / "hip/include/vmafhip.h").read_text()


@pytest.fixture(scope="module")
def later(repo_root, header, tmp_path_factory):
    """A folder with a header in which each struct has gained a member."""
    folder = tmp_path_factory.mktemp("later")
    struct = r"(typedef struct (?!VmafHipSizes)\w+ \{\n(?:(?: .*)?\n)*)(\} \w+;)"
    text, count = re.subn(struct, r"\1    uint64_t later;\n\2", header)
    assert count == len(re.findall(r"typedef struct \w+ \{", header)) - 1
    (folder / "vmafhip.h").write_text(text)
    return folder


def run_every_call(repo_root, include, library, folder):
    source = repo_root / "tests/released/every_call.c"
    output("cc", "-w", f"-I{include}", source, library, "-o", folder / "program")
    env = {**os.environ, "LD_LIBRARY_PATH": str(library.parent)}
    return subprocess.run("./program", cwd=folder, env=env, capture_output=True, text=True)


def test_it_exports_the_headers_calls_and_nothing_else(library, header):
    exported = output("nm", "-D", "--defined-only", "--format=just-symbols", library).split()
    assert sorted(exported) == sorted(re.findall(r"^VMAFHIP_API [^(]*?(\w+)\(", header, re.M))
    assert all(name.startswith("vmafhip_") for name in exported)
    assert "[libvmafhip.so.1]" in output("readelf", "-d", library)


def test_it_leaves_janssons_allocator_alone(library):
    assert "json_set_alloc_funcs" not in output("nm", "-D", library)


def test_no_struct_ends_in_padding(repo_root, header, tmp_path):
    """A new member there would not change the size, by which the library tells headers apart."""
    code = re.sub(r"/\*.*?\*/", "", header, flags=re.S)
    ends = re.findall(r"(\w+)(?:\[[^]]*\])?;\s*\} (\w+);", code)
    assert len(ends) == len(re.findall(r"typedef struct \w+ \{", header))
    checks = [
        f"_Static_assert(offsetof({t}, {m}) + sizeof((({t} *)0)->{m}) == sizeof({t})"
        f' && sizeof({t}) % 8 == 0, "{t}");'
        for m, t in ends
    ]
    (tmp_path / "ends.c").write_text("\n".join(["#include <vmafhip.h>", *checks]))
    output("cc", "-fsyntax-only", f"-I{repo_root}/hip/include", tmp_path / "ends.c")


def test_an_earlier_program_runs_on_a_library_whose_structs_have_grown(repo_root, later, tmp_path):
    grown = later / "lib/libvmafhip.so.1"
    flags = f"CFLAGS=-O0 -w -include {later}/vmafhip.h"
    settings = [f"BUILD={later}", f"MODELS={later}", flags, "JOBS=1"]
    settings += ["GPU_ARCH=sm_75", "KERNEL_SOURCES=hip/metrics/psnr/psnr.hip"]
    output("make", *settings, grown, cwd=repo_root, env=OUTSIDE_MAKE)
    expected = (repo_root / "tests/released/results/program-every_call.json").read_text()
    for include in (repo_root / "tests/released", repo_root / "hip/include", later):
        done = run_every_call(repo_root, include, grown, tmp_path)
        assert (done.returncode, done.stdout.splitlines()) == (0, json.loads(expected)), include


def test_a_later_program_is_told_that_the_library_is_too_old(repo_root, later, library, tmp_path):
    done = run_every_call(repo_root, later, library, tmp_path)
    assert done.returncode == 0
    assert "scorer: this program was built for a later libvmafhip" in done.stdout
    assert "create -95" in done.stdout


def test_it_survives_dlclose(library, header, standin_env):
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
    version, mapped = output(sys.executable, "-c", program, library, env=standin_env).split()
    assert f'VMAFHIP_VERSION "{version}"' in header
    assert mapped == "True"
