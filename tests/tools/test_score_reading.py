# SPDX-License-Identifier: LGPL-2.1-or-later
"""How vmaf-hip score reads: flags, names, pipes, servers that stall, retries and signals."""

import contextlib
import http.server
import json
import os
import re
import shutil
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest
from chunk_lab import run
from score_lab import NO_PROXY, PSNR, ScoreLab, serving

MASTER = ("--reference", "master.y4m")
NO_DEVICE = "-hwaccel vaapi -hwaccel_device ./no-such-device"


@pytest.fixture
def lab(tool, ffmpeg, tmp_path):
    lab = ScoreLab(tool, ffmpeg, tmp_path)
    lab.source()
    lab.encode("good.mkv", "-q:v 2")
    return lab


def scores(encodes):
    return [encode["scores"] for encode in encodes]


def shell(lab, command, **options):
    """With `score` for the command, which measures PSNR."""
    define = f'score() {{ "{lab.tool}" score -m psnr "$@"; }}; '
    define += f'ffmpeg() {{ "{lab.ffmpeg}" -v error -nostdin -y "$@"; }}; '
    return run("bash", "-c", define + command, cwd=lab.folder, **options)


def piped(lab, command, **options):
    return json.loads(shell(lab, f"{command} --summary -", **options).stdout)["encodes"]


@contextlib.contextmanager
def started(lab, *arguments, **options):
    with subprocess.Popen(
        [lab.tool, "score", *PSNR, *arguments],
        cwd=lab.folder,
        env=options.pop("env", NO_PROXY),
        text=True,
        # A run in the background would ignore the signal.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE} | options,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_no_other_program_is_started(lab):
    """The kernel adds a child's page faults to its parent's account."""
    # The leak checker is a child too.
    env = os.environ | {"ASAN_OPTIONS": "detect_leaks=0", "PATH": "", "TMPDIR": "/none"}
    with started(lab, *MASTER, "good.mkv", "--report", "r.html", env=env) as process:
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
        own_faults, childrens_faults = map(int, fields[7:9])
        assert process.wait() == 0
    assert own_faults > 0 and childrens_faults == 0
    assert "data:image/png" in (lab.folder / "r.html").read_text()


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        ("-stream_loop 2", 2, "'-stream_loop' is no option of a demuxer"),
        ("-crf 20", 2, "'-crf' is no option"),
        ("-t", 2, "'-t' needs a value"),
        ("-ss soon", 2, "'-ss' cannot be 'soon'"),
        ("-ss 2 -to 1", 2, "-to must be later"),
        ("-f mp5", 2, "-f mp5 is no format"),
        ("-hwaccel abacus", 2, "-hwaccel abacus is not known"),
        ("-threads:a 2", 2, "'-threads:a' names a stream"),
        ("-headers Authorization: SECRET", 2, "stray word after -headers"),
        ("-headers=SECRET", 2, "stray word at the start"),
        ("-headers 'Authorization: SECRET", 2, "never closed"),
        ("-headers 'Authorization: SECRET'", 1, "-headers does not apply"),
        ("-max_streams SECRET", 1, "cannot read it"),
        ("-ss 100", 1, "No frame was scored"),
    ],
)
def test_a_bad_flag_is_named_and_no_value_leaks(lab, flags, status, cause):
    done = lab.score(*MASTER, "good.mkv", *PSNR, "-v", "--distorted-flags", flags, status=status)
    assert cause in done.stdout + done.stderr
    assert "SECRET" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("chain", "cause"),
    [("blurr", "No such filter: 'blurr'"), ("split", "output pad"), ("crop='1", "No option name")],
)
def test_a_bad_filter_is_named(lab, chain, cause):
    done = lab.score(*MASTER, "good.mkv", *PSNR, "--reference-filter", chain, status=1)
    assert cause.lower() in done.stdout.lower()


def test_a_header_may_have_spaces(lab):
    class Guarded(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"] == "Bearer it's SECRET":
                super().do_GET()
            else:
                self.send_error(403)

    with serving(lab.folder, handler=Guarded) as site:
        job = (*MASTER, f"{site}/good.mkv", *PSNR)
        assert "403" in lab.score(*job, env=NO_PROXY, status=1).stdout
        job += ("--distorted-flags", '-t 9 -headers "Authorization: Bearer it\'s SECRET"')
        done = lab.score(*job, "--verbose", "--report", "r.html", env=NO_PROXY)
        command = lab.score(*job, "--dry-run", env=NO_PROXY).stdout
        run("sh", "-c", command, cwd=lab.folder, env=NO_PROXY)
    page = (lab.folder / "r.html").read_text()
    assert "data:image/png" in page
    assert "SECRET" not in done.stdout + done.stderr + page


def test_a_file_that_exists_is_no_pattern(lab):
    lab.make("-i master.y4m -frames:v 1 a.png -frames:v 1 -vf gblur b.png -frames:v 1 q501.png")
    name = shutil.copy(lab.folder / "b.png", lab.folder / "q50%d.png").name
    env = os.environ | {"TMPDIR": str(lab.folder / "%d")}
    (lab.folder / "%d").mkdir()
    job = ("-r", "a.png", name, *PSNR)
    encodes = lab.encodes(*job, "b.png", "--logs", "%d", "--report", "r.html", env=env)
    assert encodes[0]["scores"] == encodes[1]["scores"]
    expected = encodes[1]["scores"]["psnr_y"]

    plan = f'"{lab.tool}" plan -n 1 -o %d/c -s model= -s feature=psnr {name} a.png | sh'
    shell(lab, lab.score(*job, "--dry-run").stdout + plan)
    for log in ("batch0-rung0.json", "%d/c/chunk-0001.json"):
        (frame,) = json.loads((lab.folder / log).read_text())["frames"]
        assert frame["metrics"]["psnr_y"] == expected

    run(lab.tool, "report", "summary.json", "--pictures", "-o", "s.html", cwd=lab.folder)
    for page in ("r.html", "s.html"):
        text = (lab.folder / page).read_text()
        assert '"notes":[]' in text and "-pattern_type none" in text


@pytest.mark.parametrize(
    ("flags", "size"),
    [
        ((), "192x108"),
        (("--size", "qvga"), "320x240"),
        (("--reference-filter", "scale=96:54"), "96x54"),
    ],
)
def test_the_size_in_the_settings(lab, flags, size):
    (encode,) = lab.encodes(*MASTER, "good.mkv", *PSNR, *flags)
    assert encode["settings"]["psnr_y"]["size"] == size


@pytest.mark.parametrize("flags", ["-t 0.1", "-ss 0.2"])
def test_the_bit_rate_is_the_whole_streams(lab, flags):
    lab.encode("long.mkv", "-g 5", lab.source("long.y4m", frames=100))
    job = ("-r", "long.y4m", "long.mkv", *PSNR)
    (part,) = lab.encodes(*job, "--distorted-flags", flags, "--reference-flags", flags)
    assert part["kbps"] == lab.encodes(*job)[0]["kbps"]


@pytest.mark.parametrize(
    "command",
    [
        "cat good.mkv | score -r master.y4m -",
        "score -r master.y4m - <good.mkv",
        "cat master.y4m | score -r - good.mkv",
        "score -r <(cat master.y4m) <(cat good.mkv)",
        "mkfifo a b; (sleep 0.3; ffmpeg -i master.y4m -f yuv4mpegpipe b "
        "-c:v mpeg4 -q:v 2 -f matroska a) & score -r b a",
    ],
)
def test_a_pipe_gives_what_its_file_does(lab, command):
    (expected,) = lab.encodes(*MASTER, "good.mkv", *PSNR)
    (encode,) = piped(lab, command)
    for member in ("scores", "kbps", "width", "frames", "settings"):
        assert encode[member] == expected[member]


def test_an_mp4_on_stdin_is_sought_in(lab):
    lab.encode("long.mp4", "-q:v 1", lab.source("long.y4m", frames=200))
    assert piped(lab, "score -r long.y4m - <long.mp4")[0]["frames"] == 200


def test_a_summary_on_stdout_moves_the_table_to_stderr(lab):
    done = lab.score(*MASTER, "good.mkv", *PSNR, "--summary", "-")
    assert json.loads(done.stdout) == lab.summary(*MASTER, "good.mkv", *PSNR)
    assert " passed\n" in done.stderr
    assert not (lab.folder / "-").exists()


def test_a_piped_reference_serves_all_its_encodes_in_one_pass(lab):
    rungs = ("good.mkv", lab.encode("poor.mkv", "-q:v 20"))
    encodes = piped(
        lab, f"cat master.y4m | score -r - --batch 1 none.mkv {' '.join(rungs)}", status=1
    )
    assert scores(encodes) == [{}, *scores(lab.encodes(*MASTER, *rungs, *PSNR))]


def test_a_pass_with_a_pipe_is_not_repeated(lab):
    lab.encode("half.mkv", "-s 96x54")
    score = "score --set scale=off"
    encodes = piped(lab, f"cat good.mkv | {score} -r master.y4m half.mkv - good.mkv", status=1)
    assert [encode["status"] for encode in encodes] == ["failed", "passed", "passed"]
    good, _ = piped(lab, f"cat master.y4m | {score} -r - good.mkv half.mkv", status=1)
    assert "cannot be repeated" in good["errors"][0] and "sizes differ" in good["errors"][0]


def test_a_pipe_is_read_once(lab):
    assert "named twice" in shell(lab, "cat master.y4m | score -r - /dev/stdin", status=1).stdout
    done = shell(lab, "cat good.mkv | score -r master.y4m - --report r.html")
    assert "no pictures of frame" in done.stderr and "a pipe cannot be read again" in done.stderr
    command = shell(lab, "score -r master.y4m - --dry-run").stdout
    shell(lab, f"cat good.mkv | {command}")
    assert len(json.loads((lab.folder / "batch0-rung0.json").read_text())["frames"]) == 10


def test_a_log_that_cannot_be_written_costs_no_score(lab):
    (lab.folder / "good.mkv.json").symlink_to("/dev/full")
    done = lab.score(*MASTER, "good.mkv", *PSNR, "--logs", ".", "--summary", "-", status=1)
    (encode,) = json.loads(done.stdout)["encodes"]
    assert "'./good.mkv.json': No space left" in encode["errors"][0] and "log" not in encode
    assert scores([encode]) == scores(lab.encodes(*MASTER, "good.mkv", *PSNR))


@pytest.mark.parametrize("side", ["distorted", "reference"])
def test_a_device_that_cannot_open_leaves_its_input_to_software(lab, side):
    rungs = ("good.mkv", lab.encode("poor.mkv", "-q:v 20"))
    job = (*MASTER, *rungs, *PSNR)
    done = lab.score(*job, f"--{side}-flags", NO_DEVICE, "--verbose", "--summary", "-")
    assert "is left to software decoding" in done.stderr
    assert done.stderr.count("vmaf_hip=distorted=2") == 1 and "distorted=1" not in done.stderr
    assert json.loads(done.stdout) == lab.summary(*job)


@pytest.fixture
def stalling(lab):
    """Serves a file's first N bytes as /N/NAME, then sets `asked` and keeps silent."""
    asked, done = threading.Event(), threading.Event()

    class Stalling(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            _, count, name = self.path.split("/")
            if int(count):
                self.send_response(200)
                self.end_headers()
                self.wfile.write((lab.folder / name).read_bytes()[: int(count)])
            asked.set()
            done.wait()

    with serving(lab.folder, handler=Stalling) as site:
        yield site, asked
        done.set()


@pytest.mark.parametrize("path", ["0/master.y4m", "200000/master.y4m", "playlist"])
def test_a_server_that_stalls_fails_its_row_alone(lab, stalling, path):
    name, flags = f"{stalling[0]}/{path}", "-rw_timeout 2000000"
    if path == "playlist":
        name, flags = "a.m3u8", f"{flags} -protocol_whitelist file,http,tcp"
        segment = f"#EXTINF:1,\n{stalling[0]}/0/a.ts\n"
        (lab.folder / name).write_text(
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n{segment * 99}#EXT-X-ENDLIST\n"
        )
    job = (*MASTER, name, "good.mkv", *PSNR, "--distorted-flags", flags)
    start = time.monotonic()
    stalled, good = lab.encodes(*job, env=NO_PROXY, status=1)
    assert time.monotonic() - start < 20
    assert stalled["status"] == "failed" and "sent no video for 2 s" in stalled["errors"][0]
    assert good["status"] == "passed"
    assert scores([good]) == scores(lab.encodes(*MASTER, "good.mkv", *PSNR))


def test_a_reference_that_stalls_fails_its_rows_and_their_logs(lab, stalling):
    job = ("-r", f"{stalling[0]}/300000/master.y4m", "good.mkv", *PSNR, "--logs", ".")
    (encode,) = lab.encodes(
        *job, "--reference-flags", "-rw_timeout 2000000", env=NO_PROXY, status=1
    )
    assert "cannot read its reference" in encode["errors"][0]
    assert "sent no video" in json.loads((lab.folder / encode["log"]).read_text())["errors"][0]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("source", ["0/master.y4m", "200000/master.y4m", "-", "fifo"])
def test_one_signal_ends_a_run_that_waits(lab, stalling, source, number):
    site, asked = stalling
    os.mkfifo(lab.folder / "fifo")
    name = f"{site}/{source}" if "/" in source else source
    with started(lab, *MASTER, "good.mkv", name, "--logs", ".", "--batch", "1") as process:
        # A row's log is there as soon as the row ends.
        wait_until(asked.is_set if source[0] == "0" else (lab.folder / "good.mkv.json").exists)
        time.sleep(0.3)
        process.send_signal(number)
        assert process.wait(timeout=10) == 1
        table = process.stdout.read()
    assert "the run was stopped" in table
    assert (" passed\n" in table) == (source[0] != "0")


def test_one_signal_ends_a_run_that_cannot_print(lab):
    reader, writer = os.pipe2(os.O_NONBLOCK)
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(writer, b".")
    os.set_blocking(writer, True)
    with started(lab, *MASTER, "good.mkv", "--logs", ".", stdout=writer) as process:
        wait_until((lab.folder / "good.mkv.json").exists)
        process.terminate()
        assert process.wait(timeout=20) == 1
    os.close(reader)
    os.close(writer)


def test_vaapi_decodes_on_the_gpu_that_scores(lab, mock_env, build_dir):
    arch = re.search(r"gfx\w+", (build_dir / "gen/target_list.h").read_text())
    if not arch or not os.path.isdir("/sys/bus/pci/devices"):
        pytest.skip("GPU_ARCH names no AMD GPU, or there is no sysfs")
    for index in range(2):
        (lab.folder / f"{index}/drm/renderD{128 + index}").mkdir(parents=True)
    env = {**mock_env, "MOCK_GPUS": f"{arch[0]}:8i,{arch[0]}:8", "CUDA_VISIBLE_DEVICES": "-1"}
    job = (*MASTER, "master.y4m", *PSNR, "--dry-run", "--distorted-flags", "-hwaccel vaapi")
    command = lab.score(*job, "--reference-flags", NO_DEVICE, env=env).stdout
    assert re.findall(r"-hwaccel_device (\S+)", command) == [
        "/dev/dri/renderD129",
        "./no-such-device",
    ]
