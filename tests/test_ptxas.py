#!/usr/bin/python3
"""Holds the emulator to the machine code that ptxas really makes.

A difference is allowed only in a kernel that the emulator calls `estimated`.
ULPSCOPE_TEST_EXPRESSIONS sets the number of random expressions, and ULPSCOPE_TEST_SEED their seed.
"""

import json
import math
import os
import random
import re
import subprocess
import tempfile
from pathlib import Path

from machine_code import Thread, Unreadable, assemble, flush, to_bits, to_float
from runner import run_tests

PROGRAM = str(Path(os.environ["BUILD"], "ulpscope").resolve())


def ulpscope(*arguments):
    command = [PROGRAM, *arguments, "--backend", "emulator"]
    # Without cuobjdump on the PATH, `inspect` prints no machine code of its own.
    return subprocess.check_output(command, text=True, env=os.environ | {"PATH": ""})


def inspect(*arguments):
    """For each kernel: its title, its PTX, its fusions as pairs of lines, and any doubt."""
    kernels = []
    for part in re.split("(?m)^== ", ulpscope("inspect", *arguments))[1:]:
        facts, ptx = part.split("\nPTX:\n")
        fused = [(int(a), int(b)) for a, b in re.findall(r"line (\d+) into (\d+)", facts)]
        title = facts.split("\n")[0]
        kernels.append((title, ptx.split("\nMachine code")[0], fused, "\nestimated " in facts))
    return kernels


def lines_of(ptx, mnemonic):
    pattern = rf"\b{mnemonic}(\.ftz)?(\.sat)?\.(f32|f64|b?f16(x2)?)\b"
    return {n for n, line in enumerate(ptx.split("\n"), 1) if re.search(pattern, line)}


def is_product(text):
    """A 16-bit sum may be written as a multiply-add by 1."""
    return re.search(r"\b[FDH](MUL|FMA)", text) and not re.search(r", -?1, -?1\b|-RZ, RZ", text)


def check_fusions(kernels):
    """A sum that is fused has a multiply-add in its place, and a product that is has nothing."""
    kernels = {ptx: (title, fused, doubt) for title, ptx, fused, doubt in kernels}
    kernels = {
        ptx: facts
        for ptx, facts in kernels.items()
        if lines_of(ptx, "(add|sub)") and lines_of(ptx, r"(mul|(div|rcp)\.approx|div\.full)")
    }
    wrong, doubted, fusions = [], 0, 0
    for (ptx, (title, fused, doubt)), code in zip(kernels.items(), assemble(list(kernels))):
        products = {line for line, text in code if is_product(text)}
        sums = {line for _, line in fused}
        absorbed = {line for line, _ in fused} & lines_of(ptx, "mul")
        fusions += len(sums)
        doubted += doubt
        real = products & lines_of(ptx, "(add|sub)")
        if not doubt and (real != sums or absorbed & products):
            wrong.append(f"{title}: fuses {sorted(fused)}, and ptxas at {sorted(real)}")
    print(f"{len(kernels)} kernels could fuse; {fusions} fusions; {doubted} kernels estimated")
    assert not wrong, "\n".join(wrong)
    assert fusions > 5 and doubted < len(kernels) / 4


def test_catalog_fusions():
    check_fusions(inspect("all", "--dtype", "f32,f64,f16,bf16"))


SHAPES = ["(#+#)", "(#-#)", "(#*#)"] * 5 + [
    "(-#)", "fabs(#)", "fmax(#,#)", "fmin(#,#)", "(#<#?#:#)", "(#>=#?#:#)", "(x>0?#:#)",
    "[&](T t){return t*t+t;}(#)", "[&](T t){return t>#?t:#;}(#)", "[&](T t){return (t+#)*(#-t);}(#)",
    "[&](T t){return (t+#)*(#-t);}(#*#)", "[&](T t,T u){return (t-u)*(u+#);}(#*#,#*#)",
]  # fmt: skip
APPROXIMATE = [
    "__fdividef(#,#)",
    "__expf(#)",
    "__saturatef(#)",
    "rsqrtf(#)",
    "__fdividef(#,__expf(#))",
]
LEAVES = ["x"] * 9 + [f"T({value})" for value in (0, 1, -1, 2, 0.5, 4, 3, 0.1, 1.7, -0.3)]


def random_ops(shapes):
    generator = random.Random(int(os.environ.get("ULPSCOPE_TEST_SEED", 1)))

    def expression(depth):
        if depth == 0:
            return generator.choice(LEAVES)
        return re.sub(
            "#", lambda _: expression(generator.randrange(depth)), generator.choice(shapes)
        )

    count = int(os.environ.get("ULPSCOPE_TEST_EXPRESSIONS", 120))
    texts = [expression(4) for _ in range(count)]
    Path("random.ini").write_text(
        "".join(f"[e{i}]\nmath = x\ncuda = {text}\n" for i, text in enumerate(texts))
    )
    return ["--ops", "random.ini"]


def test_random_fusions_in_f64():
    check_fusions(inspect(*random_ops(SHAPES), "--dtype", "f64", "--variant", "precise"))


PROFILE = {
    (name, int(segment)): [int(number) for number in numbers]
    for name, segment, *numbers in (
        line.split()
        for line in (Path(__file__).parents[1] / "kernels/h100.profile")
        .read_text()
        .splitlines()[4:]
    )
}


def interpolate(name, argument, bits, slope_shift, unit):
    constant, c1, c2 = PROFILE[name, argument >> bits]
    k = argument % 2**bits
    ones = [i for i in range(17) if (k << (17 - bits)) >> i & 1]
    weights = [i + j + (i != j) for i in ones for j in ones if i <= j]
    square = sum(2**weight for weight in weights if weight >= 19) >> (17 + 2 * (17 - bits))
    total = constant + (c1 * k << slope_shift) + c2 * square
    dropped = total.bit_length() - 24
    return math.ldexp(total >> dropped, dropped + unit)


def special_unit(name, x):
    """The three functions that the random expressions use, from the profile."""
    x = flush(x)
    if name == "EX2" and not math.isnan(x):
        size = int(min(abs(x), 200) * 2**23)
        fixed = -size - (size % 2**23 != 0) if x < 0 else size
        result = interpolate("ex2", fixed % 2**23, 17, 2, -40) * 2.0 ** (fixed >> 23)
        return math.inf if result >= 2.0**128 else flush(result)
    if math.isnan(x) or (name == "RSQ" and x < 0):
        return math.nan
    if x == 0 or math.isinf(x):
        return math.copysign(0 if x else math.inf, x)
    exponent, fraction = (to_bits(x) >> 23 & 255) - 127, to_bits(x) % 2**23
    if name == "RCP":
        return math.copysign(flush(interpolate("rcp", fraction, 16, 0, -39) * 2.0**-exponent), x)
    argument = exponent % 2 << 23 | fraction
    return (interpolate("rsqrt", argument, 17, 0, -40) if argument else 1) * 2.0 ** -(exponent >> 1)


def test_random_results_in_f32():
    selection = [*random_ops(SHAPES + APPROXIMATE), "--variant", "precise,fast-math"]
    generator = random.Random(2)
    sizes = [0, 1e-41, 1.5e-38, 1e-20, 3e-19, 1, 1.3e19, 2e38, math.inf]
    sizes += [generator.uniform(0, 3) for _ in range(12)]
    inputs = [
        f"--at={to_float(to_bits(sign * size)).hex()}" for size in sizes for sign in (1.0, -1.0)
    ]
    rows = json.loads(ulpscope("run", *selection, *inputs, "--at=nan", "--json", "-"))["results"]
    wrong, checked = [], 0
    for row, code in zip(
        rows, assemble([ptx for _, ptx, _, _ in inspect(*selection)]), strict=True
    ):
        assert len(row["points"]) == len(inputs) + 1, f"{row['op']} lacks points"
        try:
            for point in row["points"] if row["evidence"] == "emulated" else []:
                real = Thread(float.fromhex(point["input"][0]), special_unit).run(code)
                if to_bits(real) != to_bits(float.fromhex(point["got"])):
                    wrong.append(
                        f"{row['op']} {row['variant']}: {row['source']} at {point['input'][0]} is {real.hex()}, not {point['got']}"
                    )
                    break
            checked += row["evidence"] == "emulated"
        except Unreadable:
            continue
    estimated = sum(row["evidence"] == "estimated" for row in rows)
    print(f"{len(rows)} kernels: {checked} compared, {estimated} estimated")
    assert not wrong, "\n".join(wrong)
    assert checked > len(rows) * 0.7


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["XDG_CACHE_HOME"] = scratch
        run_tests(globals())
