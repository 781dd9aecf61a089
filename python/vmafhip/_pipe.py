# SPDX-License-Identifier: LGPL-2.1-or-later
"""Frames as a stream for the command's standard input, where the other input is a file."""

import itertools
import shlex
from collections.abc import Iterator
from typing import Any

import numpy as np

from . import _native as c
from ._arrays import on_host
from ._errors import InputError
from ._frames import Video
from ._input import blame, first_frame, open_input
from ._options import Checked, of_side
from ._pictures import colour_of, tags_of

_CHROMAS = ("420", "422", "444")
_FLAGS_OF_TAGS = {"primaries": "-color_primaries", "siting": "-chroma_sample_location"}


class Pipe:
    def __init__(self, side: int, video: Video, options: Checked) -> None:
        first = first_frame(side, video)
        self._frames = itertools.chain([first], video.frames)
        self.input = own = open_input(side, first, options)
        if not own.own_depth:
            raise InputError(f"{own.role} floats need the file's bits, such as depth=8")
        self._rate = of_side(options, "frame_rate", side) or video.frame_rate
        self._tags = tags_of(c.Bridge(), own, colour_of(own, "yuv", options))
        # The command reads a PPM or a PGM as a still.
        self._is_still = video.is_one_frame and own.kind != "yuv" and not own.is_clip

    def _pixel_format(self) -> str:
        own = self.input
        family = {"rgb": "gbrp", "gray": "gray"}.get(
            own.kind
        ) or f"yuv{_CHROMAS[own.format.chroma]}p"
        return family + (f"{own.format.depth}le" if own.format.depth > 8 else "")

    def flags(self) -> str:
        own, tags = self.input, self._tags
        flags: dict[str, object] = {"-f": "ppm_pipe" if own.kind == "rgb" else "pgm_pipe"}
        if not self._is_still:
            size = f"{own.format.width}x{own.format.height}"
            flags = {"-f": "rawvideo", "-s": size, "-pix_fmt": self._pixel_format()}
        flags |= {"-framerate": self._rate, "-color_trc": tags.transfer}
        if own.kind != "rgb":
            flags |= {"-color_range": tags.range, "-colorspace": tags.matrix}
        for tag, _, name in (item.partition("=") for item in own.own_colour):
            flags |= {_FLAGS_OF_TAGS[tag]: name} if tag in _FLAGS_OF_TAGS else {}
        return shlex.join(str(word) for pair in flags.items() if pair[1] for word in pair)

    def _bytes(self, frame: Any) -> bytes:
        own, depth = self.input, self.input.format.depth
        planes = [on_host(plane) for plane in own.read(frame)]
        if len(planes) == 2:
            planes = [planes[0], planes[1][:, :, 0], planes[1][:, :, 1]]
        if own.format.shift:
            planes = [plane.astype(np.uint16) >> own.format.shift for plane in planes]
        own.check_range([*planes])
        if self._is_still:
            magic = "P6" if own.kind == "rgb" else "P5"
            header = f"{magic} {own.format.width} {own.format.height} {2**depth - 1}\n"
            return (
                header.encode() + np.dstack(planes).astype(">u2" if depth > 8 else "u1").tobytes()
            )
        if own.kind == "rgb":
            planes = [planes[1], planes[2], planes[0]]
        return b"".join(
            p.astype("<u2" if depth > 8 else "u1", copy=False).tobytes() for p in planes
        )

    def __iter__(self) -> Iterator[bytes]:
        for number, frame in enumerate(self._frames):
            try:
                data = self._bytes(frame)
            except InputError as error:
                raise blame(self.input.side, number, error) from error.__cause__
            yield data
