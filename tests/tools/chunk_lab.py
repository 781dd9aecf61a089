# SPDX-License-Identifier: LGPL-2.1-or-later
"""Encodes clips, and scores them in one run and in planned chunks."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Word = str | Path
Done = subprocess.CompletedProcess[str]

# Cheap, yet every score depends on the right frames and on their neighbours.
FEATURES = "name=psnr:enable_apsnr=true|name=motion:motion_five_frame_window=true"
CHEAP = ("model=", f"feature={FEATURES}")

# Both encoders leave their GOPs open.
MPEG4 = "-c:v mpeg4 -bf 2 -g 12 -q:v 12"
MPEG2 = "-c:v mpeg2video -bf 2 -g 9 -q:v 4"


def run(*command: Word, status: int | None = 0, **options: Any) -> Done:
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def without_fps(path: Path) -> Any:
    log = json.loads(path.read_text())
    del log["fps"]
    # The guard of a chunk sees only that chunk's frames.
    log["warnings"] = [w for w in log.get("warnings", []) if w["code"] != "misaligned"]
    return log


@dataclass
class ChunkLab:
    tool: Path
    ffmpeg: Path
    folder: Path

    def vmaf_hip(self, *arguments: Word, **options: Any) -> Done:
        return run(self.tool, *arguments, cwd=self.folder, **options)

    def run_ffmpeg(self, *arguments: Word) -> Done:
        return run(self.ffmpeg, "-v", "error", "-y", *arguments, cwd=self.folder)

    def encode(
        self,
        name: str,
        flags: str = "",
        frames: int = 60,
        rate: str = "25",
        size: str = "64x48",
        graph: str = "null",
        sound: bool = False,
    ) -> str:
        source = f"testsrc2=size={size}:rate={rate},trim=end_frame={frames}"
        sine = ["-f", "lavfi", "-i", "sine=duration=3", "-c:a", "mp2"] if sound else []
        timing = ["-vf", graph, "-fps_mode", "passthrough"]
        self.run_ffmpeg("-f", "lavfi", "-i", source, *sine, *timing, *flags.split(), f"./{name}")
        return name

    def single(
        self,
        distorted: str,
        reference: str,
        settings: Sequence[str] = CHEAP,
        before: str = "null",
        log: str = "single.json",
    ) -> Path:
        """`settings` are KEY=VALUE, as for plan's --set."""
        options = [f"log_path={log}", f"log_fmt={log.split('.')[1]}", "precision=max"]
        options += ["backend=cpu", *(s.replace(":", r"\\:") for s in settings)]
        graph = f"[0:v]{before}[d];[d][1:v]vmaf_hip={':'.join(options)}"
        inputs = ["-i", f"./{distorted}", "-i", f"./{reference}"]
        self.run_ffmpeg(*inputs, "-lavfi", graph, "-an", "-f", "null", "-")
        return self.folder / log

    def plan(
        self,
        distorted: str,
        reference: str,
        *flags: Word,
        settings: Sequence[str] = CHEAP,
        **options: Any,
    ) -> Done:
        sets = [f"--set={setting}" for setting in ("backend=cpu", *settings)]
        return self.vmaf_hip("plan", *flags, *sets, "--", distorted, reference, **options)

    def run_jobs(self, jobs: str, status: int | None = 0, **options: Any) -> Done:
        """From another folder, as on another machine."""
        return run(
            "sh", *(["-e"] if status == 0 else []), input=jobs, status=status, cwd="/", **options
        )

    def chunks(self, folder: str = "chunks") -> list[Path]:
        return sorted((self.folder / folder).iterdir())

    def merged(self, folder: str = "chunks") -> Any:
        self.vmaf_hip("merge", *self.chunks(folder), "-o", "merged.json", "--precision=max")
        return without_fps(self.folder / "merged.json")

    def check_plan(
        self,
        distorted: str,
        reference: str,
        *flags: Word,
        settings: Sequence[str] = CHEAP,
        before: str = "null",
    ) -> tuple[Any, list[str]]:
        """Checks that the chunks merge into the single run's log. Returns it, and the jobs."""
        jobs = self.plan(distorted, reference, *flags, settings=settings).stdout
        self.run_jobs(jobs)
        single = without_fps(self.single(distorted, reference, settings, before))
        assert self.merged() == single
        return single, jobs.splitlines()
