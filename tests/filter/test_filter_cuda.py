# SPDX-License-Identifier: LGPL-2.1-or-later
"""A real GPU, and its frames, give the same bits as the CPU. These tests need an NVIDIA GPU."""

import subprocess

import map_lab
import pytest
from filter_lab import LOG, NULL, scores_of
from match_lab import RETIME, TO_709, TO_FULL
from test_filter_fit import check_random_cases

METRICS = "model='':feature='name=psnr|name=ssim|name=motion'"
DEVICE = ("-init_hw_device", "cuda=gpu", "-filter_hw_device", "gpu")
NVDEC = ("-hwaccel", "cuda", "-hwaccel_output_format", "cuda")


@pytest.fixture(scope="module", autouse=True)
def gpu(ffmpeg):
    command = [ffmpeg, "-nostdin", *DEVICE, "-lavfi", "nullsrc=d=0.04", *NULL]
    if subprocess.run(command, capture_output=True).returncode:
        pytest.skip("no NVIDIA GPU")


def on_cpu(lab, *inputs, **options):
    return lab.score(*inputs, metrics=METRICS, options="backend=cpu", **options).scores


def uploaded(lab, inputs, pix_fmt, uploads=("hwupload", "hwupload"), options="backend=cuda"):
    def before(filters):
        return f"[0]format={pix_fmt},{filters[0]}[d];[1]format={pix_fmt},{filters[1]}[r];[d][r]"

    result = lab.score(
        [*DEVICE, inputs[0]], inputs[1], before=before(uploads), metrics=METRICS, options=options
    )
    log = result.log
    assert scores_of(log) == on_cpu(lab, *inputs, before=before(["null", "null"]))
    return log


@pytest.mark.parametrize(
    "pix_fmt", ["nv12", "p010le", "p016le", "yuv420p", "yuv444p", "yuv444p16le"]
)
def test_uploaded_formats(lab, long_pictures, pix_fmt):
    assert uploaded(lab, long_pictures, pix_fmt, options="backend=auto")["backend"] == "cuda"


@pytest.mark.parametrize(
    "uploads",
    [("hwupload", "null"), ("null", "hwupload"), ("hwupload", "hwupload_cuda")],
    ids=["distorted", "reference", "two contexts"],
)
def test_inputs_in_different_places(lab, long_pictures, uploads):
    uploaded(lab, long_pictures, "nv12", uploads)


def test_frames_that_are_needed_on_the_host(lab, long_pictures):
    assert uploaded(lab, long_pictures, "nv12", options="backend=cpu")["backend"] == "cpu"


# What is done to the encode, and what the log's match then has.
EDITS = {
    "offset": (f"trim=start_frame=2,{RETIME}", ["offset"]),
    "crop": ("crop=248:136:6:4", ["reference_crop"]),
    "bars": ("pad=256:176:0:18", ["distorted_crop"]),
    "turn": ("transpose=clock", ["turn"]),
    "range": (TO_FULL, ["range"]),
    "matrix": (TO_709, ["matrix"]),
    "all": (
        f"trim=start_frame=2,{RETIME},{TO_FULL},{TO_709},crop=248:136:6:4,scale=186:102,hflip",
        ["offset", "turn", "reference_crop", "range", "matrix"],
    ),
}


def found_in(result):
    return result.match, result.events, result.doubts, result.log["frames"]


def check_matching(lab, inputs, edit, pix_fmt, uploads, options="pair=auto"):
    """Returns the result with frames on the GPU."""
    chains = [f"{edit},format={pix_fmt}", f"format={pix_fmt}"]
    expected = found_in(lab.filtered(inputs, *chains, metrics=METRICS, options=options))
    chains = [f"{chain},{upload}" for chain, upload in zip(chains, uploads, strict=True)]
    inputs = [*DEVICE, inputs[0]], inputs[1]
    result = lab.filtered(inputs, *chains, metrics=METRICS, options=f"{options}:backend=auto")
    assert found_in(result) == expected
    assert result.log["backend"] == "cuda"
    return result


@pytest.mark.parametrize("pix_fmt", ["nv12", "p010le", "yuv444p16le"])
@pytest.mark.parametrize(("edit", "members"), EDITS.values(), ids=EDITS)
def test_matching_on_the_gpu_gives_the_hosts_bits(lab, shot, edit, members, pix_fmt):
    assert list(check_matching(lab, shot, edit, pix_fmt, ["hwupload"] * 2).match) == members


@pytest.mark.parametrize(
    "uploads",
    [("hwupload", "null"), ("null", "hwupload"), ("hwupload", "hwupload_cuda")],
    ids=["distorted", "reference", "two contexts"],
)
def test_matching_of_inputs_in_different_places(lab, shot, uploads):
    edit, members = EDITS["all"]
    assert list(check_matching(lab, shot, edit, "nv12", uploads).match) == members


@pytest.mark.parametrize("options", ["pair=content", "align=3"])
def test_other_ways_to_pair_frames_on_the_gpu(lab, shot, options):
    result = check_matching(lab, shot, EDITS["offset"][0], "nv12", ["hwupload"] * 2, options)
    assert result.partners == list(range(2, 24))


def encoded(lab, source, name, chain):
    return lab.convert(source, name, "-vf", chain, "-c:v", "libx264", "-crf", "20")


@pytest.mark.parametrize("flags", [(), ("-hwaccel_flags", "unsafe_output")], ids=["copied", "lent"])
@pytest.mark.parametrize("edit", ["null", EDITS["all"][0]], ids=["a true pair", "all edits"])
def test_matching_of_nvdecs_frames(lab, footage, edit, flags):
    """With unsafe_output the pool is fixed. Its frames are copied, and leave without scores."""
    inputs = encoded(lab, footage[1], "d.mp4", edit), encoded(lab, footage[1], "r.mp4", "null")
    expected = found_in(lab.score(*inputs, metrics=METRICS))
    assert list(expected[0]) == (EDITS["all"][1] if edit != "null" else [])
    graph = f"vmaf_hip={METRICS}:{LOG}:backend=cuda,metadata=print:file=printed"
    crc = ("-fps_mode", "passthrough", "-f", "framecrc", "-")
    decoders = [[*NVDEC, *flags, path] for path in inputs]
    result = lab.run(f"{graph},hwdownload,format=nv12", *decoders, output=crc)
    assert found_in(result) == expected
    n_frames = len(expected[-1])
    assert len(result.frames) == n_frames
    assert (lab.folder / "printed").read_text().count(".psnr_y=") == (0 if flags else n_frames)
    assert ("leave without their scores" in result.stderr) == bool(flags)


def test_ladder_passes_gpu_frames_on(lab, long_pictures):
    distorted, reference = long_pictures
    expected = on_cpu(lab, *long_pictures)
    ladder = f"vmaf_hip={METRICS}:{LOG}:backend=cuda:distorted=2:log_path=%d.json"
    graph = f"[1]hwupload[b];[2]hwupload[r];[0][b][r]{ladder}[x][y];"
    graph += "[x]nullsink;[y]hwdownload,format=yuv420p"
    result = lab.run(
        graph, [*DEVICE, distorted], distorted, reference, output=("-f", "framecrc", "-")
    )
    assert [scores_of(result.read(f"{i}.json")) for i in (0, 1)] == [expected] * 2
    assert result.frames == lab.run("null", distorted, output=("-f", "framecrc", "-")).frames


@pytest.mark.parametrize("flags", [(), ("-hwaccel_flags", "unsafe_output")], ids=["copied", "lent"])
@pytest.mark.parametrize("clip", ["dog_1080p", "floor_2160p10"])
def test_nvdec(lab, repo_root, clip, flags):
    inputs = [
        repo_root.parent / f"shared/conformance/clips/{clip}.{side}.mkv" for side in ("dis", "ref")
    ]
    if not inputs[0].exists():
        pytest.skip("no conformance clips")
    expected = on_cpu(lab, *inputs)
    result = lab.score(
        *([*NVDEC, *flags, path] for path in inputs), metrics=METRICS, options="backend=cuda"
    )
    assert "cuda(" in result.stderr, "the frames did not stay on the GPU"
    assert result.scores == expected


@pytest.mark.parametrize("pix_fmt", ["nv12", "p010le", "yuv444p"])
@pytest.mark.parametrize(
    "after", ["null", "hwdownload,format={}"], ids=["on the GPU", "downloaded"]
)
def test_cropped_frames(lab, long_pictures, pix_fmt, after):
    def scores(chain, first):
        before = f"[0]format={pix_fmt},{chain}[d];[1]format={pix_fmt},{chain}[r];[d][r]"
        return lab.score(
            first, long_pictures[1], before=before, metrics=METRICS, options="backend=cuda"
        ).scores

    crop = "crop=70:40:6:10"
    uploaded_scores = scores(
        f"hwupload,{crop},{after.format(pix_fmt)}", [*DEVICE, long_pictures[0]]
    )
    assert uploaded_scores == scores(crop, long_pictures[0])


@pytest.mark.parametrize("after", ["crop=40:30", "hwdownload,format=yuv420p,vflip"])
def test_a_crop_that_ffmpeg_misreads_is_refused(lab, long_pictures, after):
    before = f"[0]hwupload,crop=70:40:6:10,{after}[d];[d][1]"
    result = lab.score([*DEVICE, long_pictures[0]], long_pictures[1], before=before, fails=True)
    assert "cropped while on the GPU" in result.errors


def test_scale_cuda_is_doubted_and_has_used_up_a_crop(lab, long_pictures):
    before = (
        "[0]hwupload,crop=70:40:6:10,scale_cuda=140:80[d];[1]crop=70:40:6:10,scale=140:80[r];[d][r]"
    )
    result = lab.score([*DEVICE, long_pictures[0]], long_pictures[1], before=before, fails=True)
    assert result.doubts == {"scaler"}
    assert result.scores[0]["psnr_y"] > 22


@pytest.mark.parametrize("seed", range(200, 208))
def test_scaling_equals_swscales(lab, seed):
    check_random_cases(lab, seed, "cuda", upload=seed % 2)


@pytest.mark.parametrize("metric", map_lab.METRICS)
@pytest.mark.parametrize(
    ("style", "size", "pixels", "frames"),
    [("overlay", "851x479", "yuv420p", 60), ("float", "3840x2160", "yuv444p10le", 2)],
)
def test_maps(lab, long_pictures, metric, style, size, pixels, frames):
    fit = f"trim=end_frame={frames},scale={size},format={pixels}"
    before = f"[0]{fit}[d];[1]{fit}[r];[d][r]"
    map_lab.check_backend(lab, long_pictures, metric, style, "cuda", before=before)


def test_a_map_of_cropped_frames_asks_for_their_size(lab, long_pictures):
    inputs = [[*DEVICE, long_pictures[0]], long_pictures[1]]
    crop = "crop=70:40:6:10"
    before = f"[0]hwupload,{crop}[d];[1]hwupload,{crop}[r];[d][r]"
    assert "size=70x40" in lab.score(*inputs, before=before, options="map=psnr", fails=True).errors
    got = map_lab.make_maps(lab, inputs, "psnr", "overlay", "backend=cuda:size=70x40", before)
    on_host = before.replace("hwupload,", "")
    assert got == map_lab.make_maps(lab, long_pictures, "psnr", "overlay", before=on_host)


@pytest.mark.usefixtures("hdr_models")
@pytest.mark.parametrize("upload", ["null", "hwupload"])
@pytest.mark.parametrize(
    ("model", "transfer", "frames", "sizes"),
    [
        ("default", "pq", 60, ["640x360", "1920x1080", "1280x720"]),
        ("default", "hlg", 6, ["1920x1080", "3840x2160", "3840x2160"]),
        ("hdr_vmaf_v1.1.8_hfr_3d0h", "pq", 6, ["2560x1440", "854x480", "3840x2160"]),
        ("auto", "bt709", 24, ["640x360", "1280x720", "1280x720"]),
    ],
    ids=["enlarged", "2160p", "shrunk", "SDR"],
)
def test_converted_pictures(lab, long_pictures, model, transfer, frames, sizes, upload):
    """Two rungs, which share the converters' workspace with each other and with later frames."""

    def scores(backend, last):
        before = "".join(
            f"[{source}]trim=end_frame={frames},scale={size},format=p010le,{last}[{label}];"
            for source, size, label in zip("001", sizes, "abr", strict=True)
        )
        options = f"colour=transfer={transfer}:guard=0:distorted=2:log_path=%d.json"
        done = lab.score(
            [*DEVICE, long_pictures[0]],
            long_pictures[1],
            before=f"{before}[a][b][r]",
            metrics=f"model={model}:feature=psnr",
            options=f"{options}:backend={backend}",
        )
        return [scores_of(done.read(f"{rung}.json")) for rung in range(2)]

    expected = scores("cpu", "null")
    assert len(expected[1]) == frames
    assert scores("cuda", upload) == expected


def test_8k_at_16_bits(lab):
    source = "testsrc2=size=7680x4320:duration=0.08,format=yuv420p16le,split[a][r];"
    source += "[a]gblur=sigma=1.3[d];[d][r]"
    names = r"psnr ssim ciede cambi\:cambi_high_res_speedup=2160 float_ssim float_ms_ssim"
    names += " speed_temporal float_psnr float_moment float_ansnr"
    models = r"version=vmaf_v0.6.1|version=vmaf_v1.0.16_3d0h_2160\:name=v1"
    models += r"|version=vmaf_float_v0.6.1\:name=float"
    features = "|".join(f"name={name}" for name in names.split())
    metrics = f"model='{models}':feature='{features}'"
    gpu, cpu = (
        lab.score(before=source, metrics=metrics, options=f"backend={backend}").scores
        for backend in ("cuda", "cpu")
    )
    assert len(gpu) == 2
    assert gpu == cpu
