#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Unpack a portable archive, run users' jobs with it, and compare its scores with this build's.

`make test-portable TARGET=...` builds what this needs and calls it.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from systems import System, maths_differences, started

NAME = "видео 動画"
SYNCED = "settb=AVTB,setpts=PTS-STARTPTS,format=yuv420p"
SCORES = ("frames", "pooled_metrics", "aggregate_metrics")


@dataclass(frozen=True)
class Programs:
    """Those of one folder, and the folder that they work in."""

    system: System
    folder: Path
    work: Path

    def start(self, name: str, *words: str, **options: Any) -> "subprocess.Popen[bytes]":
        options = {"stdin": subprocess.DEVNULL} | options
        return subprocess.Popen(
            [*self.system.command(self.folder / name), *words],
            cwd=self.work,
            env=os.environ | self.system.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            **options,
        )

    def run(self, name: str, *words: str, status: int = 0, **options: Any) -> bytes:
        """Returns what it prints: on stdout, or else on stderr."""
        process = self.start(name, *words, **options)
        try:
            output, messages = process.communicate(timeout=1800)
        finally:
            process.kill()
        assert process.returncode == status, f"status {process.returncode}: {messages.decode()}"
        return output or messages

    def ffmpeg(self, *words: str, **options: Any) -> bytes:
        return self.run("ffmpeg", "-nostdin", "-v", "error", "-y", *words, **options)

    def path(self, name: str) -> str:
        return self.system.path(self.work / name)

    def scores(self, log: str) -> list[object]:
        whole = json.loads((self.work / log).read_text())
        assert whole["frames"]
        return [whole.get(member) for member in SCORES]

    def with_env(self, **env: str) -> "Programs":
        return replace(self, system=replace(self.system, env=self.system.env | env))


REFERENCE, HIGH, LOW = (f"{NAME}/{name}" for name in ("исходник 1.mov", "高 a.mp4", "低 b.mp4"))


def make_clips(ours: Programs) -> None:
    (ours.work / NAME).mkdir()
    source = ["-f", "lavfi", "-i", "testsrc2=s=256x192:d=0.4"]
    ours.ffmpeg(*source, "-c:v", "libx264", "-qp", "4", "-g", "5", REFERENCE)
    ours.ffmpeg("-i", REFERENCE, "-c:v", "libx264", "-crf", "24", "-g", "5", HIGH)
    ours.ffmpeg("-i", REFERENCE, "-c:v", "libx264", "-crf", "34", "-s", "192x144", LOW)


def in_filter(path: str) -> str:
    """A path as the value of a filter's option."""
    return "'" + path.replace("\\", "\\\\").replace(":", "\\:") + "'"


def score_table(p: Programs, *words: str, **options: Any) -> list[str]:
    """Without the names, which are the first column."""
    table = p.run("vmaf-hip", "score", "-s", "backend=cpu", *words, **options).decode()
    return re.findall(r" \d+x\d+ +[\d.]* +(\d+\.\d{3} .*)", table)


def score_prints_our_table(theirs: Programs, ours: Programs) -> None:
    got, expected = (
        score_table(p, "--reference", *map(p.path, (REFERENCE, HIGH, LOW))) for p in (theirs, ours)
    )
    assert len(got) == 2 and got == expected, got


def a_gate_fails_and_the_report_has_pictures(theirs: Programs, _: Programs) -> None:
    job = ["score", "--reference", theirs.path(REFERENCE), HIGH, LOW]
    job += ["--report", theirs.path(f"{NAME}/отчёт 1.html"), "--fail-below"]
    assert "高 a.mp4" in theirs.run("vmaf-hip", *job, "vmaf@perc5=99", status=3).decode()
    theirs.run("vmaf-hip", *job, "vmaf@perc5=5")
    assert "data:image/" in (theirs.work / NAME / "отчёт 1.html").read_text()


def the_filter_prints_its_score(theirs: Programs, ours: Programs) -> None:
    got, expected = (
        re.findall(
            rb"VMAF score: [\d.]+",
            p.run(
                "ffmpeg",
                "-i",
                p.path(LOW),
                "-i",
                REFERENCE,
                "-lavfi",
                "vmaf_hip",
                "-f",
                "null",
                "-",
            ),
        )
        for p in (theirs, ours)
    )
    assert got and got == expected


def ffmetrics_command_line(theirs: Programs, ours: Programs, model: Path) -> None:
    """With the model by name and as a file. The second run replaces the first one's log."""
    log, copy = f"{NAME}/журнал 1.json", f"{NAME}/модель 1.json"
    shutil.copy(model, ours.work / copy)
    results = []
    for p in (ours, theirs):
        for choice in ("version=vmaf_v0.6.1", in_filter(f"path={p.path(copy)}")):
            graph = f"[0:v]{SYNCED}[main];[1:v]{SYNCED}[ref];[main][ref]libvmaf=eof_action=endall"
            graph += f":log_fmt=json:log_path={in_filter(p.path(log))}:n_threads=2:pool=Mean"
            inputs = ["-r", "25", "-i", p.path(HIGH), "-r", "25", "-i", p.path(REFERENCE)]
            p.ffmpeg(
                *inputs, "-frames:v", "125", "-lavfi", f"{graph}:model={choice}", "-f", "null", "-"
            )
            results.append(p.scores(log))
            (p.work / log).write_text((p.work / log).read_text().replace('"vmaf": ', '"vmaf": 1'))
    assert results == [results[0]] * 4
    by_file = ["-r", REFERENCE, HIGH, "-m"]
    got, expected = (score_table(p, *by_file, p.path(copy)) for p in (theirs, ours))
    assert got and got == expected


def a_log_never_replaces_the_encode(theirs: Programs, _: Programs) -> None:
    job = ["-i", HIGH, "-i", REFERENCE, "-c:v", "mpeg4", "-f", "nut", "-lavfi"]
    (theirs.work / "ログ").touch()
    theirs.ffmpeg(*job, "vmaf_hip=log_path=ログ", "出力")
    process = theirs.start("ffmpeg", "-y", *job, "vmaf_hip=log_path=./出力", "出力")
    process.communicate()
    assert process.returncode and b"<VMAF" not in (theirs.work / "出力").read_bytes()


def folders_and_raw_video(theirs: Programs, ours: Programs) -> None:
    for folder, source, name in (
        ("原本", REFERENCE, "a_256x192_25fps.yuv"),
        ("копии", HIGH, "a.y4m"),
    ):
        (ours.work / folder / "часть 1").mkdir(parents=True)
        ours.ffmpeg("-i", source, f"{folder}/часть 1/{name}")
    got, expected = (score_table(p, "-r", p.path("原本"), p.path("копии")) for p in (theirs, ours))
    assert got and got == expected


def pipes_are_binary(theirs: Programs, ours: Programs) -> None:
    flags = ["-i", HIGH, "-f", "yuv4mpegpipe", "-"]
    assert theirs.ffmpeg(*flags) == ours.ffmpeg(*flags)
    tables = []
    for p in (theirs, ours):
        with ours.start("ffmpeg", "-v", "error", *flags) as source:
            tables.append(score_table(p, "-r", REFERENCE, "-", stdin=source.stdout))
    assert tables[0] and tables[0] == tables[1]
    summary = theirs.run("vmaf-hip", "score", "-r", REFERENCE, HIGH, "--summary", "-")
    assert json.loads(summary)["encodes"] and b"\r" not in summary


def an_interrupt_keeps_the_scores(theirs: Programs, ours: Programs) -> None:
    """Wine turns the signal into Ctrl-C. It cannot break off a read from a pipe of Linux."""
    ours.ffmpeg(
        "-f", "lavfi", "-i", "testsrc2=s=96x64:d=40", "-c:v", "mpeg4", "-q:v", "1", "long.mkv"
    )
    frames = ours.ffmpeg("-i", "long.mkv", "-f", "yuv4mpegpipe", "-")
    job = ["score", "-r", "long.mkv", "-", "-m", "psnr", "--logs", "прерван"]
    with theirs.start("vmaf-hip", *job, stdin=subprocess.PIPE) as process:
        assert process.stdin
        process.stdin.write(frames[: len(frames) * 3 // 4])
        process.stdin.flush()
        time.sleep(2)
        process.send_signal(signal.SIGINT)
        try:
            time.sleep(0.5)
            messages = process.communicate(frames[len(frames) * 3 // 4 :], timeout=60)[1]
        finally:
            process.kill()
        logs = list((theirs.work / "прерван").glob("*.json"))
        assert process.returncode and logs, messages
        assert 100 < len(json.loads(logs[0].read_text())["frames"]) < 800


def plan_and_merge(theirs: Programs, ours: Programs) -> None:
    """The commands are for a POSIX shell, and run here with our own ffmpeg."""
    assert b"POSIX" in theirs.run("vmaf-hip", "plan", "--help")
    jobs = theirs.run("vmaf-hip", "plan", HIGH, REFERENCE, "-n", "2", "-o", "части").decode()
    assert jobs.count("\n") == 2 and theirs.folder.name in jobs, jobs
    commands = ours.run("vmaf-hip", "plan", HIGH, REFERENCE, "-n", "2", "-o", "части")
    subprocess.run(["sh", "-e"], input=commands, cwd=ours.work, check=True, capture_output=True)
    chunks = sorted(str(path.relative_to(ours.work)) for path in ours.work.glob("части/*.json"))
    ours.run("vmaf-hip", "merge", *chunks, "-o", "ours.json")
    # Windows' shells pass the pattern on.
    pattern = ["части\\*.json"] if theirs.system.is_windows else chunks
    theirs.run("vmaf-hip", "merge", *pattern, "-o", "theirs.json")
    assert theirs.scores("theirs.json") == ours.scores("ours.json")


def it_has_our_decoders(theirs: Programs, ours: Programs) -> None:
    got, expected = (
        set(re.findall(rb"^ \S{6} (\w+)", p.run("ffprobe", "-v", "0", "-decoders"), re.MULTILINE))
        for p in (theirs, ours)
    )
    assert got == expected


def it_encodes_and_decodes(theirs: Programs, ours: Programs, encoder: str, form: str) -> None:
    name = "out.jxl" if encoder == "libjxl" else "out.mkv"
    theirs.ffmpeg(
        "-i", HIGH, "-frames:v", "1", "-s", "96x64", "-pix_fmt", form, "-c:v", encoder, name
    )
    got, expected = (p.ffmpeg("-i", name, "-f", "rawvideo", "-") for p in (theirs, ours))
    assert len(got) == len(expected) > 0 and (got == expected or encoder == "libjxl")
    assert form.encode() in ours.run("ffprobe", name)


def the_runtime_is_looked_for_in_order(theirs: Programs, _: Programs) -> None:
    mock = theirs.system.folder / "lib/mock/amdhip64_7.dll"
    system32 = Path(theirs.system.env["WINEPREFIX"], "drive_c/windows/system32")
    (theirs.work / "ROCm ハ/bin").mkdir(parents=True)
    (theirs.work / "bin").mkdir()

    def found(root: str) -> str:
        process = theirs.with_env(HIP_PATH=root, MOCK_DEVICES="0").start("vmaf-hip", "doctor")
        return "".join(
            re.findall(r"hip runtime: found as (.*?),", process.communicate()[0].decode())
        )

    root = theirs.path("ROCm ハ")
    made = [system32 / "amdhip64_6.dll"]
    try:
        for place in (theirs.work, theirs.work / "bin"):
            shutil.copy(mock, place)
        assert not found("") and not found(".")
        shutil.copy(mock, theirs.work / "ROCm ハ/bin/amdhip64.dll")
        assert found(root) == f"{root}\\bin\\amdhip64.dll"
        shutil.copy(mock, made[0])
        assert found(root).lower() == "c:\\windows\\system32\\amdhip64_6.dll"
        shutil.copy(mock, theirs.work / "ROCm ハ/bin")
        assert found(root + "\\") == f"{root}\\bin\\amdhip64_7.dll"
    finally:
        made[0].unlink(missing_ok=True)


def same_maths(theirs: Programs, ours: Programs) -> None:
    assert (wrong := maths_differences(ours.folder, theirs.system)) == [], wrong


def same_bits(
    theirs: Programs, ours: Programs, clips: list[Path], options: str, backend: str
) -> None:
    results = []
    for p, chosen in ((theirs, backend), (ours, "cpu")):
        graph = f"vmaf_hip={options}:backend={chosen}:precision=max:guard=0:log_path=log.json"
        inputs = [word for clip in clips for word in ("-i", p.system.path(clip))]
        p.ffmpeg(*inputs, "-lavfi", graph, "-f", "null", "-")
        results.append(p.scores("log.json"))
        assert json.loads((p.work / "log.json").read_text())["backend"] == chosen
        (p.work / "log.json").unlink()
    assert results[0] == results[1]


Check = Callable[[Programs, Programs], None]


def checks(system: System, corpus: Path) -> Iterator[tuple[str, Check]]:
    jobs: list[Check] = [
        same_maths,
        score_prints_our_table,
        a_gate_fails_and_the_report_has_pictures,
        the_filter_prints_its_score,
        a_log_never_replaces_the_encode,
        folders_and_raw_video,
        pipes_are_binary,
        an_interrupt_keeps_the_scores,
        plan_and_merge,
        it_has_our_decoders,
    ]
    for job in jobs + [the_runtime_is_looked_for_in_order] * system.is_windows:
        yield f"jobs/{job.__name__}", job
    model = corpus.parent / "models/vmaf_v0.6.1.json"
    if model.exists():
        yield "jobs/ffmetrics_command_line", partial(ffmetrics_command_line, model=model)
    for encoder in ("libx264", "libx265", "libsvtav1", "libjxl"):
        for form in ("rgb24",) if encoder == "libjxl" else ("yuv420p", "yuv420p10le"):
            yield (
                f"jobs/{encoder}/{form}",
                partial(it_encodes_and_decodes, encoder=encoder, form=form),
            )
    for backend in ("cpu", "hip") if system.is_windows else ("cpu",):
        for file in sorted(corpus.glob("*/*.json")):
            suite = json.loads(file.read_text())
            for case in suite["cases"]:
                clips = [corpus / "clips" / case[side] for side in ("distorted", "reference")]
                check = partial(same_bits, clips=clips, options=suite["options"], backend=backend)
                yield f"{backend}/{file.stem}/{case['distorted']}", check


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target")
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--conformance", type=Path, required=True)
    parser.add_argument("--only", default="", help="a regular expression for the checks' names")
    args = parser.parse_args()
    # A run in the background ignores this signal, and so would its children.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    build = args.build.resolve()
    passed = failed = 0
    with started(build, args.target) as system, tempfile.TemporaryDirectory() as scratch:
        home, work = Path(scratch, f"программы {NAME}"), Path(scratch, "work")
        shutil.unpack_archive(max(build.glob(f"*-{args.target}.*"), key=os.path.getmtime), home)
        work.mkdir()
        theirs = Programs(system, next(home.iterdir()), work)
        ours = Programs(System(build), build, work)
        on_mock = theirs.with_env(
            VMAF_HIP_RUNTIME=system.path(system.folder / "lib/mock/amdhip64_7.dll")
        )
        make_clips(ours)
        for name, check in checks(system, args.conformance.resolve()):
            if not re.search(args.only, name):
                continue
            try:
                check(on_mock if name.startswith("hip/") else theirs, ours)
                print("ok", name, flush=True)
                passed += 1
            except (AssertionError, OSError, subprocess.SubprocessError) as error:
                print(f"FAIL {name}: {error!r}", flush=True)
                failed += 1
    print(f"{passed} passed, {failed} failed, 0 skipped")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
