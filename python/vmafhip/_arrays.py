# SPDX-License-Identifier: LGPL-2.1-or-later
"""Any library's array as NumPy's, or as a place in an NVIDIA GPU's memory."""

import contextlib
import sys
from ctypes import (
    POINTER,
    PYFUNCTYPE,
    Structure,
    c_char_p,
    c_int32,
    c_int64,
    c_uint8,
    c_uint16,
    c_uint64,
    c_void_p,
    py_object,
    pythonapi,
)
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

HostArray = NDArray[Any]

# DLPack's numbers
_CPU, _CUDA, _PINNED = 1, 2, 3
_KINDS = {0: "i", 1: "u"}
_LEGACY_DEFAULT_STREAM = 1


class _Tensor(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


_open_capsule = PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", pythonapi))


def _is_torch(source: object) -> bool:
    return isinstance(source, getattr(sys.modules.get("torch"), "Tensor", ()))


class DeviceArray:
    """Integers on an NVIDIA GPU, which are ready for any work on its legacy default stream."""

    def __init__(self, source: Any, capsule: object, tensor: _Tensor) -> None:
        # The capsule is never consumed, so it keeps the memory and frees it by itself.
        self.source, self._capsule = source, capsule
        self.gpu: int = tensor.device_id
        self.address: int = (tensor.data or 0) + tensor.byte_offset
        self.dtype = np.dtype(f"{_KINDS[tensor.code]}{tensor.bits // 8}")
        self.itemsize = self.dtype.itemsize
        self.ndim: int = tensor.ndim
        self.shape: tuple[int, ...] = tuple(tensor.shape[: self.ndim])
        steps = [1] * self.ndim
        for axis in range(self.ndim - 1, 0, -1):
            steps[axis - 1] = steps[axis] * self.shape[axis]
        steps = tensor.strides[: self.ndim] if tensor.strides else steps
        self.strides = tuple(step * self.itemsize for step in steps)

    def __getitem__(self, index: Any) -> "Array":
        return as_array(self.source[index])

    def copy(self) -> "Array":
        if _is_torch(self.source):
            return as_array(self.source.clone(memory_format=sys.modules["torch"].contiguous_format))
        return as_array(self.source.copy()) if hasattr(self.source, "copy") else on_host(self)


Array = HostArray | DeviceArray


def _download(source: Any) -> HostArray:
    for method in ("cpu", "get"):  # PyTorch's and CuPy's
        if hasattr(source, method):
            return on_host(as_array(getattr(source, method)()))
    if hasattr(source, "__array__"):
        return np.asarray(source)
    raise InputError(f"cannot copy a {type(source).__name__} from its device to the host")


def _export(source: Any) -> Array:
    # PyTorch exports only from its current device.
    current = sys.modules["torch"].cuda.device_of(source) if _is_torch(source) else None
    with current or contextlib.nullcontext():
        capsule = source.__dlpack__(stream=_LEGACY_DEFAULT_STREAM)
    tensor = _Tensor.from_address(_open_capsule(capsule, b"dltensor"))
    if tensor.code in _KINDS and tensor.bits in (8, 16) and tensor.lanes == 1:
        return DeviceArray(source, capsule, tensor)
    return _download(source)


def is_array(source: object) -> bool:
    names = ("__array_interface__", "__array__", "__dlpack__")
    if any(hasattr(type(source), name) for name in names):
        return True
    try:
        memoryview(source)  # type: ignore[arg-type]
    except TypeError:
        return hasattr(source, "__array_interface__")
    return True


def _convert(source: Any) -> Array:
    if _is_torch(source):
        source = source.detach()
        if source.is_floating_point() and source.element_size() < 4:
            source = source.float()  # NumPy has no bfloat16
    if isinstance(source, np.ndarray) or not hasattr(source, "__dlpack_device__"):
        return np.asarray(source)
    place = source.__dlpack_device__()[0]
    if place in (_CPU, _PINNED):
        return np.asarray(np.from_dlpack(source))
    return _export(source) if place == _CUDA else _download(source)


def as_array(source: Any) -> Array:
    """Without a copy, where that can be."""
    if type(source) in (np.ndarray, DeviceArray):
        return source  # type: ignore[no-any-return]
    if not is_array(source):
        raise InputError(f"a frame must be an array or a tuple of planes, not {source!r:.60}")
    try:
        return _convert(source)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"cannot read a {type(source).__name__} as an array: {error}") from error


def on_host(array: Array) -> HostArray:
    return _download(array.source) if isinstance(array, DeviceArray) else array


def address_of(array: Array) -> int:
    return array.address if isinstance(array, DeviceArray) else int(array.ctypes.data)
