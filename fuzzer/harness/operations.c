// The `main` of a program that includes <conzz.h>. It is linked into the target, so it uses only
// libc, and takes nothing from the heap, whose addresses would then depend on a scenario's text.
//
// Under conzz the scenario is the input. Otherwise it is the file that the command line names.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/format/abi.h"
#include "fuzzer/harness/calls.h"
#include "fuzzer/harness/conzz.h"

#pragma weak conzz_set_up
#pragma weak conzz_tear_down

static struct conzz_harness harness;
static struct scenario scenario;

void conzz_register(long (*function)(void), const char *name, const char *file, int line,
                    int thread) {
    struct scenario_operations *operations = &harness.operations;
    for (unsigned i = 0; i < operations->count; i++)
        if (strcmp(operations->items[i].name, name) == 0)
            conzz_refuse("%s:%d: there are two operations called %s\n  rename one", file, line,
                         name);
    if (thread < 0 || thread > SCENARIO_THREADS)
        conzz_refuse("%s:%d: there is no thread %d\n  give CONZZ_OPERATION_ON one from 1 to %d",
                     file, line, thread, SCENARIO_THREADS);
    if (operations->count == SCENARIO_MOST_OPERATIONS)
        conzz_refuse("%s:%d: a program has at most %d operations\n  divide them among two", file,
                     line, SCENARIO_MOST_OPERATIONS);
    harness.functions[operations->count] = function;
    operations->items[operations->count++] =
        (struct scenario_operation){name, file, (uint32_t)line, (uint32_t)thread};
}

// Returns false if the file is empty, and may be.
static bool read_scenario(int file, const char *name, bool may_be_empty) {
    static char text[SCENARIO_MOST_BYTES + 1];
    size_t size = 0;
    for (ssize_t got; (got = read(file, text + size, sizeof text - size)) != 0;) {
        if (got < 0)
            conzz_refuse("cannot read %s: %s\n  name a scenario's file", name, strerror(errno));
        size += (size_t)got;
    }
    if (size > SCENARIO_MOST_BYTES)
        conzz_refuse("%s is over 1 MiB, so it is no scenario\n  name a scenario's file", name);
    text[size] = '\0';
    if (size == 0 && may_be_empty)
        return false;
    struct scenario_problem problem;
    if (!conzz_scenario_parse(text, &harness.operations, &scenario, &problem))
        conzz_refuse("%s, %s", name, problem.text);
    return true;
}

static void read_file(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        conzz_refuse("cannot read %s: %s\n  name a scenario's file", path, strerror(errno));
    read_scenario(file, path, false);
    close(file);
}

// For the first run, from which conzz-fuzz learns what there is: two threads call everything.
static void make_first_scenario(void) {
    for (unsigned index = 0; index < harness.operations.count; index++) {
        unsigned thread = harness.operations.items[index].thread;
        for (unsigned lane = thread ? thread : 1; lane <= (thread ? thread : 2); lane++)
            scenario.calls[scenario.count++] =
                (struct scenario_call){.operation = (uint16_t)index, .lane = (uint8_t)lane};
    }
}

static void explain(const char *program) {
    printf("Search these operations with `conzz-fuzz -- %s`, or run one scenario with `%s FILE`:\n",
           program, program);
    for (unsigned i = 0; i < harness.operations.count; i++)
        printf("  %s\n", harness.operations.items[i].name);
}

int conzz_main(int argc, char **argv) {
    if (argc > 2)
        conzz_refuse("each scenario needs a fresh start of the program\n  name one file at a time");
    for (unsigned i = 0; i < harness.operations.count; i++) {
        const struct scenario_operation *operation = &harness.operations.items[i];
        __conzz_list_operation(operation->name, operation->file, operation->line,
                               operation->thread);
    }
    if (conzz_set_up)
        conzz_set_up();
    bool is_under_conzz = __conzz_end_set_up();
    bool has_input = is_under_conzz && read_scenario(STDIN_FILENO, "the scenario", true);
    if (!has_input && argc > 1)
        read_file(argv[1]);
    else if (!has_input && is_under_conzz)
        make_first_scenario();
    else if (!has_input)
        explain(argv[0]);
    __conzz_begin_scenario(!has_input && argc > 1);
    conzz_perform(&harness, &scenario, !is_under_conzz);
    if (conzz_tear_down)
        conzz_tear_down();
    return EXIT_SUCCESS;
}

__attribute__((weak)) int main(int argc, char **argv) { return conzz_main(argc, argv); }
