#include "checker/describe/circumstances.h"

#include <glib/gstdio.h>

#include "checker/describe/symbols.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/format/hash.h"
#include "common/format/trace_reader.h"

enum { DIGEST_VALUES = 1 << 16, MAX_DIGESTED_BYTES = 1 << 20 };

const char *circumstances_ending(const struct run *run) {
    static const char *const endings[] = {[RESULT_NONE] = "stopped",
                                          [RESULT_PASSED] = "passed",
                                          [RESULT_FAILED] = "failed",
                                          [RESULT_SKIPPED] = "skipped"};
    return endings[run->result];
}

json_int_t circumstances_digest(const char *name, const char *value) {
    return value ? 1 + (json_int_t)(hash_roll(hash_text(name), hash_text(value)) % DIGEST_VALUES)
                 : 0;
}

json_int_t circumstances_file_digest(const char *path) {
    GStatBuf status;
    if (g_stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    uint64_t hash =
        status.st_size > MAX_DIGESTED_BYTES ? (uint64_t)status.st_size : file_hash(path);
    return 1 + (json_int_t)(hash % DIGEST_VALUES);
}

void circumstances_list_functions(const struct run *run, GHashTable *names) {
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);)
        if (record.type == TRACE_FUNCTION)
            g_hash_table_add(names, symbol_demangle(trace_text(&record, 0)));
}

// For each party, the function at fault, or the one that it was inlined into.
static void add_functions(json_t *facts, const json_t *finding, const struct run *run) {
    g_autoptr(GHashTable) entered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    circumstances_list_functions(run, entered);
    json_t *functions = field_array(facts, "functions");
    FOR_EACH (actor, json_object_get(finding, "actors")) {
        const json_t *found = NULL;
        FOR_EACH (frame, json_object_get(actor, "stack")) {
            if (!found && !field_flag(frame, "plumbing") && !field_flag(frame, "standard") &&
                g_hash_table_contains(entered, field_text(frame, "function")))
                found = frame;
        }
        if (found && actor_is_main(actor) && !field_is(found, "function", "main"))
            json_array_append(functions, json_object_get(found, "function"));
    }
}

static void add_code(json_t *facts, const char *path, GHashTable *digests) {
    if (!g_hash_table_contains(digests, path))
        g_hash_table_insert(digests, g_strdup(path), GSIZE_TO_POINTER(file_hash(path)));
    g_autofree char *name = text_to_utf8(path, -1);
    field_set_key(field_object(facts, "code"), name,
                  GPOINTER_TO_SIZE(g_hash_table_lookup(digests, path)));
}

// Not the kernel's files, nor one that the run made for itself and so is gone.
static bool is_input(const char *path) {
    return !path_is_within(path, "/proc") && !path_is_within(path, "/sys") &&
           !path_is_within(path, "/dev") && g_file_test(path, G_FILE_TEST_EXISTS);
}

// A variable counts as the test was given it, whatever the test or conzz then made of it.
static void add_needs(json_t *facts, const struct target *target, const struct run *run,
                      GHashTable *digests) {
    g_auto(GStrv) environment = target_environment(target);
    json_auto_t *files = json_object();
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);) {
        const struct trace_need *need = record.body;
        const char *name = record.type == TRACE_NEED ? trace_text(&record, 0) : "";
        if (!*name || !g_utf8_validate(name, -1, NULL))
            continue;
        g_autofree char *path = g_canonicalize_filename(name, target->directory);
        if (need->kind == NEED_CODE)
            add_code(facts, path, digests);
        else if (need->kind == NEED_VARIABLE && !g_str_has_prefix(name, "CONZZ_"))
            json_object_set_new(
                field_object(facts, "variables"), name,
                json_integer(circumstances_digest(name, g_environ_getenv(environment, name))));
        else if (need->kind == NEED_FILE && need->exists && !json_object_get(files, name) &&
                 json_object_set_new(files, name, json_true()) == 0 && is_input(path))
            json_object_set_new(field_object(facts, "files"), name,
                                json_integer(circumstances_file_digest(path)));
    }
}

void circumstances_add(json_t *finding, const struct target *target, const struct run *run,
                       GHashTable *digests) {
    json_t *facts = field_object(finding, "run");
    field_set_text(facts, "ending", circumstances_ending(run));
    if (run->result == RESULT_FAILED)
        field_set_number(facts, "status", (uint64_t)run->status);
    field_set_number(facts, "steps", run->steps);
    add_functions(facts, finding, run);
    add_needs(facts, target, run, digests);
}
