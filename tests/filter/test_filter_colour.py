# SPDX-License-Identifier: LGPL-2.1-or-later
"""What colour metrics take the samples to mean, and what the log says of it."""

import json
import math
import struct
import subprocess
from xml.etree import ElementTree

import pytest

METRIC = "model='':feature=name=ssimulacra2"
SIDE = 32
GUESSES = {
    "range": "tv",
    "matrix": "smpte170m",
    "transfer": "bt709",
    "primaries": "bt709",
    "siting": "left",
}
SETPARAMS = {
    "range": "range",
    "matrix": "colorspace",
    "transfer": "color_trc",
    "primaries": "color_primaries",
}


def pq(signal):
    root = signal ** (32 / 2523)
    return 10000 / 203 * ((root - 107 / 128) / (2413 / 128 - 2392 / 128 * root)) ** (8192 / 1305)


def hlg(signals):
    scene = [
        s * s / 3 if s <= 0.5 else (math.exp((s - 0.55991073) / 0.17883277) + 0.28466892) / 12
        for s in signals
    ]
    gain = 1000 / 203 * (0.2627 * scene[0] + 0.678 * scene[1] + 0.0593 * scene[2]) ** 0.2
    return [gain * s for s in scene]


def each(curve):
    return lambda signals: [curve(signal) for signal in signals]


CURVES = {
    "bt709": each(lambda s: s**2.4),
    "gamma22": each(lambda s: s**2.2),
    "gamma28": each(lambda s: s**2.8),
    "srgb": each(lambda s: ((s + 0.055) / 1.055) ** 2.4),
    "linear": list,
    "pq": each(pq),
    "hlg": hlg,
}
RED_AND_BLUE = {
    "bt709": (0.2126, 0.0722),
    "smpte170m": (0.299, 0.114),
    "bt2020nc": (0.2627, 0.0593),
    "smpte240m": (0.212, 0.087),
}
TO_709 = {
    "bt709": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    "smpte170m": [
        [0.93954, 0.05018, 0.01028],
        [0.01777, 0.96579, 0.01643],
        [-0.00162, -0.00437, 1.00599],
    ],
    "bt2020": [
        [1.66049, -0.58764, -0.07285],
        [-0.12455, 1.1329, -0.00835],
        [-0.01815, -0.10058, 1.11873],
    ],
    "smpte432": [[1.22494, -0.22494, 0], [-0.04206, 1.04206, 0], [-0.01964, -0.07864, 1.09827]],
}
SITES = {"left": (0, 0.5), "center": (0.5, 0.5), "topleft": (0, 0), "bottom": (0.5, 1)}


def chroma_at(plane, x, y, siting):
    """Catmull-Rom, mirrored at the edges."""

    def taps(at):
        for tap in range(math.floor(at) - 1, math.floor(at) + 3):
            t = abs(at - tap)
            weight = (1.5 * t - 2.5) * t * t + 1 if t < 1 else ((2.5 - 0.5 * t) * t - 4) * t + 2
            yield min(max(tap, -1 - tap), SIDE - 1 - tap), weight

    across, down = SITES[siting]
    return sum(
        a * b * plane[row * SIDE // 2 + column]
        for row, a in taps((y - down) / 2)
        for column, b in taps((x - across) / 2)
    )


def light_of(planes, x, y, tags):
    black, luma_span, chroma_span = (0, 255, 255) if tags["range"] == "pc" else (16, 219, 224)
    luma = (planes[0][y * SIDE + x] - black) / luma_span
    cb, cr = ((chroma_at(p, x, y, tags["siting"]) - 128) / chroma_span for p in planes[1:])
    kr, kb = RED_AND_BLUE[tags["matrix"]]
    red, blue = luma + 2 * (1 - kr) * cr, luma + 2 * (1 - kb) * cb
    light = CURVES[tags["transfer"]]([red, (luma - kr * red - kb * blue) / (1 - kr - kb), blue])
    return [sum(a * b for a, b in zip(r, light, strict=True)) for r in TO_709[tags["primaries"]]]


@pytest.mark.parametrize(
    ("tag", "name"),
    [
        ("range", "pc"),
        *(("matrix", name) for name in RED_AND_BLUE if name != "smpte170m"),
        *(("transfer", name) for name in CURVES if name != "bt709"),
        *(("primaries", name) for name in TO_709 if name != "bt709"),
        *(("siting", name) for name in SITES if name != "left"),
    ],
)
def test_each_tag_gives_the_light_of_its_standard(lab, tag, name):
    """The reference is that light itself. Dim and pale, so that even HDR fits into it."""
    planes = [
        bytes(middle - reach + (i * i * step + 7 * i) % 101 * reach // 50 for i in range(count))
        for middle, reach, step, count in [
            (112, 10, 3, SIDE**2),
            (128, 6, 5, SIDE**2 // 4),
            (128, 6, 11, SIDE**2 // 4),
        ]
    ]
    tags = GUESSES | {tag: name}
    light = [light_of(planes, x, y, tags) for y in range(SIDE) for x in range(SIDE)]
    samples = [round(65535 * value) for pixel in light for value in pixel]
    (lab.folder / "yuv").write_bytes(b"".join(planes))
    (lab.folder / "light").write_bytes(struct.pack(f"<{len(samples)}H", *samples))
    raw = ["-f", "rawvideo", "-s", f"{SIDE}x{SIDE}", "-pix_fmt"]

    def score(tags):
        options = "|".join(f"{key}={value}" for key, value in tags.items())
        options = f"distorted_colour='{options}':reference_colour=transfer=linear:guard=0"
        inputs = [*raw, "yuv420p", "yuv"], [*raw, "rgb48le", "light"]
        return lab.score(*inputs, metrics=METRIC, options=options).scores[0]["ssimulacra2"]

    # Any difference at all, such as the rounding to 16 bits, costs up to two points.
    assert score(tags) > 97.8 > score(GUESSES)


def tagged(lab, distorted=(), reference=(), size="64x48", formats=("yuv420p",) * 2, **more):
    """Scores two inputs whose frames have these tags."""
    before = f"testsrc2=s={size}:d=0.04,format=yuv420p,split[0a][1a];"
    for i, tags in enumerate([dict(distorted), dict(reference)]):
        own = dict.fromkeys(SETPARAMS, "unknown") | tags
        params = ":".join(f"{SETPARAMS[tag]}={name}" for tag, name in own.items())
        before += f"[{i}a]scale,format={formats[i]},setparams={params}[{i}b];"
    return lab.score(metrics=METRIC, before=before + "[0b][1b]", **more)


@pytest.mark.parametrize(
    ("size", "matrix"),
    [("1278x16", "smpte170m"), ("1280x16", "bt709"), ("16x576", "smpte170m"), ("16x578", "bt709")],
)
def test_the_size_guesses_the_matrix(lab, size, matrix):
    guessed = GUESSES | {"matrix": matrix, "guessed": list(GUESSES)}
    assert tagged(lab, size=size).log["colour"] == {"distorted": guessed, "reference": guessed}


def test_the_guess_goes_by_the_references_stored_size(lab):
    before = "testsrc2=s=1280x16:d=0.04,format=yuv420p,split[a][r];[a]scale=640:8[d];[d][r]"
    colour = lab.score(metrics=METRIC, before=before, options="size=640x8").log["colour"]
    assert colour["distorted"]["matrix"] == colour["reference"]["matrix"] == "bt709"


@pytest.mark.parametrize(
    ("giver", "taker"), [("distorted", "reference"), ("reference", "distorted")]
)
def test_missing_tags_are_borrowed_but_for_range_and_siting(lab, giver, taker):
    lent = {"matrix": "fcc", "transfer": "linear", "primaries": "smpte432"}
    result = tagged(lab, **{giver: lent | {"range": "pc"}}, options=f"{giver}_colour=siting=top")
    assert result.log["colour"] == {
        giver: lent | {"range": "pc", "siting": "top", "guessed": []},
        taker: GUESSES | lent | {"guessed": list(GUESSES)},
    }


def test_an_inputs_own_tags_come_first(lab):
    colour = tagged(lab, {"matrix": "bt2020nc"}, {"matrix": "bt709"}).log["colour"]
    assert [(tags["matrix"], tags["primaries"]) for tags in colour.values()] == [
        ("bt2020nc", "bt2020"),
        ("bt709", "bt709"),
    ]


def test_only_the_transfer_is_borrowed_between_rgb_and_yuv(lab):
    formats = ("rgb24", "yuv420p")
    own = {"transfer": "linear", "primaries": "bt2020"}
    assert tagged(lab, reference=own, formats=formats).log["colour"]["distorted"] == {
        "range": "pc",
        "matrix": "rgb",
        "transfer": "linear",
        "primaries": "bt709",
        "guessed": ["range", "transfer", "primaries"],
    }
    reference = tagged(lab, distorted=own, formats=formats).log["colour"]["reference"]
    assert reference == GUESSES | {"transfer": "linear", "guessed": list(GUESSES)}


def test_options_override_tags_and_the_narrower_option_wins(lab):
    tags = {"transfer": "linear", "matrix": "fcc"}
    options = "colour='transfer=srgb|range=full':reference_colour=transfer=gamma22"
    colour = tagged(lab, tags, tags, options=options).log["colour"]
    assert [[side[tag] for tag in ("transfer", "range", "matrix")] for side in colour.values()] == [
        ["srgb", "full", "fcc"],
        ["gamma22", "full", "fcc"],
    ]


def test_an_option_scores_as_the_tag_does_and_moves_no_other_metric(lab, pictures):
    def score(**more):
        return lab.score(*pictures, metrics=f"{METRIC}|name=psnr", **more).scores[0]

    tag = "setparams=color_trc=iec61966-2-1"
    plain, told = score(), score(options="colour=transfer=srgb")
    assert told == score(before=f"[0]{tag}[d];[1]{tag}[r];[d][r]")
    assert [key for key in plain if plain[key] != told[key]] == ["ssimulacra2"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("colour=gamma=2", "unknown colour tag 'gamma'"),
        ("reference_colour=matrix=bt790", "the reference video's matrix is 'bt790'"),
        ("colour=srgb", "srgb"),
    ],
)
def test_a_bad_option_is_named(lab, options, cause):
    assert cause in tagged(lab, options=options, fails=True).errors


def test_a_tag_that_cannot_be_read_is_refused_with_a_fix(lab):
    odd = {"transfer": "log100"}
    errors = tagged(lab, odd, fails=True).errors
    assert "transfer is 'log100'" in errors
    assert "distorted_colour=transfer=NAME" in errors
    assert (
        tagged(lab, odd, options="distorted_colour=transfer=bt709").scores[0]["ssimulacra2"] == 100
    )


def test_every_log_has_the_colour(lab, pictures, build_dir):
    def log(name, options):
        options += f":log_path={name}:reference_colour=transfer=srgb"
        lab.score(*pictures, metrics=METRIC, options=options)
        return (lab.folder / name).read_text()

    def merge(*chunks):
        command = [build_dir / "vmaf-hip", "merge", *chunks, "-o", "merged.json"]
        return subprocess.run(command, cwd=lab.folder, capture_output=True, text=True)

    colour = json.loads(log("whole.json", "log_fmt=json"))["colour"]
    assert colour["reference"]["transfer"] == "srgb"
    elements = ElementTree.fromstring(log("whole.xml", "log_fmt=xml")).findall("colour")
    assert [element.attrib for element in elements] == [
        tags | {"input": role, "guessed": " ".join(tags["guessed"])}
        for role, tags in colour.items()
    ]
    lines = [json.loads(line) for line in log("whole.jsonl", "log_fmt=jsonl").splitlines()]
    assert lines[0]["colour"] == colour

    log("1.json", "log_fmt=chunk:end_frame=2")
    log("2.json", "log_fmt=chunk:start_frame=2")
    assert merge("1.json", "2.json").returncode == 0
    assert json.loads((lab.folder / "merged.json").read_text())["colour"] == colour
    log("3.json", "log_fmt=chunk:start_frame=2:distorted_colour=siting=top")
    refused = merge("1.json", "3.json")
    assert refused.returncode
    assert "colour" in refused.stderr


def test_without_a_colour_metric_the_log_has_none(lab, pictures):
    assert "colour" not in lab.score(*pictures).log


@pytest.mark.parametrize(("side", "layout"), [(SIDE // 2, "444"), (SIDE, "420")])
def test_full_range_white_stays_white_when_it_is_scaled_to_a_deeper_picture(lab, side, layout):
    def white(name, side, pix_fmt, chroma_samples, peak, code):
        samples = [peak] * side * side + [(peak + 1) // 2] * 2 * chroma_samples
        (lab.folder / name).write_bytes(struct.pack(f"<{len(samples)}{code}", *samples))
        size = f"{side}x{side}"
        return ["-f", "rawvideo", "-s", size, "-pix_fmt", pix_fmt, "-color_range", "pc", name]

    chroma_samples = side * side // (4 if layout == "420" else 1)
    distorted = white("d.raw", side, f"yuv{layout}p", chroma_samples, 255, "B")
    reference = white("r.raw", SIDE, "yuv444p10le", SIDE * SIDE, 1023, "H")
    (scores,) = lab.score(distorted, reference, options=METRIC).scores
    assert scores["ssimulacra2"] == 100
