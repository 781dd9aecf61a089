# SPDX-License-Identifier: LGPL-2.1-or-later
"""vmaf-hip score gives each rendition of a playlist or a manifest a row."""

import http.server
import json
import re
import shutil
from pathlib import Path

import pytest
from chunk_lab import run
from score_lab import NO_PROXY, PSNR, ScoreLab, serving

MASTER = ("-r", "master.y4m", *PSNR)
RUNGS = "-i high.mp4 -i low.mp4 -f lavfi -i sine=d=2 -map 0 -map 1 -map 2 -c:v copy -c:a aac"
RATES = "-b:v:0 900k -b:v:1 200k"


@pytest.fixture(scope="module")
def made(tool, ffmpeg, tmp_path_factory):
    flags = run(ffmpeg, "-buildconf").stdout
    if "--enable-libx264" not in flags or "--enable-libxml2" not in flags:
        pytest.skip("ffmpeg was built without libx264 or libxml2")
    lab = ScoreLab(tool, ffmpeg, tmp_path_factory.mktemp("streaming"))
    lab.source(frames=50)
    x264 = "-c:v libx264 -preset ultrafast -g 13"
    lab.make(f"-i master.y4m {x264} -crf 20 high.mp4 {x264} -crf 32 -s 96x54 low.mp4")
    for folder in ("hls", "dash", "counted"):
        (lab.folder / folder).mkdir()
    hls = "-hls_time 0.5 -hls_playlist_type vod -var_stream_map"
    lab.make(f"{RUNGS} {hls}", Path("v:0 a:0 v:1"), "hls/v%v_.m3u8")
    (lab.folder / "hls/all.m3u8").write_text(
        "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=900000,RESOLUTION=192x108\nv0_.m3u8\n"
        '#EXT-X-STREAM-INF:BANDWIDTH=64000,CODECS="mp4a.40.2"\nv1_.m3u8\n'
        "#EXT-X-STREAM-INF:BANDWIDTH=200000,RESOLUTION=96x54\nv2_.m3u8\n"
    )
    lab.make(f"{RUNGS} {RATES} -seg_duration 0.5 dash/all.mpd")
    lab.make(f"-i master.y4m {x264} -g 10 -seg_duration 0.4 -use_timeline 0 counted/all.mpd")
    lab.truth = scores(lab.encodes(*MASTER, "high.mp4", "low.mp4"))
    return lab


@pytest.fixture
def lab(made, tmp_path):
    shutil.copytree(made.folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "summary.json").unlink()
    lab = ScoreLab(made.tool, made.ffmpeg, tmp_path)
    lab.truth = made.truth
    return lab


def scores(encodes):
    return [encode["scores"].get("psnr_y") for encode in encodes]


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text(), count=1, flags=re.S)
    assert count
    path.write_text(text)


@pytest.mark.parametrize(
    ("manifest", "names"),
    [
        ("hls/all.m3u8", ["hls/v0_.m3u8", "hls/v2_.m3u8"]),
        ("dash/all.mpd", ["dash/all.mpd [0]", "dash/all.mpd [1]"]),
    ],
)
def test_a_row_for_each_rendition(lab, manifest, names):
    encodes = lab.encodes(*MASTER, manifest, "--logs", "logs")
    assert [encode["file"] for encode in encodes] == names
    assert scores(encodes) == lab.truth
    assert len(list((lab.folder / "logs").iterdir())) == 2
    run("sh", "-c", lab.score(*MASTER, manifest, "--dry-run").stdout, cwd=lab.folder)
    logs = [json.loads((lab.folder / f"batch0-rung{n}.json").read_text()) for n in (0, 1)]
    assert [log["pooled_metrics"]["psnr_y"]["mean"] for log in logs] == lab.truth
    (second,) = lab.encodes(*MASTER, manifest, "--distorted-flags", "-rendition 1")
    assert second["scores"]["psnr_y"] == lab.truth[1]
    assert scores(lab.encodes("-r", manifest, "high.mp4", *PSNR)) == [60]


class WantsAHeader(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.headers["X-Token"] == "SECRET":
            super().do_GET()
        else:
            self.send_error(403)


@pytest.mark.parametrize("manifest", ["hls/all.m3u8", "dash/all.mpd"])
def test_from_a_server(lab, manifest):
    with serving(lab.folder, handler=WantsAHeader) as site:
        flags = ("--distorted-flags", "-headers 'X-Token: SECRET'")
        summary = lab.summary(*MASTER, f"{site}/{manifest}?a=SECRET", *flags, env=NO_PROXY)
    assert scores(summary["encodes"]) == lab.truth
    assert all(encode["file"].startswith(site) for encode in summary["encodes"])
    assert "SECRET" not in json.dumps(summary)


@pytest.mark.parametrize(
    ("manifest", "lost"),
    [
        *(("hls/all.m3u8", f"v0_{end}") for end in ("0.ts", "2.ts", "3.ts", ".m3u8")),
        *(("dash/all.mpd", f"chunk-stream0-0000{n}.m4s") for n in (1, 3, 4)),
        ("dash/all.mpd", "init-stream0.m4s"),
    ],
)
def test_a_missing_file_fails_only_its_rung(lab, manifest, lost):
    (lab.folder / manifest).with_name(lost).unlink()
    high, low = lab.encodes(*MASTER, manifest, "--allow", "all", status=1)
    assert (high["status"], low["status"]) == ("failed", "passed")
    assert f"{lost}' is missing (No such file" in high["errors"][0]
    assert low["scores"]["psnr_y"] == lab.truth[1]


class ServesRanges(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        data = Path(self.translate_path(self.path)).read_bytes()
        first, last = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"]).groups()
        part = data[int(first) : int(last or len(data)) + 1]
        self.send_response(206)
        self.send_header("Content-Range", f"bytes {first}-{int(first) + len(part) - 1}/{len(data)}")
        self.send_header("Content-Length", str(len(part)))
        self.end_headers()
        self.wfile.write(part)


FMP4 = "-hls_time 0.5 -hls_playlist_type vod -hls_segment_type fmp4 -master_pl_name all.m3u8"
APART = Path("v:0,agroup:a v:1,agroup:a a:0,agroup:a")
PACKAGINGS = {
    "fMP4": (f"{FMP4} -var_stream_map", APART, "%v.m3u8"),
    "fMP4 ranges": (f"{FMP4} -hls_flags single_file -var_stream_map", APART, "%v.m3u8"),
    "list": ("-seg_duration 0.5 -use_template 0 all.mpd",),
    "ranges": ("-seg_duration 0.5 -single_file 1 all.mpd",),
    "ranges and an index": ("-seg_duration 0.5 -single_file 1 -global_sidx 1 all.mpd",),
}


@pytest.mark.parametrize("packaging", PACKAGINGS)
def test_other_packagings(lab, packaging):
    lab.make(f"{RUNGS} {RATES} -b:a 64k", *PACKAGINGS[packaging])
    name = "all.m3u8" if "fMP4" in packaging else "all.mpd"
    with serving(lab.folder, handler=ServesRanges) as site:
        encodes = lab.encodes(*MASTER, name, f"{site}/{name}", env=NO_PROXY)
    assert scores(encodes) == lab.truth * 2


@pytest.mark.parametrize("manifest", ["hls/all.m3u8", "dash/all.mpd"])
def test_a_folders_name_is_no_url(lab, manifest):
    folder, name = manifest.split("/")
    (lab.folder / folder).rename(lab.folder / "take #2?")
    assert scores(lab.encodes(*MASTER, f"take #2?/{name}")) == lab.truth


def test_a_set_may_list_its_sound_as_a_component(lab):
    path = lab.folder / "dash/all.mpd"
    edit(path, ' mimeType="video/mp4"', "")
    parts = '<ContentComponent contentType="video"/><ContentComponent contentType="audio"/>'
    edit(path, "<Representation", parts + "<Representation")
    assert scores(lab.encodes(*MASTER, "dash/all.mpd")) == lab.truth


def test_segments_that_are_counted_by_duration(lab):
    job = (*MASTER, "counted/all.mpd")
    (encode,) = lab.encodes(*job)
    assert (encode["file"], encode["frames"]) == ("counted/all.mpd", 50)
    (lab.folder / "counted/chunk-stream0-00004.m4s").unlink()
    assert "00004.m4s' is missing" in lab.score(*job, status=1).stdout


TIMELINE = "<SegmentTimeline>.*?</SegmentTimeline>"
REWORDINGS = {
    "no type": ("dash", ('type="static"', "")),
    "dynamic": ("dash", ('type="static"', 'type="dynamic"')),
    "no first number": ("dash", (' startNumber="1"', "")),
    "an entry that repeats": (
        "dash",
        (TIMELINE, '<SegmentTimeline><S t="0" d="6656" r="-1"/></SegmentTimeline>'),
    ),
    "the period's duration": (
        "counted",
        (r'mediaPresentationDuration="\w+\.0S"', ""),
        ("<Period ", '<Period duration="PT2S" '),
    ),
    "a fraction of a second": ("counted", (r"PT2\.0S", "PT1.96S")),
    "a last number": (
        "counted",
        (r"PT2\.0S", "PT9S"),
        (" startNumber", ' endNumber="5" startNumber'),
    ),
}


@pytest.mark.parametrize("rewording", REWORDINGS)
def test_what_other_packagers_write(lab, rewording):
    folder, *edits = REWORDINGS[rewording]
    job = (*MASTER, f"{folder}/all.mpd")
    expected = scores(lab.encodes(*job))
    for pattern, replacement in edits:
        edit(lab.folder / job[-1], pattern, replacement)
    assert scores(lab.encodes(*job)) == expected


def test_a_dynamic_manifest_is_read_from_its_start(lab):
    lab.make("-itsscale 50 -i high.mp4 -c copy slow.mp4 -c copy -seg_duration 20 slow.mpd")
    edit(lab.folder / "slow.mpd", 'type="static"', 'type="dynamic"')
    assert lab.encodes("-r", "slow.mp4", "slow.mpd", *PSNR)[0]["frames"] == 50


def test_segments_with_escaped_names_and_cmafs_extension(lab):
    edit(lab.folder / "dash/all.mpd", r'media="chunk-(.*?)\.m4s', r'media="a%20chunk-\1.cmfv')
    for path in list(lab.folder.glob("dash/chunk-stream0*")):
        path.rename(path.with_name(f"a {path.stem}.cmfv"))
    assert scores(lab.encodes(*MASTER, "dash/all.mpd")) == lab.truth


def test_a_playlist_with_no_end(lab):
    edit(lab.folder / "hls/all.m3u8", "^", "\ufeff")
    path = lab.folder / "hls/v0_.m3u8"
    edit(path, "#EXT-X-PLAYLIST-TYPE:VOD(.*)#EXT-X-ENDLIST", r"\1")
    edit(path, r"TARGETDURATION:\d+", "TARGETDURATION:999")
    assert scores(lab.encodes(*MASTER, "hls/all.m3u8", path)) == [*lab.truth, lab.truth[0]]
    edit(path, "TARGETDURATION:999", "TARGETDURATION:0")
    with serving(lab.folder) as site:
        assert scores(lab.encodes(*MASTER, f"{site}/hls/all.m3u8", env=NO_PROXY)) == lab.truth


def test_a_server_without_byte_ranges_is_named(lab):
    lab.make(f"{RUNGS} {RATES}", *PACKAGINGS["ranges"])
    with serving(lab.folder) as site:
        done = lab.score(*MASTER, f"{site}/all.mpd", env=NO_PROXY, status=1)
    assert "gives no byte ranges" in done.stdout


def test_an_encrypted_stream_asks_for_its_key(lab):
    key = "0123456789abcdef" * 2
    scheme = f"-encryption_scheme cenc-aes-ctr -encryption_key {key} -encryption_kid {key}"
    lab.make(f"-i high.mp4 -c copy {scheme} locked.mp4")
    assert (
        "needs the input flag -decryption_key" in lab.score(*MASTER, "locked.mp4", status=1).stdout
    )
    flags = ("--distorted-flags", f"-decryption_key {key}")
    assert scores(lab.encodes(*MASTER, "locked.mp4", *flags)) == lab.truth[:1]


def test_a_short_manifest_does_not_repeat_its_end(lab):
    lab.make("-i high.mp4 -frames:v 16 -c copy -seg_duration 0.5 short.mpd")
    assert lab.encodes(*MASTER, "short.mpd", "--allow", "length")[0]["frames"] == 16


def test_what_a_master_playlist_lists_beside_its_rungs(lab):
    (lab.folder / "hls/all.m3u8").write_text(
        '#EXTM3U\n#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="a",URI="gone.m3u8"\n'
        '#EXT-X-I-FRAME-STREAM-INF:BANDWIDTH=1,URI="v0_.m3u8"\n'
        "#EXT-X-STREAM-INF:BANDWIDTH=1\nv1_.m3u8\n"
        '#EXT-X-STREAM-INF:BANDWIDTH=2,CODECS="mp4a.40.2,avc1.42c00a",AUDIO="a"\n\nv2_.m3u8\n'
        "#EXT-X-STREAM-INF:BANDWIDTH=3\n# a comment\nv0_.m3u8\n"
        '#EXT-X-STREAM-INF:BANDWIDTH=4,AUDIO="b"\nv2_.m3u8',
        newline="\r\n",
    )
    assert scores(lab.encodes(*MASTER, "hls/all.m3u8")) == lab.truth[::-1]


def test_trick_play_is_left_out(lab):
    trick = '<EssentialProperty schemeIdUri="http://dashif.org/guidelines/trickmode" value="1"/>'
    edit(lab.folder / "dash/all.mpd", "<Representation", trick + "<Representation")
    assert scores(lab.encodes(*MASTER, "dash/all.mpd")) == lab.truth[1:]


def test_a_broken_manifest_is_explained(lab):
    edit(lab.folder / "dash/all.mpd", "</AdaptationSet>", "")
    assert "mismatched tag" in lab.score(*MASTER, "dash/all.mpd", status=1).stdout


def test_the_default_stream_of_a_plain_file(lab):
    both = "-map 0 -map 1 -c copy"
    lab.make(f"-i low.mp4 -i high.mp4 {both} -disposition:0 0 -disposition:1 default two.mkv")
    lab.make("-i low.mp4 -frames:v 1 -c copy poster.mp4")
    lab.make(f"-i poster.mp4 -i high.mp4 {both} animation.mp4")
    job = (*MASTER, "two.mkv", "animation.mp4")
    assert scores(lab.encodes(*job)) == [lab.truth[0]] * 2
    for name in job[-2:]:
        log = lab.filter_log(name, "master.y4m", "model='':feature=name=psnr")
        assert log["pooled_metrics"]["psnr_y"]["mean"] == lab.truth[0]
    assert "[0:V:1]null[in0];[1:V:1]null[in1];[2:V:0]" in lab.score(*job, "-n").stdout
    assert "[0:V:1]" in run(lab.tool, "plan", *job[-2:], "--chunks", "1", cwd=lab.folder).stdout
