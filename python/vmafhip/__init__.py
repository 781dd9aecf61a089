# SPDX-License-Identifier: LGPL-2.1-or-later
"""VMAF, SSIMULACRA2 and other video quality metrics, on a GPU or the CPU.

scores = vmafhip.score(distorted, reference, metrics=["vmaf", "ssimulacra2"])
scores.pooled["vmaf"], pandas.DataFrame(scores.frames)
"""

from ._errors import Error, GateError, InputError, ScoreWarning
from ._native import lib as _lib
from ._options import Options
from ._score import score
from ._scorer import Scorer
from ._scores import Scores

__all__ = [
    "Error",
    "GateError",
    "InputError",
    "Options",
    "ScoreWarning",
    "Scorer",
    "Scores",
    "score",
]
__version__: str = _lib.vmafhip_version().decode()
