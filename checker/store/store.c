#include "checker/store/store.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <inttypes.h>

#include "checker/finding/codec.h"
#include "checker/report/text.h"
#include "common/base/files.h"

#define SCRATCH_PREFIX ".finding-"

// No live writer takes this long, even on a shared file system whose clock is a little off.
enum { ABANDONED_AFTER_S = 600 };

const char *category_name(enum category category) {
    static const char *const names[CATEGORY_COUNT] = {
        [CATEGORY_FINDINGS] = "findings",
        [CATEGORY_FIXED] = "fixed",
        [CATEGORY_TIMING_DEPENDENT] = "timing-dependent",
        [CATEGORY_UNCONFIRMED] = "unconfirmed",
        [CATEGORY_SUPPRESSED] = "suppressed",
        [CATEGORY_LOCK_ORDER] = "lock-order",
        [CATEGORY_TIMED_OUT] = "timed-out",
    };
    return names[category];
}

static bool cannot(GError **error, const char *action, const char *path) {
    return error_set(error,
                     "cannot %s %s: %s\n  check that the output folder is writable and its disk "
                     "has room",
                     action, path, g_strerror(errno));
}

static bool make_category(const char *directory, enum category category, GError **error) {
    g_autofree char *path = g_build_filename(directory, category_name(category), NULL);
    if (g_mkdir(path, 0777) == 0)
        return directory_sync(directory, error);
    return errno == EEXIST || cannot(error, "make", path);
}

static bool sync_category(const char *directory, enum category category, GError **error) {
    g_autofree char *path = g_build_filename(directory, category_name(category), NULL);
    return directory_sync(path, error);
}

static char *make_scratch(const char *directory, GError **error) {
    g_autofree char *path = g_build_filename(directory, SCRATCH_PREFIX "XXXXXX", NULL);
    if (g_mkdtemp_full(path, 0777))
        return g_steal_pointer(&path);
    cannot(error, "write in", directory);
    return NULL;
}

bool store_prepare(const char *directory, GError **error) {
    g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        GStatBuf status;
        if (g_str_has_prefix(name, SCRATCH_PREFIX) && g_lstat(path, &status) == 0 &&
            time(NULL) - status.st_mtime > ABANDONED_AFTER_S)
            tree_remove(path, NULL);
    }
    return make_category(directory, CATEGORY_FINDINGS, error);
}

char *store_path(const char *directory, enum category category, uint64_t id) {
    g_autofree char *name = g_strdup_printf("%016" PRIx64, id);
    return g_build_filename(directory, category_name(category), name, NULL);
}

static int compare_ids(const void *left, const void *right) {
    uint64_t one = *(const uint64_t *)left, other = *(const uint64_t *)right;
    return (one > other) - (one < other);
}

GArray *store_list(const char *directory, enum category category) {
    GArray *ids = g_array_new(false, false, sizeof(uint64_t));
    g_autofree char *path = g_build_filename(directory, category_name(category), NULL);
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        uint64_t id;
        if (key_parse(name, &id))
            g_array_append_val(ids, id);
    }
    g_array_sort(ids, compare_ids);
    return ids;
}

static void set_path(struct finding *finding, enum category category) {
    finding->path = finding_format(finding, "%s/%016" PRIx64, category_name(category), finding->id);
}

struct finding *store_load(const char *directory, enum category category, uint64_t id) {
    g_autofree char *folder = store_path(directory, category, id);
    g_autofree char *path = g_build_filename(folder, FINDING_FILE, NULL);
    struct finding *finding = finding_load(path, NULL);
    if (finding) {
        finding->id = id;
        set_path(finding, category);
    }
    return finding;
}

// Writes into `folder` the files of a finding whose place is `home`.
static bool write_files(const char *folder, const char *home, const struct finding *finding,
                        const struct witness *witness, GError **error) {
    g_autofree char *witness_path = g_build_filename(folder, WITNESS_FILE, NULL);
    g_autofree char *finding_path = g_build_filename(folder, FINDING_FILE, NULL);
    g_autofree char *report_path = g_build_filename(folder, "report.txt", NULL);
    g_autofree char *scenario_path = g_build_filename(folder, "scenario", NULL);
    g_autofree char *report = report_text(finding, home);
    const char *scenario = finding->scenario;
    return (!witness || witness_save(witness, witness_path, error)) &&
           (!*scenario || file_write(scenario_path, scenario, strlen(scenario), error)) &&
           finding_save(finding, finding_path, error) &&
           file_write(report_path, report, strlen(report), error);
}

bool store_add(const char *directory, enum category category, struct finding *finding,
               const struct witness *witness, bool *is_new, GError **error) {
    set_path(finding, category);
    g_autofree char *home = store_path(directory, category, finding->id);
    if (is_new)
        *is_new = false;
    if (g_file_test(home, G_FILE_TEST_EXISTS)) {
        g_autoptr(finding_t) stored = store_load(directory, category, finding->id);
        if (is_new)
            *is_new = !stored;
        return stored || write_files(home, home, finding, witness, error);
    }
    g_autofree char *scratch = make_scratch(directory, error);
    if (!scratch)
        return false;
    bool ok = make_category(directory, category, error) &&
              write_files(scratch, home, finding, witness, error);
    if (ok && g_rename(scratch, home) == 0) {
        if (is_new)
            *is_new = true;
        return sync_category(directory, category, error);
    }
    ok = ok && (errno == ENOTEMPTY || errno == EEXIST || cannot(error, "make", home));
    tree_remove(scratch, NULL);
    return ok;
}

bool store_update(const char *directory, enum category category, struct finding *finding,
                  const struct witness *witness, GError **error) {
    set_path(finding, category);
    g_autofree char *home = store_path(directory, category, finding->id);
    if (!g_file_test(home, G_FILE_TEST_EXISTS)) // Another process has moved it.
        return !witness || store_add(directory, category, finding, witness, NULL, error);
    return write_files(home, home, finding, witness, error);
}

bool store_rewrite(const char *folder, const struct finding *finding, const struct witness *witness,
                   GError **error) {
    return write_files(folder, folder, finding, witness, error);
}

bool store_copy(const char *source, const char *directory, enum category category, uint64_t id,
                GError **error) {
    g_autofree char *folder = store_path(source, category, id);
    g_autofree char *finding_path = g_build_filename(folder, FINDING_FILE, NULL);
    g_autofree char *witness_path = g_build_filename(folder, WITNESS_FILE, NULL);
    g_autoptr(finding_t) finding = finding_load(finding_path, error);
    struct witness *witness = NULL;
    if (!finding ||
        (category != CATEGORY_SUPPRESSED && !(witness = witness_load(witness_path, error))))
        return false;
    finding->id = id;
    bool ok = store_add(directory, category, finding, witness, NULL, error);
    witness_free(witness);
    return ok;
}

bool store_move(const char *directory, enum category from, enum category to, uint64_t id,
                GError **error) {
    g_autofree char *source = store_path(directory, from, id);
    g_autofree char *home = store_path(directory, to, id);
    if (!g_file_test(source, G_FILE_TEST_EXISTS))
        return true;
    if (!make_category(directory, to, error))
        return false;
    if (g_rename(source, home) != 0) {
        if (errno == ENOTEMPTY || errno == EEXIST)
            return store_remove(directory, from, id, error);
        return errno == ENOENT || cannot(error, "move", source);
    }
    g_autoptr(finding_t) finding = store_load(directory, to, id);
    return sync_category(directory, to, error) && sync_category(directory, from, error) &&
           (!finding || write_files(home, home, finding, NULL, error));
}

bool store_remove(const char *directory, enum category category, uint64_t id, GError **error) {
    g_autofree char *home = store_path(directory, category, id);
    if (!g_file_test(home, G_FILE_TEST_EXISTS))
        return true;
    // Out of its category first, so that nobody sees half of it.
    g_autofree char *scratch = make_scratch(directory, error);
    return scratch &&
           (g_rename(home, scratch) == 0 || errno == ENOENT || cannot(error, "remove", home)) &&
           tree_remove(scratch, error);
}
