# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the filter and `score` make of a GPU that errs with no error."""

import json
import random
import re
import subprocess
import time

import pytest
from score_lab import PSNR, ScoreLab

FEATURES = "model=:feature=name=psnr|name=motion"
TO_JSON = "log_fmt=json:precision=max:log_path"


@pytest.fixture(scope="module")
def lab(tool, ffmpeg, tmp_path_factory):
    lab = ScoreLab(tool, ffmpeg, tmp_path_factory.mktemp("faulty"))
    lab.source(size="96x64", frames=12)
    lab.encode("good.mkv", "-q:v 3")
    lab.encode("poor.mkv", "-q:v 20 -s 64x48")
    return lab


def run_filter(lab, options, env, log="log.json"):
    graph = f"vmaf_hip={FEATURES}:{TO_JSON}={log}:{options}"
    command = [lab.ffmpeg, "-v", "warning", "-i", "poor.mkv", "-i", "master.y4m", "-lavfi", graph]
    (lab.folder / log).unlink(missing_ok=True)
    done = subprocess.run(
        [*command, "-f", "null", "-"], cwd=lab.folder, env=env, capture_output=True, text=True
    )
    return done, json.loads((lab.folder / log).read_text()) if not done.returncode else None


@pytest.mark.parametrize("mishap", ["drop_launch", "lose_copy", "flip_copy"])
def test_the_log_is_the_cpus_or_the_run_fails(lab, mock_env, mishap):
    _, expected = run_filter(lab, "backend=cpu", None)
    n_rescored = 0
    for at in random.Random(mishap).sample(range(1, 27), 20):
        env = {**mock_env, "MOCK_MISHAP": mishap, "MOCK_MISHAP_AT": str(at)}
        done, log = run_filter(lab, "backend=hip", env)
        if done.returncode:
            assert mishap == "flip_copy" and "vmaf-hip doctor" in done.stderr
            continue
        assert log["frames"] == expected["frames"]
        assert ("rescored_frames" in log) == ("scored again" in done.stderr)
        n_rescored += log.get("rescored_frames", 0) > 0
    assert n_rescored >= 5


def test_the_filter_fails_if_the_cpu_disagrees(lab, mock_env):
    done, _ = run_filter(lab, "backend=auto", {**mock_env, "MOCK_BREAK": "psnr"})
    assert done.returncode and "the GPU's psnr_y of pair 0 is" in done.stderr
    assert "vmaf-hip doctor" in done.stderr


def test_samples_take_under_two_percent_of_the_time(ffmpeg, mock_env):
    graph = f"testsrc2=s=32x32:d=9999,split[a][b];[a][b]vmaf_hip={FEATURES}:backend=hip:guard=0"
    command = [ffmpeg, "-nostdin", "-nostats", "-v", "verbose", "-lavfi", graph, "-f", "null", "-"]
    start, seconds = time.monotonic(), []
    with subprocess.Popen(command, env=mock_env, stderr=subprocess.PIPE, text=True) as run:
        while len(seconds) < 3 and (line := run.stderr.readline()):
            seconds += map(float, re.findall(r"the CPU has checked pair \d+ in (\S+) s", line))
        run.kill()
    assert len(seconds) == 3 and sum(seconds[:-1]) < 0.02 * (time.monotonic() - start)


def test_the_merge_adds_up_the_rescored_frames(lab, mock_env):
    env = {**mock_env, "MOCK_MISHAP": "drop_launch", "MOCK_MISHAP_AT": "20"}
    total = 0
    for name, part in (("a.json", "end_frame=6"), ("b.json", "start_frame=6")):
        _, chunk = run_filter(lab, f"backend=hip:{part}:log_fmt=chunk", env, name)
        total += chunk["rescored_frames"]
    command = [lab.tool, "merge", "a.json", "b.json", "-o", "merged.json"]
    subprocess.run(command, cwd=lab.folder, check=True, capture_output=True)
    assert json.loads((lab.folder / "merged.json").read_text())["rescored_frames"] == total


def scores_of(summary):
    return [(encode["status"], encode["scores"]) for encode in summary["encodes"]]


JOB = ("-r", "master.y4m", "good.mkv", "poor.mkv", *PSNR)


@pytest.mark.parametrize("at", [9, 20, 33, 47, 60])
def test_a_ladder_shares_a_reference_that_was_sent_again(lab, mock_env, at):
    env = {**mock_env, "MOCK_MISHAP": "drop_launch", "MOCK_MISHAP_AT": str(at), "MOCK_REPEATS": "1"}
    summary = lab.summary(*JOB, "-s", "backend=hip", env=env)
    assert scores_of(summary) == scores_of(lab.summary(*JOB, "-s", "backend=cpu"))
    assert "scored again" in json.dumps(summary)


def test_score_starts_over_on_the_cpu(lab, mock_env):
    env = {**mock_env, "MOCK_BREAK": "psnr"}
    done = lab.score(*JOB, "-s", "backend=auto", "--summary", "-", "--logs", "logs", env=env)
    assert "the CPU scores the files again" in done.stderr and "vmaf-hip doctor" in done.stderr
    assert scores_of(json.loads(done.stdout)) == scores_of(lab.summary(*JOB, "-s", "backend=cpu"))
    log = json.loads((lab.folder / "logs" / "poor.mkv.json").read_text())
    assert log["backend"] == "cpu" and not log.get("errors")


@pytest.mark.parametrize(("backend", "encode"), [("hip", "good.mkv"), ("auto", "-")])
def test_score_fails_where_it_may_not_or_cannot(lab, mock_env, backend, encode):
    command = [lab.tool, "score", "-r", "master.y4m", encode, *PSNR, "-s", f"backend={backend}"]
    done = subprocess.run(
        command,
        cwd=lab.folder,
        env={**mock_env, "MOCK_BREAK": "psnr"},
        input=(lab.folder / "good.mkv").read_bytes(),
        capture_output=True,
    )
    assert done.returncode == 1 and b"and the CPU's" in done.stdout + done.stderr
    assert b"scores the files again" not in done.stderr
