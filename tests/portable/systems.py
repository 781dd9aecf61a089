# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the programs of another system: under Wine, under qemu, or as they are."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class System:
    folder: Path  # of its build
    launcher: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    suffix: str = ""

    @property
    def is_windows(self) -> bool:
        return self.suffix == ".exe"

    def command(self, program: Path) -> list[str]:
        return [*self.launcher, f"{program}{self.suffix}"]

    def path(self, path: Path) -> str:
        """An absolute path, as a user of that system writes it."""
        return "Z:" + str(path).replace("/", "\\") if self.is_windows else str(path)


@contextmanager
def started(build: Path, target: str) -> Iterator[System]:
    folder = build.resolve() / "portable" / target
    if target == "linux-x86_64":
        yield System(folder)
    elif target == "linux-aarch64":
        yield System(folder, ["qemu-aarch64", "-cpu", "cortex-a72", "-L", str(folder / "sysroot")])
    else:
        env = {"WINEPREFIX": str(folder.parent / "wine"), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
        # No menu entries, no downloads, and no debugger that waits after a crash.
        env["WINEDLLOVERRIDES"] = "mscoree,mshtml,winemenubuilder.exe,winedbg.exe="
        Path(env["WINEPREFIX"]).mkdir(exist_ok=True)

        def wine(*command: str) -> None:
            # Wine's own processes would keep a pipe open.
            quiet = subprocess.DEVNULL
            subprocess.run(command, env=os.environ | env, stdout=quiet, stderr=quiet, check=False)

        wine("wineserver", "--persistent")
        try:
            wine("wine", "wineboot")
            yield System(folder, ["wine"], env, ".exe")
        finally:
            wine("wineserver", "--kill")


def maths_differences(build: Path, system: System) -> list[str]:
    """The functions whose results there are not this machine's."""
    ours, theirs = (
        subprocess.check_output(command, env=os.environ | system.env, text=True).splitlines()
        for command in (
            [str(build / "lib/tests/maths")],
            system.command(system.folder / "lib/tests/maths"),
        )
    )
    return [line.split()[0] for line in ours if line not in theirs]
