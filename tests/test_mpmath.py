#!/usr/bin/python3
"""Holds `want`, for every op and type, to mpmath and to Python's integers.

Each op is written out again here, and each gradient is derived by hand. mpmath has no signed zeros
and no rules for infinities, so the tables at the end state what is due there.
"""

import ctypes
import json
import math
import operator
import os
import random
import subprocess
import sys
import tempfile

import mpmath as mp
from mpmath import exp, mpf, sqrt

mp.mp.prec = 320
ULPSCOPE = os.environ.get("BUILD", "build") + "/ulpscope"
FLOATS = {"f32": (24, -126), "f64": (53, -1022), "f16": (11, -14), "bf16": (8, -126)}
INF, NAN = math.inf, math.nan


def rounded(value, dtype):
    precision, emin = FLOATS[dtype]
    if not isinstance(value, (mpf, int)) or not mp.isfinite(value):
        return NAN if isinstance(value, mp.mpc) else float(value)
    exponent = max(mp.frexp(value)[1] - 1, emin)
    if exponent > 1 - emin:
        return math.copysign(INF, mp.sign(value))
    steps = mp.nint(mp.ldexp(abs(value), precision - 1 - exponent))
    size = mp.ldexp(steps, exponent + 1 - precision)
    return math.copysign(INF if size >= mp.ldexp(1, 2 - emin) else float(size), mp.sign(value))


def capped(x):
    """Beyond this, exponentials round as at infinity, and mpmath gets slow."""
    return max(min(x, 5000), -5000) + mpf(0)


def sigmoid(x):
    return 1 / (1 + exp(-capped(x)))


def softplus(x):
    return max(x, 0) + mp.log1p(exp(-abs(capped(x))))


def gelu_argument(x):
    return 2 * sqrt(2 / mp.pi) * (x + mpf("0.044715") * x**3)


def gelu_tanh_grad(x):
    x = max(min(x, 30), -30)
    slope = 2 * sqrt(2 / mp.pi) * (1 + 3 * mpf("0.044715") * x**2)
    return sigmoid(gelu_argument(x)) * (1 + x * slope * sigmoid(-gelu_argument(x)))


def power(x, y):
    size = y * mp.log(abs(x))
    if x < 0 and y != mp.floor(y):
        return NAN
    sign = -1 if x < 0 and mp.fmod(y, 2) == 1 else 1
    return sign * (abs(x) ** y if abs(size) < 2000 else exp(capped(size)))


def truth(test):
    return lambda x, y: int(test(x, y))


COMPARISONS = {name: truth(getattr(operator, name)) for name in "eq ne lt le gt ge".split()}
TWO = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "min": min,
    "max": max,
    **COMPARISONS,
    "and": truth(lambda x, y: x != 0 and y != 0),
    "or": truth(lambda x, y: x != 0 or y != 0),
}
SAME_NAME = "cos sin tan log log10 log1p sqrt asin acos atan asinh acosh atanh sign".split()
CAPPED = "exp expm1 sinh cosh tanh erf erfc".split()

# Functions of x, or of x and y, and then of the parameters in their order.
OPS = {
    **{name: getattr(mp, name) for name in SAME_NAME},
    **{name: lambda x, name=name: getattr(mp, name)(capped(x)) for name in CAPPED},
    **TWO,
    **{name + "_scalar": function for name, function in TWO.items()},
    "abs": abs,
    "neg": operator.neg,
    "clamp": lambda x, lo, hi: max(lo, min(x, hi)),
    "nans_to": lambda x, value: x,
    "powi": power,
    "powf": power,
    "pow": power,
    "relu": lambda x: max(x, 0),
    "sigmoid": sigmoid,
    "sigmoid_chain": sigmoid,
    "square": lambda x: x * x,
    "rsqrt": lambda x: 1 / sqrt(x),
    "reciprocal": lambda x: 1 / x,
    "cbrt": lambda x: mp.sign(x) * mp.cbrt(abs(x)),
    "exp2": lambda x: 2 ** capped(x),
    "exp10": lambda x: 10 ** capped(x),
    "log2": lambda x: mp.log(x, 2),
    "leaky_relu": lambda x, a: x if x > 0 else a * x,
    "elu": lambda x, a: x if x > 0 else a * mp.expm1(capped(x)),
    "log_sigmoid": lambda x: -softplus(-x),
    "softplus": softplus,
    "silu": lambda x: x * sigmoid(x),
    "mish": lambda x: x * mp.tanh(capped(softplus(x))),
    "gelu": lambda x: x * mp.ncdf(capped(x)),
    "gelu_tanh": lambda x: x * sigmoid(gelu_argument(x)),
    "constant": lambda x, p: p,
    "threshold": lambda x, p: x if x > p else 0,
    "threshold_chain": lambda x, p: x if x > p else 0,
    "axpby": lambda x, y, a, b: a * x + b * y,
    "atan2": mp.atan2,
    "hypot": mp.hypot,
    "fmod": lambda x, y: math.fmod(x, y),
    "abs_grad": mp.sign,
    "clamp_grad": lambda x, lo, hi: int(lo <= x <= hi),
    "cos_grad": lambda x: -mp.sin(x),
    "exp_grad": lambda x: exp(capped(x)),
    "log_grad": lambda x: 1 / x if x > 0 else NAN,
    "nans_to_grad": lambda x, value: 1,
    "neg_grad": lambda x: -1,
    "powi_grad": lambda x, n: n * power(x, n - 1),
    "powf_grad": lambda x, p: p * power(x, p - 1),
    "relu_grad": lambda x: int(x > 0),
    "sigmoid_grad": lambda x: sigmoid(x) * sigmoid(-x),
    "sigmoid_grad_output": lambda x: sigmoid(x) * sigmoid(-x),
    "sin_grad": mp.cos,
    "square_grad": lambda x: 2 * x,
    "tanh_grad": lambda x: mp.sech(capped(x)) ** 2,
    "tanh_grad_output": lambda x: mp.sech(capped(x)) ** 2,
    "leaky_relu_grad": lambda x, a: 1 if x > 0 else a,
    "elu_grad": lambda x, a: 1 if x > 0 else a * exp(capped(x)),
    "log_sigmoid_grad": lambda x: sigmoid(-x),
    "softplus_grad": sigmoid,
    "silu_grad": lambda x: sigmoid(x) * (1 + capped(x) * sigmoid(-x)),
    "mish_grad": lambda x: (
        mp.tanh(softplus(capped(x))) + capped(x) * sigmoid(x) * mp.sech(softplus(capped(x))) ** 2
    ),
    "gelu_grad": lambda x: mp.ncdf(capped(x)) + capped(x) * mp.npdf(capped(x)),
    "gelu_tanh_grad": gelu_tanh_grad,
}

# What is due at -inf, -0, +0, +inf and NaN. "=" stands for the op's formula, as at any number.
SPECIALS = {
    "abs square": "inf 0 0 inf nan",
    "neg": "inf 0 -0 -inf nan",
    "clamp tanh erf sign": "-1 -0 0 1 nan",
    "cos sin_grad": "nan 1 1 nan nan",
    "sin tan asin atanh": "nan -0 0 nan nan",
    "cos_grad": "nan 0 -0 nan nan",
    "exp exp2 exp10 exp_grad": "0 1 1 inf nan",
    "log log2 log10": "nan -inf -inf inf nan",
    "nans_to": "-inf -0 0 inf 0",
    "powi cbrt sinh asinh leaky_relu square_grad powf_grad mul_scalar div_scalar": "-inf -0 0 inf nan",
    "powf powi_grad": "inf 0 0 inf nan",
    "relu max_scalar": "0 0 0 inf nan",
    "min_scalar": "-inf 0 0 0 nan",
    "sigmoid sigmoid_chain softplus_grad": "0 0.5 0.5 1 nan",
    "log_sigmoid_grad": "1 0.5 0.5 0 nan",
    "sqrt log1p": "nan -0 0 inf nan",
    "rsqrt": "nan -inf inf 0 nan",
    "reciprocal": "-0 -inf inf 0 nan",
    "expm1 elu": "-1 -0 0 inf nan",
    "acos": "nan = = nan nan",
    "atan": "= -0 0 = nan",
    "cosh": "inf 1 1 inf nan",
    "acosh": "nan nan nan inf nan",
    "erfc": "2 1 1 0 nan",
    "log_sigmoid": "-inf = = -0 nan",
    "softplus": "0 = = inf nan",
    "silu mish gelu gelu_tanh": "-0 -0 0 inf nan",
    "add_scalar sub_scalar": "-inf = = inf nan",
    "constant and_scalar or_scalar neg_grad ne_scalar": "= = = = =",
    "eq_scalar lt_scalar le_scalar gt_scalar ge_scalar threshold threshold_chain": "= = = = 0",
    "abs_grad": "-1 0 0 1 nan",
    "clamp_grad": "0 1 1 0 1",
    "log_grad": "nan inf inf 0 nan",
    "nans_to_grad": "1 1 1 1 0",
    "relu_grad": "0 0 0 1 nan",
    "sigmoid_grad sigmoid_grad_output": "0 0.25 0.25 0 nan",
    "tanh_grad tanh_grad_output": "0 1 1 0 nan",
    "leaky_relu_grad": "= = = = =",
    "elu_grad": "0 1 1 1 nan",
    "silu_grad mish_grad gelu_grad gelu_tanh_grad": "-0 = = 1 nan",
}
SPECIAL = {name: row.split() for names, row in SPECIALS.items() for name in names.split()}


def c_function(name):
    function = getattr(ctypes.CDLL("libm.so.6"), name)
    function.restype, function.argtypes = ctypes.c_double, [ctypes.c_double] * 2
    return function


# For pairs with a zero, an infinity or NaN, the machine's doubles and the C library follow Annex F.
SPECIAL_PAIRS = {
    **TWO,
    **{name: c_function(name) for name in ("pow", "atan2", "hypot", "fmod")},
    "div": lambda x, y: x / y if y != 0 else x * math.copysign(INF, y),
    "min": lambda x, y: x if x < y or math.isnan(x) else y,
    "max": lambda x, y: x if x > y or math.isnan(x) else y,
    "axpby": OPS["axpby"],
}


def is_special(value):
    return value == 0 or not math.isfinite(value)


def due(name, arguments, parameters, dtype):
    """The correctly rounded result, and whether the sign of a zero is known."""
    x = arguments[0]
    if len(arguments) == 2 and any(map(is_special, arguments)):
        value = SPECIAL_PAIRS[name](*arguments, *parameters)
        return (float(value) if is_special(value) else rounded(mpf(value), dtype)), True
    if len(arguments) == 1 and is_special(x):
        column = 4 if math.isnan(x) else ["-inf", "-0.0", "0.0", "inf"].index(str(x))
        if SPECIAL[name][column] != "=":
            return float(SPECIAL[name][column]), True
    # Tiny inputs need the precision to break ties, as in x/2 + x^2/4.
    with mp.workprec(2400 if min(map(abs, arguments)) < 1e-30 or name == "axpby" else 320):
        value = OPS[name](*map(mpf, arguments + parameters))
        return rounded(value, dtype), value != 0


def run(names, dtype, inputs, distinct):
    """A row for each name, each with a point for each input that is distinct in the type."""
    command = [ULPSCOPE, "run", *names, "--dtype", dtype, "--variant", "cpu", "--no-timing"]
    command += [f"--at={','.join(texts)}" for texts in inputs]
    rows = json.loads(subprocess.check_output([*command, "--json", "-"]))["results"]
    assert sorted(row["op"] for row in rows) == sorted(names), "each op needs one row"
    for row in rows:
        assert len(row["points"]) == distinct > 0, f"{row['op']} has {len(row['points'])} points"
    return rows


def float_inputs(dtype, generator):
    precision, emin = FLOATS[dtype]
    tiny, largest = (
        math.ldexp(1, emin + 1 - precision),
        math.ldexp(2 - 2 ** (1 - precision), 1 - emin),
    )
    edges = [0.0, tiny, 3 * tiny, math.ldexp(1, emin), 0.5, 1.0, 2.0, 1999.0, 2016.0, largest, INF]
    edges += [math.log(largest), -math.log(tiny), 2.0**-precision, 2.0 ** -(precision + 9)]
    wide = [
        math.ldexp(generator.uniform(1, 1.9), generator.randint(emin, -emin)) for _ in range(12)
    ]
    near = [generator.uniform(0, scale) for scale in (0.01, 1, 1, 4, 12, 40) for _ in range(3)]
    return [sign * value for value in edges + wide + near for sign in (1, -1)] + [NAN]


def test_floats(ops, dtype):
    generator = random.Random(dtype)
    singles = float_inputs(dtype, generator)
    corners = [0.0, -0.0, 1.0, -1.0, -3.0, 0.5, INF, -INF, NAN]
    pairs = [(x, y) for x in corners for y in corners]
    pairs += [(generator.choice(singles), generator.choice(singles)) for _ in range(150)]
    checked = 0
    for arity, inputs in ((1, [(x,) for x in singles]), (2, pairs)):
        names = [op["name"] for op in ops if ("binary" in op["groups"]) == (arity == 2)]
        texts = [[value.hex() for value in each] for each in inputs]
        distinct = {
            str([value if is_special(value) else rounded(mpf(value), dtype) for value in each])
            for each in inputs
        }
        for row in run(names, dtype, texts, len(distinct)):
            parameters = [float.fromhex(text) for text in row["params"].values()]
            for point in row["points"]:
                arguments = [float.fromhex(text) for text in point["input"]]
                want = float.fromhex(point["want"])
                value, signed = due(row["op"], arguments, parameters, dtype)
                agree = want.hex() == value.hex() or (want == value and not signed)
                assert agree, f"{row['op']} at {point['input']}: {point['want']}, not {value.hex()}"
                checked += 1
    assert checked > 60 * len(ops)


def test_integers(ops, dtype):
    bits = 1 if dtype == "bool" else int(dtype[1:])
    low = -(2 ** (bits - 1)) if dtype[0] == "i" else 0
    high = low + 2**bits - 1
    generator = random.Random(dtype)
    values = [low, low + 1, 0, 1, high - 1, high] + [generator.randint(low, high) for _ in range(6)]
    functions = {**OPS, "sign": lambda x: (x > 0) - (x < 0)}
    checked = 0
    for inputs in ([(x,) for x in values], [(x, y) for x in values for y in values]):
        names = [op["name"] for op in ops if ("binary" in op["groups"]) == (len(inputs[0]) == 2)]
        texts = [map(str, each) for each in inputs]
        for row in run(names, dtype, texts, len(set(inputs))) if names else []:
            assert row["misrounded"] == 0
            for point in row["points"]:
                value = functions[row["op"]](*map(int, point["input"]))
                assert int(point["want"]) == (value - low) % 2**bits + low, (row["op"], point)
                checked += 1
    assert checked >= len(set(values)) * len(ops) > 0


def main():
    ops = json.loads(subprocess.check_output([ULPSCOPE, "list", "--json", "-"]))["ops"]
    assert {op["name"] for op in ops} == set(OPS), "every op needs its formula here"
    status = 0
    for dtype in dict.fromkeys(dtype for op in ops for dtype in op["dtypes"]):
        print(f"[ RUN      ] {dtype}", flush=True)
        try:
            test = test_floats if dtype in FLOATS else test_integers
            test([op for op in ops if dtype in op["dtypes"]], dtype)
            print(f"[       OK ] {dtype}")
        except AssertionError as error:
            print(f"[  FAILED  ] {dtype}: {error}")
            status = 1
    return status


with tempfile.TemporaryDirectory() as os.environ["XDG_CACHE_HOME"]:
    sys.exit(main())
