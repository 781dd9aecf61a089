# SPDX-License-Identifier: LGPL-2.1-or-later
"""Scores two videos whose frames the library pairs, as it does for the filter."""

import itertools
from collections import deque
from collections.abc import Iterator
from ctypes import c_bool, c_int64

from . import _native as c
from ._errors import Error
from ._frames import Video
from ._input import first_frame
from ._options import Checked
from ._pictures import Picture
from ._run import Run, configure
from ._scores import Scores


def _pictures(run: Run, side: int, video: Video, first: Picture) -> Iterator[Picture]:
    rest = (
        run.read(side, n, frame, video.reuses_memory) for n, frame in enumerate(video.frames, 1)
    )
    return itertools.chain([first], rest)


def _score_pairs(run: Run, sources: list[Iterator[Picture]]) -> None:
    check, scorer = run.bridge.check, run.scorer
    shown: tuple[deque[Picture], deque[Picture]] = (deque(), deque())
    lent: deque[tuple[c_bool, Picture, Picture]] = deque()
    run.bridge.lent += [shown, lent]
    number, oldest, is_flushed = c_int64(), 0, False
    while (answer := check(c.lib.vmafhip_match(scorer, number))) != c.MATCHES_END:
        while oldest < number.value and shown[c.REFERENCE]:
            shown[c.REFERENCE].popleft()
            oldest += 1
        if answer in (c.SHOW_DISTORTED, c.SHOW_REFERENCE):
            picture = next(sources[answer], None)
            if picture:
                shown[answer].append(picture)
            frame, time = (picture.frame, picture.time) if picture else (None, 0)
            check(c.lib.vmafhip_show(scorer, frame, time))
            continue
        ours = shown[c.DISTORTED].popleft()
        if answer == c.MATCHED:
            theirs, released = shown[c.REFERENCE][0], c_bool()
            lent.append((released, ours, theirs))
            release = c.lib.vh_bridge_release
            check(
                c.lib.vmafhip_lend(scorer, ours.frame, theirs.frame, ours.time, release, released)
            )
        elif answer == c.UNMATCHED and not is_flushed:
            is_flushed = check(c.lib.vmafhip_flush(scorer)) == 0
        while run.receive(wait=False):
            pass
        while lent and lent[0][0].value:
            lent.popleft()
    if not is_flushed:
        check(c.lib.vmafhip_flush(scorer))
    while run.receive(wait=True):
        pass


def score_videos(videos: list[Video], metrics: list[str], options: Checked) -> Scores:
    run = Run(metrics, options, configure(options, matches=True))
    try:
        try:
            frames = [first_frame(side, video) for side, video in enumerate(videos)]
            run.prepare(frames, [video.frame_rate for video in videos])
            firsts = [run.read(s, 0, frames[s], videos[s].reuses_memory) for s in range(2)]
            run.start([video.is_one_frame for video in videos])
            _score_pairs(run, [_pictures(run, s, videos[s], firsts[s]) for s in range(2)])
        except Error as error:
            run.salvage(error)
            raise
        return run.finish()
    finally:
        run.bridge.close()
