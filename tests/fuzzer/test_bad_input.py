"""Each mistake gets status 2, its cause and the next step."""
import os
import subprocess
import unittest

from campaign_case import HERE, CampaignCase


class CommandLine(CampaignCase):
    def test_help_and_version(self):
        self.assertIn("--max-stall T", self.fuzz(0, "--help"))
        self.assertRegex(self.fuzz(0, "--version"), r"^conzz-fuzz \d+\.\d+\.\d+\n$")

    def test_mistakes_in_options(self):
        for message, line in [
            ("no program to run", ""),
            ("unknown option --tim", "--tim 3 -- true"),
            ("--time needs its T", "--time -- true"),
            ("--time needs a time above 0.* not 'soon'", "--time soon -- true"),
            ("--time needs a time above 0", "--time=0 -- true"),
            ("at most 365d", "--timeout 366d -- true"),
            ("-j needs a whole number", "-j --first -j4 -- true"),
            ("--runs needs a whole number above 0", "--runs -5 -- true"),
            ("--seed needs a whole number", "--seed 18446744073709551616 -- true"),
            ("--max-memory needs a size", "--max-memory 4X -- true"),
            ("--first takes no value", "--first=no -- true"),
            ("-j is at most", "-j99999 -- true"),
            ("no engine 'honggfuzz'", "--engine honggfuzz -- true"),
            ("no strategy 'best'.*conzzer", "--strategy best -- true"),
            ("'races' is not a kind.*use-after-free", "--only deadlock,races -- true"),
            ("--shard needs K/N", "--shard 3/2 -- true"),
            ("more than one of", "--suite tests -- true"),
            ("--client drives one server", "--client true --suite tests"),
            ("give seed inputs", "--dictionary words -- true"),
            ("--runs does not apply", "--runs 5 --merge a"),
            ("a is not a conzz output folder", "--merge a"),
            ("missing", "-- ./missing"),
            ("missing", "--suite missing"),
            ("missing", "--ctest missing"),
            ("cannot read missing", "-i missing -- true"),
            ("missing is not a folder", "--peers missing -- true"),
        ]:
            with self.subTest(line):
                self.refused(message, *line.split())
                self.assertEqual(os.listdir(self.folder), [])

    def test_mistakes_in_files(self):
        program = self.build("race.c")
        (self.folder / "seeds").mkdir()
        self.refused("holds no seed inputs", "-i", "seeds", program)
        self.write("seeds/one", "x")
        self.write("words", '"fine"\nunquoted\n')
        self.refused("words:2: ", "-i", "seeds", "--dictionary", "words", program)
        self.write("rules", "race:fine\nnonsense\n")
        self.refused("rules:2", "--suppressions", "rules", program)
        self.refused("missing", "--baseline", "missing", program)


class Programs(CampaignCase):
    def test_uninstrumented(self):
        self.refused("CC=conzz-cc", "--", "true")

    def test_script_that_starts_nothing_instrumented(self):
        self.write("wrapper", "#!/bin/sh\necho no such database >&2\nexit 3\n", 0o755)
        self.refused("status 3 .*no such database", "--", "./wrapper")

    def test_statically_linked(self):
        subprocess.run(["cc", "-static", "-pthread", HERE / "programs/race.c", "-o", "static"],
                       cwd=self.folder, check=True)
        self.refused("statically linked", "--", "./static")

    def test_one_thread_is_a_warning(self):
        output = self.fuzz(0, "--runs", 110, self.build("misbehave.c"), "alone")
        self.assertIn("warning: ./misbehave alone has had only one thread so far", output)
        self.assertIn("warning: ./misbehave never had two threads", output)

    def test_a_test_that_always_fails_is_named(self):
        output = self.fuzz(0, "--runs", 50, self.build("misbehave.c"), 3)
        self.assertIn("./misbehave 3 failed in every run", output)

    def test_hang_is_stopped_at_the_limit(self):
        self.refused("timed out in every run", "--timeout", "200ms", "--runs", 3,
                     self.build("misbehave.c"), "hang")
        self.assertEqual(self.summary()["timed_out_runs"], 3)
        self.assertEqual(self.summary()["findings"], [])

    def test_an_uninstrumented_hang_gets_both_hints(self):
        self.refused("timed out in every run.*CC=conzz-cc", "--timeout", "200ms", "--runs", 1,
                     "sleep", 1000)

    def test_hang_is_stopped_at_the_end_of_the_budget(self):
        self.refused("no run of ./misbehave had finished", "--time", "1s",
                     self.build("misbehave.c"), "hang")

    def test_flood_is_stopped_at_the_limit(self):
        self.refused("limit on (output|files)", "--max-output", "1M", self.build("misbehave.c"),
                     "flood")

    def test_hoarding_is_stopped_at_the_limit(self):
        self.refused("limit on memory", "--max-memory", "16M", self.build("misbehave.c"), "hoard")


class OutputFolder(CampaignCase):
    def test_cannot_be_made(self):
        self.write("file", "")
        self.refused("cannot write to file/out", "-o", "file/out", self.build("race.c"))

    @unittest.skipIf(os.geteuid() == 0, "root can write anywhere")
    def test_read_only(self):
        (self.folder / "out").mkdir(0o555)
        self.refused("cannot write to out", "-o", "out", self.build("race.c"))

    def test_holds_other_files(self):
        self.write("thesis/summary.json", '{"chapters": 7}')
        self.refused("not a conzz output folder", "-o", "thesis", self.build("race.c"))
        self.assertEqual(os.listdir(self.folder / "thesis"), ["summary.json"])

    def test_is_of_a_later_format(self):
        later = '{"format": 2, "pairs": 0, "findings": []}'
        self.write("out/summary.json", later)
        self.refused("later version of conzz", "-o", "out", self.build("race.c"))
        self.assertEqual((self.folder / "out/summary.json").read_text(), later)

    def test_is_in_use(self):
        program = self.build("race.c", "-DFIXED")
        first = self.start("--time", "1h", program)
        self.wait_until(lambda: self.summary_so_far().get("passed_runs"))
        self.refused("another campaign is using conzz-out", program)
        first.terminate()
        self.finish(first, 0)


if __name__ == "__main__":
    unittest.main()
