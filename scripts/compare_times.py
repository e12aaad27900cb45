"""Prints two runs' times side by side, with PyTorch's for the same op where it is installed.

Usage: compare_times.py FIRST.json SECOND.json
"""

import importlib
import importlib.util
import json
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def torch_call(torch: Any, row: Row, x: Any, y: Any, out: Any) -> Callable[[], Any] | None:
    """The op as a PyTorch user writes it. Those that allocate do so from PyTorch's cache."""
    name = row["op"]
    values = [float.fromhex(value) for value in row["params"].values()]
    special: dict[str, Callable[[], Any]] = {
        "add": lambda: torch.add(x, y, out=out),
        "clamp": lambda: torch.clamp(x, *values, out=out),
        "powf": lambda: torch.pow(x, values[0], out=out),
        "powi": lambda: torch.pow(x, int(values[0]), out=out),
        "nans_to": lambda: torch.nan_to_num(x, values[0], out=out),
    }
    if name in special:
        return special[name]
    if name in ("relu", "gelu", "silu"):
        return lambda: getattr(torch.nn.functional, name)(x)
    return (lambda: getattr(torch, name)(x, out=out)) if hasattr(torch, name) else None


def torch_time(torch: Any, row: Row) -> float | None:
    """Nanoseconds per element, on as many elements of the same range as ulpscope streamed."""
    count = row["timing"]["streaming"]["elements"]
    dtype = {"f32": torch.float32, "f16": torch.float16}[row["dtype"]]
    low, high = (float.fromhex(end) for end in row["typical"])
    x, y, out = (torch.empty(count, dtype=dtype, device="cuda").uniform_(low, high) for _ in "xyz")
    call = torch_call(torch, row, x, y, out)
    if call is None:
        return None
    repeats = 16
    times = []
    for _ in range(15):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        for _ in range(repeats):
            call()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end) * 1e6 / (repeats * count))
    return float(statistics.median(times[4:]))


def median(row: Row, regime: str) -> float:
    return float(row["timing"][regime]["ns_per_element"]["median"])


def main() -> None:
    first, second = (json.loads(Path(path).read_text())["results"] for path in sys.argv[1:])
    torch = importlib.import_module("torch") if importlib.util.find_spec("torch") else None
    print("op\tdtype\tvariant\tcopy_share\tstreaming_ps\tagain_ps\ttorch_ps\tcompute_ps\tagain_ps")
    for row, again in zip(first, second, strict=True):
        theirs = torch_time(torch, row) if torch and row["variant"] == "precise" else None
        times = [median(row, "streaming"), median(again, "streaming"), theirs]
        times += [median(row, "compute"), median(again, "compute")]
        cells = [row["op"], row["dtype"], row["variant"]]
        cells.append(f"{row['timing']['streaming']['copy_share']:.3f}")
        cells += ["-" if time is None else f"{1000 * time:.4f}" for time in times]
        print("\t".join(cells), flush=True)


if __name__ == "__main__":
    main()
