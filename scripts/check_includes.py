#!/usr/bin/python3
"""Checks the product's layout, and prints the place of each breach.

- A file includes only from its own folder, or from one later in ORDER.
- Every folder of C files is in ORDER.
- No modules need each other. A module is x.h with x.c and x.simd.c. A .c file without a header
  belongs to the module whose header declares what it defines.
- JSON stays inside model/.
- A type's name stands for one type.

Usage: check_includes.py [ROOT]
"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path, PurePosixPath

ORDER = [
    "harness/cli",
    "harness/run",
    "harness/calibrate",
    "harness/gate",
    "harness/sweep",
    "harness/judge",
    "harness/inputs",
    "harness/backends",
    "harness/speed",
    "harness/compile",
    "harness/emulator",
    "harness/instructions",
    "harness/cubin",
    "harness/ptx",
    "harness/catalog",
    "reports",
    "model",
    "reference",
    "reference/screen",
    "reference/exact",
    "reference/formula",
    "reference/number",
    "base",
]
NOT_PRODUCT = {"build", "docs", "examples", "kernels", "scripts", "shared", "tests"}
JSON_HEADERS = {"jansson.h", "model/schema.h"}

COMMENT_OR_LITERAL = re.compile(
    r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.DOTALL
)
DIRECTIVE = re.compile(r"^[ \t]*#(?:\\\n|[^\n])*", re.MULTILINE)
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(["<])([^">]+)', re.MULTILINE)
# The name of a function or of data with external linkage. clang-format starts those in column 1.
EXTERNAL = re.compile(
    r"^(?:ISA_DECLARE\(\w+, |(?!static|typedef|enum|struct)\w[\w *]*?[ *](?:ISA_NAME\()?)"
    r"(\w+)(?:[()[;]| =)",
    re.MULTILINE,
)


@dataclass
class Include:
    place: str
    path: str
    quoted: bool


@dataclass
class Source:
    path: str
    includes: list[Include]
    code: str  # without comments, literals and directives, on its original lines

    def place(self, offset: int) -> str:
        return place_in(self.path, self.code, offset)


Tree = dict[str, Source]


def place_in(path: str, text: str, offset: int) -> str:
    line = text.count("\n", 0, offset) + 1
    return f"{path}:{line}"


def folder_of(path: str) -> str:
    return str(PurePosixPath(path).parent)


def stem_of(path: str) -> str:
    return re.sub(r"(\.simd)?\.[ch]$", "", path)


def blank(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def read_source(path: str, text: str) -> Source:
    includes = [
        Include(place_in(path, text, match.start()), match[2], match[1] == '"')
        for match in INCLUDE.finditer(text)
    ]
    return Source(path, includes, DIRECTIVE.sub(blank, COMMENT_OR_LITERAL.sub(blank, text)))


def read_tree(root: Path) -> Tree:
    tree = {}
    for top in sorted(root.iterdir()):
        if top.name in NOT_PRODUCT or top.name.startswith(".") or not top.is_dir():
            continue
        for file in sorted(top.rglob("*.[ch]")):
            path = file.relative_to(root).as_posix()
            tree[path] = read_source(path, file.read_text(encoding="utf-8"))
    return tree


def check_folders(tree: Tree) -> Iterator[str]:
    for folder in sorted({folder_of(path) for path in tree} - set(ORDER)):
        yield f"{folder}: the order of folders does not list this one"


def check_direction(tree: Tree) -> Iterator[str]:
    for source in tree.values():
        own = folder_of(source.path)
        if own not in ORDER:
            continue
        for include in source.includes:
            if include.quoted and include.path not in tree:
                yield f"{include.place}: {include.path} is not a product file, named from the root"
            elif folder_of(include.path) in ORDER[: ORDER.index(own)]:
                yield f"{include.place}: {own} must not include from {folder_of(include.path)}"


def find_modules(tree: Tree) -> dict[str, str]:
    """Gives each file's module."""
    declared_in = {
        name: stem_of(path)
        for path, source in tree.items()
        if path.endswith(".h")
        for name in EXTERNAL.findall(source.code)
    }
    modules = {path: stem_of(path) for path in tree}
    for path, source in tree.items():
        if stem_of(path) + ".h" in tree:
            continue
        joined = {
            declared_in[name] for name in EXTERNAL.findall(source.code) if name in declared_in
        }
        joined = {modules[stem + ".h"] for stem in joined} | {modules[path]}
        name = min(joined, key=lambda module: (module + ".h" not in tree, module))
        modules = {file: name if module in joined else module for file, module in modules.items()}
    return modules


def check_cycles(tree: Tree) -> Iterator[str]:
    modules = find_modules(tree)
    needs: dict[str, dict[str, Include]] = defaultdict(dict)
    for path, source in tree.items():
        for include in source.includes:
            if include.path in tree and modules[include.path] != modules[path]:
                needs[modules[path]].setdefault(modules[include.path], include)
    while True:
        try:
            graphlib.TopologicalSorter(needs).prepare()
            return
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
        # Taking these includes out lets the next round find another cycle.
        includes = [needs[user].pop(used) for user, used in pairwise(cycle)]
        steps = "; ".join(f"{include.place} includes {include.path}" for include in includes)
        yield f"{includes[0].place}: modules need each other: {steps}"


def check_json(tree: Tree) -> Iterator[str]:
    exposing = set(JSON_HEADERS)
    while more := {
        path
        for path, source in tree.items()
        if folder_of(path) == "model"
        and path not in exposing
        and any(include.path in exposing for include in source.includes)
    }:
        exposing |= more
    for path, source in tree.items():
        for include in source.includes:
            if include.path in exposing and folder_of(path) != "model":
                yield f"{include.place}: {include.path} brings JSON outside model/"


def statement_at(code: str, start: int) -> str:
    """The statement that starts here, without its semicolon, and with its braces emptied."""
    text, depth = "", 0
    for character in code[start:]:
        if character == ";" and depth == 0:
            break
        depth -= character == "}"
        if depth == 0:
            text += character
        depth += character == "{"
    return " ".join(text.split())


def type_names(source: Source) -> Iterator[tuple[str, str, str]]:
    """Gives each name, what tells its type from others, and its place."""
    for match in re.finditer(r"\b(?:struct|union|enum) (\w+) \{", source.code):
        yield match[1], source.place(match.start()), source.place(match.start())
    for match in re.finditer(r"\btypedef\b", source.code):
        text = statement_at(source.code, match.end())
        bare = re.sub(r"__attribute__.*|\[.*?\]", "", text).strip()
        named = re.search(r"\( ?\*(\w+)\)", bare) or re.search(
            r"(\w+)(?:\(.*\))?$", re.sub(r"__typeof__\(.*\)", "", bare)
        )
        # A struct that has the same name for its tag is counted where its members are.
        if named and not re.match(rf"(struct|union|enum) {named[1]}\b", text):
            place = source.place(match.start())
            yield named[1], place if "{" in text else text, place


def check_type_names(tree: Tree) -> Iterator[str]:
    meanings: dict[str, dict[str, str]] = defaultdict(dict)
    for source in tree.values():
        for name, meaning, place in type_names(source):
            meanings[name].setdefault(meaning, place)
    for name, places in meanings.items():
        first, *others = places.values()
        for place in others:
            yield f"{place}: {name} already names another type, at {first}"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    tree = read_tree(root) if root.is_dir() else {}
    checks = (check_folders, check_direction, check_cycles, check_json, check_type_names)
    breaches = [breach for check in checks for breach in check(tree)]
    if not tree:
        breaches.append(f"{root}: there is no C file to check")
    for breach in breaches:
        print(breach, file=sys.stderr)
    return 1 if breaches else 0


if __name__ == "__main__":
    sys.exit(main())
