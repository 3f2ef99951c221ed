#include "common/execution/verdict.h"

#include <sys/stat.h>
#include <unistd.h>

#include "common/base/text.h"

enum { EXCERPT_BYTES = 1000, EXCERPT_LINES = 8 };

static GRegex *compile(const char *pattern, GError **error) {
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_DOLLAR_ENDONLY, 0, error);
}

static bool check_patterns(char *const *patterns, GError **error) {
    for (; patterns && *patterns; patterns++) {
        g_autoptr(GRegex) regex = compile(*patterns, NULL);
        if (!regex) {
            g_autofree char *shown = text_quote_word(*patterns);
            return error_set(
                error, "%s is not a regular expression\n  correct it in the test's properties",
                shown);
        }
    }
    return true;
}

bool verdict_check_patterns(const struct target *target, GError **error) {
    return check_patterns(target->pass_patterns, error) &&
           check_patterns(target->fail_patterns, error) &&
           check_patterns(target->skip_patterns, error);
}

bool verdict_needs_output(const struct target *target) {
    return target->pass_patterns || target->fail_patterns || target->skip_patterns;
}

static bool any_matches(char *const *patterns, GBytes *output) {
    for (; patterns && *patterns; patterns++) {
        gsize size;
        const char *text = g_bytes_get_data(output, &size);
        g_autoptr(GRegex) regex = compile(*patterns, NULL);
        if (regex && g_regex_match_full(regex, size ? text : "", (gssize)size, 0, 0, NULL, NULL))
            return true;
    }
    return false;
}

enum run_verdict verdict_of_exit(const struct target *target, int status, GBytes *output) {
    if ((target->skip_status != 0 && status == target->skip_status) ||
        any_matches(target->skip_patterns, output))
        return VERDICT_SKIPPED;
    bool has_pass_patterns = target->pass_patterns && target->pass_patterns[0];
    bool succeeded = has_pass_patterns ? any_matches(target->pass_patterns, output) : status == 0;
    if (any_matches(target->fail_patterns, output))
        succeeded = false;
    return succeeded != target->will_fail ? VERDICT_PASSED : VERDICT_FAILED;
}

GBytes *output_read(int file, uint64_t limit) {
    struct stat status;
    size_t size = fstat(file, &status) == 0 ? MIN((uint64_t)status.st_size, limit) : 0;
    char *bytes = g_malloc(size);
    ssize_t got = pread(file, bytes, size, 0);
    return g_bytes_new_take(bytes, (size_t)MAX(got, 0));
}

char *output_excerpt(GBytes *output) {
    gsize size;
    const char *bytes = g_bytes_get_data(output, &size);
    if (size == 0)
        return g_strdup("");
    size_t kept = MIN(size, EXCERPT_BYTES);
    g_autofree char *text = text_for_terminal(bytes + size - kept, (gssize)kept);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    guint count = g_strv_length(lines);
    GString *excerpt = g_string_new(NULL);
    for (guint i = count - MIN(count, EXCERPT_LINES); i < count; i++)
        g_string_append_printf(excerpt, "\n  | %s", lines[i]);
    return g_string_free(excerpt, FALSE);
}
