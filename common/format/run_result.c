#include "common/format/run_result.h"

#include "common/base/text.h"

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

bool result_check_patterns(const struct target *target, GError **error) {
    return check_patterns(target->pass_patterns, error) &&
           check_patterns(target->fail_patterns, error) &&
           check_patterns(target->skip_patterns, error);
}

bool result_needs_output(const struct target *target) {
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

enum run_result result_of_exit(const struct target *target, int status, GBytes *output) {
    if ((target->skip_status != 0 && status == target->skip_status) ||
        any_matches(target->skip_patterns, output))
        return RESULT_SKIPPED;
    bool has_pass_patterns = target->pass_patterns && target->pass_patterns[0];
    bool succeeded = has_pass_patterns ? any_matches(target->pass_patterns, output) : status == 0;
    if (any_matches(target->fail_patterns, output))
        succeeded = false;
    return succeeded != target->will_fail ? RESULT_PASSED : RESULT_FAILED;
}
