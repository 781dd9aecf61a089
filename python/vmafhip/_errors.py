# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the package raises."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._scores import Scores


class Error(Exception):
    """A run failed. `scores` has the frames that were scored until then, or is None."""

    __module__ = "vmafhip"

    def __init__(self, cause: str, scores: Scores | None = None) -> None:
        super().__init__(cause)
        self.scores = scores


class InputError(Error, ValueError):
    """A frame has a wrong shape or type, or an option is wrong."""

    __module__ = "vmafhip"


class GateError(Error):
    """The run reached its end, but missed a gate or raised a doubt that is not allowed."""

    __module__ = "vmafhip"


class ScoreWarning(UserWarning):
    """Advice about a run, which fails nothing."""

    __module__ = "vmafhip"
