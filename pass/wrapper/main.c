// pass/wrapper/main.c: conzz-cc and conzz-c++. They add to the user's command line, and run clang.
#include "pass/wrapper/command.h"
#include "pass/wrapper/toolchain.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define COMMAND_NAME (CONZZ_IS_CXX ? "conzz-c++" : "conzz-cc")

enum { EXIT_TROUBLE = 2 };

static void add(GPtrArray *line, const char *word) { g_ptr_array_add(line, (char *)word); }

// Adds each of `words`, which ends in NULL, behind `escape`.
static void add_escaped(GPtrArray *line, const char *escape, const char *const *words) {
    for (; *words != NULL; words++) {
        add(line, escape);
        add(line, *words);
    }
}

// Clang 14 refuses an LLVM option that is given twice.
static void add_llvm_setting(GPtrArray *line, const struct command *command, const char *setting) {
    if (!command_sets(command, setting))
        add_escaped(line, "-Xclang", (const char *[]){"-mllvm", setting, NULL});
}

// Telling the front end alone about ThreadSanitizer keeps the optimiser from inventing races and
// turns on the project's annotations. The driver links no runtime, and allows ASan too.
static void add_sanitizer_options(GPtrArray *line, const struct command *command) {
    // LeakSanitizer would take the heap from us, and cannot stop threads that we schedule.
    add(line, "-fno-sanitize=thread,leak,fuzzer,fuzzer-no-link");
    add_escaped(line, "-Xclang", (const char *[]){"-fsanitize=thread", NULL});
    add_llvm_setting(line, command, "-tsan-instrument-memory-accesses=0");
    add_llvm_setting(line, command, "-tsan-instrument-func-entry-exit=0");
    add_llvm_setting(line, command, "-tsan-instrument-atomics=0");
    add_llvm_setting(line, command, "-tsan-instrument-memintrinsics=0");
    if (command->has_ir_input) // Clang 20 warns of a module that has been here before.
        add(line, "-Wno-backend-plugin");
    // The driver checks these files, but passes them on only for a sanitizer that it knows of.
    for (unsigned at = 0; at < command->ignore_lists->len; at++)
        add_escaped(line, "-Xclang",
                    (const char *[]){g_strconcat("-fsanitize-ignorelist=",
                                                 command->ignore_lists->pdata[at], NULL),
                                     NULL});
}

static void add_cache_key(GPtrArray *line, const struct toolchain *toolchain,
                          const char *private_dir) {
    add(line, g_strdup_printf("-D__CONZZ_TOOLCHAIN=\"<conzz %s>\"", toolchain_stamp(toolchain)));
    add(line, "-include");
    add(line, g_build_filename(private_dir, "stub", "cache_key.h", NULL));
}

static void add_compiler_options(GPtrArray *line, const struct command *command,
                                 const struct toolchain *toolchain, const char *private_dir) {
    add(line, "--start-no-unused-arguments");
    add_sanitizer_options(line, command);
    add(line, g_strconcat("-fpass-plugin=", toolchain->plugin, NULL));
    add(line, "-idirafter"); // For <conzz.h>.
    add(line, g_build_filename(private_dir, "include", NULL));
    if (command->asks_for_legacy_passes) // It would load no plugin.
        add(line, "-fno-legacy-pass-manager");
    if (command->asks_for_emulated_tls) // The hooks share a native thread-local variable.
        add(line, "-fno-emulated-tls");
    if (toolchain_is_cached(toolchain))
        add_cache_key(line, toolchain, private_dir);
    if (!command->has_line_tables) {
        add(line, "-gline-tables-only");
        add(line, "-fdebug-default-version=4"); // Clang 14 can warn about its own DWARF 5 assembly.
        // Line tables name no variable, and the default way to follow variables is slow even so.
        add_llvm_setting(line, command, "-experimental-debug-variable-locations=false");
    }
    add(line, "-fdebug-info-for-profiling"); // Gives line tables the linkage names.
    // The optimiser must not run again after the hooks are in.
    if (command->asks_for_lto) {
        add(line, "-fno-lto");
        add(line, "-fno-whole-program-vtables");
        add(line, "-fno-virtual-function-elimination");
    }
    add(line, "--end-no-unused-arguments");
}

static void add_libraries(GPtrArray *line, const struct command *command, const char *private_dir) {
    if (command->asks_for_fuzzer && !command->is_shared) {
        add(line, "-Xlinker");
        add(line, g_build_filename(private_dir, "libconzz-harness.a", NULL));
    }
    if (!command->is_shared) { // Only <conzz.h> names anything in it.
        add(line, "-Xlinker");
        add(line, g_build_filename(private_dir, "libconzz-operations.a", NULL));
    }
    char *folder = g_build_filename(private_dir, "stub", NULL);
    char *near = g_build_filename(folder, "libconzz-near.a", NULL);
    char *stub =
        g_build_filename(folder, command->is_static ? "libconzz.a" : "libconzz.so.1", NULL);
    // Whatever the user's options left in force, and wherever their inputs stand, both are linked.
    add_escaped(line, "-Xlinker",
                (const char *[]){"--push-state", "--no-as-needed", "--whole-archive",
                                 command->is_static ? "-Bstatic" : "-Bdynamic", near, stub,
                                 "--pop-state", NULL});
    if (command->asks_for_leak_checks)
        add_escaped(line, "-Xlinker",
                    (const char *[]){g_build_filename(folder, "libconzz-leak.a", NULL), NULL});
    if (command->is_static)
        add_escaped(line, "-Xlinker",
                    (const char *[]){g_build_filename(folder, "libconzz-sanitizer.a", NULL), NULL});
    else // The runtime looks the program's own suppressions and hooks up by name.
        add_escaped(line, "-Xlinker",
                    (const char *[]){"-rpath", folder,
                                     "--export-dynamic-symbol=__tsan_default_suppressions",
                                     "--export-dynamic-symbol=__sanitizer_malloc_hook",
                                     "--export-dynamic-symbol=__sanitizer_free_hook", NULL});
}

static int fail(const char *message) {
    fprintf(stderr, "%s: %s\n", COMMAND_NAME, message);
    return EXIT_TROUBLE;
}

int main(int argc, char **argv) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    if (self == NULL)
        return fail("cannot read /proc/self/exe, by which it finds its plugin\n  mount /proc");
    g_autofree char *private_dir = g_canonicalize_filename("../../" CONZZ_PRIVATE_DIR, self);
    struct toolchain toolchain;
    g_autofree char *advice = toolchain_find(private_dir, &toolchain);
    if (advice != NULL)
        return fail(advice);

    struct command command = command_read(argv + 1);
    GPtrArray *line = g_ptr_array_new();
    add(line, toolchain.clang);
    if (CONZZ_IS_CXX)
        add(line, "--driver-mode=g++");
    // Ours come last so that they win, but before a "--", after which all words are files.
    int at = 1;
    for (; at < argc && strcmp(argv[at], "--") != 0; at++)
        add(line, argv[at]);
    if (!command.lacks_value && !command.is_for_another_system) {
        add_compiler_options(line, &command, &toolchain, private_dir);
        if (command.links)
            add_libraries(line, &command, private_dir);
    }
    for (; at <= argc; at++)
        add(line, argv[at]);

    execv(toolchain.clang, (char **)line->pdata);
    return fail(g_strdup_printf("cannot run %s: %s\n  set CONZZ_CLANG to a clang that works",
                                toolchain.clang, g_strerror(errno)));
}
