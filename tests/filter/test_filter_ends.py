# SPDX-License-Identifier: LGPL-2.1-or-later
"""However a run ends, the log is valid and holds what was scored."""

import json
import os
import resource
import signal
import subprocess

import pytest
from filter_lab import LOG, NULL, PSNR, in_step, input_arguments, pairs_of


def endless_pair(lab):
    """Not with the loop filter, which FFmpeg before 9.0 cannot stop."""
    return [["-stream_loop", "-1", name] for name in lab.numbered_pair()]


@pytest.mark.parametrize("limit", [("-frames:v", "10"), ("-t", "0.4")])
def test_output_limits(lab, limit):
    result = lab.score(*lab.numbered_pair(50, 50), output=(*limit, *NULL))
    assert result.pairs in (in_step(10), in_step(11), in_step(12))
    assert not result.warnings


@pytest.mark.parametrize(
    ("after", "limit"),
    [("", "-frames:v 10"), ("", "-map 2:a -shortest"), (",fps=5", "-t 0.4"), (",trim=0:0.2", "")],
)
def test_a_missed_gate_fails_however_the_run_ends(lab, after, limit):
    inputs = (*lab.numbered_pair(50, 50), ["-f", "lavfi", "sine=d=0.2"])
    for gate, fails in (("psnr_y=59", True), ("psnr_y=1", False)):
        graph = f"vmaf_hip={PSNR}:{LOG}:fail_below={gate}{after}"
        result = lab.run(graph, *inputs, output=(*limit.split(), *NULL), fails=fails)
        assert ("fail_below" in result.errors) == ("errors" in result.log) == fails


def test_a_gate_missed_under_t_fails(lab):
    output = ("-t", "0.4", *NULL)
    inputs = lab.numbered_pair(50, 50)
    for _ in range(20):  # which frames are ready when is a matter of timing
        lab.score(*inputs, options="fail_below=psnr_y=59", output=output, fails=True)


@pytest.mark.parametrize("how", ["q", signal.SIGINT, signal.SIGTERM])
def test_interrupted(lab, how):
    graph = f"vmaf_hip={PSNR}:{LOG},realtime,metadata=print:file=-:direct=1"
    command = lab.command(*input_arguments(endless_pair(lab)), "-lavfi", graph, *NULL)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=lab.folder, **pipes) as process:
        process.stdout.readline()
        if how == "q":
            process.stdin.write("q")
            process.stdin.flush()
        else:
            process.send_signal(how)
        frames_out = 1 + process.stdout.read().count("frame:")
    pairs = pairs_of(json.loads((lab.folder / "log.json").read_text()))
    assert pairs == [(n % 12, n % 12) for n in range(len(pairs))]
    assert frames_out <= len(pairs) <= frames_out + 1


@pytest.mark.parametrize("cut", [0, 1])
def test_truncated_input(lab, cut):
    inputs = [
        lab.convert(name, f"{name}.mkv", "-c:v", "rawvideo") for name in lab.numbered_pair(40, 40)
    ]
    path = lab.folder / inputs[cut]
    os.truncate(path, path.stat().st_size // 2)
    result = lab.score(*inputs)
    assert 15 < len(result.pairs) <= 20
    assert result.pairs == in_step(len(result.pairs))
    assert result.warning("ended first")


def test_error_downstream(lab):
    output = ("-flush_packets", "1", "-f", "rawvideo", "/dev/full")
    result = lab.score(*endless_pair(lab), output=output, fails=True)
    assert result.pairs == [(n % 12, n % 12) for n in range(len(result.pairs))]
    assert result.pairs


@pytest.mark.parametrize("log_fmt", ["xml", "jsonl"])
def test_full_disk(lab, log_fmt):
    options = f"log_fmt={log_fmt}:log_path=/dev/full"
    result = lab.score(*lab.numbered_pair(), options=options, fails=True)
    assert "No space left" in result.errors
    assert not any("psnr_y" in line for line in result.messages("info"))


def test_a_half_written_log_replaces_no_earlier_one(lab):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    inputs = lab.numbered_pair()
    earlier = lab.score(*inputs).log
    assert lab.score(*inputs, preexec_fn=limit_file_size, fails=True).log == earlier


def test_log_to_standard_output(lab):
    result = lab.score(*lab.numbered_pair(), options="log_path=/dev/stdout")
    assert pairs_of(json.loads(result.stdout)) == in_step(12)


def test_log_to_a_named_pipe(lab):
    os.mkfifo(lab.folder / "pipe")
    with subprocess.Popen(
        ["timeout", "60", "cat", lab.folder / "pipe"], stdout=subprocess.PIPE
    ) as reader:
        lab.score(*lab.numbered_pair(), options="log_path=pipe")
        assert pairs_of(json.load(reader.stdout)) == in_step(12)


@pytest.mark.parametrize(
    ("second_path", "written"),
    [
        ("b.json", "b.json"),
        ("log.json", "log.1.json"),
        ("./log.json", "log.1.json"),
        ("link", "link.1"),
    ],
)
def test_twice_in_a_graph(lab, second_path, written):
    (lab.folder / "link").symlink_to("log.json")
    first = f"[1]split[r][s];[0][r]vmaf_hip={PSNR}:{LOG}[d];"
    graph = f"{first}[d][s]vmaf_hip={PSNR}:{LOG}:log_path={second_path}:n_subsample=3"
    result = lab.run(graph, *lab.numbered_pair())
    assert result.pairs == in_step(12)
    assert pairs_of(result.read(written)) == in_step(12)[::3]


def test_a_branch_that_nobody_reads_is_scored_to_its_end(lab):
    graph = f"[0]split[out][d];[d][1]vmaf_hip={PSNR}:{LOG},nullsink"
    assert lab.run(graph, *lab.numbered_pair(), output=("-map", "[out]", *NULL)).pairs == in_step(
        12
    )


def changing(lab, source, change, at=20):
    """The first frames as they are, and the rest through a filter."""
    data = b""
    for graph in (f"trim=end_frame={at}", f"trim=start_frame={at},setpts=N,{change}"):
        output = ("-q:v", "1", "-flags", "low_delay", "-f", "mpeg2video", "-")
        data += lab.run(graph, source, output=output).stdout
    (lab.folder / "changing.m2v").write_bytes(data)
    return "changing.m2v"


RESCALE = "[0]scale=32:32,format=yuv420p[d];[d][1]"


@pytest.mark.parametrize("change", ["scale=48:48", "format=yuv422p", "setparams=colorspace=bt709"])
@pytest.mark.parametrize("before", ["", RESCALE, "[0]setpts=PTS-STARTPTS[d];[d][1]"])
@pytest.mark.parametrize("side", [0, 1])
def test_a_change_in_mid_stream_gives_one_log_and_every_frame(lab, change, before, side):
    inputs = list(lab.numbered_pair(40, 40))
    inputs[side] = changing(lab, inputs[side], change)
    output = ("-fps_mode", "passthrough", "-f", "framecrc", "-")
    result = lab.score(*inputs, before=before, output=output)
    assert result.pairs == in_step(40)
    assert len(result.frames) == 40
    assert not result.warnings
    assert not (lab.folder / "log.1.json").exists()


@pytest.mark.parametrize("backend", ["cpu", "hip"])
@pytest.mark.parametrize("sizes", [("48x32", "96x64"), ("96x64", "192x128"), ("72x48", "48x32")])
def test_each_part_of_a_changing_video_is_scaled_as_it_is_alone(
    lab, long_pictures, mock_env, backend, sizes
):
    parts = [
        lab.convert(
            long_pictures[0], f"{i}.m2v", "-vf", f"{cut},scale={size}", "-flags", "low_delay"
        )
        for i, (cut, size) in enumerate(zip(("trim=0:1", "trim=1:2"), sizes, strict=True))
    ]
    joined = "concat:" + "|".join(parts)
    exact = "[0]scale=96:64:flags=bicubic+accurate_rnd+bitexact[d];[d][1]"
    options = {"metrics": "model='':feature='psnr|motion'", "env": mock_env}
    steady = lab.score(["-reinit_filter", "0", joined], long_pictures[1], before=exact, **options)
    result = lab.score(joined, long_pictures[1], options=f"backend={backend}", **options)
    assert len(result.scores) == 50
    assert result.scores == steady.scores


def test_reinit_filter_0_gives_one_log(lab):
    distorted, reference = lab.numbered_pair(40, 40)
    inputs = ["-reinit_filter", "0", changing(lab, distorted, "scale=48:48")], reference
    result = lab.score(*inputs, before=RESCALE)
    assert result.pairs == in_step(40)
    assert not result.warnings


@pytest.mark.parametrize("reinit", ["0", "1"])
def test_a_change_of_size_with_no_scaling_keeps_the_scores_so_far(lab, reinit):
    distorted, reference = lab.numbered_pair(40, 40)
    inputs = ["-reinit_filter", reinit, changing(lab, distorted, "scale=16:16")], reference
    result = lab.score(*inputs, options="scale=off", fails=True)
    assert "changed to 16x16" in result.errors
    assert result.pairs == in_step(20)
    assert "changed to 16x16" in result.log["errors"][0]
    assert not any("score:" in line for line in result.messages("info"))


def test_an_output_that_closes_does_not_stall_another_filter(lab):
    inputs = lab.numbered_pair(40, 40)
    graph = f"[0][1]vmaf_hip={PSNR}:backend=cpu[a];[2][3]vmaf_hip={PSNR}:{LOG}[b]"
    output = ("-map", "[a]", "-t", "0.2", *NULL, "-map", "[b]", *NULL)
    for _ in range(20):  # whether a frame is still asked of an input is a matter of timing
        assert lab.run(graph, *inputs, *inputs, output=output).pairs == in_step(40)


@pytest.mark.parametrize("second", ["[a][s]", "[a]nullsink;[2][s]"], ids=["after", "beside"])
def test_a_missed_gate_lets_another_filter_finish(lab, second):
    inputs = [lab.numbered("short.y4m", 12), *reversed(lab.numbered_pair(40, 40))]
    graph = f"[1]split[r][s];[0][r]vmaf_hip={PSNR}:backend=cpu:fail_below=psnr_y=99[a];"
    result = lab.run(f"{graph}{second}vmaf_hip={PSNR}:{LOG}", *inputs, fails=True)
    assert result.pairs == in_step(12 if second == "[a][s]" else 40)


def test_end_frame_ends_the_run(lab):
    result = lab.score(*endless_pair(lab), options="end_frame=10")
    assert result.pairs == in_step(10)
    assert not result.warnings
