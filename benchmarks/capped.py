"""Runs somebody else's program with no network but loopback, and under a cap on memory and time."""
import contextlib
import json
import os
import resource
import shutil
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from campaigns import adopt_orphans
from trouble import Trouble

POLL_SECONDS = 0.5


@dataclass
class Ending:
    status: int
    cpu_seconds: float  # Of the command and all its descendants.
    cap: str  # "time" or "memory" if that cap ended it, else "".


def on_loopback(command: list[str]) -> list[str]:
    """Inside a network namespace of its own."""
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    return ["unshare", "--net", *as_root, "sh", "-c", 'ip link set lo up && exec "$@"', "-", *command]


def check_namespaces() -> None:
    result = subprocess.run(on_loopback(["true"]), text=True, capture_output=True, check=False)
    if result.returncode != 0:
        raise Trouble(f"cannot make a network namespace: {result.stderr.strip()}\n"
                      "  allow user namespaces, or run as root with CAP_SYS_ADMIN")


def descendants(pid: int) -> list[int]:
    children = []
    with contextlib.suppress(OSError):  # It has just ended.
        for task in Path(f"/proc/{pid}/task").iterdir():
            with contextlib.suppress(OSError):
                children += [int(child) for child in (task / "children").read_text().split()]
    return [each for child in children for each in (child, *descendants(child))]


def resident_bytes(pid: int) -> int:
    try:
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * resource.getpagesize()
    except OSError:
        return 0


def end_descendants(process: subprocess.Popen[bytes]) -> None:
    """This script adopts orphans, so these are all the processes that the command started, and no others."""
    while pids := descendants(os.getpid()):
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        process.wait()
        with contextlib.suppress(ChildProcessError):
            os.wait()


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_capped(command: list[str], folder: Path, settings: dict[str, str], log: Path, seconds: float,
               memory_bytes: float) -> Ending:
    """The memory is what all the command's processes have resident together. The caller has no other children."""
    check_namespaces()
    adopt_orphans()
    before, deadline, cap = children_cpu_seconds(), time.monotonic() + seconds, ""
    with log.open("wb") as output:
        process = subprocess.Popen(on_loopback(command), cwd=folder, env={**os.environ, **settings},
                                   stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.STDOUT,
                                   start_new_session=True)
    try:
        while not cap and process.poll() is None:
            if sum(map(resident_bytes, descendants(os.getpid()))) > memory_bytes:
                cap = "memory"
            elif time.monotonic() > deadline:
                cap = "time"
            else:
                time.sleep(POLL_SECONDS)
    finally:
        end_descendants(process)
    return Ending(process.wait(), children_cpu_seconds() - before, cap)


def run_campaign(bin_dir: Path, folder: Path, seconds: int, memory_bytes: float, *options: str) -> dict[str, Any]:
    """A new one on `folder`/program, into `folder`/out. Returns its summary."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    command = [str(bin_dir / "conzz-fuzz"), "-o", "out", "--time", f"{seconds}s", *options, "--", "./program"]
    if run_capped(command, folder, {}, folder / "campaign.log", 2 * seconds + 60, memory_bytes).status not in (0, 1):
        raise Trouble(f"the campaign in {folder} failed\n  see campaign.log there")
    summary: dict[str, Any] = json.loads((folder / "out/summary.json").read_text())
    return summary
