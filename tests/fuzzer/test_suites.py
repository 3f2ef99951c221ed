"""Several tests, workers and shards."""
import subprocess
import unittest

from campaign_case import BIN, HERE, CampaignCase


class Suites(CampaignCase):
    def statuses(self, output="conzz-out"):
        return {test["name"]: test["status"] for test in self.summary(output)["tests"]}

    def test_a_suite_file(self):
        self.build("race.c")
        self.build("misbehave.c")
        self.write("wrapper", '#!/bin/sh\nexec "$@"\n', 0o755)
        self.write("tests", "\ufeff# The suite.\r\n./race\r\n\r\n./wrapper ./race\r\n./misbehave alone\r\n"
                            "./misbehave 77\r\n./misbehave 3\r\ntrue\r\n./missing\r\n")
        output = self.fuzz(1, "--runs", 600, "--suite", "tests")
        self.assertEqual(self.statuses(), {
            "./race": "searched", "./wrapper ./race": "searched", "./misbehave alone": "one-thread",
            "./misbehave 77": "skipped", "./misbehave 3": "searched", "true": "unusable",
            "./missing": "unusable"})
        self.assertEqual(len(self.summary()["findings"]), 1)  # Two tests reach the one bug.
        runs = {test["name"]: test["runs"] for test in self.summary()["tests"]}
        self.assertEqual((runs["./misbehave alone"], runs["true"], runs["./missing"]), (2, 1, 0))
        self.assertEqual(sum(runs.values()), self.summary()["runs"])
        self.assertIn("./misbehave 3 failed in every run", output)
        self.assertIn("test true: not searched: true ran no instrumented code", output)

    def test_a_suite_with_nothing_to_search(self):
        self.write("tests", "true\n./missing\n")
        self.refused("none of the tests could be searched", "--suite", "tests")

    def test_ctest(self):
        self.write("project/data/marker", "")
        self.write("project/CMakeLists.txt", f"""
            cmake_minimum_required(VERSION 3.20)
            project(sample C)
            enable_testing()
            add_executable(race "{HERE}/programs/race.c")
            add_executable(misbehave "{HERE}/programs/misbehave.c")
            add_test(NAME racy COMMAND race)
            add_test(NAME placed COMMAND misbehave setting WORKING_DIRECTORY ${{PROJECT_SOURCE_DIR}}/data)
            add_test(NAME expected COMMAND misbehave 3)
            add_test(NAME off COMMAND misbehave hang)
            set_tests_properties(placed PROPERTIES ENVIRONMENT SETTING=1)
            set_tests_properties(expected PROPERTIES WILL_FAIL ON)
            set_tests_properties(off PROPERTIES DISABLED ON)""")
        for command in (["-S", "project", "-B", "build", f"-DCMAKE_C_COMPILER={BIN}/conzz-cc"],
                        ["--build", "build"]):
            subprocess.run(["cmake", *command], cwd=self.folder, check=True, capture_output=True)
        self.fuzz(1, "--runs", 400, "--ctest", "build")
        self.assertEqual(self.statuses(), dict.fromkeys(["racy", "placed", "expected"], "searched"))
        self.assertEqual(self.summary()["failed_runs"], 0)
        self.assert_race_at_marks("race.c")


class Workers(CampaignCase):
    def test_two_workers_report_each_bug_once(self):
        output = self.fuzz(1, "-j", 2, "--runs", 2000, self.build("many_races.c"))
        summary = self.summary()
        self.assertEqual(len(summary["findings"]), 8)
        self.assertEqual(summary["runs"], summary["tests"][0]["runs"])
        self.assertEqual(output.count("conzz-validate "), 8 + 1)

    def test_workers_share_through_the_folder(self):
        process = self.start("-j", 2, "--time", "1h", self.build("race.c", "-DFIXED"))
        self.wait_until(lambda: len(list(self.folder.glob("conzz-out/state/*/search-*-[12]"))) == 2)
        self.wait_until(lambda: list(self.folder.glob("conzz-out/afl/*/worker1/is_main_node")))
        self.wait_until(lambda: list(self.folder.glob("conzz-out/afl/*/worker2/queue/id*")))
        process.terminate()
        self.finish(process, 0)


class Shards(CampaignCase):
    def test_shards_merge_to_the_findings_of_one_campaign(self):
        program = self.build("many_races.c")
        self.write("tests", "".join(f"{program} {index}\n" for index in range(5)))
        self.fuzz(1, "-o", "whole", "--runs", 1000, "--suite", "tests")
        for shard in (1, 2):
            self.fuzz(1, "-o", f"part{shard}", "--shard", f"{shard}/2", "--runs", 500, "--suite", "tests")
        self.assertEqual([len(self.summary(part)["tests"]) for part in ("part1", "part2")], [3, 2])

        self.write("killed at once/conzz.lock", "")
        for _ in range(2):  # Merging again, or a folder twice, counts nothing twice.
            self.fuzz(1, "--merge", "part1", "part2", "./part2", "killed at once")
            self.assertEqual(self.finding_ids(), self.finding_ids("whole"))
            self.assertEqual(self.summary()["runs"],
                             self.summary("part1")["runs"] + self.summary("part2")["runs"])
        self.assertEqual(len(self.finding_ids()), 5)
        self.assertTrue(all(finding["strategy"] for finding in self.summary()["findings"]))
        self.fuzz(1, "--exact", "conzz-out", command="conzz-validate")
        self.assertNotIn("afresh", self.fuzz(1, "--runs", 100, "--suite", "tests"))

    def test_shards_of_one_program_learn_from_their_peers(self):
        program = self.build("harness.c", "-fsanitize=fuzzer", '-DPASSWORD="open sesame"')
        self.write("plain/seed", "hello")
        self.write("words", '"open sesame"\n')
        self.fuzz(1, "-o", "all/1", "--shard", "1/2", "--first", "--runs", 100000, "-i", "plain",
                  "--dictionary", "words", program)
        self.fuzz(1, "-o", "all/2", "--shard", "2/2", "--peers", "all", "--first", "--time", "100s",
                  "-i", "plain", program)
        self.assertEqual(self.finding_ids("all/1"), self.finding_ids("all/2"))


if __name__ == "__main__":
    unittest.main()
