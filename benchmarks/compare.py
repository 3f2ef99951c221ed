#!/usr/bin/env python3
"""Prints each cost of this build as a ratio to that of another, side by side. The status is 1 if the
median of some ratio is above 1.05.

PEER is the other build's bin folder. Each build compiles the same sources, and the two alternate on
one core. The costs are those of run.py, campaigns.py, growth.py and sizes.py, at one size each.

LIST adds programs that are already built, as for run.py. Here {build} stands for `conzz`, a build
with this conzz-cc, and for `peer`.
"""
import argparse
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from campaigns import adopt_orphans, conzz_campaign, cpu_seconds, for_build
from run import (HERE, compile_command, measure, new_parser, print_table, ratios, read_list, run_in_scratch,
                 use_one_core, with_spread)
from trouble import Trouble

MOST_RATIO = 1.05

# Single runs: a source in programs/, and its arguments.
SINGLE_RUNS = {
    "calls": ["calls.cpp"],
    "locks": ["locks.c"],
    "ring of 100 threads": ["threads.c", "100"],
    "heap blocks": ["blocks.c", "300000", "20000"],
    "2,500 held locks": ["sizes.c", "locks", "2500"],
    "2,000 threads": ["sizes.c", "threads", "2000"],
}
SINGLE_REPEATS = 2  # In each round. They are short, and vary most.

# Small tests in tests/cases: lock-free C, locks, a long run of atomics, and the C++ library.
SMALL_TESTS = ("aba_slot_stack.c", "gate_locked_inversion.c", "seqlock_two_writers.c", "promise_settled_twice.cpp")
WARM_TEST = "fork_inherits_held_lock.c"  # Its fork keeps it off the fast path.
FORKED_RUNS = 600
FAST_RUNS = 12_000
LARGE_RUNS = 12


@dataclass
class Side:
    name: str  # What {build} stands for.
    bin_dir: Path


Costs = dict[str, float]  # By their unit.


@dataclass
class Job:
    title: str
    sample: Callable[[Side, int], Costs]  # Takes a seed.
    source: str = ""  # To build first.
    repeats: int = 1


def single_run(mode: str, command: list[str], folder: Path, side: Side, seed: int) -> Costs:
    sample = measure(side.bin_dir, mode, seed, for_build(command, side.name), folder)
    return {"CPU ms": sample.cpu_ms, "peak MiB": sample.memory_mib}


def campaign(mode: str, runs: int, command: list[str], folder: Path, side: Side, seed: int) -> Costs:
    options = ["--seed", str(seed), "--runs", str(runs)]
    return {"CPU µs a run": 1e6 / conzz_campaign(side.bin_dir, for_build(command, side.name), folder, options, mode).rate}


def campaign_memory(command: list[str], folder: Path, side: Side, seed: int) -> Costs:
    with tempfile.TemporaryDirectory() as output:
        fuzz = [str(side.bin_dir / "conzz-fuzz"), "-o", f"{output}/out", "--engine", "builtin", "--seed", str(seed),
                "--runs", str(FAST_RUNS), "--", *for_build(command, side.name)]
        return {"peak MiB": measure(side.bin_dir, "plain", 0, fuzz, folder).memory_mib}


def compiling(folder: Path, side: Side, _seed: int) -> Costs:
    command = [*compile_command(side.bin_dir, "conzz", "calls.cpp"), "-c"]
    return {"CPU ms": measure(side.bin_dir, "plain", 0, command, folder).cpu_ms}


def flood(side: Side, _seed: int) -> Costs:
    """Its first line is enough, and the rest takes half a minute."""
    with subprocess.Popen(["stdbuf", "-oL", side.bin_dir / "conzz-flood"], text=True, stdout=subprocess.PIPE) as process:
        assert process.stdout
        figures = re.fullmatch(r"\d+ (\d+) (\d+)\n", process.stdout.readline())
        process.terminate()
    if not figures:
        raise Trouble(f"{side.bin_dir}/conzz-flood printed no figures\n  run it to see why")
    return {"CPU µs a run": float(figures[2]), "peak MiB": float(figures[1])}


def build_program(source: str, side: Side, folder: Path) -> None:
    """As SOURCE.BUILD. A small test is built as campaigns.py does."""
    command = compile_command(side.bin_dir, "conzz", source)
    if source in (*SMALL_TESTS, WARM_TEST):
        command[1:] = [*(["-std=c++20"] if source.endswith(".cpp") else []), "-O1", "-g", "-pthread", "-DFIXED",
                       str(HERE.parent / "tests/cases" / source)]
    cpu_seconds([*command, "-o", f"{source}.{side.name}"], folder, {}, {0})


def built(source: str, *arguments: str) -> list[str]:
    return [f"./{source}.{{build}}", *arguments]


def single_jobs(name: str, source: str, command: list[str], folder: Path) -> list[Job]:
    return [Job(f"{name}, {mode} run", partial(single_run, mode, command, folder), source, SINGLE_REPEATS)
            for mode in ("explore", "check")]


def own_jobs(folder: Path) -> Iterator[Job]:
    def campaign_job(title: str, mode: str, runs: int, source: str, *arguments: str) -> Job:
        return Job(title, partial(campaign, mode, runs, built(source, *arguments), folder), source)

    for name, words in SINGLE_RUNS.items():
        yield from single_jobs(name, words[0], built(*words), folder)
    for path, mode, runs in (("ordinary", "off", FORKED_RUNS), ("fast", "auto", FAST_RUNS)):
        for source in SMALL_TESTS:
            yield campaign_job(f"{Path(source).stem}, {path} path", mode, runs, source)
    yield campaign_job(f"{Path(WARM_TEST).stem}, warm path", "auto", FORKED_RUNS, WARM_TEST)
    yield campaign_job("a slow set-up, campaign", "auto", FAST_RUNS, "set_up.c", "10000000")
    yield campaign_job("calls, campaign", "auto", LARGE_RUNS, "calls.cpp")
    yield Job("a small campaign", partial(campaign_memory, built("set_up.c"), folder), "set_up.c")
    yield Job("a search in which all is new", flood)
    yield Job("compiling calls.cpp", partial(compiling, folder))


def sample_all(jobs: list[Job], sides: list[Side], rounds: int) -> dict[tuple[str, str], dict[str, list[float]]]:
    """By title and unit, and then by side. The sides go first alternately, in case that matters."""
    costs: dict[tuple[str, str], dict[str, list[float]]] = {}
    for number in range(rounds):
        print(f"round {number + 1} of {rounds}", file=sys.stderr)
        for job in jobs:
            for seed in range(number * job.repeats + 1, (number + 1) * job.repeats + 1):
                for side in sides if seed % 2 else reversed(sides):
                    for unit, cost in job.sample(side, seed).items():
                        costs.setdefault((job.title, unit), {}).setdefault(side.name, []).append(cost)
    return costs


def run(too_dear: list[str], args: argparse.Namespace, scratch: Path) -> None:
    if not (args.peer / "conzz-measure").exists():
        raise Trouble(f"{args.peer} holds no conzz-measure\n  name the bin folder of another build of conzz")
    jobs = [job for name, command in (read_list(args.list) if args.list else {}).items()
            for job in single_jobs(name, "", command, args.list.resolve().parent)]
    jobs = [job for job in (*own_jobs(scratch), *jobs) if args.only in job.title]
    if not jobs:
        raise Trouble(f"no cost has '{args.only}' in its title\n  leave --only out to see them all")
    sides = [Side("conzz", args.bin), Side("peer", args.peer)]
    adopt_orphans()
    for side in sides:
        for source in {job.source for job in jobs if job.source}:
            build_program(source, side, scratch)
    use_one_core()
    rows = [["cost", "unit", "peer", "this build", "ratio"]]
    for (title, unit), costs in sample_all(jobs, sides, args.rounds).items():
        each = ratios(costs["conzz"], costs["peer"])
        rows.append([title, unit, with_spread(costs["peer"], 1), with_spread(costs["conzz"], 1), with_spread(each, 3)])
        if statistics.median(each) > MOST_RATIO:
            too_dear.append(f"{title} ({unit})")
    print_table(rows)
    print(f"Above {MOST_RATIO}: {'; '.join(too_dear) or 'none'}")


def main() -> int:
    parser = new_parser(__doc__, 7)
    parser.add_argument("peer", metavar="PEER", type=lambda path: Path(path).resolve())
    parser.add_argument("list", metavar="LIST", nargs="?", type=Path)
    parser.add_argument("--only", default="", metavar="TEXT",
                        help="only the costs with this in their title, to give a doubtful one more --rounds")
    too_dear: list[str] = []
    return run_in_scratch(parser, partial(run, too_dear)) or int(bool(too_dear))


if __name__ == "__main__":
    sys.exit(main())
