// fuzzer/worker/uplink.h: a worker's pipe to its supervisor. A worker prints nothing itself.
//
// Each message is one line of JSON:
//     {"test": ENTRY}                          news of one test (fuzzer/campaign/summary.h)
//     {"finding": ID, "origin": {…}, "report": TEXT}
//     {"notice": TEXT}
//     {"error": TEXT}                          the campaign cannot go on
#pragma once

#include <glib.h>
#include <jansson.h>

// Takes the reference to `message`.
void uplink_send(int uplink, json_t *message);

void uplink_notice(int uplink, const char *format, ...) G_GNUC_PRINTF(2, 3);
