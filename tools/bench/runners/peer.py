"""Times PyTorch on the GPU, or NumPy, for oclinalg-bench, which holds this script and starts it.

Each line of input is a Question. Each line of output is a JSON list of one item: first the
library's version, then the median seconds of a call or the reason that there is no such call.
"""

import importlib
import importlib.util
import json
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any, TypedDict

Array = Any  # the libraries are optional, so their types are out of reach
Call = Callable[[], Array]


class Operand(TypedDict):
    shape: list[int]
    strides: list[int]
    offset: int
    span: int
    values: str


class Question(TypedDict):
    operation: str
    dtype: str
    to: str
    labels: str
    p: str
    kept: int  # a reduction keeps this many leading axes
    operands: list[Operand]
    budget: float


KINDS = {"f": "float", "c": "complex", "i": "int", "u": "uint"}
RANGES = {"signed": (-1, 1), "positive": (1, 4), "near one": (1, 1.00001), "small": (-0.008, 0.008)}
MATRIX_PRODUCTS = set("gemm gemm_batched matmul dot tensordot contract gemv dotu symm".split())
ELEMENTWISE = {"add", "subtract", "multiply", "divide", "abs", "sqrt", "exp", "log"}

on_gpu = sys.argv[1] == "torch"
if importlib.util.find_spec(sys.argv[1]) is None:
    sys.exit()
xp: Any = importlib.import_module(sys.argv[1])
if on_gpu and not xp.cuda.is_available():
    sys.exit()


def dtype_named(name: str) -> Any:
    return getattr(xp, KINDS[name[0]] + name[1:])


def make_array(operand: Operand, name: str) -> Array:
    low, high = RANGES[operand["values"]]
    if name[0] in "iu":
        low, high = (0, 16) if operand["values"] == "signed" else (1, 2)
    span, offset, dtype = operand["span"], operand["offset"], dtype_named(name)
    if on_gpu:
        drawn = xp.empty(span, device="cuda", dtype=dtype if name[0] in "fc" else xp.float32)
        flat = drawn.uniform_(low, high).to(dtype)
        return flat.as_strided(operand["shape"], operand["strides"], offset)
    parts = xp.random.default_rng().random(span * 2 if name[0] == "c" else span, xp.float32)
    parts = parts * (high - low) + low
    flat = (parts.view(xp.complex64) if name[0] == "c" else parts).astype(dtype, copy=False)
    strides = [stride * flat.itemsize for stride in operand["strides"]]
    return xp.lib.stride_tricks.as_strided(flat[offset:], operand["shape"], strides)


def dense(a: Array) -> Array:
    return a.contiguous() if on_gpu else xp.asarray(a, order="C")


def into_output(function: Callable[..., Array], *arguments: Array) -> Call:
    out = dense(function(*arguments))
    return lambda: function(*arguments, out=out)


def reduction(name: str, a: Array, kept: int, p: float) -> Call:
    axes = tuple(range(kept, a.ndim))
    if name in ("norm", "nrm2", "asum"):
        return lambda: xp.linalg.vector_norm(a, ord=1 if name == "asum" else p, axis=axes)
    if name in ("sum", "mean", "min", "max"):
        function = getattr(xp, {"min": "amin", "max": "amax"}.get(name, name))
        return lambda: function(a, axes)
    if name == "iamax":
        return lambda: abs(a).argmax()
    return lambda: getattr(a.reshape(*a.shape[:kept], -1), name)(-1)


def least_squares(a: Array, b: Array) -> Call:
    if on_gpu:
        columns = b if b.ndim == a.ndim else b.unsqueeze(-1)
        return lambda: xp.linalg.lstsq(a, columns)
    return lambda: xp.linalg.lstsq(a, b)


def make_call(question: Question) -> Call:
    """The way that a user would write it, with a row-major result."""
    name, p, labels = question["operation"], float(question["p"]), question["labels"]
    arrays = [make_array(operand, question["dtype"]) for operand in question["operands"]]
    a, b = arrays[0], arrays[-1]
    if name in MATRIX_PRODUCTS:
        return (lambda: a @ b) if a.ndim == 1 else into_output(xp.matmul, a, b)
    if name in ELEMENTWISE:
        return into_output(getattr(xp, name), *arrays)
    if name in ("copy", "cast", "fill", "scal", "axpy", "ger"):
        return update(name, a, b, dtype_named(question["to"]))
    if name == "einsum":
        options = {} if on_gpu else {"optimize": True}
        return lambda: dense(xp.einsum(labels, *arrays, **options))
    if name in ("vdot", "dotc"):
        return lambda: xp.vdot(a.reshape(-1), b.reshape(-1))
    if name == "syrk":
        return into_output(xp.matmul, a, a.T)
    if name == "trmm":
        return lambda: xp.tril(a) @ b
    if name in ("trsm", "trsv"):
        solve, columns = xp.linalg.solve_triangular, b.reshape(len(b), -1)
        return lambda: solve(a, columns, upper=False, unitriangular=True)
    if name in ("lstsq", "qr_solve", "accumulate"):
        return least_squares(a, b)
    if name == "matrix_norm":
        return lambda: xp.linalg.matrix_norm(a, ord=p)
    return reduction(name, a, question["kept"], p)


def update(name: str, a: Array, b: Array, dtype: Any) -> Call:
    shape = (len(a), len(b)) if name == "ger" else a.shape
    out = xp.ones(shape, dtype=dtype, device=a.device)
    calls: dict[str, Call] = {
        "fill": lambda: out.fill_(1) if on_gpu else out.fill(1),
        "scal": lambda: xp.multiply(out, -1, out=out),
        "axpy": lambda: xp.add(a, out, out=out),
        "ger": lambda: out.addr_(a, b) if on_gpu else xp.add(out, xp.outer(a, b), out=out),
    }
    return calls.get(name, lambda: out.copy_(a) if on_gpu else xp.copyto(out, a, "unsafe"))


def median_seconds(call: Call, budget: float) -> float:
    """The rule of measure.c: after one call, at least three more unless they are slow."""
    times: list[float] = []
    while len(times) < 1000 and sum(times[1:]) < budget * (4 if len(times) < 4 else 1):
        start = time.perf_counter()
        call()
        if on_gpu:
            xp.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def main() -> None:
    warnings.simplefilter("ignore")
    print(json.dumps([xp.__version__]), flush=True)
    for line in sys.stdin:
        question: Question = json.loads(line)
        answer: float | str
        try:
            answer = median_seconds(make_call(question), question["budget"])
        except (AttributeError, RuntimeError, TypeError, ValueError) as refusal:
            answer = str(refusal).partition("\n")[0][:80]
        print(json.dumps([answer]), flush=True)


main()
