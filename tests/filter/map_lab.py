# SPDX-License-Identifier: LGPL-2.1-or-later
"""Clips with damage in one known place, and the maps that the filter makes of them."""

from array import array
from dataclasses import dataclass

from filter_lab import LOG

METRICS = [
    *("psnr", "ssim", "psnr_hvs", "vif", "adm", "cambi"),
    *("xpsnr", "ssimulacra2", "butteraugli", "cvvdp"),
]
RAW = ("-fps_mode", "passthrough", "-f", "rawvideo", "-")
WIDTH, HEIGHT = 256, 128
DAMAGED = (range(160, 208), range(32, 64))


def texture(x, y, frame):
    return 40 + (7 * x * x + 13 * y * y + x * y + 31 * frame) % 97 + (x // 8 + y // 8) % 2 * 40


def write_clip(path, size=(WIDTH, HEIGHT), count=1, damaged=((), ())):
    """A texture that gives way to dark bands in the damaged columns and rows."""
    width, height = size
    data = f"YUV4MPEG2 W{width} H{height} F25:1 Ip A1:1 C420mpeg2\n".encode()
    chroma = (width + 1) // 2 * ((height + 1) // 2)
    for frame in range(count):
        luma = bytearray(texture(x, y, frame) for y in range(height) for x in range(width))
        for y in damaged[1]:
            for x in damaged[0]:
                luma[y * width + x] = 40 + (x + frame) // 12 % 16
        data += b"FRAME\n" + luma + bytes([120] * chroma + [136] * chroma)
    path.write_bytes(data)
    return path


@dataclass
class Maps:
    data: bytes
    scores: list

    @property
    def floats(self):
        return array("f", self.data)


def make_maps(lab, inputs, metric, style, options="", before="", **more):
    """Only the maps go to an output."""
    settings = ":".join(filter(None, [f"model='':map={metric}:map_style={style}", LOG, options]))
    graph = f"{before}vmaf_hip={settings}[scored][map];[scored]nullsink"
    result = lab.run(graph, *inputs, output=("-map", "[map]", *RAW), **more)
    return Maps(result.stdout, result.scores)


def check_backend(lab, inputs, metric, style, backend, options="", before="", **more):
    """Its maps equal the CPU's, and neither changes a score."""
    cpu = make_maps(lab, inputs, metric, style, options, before)
    options = ":".join(filter(None, [options, f"backend={backend}"]))
    other = make_maps(lab, inputs, metric, style, options, before, **more)
    assert len(set(cpu.data)) > 8
    same = other.data == cpu.data  # pytest would take long to show the difference
    assert same
    alone = f"model='':feature=name={metric}"
    plain = lab.score(*inputs, metrics=alone, options=f"{options}:backend=cpu", before=before)
    assert other.scores == cpu.scores == plain.scores
