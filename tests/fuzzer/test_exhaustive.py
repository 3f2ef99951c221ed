"""--exhaustive and --memory-model, and what a report says of weak memory."""
import json
import unittest
from pathlib import Path

from campaign_case import CampaignCase

CASES = Path(__file__).resolve().parent.parent / "cases"


class Exhaustive(CampaignCase):
    def setUp(self):
        super().setUp()
        self.program = self.build("orders.cpp", "--driver-mode=g++", "-std=c++17")

    def search(self, status, output, *arguments, options=("--exhaustive",)):
        self.printed = self.fuzz(status, "-o", output, "--seed", 1, *options, "--", self.program, *arguments)
        return self.summary(output)

    def test_each_order_takes_one_run(self):
        test = self.search(0, "out", "four")["tests"][0]
        self.assertEqual((test["exhausted"], test["exhaustive"]["executions"], test["exhaustive"]["runs"]),
                         (True, 24, 24))
        self.assertIn("all 24 executions under c11 are correct", self.printed)

    def test_bugs_are_found_and_their_fixes_are_exhausted(self):
        for name, kind in (("wrong_waiter", "deadlock"), ("timeout", "assertion"), ("semaphore", "assertion"),
                           ("polling", "assertion"), ("endless_spin", "livelock"), ("hidden_race", "race"),
                           ("barrier", "assertion"), ("static_local", "assertion")):
            with self.subTest(name):
                summary = self.search(1, name, name)
                self.assertEqual([(finding["kind"], finding["strategy"]) for finding in summary["findings"]],
                                 [(kind, "exhaustive")])
                self.assertFalse(summary["exhausted"])
                self.fuzz(1, "--exact", name, command="conzz-validate")
                self.assertTrue(self.search(0, f"{name}-fixed", name, "fixed")["exhausted"], self.printed)

    def test_it_resumes(self):
        self.assertFalse(self.search(0, "out", "six", options=("--exhaustive", "--runs", 300))["exhausted"])
        self.assertRegex(self.printed, r"not exhausted: \d+ executions tried, and about \S+ runs are left")
        search = self.search(0, "out", "six")["tests"][0]["exhaustive"]
        self.assertEqual((search["executions"], search["runs"]), (720, 720))

    def test_workers_and_shards_divide_it(self):
        for shard in (1, 2):
            summary = self.search(0, f"shard{shard}", "six", options=("--exhaustive", "-j", 2, "--shard", f"{shard}/2"))
            self.assertFalse(summary["exhausted"])
            self.assertLess(summary["tests"][0]["exhaustive"]["executions"], 720)
        self.fuzz(0, "-o", "all", "--merge", "shard1", "shard2")
        self.assertTrue(self.summary("all")["exhausted"])
        self.assertEqual(self.summary("all")["tests"][0]["exhaustive"]["executions"], 720)

    def test_what_it_cannot_order_withdraws_the_claim(self):
        for name, cause in (("assembly", "inline assembly"), ("timer", "timers")):
            with self.subTest(name):
                self.assertFalse(self.search(0, name, name, options=("--exhaustive", "--runs", 30))["exhausted"])
                self.assertRegex(self.printed, f"not exhausted: .*{cause}")

    def test_the_default_exhausts_a_small_test_and_only_a_suite_then_stops(self):
        summary = self.search(0, "lone", "four", options=("--runs", 1000))
        self.assertTrue(summary["exhausted"])
        self.assertGreaterEqual(summary["runs"], 1000)
        self.write("suite", f"{self.program} four\n{self.program} timeout fixed\n")
        self.fuzz(0, "--runs", 5000, "--suite", "suite")
        self.assertTrue(self.summary()["exhausted"])
        self.assertLess(self.summary()["runs"], 2000)

    def test_options_that_it_cannot_serve_are_refused(self):
        self.refused("leave out -i", "--exhaustive", "--faults", "--", self.program, "four")
        self.refused("choose c11, x86 or sc", "--memory-model", "arm", "--", self.program, "four")


class WeakMemory(CampaignCase):
    def test_a_report_says_where_the_bug_can_happen_and_what_cures_it(self):
        for name, is_on_x86, repair in (("weak_deque_fence", True, "put a seq_cst fence"),
                                        ("weak_relaxed_flag", False, "make the store at weak_relaxed_flag.c"),
                                        ("weak_seqlock_fence", False, "put an acquire fence")):
            with self.subTest(name):
                program = self.build(CASES / f"{name}.c", name="program")
                printed = self.fuzz(1, "-o", name, "--seed", 1, "--engine", "builtin", "--first", "--", program)
                self.assertRegex(printed, r"sees the old value \S+ in `.+` at .+, from before T\d's store of")
                memory = json.loads(next((self.folder / name).glob("findings/*/finding.json")).read_text())["memory"]
                self.assertEqual(memory.get("on_x86", False), is_on_x86)
                self.assertIn(repair, memory["repair"])
                for model, status in (("x86", int(is_on_x86)), ("sc", 0)):
                    self.fuzz(status, "-o", name + model, "--exhaustive", "--memory-model", model, "--", program)
                self.build(CASES / f"{name}.c", "-DFIXED", name="program")
                self.fuzz(0, name, command="conzz-validate")


if __name__ == "__main__":
    unittest.main()
