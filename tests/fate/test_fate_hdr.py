# SPDX-License-Identifier: LGPL-2.1-or-later
"""The HDR models' pictures beside zimg's, and their scores beside libvmaf's of zimg's pictures.

PEER_VMAF rewrites libvmaf/NAME.json, as in test_fate.py.
"""

import json
import os
import platform
import random
import subprocess
from array import array
from pathlib import Path

import pytest
from test_fate import DISTORTED, LIBVMAF, PICTURE, check_against, generated, record_libvmaf

# zimg's own instruction sets move a frame's score by 0.03.
LIMIT = 0.05
# The model, the layout and depth, the range, and the sizes: distorted, reference and converted.
CASES = {
    "hdr-enlarged": ("3d0h", "420p10", "tv", "640x360", "960x540", "1920x1080"),
    "hdr-unscaled": ("5d0h", "420p10", "tv", "1080x1120", "1080x1120", "1080x1120"),
    "hdr-shrunk": ("hfr_3d0h", "422p12", "pc", "1120x1050", "1280x1200", "1152x1080"),
    "hdr-2160": ("1d5h_2160", "444p10", "tv", "720x720", "1080x1080", "2160x2160"),
}


@pytest.fixture(scope="module")
def beside_zimg(build_dir, repo_root, tmp_path_factory):
    """Gives zimg's frames, and each plane's mean and largest difference from ours."""
    if platform.machine() != "x86_64" or subprocess.run(["pkg-config", "zimg"]).returncode:
        pytest.skip("no zimg for x86")
    program = tmp_path_factory.mktemp("zimg") / "beside_zimg"
    library = (build_dir / "libvmaf").resolve()
    command = ["cc", "-O2", Path(__file__).with_name("beside_zimg.c"), "-o", program, "-lzimg"]
    command += [f"-I{repo_root}/hip/libvmaf/include", library / "libvmaf.so.3"]
    subprocess.run([*command, f"-Wl,-rpath,{library}"], check=True)

    def convert(frames, size, pixels, colour_range, new_size):
        arguments = [*size.split("x"), *pixels.split("p"), colour_range, *new_size.split("x")]
        done = subprocess.run([program, *arguments], input=frames, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout, [list(map(float, line.split())) for line in done.stderr.splitlines()]

    return convert


def noise(generator, size, pixels):
    """Luma takes any value, and chroma the middle quarter."""
    layout, depth = pixels.split("p")
    luma, peak = size[0] * size[1], 1 << int(depth)
    samples = [generator.randrange(peak) for _ in range(luma)]
    chroma = {"420": luma // 2, "422": luma, "444": 2 * luma}[layout]
    samples += [generator.randrange(3 * peak // 8, 5 * peak // 8) for _ in range(chroma)]
    return array("B" if depth == "8" else "H", samples).tobytes()


@pytest.mark.parametrize("growth", [0.3, 0.75, 1, 1.5, 3.4])
@pytest.mark.parametrize("pixels", ["420p8", "420p10", "422p10", "444p12", "420p16"])
def test_random_pictures_are_converted_as_zimg_does(beside_zimg, pixels, growth):
    generator = random.Random(f"{pixels} {growth}")
    size = [2 * generator.randrange(30, 80) for _ in range(2)]
    sizes = ["x".join(str(2 * round(side * by / 2)) for side in size) for by in (1, growth)]
    colour_range = generator.choice(["tv", "pc"])
    _, planes = beside_zimg(
        noise(generator, size, pixels), sizes[0], pixels, colour_range, sizes[1]
    )
    assert len(planes) == 3
    # In steps of 16 bits. Where zimg resizes floats, we resize 15 or 16 bits.
    limit = 3.5 if growth < 1 else 0.6
    assert all(mean < limit and largest <= 32 for mean, largest in planes), planes


def record(name, model, paths, beside_zimg, ffmpeg, folder):
    _, pixels, colour_range, *sizes, new_size = CASES[name]
    for path, size in zip(paths, sizes, strict=True):
        raw = subprocess.check_output([ffmpeg, "-v", "error", "-i", path, "-f", "rawvideo", "-"])
        converted, _ = beside_zimg(raw, size, pixels, colour_range, new_size)
        path.with_suffix(".yuv").write_bytes(converted)
    members = json.loads(model.read_text())
    del members["model_dict"]["conversion_target"]
    (folder / "model.json").write_text(json.dumps(members))
    width, height = new_size.split("x")
    flags = ["-m", "path=model.json", "-w", width, "-h", height, "-p", "420", "-b", "16"]
    files = [word for path in paths for word in ("-i", path.with_suffix(".yuv"))]
    record_libvmaf(name, flags, files, folder)


@pytest.mark.parametrize("name", CASES)
def test_scores(name, ffmpeg, hdr_models, tmp_path, request):
    model, pixels, colour_range, *sizes, _ = CASES[name]
    version = f"hdr_vmaf_v1.1.8_{model}"
    paths = [tmp_path / "distorted.y4m", tmp_path / "reference.y4m"]
    command = [ffmpeg, "-nostdin", "-v", "error"]
    for path, size, formula in zip(paths, sizes, (DISTORTED, PICTURE), strict=True):
        source = generated(f"yuv{pixels}le", formula, sizes[1], seconds=0.5)
        source += f",scale={size}:flags=bicubic+accurate_rnd+bitexact"
        subprocess.run([*command, "-lavfi", source, "-strict", "-1", path], check=True)
    graph = f"vmaf_hip=model={version}:colour='transfer=pq|range={colour_range}':guard=0"
    graph += ":backend=cpu:precision=max:log_path=log.json"
    command += ["-i", paths[0], "-i", paths[1], "-lavfi", graph, "-f", "null", "-"]
    subprocess.run(command, cwd=tmp_path, check=True)

    if os.environ.get("PEER_VMAF"):
        peer = request.getfixturevalue("beside_zimg")
        record(name, hdr_models[version], paths, peer, ffmpeg, tmp_path)
    check_against(LIBVMAF / f"{name}.json", json.loads((tmp_path / "log.json").read_text()), LIMIT)
