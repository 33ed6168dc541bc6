#!/usr/bin/env python3
"""Times the oclinalg tool beside NumPy, each as a whole process that loads, computes and saves.

Every command gets every dtype. Opening a GPU takes half a second, so without --every only f32 and
f64 get both sizes, and the others take turns. A ratio above 1 means that the tool is faster.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import isqrt
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import numpy as np

Shape = tuple[int, ...]

DTYPES = [np.dtype(code) for code in "f4 f8 f2 c8 c16 i1 u1 u2 i2 i4 u4 u8 i8".split()]
SMALL = 3000
# The tool's words before the files, and the same in NumPy, whose lstsq refuses f16.
COMMANDS = {
    "dot": ([], "np.dot(a, b)"),
    "einsum": (["bij,bkj->bik"], "np.einsum('bij,bkj->bik', a, b, optimize=True)"),
    "norm": (["--axis", "1"], "np.linalg.norm(a, axis=1)"),
    "solve": ([], "np.linalg.lstsq(*(np.float32(x) if x.dtype == 'f2' else x for x in (a, b)))[0]"),
}


@dataclass(frozen=True)
class Case:
    command: str
    dtype: np.dtype[np.generic]
    size: str
    shapes: list[Shape]
    folder: Path

    def inputs(self) -> list[Path]:
        return [self.folder / f"{name}.npy" for name in "ab"[: len(self.shapes)]]

    def __str__(self) -> str:
        shapes = " ".join("x".join(map(str, shape)) for shape in self.shapes)
        return f"{self.command:7}{self.dtype.name:11}{self.size:6}{shapes:26}"


def shapes_of(command: str, dtype: np.dtype[np.generic], elements: int) -> list[Shape]:
    side = isqrt(elements) | 1
    if command == "dot":  # where NumPy has no BLAS, a square product would take it minutes
        return [(side + 6, side), (side, side - 4 if dtype.char in "fdFD" else 13)]
    if command == "einsum":
        batch = elements // (37 * 29) | 1
        return [(batch, 37, 29), (batch, 11, 29)]
    rows = elements // 23 | 1
    return [(rows, 23)] if command == "norm" else [(rows, 23), (rows,)]


def list_cases(large: int, every: bool, root: Path) -> Iterator[Case]:
    for i, command in enumerate(COMMANDS):
        for j, dtype in enumerate(DTYPES):
            for k, (size, elements) in enumerate([("small", SMALL), ("large", large)]):
                if every or dtype.char in "fd" or (i + j) % 2 == k:
                    shapes = shapes_of(command, dtype, elements)
                    yield Case(command, dtype, size, shapes, root / f"{command}-{dtype}-{size}")


def seconds(words: list[str | Path]) -> float:
    start = time.perf_counter()
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def run_tool(tool: Path, case: Case) -> float:
    words = [case.command, *COMMANDS[case.command][0]]
    return seconds([tool, *words, *case.inputs(), "-o", case.folder / "ours.npy"])


def run_numpy(case: Case) -> float:
    loads = "".join(f"{path.stem} = np.load({str(path)!r}); " for path in case.inputs())
    save = f"np.save({str(case.folder / 'numpy.npy')!r}, {COMMANDS[case.command][1]})"
    return seconds([sys.executable, "-c", f"import numpy as np; {loads}{save}"])


def prepare(tool: Path, case: Case) -> None:
    """Writes the inputs, and runs the tool once to fill the kernel caches."""
    case.folder.mkdir()
    random = np.random.default_rng(1)
    for path, shape in zip(case.inputs(), case.shapes):
        parts = random.random((2, *shape) if case.dtype.kind == "c" else shape, np.float32)
        parts = 8 * parts - (0 if case.dtype.kind == "u" else 4)
        values = parts[0] + 1j * parts[1] if case.dtype.kind == "c" else parts
        np.save(path, values.astype(case.dtype))
    run_tool(tool, case)


def agrees(case: Case) -> bool:
    """Integers must be equal, and other results share two thirds of their digits."""
    ours, theirs = (np.load(case.folder / name) for name in ("ours.npy", "numpy.npy"))
    if ours.shape != theirs.shape or ours.dtype.kind in "iu":
        return bool(np.array_equal(ours, theirs))
    tolerance = float(np.finfo(ours.dtype).eps) ** (2 / 3)
    return bool(np.abs(ours - theirs).max() <= tolerance * float(np.abs(theirs).max()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path, help="the path of oclinalg")
    parser.add_argument("--large", type=int, default=1 << 22, help="elements in a large operand")
    parser.add_argument("--jobs", type=int, default=1, help="warming runs at a time")
    parser.add_argument("--every", action="store_true", help="both sizes in every dtype")
    options = parser.parse_args()
    tool: Path = options.tool.resolve()
    with TemporaryDirectory() as root:
        cases = list(list_cases(options.large, options.every, Path(root)))
        with ThreadPoolExecutor(options.jobs) as pool:
            list(pool.map(lambda case: prepare(tool, case), cases))
        rows = [(case, run_tool(tool, case), run_numpy(case), agrees(case)) for case in cases]
    print(f"{'case':50}{'tool ms':>9}{'NumPy ms':>9}{'ratio':>7}")
    for case, ours, theirs, right in sorted(rows, key=lambda row: row[2] / row[1]):
        verdict = "" if right else "  WRONG"
        print(f"{case}{1000 * ours:9.0f}{1000 * theirs:9.0f}{theirs / ours:7.2f}{verdict}")
    for size in ("small", "large"):
        ratios = [theirs / ours for case, ours, theirs, _ in rows if case.size == size]
        print(f"geometric mean of {len(ratios)} {size} cases: {geometric_mean(ratios):.2f}")
    return 0 if all(right for *_, right in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
