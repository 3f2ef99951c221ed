#!/usr/bin/env python3
"""Harnesses of <conzz.h> on four of Debian's libraries: as they are, and with a planted bug under each strategy.

Builds the packages under WORK, and keeps them.
"""
import argparse
import dataclasses
import json
import shutil
import statistics
import sys
import time
from pathlib import Path

from capped import run_campaign, run_capped
from long_builds import LARGE, Program, build_large, build_own
from run import new_work_parser, print_table
from suite_builds import PATCHES, check_packages, run_step
from suite_projects import Project
from trouble import exit_status

MEMORY_BYTES = 4e9
STRATEGIES = ("default", "random", "krace", "pla")

LEVELDB, SQLITE = LARGE["leveldb"].project, LARGE["sqlite"].project
LIBRARIES = (
    Program(dataclasses.replace(LEVELDB, make=LEVELDB.make.replace("$PROGRAMS/leveldb_clients.cpp",
                                                                   "-Isource $PROGRAMS/harnesses/leveldb.cpp")),
            patch="leveldb-group.patch"),
    Program(dataclasses.replace(SQLITE, make=SQLITE.make.replace("sqlite_wal.c", "harnesses/sqlite.c")),
            patch="sqlite-blob.patch"),
    # These two are headers, and their `make` is the folder in /usr/include and then what to link.
    Program(Project("libcuckoo", "", "", ("libcuckoo-dev",), "", "libcuckoo"), patch="libcuckoo-duplicate.patch"),
    Program(Project("tbb", "", "", ("libtbb-dev",), "", "oneapi -ltbb"), patch="tbb-erase.patch"),
)


def build(args: argparse.Namespace, library: Program, has_patch: bool) -> Path:
    project = library.project
    folder: Path = args.work / project.name / ("planted" if has_patch else "conzz")
    if project.package:
        build_large(library if has_patch else dataclasses.replace(library, patch=""), folder, args.bin, args.jobs)
        return folder
    check_packages(project)
    headers, _, libraries = project.make.partition(" ")
    shutil.copytree(Path("/usr/include") / headers, folder / "include" / headers, dirs_exist_ok=True)
    if has_patch:
        run_step('patch -d include -p1 < "$PATCH"', folder, {"PATCH": str(PATCHES / library.patch)})
    build_own(f"$CXX $CXXFLAGS -std=c++17 -Iinclude $PROGRAMS/harnesses/{project.name}.cpp {libraries}", folder, args.bin)
    return folder


def is_planted(args: argparse.Namespace, finding: Path, plain: Path) -> bool:
    """A library's own bug may give the same operation a wrong result. Then the witness shows it without the patch."""
    command = [str(args.bin / "conzz-validate"), "--exact", "--quiet", str(finding), "--", str(plain / "program")]
    return run_capped(command, plain, {}, plain / "validate.log", 120, MEMORY_BYTES).status != 1


def runs_to_find(args: argparse.Namespace, folder: Path, strategy: str, plain: Path) -> str:
    """The median over the seeds. A miss counts as all its runs, so the figure may then be too low."""
    options = [] if strategy == "default" else ["--strategy", strategy, "--engine", "builtin"]
    options += (["--only", "race", "--baseline", str(plain / "out")] if folder.parent.name == "sqlite"
                else ["--only", "non-linearizable"])
    runs, seconds = [], []
    for seed in range(1, args.rounds + 1):
        start = time.monotonic()
        summary = run_campaign(args.bin, folder, args.time, MEMORY_BYTES, "--seed", str(seed), "--first", *options)
        took = time.monotonic() - start
        firsts = [int(finding["first_run"]) for finding in summary["findings"]
                  if not finding.get("baseline") and is_planted(args, folder / "out" / finding["path"], plain)]
        runs.append(min(firsts, default=summary["runs"]))
        seconds += [took] if firsts else []
        print(f"{folder}, {strategy}, seed {seed}: {firsts} of {summary['runs']} runs, {took:.0f} s", file=sys.stderr)
    return f"{statistics.median(runs):,.0f} ({len(seconds)}{f', {max(seconds):.0f} s' if seconds else ''})"


def measure_one(args: argparse.Namespace, library: Program) -> list[str]:
    plain, planted = build(args, library, False), build(args, library, True)
    if not (args.keep and (plain / "out/summary.json").exists()):
        run_campaign(args.bin, plain, args.time, MEMORY_BYTES, "--seed", "1")
    summary = json.loads((plain / "out/summary.json").read_text())
    return [library.project.name, f"{summary['runs']:,}", str(len(summary["findings"])),
            *(runs_to_find(args, planted, strategy, plain) for strategy in args.strategies)]


def main() -> int:
    parser = new_work_parser(__doc__, 5)
    parser.add_argument("--time", type=int, default=60, help="seconds for each campaign (default: 60)")
    parser.add_argument("--jobs", type=int, default=2, help="for the builds (default: 2)")
    parser.add_argument("--only", help="one library")
    parser.add_argument("--strategies", type=lambda text: text.split(","), default=STRATEGIES)
    parser.add_argument("--keep", action="store_true", help="keep an earlier campaign on the unmodified library")
    args = parser.parse_args()

    def measure() -> None:
        rows = [measure_one(args, library) for library in LIBRARIES if args.only in (None, library.project.name)]
        print_table([["library", "runs", "findings", *args.strategies], *rows])

    return exit_status(parser, measure)


if __name__ == "__main__":
    sys.exit(main())
