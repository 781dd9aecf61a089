# SPDX-License-Identifier: LGPL-2.1-or-later
"""The result of a run."""

import warnings
from collections.abc import Iterable
from ctypes import c_double
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._errors import InputError, ScoreWarning
from ._native import Bridge, encode, lib

POSITIONS = ("frameNum", "reference_frame", "pts_time")


@dataclass(frozen=True)
class Scores:
    __module__ = "vmafhip"

    pooled: dict[str, float]
    """One number for each key, as in the table of `vmaf-hip score`."""
    frames: list[dict[str, float]] = field(repr=False)
    """Each scored frame's frameNum, reference_frame, pts_time and scores."""
    log: dict[str, Any] = field(repr=False)
    """The JSON log's other members, such as backend, match, events and warnings."""

    def pool(self, key: str, method: str) -> float:
        """Pools one key's frames in another way, such as "min" or "perc5"."""
        values = np.array([frame[key] for frame in self.frames if key in frame], np.float64)
        if not values.size:
            raise InputError(f"no frame has a score {key!r}. Known: {', '.join(self.pooled)}")
        bridge, pooled = Bridge(), c_double()
        address = values.ctypes.data
        bridge.check(
            lib.vh_bridge_pool(bridge.handle, address, values.size, encode(method), pooled)
        )
        return pooled.value


def collect(
    frames: list[dict[str, float]], keys: Iterable[str], log: dict[str, Any], pool: str
) -> Scores:
    """Takes the aggregates out of the log."""
    aggregates = log.pop("aggregate_metrics")
    scores = Scores({}, frames, {"warnings": [], "errors": [], **log})
    scores.pooled.update({key: scores.pool(key, pool) for key in keys})
    scores.pooled.update({key: float(value) for key, value in aggregates.items()})
    return scores


def pass_on_advice(scores: Scores) -> Scores:
    """For a public call, whose caller the warnings then name."""
    for warning in scores.log["warnings"]:
        if warning["code"] == "advice":
            warnings.warn(warning["text"], ScoreWarning, stacklevel=3)
    return scores
