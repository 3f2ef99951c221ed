"""How the benchmark scripts fail: with a cause and a next step, and status 2."""
import argparse
import sys
from collections.abc import Callable


class Trouble(Exception):
    """The job cannot be done. The text gives the cause and, on a second line, the next step."""


def exit_status(parser: argparse.ArgumentParser, job: Callable[[], None]) -> int:
    try:
        job()
    except (Trouble, OSError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 2
    return 0
