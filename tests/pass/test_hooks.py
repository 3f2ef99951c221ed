"""Each file in programs/ says which hooks its lines must call, in `// HOOKS:` comments.

A comment lists all that its line does, apart from entries, in any order:
  read NAME FROM-TO, write NAME FROM-TO    the bytes of a global that the hooks name, all together
  load, store, update, compare, fence      with the memory orders, and the global's bytes
  swapped, unswapped, quantum, spin, assembly, and the boundaries inside, outside and unknown
`-O0:` or `-O2:` before an item ties it to that level. Lines without a comment are not checked.
"""
import re
import unittest
from collections import defaultdict
from pathlib import Path

from support import CLANGS, PROGRAMS, PassTest, own_frame

ATOMIC_KINDS = {5: "load", 6: "store", 7: "update", 8: "compare", 9: "fence"}
ORDERS = {0: "relaxed", 1: "acquire", 2: "release", 3: "acq_rel", 7: "seq_cst"}
FULL_BODY_HOOKS = {"read", "write", "inside", "outside", "unknown"}
VPTR, IN_LIBC, AFTERWARDS = 1, 2, 4


def ranges(offsets):
    starts = sorted(n for n in offsets if n - 1 not in offsets)
    ends = sorted(n + 1 for n in offsets if n + 1 not in offsets)
    return " ".join(f"{start}-{end}" for start, end in zip(starts, ends))


def describe(events):
    items, touched = set(), defaultdict(set)
    for event in events:
        hook, site = event["hook"], event["site"]
        if hook in ("atomic", "fence"):
            orders = [site["order"]] + [site["failure_order"]] * (site["kind"] == 8)
            hook = " ".join([ATOMIC_KINDS[site["kind"]], *(ORDERS[order] for order in orders)])
        if event["hook"] in ("read", "write", "atomic"):
            if event["size"]:
                start = event.get("offset", 0)
                touched[f"{hook} {event.get('variable', '?')}"] |= set(range(start, start + event["size"]))
        elif hook not in ("enter", "edges"):
            items.add(hook)
    return items | {f"{what} {ranges(offsets)}" for what, offsets in touched.items()}


def expectations(source, level):
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if found := re.search(r"// HOOKS:(.*)", line):
            items = [item.strip().removeprefix(f"{level}: ") for item in found[1].split(",")]
            yield number, {item for item in items if item and item != "none" and not item.startswith("-O")}


def in_function(events, name, *hooks):
    return [e for e in events if e["hook"] in hooks and own_frame(e) and name in own_frame(e)["function"]]


def schedule(events):
    """What must be the same in both bodies. A miss in the cache depends on the context's value."""
    return [e for e in events if e["hook"] not in FULL_BODY_HOOKS | {"enter", "edges"}]


class HookTest(PassTest):
    def check_program(self, name, check_more=lambda events, light, level: None):
        source = PROGRAMS / name
        for clang in CLANGS:
            for level, debug in (("-O0", "-g"), ("-O2", "-g0")):
                with self.subTest(clang=clang, level=level):
                    self.build(source, clang, level, debug)
                    self.run_quietly("./program")
                    events, light = self.record(), self.record(RECORDER_LIGHT="1")
                    by_line = defaultdict(list)
                    for event in filter(own_frame, events):
                        if own_frame(event)["file"] == str(source):
                            by_line[own_frame(event)["line"]].append(event)
                    expected = dict(expectations(source, level))
                    self.assertEqual({n: (describe(by_line[n]), items) for n, items in expected.items()
                                      if describe(by_line[n]) != items}, {})
                    self.assertEqual(schedule(light), schedule(events))
                    self.assertEqual({e["hook"] for e in light if own_frame(e)
                                      and "uncloned" not in own_frame(e)["function"]} & FULL_BODY_HOOKS, set())
                    self.assertEqual(events[0]["hook"], "load")
                    self.assertEqual(events[-1], {"hook": "unload", "size": 0, "site": None})
                    check_more(events, light, level)

    def test_accesses(self):
        def check(events, light, level):
            if level == "-O2":
                self.assertLessEqual(len(in_function(events, "sweep_up", "write")), 8)
                self.assertLessEqual(len(in_function(events, "sweep_down", "read")), 8)
        self.check_program("accesses.c", check)

    def test_libc(self):
        def check(events, light, level):
            flags = {e["site"]["callee"]: e["site"]["flags"] for e in events if e["hook"] == "write"}
            self.assertEqual(flags["strcpy"], IN_LIBC)
            self.assertEqual(flags["read"], IN_LIBC | AFTERWARDS)
        self.check_program("libc.c", check)

    def test_atomics(self):
        self.check_program("atomics.c")

    def test_control_flow(self):
        def check(events, light, level):
            self.assertEqual(len(in_function(events, "hundred_laps", "quantum")), 10)
            self.assertEqual(len(in_function(events, "called_in_loop", "enter")), 1)
            callers = [e["caller"]["callee"] for e in in_function(events, "by_size", "enter")]
            self.assertEqual(set(callers), {"qsort"})
            for run in (events, light):
                sides = [e["size"] for name in ("takes_left", "takes_right", "takes_both")
                         for e in in_function(run, name, "edges")[:1]]
                self.assertEqual(sides[0] & sides[1], 0)
                self.assertEqual(sides[0] | sides[1], sides[2])
                self.assertTrue(all(sides))
        self.check_program("control_flow.c", check)

    def test_cxx(self):
        def check(events, light, level):
            stores = [e["size"] for e in events if e["hook"] == "write" and e["site"]["flags"] & VPTR
                      and "D2Ev" in own_frame(e)["function"]]
            self.assertEqual(stores, [0, 8])
            files = {frame["file"]: frame["is_standard"] for e in events if e["site"]
                     for frame in e["site"]["frames"]}
            self.assertEqual(files.pop(str(PROGRAMS / "objects.cpp")), 0)
            self.assertEqual(set(files.values()), {1})
        self.check_program("objects.cpp", check)

    def test_masked_stores_name_only_their_lanes(self):
        if " avx2 " not in Path("/proc/cpuinfo").read_text():
            self.skipTest("needs AVX2")
        source = self.write("masked.c", """
            int cells[64], wanted[64] = {[3] = 1, [40] = 1};
            __attribute__((noinline)) void mark(void) { for (int i = 0; i < 64; i++) if (wanted[i]) cells[i] = i; }
            int main(void) { mark(); }""")
        for clang in CLANGS:
            self.assertIn("llvm.masked.store",
                          self.cc(source, "-O2", "-mavx2", "-S", "-emit-llvm", "-o-", clang=clang))
            self.build(source, clang, "-O2", "-mavx2")
            self.assertEqual(describe(in_function(self.record(), "mark", "write")), {"write cells 12-16 160-164"})


if __name__ == "__main__":
    unittest.main()
