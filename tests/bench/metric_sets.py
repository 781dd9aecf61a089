# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the benchmark can time."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class MetricSet:
    options: str
    reads_chroma: bool
    peer_options: str | None = None  # where libvmaf's filter spells it differently
    shrink: int = 1  # the distorted video's sides are so many times shorter


def features(*names: str) -> str:
    return "feature='" + "|".join(f"name={name}" for name in names) + "'"


def alone(*names: str, chroma: bool = False) -> MetricSet:
    return MetricSet(f"model='':{features(*names)}", chroma)


AOM_CTC_V7 = r"model='version=vmaf_v0.6.1|version=vmaf_v0.6.1neg\:name=vmaf_neg':" + features(
    r"psnr\:reduced_hbd_peak=true\:enable_apsnr=true\:min_sse=0.5",
    "ciede",
    r"float_ssim\:scale=1\:enable_db=true\:clip_db=true",
    r"float_ms_ssim\:enable_db=true\:clip_db=true",
    "psnr_hvs",
    "cambi",
)

MAIN_SETS = {
    "hvs+ssim": alone("psnr_hvs", "ssim", chroma=True),
    "vmaf": MetricSet("model=version=vmaf_v0.6.1", False),
    "default": MetricSet(f"model=version=vmaf_v0.6.1:{features('psnr_hvs', 'ssim')}", True),
    "vmaf_v1": MetricSet("model=version=vmaf_v1.0.16_3d0h", True),
    "aom_ctc": MetricSet("preset=aom_ctc_v7.0", True, AOM_CTC_V7),
}

CHROMA_FEATURES = (
    *("psnr", "psnr_hvs", "ciede", "speed_chroma"),
    *("ssimulacra2", "butteraugli", "cvvdp", "xpsnr"),
)
LUMA_FEATURES = (
    *("ssim", "vif", "adm", "motion", "cambi", "speed_temporal", "float_ssim", "float_ms_ssim"),
    *("float_vif", "float_adm", "float_motion", "float_psnr", "float_moment", "float_ansnr"),
)

HDR = MetricSet("model=version=hdr_vmaf_v1.1.8_1d5h_2160:colour=transfer=pq", True)

SETS = {
    **MAIN_SETS,
    "vmaf+scale": replace(MAIN_SETS["vmaf"], shrink=2),
    "vmaf_hdr": HDR,
    "vmaf_hdr+scale": replace(HDR, shrink=2),
    "vmaf_hdr_1080": MetricSet("model=version=hdr_vmaf_v1.1.8_3d0h:colour=transfer=pq", True),
    "default_hdr": MetricSet("colour=transfer=pq", True),
    "vmaf_float": MetricSet("model=version=vmaf_float_v0.6.1", False),
    **{name: alone(name, chroma=True) for name in CHROMA_FEATURES},
    **{name: alone(name) for name in LUMA_FEATURES},
}

# Each set again with a map, which goes to the null muxer beside the frames.
MAPS = {
    "default": "ssim",
    **{name: name for name in ("psnr", "ssim", "psnr_hvs", "vif", "adm", "cambi", "xpsnr")},
    **{name: name for name in ("ssimulacra2", "butteraugli", "cvvdp")},
}
SETS |= {
    f"{name}+map": replace(SETS[name], options=f"{SETS[name].options}:map={metric}")
    for name, metric in MAPS.items()
}
