#!/usr/bin/env python3
"""Holds every #include between two folders to the order in scripts/layers.txt."""
import re
import sys
from pathlib import Path

ORDER_FILE = "scripts/layers.txt"
SOURCE_SUFFIXES = {".c", ".cpp", ".def", ".h", ".S"}


def read_order(root: Path) -> list[str]:
    lines = (root / ORDER_FILE).read_text().splitlines()
    return [folder for line in lines for folder in line.partition("#")[0].split()]


def may_use(folder: str, other: str, order: list[str]) -> bool:
    part, other_part = folder.split("/")[0], other.split("/")[0]
    if part != other_part and part in ("runtime", "pass"):
        return other.startswith("common/format")
    if part != other_part and other_part in ("runtime", "pass"):
        return False
    return order.index(other) <= order.index(folder)


def find_faults(root: Path) -> list[str]:
    order = read_order(root)
    faults = [f"{ORDER_FILE}: there is no folder {folder}"
              for folder in order if not (root / folder).is_dir()]
    for part in sorted({folder.split("/")[0] for folder in order}):
        for path in sorted((root / part).rglob("*")):
            if path.suffix not in SOURCE_SUFFIXES:
                continue
            name = path.relative_to(root)
            folder = str(name.parent)
            if folder not in order:
                faults.append(f"{name}: give {folder} its place in {ORDER_FILE}")
                continue
            for header in re.findall(r'^\s*#\s*include "(.+)"', path.read_text(), re.M):
                other = str(Path(header).parent)
                if other not in order:
                    faults.append(f"{name}: include {header} by its path from the root")
                elif not may_use(folder, other, order):
                    faults.append(f"{name}: {folder} may not include {header}")
    return faults


if __name__ == "__main__":
    found = find_faults(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[1])
    sys.exit("\n".join(found) or None)
