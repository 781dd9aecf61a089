# SPDX-License-Identifier: LGPL-2.1-or-later
"""cambi's heatmaps_path writes libvmaf's files."""

import hashlib

import pytest
from feature_lab import FeatureLab

WIDTH, HEIGHT, FRAMES = 301, 170, 3

# Each with the digest of what libvmaf 3.2 writes.
RECORDED = {
    "window_size=127": "0fa39c111d6c44e9",
    "ws=90:max_log_contrast=0:enc_width=250:enc_height=151:full_ref=true": "46c58faecd65bd4f",
    "max_log_contrast=5": "d31654638c0060fc",
}


def terraces(frame):
    return bytes(
        20 + (x + y // 3 + frame) // (3 + y // 60) % 90 * (1 + x // 200) + (x * y % 97 == 1)
        for y in range(HEIGHT)
        for x in range(WIDTH)
    )


def digest(folder):
    files = sorted(folder.iterdir())
    return hashlib.sha256(b"".join(f.name.encode() + f.read_bytes() for f in files)).hexdigest()[
        :16
    ]


@pytest.fixture
def lab(build_dir, mock_env, tmp_path):
    header = f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F25:1 Cmono\n".encode()
    for name, first in ("d", 0), ("e", 0), ("r", 7):
        frames = (b"FRAME\n" + terraces(first + frame) for frame in range(FRAMES))
        (tmp_path / f"{name}.y4m").write_bytes(header + b"".join(frames))
    return FeatureLab(build_dir, tmp_path, mock_env)


@pytest.mark.parametrize(
    "run", [":backend=cpu", ":backend=hip", ":map=cambi", ":map=cambi:backend=hip"]
)
@pytest.mark.parametrize("options", RECORDED)
def test_the_files_are_libvmafs(lab, options, run):
    scores = lab.score(f"cambi:heatmaps_path=new/heat:{options}", run)
    assert digest(lab.folder / "new/heat") == RECORDED[options]
    assert scores == lab.score(f"cambi:{options}")


def test_a_frame_that_is_not_scored_stays_black(lab):
    path = lab.folder / f"heat/cambi_heatmap_scale_0_{WIDTH}x{HEIGHT}_16b.gray"
    size = 2 * WIDTH * HEIGHT
    lab.score("cambi:heatmaps_path=heat")
    whole = path.read_bytes()
    lab.score("cambi:heatmaps_path=heat", ":n_subsample=2")
    assert any(whole[size : 2 * size])
    assert path.read_bytes() == whole[:size] + bytes(size) + whole[2 * size :]


def refusal(lab, options, *inputs):
    graph = lab.graph("cambi:heatmaps_path=heat", options)
    argv = [word for name in inputs for word in ("-i", f"{name}.y4m")]
    done = lab.ffmpeg(*argv, "-lavfi", graph, "-f", "null", "-", check=False)
    assert done.returncode
    return done.stderr


def test_a_ladder_is_refused(lab):
    assert "For a ladder, use map=cambi" in refusal(lab, ":distorted=2:log_path=%d.json", *"der")


def test_a_full_disk_fails_the_run(lab):
    (lab.folder / "heat").mkdir()
    (lab.folder / "heat/cambi_heatmap_scale_4_19x11_16b.gray").symlink_to("/dev/full")
    assert "heat maps in 'heat': No space left" in refusal(lab, "", *"dr")
