# SPDX-License-Identifier: LGPL-2.1-or-later
"""Crops, turns and conversions work on every layout of samples, and on every backend."""

import os

import pytest
from match_lab import TO_709, TO_FULL, crop, truth

CUT = "crop=248:136:6:4"
FEW = "trim=end_frame=6"
METRICS = r"model='':feature='name=psnr\:enable_mse=true|name=motion'"

# Each with the planar format that has the same samples.
FORMATS = {
    "nv12": "yuv420p",
    "nv21": "yuv420p",
    "p010le": "yuv420p10le",
    "yuv420p10le": "yuv420p10le",
    "yuv422p": "yuv422p",
    "p210le": "yuv422p10le",
    "yuv444p16le": "yuv444p16le",
    "gray": "gray",
}


@pytest.mark.parametrize("pixels", FORMATS)
def test_a_crop_and_a_turn(lab, shot, pixels):
    start = f"{FEW},format={FORMATS[pixels]},{CUT}"
    true = truth(lab, shot, start, start, metrics=METRICS)
    chains = f"{start},hflip,pad=iw+8:ih+8:4:6", f"{FEW},format={FORMATS[pixels]}"
    result = lab.filtered(shot, *(f"{chain},format={pixels}" for chain in chains), metrics=METRICS)
    assert (result.scores, result.warnings) == (true, [])


@pytest.mark.parametrize("pixels", [name for name in FORMATS if "422" not in FORMATS[name]])
def test_a_quarter_turn(lab, shot, pixels):
    start = f"{FEW},format={FORMATS[pixels]}"
    true = truth(lab, shot, start, start)
    chains = f"{start},transpose=clock,format={pixels}", f"{start},format={pixels}"
    result = lab.filtered(shot, *chains)
    assert (result.match, result.scores) == ({"turn": "cclock"}, true)


@pytest.mark.parametrize("pixels", [name for name in FORMATS if "422" in FORMATS[name]])
def test_a_quarter_turn_of_422_repeats_the_rows_of_chroma(lab, shot, pixels):
    full = FORMATS[pixels].replace("422", "444")
    turned = f"{FEW},format={full},transpose=clock,scale,format={FORMATS[pixels]}"
    back = f"{turned},scale=flags=neighbor,format={full},transpose=cclock"
    true = truth(lab, shot, back, f"{FEW},format={full}")
    result = lab.filtered(shot, f"{turned},format={pixels}", f"{FEW},format={full}")
    assert (result.match, result.scores) == ({"turn": "cclock"}, true)


@pytest.mark.parametrize("pixels", [name for name in FORMATS if name != FORMATS[name]])
@pytest.mark.parametrize("conversion", [TO_FULL, TO_709], ids=["range", "matrix"])
def test_a_conversion_does_not_depend_on_the_packing(lab, shot, conversion, pixels):
    start = f"{FEW},format={FORMATS[pixels]}"
    chains = f"{start},{conversion},format={FORMATS[pixels]},{CUT},vflip", start
    planar = lab.filtered(shot, *chains)
    expected = planar.scores, planar.match
    assert len(planar.match) == 3
    assert min(frame[f"psnr_{p}"] for frame in planar.scores for p in ("y", "cb", "cr")) > 32
    packed = lab.filtered(shot, *(f"{chain},format={pixels}" for chain in chains))
    assert (packed.scores, packed.match) == expected


@pytest.mark.parametrize("pixels", ["gbrp", "rgb48le"])
def test_a_colour_metric_gets_rgb_that_is_cropped_and_turned(lab, shot, pixels):
    start, metrics = "trim=end_frame=2,format=gbrp", "model='':feature='psnr|ssimulacra2'"
    true = truth(lab, shot, *[f"{start},{CUT},format={pixels}"] * 2, metrics=metrics)
    chains = f"{start},{CUT},transpose=clock,format={pixels}", f"{start},format={pixels}"
    assert lab.filtered(shot, *chains, metrics=metrics).scores == true


@pytest.mark.parametrize("pixels", ["yuv420p", "p010le"])
def test_every_backend_gives_the_same_bits(lab, shot, mock_env, pixels):
    encode = f"trim=start_frame=2,setpts=N,{TO_FULL},{TO_709},{CUT},scale=186:102,transpose=clock"
    chains = f"{encode},format={pixels}", f"format={pixels}"

    def run(backend, env):
        result = lab.filtered(shot, *chains, metrics=METRICS, options=f"backend={backend}", env=env)
        assert result.log["backend"] == backend
        return result.match, result.log["frames"]

    cpu = run("cpu", os.environ)
    assert list(cpu[0]) == ["offset", "turn", "reference_crop", "range", "matrix"]
    assert cpu[0]["reference_crop"] == crop(248, 136, 6, 4)
    assert run("hip", mock_env) == cpu
    for level in ("base", "avx2"):
        assert run("cpu", os.environ | {"VMAF_HIP_CPU": level}) == cpu
