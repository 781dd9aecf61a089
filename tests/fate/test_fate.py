# SPDX-License-Identifier: LGPL-2.1-or-later
"""Score generated video on the CPU and on the mock GPU, and compare both with ref/NAME.

Compare them also with libvmaf/NAME.json or perceptual/NAME.json, which hold the scores that each
metric's own program gives the same video.

With GEN=1 in the environment, the CPU's scores become ref/NAME first. With PEER_VMAF=PROGRAM, that
`vmaf` tool's become libvmaf/NAME.json: docs/development.md says what it must be.
"""

import functools
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

REFERENCES = Path(__file__).parent / "ref"
LIBVMAF = Path(__file__).parent / "libvmaf"
PERCEPTUAL = Path(__file__).parent / "perceptual"


def feature(text):
    return "model='':feature='name=" + text.replace(":", r"\:").replace("|", "|name=") + "'"


def model(text):
    return "model='version=" + text.replace(":", r"\:").replace("|", "|version=") + "'"


CASES = {
    "default": ("yuv420p", "n_subsample=1"),
    "psnr": ("yuv422p10le", feature("psnr:enable_mse=true:enable_apsnr=true")),
    "psnr_hvs": ("yuv420p", feature("psnr_hvs")),
    "psnr_hvs-444p12": ("yuv444p12le", feature("psnr_hvs")),
    "ssim": ("yuv420p", feature("ssim")),
    "ssim-db-gray16": ("gray16le", feature("ssim:enable_db=true")),
    "vif": ("yuv420p10le", feature("vif")),
    "adm": ("yuv420p10le", feature("adm")),
    "motion": ("yuv420p10le", feature("motion")),
    "cambi": ("yuv420p", feature("cambi")),
    "cambi-full_ref": ("yuv420p10le", feature("cambi:full_ref=true")),
    "ciede": ("yuv444p12le", feature("ciede")),
    "speed": ("yuv444p12le", feature("speed_chroma|speed_temporal")),
    "float_ssim": ("yuv420p", feature("float_ssim:enable_lcs=true")),
    "float_ms_ssim": ("yuv420p10le", feature("float_ms_ssim:enable_lcs=true")),
    "float_vif": ("yuv420p10le", feature("float_vif")),
    "float_adm": ("yuv420p10le", feature("float_adm")),
    "float_motion": ("yuv420p10le", feature("float_motion")),
    "float_simple": ("yuv420p", feature("float_psnr|float_moment|float_ansnr")),
    "ssimulacra2": ("yuv420p", feature("ssimulacra2")),
    "butteraugli": ("yuv420p10le", feature("butteraugli")),
    "cvvdp": ("yuv420p10le", feature("cvvdp")),
    "cvvdp-pq": ("yuv420p10le", feature("cvvdp") + ":colour='transfer=pq|primaries=bt2020'"),
    "xpsnr": ("yuv420p", feature("xpsnr")),
    "vmaf": ("yuv420p", model("vmaf_v0.6.1|vmaf_v0.6.1neg:name=neg")),
    "vmaf-4k": ("yuv420p10le", model("vmaf_4k_v0.6.1|vmaf_4k_v0.6.1neg:name=neg")),
    "vmaf-phone": ("yuv420p", model("vmaf_v0.6.1:enable_transform=true") + ":n_subsample=3"),
    "vmaf-bootstrap": ("yuv420p", model("vmaf_b_v0.6.3")),
    "vmaf-float": ("yuv420p", model("vmaf_float_v0.6.1|vmaf_float_v0.6.1neg:name=neg")),
    "vmaf-v1": ("yuv420p10le", model("vmaf_v1.0.16_3d0h|vmaf_v1.0.16_hfr_3d0h:name=hfr")),
    "preset-aom_ctc": ("yuv420p10le", "preset=aom_ctc_v7.0"),
    "preset-nflx_ctc": ("yuv420p", "preset=nflx_ctc_v1.0"),
}
# The first two references move about this far when their input moves in its last bits.
PERCEPTUAL_LIMITS = {"ssimulacra2": 0.05, "butteraugli": 1e-4, "cvvdp": 1e-4, "cvvdp-pq": 1e-4}
NOT_LIBVMAFS = {*PERCEPTUAL_LIMITS, "xpsnr"}
# libvmaf's ssim has no enable_db, and overflows at 16 bits.
BEYOND_LIBVMAF = {"ssim-db-gray16", *NOT_LIBVMAFS}

# Formulas, since FFmpeg's test sources change between releases. The top is a dark ramp with bands
# and the rest a moving texture, on the 8-bit scale. The distortion coarsens the samples.
RAMP = "40+(X+Y+2*N)/24"
TEXTURE = "120+50*sin((X+2*N)/{0})*cos(Y/7)+mod(7*X*X+13*Y*Y+X*Y,23)"
PICTURE = f"if(lt(Y,H/3),{RAMP},{TEXTURE})"
DISTORTED = f"if(lt(Y,H/3),floor({RAMP}),floor(({TEXTURE})/(13+N))*(13+N)+mod(X+2*Y,7)+3)"


def generated(pixel_format, formula, size="352x224", seconds=1):
    depth = int(pixel_format[-4:-2]) if pixel_format.endswith("le") else 8
    planes = {"lum": 5} if pixel_format.startswith("gray") else {"lum": 5, "cb": 9, "cr": 13}
    samples = ":".join(f"{p}='{1 << depth - 8}*{formula.format(n)}'" for p, n in planes.items())
    return f"nullsrc=size={size}:rate=4:duration={seconds},format={pixel_format},geq={samples}"


@pytest.fixture(scope="module")
def inputs(ffmpeg, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fate")

    @functools.cache
    def arguments(pixel_format):
        result = []
        for name, formula in (("distorted", DISTORTED), ("reference", PICTURE)):
            path = folder / f"{name}-{pixel_format}.y4m"
            command = [ffmpeg, "-v", "error", "-lavfi", generated(pixel_format, formula)]
            subprocess.run([*command, "-strict", "-1", path], stdin=subprocess.DEVNULL, check=True)
            result += ["-i", path]
        return result

    return arguments


def as_text(log):
    """A line a key. Ten digits leave room for the last bits of another C library's logarithms."""

    def line(key, values):
        return " ".join([key, *("null" if v is None else f"{v:.10g}" for v in values)]) + "\n"

    frames = log["frames"]
    text = line("frameNum", [frame["frameNum"] for frame in frames])
    for key in frames[0]["metrics"]:
        text += line(key, [frame["metrics"][key] for frame in frames])
    return text + "".join(line(key, [value]) for key, value in log["aggregate_metrics"].items())


def peer_flags(options):
    """The filter's options, as libvmaf's command-line tool takes them."""
    flags = ["--no_prediction"] if options.startswith("model=''") else []
    if options == CASES["default"][1]:
        options = "feature='name=psnr_hvs|name=ssim'"
    for option, value in re.findall(r"(\w+)='?((?<=')[^']*|[^:']*)", options.replace(r"\:", ":")):
        if option == "preset":
            flags += ["--" + value.rpartition("_")[0], value.rpartition("_")[2]]
        elif option == "n_subsample":
            flags += ["--subsample", value]
        for entry in value.split("|") if value and option in ("model", "feature") else []:
            if option == "feature":
                entry = entry.removeprefix("name=").replace(":", "=", 1)
            flags += [f"--{option}", entry]
    return flags


def scores_by_key(log):
    frames = [frame["metrics"] for frame in log["frames"]]
    scores = {key: [frame[key] for frame in frames] for key in frames[0]}
    for key, value in log["aggregate_metrics"].items():
        scores[key] = [*scores.get(key, []), value]
    return scores


def record_libvmaf(name, flags, arguments, folder):
    files = ["--distorted", arguments[1], "--reference", arguments[3]]
    command = [os.environ["PEER_VMAF"], "-q", *files, *flags, "--json", "-o", "peer"]
    subprocess.run(command, cwd=folder, check=True)
    scores = scores_by_key(json.loads((folder / "peer").read_text()))
    lines = [f"{json.dumps(key)}: {json.dumps(values)}" for key, values in scores.items()]
    (LIBVMAF / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def check_against(path, log, limit=1e-9):
    ours = scores_by_key(log)
    for key, values in json.loads(path.read_text()).items():
        allowed = 2e-7 if key == "ciede2000" else limit
        assert ours[key] == pytest.approx(values, rel=0, abs=allowed), key


def test_every_metric_has_a_case(repo_root):
    options = " ".join(
        options for name, (_, options) in CASES.items() if name not in BEYOND_LIBVMAF - NOT_LIBVMAFS
    )
    metrics = {path.parent.name for path in repo_root.glob("hip/metrics/*/*.hip")} - {"thumbnail"}
    assert metrics - set(re.findall(r"name=(\w+)", options)) == set()


@pytest.mark.parametrize("name", CASES)
def test_scores(name, ffmpeg, inputs, mock_env, tmp_path, request):
    pixel_format, options = CASES[name]
    if not options.startswith("model=''"):
        request.getfixturevalue("models")

    logs = {}
    for backend in ("cpu", "hip"):
        graph = f"vmaf_hip={options}:backend={backend}:precision=max:log_fmt=json:log_path=log.json"
        command = [ffmpeg, "-nostdin", "-v", "error", *inputs(pixel_format), "-lavfi", graph]
        subprocess.run([*command, "-f", "null", "-"], cwd=tmp_path, env=mock_env, check=True)
        logs[backend] = json.loads((tmp_path / "log.json").read_text())
        assert logs[backend]["backend"] == backend

    if os.environ.get("GEN") == "1":
        (REFERENCES / name).write_text(as_text(logs["cpu"]))
    assert as_text(logs["cpu"]) == (REFERENCES / name).read_text()
    if name not in BEYOND_LIBVMAF:
        if os.environ.get("PEER_VMAF"):
            record_libvmaf(name, peer_flags(options), inputs(pixel_format), tmp_path)
        check_against(LIBVMAF / f"{name}.json", logs["cpu"])
    if name in PERCEPTUAL_LIMITS:
        check_against(PERCEPTUAL / f"{name}.json", logs["cpu"], PERCEPTUAL_LIMITS[name])
    for part in ("frames", "pooled_metrics", "aggregate_metrics"):
        assert logs["hip"][part] == logs["cpu"][part]
