"""One id for one bug: ids, titles and groups look past helpers to the caller at fault."""
import unittest

from support import Scratch


class Helpers(Scratch):
    def culprits(self, mode, **options):
        self.summary = self.fuzz(command=("./program", mode), **options)
        return sorted(finding["title"].rpartition(" in ")[2] for finding in self.summary["findings"])

    def ids(self):
        return {finding["id"] for finding in self.summary["findings"]}

    def check_pairs(self, program, expected):
        ids = {}
        for level in "-O0", "-O2":
            self.build(program, level)
            for mode, culprits in expected.items():
                with self.subTest(level=level, mode=mode):
                    self.assertEqual(self.culprits(mode, out=mode + level), culprits)
                    self.assertEqual(len(self.summary["groups"]), len(culprits))
                    self.assertEqual(ids.setdefault(mode, self.ids()), self.ids())

    def test_functions(self):
        self.check_pairs("plumbing.c", {
            "parser": ["parse from set_height", "parse from set_width"],
            "check": ["enter", "take_turn"],
            "free": ["drop_label", "drop_name"],
            "owner": ["deposit"]})

    def test_classes(self):
        self.build("plumbing.cpp", "-O2")
        for mode, pairs in {"guard": [["cancel", "submit"], ["insert", "update"]],
                            "cell": [["descend", "show_depth"], ["raise_limit", "show_limit"]]}.items():
            found = sorted(sorted(names.split(" and ")) for names in self.culprits(mode, out=mode))
            self.assertEqual(found, pairs)

    def test_a_long_function_is_no_helper(self):
        self.build("plumbing.c", "-DLONG_HELPER")
        self.assertEqual(self.culprits("check"), ["expect_at_length"])

    def test_fixing_one_leaves_the_other(self):
        for mode, left in ("parser", "parse from set_height"), ("check", "take_turn"):
            with self.subTest(mode):
                self.build("plumbing.c")
                self.culprits(mode, out=mode)
                self.build("plumbing.c", "-DIS_FIRST_FIXED=1")
                self.assertIn("1 reproduces, 1 does not", self.validate("--runs", 50, mode, status=1))
                self.assertEqual(self.culprits(mode, out=mode, runs=50), [left])
                self.assertEqual(len(self.summary["fixed"]), 1)

    def test_a_baseline_excuses_only_its_own(self):
        self.build("plumbing.c", "-DIS_FIRST_FIXED=1")
        command = ("./program", "check")
        self.fuzz(command=command, out="known")
        self.fuzz("--baseline", "known", command=command, out="same", status=0)
        self.build("plumbing.c")
        new = [finding["title"] for finding in self.fuzz("--baseline", "known", command=command)["findings"]
               if not finding.get("baseline")]
        self.assertEqual(new, ["crash in enter"])


class Failures(Scratch):
    def test_each_failing_case_is_one_finding(self):
        self.build("flaky_cases.c")
        before = {finding["title"].split(" - ")[1].split(":")[0]: finding["id"]
                  for finding in self.fuzz(runs=800)["findings"]}
        self.assertEqual(sorted(before), ["early start", "lost update"])
        self.assertEqual(len(list((self.work / "out/findings").iterdir())), 2)
        self.build("flaky_cases.c", "-DFIXED", lines_above=3)
        after = self.fuzz(runs=100)
        self.assertEqual([finding["id"] for finding in after["findings"]], [before["early start"]])
        self.assertEqual([finding["id"] for finding in after["fixed"]], [before["lost update"]])

    def test_too_many_ways_to_fail_are_counted(self):
        self.build("many_complaints.c")
        summary = self.fuzz(runs=3000)
        self.assertIn("failures", summary["tests"][0]["limits"])
        self.assertIn("failed in more ways", self.printed)


if __name__ == "__main__":
    unittest.main()
