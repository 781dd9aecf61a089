# SPDX-License-Identifier: LGPL-2.1-or-later
"""The options of a run, and their checked form."""

import math
import numbers
import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal, TypedDict

from ._errors import InputError
from ._native import BACKENDS, MAX_SIDE

Layout = Literal["rgb", "bgr", "yuv", "gray"]
Rate = float | Fraction


class Options(TypedDict, total=False):
    """All but the last four are the filter's. None stands for the default."""

    preset: str | None
    pool: str | None
    fail_below: str | Mapping[str, float] | None
    fail_above: str | Mapping[str, float] | None
    allow: str | Sequence[str] | None
    backend: Literal["auto", "hip", "cuda", "cpu", "gpu"] | None
    device: int | None
    n_threads: int | None
    n_subsample: int | None
    size: str | None
    scale: str | None
    guard: bool | None
    colour: str | Mapping[str, str] | None
    distorted_colour: str | Mapping[str, str] | None
    reference_colour: str | Mapping[str, str] | None
    pair: Literal["auto", "time", "index", "content"] | None
    match: str | Mapping[str, object] | None
    shortest: bool | None

    # What arrays do not say of themselves: one value, or the distorted's and the reference's.
    depth: int | tuple[int | None, int | None] | None
    layout: Layout | tuple[Layout | None, Layout | None] | None
    frame_rate: Rate | tuple[Rate | None, Rate | None] | None
    # Further arguments for `vmaf-hip score`.
    flags: Sequence[str] | None


Checked = dict[str, Any]
OF_ARRAYS = ("depth", "layout", "frame_rate")
_MOST = 2**31 - 1
_INTEGERS = {"device": (0, _MOST), "n_threads": (0, _MOST), "n_subsample": (1, _MOST)}
_INTEGERS["depth"] = (8, 16)
_CHOICES = {
    "backend": BACKENDS,
    "pair": ("auto", "time", "index", "content"),
    "layout": ("rgb", "bgr", "yuv", "gray"),
}


def _refuse(name: str, wanted: str, value: object) -> InputError:
    return InputError(f"{name} must be {wanted}, not {value!r}")


def words(name: str, value: object) -> list[str]:
    """A string, or several."""
    items = [value] if isinstance(value, str) else value
    found = list(items) if isinstance(items, Iterable) else [None]
    if not all(isinstance(item, str) and item and "\0" not in item for item in found):
        raise _refuse(name, "a string or a list of strings, none of them empty", value)
    return [str(item) for item in found]


def choose(name: str, value: object, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise _refuse(name, f"one of {', '.join(choices)}", value)
    return value


def _check(name: str, value: Any) -> Any:
    if name in _CHOICES:
        return choose(name, value, _CHOICES[name])
    if name in _INTEGERS:
        lowest, highest = _INTEGERS[name]
        if not isinstance(value, numbers.Integral) or not lowest <= int(value) <= highest:
            upward = "up" if highest == _MOST else f"to {highest}"
            raise _refuse(name, f"a whole number from {lowest} {upward}", value)
        return int(value)
    if name in ("guard", "shortest"):
        if not isinstance(value, int):
            raise _refuse(name, "True or False", value)
        return int(bool(value))
    if name == "frame_rate":
        if not isinstance(value, numbers.Real) or not 0 < float(value) < math.inf:
            raise _refuse(name, "a number above 0", value)
        return float(value)
    if name == "size":
        sides = re.fullmatch(r"([1-9]\d{0,4})x([1-9]\d{0,4})", str(value))
        if not sides or max(map(int, sides.groups())) > MAX_SIDE:
            raise _refuse(name, f"like '1920x1080', with sides of up to {MAX_SIDE}", value)
        return sides[0]
    if name == "flags":
        if isinstance(value, str):
            raise _refuse(name, "a list of arguments", value)
        return words(name, value)
    if isinstance(value, Mapping):
        value = [f"{key}={item}" for key, item in value.items()]
    return "|".join(words(name, value))


def check(options: Mapping[str, object]) -> Checked:
    """Leaves out the defaults, joins lists in the filter's syntax, and gives each side its own."""
    checked: Checked = {}
    for name, value in options.items():
        if name not in Options.__annotations__:
            known = ", ".join(Options.__annotations__)
            raise TypeError(f"unknown option {name!r}. Known: metrics, {known}")
        if name in OF_ARRAYS:
            sides = value if isinstance(value, tuple | list) else (value, value)
            if len(sides) != 2:
                raise _refuse(name, "one value, or the distorted's and the reference's", value)
            if any(side is not None for side in sides):
                checked[name] = [None if side is None else _check(name, side) for side in sides]
        elif value is not None and (text := _check(name, value)) not in ("", []):
            checked[name] = text
    return checked


def of_side(options: Checked, name: str, side: int) -> Any:
    return options[name][side] if name in options else None


def refuse(options: Checked, names: Iterable[str], why: str) -> None:
    for name in names:
        if name in options:
            raise InputError(f"{name} {why}")


def metric_names(metrics: object) -> list[str]:
    """None gives the defaults, which an empty list must not get by surprise."""
    names = [] if metrics is None else words("metrics", metrics)
    if metrics is not None and not names:
        raise InputError("metrics is empty")
    return names
