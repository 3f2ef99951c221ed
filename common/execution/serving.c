#include "common/execution/serving.h"

#include "common/base/duration.h"
#include "common/base/output.h"
#include "common/base/text.h"

enum { SHELL_CANNOT_RUN = 126, SHELL_CANNOT_FIND = 127 };

bool serving_check_client(const struct run *run, GBytes *output, GError **error) {
    if (run->outcome != RUN_EXITED ||
        (run->status != SHELL_CANNOT_RUN && run->status != SHELL_CANNOT_FIND))
        return true;
    g_autofree char *excerpt = output_excerpt(output);
    return error_set(
        error, "the client could not be run%s\n  check the --client command in a shell", excerpt);
}

bool serving_check_server(const struct target *target, const struct run *run, GBytes *output,
                          double timeout_s, GError **error) {
    if (run->outcome == RUN_STOPPED || run->outcome == RUN_INTERRUPTED || run->bugs > 0)
        return true;
    g_autofree char *excerpt = output_excerpt(output);
    g_autofree char *program = text_quote_word(target->argv[0]);
    g_autofree char *timeout = duration_format(timeout_s);
    g_autofree char *how = run->outcome == RUN_TIMED_OUT ? g_strdup_printf("within %s", timeout)
                           : run->outcome == RUN_EXITED
                               ? g_strdup_printf("before it exited with status %d", run->status)
                               : g_strdup("before it was killed");
    const char *advice =
        run->processes == 0
            ? "it has no conzz instrumentation: rebuild it with CC=conzz-cc CXX=conzz-c++"
        : run->outcome == RUN_TIMED_OUT
            ? "raise --timeout if it starts slowly, or leave out --client if it is no server"
            : "check that its port is free, or leave out --client if it is no server";
    return error_set(error, "%s did not listen for a client %s%s\n  %s", program, how, excerpt,
                     advice);
}
