"""A finding is fixed only if the code changed, the test got as far, and the bug is gone."""
import json
import shutil
import unittest

from support import BIN, Scratch

SECRET = "open-sesame-4f1c9"
ENVIRONMENT = {"BATCH": SECRET}


class Evidence(Scratch):
    def setUp(self):
        super().setUp()
        self.work /= "tree"
        self.work.mkdir()
        (self.work / "jobs.txt").write_text("1\n")
        self.build_library()
        self.build_program()
        self.id = self.fuzz(runs=30, env=ENVIRONMENT)["findings"][0]["id"]

    def build_library(self, *flags):
        self.build("needy.c", "-DLIBRARY", "-shared", "-fPIC", *flags, output="libneedy.so")

    def build_program(self, *flags):
        self.build("needy.c", "-L.", "-lneedy", f"-Wl,-rpath,{self.work}", *flags)

    def replay(self, status, env=ENVIRONMENT):
        return self.run_command(BIN / "conzz-validate", "--runs", 20, "out", status=status, env=env)

    def check_undecided(self, difference, env=ENVIRONMENT):
        self.assertIn(difference, self.replay(2, env))
        self.fuzz(runs=20, status=2, env=env)
        self.assertIn(difference, self.printed)
        (finding,) = json.loads((self.work / "out/summary.json").read_text())["findings"]
        self.assertEqual(finding["id"], self.id)
        self.assertIn(difference, finding["undecided"])

    def test_a_fix_in_a_library_counts(self):
        self.build_library("-DFIXED")
        self.assertIn(f"ran {self.work}/program", self.replay(0, {**ENVIRONMENT, "UNREAD": "1"}))
        self.assertEqual(self.fuzz(runs=200, status=0, env=ENVIRONMENT)["fixed"][0]["id"], self.id)

    def test_a_fix_counts_in_a_program_that_a_script_starts(self):
        (self.work / "run.sh").write_text("./program\n")
        shutil.rmtree(self.work / "out")
        self.fuzz(runs=30, command=("sh", "run.sh"), env=ENVIRONMENT)
        self.build_library("-DFIXED")
        self.replay(0)

    def test_a_missing_file_is_named_until_it_is_back(self):
        self.build_program("-O2")
        (self.work / "jobs.txt").rename(self.work / "gone")
        self.check_undecided("jobs.txt")
        (self.work / "gone").rename(self.work / "jobs.txt")
        self.assertNotIn("undecided", self.fuzz(runs=20, env=ENVIRONMENT)["findings"][0])

    def test_a_changed_variable_is_named_and_no_value_is_stored(self):
        self.build_program("-O2")
        self.check_undecided("BATCH has another value", {"BATCH": "shut"})
        self.check_undecided("BATCH is no longer set", {})
        for path in (self.work / "out").rglob("*"):
            self.assertFalse(path.is_file() and SECRET.encode() in path.read_bytes(), path)

    def test_a_test_that_stops_short_proves_nothing(self):
        for flag, difference in (("-DEARLY_STATUS=3", "fails with status 3"),
                                 ("-DEARLY_STATUS=77", "is skipped"),
                                 ("-DEARLY_STATUS=0", "ran none of the functions")):
            with self.subTest(flag):
                self.build_program(flag)
                self.check_undecided(difference)

    def test_a_changed_input_that_avoids_the_code_proves_nothing(self):
        self.build_program("-O2")
        (self.work / "jobs.txt").write_text("-\n")
        self.check_undecided("no longer calls add")

    def test_a_fix_may_stop_calling_the_code(self):
        self.build_program("-DREPLACED")
        self.replay(0)

    def test_a_finding_that_is_found_again_is_decided(self):
        self.build_program("-O2")
        self.check_undecided("BATCH", {})
        (finding,) = self.fuzz(runs=30, env={"BATCH": "other"})["findings"]
        self.assertNotIn("undecided", finding)

    def test_the_same_build_proves_nothing(self):
        (self.work / "jobs.txt").write_text("0\n")
        self.check_undecided("the very build")

    def test_a_copy_runs_its_own_program_and_library(self):
        first, second = self.work, self.work.with_name("copy")
        shutil.copytree(first, second)
        self.build_library("-DFIXED")
        self.work = second
        self.assertIn(f"ran {second}/program", self.replay(1))
        shutil.rmtree(first)
        self.assertIn(f"ran {second}/program", self.replay(1))
        self.build_library("-DFIXED")
        self.replay(0)


class Astray(Scratch):
    def test_a_short_search_is_no_evidence_once_the_witness_does_not_fit(self):
        self.build("rally.c")
        self.fuzz("--first")
        self.build("rally.c", "-DFIXED")
        self.assertIn("no longer fits the program", self.validate("--time", "1ms", "out", status=2))
        self.assertIn("searched 100 schedules", self.validate("--runs", 100, "out", status=0))


class Inherited(Scratch):
    def test_a_variable_that_ctest_extends_is_not_stored(self):
        self.require("ctest")
        self.build("ledger.c")
        (self.work / "CTestTestfile.cmake").write_text(
            'add_test(t sh -c [[test "$A $B" = "1:$C $C" && exec ./program]])\n'
            "set_tests_properties(t PROPERTIES ENVIRONMENT_MODIFICATION\n"
            '  "A=path_list_prepend:1;B=set:2;B=reset:")\n')
        summary = self.fuzz("--first", "--ctest", ".", command=None, env=dict.fromkeys("ABC", SECRET))
        self.assertNotIn(SECRET, (self.work / "out" / summary["findings"][0]["path"] / "witness").read_text())
        self.run_command(BIN / "conzz-validate", "out", status=1, env=dict.fromkeys("ABC", "other"))


if __name__ == "__main__":
    unittest.main()
