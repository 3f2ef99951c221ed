#include "fuzzer/output/console.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/base/duration.h"
#include "common/base/json_fields.h"
#include "common/base/text.h"

#define ERASE_LINE "\r\033[K"

// Plain lines come ever more rarely, so that a night's log stays short.
enum { FIRST_PLAIN_LINE_S = 5, LONGEST_SILENCE_S = 300 };

static bool is_line_drawn;

static void erase_line(void) {
    if (is_line_drawn)
        fputs(ERASE_LINE, stderr);
    is_line_drawn = false;
}

void console_say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *safe = text_for_terminal(text, -1);
    erase_line();
    fprintf(stderr, "conzz: %s\n", safe);
}

void console_report(const char *report) {
    g_autofree char *safe = text_for_terminal(report, -1);
    erase_line();
    printf("\n%s\n\n", g_strchomp(safe));
    fflush(stdout);
}

static char *describe(const struct progress *now) {
    double rate = now->seconds > 0 ? (double)now->runs / now->seconds : 0;
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%" PRIu64, now->runs);
    if (now->run_limit)
        g_string_append_printf(line, " of %" PRIu64, now->run_limit);
    g_string_append_printf(line, " runs, %.*f runs/s, %" PRIu64 " pair%s, %zu finding%s",
                           rate < 10 ? 1 : 0, rate, now->pairs, plural(now->pairs, "s"),
                           now->findings, plural(now->findings, "s"));
    if (now->runs_left)
        g_string_append_printf(line, ", about %.2g runs to go", (double)now->runs_left);
    if (now->time_left_s >= 0) {
        g_autofree char *left = duration_format((double)((int64_t)now->time_left_s + 1));
        g_string_append_printf(line, ", %s left", left);
    }
    return g_string_free(line, false);
}

static bool can_redraw(void) {
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void redraw(const struct progress *progress) {
    // A line that wrapped could not be erased.
    struct winsize size = {0};
    int width = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
    g_autofree char *line = describe(progress);
    fprintf(stderr, ERASE_LINE "%.*s", width - 1, line);
    is_line_drawn = true;
}

void console_progress(const struct progress *progress) {
    static double next_line_s = FIRST_PLAIN_LINE_S;
    if (can_redraw()) {
        redraw(progress);
    } else if (progress->seconds >= next_line_s) {
        next_line_s = progress->seconds + MIN(progress->seconds, LONGEST_SILENCE_S);
        g_autofree char *line = describe(progress);
        console_say("%s", line);
    }
}
