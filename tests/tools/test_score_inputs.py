# SPDX-License-Identifier: LGPL-2.1-or-later
"""The default ffmpeg opens the files of a transcoding pipeline, and encodes for one."""

import re
import ssl
from pathlib import Path

import pytest
from chunk_lab import run
from score_lab import NO_PROXY, PSNR, ScoreLab, serving

# FFmpeg cannot write these. They are PICTURE through uvg266 and cwebp.
STORED = Path(__file__).parent / "inputs"
PICTURE = "nullsrc=s=128x96:r=25,format=yuv420p,geq=lum='60+X+20*sin((Y+N)/9)':cb=128:cr=128"
FRAMES = 25
X264 = "-c:v libx264 -preset ultrafast -g 5"


@pytest.fixture(scope="module")
def lab(tool, ffmpeg, tmp_path_factory):
    lab = ScoreLab(tool, ffmpeg, tmp_path_factory.mktemp("inputs"))
    lab.make(f"-f lavfi -i {PICTURE} -frames:v {FRAMES} master.y4m -frames:v 1 still.y4m")
    return lab


@pytest.fixture(scope="module")
def needs(ffmpeg):
    """Skips a test whose optional library was left out of the build."""
    flags = run(ffmpeg, "-buildconf").stdout

    def check(*libraries):
        for library in libraries:
            if f"--enable-{library}" not in flags:
                pytest.skip(f"ffmpeg was built without {library}")

    return check


def check_scored(lab, name, *flags, reference="master.y4m", frames=FRAMES, **options):
    (encode,) = lab.encodes("-r", reference, name, *PSNR, *flags, **options)
    assert encode["frames"] == frames
    assert encode["scores"]["psnr_y"] > 35
    assert encode["kbps" if frames > 1 else "bpp"] > 0


@pytest.mark.parametrize(
    ("library", "flags", "name"),
    [
        ("libx264", "-c:v libx264", "x264.mp4"),
        ("libx265", "-c:v libx265 -preset ultrafast", "x265.mp4"),
        ("libsvtav1", "-c:v libsvtav1 -preset 12", "av1.mkv"),
        ("libvpx", "-c:v libvpx-vp9 -deadline realtime", "vp9.webm"),
        ("libx264", f"{X264} -hls_time 0.2 -hls_list_size 0", "hls.m3u8"),
        ("libxml2", "-c:v mpeg4 -q:v 2 -g 5 -seg_duration 0.2", "dash.mpd"),
        ("zlib", "-c:v jpeg2000", "j2k.mxf"),
        ("zlib", "-c:v cfhd", "cineform.mov"),
        ("zlib", "-pix_fmt gbrp10le", "%03d.dpx"),
        ("zlib", "-pix_fmt rgb48le", "%03d.tiff"),
        ("zlib", "-pix_fmt gbrpf32le", "%03d.exr"),
    ],
)
def test_what_it_writes(lab, needs, library, flags, name):
    needs(library)
    lab.make(f"-i master.y4m {flags} {name}")
    check_scored(lab, name, "--allow", "transfer")


def test_concat(lab):
    lab.make("-i master.y4m -c:v mpeg2video -q:v 2 -g 5 -f segment -segment_time 0.6 part%d.ts")
    check_scored(lab, "concat:part0.ts|part1.ts")


def test_vvc(lab):
    check_scored(lab, STORED / "picture.266")


def test_webp(lab):
    check_scored(lab, STORED / "picture.webp", reference="still.y4m", frames=1)


def vc1_unit(kind, bits):
    bits = bits.replace(" ", "") + "1"
    bits += "0" * (-len(bits) % 8)
    return bytes([0, 0, 1, kind]) + int(bits, 2).to_bytes(len(bits) // 8, "big")


def test_vc1(lab):
    """No free encoder exists, so this is SMPTE 421M's least stream: intra frames of flat gray."""
    sequence = vc1_unit(0x0F, f"11 000 01 111 11111 0 {63:012b} {47:012b} 0000 1 000")
    entry_point = vc1_unit(0x0E, "01 00000 00 00 00 000")
    macroblock = "1 0 1111 00 00"
    frame = vc1_unit(0x0D, "110 0 01010 0 0000 0 0 0" + macroblock * 48)
    (lab.folder / "gray.vc1").write_bytes(sequence + entry_point + frame * FRAMES)
    lab.make("-i master.y4m -vf lutyuv=y=128 gray.y4m")
    check_scored(lab, "gray.vc1", reference="gray.y4m")


def test_imf(lab, needs):
    needs("libxml2")
    package = lab.folder / "imf"
    package.mkdir()
    lab.make("-i master.y4m -c:v jpeg2000 imf/video.mxf")
    uuid = "urn:uuid:00000000-0000-4000-8000-00000000000{}".format
    (package / "ASSETMAP.xml").write_text(
        f"<AssetMap><AssetList><Asset><Id>{uuid(1)}</Id><ChunkList><Chunk><Path>video.mxf</Path>"
        "</Chunk></ChunkList></Asset></AssetList></AssetMap>"
    )
    (package / "CPL.xml").write_text(
        f"<CompositionPlaylist><Id>{uuid(2)}</Id><ContentTitle>Test</ContentTitle>"
        "<EditRate>25 1</EditRate><SegmentList><Segment><SequenceList><MainImageSequence>"
        f"<TrackId>{uuid(3)}</TrackId><ResourceList><Resource><TrackFileId>{uuid(1)}</TrackFileId>"
        f"<IntrinsicDuration>{FRAMES}</IntrinsicDuration></Resource></ResourceList>"
        "</MainImageSequence></SequenceList></Segment></SegmentList></CompositionPlaylist>"
    )
    check_scored(lab, "imf/CPL.xml")


def test_http(lab):
    lab.make("-i master.y4m -c:v mpeg2video -q:v 2 -g 5 -hls_time 0.2 -hls_list_size 0 web.m3u8")
    with serving(lab.folder) as site:
        check_scored(lab, f"{site}/web.m3u8", reference=f"{site}/master.y4m", env=NO_PROXY)
        done = lab.score("-r", "master.y4m", f"{site}/none.mp4", *PSNR, env=NO_PROXY, status=1)
    assert "404" in done.stdout


def test_https(lab, needs):
    needs("gnutls")
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=localhost"
    run("openssl", *request.split(), "-keyout", "key.pem", "-out", "cert.pem", cwd=lab.folder)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(lab.folder / "cert.pem", lab.folder / "key.pem")
    with serving(lab.folder, tls) as site:
        trust = ("--distorted-flags", "-tls_verify 1 -ca_file cert.pem")
        check_scored(lab, f"{site}/{lab.encode('web.mkv')}", *trust, env=NO_PROXY)


def test_every_pcm_kind_has_its_decoder(lab, ffmpeg):
    codecs = re.findall(r"^ (.)\S+ (pcm_\w+)", run(ffmpeg, "-codecs").stdout, re.MULTILINE)
    assert len(codecs) > 30
    assert [name for decodes, name in codecs if decodes != "D"] == []
    lab.make("-i master.y4m -f lavfi -i sine=d=1:r=48000 -q:v 2 -c:a pcm_s24le sound.mxf")
    check_scored(lab, "sound.mxf")


@pytest.mark.parametrize(
    ("library", "chain"),
    [
        ("libzimg", "zscale=tin=1:min=1:pin=1:t=linear:p=1,format=gbrpf32le,tonemap=hable"),
        ("zlib", "colorspace=all=bt709:iall=bt601-6-625,idet,fieldmatch,decimate,bwdif"),
        ("gpl", "cropdetect"),
        ("libfreetype", "drawtext=text=encode"),
    ],
)
def test_filters(lab, needs, library, chain):
    needs(library)
    assert "rawvideo" in lab.make(f"-i master.y4m -vf {chain} -f framecrc -").stdout


def test_vaapi_is_built_in(needs, ffmpeg):
    needs("vaapi")
    assert "vaapi" in run(ffmpeg, "-hwaccels").stdout.split()


def test_the_banner_leaves_out_the_components(ffmpeg):
    assert len(run(ffmpeg, "-version").stdout) < 1500
