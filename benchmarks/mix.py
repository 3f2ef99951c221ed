#!/usr/bin/env python3
"""Prints what each strategy adds to a mix: the runs to a first finding with that one left out, as a
ratio to those of the whole mix. Above 1, the strategy helps.

FOLDER holds buggy programs that are already built with conzz-cc. Each executable there is one, and a
file NAME.options beside it may hold more options for conzz-fuzz, such as --only or --runs.

A trial is `conzz-fuzz --engine builtin --first --seed S`. One that finds nothing counts as the runs
that it made, which flatters a mix that misses. Means are geometric. An interval holds 95% of the
results of drawing the programs, and the seeds of each, again with replacement.
"""
import argparse
import json
import math
import os
import random
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from run import HERE, print_table
from trouble import Trouble, exit_status

RESAMPLINGS = 1000
TABLE = HERE.parent / "fuzzer/search/strategies/table.def"


@dataclass
class Trial:
    program: str
    mix: str
    seed: int
    runs: int
    finder: str | None  # The strategy whose plan led to the finding.
    strategy_runs: dict[str, int]


Trials = dict[str, list[Trial]]  # Of one mix: by program, and then in the order of the seeds.


def default_mix() -> str:
    return ",".join(re.findall(r"^STRATEGY\((\w+),.*true\)", TABLE.read_text(), re.MULTILINE))


def list_programs(folder: Path) -> list[Path]:
    programs = sorted(path for path in folder.resolve().iterdir() if path.is_file() and os.access(path, os.X_OK))
    if not programs:
        raise Trouble(f"{folder} holds no executable\n  build some buggy programs there with conzz-cc")
    return programs


def read_options(path: Path) -> list[str]:
    try:
        return shlex.split(path.read_text(encoding="utf-8")) if path.exists() else []
    except ValueError as error:
        raise Trouble(f"cannot read {path}: {error}\n  write options as in a shell") from None


def run_trial(args: argparse.Namespace, program: Path, mix: str, seed: int) -> Trial:
    with tempfile.TemporaryDirectory(prefix="conzz-mix-") as scratch:
        command = [str(args.bin / "conzz-fuzz"), "--engine", "builtin", "--first", "--strategy", mix,
                   "--seed", str(seed), "--runs", str(args.runs), "-o", "out",
                   *read_options(program.with_name(f"{program.name}.options")), "--", str(program)]
        result = subprocess.run(command, cwd=scratch, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                                errors="replace", check=False)
        if result.returncode not in (0, 1):
            raise Trouble(f"{shlex.join(command)} ended with status {result.returncode}:\n{result.stderr.strip()}")
        summary = json.loads(Path(scratch, "out/summary.json").read_text(encoding="utf-8"))
    runs, finder = min(((finding["first_run"], finding["strategy"]) for finding in summary["findings"]),
                       default=(summary["runs"], None))
    return Trial(program.name, mix, seed, runs, finder, summary["strategy_runs"])


def read_log(path: Path) -> list[Trial]:
    try:
        return [Trial(**json.loads(line)) for line in path.read_text().splitlines()] if path.exists() else []
    except (TypeError, ValueError) as error:
        raise Trouble(f"{path} is not a log of trials: {error}\n  name another file") from None


def run_trials(args: argparse.Namespace, mixes: list[str]) -> dict[str, Trials]:
    programs = list_programs(args.folder)
    logged = {(trial.program, trial.mix, trial.seed): trial for trial in read_log(args.log)}
    results: dict[str, Trials] = {mix: {program.name: [] for program in programs} for mix in mixes}
    with args.log.open("a") as log:
        for seed in range(args.first_seed, args.first_seed + args.seeds):
            print(f"seed {seed}", file=sys.stderr)
            for program in programs:
                for mix in results:
                    trial = logged.get((program.name, mix, seed))
                    if not trial:
                        trial = run_trial(args, program, mix, seed)
                        print(json.dumps(asdict(trial)), file=log, flush=True)
                    results[mix][program.name].append(trial)
    return results


def mean_ratio(log_ratios: list[list[float]]) -> float:
    return math.exp(statistics.fmean(map(statistics.fmean, log_ratios)))


def interval(log_ratios: list[list[float]]) -> str:
    draw = random.Random(1).choices
    means = [mean_ratio([draw(seeds, k=len(seeds)) for seeds in draw(log_ratios, k=len(log_ratios))])
             for _ in range(RESAMPLINGS)]
    low, *_, high = statistics.quantiles(means, n=40)
    return f"{low:.2f} to {high:.2f}"


def count_misses(trials: Trials) -> int:
    return sum(not trial.finder for seeds in trials.values() for trial in seeds)


def comparison(trials: Trials, base: Trials) -> list[str]:
    log_ratios = {program: [math.log(own.runs / other.runs) for own, other in zip(trials[program], base[program])]
                  for program in base}
    worst = max(log_ratios, key=lambda program: sum(log_ratios[program]))
    rows = list(log_ratios.values())
    return [f"{mean_ratio(rows):.2f}", interval(rows), str(count_misses(trials)),
            f"{mean_ratio([log_ratios[worst]]):.1f} on {worst}"]


def print_finders(base: Trials, members: list[str]) -> None:
    """Each trial that found something weighs the same, however long it was."""
    finds = [trial for seeds in base.values() for trial in seeds if trial.finder]
    rows = [["in the whole mix", "of the runs", "of the findings"]]
    for name in members if finds else []:
        runs = statistics.fmean(trial.strategy_runs.get(name, 0) / sum(trial.strategy_runs.values()) for trial in finds)
        rows.append([name, f"{runs:.1%}", f"{statistics.fmean(trial.finder == name for trial in finds):.1%}"])
    print_table(rows)


def run(args: argparse.Namespace) -> None:
    if not (args.bin / "conzz-fuzz").exists():
        raise Trouble(f"{args.bin} holds no conzz-fuzz\n  build conzz, or name its build's bin folder with --bin")
    members = args.mix.split(",")
    rivals = {mix: mix for mix in args.rival} or {
        f"without {name}": ",".join(other for other in members if other != name) for name in members}
    results = run_trials(args, [args.mix, *rivals.values()])
    base = results[args.mix]
    print_table([["with the whole mix", "runs", "missed"],
                 *([program, f"{statistics.geometric_mean(trial.runs for trial in seeds):,.0f}",
                    str(count_misses({program: seeds}))] for program, seeds in base.items())])
    print_finders(base, members)
    print_table([["mix", "runs ÷ the whole mix's", "interval", f"missed of {args.seeds * len(base)}", "worst ratio"],
                 ["whole", "1", "", str(count_misses(base)), ""],
                 *([title, *comparison(results[mix], base)] for title, mix in rivals.items())])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--bin", type=lambda path: Path(path).resolve(), default=HERE.parent / "build/bin",
                        help="where conzz was built (default: build/bin)")
    parser.add_argument("--mix", default=default_mix(), metavar="NAME,...",
                        help="the whole mix (default: %(default)s)")
    parser.add_argument("--rival", action="append", default=[], metavar="NAME,...",
                        help="compare this mix with it, instead of leaving each strategy out; may be repeated")
    parser.add_argument("--seeds", type=int, default=20, help="trials of each program and mix (default: 20)")
    parser.add_argument("--first-seed", type=int, default=1, metavar="S",
                        help="confirm a choice on other seeds than it was made on (default: 1)")
    parser.add_argument("--runs", type=int, default=10_000, help="the most runs in a trial (default: 10000)")
    parser.add_argument("--log", type=Path, default=Path(os.devnull), metavar="FILE",
                        help="add each trial to this file, and do not repeat those that it holds")
    args = parser.parse_args()
    if args.seeds < 1:
        parser.error("--seeds must be at least 1")
    if not args.rival and "," not in args.mix:
        parser.error("--mix needs two strategies or more, to leave one out")
    return exit_status(parser, lambda: run(args))


if __name__ == "__main__":
    sys.exit(main())
