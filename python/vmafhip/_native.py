# SPDX-License-Identifier: LGPL-2.1-or-later
"""vmafhip.h and native/bridge.h, for ctypes. Each call releases the GIL."""

import errno
import os
import weakref
from ctypes import (
    CDLL,
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_ssize_t,
    c_uint,
    c_uint8,
    c_uint64,
    c_void_p,
)
from typing import Any

from ._errors import Error, InputError
from ._programs import PREFIX

MAX_SIDE = 16384
DEVICE_BEST = -1
DISTORTED, REFERENCE = range(2)
ROLES = ("distorted", "reference")
CHROMA_420, CHROMA_422, CHROMA_444, CHROMA_NONE = range(4)
PLANAR, INTERLEAVED_UV = range(2)
PAIR_AS_GIVEN, PAIR_AUTO, PAIR_BY_TIME, PAIR_NOT_LATER, PAIR_BY_INDEX = range(5)
END_DOUBT, END_PASS, END_STOP = range(3)
SHOW_DISTORTED, SHOW_REFERENCE, MATCHED, UNMATCHED, MATCHES_END, TOO_EARLY = range(6)
BACKENDS = ("auto", "hip", "cuda", "cpu", "gpu")
MAP_STYLES = ("heat", "overlay", "gray", "float")


def _fields(*groups: tuple[Any, str]) -> list[tuple[str, Any]]:
    return [(name, kind) for kind, names in groups for name in names.split()]


class Format(Structure):
    _fields_ = _fields((c_int, "width height depth shift chroma packing"))


class Tags(Structure):
    _fields_ = _fields((c_uint8, "range matrix transfer fields"))


class Frame(Structure):
    _fields_ = _fields(
        (c_void_p * 3, "data"),
        (c_ssize_t * 3, "linesize"),
        (c_uint64, "id"),
        (c_bool, "on_device"),
        (c_void_p, "cuda_stream"),
        (c_void_p * 3, "rgb"),
        (c_ssize_t * 3, "rgb_linesize"),
        (POINTER(Format), "format"),
        (Tags, "tags"),
        (c_void_p, "alpha"),
        (c_ssize_t, "alpha_linesize"),
        (c_uint64 * 6, "reserved"),
    )


class Config(Structure):
    _fields_ = _fields(
        (c_char_p, "model feature preset"),
        (c_bool, "libvmaf_compatible"),
        (c_int, "backend device n_threads frames_in_flight"),
        (c_double, "device_timeout"),
        (c_uint, "n_subsample"),
        (c_bool, "disable_guard"),
        (c_int64, "first_frame start_frame end_frame"),
        (c_char_p, "pool fail_below fail_above log_format"),
        (c_bool, "max_precision"),
        (c_void_p * 2, "messages"),
        (c_bool, "strict may_stop_early"),
        (c_char_p, "title_id"),
        (c_double, "title_end"),
        (c_char_p, "scale"),
        (c_int, "width height"),
        (c_bool, "pair_by_content"),
        (c_int, "map_style"),
        (c_char_p, "map"),
        (c_int, "pairing ending align"),
        (c_int64, "first_reference"),
        (c_char_p, "match allow"),
        (c_bool, "names_flags"),
        (c_uint64 * 32, "reserved"),
    )


class Source(Structure):
    _fields_ = _fields(
        (c_double, "frame_rate pixel_aspect"),
        (c_bool, "is_picture rate_is_invented"),
        (c_uint64 * 4, "reserved"),
    )


class Inputs(Structure):
    _fields_ = _fields(
        (Format, "distorted reference"),
        (c_bool, "hdr"),
        (c_void_p, "cuda_context"),
        (c_char_p, "log_path"),
        (c_void_p, "share_with"),
        (c_char_p, "distorted_colour reference_colour"),
        (c_int, "distorted_rgb_depth reference_rgb_depth"),
        (c_double, "frame_rate"),
        (Source, "distorted_source reference_source"),
        (c_int, "n_rungs"),
        (c_bool, "distorted_has_alpha reference_has_alpha"),
        (c_uint64 * 16, "reserved"),
    )


class Scores(Structure):
    _fields_ = _fields(
        (c_int64, "frame"),
        (c_bool, "scored"),
        (c_int, "count"),
        (POINTER(c_char_p), "keys"),
        (POINTER(c_double), "values"),
        (c_void_p, "texts json"),
        (c_void_p * 3, "map"),
        (c_ssize_t * 3, "map_linesize"),
        (c_int, "map_width map_height map_left map_top"),
        (c_uint64 * 16, "reserved"),
    )


_FRAME = POINTER(Frame)
# The result, then the parameters.
_CALLS: dict[str, list[Any]] = {
    "vmafhip_version": [c_char_p],
    "vmafhip_sees_colour": [c_bool, c_void_p],
    "vmafhip_start": [c_int, c_void_p, POINTER(Inputs)],
    "vmafhip_match": [c_int, c_void_p, POINTER(c_int64)],
    "vmafhip_show": [c_int, c_void_p, _FRAME, c_double],
    "vmafhip_submit": [c_int, c_void_p, _FRAME, _FRAME, c_double],
    "vmafhip_lend": [c_int, c_void_p, _FRAME, _FRAME, c_double, c_void_p, POINTER(c_bool)],
    "vmafhip_flush": [c_int, c_void_p],
    "vmafhip_receive": [c_int, c_void_p, c_bool, POINTER(Scores)],
    "vmafhip_record_error": [None, c_void_p, c_char_p],
    "vmafhip_finish": [c_int, c_void_p],
    "av_color_space_name": [c_char_p, c_int],
    "av_color_transfer_name": [c_char_p, c_int],
    "av_color_primaries_name": [c_char_p, c_int],
    "av_chroma_location_name": [c_char_p, c_int],
    "vh_bridge_new": [c_void_p],
    "vh_bridge_free": [None, c_void_p],
    "vh_bridge_error": [c_char_p, c_void_p],
    "vh_bridge_create": [c_int, c_void_p, POINTER(Config), POINTER(c_char_p)],
    "vh_bridge_primary_context": [c_int, c_void_p, c_int, POINTER(c_void_p)],
    "vh_bridge_compare": [c_int, c_void_p, _FRAME, _FRAME],
    "vh_bridge_log": [c_char_p, c_void_p],
    "vh_bridge_rows": [None, c_void_p, c_void_p],
    "vh_bridge_pool": [c_int, c_void_p, c_void_p, c_int64, c_char_p, POINTER(c_double)],
    "vh_bridge_read_tags": [c_int, c_void_p, c_char_p, POINTER(Tags)],
    "vh_bridge_rgb_to_yuv": [c_int, c_void_p, c_int, c_int, _FRAME],
}


def _load() -> CDLL:
    try:
        # By its path, so that another one on the loader's path is not taken.
        CDLL(str(PREFIX / "lib/libvmafhip.so.2"))
        bridge = CDLL(str(PREFIX / "lib/vmaf-hip/libvmafhip-python.so"))
    except OSError as error:
        raise ImportError(
            f"vmafhip cannot load its libraries: {error}. Its wheel needs the shared libraries of "
            "the system that built it: install the one that is named, or run `make wheel` here."
        ) from error
    for name, (result, *parameters) in _CALLS.items():
        call = getattr(bridge, name)
        call.restype, call.argtypes = result, parameters
    return bridge


lib = _load()


def encode(text: str | None) -> bytes | None:
    if text is not None and "\0" in text:
        raise InputError(f"{text!r} holds a NUL")
    return None if text is None else os.fsencode(text)


def _free(handle: int, owner: int, lent: list[Any]) -> None:
    # A forked child has none of the threads that this would wait for.
    if os.getpid() == owner:
        lib.vh_bridge_free(handle)
    lent.clear()


class Bridge:
    """Owns a VhBridge, and keeps whatever is put in `lent` until the library has let go of it."""

    def __init__(self) -> None:
        self.handle: int = lib.vh_bridge_new()
        if not self.handle:
            raise MemoryError
        self.lent: list[Any] = []
        self.owner = os.getpid()
        self.close = weakref.finalize(self, _free, self.handle, self.owner, self.lent)
        self.close.atexit = False  # a daemon thread may still be in a call then

    def cause(self, status: int) -> str:
        text: bytes = lib.vh_bridge_error(self.handle)
        return text.decode(errors="replace") or os.strerror(-status)

    def check(self, status: int) -> int:
        if status >= 0:
            return status
        is_users = -status in (errno.EINVAL, errno.ENOTSUP, errno.EDOM)
        raise (InputError if is_users else Error)(self.cause(status))
