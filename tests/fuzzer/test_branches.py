"""A campaign on a long program branches from snapshots by itself, and keeps them within bounds."""
import json
import shutil
import subprocess
import unittest
from pathlib import Path

from campaign_case import HERE, CampaignCase, read_or_nothing

TABLE_BYTES = 64 << 20  # Of stages.c.


class Branches(CampaignCase):
    def large_processes(self):
        sizes = (read_or_nothing(Path(f"/proc/{pid}/statm")).split()[1:2] for pid in self.processes())
        return sum(int(size[0]) * 4096 >= TABLE_BYTES for size in sizes if size)

    def most_large_processes(self, *options):
        process = self.start("--engine", "builtin", "--seed", 1, "--runs", 120, *options, self.build("stages.c"),
                             stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        counts = []
        self.wait_until(lambda: counts.append(self.large_processes()) or process.poll() is not None)
        self.finish(process, 0)
        return max(counts)

    def test_a_deep_bug_falls_to_branches_and_replays_from_the_start(self):
        program = self.build("deep_bug_in_long_run.c", "-DBATCHES=2")
        for seed in (1, 2, 3):  # Real time has a say, and now and then a whole run gets there first.
            shutil.rmtree(self.folder / "conzz-out", ignore_errors=True)
            self.fuzz(1, "--engine", "builtin", "--seed", seed, "--first", "--time", "100s", program)
            summary = self.summary()
            witness = json.loads((self.folder / "conzz-out" / summary["findings"][0]["path"] / "witness").read_text())
            if "branch" in witness:
                break
        self.assertEqual([finding["kind"] for finding in summary["findings"]], ["assertion"])
        self.assertGreater(summary["path_runs"]["branch"], 0)
        self.assertEqual(summary["whole_runs"] + summary["branch_runs"], summary["runs"])
        self.assertFalse((self.folder / "work.log").exists())
        self.assertGreater(witness["branch"]["window"], 0)
        self.environment["CONZZ_BRANCHES"] = "off"
        self.fuzz(1, "--exact", "conzz-out", command="conzz-validate")

    def test_off_makes_every_run_whole(self):
        self.environment["CONZZ_BRANCHES"] = "off"
        self.fuzz(0, "--engine", "builtin", "--runs", 24, self.build("stages.c"))
        self.assertEqual((self.summary()["runs"], self.summary()["whole_runs"]), (24, 24))
        self.environment["CONZZ_BRANCHES"] = "no"
        self.refused("CONZZ_BRANCHES is 'no'", "-o", "other", "./stages")

    def test_snapshots_stay_within_max_memory(self):
        room, others = 3, 3  # The warm server, a run, and a snapshot that is being made.
        self.assertGreater(self.most_large_processes("-o", "ample"), room + others)
        self.assertLessEqual(self.most_large_processes("--max-memory", (room + 1) * TABLE_BYTES), room + others)
        self.assertGreater(self.summary()["branch_runs"], 20)

    def test_no_snapshot_outlives_a_killed_campaign(self):
        process = self.start("--time", "1h", self.build("stages.c"), stdout=subprocess.DEVNULL,
                             stderr=subprocess.DEVNULL)
        self.wait_until(lambda: self.large_processes() > 5)
        process.kill()
        process.wait()
        self.has_killed = True

    def test_a_spin_in_a_library_gives_way(self):
        subprocess.run(["cc", "-O1", "-shared", "-fPIC", HERE / "programs/spin_library.c", "-o",
                        self.folder / "libspin.so"], check=True)
        program = self.build("stages.c", "-DSPIN_LOCK", "-DTURNS=1", str(self.folder / "libspin.so"))
        self.fuzz(0, "--engine", "builtin", "--seed", 1, "--runs", 40, "--timeout", "1s", program)
        self.assertGreater(self.summary()["loose_runs"], 0)
        self.assertGreater(self.summary()["passed_runs"], 30)

    def test_page_faults_are_not_taken_for_spins(self):
        self.fuzz(0, "--engine", "builtin", "--seed", 1, "--time", "3s", self.build("stages.c"))
        self.assertEqual(self.summary()["loose_runs"], 0)


if __name__ == "__main__":
    unittest.main()
