#!/usr/bin/python3
"""Runs seeded random command lines, and holds their results to what must be true of any.

ULPSCOPE_TEST_COMMANDS sets how many of each kind, and ULPSCOPE_TEST_SEED which.
"""

import json
import math
import os
import random
import re
import shlex
import struct
import subprocess
import sys
import tempfile
from collections import Counter

ULPSCOPE = os.path.abspath(os.environ.get("BUILD", "build") + "/ulpscope")
KERNELS = os.path.abspath("tests/data/tails.cu")
DEFAULT_COMMANDS, DEFAULT_SEED = 16, "0"
COMMANDS = int(os.environ.get("ULPSCOPE_TEST_COMMANDS", DEFAULT_COMMANDS))
SEED = os.environ.get("ULPSCOPE_TEST_SEED", DEFAULT_SEED)

# How often each check was made that only some commands allow. The default commands allow them all.
TOTALS = Counter()

FLOATS = ["f32", "f32", "f32", "f64", "f16", "bf16"]
VARIANTS = ["precise", "intrinsic", "fast-math", "cpu", "ftz", "substitution", "cpu-fast-math"]
SPECIALS = ["0", "-0", "inf", "-inf", "nan", "1", "-1", "1e-45", "-1e-40", "3e38", "6e-8", "65504"]
TOLERANCES = [
    ["--max-ulp", "0.5"],
    ["--max-ulp", "2"],
    ["--max-ulp", "100"],
    ["--rtol", "1e-6"],
    ["--atol", "1e-3"],
    ["--tolerance", "torch"],
]
# Each is code, its formula, and its number of arguments.
OWN = [
    ("sin(x)/x", "sin(x)/x", 1),
    ("exp(x)-1", "expm1(x)", 1),
    ("x>T(0.1)?2*x:x", "x>0.1?2*x:x", 1),
    ("x*T(0.3)", "0.3*x", 1),
    ("x/(sqrt(y)+T(1))", "x/(sqrt(y)+1)", 2),
    ("(x-y)/(x+y)", "(x-y)/(x+y)", 2),
    ("x*x>y?x:y", "x*x>y?x:y", 2),
]


def ulpscope(*arguments, statuses=(0,)):
    done = subprocess.run([ULPSCOPE, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode in statuses, (
        f"{shlex.join(arguments)} exits with {done.returncode}: {done.stderr}"
    )
    assert done.returncode != 0 or not done.stderr, f"{shlex.join(arguments)}: {done.stderr}"
    return done


def document(*arguments):
    return json.loads(ulpscope(*arguments, "--no-timing", "--json", "-").stdout)


def choose_op(rng, catalog, dtypes=None):
    """Gives the words that select an op and a type, the type, and the number of arguments."""
    kind = rng.random()
    if kind < 0.1 and not dtypes:
        kernel = rng.choice(["sound", "wrong_tail", "rough_tail"])
        words = ["--source", KERNELS, "--kernel", kernel, "--args", "x,out,n", "--math", "exp"]
        return words, "f32", 1
    if kind < 0.4:
        cuda, formula, arity = rng.choice(OWN)
        dtype = rng.choice(dtypes or FLOATS)
        return ["--cuda", cuda, "--math", formula, "--dtype", dtype], dtype, arity
    pairs = rng.random() < 0.4
    op = rng.choice([op for op in catalog if ("binary" in op["groups"]) == pairs])
    dtype = rng.choice(dtypes or op["dtypes"])
    return [op["name"], "--dtype", dtype], dtype, 2 if pairs else 1


def choose_value(rng, dtype):
    if dtype not in FLOATS:
        return str(rng.randint(0, 1) if dtype == "bool" else rng.randint(0, 127))
    if rng.random() < 0.3:
        return rng.choice(SPECIALS)
    return repr(rng.choice([-1, 1]) * 2 ** rng.gauss(0, rng.choice([2, 10, 50])))


def choose_inputs(rng, dtype, arity):
    kind = rng.random()
    if kind < 0.4:
        points = [
            ",".join(choose_value(rng, dtype) for _ in range(arity))
            for _ in range(rng.randint(1, 5))
        ]
        return [f"--at={point}" for point in points]
    sample = ["--samples", str(rng.choice([1, 100, 5000, 140000])), "--seed", str(rng.randrange(9))]
    ends = [choose_value(rng, dtype) for _ in range(2)]
    if kind < 0.6 or "nan" in ends:
        return sample
    ends.sort(key=lambda end: (float(end), math.copysign(1, float(end))))
    if kind < 0.75 and arity == 1 and dtype == "f32":
        return ["--exhaustive", f"--range={ends[0]}:{float(ends[0]) + abs(float(ends[0])) / 99!r}"]
    return [*sample, f"--range={ends[0]}:{ends[1]}"]


def is_valid(words):
    """A range from -inf cannot be made narrow."""
    return not any("nan" in word for word in words if word.startswith("--range"))


def choose_variants(rng, op):
    names = rng.sample(VARIANTS[:3] if "--source" in op else VARIANTS, rng.randint(1, 3))
    return ["--variant", ",".join(names)]


def check_counts(row):
    assert 0 <= row["misrounded"] + row["undecided"] <= row["inputs"]
    assert sum(fault["count"] for fault in row["faults"]) <= row["misrounded"] + row["undecided"]
    assert (row["undecided"] > 0) == ("undecided_example" in row)
    assert sum(bin["count"] for bin in row["histogram"]) <= row["inputs"]
    if row["regions"]:
        assert sum(region["inputs"] for region in row["regions"]) == row["inputs"]
        assert sum(region["misrounded"] for region in row["regions"]) == row["misrounded"]
    if row["mean_ulp"] is not None:
        assert row["mean_ulp"] <= row["max_ulp"] >= (row["max_ulp_normal"] or 0)
    if row["listed"]:
        wrong = [point for point in row["points"] if point["want"] not in (None, point["got"])]
        assert (len(row["points"]), len(wrong)) == (row["inputs"], row["misrounded"])
    if "map" in row:
        side = len(row["map"]["edges"]) - 1
        assert [len(line) for line in row["map"]["cells"]] == [side] * side


def check_cases(op, row):
    """Each result that a row shows comes again at its input alone."""
    cases = [(row[key], None) for key in ("worst", "worst_normal", "worst_abs") if row[key]]
    cases += [(fault["example"], fault["kind"]) for fault in row["faults"]]
    if not cases:
        return
    points = ["--at=" + case.get("at", ",".join(case["input"])) for case, _ in cases]
    again = document("run", *op, "--variant", row["variant"], *points)["results"][0]
    shown = [each for point in again["points"] for each in (point, point.get("tail")) if each]
    for case, kind in cases:
        assert any(
            all(point.get(key) == case[key] for key in case) and kind in (None, point.get("fault"))
            for point in shown
        ), f"{case} is not {kind} among {shown}"
    assert again["max_ulp"] is None or again["max_ulp"] <= row["max_ulp"] or "tail" in row
    TOTALS["cases"] += len(cases)


def test_run(rng, catalog):
    op, dtype, arity = choose_op(rng, catalog)
    words = [*op, *choose_variants(rng, op), *choose_inputs(rng, dtype, arity)]
    if not is_valid(words):
        return False
    whole = document("run", *words, "--threads", "1")
    for row in whole["results"]:
        check_counts(row)
    check_cases(op, rng.choice(whole["results"]))

    count = rng.randint(1, 3)
    parts = [f"{index + 1}.json" for index in range(count)]
    for index, part in enumerate(parts):
        ulpscope("run", *words, "--no-timing", "--shard", f"{index + 1}/{count}", "--json", part)
    table = ulpscope("merge", *parts, "--json", "merged.json").stdout
    with open("merged.json") as merged:
        assert json.load(merged)["results"] == whole["results"], f"shards differ: {words}"
    shares = re.findall(r"([-+.\de]+)%\s", table)
    assert all(float(share) <= 100 for share in shares)
    TOTALS["percentages"] += len(shares)
    return True


def check_reproducers(printed):
    reproducers = re.findall(r"^ +(x.* gave .*)\n +ulpscope (run .*)$", printed, re.MULTILINE)
    assert len(reproducers) == printed.count("ulpscope run"), printed
    TOTALS["reproducers"] += len(reproducers)
    for case, command in reproducers:
        assert case in ulpscope(*shlex.split(command)).stdout, f"{command} does not give {case}"


def test_check(rng, catalog):
    op, dtype, arity = choose_op(rng, catalog)
    words = [*op, *choose_variants(rng, op), *choose_inputs(rng, dtype, arity)]
    if not is_valid(words):
        return False
    tolerance = rng.choice(TOLERANCES)
    done = ulpscope("check", *words, *tolerance, statuses=(0, 1, 2))
    assert done.returncode != 2 or "nothing was tested" in done.stderr, done.stderr
    assert (done.returncode == 1) == ("FAIL" in done.stdout)
    assert done.returncode != 1 or "ulpscope run" in done.stdout
    check_reproducers(done.stdout)
    if done.returncode == 0 and tolerance[0] == "--max-ulp":
        for row in document("run", *words)["results"]:
            assert not row["faults"] and (row["max_ulp"] or 0) <= float(tolerance[1]), words
            TOTALS["rows within a budget"] += 1

    if os.path.exists("baseline.json"):
        os.remove("baseline.json")
    update = ulpscope("check", *words, "--baseline=baseline.json", "--update", statuses=(0, 2))
    if update.returncode == 2:
        assert "nothing was tested" in update.stderr and done.returncode == 2, update.stderr
        return True
    again = ulpscope("check", *op, "--baseline=baseline.json", "--identical", "--threads=1")
    assert "better" not in again.stdout, again.stdout
    TOTALS["baselines"] += 1
    return True


def test_advise(rng, catalog):
    """On a range that is narrow enough to sweep, a small sample gives the sweep's advice."""
    op, _, arity = choose_op(rng, catalog, ["f32"])
    if arity == 2:
        return False
    start = struct.unpack("I", struct.pack("f", 2 ** rng.uniform(-3, 7)))[0]
    sign = rng.choice([-1, 1])
    ends = sorted(sign * struct.unpack("f", struct.pack("I", start + n))[0] for n in (0, 1 << 19))
    words = [*op, f"--range={ends[0].hex()}:{ends[1].hex()}", *rng.choice([[], [], *TOLERANCES])]
    sampled = document("advise", *words, "--samples", "8000")["advice"][0]
    swept = document("advise", *words, "--exhaustive")["advice"][0]
    for key in ("verdict", "torch_verdict", "cheapest", "precise_is_beyond"):
        assert sampled[key] == swept[key], f"{words}: {key} is {sampled[key]}, not {swept[key]}"
    for low, high in sampled["safe_ranges"]:
        inside = [word for word in words if not word.startswith("--range")]
        rows = document("advise", *inside, f"--range={low}:{high}", "--exhaustive")["results"]
        fast = next(row for row in rows if row["variant"] == "fast-math")
        assert fast["tolerances"][0]["beyond"] is None, f"{words}: {low}:{high} is not safe"
        TOTALS["safe ranges"] += 1
    return True


def main():
    assert COMMANDS > 0, "ULPSCOPE_TEST_COMMANDS must be above 0"
    catalog = json.loads(ulpscope("list", "--json", "-").stdout)["ops"]
    status = 0
    for test, share, checks in (
        (test_run, 1, ["cases", "percentages"]),
        (test_check, 1, ["reproducers", "rows within a budget", "baselines"]),
        (test_advise, 0.25, ["safe ranges"]),
    ):
        print(f"[ RUN      ] {test.__name__}", flush=True)
        failures = done = attempt = 0
        while done < COMMANDS * share:
            attempt += 1
            try:
                done += test(random.Random(f"{SEED} {test.__name__} {attempt}"), catalog)
            except AssertionError as error:
                print(f"attempt {attempt}: {error!r:.3000}", flush=True)
                sys.excepthook(AssertionError, AssertionError(), error.__traceback__)
                failures += 1
                done += 1
        print("checked:", ", ".join(f"{TOTALS[check]} {check}" for check in checks))
        if SEED == DEFAULT_SEED and COMMANDS >= DEFAULT_COMMANDS:
            failures += sum(TOTALS[check] == 0 for check in checks)
        print(f"[  FAILED  ] {test.__name__}" if failures else f"[       OK ] {test.__name__}")
        status |= failures > 0
    return status


with tempfile.TemporaryDirectory() as os.environ["XDG_CACHE_HOME"]:
    os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
    os.chdir(os.environ["XDG_CACHE_HOME"])
    sys.exit(main())
