# SPDX-License-Identifier: LGPL-2.1-or-later
"""One scorer of the library, from its creation to its scores."""

import errno
import json
from ctypes import c_char_p, c_void_p
from typing import Any

import numpy as np

from . import _native as c
from ._errors import Error, GateError, InputError
from ._input import blame, open_input
from ._options import Checked, of_side
from ._pictures import Picture, Reader
from ._scores import POSITIONS, Scores, collect

_INVENTED_RATE = 25  # FFmpeg's, for raw video and for pictures
_HDR_TRANSFERS = (16, 18)
_PAIRINGS = {"time": c.PAIR_BY_TIME, "index": c.PAIR_BY_INDEX}


def configure(options: Checked, matches: bool) -> c.Config:
    """With the filter's defaults, but any doubt counts, as in `vmaf-hip score`."""
    width, height = map(int, options.get("size", "0x0").split("x"))
    texts = ("preset", "pool", "fail_below", "fail_above", "allow", "match")
    return c.Config(
        **{name: c.encode(options.get(name)) for name in texts},
        backend=c.BACKENDS.index(options.get("backend", "auto")),
        device=options.get("device", c.DEVICE_BEST),
        n_threads=options.get("n_threads", 0),
        n_subsample=options.get("n_subsample", 1),
        disable_guard=not options.get("guard", True),
        scale=c.encode(options.get("scale", "bicubic")),
        width=width,
        height=height,
        pairing=_PAIRINGS.get(options.get("pair", ""), c.PAIR_AUTO) if matches else c.PAIR_AS_GIVEN,
        pair_by_content=options.get("pair") == "content",
        ending=c.END_STOP if options.get("shortest") else c.END_DOUBT,
        strict=True,
        may_stop_early=True,
    )


class Run:
    def __init__(self, metrics: list[str], options: Checked, config: c.Config) -> None:
        self.bridge, self._options = c.Bridge(), options
        words = (c_char_p * (len(metrics) + 1))(*map(c.encode, metrics))
        status = c.lib.vh_bridge_create(self.bridge.handle, config, words)
        if status < 0:
            raise (Error if status == -errno.ENOMEM else InputError)(self.bridge.cause(status))
        self.scorer = c_void_p.from_address(self.bridge.handle).value
        self.result = c.Scores()
        named = [*(metrics or ([] if config.preset else ["vmaf"])), (config.map or b"").decode()]
        self._names = {word.removeprefix("name=").partition(":")[0] for word in named}
        self.readers: list[Reader] = []
        self._rates: list[float] = []

    def prepare(self, frames: list[Any], rates: list[float | None]) -> None:
        """Learns the inputs from their first frames. Until `start`, that may be done again."""
        inputs = [open_input(side, frames[side], self._options) for side in range(2)]
        for own, other in (inputs, inputs[::-1]):
            own.settle(other.kind, other.own_depth)
        sees_colour = c.lib.vmafhip_sees_colour(self.scorer)
        self.readers = [
            Reader(self.bridge, s, inputs, self._options, sees_colour) for s in range(2)
        ]
        given = [of_side(self._options, "frame_rate", side) or rates[side] for side in range(2)]
        self._rates = [given[side] or given[1 - side] or 0 for side in range(2)]
        if self._options.get("backend") not in ("cpu", "hip"):
            movable = [reader for reader in self.readers if reader.can_stay_on_gpu]
            gpus = [reader.input.gpu for reader in movable if reader.input.gpu is not None]
            for reader in movable:
                reader.gpu = gpus[-1] if gpus else None  # the reference's goes first

    def _check_rate(self, is_hdr: bool) -> None:
        """Without one, the library would take the video for a slow one. cvvdp refuses by itself."""
        for name in sorted(self._names & {"xpsnr", "auto", "vmaf" if is_hdr else "auto"}):
            raise InputError(f"{name} depends on this video's frame rate: give frame_rate")

    def start(self, is_one_frame: list[bool]) -> None:
        is_hdr = any(reader.tags.transfer in _HDR_TRANSFERS for reader in self.readers)
        if not self._rates[0] and not all(is_one_frame):
            self._check_rate(is_hdr)
        context = c_void_p()
        gpus = [reader.gpu for reader in self.readers if reader.gpu is not None]
        if gpus:
            self.bridge.check(c.lib.vh_bridge_primary_context(self.bridge.handle, gpus[0], context))
        inputs = c.Inputs(
            *(reader.format for reader in self.readers),
            hdr=is_hdr,
            cuda_context=context,
            frame_rate=self._rates[0] or (_INVENTED_RATE if all(is_one_frame) else 0),
        )
        for side, (role, reader) in enumerate(zip(c.ROLES, self.readers, strict=True)):
            source = c.Source(
                frame_rate=self._rates[side] or _INVENTED_RATE,
                pixel_aspect=reader.input.pixel_aspect,
                is_picture=is_one_frame[side] and reader.is_image,
                rate_is_invented=not self._rates[side],
            )
            setattr(inputs, f"{role}_source", source)
            setattr(inputs, f"{role}_colour", c.encode("|".join(reader.colour)))
            setattr(inputs, f"{role}_rgb_depth", reader.rgb_depth)
        self.bridge.check(c.lib.vmafhip_start(self.scorer, inputs))

    def read(self, side: int, number: int, frame: Any, copies: bool) -> Picture:
        time = number / (self._rates[side] or _INVENTED_RATE)
        try:
            return self.readers[side].read(frame, time, copies)
        except InputError as error:
            raise blame(side, number, error) from error.__cause__

    def receive(self, wait: bool) -> bool:
        """Whether `result` has another pair's."""
        return self.bridge.check(c.lib.vmafhip_receive(self.scorer, wait, self.result)) > 0

    def _scores(self) -> Scores | None:
        text = c.lib.vh_bridge_log(self.bridge.handle)
        if not text:
            raise MemoryError
        log = json.loads(text.decode(errors="replace"))
        keys = log.pop("keys")
        rows = np.empty((log.pop("rows"), len(POSITIONS) + len(keys)))
        c.lib.vh_bridge_rows(self.bridge.handle, rows.ctypes.data)
        frames = [dict(zip((*POSITIONS, *keys), row, strict=True)) for row in rows.tolist()]
        for frame in frames:
            frame.update({name: int(frame[name]) for name in ("frameNum", "reference_frame")})
            if not self._rates[0]:
                del frame["pts_time"]
        return collect(frames, keys, log, self._options.get("pool", "mean")) if frames else None

    def finish(self) -> Scores:
        """Once the results are received."""
        status = c.lib.vmafhip_finish(self.scorer)
        scores = self._scores()
        if status == 0 and scores:
            return scores
        causes = [self.bridge.cause(status)] if not scores else explain(scores.log, self._options)
        raise (GateError if status == -errno.ERANGE else Error)("\n".join(causes), scores)

    def salvage(self, error: Error) -> None:
        """Gives a failure the scores that are complete."""
        while c.lib.vmafhip_receive(self.scorer, True, self.result) > 0:
            pass
        c.lib.vmafhip_record_error(self.scorer, str(error).encode(errors="replace"))
        c.lib.vmafhip_finish(self.scorer)
        error.scores = self._scores()


def explain(log: dict[str, Any], options: Checked) -> list[str]:
    """The doubts, which the errors only name, and then the errors."""
    allowed = options.get("allow", "").replace(",", "|").split("|")
    doubts = [w for w in log["warnings"] if w["code"] not in ("advice", *allowed)]
    return [*(w["text"] for w in doubts if "all" not in allowed), *log["errors"]]
