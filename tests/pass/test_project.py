"""A CMake project with libraries of both kinds builds unchanged, and conzz sees into all of it."""
import json
import unittest
from pathlib import Path

from support import BIN, PassTest

PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(sample C)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON) # -Wl would split the folder at its comma.
find_package(Threads REQUIRED)
add_library(counter SHARED counter.c)
add_library(gauge STATIC gauge.c)
add_executable(both main.c)
target_link_libraries(both PRIVATE counter gauge Threads::Threads)
enable_testing()
add_test(NAME both COMMAND both)
"""

MAIN = """
#include <pthread.h>
void count(void), measure(void);
static void *work(void *unused) { count(); measure(); return unused; }
int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
    work(0);
    return pthread_join(thread, 0);
}
"""


class ProjectTest(PassTest):
    def test_races_in_a_shared_and_a_static_library(self):
        self.write("CMakeLists.txt", PROJECT)
        self.write("main.c", MAIN)
        self.write("counter.c", 'int calls;\n__attribute__((visibility("default"))) void count(void) { calls++; }\n')
        self.write("gauge.c", "int level;\n\nvoid measure(void) { level++; }\n")
        self.run_quietly("cmake", "-S.", "-Bbuild", f"-DCMAKE_C_COMPILER={BIN}/conzz-cc", timeout=120)
        self.run_quietly("cmake", "--build", "build", timeout=120)
        self.run_quietly("ctest", "--test-dir", "build")

        result = self.attempt(BIN / "conzz-fuzz", "--engine", "builtin", "--seed", 1, "--runs", 200,
                              "--ctest", "build", timeout=120)
        self.assertEqual(result.returncode, 1, result.stderr)
        findings = json.loads((self.folder / "conzz-out/summary.json").read_text())["findings"]
        places = [[(Path(place["file"]).name, place["line"]) for place in finding["locations"][:2]]
                  for finding in findings]
        self.assertEqual(sorted(places), [[("counter.c", 2)] * 2, [("gauge.c", 3)] * 2])


if __name__ == "__main__":
    unittest.main()
