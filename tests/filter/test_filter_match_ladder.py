# SPDX-License-Identifier: LGPL-2.1-or-later
"""Each rung has its own match, and the log of a run of its own."""

import pytest
from filter_lab import LOG
from match_lab import RETIME, TO_709, TO_FULL, without

METRICS = "model='':feature=psnr"

# Rungs that share a size share an engine, and must not share an upload of the reference.
LADDERS = {
    "rates and offsets": [
        "fps=12.5",
        "null",
        f"trim=start_frame=5,{RETIME}",
        f"{without(10, 3)},{RETIME}",
        "fps=50",
    ],
    "colours": ["null", TO_FULL, TO_709, f"{TO_FULL},{TO_709}", "null"],
    "crops of one size": ["crop=248:136:0:0", "crop=248:136:8:0", "crop=248:136:0:8"],
    "crops at one corner": ["crop=248:136:0:0", "crop=240:140:0:0", "null"],
    "turns and bars": ["transpose=clock", "null", "pad=256:160:0:8", f"hflip,{TO_FULL}"],
}


def lasting(log):
    return {key: value for key, value in log.items() if key not in ("fps", "backend", "device")}


def check_ladder(lab, shot, rungs, backend, env, reference="null", metrics=METRICS):
    """Returns the rungs' logs. The runs of their own are on the CPU."""
    count = len(rungs)
    graph = "".join(f"[{i}]{chain}[d{i}];" for i, chain in enumerate(rungs))
    graph += f"[{count}]{reference}[r];" + "".join(f"[d{i}]" for i in range(count))
    graph += f"[r]vmaf_hip={metrics}:{LOG}:distorted={count}:log_path=%d.json:backend={backend}"
    together = lab.run(graph, *[shot[0]] * count, shot[1], env=env)
    assert together.read("0.json")["backend"] == backend
    logs = [lasting(together.read(f"{i}.json")) for i in range(count)]
    for chain, log in zip(rungs, logs, strict=True):
        assert log == lasting(lab.filtered(shot, chain, reference, metrics=metrics).log), chain
    return logs


@pytest.mark.parametrize("backend", ["cpu", "hip"])
@pytest.mark.parametrize("rungs", LADDERS.values(), ids=LADDERS)
def test_each_rung_equals_a_run_of_its_own(lab, shot, mock_env, rungs, backend):
    logs = check_ladder(lab, shot, rungs, backend, mock_env)
    assert len({str((log.get("match"), log["frames"])) for log in logs}) == len(set(rungs))
    assert min(log["pooled_metrics"]["psnr_y"]["min"] for log in logs) > 33


@pytest.mark.parametrize("backend", ["cpu", "hip"])
def test_crops_that_are_scaled_to_one_size(lab, shot, mock_env, backend):
    rungs, metrics = LADDERS["crops at one corner"], f"{METRICS}:size=128x72"
    logs = check_ladder(lab, shot, rungs, backend, mock_env, metrics=metrics)
    assert [log["match"]["reference_crop"]["width"] for log in logs[:2]] == [248, 240]


@pytest.mark.parametrize("backend", ["cpu", "hip"])
@pytest.mark.parametrize("colour", ["", "|ssimulacra2"], ids=["psnr", "with a colour metric"])
def test_an_rgb_reference_is_converted_for_each_rung(lab, shot, mock_env, colour, backend):
    bt601 = "setparams=colorspace=bt470bg"
    rungs = [f"{bt601},{then}" for then in ("null", TO_709, TO_FULL, "format=yuv420p10le", TO_709)]
    rungs = [f"trim=end_frame=3,{chain}" for chain in rungs]
    metrics = f"model='':feature='psnr{colour}':n_subsample=3"
    reference = "trim=end_frame=3,format=gbrp"
    logs = check_ladder(lab, shot, rungs, backend, mock_env, reference, metrics)
    assert not [log for log in logs if "warnings" in log or "match" in log]
    assert min(log["pooled_metrics"]["psnr_y"]["min"] for log in logs) > 33
