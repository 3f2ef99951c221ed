#!/usr/bin/env python3
"""Prints what a run costs natively, under ThreadSanitizer, and as conzz's explore and check runs.

Without LIST, builds and measures a call-heavy and a lock-heavy program, and the build itself.

LIST names programs that are already built, one a line: a name, then a command in which {build}
stands for `native`, `tsan` and `conzz` in turn. Commands run in the list's folder. For example:

    xz  xz/{build}/src/xz/xz -T4 -1 --block-size=128KiB -c data/text
"""
import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from trouble import Trouble, exit_status

HERE = Path(__file__).resolve().parent
CLANG = os.environ.setdefault("CONZZ_CLANG", "clang")  # So that all builds use the same one.

# Each column of the tables: the build that it runs, and how conzz-measure runs it.
COLUMNS = {
    "native": ("native", "plain"),
    "ThreadSanitizer": ("tsan", "plain"),
    "explore": ("conzz", "explore"),
    "check": ("conzz", "check"),
}
RATIOS = [("explore", "native"), ("check", "ThreadSanitizer")]

# ThreadSanitizer is charged for finding races, but not for printing them.
TSAN_OPTIONS = "report_bugs=0:atexit_sleep_ms=0"

OWN_PROGRAMS = {"calls": "calls.cpp", "locks": "locks.c"}


@dataclass
class Sample:
    cpu_ms: float
    memory_mib: float
    points: int


Samples = dict[str, list[Sample]]  # By column, one for each round.
Commands = dict[str, list[str]]  # By the program's name.


def read_list(path: Path) -> Commands:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise Trouble(f"cannot read {path}: {error}\n  see --help for what a list holds") from None
    commands: Commands = {}
    for number, line in enumerate(lines, 1):
        try:
            words = shlex.split(line, comments=True)
        except ValueError as error:
            raise Trouble(f"{path}:{number}: {error}\n  quote as in a shell") from None
        if not words:
            continue
        if words[0] in commands or not any("{build}" in word for word in words[1:]):
            raise Trouble(f"{path}:{number}: not a new name and a command with {{build}}\n  see --help")
        commands[words[0]] = words[1:]
    if not commands:
        raise Trouble(f"{path} lists no program\n  see --help for what a list holds")
    return commands


def measure(bin_dir: Path, mode: str, seed: int, command: list[str], folder: Path) -> Sample:
    result = subprocess.run([str(bin_dir / "conzz-measure"), mode, str(seed), *command], cwd=folder, text=True,
                            stdin=subprocess.DEVNULL, capture_output=True, check=False,
                            env={**os.environ, "TSAN_OPTIONS": TSAN_OPTIONS})
    if result.returncode != 0:
        raise Trouble(f"cannot measure ({mode}): {shlex.join(command)}\n  {result.stderr.strip()}")
    cpu_ns, memory_bytes, points = map(int, result.stdout.split())
    return Sample(cpu_ns / 1e6, memory_bytes / 2**20, points)


def measure_program(bin_dir: Path, command: list[str], folder: Path, rounds: int, columns: Iterable[str]) -> Samples:
    """Columns alternate, so that a change in the machine's load falls on all of them."""
    samples: Samples = {column: [] for column in columns}
    for seed in range(1, rounds + 1):
        for column in samples:
            build, mode = COLUMNS[column]
            words = [word.replace("{build}", build) for word in command]
            samples[column].append(measure(bin_dir, mode, seed, words, folder))
    return samples


def compile_command(bin_dir: Path, build: str, source: str) -> list[str]:
    is_cxx = source.endswith(".cpp")
    if build == "conzz":
        compiler = [str(bin_dir / ("conzz-c++" if is_cxx else "conzz-cc"))]
    else:
        compiler = [CLANG, "--driver-mode=g++" if is_cxx else "--driver-mode=gcc",
                    "-fsanitize=thread" if build == "tsan" else "-fno-sanitize=all"]
    return [*compiler, "-O2", "-g", "-pthread", str(HERE / "programs" / source)]


def build_programs(bin_dir: Path, sources: Iterable[str], folder: Path) -> None:
    """Each as SOURCE.BUILD."""
    for source in sources:
        for build in ("native", "tsan", "conzz"):
            command = [*compile_command(bin_dir, build, source), "-o", f"{source}.{build}"]
            if subprocess.run(command, cwd=folder, check=False).returncode != 0:
                raise Trouble(f"cannot build {source}\n  install clang's sanitizer runtimes (libclang-rt-dev)")


def use_one_core() -> None:
    """Then no column pays for threads that contend for a cache line."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def with_spread(values: list[float], digits: int) -> str:
    """The median, and half the distance between the quartiles as a fraction of it."""
    median = statistics.median(values)
    if len(values) < 2 or median == 0:
        return f"{median:.{digits}f}"
    low, _, high = statistics.quantiles(values, n=4, method="inclusive")
    return f"{median:.{digits}f} ±{(high - low) / 2 / median:.0%}"


def ratios(tops: list[float], bottoms: list[float]) -> list[float]:
    return [top / bottom for top, bottom in zip(tops, bottoms)]


def print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    for first, *rest in (rows[0], rule, *rows[1:]):
        cells = [first.ljust(widths[0]), *(cell.rjust(width) for cell, width in zip(rest, widths[1:]))]
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def print_costs(title: str, field: str, results: dict[str, Samples]) -> None:
    rows = [[title, *COLUMNS, *(f"{top} ÷ {bottom}" for top, bottom in RATIOS)]]
    medians = []
    for name, samples in results.items():
        values = {column: [getattr(sample, field) for sample in samples[column]] for column in COLUMNS}
        by_round = [ratios(values[top], values[bottom]) for top, bottom in RATIOS]
        medians.append([statistics.median(each) for each in by_round])
        rows.append([name, *(with_spread(values[column], 1) for column in COLUMNS),
                     *(with_spread(each, 2) for each in by_round)])
    means = [f"{statistics.geometric_mean(column):.2f}" for column in zip(*medians)]
    print_table([*rows, ["geometric mean", *[""] * len(COLUMNS), *means]])


def print_build_cost(bin_dir: Path, folder: Path, rounds: int) -> None:
    times: dict[str, list[float]] = {"tsan": [], "conzz": []}
    for _ in range(rounds):
        for build, values in times.items():
            command = [*compile_command(bin_dir, build, "calls.cpp"), "-c"]
            values.append(measure(bin_dir, "plain", 0, command, folder).cpu_ms)
    print_table([["compiling, CPU ms", "clang -fsanitize=thread", "conzz-c++", "ratio"],
                 ["calls.cpp", *(with_spread(values, 0) for values in times.values()),
                  with_spread(ratios(times["conzz"], times["tsan"]), 2)]])


def run(args: argparse.Namespace, scratch: Path) -> None:
    if args.list:
        folder, commands = args.list.resolve().parent, read_list(args.list)
    else:
        build_programs(args.bin, OWN_PROGRAMS.values(), scratch)
        folder, commands = scratch, {name: [f"./{source}.{{build}}"] for name, source in OWN_PROGRAMS.items()}
    use_one_core()
    results = {name: measure_program(args.bin, command, folder, args.rounds, COLUMNS)
               for name, command in commands.items()}
    print_costs("CPU ms", "cpu_ms", results)
    print_costs("peak MiB", "memory_mib", results)
    print_table([["in an explore run", "scheduling points"],
                 *([name, f"{statistics.median_low(sample.points for sample in samples['explore']):,}"]
                   for name, samples in results.items())])
    if not args.list:
        print_build_cost(args.bin, scratch, args.rounds)


def new_parser(description: str | None, rounds: int) -> argparse.ArgumentParser:
    """With the options that benchmarks/all may pass to each script."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=lambda path: Path(path).resolve(), default=HERE.parent / "build/bin",
                        help="where conzz was built (default: build/bin)")
    parser.add_argument("--rounds", type=int, default=rounds, help=f"samples for each figure (default: {rounds})")
    return parser


def new_work_parser(description: str | None, rounds: int) -> argparse.ArgumentParser:
    """For a script that keeps its builds in a folder."""
    parser = new_parser(description, rounds)
    parser.add_argument("work", metavar="WORK", type=lambda path: Path(path).resolve())
    return parser


def run_in_scratch(parser: argparse.ArgumentParser, job: Callable[[argparse.Namespace, Path], None]) -> int:
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")

    def check_and_run() -> None:
        if not (args.bin / "conzz-measure").exists():
            raise Trouble(f"{args.bin} holds no conzz-measure\n"
                          "  build conzz, or name its build's bin folder with --bin")
        with tempfile.TemporaryDirectory(prefix="conzz-benchmarks-") as scratch:
            job(args, Path(scratch))

    return exit_status(parser, check_and_run)


def main() -> int:
    parser = new_parser(__doc__, 7)
    parser.add_argument("list", metavar="LIST", nargs="?", type=Path)
    return run_in_scratch(parser, run)


if __name__ == "__main__":
    sys.exit(main())
