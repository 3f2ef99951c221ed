"""The runner must measure what a list names, and refuse a figure that would mislead."""
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BIN = Path(os.environ["CONZZ_BIN"])
BENCHMARKS = Path(__file__).resolve().parents[2] / "benchmarks"

# Touches as many MiB as its argument says, and fails without one.
SOURCE = """
#include <stdlib.h>
#include <string.h>
int main(int count, char **words) {
    if (count < 2)
        return 1;
    size_t size = (size_t)atoi(words[1]) << 20;
    memset(malloc(size), 1, size);
}
"""


class RunnerTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        subprocess.run([BIN / "conzz-cc", "-x", "c", "-", "-o", cls.folder / "a conzz"], input=SOURCE, text=True,
                       check=True)
        for build in ("native", "tsan"):
            (cls.folder / f"a {build}").symlink_to("a conzz")

    def run_list(self, text, script="run.py", *options):
        (self.folder / "list").write_text(text)
        return subprocess.run([sys.executable, "-B", BENCHMARKS / script, "--bin", BIN, "--rounds", "2", *options,
                               self.folder / "list"], text=True, capture_output=True, timeout=120)

    def test_campaigns_are_counted_beside_afl(self):
        for build, compiler in (("afl", "afl-clang-fast"), ("conzz", BIN / "conzz-cc")):
            subprocess.run([compiler, "-pthread", BENCHMARKS / "programs/set_up.c", "-o", self.folder / build],
                           check=True, capture_output=True)
        result = self.run_list("small ./{build}", "campaigns.py", "--rounds", "1", "--runs", "400")
        self.assertEqual(result.returncode, 0, result.stderr)
        name, afl, conzz, ratio, fast = map(str.strip, result.stdout.splitlines()[2].strip("|").split("|"))
        self.assertEqual(name, "small")
        self.assertAlmostEqual(float(ratio), float(conzz) / float(afl), delta=0.02)
        self.assertEqual(int(fast.rstrip("%")) > 50, os.environ.get("HAS_SHORTCUTS") != "0", fast)

        result = self.run_list("small ./missing-{build}", "campaigns.py")
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertIn("missing-afl", result.stderr)

    def test_figures_belong_to_their_programs(self):
        result = self.run_list("\ufeff# A comment.\r\n\r\nsmall './a {build}' 1\r\nlarge './a {build}' 40\r\n")
        self.assertEqual(result.returncode, 0, result.stderr)
        rows = [line.strip("|").split("|") for line in result.stdout.split("\n\n")[1].splitlines()]
        memory = {row[0].strip(): [float(cell.split()[0]) for cell in row[1:5]] for row in rows[2:4]}
        # A check run adds two bytes of shadow for each.
        for small, large, growth in zip(memory["small"], memory["large"], (39, 39, 39, 3 * 39)):
            self.assertAlmostEqual(large - small, growth, delta=5)

    def test_a_cost_above_the_peers_fails_the_comparison(self):
        for build, megabytes in (("conzz", 40), ("peer", 10)):
            subprocess.run([BIN / "conzz-cc", "-x", "c", "-", "-o", self.folder / f"b {build}"], text=True, check=True,
                           input=SOURCE.replace("atoi(words[1])", str(megabytes)))
        result = self.run_list("grown './b {build}' x", "compare.py", "--only", "grown, explore", BIN)
        self.assertEqual(result.returncode, 1, result.stderr)
        _, unit, peer, own, ratio = (cell.split(" ±")[0].strip()
                                     for cell in result.stdout.splitlines()[3].strip("|").split("|"))
        self.assertEqual(unit, "peak MiB")
        self.assertAlmostEqual(float(own) - float(peer), 30, delta=3)
        self.assertAlmostEqual(float(ratio), float(own) / float(peer), delta=0.05)
        self.assertIn("grown, explore run (peak MiB)", result.stdout.splitlines()[-1])

    def test_leaving_out_the_strategy_that_finds_a_bug_shows(self):
        programs = self.folder / "programs"
        programs.mkdir()
        subprocess.run([BIN / "conzz-cc", "-O1", "-pthread", BENCHMARKS / "programs/bugs/five_shards.c",
                        "-o", programs / "shards"], check=True)
        result = subprocess.run([sys.executable, "-B", BENCHMARKS / "mix.py", "--bin", BIN, "--mix", "sites,pla",
                                 "--seeds", "3", "--runs", "400", programs], text=True, capture_output=True, timeout=120)
        self.assertEqual(result.returncode, 0, result.stderr)
        rows = {cells[0]: cells[1:] for line in result.stdout.splitlines()
                for cells in [[cell.strip() for cell in line.strip("|").split("|")]]}
        self.assertGreater(float(rows["sites"][1].rstrip("%")), 50)
        self.assertGreater(float(rows["without sites"][0]), 2)

    def test_refusals(self):
        for text, cause in (("", "lists no program"), ("name ./program", "list:1"), ("\nname './{build}", "list:2"),
                            ("name ./missing-{build}", "missing-native"), ("name './a {build}'", "exited with code 1"),
                            ("name true {build}", "not instrumented")):
            result = self.run_list(text)
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertIn(cause, result.stderr)


if __name__ == "__main__":
    unittest.main()
