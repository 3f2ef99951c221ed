"""Each limit of the race and heap checks is told when it bites, and not before; memory grows linearly."""
import json
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "cases"))
from run_case import BIN, build, run  # noqa: E402


class ProgramCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        build(cls.source, cls.folder, "-O1")

    def search(self, status, shape, count, *options, runs=1):
        """Returns the summary, and keeps what was printed."""
        self.output = Path(tempfile.mkdtemp(dir=self.folder)) / "out"
        self.printed = run([BIN / "conzz-fuzz", "-o", self.output, "--engine", "builtin", "--seed", 1, "--timeout", "2m",
                            "--runs", runs, *options, "--", "./program", shape, count], self.folder, status)
        return json.loads((self.output / "summary.json").read_text())

    def assert_limit(self, name, shape, within, beyond, *options, status=0, runs=1):
        self.assertNotIn(name, self.search(status, shape, within, *options, runs=runs)["limits"])
        self.assertIn(name, self.search(status, shape, beyond, *options, runs=runs)["limits"])
        self.assertIn(f"limit {name} was reached", self.printed)

    def assert_found(self, function, shape, count):
        summary = self.search(1, shape, count, "--first", runs=200)
        self.assertIn(function, summary["findings"][0]["title"])
        run([BIN / "conzz-validate", "--exact", self.output], self.folder, 1)


class Limits(ProgramCase):
    source = HERE / "programs" / "limits.c"

    def test_quarantine(self):
        self.assert_found("use_long_after_free", "frees", 20_000)
        self.assert_limit("quarantine", "frees", 20_000, 40_000, "--only", "deadlock")

    def test_history_of_one_word(self):
        self.assert_found("read_early", "readers", 300)
        self.assert_limit("history", "readers", 300, 500)

    def test_history_of_many_words(self):
        self.assert_limit("history", "words", 200_000, 300_000)

    def test_history_of_many_epochs(self):
        self.assert_limit("history", "epochs", 200_000, 4_500_000)

    def test_small_accesses(self):
        self.assert_limit("small_accesses", "bytes", 8000, 9000)

    def test_race_repeats(self):
        self.assert_limit("race_repeats", "polls", 20, 1000, status=1, runs=30)

    def test_long_access(self):
        self.assert_limit("long_access", "long", 1 << 20, (1 << 30) + 1)

    def test_processes(self):
        self.assert_limit("processes", "processes", 20, 70)

    def test_atomics(self):
        self.assert_limit("atomics", "atomics", 100, 17_000, "--exhaustive")

    def test_live_threads(self):
        self.search(2, "threads", 8192)
        self.assertIn("more than 8192 threads at once", self.printed)

    def test_max_memory_bounds_the_tables_and_is_no_finding(self):
        self.assertEqual(self.search(0, "atomics", 50_000, "--max-memory", "32M")["passed_runs"], 1)
        summary = self.search(2, "atomics", 1_000_000, "--max-memory", "32M", runs=2)
        self.assertEqual((summary["over_limit_runs"], summary["failed_runs"], summary["findings"]), (2, 0, []))
        self.assertIn("passed the limit on memory", self.printed)

    def test_tables_that_pass_ulimit_are_refused(self):
        printed = run(["sh", "-c", 'ulimit -v 600000 && exec "$@"', "sh", BIN / "conzz-fuzz", "-o", "out", "--engine",
                       "builtin", "--runs", 1, "--", "./program", "atomics", 12_000_000], self.folder, 2)
        self.assertIn("leaves no room for conzz's runtime", printed)


class Sizes(ProgramCase):
    source = HERE.parent.parent / "benchmarks" / "programs" / "sizes.c"

    def peak_bytes(self, shape, count):
        return int(run([BIN / "conzz-measure", "check", 1, "./program", shape, count], self.folder, 0).split()[1])

    def test_crowds(self):
        for shape in ("barrier", "semaphore"):
            self.assert_limit("crowds", shape, 200, 1000, runs=12)
        self.assert_limit("crowds", "signal", 200, 2000)

    def test_four_times_the_size_takes_under_five_times_the_memory(self):
        for shape, count in (("locks", 2500), ("locks-in-order", 2500), ("barrier", 1000), ("references", 1000),
                             ("successive", 1000), ("relaxed", 20_000)):
            with self.subTest(shape):
                self.assertLess(self.peak_bytes(shape, 4 * count), 5 * self.peak_bytes(shape, count))


if __name__ == "__main__":
    unittest.main()
