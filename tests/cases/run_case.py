"""Runs one self-describing program through conzz. CONZZ_BIN names the folder of the commands.

  // EXPECT: the kinds that are a right answer, joined by |, or `clean`
  // NEEDS:  `input` or `faults` turn those on; other words only group the programs
  // FLAGS:  more compiler flags

A buggy program must be found, a race at its `// RACE` lines, and must replay. With -DFIXED, or
when it is clean, it must give no finding and pass in every run.
"""
import argparse
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

BIN = Path(os.environ["CONZZ_BIN"])
RUNS_TO_FIND = 30000
RUNS_WHEN_CORRECT = 200
SECONDS_WHEN_CORRECT = 2  # Slow programs get fewer runs; that can lose a failure but not cause one.


def header(source, key):
    found = re.search(rf"^// {key}:(.*)$", source.read_text(), re.M)
    return found.group(1).strip() if found else ""


def run(command, folder, *statuses):
    result = subprocess.run([str(word) for word in command], cwd=folder, text=True, errors="replace",
                            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert result.returncode in statuses, f"{command} exits {result.returncode}:\n{result.stdout}"
    return result.stdout


def build(source, folder, *flags):
    compiler = [BIN / "conzz-cc"] if source.suffix == ".c" else [BIN / "conzz-c++", "-std=c++20"]
    run([*compiler, source, "-g", "-pthread", *flags, *header(source, "FLAGS").split(), "-o", "program"],
        folder, 0)


def fuzz(source, folder, status, *options):
    if header(source, "NEEDS") == "faults":
        options += ("--faults",)
    if header(source, "NEEDS") == "input":
        (folder / "seeds").mkdir(exist_ok=True)
        (folder / "seeds" / "plain").write_text("hello\n")
        options += ("-i", "seeds")
    options += tuple(header(source, "OPTIONS").split())
    output = Path(tempfile.mkdtemp(dir=folder)) / "out"
    run([BIN / "conzz-fuzz", "-o", output, "--seed", 1, *options, "--", "./program"], folder, status)
    return output, json.loads((output / "summary.json").read_text())


def check_buggy(source, folder, options):
    kinds = [kind.strip() for kind in header(source, "EXPECT").split("|")]
    lines = source.read_text().splitlines()
    marked = {number for number, line in enumerate(lines, 1) if line.endswith("// RACE")}
    output, summary = fuzz(source, folder, 1, *options, "--first", "--runs", RUNS_TO_FIND,
                           "--only", ",".join(kinds))
    finding = summary["findings"][0]
    assert finding["kind"] in kinds, finding
    if finding["kind"] == "race" and marked:
        places = {(Path(place["file"]).name, place["line"]) for place in finding["locations"][:2]}
        assert places <= {(source.name, line) for line in marked}, finding
    for _ in range(3):
        run([BIN / "conzz-validate", "--exact", output / finding["path"]], folder, 1)


def check_correct(source, folder, options):
    _, summary = fuzz(source, folder, 0, *options, "--runs", RUNS_WHEN_CORRECT,
                      "--time", f"{SECONDS_WHEN_CORRECT}s")
    assert summary["passed_runs"] > 0, summary
    assert not summary["always_failing"], summary["always_failing"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=lambda path: Path(path).resolve())
    parser.add_argument("--opt", default="1")
    parser.add_argument("--engine", default="builtin")
    args = parser.parse_args()
    options = ("--engine", args.engine)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if header(args.source, "EXPECT") != "clean":
            build(args.source, folder, f"-O{args.opt}")
            check_buggy(args.source, folder, options)
        build(args.source, folder, f"-O{args.opt}", "-DFIXED")
        check_correct(args.source, folder, options)


if __name__ == "__main__":
    main()
