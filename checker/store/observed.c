#include "checker/store/observed.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "checker/describe/symbols.h"
#include "common/base/text.h"
#include "common/execution/build_files.h"
#include "common/format/hash.h"
#include "common/format/trace_reader.h"

#define OBSERVED_FILE "observed.json"

// These bound the memory, at about 10 MB, and the file.
enum { MAX_PAIRS = 200000, MAX_KNOWN_FUNCTIONS = 20000, MAX_LISTED_FUNCTIONS = 400 };
// An exchange rewrites the whole file, so it is rare; and half a second is long for one to last.
enum { EXCHANGE_EVERY_US = 5 * G_USEC_PER_SEC, LOCK_TRIES = 50, LOCK_RETRY_US = 10000 };

struct function {
    uint64_t key;
    char *name, *file; // NULL until a described run has entered it.
    uint64_t line;
    bool is_standard, is_concurrent;
};

struct observed {
    char *directory;
    json_t *tests;         // Name to {"build", "passed"}.
    GHashTable *own_tests; // The names of those that this process has run.
    GHashTable *functions; // Key to struct function.
    GHashTable *pairs;     // Of pair_key().
    bool has_changed;
    int64_t exchanged_at;
};

static void function_free(void *pointer) {
    struct function *function = pointer;
    g_free(function->name);
    g_free(function->file);
    g_free(function);
}

struct observed *observed_new(const char *directory) {
    struct observed *observed = g_new(struct observed, 1);
    *observed =
        (struct observed){.directory = g_strdup(directory),
                          .tests = json_object(),
                          .own_tests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          .functions = g_hash_table_new_full(NULL, NULL, NULL, function_free),
                          .pairs = g_hash_table_new(NULL, NULL),
                          .exchanged_at = g_get_monotonic_time()};
    return observed;
}

void observed_free(struct observed *observed) {
    g_free(observed->directory);
    json_decref(observed->tests);
    g_hash_table_unref(observed->own_tests);
    g_hash_table_unref(observed->functions);
    g_hash_table_unref(observed->pairs);
    g_free(observed);
}

void observed_add_result(struct observed *observed, const struct target *target, bool has_passed) {
    g_autofree char *command = text_quote_command(target->argv);
    g_autofree char *name = text_to_utf8(target->name ? target->name : command, -1);
    uint64_t build = target_build_id(target);
    json_t *test = field_object(observed->tests, name);
    has_passed |= field_key(test, "build") == build && field_flag(test, "passed");
    field_set_key(test, "build", build);
    json_object_set_new(test, "passed", json_boolean(has_passed));
    g_hash_table_add(observed->own_tests, g_steal_pointer(&name));
    observed->has_changed = true;
}

static struct function *find_function(struct observed *observed, uint64_t key) {
    struct function *function = g_hash_table_lookup(observed->functions, GSIZE_TO_POINTER(key));
    if (!function && g_hash_table_size(observed->functions) < MAX_KNOWN_FUNCTIONS) {
        function = g_new0(struct function, 1);
        function->key = key;
        g_hash_table_insert(observed->functions, GSIZE_TO_POINTER(key), function);
    }
    return function;
}

static void *pair_key(const struct function *one, const struct function *other) {
    return GSIZE_TO_POINTER(hash_unordered(one->key, other->key));
}

static bool add_pair(struct observed *observed, struct function *one, struct function *other) {
    if (!one || !other || g_hash_table_size(observed->pairs) >= MAX_PAIRS)
        return false;
    one->is_concurrent = other->is_concurrent = true;
    return g_hash_table_add(observed->pairs, pair_key(one, other));
}

static bool name_function(struct function *function, const char *name, const char *file,
                          uint64_t line) {
    if (!function || function->name)
        return false;
    function->name = symbol_demangle(name);
    function->file = g_strdup(file);
    function->line = line;
    return true;
}

bool observed_add_run(struct observed *observed, const struct run *run) {
    g_autoptr(GHashTable) contexts = g_hash_table_new(NULL, NULL);
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);) {
        if (record.type == TRACE_CONTEXT) {
            const struct trace_context *body = record.body;
            struct function *function = find_function(observed, body->function);
            g_hash_table_insert(contexts, GSIZE_TO_POINTER(body->context), function);
            if (function && !body->is_alone)
                function->is_concurrent = true;
        } else if (record.type == TRACE_FUNCTION) {
            const struct trace_function *body = record.body;
            struct function *function = find_function(observed, body->key);
            if (name_function(function, trace_text(&record, 0), trace_text(&record, 1),
                              body->line)) {
                function->is_standard = body->is_standard;
                observed->has_changed = true;
            }
        } else if (record.type == TRACE_PAIR) {
            const struct trace_pair *body = record.body;
            observed->has_changed |=
                add_pair(observed, g_hash_table_lookup(contexts, GSIZE_TO_POINTER(body->entered)),
                         g_hash_table_lookup(contexts, GSIZE_TO_POINTER(body->standing)));
        }
    }
    GHashTableIter each;
    struct function *function;
    for (g_hash_table_iter_init(&each, contexts);
         g_hash_table_iter_next(&each, NULL, (void **)&function);)
        if (function && function->is_concurrent && !function->name)
            return true;
    return false;
}

static int compare_functions(const void *left, const void *right) {
    const struct function *one = *(struct function *const *)left;
    const struct function *other = *(struct function *const *)right;
    int order = strcmp(one->file, other->file);
    if (order == 0)
        order = (one->line > other->line) - (one->line < other->line);
    return order ? order : strcmp(one->name, other->name);
}

json_t *observed_functions(const struct observed *observed) {
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    GHashTableIter each;
    struct function *function;
    for (g_hash_table_iter_init(&each, observed->functions);
         listed->len < MAX_LISTED_FUNCTIONS &&
         g_hash_table_iter_next(&each, NULL, (void **)&function);)
        if (function->name && function->is_concurrent && !function->is_standard)
            g_ptr_array_add(listed, function);
    g_ptr_array_sort(listed, compare_functions);

    json_t *functions = json_array();
    for (guint i = 0; i < listed->len; i++) {
        char with[MAX_LISTED_FUNCTIONS + 1] = "";
        function = listed->pdata[i];
        for (guint j = 0; j < listed->len; j++)
            with[j] =
                "01"[g_hash_table_contains(observed->pairs, pair_key(function, listed->pdata[j]))];
        json_t *entry = json_object();
        field_set_key(entry, "key", function->key);
        field_set_text(entry, "name", function->name);
        field_set_text(entry, "file", function->file);
        field_set_number(entry, "line", function->line);
        field_set_text(entry, "with", with);
        json_array_append_new(functions, entry);
    }
    return functions;
}

static void merge_functions(struct observed *observed, const json_t *functions) {
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    FOR_EACH (entry, functions) {
        struct function *function = find_function(observed, field_key(entry, "key"));
        name_function(function, field_text(entry, "name"), field_text(entry, "file"),
                      field_number(entry, "line"));
        if (function)
            function->is_concurrent = true;
        g_ptr_array_add(listed, function);
        const char *with = field_text(entry, "with");
        for (guint j = 0; j < listed->len && with[j]; j++)
            if (with[j] == '1')
                add_pair(observed, function, listed->pdata[j]);
    }
}

// What is stored of another build gives way to what this process has seen for itself.
static void merge_tests(struct observed *observed, json_t *tests) {
    const char *name;
    json_t *stored;
    json_object_foreach (tests, name, stored) {
        const json_t *own = json_object_get(observed->tests, name);
        bool is_same_build = own && field_key(own, "build") == field_key(stored, "build");
        if (is_same_build ? field_flag(stored, "passed")
                          : !g_hash_table_contains(observed->own_tests, name))
            json_object_set(observed->tests, name, stored);
    }
}

static void merge_file(struct observed *observed, const char *directory) {
    g_autofree char *path = g_build_filename(directory, OBSERVED_FILE, NULL);
    json_auto_t *stored = json_file_read(path, NULL);
    merge_tests(observed, json_object_get(stored, "tests"));
    merge_functions(observed, json_object_get(stored, "functions"));
}

void observed_merge(struct observed *observed, const char *directory) {
    merge_file(observed, directory);
    observed->has_changed = true;
}

// The file system may have no such lock, or its holder may be stopped. A lost update only makes the
// picture less complete.
static void take_lock(int lock) {
    for (int tries = 0;
         tries < LOCK_TRIES && flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; tries++)
        g_usleep(LOCK_RETRY_US);
}

bool observed_exchange(struct observed *observed, bool is_urgent, GError **error) {
    if (!is_urgent && (!observed->has_changed ||
                       g_get_monotonic_time() - observed->exchanged_at < EXCHANGE_EVERY_US))
        return true;
    g_autofree char *findings = g_build_filename(observed->directory, "findings", NULL);
    int lock = open(findings, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    take_lock(lock);

    g_autofree char *path = g_build_filename(observed->directory, OBSERVED_FILE, NULL);
    merge_file(observed, observed->directory);
    bool ok = true;
    if (observed->has_changed) {
        json_auto_t *sum = json_pack("{si sO so}", "format", FORMAT_VERSION, "tests",
                                     observed->tests, "functions", observed_functions(observed));
        ok = json_file_write(path, sum, error);
    }
    if (lock >= 0)
        close(lock);
    observed->has_changed = !ok;
    observed->exchanged_at = g_get_monotonic_time();
    return ok;
}

void observed_list_always_failing(const struct observed *observed, json_t *array) {
    const char *name;
    json_t *test;
    json_object_foreach (observed->tests, name, test) {
        if (!field_flag(test, "passed"))
            json_array_append_new(array, json_string(name));
    }
}
