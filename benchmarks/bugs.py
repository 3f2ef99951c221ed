#!/usr/bin/env python3
"""Prints how many runs, and how long, conzz takes to find the known bug of each program in a list.

LIST names programs that are already built with conzz-cc, one a line, in fields parted by tabs:
a name, a folder, the kinds of finding that count (as for --only), and any arguments. The folder,
which may be relative to the list, holds the executable `program`, and is where it runs.

Each trial is `conzz-fuzz --engine builtin --first --only KINDS --seed S`, with a budget. A cell
gives the mean `first_run` of the trials that found the bug, and how many did if not all.
"""
import argparse
import csv
import json
import os
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from run import HERE, print_table
from trouble import Trouble, exit_status

DEFAULT = "default"


@dataclass
class Program:
    name: str
    folder: Path
    kinds: str
    arguments: list[str]


@dataclass
class Find:
    first_run: int
    seconds: float
    cpu_seconds: float


@dataclass
class Row:
    name: str
    finds: dict[str, list[Find]]  # By strategy, one for each trial that found the bug.
    published: dict[str, float]  # By tool.

    def mean_runs(self) -> dict[str, float]:
        measured = {strategy: statistics.fmean(find.first_run for find in finds)
                    for strategy, finds in self.finds.items() if finds}
        return measured | self.published


def read_lines(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise Trouble(f"cannot read {path}: {error}\n  see --help for what it should hold") from None


def read_list(path: Path) -> list[Program]:
    programs = []
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip() or line.startswith("#"):
            continue
        try:
            name, folder, kinds, *rest = line.split("\t")
            program = Program(name, path.resolve().parent / folder, kinds, shlex.split(" ".join(rest)))
        except ValueError:
            raise Trouble(f"{path}:{number}: expected a name, a folder, kinds and arguments\n"
                          "  part them with tabs, and quote arguments as in a shell") from None
        if not os.access(program.folder / "program", os.X_OK):
            raise Trouble(f"{path}:{number}: {program.folder} holds no executable `program`\n  build it with conzz-cc")
        programs.append(program)
    if not programs:
        raise Trouble(f"{path} names no program\n  see --help for what a list holds")
    return programs


def read_published(path: Path, tools: list[str]) -> dict[str, dict[str, float]]:
    """Returns mean schedules to the bug, by program and then by tool."""
    try:
        figures = {row["program"]: {tool: float(row[tool]) for tool in tools if row[tool]}
                   for row in csv.DictReader(read_lines(path))}
    except (KeyError, ValueError, csv.Error) as error:
        raise Trouble(f"{path}: a missing column or a bad figure: {error}\n"
                      "  it needs the column `program`, and one of numbers for each --tool") from None
    if not all(figure > 0 for row in figures.values() for figure in row.values()):
        raise Trouble(f"{path}: a figure is not above 0\n  leave the cell empty where a tool found nothing")
    return figures


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_trial(args: argparse.Namespace, program: Program, strategy: str, seed: int) -> Find | None:
    with tempfile.TemporaryDirectory(prefix="conzz-bugs-") as scratch:
        command = [str(args.bin / "conzz-fuzz"), "--engine", "builtin", "--first", "--only", program.kinds,
                   "--seed", str(seed), "--runs", str(args.runs), "--time", args.time, "-o", f"{scratch}/out",
                   *([] if strategy == DEFAULT else ["--strategy", strategy]), "--", "./program", *program.arguments]
        cpu_before = children_cpu_seconds()
        result = subprocess.run(command, cwd=program.folder, stdin=subprocess.DEVNULL, capture_output=True,
                                text=True, errors="replace", check=False)
        cpu_seconds = children_cpu_seconds() - cpu_before
        if result.returncode not in (0, 1):
            raise Trouble(f"{program.name}: {shlex.join(command)} ended with status {result.returncode}:\n"
                          f"{result.stderr.strip()}")
        summary = json.loads(Path(scratch, "out/summary.json").read_text(encoding="utf-8"))
    if not summary["findings"]:
        return None
    return Find(min(finding["first_run"] for finding in summary["findings"]), summary["seconds"], cpu_seconds)


def measure(args: argparse.Namespace, program: Program, strategy: str) -> list[Find]:
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    trials = [run_trial(args, program, strategy, seed) for seed in seeds]
    print(f"{program.name}, {strategy}:", *(find.first_run if find else "-" for find in trials), file=sys.stderr)
    return [find for find in trials if find]


def format_runs(runs: float | None) -> str:
    if runs is None:
        return "-"
    return f"{runs:,.0f}" if runs >= 100 else f"{runs:.1f}".removesuffix(".0")


def format_row(row: Row, columns: list[str], seeds: int) -> list[str]:
    cells = [row.name]
    for column in columns:
        found = len(row.finds.get(column, []))
        cells.append(format_runs(row.mean_runs().get(column)) + (f" ({found}/{seeds})" if 0 < found < seeds else ""))
        if column == DEFAULT:
            finds = row.finds[DEFAULT]
            cells += [f"{statistics.median(find.seconds for find in finds):.2f}" if finds else "-",
                      f"{statistics.median(find.cpu_seconds for find in finds):.2f}" if finds else "-"]
    return cells


def print_means(rows: list[Row], columns: list[str]) -> None:
    """Columns are compared two at a time, because each lacks the bugs that it never found."""
    means = [row.mean_runs() for row in rows]
    table = [["geometric means", "bugs found", "over those", *(f"against {column}" for column in columns[:1])]]
    for column in columns:
        own = [mean[column] for mean in means if column in mean]
        both = [mean for mean in means if column in mean and columns[0] in mean]
        pair = " : ".join(f"{statistics.geometric_mean([mean[each] for mean in both]):.2f}"
                          for each in (column, columns[0]) if both)
        table.append([column, str(len(own)), f"{statistics.geometric_mean(own):.2f}" if own else "-",
                      f"{pair} over {len(both)}" if both and column != columns[0] else ""])
    print_table(table)


def run(args: argparse.Namespace) -> None:
    if not (args.bin / "conzz-fuzz").exists():
        raise Trouble(f"{args.bin} holds no conzz-fuzz\n  build conzz, or name its build's bin folder with --bin")
    programs = read_list(args.list)
    published = read_published(args.published, args.tool) if args.published else {}
    strategies = args.strategy or [DEFAULT]
    rows = [Row(program.name, {strategy: measure(args, program, strategy) for strategy in strategies},
                published.get(program.name, {})) for program in programs]
    columns = strategies + args.tool
    heads = [head for column in columns
             for head in ([column, "median s", "median CPU s"] if column == DEFAULT else [column])]
    print_table([["runs to the bug", *heads], *(format_row(row, columns, args.seeds) for row in rows)])
    print_means(rows, columns)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("list", metavar="LIST", type=Path)
    parser.add_argument("--bin", type=lambda path: Path(path).resolve(), default=HERE.parent / "build/bin",
                        help="where conzz was built (default: build/bin)")
    parser.add_argument("--seeds", type=int, default=20, help="trials for each cell (default: 20)")
    parser.add_argument("--first-seed", type=int, default=1, metavar="S",
                        help="the first trial's seed; tune on other seeds than are reported (default: 1)")
    parser.add_argument("--runs", type=int, default=500_000, help="the most runs in a trial (default: 500000)")
    parser.add_argument("--time", default="300s", help="the longest trial (default: 300s)")
    parser.add_argument("--strategy", action="append", metavar="NAME",
                        help=f"a column for this strategy, or for `{DEFAULT}`; may be repeated (default: {DEFAULT})")
    parser.add_argument("--published", type=Path, metavar="CSV",
                        help="other tools' schedules to the bug: a column `program`, and one for each tool")
    parser.add_argument("--tool", action="append", default=[], metavar="COLUMN",
                        help="a column of that file to show; may be repeated")
    args = parser.parse_args()
    if args.seeds < 1:
        parser.error("--seeds must be at least 1")
    if bool(args.published) != bool(args.tool):
        parser.error("--published and --tool go together")
    return exit_status(parser, lambda: run(args))


if __name__ == "__main__":
    sys.exit(main())
