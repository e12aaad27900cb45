#!/usr/bin/python3
"""Shows on small made-up trees that each rule of scripts/check_includes.py can fail."""

import subprocess
import tempfile
from pathlib import Path

from runner import run_tests

CHECKER = Path("scripts/check_includes.py").resolve()

SOUND = {
    "base/error.h": "typedef struct Error Error;\nvoid error_print(const Error *error);\n",
    "base/error.c": '#include "base/error.h"\nstruct Error {\n    int code;\n};\n',
    "model/schema.h": "#include <jansson.h>\n",
    "model/row.h": "typedef struct {\n    struct {\n        int a;\n    } b;\n} Row;\n",
    "model/row.c": '#include "model/row.h"\n#include "model/schema.h"\n',
    "harness/judge/judge.h": '#include "model/row.h"\nconst char *judge_name(void);\n',
    "harness/judge/worst.h": '#include "harness/judge/judge.h"\n',
    "harness/cli/main.c": '#include "harness/judge/worst.h"\n/* typedef int Row; */\n',
    "tests/test.c": '#include "harness/judge/judge.h"\n#include <jansson.h>\ntypedef int Row;\n',
}


def include(path):
    return f'#include "{path}"\n'


def check(files):
    with tempfile.TemporaryDirectory() as root:
        for path, text in files.items():
            Path(root, path).parent.mkdir(parents=True, exist_ok=True)
            Path(root, path).write_text(text)
        return subprocess.run([CHECKER, root], capture_output=True, text=True, check=False)


def assert_breach(additions, *texts):
    """The sound tree with these files has one breach, whose line has each of the texts."""
    outcome = check(SOUND | additions)
    assert outcome.returncode == 1 and outcome.stderr.count("\n") == 1, outcome
    assert all(text in outcome.stderr for text in texts), outcome


def test_a_sound_tree_passes():
    outcome = check(SOUND)
    assert outcome.returncode == 0 and not outcome.stderr, outcome


def test_an_empty_tree_fails():
    outcome = check({})
    assert outcome.returncode == 1 and "no C file" in outcome.stderr, outcome


def test_includes_point_one_way():
    assert_breach({"base/a.c": "\n" + include("model/row.h")}, "base/a.c:2: base must not")
    assert_breach({"base/a.c": "#include <model/row.h>\n"}, "base/a.c:1: base must not")
    assert_breach({"harness/inputs/a.c": include("harness/judge/judge.h")}, "inputs/a.c:1:")
    assert_breach(
        {"reference/truth.h": "", "reference/exact/a.c": include("reference/truth.h")},
        "reference/exact must not include from reference",
    )
    assert_breach({"base/a.c": include("../model/row.h")}, "base/a.c:1:", "not a product file")
    assert_breach({"base/a.c": include("tests/test.c")}, "base/a.c:1:", "not a product file")


def test_every_folder_is_listed():
    assert_breach({"harness/lift/a.c": ""}, "harness/lift: ")
    assert_breach({"harness/a.c": ""}, "harness: ")
    assert_breach({"tools/a.h": ""}, "tools: ")


def test_no_modules_need_each_other():
    worst = include("harness/judge/worst.h")
    back = "worst.h:1 includes harness/judge/judge.h"
    assert_breach({"harness/judge/judge.c": worst}, "judge.c:1 includes", back)
    assert_breach({"harness/judge/judge.simd.c": worst}, "judge.simd.c:1 includes", back)
    assert_breach(
        {"harness/judge/judge.c": include("harness/judge/a.h"), "harness/judge/a.h": worst},
        "judge.c:1 includes",
        "a.h:1 includes",
        back,
    )


def test_a_file_without_a_header_joins_a_module():
    names = include("harness/judge/worst.h") + 'const char *judge_name(void) {\n    return "";\n}\n'
    assert_breach({"harness/judge/names.c": names}, "names.c:1 includes", "need each other")
    assert_breach(
        {
            "base/a.h": "ISA_DECLARE(Loops, loops);\n",
            "base/b.h": include("base/a.h"),
            "base/c.simd.c": include("base/b.h") + "const Loops ISA_NAME(loops) = {0};\n",
        },
        "c.simd.c:1 includes",
    )


def test_json_stays_in_the_model():
    assert_breach({"reports/a.c": "#include <jansson.h>\n"}, "reports/a.c:1: jansson.h")
    assert_breach({"reports/a.c": include("model/schema.h")}, "reports/a.c:1: model/schema.h")
    assert_breach(
        {"model/a.h": include("model/schema.h"), "reports/a.c": include("model/a.h")},
        "reports/a.c:1: model/a.h",
    )


def test_a_name_has_one_type():
    for text in (
        "typedef struct {\n    int a;\n} Row;",
        "typedef enum { A, B } Row;",
        "typedef double Row[4];",
        "typedef void (*Row)(int a);",
        "typedef void Row(int a);",
        "typedef __typeof__(f(x)) Row;",
        "typedef double Row __attribute__((vector_size(16)));",
    ):
        assert_breach({"reports/a.c": text}, "reports/a.c:1: Row", "model/row.h:1")
    assert_breach({"reports/a.c": "typedef struct Error {\n    int a;\n} Error;"}, "base/error.c:2")


if __name__ == "__main__":
    run_tests(globals())
