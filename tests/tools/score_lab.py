# SPDX-License-Identifier: LGPL-2.1-or-later
"""Makes clips in a folder, and runs vmaf-hip score there."""

import contextlib
import functools
import http.server
import json
import os
import threading
from dataclasses import dataclass
from pathlib import Path

from chunk_lab import run

PSNR = ("--metric", "psnr")


@contextlib.contextmanager
def serving(folder, tls=None, handler=http.server.SimpleHTTPRequestHandler):
    handler = functools.partial(handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield f"http{'s' if tls else ''}://localhost:{server.server_port}"
        finally:
            server.shutdown()
            thread.join()


NO_PROXY = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}


@dataclass
class ScoreLab:
    tool: Path
    ffmpeg: Path
    folder: Path

    def make(self, *arguments):
        """Strings are split into words, so give an odd name as a Path."""
        argv = [w for a in arguments for w in (a.split() if isinstance(a, str) else [a])]
        return run(self.ffmpeg, "-v", "error", "-y", *argv, cwd=self.folder)

    def source(self, name="master.y4m", size="192x108", frames=10):
        self.make(f"-f lavfi -i testsrc2=s={size}:r=25 -frames:v {frames} {name}")
        return name

    def encode(self, name, flags="-q:v 5", source="master.y4m"):
        self.make(f"-i {source} -c:v mpeg4 {flags} {name}")
        return name

    def score(self, *arguments, **options):
        return run(self.tool, "score", *arguments, cwd=self.folder, **options)

    def summary(self, *arguments, **options):
        self.score("--summary", "summary.json", *arguments, **options)
        return json.loads((self.folder / "summary.json").read_text())

    def encodes(self, *arguments, **options):
        return self.summary(*arguments, **options)["encodes"]

    def filter_log(self, distorted, reference, options="n_subsample=1"):
        graph = f"vmaf_hip={options}:log_fmt=json:precision=max:log_path=filter.json"
        self.make(f"-i {distorted} -i {reference} -lavfi {graph} -f null -")
        return json.loads((self.folder / "filter.json").read_text())
