# SPDX-License-Identifier: LGPL-2.1-or-later
"""vmaf-hip plan: its chunks merge into the log of a single run, or it says why they would not."""

import fcntl
import json
import os
import re
import shutil

import pytest
from chunk_lab import CHEAP, MPEG2, MPEG4, ChunkLab, run, without_fps

BY_INDEX = (*CHEAP, "pair=index", "allow=misaligned")
NTSC, FILM = "30000/1001", "24000/1001"
LATE = "setpts=PTS+0.48/TB"
UNEVEN = r"select=lt(mod(n\,11)\,3)+not(mod(n\,3))"


@pytest.fixture
def lab(tool, ffmpeg, tmp_path):
    return ChunkLab(tool, ffmpeg, tmp_path)


@pytest.fixture
def pair(lab):
    return lab.encode("d.mp4", MPEG4), lab.encode("r.mkv", MPEG2)


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def parallel(lab, jobs, **options):
    env = {**options.pop("env", os.environ), "PARALLEL_HOME": str(lab.folder)}
    return run("parallel", "-j2", "--halt", "soon,fail=1", input=jobs, cwd="/", env=env, **options)


def frames_decoded(lab, job):
    stderr = lab.run_jobs(job.replace("-v warning", "-v verbose")).stderr
    counts = [int(n) for n in re.findall(r"\(video\):.* (\d+) frames decoded", stderr)]
    assert len(counts) == 2
    return max(counts)


@pytest.mark.usefixtures("models")
def test_four_chunks_through_gnu_parallel_equal_one_run(lab):
    distorted = lab.encode("d.mp4", MPEG4, frames=150, size="320x180")
    reference = lab.encode("r.y4m", frames=150, size="320x180")
    settings = ["model=version=vmaf_v0.6.1:name=old|version=vmaf_v1.0.16_3d0h:name=new"]
    planned = lab.plan(distorted, reference, "--chunks", "4", settings=settings)
    assert len(planned.stdout.splitlines()) == 4
    parallel(lab, planned.stdout)

    single = without_fps(lab.single(distorted, reference, settings))
    assert lab.merged() == single
    assert len(single["frames"]) == 150
    assert all(0 < single["pooled_metrics"][name]["mean"] < 100 for name in ("old", "new"))


def clip(name, flags="", **options):
    return {"name": name, "flags": flags, **options}


SEEKS = {
    "open GOPs in mp4 and mov": (clip("d.mp4", MPEG4), clip("r.mov", MPEG2)),
    "mkv against mp4 at 23.976": (clip("d.mkv", MPEG4, rate=FILM), clip("r.mp4", MPEG2, rate=FILM)),
    "y4m against mkv at 29.97": (clip("d.y4m", rate=NTSC), clip("r.mkv", MPEG2, rate=NTSC)),
    "ffv1 with a GOP": (clip("d.nut", MPEG4), clip("r.mkv", "-c:v ffv1 -g 7")),
    "avi and mxf": (clip("d.avi", "-c:v mpeg4 -g 10"), clip("r.mxf", MPEG2)),
    "TS that starts at 1000 s": (
        clip("d.ts", f"{MPEG4} -output_ts_offset 1000.0001", rate=NTSC),
        clip("r.ts", MPEG2, rate=NTSC),
    ),
    "TS whose clock wraps": (clip("d.ts", f"{MPEG2} -output_ts_offset 95441"), clip("r.y4m")),
    "mkv that starts at 7 s": (clip("d.mkv", f"{MPEG4} -output_ts_offset 7"), clip("r.y4m")),
    "later than the sound in TS": (clip("d.ts", MPEG2, graph=LATE, sound=True), clip("r.y4m")),
    "both later than the sound": (
        clip("d.mp4", MPEG4, graph=LATE, sound=True),
        clip("r.mkv", MPEG2, graph=LATE, sound=True),
    ),
    "later than the reference": (clip("d.mp4", MPEG4, graph=LATE, sound=True), clip("r.y4m")),
    "variable rate": (clip("d.mp4", MPEG4, graph=UNEVEN), clip("r.mkv", MPEG2, graph=UNEVEN)),
    "dropped frames": (clip("d.mkv", MPEG4, graph=UNEVEN), clip("r.y4m")),
    "a faster reference": (
        clip("d.mp4", MPEG4, rate="60", frames=144, graph="fps=25"),
        clip("r.mkv", MPEG2, rate="60", frames=144),
    ),
    "a slower reference": (clip("d.mkv", MPEG4, rate="50"), clip("r.mp4", MPEG2, frames=30)),
    "a longer reference": (clip("d.mp4", MPEG4, frames=41), clip("r.ts", MPEG2)),
    "a shorter reference": (clip("d.ts", MPEG4), clip("r.mp4", MPEG2, frames=41)),
}


@pytest.mark.parametrize("settings", [CHEAP, BY_INDEX], ids=["by time", "by index"])
@pytest.mark.parametrize("case", SEEKS)
def test_seeks_are_exact(lab, case, settings):
    clips = [lab.encode(**options) for options in SEEKS[case]]
    log, jobs = lab.check_plan(*clips, "--chunks=5", settings=settings)
    assert len(jobs) == 5
    assert jobs[-1].count(" -ss ") == 2
    assert "apsnr_y" in log["aggregate_metrics"]


@pytest.mark.parametrize("container", ["mp4", "mkv", "ts"])
def test_a_chunk_may_start_at_any_frame_of_a_gop(lab, container):
    clips = [lab.encode(f"{n}.{container}", f, frames=31) for n, f in (("d", MPEG4), ("r", MPEG2))]
    _, jobs = lab.check_plan(*clips, "--frames=1")
    assert len(jobs) == 30


def test_a_late_start_stays_in_the_log(lab):
    clips = lab.encode("d.mkv", MPEG4, graph=LATE, sound=True), lab.encode("r.y4m")
    log, _ = lab.check_plan(*clips, "--chunks=3")
    assert log["frames"][0]["pts_time"] == pytest.approx(0.48, abs=0.02)
    assert len(log["frames"]) == 60 and "unscored_frames" not in log
    by_time = (*CHEAP, "pair=time")
    assert "first frames do not meet" in lab.plan(*clips, "-o", "t", "-n3", settings=by_time).stderr


def test_an_edit_list_hides_the_first_frames(lab):
    lab.run_ffmpeg("-ss", "0.7", "-i", lab.encode("whole.mp4", MPEG4), "-c", "copy", "d.mp4")
    log, _ = lab.check_plan("d.mp4", lab.encode("r.y4m"), "--chunks=5")
    assert len(log["frames"]) == 42


def test_an_edit_list_hides_the_last_frames(lab):
    path = lab.folder / lab.encode("d.mp4", f"{MPEG4} -movie_timescale 1000")
    data = bytearray(path.read_bytes())
    first_duration = data.rindex(b"elst") + 12
    data[first_duration : first_duration + 4] = (1080).to_bytes(4, "big")
    path.write_bytes(data)
    log, jobs = lab.check_plan("d.mp4", lab.encode("r.y4m"), "--frames=3")
    assert (len(log["frames"]), len(jobs)) == (27, 9)


def test_a_stream_cut_in_mid_gop(lab):
    whole = (lab.folder / lab.encode("whole.ts", MPEG2)).read_bytes()
    (lab.folder / "d.ts").write_bytes(whole[len(whole) // 188 // 5 * 188 :])
    log, _ = lab.check_plan("d.ts", lab.encode("r.y4m"), "--chunks=4", settings=BY_INDEX)
    assert 30 < len(log["frames"]) < 50


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv", "v.ts", "v.y4m"])
def test_a_chunk_decodes_little_more_than_its_frames(lab, name):
    lab.encode(name, "" if name == "v.y4m" else MPEG2, frames=600)
    jobs = lab.plan(name, name, "--frames=20").stdout.splitlines()
    assert max(frames_decoded(lab, jobs[n]) for n in (0, 15, 29)) < 120


def test_preroll_starts_keyframes_earlier(lab):
    name = lab.encode("v.mp4", "-c:v mpeg4 -g 10 -sc_threshold 1000000000")
    last_jobs = [
        lab.plan(name, name, "--frames=45", f"--preroll={n}").stdout.splitlines()[-1]
        for n in (0, 2, 9)
    ]
    assert [frames_decoded(lab, job) for job in last_jobs] == [20, 40, 60]


@pytest.mark.parametrize("frames", [2, 13])
def test_subsampling_counts_the_titles_frames(lab, pair, frames):
    log, _ = lab.check_plan(*pair, f"--frames={frames}", settings=(*CHEAP, "n_subsample=7"))
    assert [frame["frameNum"] for frame in log["frames"]] == list(range(0, 60, 7))


@pytest.mark.parametrize(("frames", "chunks"), [(1, 1), (3, 1), (7, 3)])
def test_a_short_title_gets_fewer_chunks(lab, frames, chunks):
    clips = lab.encode("d.mp4", MPEG4, frames=frames), lab.encode("r.y4m", frames=frames)
    _, jobs = lab.check_plan(*clips, "--chunks=9")
    assert len(jobs) == chunks


def test_an_input_is_scaled(lab):
    clips = lab.encode("d.mp4", MPEG4, graph="scale=32:24"), lab.encode("r.y4m")
    settings = (*CHEAP, "scale=lanczos")
    log, _ = lab.check_plan(*clips, "--chunks=3", settings=settings)
    assert log["conversion"] == "distorted 32x24 yuv420p to 64x48 yuv420p, lanczos"
    shutil.rmtree(lab.folder / "chunks")
    scale = r"scale='max(64,iw)':min(48\,2*ih):flags=bicubic,format=yuv420p"
    lab.check_plan(*clips, "--chunks=3", "--distorted-filter", scale, before=scale)


@pytest.mark.parametrize("runner", [ChunkLab.run_jobs, parallel], ids=["sh", "parallel"])
def test_paths_stay_text(lab, pair, runner):
    odd = "- a'b\"c $HOME `id` $(id);d:e,f[g]%d{}{#}\\h=*\té\nz \n"
    expected = without_fps(lab.single(*pair))
    for name in pair:
        (lab.folder / name).rename(lab.folder / f"{odd}{name}{odd}")
    program = lab.folder / f"{odd}ffmpeg"
    program.symlink_to(lab.ffmpeg)
    names = [f"{odd}{name}{odd}" for name in pair]
    planned = lab.plan(*names, "--chunks=3", f"--output={odd}/{odd}", f"--ffmpeg={program}")
    assert planned.stdout.count("\n") == 3
    runner(lab, planned.stdout)
    assert lab.merged(f"{odd}/{odd}") == expected

    hint = planned.stderr[planned.stderr.index("vmaf-hip merge") :]
    path = f"{lab.tool.parent}:{os.environ['PATH']}"
    run("sh", "-c", hint, cwd=lab.folder, env={**os.environ, "PATH": path})
    assert len(without_fps(lab.folder / "scores.json")["frames"]) == 60


def test_a_job_takes_a_free_gpu(lab, pair, mock_env):
    settings = (*CHEAP, "backend=hip")
    jobs = lab.plan(*pair, "--chunks=3", "--gpus=3", settings=settings).stdout.splitlines()
    env = {**mock_env, "MOCK_DEVICES": "3", "TMPDIR": str(lab.folder)}
    locks = [(lab.folder / f"vmaf-hip-{os.getuid()}-gpu{n}.lock").open("w") for n in range(3)]
    for job, lock in zip(reversed(jobs), locks, strict=True):
        lab.run_jobs(job, env=env)
        fcntl.flock(lock, fcntl.LOCK_EX)
    devices = [json.loads(path.read_text())["device"] for path in lab.chunks()]
    assert [re.findall(r"GPU (\d)", device)[0] for device in devices] == ["2", "1", "0"]

    lab.run_jobs(jobs[1], env=env)
    assert "GPU 1" in json.loads(lab.chunks()[1].read_text())["device"]


def test_the_decoder_gets_its_flags_and_the_jobs_gpu(lab, pair):
    spy = script(lab.folder / "spy", 'flock -n "$TMPDIR"/*gpu0.lock true || echo "$@"')
    flags = ["--input-flags", "-hwaccel cuda  -threads 2", "--gpus=2", f"--ffmpeg={spy}"]
    job = lab.plan(*pair, "--chunks=2", *flags).stdout.splitlines()[1]
    stdout = lab.run_jobs(job, env={**os.environ, "TMPDIR": str(lab.folder)}).stdout
    assert stdout.count(" -hwaccel cuda -threads 2 -hwaccel_device 0 ") == 2


def test_ffmpeg_is_found_beside_the_tool_or_on_path(lab, pair, build_dir):
    beside, on_path = lab.folder / "beside", lab.folder / "path"
    beside.mkdir()
    on_path.mkdir()
    env = {"PATH": str(on_path), "LD_LIBRARY_PATH": f"{lab.tool.parent}:{build_dir}/lib"}
    lab.tool = shutil.copy(lab.tool, beside)

    def plan():
        return lab.plan(*pair, "--chunks=2", env=env)

    assert plan().stdout.startswith("ffmpeg ")
    script(on_path / "ffmpeg-vmaf-hip", "")
    assert plan().stdout.startswith("ffmpeg-vmaf-hip ")
    for name in ("ffmpeg", "ffmpeg-vmaf-hip"):
        program = script(beside / name, "")
        assert plan().stdout.startswith(f"{program} ")


@pytest.mark.parametrize("name", ["d.mp4", "r.mkv"])
def test_a_miscounted_frame_cannot_reach_the_log(lab, pair, name):
    flags = MPEG4 if name == "d.mp4" else MPEG2
    lab.encode(name, flags, graph=r"select=not(eq(n\,29))")
    jobs = lab.plan(*pair, "--chunks=3", settings=BY_INDEX).stdout
    lab.encode(name, flags)
    lab.run_jobs(jobs, status=None)
    assert "there is a gap" in lab.vmaf_hip("merge", *lab.chunks(), status=1).stderr


@pytest.mark.parametrize(("name", "late"), [("d.ts", 0.3), ("d.mp4", 0.5)])
def test_a_seek_that_lands_late_cannot_reach_the_log(lab, name, late):
    lab.encode(name, "-c:v mpeg4 -g 12 -sc_threshold 1000000000")
    job = lab.plan(name, lab.encode("r.y4m"), "--frames=37", settings=BY_INDEX).stdout.split("\n")[
        1
    ]
    job = re.sub(r"-ss (\S+)", lambda found: f"-ss {float(found[1]) + late}", job, count=1)
    assert "No frame was scored" in lab.run_jobs(job, status=None).stderr
    assert not lab.chunks()


def test_a_first_frame_that_is_missing_cannot_reach_the_log(lab):
    clips = lab.encode("d.mp4", MPEG4), lab.encode("r.y4m")
    job = lab.plan(*clips, "--frames=36", settings=BY_INDEX).stdout.split("\n")[1]
    lab.encode("d.mp4", MPEG4, graph=r"select=not(eq(n\,32))")
    assert "No frame was scored" in lab.run_jobs(job, status=None).stderr
    assert not lab.chunks()


def without_timestamps(lab):
    return lab.encode("d.avi", MPEG4)


def joined(lab):
    (lab.folder / "d.ts").write_bytes((lab.folder / lab.encode("part.ts", MPEG2)).read_bytes() * 2)
    return "d.ts"


def with_a_gap(lab):
    return lab.encode("d.ts", MPEG2, graph=r"setpts=PTS+gt(N\,30)*20/TB")


def with_twins(lab):
    return lab.encode("d.mkv", r"-c:v ffv1 -bsf:v setts=ts=if(eq(N\,30)\,PREV_OUTPTS\,PTS)")


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (without_timestamps, "have no timestamp"),
        (joined, "timestamps jump"),
        (with_a_gap, "timestamps jump"),
        (with_twins, "share a timestamp"),
    ],
)
def test_what_cannot_be_cut_is_scored_in_one_piece(lab, make, reason):
    clips = make(lab), lab.encode("r.y4m")
    refused = lab.plan(*clips, "--chunks=2", status=1)
    assert reason in refused.stderr
    assert "--chunks 1" in refused.stderr
    assert not refused.stdout
    lab.check_plan(*clips, "--chunks=1")


def test_packets_that_are_not_frames_are_refused(lab):
    name = lab.encode("d.mkv", r"-c:v mpeg4 -bsf:v noise=amount=eq(n\,2)")
    refused = lab.plan(name, lab.encode("r.y4m"), "--chunks=2", status=1)
    assert "do not give one frame each" in refused.stderr


def test_a_reference_that_starts_later_is_refused_only_by_time(lab):
    clips = lab.encode("d.y4m"), lab.encode("r.mkv", MPEG2, graph=LATE, sound=True)
    refused = lab.plan(*clips, "--chunks=3", settings=(*CHEAP, "pair=time"), status=1)
    assert "pair=index" in refused.stderr
    assert len(lab.check_plan(*clips, "--chunks=3")[0]["frames"]) == 60


def test_logs_of_an_earlier_run_are_refused(lab, pair):
    lab.check_plan(*pair, "--chunks=2")
    assert "chunks of an earlier run" in lab.plan(*pair, "--chunks=2", status=1).stderr


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("absent.mp4", "No such file"),
        (".", "is not a file"),
        ("text.mp4", "Invalid data"),
        ("sound.mkv", "has no video"),
    ],
)
def test_what_is_no_video_is_refused(lab, name, reason):
    (lab.folder / "text.mp4").write_text("no video")
    lab.run_ffmpeg("-f", "lavfi", "-i", "sine=duration=0.1", "-c:a", "mp2", "sound.mkv")
    refused = lab.plan(name, name, "--chunks=2", status=1)
    assert reason in refused.stderr
    assert not refused.stdout


@pytest.mark.parametrize(
    ("flags", "status", "reason"),
    [
        ([], 2, "either --chunks or --frames"),
        (["-n2", "--frames=2"], 2, "either --chunks or --frames"),
        (["-n0"], 2, "--chunks takes a number"),
        (["--frames=2x"], 2, "--frames takes a number"),
        (["-n2", "third.mp4"], 2, "name two videos"),
        (["-n2", "--fast"], 2, "unknown option '--fast'"),
        (["-n2", "-s", "model"], 2, "takes KEY=VALUE"),
        (["-n2", "-s", "align=3"], 2, "cannot take the option 'align'"),
        (["-n2", "-s", "fail_below=vmaf=9"], 2, "merge --help"),
        (["-n2", "-s", "pair=1"], 2, "time or index"),
        (["-n2", "-s", "feature=name=nonsense"], 1, "nonsense"),
        (["-n2", "--gpus=2", "-s", "device=1"], 2, "--gpus picks the device"),
        (["-n2", "--input-flags=-r 25"], 2, "cannot take the flag '-r'"),
        (["-n2", "--input-flags=-hwaccel"], 2, "needs a value"),
        (["-n2", "--input-flags=-threads 2 3"], 2, "a stray word after -threads\n"),
        (["-n2", "--reference-filter=scale=2:2,fps=25"], 2, "the filter 'fps'"),
        (["-n2", "--reference-filter=scale=2:2[a];[a]fps=25"], 2, "not a plain chain"),
        (["-n1", "-o", "d.y4m/chunks"], 1, "Not a directory"),
    ],
)
def test_bad_usage(lab, flags, status, reason):
    (lab.folder / "d.y4m").touch()
    refused = lab.vmaf_hip("plan", "d.y4m", "d.y4m", *flags, status=status)
    assert reason in refused.stderr
    assert not refused.stdout
