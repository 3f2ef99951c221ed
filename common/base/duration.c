#include "common/base/duration.h"

#include <string.h>

#define MAX_SECONDS 1e9 // Fits in 64 bits as nanoseconds.

static const struct unit {
    const char *name;
    double seconds;
} units[] = {
    {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1},     {"sec", 1},
    {"m", 60},    {"min", 60},  {"h", 3600},  {"d", 86400},
};

static const char *skip_spaces(const char *text) { return text + strspn(text, " \t"); }

// Reads digits with an optional fraction: no sign, exponent or hexadecimal form.
static bool read_number(const char **text, double *number) {
    g_autofree char *digits = g_strndup(*text, strspn(*text, "0123456789."));
    char *end;
    *number = g_ascii_strtod(digits, &end);
    *text = skip_spaces(*text + strlen(digits));
    return end != digits && *end == '\0';
}

static const struct unit *read_unit(const char **text) {
    size_t length = 0;
    while (g_ascii_isalpha((*text)[length]))
        length++;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (strlen(units[i].name) == length && !g_ascii_strncasecmp(*text, units[i].name, length)) {
            *text = skip_spaces(*text + length);
            return &units[i];
        }
    }
    return NULL;
}

static bool read_duration(const char *text, double *seconds) {
    *seconds = 0;
    for (bool is_first = true; is_first || *text; is_first = false) {
        double number;
        if (!read_number(&text, &number))
            return false;
        if (is_first && !*text) {
            *seconds = number;
            break;
        }
        const struct unit *unit = read_unit(&text);
        if (!unit)
            return false;
        *seconds += number * unit->seconds;
    }
    return true;
}

bool duration_parse(const char *text, double *seconds, GError **error) {
    double total;
    if (!read_duration(skip_spaces(text), &total))
        return error_set(
            error, "'%s' is not a length of time\n  write it like 500ms, 30s, 10m or 2h", text);
    if (total > MAX_SECONDS)
        return error_set(error, "'%s' is too long a time\n  give at most 10000d", text);
    *seconds = total;
    return true;
}

static char *format_pair(long count, char large, char small) {
    return count % 60 ? g_strdup_printf("%ld%c%ld%c", count / 60, large, count % 60, small)
                      : g_strdup_printf("%ld%c", count / 60, large);
}

char *duration_format(double seconds) {
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (seconds < 1e-6)
        return g_strdup("0s");
    if (seconds < 0.9995)
        return g_strconcat(g_ascii_formatd(number, sizeof number, "%.3g", seconds * 1e3), "ms",
                           NULL);
    if (seconds < 59.95)
        return g_strconcat(g_ascii_formatd(number, sizeof number, "%.3g", seconds), "s", NULL);
    if (seconds < 3599.5)
        return format_pair((long)(seconds + 0.5), 'm', 's');
    return format_pair((long)(seconds / 60 + 0.5), 'h', 'm');
}
