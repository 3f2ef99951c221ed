"""What the end-to-end tests of conzz-fuzz share. CONZZ_BIN names the folder of the commands."""
import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
import uuid
from pathlib import Path

BIN = Path(os.environ["CONZZ_BIN"])
HERE = Path(__file__).resolve().parent
PATIENCE_S = int(os.environ.get("CONZZ_TEST_PATIENCE", "120"))  # Only a failing test waits this long.
_programs = tempfile.TemporaryDirectory(prefix="conzz-programs-")


def marked_lines(source):
    lines = (HERE / "programs" / source).read_text().splitlines()
    return {number for number, line in enumerate(lines, 1) if line.endswith("// RACE")}


def read_or_nothing(path):
    try:
        return path.read_bytes()
    except OSError:
        return b""


def orphaned_segments():
    """System V segments whose creator has ended."""
    rows = [line.split() for line in Path("/proc/sysvipc/shm").read_text().splitlines()[1:]]
    return {row[1] for row in rows if not Path("/proc", row[4]).exists()}


class CampaignCase(unittest.TestCase):
    """Works in a folder with a space in its name, and checks that nothing is left behind."""

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="conzz test-"))
        self.addCleanup(shutil.rmtree, self.folder)
        # Every process that a campaign starts inherits PATH, so this mark tells which are ours.
        self.mark = f"/no/such/folder/{uuid.uuid4()}"
        self.environment = {**os.environ, "PATH": f"{os.environ['PATH']}:{self.mark}"}
        self.segments = orphaned_segments()
        self.has_killed = False

    def tearDown(self):
        if self.has_killed:  # What outlives kill -9 ends by itself, a moment later.
            self.wait_until(lambda: not self.processes())
        self.assertEqual(self.processes(), {})
        self.wait_until(lambda: not orphaned_segments() - self.segments)

    def processes(self):
        """The names of this test's live processes, by id."""
        return {int(entry.name): read_or_nothing(entry / "comm").decode().strip()
                for entry in Path("/proc").iterdir()
                if entry.name.isdigit() and self.mark.encode() in read_or_nothing(entry / "environ")}

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not (result := condition()):
            self.assertLess(time.monotonic(), deadline, f"gave up waiting; alive: {self.processes()}")
            time.sleep(0.01)
        return result

    def build(self, source, *flags, name=None):
        """Puts an instrumented program in the folder, and returns its relative path."""
        cached = Path(_programs.name) / uuid.uuid5(uuid.NAMESPACE_URL, repr((source, flags))).hex
        if not cached.exists():
            subprocess.run([BIN / "conzz-cc", "-O1", "-pthread", *flags,
                            HERE / "programs" / source, "-o", cached], check=True)
        program = self.folder / (name or Path(source).stem)
        program.unlink(missing_ok=True)
        shutil.copy(cached, program)
        return f"./{program.name}"

    def write(self, name, text, mode=0o644):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        path.chmod(mode)

    def start(self, *arguments, command="conzz-fuzz", **settings):
        settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": self.environment,
                    **settings}
        process = subprocess.Popen([BIN / command, *map(str, arguments)], cwd=self.folder,
                                   stdin=subprocess.DEVNULL, encoding="utf-8", **settings)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, *statuses):
        """Checks the exit status, and returns all that was printed."""
        output = "".join(part or "" for part in process.communicate(timeout=PATIENCE_S))
        self.assertIn(process.returncode, statuses, output)
        return output

    def fuzz(self, status, *arguments, **settings):
        return self.finish(self.start(*arguments, **settings), status)

    def refused(self, message, *arguments, **settings):
        """Checks for status 2 with the cause, and a next step below it."""
        output = self.fuzz(2, *arguments, **settings)
        self.assertRegex(output, f"(?s)conzz: error: .*{message}")
        self.assertRegex(output, r"(?s)conzz: error: .*\n  \S")

    def summary(self, output="conzz-out"):
        return json.loads((self.folder / output / "summary.json").read_text())

    def summary_so_far(self, output="conzz-out"):
        return self.summary(output) if (self.folder / output / "summary.json").exists() else {}

    def finding_ids(self, output="conzz-out"):
        return {finding["id"] for finding in self.summary(output)["findings"]}

    def assert_race_at_marks(self, source, output="conzz-out"):
        finding = self.summary(output)["findings"][0]
        self.assertEqual(finding["kind"], "race")
        self.assertEqual({place["line"] for place in finding["locations"][:2]}, marked_lines(source))
        self.fuzz(1, "--exact", f"{output}/{finding['path']}", command="conzz-validate")
        return finding
