# SPDX-License-Identifier: LGPL-2.1-or-later
"""Which runtime and which GPU the filter takes, on machines that the mock simulates."""

import json
import os
import re
import shutil
import subprocess

import pytest

# An NVIDIA driver with one Ada GPU, which fails as soon as the GPU is entered.
FAKE_CUDA = """
#include <stdlib.h>
#include <string.h>
int cuInit() { return 0; }
int cuDriverGetVersion() { return 0; }
int cuDeviceGet() { return 0; }
int cuDeviceGetCount(int *count) { return *count = 1, 0; }
int cuDeviceGetName(char *name) { return strcpy(name, "Fake"), 0; }
int cuDeviceGetAttribute(int *value, int which)
{
    *value = which == 16 ? atoi(getenv("FAKE_SMS")) : which == 75 ? 8 : which == 76 ? 9 : 0;
    return 0;
}
"""


@pytest.fixture(scope="module")
def arch(build_dir):
    found = re.findall(r"TARGET\((gfx1\w+)", (build_dir / "gen/target_list.h").read_text())
    if not found:
        pytest.skip("GPU_ARCH names no RDNA GPU")
    return found[0]


@pytest.fixture
def score(ffmpeg, mock_env, tmp_path):
    def call(options="", status=0, program=ffmpeg, **variables):
        graph = (
            "testsrc2=s=64x48:d=0.04,split[a][b];[a][b]vmaf_hip=model='':feature=name=psnr"
            f":log_fmt=json:log_path=log.json{options}"
        )
        # A real GPU of this machine must not join in.
        hidden = {"CUDA_VISIBLE_DEVICES": "-1", "ROCM_PATH": "", "HIP_PATH": ""}
        done = subprocess.run(
            [program, "-nostdin", "-hide_banner", "-lavfi", graph, "-f", "null", "-"],
            cwd=tmp_path,
            env={**mock_env, **hidden, **variables},
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert (done.returncode != 0) == status, done.stderr
        device = None if status else json.loads((tmp_path / "log.json").read_text())["device"]
        return device, done.stderr

    return call


def test_the_larger_gpu_is_taken_and_named(score, arch):
    for options in ("", ":backend=hip", ":backend=gpu", ":device=best"):
        device, stderr = score(options, MOCK_GPUS=f"{arch}:1,{arch}:48,{arch}:48")
        assert device.startswith("Mock GPU 1")
        assert "of 3 GPUs, the largest that works is backend=hip:device=1" in stderr


def test_a_card_outranks_integrated_graphics(score, arch):
    assert score(MOCK_GPUS=f"{arch}:20i,{arch}:6")[0].startswith("Mock GPU 1")
    assert score(MOCK_GPUS=f"{arch}:2i,{arch}:20i")[0].startswith("Mock GPU 1")


def test_an_index_is_obeyed(score, arch):
    device, stderr = score(":device=0", MOCK_GPUS=f"{arch}:1,{arch}:48")
    assert device.startswith("Mock GPU 0")
    assert "largest" not in stderr


@pytest.mark.parametrize(("size", "warns"), [(1, False), (64, True)])
def test_a_gpu_without_kernels_hides_no_other(score, arch, size, warns):
    device, stderr = score(MOCK_GPUS=f"gfx803:{size},{arch}:8")
    assert device.startswith("Mock GPU 1")
    assert bool(re.search("a larger GPU cannot be used: .*GPU_ARCH=gfx803", stderr)) == warns


def test_no_usable_gpu_is_an_error_only_for_a_named_backend(score):
    assert "GPU_ARCH=gfx803" in score(":backend=hip", 1, MOCK_GPUS="gfx803:8")[1]
    assert re.search("GPU_ARCH=gfx803.*backend: cpu", score(MOCK_GPUS="gfx803:8")[1], re.DOTALL)


@pytest.mark.parametrize("options", ["", ":backend=hip"])
def test_the_next_gpu_is_taken_if_the_largest_fails(score, arch, options):
    fault = {"MOCK_FAIL_CALL": "hipSetDevice", "MOCK_FAIL_AT": "1"}
    device, stderr = score(options, MOCK_GPUS=f"{arch}:1,{arch}:48", **fault)
    assert device.startswith("Mock GPU 0")
    assert "hipSetDevice failed" in stderr


@pytest.mark.parametrize("device", ["best", "0"])
def test_backend_gpu_never_takes_the_cpu(score, device):
    options = f":backend=gpu:device={device}"
    assert score(options)[0].startswith("Mock GPU 0")
    assert "no GPU works" in score(options, 1, MOCK_DEVICES="0")[1]


def test_a_silent_driver_is_given_up_on(score):
    # The first start is the preload's, and the second the survey's.
    hang = {"MOCK_FAIL_CALL": "hipInit", "MOCK_FAIL_AT": "2", "MOCK_HANG": "1"}
    assert re.search("no answer for 0.3 s.*backend: cpu", score(":timeout=0.3", **hang)[1], re.S)


def test_the_vendors_are_compared(score, arch, repo_root, build_dir, tmp_path):
    if "sm_" not in (build_dir / "gen/target_list.h").read_text():
        pytest.skip("GPU_ARCH names no NVIDIA GPU")
    calls = set(re.findall(r"\bcu[A-Z]\w+", (repo_root / "hip/gpu/gpu_api.h").read_text()))
    failing = "".join(f"int {c}() {{ return 999; }}\n" for c in calls if f" {c}(" not in FAKE_CUDA)
    compiler = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "libcuda.so.1"]
    subprocess.run(compiler, input=FAKE_CUDA + failing, text=True, check=True)
    for multiprocessors, entered in (("24", True), ("12", False)):
        machine = {"MOCK_GPUS": f"{arch}:16", "FAKE_SMS": multiprocessors}
        stderr = score(LD_LIBRARY_PATH=str(tmp_path), **machine)[1]
        assert ("cuDevicePrimaryCtxRetain failed" in stderr) == entered


def test_a_program_whose_path_has_a_space_loads_its_kernels(score, ffmpeg, tmp_path):
    (tmp_path / "lib").symlink_to(ffmpeg.parent / "lib")
    program = shutil.copy(ffmpeg, tmp_path / "my ffmpeg")
    assert score(":backend=hip", program=program)[0].startswith("Mock")


@pytest.fixture
def install(mock_env, tmp_path):
    """Puts a copy of the mock runtime, or a library that has none of its calls, at a path."""

    def call(path, works=True):
        target = tmp_path / path
        target.parent.mkdir(parents=True, exist_ok=True)
        if works:
            shutil.copy(mock_env["VMAF_HIP_RUNTIME"], target)
        else:
            subprocess.run(["cc", "-shared", "-xc", os.devnull, "-o", target], check=True)

    return call


@pytest.mark.parametrize(
    ("variable", "path"),
    [
        ("ROCM_PATH", "lib/libamdhip64.so.6"),
        ("HIP_PATH", "lib64/libamdhip64.so"),
        ("ROCM_PATH", "core-7.14/lib/libamdhip64.so.8"),
        ("LD_LIBRARY_PATH", "libamdhip64.so.12"),
    ],
)
def test_the_runtime_is_found(score, install, tmp_path, variable, path):
    install(f"rocm [1]/{path}")
    machine = {"VMAF_HIP_RUNTIME": "", variable: str(tmp_path / "rocm [1]")}
    assert score(":backend=hip", **machine)[0].startswith("Mock")


def test_a_useless_runtime_hides_no_other(score, install, tmp_path):
    install("old/libamdhip64.so.5", works=False)
    install("rocm/lib/libamdhip64.so.6")
    machine = {
        "VMAF_HIP_RUNTIME": "",
        "LD_LIBRARY_PATH": str(tmp_path / "old"),
        "ROCM_PATH": str(tmp_path / "rocm"),
        "ROCR_VISIBLE_DEVICES": "-1",
    }
    assert score(":backend=hip", **machine)[0].startswith("Mock")
    stderr = score(":backend=hip", 1, MOCK_DEVICES="0", **machine)[1]
    assert re.search(r"so\.5: the runtime is too old.*so\.6: .*no ROCm-capable device", stderr)


def test_a_missing_runtime_is_named(score):
    assert "VMAF_HIP_RUNTIME names no" in score(":backend=hip", 1, VMAF_HIP_RUNTIME="/none/x")[1]


def test_the_bare_error_of_rocm_5_is_put_into_words(score):
    stderr = score(":backend=hip", 1, MOCK_ROCM5="1", MOCK_DEVICES="0")[1]
    assert "or the GPU is newer than this ROCm" in stderr
