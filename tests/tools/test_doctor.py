# SPDX-License-Identifier: LGPL-2.1-or-later
"""vmaf-hip doctor, on the mock runtime."""

import re
from pathlib import Path

import pytest
from chunk_lab import run

METRICS = sorted(
    {path.parent.name for path in (Path(__file__).parents[2] / "hip/metrics").glob("*/*.hip")}
)
HIP = "--backend=hip"
BRIEF = (HIP, "--quick", "--metric=psnr")


@pytest.fixture
def doctor(build_dir, mock_env):
    def call(*flags, status=0, **variables):
        env = {**mock_env, **variables}
        done = run(build_dir / "vmaf-hip", "doctor", *flags, status=status, env=env)
        assert ("Passed" in done.stdout) == ("ok," in done.stdout and status == 0)
        return done.stdout + done.stderr

    return call


def test_every_metric_passes(doctor):
    output = doctor(HIP)
    assert re.findall(r"^  (\w+) +ok, \d+ values$", output, re.MULTILINE) == METRICS
    assert "1280x720" in output
    assert output.endswith("Passed: 1 GPU(s) gave the CPU's scores in every metric, bit for bit.\n")


@pytest.mark.parametrize("metric", METRICS)
def test_a_broken_kernel_fails(doctor, metric):
    output = doctor(HIP, "--quick", f"--metric={metric}", status=1, MOCK_BREAK=metric)
    assert re.search(rf"{metric} +DIFFERS at \S+ 8-bit .* on the CPU", output)
    assert re.search(rf"{metric} +DIFFERS at \S+ 1[06]-bit .* on the CPU", output)


@pytest.mark.parametrize("module", ["ssim_map", "paint"])
def test_a_broken_map_fails(doctor, module):
    output = doctor(HIP, "--small", "--metric=ssim", status=1, MOCK_BREAK=module)
    assert re.findall(r"DIFFERS at (\S+) .*: its map", output) == ["251x37", "219x35"]


def test_one_broken_metric_among_all_fails(doctor):
    output = doctor(HIP, "--quick", status=1, MOCK_BREAK="float_adm", MOCK_WAVE="64")
    assert set(re.findall(r"(\w+) +DIFFERS", output)) == {"float_adm"}
    assert output.count(" ok, ") == len(METRICS) - 1


def test_a_nan_differs(doctor):
    output = doctor(HIP, "--small", "--metric=float_adm", status=1, MOCK_BREAK="float_adm")
    assert re.search("adm2 of frame 0 is -?nan", output)


def test_the_small_clips_reach_every_metric(doctor):
    output = doctor(HIP, "--small")
    assert re.findall(r"^  (\w+) +ok, \d+ values$", output, re.MULTILINE) == METRICS
    output = doctor(HIP, "--small", "--metric=psnr", status=1, MOCK_BREAK="psnr")
    assert re.findall(r"DIFFERS at (\S+)", output) == ["251x37", "219x35"]


def test_a_silent_gpu_fails_after_the_timeout(doctor):
    hang = {"MOCK_FAIL_CALL": "hipEventQuery", "MOCK_FAIL_AT": "1", "MOCK_HANG": "1"}
    assert "no answer for 0.2 seconds" in doctor(*BRIEF, "--timeout=0.2", status=1, **hang)


def test_it_describes_the_build(doctor, build_dir, models):
    output = doctor(*BRIEF, VMAF_HIP_CPU="base")
    assert output.startswith(run(build_dir / "vmaf-hip", "--version").stdout)
    assert ", level base\n" in output
    listed = re.search(r"Models:(.*)Targets:(.*?)\n\n", output, re.DOTALL)
    assert listed[1].split() == list(models)
    targets = (build_dir / "gen/target_list.h").read_text()
    assert listed[2].split() == re.findall(r"TARGET\((\w+)", targets)


def test_each_gpu_is_checked(doctor):
    output = doctor(*BRIEF, MOCK_DEVICES="2")
    assert re.findall(r"hip device (\d): Mock GPU (\d)", output) == [("0", "0"), ("1", "1")]
    assert "Passed: 2 GPU(s)" in output


def test_a_gpu_without_kernels_fails(doctor):
    output = doctor(*BRIEF, status=1, MOCK_ARCH="gfx803")
    assert re.search("CANNOT BE USED: .*GPU_ARCH=gfx803", output)


def test_a_failing_call_fails_its_gpu_only(doctor):
    fault = {"MOCK_FAIL_CALL": "hipMalloc", "MOCK_FAIL_AT": "1", "MOCK_DEVICES": "2"}
    output = doctor(*BRIEF, status=1, **fault)
    assert re.search("FAILED at .*hipMalloc failed", output)
    assert "FAILED: 1 of 2 GPU(s)" in output


def test_a_backend_that_was_asked_for_needs_a_gpu(doctor):
    assert "FAILED" in doctor(HIP, status=1, MOCK_DEVICES="0")


@pytest.mark.skipif(
    any(Path("/dev", name).exists() for name in ("kfd", "nvidiactl", "dxg")),
    reason="this machine has a GPU",
)
def test_no_gpu_is_no_pass(doctor):
    output = doctor(MOCK_DEVICES="0")
    assert "cuda runtime" in output
    assert "No GPU was found, so none was checked" in output


@pytest.mark.parametrize(
    ("flag", "reason"),
    [
        ("--backend=cpu", "hip or cuda"),
        ("--metric=x", "Known: adm"),
        ("now", "argument 'now'"),
        ("--timeout=0", "seconds above 0"),
        ("--timeout=1m", "not '1m'"),
    ],
)
def test_bad_usage(doctor, flag, reason):
    assert reason in doctor(flag, status=2)
