# SPDX-License-Identifier: LGPL-2.1-or-later
"""The command line of vmaf-hip merge, and of vmaf-hip itself."""

import json
import re
import resource
import subprocess

import pytest
from chunk_lab import CHEAP, MPEG4, ChunkLab, without_fps


@pytest.fixture(scope="module")
def lab(tool, ffmpeg, tmp_path_factory):
    """Its folder has d.mp4, r.y4m and three chunks of them."""
    lab = ChunkLab(tool, ffmpeg, tmp_path_factory.mktemp("merge"))
    clips = lab.encode("d.mp4", MPEG4, frames=20), lab.encode("r.y4m", frames=20)
    lab.run_jobs(lab.plan(*clips, "--chunks=3").stdout)
    return lab


def text_without_fps(path):
    return re.sub(r'fps(=|": )"?[\d.]+', "", path.read_text())


@pytest.mark.parametrize("extension", ["xml", "json", "jsonl", "csv", "sub"])
def test_the_extension_names_the_format(lab, tmp_path, extension):
    merged = tmp_path / f"merged.{extension.upper()}"
    lab.vmaf_hip("merge", "-o", merged, *reversed(lab.chunks()), "--precision", "max")
    single = lab.single("d.mp4", "r.y4m", log=f"single.{extension}")
    assert text_without_fps(merged) == text_without_fps(single)


def test_chunks_whose_members_were_reordered_merge_alike(lab, tmp_path):
    copies = [tmp_path / chunk.name for chunk in lab.chunks()]
    for chunk, copy in zip(lab.chunks(), copies, strict=True):
        log = json.loads(chunk.read_text())
        for frame in log["frames"]:
            frame["metrics"] = dict(reversed(frame["metrics"].items()))
        copy.write_text(json.dumps(dict(reversed(log.items()))))
    flags = "-o", "/dev/stdout", "--format=csv"
    merged = lab.vmaf_hip("merge", *lab.chunks(), *flags).stdout
    assert lab.vmaf_hip("merge", *copies, *flags).stdout == merged


def test_format_overrides_the_extension(lab):
    done = lab.vmaf_hip("merge", *lab.chunks(), "-o", "/dev/stdout", "--format=csv")
    assert re.search(r"^0,\d+\.\d{6},", done.stdout, re.MULTILINE)
    lab.vmaf_hip("merge", *lab.chunks(), "-o", "odd.xml", "--format=csv")
    assert (lab.folder / "odd.xml").read_text() == done.stdout


def test_pool(lab):
    done = lab.vmaf_hip("merge", *lab.chunks(), "--pool=perc5", "-o", "p.json", "--precision=max")
    single = without_fps(lab.single("d.mp4", "r.y4m", (*CHEAP, "pool=perc5")))
    assert without_fps(lab.folder / "p.json") == single
    assert f"{single['pooled_metrics']['psnr_y']['perc5']:.6f}" in done.stderr


@pytest.mark.parametrize(
    ("gates", "missed"),
    [
        (["--fail-below=psnr_y=1", "--fail-above=psnr_y=99"], 0),
        (["--fail-below=psnr_y=99", "--fail-below=psnr_cb=1"], 1),
        (["--fail-above=psnr_y=1|psnr_cb=1"], 2),
    ],
)
def test_a_missed_gate_has_its_own_status_and_a_complete_log(lab, tmp_path, gates, missed):
    path = tmp_path / "log.json"
    lab.vmaf_hip("merge", *gates, *lab.chunks(), "-o", path, status=3 if missed else 0)
    log = json.loads(path.read_text())
    assert len(log["frames"]) == 20
    assert len(log.get("errors", [])) == missed


@pytest.mark.parametrize(
    ("numbers", "reason"),
    [([1, 3], "gap"), ([1, 2], "gap"), ([1, 2, 2, 3], "overlap"), ([4], "No such file")],
)
def test_a_refusal_writes_no_log(lab, tmp_path, numbers, reason):
    chunks = [f"chunks/chunk-{number:04}.json" for number in numbers]
    assert reason in lab.vmaf_hip("merge", *chunks, "-o", tmp_path / "log.json", status=1).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["-o", "log.txt"], "give --format"),
        (["-o", "chunks/../chunks/chunk-0002.json"], "would replace one of the chunks"),
        (["--precision=9"], "6 or max"),
        (["-o"], "'-o' needs a value"),
        (["-xh"], "unknown option '-x'"),
    ],
)
def test_bad_usage(lab, flags, reason):
    assert reason in lab.vmaf_hip("merge", *lab.chunks(), *flags, status=2).stderr


def test_a_command_and_its_operands_are_needed(lab):
    assert "Usage:" in lab.vmaf_hip(status=2).stderr
    assert "unknown command 'join'" in lab.vmaf_hip("join", status=2).stderr
    assert "name the chunks" in lab.vmaf_hip("merge", status=2).stderr


def test_the_manual_has_every_command_and_option(lab, repo_root):
    manual = (repo_root / "docs/vmaf-hip.1").read_text().replace("\\-", "-")
    commands = re.findall(r"^  (\w+) ", lab.vmaf_hip("--help").stdout, re.MULTILINE)
    assert commands == ["score", "run", "report", "plan", "merge", "doctor"]
    for command in commands:
        section = manual.split(f"\n.SS {command}\n")[1].split("\n.S")[0]
        options = set(re.findall(r"--[a-z-]+", lab.vmaf_hip(command, "--help").stdout))
        assert options - set(re.findall(r"--[a-z-]+", section)) == {"--help"}


def test_output_that_cannot_be_written_is_a_failure(lab):
    with open("/dev/full", "w") as full:
        done = subprocess.run([lab.tool, "--version"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert b"No space left" in done.stderr


def test_the_chunks_warnings_are_repeated(tool, ffmpeg, tmp_path):
    lab = ChunkLab(tool, ffmpeg, tmp_path)
    clips = lab.encode("d.y4m", graph="negate"), lab.encode("r.y4m")
    lab.run_jobs(lab.plan(*clips, "-n2", "--set=n_subsample=2", "--allow=unrelated").stdout)
    stderr = lab.vmaf_hip("merge", *lab.chunks(), "--allow=unrelated").stderr
    assert stderr.count("do not look like the same video") == 1
    assert stderr.count("n_subsample=2 is even") == 1


@pytest.fixture
def own_lab(tool, ffmpeg, tmp_path):
    return ChunkLab(tool, ffmpeg, tmp_path)


def test_a_doubt_reaches_the_merged_log_and_strict(own_lab):
    clips = own_lab.encode("d.y4m", frames=30), own_lab.encode("r.y4m", frames=40)
    log, _ = own_lab.check_plan(*clips, "--chunks=3", "--input-flags=-reinit_filter 0")
    assert [warning["code"] for warning in log["warnings"]] == ["length"]
    assert "from frame 30" in log["warnings"][0]["text"]
    assert "in doubt" in own_lab.vmaf_hip("merge", *own_lab.chunks(), "--strict", status=3).stderr


@pytest.mark.parametrize("other", [["e.nut"], ["d.nut", "--distorted-filter=hflip"]])
def test_chunks_of_two_encodes_do_not_merge(own_lab, other):
    reference = own_lab.encode("r.y4m")
    own_lab.encode("d.nut", "-c:v rawvideo")
    own_lab.encode("e.nut", "-c:v rawvideo", graph="gblur")
    for folder, (name, *flags) in (("a", ["d.nut"]), ("b", other), ("c", ["d.nut"])):
        own_lab.run_jobs(own_lab.plan(name, reference, "--chunks=2", "-o", folder, *flags).stdout)
    own_lab.vmaf_hip("merge", "a/chunk-0001.json", "c/chunk-0002.json")
    stderr = own_lab.vmaf_hip("merge", "a/chunk-0001.json", "b/chunk-0002.json", status=1).stderr
    assert "different videos" in stderr


@pytest.mark.parametrize("count", [1, 2])
def test_a_last_chunk_whose_inputs_were_ended_does_not_merge(own_lab, count):
    clips = own_lab.encode("d.y4m"), own_lab.encode("r.y4m")
    jobs = own_lab.plan(*clips, f"--chunks={count}").stdout.splitlines()
    jobs[-1] = re.sub(r"(\[[dr]\];)", r",trim=end=2\1", jobs[-1])
    own_lab.run_jobs("\n".join(jobs))
    assert "was stopped" in own_lab.vmaf_hip("merge", *own_lab.chunks(), status=1).stderr


@pytest.mark.without_sanitizers
def test_a_long_chunk_needs_less_memory_than_its_size(own_lab):
    clips = own_lab.encode("d.y4m", frames=1), own_lab.encode("r.y4m", frames=1)
    own_lab.run_jobs(own_lab.plan(*clips, "--chunks=1").stdout)
    (path,) = own_lab.chunks()
    log = json.loads(path.read_text())
    log["chunk"]["end_frame"] = log["chunk"]["assumed_length"] = 200000
    log["frames"] = [{**log["frames"][0], "frameNum": n} for n in range(200000)]
    path.write_text(json.dumps(log, indent=2))
    limit = [path.stat().st_size] * 2
    own_lab.vmaf_hip(
        "merge", path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, limit)
    )


@pytest.mark.parametrize("command", [["merge", "--format=json"], ["report"]])
def test_no_command_replaces_a_video(own_lab, command):
    clips = own_lab.encode("d.y4m", frames=2), own_lab.encode("r.y4m", frames=2)
    own_lab.run_jobs(own_lab.plan(*clips, "--chunks=1").stdout)
    stderr = own_lab.vmaf_hip(*command, *own_lab.chunks(), "-o", "r.y4m", status=1).stderr
    assert "never replaced" in stderr
    assert (own_lab.folder / "r.y4m").read_bytes().startswith(b"YUV4MPEG2")
