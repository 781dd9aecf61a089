# SPDX-License-Identifier: LGPL-2.1-or-later
"""A scorer that is given one pair at a time."""

from __future__ import annotations

import ctypes
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, Unpack

import numpy as np

from . import _native as c
from ._arrays import HostArray
from ._errors import Error
from ._options import Options, check, choose, metric_names, refuse, words
from ._run import Run, configure
from ._scores import Scores, pass_on_advice


def _copy_plane(result: c.Scores, plane: int, dtype: type[Any]) -> HostArray:
    halved = 1 if plane else 0
    shape = ((result.map_height + halved) >> halved, (result.map_width + halved) >> halved)
    stride, size = result.map_linesize[plane], np.dtype(dtype).itemsize
    length = stride * (shape[0] - 1) + shape[1] * size
    memory = (ctypes.c_uint8 * length).from_address(result.map[plane])
    return np.array(np.ndarray(shape, dtype, memoryview(memory), 0, (stride, size)), order="C")


class Scorer:
    """Scores each pair as it is given, for a loop such as an encoder's.

        with vmafhip.Scorer(["vmaf"]) as scorer:
            for distorted, reference in pairs:
                scorer.add(distorted, reference)
            scores = scorer.finish()

    With `map`, each frame's result has that metric's map as "map". Any thread may call it.
    """

    __module__ = "vmafhip"

    def __init__(
        self,
        metrics: str | Sequence[str] | None = None,
        *,
        map: str | None = None,
        map_style: Literal["float", "gray", "heat", "overlay"] = "float",
        **options: Unpack[Options],
    ) -> None:
        checked = check(options)
        refuse(checked, ("pair", "match", "shortest", "flags"), "is an option of score() alone")
        config = configure(checked, matches=False)
        if map is not None:
            config.map = c.encode("|".join(words("map", map)))
            config.map_style = c.MAP_STYLES.index(choose("map_style", map_style, c.MAP_STYLES))
        self._map_style = map_style if config.map else None
        self._run = Run(metric_names(metrics), checked, config)
        self._lock = threading.Lock()
        self._keys: list[str] = []
        self._count = 0
        self._is_started = self._is_flushed = False

    @contextmanager
    def _open_run(self) -> Iterator[Run]:
        if os.getpid() != self._run.bridge.owner:
            raise Error("the scorer belongs to the process that this one was forked from")
        with self._lock:
            if not self._run.bridge.close.alive:
                raise Error("the scorer is closed")
            yield self._run

    @contextmanager
    def _closing_on_failure(self) -> Iterator[None]:
        try:
            yield
        except Error as error:
            self._run.salvage(error)
            self._run.bridge.close()
            raise

    def _receive(self, wait: bool) -> list[dict[str, Any]]:
        frames, result = [], self._run.result
        while self._run.receive(wait):
            if not result.scored:
                continue
            self._keys = self._keys or [os.fsdecode(key) for key in result.keys[: result.count]]
            frame: dict[str, Any] = {"frameNum": result.frame}
            frame.update(zip(self._keys, result.values[: result.count], strict=True))
            if self._map_style in ("heat", "overlay"):
                frame["map"] = tuple(_copy_plane(result, p, np.uint8) for p in range(3))
            elif self._map_style:
                dtype = np.float32 if self._map_style == "float" else np.uint8
                frame["map"] = _copy_plane(result, 0, dtype)
            frames.append(frame)
        return frames

    def add(self, distorted: object, reference: object, wait: bool = False) -> list[dict[str, Any]]:
        """Queues a pair, and returns the results that have come in since the last call.

        The frames may be changed or freed as soon as it returns. With `wait`, it returns every
        result that needs no later frame. A frame of a wrong shape or type is refused, and the
        scorer goes on without that pair.
        """
        with self._open_run() as run:
            if self._is_flushed:
                raise Error("the scorer is flushed, and takes no more frames")
            if not self._is_started:
                run.prepare([distorted, reference], [None, None])
            ours = run.read(c.DISTORTED, self._count, distorted, copies=False)
            theirs = run.read(c.REFERENCE, self._count, reference, copies=False)
            check = run.bridge.check
            with self._closing_on_failure():
                if not self._is_started:
                    self._is_started = True
                    run.start([False, False])
                    check(c.lib.vh_bridge_compare(run.bridge.handle, ours.frame, theirs.frame))
                self._count += 1
                check(c.lib.vmafhip_submit(run.scorer, ours.frame, theirs.frame, ours.time))
                return self._receive(wait)

    def _flush(self) -> list[dict[str, Any]]:
        with self._closing_on_failure():
            if self._is_started and not self._is_flushed:
                self._run.bridge.check(c.lib.vmafhip_flush(self._run.scorer))
            self._is_flushed = True
            return self._receive(wait=True) if self._is_started else []

    def flush(self) -> list[dict[str, Any]]:
        """Ends the video, and returns the last frames' results."""
        with self._open_run():
            return self._flush()

    def finish(self) -> Scores:
        """Ends the video, judges the gates and the doubts, and closes the scorer."""
        with self._open_run() as run:
            self._flush()
            try:
                scores = run.finish()
            finally:
                run.bridge.close()
        return pass_on_advice(scores)

    def close(self) -> None:
        """Frees its threads and its memory."""
        if os.getpid() == self._run.bridge.owner:
            with self._lock:
                self._run.bridge.close()

    def __enter__(self) -> Scorer:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
