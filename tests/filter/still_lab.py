# SPDX-License-Identifier: LGPL-2.1-or-later
"""Writes small PNGs and ICC profiles."""

import math
import struct
import zlib

# The smallest that AVIF can split into tiles.
WIDTH, HEIGHT = 128, 72

# Red, green and blue as XYZ under D50.
SRGB = (0.43607, 0.22249, 0.01392), (0.38515, 0.71687, 0.09708), (0.14307, 0.06061, 0.7141)
P3 = (0.51512, 0.2412, -0.00105), (0.29198, 0.69225, 0.04189), (0.1571, 0.06657, 0.78407)
ADOBE = (0.60974, 0.31111, 0.01947), (0.20528, 0.62567, 0.06087), (0.14919, 0.06322, 0.74457)
PROPHOTO = (0.79767, 0.28804, 0), (0.13519, 0.71188, 0), (0.03134, 0.00009, 0.82491)


def chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def fixed(*values):
    return b"".join(struct.pack(">i", round(value * 65536)) for value in values)


def icc(colorants=None, gamma=None, space=b"RGB "):
    """A display's iCCP chunk: gray without colorants, and with sRGB's curve without a gamma."""
    curve = b"para\0\0\0\0\0\3\0\0" + fixed(2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
    curve = b"para" + bytes(8) + fixed(gamma) if gamma else curve
    white = fixed(0.9642, 1, 0.8249)
    tags = {b"wtpt": b"XYZ \0\0\0\0" + white} | ({} if colorants else {b"kTRC": curve})
    for letter, xyz in zip((b"r", b"g", b"b"), colorants or (), strict=False):
        tags |= {letter + b"XYZ": b"XYZ \0\0\0\0" + fixed(*xyz), letter + b"TRC": curve}
    table, data, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, value in tags.items():
        table += name + struct.pack(">II", start + len(data), len(value))
        data += value
    kind = b"mntr" + (space if colorants else b"GRAY") + b"XYZ "
    head = struct.pack(">I4xI12s12x4s28x", start + len(data), 4 << 24, kind, b"acsp") + white
    return chunk(b"iCCP", b"icc\0\0" + zlib.compress(head.ljust(128, b"\0") + table + data, 0))


def colour_at(x, y):
    wave = 0.2 * math.sin(x / 5) * math.cos(y / 4) + (x * x + 3 * y * y) % 11 / 150
    return [0.25 + 0.4 * x / WIDTH + wave, 0.25 + 0.4 * y / HEIGHT + wave, 0.5 - wave]


def alpha_at(x, y):
    return min(max((48 - math.hypot(x - 56, y - 30)) / 12, 0), 1)


def pixel_at(x, y, channels, coarse):
    """`channels` has r, g and b, or y for gray; and a for alpha, or o for an opaque one."""
    red, green, blue = colour_at(x, y)
    levels = {"r": red, "g": green, "b": blue, "y": green, "a": alpha_at(x, y), "o": 1}
    return [round(levels[c] * 24) / 24 if coarse else levels[c] for c in channels]


def write_png(path, channels="rgb", coarse=False, bits=8, chunks=b"", pixel=pixel_at):
    def row(y):
        levels = [v for x in range(WIDTH) for v in pixel(x, y, channels, coarse)]
        code = f">x{len(levels)}{'B' if bits == 8 else 'H'}"
        return struct.pack(code, *(round(v * (2**bits - 1)) for v in levels))

    colour_type = {1: 0, 2: 4, 3: 2, 4: 6}[len(channels)]
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", WIDTH, HEIGHT, bits, colour_type, 0, 0, 0))
        + chunks
        + chunk(b"IDAT", zlib.compress(b"".join(map(row, range(HEIGHT)))))
        + chunk(b"IEND", b"")
    )
    return path
