"""Harnesses of <conzz.h>: their search, their reports, and scenarios as files."""
import json
import re
import shutil
import subprocess
import unittest

from campaign_case import BIN, HERE, CampaignCase

SOURCE = HERE.parent.parent
ACCOUNT = "../../../scripts/demo_harness.c"
SCENARIO = "conzz-scenario 1\nstart: deposit(5) withdraw(2)\nthread 1: withdraw(3)\nthread 2: withdraw(9)\nend: deposit(1)\n"
RESULTS = ("start: deposit(5) = 0\nstart: withdraw(2) = 2\nthread 1: withdraw(3) = 3\nthread 2: withdraw(9) = 0\n"
           "end: deposit(1) = 0\n")


class Harness(CampaignCase):
    def harness(self, name, *flags):
        return self.build("operations.cpp", "--driver-mode=g++", "-std=c++17", f"-D{name}", *flags)

    def search(self, status, program, *options, runs=30000):
        shutil.rmtree(self.folder / "conzz-out", ignore_errors=True)
        self.printed = self.fuzz(status, "--first", "--runs", runs, "--seed", 1, "--engine", "builtin", *options,
                                 "--", *program.split())
        return self.summary()

    def find(self, kind, program, *options):
        """Returns finding.json, with its folder as `path`."""
        path = self.folder / "conzz-out" / self.search(1, program, "--only", kind, *options)["findings"][0]["path"]
        self.fuzz(1, "--exact", path, command="conzz-validate")
        return {**json.loads((path / "finding.json").read_text()), "path": path}

    def assert_fixed(self, name):
        summary = self.search(0, self.harness(name, "-DFIXED"), runs=2500)
        self.assertGreater(summary["passed_runs"], 100)
        self.assertEqual((summary["failed_runs"], summary["always_failing"]), (0, []))

    def alone(self, status, *command):
        result = subprocess.run(command, cwd=self.folder, text=True, capture_output=True, stdin=subprocess.DEVNULL)
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stdout + result.stderr


class Search(Harness):
    def test_the_readme_shows_a_harness_and_what_it_prints(self):
        section = (SOURCE / "README.md").read_text().split("## A harness")[1]
        code, console = re.findall(r"```\w+\n(.*?)```", section, re.S)[:2]
        self.assertIn(code, (SOURCE / "scripts/demo_harness.c").read_text())
        shutil.copy(SOURCE / "scripts/demo_harness.c", self.folder)
        commands = [line[2:].split() for line in console.splitlines() if line.startswith("$ ")]
        self.fuzz(0, *commands[0][1:], command=commands[0][0])
        printed = self.fuzz(1, "--seed", 1, "--engine", "builtin", "--runs", 30000, *commands[1][1:],
                            command=commands[1][0])

        def shape(text):
            return re.sub(r"\d+", "N", re.sub(r"[0-9a-f]{16}", "", text))

        # Which thread goes first, and so the lanes' layout, is the search's affair.
        for line in console.splitlines():
            if not line.startswith("$ ") and not re.match(r" *(T\d  |\||`|withdraw|\d\. )", line):
                self.assertIn(shape(line), shape(printed))
        self.assertEqual(re.findall(r"^ [ |]*(\w+)\(\d\)", printed, re.M), ["deposit", "withdraw", "withdraw"])
        self.assertIn("<- unexplained", printed)

    def test_a_report_shrinks_to_the_fewest_calls_and_a_fix_is_seen(self):
        finding = self.find("non-linearizable", self.build(ACCOUNT))
        scenario = (finding["path"] / "scenario").read_text()
        self.assertEqual(len(re.findall(r"\w+\(", scenario)), 3, scenario)
        self.assertEqual(finding["scenario"], scenario)
        self.assertRegex(self.printed, r"withdraw\(\d\)|deposit\(\d\)")
        self.assertEqual(self.printed.count("<- unexplained"), 1)
        self.assertRegex((self.folder / "conzz-out/report.html").read_text(), r'"scenario":"  T0 [^"]*- unexplained')
        self.write("fixed.c", (SOURCE / "scripts/demo_harness.c").read_text().replace(
            "    if (balance < amount)\n        return 0;\n    balance -= amount;\n",
            "    long old = balance;\n    do if (old < amount) return 0;\n"
            "    while (!atomic_compare_exchange_strong(&balance, &old, old - amount));\n"))
        self.fuzz(0, "-O1", "fixed.c", "-o", "fixed", command="conzz-cc")
        self.fuzz(0, "--runs", 200, finding["path"], "--", "./fixed", command="conzz-validate")

    def test_a_wait_is_a_deadlock_only_if_no_sequential_order_blocks_too(self):
        finding = self.find("deadlock", self.harness("BLOCKING"))
        self.assertEqual(sorted(re.findall(r"(\w+)\(", finding["scenario"])), ["put_two", "take", "take"])
        self.assert_fixed("BLOCKING")

    def test_an_operation_keeps_to_its_thread(self):
        self.find("non-linearizable", self.harness("ROLES"))
        self.assert_fixed("ROLES")

    def test_results_can_be_left_unchecked(self):
        self.fuzz(1, "--runs", 4000, "--seed", 1, "--engine", "builtin", "--", self.harness("UNCHECKED"))
        self.assertEqual(sorted(finding["title"].split()[-1] for finding in self.summary()["findings"]),
                         ["company", "try_add"])
        self.assert_fixed("UNCHECKED")

    def test_a_result_that_varies_in_sequential_runs_is_no_finding(self):
        self.assertIn("varying_results", self.search(0, self.harness("VARYING"), runs=3000)["limits"])

    def test_too_many_orders_are_a_limit_and_no_finding(self):
        self.write("wide", "conzz-scenario 1\n" + "".join(f"thread {call % 4 + 1}: add({call + 1})\n" for call in range(48)))
        summary = self.search(0, f"{self.harness('SLOW_TO_RETURN')} wide", runs=500)
        self.assertIn("orders", summary["limits"])

    def test_krace_and_pla_reach_a_state_that_random_scenarios_do_not(self):
        program = self.harness("DEEP")
        for strategy in ("krace", "pla"):
            with self.subTest(strategy):
                finding = self.find("non-linearizable", program, "--strategy", strategy)
                self.assertEqual(finding["scenario"].count("add("), 40)
        self.search(0, program, "--strategy", "random", runs=3000)

    def test_comparisons_find_an_argument(self):
        self.assertIn(str(0x5ca1ab1e77), self.find("race", self.harness("MAGIC"))["scenario"])

    def test_a_campaign_resumes_with_its_scenarios_and_afl_mutates_them(self):
        program = self.harness("ROLES", "-DFIXED")
        self.fuzz(0, "--runs", 1500, "-j", 2, "--", program)
        stored = {path: path.read_text() for path in self.folder.glob("conzz-out/state/*/inputs/*")}
        self.assertTrue(any(text.startswith("conzz-scenario 1\n") for text in stored.values()))
        self.assertGreater(self.summary()["engine_runs"]["afl"], 0)
        self.fuzz(0, "--runs", 300, "--", program)
        self.assertGreaterEqual(self.summary()["runs"], 1800)
        self.assertTrue(all(path.read_text() == text for path, text in stored.items()))


class Files(Harness):
    def setUp(self):
        super().setUp()
        self.program = self.build(ACCOUNT)

    def test_alone_it_lists_its_operations_or_runs_a_scenario(self):
        self.assertIn("  deposit\n  withdraw\n", self.alone(0, self.program))
        for text in (SCENARIO, SCENARIO.replace("\n", "\r\n"), "\ufeff" + SCENARIO, SCENARIO.replace("\n", "\n\n \n"),
                     SCENARIO.rstrip(), "# Why\n" + SCENARIO.replace("\n", "\t# and so\n")):
            with self.subTest(text):
                self.write("a scenario", text)
                self.assertEqual(self.alone(0, self.program, "a scenario"), RESULTS)

    def test_a_bad_scenario_is_refused_with_its_line(self):
        for text, message in (("", "not a scenario"), ("conzz-scenario 2\n", "later format"),
                              (SCENARIO.replace("deposit(1)", "steal(1)"), "line 5.*no such operation"),
                              (SCENARIO.replace("thread 2", "thread 5"), "line 4.*no lane"),
                              (SCENARIO.replace("(3)", "(3"), "line 3.*malformed"),
                              (SCENARIO + "end:" + " deposit(1)" * 300, "at most 256 calls"),
                              (SCENARIO + " " * (1 << 20), "over 1 MiB")):
            with self.subTest(message):
                self.write("bad", text)
                self.assertRegex(self.alone(2, self.program, "bad"), f"{message}.*\n  \\S")
        self.assertIn("cannot read missing", self.alone(2, self.program, "missing"))
        self.write("bad", "conzz-scenario 1\nend: steal()\n")
        self.refused("no such operation", "--", self.program, "bad")

    def test_a_scenario_on_the_command_line_is_the_only_one_searched(self):
        self.write("safe", SCENARIO)
        self.search(0, f"{self.program} safe", runs=500)
        self.write("unsafe", SCENARIO.replace("(9)", "(2)"))
        self.find("non-linearizable", f"{self.program} unsafe")

    def test_seeds_are_scenarios(self):
        self.write("seeds/deep", "conzz-scenario 1\nstart:" + " add()" * 39 + "\nthread 1: add()\nthread 2: is_empty()\n")
        self.search(1, self.harness("DEEP"), "-i", "seeds", runs=600)


if __name__ == "__main__":
    unittest.main()
