"""Has a release make what its users hold: a program, output folders and lists of what it offers.

    record.py RELEASE_SOURCE EMPTY_FOLDER

The release is built in RELEASE_SOURCE/build. Only text is left in the folder, ready to be stored
here: the program as assembly, and the output folders without their exports and search state.
"""
import re
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
TESTS = ["race", "deadlock", "free", "assertion", "failure", "helper"]
SEEDED = ["--engine", "builtin", "--seed", "1"]
CAMPAIGNS = {"suite": ["--runs", "1200", "--suite", "tests.txt"],
             "lone": ["--runs", "600", "-i", "seeds", "--", "./bugs", "input"]}


def run(folder, status, *command):
    result = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True,
                            text=True, check=False)
    if result.returncode != status:
        raise RuntimeError(f"status {result.returncode} from {command}:\n{result.stderr}")
    return result.stdout


def exported_symbols(library):
    listing = run(".", 0, "nm", "--dynamic", "--defined-only", "--format=just-symbols", library)
    return set(listing.split())


def offered_options(commands):
    return {f"{name} {option}" for name in ("conzz-fuzz", "conzz-validate")
            for option in re.findall(r"(?m)(?:^ +|, )(--?[a-z][a-z-]*)",
                                     run(".", 0, commands / name, "--help"))}


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines))


def record(release, folder):
    commands = release / "build/bin"
    shutil.copy(HERE / "bugs.c", folder)
    run(folder, 0, commands / "conzz-cc", "-O1", "-pthread", "bugs.c", "-o", "bugs")
    write_lines(folder / "tests.txt", (f"./bugs {test}" for test in TESTS))
    (folder / "seeds").mkdir()
    write_lines(folder / "seeds/other", ["Q"])
    for name, arguments in CAMPAIGNS.items():
        run(folder, 1, commands / "conzz-fuzz", *SEEDED, "-o", name, *arguments)
    write_lines(folder / "options.txt", sorted(offered_options(commands)))
    write_lines(folder / "hooks.txt",
                sorted(exported_symbols(release / "build/lib/conzz/stub/libconzz.so.1")))


def reduce_to_text(release, folder):
    assemble = ["-S", "-fno-verbose-asm"]
    run(folder, 0, release / "build/bin/conzz-cc", *assemble, "-O1", "-pthread", "bugs.c")
    # Each program has its own copy of these, which reads the runtime's structures.
    run(release, 0, "cc", *assemble, "-O2", "-fPIC", "-fno-plt", "-I.", "pass/stub/near_hooks.c",
        "-o", folder / "near_hooks.s")
    for pattern in ("bugs", "bugs.c", "*/report.html", "*/findings.sarif", "*/junit.xml",
                    "*/state/*/search-*"):
        for path in list(folder.glob(pattern)):
            path.unlink()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    places = [Path(word).resolve() for word in sys.argv[1:]]
    record(*places)
    reduce_to_text(*places)
