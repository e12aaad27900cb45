"""What ptxas makes of PTX, and a reader that runs the simplest of that machine code on one input.

The reader shares nothing with the emulator. It computes with exact fractions.
"""

import math
import re
import shutil
import struct
import subprocess
import tempfile
from fractions import Fraction
from pathlib import Path

SMALLEST_NORMAL = 2.0**-126


def find_tool(name):
    """On the PATH, or where scripts/setup puts it."""
    return shutil.which(name) or next(
        Path(__file__).parents[1].glob(f".tools/{name}/**/bin/{name}")
    )


def assemble(modules, arch="sm_90"):
    """For each module, the instructions of its kernel as (line of the PTX, text), with labels."""
    head = re.search(r"\.version.*?\.address_size \d+", modules[0], re.S)[0] + "\n"
    text, starts = head, []
    for number, module in enumerate(modules):
        starts.append(text.count("\n"))
        module = re.sub(r"(?m)^\.(version|target|address_size).*", "", module)
        text += re.sub(r"\b(ulpscope_evaluate|__\w+)", rf"\1_{number}_", module) + "\n"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "all.ptx").write_text(text)
        ptxas = [find_tool("ptxas"), f"-arch={arch}", "-lineinfo", "all.ptx", "-o", "all.cubin"]
        subprocess.run(ptxas, cwd=folder, check=True)
        nvdisasm = [find_tool("nvdisasm"), "-c", "-gp", "-ndf", "all.cubin"]
        listing = subprocess.check_output(nvdisasm, cwd=folder, text=True)
    kernels = [[] for _ in modules]
    number = line = 0
    for row in listing.splitlines():
        if found := re.match(r"ulpscope_evaluate_(\d+)_:", row):
            number = int(found[1])
        elif found := re.search(r"//## File .*, line (\d+)", row):
            line = int(found[1]) - starts[number]
        elif found := re.match(r"\s*/\*\w+\*/\s*(.*?) *;|(\.L\w+:)", row):
            kernels[number].append((line, found[1] or found[2]))
    return kernels


class Unreadable(Exception):
    pass


def to_float(bits):
    return struct.unpack("f", struct.pack("I", bits))[0]


def to_bits(value):
    return 0x7FFFFFFF if math.isnan(value) else struct.unpack("I", struct.pack("f", value))[0]


def flush(value):
    return math.copysign(0, value) if abs(value) < SMALLEST_NORMAL else value


def multiply_add(a, b, c, ftz, scale=1):
    """a b scale + c, rounded once."""
    rough = a * b * scale + c
    if not all(map(math.isfinite, (a, b, c))):
        return rough
    exact = Fraction(a) * Fraction(b) * Fraction(scale) + Fraction(c)
    if exact == 0:
        return rough
    exponent = math.frexp(abs(exact))[1] - 1
    exponent -= abs(exact) < Fraction(2) ** exponent
    unit = Fraction(2) ** ((exponent if ftz else max(exponent, -126)) - 23)
    size = float(round(abs(exact) / unit) * unit)
    size = math.inf if size >= 2.0**128 else flush(size) if ftz else size
    return -size if exact < 0 else size


def compare(name, a, b):
    if math.isnan(a) or math.isnan(b):
        return name.endswith("U") or name == "NAN"
    table = {"LT": a < b, "LE": a <= b, "GT": a > b, "GE": a >= b, "EQ": a == b, "NE": a != b}
    return table.get(name[:2], name == "NUM")


def extremum(a, b, smaller, keeps_nan):
    if math.isnan(a) or math.isnan(b):
        return math.nan if keeps_nan else b if math.isnan(a) else a
    return (min if smaller else max)(a, b, key=lambda value: (value, math.copysign(1, value)))


class Thread:
    """Addresses and counts are None: nothing that is computed from them may reach the result."""

    def __init__(self, x, unit):
        self.x, self.unit = x, unit
        self.registers = {"RZ": 0, "PT": True}

    def bits(self, operand):
        if re.fullmatch(r"-?0x\w+", operand):
            return int(operand, 16) & 0xFFFFFFFF
        return self.registers.get(operand.removesuffix(".reuse"))

    def value(self, operand):
        found = re.fullmatch(r"(-?)(\|?)(U?R\w+)(?:\.reuse)?\|?(?:\.reuse)?", operand)
        if not found:
            return to_float(to_bits(float(operand.replace("QNAN", "NAN"))))
        if self.bits(found[3]) is None:
            raise Unreadable(operand)
        value = to_float(self.bits(found[3]))
        value = abs(value) if found[2] else value
        return -value if found[1] else value

    def holds(self, operand):
        return self.registers.get(operand.lstrip("!"), False) != operand.startswith("!")

    def condition(self, words, a, b, other):
        held = compare(next(w for w in words[1:] if w != "BF"), a, b)
        return held or self.holds(other) if "OR" in words else held and self.holds(other)

    def arithmetic(self, words, sources):
        name, ftz = words[0], "FTZ" in words
        values = [self.value(source) for source in sources if not re.match(r"!?P", source)]
        values = [flush(value) if ftz else value for value in values]
        if name == "FSETP":
            return self.condition(words, *values, sources[-1])
        if name == "FSET":
            result = float(self.condition(words, *values, sources[-1]))
        elif name == "FSEL":
            result = values[not self.holds(sources[2])]
        elif name == "FMNMX":
            result = extremum(*values, self.holds(sources[2]), "NAN" in words)
        elif name == "MUFU":
            result = self.unit(words[1], values[0])
        else:
            scales = [
                {"M": int, "D": lambda n: 1 / int(n)}[w[0]](w[1])
                for w in words
                if re.fullmatch(r"[MD]\d", w)
            ]
            a, b, c = {"FADD": (values[0], 1.0, values[-1]), "FMUL": (*values[:2], -0.0)}.get(
                name, values
            )
            result = multiply_add(a, b, c, ftz, *scales)
        if "SAT" in words:
            result = min(result, 1.0) if result > 0 else 0.0
        return to_bits(result)

    def step(self, words, operands):
        name, sources = words[0], operands[1:]
        if name in ("FADD", "FMUL", "FFMA", "FSEL", "FSET", "FSETP", "FMNMX", "MUFU"):
            if set(words) & {"RM", "RP", "RZ"}:
                raise Unreadable(words)
            return self.arithmetic(words, sources)
        if name == "LDG":
            return to_bits(self.x)
        if name in ("MOV", "UMOV") or words[:2] == ["IMAD", "MOV"]:
            return self.bits(sources[-1])
        if name == "SEL":
            return self.bits(sources[not self.holds(sources[2])])
        if name == "HFMA2" and sources[:2] == ["-RZ", "RZ"]:
            return struct.unpack("I", struct.pack("ee", float(sources[3]), float(sources[2])))[0]
        if name in ("PLOP3", "FCHK", "CALL"):
            raise Unreadable(words)
        return None

    def run(self, kernel):
        texts = [text for _, text in kernel]
        at = 0
        while True:
            guard, mnemonic, rest = re.fullmatch(r"(?:@(\S+) )?(\S+) ?(.*)", texts[at]).groups()
            operands = [operand.strip() for operand in rest.split(",")]
            at += 1
            if mnemonic == "EXIT" or (guard and not self.holds(guard)):
                continue
            if mnemonic == "BRA":
                at = texts.index(rest.strip("`()") + ":")
            elif mnemonic.startswith("STG"):
                return self.value(operands[1])
            elif mnemonic.startswith("CS2R"):
                self.registers |= {operands[0]: 0, f"R{int(operands[0][1:]) + 1}": 0}
            elif operands[0] not in ("RZ", "PT"):
                self.registers[operands[0]] = self.step(mnemonic.split("."), operands)
