#!/usr/bin/env python3
"""Prints how fast conzz searches long programs, beside ThreadSanitizer, AFL++ and the last release.

Builds x264, SQLite, xz and LevelDB from Debian's source packages in WORK, and keeps them there. The tables are:

  deep      the time to bugs that lie between two long phases
  races     the time to prove the races that the release proves, and those that ThreadSanitizer reports
  rates     a campaign's schedules a second
  single    what one run costs

The release's list of races is made once and kept in WORK. scripts/test-release builds the release.
"""
import argparse
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from campaigns import adopt_orphans, afl_rate, cpu_seconds
from capped import descendants
from long_builds import LARGE, build_large, build_own, write_inputs
from run import COLUMNS, HERE, Samples, measure, new_work_parser, print_costs, print_table, ratios, run_in_scratch
from run import use_one_core, with_spread
from suite_tables import sanitizer_reports
from trouble import Trouble

# Of programs/bugs, those whose bug is no race and takes most runs.
DEEP = ("double_collect", "four_slots", "reload_in_one_handler", "timer_rearms", "two_epochs")
POLL_SECONDS = 0.01
MOST = 0.9

Race = frozenset[str]  # The source lines of its accesses, without their folders.
Timeline = dict[Race, float]  # The campaign's CPU seconds when each was proven.


def tree_cpu_seconds() -> float:
    """Of this script's descendants, and of those that they have waited for."""
    ticks = 0
    for pid in descendants(os.getpid()):
        try:
            ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
        except OSError:  # It has just ended, and its parent counts it from now on.
            continue
    return ticks / os.sysconf("SC_CLK_TCK")


def race_of(finding: Path) -> Race:
    """Empty for another kind of bug."""
    facts = json.loads(finding.read_text())
    places = facts["locations"][:2] if facts["kind"] == "race" else []
    return frozenset(f"{Path(place['file']).name}:{place['line']}" for place in places)


def watch_campaign(bin_dir: Path, command: list[str], folder: Path, seed: int, seconds: int,
                   is_enough: Callable[[Timeline], bool]) -> Timeline:
    """A finding is on disk as soon as it is proven, before it is shrunk."""
    timeline: Timeline = {}
    seen: set[Path] = set()
    with tempfile.TemporaryDirectory(prefix="conzz-campaign-") as scratch, subprocess.Popen(
            [bin_dir / "conzz-fuzz", "-o", f"{scratch}/out", "--seed", str(seed), "--time", f"{seconds}s", "--", *command],
            cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as campaign:
        while campaign.poll() is None and not is_enough(timeline):
            time.sleep(POLL_SECONDS)
            fresh = set(Path(scratch).glob("out/findings/[0-9a-f]*/finding.json")) - seen
            seen |= fresh
            spent = tree_cpu_seconds() if fresh else 0
            timeline = {**{race_of(finding): spent for finding in fresh}, **timeline}
        if campaign.poll() not in (None, 0, 1):
            raise Trouble(f"conzz-fuzz failed on {folder}/program\n  run it there to see why")
        campaign.terminate()
    return timeline


def time_for(timeline: Timeline, races: set[Race], share: float) -> float:
    """Infinite if too few of them were proven."""
    times = sorted(timeline.get(race, math.inf) for race in races)
    return times[math.ceil(share * len(times)) - 1] if times else 0


def sanitizer_run(command: list[str], folder: Path) -> tuple[float, set[Race]]:
    """Its CPU seconds are without the printing. Races whose lines it does not know are left out."""
    seconds = cpu_seconds(command, folder, {"TSAN_OPTIONS": "report_bugs=0:atexit_sleep_ms=0"}, {0, 66})
    log = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True,
                         errors="replace", check=False).stderr
    return seconds, {frozenset(Path(line).name for line in lines) for kind, lines in sanitizer_reports(log)
                     if kind == "data race" and not any(re.search(r"\?|:0$", line) for line in lines)}


def cell(values: list[float], digits: int) -> str:
    reached = [value for value in values if value < math.inf]
    return with_spread(values, digits) if reached == values else f"reached in {len(reached)} of {len(values)}"


def print_deep(args: argparse.Namespace) -> None:
    rows = [["deep bugs", "ThreadSanitizer's run, CPU s", "time to the bug, CPU s", "ratio"]]
    medians = []
    for name in DEEP:
        home = args.work / name
        for form in ("tsan", "conzz"):
            build_own(f"$CC $CFLAGS -Dmain=middle -c $PROGRAMS/bugs/{name}.c && "
                      f"$CC $CFLAGS {name}.o $PROGRAMS/long_phases.c", home / form, args.bin)
        peers, times = [], []
        for seed in range(1, args.rounds + 1):
            peers.append(cpu_seconds(["./program"], home / "tsan", {"TSAN_OPTIONS": "atexit_sleep_ms=0"}, {0, -6}))
            timeline = watch_campaign(args.bin, ["./program"], home / "conzz", seed, args.seconds, bool)
            times.append(min(timeline.values(), default=math.inf))
        medians.append(statistics.median(ratios(times, peers)))
        rows.append([name, cell(peers, 2), cell(times, 1), cell(ratios(times, peers), 1)])
    print_table([*rows, ["geometric mean", "", "", f"{statistics.geometric_mean(medians):.1f}"]])


def release_races(args: argparse.Namespace, name: str) -> set[Race]:
    kept = args.work / name / f"release-{args.release_seconds}.json"
    if not kept.exists():
        timeline = watch_campaign(args.release, LARGE[name].command(), args.work / name / "release", 1,
                                  args.release_seconds, lambda _: False)
        kept.write_text(json.dumps([sorted(race) for race in timeline if race]))
    return {frozenset(race) for race in json.loads(kept.read_text())}


def race_round(args: argparse.Namespace, name: str, known: set[Race], seed: int) -> tuple[float, float, float, str]:
    """The release's time and ours for most of `known`; ours for ThreadSanitizer's races ÷ its run, and their count."""
    command, home = LARGE[name].command(), args.work / name
    peer_seconds, reported = sanitizer_run(command, home / "tsan")
    theirs = watch_campaign(args.release, command, home / "release", seed, args.release_seconds,
                            lambda timeline: time_for(timeline, known, MOST) < math.inf)
    ours = watch_campaign(args.bin, command, home / "conzz", seed, args.seconds,
                          lambda timeline: time_for(timeline, known, MOST) + time_for(timeline, reported, 1) < math.inf)
    return (min(time_for(theirs, known, MOST), args.release_seconds), time_for(ours, known, MOST),
            time_for(ours, reported, 1) / peer_seconds, f"{len(reported & set(ours))}/{len(reported)}")


def race_cells(args: argparse.Namespace, name: str) -> list[str]:
    known = release_races(args, name)
    rounds = [race_round(args, name, known, seed) for seed in range(1, args.rounds + 1)]
    theirs, ours = [each[0] for each in rounds], [each[1] for each in rounds]
    all_reported, counts = [each[2] for each in rounds], [each[3] for each in rounds]
    return [str(len(known)), cell(theirs, 1), cell(ours, 1), cell(ratios(ours, theirs), 2) if known else "",
            " ".join(counts), cell(all_reported, 1) if all(all_reported) else ""]


def print_races(args: argparse.Namespace) -> None:
    print_table([["races", "the release's", "its CPU s for 90%", "ours", "ratio", "ThreadSanitizer's that we prove",
                  "time for all ÷ its run"], *([name, *race_cells(args, name)] for name in args.program)])


def campaign(args: argparse.Namespace, command: list[str], folder: Path, seed: int, branches: str) -> tuple[float, int]:
    """Its CPU seconds and its runs."""
    with tempfile.TemporaryDirectory(prefix="conzz-campaign-") as scratch:
        seconds = cpu_seconds([str(args.bin / "conzz-fuzz"), "-o", f"{scratch}/out", "--seed", str(seed), "--time",
                               f"{args.seconds}s", "--", *command], folder, {"CONZZ_BRANCHES": branches}, {0, 1})
        return seconds, json.loads(Path(scratch, "out/summary.json").read_text())["runs"]


def print_rates(args: argparse.Namespace) -> None:
    rows = [["schedules a CPU second", "AFL++", "conzz", "ratio"]]
    medians = []
    for name in args.program:
        command, home = LARGE[name].command(), args.work / name
        peers, rates = [], []
        for seed in range(1, args.rounds + 1):
            with tempfile.TemporaryDirectory(dir=home) as folder:  # AFL++ does not put files back.
                peers.append(afl_rate([str(home / "afl/program"), *command[1:]], Path(folder), 50, seed))
            seconds, runs = campaign(args, command, home / "conzz", seed, "auto")
            rates.append(runs / seconds)
        medians.append(statistics.median(ratios(rates, peers)))
        rows.append([name, cell(peers, 1), cell(rates, 0), cell(ratios(rates, peers), 1)])
    print_table([*rows, ["geometric mean", "", "", f"{statistics.geometric_mean(medians):.1f}"]])


def print_single(args: argparse.Namespace) -> None:
    for form in ("native", "tsan", "conzz"):
        build_own("$CC $CFLAGS $PROGRAMS/pool.c", args.work / "pool" / form, args.bin)
    commands = {**{name: LARGE[name].command() for name in args.program}, "pool": ["./program"]}
    results: dict[str, Samples] = {name: {column: [] for column in COLUMNS} for name in commands}
    means = []
    for seed in range(1, args.rounds + 1):
        for name, command in commands.items():
            for column, (form, mode) in COLUMNS.items():
                results[name][column].append(measure(args.bin, mode, seed, command, args.work / name / form))
        seconds, runs = campaign(args, ["./program"], args.work / "pool/conzz", seed, "off")
        means.append(1000 * seconds / runs)
    print_costs("CPU ms", "cpu_ms", results)
    peers = [sample.cpu_ms for sample in results["pool"]["ThreadSanitizer"]]
    print_table([["CPU ms", "ThreadSanitizer", "a campaign's mean whole run", "ratio"],
                 ["pool", cell(peers, 1), cell(means, 1), cell(ratios(means, peers), 2)]])


# Each table's printer, and the builds of the large programs that it needs.
TABLES = {"deep": (print_deep, ()), "races": (print_races, ("release", "tsan", "conzz")),
          "rates": (print_rates, ("afl", "conzz")), "single": (print_single, ("native", "tsan", "conzz"))}


def run(args: argparse.Namespace, _scratch: Path) -> None:
    args.program, tables = args.program or list(LARGE), [TABLES[name] for name in args.table or TABLES]
    forms = sorted({form for _, needed in tables for form in needed})
    if "release" in forms and not (args.release / "conzz-fuzz").exists():
        raise Trouble(f"{args.release} holds no conzz-fuzz\n  run scripts/test-release, or give --release")
    args.work.mkdir(parents=True, exist_ok=True)
    write_inputs(args.work)
    for name in args.program:
        for form in forms:
            build_large(LARGE[name], args.work / name / form, args.release if form == "release" else args.bin,
                        os.cpu_count() or 1)
    adopt_orphans()
    use_one_core()
    for print_one, _ in tables:
        print_one(args)


def main() -> int:
    parser = new_work_parser(__doc__, 3)
    parser.add_argument("--table", action="append", choices=TABLES, help="only this one; may be repeated")
    parser.add_argument("--program", action="append", choices=LARGE, help="only this large one; may be repeated")
    parser.add_argument("--seconds", type=int, default=40, help="that a campaign may take (default: 40)")
    parser.add_argument("--release", type=lambda path: Path(path).resolve(),
                        default=HERE.parent / "build/release-2f547e5/build/bin", help="its bin folder")
    parser.add_argument("--release-seconds", type=int, default=300, help="of its campaigns (default: 300)")
    return run_in_scratch(parser, run)


if __name__ == "__main__":
    sys.exit(main())
