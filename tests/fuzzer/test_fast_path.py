"""A campaign takes the shortcuts by itself, and loses nothing where they fail."""
import contextlib
import os
import signal
import unittest

from campaign_case import CampaignCase


class FastPath(CampaignCase):
    def search(self, status, *arguments, mode="auto", output="conzz-out"):
        self.environment["CONZZ_FAST_PATH"] = mode
        self.fuzz(status, "-o", output, "--seed", 1, *arguments)
        return self.summary(output)["tests"][0]

    def test_it_is_chosen_under_both_engines(self):
        program = self.build("race.c", "-DFIXED")
        for engine in ("builtin", "afl"):
            test = self.search(0, "--engine", engine, "--runs", 2000, program, output=engine)
            self.assertGreater(test["path_runs"]["fast"], 1800)
            self.assertIn(engine, test["engine_runs"])
            self.assertNotIn("fast_path_obstacle", test)

    def test_off_and_always_find_the_same(self):
        program = self.build("many_races.c")
        off = self.search(1, "--engine", "builtin", "--runs", 500, program, 1, mode="off", output="off")
        always = self.search(1, "--engine", "builtin", "--runs", 500, program, 1, mode="always")
        self.assertEqual(set(off["path_runs"]), {"ordinary"})
        self.assertGreater(always["path_runs"]["fast"], always["path_runs"]["ordinary"])
        self.assertEqual(self.finding_ids(), self.finding_ids("off"))
        self.fuzz(1, "--exact", "conzz-out", command="conzz-validate")

    def test_inputs_reach_the_fast_path(self):
        self.write("seeds/one", "text")
        program = self.build("race.c", "-DFIXED")
        test = self.search(0, "--runs", 1000, "-i", "seeds", program, "@@")
        self.assertIn("input", test["warm_path_obstacle"])
        self.assertGreater(test["path_runs"]["fast"], 800)

    def test_a_program_that_notices_is_still_searched(self):
        program = self.build("own_process.c")
        for way, obstacle in (("compares", "runs that differ"), ("signals", "process id")):
            test = self.search(0, "--engine", "builtin", "--runs", 300, program, way, output=way)
            self.assertIn(obstacle, test["warm_path_obstacle"])
            self.assertGreater(test["passed_runs"], 270)

    def test_the_campaign_outlives_its_servers(self):
        process = self.start("--time", "1h", "--engine", "builtin", self.build("race.c", "-DFIXED"))

        def fast_runs():
            return self.summary_so_far().get("path_runs", {}).get("fast", 0)

        self.wait_until(fast_runs)
        for pid in [pid for pid, name in self.processes().items() if name == "race"]:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        before = fast_runs()
        self.wait_until(lambda: fast_runs() > before + 20000)
        process.terminate()
        self.finish(process, 0)

    def test_a_wrong_setting_is_refused(self):
        self.environment["CONZZ_FAST_PATH"] = "yes"
        self.refused("CONZZ_FAST_PATH is 'yes'", "true")


if __name__ == "__main__":
    unittest.main()
