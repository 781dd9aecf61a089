# SPDX-License-Identifier: LGPL-2.1-or-later
"""vmaf-hip report: the command, and its page in headless Chromium."""

import csv
import math
import os
import resource
import shutil
import statistics
import subprocess
from pathlib import Path

import pytest
from report_lab import BLUE, SKY_BLUE, VERMILION, as_of_version_1, emulate, noise
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

pytest_plugins = ["report_lab"]

METRICS = Path(__file__).resolve().parents[2] / "hip/metrics"
FRAME = '{"frameNum":0,"metrics":{"vmaf":1}}'
BAD_LOGS = {
    "missing": (None, "No such file"),
    "empty": ("\n", "is empty"),
    "xml_cut": ('<VMAF>\n<frames><frame frameNum="0" vmaf="1"/><fra', "cut off at line 2"),
    "xml_of_another_kind": ("<html></html>", "expected <VMAF>"),
    "xml_word": ('<VMAF>\n<frame frameNum="0" vmaf="good"/></VMAF>', "line 2: expected a number"),
    "xml_broken": ("<VMAF></frames>", "mismatched tag"),
    "csv_word": ("\nFrame,vmaf,\n0,good,\n", "line 3: 'good' is no number"),
    "csv_shifted": ("Frame,motion,vmaf,\n0,93.5,\n1,2,3,\n", "line 2: expected a value for each"),
    "csv_bare_commas": ("Frame,vmaf,\n0,93,5,\n", "line 2: expected no more values"),
    "csv_twice": ("Frame,vmaf,vmaf\n0,1,2\n", "each title only once"),
    "csv_thousands": ("Frame;vmaf\n1.000;2\n", "'1.000' is no frame's number"),
    "csv_of_another_kind": ("file,vmaf\na.mp4,93\n", "the column Frame"),
    "video": ("\0\0\0 ftypisom", "not a log in JSON, XML or CSV"),
    "cut": ('{"frames":[\n' + FRAME + ',\n{"frameNum":1,"metr', "cut off at line 3"),
    "cut_after_frames": ('{"frames":[' + FRAME + "],", "cut off"),
    "no_frames": ('{"frames":[]}', "has no frames"),
    "failed": ('{"errors":["the device was lost"]}', "the device was lost"),
    "no_scores": ('{"frameNum":0,"metrics":{}}', "no scores"),
    "word": (FRAME + '\n{"frameNum":1,"metrics":{"vmaf":good}}\n', "line 2: expected a number"),
    "two_runs": (f"{FRAME}\n{FRAME}", "line 2: expected a higher frameNum"),
    "no_number": ('{"frames":[{"metrics":{"vmaf":1}}]}', "frameNum"),
    "key_twice": ('{"frameNum":0,"metrics":{"vmaf":1,"vmaf":2}}', "each score only once"),
    "half_a_frame": ('{"reference_frame":0.5,' + FRAME[1:], "a whole frameNum or reference_frame"),
    "summary_twice": ('{"encodes":[],\n"encodes":[]}', "line 2: duplicate object key"),
    "deep": ('{"a":' + "[" * 100_000, "cut off"),
}


@pytest.mark.parametrize("case", BAD_LOGS)
def test_bad_log_is_named_and_the_earlier_page_stays(report, write_log, tmp_path, case):
    content, cause = BAD_LOGS[case]
    if content is not None:
        (tmp_path / "bad.log").write_text(content)
    report(write_log("good.json", {"vmaf": [1]}), "-o", "page.html", "--title", "earlier")
    earlier = (tmp_path / "page.html").read_text()
    done = report("good.json", "bad.log", "-o", "page.html")
    assert done.returncode == 1
    assert "'bad.log'" in done.stderr and cause in done.stderr
    assert (tmp_path / "page.html").read_text() == earlier


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("-o page.html", 2, "at least one log"),
        ("a.json", 2, "-o FILE"),
        ("a.json a.json -o page.html --distorted a.mp4", 2, "one --distorted for each log"),
        ("a.json -o page.html --label a --label b", 2, "one --label for each log"),
        ("a.json -o page.PDF", 2, "cannot write .pdf"),
        ("a.json -o page.html --pictures", 2, "--pictures needs --reference"),
        ("a.json -o page.csv --pictures", 2, "cannot hold --pictures"),
        ("a.json -o page.html --pictures --map vmaf", 2, "'vmaf' has no map. These have: adm"),
        ("a.json -o page.html --pictures --ref r --dist d", 1, "cannot read 'd'"),
        ("a.json -o ./a.json", 2, "would overwrite the input"),
        ("a.json -o nowhere/page.html", 1, "cannot write 'nowhere/page.html'"),
        ("a.json -o /dev/full", 1, "No space left"),
    ],
)
def test_bad_command_line(report, write_log, arguments, status, cause):
    write_log("a.json", {"psnr_y": [1]})
    done = report(*arguments.split())
    assert done.returncode == status and cause in done.stderr


@pytest.mark.parametrize("log_format", ["json", "jsonl", "chunk", "xml", "csv"])
def test_pooled_scores_are_the_filters(show, lab, log_format):
    clips = lab.numbered_pair(37, 37)
    psnr = r"model='':feature='name=psnr\:enable_apsnr=true'"
    log = lab.score(*clips, metrics=psnr, options="pool=perc5").log
    lab.score(*clips, metrics=psnr, options=f"log_fmt={log_format}:log_path=shown")
    page = show("shown")

    scores = [frame["metrics"]["psnr_y"] for frame in log["frames"]]
    percentiles = statistics.quantiles(scores, n=100, method="inclusive")
    names = {"Mean": "mean", "Harmonic mean": "harmonic_mean", "Min": "min", "Max": "max"}
    expected = {shown: log["pooled_metrics"]["psnr_y"][name] for shown, name in names.items()}
    expected |= {"5%": log["pooled_metrics"]["psnr_y"]["perc5"], "Median": percentiles[49]}
    expected |= {f"{n}%": percentiles[n - 1] for n in (1, 95, 99)}
    row = page.pooled()
    assert {name: float(row[name]) for name in expected} == pytest.approx(expected, abs=6e-4)
    aggregates = [f"{value:.3f}" for value in log["aggregate_metrics"].values()]
    shown = page.texts("[aria-label=Aggregates] td:not(.name)")
    assert len(aggregates) == 3 and shown == ([] if log_format in ("jsonl", "csv") else aggregates)


def pooled_table(report, folder, *logs):
    done = report(*logs, "-o", "table.csv")
    assert done.returncode == 0, done.stderr
    with open(folder / "table.csv", newline="") as table:
        return list(csv.DictReader(table))


def test_a_name_in_csv_gets_the_pooled_scores(report, write_log, tmp_path):
    logs = write_log("a,b.json", {"vmaf": [1, 2, None, 6]}), write_log("=c", {"x": [None]})
    first, second = pooled_table(report, tmp_path, *logs)
    assert (first["encode"], first["metric"], first["gaps"]) == ("a,b.json", "vmaf", "1")
    assert [float(first[pool]) for pool in ("mean", "min", "median", "max")] == [3, 1, 2, 6]
    assert (second["encode"], second["mean"]) == ("'=c", "")


XML = """<VMAF version="3.0.0">
  <params qualityWidth="64" qualityHeight="64" /> <fyi fps="7.50" />
  <frames>
    <frame frameNum="0" psnr_y="30.5" _x003D_4é="inf" />
    <frame frameNum="2" psnr_y="31.0" _x003D_4é="-1.25" />
  </frames>
  <pooled_metrics><metric name="psnr_y" min="1" /></pooled_metrics> <aggregate_metrics />
</VMAF>"""
CSV = "Frame,psnr_y,'=4é,\n0,30.5,inf,\n2,31.0,-1.25,\n"
SAVED_LOGS = {
    "xml": XML.encode(),
    "xml_of_powershell": f'<?xml version="1.0"?>\r\n{XML}'.encode("utf-16"),
    "csv": CSV.encode(),
    "csv_growing": f"{CSV}3,20.0,-1.2".encode(),
    "csv_of_excel": 'Run 7\r\n\r\nframe;psnr_y;"=4é"\r\n0;30,5;\r\n2;31;-1,25'.encode("utf-8-sig"),
    "csv_of_pandas": ",Frame,psnr_y,=4é\n0,0.0,30.5,\n1,2.0,31.0,-1.25\n".encode(),
    "unicode_text": CSV.replace(",", "\t").encode("utf-16"),
}


@pytest.mark.parametrize("case", SAVED_LOGS)
def test_xml_and_csv_as_people_save_them(report, tmp_path, case):
    (tmp_path / "log").write_bytes(SAVED_LOGS[case])
    rows = pooled_table(report, tmp_path, "log")
    assert [(row["metric"], float(row["mean"]), row["gaps"]) for row in rows] == [
        ("psnr_y", 30.75, "0"),
        ("'=4é", -1.25, "1"),
    ]


def test_xml_keeps_errors_and_doubts(show, lab):
    options = "log_fmt=xml:log_path=log.xml:fail_below=psnr_y=99"
    lab.score(*lab.numbered_pair(8, 12), options=options, fails=True)
    gate, doubt = show("log.xml").texts("#problems .problem")
    assert "the limit is 99" in gate and "length: The distorted input ended" in doubt


def test_missed_gate_and_cut_line_come_first(show, lab, tmp_path):
    clips = lab.numbered_pair()
    lab.score(*clips, options="fail_below=psnr_y=99", fails=True)
    lab.score(*clips, options="log_fmt=jsonl:log_path=live:fail_below=psnr_y=98", fails=True)
    lines = (tmp_path / "live").read_text().splitlines(keepends=True)
    (tmp_path / "killed").write_text("".join(lines[:7]) + lines[7][:60])
    page = show("log.json", "live", "killed")
    gate, live_gate, cut, _ = page.texts("#problems .problem")
    assert gate.startswith("log.json") and "the limit is 99" in gate
    assert live_gate.startswith("live") and "the limit is 98" in live_gate
    assert cut.startswith("killed") and "cut off" in cut
    assert "killed: 7 scored frames" in page.find("#sources").text
    assert page.find("#problems").rect["y"] < page.find(".plot").rect["y"]


def test_doubts_and_advice_come_first(show, lab):
    clips = lab.numbered_pair(8, 12)
    lab.score(*clips, options="n_subsample=2")
    lab.score(*clips, options="n_subsample=2:log_fmt=jsonl:log_path=live")
    page = show("log.json", "live")
    assert ["length: The distorted input ended" in text for text in page.texts(".doubt")] == [
        True
    ] * 2
    assert ["n_subsample=2 is even" in text for text in page.texts(".advice")] == [True]
    assert page.find(".advice").rect["y"] < page.find(".plot").rect["y"]


def test_libvmaf_log_has_frame_numbers_and_gaps(show, tmp_path):
    words = ["80.0"] * 4 + ["nan", "-nan", "inf", "null"] + ["90.0"] * 4
    frames = [f'{{"frameNum": {3 * n}, "metrics": {{"vmaf": {w}}}}}' for n, w in enumerate(words)]
    frames[-1] = frames[-1].replace('{"vmaf"', '{"late": 5, "vmaf"')
    (tmp_path / "old.json").write_text(
        f'{{"version": "3.0.0", "fps": 7.5, "frames": [{",".join(frames)}],'
        '"pooled_metrics": {"vmaf": {"mean": -nan}}, "aggregate_metrics": {}}'
    )
    page = show("old.json")
    assert page.range == (0, 33)
    row = page.pooled()
    assert (row["Min"], row["Mean"], row["Max"], row["Gaps"]) == ("80.000", "85.000", "90.000", "4")
    assert page.texts("#pooled-tables tbody:last-of-type td:last-child") == ["11"]
    ink = page.ink(BLUE)
    assert ink[len(ink) // 5] > 0.5 > ink[len(ink) * 5 // 6]
    assert not any(ink[len(ink) * 4 // 10 : len(ink) * 7 // 10])
    assert page.texts("#moments .where") == ["frame 0"]
    assert page.texts("#moments mark") == ["DISTORTED_VIDEO", "REFERENCE_VIDEO"]


def test_headlines_come_first_and_features_are_reachable(show, write_log):
    details = ["integer_adm2", "integer_motion2", "psnr_cb", "cambi_hrs_1080_cmxv_17", "vmaf_0001"]
    keys = [*details, "psnr_y", "cambi", "vmaf", "phone"]
    page = show(write_log("log.json", {key: [0.5] for key in keys}))
    assert page.texts("h3") == ["vmaf", "phone", "psnr_y", "cambi"]
    page.click("#more-charts summary")
    assert page.texts("#more-charts h3") == details
    assert "integer_motion2" not in page.find("#worst-metric").text


def test_each_key_of_the_filter_is_explained(show, lab):
    names = [path.name for path in METRICS.iterdir() if path.name not in ("common", "thumbnail")]
    features = "|".join(name for name in names if "." not in name)
    clips = lab.picture_pair(size="256x192", count=2)
    keys = lab.score(*clips, metrics=f"model='':feature={features}").scores[0]
    page = show("log.json")
    page.click("#more-charts summary")
    meanings = dict(zip(page.texts("h3"), page.texts(".meaning"), strict=True))
    assert set(meanings) == set(keys)
    assert [key for key, meaning in meanings.items() if "model" in meaning] == []
    lower = {key for key, meaning in meanings.items() if meaning.endswith("Lower is better.")}
    assert {key for key in keys if key.startswith(("butteraugli", "cambi", "speed"))} <= lower
    assert not lower & {"ssimulacra2", "cvvdp", "xpsnr_y", "psnr_y"}
    assert {"ssimulacra2", "butteraugli_max", "cvvdp", "xpsnr_y"} < set(page.texts("#charts h3"))


def test_worst_moments_are_distinct_and_follow_the_metrics_sense(show, write_log):
    quality = noise(3000)
    for n in range(-150, 151):
        quality[1000 + n] = 20 + abs(n) / 3
    quality[2000], quality[2003], quality[2500] = 60, 50, 70
    harm = [100 - score for score in quality]
    scores = {"vmaf": quality, "cambi": harm, "mse_y": harm, "speed_temporal": harm}
    page = show(write_log("log.json", scores))
    for key in scores:
        page.choose("metric", key)
        assert page.moments[:3] == [1000, 2003, 2500], key
    page.click("#moments li:nth-child(2) .show")
    assert page.texts("#more-charts .readout > *") == ["frame 2003 at 1:20.120", "log.json50.000"]


@pytest.mark.without_sanitizers
def test_pointer_and_keys_move_the_view(show, write_log, browser):
    first, second = noise(1001, 90), noise(1001, 60)
    write_log("a.json", {"vmaf": first}, rate=None)
    page = show("a.json", write_log("b.json", {"vmaf": second}))
    page.perform(page.pointer(0))
    where, *lines = page.texts(".readout > *")
    frame = int(where.split()[1])
    assert 450 < frame < 550
    assert lines == [f"a.json{first[frame]:.3f}", f"b.json{second[frame]:.3f}"]

    page.perform(page.pointer(0).click_and_hold().move_by_offset(200, 0).release())
    start, end = page.range
    assert abs(start - frame) < 5 and 150 < end - start < 250
    drag = page.pointer(0).key_down(Keys.SHIFT).click_and_hold().move_by_offset(-300, 0)
    page.perform(drag.release().key_up(Keys.SHIFT))
    assert page.range == pytest.approx((start + 52, end + 52), abs=10)
    page.perform(page.pointer(0).double_click())
    assert page.range == (0, 1000)
    control_wheel = {"type": "mouseWheel", "modifiers": 2, "deltaX": 0, "deltaY": -100}
    place = {"x": 600, "y": page.find(".plot").rect["y"] + 50}
    browser.execute_cdp_cmd("Input.dispatchMouseEvent", control_wheel | place)
    WebDriverWait(browser, 20).until(lambda _: page.range[0] > 100)

    page.press("0", Keys.ESCAPE, Keys.RIGHT * 3, "+", "+", Keys.ENTER)
    assert page.range == (2, 251) and page.texts("#picked .where") == ["frame 2 at 0:00.080"]
    page.press(Keys.SHIFT, Keys.RIGHT)
    assert page.range == (64, 314)
    page.find("#pan").send_keys(Keys.END)
    assert page.range == (750, 1000)

    assert any(page.ink(VERMILION))
    page.click("#legend label:nth-child(2)")
    assert any(page.ink(BLUE)) and not any(page.ink(VERMILION))


@pytest.mark.without_sanitizers
def test_copy_button_fills_the_clipboard(show, write_log, browser):
    page = show(write_log("log.json", {"vmaf": [3, 1, 2]}), "--distorted", "a  b.mp4")
    permissions = ["clipboardReadWrite", "clipboardSanitizedWrite"]
    browser.execute_cdp_cmd("Browser.grantPermissions", {"permissions": permissions})
    page.click("#moments .copy")
    paste = "navigator.clipboard.readText().then(arguments[0])"
    pasted = WebDriverWait(browser, 20).until(lambda _: browser.execute_async_script(paste))
    assert " -i 'a  b.mp4' " in pasted and [pasted] == page.texts(".command")


@pytest.mark.without_sanitizers
def test_dark_and_narrow(show, write_log, browser):
    page = show(write_log("log.json", {"m" * 90: noise(50)}), "--label", "l" * 90)
    assert any(page.ink(BLUE))
    emulate(browser, "dark", width=360)
    WebDriverWait(browser, 20).until(lambda _: any(page.ink(SKY_BLUE)))
    assert len(page.ink(SKY_BLUE)) < 360
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360


def test_users_text_stays_text(show, write_log):
    text = "</script><!--<script><img src=x>\"'&amp;\\{{style}}é😀"
    log = write_log("log.json", {text: [1, 2]}, errors=[text], aggregate_metrics={text: 1})
    page = show(log, "--label", text.encode() + b"\xff", "--title", f"</title>{text}")
    assert page.browser.title == page.find("h1").text == f"</title>{text}"
    assert page.texts("h3") == page.texts(".problem div") == [text]
    assert page.texts("[aria-label=Aggregates] th")[1] == text
    assert page.texts("#legend label") == [f"{text}\ufffd"]
    assert not page.browser.find_elements(By.TAG_NAME, "img")


def extracted_pair(lab, command, clips):
    """Runs a command of the page, and tells which frame of each clip it saved."""
    environment = os.environ | {"PATH": f"{lab.program.parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["sh", "-c", command],
        cwd=lab.folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    pair = []
    for role, clip in zip(("distorted", "reference"), clips, strict=True):
        if not (lab.folder / role).exists():
            (lab.folder / role).mkdir()
            lab.ffmpeg("-i", clip, "-fps_mode", "passthrough", f"{role}/%03d.png")
        frames = [path.read_bytes() for path in sorted((lab.folder / role).iterdir())]
        assert len(set(frames)) == len(frames)
        (picture,) = lab.folder.glob(f"frame*-{role}.png")
        pair.append(frames.index(picture.read_bytes()))
        picture.unlink()
    return tuple(pair)


def test_paths_stay_paths_in_the_shell(show, lab):
    clips = lab.numbered_pair()
    pairs = lab.score(*clips).pairs
    names = [b"-a: 'b' \"$(touch ran)\" `touch ran`\n\xc3\xa9.y4m", b"caf\xe9\r</script>.y4m"]
    (lab.folder / os.fsdecode(names[1])).parent.mkdir()
    for clip, name in zip(clips, names, strict=True):
        shutil.copy(lab.folder / clip, lab.folder / os.fsdecode(name))
    page = show("log.json", "--distorted", names[0], "--reference", names[1])
    assert extracted_pair(lab, page.texts(".command")[0], clips) == pairs[page.moments[0]]
    assert not (lab.folder / "ran").exists()


def shifted(lab, clip, name, seconds):
    """The video starts this long after the file's sound."""
    inputs = ["-itsoffset", str(seconds), "-i", clip, "-f", "lavfi", "-i", "sine=d=0.1"]
    lab.ffmpeg(*inputs, "-c:v", "ffv1", "-c:a", "pcm_s16le", name)
    return name


def subsampled(lab):
    clips = lab.numbered_pair(20, 20, rate="30000/1001")
    clips = lab.convert(clips[0], "dis.mkv", "-c:v", "ffv1"), clips[1]
    return clips, lab.score(*clips, options="n_subsample=3")


def long_transport_stream(lab):
    options = ("-c:v", "mpeg4", "-q:v", "2", "-bf", "2", "-g", "9", "-sc_threshold", "1000000000")
    clips = [lab.convert(c, f"{c}.ts", *options) for c in lab.numbered_pair(50, 50, rate="2")]
    return clips, lab.score(*clips)


def copied_timestamps(lab):
    options = ("-c:v", "ffv1", "-output_ts_offset", "600")
    clips = [lab.convert(c, f"{c}.mkv", *options) for c in lab.numbered_pair(50, 50, rate="2")]
    result = lab.score(["-copyts", clips[0]], clips[1])
    assert result.log["frames"][0]["pts_time"] == 600
    return clips, result


def late_distorted(lab):
    distorted, reference = lab.numbered_pair()
    clips = shifted(lab, distorted, "dis.mkv", 0.12), reference
    result = lab.score(*clips)
    assert result.pairs[0] == (0, 3)
    return clips, result


def transport_stream_with_sound(lab):
    distorted, reference = lab.numbered_pair(50, 50, rate="2")
    inputs = ["-f", "lavfi", "-i", "sine=d=3", "-itsoffset", "0.5", "-i", distorted]
    lab.ffmpeg(*inputs, "-fps_mode", "passthrough", "-c:v", "mpeg4", "-q:v", "2", "dis.ts")
    result = lab.score("dis.ts", reference)
    assert result.pairs[0] == (0, 1)
    return ("dis.ts", reference), result


def late_reference(lab):
    distorted, reference = lab.numbered_pair()
    clips = distorted, shifted(lab, reference, "ref.mkv", 0.12)
    result = lab.score(*clips)
    assert result.pairs[0] == (3, 0)
    return clips, result


def reset_timestamps(lab):
    distorted, reference = lab.numbered_pair()
    clips = shifted(lab, distorted, "dis.mkv", 0.12), reference
    before = "[0:v]setpts=PTS-STARTPTS[d];[d][1:v]"
    return clips, lab.score(*clips, before=before)


def other_frame_rate(lab):
    distorted, reference = lab.numbered_pair(16, 20, rate="24", reference_rate="30")
    clips = distorted, lab.convert(reference, "ref.mkv", "-c:v", "ffv1")
    return clips, lab.score(*clips)


def frame_range(lab):
    clips = lab.numbered_pair(20, 20)
    return clips, lab.score(*clips, options="start_frame=7:end_frame=15")


def pairs_by_time(lab):
    """The log has only a count of the frames that came too early."""
    distorted, reference = lab.numbered_pair()
    clips = distorted, shifted(lab, reference, "ref.mkv", 0.12)
    return clips, lab.score(*clips, options="pair=time")


def commands_for_rows(page, rows):
    for row in rows:
        page.press(Keys.ESCAPE, Keys.RIGHT * (row + 1), Keys.ENTER)
        yield row, page.texts("#picked .command")[0]


def assert_commands(show, lab, clips, pairs):
    page = show("log.json", "--distorted", clips[0], "--reference", clips[1])
    for row, command in commands_for_rows(page, [0, 5, len(pairs) - 1]):
        assert extracted_pair(lab, command, clips) == pairs[row], command


@pytest.mark.parametrize(
    "scene",
    [
        subsampled,
        long_transport_stream,
        copied_timestamps,
        late_distorted,
        transport_stream_with_sound,
        late_reference,
        reset_timestamps,
        other_frame_rate,
        frame_range,
        pairs_by_time,
    ],
)
def test_command_extracts_the_scored_pair(show, lab, scene):
    clips, result = scene(lab)
    assert_commands(show, lab, clips, result.pairs)


@pytest.mark.parametrize(
    "scene",
    [
        copied_timestamps,
        late_distorted,
        transport_stream_with_sound,
        late_reference,
        reset_timestamps,
        other_frame_rate,
    ],
)
def test_command_goes_by_time_where_version_1_doubted_the_timing(show, lab, scene):
    clips, result = scene(lab)
    as_of_version_1(lab.folder / "log.json", timing=True)
    assert_commands(show, lab, clips, result.pairs)


@pytest.mark.parametrize("version", ["2", "1", "1 with timing"])
@pytest.mark.parametrize("offset", [4, -3])
def test_command_follows_align(show, lab, offset, version):
    source = "testsrc2=size=96x64:rate=2,trim=start_frame={}:end_frame=50,setpts=PTS-STARTPTS"
    skips = max(offset, 0), max(-offset, 0)
    clips = ["dis.y4m", "ref.y4m"]
    for clip, skip in zip(clips, skips, strict=True):
        lab.ffmpeg("-lavfi", source.format(skip), clip)
    result = lab.score(*clips, options="align=5")
    assert result.log["align_offset"] == offset and {s["mse_y"] for s in result.scores} == {0}
    if version != "2":
        as_of_version_1(lab.folder / "log.json", timing="timing" in version)
    assert_commands(show, lab, clips, [(row + skips[1], row + skips[0]) for row in range(45)])


def test_command_has_the_flags_and_filters(show, lab):
    clips = lab.numbered_pair(20, 20)
    cut = "trim=start_frame=3,setpts='PTS-STARTPTS'"
    pairs = lab.score(["-ss", "0.2", clips[0]], clips[1], before=f"[1]{cut}[r];[0][r]").pairs
    videos = ("--distorted", clips[0], "--reference", clips[1])
    page = show("log.json", *videos, "--distorted-flags", "-ss 0.2", "--reference-filter", cut)
    for row, command in commands_for_rows(page, [4]):
        assert extracted_pair(lab, command, clips) == pairs[row] == (9, 7), command


def test_command_follows_pairing_by_content(show, lab):
    source = "testsrc2=size=96x64:rate=2,trim=end_frame=30"
    clips = ["dis.y4m", "ref.y4m"]
    lab.ffmpeg("-lavfi", f"{source},select='not(between(n,5,7))',setpts=N", clips[0])
    lab.ffmpeg("-lavfi", source, clips[1])
    lab.score(*clips, options="pair=content")
    page = show("log.json", "--distorted", clips[0], "--reference", clips[1])
    for row, command in commands_for_rows(page, [4, 20]):
        assert extracted_pair(lab, command, clips) == (row, row + 3 * (row > 4)), command


@pytest.mark.without_sanitizers
def test_200000_frames_stay_quick_and_keep_a_one_frame_dip(show, tmp_path, browser):
    count, dip = 200_000, 123_457
    features = "".join(f',"integer_vif_scale{n}":0.9{n}' for n in range(4))
    with (tmp_path / "long.jsonl").open("w") as log:
        for n, score in enumerate(noise(count)):
            psnr = 10 if n == dip else 40 + math.sin(n)
            metrics = f'{{"vmaf":{20 if n == dip else score},"psnr_y":{psnr:.6f}{features}}}'
            log.write(f'{{"frameNum":{n},"pts_time":{n / 25},"metrics":{metrics}}}\n')

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (100 << 20, 100 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    page = show("long.jsonl", preexec_fn=limit)
    assert (tmp_path / "report.html").stat().st_size < 20 * count
    assert page.moments[0] == dip

    # Without its numbered mark, the dip is all that reaches down the chart.
    page.choose("metric", "psnr_y")
    ink = page.ink(BLUE)
    (column,) = [x for x, lowest in enumerate(ink) if lowest and lowest > 0.7]
    page.perform(page.pointer(column - len(ink) // 2))
    assert page.texts(".readout > *") == [f"frame {dip} at 1:22:18.280", "long.jsonl20.000"]

    # The thread's own time, which a busy machine does not stretch.
    def busy_seconds():
        metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
    before = busy_seconds()
    for key in "+-+-+":
        page.press(key)
    assert page.find("#range").text != "0:00 \u2013 2:13:20"
    assert 0 < (busy_seconds() - before) / 5 < 0.25
