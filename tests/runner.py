"""Runs a Python file's tests, and prints cmocka's lines for scripts/run-tests."""

import sys


def run_tests(definitions):
    """Runs the tests that the command line names, or else every function named test_*."""
    tests = {name: test for name, test in definitions.items() if name.startswith("test_")}
    names = sys.argv[1:] or list(tests)
    if not names or not set(names) <= set(tests):
        sys.exit(f"no such test; choose from: {' '.join(tests)}")
    for name in names:
        print(f"[ RUN      ] {name}", flush=True)
        tests[name]()
        print(f"[       OK ] {name}", flush=True)
