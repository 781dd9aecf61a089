# SPDX-License-Identifier: LGPL-2.1-or-later
"""vmaf-hip score loses no file, tells no secret, and passes no gate that it cannot judge."""

import json
import shutil

import pytest
from chunk_lab import run
from score_lab import NO_PROXY, PSNR, ScoreLab, serving

MASTER = ("--reference", "master.y4m")
JOB = (*MASTER, "good.mp4", *PSNR)


@pytest.fixture
def lab(tool, ffmpeg, tmp_path):
    lab = ScoreLab(tool, ffmpeg, tmp_path)
    lab.source()
    lab.encode("good.mp4", "-q:v 2")
    return lab


def test_a_row_that_is_scored_again_has_only_its_new_scores(lab):
    lab.make("-i master.y4m -frames:v 1 a.png -frames:v 1 a.jpg -frames:v 1 -vf gblur b.png")
    together = lab.encodes("-r", "a.png", "a.jpg", "b.png", *PSNR)
    alone = [lab.encodes("-r", "a.png", name, *PSNR)[0] for name in ("a.jpg", "b.png")]
    assert [e["scores"] for e in together] == [e["scores"] for e in alone]


def everything_written(lab, done):
    files = [p for p in (lab.folder / "out").rglob("*") if p.is_file()]
    assert files
    return done.stdout + done.stderr + "".join(p.name + p.read_text() for p in files)


OUTPUTS = ("--summary", "out/s.json", "--junit", "out/j.xml", "--report", "out/r.html")
OUTPUTS += ("--logs", "out", "--verbose")


@pytest.mark.parametrize(
    ("url", "status"),
    [
        ("http://me:SECRET@{}/good.mkv?token=SECRET#SECRET", 0),
        ("http://SECRET@{}/good.mkv?a=b'SECRET&next=http://SECRET/x", 0),
        ("http://me:SECRET@{}/none.mkv?token=SECRET", 1),
        ("http://me:SECRET/SECRET@{}/good.mkv", 1),
        ("http://{}/holed.m3u8", 1),
        ("concat:http://{0}/good.mkv?SECRET|http://me:SECRET@{0}/good.mkv", 1),
    ],
)
def test_a_urls_secrets_are_written_nowhere(lab, url, status):
    lab.encode("good.mkv")
    with serving(lab.folder) as site:
        url = url.format(site.removeprefix("http://"))
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{site}/a.ts?SECRET\n"
        (lab.folder / "holed.m3u8").write_text(playlist + "#EXT-X-ENDLIST\n")
        job = ("-r", f"{site}/master.y4m?SECRET", url, *PSNR)
        if "SECRET/" in url.partition("@")[0]:
            # FFmpeg would take the user's name for a host, so it may not connect at all.
            job += ("--distorted-flags", "-protocol_whitelist file")
        done = lab.score(*job, *OUTPUTS, env=NO_PROXY, status=status)
        if status == 0:
            assert "SECRET" in lab.score(*job, "--dry-run", env=NO_PROXY).stdout
    assert "SECRET" not in everything_written(lab, done)
    assert site in done.stdout


def test_the_secrets_of_flags_are_written_nowhere(lab):
    key = "00112233445566778899aabbccddeeff"
    encrypted = f"-encryption_scheme cenc-aes-ctr -encryption_key {key} -encryption_kid {key}"
    lab.encode("locked.mp4", f"-q:v 2 {encrypted}")
    job = (*MASTER, "locked.mp4", *PSNR, *OUTPUTS, "--distorted-flags")
    written = everything_written(lab, lab.score(*job, f"-t 9 -decryption_key {key}"))
    assert key not in written
    assert "-t 9" in (lab.folder / "out/r.html").read_text()
    assert key not in everything_written(lab, lab.score(*job, f"-decryption_key {key}x", status=1))


def test_a_fresh_token_is_the_same_encode_to_a_baseline(lab):
    lab.encode("good.mkv")
    with serving(lab.folder) as site:
        job = (*MASTER, *PSNR, f"{site}/good.mkv?t=1", f"{site}/good.mkv?t=2")
        summary = lab.summary(*job, env=NO_PROXY)
        names = [encode["file"] for encode in summary["encodes"]]
        assert names == [f"{site}/good.mkv", f"{site}/good.mkv (2)"]
        # As release 1.0 wrote it.
        for encode, token in zip(summary["encodes"], ("SECRET1", "SECRET2"), strict=True):
            encode["file"] = f"{site}/good.mkv?t={token}"
            del encode["settings"]
        (lab.folder / "old.json").write_text(json.dumps(summary))
        for baseline in ("summary.json", "old.json"):
            lab.score(*job, "--baseline", baseline, "--max-drop", "psnr_y=0", env=NO_PROXY)
    run(lab.tool, "report", "old.json", "-o", "old.html", cwd=lab.folder)
    assert "SECRET" not in (lab.folder / "old.html").read_text()


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("test,ref\ngood.mp4,master.y4m\n", "'test' is neither a file nor a title"),
        ("a.b,c.d\ngood.mp4,master.y4m\n", "'a.b' is neither a file nor a title"),
        ("ref,encode\nmaster.y4m,good.mp4\ntest,ref\ngood.mp4,master.y4m\n", "line 3: 'test'"),
        ("ref,encode,encode\nmaster.y4m,good.mp4,good.mp4\n", "second column of encodes"),
        ("ref,Encode 1,Encode 2\nmaster.y4m,good.mp4,good.mp4\n", "second column of encodes"),
        ("source,master,file\nmaster.y4m,good.mp4,good.mp4\n", "second column of references"),
        ("master.y4m,good.mp4,gone.mp4\n", "'gone.mp4' is a third file"),
        ("ref,encode\nmaster.y4m,good.mp4,good.mp4\n", "'good.mp4' is a third file"),
        ("master.y4m,good.mp4\nref,encode\nmaster.y4m,good.mp4\n", "above the titles"),
    ],
)
def test_an_ambiguous_table_is_refused(lab, table, cause):
    (lab.folder / "test").mkdir()
    (lab.folder / "pairs.csv").write_text(table)
    done = lab.score("--pairs", "pairs.csv", *PSNR, status=1)
    assert cause in done.stderr
    assert "above" in cause or "reference (or ref, source" in done.stderr
    assert not done.stdout


@pytest.mark.parametrize(
    "table",
    [
        "reference,one\nreference,one\n",
        "Nightly\nreference;one\nreference;one\n",
        "ref,encode\nreference,one\nencode,ref\none,reference\n",
    ],
)
def test_no_row_is_dropped_or_swapped(lab, table):
    shutil.copy(lab.folder / "master.y4m", lab.folder / "reference")
    shutil.copy(lab.folder / "good.mp4", lab.folder / "one")
    (lab.folder / "pairs.csv").write_text(table, encoding="utf-16")
    encodes = lab.encodes("--pairs", "pairs.csv", *PSNR)
    assert [(e["reference"], e["file"]) for e in encodes] == [("reference", "one")] * 2


def test_only_a_run_that_passes_renews_its_baseline(lab):
    lab.score(*JOB, "--summary", "b.json")
    baseline = (lab.folder / "b.json").read_text()
    gate = (*JOB, "--baseline", "b.json", "--max-drop", "psnr_y=3")
    lab.encode("good.mp4", "-q:v 30")
    for _ in range(2):
        assert "stays as it was" in lab.score(*gate, "--summary", "./b.json", status=3).stderr
    assert "named twice" in lab.score(*gate, "--junit", "b.json", status=1).stderr
    lab.score(*MASTER, "none.mp4", *PSNR, "--summary", "b.json", status=1)
    assert (lab.folder / "b.json").read_text() == baseline
    lab.encode("good.mp4", "-q:v 1 -qmin 1")
    lab.score(*gate, "--summary", "b.json")
    assert (lab.folder / "b.json").read_text() != baseline


@pytest.mark.parametrize(
    ("before", "now", "key", "cause"),
    [
        ("-m psnr -s pool=min", "-m psnr", "psnr_y", "pool is mean here, and min"),
        ("-m psnr --size 96x54", "-m psnr", "psnr_y", "size is 192x108 here, and 96x54"),
        ("-m psnr -s n_subsample=3", "-m psnr", "psnr_y", "n_subsample"),
        ("-m ssim", "-m ssim:enable_db=true", "ssim", "enable_db"),
        ("-m ssim --reference-filter gblur", "-m ssim", "ssim", "reference_filter"),
        ("-m vmaf_v0.6.1neg", "-m vmaf", "vmaf", "model is vmaf_v0.6.1 here"),
        ("-m vmaf", "-m vmaf:enable_transform=true", "vmaf", "enable_transform"),
        ("-m cvvdp -s colour=transfer=srgb", "-m cvvdp", "cvvdp", "colour"),
        ("-m cvvdp -s pool=min", "-m cvvdp", "cvvdp", None),
        ("-m psnr -s pool=MEAN -s n_threads=1", "-m ssim -m psnr:enable_mse=1", "psnr_y", None),
        ("-m psnr -s colour=transfer=srgb", "-m psnr --size 192x108", "psnr_y", None),
    ],
)
def test_a_baseline_must_share_the_keys_settings(lab, models, before, now, key, cause):
    lab.score(*MASTER, "good.mp4", *before.split(), "--summary", "b.json")
    gate = (*MASTER, "good.mp4", *now.split(), "--baseline", "b.json", "--max-drop", f"{key}=99")
    assert (cause or "passed") in lab.score(*gate, status=3 if cause else 0).stdout


def test_a_baselines_model_goes_by_its_content(lab, models):
    job = (*MASTER, "good.mp4", "--baseline", "b.json", "--max-drop", "vmaf=99", "-m", "m.json")
    shutil.copyfile(models["vmaf_v0.6.1"], lab.folder / "m.json")
    lab.score(*MASTER, "good.mp4", "-m", "vmaf", "--summary", "b.json")
    lab.score(*job, "--summary", "b.json")
    shutil.copyfile(models["vmaf_4k_v0.6.1"], lab.folder / "m.json")
    assert "the model m.json has changed" in lab.score(*job, status=3).stdout


def test_a_baseline_in_doubt_or_out_of_shape_judges_nothing(lab):
    gate = (*JOB, "--baseline", "b.json", "--max-drop", "psnr_y=99")
    lab.encode("good.mp4", "-frames:v 4")
    lab.score(*JOB, "--summary", "b.json", status=3)
    lab.encode("good.mp4")
    assert "was in doubt (length)" in lab.score(*gate, status=3).stdout
    lab.score(*gate, "--allow", "length")
    summary = lab.summary(*JOB)
    summary["encodes"][0]["scores"]["psnr_y"] = "60"
    (lab.folder / "b.json").write_text(json.dumps(summary))
    assert "psnr_y is no number" in lab.score(*gate, status=1).stderr


@pytest.mark.parametrize(
    ("member", "value", "status", "cause"),
    [
        ("status", "Passed", 1, "encode 1: its status is not passed, missed"),
        ("file", "good.mp4\u00a0", 3, "no encode and reference of these names"),
    ],
)
def test_an_edited_baseline_names_its_fault(lab, member, value, status, cause):
    summary = lab.summary(*JOB)
    summary["encodes"][0][member] = value
    (lab.folder / "b.json").write_text(json.dumps(summary))
    done = lab.score(*JOB, "--baseline", "b.json", "--max-drop", "psnr_y=99", status=status)
    assert cause in done.stdout + done.stderr


def test_a_drop_is_a_rise_where_lower_is_better(lab):
    job = (*MASTER, "good.mp4", "-m", "adm", "-m", "psnr:enable_mse=true")
    lab.score(*job, "--summary", "good.json")
    lab.encode("good.mp4", "-q:v 30")
    lab.score(*job, "--summary", "poor.json")
    limits = ("--max-drop", "integer_aim=0|mse_y=0|integer_adm2=0")
    missed = lab.score(*job, "--baseline", "good.json", *limits, status=3)
    assert missed.stdout.count("max-drop") == 3
    lab.encode("good.mp4", "-q:v 2")
    lab.score(*job, "--baseline", "poor.json", *limits)


FILES = {
    "--summary": ["s.json", "s.csv", "s.md"],
    "--junit": ["j.xml"],
    "--report": ["r.html"],
}


@pytest.mark.parametrize(("flag", "name"), [(f, n) for f, names in FILES.items() for n in names])
def test_an_output_replaces_only_its_own_kind(lab, flag, name):
    path = lab.folder / name
    path.touch()
    for _ in range(2):
        lab.score(*JOB, "--no-pictures", "--logs", "logs", flag, name)
    others = [
        (lab.folder / "logs/good.mp4.json").read_text(),
        "# Notes\n",
        '<?xml version="1.0"?>\n<testsuites><testsuite name="pytest"/></testsuites>',
        "<!DOCTYPE html>\n<title>Home</title>",
        "file,reference,group\na.mp4,b.mp4,c\n",
    ]
    for other in others:
        path.write_text(other)
        assert "never replaced" in lab.score(*JOB, flag, name, status=1).stderr
        assert path.read_text() == other


def test_a_log_replaces_no_sidecar_and_no_other_rows_log(lab):
    sidecar = lab.folder / "good.mp4.json"
    sidecar.write_text('{"frames": [{"pts": 0}]}')
    done = lab.score(*JOB, "--logs", ".", status=1)
    assert "never replaced" in done.stderr
    assert not done.stdout
    assert "pts" in sidecar.read_text()
    (lab.folder / "x").mkdir()
    names = ["good.mp4", "x/good.mp4", "good.mp4.2", "x/GOOD.mp4"]
    for name in names[1:]:
        shutil.copy(lab.folder / "good.mp4", lab.folder / name)
    logs = [encode["log"] for encode in lab.encodes(*MASTER, *names, *PSNR, "--logs", "logs")]
    assert len({log.lower() for log in logs}) == len(list((lab.folder / "logs").iterdir())) == 4


def test_heat_maps_are_written_once_and_through_no_link(lab):
    lab.source(size="320x240", frames=3)
    lab.encode("good.mp4")
    job = (*MASTER, "good.mp4", "-m", "cambi:heatmaps_path=heat")
    lab.score(*job, "--report", "r.html")
    first = lab.folder / "heat/cambi_heatmap_scale_0_320x240_16b.gray"
    assert first.stat().st_size == 3 * 320 * 240 * 2
    assert "room for one encode" in lab.score(*job, "master.y4m", status=2).stderr
    video = (lab.folder / "good.mp4").read_bytes()
    for link, status in ((first.symlink_to, 1), (first.hardlink_to, 0)):
        first.unlink()
        link(lab.folder / "good.mp4")
        lab.score(*job, status=status)
        assert (lab.folder / "good.mp4").read_bytes() == video


@pytest.mark.parametrize(
    "change",
    [
        {"conversion_target": {"bit_depth": 16}},
        {"input_transfer": "pq"},
        {"score_transform": {"p3": 1}},
        {"feature_opts_dicts": [{"adm_future": 1}]},
    ],
)
def test_a_model_that_asks_for_more_is_refused(lab, models, change):
    model = json.loads(models["vmaf_v0.6.1"].read_text())
    model["model_dict"]["comment"] = "harmless"
    (lab.folder / "m.json").write_text(json.dumps(model))
    lab.score(*MASTER, "good.mp4", "-m", "m.json")
    model["model_dict"] |= change
    (lab.folder / "m.json").write_text(json.dumps(model))
    assert "does not do" in lab.score(*MASTER, "good.mp4", "-m", "m.json", status=2).stderr
    graph = ("-lavfi", "libvmaf=model=path=m.json", "-f", "null", "-")
    done = run(lab.ffmpeg, "-i", "good.mp4", "-i", "master.y4m", *graph, cwd=lab.folder, status=234)
    assert "does not do" in done.stderr
