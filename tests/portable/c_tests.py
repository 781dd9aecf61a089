#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Run the unit tests of the build for Windows under Wine. `make test-windows` builds them."""

import argparse
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from run import Suite, run_all
from systems import maths_differences, started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--only", default="", help="a regular expression for suite names")
    args = parser.parse_args()

    with started(args.build, "windows-x86_64") as windows:
        mock, *programs = (windows.folder / "lib/manifest").read_text().split()
        folder = windows.path(Path(mock).resolve())
        env = windows.env | {"WINEPATH": folder, "VMAF_HIP_RUNTIME": f"{folder}\\amdhip64_7.dll"}
        suites = [Suite(f"wine/{Path(p).stem}", [*windows.launcher, p], env) for p in programs]
        wrong = " ".join(maths_differences(args.build, windows))
        suites.append(
            Suite("wine/maths", ["echo", f"FAIL maths: {wrong}" if wrong else "ok maths"])
        )
        return run_all([s for s in suites if re.search(args.only, s.name)], args.jobs, 600)


if __name__ == "__main__":
    sys.exit(main())
