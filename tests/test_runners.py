#!/usr/bin/python3
"""Shows on made-up programs that the test runners do not pass when nothing was tested."""

import os
import subprocess
import tempfile
from pathlib import Path

from runner import run_tests

START = "echo '[ RUN      ] a';"
PASS = START + "echo '[       OK ] a';"
FAIL = START + "echo '[  FAILED  ] a';"
SKIP = START + "echo '[  SKIPPED ] a';"
SKIP_LIST = "echo '[  SKIPPED ] 1 test(s), listed below:'; echo '[  SKIPPED ] a';"


def run(*scripts):
    """The status and the last line of scripts/run-tests on these shell programs."""
    with tempfile.TemporaryDirectory() as build:
        Path(build, "tests").mkdir()
        programs = [Path(build, f"program{i}") for i in range(len(scripts))]
        for program, script in zip(programs, scripts, strict=True):
            program.write_text(f"#!/bin/sh\n{script}\n")
            program.chmod(0o755)
        done = subprocess.run(
            ["scripts/run-tests", build, *programs],
            capture_output=True,
            text=True,
            check=False,
            env=os.environ | {"PYTHONOPTIMIZE": "1"},
        )
    return done.returncode, done.stdout.rstrip().rpartition("\n")[2]


def test_passes_and_skips_are_counted_apart():
    assert run(PASS + PASS) == (0, "2 passed, 0 skipped, 0 failed")
    assert run(SKIP + PASS + SKIP_LIST, SKIP + SKIP_LIST) == (0, "1 passed, 2 skipped, 0 failed")


def test_nothing_tested_is_a_failure():
    assert run() == (2, "")
    assert run(PASS, "") == (1, "1 passed, 0 skipped, 1 failed")
    assert run(SKIP + SKIP_LIST) == (1, "0 passed, 1 skipped, 0 failed")


def test_a_test_must_end_well_whatever_the_status():
    assert run(START, PASS) == (1, "1 passed, 0 skipped, 1 failed")
    assert run(START + PASS) == (1, "1 passed, 0 skipped, 1 failed")
    assert run(PASS + SKIP + FAIL + SKIP_LIST) == (1, "1 passed, 1 skipped, 1 failed")


def test_a_program_that_fails_counts_once():
    assert run(PASS + "exit 1") == (1, "1 passed, 0 skipped, 1 failed")
    assert run(PASS + FAIL + "exit 1") == (1, "1 passed, 0 skipped, 1 failed")


def test_python_keeps_its_assertions():
    assert run('test -z "$PYTHONOPTIMIZE" || exit 1;' + PASS)[0] == 0


def test_an_unknown_test_name_is_refused():
    done = subprocess.run([__file__, "test_absent"], capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "no such test" in done.stderr, done


if __name__ == "__main__":
    run_tests(globals())
