"""conzz-validate: replays, fixes, bad input, gdb and git bisect."""
import json
import re
import shlex
import shutil
import unittest

from support import BIN, HERE, Scratch, marked_lines


class Fixes(Scratch):
    def test_every_replay_takes_one_schedule(self):
        _, folder = self.find("ledger.c", "race")
        printed = self.validate("--repeat", 20, folder, status=1)
        self.assertRegex(printed, r"in 20 of 20 replays\n  schedule [0-9a-f]{16}: 20 of 20\n$")

    def test_moved_lines_change_nothing(self):
        _, folder = self.find("ledger.c", "race")
        self.build("ledger.c", lines_above=7)
        printed = self.validate("--exact", folder, status=1)
        self.assertIn(f"ledger.c:{marked_lines('ledger.c', 'RACE')[0] + 7}", printed)

    def test_a_fix_is_searched_around(self):
        _, folder = self.find("ledger.c", "race")
        self.build("ledger.c", "-DFIXED")
        self.assertIn("searched 60 schedules", self.validate("--runs", 60, "--time", "5m", folder, status=0))
        self.assertIn("did not search", self.validate("--exact", "out", status=0))

    def test_a_fix_that_only_shifts_the_window_is_caught(self):
        _, folder = self.find("ledger.c", "race")
        self.build("ledger.c", "-DSHIFTED")
        self.validate("--exact", folder, status=0)
        self.assertIn("a search around it does", self.validate("--time", "5m", folder, status=1))

    def test_a_finding_that_the_campaign_had_no_time_for_is_shrunk_later(self):
        finding, folder = self.find("ledger.c", "race")
        self.fuzz("--only", "race", runs=finding["first_run"], out="short")
        stored = self.work / "short" / finding["path"] / "finding.json"
        self.assertNotIn("impact", json.loads(stored.read_text()))
        self.validate("--shrink", stored.parent, status=1)
        shrunk = json.loads(stored.read_text())
        for name in ["id", "path", "first_run", "impact", "witness"]:
            self.assertEqual(shrunk[name], finding[name])
        self.validate("--exact", stored.parent, status=1)

    def test_a_finding_moves_with_its_folder(self):
        _, folder = self.find("crossing.c", "deadlock")
        shutil.move(folder, self.work / "kept")
        shutil.move(self.work / "program", self.work / "renamed")
        self.assertIn('name it after "--"', self.validate("kept", status=2))
        self.validate("--exact", "kept", "--", "./renamed", status=1)


class BadInput(Scratch):
    def refused(self, *words, saying):
        self.assertRegex(self.validate(*words, status=2), re.escape(saying) + r".*\n  \w")
        self.validate("--bisect", *words, status=125)

    def test_arguments(self):
        self.refused(saying="no finding was named")
        self.refused("--fast", "out", saying="--fast")
        self.refused("--runs", "many", "out", saying="many")
        self.refused("out", "./program", saying="follows the folder")
        self.refused("missing", saying="does not exist")
        self.refused(".", saying="neither a witness nor findings")
        self.assertIn("--exact", self.validate("--help", status=0))
        self.assertRegex(self.validate("--version", status=0), r"^conzz-validate \d")

    def test_programs_and_witnesses(self):
        _, folder = self.find("ledger.c", "race")
        self.refused(folder, "--", "true", saying="no instrumented code")
        self.refused("out", "--", "./missing", saying="missing")
        self.build("crossing.c", output="other")
        self.refused("--runs", 5, folder, "--", "./other", saying="another program")
        witness = (folder / "witness").read_bytes()
        for damaged in [witness[:len(witness) // 2], b"", b"\x7fELF\0\0", b'{"format": 1}']:
            (folder / "witness").write_bytes(damaged)
            self.refused(folder, saying="witness")


class Tools(Scratch):
    def test_gdb_stops_with_both_threads_at_their_accesses(self):
        self.require("gdb")
        _, folder = self.find("ledger.c", "race")
        commands = ["frame", "print accounts[1].number", "continue"]
        gdb = shlex.join(["gdb", "-nx", "-batch", *(w for c in commands for w in ["-ex", c])])
        printed = self.validate("--quiet", "--gdb-command", gdb, folder, status=1)
        line = marked_lines("ledger.c", "RACE")[0]
        self.assertRegex(printed, rf"thread 2  teller at .*:{line}\n. thread 3  teller at .*:{line}\n")
        self.assertRegex(printed, rf"#\d+ .*teller \(.*ledger.c:{line}\n")
        self.assertIn("$1 = 2", printed)

    def test_stepping_does_not_disturb_the_schedule(self):
        self.require("gdb")
        _, folder = self.find("crossing.c", "deadlock")
        commands = ["next", "shell sleep 1", "next", "delete 1", "continue"]
        gdb = shlex.join(["gdb", "-nx", "-batch", "-iex", "set breakpoint pending on",
                          "-iex", "break southbound", *(w for c in commands for w in ["-ex", c])])
        printed = self.validate("--quiet", "--gdb-command", gdb, folder, status=1)
        self.assertRegex(printed, r"(?s)Breakpoint 1, southbound.*Stopped at the bug")

    def test_git_bisect_finds_the_commit_that_took_the_lock_away(self):
        self.require("git")
        _, folder = self.find("ledger.c", "race")
        source = (HERE / "programs" / "ledger.c").read_text()
        history = ["#define FIXED\n", "#define FIXED\n\n", "#error broken\n", "#define FIXED\n\n\n",
                   "\n", "\n\n", "\n\n\n"]
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        self.run_command(*git, "init", "-q")
        for number, top in enumerate(history):
            (self.work / "ledger.c").write_text(top + source)
            self.run_command(*git, "add", "ledger.c")
            self.run_command(*git, "commit", "-q", "-m", f"change {number}")
        script = ("rm -f program; " + shlex.join([f"{BIN}/conzz-cc", "-g", "-O1", "ledger.c", "-o", "program"])
                  + "; " + shlex.join([f"{BIN}/conzz-validate", "--bisect", "--runs", "50", str(folder)]))
        self.run_command(*git, "bisect", "start", "HEAD", "HEAD~6")
        self.run_command(*git, "bisect", "run", "sh", "-c", script)
        self.assertEqual(self.run_command(*git, "log", "-1", "--format=%s", "refs/bisect/bad"), "change 4\n")


if __name__ == "__main__":
    unittest.main()
