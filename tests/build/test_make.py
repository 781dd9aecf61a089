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
    ours = [ffmpeg, *ffmpeg.parent.glob("lib/*.so.*")]
    needed = set(re.findall(r"NEEDED.*\[lib([\w-]+)", output("readelf", "-d", *ours)))
    needed = {name for name in needed if not name.endswith("-vmaf-hip")}
    optional = {"dav1d", "x264", "x265", "SvtAv1Enc", "vpx", "opus", "zimg", "gnutls", "xml2"}
    optional |= {"freetype", "harfbuzz", "fontconfig", "va", "va-drm", "drm"}
    optional |= {"lcms2", "jxl", "jxl_threads"}
    optional |= {"m", "dl", "pthread", "atomic", "z"}
    assert needed - optional == {"c", "jansson", "zstd", "vmafhip"}


def test_a_second_make_does_nothing(make):
    assert make("--silent", "--dry-run", "all") == ""


def test_a_change_of_the_library_only_relinks(make):
    sdk = os.environ.get("BUILD", "build") + "/sdk"
    plan = make("--dry-run", "--what-if=hip/metrics/psnr/psnr.c", "all")
    assert re.findall(r'echo "(CC|HIP|CONFIGURE|PATCH) \S*?([^/]*)"', plan) == [("CC", "psnr.o")]
    assert "libvmafhip.so.2" in plan
    # Nor does the next make, which finds the library newer than ffmpeg.
    assert "ffprobe" not in make("--dry-run", f"--what-if={sdk}/lib/libvmafhip.so", "all")


def test_the_command_builds_without_ffmpeg(make, repo_root, build_dir, tmp_path):
    plan = make("--dry-run", "libvmaf", f"BUILD={tmp_path}/fresh")
    assert "without_ffmpeg.o" in plan and "ffmpeg-tree" not in plan

    tool = tmp_path / "vmaf-hip"
    make("WITH_FFMPEG=", f"TOOL={tool}", tool)
    (tmp_path / "lib").symlink_to(build_dir / "lib")
    assert "libav" not in output("ldd", tool)
    chunks = sorted(repo_root.glob("tests/released/c1f6452/chunk-*.json"))
    output(tool, "merge", *chunks, "-o", "log.json", cwd=tmp_path)
    output(tool, "report", "log.json", "-o", "page.html", cwd=tmp_path)
    refused = subprocess.run([tool, "score"], capture_output=True, text=True)
    assert refused.returncode == 1 and "needs FFmpeg's libraries" in refused.stderr


def test_the_embedded_kernels_follow_gpu_arch(repo_root, tmp_path):
    def embedded(arch):
        target = tmp_path / "lib/hip/gpu/images.o"
        variables = [
            f"BUILD={tmp_path}",
            f"GPU_ARCH={arch}",
            "KERNEL_SOURCES=hip/metrics/psnr/psnr.hip",
        ]
        output("make", *variables, target, cwd=repo_root, env=OUTSIDE_MAKE)
        images = [p for p in tmp_path.rglob("*.zst") if p.read_bytes() in target.read_bytes()]
        code = subprocess.check_output(["zstd", "-dc", *images])
        return set(re.findall(rb"amdhsa--(gfx[0-9a-f]+)", code))

    assert embedded("gfx90a gfx1100") == {b"gfx90a", b"gfx1100"}
    assert embedded("gfx1100") == {b"gfx1100"}
    assert embedded("gfx90a") == {b"gfx90a"}


def files_in(prefix):
    return [path for path in prefix.rglob("*") if not path.is_dir()]


def check_libraries(prefix, *programs):
    """Each library of ours must come from the installation, and none from the build folder."""
    for program in programs:
        listing = output("ldd", program)
        assert "not found" not in listing
        ours = re.findall(r"^\s*\S*vmaf\S* => (\S+)", listing, re.M)
        assert ours and all(path.startswith(f"{prefix}/") for path in ours), listing


def run_client(source, package, prefix):
    """Builds a program with the flags of a pkg-config file, and runs it."""
    program = prefix.with_name("client")
    program.with_suffix(".c").write_text(source)
    flags = output("pkg-config", "--cflags", "--libs", prefix / package).split()
    output("cc", program.with_suffix(".c"), *flags, "-o", program)
    check_libraries(prefix, program)
    return output(program)


def check_library(prefix):
    source = (
        "#include <vmafhip.h>\n"
        "int main(void) { VmafHip *s; return vmafhip_create(&s, &(VmafHipConfig){0}); }\n"
    )
    for name in ("libvmafhip", "libvmafhip-shared"):
        run_client(source, f"lib/pkgconfig/{name}.pc", prefix)


def check_libvmaf(prefix):
    source = "#include <libvmaf/libvmaf.h>\nint main(void) { return puts(vmaf_version()) < 0; }\n"
    assert "vmaf_hip" in run_client(source, "lib/vmaf-hip/pkgconfig/libvmaf.pc", prefix)
    check_libraries(prefix, prefix / "bin/vmaf-hip")
    folder = prefix / "lib/vmaf-hip"
    assert output(prefix / "bin/vmaf-hip", "run", "--folder") == f"{folder}\n"
    assert not [*prefix.glob("lib/libvmaf.*"), *prefix.glob("lib/pkgconfig/libvmaf.pc")]
    # `run` puts this folder first on the loader's path, where libvmaf is all that it may hide.
    hiding = {path.name for path in folder.glob("*.so*") if "-vmaf-hip.so." not in path.name}
    assert hiding == {"libvmaf.so", "libvmaf.so.3"}


def test_the_installed_files_work_and_uninstall_removes_them(make, build_dir, tmp_path):
    prefix = tmp_path / "prefix"
    make("install", f"DESTDIR={tmp_path}/stage", f"PREFIX={prefix}")
    assert not prefix.exists()
    (tmp_path / "stage" / prefix.relative_to("/")).rename(prefix)

    assert not (prefix / "bin/ffmpeg").exists()
    check_libraries(prefix, *prefix.glob("bin/*"))
    assert "psnr_hvs" in output(prefix / "libexec/vmaf-hip/ffmpeg", *SCORE, cwd=tmp_path)
    assert "fail_below" in (prefix / "share/man/man1/ffmpeg-vmaf-hip.1").read_text()
    assert list((prefix / "share/doc/vmaf-hip/docs/examples").glob("*.c"))
    assert "Upgrading" in (prefix / "share/doc/vmaf-hip/CHANGELOG.md").read_text()
    if (build_dir / "gen/model_list.h").read_text():
        assert "Netflix" in (prefix / "share/doc/vmaf-hip/LICENSE.models").read_text()
    check_library(prefix)
    check_libvmaf(prefix)
    assert not list(prefix.rglob("*.a"))
    if not os.environ.get("FFMPEG_FLAGS") and os.environ.get("FULL") != "1":
        assert sum(path.lstat().st_size for path in files_in(prefix)) <= 50e6

    make("uninstall", f"PREFIX={prefix}")
    assert not files_in(prefix)


@pytest.mark.parametrize(
    ("part", "check"), [("library", check_library), ("libvmaf", check_libvmaf)]
)
def test_a_part_works_when_it_is_installed_alone(part, check, make, tmp_path):
    make(f"install-{part}", f"PREFIX={tmp_path}/prefix")
    check(tmp_path / "prefix")


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs dpkg-dev")
def test_the_debian_package_scores_a_clip(make, repo_root, tmp_path):
    package = (
        repo_root / re.findall(r"in '(.*\.deb)'", make("deb", "DPKG_DEB_COMPRESSOR_TYPE=none"))[0]
    )
    output("dpkg-deb", "--extract", package, tmp_path)
    prefix = tmp_path / "usr"
    listing = output("readelf", "-d", *prefix.glob("bin/*"), *prefix.rglob("*.so.*"))
    needed = {f"*/{n}" for n in re.findall(r"NEEDED.*\[(.*)\]", listing) if "vmaf" not in n}
    depends = re.findall(r"(?:^|, )([^ ,\n]+)", output("dpkg-deb", "--field", package, "Depends"))
    for library in needed:
        assert set(re.findall(r"^([^:]+):", output("dpkg", "-S", library), re.M)) & set(depends)
    assert "vmaf-hip" not in depends
    check_libraries(prefix, *prefix.glob("bin/*"), prefix / "lib/vmaf-hip/libvmaf.so.3")
    assert str(tmp_path) in output(prefix / "bin/vmaf-hip", "run", "--folder")
    assert "psnr_hvs" in output(prefix / "bin/ffmpeg-vmaf-hip", *SCORE, cwd=tmp_path)
    lesser = "Lesser" in output(prefix / "bin/ffmpeg-vmaf-hip", "-L")
    stated = (prefix / "share/doc/vmaf-hip/copyright").read_text()
    assert f"In this package it is: {'LGPL' if lesser else 'GPL'} version" in stated
