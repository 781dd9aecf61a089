# SPDX-License-Identifier: LGPL-2.1-or-later
"""What make rebuilds, and what it installs."""

import os
import re
import shutil
import subprocess

import pytest

SCORE = ["-lavfi", "testsrc2=d=0.1,split[a][b];[a]avgblur[d];[d][b]vmaf_hip", "-f", "null", "-"]
OUTSIDE_MAKE = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MAKELEVEL")}


def output(*command, **options):
    options |= {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(command, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.fixture
def make(repo_root):
    """Runs make on the build under test, whose variables are in the environment."""
    if "MAKELEVEL" not in os.environ:
        pytest.skip("only `make test` knows the variables of this build")
    return lambda *arguments: output(
        "make", "LC_ALL=C", *arguments, cwd=repo_root, env=OUTSIDE_MAKE
    )


def test_ffmpeg_links_to_no_gpu_library(ffmpeg):
    if os.environ.get("FFMPEG_FLAGS") or os.environ.get("FULL") == "1":
        pytest.skip("this is not the default configuration")
    needed = set(re.findall(r"NEEDED.*\[lib(\w+)", output("readelf", "-d", ffmpeg)))
    optional = {"dav1d", "x264", "x265", "SvtAv1Enc", "vpx", "opus", "zimg", "gnutls", "xml2"}
    optional |= {"freetype", "harfbuzz", "fontconfig", "va", "drm"}
    assert needed - {"m", "dl", "pthread", "atomic", "z"} - optional == {"c", "jansson"}


def test_a_second_make_does_nothing(make):
    assert make("--silent", "--dry-run", "all") == ""


def test_a_change_of_the_library_only_relinks(make):
    plan = make("--dry-run", "--what-if=hip/metrics/psnr/psnr.c", "all")
    assert re.findall(r'echo "(CC|HIP|CONFIGURE|PATCH) \S*?([^/]*)"', plan) == [("CC", "psnr.o")]
    assert "ffmpeg_g" in plan


def test_the_embedded_kernels_follow_gpu_arch(repo_root, tmp_path):
    def embedded(arch):
        target = tmp_path / "lib/hip/gpu/images.o"
        variables = [
            f"BUILD={tmp_path}",
            f"GPU_ARCH={arch}",
            "KERNEL_SOURCES=hip/metrics/psnr/psnr.hip",
        ]
        output("make", *variables, target, cwd=repo_root, env=OUTSIDE_MAKE)
        return set(re.findall(rb"amdhsa--(gfx[0-9a-f]+)", target.read_bytes()))

    assert embedded("gfx90a gfx1100") == {b"gfx90a", b"gfx1100"}
    assert embedded("gfx1100") == {b"gfx1100"}
    assert embedded("gfx90a") == {b"gfx90a"}


def test_the_installed_files_work_and_uninstall_removes_them(make, build_dir, tmp_path):
    prefix = tmp_path / "prefix"
    make("install", f"DESTDIR={tmp_path}/stage", f"PREFIX={prefix}")
    assert not prefix.exists()
    (tmp_path / "stage" / prefix.relative_to("/")).rename(prefix)

    assert not (prefix / "bin/ffmpeg").exists()
    assert "psnr_hvs" in output(prefix / "libexec/vmaf-hip/ffmpeg", *SCORE, cwd=tmp_path)
    assert "fail_below" in (prefix / "share/man/man1/ffmpeg-vmaf-hip.1").read_text()
    assert list((prefix / "share/doc/vmaf-hip/docs/examples").glob("*.c"))
    if (build_dir / "gen/model_list.h").read_text():
        assert "Netflix" in (prefix / "share/doc/vmaf-hip/LICENSE.models").read_text()

    (tmp_path / "user.c").write_text(
        "#include <vmafhip.h>\n"
        "int main(void) { VmafHip *s; return vmafhip_create(&s, &(VmafHipConfig){0}); }\n"
    )
    flags = output("pkg-config", "--cflags", "--libs", prefix / "lib/pkgconfig/libvmafhip.pc")
    output("cc", "user.c", *flags.split(), "-o", "user", cwd=tmp_path)
    output(tmp_path / "user")
    assert "libvmafhip" not in output("readelf", "-d", tmp_path / "user")
    shared = prefix / "lib/pkgconfig/libvmafhip-shared.pc"
    flags = output("pkg-config", "--cflags", "--libs", shared)
    output("cc", "user.c", *flags.split(), "-o", "user", cwd=tmp_path)
    assert str(prefix / "lib/libvmafhip.so.1") in output("ldd", tmp_path / "user")
    output(tmp_path / "user")

    (tmp_path / "old.c").write_text(
        "#include <libvmaf/libvmaf.h>\nint main(void) { return puts(vmaf_version()) < 0; }\n"
    )
    folder = prefix / "lib/vmaf-hip"
    flags = output("pkg-config", "--cflags", "--libs", folder / "pkgconfig/libvmaf.pc")
    output("cc", "old.c", *flags.split(), "-o", "old", cwd=tmp_path)
    assert "vmaf_hip" in output(tmp_path / "old")
    assert output(prefix / "bin/vmaf-hip", "run", "--folder") == f"{folder}\n"
    assert not [*prefix.glob("lib/libvmaf.*"), *prefix.glob("lib/pkgconfig/libvmaf.pc")]

    make("uninstall", f"PREFIX={prefix}")
    assert not [path for path in prefix.rglob("*") if not path.is_dir()]


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs dpkg-dev")
def test_the_debian_package_scores_a_clip(make, repo_root, tmp_path):
    package = (
        repo_root / re.findall(r"in '(.*\.deb)'", make("deb", "DPKG_DEB_COMPRESSOR_TYPE=none"))[0]
    )
    assert "libjansson4" in output("dpkg-deb", "--field", package, "Depends")
    output("dpkg-deb", "--extract", package, tmp_path)
    assert str(tmp_path) in output(tmp_path / "usr/bin/vmaf-hip", "run", "--folder")
    assert "psnr_hvs" in output(tmp_path / "usr/bin/ffmpeg-vmaf-hip", *SCORE, cwd=tmp_path)
