#include "checker/describe/circumstances.h"

#include <glib/gstdio.h>

#include "checker/describe/symbols.h"
#include "common/base/files.h"
#include "common/format/hash.h"
#include "common/format/trace_reader.h"

enum {
    DIGEST_VALUES = 1 << 16,      // Enough to notice a change, and too few to give a secret away.
    MAX_DIGESTED_BYTES = 1 << 20, // Every description of a bug reads its files again.
};

uint64_t circumstances_digest(const char *name, const char *value) {
    return value ? 1 + hash_roll(hash_text(name), hash_text(value)) % DIGEST_VALUES : 0;
}

uint64_t circumstances_file_digest(const char *path) {
    GStatBuf status;
    if (g_stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    uint64_t hash =
        status.st_size > MAX_DIGESTED_BYTES ? (uint64_t)status.st_size : file_hash(path);
    return 1 + hash % DIGEST_VALUES;
}

void circumstances_list_functions(const struct run *run, GHashTable *names) {
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);)
        if (record.type == TRACE_FUNCTION)
            g_hash_table_add(names, symbol_demangle(trace_text(&record, 0)));
}

// For each party, the function at fault, or the one that it was inlined into.
static void add_functions(struct finding *finding, const struct run *run) {
    g_autoptr(GHashTable) entered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    circumstances_list_functions(run, entered);
    FOR_EACH_IN (actor, finding->actors) {
        const char *found = NULL;
        FOR_EACH_IN (frame, actor->stack)
            if (!found && !frame->is_plumbing && !frame->is_standard &&
                g_hash_table_contains(entered, frame->at.function))
                found = frame->at.function;
        if (found && actor_is_main(actor) && !g_str_equal(found, "main"))
            LIST_ADD(finding->run.functions, found);
    }
}

static void add_digest(struct finding *finding, digest_list *list, const char *name,
                       uint64_t value) {
    struct digest digest = {finding_keep(finding, name), value};
    if (!digest_find(list, digest.name))
        LIST_ADD(*list, digest);
}

static void add_code(struct finding *finding, const char *path, GHashTable *digests) {
    if (!g_hash_table_contains(digests, path))
        g_hash_table_insert(digests, g_strdup(path), GSIZE_TO_POINTER(file_hash(path)));
    add_digest(finding, &finding->run.code, path,
               GPOINTER_TO_SIZE(g_hash_table_lookup(digests, path)));
}

// Not the kernel's files, nor one that the run made for itself and so is gone.
static bool is_input(const char *path) {
    return !path_is_within(path, "/proc") && !path_is_within(path, "/sys") &&
           !path_is_within(path, "/dev") && g_file_test(path, G_FILE_TEST_EXISTS);
}

// A variable counts as the test was given it, whatever the test or conzz then made of it.
static void add_needs(struct finding *finding, const struct target *target, const struct run *run,
                      GHashTable *digests) {
    g_auto(GStrv) environment = target_environment(target);
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);) {
        const struct trace_need *need = record.body;
        const char *name = record.type == TRACE_NEED ? trace_text(&record, 0) : "";
        if (!*name || !g_utf8_validate(name, -1, NULL))
            continue;
        g_autofree char *path = g_canonicalize_filename(name, target->directory);
        if (need->kind == NEED_CODE)
            add_code(finding, path, digests);
        else if (need->kind == NEED_VARIABLE && !g_str_has_prefix(name, "CONZZ_"))
            add_digest(finding, &finding->run.variables, name,
                       circumstances_digest(name, g_environ_getenv(environment, name)));
        else if (need->kind == NEED_FILE && need->exists && g_hash_table_add(files, (char *)name) &&
                 is_input(path))
            LIST_ADD(finding->run.files,
                     (struct digest){finding_keep(finding, name), circumstances_file_digest(path)});
    }
}

void circumstances_add(struct finding *finding, const struct target *target, const struct run *run,
                       GHashTable *digests) {
    finding->run =
        (struct circumstances){.is_known = true,
                               .ending = run->result,
                               .status = run->result == RESULT_FAILED ? (uint64_t)run->status : 0,
                               .steps = run->steps};
    add_functions(finding, run);
    add_needs(finding, target, run, digests);
}
