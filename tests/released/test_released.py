# SPDX-License-Identifier: LGPL-2.1-or-later
"""What worked with the release keeps working: its commands, programs and chunk logs.

results/ and chunks/ were made by the release itself, at c1f6452. To add a case, build that commit
and run this file with BUILD=ITS_BUILD_FOLDER and RECORD=1. A result may gain lines and members.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
RECORD = os.environ.get("RECORD") == "1"

PICTURE = "30+mod(7*(X+2*N)*(X+2*N)+13*Y*Y+(X+2*N)*Y,41)+X/2+Y/4"
CLIPS = {"ref.y4m": PICTURE, "dis.y4m": f"floor(({PICTURE})/(9+N))*(9+N)+4"}

FFMPEG = "ffmpeg -nostdin -hide_banner -nostats"
PAIR = f"{FFMPEG} -i dis.y4m -i ref.y4m -lavfi"
END = "-f null -"
PSNR = "model='':feature=name=psnr"
ALL = r"model='':feature='name=psnr\:enable_apsnr=true|name=motion'"
MERGE = "vmaf-hip merge chunks/*.json"

# A shell command's result is its status, its lines with scores and the files named out*.
COMMANDS = {
    "default": f"{PAIR} vmaf_hip=log_path=out.xml {END}",
    "positional": f"{PAIR} vmaf_hip=out.json:json:harmonic_mean:2:3 {END}",
    "alias": f"{PAIR} libvmaf=log_path=out.json:log_fmt=json:n_subsample=3 {END}",
    "alias-mistakes": f"{PAIR} libvmaf=log_path=out.xml:log_fmt=no:pool=no:n_subsample=5 {END}",
    "csv": f'{PAIR} "vmaf_hip={PSNR}:log_fmt=csv:log_path=out.csv" {END}',
    "sub": f'{PAIR} "vmaf_hip={PSNR}:log_fmt=sub:log_path=out.sub" {END}',
    "jsonl": f'{PAIR} "vmaf_hip={PSNR}:log_fmt=jsonl:log_path=out.jsonl:align=2" {END}',
    "metadata": f'{PAIR} "vmaf_hip={PSNR},metadata=print:file=out.txt" {END}',
    "side-data": f'{PAIR} "vmaf_hip={PSNR}:end_frame=1,showinfo" {END} 2>&1 | grep -o "UUID=.*\\|User Data=.*" >out.txt',  # noqa: E501
    "missed-gate": f'{PAIR} "vmaf_hip={PSNR}:fail_below=psnr_y=90:log_fmt=json:log_path=out.json" {END}',  # noqa: E501
    "met-gate": f'{PAIR} "vmaf_hip={PSNR}:pool=perc5:fail_below=psnr_y=9:fail_above=psnr_cb=90" {END}',  # noqa: E501
    "unknown-feature": f"{PAIR} vmaf_hip=feature=name=nothing {END}",
    "range": f'{PAIR} "vmaf_hip={ALL}:start_frame=3:end_frame=6:log_fmt=json:log_path=out.json" {END}',  # noqa: E501
    "shorter": f'{PAIR} "[1]trim=end_frame=5[r];[0][r]vmaf_hip={PSNR}:log_fmt=json:log_path=out.json" {END}',  # noqa: E501
    "ladder": f'{FFMPEG} -i dis.y4m -i ref.y4m -i ref.y4m -lavfi "vmaf_hip={PSNR}:distorted=2:log_fmt=csv:log_path=out%d.csv" {END}',  # noqa: E501
    "plan": "vmaf-hip plan dis.y4m ref.y4m -n 3 -o new -s feature=name=psnr | sh && vmaf-hip merge new/*.json -o out.csv",  # noqa: E501
    "merge": f"{MERGE} -o out.json --pool median",
    "merge-xml": f"{MERGE} --output out.log --format xml --precision max",
    "merge-gate": f"{MERGE} --fail-below psnr_y=90 --fail-above psnr_y=95",
    "merge-gap": "vmaf-hip merge chunks/chunk-0001.json chunks/chunk-0003.json",
    "merge-usage": "vmaf-hip merge",
    "merge-with-a-new-chunk": f'{PAIR} "vmaf_hip={ALL}:end_frame=3:log_fmt=chunk:log_path=chunks/chunk-0001.json" {END} 2>/dev/null && {MERGE}',  # noqa: E501
    "report": "vmaf-hip report chunks/*.json -o page.html --title T && grep -c '<title>T' page.html >out.txt",  # noqa: E501
    "doctor": "vmaf-hip doctor --quick --metric psnr >/dev/null",
}
NEED_MODELS = {"default", "positional", "alias", "alias-mistakes", "plan"}
RELEASED_OPTIONS = 26
VARIES = re.compile(r'(fps|version)="[^"]*"')
VARYING_MEMBERS = {"fps", "version", "device"}


@pytest.fixture(scope="module")
def clips(ffmpeg, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    for name, formula in CLIPS.items():
        planes = f"lum='{formula}':cb='({formula})/2+64':cr='192-({formula})/2'"
        source = f"nullsrc=size=96x64,format=yuv420p,trim=end_frame=9,geq={planes}"
        subprocess.run([ffmpeg, "-v", "error", "-lavfi", source, folder / name], check=True)
    return folder


@pytest.fixture
def shell(clips, build_dir, tmp_path):
    shutil.copytree(clips, tmp_path, dirs_exist_ok=True)
    shutil.copytree(HERE / "chunks", tmp_path / "chunks")
    # With no GPU in sight, `auto` gives the same log everywhere.
    env = {**os.environ, "PATH": f"{build_dir}:{os.environ['PATH']}"}
    env |= {"CUDA_VISIBLE_DEVICES": "", "HIP_VISIBLE_DEVICES": "-1"}
    return lambda command: subprocess.run(
        command, shell=True, cwd=tmp_path, env=env, capture_output=True, text=True
    )


def content(path):
    text = path.read_text()
    if path.suffix == ".json":
        return {k: v for k, v in json.loads(text).items() if k not in VARYING_MEMBERS}
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in text.splitlines()]
    lines = VARIES.sub(r"\1", text).splitlines()
    return {"lines": lines} if lines[0].startswith("<") else lines


def within(old, new):
    """`new`, without the members and the "lines" that it has gained over `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        kept = {k: within(old[k], v) for k, v in new.items() if k in old and k != "lines"}
        if "lines" in old:
            kept["lines"] = [line for line in new["lines"] if line in old["lines"]]
        return kept
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [within(*pair) for pair in zip(old, new, strict=True)]
    return new


def check(name, result):
    path = HERE / "results" / f"{name}.json"
    if RECORD:
        path.write_text(json.dumps(result, separators=(",", ":")) + "\n")
    old = json.loads(path.read_text())
    assert within(old, result) == old


@pytest.mark.parametrize("name", COMMANDS)
def test_command(name, shell, tmp_path, request):
    if name in NEED_MODELS:
        request.getfixturevalue("models")
    if RECORD and not any((HERE / "chunks").iterdir()):
        features = "'feature=name=psnr:enable_apsnr=true|name=motion'"
        shell(f"vmaf-hip plan dis.y4m ref.y4m -n 3 -s model= -s {features} | sh")
        shutil.copytree(tmp_path / "chunks", HERE / "chunks", dirs_exist_ok=True)
    done = shell(COMMANDS[name])
    lines = re.findall(r"\w+ score: .*|Worst frame: .*", done.stdout + done.stderr)
    files = {path.name: content(path) for path in sorted(tmp_path.glob("out*"))}
    check(name, {"status": done.returncode, "lines": lines, "files": files})


@pytest.mark.parametrize("name", ["vmaf_hip", "libvmaf"])
def test_the_options_keep_their_order_and_defaults(name, shell):
    usage = shell(f"ffmpeg -h filter={name}").stdout
    options = re.findall(r"^   (\w+) +<(\w+)>.*?(\(default [^()]*\))?$", usage, re.MULTILINE)
    # With no `device`, the filter is free to choose.
    lines = [f"{o} {kind} {'' if o == 'device' else default}" for o, kind, default in options]
    words = re.findall(r"^     (\w+) +(-?\d+) ", usage, re.MULTILINE)
    check(
        f"options-{name}",
        {"first": lines[:RELEASED_OPTIONS], "lines": [" ".join(word) for word in words]},
    )


@pytest.mark.parametrize("command", ["plan", "merge", "report", "doctor"])
def test_the_flags_stay(command, shell):
    flags = re.findall(r"(?<= )--?[a-z][a-z-]*", shell(f"vmaf-hip {command} --help").stdout)
    check(f"flags-{command}", {"lines": sorted(set(flags))})


def test_the_make_targets_stay(build_dir, repo_root):
    root = build_dir.parent if RECORD else repo_root
    text = "".join(path.read_text() for path in [root / "Makefile", *root.glob("mk/*.mk")])
    check("make", {"lines": sorted(re.findall(r"^([a-z][a-z0-9-]*):.* ## ", text, re.MULTILINE))})


@pytest.mark.parametrize("header", ["tests/released", *([] if RECORD else ["hip/include"])])
@pytest.mark.parametrize("program", ["example", "every_call"])
def test_program(program, header, shell, repo_root, build_dir):
    flags = f"-std=gnu11 -Wall -Wextra -Werror -I{repo_root / header}"
    libraries = f"{build_dir}/lib/libvmafhip.a -ljansson -lm -ldl -pthread"
    done = shell(f"cc {flags} {HERE}/{program}.c {libraries} -o program && ./program")
    assert done.returncode == 0, done.stderr
    check(f"program-{program}", done.stdout.splitlines())
