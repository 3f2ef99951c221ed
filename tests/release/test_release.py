"""What release 0.1.0 (commit 2f547e5) made still opens, replays and runs.

Each test starts from the folder 0.1.0/, as if it had come from another machine. With CONZZ_RELEASE
set (scripts/test-release), the release itself makes it all in place, binary and search state too.
"""
import json
import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "fuzzer"))

import record
from campaign_case import BIN, CampaignCase

RELEASE = os.environ.get("CONZZ_RELEASE")
PRIVATE = BIN.parent / "lib/conzz"
SUITE = ["--suite", "tests.txt"]
KINDS = ["assertion", "crash", "deadlock", "failure", "race", "use-after-free"]
# The ids of the other two could be shared by several bugs, so a later release may refine them.
KINDS_WITH_LASTING_IDS = {"assertion", "deadlock", "race", "use-after-free"}


def fields(value, path=""):
    """The path and JSON type of each field in a value."""
    if isinstance(value, dict):
        return {field for name, member in value.items() for field in fields(member, f"{path}.{name}")}
    if isinstance(value, list):
        return {field for member in value for field in fields(member, f"{path}[]")}
    return {(path, "number" if type(value) in (int, float) else type(value).__name__)}


class ReleaseCase(CampaignCase):
    def setUp(self):
        super().setUp()
        if RELEASE:
            record.record(Path(RELEASE), self.folder)
        else:
            shutil.copytree(HERE / "0.1.0", self.folder, dirs_exist_ok=True)
            shutil.copy(HERE / "bugs.c", self.folder)
            record.run(self.folder, 0, "clang-14", "-pthread", "bugs.s", "near_hooks.s",
                       PRIVATE / "stub/libconzz.so.1", f"-Wl,-rpath,{PRIVATE}/stub", "-o", "bugs")
        self.old = self.summary("suite")
        self.assertEqual(self.kinds("suite"), KINDS)

    def rebuild(self, *flags):
        record.run(self.folder, 0, BIN / "conzz-cc", "-O1", "-pthread", *flags, "bugs.c", "-o", "bugs")

    def kinds(self, output, shelf="findings"):
        return sorted(finding["kind"] for finding in self.summary(output)[shelf])

    def search(self, status, *arguments, runs=900):
        return self.fuzz(status, *record.SEEDED, "--runs", runs, *arguments)

    def validate(self, status, *arguments):
        return self.fuzz(status, *arguments, command="conzz-validate")

    def assert_each_witness_replays(self):
        for output in record.CAMPAIGNS:
            for finding in self.summary(output)["findings"]:
                with self.subTest(finding["title"]):
                    report = self.validate(1, "--exact", f"{output}/{finding['path']}")
                    self.assertIn(f"reproduces: {finding['kind']}", report)

    def assert_ids_last(self, output):
        self.assertEqual(self.kinds(output), KINDS)
        lasting = {finding["id"] for finding in self.old["findings"]
                   if finding["kind"] in KINDS_WITH_LASTING_IDS}
        self.assertLessEqual(lasting, self.finding_ids(output))

    def assert_resumes(self):
        self.search(1, "-o", "suite", *SUITE)
        self.assert_ids_last("suite")
        self.assertEqual(self.kinds("suite", "fixed"), [])
        self.assertGreaterEqual(self.summary("suite")["runs"], self.old["runs"] + 900)
        self.validate(1, "--exact", "suite")

    def assert_baseline_excuses(self, baseline):
        self.search(0, "--baseline", baseline, *SUITE)
        self.assert_ids_last("conzz-out")


class OldProgram(ReleaseCase):
    def test_it_runs_on_its_own_with_todays_stub(self):
        stub = {"LD_LIBRARY_PATH": str(PRIVATE / "stub"), "LD_BIND_NOW": "1"}
        result = subprocess.run(["./bugs", "race"], cwd=self.folder, env=stub, check=True,
                                capture_output=True, text=True)
        self.assertRegex(result.stdout, "^[01] in total\n$")

    def test_its_witnesses_replay(self):
        self.assert_each_witness_replays()

    def test_its_witnesses_replay_on_a_named_program(self):
        (self.folder / "bugs").rename(self.folder / "renamed")
        report = self.validate(1, "--exact", "--quiet", "suite", "--", "./renamed")
        for kind in KINDS:
            self.assertIn(f"reproduces: {kind}", report)

    def test_its_folder_of_one_command_resumes(self):
        old, old_ids = self.summary("lone"), self.finding_ids("lone")
        self.search(1, "-o", "lone", "-i", "seeds", "--", "./bugs", "input", runs=50)
        self.assertEqual(self.finding_ids("lone"), old_ids)
        self.assertGreaterEqual(self.summary("lone")["runs"], old["runs"] + 50)

    def test_its_folder_resumes(self):
        self.assert_resumes()

    def test_its_baseline_excuses_its_bugs(self):
        self.assert_baseline_excuses("suite")

    def test_its_corpus_seeds_a_campaign(self):
        (corpus,) = self.folder.glob("lone/state/*/inputs")
        self.search(1, "--first", "-i", corpus, "--", "./bugs", "input")
        self.assertEqual(self.finding_ids(), self.finding_ids("lone"))

    def test_its_folders_merge(self):
        self.fuzz(1, "--merge", "suite", "lone")
        self.assertEqual(self.finding_ids(), self.finding_ids("suite") | self.finding_ids("lone"))
        self.assertEqual(self.summary()["runs"], self.old["runs"] + self.summary("lone")["runs"])
        page = (self.folder / "conzz-out/report.html").read_text()
        for finding_id in self.finding_ids():
            self.assertIn(finding_id, page)


class RebuiltProgram(ReleaseCase):
    def test_old_witnesses_replay(self):
        self.rebuild()
        self.assert_each_witness_replays()

    def test_an_old_folder_resumes(self):
        self.rebuild()
        self.assert_resumes()

    def test_an_old_baseline_excuses_its_bugs(self):
        self.rebuild()
        self.assert_baseline_excuses("suite")

    def test_an_old_summary_alone_excuses_them_too(self):
        self.rebuild()
        shutil.copy(self.folder / "suite/summary.json", self.folder / "known.json")
        self.assert_baseline_excuses("known.json")

    def test_an_old_baseline_excuses_no_other_bug(self):
        self.rebuild()
        self.search(1, "--baseline", "suite", "--first", "-i", "seeds", "--", "./bugs", "input")

    def test_an_old_baseline_excuses_no_other_bug_behind_its_helper(self):
        self.rebuild("-DNEW_BUG")
        self.search(1, "--baseline", "suite", "--", "./bugs", "helper", runs=300)
        findings = self.summary()["findings"]
        self.assertEqual(sorted(bool(finding.get("baseline")) for finding in findings), [False, True])

    def test_old_findings_can_be_fixed(self):
        self.rebuild("-DFIXED")
        self.validate(0, "--runs", 20, "suite")
        self.search(0, "-o", "suite", *SUITE, runs=300)
        self.assertEqual(self.kinds("suite", "fixed"), KINDS)


class Interface(ReleaseCase):
    def listed(self, name):
        return set((self.folder / name).read_text().splitlines())

    def fields_of(self, output):
        findings = [json.loads(path.read_text())
                    for path in self.folder.glob(f"{output}/findings/*/finding.json")]
        return fields({"summary": self.summary(output), "finding": findings})

    def test_every_hook_is_still_there(self):
        for library in ("stub/libconzz.so.1", "libconzz-runtime.so"):
            self.assertEqual(self.listed("hooks.txt") - record.exported_symbols(PRIVATE / library), set())

    def test_every_option_is_still_there(self):
        self.assertEqual(self.listed("options.txt") - record.offered_options(BIN), set())

    def test_every_json_field_is_still_written(self):
        self.rebuild()
        self.search(1, *SUITE)
        # What these hold depends on the course of the search, or on where the program lies.
        varying = ("strategy_runs.", "_obstacle", ".sources.", ".story[].")
        if os.environ.get("HAS_SHORTCUTS") == "0":
            varying += ("path_runs.",)
        lost = self.fields_of("suite") - self.fields_of("conzz-out")
        self.assertEqual({field for field in lost if not any(part in field[0] for part in varying)},
                         set())


if __name__ == "__main__":
    unittest.main()
