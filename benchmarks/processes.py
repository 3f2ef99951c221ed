#!/usr/bin/env python3
"""Bugs between processes: LMDB and SQLite with and without one lock, and memcached with a client.

Builds Debian's packages under WORK, and keeps them. Every finding is replayed while all cores are busy.
"""
import argparse
import contextlib
import dataclasses
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from capped import on_loopback, run_capped
from long_builds import LARGE, Program, build_large, build_own
from run import new_work_parser, print_table
from suite_projects import Project
from trouble import Trouble, exit_status

MEMORY_BYTES = 4e9
LMDB = Project("lmdb", "lmdb", "0.9.24", (), "",
               "cd source/libraries/liblmdb && $CC $CFLAGS -w -I. -pthread mdb.c midl.c $PROGRAMS/lmdb_processes.c "
               "-o ../../../program")
SQLITE = dataclasses.replace(LARGE["sqlite"].project,
                             make=LARGE["sqlite"].project.make.replace("sqlite_wal.c", "sqlite_processes.c"))
DATABASES = (Program(LMDB, patch="lmdb-lock.patch"), Program(SQLITE, patch="sqlite-lock.patch"))
MEMCACHED = Program(Project("memcached", "memcached", "1.6.18", ("libevent-dev",),
                            "mkdir build && cd build && ../source/configure --disable-docs --disable-coverage "
                            "--disable-werror --disable-dependency-tracking",
                            "make -C build -j $JOBS memcached && cp build/memcached program"),
                    "-u nobody -l 127.0.0.1 -U 0 -p 11311 -t 4 -m 8")


@contextlib.contextmanager
def busy_cores() -> Iterator[None]:
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def campaign(bin_dir: Path, program: Program, folder: Path, seconds: int, *options: str) -> dict[str, Any]:
    shutil.rmtree(folder / "out", ignore_errors=True)
    command = [str(bin_dir / "conzz-fuzz"), "-o", "out", "--seed", "1", "--time", f"{seconds}s", *options, "--",
               *program.command()]
    ending = run_capped(command, folder, {}, folder / "campaign.log", 2 * seconds + 60, MEMORY_BYTES)
    if ending.status not in (0, 1):
        raise Trouble(f"the campaign in {folder} ended with status {ending.status}\n  see campaign.log there")
    summary: dict[str, Any] = json.loads((folder / "out/summary.json").read_text())
    return summary


def fewest_replays(bin_dir: Path, folder: Path, summary: dict[str, Any], tries: int) -> str:
    """Of the finding that replays least often."""
    def replays(path: str) -> bool:
        command = on_loopback([str(bin_dir / "conzz-validate"), "--exact", f"out/{path}"])
        return subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode == 1

    with busy_cores():
        counts = [sum(replays(finding["path"]) for _ in range(tries)) for finding in summary["findings"]]
    return f"{min(counts)} of {tries}" if counts else "-"


def measure_databases(args: argparse.Namespace) -> None:
    rows = [["program", "runs", "findings", "first found in run", "replays"]]
    for program in DATABASES:
        for form in ("conzz", "planted"):
            options = ["--first"] if form == "planted" else []
            folder = args.work / program.project.name / form
            build_large(program if options else dataclasses.replace(program, patch=""), folder, args.bin, args.jobs)
            summary = campaign(args.bin, program, folder, args.time, *options)
            first = min((finding["first_run"] for finding in summary["findings"]), default="-")
            rows.append([f"{program.project.name}, {'without a lock' if options else 'unmodified'}",
                         str(summary["runs"]), str(len(summary["findings"])), str(first),
                         fewest_replays(args.bin, folder, summary, 100 if options else 1)])
    print_table(rows)


def measure_server(args: argparse.Namespace) -> None:
    home = args.work / "memcached"
    ways = [("instrumented client", args.bin, "conzz"), ("plain client", args.bin, "native")]
    if args.peer:
        ways.append(("the peer, plain client", args.peer, "native"))
    rows = [["memcached", "runs a second", "findings", "replays"]]
    for name, bin_dir, form in ways:
        server = home / ("conzz" if bin_dir == args.bin else "release")
        build_large(MEMCACHED, server, bin_dir, args.jobs)
        build_own("$CC $CFLAGS $PROGRAMS/memcached_client.c", home / "client" / form, args.bin)
        summary = campaign(bin_dir, MEMCACHED, server, args.time, "--client", f"../client/{form}/program")
        rows.append([name, f"{summary['runs'] / summary['seconds']:.1f}", str(len(summary["findings"])),
                     fewest_replays(bin_dir, server, summary, 10) if form == "conzz" else "-"])
    print_table(rows)


def main() -> int:
    parser = new_work_parser(__doc__, 1)
    parser.add_argument("--time", type=int, default=20, help="seconds for each campaign (default: 20)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="compilers at once")
    parser.add_argument("--peer", type=lambda path: Path(path).resolve(), help="the bin folder of another conzz")
    parser.add_argument("--only", choices=("databases", "server"))
    args = parser.parse_args()

    def measure() -> None:
        if args.only != "server":
            measure_databases(args)
        if args.only != "databases":
            measure_server(args)

    return exit_status(parser, measure)


if __name__ == "__main__":
    sys.exit(main())
