# SPDX-License-Identifier: LGPL-2.1-or-later
"""libvmaf.so.3: its binary interface, `vmaf-hip run`, and FFmpeg's own filter on top of it.

With PEER_INCLUDE=FOLDER, the folder above the real libvmaf's headers, those rewrite libvmaf.abi.
libvmaf-master.abi has what libvmaf has added since 3.2, as of its commit a52179a5.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ABI = Path(__file__).with_name("libvmaf.abi")
ADDED = ABI.with_stem("libvmaf-master")
HEADERS = ["feature", "libvmaf", "libvmaf_cuda", "model", "picture", "version"]
MEMBERS = {
    "VmafConfiguration": "log_level n_threads n_subsample cpumask gpumask",
    "VmafPicture": "pix_fmt bpc w h stride data ref priv",
    "VmafPictureConfiguration": "pic_params.w pic_params.h pic_params.bpc pic_params.pix_fmt "
    "pic_cnt",
    "VmafModelConfig": "name flags",
    "VmafModelCollectionScore": "type bootstrap.bagging_score bootstrap.stddev "
    "bootstrap.ci.p95.lo bootstrap.ci.p95.hi",
    "VmafCudaConfiguration": "cu_ctx",
    "VmafCudaPictureConfiguration": "pic_params.w pic_params.h pic_params.bpc pic_params.pix_fmt "
    "pic_prealloc_method",
}
MASTERS_MEMBERS = MEMBERS | {
    "VmafPicture": MEMBERS["VmafPicture"] + " color",
    "VmafColor": "range primaries trc matrix",
    "VmafPictureWrapped": "pix_fmt bpc w h data stride cookie release_picture",
    "VmafPictureConvertTarget": "pix_fmt bpc w h color resample_filter",
}


def run(*command, **options):
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, **options
    )


def output(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def folder(build_dir):
    return (build_dir / "libvmaf").resolve()


def describe_interface(include, structs, tmp_path):
    """A line for each call's type, each constant, and each struct's and member's place."""
    includes = "".join(f"#include <libvmaf/{name}.h>\n" for name in HEADERS)
    (tmp_path / "all.c").write_text(includes)
    text = output("cc", "-E", "-P", "-dD", f"-I{include}", "all.c", cwd=tmp_path)
    assert set(re.findall(r"typedef struct (Vmaf\w+) \{", text)) == set(structs)
    constants = sorted(set(re.findall(r"\bVMAF_\w+(?<!_H)\b", text)))
    facts = [f'printf("{name} %d\\n", {name});' for name in constants]
    for struct, members in structs.items():
        facts.append(f'printf("{struct} %zu\\n", sizeof({struct}));')
        facts += [
            f'printf("{struct}.{member} %zu %zu\\n", offsetof({struct}, {member}), '
            f"sizeof((({struct} *)0)->{member}));"
            for member in members.split()
        ]
    (tmp_path / "all.c").write_text(f"{includes}int main(void) {{ {''.join(facts)} }}\n")
    output("cc", "-std=c99", f"-I{include}", "all.c", "-o", "all", cwd=tmp_path)
    calls = []
    for result, name, parameters in re.findall(r"^(\w[\w *]*?)(vmaf_\w+)\(([^)]*)\);", text, re.M):
        types = [re.sub(r"(?<=[ *])\w+$", "", p.strip()) for p in parameters.split(",")]
        calls.append(f"{name}({','.join(types)}) {result}".replace(" ", "") + "\n")
    return "".join(sorted(calls)) + output(tmp_path / "all")


def test_the_headers_describe_libvmafs_interface(repo_root, tmp_path):
    if "PEER_INCLUDE" in os.environ:
        ABI.write_text(describe_interface(os.environ["PEER_INCLUDE"], MEMBERS, tmp_path))
    ours = describe_interface(repo_root / "hip/libvmaf/include", MASTERS_MEMBERS, tmp_path)
    # The one struct that has grown.
    expected = ABI.read_text().replace("VmafPicture 96\n", "") + ADDED.read_text()
    assert sorted(ours.splitlines()) == sorted(expected.splitlines())


def test_it_exports_libvmafs_calls_and_nothing_else(folder):
    library = folder / "libvmaf.so.3"
    exported = output("nm", "-D", "--defined-only", "--format=just-symbols", library).split()
    assert sorted(exported) == sorted(
        re.findall(r"^vmaf_\w+", ABI.read_text() + ADDED.read_text(), re.M)
    )
    assert "[libvmaf.so.3]" in output("readelf", "-d", library)


def test_our_other_library_can_be_linked_beside_the_real_one(build_dir):
    assert " vmaf_" not in output("nm", "-D", build_dir / "lib/libvmafhip.so.2")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """A program that was linked to another libvmaf.so.3, which lies beside it."""
    place = tmp_path_factory.mktemp("client")
    (place / "other.c").write_text('const char *vmaf_version(void) { return "other"; }\n')
    (place / "client.c").write_text(
        "#include <stdio.h>\nconst char *vmaf_version(void);\n"
        'int main(int n, char **argv) { printf("%s %s", vmaf_version(), argv[n - 1]); '
        "return 7; }\n"
    )
    library = ["-shared", "-fPIC", "-Wl,-soname,libvmaf.so.3", "-o", "libvmaf.so.3"]
    output("cc", "other.c", *library, cwd=place)
    search = f"-Wl,--enable-new-dtags,-rpath,{place}"
    output("cc", "client.c", "libvmaf.so.3", search, "-o", "client", cwd=place)
    return place / "client"


def test_run_puts_our_library_first_for_that_program(build_dir, client):
    env = {**os.environ, "LD_LIBRARY_PATH": str(client.parent)}
    assert run(client, "--help", env=env).stdout == "other --help"
    done = run(build_dir / "vmaf-hip", "run", client, "--help", env=env)
    assert re.fullmatch(r"3\.2\.0\+vmaf_hip\.\S+ --help", done.stdout)
    assert done.returncode == 7


@pytest.mark.parametrize(("before", "after"), [("", ""), ("/a:/b", ":/a:/b")])
def test_run_keeps_the_rest_of_the_loaders_path(build_dir, folder, before, after):
    env = {**os.environ, "LD_LIBRARY_PATH": before}
    path = output(build_dir / "vmaf-hip", "run", "--", "printenv", "LD_LIBRARY_PATH", env=env)
    assert path == f"{folder}{after}\n"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "name a program"),
        (["--"], 2, "name a program"),
        (["--gpu", "true"], 2, "unknown option '--gpu'"),
        (["--folder", "true"], 2, "takes no program"),
        (["no-such-program"], 127, "cannot run 'no-such-program'"),
        (["/"], 126, "cannot run '/'"),
    ],
)
def test_run_names_a_mistake(build_dir, arguments, status, message):
    done = run(build_dir / "vmaf-hip", "run", *arguments)
    assert done.returncode == status
    assert message in done.stderr


def test_run_does_not_fall_back_on_the_systems_library(build_dir, tmp_path):
    (tmp_path / "lib").symlink_to(build_dir / "lib")
    done = run(shutil.copy(build_dir / "vmaf-hip", tmp_path), "run", "true")
    assert done.returncode == 125
    assert "our libvmaf.so.3 is neither" in done.stderr


@pytest.mark.parametrize(
    ("backend", "options"),
    [
        ("", "log_fmt=xml"),
        ("", r"log_fmt=csv:model='version=vmaf_v1.0.16_3d0h\:name=v1':n_subsample=3"),
        ("", r"log_fmt=sub:model='version=vmaf_v0.6.1\:vif.vif_enhn_gain_limit=1.1':pool=min"),
        ("hip", r"log_fmt=json:feature='name=psnr\:enable_apsnr=true|name=psnr_hvs'"),
    ],
)
def test_ffmpegs_own_filter_writes_our_filters_log(
    build_dir, ffmpeg, models, mock_env, tmp_path, backend, options
):
    def score(program, name):
        size = "352x224" if "v1" in options else "96x64"
        graph = f"testsrc2={size}:d=0.2,split[a][r];[a]avgblur[d];[d][r]{name}=log_path=log:"
        env = {**mock_env, "VMAF_HIP_BACKEND": backend}
        done = run(program, "-lavfi", graph + options, "-f", "null", "-", cwd=tmp_path, env=env)
        assert done.returncode == 0, done.stderr
        return done.stderr, (tmp_path / "log").read_text()

    def scores(log):
        if "json" in options:
            members = json.loads(log)
            frames = [(frame["frameNum"], frame["metrics"]) for frame in members["frames"]]
            return frames, members["pooled_metrics"], members["aggregate_metrics"]
        return [line for line in log.splitlines() if not re.search("<fyi|<warning", line)]

    stderr, log = score(build_dir / "av/ffmpeg-libvmaf", "libvmaf")
    options = options if "model" in options else f"model=version=vmaf_v0.6.1:{options}"
    expected_stderr, expected_log = score(ffmpeg, "vmaf_hip")
    assert re.findall(r"libvmaf INFO .* on (\w+) ", stderr) == [backend or "cpu"]
    assert (
        re.findall("VMAF score: .*", stderr) == re.findall("VMAF score: .*", expected_stderr) != []
    )
    assert scores(log) == scores(expected_log)
