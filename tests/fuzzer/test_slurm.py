"""A job array on a real Slurm. Skipped where one-node-slurm cannot start one."""
import os
import re
import subprocess
import sys
import unittest

from campaign_case import HERE, CampaignCase


def slurm(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


class Slurm(CampaignCase):
    def test_an_array_with_a_requeued_task_merges_to_the_local_findings(self):
        program = self.build("many_races.c", name="it's many")
        self.write("tests", "".join(f'"{program}" {index}\n' for index in range(8)))
        self.fuzz(1, "-o", "local", "--runs", 1600, "--suite", "tests")

        output = self.fuzz(0, "-o", "night run", "--slurm", 4, "--time", "1h", "--suite", "tests")
        array = re.search(r"job array (\d+)", output)[1]
        shards = [f"night run/shards/{task}" for task in (1, 2, 3, 4)]
        for shard in shards:
            self.wait_until(lambda: len(self.summary_so_far(shard).get("findings", [])) == 2)

        slurm("scontrol", "requeue", f"{array}_2")
        log = self.folder / f"{shards[1]}.log"
        self.wait_until(lambda: "resuming" in log.read_text())
        runs = self.summary(shards[1])["runs"]
        self.wait_until(lambda: self.summary(shards[1])["runs"] > runs + 100)
        slurm("scancel", array)
        self.wait_until(lambda: not slurm("squeue", "--noheader"))

        self.assertEqual(self.finding_ids("night run"), self.finding_ids("local"))
        self.assertEqual(len(self.finding_ids("local")), 8)
        self.assertEqual(self.summary("night run")["runs"],
                         sum(self.summary(shard)["runs"] for shard in shards))

    def test_a_refused_job_is_explained(self):
        self.environment["SBATCH_PARTITION"] = "absent"
        self.refused("Slurm refused the job: .*partition", "--slurm", 2, self.build("race.c"))


if __name__ == "__main__":
    if sys.argv[1:] != ["--on-cluster"]:
        os.execv(HERE / "one-node-slurm", [HERE / "one-node-slurm", sys.executable, "-B", __file__,
                                           "--on-cluster"])
    unittest.main(argv=sys.argv[:1])
