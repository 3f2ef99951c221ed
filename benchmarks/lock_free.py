#!/usr/bin/env python3
"""Weak memory in Debian's lock-free libraries: as they are, and with one order weakened in a copy of a header."""
import argparse
import dataclasses
import json
import shutil
import sys
from pathlib import Path

from capped import run_campaign
from long_builds import build_own
from run import new_work_parser, print_table
from trouble import Trouble, exit_status

MEMORY_BYTES = 4e9


@dataclasses.dataclass(frozen=True)
class Weakening:
    header: str  # Within /usr/include.
    line: int
    strong: str
    weak: str


@dataclasses.dataclass(frozen=True)
class Library:
    source: str
    package: str
    flags: str = ""
    weakening: Weakening | None = None


LIBRARIES = (
    Library("concurrentqueue.cpp", "libconcurrentqueue-dev", "",
            Weakening("concurrentqueue/concurrentqueue.h", 2531, "_release", "_relaxed")),
    Library("readerwriterqueue.cpp", "libreaderwriterqueue-dev", "",
            Weakening("readerwriterqueue/readerwriterqueue.h", 567, "_release", "_acquire")),
    Library("boost_lockfree.cpp", "libboost-dev", "",
            Weakening("boost/lockfree/spsc_queue.hpp", 115, "_release", "_relaxed")),
    Library("libck.c", "libck-dev", "-DCK_USE_CC_BUILTINS=0"),
    Library("liburcu.c", "liburcu-dev", "-D_LGPL_SOURCE -lurcu-memb -lurcu-common"),
)


def weaken(library: Library, weakening: Weakening, folder: Path) -> None:
    header = Path("/usr/include") / weakening.header
    if not header.exists():
        raise Trouble(f"{header} is missing\n  install the package {library.package}")
    shutil.copytree(header.parent, folder / Path(weakening.header).parent, dirs_exist_ok=True)
    lines = header.read_text().split("\n")
    if weakening.strong not in lines[weakening.line - 1]:
        raise Trouble(f"line {weakening.line} of {header} is not as in Debian 12\n  measure there")
    lines[weakening.line - 1] = lines[weakening.line - 1].replace(weakening.strong, weakening.weak)
    (folder / weakening.header).write_text("\n".join(lines))


def measure_one(args: argparse.Namespace, library: Library, weakening: Weakening | None) -> list[str]:
    name = f"{Path(library.source).stem}{', weakened' if weakening else ''}"
    folder = args.work / name.replace(", ", "-") / "conzz"
    if weakening:
        weaken(library, weakening, folder / "include")
    compiler = "$CXX $CXXFLAGS" if library.source.endswith(".cpp") else "$CC $CFLAGS"
    build_own(f"{compiler} -Iinclude $PROGRAMS/lock_free/{library.source} {library.flags}", folder, args.bin)
    summary = run_campaign(args.bin, folder, args.time, MEMORY_BYTES, "--seed", "1", *(["--first"] if weakening else []))
    first = min(summary["findings"], key=lambda finding: int(finding["first_run"]), default=None)
    finding = json.loads((folder / "out" / first["path"] / "finding.json").read_text()) if first else {}
    return [name, str(summary["runs"]), str(len(summary["findings"])),
            f"{first['kind']} in run {first['first_run']}" if first else "-",
            finding.get("memory", {}).get("repair", "-")]


def main() -> int:
    parser = new_work_parser(__doc__, 1)
    parser.add_argument("--time", type=int, default=10, help="seconds for each campaign (default: 10)")
    args = parser.parse_args()

    def measure() -> None:
        rows = [measure_one(args, library, None) for library in LIBRARIES]
        rows += [measure_one(args, library, library.weakening) for library in LIBRARIES if library.weakening]
        print_table([["library", "runs", "findings", "first", "repair"], *rows])

    return exit_status(parser, measure)


if __name__ == "__main__":
    sys.exit(main())
