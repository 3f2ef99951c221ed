"""The runtime's checks of itself, and its log of choices."""
import json
import os
import re
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "cases"))
from run_case import BIN, build, run  # noqa: E402


class Debugging(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def conzz(self, debug, status, command, *arguments):
        with mock.patch.dict(os.environ, CONZZ_DEBUG=debug):
            return run([BIN / command, *arguments], self.folder, status)

    def fuzz(self, debug, status, *arguments):
        return self.conzz(debug, status, "conzz-fuzz", "--engine", "builtin", "--seed", 1, "--runs", 30, *arguments)

    def test_a_failed_check_is_an_error_and_no_finding(self):
        build(HERE / "programs/saboteur.c", self.folder, f"-I{HERE.parents[1]}")
        for debug, damage, check in ("", "queue", "is_listed"), ("checks", "list", "queue_is_sound"):
            printed = self.fuzz(debug, 2, "-o", damage, "--", "./program", damage)
            self.assertRegex(printed, rf"conzz's runtime has failed: \w+\.c:\d+: {check}")
            self.assertEqual(json.loads((self.folder / damage / "summary.json").read_text())["findings"], [])
        self.fuzz("", 0, "-o", "cheap", "--", "./program", "list")
        self.fuzz("checks", 0, "-o", "sound", "--", "./program")

    def test_the_log_has_a_line_for_each_choice_of_the_witness(self):
        build(HERE / "programs/wrong_waiter.c", self.folder)
        self.fuzz("", 1, "--first", "-o", "out", "--", "./program")
        (path,) = self.folder.glob("out/findings/*/witness")
        witness = json.loads(path.read_text())
        self.assertEqual([choice.split()[0] for choice in witness["choices"]], ["polls", "waiter"])
        printed = self.conzz("choices", 1, "conzz-validate", "--exact", path.parent)
        self.assertEqual(len(re.findall(r"conzz: step \d+: T\d to T\d", printed)), len(witness["decisions"]))
        self.assertRegex(printed, r"conzz: step \d+: waiter T2, one of 2")


if __name__ == "__main__":
    unittest.main()
