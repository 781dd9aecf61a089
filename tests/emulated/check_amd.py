# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the AMD machine code under a real HIP runtime and AMD's emulator. See docs/kernels.md."""

import argparse
import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

# Seconds. The first is for one frame's answer, the second for a whole program.
DEVICE_TIMEOUT, PROGRAM_TIMEOUT = 900, 3600

# No AMD GPU runs these.
NVIDIA_MODULES = {"vif_matrix"}
# The runtime then names each kernel that it launches. The bit for that differs between releases, so
# this sets all but the one for calls.
NAME_LAUNCHES = {"AMD_LOG_LEVEL": "3", "AMD_LOG_MASK": str(0x7FFFFFFE)}


class Case(NamedTuple):
    size: str
    pixel_format: str
    options: str
    last: str = "null"  # a filter for both inputs
    frames: int = 2


# The wide ones reach the kernels of CAMBI's larger windows, and the tall one ColorVideoVDP's second
# strip. The long one uses each slot of a pair in flight at least twice, however many there are.
CAMBI = r"model='':feature='name=cambi\:window_size=127':guard=0"
COLOUR = "model='':feature='name=ssimulacra2|name=butteraugli|name=cvvdp':guard=0"
DEEP = r"model='':feature='name=ssim|name=cambi\:heatmaps_path=heatmaps':guard=0"
HLG = "setparams=color_trc=arib-std-b67:color_primaries=bt2020:colorspace=bt2020nc"
SRGB = "format=gbrp,setparams=color_trc=iec61966-2-1"
FILTER_CASES = [
    Case("96x64", "yuv420p", "n_subsample=1"),
    Case("96x64", "yuv420p10le", "size=120x50:model='':feature=name=psnr"),
    Case("1600x8", "yuv420p", CAMBI),
    Case("3200x8", "yuv420p", CAMBI),
    Case("6200x8", "yuv420p", CAMBI),
    Case("50x34", "yuv420p10le", COLOUR, HLG),
    Case("50x34", "yuv444p", COLOUR, SRGB),
    Case("16x1100", "yuv420p", "model='':feature=name=cvvdp:guard=0"),
    Case("220x18", "yuv420p12le", DEEP),
    Case("48x34", "yuv420p", "feature='name=psnr|name=ssim'", frames=70),
]
# A dark ramp with bands, and moving texture to the right of it.
PICTURE = "if(lt(X,W/2),40+mod(X+Y+2*N,600)/24,120+50*sin((X+2*N)/5)*cos(Y/7)+mod(7*X*X+Y*Y,23))"


class CheckError(Exception):
    """What is wrong, in the program's own words."""


@dataclass
class EmulatedGpu:
    arch: str
    build: Path
    folder: Path
    env: dict[str, str]
    loader: list[str]
    launched: set[str] = field(default_factory=set)

    def run(self, *command: str | Path, **variables: str) -> str:
        try:
            done = subprocess.run(
                [*self.loader, *command],
                cwd=self.folder,
                env=self.env | variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=PROGRAM_TIMEOUT,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise CheckError(str(error)) from error
        self.launched.update(re.findall(r"ShaderName : (\w+)", done.stdout))
        output = re.sub(r":3:\S* *:\d+ *:.*\n", "", done.stdout)
        if done.returncode:
            output = re.sub(r"(?m)^\[rocjitsu\] Kernel dispatch.*\n", "", output)
            raise CheckError(f"exit status {done.returncode}\n{output}")
        return output

    def doctor(self, **variables: str) -> str:
        options = ["--backend=hip", "--small", f"--timeout={DEVICE_TIMEOUT}"]
        output = self.run(self.build / "vmaf-hip", "doctor", *options, **variables)
        if re.findall(r"hip device \d+: .*\((\w+)\)", output) != [self.arch]:
            raise CheckError(f"the runtime did not run on one {self.arch}\n{output}")
        return output

    def check_metrics(self) -> str:
        return f"{self.doctor().count(' ok, ')} metrics equal the CPU"

    def check_races(self) -> str:
        """The emulator runs waves in step, so a missing barrier seldom changes a score."""
        output = self.doctor(RJ_RACE="1")
        launches = output.count("Kernel dispatch")
        if not launches:
            raise CheckError("the race detector did not run")
        races = re.findall(r"(?ms)^RACE .*?^END_RACE", output)
        if races:
            raise CheckError(f"{len(races)} races. The first:\n{races[0]}")
        return f"no race in {launches} launches"

    def scores(self, backend: str, case: Case) -> list[object]:
        """The log's frames, and then any heatmaps."""
        source = (
            f"nullsrc=s={case.size}:r=2,trim=end_frame={case.frames},format={case.pixel_format}"
        )
        graph = (
            f"{source},geq=lum='{PICTURE}':cb=X:cr=Y,split[a][b];[b]{case.last}[r];"
            f"[a]geq=lum='p(X,Y)+mod(X/9+Y/5,2)*gt(X,W/2)*5':cb=X+Y:cr=X,{case.last}[d];"
            f"[d][r]vmaf_hip={case.options}:backend={backend}:timeout={DEVICE_TIMEOUT}"
            ":precision=max:log_fmt=json:log_path=log.json"
        )
        self.run(self.build / "ffmpeg", "-v", "error", "-lavfi", graph, "-f", "null", "-")
        log = json.loads((self.folder / "log.json").read_text())
        frames = log["frames"]
        if (
            log["backend"] != backend
            or len(frames) != case.frames
            or not any(frames[-1]["metrics"].values())
        ):
            raise CheckError(f"{case} was not measured on {backend}: {log}")
        if log.get("rescored_frames"):
            raise CheckError(
                f"{case} seems to lose work: {log['rescored_frames']} frames were scored again"
            )
        heatmaps = sorted(self.folder.glob("heatmaps/*"))
        contents = [path.read_bytes() for path in heatmaps]
        for path in heatmaps:
            path.unlink()
        return [*frames, *contents]

    def check_filter(self) -> str:
        for case in FILTER_CASES:
            on_cpu, on_gpu = self.scores("cpu", case), self.scores("hip", case)
            if on_gpu != on_cpu:
                raise CheckError(f"{case} gives\n{on_gpu}\nand on the CPU\n{on_cpu}")
        return f"{len(FILTER_CASES)} logs equal the CPU's"

    def check_device_frames(self) -> str:
        output = self.run(self.build / "lib/tests/emulated/device_frames")
        return ", ".join(re.findall(r"(?m)^ok (\w+)", output))

    def check_coverage(self) -> str:
        """So that a new kernel cannot go unchecked."""
        images = (self.build / "kernels").glob("gfx*/*.image")
        kernels = {
            name.decode()
            for image in images
            if image.stem not in NVIDIA_MODULES
            for name in re.findall(rb"\0(\w+)\.kd\0", image.read_bytes())
        }
        if not kernels or kernels - self.launched:
            raise CheckError(f"never launched: {' '.join(sorted(kernels - self.launched))}")
        return f"all {len(kernels)} kernels were launched"


def arch_of(config: Path) -> str:
    found = re.search(r'"gfx_target_version":\s*(\d+)', config.read_text())
    if not found:
        sys.exit(f"{config} has no gfx_target_version, so it describes no GPU")
    version = int(found[1])
    return f"gfx{version // 10000}{version // 100 % 100}{version % 100:x}"


def passes(where: str, name: str, check: Callable[[], str]) -> bool:
    start = time.monotonic()
    try:
        verdict, words = "ok", check()
    except CheckError as error:
        verdict, words = "FAIL", str(error)
    print(f"{verdict} {where} {name} ({time.monotonic() - start:.0f} s): {words}", flush=True)
    return verdict == "ok"


def loader_for(runtime: Path, emulator: Path) -> list[str]:
    """A runtime that was unpacked from a newer distribution has that one's C library beside it."""
    folder = runtime.parent
    for loader in folder.glob("ld-linux*.so*"):
        return [str(loader), "--library-path", str(folder), "--preload", str(emulator)]
    return []


def check_gpu(args: argparse.Namespace, runtime: Path, config: Path, folder: Path) -> list[bool]:
    (folder / "config_path").write_text(f"{config}\n")
    loader = loader_for(runtime, args.emulator)
    variables = {"ROCJITSU_RUNTIME_DIR": str(folder), "VMAF_HIP_RUNTIME": str(runtime)}
    if not loader:
        variables["LD_PRELOAD"] = str(args.emulator)
    env = {**os.environ, **NAME_LAUNCHES, **variables}
    gpu = EmulatedGpu(arch_of(config), args.build, folder, env, loader)
    checks = [(f"doctor {run + 1}", gpu.check_metrics) for run in range(args.runs)]
    checks += [("filter", gpu.check_filter), ("device frames", gpu.check_device_frames)]
    if not gpu.arch.startswith("gfx12"):  # the detector does not know its waits and barriers
        checks.append(("races", gpu.check_races))
    checks.append(("coverage", gpu.check_coverage))
    return [passes(f"{gpu.arch} {runtime.resolve().name}", name, check) for name, check in checks]


def existing(text: str) -> Path:
    if not text or not Path(text).exists():
        raise argparse.ArgumentTypeError(f"'{text}' does not exist")
    return Path(text).absolute()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=existing, required=True)
    parser.add_argument("--emulator", type=existing, required=True, help="librocjitsu.so")
    parser.add_argument(
        "--runtime", type=existing, action="append", required=True, help="libamdhip64.so"
    )
    parser.add_argument("--runs", type=int, default=1, help="of the doctor, on each GPU")
    parser.add_argument("configs", type=existing, nargs="+", help="the emulator's file for a GPU")
    args = parser.parse_args()
    verdicts = []
    for runtime, config in itertools.product(args.runtime, args.configs):
        with tempfile.TemporaryDirectory() as folder:
            verdicts += check_gpu(args, runtime, config, Path(folder))
    print(f"{verdicts.count(True)} passed, {verdicts.count(False)} failed")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
