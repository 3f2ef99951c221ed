#include "checker/validate/options.h"

#include "common/base/duration.h"

#define SEE_HELP "\n  see conzz-validate --help"

static const char summary[] =
    "Replays a finding of conzz-fuzz, or each finding of an output folder, and says whether the\n"
    "bug still happens. Where the witness no longer shows it, searches around the witness.\n"
    "PROGRAM replaces the recorded program; without ARGS, the recorded arguments stay.";

static const char description[] = "Exit status:\n"
                                  "  0  does not reproduce\n"
                                  "  1  reproduces\n"
                                  "  2  could not do the job (125 with --bisect)\n";

static bool parse_count(const char *option, const char *text, uint64_t *count, GError **error) {
    return !text || g_ascii_string_to_unsigned(text, 10, 1, UINT32_MAX, count, NULL) ||
           error_set(error, "%s takes a whole number above 0, not \"%s\"" SEE_HELP, option, text);
}

static bool parse_time(const char *option, const char *text, double *seconds, GError **error) {
    if (text && !duration_parse(text, seconds, error)) {
        g_prefix_error(error, "%s: ", option);
        return false;
    }
    return *seconds > 0 || error_set(error, "%s must be longer than 0" SEE_HELP, option);
}

static bool check_words(struct validate_options *options, char **words, GError **error) {
    if (!words || !words[0])
        return error_set(error, "no finding was named\n"
                                "  give a finding's folder, such as conzz-out/findings/ID, or an "
                                "output folder");
    if (words[1])
        return error_set(error,
                         "\"%s\" follows the folder\n  give one folder, and put \"--\" before a "
                         "program to run",
                         words[1]);
    if (options->command && !options->command[0])
        return error_set(error, "no program follows \"--\"\n  name one, or leave out the \"--\"");
    if ((options->debugger != NULL) + (options->repeat > 0) + options->is_shrinking > 1)
        return error_set(error, "only one of --gdb, --repeat and --shrink can be given" SEE_HELP);
    options->path = g_strdup(words[0]);
    return true;
}

bool validate_options_parse(struct validate_options *options, char **argv, GError **error) {
    *options = (struct validate_options){.effort = {.runs = 1000, .seconds = 10}, .timeout_s = 120};
    g_auto(GStrv) own = g_strdupv(argv);
    for (char **word = own; *word; word++) {
        options->is_bisecting |= g_str_equal(*word, "--bisect");
        if (g_str_equal(*word, "--")) {
            options->command = g_strdupv(word + 1);
            for (char **rest = word; *rest; rest++)
                g_clear_pointer(rest, g_free);
            break;
        }
    }

    g_autofree char *runs = NULL, *time = NULL, *timeout = NULL, *repeat = NULL, *debugger = NULL;
    g_auto(GStrv) words = NULL;
    gboolean wants_gdb = false, already_seen; // GOption undoes its work on an error.
    const GOptionEntry entries[] = {
        {"exact", 0, 0, G_OPTION_ARG_NONE, &options->is_exact,
         "Only follow the witness, and never search around it", NULL},
        {"runs", 0, 0, G_OPTION_ARG_FILENAME, &runs,
         "Search at most this many runs for each finding (1000)", "N"},
        {"time", 0, 0, G_OPTION_ARG_FILENAME, &time,
         "Search at most this long for each finding (10s; 2m if its witness no longer fits)", "T"},
        {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &timeout, "Real-time limit for one run (2m)", "T"},
        {"repeat", 0, 0, G_OPTION_ARG_FILENAME, &repeat,
         "Follow the witness N times, and count each schedule's hash", "N"},
        {"shrink", 0, 0, G_OPTION_ARG_NONE, &options->is_shrinking,
         "Finish shrinking and weighing the finding, for up to --time (1m), and store it", NULL},
        {"bisect", 0, 0, G_OPTION_ARG_NONE, &already_seen,
         "Exit with 125 instead of 2, for git bisect run", NULL},
        {"gdb", 0, 0, G_OPTION_ARG_NONE, &wants_gdb, "Replay under gdb, and stop at the bug", NULL},
        {"gdb-command", 0, 0, G_OPTION_ARG_FILENAME, &debugger,
         "As --gdb, with this command for gdb, such as 'gdb -tui'", "CMD"},
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &options->is_quiet,
         "Print the results without the report", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->wants_version, "Print the version", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &words, NULL,
         "FINDING_DIR|OUT_DIR [-- PROGRAM [ARGS...]]"},
        {0}};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) problem = NULL;
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, description);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse_strv(context, &own, &problem))
        return error_set(error, "%s" SEE_HELP, problem->message);
    if ((wants_gdb || debugger) &&
        !g_shell_parse_argv(debugger ? debugger : "gdb", NULL, &options->debugger, &problem))
        return error_set(error, "--gdb-command: %s" SEE_HELP, problem->message);

    options->effort.longest_seconds = time ? 0 : 120;
    if (options->is_shrinking)
        options->effort.seconds = 60;
    return options->wants_version ||
           (parse_count("--runs", runs, &options->effort.runs, error) &&
            parse_count("--repeat", repeat, &options->repeat, error) &&
            parse_time("--time", time, &options->effort.seconds, error) &&
            parse_time("--timeout", timeout, &options->timeout_s, error) &&
            check_words(options, words, error));
}

void validate_options_clear(struct validate_options *options) {
    g_free(options->path);
    g_strfreev(options->command);
    g_strfreev(options->debugger);
}
