#!/usr/bin/env python3
"""The edges that conzz's inputs reach in four of Debian's parsers, beside plain AFL++'s in as many runs.

Both start from one small seed, and afl-showmap counts both corpora in AFL++'s build. Builds the packages under WORK,
and keeps them.
"""
import argparse
import shutil
import statistics
import struct
import sys
import zlib
from pathlib import Path

from capped import run_capped
from long_builds import Program, build_large
from run import new_work_parser, print_table
from suite_projects import CMAKE_NEEDS, Project
from trouble import Trouble, exit_status

MEMORY_BYTES = 4e9
MOST_SECONDS = 3600
AFL_SETTINGS = {name: "1" for name in ("AFL_NO_UI", "AFL_NO_AFFINITY", "AFL_SKIP_CPUFREQ",
                                       "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES")}


def one_pixel() -> bytes:
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(bytes(4)), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)


def parser_of(package: str, version: str, options: str, target: str, linking: str, needs: tuple[str, ...] = ()) -> Program:
    return Program(Project(package, package, version, (*CMAKE_NEEDS, *needs),
                           f"cmake -G Ninja -B build -DCMAKE_BUILD_TYPE=None {options}",
                           f"ninja -C build -j $JOBS {target} && $CC $CFLAGS -pthread $PROGRAMS/parsers.c {linking} -o program"))


SEEDS = {
    # Debian's patches compare XML_DTD with 1, and CMake defines it as nothing.
    parser_of("expat", "2.5.0", "-S source/expat -DEXPAT_SHARED_LIBS=OFF && sed -i 's/XML_DTD$/& 1/' build/*.h", "expat",
              "-DEXPAT -Isource/expat/lib build/libexpat.a"): b'<a b="c">d</a>\n',
    parser_of("libyaml", "0.2.5", "-S source", "yaml", "-DYAML -Isource/include build/libyaml.a"): b"a: [b, c]\n",
    parser_of("cmark", "0.30.2", "-S source", "cmark_static",
              "-DCMARK -Isource/src -Ibuild/src build/src/libcmark.a"): b"# a\n\n*b* c\n",
    parser_of("libpng1.6", "1.6.39", "-S source -DPNG_SHARED=OFF -DPNG_HARDWARE_OPTIMIZATIONS=OFF", "png_static",
              "-DPNG -Isource -Ibuild build/libpng16.a -lz -lm", ("zlib1g-dev",)): one_pixel(),
}


def run_in(folder: Path, *command: str) -> None:
    ending = run_capped(list(command), folder, AFL_SETTINGS, folder / "last.log", MOST_SECONDS, MEMORY_BYTES)
    if ending.status not in ((0, 1) if "conzz" in folder.name else (0,)) or ending.cap:
        raise Trouble(f"{command[0]} failed in {folder} ({ending.cap or ending.status})\n  see last.log there")


def count_edges(home: Path, corpus: Path) -> int:
    run_in(home / "afl", "afl-showmap", "-C", "-e", "-i", str(corpus), "-o", "edges", "--", "./program")
    return len((home / "afl/edges").read_text().splitlines())


def fuzz(args: argparse.Namespace, home: Path, form: str, seed: int) -> int:
    shutil.rmtree(home / form / "out", ignore_errors=True)
    command, corpus = {"afl": (["afl-fuzz", "-E", str(args.runs), "-s", str(seed)], "out/default/queue"),
                       "conzz": ([str(args.bin / "conzz-fuzz"), "--runs", str(args.runs), "--seed", str(seed)],
                                 "out/state/*/inputs")}[form]
    run_in(home / form, *command, "-i", "../seeds", "-o", "out", "--", "./program")
    edges = count_edges(home, next((home / form).glob(corpus)))
    print(f"{home.name}, {form}, seed {seed}: {edges} edges", file=sys.stderr)
    return edges


def measure_one(args: argparse.Namespace, program: Program) -> list[str]:
    home: Path = args.work / program.project.name
    (home / "seeds").mkdir(parents=True, exist_ok=True)
    (home / "seeds/seed").write_bytes(SEEDS[program])
    medians = []
    for form in ("afl", "conzz"):
        build_large(program, home / form, args.bin, args.jobs)
        medians.append(statistics.median(fuzz(args, home, form, seed) for seed in range(1, args.rounds + 1)))
    theirs, ours = medians
    return [home.name, str(count_edges(home, home / "seeds")), f"{theirs:,.0f}", f"{ours:,.0f}", f"{ours / theirs:.0%}"]


def main() -> int:
    parser = new_work_parser(__doc__, 3)
    parser.add_argument("--runs", type=int, default=50000, help="for each campaign (default: 50000)")
    parser.add_argument("--jobs", type=int, default=2, help="for the builds (default: 2)")
    parser.add_argument("--only", help="one package")
    args = parser.parse_args()

    def measure() -> None:
        rows = [measure_one(args, program) for program in SEEDS if args.only in (None, program.project.name)]
        print_table([["parser", "seed", "AFL++", "conzz", "conzz ÷ AFL++"], *rows])

    return exit_status(parser, measure)


if __name__ == "__main__":
    sys.exit(main())
