# SPDX-License-Identifier: LGPL-2.1-or-later
"""An input's planes as the library's frames, with the YUV that the filter would make of RGB."""

from ctypes import pointer
from typing import Any, NamedTuple

import numpy as np

from . import _native as c
from ._arrays import Array, DeviceArray, HostArray, address_of, on_host
from ._input import Input
from ._options import Checked

_FULL_RANGE, _NO_MATRIX = 2, 2
_ALIGNMENT = 64


class Picture(NamedTuple):
    frame: c.Frame
    memory: object  # that the frame points into
    time: float


def _is_readable(plane: Array) -> bool:
    """The library takes any distance between rows, but none between samples."""
    size, strides = plane.itemsize, plane.strides
    steps = (size,) if plane.ndim == 2 else (2 * size, size)
    return (
        strides[1:] == steps
        and abs(strides[0]) >= plane.shape[1] * steps[0]
        and (size == 1 or (plane.dtype.isnative and not (address_of(plane) | strides[0]) & 1))
    )


def _copy_on_host(plane: Array) -> HostArray:
    return np.array(on_host(plane), plane.dtype.newbyteorder("="), order="C")


def _padded_plane(height: int, width: int, depth: int) -> HostArray:
    """libswscale reads and writes whole vectors, beyond a row's end."""
    dtype = np.dtype(np.uint16 if depth > 8 else np.uint8)
    stride = (width * dtype.itemsize // _ALIGNMENT + 2) * _ALIGNMENT
    memory = np.zeros(stride * (height + 2), np.uint8)
    start = -memory.ctypes.data % _ALIGNMENT
    return np.ndarray((height, width), dtype, memory.data, start, (stride, dtype.itemsize))


def colour_of(source: Input, other_kind: str, options: Checked) -> list[str]:
    """Its tags, of which the later count."""
    is_full = source.kind == "gray" and other_kind != "yuv"
    tags = ["range=pc" if is_full else "", *source.own_colour, options.get("colour")]
    # A range for both inputs is meant for the one that is YUV.
    if (source.kind, other_kind) == ("rgb", "yuv"):
        tags += ["range=pc", *(tag for tag in source.own_colour if tag.startswith("range="))]
    return [tag for tag in [*tags, options.get(f"{source.role}_colour")] if tag]


def tags_of(bridge: c.Bridge, source: Input, colour: list[str]) -> c.Tags:
    tags = c.Tags()
    bridge.check(c.lib.vh_bridge_read_tags(bridge.handle, c.encode("|".join(colour)), tags))
    tags.fields = source.fields
    return tags


class Reader:
    """Reads one input for a scorer, given both inputs in the order of their sides."""

    def __init__(
        self, bridge: c.Bridge, side: int, inputs: list[Input], options: Checked, sees_colour: bool
    ) -> None:
        own, other = inputs[side], inputs[1 - side]
        self.input, self._bridge = own, bridge
        self.gpu: int | None = None  # whose frames stay where they are
        self.colour = colour_of(own, other.kind, options)
        self.tags = tags_of(bridge, own, self.colour)
        self.format = own.format
        # Gray is RGB with three equal planes, as in a PNG, unless it stands for a video's luma.
        self._is_rgb = own.kind == "rgb" or (own.kind, other.kind) == ("gray", "rgb")
        self.is_image = self._is_rgb or (
            own.kind == "gray" and other.kind == "gray" and not own.is_clip
        )
        self.rgb_depth = own.format.depth if self.is_image and sees_colour else 0
        if self._is_rgb:
            theirs = tags_of(bridge, other, colour_of(other, own.kind, options))
            self._choose_yuv(other if other.kind == "yuv" else inputs[c.REFERENCE], theirs)
        self._format_pointer = pointer(self.format)

    def _choose_yuv(self, model: Input, tags: c.Tags) -> None:
        """It has the layout and the tags of a YUV partner, else 4:4:4 of the reference's depth."""
        is_yuv = model.kind == "yuv"
        self.format = c.Format(
            self.format.width,
            self.format.height,
            min(depth for depth in (8, 10, 12, 16) if depth >= model.format.depth),
            chroma=model.format.chroma if is_yuv else c.CHROMA_444,
        )
        self.tags.range = tags.range if is_yuv else 0
        self.tags.matrix = tags.matrix if is_yuv else _NO_MATRIX
        if not self.rgb_depth:  # an HDR model reads this YUV
            matrix = c.lib.av_color_space_name(self.tags.matrix).decode()
            self.colour += [
                "range=pc" if self.tags.range == _FULL_RANGE else "range=tv",
                f"matrix={'bt601' if self.tags.matrix == _NO_MATRIX else matrix}",
            ]

    @property
    def can_stay_on_gpu(self) -> bool:
        return not self._is_rgb and not self.rgb_depth

    def _place(self, planes: list[Array], copies: bool) -> list[Array]:
        """All on the GPU or all on the host, in a layout that the library reads."""
        if self.gpu is not None and all(getattr(p, "gpu", None) == self.gpu for p in planes):
            planes = [p.copy() if copies or not _is_readable(p) else p for p in planes]
            if all(isinstance(p, DeviceArray) and _is_readable(p) for p in planes):
                return planes
        return [
            p if isinstance(p, np.ndarray) and not copies and _is_readable(p) else _copy_on_host(p)
            for p in planes
        ]

    def _convert(self, planes: list[Array]) -> tuple[list[Array], list[Array]]:
        """Copies of the RGB planes, and room for the YUV."""
        height, width, depth = self.format.height, self.format.width, self.input.format.depth
        rgb: list[Array] = []
        for plane in planes:
            rgb.append(copy := _padded_plane(height, width, depth))
            copy[...] = on_host(plane)
        self.input.check_range(rgb)
        rows = (height + 1) // 2 if self.format.chroma == c.CHROMA_420 else height
        columns = width if self.format.chroma == c.CHROMA_444 else (width + 1) // 2
        shapes = ((height, width), (rows, columns), (rows, columns))
        return rgb * (3 // len(rgb)), [_padded_plane(*s, self.format.depth) for s in shapes]

    def read(self, source: Any, time: float, copies: bool) -> Picture:
        """With `copies`, the picture does not depend on the source's memory."""
        planes = self.input.read(source)
        if self._is_rgb:
            rgb, planes = self._convert(planes)
        else:
            planes = self._place(planes, copies)
            rgb = planes * 3 if self.rgb_depth else []
        frame = c.Frame()
        frame.format, frame.tags = self._format_pointer, self.tags
        frame.on_device = isinstance(planes[0], DeviceArray)
        data, linesize = frame.data, frame.linesize
        for p, plane in enumerate(planes):
            data[p], linesize[p] = address_of(plane), plane.strides[0]
        for p, plane in enumerate(rgb):
            frame.rgb[p], frame.rgb_linesize[p] = address_of(plane), plane.strides[0]
        if self._is_rgb:
            side, depth = self.input.side, self.input.format.depth
            self._bridge.check(c.lib.vh_bridge_rgb_to_yuv(self._bridge.handle, side, depth, frame))
        return Picture(frame, (planes, rgb, None if copies or self._is_rgb else source), time)
