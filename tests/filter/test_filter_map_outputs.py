# SPDX-License-Identifier: LGPL-2.1-or-later
"""The map outputs as streams: their frames and tags, in ladders, and when they end."""

import re

import pytest
from filter_lab import LOG, NULL, NUMBER_STEP
from map_lab import METRICS, RAW, make_maps

FILTER = f"vmaf_hip=model='':map=psnr:{LOG}"
CRC = ("-fps_mode", "passthrough", "-f", "framecrc")


def lines_of(path):
    return [line for line in path.read_text().splitlines() if not line.startswith("#")]


def times_of(path):
    return [int(line.split(",")[2]) for line in lines_of(path)]


def run_to_files(lab, inputs, options="", scored=(), maps=(), before="", **more):
    """Each output goes to a file of its own. Gives their timestamps."""
    output = ["-map", "[s]", *scored, *CRC, "s.crc", "-map", "[m]", *maps, *CRC, "m.crc"]
    lab.run(f"{before}{FILTER}{options}[s][m]", *inputs, output=output, **more)
    return times_of(lab.folder / "s.crc"), times_of(lab.folder / "m.crc")


def test_maps_have_their_frames_timestamps(lab):
    uneven = "setpts=N*N+3"
    before = f"[0]{uneven}[d];[1]{uneven}[r];[d][r]"
    scored, maps = run_to_files(lab, lab.numbered_pair(), before=before)
    assert maps == scored == [n * n + 3 for n in range(12)]


@pytest.mark.parametrize(
    ("options", "frames"),
    [(":n_subsample=3", [0, 3, 6, 9]), (":start_frame=5:end_frame=8", [5, 6, 7])],
)
def test_only_scored_frames_have_a_map(lab, options, frames):
    assert run_to_files(lab, lab.numbered_pair(), options)[1] == frames


@pytest.mark.parametrize("backend", ["cpu", "hip"])
def test_each_map_is_its_frames(lab, mock_env, backend):
    """The maps wait in `reverse`, so that none may share memory with a later one."""
    graph = f"{FILTER}:map_style=gray:backend={backend}:in_flight=2[s][m];[s]nullsink;[m]reverse"
    env = {**mock_env, "VMAF_HIP_GRAPHS": "1"}
    data = lab.run(graph, *lab.numbered_pair(14, 14), output=RAW, env=env).stdout
    levels = [min(10 * NUMBER_STEP * n, 255) for n in reversed(range(14))]
    assert data == b"".join(bytes([level] * 1024) for level in levels)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            "",
            "fmt:yuv420p cl:center sar:4/3 s:96x64 .*color_range:tv color_space:bt709 .*trc:bt709",
        ),
        (":map_style=gray:size=64x32", "fmt:gray .*sar:1/1 s:64x32 .*color_range:pc"),
        (":map_style=float", "fmt:grayf32le "),
    ],
)
def test_a_map_has_the_scored_size_and_tags_of_its_own(lab, pictures, options, expected):
    hdr = "format=yuv444p10le,setparams=color_trc=smpte2084:colorspace=bt2020nc"
    before = f"[0]scale=48:32,setsar=4/3,{hdr}[d];[1]setsar=4/3,{hdr}[r];[d][r]"
    result = lab.run(
        f"{before}{FILTER}{options}[s][m];[m]showinfo", *pictures, output=("-map", "[s]", *NULL)
    )
    assert re.search(expected, result.stderr, re.DOTALL), result.stderr


def test_a_map_carries_its_frames_scores(lab):
    graph = f"{FILTER}[s][m];[s]nullsink;[m]metadata=print:key=lavfi.vmaf_hip.psnr_y:file=m.txt"
    result = lab.run(graph, *lab.numbered_pair())
    printed = re.findall(r"psnr_y=(\S+)", (lab.folder / "m.txt").read_text())
    assert [float(text) for text in printed] == [frame["psnr_y"] for frame in result.scores]


@pytest.mark.parametrize("backend", ["cpu", "hip"])
@pytest.mark.parametrize("metric", ["ssim", "cvvdp"])
def test_a_ladders_maps_follow_its_other_outputs(lab, pictures, mock_env, metric, backend):
    distorted, reference = pictures
    small = lab.convert(distorted, "small.y4m", "-vf", "scale=48:32")
    graph = f"vmaf_hip=model='':map={metric}:map_style=overlay:distorted=2:backend={backend}"
    graph += "[s0][s1][m0][m1];[s0]nullsink;[s1]nullsink"
    output = ["-map", "[m0]", "-f", "rawvideo", "0.yuv", "-map", "[m1]", "-f", "rawvideo", "1.yuv"]
    lab.run(graph, small, distorted, reference, output=output, env=mock_env)
    alone = [
        make_maps(lab, [rung, reference], metric, "overlay").data for rung in (small, distorted)
    ]
    assert alone[0] != alone[1]
    assert [(lab.folder / f"{i}.yuv").read_bytes() for i in (0, 1)] == alone


def test_maps_can_be_stacked_beside_the_frames(lab, long_pictures):
    result = lab.run(f"{FILTER},hstack", *long_pictures, output=(*CRC, "-"))
    assert "#dimensions 0: 192x64" in result.stdout.decode()
    assert len(result.frames) == 60


@pytest.mark.parametrize("first", ["scored", "maps"])
def test_either_output_goes_on_when_the_other_has_ended(lab, first):
    counts = map(len, run_to_files(lab, lab.numbered_pair(50, 50), **{first: ("-t", "0.12")}))
    assert list(counts) == ([3, 50] if first == "scored" else [50, 3])


@pytest.mark.parametrize(
    ("rest", "count"),
    [
        ("[s][m];[s]nullsink;[m]null", 12),
        ("[s][m];[m]nullsink;[s]null", 12),
        (":n_subsample=7[s][m];[m]nullsink;[s]null", 12),
        (":start_frame=3:end_frame=4[s][m];[s]nullsink;[m]null", 1),
        (",hstack", 12),
        (":n_subsample=7,hstack", 12),
    ],
)
def test_a_missed_gate_fails_after_the_last_frame(lab, rest, count):
    """Motion makes the last frames wait for the inputs' end."""
    graph = f"{FILTER}:feature=name=motion:fail_below=psnr_y=90{rest}"
    result = lab.run(graph, *lab.numbered_pair(), output=(*CRC, "-"), fails=True)
    assert "fail_below" in result.errors
    assert len(result.frames) == count


def test_a_missed_gate_loses_no_frame_of_either_file(lab):
    times = run_to_files(lab, lab.numbered_pair(), ":fail_below=psnr_y=90", fails=True)
    assert times == (list(range(12)),) * 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("map=vmaf", "map=adm for lost detail, or map=vif"),
        ("map=motion", f"no map of 'motion'. Known: {', '.join(sorted(METRICS))}"),
        ("map=nothing", "no map of 'nothing'"),
        ("map_style=gray", "map_style needs a map"),
        ("map=cambi", "cambi needs a width or a height of at least 216"),
    ],
)
def test_a_refusal_names_its_cause(lab, options, words):
    assert words in lab.score(*lab.numbered_pair(), options=options, fails=True).errors


def test_a_default_metric_that_is_mapped_is_not_left_out(lab):
    before = "[0]format=gray[d];[1]format=gray[r];[d][r]"
    result = lab.score(*lab.numbered_pair(), metrics="map=psnr_hvs", before=before, fails=True)
    assert "psnr_hvs needs chroma planes" in result.errors


def test_the_alias_has_no_map(lab, alias):
    result = lab.score(*lab.numbered_pair(), name="libvmaf", options="map=psnr", fails=True)
    assert "name vmaf_hip" in result.errors
