# SPDX-License-Identifier: LGPL-2.1-or-later
"""Arrays give the filter's bits."""

import ctypes
import math
import mmap

import numpy as np
import pytest
import vmafhip
from python_lab import (
    ALL,
    SAMPLES,
    assert_same,
    by_filter,
    by_filter_raw,
    pair,
    planar,
    raw,
    reusing,
    rgb,
    save,
    score,
    yuv,
)

pytestmark = pytest.mark.usefixtures("models")
PQ_FLAGS = "-color_trc smpte2084 -colorspace bt2020nc -color_primaries bt2020"
PQ = {"transfer": "pq", "matrix": "bt2020nc", "primaries": "bt2020"}


@pytest.mark.parametrize(
    ("chroma", "depth", "size"),
    [("420", 8, (64, 96)), ("420", 10, (65, 97)), ("422", 12, (64, 95)), ("444", 16, (64, 96))],
)
def test_yuv(chroma, depth, size):
    frames = pair(chroma=chroma, depth=depth, size=size)
    log = by_filter_raw(frames, f"yuv{chroma}p{depth if depth > 8 else ''}", ALL[1])
    assert_same(score(*frames, ALL[0], depth=depth), log)


def test_the_defaults_are_the_filters():
    frames = pair()
    assert_same(vmafhip.score(*frames), by_filter_raw(frames, "yuv420p", ""))


def test_other_depths_sizes_and_chroma():
    ours, theirs = yuv(coarse=True, depth=10, size=(48, 72)), yuv(chroma="444")
    log = by_filter(raw("d", ours, "yuv420p10"), raw("r", theirs, "yuv444p"), ALL[1])
    assert_same(score(ours, theirs, ALL[0], depth=10), log)


@pytest.mark.parametrize(("depth", "shift"), [(8, 0), (10, 6), (10, 0)])
def test_interleaved_chroma(depth, shift):
    ours, theirs = pair(depth=depth)
    packed = [(y << shift, np.dstack([u, v]) << shift) for y, u, v in ours]
    assert score(packed, theirs, depth=depth) == score(ours, theirs, depth=depth)


@pytest.mark.parametrize("metrics", [ALL, SAMPLES])
@pytest.mark.parametrize(("depth", "size"), [(8, (64, 96)), (8, (65, 97)), (10, (64, 96))])
def test_rgb(depth, size, metrics):
    frames = pair(rgb, depth=depth, size=size)
    log = by_filter_raw([planar(f) for f in frames], "gbrp10" if depth > 8 else "gbrp", metrics[1])
    assert_same(score(*frames, metrics[0], depth=depth), log)


@pytest.mark.parametrize("metrics", [ALL, SAMPLES])
@pytest.mark.parametrize("rgb_side", [0, 1])
@pytest.mark.parametrize(
    ("colour", "flags"),
    [(None, ""), ("matrix=BT709|range=full", "-colorspace bt709 -color_range pc")],
)
def test_rgb_against_yuv(rgb_side, metrics, colour, flags):
    pictures = rgb()
    inputs = [raw("rgb", pictures, "rgb24")]
    chain = "scale=out_color_matrix=bt709:out_range=pc" if colour else "null"
    save("yuv.yuv", rgb(coarse=True), "rgb24", "-vf", f"{chain},format=yuv420p")
    samples = np.fromfile("yuv.yuv", np.uint8).reshape(3, -1)
    frames = [(f[:6144].reshape(64, 96), *f[6144:].reshape(2, 32, 48)) for f in samples]
    inputs.insert(1 - rgb_side, raw("yuv", frames, "yuv420p", flags))
    arrays = (frames, pictures) if rgb_side else (pictures, frames)
    assert_same(score(*arrays, metrics[0], colour=colour), by_filter(*inputs, metrics[1]))


@pytest.mark.parametrize("kinds", ["rgb rgb", "gray gray", "gray rgb", "rgb gray", "rgb16 rgb16"])
def test_one_picture_scores_as_its_png(kinds):
    arrays, files = [], []
    for side, kind in enumerate(kinds.split()):
        picture = rgb(1, coarse=not side, depth=16 if kind == "rgb16" else 8)[0]
        if "gray" in kinds:
            picture = picture[:, :, 0] if kind == "gray" else picture[:, :, [0, 0, 0]]
        pix_fmt = {"rgb": "rgb24", "rgb16": "rgb48", "gray": "gray"}[kind]
        arrays.append(picture)
        files.append(save(f"{side}.png", [picture], pix_fmt))
    log = by_filter(*files, "model=default:feature=psnr|ssimulacra2|butteraugli|cvvdp")
    assert_same(score(*arrays, [*ALL[0], "butteraugli", "cvvdp"], depth=16), log)


def test_gray_frames_are_compared_as_they_are():
    frames = [np.stack([y for y, _, _ in video]) for video in pair()]
    assert_same(
        score(*frames, SAMPLES[0], layout="gray"), by_filter_raw(frames, "gray", SAMPLES[1])
    )


def test_luma_against_yuv():
    ours, theirs = pair()
    assert score([f[0] for f in ours], theirs, "vmaf").frames == score(ours, theirs, "vmaf").frames


@pytest.mark.usefixtures("hdr_models")
@pytest.mark.parametrize("kind", ["yuv", "rgb"])
def test_tags_choose_the_hdr_model(kind):
    frames = pair(yuv if kind == "yuv" else rgb, depth=10, count=1)
    saved = [planar(f) for f in frames] if kind == "rgb" else frames
    pix_fmt = "gbrp10" if kind == "rgb" else "yuv420p10"
    flags = PQ_FLAGS.replace("bt2020nc", "rgb") if kind == "rgb" else PQ_FLAGS
    inputs = [raw(name, f, pix_fmt, flags) for name, f in zip("dr", saved, strict=True)]
    scores = score(*frames, "vmaf", depth=10, colour=PQ)
    assert scores.log["models"]["vmaf"].startswith("hdr_")
    assert_same(scores, by_filter(*inputs, "model=default"))


def test_the_frame_rate_counts():
    frames = pair()
    inputs = [raw(n, f, "yuv420p", "-framerate 60") for n, f in zip("dr", frames, strict=True)]
    scores = score(*frames, ["cvvdp", "xpsnr"], frame_rate=60)
    assert_same(scores, by_filter(*inputs, "model='':feature=cvvdp|xpsnr"))
    assert scores.frames[3]["pts_time"] == 3 / 60
    assert "pts_time" not in score(*frames).frames[0]


@pytest.mark.parametrize("metric", ["cvvdp", "xpsnr", "auto", "vmaf", None])
def test_no_frame_rate_is_made_up(metric):
    with pytest.raises(ValueError, match=r"frame.rate"):
        score(*pair(), metric, colour=PQ if metric in ("vmaf", None) else None)


def test_an_offset_and_a_crop_are_matched():
    theirs = yuv(24, size=(96, 128))
    ours = yuv(24, size=(96, 128), coarse=True)[2:]
    ours = [(y[4:-4], u[2:-2], v[2:-2]) for y, u, v in ours]
    log = by_filter_raw((ours, theirs), "yuv420p", SAMPLES[1])
    assert log["match"]["offset"] == 2
    assert log["match"]["reference_crop"]["y"] == 4
    assert_same(score(ours, theirs, SAMPLES[0]), log)
    assert_same(score(reusing(ours), reusing(theirs), SAMPLES[0]), log)


def test_the_options_are_the_filters():
    frames = pair(count=7)
    options = {"n_subsample": 2, "size": "128x96", "scale": "lanczos", "pair": "content"}
    text = "".join(f":{key}={value}" for key, value in options.items())
    log = by_filter_raw(frames, "yuv420p", "model='':feature=psnr" + text)
    assert_same(score(*frames, **options), log)
    pooled = score(*frames, pool="min", **options).pooled
    assert pooled["psnr_y"] == log["pooled_metrics"]["psnr_y"]["min"]


def misaligned(plane):
    memory = np.zeros(plane.nbytes + 1, np.uint8)
    moved = np.ndarray(plane.shape, plane.dtype, memory, 1)
    moved[...] = plane
    return moved


def at_a_pages_end(plane):
    """Any read beyond it would crash."""
    size = -(-plane.nbytes // mmap.PAGESIZE) * mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, size + mmap.PAGESIZE), np.uint8)
    end = ctypes.c_void_p(memory.ctypes.data + size)
    assert ctypes.CDLL(None).mprotect(end, ctypes.c_size_t(mmap.PAGESIZE), 0) == 0
    moved = np.ndarray(plane.shape, plane.dtype, memory, size - plane.nbytes)
    moved[...] = plane
    return moved


class OnlyDlpack:
    def __init__(self, array):
        self.array = np.array(array)

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


LAYOUTS = {
    "upward": lambda p: p[::-1].copy()[::-1],
    "leftward": lambda p: p[:, ::-1].copy()[:, ::-1],
    "columns": np.asfortranarray,
    "padded": lambda p: np.pad(p, 3)[3:-3, 3:-3],
    "sparse": lambda p: p.repeat(2, 1)[:, ::2],
    "swapped": lambda p: p.astype(p.dtype.newbyteorder()),
    "signed": lambda p: p.astype(np.int16) if p.itemsize == 2 else p,
    "misaligned": misaligned,
    "page": at_a_pages_end,
    "memoryview": memoryview,
    "dlpack": OnlyDlpack,
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("depth", "order"), [(8, "yuv"), (10, "yuv"), (10, "rgb")])
def test_any_memory_layout(layout, depth, order):
    frames = pair(count=2, depth=depth, size=(65, 97), chroma="444" if order == "rgb" else "420")
    moved = [[tuple(map(LAYOUTS[layout], frame)) for frame in video] for video in frames]
    options = {"depth": depth, "layout": order}
    assert score(*moved, **options) == score(*frames, **options)


def test_rows_that_share_their_memory():
    frames = [np.broadcast_to(video[0][0][:1], (64, 96)) for video in pair()]
    assert score(*frames) == score(*(frame.copy() for frame in frames))


def test_channels_in_any_order_and_place():
    ours, theirs = pair(rgb)
    wanted = score(ours, theirs, ALL[0])
    opaque = np.concatenate([ours, np.full_like(ours[..., :1], 255)], 3)
    assert score(ours.transpose(0, 3, 1, 2).copy(), list(theirs), ALL[0]) == wanted
    assert score(ours[..., ::-1], theirs, ALL[0], layout=("bgr", None)) == wanted
    assert score(opaque, (frame[None] for frame in theirs), ALL[0]) == wanted
    assert score(OnlyDlpack(ours), memoryview(theirs), ALL[0]) == wanted
    assert score(ours[..., ::-1], theirs[..., ::-1], ALL[0]) != wanted


@pytest.mark.parametrize("count", [1, 3, 5])
def test_stacks_of_planes(count):
    frames = pair(count=count)
    ours, theirs = (tuple(map(np.stack, zip(*video, strict=True))) for video in frames)
    assert score(ours, [stack[:, None] for stack in theirs]) == score(*frames)


def test_one_frame_of_planes():
    ours, theirs = pair(count=1)
    assert score(ours[0], list(theirs[0])) == score(ours, theirs)
    ours, theirs = pair(count=1, chroma="444")
    assert score(ours[0], np.dstack(theirs[0]), layout="yuv") == score(ours, theirs)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("channels", [slice(3), slice(1)])
def test_floats_take_the_other_inputs_depth(dtype, channels):
    ours, theirs = (video[..., channels] for video in pair(rgb))
    assert score((ours / 255).astype(dtype), theirs, ALL[0]) == score(ours, theirs, ALL[0])


def test_two_floats_are_clipped_and_get_16_bits():
    frames = [(video / 140 - 0.4).clip(-0.2, 1.2).astype(np.float32) for video in pair(rgb)]
    log = by_filter_raw([planar(f) for f in frames], "gbrpf32", SAMPLES[1])
    assert_same(score(*frames, SAMPLES[0]), log)
    words = [np.rint(video.clip(0, 1) * np.float32(65535)).astype(np.uint16) for video in frames]
    assert score(*frames, ALL[0]) == score(*words, ALL[0], depth=16)


def test_pillow():
    image = pytest.importorskip("PIL.Image")
    ours, theirs = (video[0] for video in pair(rgb))
    assert score(image.fromarray(ours).convert("RGBA"), image.fromarray(theirs)) == score(
        ours, theirs
    )
    for mode in ("P", "YCbCr", "CMYK"):
        with pytest.raises(ValueError, match=f"mode {mode}"):
            score(image.fromarray(ours).convert(mode), theirs)


def test_identical_frames_are_infinite_and_left_out_of_the_mean():
    ours, theirs = pair(count=2)
    scores = score([ours[0], theirs[1]], theirs, "psnr_hvs")
    assert scores.frames[1]["psnr_hvs"] == math.inf
    assert scores.pooled["psnr_hvs"] == scores.frames[0]["psnr_hvs"]
    assert score(theirs, theirs, "psnr_hvs").pooled["psnr_hvs"] == math.inf


@pytest.mark.parametrize("size", [(1, 1), (1, 7), (2, 2), (5, 1), (9, 17), (33, 35)])
def test_tiny_pictures(size):
    frames = pair(count=2, size=size)
    assert_same(score(*frames), by_filter_raw(frames, "yuv420p", "model='':feature=psnr"))
    frames = pair(rgb, count=2, size=size)
    assert_same(score(*frames), by_filter_raw(frames, "rgb24", "model='':feature=psnr"))
