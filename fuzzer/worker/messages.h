// fuzzer/worker/messages.h: a worker's pipe to its supervisor. A worker prints nothing itself.
//
// Each message is one line of JSON:
//     {"test": ENTRY}                          news of one test (fuzzer/output/summary.h)
//     {"finding": ID, "origin": {…}, "report": TEXT}
//     {"notice": TEXT}
//     {"error": TEXT}                          the campaign cannot go on
#pragma once

#include <glib.h>
#include <jansson.h>

// Takes the reference to `message`.
void message_send(int to_supervisor, json_t *message);

void message_notice(int to_supervisor, const char *format, ...) G_GNUC_PRINTF(2, 3);
