"""Builds the programs beside this file in a scratch folder, and runs conzz on them."""
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BIN = Path(os.environ["CONZZ_BIN"])


def marked_lines(name, mark):
    lines = (HERE / "programs" / name).read_text().splitlines()
    return [number for number, line in enumerate(lines, 1) if f"// {mark}" in line]


class Scratch(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="conzz test ")
        self.addCleanup(folder.cleanup)
        self.work = Path(folder.name).resolve()

    def run_command(self, *words, status=0, env=None, cwd=None):
        environment = {name: value for name, value in os.environ.items() if name != "TSAN_OPTIONS"}
        result = subprocess.run([str(word) for word in words], cwd=cwd or self.work, text=True,
                                env={**environment, **(env or {})}, errors="replace", timeout=120,
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT)
        if status is not None:
            self.assertEqual(result.returncode, status, result.stdout)
        return result.stdout

    def build(self, name, *flags, lines_above=0, output="program"):
        (self.work / name).write_text("\n" * lines_above + (HERE / "programs" / name).read_text())
        compiler = "conzz-c++" if name.endswith(".cpp") else "conzz-cc"
        self.run_command(BIN / compiler, "-g", "-O1", "-pthread", *flags, name, "-o", output)

    def fuzz(self, *options, command=("./program",), runs=400, status=1, out="out", env=None):
        self.printed = self.run_command(BIN / "conzz-fuzz", "-o", out, "--engine", "builtin",
                                        "--seed", 1, "--runs", runs, *options,
                                        *(["--", *command] if command else []),
                                        status=status, env=env)
        return json.loads((self.work / out / "summary.json").read_text()) if status != 2 else None

    def find(self, name, kind, *options):
        """Returns the first finding of a kind in a program, in full, and its folder."""
        self.build(name)
        folder = self.work / "out" / self.fuzz("--first", "--only", kind, *options)["findings"][0]["path"]
        return json.loads((folder / "finding.json").read_text()), folder

    def validate(self, *words, status):
        return self.run_command(BIN / "conzz-validate", *words, status=status)

    def require(self, program):
        found = shutil.which(program)
        if not found:
            self.skipTest(f"{program} is not installed")
        return found
