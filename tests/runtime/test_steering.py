"""The search, the AFL++ mutator and replay, from the user's commands."""
import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "cases"))
from run_case import BIN, build, fuzz, run  # noqa: E402


class Steering(unittest.TestCase):
    def prepare(self, source):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.source = source
        build(source, self.folder, "-O1")

    def fuzz(self, status, *options):
        return fuzz(self.source, self.folder, status, *options)

    def test_algorithm_1_finds_a_race_of_one_context_under_afl(self):
        self.prepare(HERE / "programs" / "one_context.c")
        output, summary = self.fuzz(1, "--engine", "afl", "--strategy", "conzzer", "--first", "--runs", 5000)
        finding = summary["findings"][0]
        self.assertEqual((finding["kind"], finding["strategy"]), ("race", "conzzer"))
        self.assertGreater(summary["engine_runs"]["afl"], 0)
        self.assertIn("finish_rotation", (output / finding["path"] / "report.txt").read_text())

        # A breakpoint with two contexts and no site is a call pair, which only Algorithm 1 proposes.
        plan = json.loads((output / finding["path"] / "witness").read_text())["plan"]
        self.assertTrue([pair for pair in plan["breakpoints"]
                         if "second_context" in pair and "second_site" not in pair], plan)

        # AFL++ kept entries of the mutator's for what they added to the bitmap.
        self.assertTrue([entry for entry in output.rglob("queue/id:*") if "src:" in entry.name])

    def test_the_same_walk_without_breakpoints_does_not(self):
        self.prepare(HERE / "programs" / "one_context.c")
        self.fuzz(0, "--engine", "builtin", "--strategy", "random", "--runs", 200)

    def test_each_strategy_finds_a_shallow_bug(self):
        self.prepare(HERE.parent / "programs" / "double_free_after_check.c")
        names = re.search(r"Strategies: ([^.]*)\.", run([BIN / "conzz-fuzz", "--help"], self.folder, 0))
        for name in re.findall(r"\w+", names.group(1)):
            with self.subTest(name):
                _, summary = self.fuzz(1, "--engine", "builtin", "--strategy", name, "--first", "--runs", 2000)
                self.assertEqual(set(summary["strategy_runs"]), {name})
                self.assertEqual(summary["findings"][0]["kind"], "double-free")

    def test_a_witness_gives_one_trace_while_all_cores_are_busy(self):
        self.prepare(HERE / "programs" / "busy.c")
        output, summary = self.fuzz(1, "--engine", "builtin", "--first", "--runs", 200)
        for _ in range(min(len(os.sched_getaffinity(0)), 4)):
            hog = self.enterContext(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            self.addCleanup(hog.kill)
        printed = run([BIN / "conzz-validate", "--repeat", 1000, output / summary["findings"][0]["path"]],
                      self.folder, 1)
        self.assertIn("in 1000 of 1000 replays", printed)
        self.assertEqual(re.findall(r"schedule \w+: (\d+) of", printed), ["1000"])


if __name__ == "__main__":
    unittest.main()
