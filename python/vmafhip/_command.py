# SPDX-License-Identifier: LGPL-2.1-or-later
"""Scores files, with `vmaf-hip score`."""

import contextlib
import json
import os
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ._errors import Error, GateError, InputError
from ._frames import Video
from ._native import ROLES, encode
from ._options import OF_ARRAYS, Checked, refuse
from ._pipe import Pipe
from ._programs import path_of
from ._scores import POSITIONS, Scores, collect

_EXCEPTIONS = {2: InputError, 3: GateError}  # by exit status
_OUR_FLAGS = ("--summary", "--logs")


def _arguments(names: list[str], metrics: list[str], options: Checked) -> list[str]:
    for flag in options.get("flags", []):
        if flag.partition("=")[0] in _OUR_FLAGS:
            raise InputError(f"flags cannot have {flag}: the scores that are returned come from it")
    for role, name in zip(ROLES, names, strict=True):
        if not encode(name) or os.path.isdir(name):
            raise InputError(f"the {role} input {name!r} is no file")
    settings = {key: value for key, value in options.items() if key not in (*OF_ARRAYS, "flags")}
    return [
        *(f"--metric={metric}" for metric in metrics),
        *(f"--set={key}={value}" for key, value in settings.items()),
        *options.get("flags", []),
        f"--reference={names[1]}",
        "--",
        names[0],
    ]


def _feed(process: "subprocess.Popen[bytes]", frames: Iterable[bytes]) -> InputError | None:
    """After a wrong frame, the command still logs those before it."""
    assert process.stdin
    try:
        with contextlib.suppress(BrokenPipeError), process.stdin:
            for frame in frames:
                process.stdin.write(frame)
    except InputError as error:
        return error
    return None


def _execute(arguments: list[str], folder: Path, pipe: Pipe | None) -> tuple[int, Error | None]:
    outputs = [f"--summary={folder}/summary.json", f"--logs={folder}/logs"]
    with open(folder / "stderr", "wb") as stderr:
        process = subprocess.Popen(
            [path_of("vmaf-hip"), "score", *outputs, *arguments],
            stdin=subprocess.PIPE if pipe else subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            env={**os.environ, "VMAF_HIP_SPELL_INFINITY": "1"},
        )
    try:
        error = _feed(process, pipe) if pipe else None
        return process.wait(), error
    finally:
        process.kill()
        process.wait()


def _read_json(path: Path) -> Any:
    return json.loads(path.read_text("utf-8", errors="replace"))


def _read_scores(folder: Path, row: dict[str, Any], pool: str) -> Scores | None:
    paths = list(folder.glob("logs/*"))
    if not paths:
        return None
    log = _read_json(paths[0])
    frames = []
    for entry in log.pop("frames"):
        entry.setdefault("reference_frame", entry["frameNum"])
        frame = {name: entry[name] for name in POSITIONS if entry[name] is not None}
        frames.append(frame | {key: float(score) for key, score in entry["metrics"].items()})
    keys = log.pop("pooled_metrics")
    log |= {key: row[key] for key in ("errors", "kbps", "bpp", "bytes", "segments") if key in row}
    return collect(frames, keys, log, pool) if frames else None


def score_with_command(inputs: list[str | Video], metrics: list[str], options: Checked) -> Scores:
    """One of the inputs may be frames."""
    pipes = [Pipe(s, video, options) for s, video in enumerate(inputs) if isinstance(video, Video)]
    pipe = pipes[0] if pipes else None
    # Standard input is ours, so "-" is a file's name.
    names = ["-" if isinstance(i, Video) else "./-" if i == "-" else i for i in inputs]
    arguments = _arguments(names, metrics, options)
    if pipe:
        arguments.insert(0, f"--{pipe.input.role}-flags={pipe.flags()}")
    else:
        refuse(
            options, OF_ARRAYS, "describes arrays. For a raw file, give flags such as --raw-size."
        )
    with tempfile.TemporaryDirectory(prefix="vmafhip-") as name:
        folder = Path(name)
        status, wrong_frame = _execute(arguments, folder, pipe)
        summary = folder / "summary.json"
        rows = _read_json(summary)["encodes"] if summary.exists() else []
        if len(rows) > 1:
            raise InputError(f"the distorted input has {len(rows)} videos: name one of them")
        scores = _read_scores(folder, rows[0], options.get("pool", "mean")) if rows else None
        said = (folder / "stderr").read_text(errors="replace").splitlines()
    if wrong_frame:
        wrong_frame.scores = scores
        raise wrong_frame
    if status == 0 and scores:
        return scores
    causes = [f"{row['file']}: {error}" for row in rows for error in row["errors"]]
    causes = causes or [line.removeprefix("vmaf-hip: ") for line in said if "--help'" not in line]
    cause = "\n".join(causes) or f"vmaf-hip ended with status {status}"
    raise _EXCEPTIONS.get(status, Error)(cause, scores)
