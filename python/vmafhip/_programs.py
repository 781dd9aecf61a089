# SPDX-License-Identifier: LGPL-2.1-or-later
"""Where the wheel's programs and libraries are, and the commands that pip installs for them."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

PREFIX = Path(__file__).resolve().parent


def path_of(name: str) -> str:
    return str(PREFIX / "bin" / name)


def _become(name: str) -> NoReturn:
    # Python ignores these two, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(path_of(name), [path_of(name), *sys.argv[1:]])


def vmaf_hip() -> NoReturn:
    _become("vmaf-hip")


def ffmpeg() -> NoReturn:
    _become("ffmpeg-vmaf-hip")


def ffprobe() -> NoReturn:
    _become("ffprobe-vmaf-hip")
