"""Keys must outlive another optimisation level, another LLVM, and edits to other lines."""
import os
import unittest

from support import CLANGS, PassTest, own_frame

SOURCE = """\
volatile int first, second, third, fourth;
static void set(void) {
    first = 1;
    second = 1;
    first = 1;
}
int main() {
    set();
    auto one = [] {
        third = 1;
    };
    auto other = [] {
        third = 1;
    };
    one(), other();
    fourth = 1; fourth = 2;
}
"""


class KeyTest(PassTest):
    def writes(self, text, clang, *flags):
        self.build(self.write("keys.cpp", text), clang, *flags)
        return [event for event in self.record() if event["hook"] == "write" and "variable" in event]

    def line_keys(self, *arguments):
        return [own_frame(event)["line_key"] for event in self.writes(*arguments)]

    def test_line_keys_ignore_the_compiler(self):
        expected = self.line_keys(SOURCE, CLANGS[0], "-O0")
        self.assertEqual((len(expected), len(set(expected))), (7, 6))
        for clang in CLANGS:
            for flags in (["-O0", "-g"], ["-O1"], ["-O3", "-g"]):
                self.assertEqual(self.line_keys(SOURCE, clang, *flags), expected, (clang, flags))

    def test_site_keys_ignore_other_lines_and_indentation(self):
        edited = SOURCE.replace("    ", "\t").replace("{\n", "{\r\n  // A new line.\n\n")
        before, after = ([event["site"]["key"] for event in self.writes(text, CLANGS[-1], "-O2")]
                         for text in (SOURCE, "int unused;\n" + edited))
        self.assertEqual(len(set(before)), 7)
        self.assertEqual(before, after)

    def test_source_that_cannot_be_read_again(self):
        self.cc("-x", "c++", "-", "-o", "program", stdin=SOURCE, cxx=True)
        keys = [own_frame(event)["line_key"] for event in self.record() if event["hook"] == "write" and "variable" in event]
        self.assertEqual(len(set(keys)), 6)

    def test_only_the_toolchains_headers_are_standard(self):
        (self.folder / "usr/include").mkdir(parents=True)
        self.write("usr/include/library.h", "static inline int peek(int *p) { return *p; }")
        source = self.write("main.c", """
            #include <library.h>
            #include <emmintrin.h>
            #include <string.h>
            int cells[4], size = 4;
            int main(void) {
                _mm_storeu_si128((__m128i *)cells, _mm_set1_epi32(size));
                memset(cells, 0, size);
                return peek(&cells[size / 4]) - 4;
            }""")
        self.build(source, CLANGS[-1], "-O1", "-isystem", "usr/include", "-D_FORTIFY_SOURCE=2")
        found = {(os.path.basename(frame["file"]), frame["is_standard"])
                 for event in self.record() if event["site"] for frame in event["site"]["frames"]}
        self.assertLessEqual({("main.c", 0), ("library.h", 0), ("string_fortified.h", 1)}, found)


if __name__ == "__main__":
    unittest.main()
