# SPDX-License-Identifier: LGPL-2.1-or-later
"""cvvdp as users run it: the ends of a clip, displays, the clip's score, ladders and chunks."""

import json
import random
import re
import subprocess

import pytest

SIZE = 16
RANDOM = random.Random(1)
REFERENCE = [bytes(RANDOM.choices(range(70, 180), k=3 * SIZE * SIZE)) for _ in range(40)]
PQ = ":colour='transfer=pq|matrix=bt2020nc'"
HLG = ":colour='transfer=hlg|matrix=bt2020nc'"


def damaged(number, most=12):
    noise = random.Random(number)
    return bytes(v + noise.randint(-most, most) // (1 + number % 3) for v in REFERENCE[number])


def frames_of(log):
    return [frame["metrics"]["cvvdp"] for frame in log["frames"]]


def clip_of(log):
    return log["aggregate_metrics"]["cvvdp"]


class Lab:
    def __init__(self, ffmpeg, env, folder):
        self.ffmpeg, self.env, self.folder = ffmpeg, env, folder
        self.stderr = ""

    def write(self, name, frames, rate):
        header = f"YUV4MPEG2 W{SIZE} H{SIZE} F{rate}:1 Ip C444\n".encode()
        (self.folder / name).write_bytes(header + b"".join(b"FRAME\n" + f for f in frames))
        return ["-i", name]

    def run(self, *command, fails=False, **more):
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, capture_output=True, text=True, **more
        )
        self.stderr = done.stderr
        assert bool(done.returncode) == fails, done.stderr
        return done.stdout

    def log(self, name="log.json"):
        return json.loads((self.folder / name).read_text())

    def filter(self, inputs, own="", options="", backend="cpu", before="", fails=False):
        feature = f"name=cvvdp{own}".replace(":", r"\:")
        graph = (
            f"{before}vmaf_hip=backend={backend}:guard=0:model='':feature='{feature}'"
            f":precision=max:log_fmt=json:log_path=log.json{options}"
        )
        self.run(self.ffmpeg, "-nostdin", *inputs, "-lavfi", graph, "-f", "null", "-", fails=fails)

    def score(self, numbers, own="", options="", rate=25, fails=False, **more):
        inputs = self.write("d.y4m", map(damaged, numbers), rate)
        inputs += self.write("r.y4m", [REFERENCE[n] for n in numbers], rate)
        self.filter(inputs, own, options, fails=fails, **more)
        return None if fails else self.log()


@pytest.fixture
def lab(ffmpeg, mock_env, tmp_path):
    return Lab(ffmpeg, {**mock_env, "VMAF_HIP_GRAPHS": "1"}, tmp_path)


@pytest.mark.parametrize(("length", "rate"), [(2, 25), (3, 25), (8, 25), (9, 25), (36, 128)])
def test_the_start_is_mirrored_back_and_forth(lab, length, rate):
    there_and_back = [*range(length), *range(length - 2, 0, -1)]
    history = [there_and_back[n % len(there_and_back)] for n in range(-32, 0)]
    spelled_out = frames_of(lab.score([*history, *range(length)], rate=rate))[32:]
    assert frames_of(lab.score(range(length), rate=rate)) == spelled_out
    on_gpu = lab.score(range(length), options=":in_flight=1", rate=rate, backend="hip")
    assert frames_of(on_gpu) == spelled_out


def test_one_frame_is_an_image(lab):
    image = lab.score([0])
    assert frames_of(image) == [clip_of(image)]
    assert clip_of(lab.score([0], rate=60, backend="hip")) == clip_of(image)
    assert clip_of(lab.score([0, 0])) < clip_of(image) < 10


@pytest.mark.parametrize(
    ("options", "scored"),
    [
        (":n_subsample=3", slice(0, None, 3)),
        (":end_frame=1", slice(0, 1)),
        (":start_frame=3:end_frame=5", slice(3, 5)),
        (":start_frame=11:n_subsample=5", slice(15, None, 5)),
    ],
)
def test_frames_that_are_not_scored_are_still_seen(lab, options, scored):
    whole = frames_of(lab.score(range(21)))
    assert frames_of(lab.score(range(21), options=options)) == whole[scored]


def test_a_range_needs_its_margins(lab):
    lab.score(range(12), options=":first_frame=20:start_frame=24", fails=True)
    assert "needs the 8 frames before it" in lab.stderr
    lab.score(range(6), options=":end_frame=3")
    assert "cvvdp needs 6 frames from end_frame on, and the input has 3" in lab.stderr


def test_the_clip_has_its_own_score(lab):
    log = lab.score(range(12))
    clip, pooled = clip_of(log), log["pooled_metrics"]["cvvdp"]
    assert pooled["min"] < clip < pooled["mean"] - 1e-5
    assert f"cvvdp score: {clip:.6f}" in lab.stderr

    between = (clip + pooled["mean"]) / 2
    lab.score(range(12), options=f":fail_below=cvvdp@mean={between}")
    lab.score(range(12), options=f":fail_below=cvvdp={between}", fails=True)
    assert re.search(rf"cvvdp is {clip:.6f} \(aggregate\).*worst frames", lab.stderr)


@pytest.mark.parametrize(
    ("tags", "display"), [("", "standard_4k"), (PQ, "standard_hdr_pq"), (HLG, "standard_hdr_hlg")]
)
def test_the_tags_choose_the_display(lab, tags, display):
    chosen = clip_of(lab.score([0], options=tags))
    assert clip_of(lab.score([0], f":display={display}", tags, backend="hip")) == chosen
    assert "takes the samples for" not in lab.stderr


def test_a_display_for_other_video_keeps_its_curve_and_says_so(lab):
    tagged = clip_of(lab.score([0], options=":colour=transfer=pq|matrix=bt601"))
    log = lab.score([0], ":display=standard_hdr_pq")
    assert clip_of(log) == tagged
    assert "takes the samples for PQ, but a video is SDR" in log["warnings"][0]["text"]


def test_a_linear_display_shows_the_light_of_the_tags(lab):
    linear = clip_of(lab.score([0], ":display=standard_hdr_linear", PQ))
    assert linear == pytest.approx(clip_of(lab.score([0], options=PQ)), abs=1e-3)


def test_options_describe_a_display(lab):
    own = ":resolution=2400x1080:size=6:distance=0.4:peak=500:contrast=10000:ambient=250"
    phone = clip_of(lab.score([0], ":display=standard_phone"))
    assert clip_of(lab.score([0], f":display=standard_hmd{own}")) == phone
    assert phone > clip_of(lab.score([0]))


def test_fps_overrides_the_rate(lab):
    named = frames_of(lab.score(range(5), ":fps=60", rate=1000))
    assert named == frames_of(lab.score(range(5), rate=60)) != frames_of(lab.score(range(5)))


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ({"own": ":display=tv"}, "unknown display 'tv'. Known: standard_4k, "),
        ({"own": ":resolution=1080"}, "as in 1920x1080, not '1080'"),
        ({"own": ":distance=100"}, "pixels a degree from 100 metres, and must have 4 to 1000"),
        ({"own": ":peak=0"}, "peak must be a number from 1 to 10000"),
        ({"rate": 144}, "takes up to 128 frames a second, not 144"),
        (
            {"before": "[0]setpts=strip_fps=1[d];[1]setpts=strip_fps=1[r];[d][r]"},
            "needs the frame rate",
        ),
    ],
)
def test_refusals(lab, how, cause):
    lab.score([0, 1], fails=True, **how)
    assert cause in lab.stderr


@pytest.mark.parametrize("backend", ["cpu", "hip"])
def test_rungs_score_what_they_do_alone(lab, backend):
    reference = lab.write("r.y4m", REFERENCE[:14], 25)
    rungs = [lab.write(f"{n}.y4m", [damaged(i, n) for i in range(n)], 25) for n in (14, 1, 5, 11)]
    options = ":distorted=4:n_subsample=3:in_flight=2:log_path=rung%d.json"
    lab.filter([word for one in (*rungs, reference) for word in one], "", options, backend)
    for path, rung in zip(sorted(lab.folder.glob("rung*.json")), rungs, strict=True):
        lab.filter(rung + reference, options=":n_subsample=3")
        assert frames_of(lab.log(path.name)) == frames_of(lab.log())


def test_chunks_merge_into_the_single_run(lab, build_dir):
    tool = build_dir / "vmaf-hip"
    single = lab.score([*range(40), *range(20)], ":display=standard_hdr_pq", PQ, rate=60)
    settings = ["backend=cpu", "guard=0", "model=", "feature=name=cvvdp:display=standard_hdr_pq"]
    settings += ["colour=transfer=pq|matrix=bt2020nc"]
    jobs = lab.run(tool, "plan", "d.y4m", "r.y4m", "--frames=7", *(f"--set={s}" for s in settings))
    assert len(jobs.splitlines()) == 9
    lab.run("sh", "-e", input=jobs)
    lab.run(tool, "merge", *lab.folder.glob("chunks/*"), "-o", "merged.json", "--precision=max")
    assert {**lab.log("merged.json"), "fps": 0} == {**single, "fps": 0}
    assert f"cvvdp score: {clip_of(single):.6f}" in lab.stderr
    assert "takes the samples for" not in lab.stderr
