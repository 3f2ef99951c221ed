"""Holds the table in docs/limits.md to common/format/limits/*.def, and to the tests that exist."""
import json
import os
import re
import subprocess
import tempfile
import unittest
from collections import namedtuple
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
Row = namedtuple("Row", "what value name told tests")
Limit = namedtuple("Limit", "id name consequence")


def read_rows():
    """Those of the one table, without its head and the headings within it."""
    (table,) = re.findall(r"(?:^\|.*\n)+", (SOURCE / "docs/limits.md").read_text(), re.M)
    rows = [Row(*(cell.strip() for cell in line.split("|")[1:-1])) for line in table.splitlines()[2:]]
    return [row for row in rows if any(row[1:])]


def read_limits():
    text = "".join(path.read_text() for path in (SOURCE / "common/format/limits").glob("*.def"))
    return [Limit(identifier, name, "".join(re.findall(r'"(.*?)"', strings)))
            for identifier, name, strings in re.findall(r'^LIMIT\((\w+),\s*"(\w+)",(.*?")\)$', text, re.M | re.S)]


def read_commands():
    """Of each test, by name. Asked from another folder, so that the running ctest keeps its logs."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "CTestTestfile.cmake").write_text(f"subdirs([==[{os.environ['CONZZ_BUILD_DIR']}]==])\n")
        listing = subprocess.check_output([os.environ["CTEST"], "--show-only=json-v1"], cwd=folder)
    return {test["name"]: test.get("command", []) for test in json.loads(listing)["tests"]}


class Table(unittest.TestCase):
    def test_the_named_rows_are_the_limits_and_say_what_they_say(self):
        self.assertCountEqual([(row.name, row.told) for row in read_rows() if row.name],
                              [(f"`{limit.name}`", limit.consequence) for limit in read_limits()])

    def test_each_limit_is_counted_somewhere(self):
        code = "".join(path.read_text() for part in ("checker", "common", "fuzzer", "runtime")
                       for path in (SOURCE / part).rglob("*.[ch]"))
        self.assertEqual([limit.id for limit in read_limits() if not re.search(rf"\bLIMIT_{limit.id}\b", code)], [])

    def test_each_row_is_whole_and_has_tests_that_exist(self):
        commands = read_commands()
        for row in read_rows():
            with self.subTest(row.what):
                tests = re.findall(r"`(.+?)`(?: \((.+?)\))?", row.tests)
                self.assertTrue(row.value and row.told and tests)
                for test, cases in tests:
                    self.assertTrue(test in commands, f"there is no test {test}")
                    files = [Path(word).read_bytes() for word in commands[test] if os.path.isfile(word)]
                    for case in re.findall(r"\w+", cases):
                        self.assertTrue(any(case.encode() in text for text in files), f"{test} has no {case}")


if __name__ == "__main__":
    unittest.main()
