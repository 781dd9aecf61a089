# SPDX-License-Identifier: LGPL-2.1-or-later
"""A video that matching can tell its place in, and the true scores to hold it to."""

from filter_lab import Lab

WIDTH, HEIGHT = 256, 144
RETIME = "settb=1/25,setpts=N"
EXACT = "flags=bicubic+accurate_rnd+bitexact"
GATE = "fail_below=psnr_y=1"

# A zoom under shapes that move. No two frames are alike, and no frame is symmetric.
SCENE = (
    f"mandelbrot=s={WIDTH}x{HEIGHT}:end_pts=120:maxiter=150[m];testsrc2=s={WIDTH}x{HEIGHT}[t];"
    "[m][t]blend=all_opacity=0.6,format=yuv420p"
)

# The filters that turn a video, by the log's name for what turns it back.
TURNS = {
    "hflip": "hflip",
    "vflip": "vflip",
    "half": "hflip,vflip",
    "clock": "transpose=cclock",
    "cclock": "transpose=clock",
    "clock_flip": "transpose=clock_flip",
    "cclock_flip": "transpose=cclock_flip",
}

TO_FULL = f"scale=in_range=tv:out_range=pc:{EXACT}"
TO_709 = f"scale=in_color_matrix=bt470:out_color_matrix=bt709:{EXACT}"
TO_LIMITED = f"scale=in_range=pc:out_range=tv:{EXACT}"


def make_scene(ffmpeg, folder, first, count):
    """A decoded encode and its reference."""
    lab = Lab(ffmpeg, folder)
    cut = f"trim=start_frame={first}:end_frame={first + count},{RETIME}"
    lab.ffmpeg("-lavfi", f"{SCENE},{cut}", "-r", "25", "ref.y4m")
    lab.convert(lab.convert("ref.y4m", "dis.mp4", "-c:v", "mpeg4", "-q:v", "5"), "dis.y4m")
    return folder / "dis.y4m", folder / "ref.y4m"


def truth(lab, inputs, distorted="null", reference="null", options="", **more):
    """The scores of frames that these filters have lined up."""
    options = f"guard=0:pair=index:allow=all:{options}".rstrip(":")
    return lab.filtered(inputs, distorted, reference, options=options, **more).scores


def without(first, count):
    """Leaves a gap in the timestamps."""
    return f"select='not(between(n,{first},{first + count - 1}))'"


def crop(width, height, x, y):
    """As in the log."""
    return {"width": width, "height": height, "x": x, "y": y}


def prints_a_score(result):
    return any("score:" in line for line in result.messages("info"))
