# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the caller's objects are: one frame or many, and which planes a frame has."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from ._arrays import Array, as_array, is_array, on_host
from ._errors import InputError
from ._native import MAX_SIDE

_CHANNELS = (1, 3, 4)
# Pillow's modes whose arrays hold what they seem to, with their depths.
_MODES = {"L": 8, "RGB": 8, "RGBA": 8, "I;16": 16, "I;16L": 16, "I;16B": 16}


class Planes(NamedTuple):
    kind: str  # gray, yuv or rgb. YUV has three planes, or luma and interleaved chroma.
    arrays: list[Array]
    depth: int | None = None  # if the frame knows its own


@dataclass(frozen=True)
class Video:
    frames: Iterator[Any]
    is_one_frame: bool = False
    reuses_memory: bool = False  # the next frame may overwrite this one
    frame_rate: float | None = None


def is_vapoursynth(source: object, name: str = "VideoFrame") -> bool:
    return isinstance(source, getattr(sys.modules.get("vapoursynth"), name, ()))


def _is_pillow(source: object) -> bool:
    return isinstance(source, getattr(sys.modules.get("PIL.Image"), "Image", ()))


def _shape_of(source: Any) -> tuple[int, ...]:
    """Without reading an array that is on a GPU or in a file."""
    if not is_array(source) or _is_pillow(source):
        return ()
    return tuple(source.shape if hasattr(source, "shape") else as_array(source).shape)


def _is_one_frame(items: tuple[Any, ...] | list[Any], layout: str | None) -> bool:
    """Planes and gray frames both have two axes."""
    shapes = [_shape_of(item) for item in items] if len(items) in (2, 3) else [()]
    if len(shapes[0]) != 2 or layout == "gray":
        return False
    if len(set(shapes)) > 1 or layout == "yuv":
        return True
    if len(shapes) == 3 and not layout:
        raise InputError(
            "three arrays of one size may be planes or gray frames: "
            "give layout='yuv', 'rgb' or 'gray'"
        )
    return len(shapes) == 3


def _are_stacks_of_planes(items: tuple[Any, ...] | list[Any]) -> bool:
    """Only smaller chroma tells these from three frames."""
    luma, cb, cr = [_shape_of(item) for item in items] if len(items) == 3 else [()] * 3
    return len(luma) in (3, 4) and luma != cb == cr and luma[:-2] == cb[:-2]


def _is_stack(shape: tuple[int, ...], layout: str | None) -> bool:
    if len(shape) == 3 and layout == "gray":
        return 1 not in (shape[0], shape[2])
    return len(shape) == 4


def open_video(source: Any, layout: str | None) -> Video:
    if is_vapoursynth(source, "VideoNode"):
        return Video(
            source.frames(close=False), source.num_frames == 1, frame_rate=float(source.fps) or None
        )
    if isinstance(source, tuple | list):
        if _are_stacks_of_planes(source):
            stacks = [as_array(stack) for stack in source]
            count = stacks[0].shape[0]
            return Video((tuple(stack[n] for stack in stacks) for n in range(count)), count == 1)
        if not _is_one_frame(source, layout):
            return Video(iter(source), len(source) == 1)
    elif is_array(source):
        shape = _shape_of(source)
        if _is_stack(shape, layout):
            stack = source if hasattr(source, "dtype") else as_array(source)
            return Video((stack[n] for n in range(shape[0])), shape[0] == 1)
    elif not is_vapoursynth(source):
        try:
            return Video(iter(source), reuses_memory=True)
        except TypeError:
            raise InputError(f"it must be a file's name or frames, not {source!r:.60}") from None
    return Video(iter([source]), is_one_frame=True)


def _from_channels(channels: list[Array], layout: str | None, depth: int | None) -> Planes:
    if len(channels) == 1 and layout != "yuv":
        return Planes("gray", channels, depth)
    if len(channels) == 1 or layout == "gray":
        raise InputError(f"a picture of {len(channels)} channel(s) is not {layout}")
    if layout == "bgr":
        channels[:3] = channels[2::-1]
    return Planes("yuv" if layout == "yuv" else "rgb", channels, depth)


def _split_picture(picture: Array, layout: str | None, depth: int | None) -> Planes:
    if picture.ndim == 4 and picture.shape[0] == 1:
        picture = picture[0]
    shape = picture.shape
    if len(shape) == 2:
        return _from_channels([picture], layout, depth)
    if len(shape) == 3 and shape[2] in _CHANNELS:
        return _from_channels([picture[:, :, c] for c in range(shape[2])], layout, depth)
    if len(shape) == 3 and shape[0] in _CHANNELS:
        return _from_channels([picture[c] for c in range(shape[0])], layout, depth)
    raise InputError(
        f"an array of shape {shape} is no picture, which is (height, width), or that with 1, 3 or "
        "4 channels first or last. For a stack of gray frames, give layout='gray'."
    )


def _split(frame: Any, layout: str | None) -> Planes:
    if isinstance(frame, tuple | list):
        arrays = [as_array(plane) for plane in frame]
        if len(arrays) == 3:
            arrays = [a[0] if a.ndim == 3 and a.shape[0] == 1 else a for a in arrays]
        is_interleaved = len(arrays) == 2 and layout in (None, "yuv")
        if len(arrays) not in (1, 3) and not is_interleaved:
            raise InputError(f"a frame has 1 or 3 planes, or YUV has 2, but not {len(arrays)}")
        return _from_channels(arrays, layout or (None if len(arrays) == 1 else "yuv"), None)
    if is_vapoursynth(frame):
        if frame.closed:
            raise InputError("the VapourSynth frame is closed")
        arrays = [as_array(frame[plane]) for plane in range(frame.format.num_planes)]
        depth = frame.format.bits_per_sample if arrays[0].dtype.kind == "u" else None
        return Planes(frame.format.color_family.name.lower(), arrays, depth)
    if _is_pillow(frame):
        if frame.mode not in _MODES or "transparency" in frame.info:
            raise InputError(f"convert this image of mode {frame.mode} to RGB or RGBA first")
        return _split_picture(as_array(frame), None, _MODES[frame.mode])
    return _split_picture(as_array(frame), layout, None)


def _drop_alpha(planes: Planes, depth: int | None) -> Planes:
    alpha = on_host(planes.arrays[3])
    opaque = (
        1 if alpha.dtype.kind == "f" else 255 if alpha.itemsize == 1 else 2 ** (depth or 16) - 1
    )
    if not (alpha == opaque).all():
        raise InputError(
            "the fourth channel is not opaque alpha. Leave it out, or score the picture's file, "
            "where alpha counts. For four gray frames, give layout='gray'."
        )
    return planes._replace(arrays=planes.arrays[:3])


def split(frame: Any, layout: str | None, depth: int | None) -> Planes:
    planes = _split(frame, layout)
    return _drop_alpha(planes, depth) if len(planes.arrays) == 4 else planes


def describe(planes: Planes) -> str:
    shapes = ", ".join(f"{array.dtype} {array.shape}" for array in planes.arrays)
    return f"{planes.kind} of {shapes}" + (f" at {planes.depth} bits" if planes.depth else "")


def check_planes(planes: Planes) -> None:
    first, *others = planes.arrays
    wanted = [2, 3] if len(others) == 1 else [2] * len(planes.arrays)
    if [array.ndim for array in planes.arrays] != wanted or (
        wanted == [2, 3] and others[0].shape[2] != 2
    ):
        raise InputError(
            "a plane is (height, width), and interleaved chroma (height, width, 2), but this is "
            + describe(planes)
        )
    if not 0 < min(first.shape) <= max(first.shape) <= MAX_SIDE:
        raise InputError(f"a side must be 1 to {MAX_SIDE} pixels, but this is {describe(planes)}")
    alike = planes.arrays if planes.kind == "rgb" else others
    if any(a.dtype != first.dtype for a in others) or any(a.shape != alike[0].shape for a in alike):
        raise InputError(f"the planes do not agree: {describe(planes)}")
