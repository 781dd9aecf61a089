# SPDX-License-Identifier: LGPL-2.1-or-later
"""tests/run.py must never count trouble as success."""

import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("script", "last_line"),
    [
        ("echo ok a; echo ok b; echo skip c: why", "2 passed, 0 failed, 1 skipped"),
        ("echo ok a; echo FAIL b; exit 1", "1 passed, 1 failed, 0 skipped"),
        ("echo FAIL a", "0 passed, 1 failed, 0 skipped"),
        ("echo ok a; exit 1", "1 passed, 1 failed, 0 skipped"),
        ("echo FAIL a; kill -KILL $$", "0 passed, 2 failed, 0 skipped"),
        ("echo ok a; exec sleep 60", "1 passed, 1 failed, 0 skipped"),
        ("true", "0 passed, 1 failed, 0 skipped"),
    ],
)
def test_counts(repo_root, tmp_path, script, last_line):
    program = tmp_path / "sample-program"
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    (tmp_path / "manifest").write_text(f"mock {program}\n")
    command = [sys.executable, repo_root / "tests/run.py", tmp_path / "manifest"]
    command += ["--only", program.name, "--conformance", tmp_path, "--timeout", "3"]
    env = {**os.environ, "BUILD": "build", "MOCK_DIR": "mock"}
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    assert done.stdout.splitlines()[-1] == last_line
    assert done.returncode == (" 0 failed" not in last_line)


def test_pytest_outcomes_become_verdicts(repo_root, tmp_path):
    (tmp_path / "conftest.py").write_text((repo_root / "tests/conftest.py").read_text())
    (tmp_path / "test_sample.py").write_text(
        "import pytest\n"
        "def test_a(): pass\n"
        "def test_b(): assert False\n"
        "def test_c(): pytest.skip('why')\n"
        "def test_d(no_such_fixture): pass\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "--verdicts"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert {
        "ok test_sample.py::test_a",
        "FAIL test_sample.py::test_b",
        "skip test_sample.py::test_c: Skipped: why",
        "FAIL test_sample.py::test_d",
    } <= set(done.stdout.splitlines())
