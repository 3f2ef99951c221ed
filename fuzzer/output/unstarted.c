#include "fuzzer/output/unstarted.h"

#include <unistd.h>

#include "fuzzer/output/folder.h"
#include "fuzzer/output/outcome.h"
#include "fuzzer/output/summary.h"

void unstarted_record(const struct options *options, const GError *cause) {
    g_autoptr(GError) ignored = NULL;
    int lock = folder_is_output(options->output) ? folder_claim(options->output, &ignored) : -1;
    if (lock < 0)
        return;
    json_auto_t *outcome = outcome_begin(options);
    if (cause)
        outcome_end(outcome, false, cause);
    g_autofree char *directory = g_canonicalize_filename(options->output, NULL);
    summary_restate(directory, outcome);
    close(lock);
}
