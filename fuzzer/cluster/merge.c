#include "fuzzer/cluster/merge.h"

#include <string.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/base/text.h"
#include "common/format/plan.h"
#include "fuzzer/campaign/history.h"
#include "fuzzer/campaign/state.h"
#include "fuzzer/output/closing_lines.h"
#include "fuzzer/output/console.h"
#include "fuzzer/output/folder.h"
#include "fuzzer/output/outcome.h"
#include "fuzzer/output/summary.h"
#include "fuzzer/output/unstarted.h"
#include "fuzzer/output/verdict.h"

static gboolean is_same_folder(const void *one, const void *other) {
    return file_is_same(one, other);
}

// The distinct folders among the arguments, or NULL if one is not an output folder.
static GPtrArray *list_sources(const struct options *options, GError **error) {
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    for (char **folder = options->arguments; *folder; folder++) {
        g_autofree char *summary = g_build_filename(*folder, FOLDER_SUMMARY, NULL);
        g_autofree char *lock = g_build_filename(*folder, FOLDER_LOCK, NULL);
        // A shard that was killed at once has only its lock file.
        if (!g_file_test(summary, G_FILE_TEST_EXISTS) && !g_file_test(lock, G_FILE_TEST_EXISTS)) {
            error_set(error,
                      "%s is not a conzz output folder: it has no " FOLDER_SUMMARY "\n"
                      "  name the folders that were given to -o",
                      *folder);
            return NULL;
        }
        if (!g_ptr_array_find_with_equal_func(sources, *folder, is_same_folder, NULL))
            g_ptr_array_add(sources, *folder);
    }
    return g_steal_pointer(&sources);
}

// Only the tests of a folder's last campaign add to a verdict.
static void add_test(struct summary *sum, const struct summary *part, json_t *test) {
    if (!part->outcome) {
        summary_adopt_test(test);
        verdict_give(test);
    }
    if (!json_object_get(test, "verdict")) {
        json_auto_t *blank = history_blank_entry(field_text(test, "name"));
        json_object_del(blank, "runs");
        json_object_update(test, blank);
        json_object_del(test, "this_build");
    }
    summary_join_test(sum->tests, test);
}

static void add_summary(struct summary *sum, const struct summary *part) {
    sum->runs += part->runs;
    json_object_update_missing(sum->origins, part->origins);
    const char *name;
    json_t *test;
    json_object_foreach(part->tests, name, test) { add_test(sum, part, test); }
    // The folders were made side by side, so the longest gives the time.
    if (part->seconds > sum->seconds) {
        sum->seconds = part->seconds;
        json_array_clear(sum->coverage);
        json_array_extend(sum->coverage, part->coverage);
    }
}

static bool copy_inputs(const char *from, const char *to, GError **error) {
    g_autofree char *source = g_build_filename(from, STATE_INPUTS, NULL);
    g_autofree char *destination = g_build_filename(to, STATE_INPUTS, NULL);
    g_autoptr(GPtrArray) paths = directory_paths(source);
    for (unsigned i = 0; i < paths->len; i++) {
        g_autofree char *path = g_strconcat(destination, strrchr(paths->pdata[i], '/'), NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        g_autoptr(GBytes) input = file_read(paths->pdata[i], MAX_STATE_SIZE, error);
        if (!input || !folder_make(destination, error) || !file_write_bytes(path, input, error))
            return false;
    }
    return true;
}

// Merges the searches in `directory` that have the same key as the first one met, `*name`.
static void gather_searches(struct search *search, const char *directory, char **name) {
    g_autoptr(GPtrArray) paths = directory_paths(directory);
    for (unsigned i = 0; i < paths->len; i++) {
        const char *found = strrchr(paths->pdata[i], '/') + 1;
        if (!g_str_has_prefix(found, STATE_SEARCH_PREFIX) ||
            (*name && strncmp(found, *name, (size_t)(strrchr(*name, '-') - *name)) != 0))
            continue;
        g_autoptr(GError) ignored = NULL;
        g_autoptr(GBytes) bytes = file_read(paths->pdata[i], MAX_STATE_SIZE, &ignored);
        if (bytes && search_merge(search, bytes, &ignored) && !*name)
            *name = g_strdup_printf("%.*s-1", (int)(strrchr(found, '-') - found), found);
    }
}

// Also corrects the test's pairs and candidates, which do not simply add up.
static bool merge_state(const GPtrArray *sources, const char *output, json_t *test,
                        GError **error) {
    g_autofree char *key = state_test_key(field_text(test, "name"));
    g_autofree char *destination = g_build_filename(output, FOLDER_STATE, key, NULL);
    g_autofree char *name = NULL;
    struct search *search = search_new(&(struct search_options){
        .max_stall_ns = PLAN_DEFAULT_MAX_STALL_NS, .kinds = ~0U, .workers = 1});
    bool is_fine = true;
    for (unsigned i = 0; i < sources->len && is_fine; i++) {
        g_autofree char *directory = g_build_filename(sources->pdata[i], FOLDER_STATE, key, NULL);
        gather_searches(search, directory, &name);
        is_fine = copy_inputs(directory, destination, error);
    }
    if (is_fine && name) {
        gather_searches(search, destination, &name);
        state_describe(search, true, test);
        g_autoptr(GBytes) bytes = search_export(search);
        g_autofree char *path = g_build_filename(destination, name, NULL);
        is_fine = folder_make(destination, error) && file_write_bytes(path, bytes, error);
    }
    search_free(search);
    return is_fine;
}

// Appends the folder's outcome to `parts`.
static bool import_folder(struct summary *sum, struct checker *checker, const char *source,
                          const char *output, json_t *parts, GError **error) {
    struct summary part;
    summary_init(&part);
    bool is_fine = summary_load(&part, source, error) &&
                   (is_same_folder(source, output) || checker_import(checker, source, error));
    add_summary(sum, &part);
    if (part.outcome || json_object_size(part.tests) == 0)
        outcome_add_part(sum->outcome, part.outcome, source);
    json_array_append_new(parts, part.outcome ? json_incref(part.outcome) : json_object());
    summary_clear(&part);
    return is_fine;
}

static bool merge_into(struct summary *sum, struct checker *checker, const GPtrArray *sources,
                       const char *output, GError **error) {
    json_auto_t *parts = json_array();
    for (unsigned i = 0; i < sources->len; i++)
        if (!import_folder(sum, checker, sources->pdata[i], output, parts, error))
            return false;
    outcome_check_shards(sum->outcome, parts);
    const char *name;
    json_t *test;
    json_object_foreach(sum->tests, name, test) {
        if (!merge_state(sources, output, test, error))
            return false;
    }
    console_say("merged %u folder%s", sources->len, plural(sources->len, "s"));
    return true;
}

static bool conclude(struct summary *sum, struct checker *checker, const struct options *options,
                     const char *output, size_t findings, GError **error) {
    verdicts_refresh(sum->tests);
    g_autoptr(GError) shortfall = NULL;
    if (findings)
        outcome_check_decided(checker, &shortfall);
    else if (outcome_check_searched(sum->tests, json_object_size(sum->tests) != 1, &shortfall))
        outcome_check_strict(sum->outcome, sum->tests, checker, &shortfall);
    outcome_end(sum->outcome, false, shortfall);
    if (!summary_save(sum, checker, output, true, error))
        return false;
    closing_lines_print(sum, checker, sum->tests, sum->runs, sum->seconds, options->output);
    return !shortfall || error_set(error, "%s", shortfall->message);
}

// Keeps the origins of the findings that the output folder already has.
static bool load_origins(struct summary *sum, const char *output, GError **error) {
    struct summary old;
    summary_init(&old);
    bool is_loaded = summary_load(&old, output, error);
    json_object_update(sum->origins, old.origins);
    summary_clear(&old);
    return is_loaded;
}

// A folder that is also a source must keep its verdicts for the next try.
static bool fail_early(const struct options *options, const GError *cause) {
    for (char **folder = options->arguments; *folder; folder++)
        if (is_same_folder(*folder, options->output))
            return false;
    unstarted_record(options, cause);
    return false;
}

bool merge_folders(const struct options *options, size_t *findings, GError **error) {
    g_autoptr(GPtrArray) sources = list_sources(options, error);
    if (!sources)
        return fail_early(options, *error);
    int lock = folder_claim(options->output, error);
    if (lock < 0)
        return false;
    g_autofree char *output = g_canonicalize_filename(options->output, NULL);
    struct summary sum;
    summary_init(&sum);
    sum.outcome = outcome_begin(options);
    if (!g_ptr_array_find_with_equal_func(sources, output, is_same_folder, NULL))
        summary_restate(output, sum.outcome);
    struct checker_options settings = checker_options_for(options, output);
    struct checker *checker =
        load_origins(&sum, output, error) ? checker_open(&settings, error) : NULL;
    bool is_merged = checker && merge_into(&sum, checker, sources, output, error);
    *findings = is_merged ? checker_finding_count(checker) : 0;
    bool is_done = is_merged && conclude(&sum, checker, options, output, *findings, error);
    g_clear_pointer(&checker, checker_close);
    summary_clear(&sum);
    close(lock);
    return is_merged ? is_done : fail_early(options, *error);
}
