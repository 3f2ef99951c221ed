"""Random small programs have just the outcomes that a plain enumerator of each model's axioms gives."""
import json
import os
import random
import unittest

import axioms
from axioms import Operation
from campaign_case import CampaignCase

PROGRAMS = int(os.environ.get("CONZZ_TEST_PROGRAMS", 12))
LOCATIONS = 2
ORDERS = {"load": ("relaxed", "acquire", "seq_cst"), "store": ("relaxed", "release", "seq_cst"),
          "exchange": ("relaxed", "acq_rel", "seq_cst"), "fence": ("acquire", "release", "seq_cst", "seq_cst")}
SHAPES = ((2, 2), (3, 3), (3, 2), (2, 2, 2), (1, 2, 3), (1, 1, 2, 2))

# Given a number and a list of outcomes, it fails if program `number` has one that is listed,
# or with `only`, one that is not.
HARNESS = """
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static atomic_int places[%(locations)d];
static int seen[16];
%(threads)s
static const struct { void *(*threads[5])(void *); int loads; } programs[] = {%(programs)s};
int main(int argc, char **argv) {
    int number = atoi(argv[1]), count = 0, length = 0;
    pthread_t threads[4];
    for (; programs[number].threads[count]; count++)
        pthread_create(&threads[count], NULL, programs[number].threads[count], NULL);
    while (count--)
        pthread_join(threads[count], NULL);
    char outcome[32] = {0};
    for (int i = 0; i < programs[number].loads; i++)
        outcome[length++] = '0' + seen[i];
    for (int i = 0; i < %(locations)d; i++)
        outcome[length++] = '0' + places[i];
    assert(!!strstr(argv[3], outcome) == !strcmp(argv[2], "only"));
}
"""


def random_program(rng):
    values = iter(range(1, 10))
    program = []
    for length in rng.choice(SHAPES):
        first, thread = rng.randrange(LOCATIONS), []
        for i in range(length):
            kind = rng.choice(("store", "store", "load", "exchange") if i == 0 else ("load", "load", "store"))
            if thread and rng.random() < 0.25:
                thread.append(Operation("fence", None, None, rng.choice(ORDERS["fence"])))
            place = (first + i + (rng.random() < 0.15)) % LOCATIONS
            thread.append(Operation(kind, place, None if kind == "load" else next(values), rng.choice(ORDERS[kind])))
        program.append(thread)
    return program


def source_of(programs):
    functions, rows = [], []
    for number, program in enumerate(programs):
        loads = 0
        for index, thread in enumerate(program):
            lines = []
            for kind, place, value, order in thread:
                arguments = [f"&places[{place}]"] * (kind != "fence") + [str(value)] * (value is not None)
                call = "atomic_thread_fence" if kind == "fence" else f"atomic_{kind}_explicit"
                reads = kind in ("load", "exchange")
                lines.append(f"seen[{loads}] = " * reads + f"{call}({', '.join([*arguments, 'memory_order_' + order])});")
                loads += reads
            functions.append(f"static void *t{number}_{index}(void *unused) {{\n" + "\n".join(lines) + "\nreturn unused; }")
        rows.append("{{" + ", ".join(f"t{number}_{index}" for index in range(len(program))) + f"}}, {loads}}}")
    return HARNESS % {"locations": LOCATIONS, "threads": "\n".join(functions), "programs": ", ".join(rows)}


class MemoryModels(CampaignCase):
    def setUp(self):
        super().setUp()
        rng = random.Random(1)
        self.programs = [random_program(rng) for _ in range(PROGRAMS)]
        self.write("litmus.c", source_of(self.programs))
        self.program = self.build(self.folder / "litmus.c", "-O0")
        self.campaigns = 0

    def search(self, status, number, model, rule, outcomes, *options):
        self.campaigns += 1
        self.output = f"out{self.campaigns}"
        listed = " ".join("".join(map(str, outcome)) for outcome in set(outcomes))
        self.fuzz(status, "-o", self.output, "--seed", 1, "--engine", "builtin", "--memory-model", model, *options,
                  "--", self.program, number, rule, listed)
        return self.summary(self.output)

    def test_outcomes_are_those_of_the_axioms(self):
        for number, program in enumerate(self.programs):
            stronger = set()
            for model in ("sc", "x86", "c11"):
                with self.subTest(program=program, model=model):
                    allowed = list(axioms.executions(program, model, LOCATIONS))
                    test = self.search(0, number, model, "only", allowed, "--exhaustive")["tests"][0]
                    self.assertEqual((test["exhausted"], test["exhaustive"]["executions"]), (True, len(allowed)))
                    self.search(0, number, model, "only", allowed, "--strategy", "random,pos", "--runs", 300)
                    # One that no stronger model has must be found, and its witness must replay.
                    for outcome in sorted(set(allowed) - stronger)[-1:]:
                        found = self.search(1, number, model, "never", [outcome], "--exhaustive", "--runs", 400)
                        report = json.loads((self.folder / self.output / found["findings"][0]["path"] /
                                             "finding.json").read_text())
                        self.assertEqual(any(step["type"] == "stale" for step in report["story"]), model != "sc")
                    stronger = set(allowed)


if __name__ == "__main__":
    unittest.main()
