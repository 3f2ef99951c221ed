"""--race-rules."""
import unittest

from campaign_case import CampaignCase

# The rules under which each conflict is a race.
RACES = {"marked": "c11", "word_write": "c11 volatile", "data_race": "c11 volatile", "disabled": "c11 volatile",
         "seqcount": "c11 volatile", "same_value": "c11 volatile", "plain_read": "c11 volatile kernel",
         "increment": "c11 volatile kernel", "after_seqcount": "c11 volatile kernel"}


class RaceRules(CampaignCase):
    def test_each_set_of_rules_excuses_its_own_conflicts(self):
        for level in ("-fno-inline", "-O2"):
            program = self.build("kernel_rules.c", level)
            for name, strict in RACES.items():
                for rules in ("c11", "volatile", "kernel") if level == "-O2" else ("kernel",):
                    with self.subTest(name, rules=rules, level=level):
                        self.fuzz(int(rules in strict), "-o", level + name + rules, "--race-rules", rules, "--runs", 60,
                                  "--first", "--seed", 1, "--engine", "builtin", "--", program, name)

    def test_a_witness_replays_under_its_own_rules(self):
        program = self.build("kernel_rules.c", "-O2")
        self.fuzz(1, "--race-rules", "kernel", "--first", "--", program, "plain_read")
        self.fuzz(1, "conzz-out", command="conzz-validate")
        self.build("kernel_rules.c", "-O2", "-DFIXED")
        self.fuzz(0, "--runs", 100, "conzz-out", command="conzz-validate")

    def test_unknown_rules_and_a_proof_are_refused(self):
        program = self.build("kernel_rules.c", "-O2")
        self.refused("linux", "--race-rules", "linux", "--", program, "marked")
        self.refused("--race-rules", "--race-rules", "kernel", "--exhaustive", "--", program, "marked")


if __name__ == "__main__":
    unittest.main()
