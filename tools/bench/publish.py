#!/usr/bin/env python3
"""Writes the tables of docs/performance.md, and the chart docs/speed.svg, from benchmark logs.

A log is the JSON of one or more runs on one device. A row that was run twice keeps its last figure.
"""

import argparse
import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import TypedDict, cast
from xml.sax.saxutils import escape


class Timing(TypedDict, total=False):
    status: str
    ms: float
    error: float


class Memory(TypedDict):
    extra_bytes: int
    allowed_bytes: int
    warm_buffers: int
    warm_compilations: int


class Row(TypedDict, total=False):
    row: str
    work: str
    family: str
    ours: Timing
    peers: dict[str, Timing]
    against: str
    ratio: float
    goal: float
    met: bool
    memory: Memory


class Heading(TypedDict):
    device: str
    driver: str
    compute_units: int
    peers: dict[str, str]


@dataclass
class Log:
    heading: Heading
    rows: dict[str, Row]  # by the row's name, or for a sweep by its work


PEER_NAMES = {
    "clblast": "CLBlast",
    "cuda": "cuBLAS",
    "torch": "PyTorch",
    "openblas": "OpenBLAS",
    "numpy": "NumPy",
    "plain": "plain transfer",
    "pinned": "pinned transfer",
    "copy": "copy rate",
    "empty": "empty kernel",
    "nrm2": "OpenBLAS 2-norm",
    "hardware": "hardware f64",
}
LIBRARIES = ["clblast", "cuda", "torch", "openblas", "numpy"]
SURVEYED = {"Y": "Small", "Z": "Large"}
SUMMARY = ["Cases", "Ahead", "Geometric mean", "Worst"]
CHARTED = {
    "P1": "f32 product, 4096³",
    "P2": "f64 product, 4096³",
    "P3": "f16 product, 4096³",
    "P7a": "2²⁰ products of 4 × 4",
    "P9a": "48 tensor contractions, f32",
    "P9b": "48 tensor contractions, f64",
    "R2": "3-norm of 2²⁷ values",
    "R5": "Operator 2-norm, 2048²",
    "S1a": "f64 least squares, 2²⁰ × 16",
    "S3a": "f64 least squares, 100000 × 256",
    "S5a": "f64 least squares, 4096²",
    "S7e": "1000 f64 solves, 256 × 64",
}


def read_log(path: Path) -> Log:
    lines = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    headings = [cast(Heading, line) for line in lines if "device" in line]
    if len({heading["device"] for heading in headings}) != 1:
        raise SystemExit(f"{path} must hold the runs of exactly one device")
    for later in headings[1:]:
        headings[0]["peers"].update(later["peers"])
    rows = [cast(Row, line) for line in lines if line.get("row", "-") != "-"]
    return Log(headings[0], {r["work"] if r["row"][0] == "X" else r["row"]: r for r in rows})


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def peer_name(peer: str, row: Row) -> str:
    return "cuSOLVER" if peer == "cuda" and row["work"].startswith("lstsq") else PEER_NAMES[peer]


def time_of(timing: Timing) -> str:
    return figure(timing["ms"]) if timing["status"] == "ok" else f"**{timing['status']}**"


def table(heading: list[str], lines: list[list[str]]) -> str:
    cells = [heading, ["---"] * len(heading), *lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in cells) if lines else ""


def speed_line(row: Row, log: Log) -> list[str]:
    peers = [
        f"{peer_name(peer, row)} {figure(timing['ms'])}"
        for peer, timing in row["peers"].items()
        if timing["status"] == "ok" and (peer in LIBRARIES or peer == row.get("against"))
    ]
    ratio = f"{figure(row['ratio'])}x {peer_name(row['against'], row)}" if "ratio" in row else ""
    goal = f"{row['goal']:.3g}x {'met' if row['met'] else '**missed**'}" if "goal" in row else ""
    nearby = [
        other["ratio"]
        for name, other in log.rows.items()
        if name.startswith(row["row"] + ".") and "ratio" in other
    ]
    spread = f"{figure(min(nearby))} to {figure(max(nearby))}" if nearby else ""
    work = f"`{row['work']}`"
    return [row["row"], work, time_of(row["ours"]), ", ".join(peers), ratio, goal, spread]


def memory_line(row: Row) -> list[str]:
    memory = row["memory"]
    return [
        row["row"],
        f"`{row['work']}`",
        f"{memory['extra_bytes'] / 2**20:.1f}",
        f"{memory['allowed_bytes'] / 2**20:.0f}",
        f"{memory['warm_buffers']}, {memory['warm_compilations']}",
        "met" if row["met"] else "**missed**",
    ]


def summary(ratios: list[tuple[float, str]]) -> list[str]:
    """The cells under SUMMARY, from pairs of a ratio and its work."""
    least, work = min(ratios)
    mean = figure(geometric_mean(ratio for ratio, _ in ratios))
    ahead = sum(ratio >= 1 for ratio, _ in ratios)
    return [str(len(ratios)), str(ahead), f"{mean}x", f"{figure(least)}x, `{work}`"]


def sweep_lines(log: Log) -> list[list[str]]:
    drawn = [row for row in log.rows.values() if row["row"][0] == "X" and "ms" in row["ours"]]
    lines = []
    for peer in LIBRARIES:
        ratios = [
            (row["peers"][peer]["ms"] / row["ours"]["ms"], row["work"])
            for row in drawn
            if row["peers"].get(peer, {}).get("status") == "ok"
        ]
        if ratios:
            name = "cuBLAS, cuSOLVER" if peer == "cuda" else PEER_NAMES[peer]
            lines.append([name, *summary(ratios)])
    return lines


def survey_lines(log: Log) -> list[list[str]]:
    groups: dict[str, list[tuple[float, str]]] = {}
    for row in log.rows.values():
        if row["row"][0] in SURVEYED and "ratio" in row:
            name = f"{SURVEYED[row['row'][0]]} {row['family']}"
            groups.setdefault(name, []).append((row["ratio"], row["work"]))
    return [[name, *summary(ratios)] for name, ratios in sorted(groups.items())]


def errors_of_p1(log: Log) -> str:
    row = log.rows.get("P1")
    if row is None or "error" not in row["ours"]:
        return ""
    others = [f"{PEER_NAMES[p]} {t['error']:.1e}" for p, t in row["peers"].items() if "error" in t]
    return f"Relative error in P1: oclinalg {row['ours']['error']:.1e}, {', '.join(others)}.\n"


def section(log: Log) -> str:
    heading = log.heading
    versions = [f"{PEER_NAMES[peer]} {version}" for peer, version in heading["peers"].items()]
    rows = [row for name, row in log.rows.items() if re.fullmatch(r"[A-W]\d+[a-z]?", name)]
    parts = [
        f"{heading['device']}, with {heading['compute_units']} compute units and driver "
        f"{heading['driver']}.\nPeers: {', '.join(versions)}.\n",
        table(
            ["Row", "Work", "ms", "Peers, ms", "Ratio", "Goal", "Nearby"],
            [speed_line(row, log) for row in rows if "memory" not in row],
        ),
        errors_of_p1(log),
        table(
            ["Row", "Work", "Extra MiB", "Limit", "Warm buffers, kernels", "Goal"],
            [memory_line(row) for row in rows if "memory" in row],
        ),
        table(["Drawn work beside", *SUMMARY], sweep_lines(log)),
        table(["Survey, beside the fastest peer", *SUMMARY], survey_lines(log)),
    ]
    return "\n".join(part for part in parts if part)


def chart(log: Log) -> str:
    """Bars on a logarithmic scale, which start from the vendor's speed."""
    rows = [log.rows[name] for name in CHARTED if "ratio" in log.rows.get(name, {})]
    if not rows:
        raise SystemExit("the GPU's log has none of the rows that the chart shows")
    powers = [math.log2(row["ratio"]) for row in rows]
    least, most = math.floor(min(0, *powers)), math.ceil(max(1, *powers))
    top, pitch, left, width = 48, 24, 230, 380
    bottom = top + pitch * len(rows)

    def x(power: float) -> float:
        return round(left + width * (power - least) / (most - least), 1)

    def text(across: float, down: float, words: str, more: str = "") -> str:
        return f'<text x="{across}" y="{down}" {more}>{escape(words)}</text>'

    title = f"Speed relative to NVIDIA's libraries or PyTorch, on an {log.heading['device']}"
    shapes = ['<rect width="100%" height="100%" fill="white"/>']
    shapes.append(text(12, 26, title, 'font-weight="bold" font-size="14"'))
    for tick in range(least, most + 1):
        colour = "#e1e4e8" if tick else "#24292f"
        shapes.append(f'<path d="M{x(tick)} {top}V{bottom}" stroke="{colour}"/>')
        shapes.append(text(x(tick), bottom + 16, f"{2**tick:g}x", 'text-anchor="middle"'))
    for place, (row, power) in enumerate(zip(rows, powers, strict=True)):
        y, colour = top + pitch * place + pitch // 2, "#2b6cb0" if power >= 0 else "#c05621"
        label = f"{figure(row['ratio'])}x {peer_name(row['against'], row)}"
        shapes.append(f'<path d="M{x(0)} {y}H{x(power)}" stroke="{colour}" stroke-width="16"/>')
        shapes.append(text(left - 10, y + 4, CHARTED[row["row"]], 'text-anchor="end"'))
        shapes.append(text(x(max(power, 0)) + 6, y + 4, label))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{bottom + 28}" role="img" '
        f'font-family="sans-serif" font-size="13" fill="#24292f">\n<title>{escape(title)}</title>\n'
        + "\n".join(shapes)
        + "\n</svg>\n"
    )


def replace_section(page: str, name: str, content: str) -> str:
    before, opening, rest = page.partition(f"<!-- {name} -->\n")
    _, closing, after = rest.partition(f"<!-- /{name} -->")
    if not closing:
        raise SystemExit(f"the page lacks the comments that mark its {name} section")
    return before + opening + content + closing + after


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", type=Path, metavar="LOG")
    parser.add_argument("--cpu", type=Path, metavar="LOG")
    parser.add_argument("--docs", type=Path, default=Path(__file__).resolve().parents[2] / "docs")
    arguments = parser.parse_args()
    if not arguments.gpu and not arguments.cpu:
        parser.error("give --gpu, --cpu or both")
    path: Path = arguments.docs / "performance.md"
    page = path.read_text(encoding="utf-8")
    if arguments.cpu:
        page = replace_section(page, "cpu", section(read_log(arguments.cpu)))
    if arguments.gpu:
        log = read_log(arguments.gpu)
        page = replace_section(page, "gpu", section(log))
        (arguments.docs / "speed.svg").write_text(chart(log), encoding="utf-8")
    path.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
