# SPDX-License-Identifier: LGPL-2.1-or-later
"""Scores generated clips with one feature: alone, in a ladder and in chunks."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path


def scores_of(log):
    """Each frame's scores, then the aggregates."""
    return [*(frame["metrics"] for frame in log["frames"]), log.get("aggregate_metrics", {})]


@dataclass
class FeatureLab:
    build: Path
    folder: Path
    env: dict[str, str]

    def run(self, *command, check=True, **options):
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, capture_output=True, text=True, **options
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def ffmpeg(self, *argv, **options):
        return self.run(self.build / "ffmpeg", "-nostdin", "-v", "error", "-y", *argv, **options)

    def read(self, name):
        return json.loads((self.folder / name).read_text())

    def make_clips(self, size, frames, rate="25", pixels="yuv420p"):
        """The reference r.y4m, and d.y4m and e.y4m, which are distorted."""
        graph = (
            f"testsrc2=rate={rate},trim=end_frame={frames},noise=alls=6:allf=t,"
            f"scale={size}:flags=neighbor,format={pixels},split=3[r][a][b];"
            "[a]avgblur=1[d];[b]lutyuv=y=val*0.9:u=val*0.9:v=val*0.9[e]"
        )
        maps = [w for n in "rde" for w in ("-map", f"[{n}]", "-strict", "-1", f"{n}.y4m")]
        self.ffmpeg("-lavfi", graph, *maps)

    def graph(self, feature, options="", log="log.json"):
        escaped = feature.replace(":", r"\:")
        return (
            f"vmaf_hip=model='':feature='name={escaped}':backend=cpu:precision=max"
            f":log_fmt=json:log_path={log}{options}"
        )

    def score(self, feature, options="", distorted="d.y4m", before=""):
        graph = before + self.graph(feature, options)
        self.ffmpeg("-i", distorted, "-i", "r.y4m", "-lavfi", graph, "-f", "null", "-")
        return scores_of(self.read("log.json"))

    def score_ladder(self, feature, options=""):
        """Of d.y4m and e.y4m."""
        graph = self.graph(feature, f":distorted=2{options}", "rung%d.json")
        self.ffmpeg("-i", "d.y4m", "-i", "e.y4m", "-i", "r.y4m", "-lavfi", graph, "-f", "null", "-")
        return [scores_of(self.read(f"rung{rung}.json")) for rung in range(2)]

    def score_chunks(self, feature, count):
        tool = self.build / "vmaf-hip"
        settings = ["--set=backend=cpu", "--set=model=", f"--set=feature=name={feature}"]
        jobs = self.run(tool, "plan", f"--chunks={count}", *settings, "d.y4m", "r.y4m").stdout
        self.run("sh", "-e", input=jobs)
        chunks = sorted((self.folder / "chunks").iterdir())
        assert len(chunks) == count
        self.run(tool, "merge", *chunks, "-o", "merged.json", "--precision=max")
        return scores_of(self.read("merged.json"))
