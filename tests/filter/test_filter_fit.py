# SPDX-License-Identifier: LGPL-2.1-or-later
"""The filter's scaling is swscale's in every sample, and it never stretches unasked."""

import os
import random
import re

import pytest
from filter_lab import LOG, LUMA_PSNR, NULL, PSNR, scores_of

EXACT = "accurate_rnd+bitexact"
KERNELS = {
    "bicubic": f"flags=bicubic+{EXACT}",
    "bilinear": f"flags=bilinear+{EXACT}",
    "lanczos": f"flags=lanczos+{EXACT}",
    "lanczos5": f"flags=lanczos+{EXACT}:param0=5",
}
DEPTHS = [8, 8, 8, 9, 10, 10, 12, 14, 16]
PACKED = {("420", 8): "nv12", ("420", 10): "p010le", ("420", 16): "p016le", ("422", 8): "nv16"}
CASES_A_RUN = 25


def planar(layout, depth):
    name = "gray" if layout == "gray" else f"yuv{layout}p"
    return name if depth == 8 else f"{name}{depth}le"


def random_case(rng, upload):
    """A graph from [noise] to a filter whose reference is what swscale makes of that picture."""
    most = rng.choice([12, 60, 60, 300])
    size = [rng.randint(1, most) for _ in range(2)]
    target = [rng.choice([side, *[rng.randint(max(side // 6, 1), most)] * 4]) for side in size]
    layout, new_layout = rng.choice(
        [("gray", "gray")] + [rng.choices(["420", "422", "444"], k=2)] * 9
    )
    depth, new_depth = sorted(rng.choices(DEPTHS, k=2))
    source = planar(layout, depth)
    if rng.random() < 0.4:
        source = PACKED.get((layout, depth), source)
    if upload:
        size[1] += size[1] % 2  # hwupload leaves out an odd height's last row of chroma
        source, new_depth = rng.choice(["nv12", "p010le", "yuv420p", "yuv444p16le"]), 16
        layout, new_layout = "444" if "444" in source else "420", rng.choice(["420", "422", "444"])
    if size == target and layout == new_layout:
        target[0] += 1
    kernel = rng.choice(list(KERNELS))
    # Any shape will do if it is displayed alike, but a few lines more would be taken for padding.
    if sum(a == b for a, b in zip(size, target, strict=True)) == 1 and max(size + target) >= 50:
        target = [
            side + (side == own) * (1 + side // 20) for side, own in zip(target, size, strict=True)
        ]
    contrast = rng.choice(["null", "lutyuv=y='gt(val,32768)*65535'"])
    make = (
        f"crop={size[0]}:{size[1]}:{rng.randrange(20)}:0,{contrast},scale,format={source},setsar=1"
    )
    exact = (
        f"scale={target[0]}:{target[1]}:{KERNELS[kernel]},format={planar(new_layout, new_depth)}"
    )
    return make, exact, kernel


def check_random_cases(lab, seed, backend, upload=False, **options):
    rng = random.Random(seed)
    (lab.folder / "noise").write_bytes(rng.randbytes(320 * 300 * 6))
    cases = [random_case(rng, upload) for _ in range(CASES_A_RUN)]
    graph = f"split={len(cases)}" + "".join(f"[n{i}]" for i in range(len(cases)))
    for i, (make, exact, kernel) in enumerate(cases):
        graph += f";[n{i}]{make},split[a{i}][b{i}];[b{i}]{exact}[r{i}]"
        graph += f";[a{i}]{'hwupload' if upload else 'null'}[d{i}]"
        graph += f";[d{i}][r{i}]vmaf_hip={PSNR}:{LOG}:log_path={i}.json:scale={kernel}"
        graph += f":backend={backend}:n_threads=2:guard=0"
    device = ["-init_hw_device", "cuda=gpu", "-filter_hw_device", "gpu"] if upload else []
    noise = [*device, "-f", "rawvideo", "-s", "320x300", "-pix_fmt", "yuv444p16le", "noise"]
    result = lab.run(graph, noise, output=("-filter_complex_threads", "1", *NULL), **options)
    for i, case in enumerate(cases):
        log = result.read(f"{i}.json")
        errors = [value for key, value in scores_of(log)[0].items() if key.startswith("mse")]
        assert log["backend"] == backend
        assert errors and not any(errors), (log["conversion"], case)


@pytest.mark.parametrize("seed", range(24))
def test_random_conversions_equal_swscales(lab, seed):
    level = ["", "base", "avx2"][seed % 3]
    check_random_cases(lab, seed, "cpu", env={**os.environ, "VMAF_HIP_CPU": level})


@pytest.mark.parametrize(("seed", "wave"), [(100, "32"), (101, "64"), (102, "32")])
def test_the_kernel_gives_the_same(lab, mock_env, seed, wave):
    check_random_cases(lab, seed, "hip", env={**mock_env, "MOCK_WAVE": wave})


def resized(lab, source, name, chain):
    return lab.convert(source, name, "-vf", chain)


@pytest.mark.parametrize("backend", ["cpu", "hip"])
def test_each_rung_has_its_own_size(lab, pictures, mock_env, backend):
    chains = ["scale=48:32", "scale=192:128,format=yuv444p", "scale=72:64", "null"]
    rungs = [resized(lab, pictures[0], f"{i}.y4m", chain) for i, chain in enumerate(chains)]
    metrics = "model='':feature='psnr|motion|ssim':n_subsample=3"
    graph = f"vmaf_hip={metrics}:{LOG}:backend={backend}:distorted=4:log_path=%d.json"
    together = lab.run(graph, *rungs, pictures[1], env=mock_env)
    before = f"[0]scale=96:64:{KERNELS['bicubic']},format=yuv420p[d];[d][1]"
    for i, rung in enumerate(rungs):
        alone = lab.score(rung, pictures[1], metrics=metrics, before=before).scores
        assert scores_of(together.read(f"{i}.json")) == alone
    assert "conversion" not in together.read("3.json")


@pytest.mark.parametrize("backend", ["cpu", "hip"])
def test_size_scales_both_inputs(lab, pictures, mock_env, backend):
    inputs = resized(lab, pictures[0], "d.y4m", "scale=48:32"), pictures[1]
    exact = f"scale=72:48:{KERNELS['lanczos']}"
    expected = lab.score(*inputs, before=f"[0]{exact}[d];[1]{exact}[r];[d][r]").scores
    result = lab.score(*inputs, options=f"size=72x48:scale=lanczos:backend={backend}", env=mock_env)
    assert result.scores == expected
    conversion = "distorted 48x32 yuv420p to 72x48 yuv420p, lanczos; "
    conversion += "reference 96x64 yuv420p to 72x48 yuv420p, lanczos"
    assert result.log["conversion"] == conversion
    assert f"conversion: {conversion}" in result.messages("info")


def test_chroma_that_is_not_read_is_not_scaled(lab, pictures):
    full = resized(lab, pictures[1], "444.y4m", "format=yuv444p")
    assert "conversion" not in lab.score(pictures[0], full, metrics=LUMA_PSNR).log
    assert "yuv420p to 96x64 yuv444p" in lab.score(pictures[0], full).log["conversion"]


@pytest.mark.parametrize("log_fmt", ["xml", "jsonl"])
def test_other_formats_have_the_conversion(lab, pictures, log_fmt):
    lab.score(*pictures, options=f"size=48x32:log_fmt={log_fmt}")
    assert (lab.folder / "log.json").read_text().count("distorted 96x64 yuv420p to 48x32") == 1


def test_the_advice_on_a_models_size_works(lab, pictures, models):
    advice = lab.score(*pictures, metrics="model=vmaf_v0.6.1:end_frame=1").warning("trained for")
    assert "model=version" not in advice
    option = re.search(r"size=\S+", advice)[0]
    assert not lab.score(*pictures, metrics=f"model=vmaf_v0.6.1:end_frame=1:{option}").warnings


@pytest.mark.parametrize(
    ("distorted", "reference"),
    [
        ("null", "pad=96:96:0:16"),
        ("pad=128:64:16:0", "null"),
        ("scale=48:32", "pad=96:96:0:16"),
        ("pad=98:66,crop=97:64:0:0:exact=1", "null"),
        ("transpose=clock", "null"),
    ],
)
def test_other_shapes_are_matched_or_refused_but_never_stretched(
    lab, pictures, distorted, reference
):
    true = lab.filtered(pictures, distorted if "scale" in distorted else "null").scores
    assert lab.filtered(pictures, distorted, reference).scores == true
    refused = lab.filtered(pictures, distorted, reference, options="guard=0", fails=True)
    assert "Leave guard=0 out" in refused.errors
    (graph,) = refused.remedies(distorted, reference)
    stretched = lab.score(*pictures, before=graph, options="guard=0")
    assert stretched.scores[0]["psnr_y"] < true[0]["psnr_y"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("scale=cubic", "lanczos5"),
        ("size=48x32:scale=off", "scale is off"),
        ("size=20000x32", "16384"),
    ],
)
def test_mistakes(lab, pictures, options, message):
    assert message in lab.score(*pictures, options=options, fails=True).errors


def test_sizes_too_far_apart(lab):
    result = lab.score(before="color=s=4000x4000:d=0.04,split,", options="size=16x16", fails=True)
    assert "too far apart" in result.errors
