# SPDX-License-Identifier: LGPL-2.1-or-later
"""One input's frames, checked against its first, and what is known of their samples."""

from typing import Any

import numpy as np

from . import _native as c
from ._arrays import Array, HostArray, on_host
from ._errors import InputError
from ._frames import Planes, Video, check_planes, describe, is_vapoursynth, split
from ._options import Checked, of_side

# A neural decoder overshoots a little. Beyond this, floats are on another scale.
_OVERSHOOT = 0.25
_RGB_DEPTHS = (8, 9, 10, 12, 14, 16)
# A VapourSynth property's tag, FFmpeg's names for its values, and what FFmpeg's numbers add.
_PROPERTIES = {
    "_Matrix": ("matrix", c.lib.av_color_space_name, 0),
    "_Transfer": ("transfer", c.lib.av_color_transfer_name, 0),
    "_Primaries": ("primaries", c.lib.av_color_primaries_name, 0),
    "_ChromaLocation": ("siting", c.lib.av_chroma_location_name, 1),
}


def _colour_of(props: Any) -> list[str]:
    tags = []
    for key, (tag, name_of, shift) in _PROPERTIES.items():
        name = name_of(props[key] + shift) if isinstance(props.get(key), int) else None
        if name not in (None, b"unknown", b"unspecified", b"reserved", b"gbr"):
            tags.append(f"{tag}={name.decode()}")
    # The later property counts the other way round.
    if "_Range" in props:
        tags.append("range=pc" if props["_Range"] == 1 else "range=tv")
    elif "_ColorRange" in props:
        tags.append("range=pc" if props["_ColorRange"] == 0 else "range=tv")
    return tags


def _chroma_of(planes: Planes) -> int:
    if planes.kind != "yuv":
        return c.CHROMA_NONE if planes.kind == "gray" else c.CHROMA_444
    height, width = planes.arrays[0].shape
    layouts = {
        ((height + 1) // 2, (width + 1) // 2): c.CHROMA_420,
        (height, (width + 1) // 2): c.CHROMA_422,
        (height, width): c.CHROMA_444,
    }
    if planes.arrays[1].shape[:2] not in layouts:
        raise InputError(
            f"its chroma must be {' or '.join(map(str, layouts))}, but this is {describe(planes)}"
        )
    return layouts[planes.arrays[1].shape[0], planes.arrays[1].shape[1]]


def _depth_of(planes: Planes, given: int | None) -> int | None:
    """None for floats that may take any."""
    dtype = planes.arrays[0].dtype
    if dtype.kind == "f" and planes.kind == "yuv":
        raise InputError("YUV must be integers, since floats have no one scale")
    if dtype.kind == "f":
        return given
    if dtype == np.uint8:
        return 8
    if dtype.kind not in "iu" or dtype.itemsize != 2:
        raise InputError(f"samples must be uint8, uint16, int16 or floats, not {dtype}")
    depth = planes.depth or given
    # A wrong guess would give a score that looks right.
    if not depth or not 8 < depth <= (16 if dtype.kind == "u" else 15):
        raise InputError(
            f"{dtype} needs the bits of its samples, such as depth=10: "
            "9 to 16 for uint16, and 9 to 15 for int16"
        )
    return depth


def _signature(planes: Planes) -> object:
    return planes.kind, planes.depth, [(array.shape, array.dtype) for array in planes.arrays]


class Input:
    """Made from the first frame. `settle` then adds what depends on the other input."""

    def __init__(self, side: int, frame: Any, options: Checked) -> None:
        self.side, self.role = side, c.ROLES[side]
        self._layout, self._given_depth = (of_side(options, n, side) for n in ("layout", "depth"))
        first = split(frame, self._layout, self._given_depth)
        check_planes(first)
        self._signature, self._description = _signature(first), describe(first)
        self.kind = first.kind
        self.gpu: int | None = getattr(first.arrays[0], "gpu", None)
        self.is_float = first.arrays[0].dtype.kind == "f"
        self.own_depth = _depth_of(first, self._given_depth)
        height, width = first.arrays[0].shape
        self.format = c.Format(width, height, self.own_depth or 16, chroma=_chroma_of(first))
        if self.kind == "rgb" and self.format.depth not in _RGB_DEPTHS:
            raise InputError(f"RGB must have one of the depths {_RGB_DEPTHS}")
        if len(first.arrays) == 2:
            self._find_interleaving(first)
        if self.gpu is not None and not self.format.shift:
            self.check_range(first.arrays)  # the library sees only those in host memory

        self.is_clip = is_vapoursynth(frame)
        props = frame.props if self.is_clip else {}
        self.own_colour = _colour_of(props)
        self.fields = {1: 2, 2: 1}.get(props.get("_FieldBased", 0), 0)
        self.pixel_aspect = props.get("_SARNum", 0) / (props.get("_SARDen") or 1)

    def _find_interleaving(self, first: Planes) -> None:
        """P010 and its kin fill the high bits, where chroma is far above the depth's peak."""
        self.format.packing = c.INTERLEAVED_UV
        if 8 < self.format.depth < 16 and self._exceeds_depth(first.arrays[1]):
            self.format.shift = 16 - self.format.depth

    def _exceeds_depth(self, plane: Array) -> bool:
        samples = on_host(plane)
        return bool(samples.view(samples.dtype.str.replace("i", "u")).max() >> self.format.depth)

    def check_range(self, planes: list[Array]) -> None:
        if 8 < self.format.depth < 16 and any(map(self._exceeds_depth, planes)):
            raise InputError(f"its samples exceed {self.format.depth} bits")

    def settle(self, other_kind: str, other_depth: int | None) -> None:
        """Floats take the other's depth, so that x / 255 equals x, but RGB keeps more for YUV."""
        if not self.own_depth and other_depth and (self.kind, other_kind) != ("rgb", "yuv"):
            self.format.depth = other_depth

    def _quantise(self, plane: HostArray) -> HostArray:
        lowest, highest = plane.min(), plane.max()
        if not (lowest >= -_OVERSHOOT and highest <= 1 + _OVERSHOOT):
            raise InputError(f"floats must be from 0 to 1, but these are {lowest} to {highest}")
        scaled = np.clip(plane, 0, 1).astype(np.float32) * np.float32(2**self.format.depth - 1)
        return np.asarray(np.rint(scaled), np.uint16 if self.format.depth > 8 else np.uint8)

    def read(self, frame: Any) -> list[Array]:
        """Its planes, as integers."""
        planes = split(frame, self._layout, self._given_depth)
        if _signature(planes) != self._signature:
            raise InputError(
                f"it is {describe(planes)}, but the first was {self._description}. "
                "Score pictures that differ so in calls of their own."
            )
        if self.is_float:
            return [self._quantise(on_host(plane)) for plane in planes.arrays]
        return planes.arrays


def blame(side: int, number: int, error: InputError) -> InputError:
    return InputError(f"{c.ROLES[side]} frame {number}: {error}")


def open_input(side: int, frame: Any, options: Checked) -> Input:
    try:
        return Input(side, frame, options)
    except InputError as error:
        raise blame(side, 0, error) from error.__cause__


def first_frame(side: int, video: Video) -> Any:
    for frame in video.frames:
        return frame
    raise InputError(f"the {c.ROLES[side]} input has no frame")
