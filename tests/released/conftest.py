# SPDX-License-Identifier: LGPL-2.1-or-later
"""A shell in a folder with the stored files, and with the clips that they were made of."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

PICTURE = "30+mod(7*(X+2*N)*(X+2*N)+13*Y*Y+(X+2*N)*Y,41)+X/2+Y/4"
CLIPS = {
    "ref.y4m": PICTURE,
    "dis.y4m": f"floor(({PICTURE})/(9+N))*(9+N)+4",
    "worse.y4m": f"floor(({PICTURE})/(13+N))*(13+N)+6",
}


@pytest.fixture(scope="module")
def clips(ffmpeg, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    for name, formula in CLIPS.items():
        planes = f"lum='{formula}':cb='({formula})/2+64':cr='192-({formula})/2'"
        source = f"nullsrc=size=96x64,format=yuv420p,trim=end_frame=9,geq={planes}"
        subprocess.run([ffmpeg, "-v", "error", "-lavfi", source, folder / name], check=True)
    return folder


@pytest.fixture
def shell(clips, build_dir, tmp_path):
    shutil.copytree(clips, tmp_path, dirs_exist_ok=True)
    for commit in ("c1f6452", "82e453d"):
        shutil.copytree(Path(__file__).with_name(commit), tmp_path / commit)
    # With no GPU in sight, `auto` gives the same log everywhere.
    env = {**os.environ, "PATH": f"{build_dir}:{os.environ['PATH']}"}
    env |= {"CUDA_VISIBLE_DEVICES": "", "HIP_VISIBLE_DEVICES": "-1"}
    return lambda command: subprocess.run(
        command, shell=True, cwd=tmp_path, env=env, capture_output=True, text=True
    )
