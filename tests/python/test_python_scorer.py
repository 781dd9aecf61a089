# SPDX-License-Identifier: LGPL-2.1-or-later
"""The scorer object, and how the package lives with threads, signals and forks."""

import gc
import os
import signal
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import vmafhip
from python_lab import (
    ALL,
    assert_same,
    by_filter_raw,
    ctrl_c_after,
    ffmpeg,
    pair,
    raw,
    reusing,
    rgb,
    score,
    yuv,
)


def scorer_of(metrics="psnr", **options):
    return vmafhip.Scorer(metrics, backend="cpu", **options)


def n_threads():
    return len(os.listdir("/proc/self/task"))


def wait_for_threads(count):
    """One that has been joined is listed a moment longer."""
    deadline = time.monotonic() + 30
    while n_threads() > count and time.monotonic() < deadline:
        time.sleep(0.01)
    assert n_threads() <= count


@pytest.mark.usefixtures("models")
def test_each_frames_result_and_the_scores():
    frames = pair(count=9)
    results = []
    with scorer_of(ALL[0]) as scorer:
        for ours, theirs in zip(*map(reusing, frames), strict=True):
            results += scorer.add(ours, theirs)
        results += scorer.flush()
        scores = scorer.finish()
    assert_same(scores, by_filter_raw(frames, "yuv420p", ALL[1]))
    assert [{**r, "reference_frame": r["frameNum"]} for r in results] == scores.frames
    assert scores.pool("vmaf", "min") == min(result["vmaf"] for result in results)


def test_waiting_gives_a_frames_result_at_once():
    scorer = scorer_of("ssimulacra2")
    for number, (ours, theirs) in enumerate(zip(*pair(rgb), strict=True)):
        (result,) = scorer.add(ours, theirs, wait=True)
        wanted = score(ours, theirs, "ssimulacra2").pooled
        assert result == {"frameNum": number, **wanted}


@pytest.mark.parametrize("style", ["float", "gray", "heat", "overlay"])
def test_maps_are_the_filters_and_outlive_the_scorer(style):
    frames = pair(size=(65, 97))
    with scorer_of(map="ssim", map_style=style) as scorer:
        results = [r for both in zip(*frames, strict=True) for r in scorer.add(*both)]
        maps = [result["map"] for result in results + scorer.flush()]
    inputs = [*raw("d", frames[0], "yuv420p"), *raw("r", frames[1], "yuv420p")]
    graph = f"vmaf_hip=model='':feature=psnr:map=ssim:map_style={style}[s][m];[s]nullsink"
    ffmpeg(*inputs, "-lavfi", graph, "-map", "[m]", "-f", "rawvideo", "maps")
    planes = [p for each in maps for p in (each if isinstance(each, tuple) else [each])]
    assert planes[0].shape == (65, 97)
    assert b"".join(plane.tobytes() for plane in planes) == np.fromfile("maps", np.uint8).tobytes()


def test_it_goes_on_after_a_wrong_frame():
    frames, scorer = pair(), scorer_of()
    for ours, theirs in zip(*frames, strict=True):
        with pytest.raises(ValueError, match="reference frame"):
            scorer.add(ours, theirs[:2])
        scorer.add(ours, theirs)
    assert scorer.finish().frames == score(*frames).frames


@pytest.mark.parametrize(
    ("frames", "options", "cause"),
    [
        ((yuv(40, first=3, coarse=True), yuv(40)), {}, "misaligned"),
        (pair(), {"distorted_colour": "range=pc"}, "ranges differ"),
        (pair(), {"colour": "transfer=bt709", "reference_colour": "transfer=pq"}, "curves differ"),
        ((yuv(size=(48, 96)), yuv()), {}, "different shapes"),
        (pair(), {"fail_above": {"psnr_y": 20}}, "psnr_y"),
        (([], []), {}, "no frame"),
    ],
)
def test_it_fails_where_a_score_would_mislead(frames, options, cause):
    with pytest.raises(vmafhip.Error, match=cause), scorer_of(**options) as scorer:
        for both in zip(*frames, strict=True):
            scorer.add(*both)
        scorer.finish()


def test_calls_out_of_turn():
    (ours,), (theirs,) = pair(count=1)
    scorer = scorer_of()
    scorer.add(ours, theirs)
    scorer.flush()
    with pytest.raises(vmafhip.Error, match="flushed"):
        scorer.add(ours, theirs)
    scorer.finish()
    scorer.close()
    for call in (scorer.flush, scorer.finish, lambda: scorer.add(ours, theirs)):
        with pytest.raises(vmafhip.Error, match="closed"):
            call()


def test_a_scorer_that_is_dropped_ends_its_threads():
    before, scorer = n_threads(), scorer_of(n_threads=3)
    scorer.add(*(video[0] for video in pair()))
    assert n_threads() > before
    del scorer
    gc.collect()
    wait_for_threads(before)


def test_a_long_video_is_not_kept():
    alive, most = weakref.WeakSet(), 0

    class Watched(list):
        def __iter__(self):
            nonlocal most
            for number in range(150):
                planes = [plane.view(Plane) for plane in yuv(1, first=number)[0]]
                alive.add(planes[0])
                most = max(most, len(alive))
                yield [memoryview(plane) for plane in planes]

    class Plane(np.ndarray):
        __hash__ = object.__hash__

    assert len(score(Watched(), Watched()).frames) == 150
    assert 4 < most < 150


def test_threads_score_side_by_side_and_share_a_scorer():
    frames = pair(count=8)
    shared = scorer_of()

    def work(_):
        for _ in range(10):
            shared.add(frames[0][0], frames[1][0])
        return score(*frames)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [score(*frames)] * 4
    assert [frame["frameNum"] for frame in shared.finish().frames] == list(range(40))


def test_calls_release_the_gil():
    """With no switch on a timer, the other thread runs only while this one is in a call."""
    ours, theirs = (video[0] for video in pair(count=1, size=(360, 640)))
    scorer, go, ran = scorer_of("butteraugli"), threading.Event(), []
    other = threading.Thread(target=lambda: (go.wait(), ran.append(True)))
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        go.set()
        for _ in range(100):
            if not ran:
                scorer.add(ours, theirs, wait=True)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


@pytest.mark.parametrize("delay", [0.001, 0.02, 0.2])
def test_ctrl_c_ends_a_run_and_its_threads(delay):
    frames = [np.broadcast_to(video[0], (10**8, 64, 96, 3)) for video in pair(rgb)]
    before = n_threads()
    with pytest.raises(KeyboardInterrupt), ctrl_c_after(delay):
        score(*frames, "ssimulacra2")
    gc.collect()
    wait_for_threads(before)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_scores_and_leaves_its_parents_scorer_alone():
    frames, scorer = pair(), scorer_of()
    scorer.add(frames[0][0], frames[1][0])
    wanted = score(*frames)
    if not (child := os.fork()):
        status = 1
        try:
            signal.alarm(120)
            with pytest.raises(vmafhip.Error, match="forked"):
                scorer.finish()
            del scorer
            gc.collect()
            status = int(score(*frames) != wanted)
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    assert scorer.finish().frames == wanted.frames[:1]
