# SPDX-License-Identifier: LGPL-2.1-or-later
"""SSIMULACRA2 as users run it. The harness checks its arithmetic."""

import json
import subprocess

import pytest

FEATURE = "model='':feature=name=ssimulacra2:precision=max:log_fmt=json:log_path=log.json"


@pytest.fixture
def run(ffmpeg, mock_env, tmp_path):
    def run(options="", blurs=(1,), size="80x48", tags="null", backend="cpu"):
        """Scores four frames, blurred by each sigma, against themselves."""
        graph = f"testsrc2=s={size}:r=4:d=1,format=yuv420p,{tags},split={len(blurs) + 1}"
        graph += "".join(f"[s{i}]" for i in range(len(blurs))) + "[r];"
        graph += "".join(f"[s{i}]gblur={sigma}[d{i}];" for i, sigma in enumerate(blurs))
        graph += "".join(f"[d{i}]" for i in range(len(blurs)))
        graph += f"[r]vmaf_hip={FEATURE}:backend={backend}:{options}"
        command = [ffmpeg, "-v", "warning", "-lavfi", graph, "-f", "null", "-"]
        return subprocess.run(command, cwd=tmp_path, env=mock_env, capture_output=True, text=True)

    return run


@pytest.fixture
def read(tmp_path):
    return lambda name="log.json": json.loads((tmp_path / name).read_text())


def scores(log):
    return [frame["metrics"]["ssimulacra2"] for frame in log["frames"]]


@pytest.mark.parametrize("backend", ["cpu", "hip"])
def test_a_ladder_falls_from_100_and_equals_single_runs(run, read, backend):
    blurs = (0, 0.5, 2)
    assert not run("distorted=3:log_path=%d.json", blurs, backend=backend).returncode
    rungs = [scores(read(f"{i}.json")) for i in range(3)]
    assert all(100 == same > slight > strong for same, slight, strong in zip(*rungs, strict=True))
    for sigma, rung in zip(blurs, rungs, strict=True):
        assert not run(blurs=[sigma]).returncode
        assert scores(read()) == rung


def test_merged_chunks_equal_the_single_run(run, read, build_dir, tmp_path):
    for options in ["", "log_path=1.json:end_frame=2", "log_path=2.json:start_frame=2"]:
        assert not run(options and f"log_fmt=chunk:{options}").returncode
    merge = [build_dir / "vmaf-hip", "merge", "1.json", "2.json", "--precision", "max"]
    subprocess.run([*merge, "-o", "merged.json"], cwd=tmp_path, check=True)
    assert read("merged.json") | {"fps": 0} == read() | {"fps": 0}


def test_a_gate_takes_its_key(run):
    assert not run("fail_below=ssimulacra2=99", blurs=[0]).returncode
    assert run("fail_below=ssimulacra2=99").returncode


def test_the_smallest_picture_is_8x8(run):
    assert not run(size="8x8").returncode
    refused = run(size="64x6")
    assert refused.returncode
    assert "ssimulacra2 needs at least 8x8 pixels, not 64x6" in refused.stderr


def test_it_has_no_options(run):
    refused = run(r"feature='name=ssimulacra2\:white=100'")
    assert refused.returncode
    assert "white" in refused.stderr


@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67", "bt709"])
def test_hdr_is_scored_with_advice_that_names_white(run, read, transfer):
    assert not run("strict=1", tags=f"setparams=color_trc={transfer}").returncode
    advice = [w["code"] for w in read().get("warnings", []) if "203 cd/m2 for white" in w["text"]]
    assert advice == ([] if transfer == "bt709" else ["advice"])
    assert all(-1000 < score < 100 for score in scores(read()))
