"""A crash of one of conzz's own processes gives status 2, with or without a finding."""
import os
import signal
import unittest
from pathlib import Path
from xml.etree import ElementTree

from campaign_case import CampaignCase, read_or_nothing


class OwnFailures(CampaignCase):
    def setUp(self):
        super().setUp()
        self.has_killed = True

    def child(self, parent, name):
        def find():
            children = read_or_nothing(Path(f"/proc/{parent}/task/{parent}/children")).split()
            return [int(pid) for pid in children if self.processes().get(int(pid)) == name]
        return self.wait_until(find)[0]

    def crash(self, process, victim, number, status=2):
        os.kill(victim, number)
        output = self.finish(process, status)
        self.assertRegex(output, r"internal error.*\n  please report this")
        self.assertNotIn("nothing found", output)
        return output

    def assert_failed(self):
        self.assertEqual(self.summary()["campaign"]["state"], "failed")
        self.assertEqual(self.summary()["campaign"]["exit_status"], 2)
        self.assertIsNotNone(ElementTree.parse(self.folder / "conzz-out/junit.xml").find(".//error"))

    def test_the_supervisor(self):
        process = self.start("--time", "1h", "--engine", "builtin", self.build("race.c", "-DFIXED"))
        self.child(process.pid, "conzz-fuzz")
        self.crash(process, process.pid, signal.SIGSEGV)
        self.assertIn("unfinished", self.summary()["campaign"]["headline"])

    def test_a_worker_after_a_finding(self):
        process = self.start("--time", "1h", "--engine", "builtin", self.build("race.c"))
        self.wait_until(lambda: self.summary_so_far().get("findings"))
        self.crash(process, self.child(process.pid, "conzz-fuzz"), signal.SIGABRT)
        self.assert_failed()
        self.assert_race_at_marks("race.c")

    def test_the_keeper_of_one_test_in_a_suite(self):
        program = self.build("misbehave.c")
        self.write("suite", f"{program} hang\n{program} 0\n")
        process = self.start("--time", "1h", "--timeout", "1h", "--suite", "suite")
        self.wait_until(lambda: "sleep" in self.processes().values())
        keeper = self.child(self.child(process.pid, "conzz-fuzz"), "conzz-keeper")
        self.assertIn("conzz-keeper crashed", self.crash(process, keeper, signal.SIGSEGV))
        self.assert_failed()
        self.assertEqual(self.finding_ids(), set())

    def test_a_replay_and_its_keeper(self):
        self.fuzz(1, "--first", "--engine", "builtin", "--seed", 1, self.build("race.c"))
        for of_keeper, flags, status in (False, [], 2), (True, [], 2), (False, ["--bisect"], 125):
            process = self.start(*flags, "--repeat", 10 ** 9, "conzz-out", command="conzz-validate")
            keeper = self.child(process.pid, "conzz-keeper")
            self.child(keeper, "race")
            self.crash(process, keeper if of_keeper else process.pid, signal.SIGABRT, status)


if __name__ == "__main__":
    unittest.main()
