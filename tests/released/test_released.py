# SPDX-License-Identifier: LGPL-2.1-or-later
"""The commands of the release, 82e453d, keep their results, and its C example compiles unchanged.

results/ was made by the release itself. To add a case, build that commit and run this file with
BUILD=ITS_BUILD_FOLDER, RECORD=1 and `-k NAME`. A result may gain lines and members.
tests/build/test_manual_commands.py runs the rest of manual.md.
"""

import json
import os
import re
from pathlib import Path

import pytest

HERE = Path(__file__).parent
RECORD = os.environ.get("RECORD") == "1"

FFMPEG = "ffmpeg -nostdin -hide_banner -nostats"
PAIR = f"{FFMPEG} -i dis.y4m -i ref.y4m -lavfi"
END = "-f null -"
PSNR = "model='':feature=name=psnr"
ALL = r"model='':feature='name=psnr\:enable_apsnr=true|name=motion'"
MERGE = "vmaf-hip merge c1f6452/chunk-*.json"
SCORE = "vmaf-hip score --reference ref.y4m dis.y4m worse.y4m -m psnr"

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
    "merge-gap": "vmaf-hip merge c1f6452/chunk-0001.json c1f6452/chunk-0003.json",
    "merge-usage": "vmaf-hip merge",
    "report": "vmaf-hip report c1f6452/chunk-*.json -o page.html --title T && grep -c '<title>T' page.html >out.txt",  # noqa: E501
    "score": f"{SCORE} --summary out.json --logs logs && cp logs/dis.y4m.json out-log.json",
    "score-gate": f"{SCORE} --fail-below psnr_y@min=90",
    "doctor": "vmaf-hip doctor --quick --metric psnr >/dev/null",
}
NEED_MODELS = {"default", "positional", "alias", "alias-mistakes", "plan"}
# Each default that has changed on purpose, and the release's. "Upgrading" in CHANGELOG.md has them.
OLD_DEFAULTS = {
    "pair int (default auto)": "pair int (default time)",
    "strict boolean (default auto)": "strict boolean (default false)",
}
VARIES = re.compile(r'(fps|version)="[^"]*"')
# The warnings hold advice about the machine.
VARYING_MEMBERS = {"fps", "version", "device", "warnings"}


def lasting(members):
    return {name: value for name, value in members.items() if name not in VARYING_MEMBERS}


def content(path):
    text = path.read_text()
    if path.suffix == ".json":
        return json.loads(text, object_hook=lasting)
    if path.suffix == ".jsonl":
        return [json.loads(line, object_hook=lasting) for line in text.splitlines()]
    lines = [line for line in VARIES.sub(r"\1", text).splitlines() if "<warning" not in line]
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
    done = shell(COMMANDS[name])
    lines = re.findall(r"\w+ score: .*|Worst frame: .*", done.stdout + done.stderr)
    files = {path.name: content(path) for path in sorted(tmp_path.glob("out*"))}
    check(name, {"status": done.returncode, "lines": lines, "files": files})


@pytest.mark.parametrize("name", ["vmaf_hip", "libvmaf"])
def test_the_options_keep_their_order_and_defaults(name, shell):
    usage = shell(f"ffmpeg -h filter={name}").stdout
    options = re.findall(r"^   (\w+) +<(\w+)>.*?(\(default [^()]*\))?$", usage, re.MULTILINE)
    # The old options of libvmaf are listed last, and cannot be given by position.
    options = [option for option in options if option[0] not in ("allow", "match")]
    # With no `device`, the filter is free to choose.
    lines = [f"{o} {kind} {'' if o == 'device' else default}" for o, kind, default in options]
    lines = [OLD_DEFAULTS.get(line, line) for line in lines]
    words = re.findall(r"^     (\w+) +(-?\d+) ", usage, re.MULTILINE)
    path = HERE / "results" / f"options-{name}.json"
    count = None if RECORD else len(json.loads(path.read_text())["first"])
    check(path.stem, {"first": lines[:count], "lines": [" ".join(word) for word in words]})


@pytest.mark.parametrize("command", ["score", "plan", "merge", "report", "doctor"])
def test_the_flags_stay(command, shell):
    flags = re.findall(r"(?<= )--?[a-z][a-z-]*", shell(f"vmaf-hip {command} --help").stdout)
    check(f"flags-{command}", {"lines": sorted(set(flags))})


def test_the_make_targets_stay(build_dir, repo_root):
    root = build_dir.parent if RECORD else repo_root
    text = "".join(path.read_text() for path in [root / "Makefile", *root.glob("mk/*.mk")])
    check("make", {"lines": sorted(re.findall(r"^([a-z][a-z0-9-]*):.* ## ", text, re.MULTILINE))})


@pytest.mark.skipif(RECORD, reason="it links this build's library")
def test_the_example_compiles_unchanged(shell, build_dir, tmp_path):
    example = re.search(r"^```c\n(.*?)^```", (HERE / "manual.md").read_text(), re.S | re.M)[1]
    (tmp_path / "example.c").write_text(example)
    flags = f"-std=gnu11 -Wall -Wextra -Werror -I{build_dir}/sdk/include -L{build_dir}/sdk/lib"
    link = f"-Wl,-rpath,{build_dir}/lib -lvmafhip"
    done = shell(f"cc {flags} example.c {link} -o example && ./example")
    assert done.returncode == 0, done.stderr
    check("program-example", done.stdout.splitlines())
