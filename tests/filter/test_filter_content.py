# SPDX-License-Identifier: LGPL-2.1-or-later
"""pair=content: each distorted frame meets the reference frame that it shows."""

import json
import random
from itertools import pairwise

import pytest
from filter_lab import LOG, PSNR, Lab, partners_of, scores_of

METRICS = "model='':feature='psnr|motion'"
CONTENT = "pair=content"
COUNT = 170


@pytest.fixture(scope="module")
def source(ffmpeg, tmp_path_factory):
    """A reference that moves, with a cut, and the frames of its encode."""
    lab = Lab(ffmpeg, tmp_path_factory.mktemp("content"))
    halves = "mandelbrot=s=128x72:end_pts=60:maxiter=200,trim=end_frame=90[a];"
    halves += "testsrc2=s=128x72,trim=end_frame=80[b]"
    lab.ffmpeg("-lavfi", f"{halves};[a][b]concat,format=yuv420p", "-r", "25", "ref.y4m")
    lab.convert("ref.y4m", "dis.mp4", "-q:v", "5")
    files = [lab.folder / lab.convert("dis.mp4", "dis.y4m"), lab.folder / "ref.y4m"]
    return files[1], *(frames_of(path) for path in files)


def frames_of(path):
    data = path.read_bytes().partition(b"\n")[2]
    size = len(b"FRAME\n") + 128 * 72 * 3 // 2
    return [data[at : at + size] for at in range(0, len(data), size)]


def dealt(lab, name, frames, numbers, rate=25):
    head = f"YUV4MPEG2 W128 H72 F{rate}:1 Ip A1:1 C420mpeg2\n".encode()
    (lab.folder / name).write_bytes(head + b"".join(frames[n] for n in numbers))
    return name


def due(numbers):
    """A repeat meets what the viewer should see by then, unless that frame is yet to be shown."""
    frames = numbers[:1]
    for before, shown in pairwise(numbers):
        resumed = min((n for n in numbers if n > shown), default=shown + 1)
        frames.append(min(frames[-1] + 1, resumed - 1) if shown == before else shown)
    return frames


def with_losses(seed):
    """Repeats in the very first frames would be a leader."""
    rng, numbers = random.Random(seed), []
    for n in range(COUNT - 1):
        numbers += [n] * rng.choices([1, 0, 2, 4], [88, 6, 5, 1])[0]
    return [*range(4), *(n for n in numbers if n >= 4), COUNT - 1]


CASES = {
    "true": (list(range(COUNT)), 25),
    "losses": (with_losses(1), 25),
    "more losses": (with_losses(2), 25),
    "the longest loss": ([*range(20), *range(80, COUNT)], 25),
    "a long freeze": ([*range(20), *[20] * 150, *range(21, COUNT)], 25),
    "a late start": (list(range(37, COUNT)), 25),
    "the other half": (list(range(1, COUNT, 2)), 12),
    "a higher rate": ([int(n * 25 / 60) for n in range(408)], 60),
    "a wrong rate": (list(range(COUNT)), 30),
}


@pytest.mark.parametrize("case", CASES)
def test_it_gives_the_scores_of_the_true_pairs(lab, source, case):
    shown, rate = CASES[case]
    reference, distorted_frames, reference_frames = source
    distorted = dealt(lab, "d.y4m", distorted_frames, shown, rate)
    numbers = due(shown)
    lined_up = dealt(lab, "r.y4m", reference_frames, numbers, rate)
    true = lab.score(distorted, lined_up, metrics=METRICS, options="guard=0").scores
    result = lab.score(distorted, reference, metrics=METRICS, options=CONTENT)
    assert result.partners == numbers
    assert result.scores == true
    dropped, repeated = shown[-1] + 1 - len(set(shown)), len(shown) - len(set(shown))
    assert (result.log["dropped_frames"], result.log["repeated_frames"]) == (dropped, repeated)
    assert f"Paired by content: {dropped} dropped and {repeated} repeated frame(s)" in result.stderr


@pytest.mark.parametrize("quality", ["2", "9", "31"])
@pytest.mark.parametrize(
    "scene",
    [
        "noise=alls=8:allf=t",
        "fade=in:0:20,fade=out:30:20",
        "scale=1024:576,crop=960:540:n/2:0:exact=1,scale=128:72",
    ],
    ids=["still with grain", "fades", "a slow pan"],
)
def test_it_leaves_a_true_pair_alone(lab, source, scene, quality):
    still = dealt(lab, "still.y4m", source[2], [100] * 50)
    reference = lab.convert(still, "r.y4m", "-vf", scene)
    result = lab.score(
        lab.convert(reference, "d.mp4", "-q:v", quality, "-g", "30"), reference, options=CONTENT
    )
    assert partners_of(result.log) == list(range(50))


def test_ends_are_still_doubted(lab, source):
    reference, frames, reference_frames = source
    short = lab.score(dealt(lab, "d.y4m", frames, range(40)), reference, options=CONTENT)
    assert (len(short.scores), short.doubts) == (40, {"length"})
    cut = dealt(lab, "r.y4m", reference_frames, range(90))
    long = lab.score(dealt(lab, "d.y4m", frames, range(120)), cut, options=CONTENT)
    assert (partners_of(long.log), long.log["unscored_frames"], long.doubts) == (
        list(range(90)),
        30,
        {"length"},
    )


def test_a_ladder_of_sizes_and_rates(lab, source):
    cases = [CASES["losses"], CASES["the other half"]]
    rungs = [dealt(lab, f"{i}.y4m", source[1], *case) for i, case in enumerate(cases)]
    graph = (
        f"[1]scale=192:108[b];[0][b][2]vmaf_hip={PSNR}:{LOG}:{CONTENT}:distorted=2:log_path=%d.json"
    )
    result = lab.run(graph, *rungs, source[0])
    assert [partners_of(result.read(f"{i}.json")) for i in (0, 1)] == [
        due(case[0]) for case in cases
    ]
    assert (
        scores_of(result.read("0.json")) == lab.score(rungs[0], source[0], options=CONTENT).scores
    )


def test_gates_judge_the_counts_whatever_is_subsampled(lab, source):
    distorted = dealt(lab, "d.y4m", source[1], [*range(10), *range(12, COUNT)])
    options = f"{CONTENT}:n_subsample=7:fail_above=repeated_frames=0|dropped_frames="
    assert partners_of(lab.score(distorted, source[0], options=f"{options}2").log)[:3] == [0, 7, 16]
    assert (
        "dropped_frames is 2"
        in lab.score(distorted, source[0], options=f"{options}1", fails=True).errors
    )


@pytest.mark.parametrize(
    ("log_fmt", "words"),
    [
        ("xml", 'frameNum="10" reference_frame="12"'),
        ("xml", 'dropped_frames="2"'),
        ("csv", ",12,\n11,"),
    ],
)
def test_other_formats(lab, source, log_fmt, words):
    distorted = dealt(lab, "d.y4m", source[1], [*range(10), *range(12, 30)])
    lab.score(distorted, source[0], options=f"{CONTENT}:log_fmt={log_fmt}")
    assert words in (lab.folder / "log.json").read_text()
    lab.score(distorted, source[0], options=f"{CONTENT}:log_fmt=jsonl")
    line = json.loads((lab.folder / "log.json").read_text().splitlines()[10])
    assert (line["reference_frame"], line["dropped_frames"]) == (12, 2)


def test_repeats_beyond_the_references_end_are_not_scored(lab, source):
    distorted = dealt(lab, "d.y4m", source[1], [*range(COUNT), *[COUNT - 1] * 3])
    result = lab.score(distorted, source[0], options=CONTENT)
    assert (result.partners, result.doubts) == (list(range(COUNT)), {"length"})


def test_its_events_fail_a_gate_unless_one_judges_the_counts(lab, source):
    distorted = dealt(lab, "d.y4m", source[1], [*range(10), *range(12, COUNT)])
    options = f"{CONTENT}:fail_below=psnr_y=1"
    assert "allow=frames" in lab.score(distorted, source[0], options=options, fails=True).errors
    judged = lab.score(distorted, source[0], options=f"{options}:fail_above=dropped_frames=2")
    assert judged.events == [("drop", 10, 2)]


@pytest.mark.parametrize(("options", "words"), [("align=3", "align"), ("log_fmt=chunk", "chunk")])
def test_what_it_cannot_go_with(lab, pictures, options, words):
    assert words in lab.score(*pictures, options=f"{CONTENT}:{options}", fails=True).errors
