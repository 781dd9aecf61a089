# SPDX-License-Identifier: LGPL-2.1-or-later
"""distorted=N: each output and log equals a run of its own."""

import pytest
from filter_lab import LOG, NULL, PSNR, in_step, pairs_of

METRICS = r"model='':feature='name=psnr\:enable_apsnr=true|name=motion|name=vif'"
RUNGS = [
    "trim=end_frame=9",
    "trim=end_frame=12,format=yuv420p10le",
    "trim=end_frame=5,format=nv12",
    "trim=end_frame=9,framestep=2",
    "trim=end_frame=9,settb=1/1000,setpts=PTS+79",
]


def without_speed(log):
    return {key: value for key, value in log.items() if key != "fps"}


@pytest.mark.parametrize("backend", ["cpu", "hip"])
@pytest.mark.parametrize(
    "options", ["n_subsample=1", "eof_action=repeat:n_subsample=3", "shortest=1"]
)
def test_each_rung_equals_a_run_of_its_own(lab, long_pictures, mock_env, options, backend):
    settings = f"{METRICS}:{options}:backend={backend}:precision=max:log_fmt=json"
    reference = f"[{len(RUNGS)}]trim=end_frame=9[r];"
    chains = "".join(f"[{i}]{chain}[d{i}];" for i, chain in enumerate(RUNGS))
    numbers = range(len(RUNGS))
    ladder = f"[r]vmaf_hip={settings}:distorted={len(RUNGS)}:log_path=rung%d.json"
    graph = chains + reference + "".join(f"[d{i}]" for i in numbers) + ladder
    graph += "".join(f"[o{i}]" for i in numbers)
    outputs = [
        word for i in numbers for word in ("-map", f"[o{i}]", "-f", "framecrc", f"rung{i}.crc")
    ]
    inputs = [long_pictures[0]] * len(RUNGS) + [long_pictures[1]]
    together = lab.run(graph, *inputs, output=outputs, env=mock_env)

    for i, chain in enumerate(RUNGS):
        graph = f"[0]{chain}[d];[1]trim=end_frame=9[r];[d][r]vmaf_hip={settings}:log_path=log.json"
        alone = lab.run(graph, *long_pictures, output=("-f", "framecrc", "-"), env=mock_env)
        assert without_speed(together.read(f"rung{i}.json")) == without_speed(alone.log)
        assert (lab.folder / f"rung{i}.crc").read_bytes() == alone.stdout


def ladder_of_two(lab, inputs, options="", **more):
    graph = f"vmaf_hip={PSNR}:{LOG}:distorted=2:log_path=%d.json{options}"
    return lab.run(graph, *inputs, **more)


def test_each_rung_finds_its_own_offset(lab, long_pictures):
    late = lab.convert(long_pictures[0], "late.y4m", "-vf", "trim=start_frame=4,setpts=N")
    result = ladder_of_two(lab, [late, *long_pictures], ":align=6")
    assert [result.read(f"{i}.json")["align_offset"] for i in (0, 1)] == [4, 0]
    assert not result.warnings


def test_one_missed_gate_fails_the_run_after_every_log(lab):
    distorted, reference = lab.numbered_pair(40, 40)
    inputs = lab.numbered("short.y4m", 3), distorted, reference
    result = ladder_of_two(lab, inputs, ":fail_above=psnr_y=30", fails=True)
    assert result.errors.startswith("distorted 0: fail_above")
    assert pairs_of(result.read("0.json")) == in_step(3)
    assert pairs_of(result.read("1.json")) == in_step(40)


def test_an_empty_rung_does_not_stop_the_others(lab):
    result = ladder_of_two(lab, [lab.numbered("empty.y4m", 0), *lab.numbered_pair()], fails=True)
    assert "distorted 0: No frame was scored" in result.errors
    assert pairs_of(result.read("1.json")) == in_step(12)


def test_an_output_that_closes_does_not_stop_the_others(lab):
    distorted, reference = lab.numbered_pair(40, 40)
    output = ("-map", "[a]", "-t", "0.2", *NULL, "-map", "[b]", *NULL)
    for _ in range(40):  # whether a frame is still asked of its input is a matter of timing
        result = ladder_of_two(lab, [distorted, distorted, reference], "[a][b]", output=output)
        assert pairs_of(result.read("0.json")) in (in_step(5), in_step(6), in_step(7))
        assert pairs_of(result.read("1.json")) == in_step(40)


def test_logs_must_be_numbered(lab):
    distorted, reference = lab.numbered_pair()
    result = lab.score(distorted, distorted, reference, options="distorted=2", fails=True)
    assert "%d" in result.errors


@pytest.mark.parametrize(("options", "name"), [("", "a%d0%s.json"), (":distorted=1", "a00%s.json")])
def test_percent_is_plain_text_outside_a_ladder(lab, options, name):
    result = lab.score(*lab.numbered_pair(), options=f"log_path=a%d0%s.json{options}")
    assert pairs_of(result.read(name)) == in_step(12)


def test_an_error_names_its_rung(lab, pictures):
    small = lab.convert(pictures[0], "small.y4m", "-s", "48x32")
    result = lab.run("vmaf_hip=distorted=2:scale=off", pictures[0], small, pictures[1], fails=True)
    assert result.errors.startswith("distorted 1: The sizes differ")
