#!/usr/bin/env python3
"""Prints how CPU time and peak memory grow with four times the held locks or the threads. Growth that
is linear gives ratios of about 4, and quadratic growth about 16."""
import argparse
import sys
import tempfile
from pathlib import Path

from run import (Sample, build_programs, measure, new_parser, print_table, ratios, run_in_scratch, use_one_core,
                 with_spread)

GROWTH = 4
CAMPAIGN_RUNS = 12

# The shapes of sizes.c, with the larger size of each.
SHAPES = {"locks": 10_000, "locks-in-order": 10_000} | dict.fromkeys(
    ("threads", "successive", "detached", "barrier", "broadcast", "signal", "semaphore", "sleep", "references"), 8000)


def sample(args: argparse.Namespace, folder: Path, column: str, seed: int, arguments: list[str]) -> Sample:
    if column == "native":
        return measure(args.bin, "plain", seed, ["./sizes.c.native", *arguments], folder)
    command = ["./sizes.c.conzz", *arguments]
    if column == "check":
        return measure(args.bin, "check", seed, command, folder)
    with tempfile.TemporaryDirectory() as output:
        options = ["-o", f"{output}/out", "--engine", "builtin", "--seed", str(seed), "--runs", str(CAMPAIGN_RUNS)]
        return measure(args.bin, "plain", seed, [str(args.bin / "conzz-fuzz"), *options, "--", *command], folder)


def cells(pairs: list[tuple[Sample, Sample]], field: str) -> list[str]:
    """The larger size's figure, and its ratio to the smaller's."""
    small, large = ([getattr(pair[side], field) for pair in pairs] for side in (0, 1))
    return [with_spread(large, 0), with_spread(ratios(large, small), 1)]


def run(args: argparse.Namespace, scratch: Path) -> None:
    build_programs(args.bin, ["sizes.c"], scratch)
    use_one_core()
    rows = [["shape", "native, CPU ratio", "check run, CPU ms", "ratio", "peak MiB", "ratio",
             f"campaign of {CAMPAIGN_RUNS} runs, CPU ms", "ratio"]]
    for shape, count in SHAPES.items():
        native, check, campaign = (
            [(sample(args, scratch, column, seed, [shape, str(count // GROWTH)]),
              sample(args, scratch, column, seed, [shape, str(count)])) for seed in range(1, args.rounds + 1)]
            for column in ("native", "check", "campaign"))
        rows.append([f"{shape} {count:,}", cells(native, "cpu_ms")[1], *cells(check, "cpu_ms"),
                     *cells(check, "memory_mib"), *cells(campaign, "cpu_ms")])
    print_table(rows)


def main() -> int:
    return run_in_scratch(new_parser(__doc__, 3), run)


if __name__ == "__main__":
    sys.exit(main())
