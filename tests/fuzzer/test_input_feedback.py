"""The feedback that steers inputs: comparisons, counts, and what a resumed campaign keeps."""
import unittest

from campaign_case import CampaignCase


class Inputs(CampaignCase):
    def setUp(self):
        super().setUp()
        self.program = self.build("guarded_race.c")
        self.write("seeds/plain", "an ordinary request\n")

    def test_comparisons_open_each_kind_of_guard(self):
        for way in ("number", "switch", "text", "loop"):
            for engine in ("afl", "builtin"):
                with self.subTest(way, engine=engine):
                    self.fuzz(1, "-o", way + engine, "-i", "seeds", "--engine", engine, "--runs", 5000, "--first",
                              "--seed", 1, "--", self.program, way)
                    self.assert_race_at_marks("guarded_race.c", way + engine)

    def test_afl_has_half_the_runs_and_its_queue_survives_a_resume(self):
        def search_and_list(runs):
            self.fuzz(0, "-i", "seeds", "--runs", runs, "--only", "deadlock", "--seed", 1, "--", self.program, "loop")
            return [path.read_bytes() for path in self.folder.glob("conzz-out/afl/*/default/queue/id*")]

        self.assertTrue(any(entry.startswith(b"open ") for entry in search_and_list(3000)))
        self.assertGreater(self.summary()["engine_runs"]["afl"], 1200)
        self.assertTrue(any(entry.startswith(b"open ") for entry in search_and_list(20)))


if __name__ == "__main__":
    unittest.main()
