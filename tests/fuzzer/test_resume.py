"""Nothing is lost: resuming, rebuilds, kill -9, dead workers and a full disk."""
import os
import random
import re
import resource
import shutil
import signal
import time
import unittest
from pathlib import Path

from campaign_case import HERE, CampaignCase, read_or_nothing

KILLS = int(os.environ.get("CONZZ_TEST_KILLS", "6"))


class Resume(CampaignCase):
    def test_counts_and_coverage_carry_over(self):
        program = self.build("race.c", "-DFIXED")
        self.fuzz(0, "--runs", 300, program)
        before = self.summary()
        self.assertIn("resuming conzz-out after 300 runs", self.fuzz(0, "--runs", 1, program))
        after = self.summary()
        self.assertEqual(after["runs"], 301)
        self.assertGreaterEqual(after["pairs"], before["pairs"])
        self.assertEqual(after["coverage"][:len(before["coverage"])], before["coverage"])

    def test_a_finding_stays_until_a_rebuild_cures_it(self):
        program = self.build("race.c")
        self.fuzz(1, "--first", program)
        [found] = self.summary()["findings"]
        self.fuzz(1, "--runs", 1, program)
        self.assertEqual(self.summary()["findings"], [found])

        self.build("race.c", "-DFIXED")
        self.assertIn("the search starts afresh", self.fuzz(0, "--runs", 100, program))
        self.assertEqual([finding["id"] for finding in self.summary()["fixed"]], [found["id"]])
        self.assertEqual(len(list(self.folder.glob("conzz-out/state/*/search-*"))), 1)

        self.build("race.c")
        self.fuzz(1, "--first", program)
        self.assertEqual(self.finding_ids(), {found["id"]})

    def test_slow_retries_leave_time_to_search(self):
        program = self.build("many_races.c")
        self.write("slow", f"#!/bin/sh\n[ -e slowly ] && sleep 0.3\nexec {program}\n", 0o755)
        self.fuzz(1, "--runs", 500, "./slow")
        searched = sum(self.summary()["engine_runs"].values())
        self.write("slowly", "")
        self.finish(self.start("--time", "2s", "./slow"), 1, 2)
        self.assertGreater(sum(self.summary()["engine_runs"].values()), searched)

    def test_what_only_hid_is_found_later(self):
        program = self.build("race.c")
        self.fuzz(0, "--only", "deadlock", "--runs", 200, program)
        self.fuzz(1, "--first", program)

    def test_damaged_files_lose_no_finding(self):
        program = self.build("race.c")
        self.fuzz(1, "--first", program)
        for path in self.folder.glob("conzz-out/state/*/search-*"):
            path.write_bytes(path.read_bytes()[:5])
        self.write("conzz-out/summary.json", '{"format": 1, "ru')
        self.refused("summary.json is damaged", program)
        (self.folder / "conzz-out/summary.json").unlink()
        self.assertIn("a saved search is damaged", self.fuzz(1, "--runs", 20, program))

    def test_a_rebuild_during_the_campaign_ends_it(self):
        process = self.start("--time", "1h", self.build("race.c", "-DFIXED"))
        self.wait_until(lambda: self.summary_so_far().get("passed_runs"))
        self.build("race.c")
        self.assertRegex(self.finish(process, 2), "error: .*race")
        self.assertEqual(self.summary()["findings"], [])


class StoredFolder(CampaignCase):
    """stored-folder-1 was written by version 0.1.0. Every later version must still read it."""

    def setUp(self):
        super().setUp()
        shutil.copytree(HERE / "stored-folder-1", self.folder / "old")
        self.old, self.old_ids = self.summary("old"), self.finding_ids("old")

    def test_its_finding_is_reproduced_and_then_cured(self):
        self.fuzz(1, "old", "--", self.build("race.c"), command="conzz-validate")
        self.fuzz(0, "--runs", 100, "old", "--", self.build("race.c", "-DFIXED"),
                  command="conzz-validate")

    def test_it_serves_as_a_baseline(self):
        self.fuzz(0, "--baseline", "old", "--runs", 200, self.build("race.c"))
        self.assertEqual(self.finding_ids(), self.old_ids)

    def test_it_resumes_and_merges(self):
        self.fuzz(1, "--merge", "old")
        self.assertEqual(self.summary()["runs"], self.old["runs"])
        self.fuzz(1, "-o", "old", "--runs", 100, self.build("race.c"))
        self.assertEqual(self.summary("old")["runs"], self.old["runs"] + 100)
        self.assertEqual(self.finding_ids("old"), self.old_ids)


class Accidents(CampaignCase):
    def test_kill_9_at_any_moment(self):
        program, moments = self.build("many_races.c"), random.Random(1)
        self.has_killed = True
        ever_announced, announced, pairs = set(), set(), 0
        for kill in range(KILLS):
            # A fresh folder now and then, so that kills keep landing among new findings.
            output = f"out{kill // 3}"
            if kill % 3 == 0:
                announced, pairs = set(), 0
            process = self.start("-o", output, "--time", "1h", "-j", 1 + kill % 2, program,
                                 start_new_session=True)
            if kill == 0:  # However slow the machine is, one kill comes after a finding.
                self.wait_until(lambda: len(self.summary_so_far(output).get("findings", [])) > 1)
            time.sleep(moments.uniform(0, 1) ** 2 * 1.5)
            (os.killpg if moments.random() < 0.5 else os.kill)(process.pid, signal.SIGKILL)
            printed = self.finish(process, -signal.SIGKILL)
            announced |= set(re.findall(r"\[([0-9a-f]{16})\]", printed))
            stored = {path.name for path in self.folder.glob(f"{output}/findings/*")}
            self.assertLessEqual(announced, stored)
            ever_announced |= announced

            self.finish(self.start("-o", output, "--runs", 1, program), *([1] if announced else [0, 1]))
            self.assertEqual(list(self.folder.glob(f"{output}/**/.draft-*")), [])
            self.assertLessEqual(announced, self.finding_ids(output))
            self.assertGreaterEqual(self.summary(output)["pairs"], pairs)
            pairs = self.summary(output)["pairs"]
            self.wait_until(lambda: not self.processes())
        self.assertTrue(ever_announced)

    def workers(self, supervisor):
        children = read_or_nothing(Path(f"/proc/{supervisor}/task/{supervisor}/children")).split()
        return [int(pid) for pid in children if self.processes().get(int(pid)) == "conzz-fuzz"]

    def test_a_dead_worker_is_replaced_a_few_times(self):
        self.has_killed = True
        process = self.start("--time", "1h", self.build("race.c"))
        self.wait_until(lambda: self.summary_so_far().get("findings"))
        killed = set()
        for _ in range(4):
            worker = min(self.wait_until(lambda: set(self.workers(process.pid)) - killed))
            os.kill(worker, signal.SIGKILL)
            killed.add(worker)
        output = self.finish(process, 2)
        self.assertEqual(output.count("another takes over"), 3)
        self.assertIn("worker 1 died 4 times", output)
        self.assert_race_at_marks("race.c")

    def test_a_full_disk_leaves_the_folder_valid(self):
        program = self.build("many_races.c")
        self.fuzz(1, "--first", program)
        found = self.finding_ids()
        process = self.start("--time", "1h", program)
        self.wait_until(lambda: self.summary()["tests"][0].get("engine_runs", {}).get("afl"))
        # As on a full disk, every write to a file fails from now on.
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, 0))
        self.assertRegex(self.finish(process, 2), "error: cannot write .*conzz-out")
        self.assertLessEqual(found, self.finding_ids())
        self.fuzz(1, "--runs", 1, program)


if __name__ == "__main__":
    unittest.main()
