"""conzz-cc must stand in for clang on every kind of command line, and add no warning."""
import os
import re
import shutil
import unittest

from support import BIN, CLANGS, PassTest

LIBRARY = "int total; int add(int n) { return total += n; }\n"
MAIN = "int add(int); int main(void) { return add(3) - 3; }\n"


class WrapperTest(PassTest):
    def setUp(self):
        super().setUp()
        self.write("library.c", LIBRARY)
        self.write("main.c", MAIN)

    def assert_instrumented(self):
        self.run_quietly("./program")
        writes = [event for event in self.record() if event["hook"] == "write"]
        self.assertEqual([(e["variable"], e["site"]["frames"][0]["line"]) for e in writes], [("total", 1)])

    def test_ways_to_build(self):
        self.write("compile.rsp", "-c\n'library.c' -o \"the library.o\" -g -g0 -fsanitize=thread")
        self.write("link.rsp", r"main.c the\ library.o @more.rsp")
        self.write("more.rsp", "-fsanitize=thread -o program")
        self.write("marked.rsp", "\ufeff-c library.c")
        ways = [
            ["-c library.c", "-c main.c", "library.o main.o -o program"],
            ["-O2 -g0 -x c library.c main.c -o program"],
            ["-O2 -shared -fPIC -Wl,-z,defs library.c -o libsum.so", "main.c -L. -lsum -Wl,-rpath,$ORIGIN -o program"],
            ["-c library.c", "-r library.o -o all.o", "-nostdlib -no-pie -Wl,-r all.o -o more.o", "main.c more.o -o program"],
            ["-E library.c -o library.i", "-S library.i -o library.s", "-c library.s", "library.o main.c -o program"],
            ["-O2 -flto=thin -c library.c", "-O2 -flto library.o main.c -o program"],
            ["-flto -fvirtual-function-elimination library.c main.c -o program"],
            ["-O2 -c -emit-llvm library.c", "library.bc main.c -o program"],
            ["-O2 -ffunction-sections -fdata-sections -Wl,--gc-sections,--as-needed library.c main.c -o program"],
            ["-fno-pic -no-pie -fsanitize=thread library.c main.c -o program"],
            ["@compile.rsp", "@link.rsp"],
            ["-o program -- library.c main.c"],
            ["-femulated-tls -target x86_64-linux-gnu @marked.rsp", "library.o main.c -o program"],
            ["-fsanitize=thread -mllvm -tsan-instrument-atomics=0 -c library.c", "library.o main.c -o program"],
        ]
        for clang in CLANGS:
            for lines in ways:
                with self.subTest(clang=clang, lines=lines):
                    for line in lines:
                        self.cc(*line.split(), clang=clang)
                    self.assert_instrumented()
                    (self.folder / "program").unlink()

    def test_static_link(self):
        self.cc("-static", "library.c", "main.c", "-o", "program")
        self.run_quietly("./program")

    def test_libfuzzer_harness_gets_a_main(self):
        self.write("main.c", "int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { return 0; }")
        self.cc("-fsanitize=fuzzer-no-link", "-c", "library.c")
        self.cc("-fsanitize=thread,fuzzer", "library.o", "main.c", "-o", "program")
        self.run_quietly("./program", stdin="input")

    def test_lines_that_link_nothing(self):
        self.write("empty.S", "#define NOTHING\n.text\n")
        self.write("header.h", "int add(int);\n")
        for clang in CLANGS:
            for line in ("--version", "-dumpmachine", "-print-search-dirs", "-M main.c", "-MM -MF deps main.c",
                         "-fsyntax-only main.c", "-c empty.S", "header.h", "-x c-header header.h -o made.pch",
                         "--language c-header main.c -o made.pch", "-target bpf -O2 -S main.c -o-"):
                self.assertEqual(self.cc(*line.split(), clang=clang), self.run_quietly(clang, *line.split()))
            for line in ("-v", "", "-o out", "main.c -o"):
                ours = self.attempt(BIN / "conzz-cc", *line.split(), CONZZ_CLANG=clang)
                self.assertEqual(ours.returncode, self.attempt(clang, *line.split()).returncode, line)

    def test_keeps_the_users_debug_information(self):
        self.assertIn("DIGlobalVariable", self.cc("-g", "-S", "-emit-llvm", "library.c", "-o-"))
        self.assertNotIn("DIGlobalVariable", self.cc("-S", "-emit-llvm", "library.c", "-o-"))

    def test_annotations_link(self):
        self.write("main.c", """
            #if !__has_feature(thread_sanitizer)
            #error
            #endif
            void __tsan_acquire(void *), AnnotateHappensBefore(const char *, int, void *), *__tsan_create_fiber(unsigned);
            int main(void) { __tsan_acquire(0); AnnotateHappensBefore("", 1, 0); return !__tsan_create_fiber(0); }""")
        self.cc("main.c", "-o", "program")
        self.run_quietly("./program")

    def test_all_that_the_sanitizers_headers_declare_links(self):
        headers = "tsan_interface tsan_interface_atomic allocator_interface coverage_interface linux_syscall_hooks"
        includes = "".join(f"#include <sanitizer/{name}.h>\n" for name in headers.split())
        programs_own = re.compile(r"_hook(_|$)|_default_|__tsan_on_")
        for clang in CLANGS:
            declared = set(re.findall(r"\b(__(?:tsan|sanitizer)_\w+) *\(", self.cc("-E", "-xc", "-", stdin=includes, clang=clang)))
            names = sorted(name for name in declared if not programs_own.search(name))
            self.assertIn("__tsan_atomic128_fetch_nand", names)
            self.write("main.c", f"{includes}void *all[] = {{{', '.join(names)}}}; int main(void) {{}}")
            for flags in ([], ["-static"]):
                self.cc("main.c", *flags, "-o", "program", clang=clang)
                self.run_quietly("./program")

    def test_ignore_list(self):
        self.write("other.c", "int hits; void hit(void) { hits++; }")
        self.write("main.c", "void hit(void); int add(int); int main(void) { hit(); return add(3) - 3; }")
        self.write("ignored", "fun:hit\n")
        for clang in CLANGS:
            self.cc("-fsanitize=thread", "-fsanitize-ignorelist=ignored", "other.c", "library.c", "main.c", "-o", "program",
                    clang=clang)
            self.assert_instrumented()

    def test_leak_sanitizer_is_absorbed(self):
        self.write("main.c", """
            #include <sanitizer/lsan_interface.h>
            int add(int);
            int main(void) { __lsan_disable(); return add(3) - 3 + __lsan_do_recoverable_leak_check(); }""")
        self.cc("-fsanitize=leak", "library.c", "main.c", "-o", "program")
        self.assert_instrumented()
        self.assertNotIn("__lsan_init", self.run_quietly("nm", "program"))

    @unittest.skipUnless(shutil.which("ccache") and len(CLANGS) > 1, "needs ccache and two clangs")
    def test_ccache_tells_compilers_apart(self):
        os.utime(self.folder / "library.c", (0, 0))  # ccache distrusts a new file.
        cache = {"CCACHE_DIR": str(self.folder / "cache"), "CCACHE_SLOPPINESS": "include_file_ctime"}
        for clang in CLANGS * 2:
            self.run_quietly("ccache", BIN / "conzz-cc", "-Wall", "-Werror", "-c", "library.c", CONZZ_CLANG=clang, **cache)
            self.assertIn(f"clang version {clang[6:]}.".encode(), (self.folder / "library.o").read_bytes())
        self.assertIn("\npreprocessed_cache_hit\t2\n", self.run_quietly("ccache", "--print-stats", **cache))

    def test_default_suppressions_can_be_looked_up(self):
        self.write("main.c", """
            #include <dlfcn.h>
            const char *__tsan_default_suppressions(void) { return "race:main"; }
            int main(void) { return !dlsym(dlopen(0, RTLD_NOW), "__tsan_default_suppressions"); }""")
        self.cc("main.c", "-ldl", "-o", "program")
        self.run_quietly("./program")

    def test_beside_other_sanitizers(self):
        self.write("main.c", """
            #include <stdlib.h>
            int main(int count, char **words) { char *volatile p = calloc(1, 4); return count > 1 ? p[4] : (free(p), 0); }""")
        if self.attempt(CLANGS[-1], "-fsanitize=address", "main.c").returncode:
            self.skipTest("needs clang's sanitizer runtimes")
        self.cc("-O1", "-fsanitize=address,undefined", "main.c", "-o", "program")
        self.run_quietly("./program", ASAN_OPTIONS="detect_leaks=0")
        self.assertIn("heap-buffer-overflow", self.attempt("./program", "overflow", ASAN_OPTIONS="symbolize=0").stderr)

    def test_discarded_comdat_groups(self):
        shared = """
            int next();
            inline int once = next();
            template <class T> struct Box { static inline T kept = next(); };
            inline int count() { static int calls; return ++calls + Box<int>::kept + once; }
        """
        self.write("one.cpp", shared + "int next() { return 1; } int other() { return count(); }")
        self.write("two.cpp", shared + "int other(); int main() { return count() + other() - 7; }")
        for clang in CLANGS:
            self.cc("-std=c++17", "-ffunction-sections", "-Wl,--gc-sections", "one.cpp", "two.cpp", "-o", "program",
                    clang=clang, cxx=True)
            self.record()

    def test_moved_to_a_path_with_spaces(self):
        (self.folder / "bin").mkdir()
        shutil.copy(BIN / "conzz-cc", self.folder / "bin")
        shutil.copytree(BIN / "../lib/conzz/stub", self.folder / "lib/conzz/stub")
        result = self.attempt("bin/conzz-cc", "-c", "main.c", CONZZ_CLANG=CLANGS[-1])
        self.assertEqual(result.returncode, 2)
        self.assertIn("install conzz again", result.stderr)
        shutil.copy(BIN / "../lib/conzz/libconzz-operations.a", self.folder / "lib/conzz")
        for plugin in (BIN / "../lib/conzz").glob("conzz-pass-*.so"):
            (self.folder / "lib/conzz" / plugin.name).symlink_to(plugin)
        self.run_quietly("bin/conzz-cc", "library.c", "main.c", "-o", "program")
        self.assert_instrumented()

    def test_choice_of_clang(self):
        old = self.write("clang", "#!/bin/sh\necho 'Some clang version 9.0.1'\n")
        old.chmod(0o755)
        for name, cause in ((str(old), "is clang 9"), ("no-such-clang", "found no clang"), ("gcc", "is not clang")):
            result = self.attempt(BIN / "conzz-cc", "-c", "main.c", CONZZ_CLANG=name)
            self.assertEqual(result.returncode, 2)
            self.assertRegex(result.stderr, rf"{cause}.*\n.*package clang-\d+")
        path = f"{self.folder}:{os.environ['PATH']}"
        self.assertIn(f"version {CLANGS[0][6:]}.", self.cc("--version", clang="", PATH=path))
        old.unlink()
        old.symlink_to(BIN / "conzz-cc")
        self.assertIn(f"version {CLANGS[0][6:]}.", self.cc("--version", clang="", PATH=path))


if __name__ == "__main__":
    unittest.main()
