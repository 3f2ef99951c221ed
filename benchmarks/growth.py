#!/usr/bin/env python3
"""Prints how the cost of an event grows with ten times the threads, the events and the heap, and how
that of a run grows with the length of the campaign and of the program's set-up."""
import argparse
import statistics
import subprocess
import sys
from pathlib import Path

from campaigns import adopt_orphans, conzz_campaign
from run import (build_programs, measure, measure_program, new_parser, print_table, ratios, run_in_scratch,
                 use_one_core, with_spread)
from trouble import Trouble

PASSES = 50_000  # As in threads.c.
SLOW_SET_UP = 10_000_000
SET_UP_RUNS = 2000

# For each size of each dimension: the program, its arguments and the events that it makes.
Size = tuple[str, list[int], int]
DIMENSIONS: list[dict[str, Size]] = [
    {f"{count:,} threads": ("threads.c", [count], PASSES) for count in (10, 100, 1000)},
    {f"{count:,} events": ("blocks.c", [count, 1000], count) for count in (20_000, 200_000, 2_000_000)},
    {f"{count // 1000} MB of heap": ("blocks.c", [1_000_000, count], 1_000_000) for count in (2000, 20_000, 200_000)},
]
COLUMNS = ("native", "explore", "check")


def command_for(source: str, arguments: list[int]) -> list[str]:
    return [f"./{source}.{{build}}", *map(str, arguments)]


def growth_cell(costs: list[float], smaller: list[float] | None) -> str:
    return with_spread(ratios(costs, smaller), 2) if smaller else ""


def print_event_costs(args: argparse.Namespace, folder: Path) -> None:
    rows = [["CPU ns an event", *COLUMNS, *(f"{column} ÷ row above" for column in COLUMNS)]]
    for sizes in DIMENSIONS:
        smaller: dict[str, list[float]] = {}
        for name, (source, arguments, events) in sizes.items():
            samples = measure_program(args.bin, command_for(source, arguments), folder, args.rounds, COLUMNS)
            costs = {column: [sample.cpu_ms * 1e6 / events for sample in samples[column]] for column in COLUMNS}
            rows.append([name, *(with_spread(costs[column], 0) for column in COLUMNS),
                         *(growth_cell(costs[column], smaller.get(column)) for column in COLUMNS)])
            smaller = costs
    print_table(rows)


def run_costs(args: argparse.Namespace, folder: Path, set_up: int, runs: int, mode: str) -> list[float]:
    """CPU microseconds a run, in each round."""
    return [1e6 / conzz_campaign(args.bin, command_for("set_up.c", [set_up]), folder,
                                 ["--seed", str(seed), "--runs", str(runs)], mode).rate
            for seed in range(1, args.rounds + 1)]


def peak_mib(args: argparse.Namespace, folder: Path, runs: int) -> float:
    """Of a campaign's largest process. A child of this script would report the script's size."""
    command = [str(args.bin / "conzz-fuzz"), "-o", f"out-{runs}", "--runs", str(runs), "--", "./set_up.c.conzz"]
    return measure(args.bin, "plain", 0, command, folder).memory_mib


def print_campaign_costs(args: argparse.Namespace, folder: Path) -> None:
    rows = [["campaign", "CPU µs a run", "÷ row above", "peak MiB"]]
    smaller = None
    for runs in (5000, 50_000, 500_000):
        costs = run_costs(args, folder, 0, runs, "auto")
        rows.append([f"{runs:,} runs", with_spread(costs, 0), growth_cell(costs, smaller),
                     f"{peak_mib(args, folder, runs):.1f}"])
        smaller = costs
    print_table(rows)

    cold = run_costs(args, folder, SLOW_SET_UP, SET_UP_RUNS // 10, "off")
    warm = run_costs(args, folder, SLOW_SET_UP, SET_UP_RUNS, "auto")
    print_table([["CPU µs a run", "ordinary path", "default", "ratio"],
                 ["after a slow set-up", with_spread(cold, 0), with_spread(warm, 0), with_spread(ratios(warm, cold), 3)]])


def print_flood(args: argparse.Namespace) -> None:
    result = subprocess.run([str(args.bin / "conzz-flood")], text=True, stdout=subprocess.PIPE, check=False)
    if result.returncode != 0:
        raise Trouble(f"conzz-flood ended with status {result.returncode}\n  it needs half a GiB of memory")
    print_table([["runs in which all is new", "the search's peak MiB", "its CPU µs a run"],
                 *([f"{int(word):,}" for word in line.split()] for line in result.stdout.splitlines())])


def run(args: argparse.Namespace, scratch: Path) -> None:
    build_programs(args.bin, ["threads.c", "blocks.c", "set_up.c"], scratch)
    adopt_orphans()
    use_one_core()
    print_event_costs(args, scratch)
    print_campaign_costs(args, scratch)
    print_flood(args)


def main() -> int:
    return run_in_scratch(new_parser(__doc__, 3), run)


if __name__ == "__main__":
    sys.exit(main())
