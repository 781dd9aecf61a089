# SPDX-License-Identifier: LGPL-2.1-or-later
"""The portable archives' scores are ours only if they use no maths but what is compared."""

import re
import subprocess


def symbols(*command):
    lines = subprocess.check_output(["nm", "-D", *command], text=True).splitlines()
    return {line.split()[-1].split("@")[0] for line in lines}


def test_every_maths_function_is_compared_across_systems(repo_root, build_dir):
    libm = subprocess.check_output(["gcc", "-print-file-name=libm.so.6"], text=True).strip()
    ours = [build_dir / "lib/libvmafhip.so.2", build_dir / "vmaf-hip"]
    used = set().union(*(symbols("--undefined-only", file) for file in ours))
    used &= symbols("--defined-only", libm)
    compared = re.findall(r"PRINT\((\w+),", (repo_root / "tests/portable/maths.c").read_text())
    assert "pow" in used
    assert used - set(compared) == set()
