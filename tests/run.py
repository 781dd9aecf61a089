#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Run the tests, several at a time, and end with `N passed, N failed, N skipped`.

`make test` and `make test-sanitizers` build what this needs and call it.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VERDICT = re.compile(r"^(ok|FAIL|skip) ", re.MULTILINE)
# The mock runtime runs kernels slowly, so it gets the small clips, each with one wave size.
MOCK_CLIPS = {"akiyo": "64", "sparks": "32"}
HDR_MOCK_CLIPS = {"hdr_pq": "32"}
SANITIZED_TOOL_TESTS = re.compile(
    r"tests/tools/test_(score|plan|merge|report|faulty)(?!_controls|_cuda)"
)
CONFORMANCE_FOLDERS = {
    "expected": "conformance",
    "perceptual": "conformance/perceptual",
    "hdr": "conformance/hdr",
}
SITUATIONS = {
    "situations": ["trust_", "fit_", "content_", "old_"],
    "defaults": ["harm_", "match_", "still_", "job_"],
}
QUICK_TRIAL = 12  # random encodes, and as many true pairs


@dataclass(frozen=True)
class Suite:
    """A command that prints `ok NAME`, `FAIL NAME` or `skip NAME: why` for each of its tests."""

    name: str
    command: list[str]
    env: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Result:
    counts: Counter[str]
    output: str
    seconds: float


def run_suite(suite: Suite, timeout: float) -> Result:
    """A crash, a hang or a run without any test counts as one more failure."""
    start = time.monotonic()
    with tempfile.TemporaryFile() as log:
        status = None
        try:
            status = subprocess.run(
                suite.command,
                cwd=ROOT,
                env={**os.environ, **suite.env},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                timeout=timeout,
                check=False,
            ).returncode
            problem = f"exit status {status}" if status else ""
        except (OSError, subprocess.TimeoutExpired) as error:
            problem = str(error)
        log.seek(0)
        output = log.read().decode(errors="replace")

    counts = Counter(VERDICT.findall(output))
    if not counts or (problem and not (status == 1 and counts["FAIL"])):
        output += f"\nFAIL {suite.name}: {problem or 'ran no test'}\n"
        counts["FAIL"] += 1
    return Result(counts, output, time.monotonic() - start)


def c_suites(manifest: Path) -> Iterator[Suite]:
    """A manifest holds the mock runtime's folder, then the programs."""
    mock, *programs = manifest.read_text().split()
    for program in programs:
        name = f"{manifest.parent.name}/{Path(program).name}"
        yield Suite(name, [program], {"LD_LIBRARY_PATH": str(ROOT / mock)})


def sanitized_tool_suites(manifest: Path) -> Iterator[Suite]:
    """The command's tests, if a vmaf-hip with sanitizers lies beside the manifest."""
    tool = manifest.with_name("vmaf-hip")
    # By default a sanitizer exits with 1, which many tests expect for other reasons.
    env = {"TOOL": str(tool), "ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}
    env["LSAN_OPTIONS"] = f"print_suppressions=0:suppressions='{ROOT}/tests/tools/leaks.supp'"
    for suite in pytest_suites() if tool.exists() else []:
        if SANITIZED_TOOL_TESTS.match(suite.name):
            command = [*suite.command, "-m", "not without_sanitizers"]
            yield Suite(f"{manifest.parent.name}/{suite.name}", command, env)


def fuzz_suites() -> Iterator[Suite]:
    for path in sorted(ROOT.glob("tests/fuzz/*.c")):
        yield Suite(f"fuzz/{path.stem}", ["make", f"fuzz-{path.stem}"], {"MAKEFLAGS": ""})


def pytest_suites() -> Iterator[Suite]:
    for path in sorted(ROOT.glob("tests/**/test_*.py")):
        name = str(path.relative_to(ROOT))
        yield Suite(name, [sys.executable, "-m", "pytest", "-q", "--verdicts", name])


def conformance_suites(corpus: Path, ffmpeg: str, mock: str) -> Iterator[Suite]:
    check = [sys.executable, str(corpus / "check.py"), ffmpeg]
    if not (corpus / "check.py").exists():
        yield Suite("conformance", ["echo", f"skip conformance: there is no {corpus}/check.py"])
        return
    for folder, title in CONFORMANCE_FOLDERS.items():
        files = sorted(corpus.glob(f"{folder}/*.json"))
        chosen = [*check, "--expected", folder]
        clips = MOCK_CLIPS
        if folder == "hdr":  # its model for 2160p runs the same kernels, for four times as long
            chosen, clips = [*check, "vmaf_hdr", "--expected", folder], HDR_MOCK_CLIPS
        for clip, wave in clips.items() if files else []:
            command = [*chosen, "--clip", clip, "--backend", "hip", "--backend", "cpu"]
            env = {"LD_LIBRARY_PATH": str(ROOT / mock), "MOCK_WAVE": wave}
            yield Suite(f"{title}/mock/{clip}", command, env)
        for file in files:
            yield Suite(f"{title}/cpu/{file.stem}", [*check, file.stem, "--expected", folder])
    for script, words in SITUATIONS.items():
        for word in words if (corpus / f"{script}.py").exists() else []:
            command = [sys.executable, str(corpus / f"{script}.py"), ffmpeg, word]
            yield Suite(f"{script}/{word.rstrip('_')}", command)


def trial_suites(corpus: Path, ffmpeg: str) -> Iterator[Suite]:
    clip = corpus / "clips" / "seeking_480p.ref.mkv"
    for kind in ("encodes", "true-pairs"):
        command = [sys.executable, "tests/matching/trial.py", kind, str(clip)]
        command += [f"--ffmpeg={ffmpeg}", f"--count={QUICK_TRIAL}"]
        skip = ["echo", f"skip trial/{kind}: there is no {clip}"]
        yield Suite(f"trial/{kind}", command if clip.exists() else skip)


def tally(counts: Counter[str]) -> str:
    return f"{counts['ok']} passed, {counts['FAIL']} failed, {counts['skip']} skipped"


def run_all(suites: list[Suite], jobs: int, timeout: float) -> int:
    total: Counter[str] = Counter()
    failed = []
    # Suites wait for timeouts and browsers about a quarter of the time.
    pool = ThreadPoolExecutor(jobs * 3 // 2)
    running = {pool.submit(run_suite, suite, timeout): suite for suite in suites}
    try:
        for future in as_completed(running):
            name, result = running[future].name, future.result()
            total += result.counts
            counts = " ".join(f"{n} {verdict}" for verdict, n in result.counts.items())
            print(f"{name:48} {result.seconds:6.1f} s  {counts}")
            shown = ("",) if result.counts["FAIL"] else ("skip ",)
            for line in result.output.splitlines():
                if line.startswith(shown) and not line.startswith("ok "):
                    print("   ", line)
            failed += [name] if result.counts["FAIL"] else []
            sys.stdout.flush()
    finally:
        pool.shutdown(cancel_futures=True)
    if failed:
        print("Failures in:", *sorted(failed))
    print(tally(total))
    return 1 if failed or not total else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifests", nargs="*", type=Path, help="lists of C test programs")
    parser.add_argument(
        "--conformance", type=Path, help="the folder of check.py; adds the tests of the programs"
    )
    parser.add_argument("--fuzz", action="store_true", help="adds the fuzzers")
    parser.add_argument("--only", default="", help="a regular expression for suite names")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--timeout", type=float, default=900, help="seconds for each suite")
    args = parser.parse_args()

    ffmpeg = f"{os.environ['BUILD']}/ffmpeg"
    suites = [suite for manifest in args.manifests for suite in c_suites(manifest)]
    suites += [suite for manifest in args.manifests for suite in sanitized_tool_suites(manifest)]
    if args.conformance:
        suites += pytest_suites()
        suites += conformance_suites(args.conformance, ffmpeg, os.environ["MOCK_DIR"])
        suites += trial_suites(args.conformance, ffmpeg)
    if args.fuzz:
        suites += fuzz_suites()
    return run_all([s for s in suites if re.search(args.only, s.name)], args.jobs, args.timeout)


if __name__ == "__main__":
    sys.exit(main())
