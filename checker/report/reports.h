// checker/report/reports.h: the files that show a whole campaign to people and to CI services.
#pragma once

#include "checker/report/inventory.h"
#include "common/base/json_fields.h"

#define REPORT_SARIF "findings.sarif"
#define REPORT_JUNIT "junit.xml"
#define REPORT_HTML "report.html"

struct campaign_report {
    const char *directory;             // The output folder.
    const json_t *summary;             // Complete.
    const struct inventory *inventory; // What the summary lists.
    const json_t *functions;           // From observed_functions().
};

// Whether the campaign came to its end with status 0 or 1. `outcome` is the summary's "campaign".
static inline bool report_is_complete(const json_t *outcome) {
    return field_is(outcome, "state", "finished") || field_is(outcome, "state", "interrupted");
}

bool report_sarif(const struct campaign_report *report, GError **error);
bool report_junit(const struct campaign_report *report, GError **error);
bool report_html(const struct campaign_report *report, GError **error);
