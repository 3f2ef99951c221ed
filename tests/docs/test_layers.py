"""The source keeps to its layers, and scripts/check_layers.py notices each way of leaving them."""
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(SOURCE / "scripts"))
from check_layers import find_faults  # noqa: E402

ORDER = "common/base common/format runtime/low runtime/high checker"


class Layers(unittest.TestCase):
    def faults_with(self, name, header):
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for folder in [*ORDER.split(), "scripts", Path(name).parent]:
            (root / folder).mkdir(parents=True, exist_ok=True)
        (root / "scripts/layers.txt").write_text(ORDER)
        (root / name).write_text(f'#include "{header}"\n')
        return find_faults(root)

    def test_the_source_has_no_fault(self):
        self.assertEqual(find_faults(SOURCE), [])

    def test_includes_may_point_down(self):
        self.assertEqual(self.faults_with("runtime/high/a.c", "runtime/low/b.h"), [])
        self.assertEqual(self.faults_with("runtime/low/a.c", "common/format/b.h"), [])

    def test_each_other_include_is_named(self):
        for name, header in (("runtime/low/a.h", "runtime/high/b.h"), ("runtime/low/a.c", "common/base/b.h"),
                             ("checker/a.c", "runtime/low/b.h"), ("runtime/low/a.c", "../high/b.h"),
                             ("runtime/new/a.c", "runtime/low/b.h")):
            (fault,) = self.faults_with(name, header)
            self.assertTrue(fault.startswith(name), fault)


if __name__ == "__main__":
    unittest.main()
